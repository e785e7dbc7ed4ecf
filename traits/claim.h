/* The placement that a trait claims. Each of its layouts gives every slot a name, and a slot is
 * claimed to belong wherever the other operand has the same name. The names then drop out. */
#ifndef TV_TRAITS_CLAIM_H
#define TV_TRAITS_CLAIM_H

#include "traits/placement.h"
#include "traits/trait.h"

/* The transfer between two (thread, bit) layouts over equally many threads. It enumerates them. */
const tv_placement *tv_claimed_transfer(tv_ctx *cx, const tv_layout *src, const tv_layout *dst);

/* The claim about the operands of `like`, whose locations are not looked at. The layouts must have
 * the shapes of those operands, and a block at an address needs a ValID of its size. */
const tv_placement *tv_claimed_placement(tv_ctx *cx, const tv_trait *trait,
                                         const tv_placement *like);

/* The name of each slot of a (thread, bit) layout, in the order of slots. */
int64_t *tv_slot_names(tv_ctx *cx, const tv_layout *side);

/* The sizes of a (thread, value) layout's two modes. */
tv_int tv_thread_count(tv_ctx *cx, const tv_layout *side);
tv_int tv_value_count(tv_ctx *cx, const tv_layout *side);

/* Whether the layout has two modes, of these sizes. */
bool tv_has_shape(tv_ctx *cx, const tv_layout *side, int64_t threads, int64_t values);

#endif
