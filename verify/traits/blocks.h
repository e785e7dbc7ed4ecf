/* Traits of 2D block instructions, whose memory operand is TV_BLOCK_ORIGIN.
 *
 * All threads pass one origin, so the memory side of such a trait names no data: it has only
 * threads, a stride of 0 and a size. A prefetch has only a footprint. */
#ifndef TV_VERIFY_TRAITS_BLOCKS_H
#define TV_VERIFY_TRAITS_BLOCKS_H

#include "verify/traits/sides.h"

static inline bool tv_is_block_trait(const tv_trait *trait)
{
    return tv_addressing_in(trait->op.instruction) == TV_BLOCK_ORIGIN;
}

/* Whether the trait has what the rule's `check_block` looks at. */
static inline bool tv_block_rule_applies(const tv_rule *rule, const tv_trait *trait)
{
    return rule->checks_only_op ? tv_is_well_formed(trait) : tv_moves_data(trait);
}

/* The general rules as they apply to such a trait. Each is some row's `check_block`. */
void tv_check_register_side(tv_check *check);
void tv_check_block_hole(tv_check *check);
void tv_check_block_sizes(tv_check *check);
void tv_check_block_ref(tv_check *check);

#endif
