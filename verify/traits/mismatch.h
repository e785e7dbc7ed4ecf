/* A trait's claim against one witness's placement, and the finding where they differ. */
#ifndef TV_VERIFY_TRAITS_MISMATCH_H
#define TV_VERIFY_TRAITS_MISMATCH_H

#include "verify/traits/sides.h"

typedef struct {
    const tv_placement *actual;
    const tv_placement *claimed; /* NULL if the layouts do not have the operands' shapes */
    tv_mismatch mismatch;
} tv_trait_comparison;

/* The trait is well formed, and has a ValID if `actual` is of a block at an address. */
tv_trait_comparison tv_compare_trait(tv_ctx *cx, const tv_trait *trait, const tv_placement *actual);

static inline bool tv_agrees(const tv_trait_comparison *c)
{
    return c->claimed && !c->mismatch.wrong;
}

/* Whether a trait of a 2D block is wrong, but gives each thread all of its own bits. */
bool tv_is_only_reordered(tv_ctx *cx, const tv_trait_comparison *c);

/* Says how a comparison that does not agree fails. */
tv_finding *tv_refute_comparison(tv_check *check, const tv_trait_comparison *c);

/* Adds the first wrong slot to a finding, with where it belongs and where the trait puts it. */
void tv_witness_mismatch(tv_check *check, tv_finding *finding, const tv_trait_comparison *c);

/* Adds a slot of the mismatch's operand that is never written, or never stored in a block. */
void tv_witness_unwritten(tv_check *check, tv_finding *finding, const tv_trait_comparison *c,
                          int32_t slot);

/* "bit 256 (row 1, column 0)" of a 2D block. */
const char *tv_block_bit_text(tv_ctx *cx, tv_instruction block, int64_t bit);

#endif
