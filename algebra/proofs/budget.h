/* The work that one question, or one operation's proof, may take before it is undecided. */
#ifndef TV_ALGEBRA_PROOFS_BUDGET_H
#define TV_ALGEBRA_PROOFS_BUDGET_H

#include "algebra/integer.h"

/* A step is about one operation on words, so the whole is about half a second. */
#define TV_BUDGET ((uint64_t)1 << 25)
#define TV_BUDGET_TEXT "the budget of 2^25 steps"

typedef struct {
    uint64_t spent;
} tv_budget;

/* Counts `steps` on integers as wide as `sample`. False once the budget is used up, or `cx` failed.
 */
static inline bool tv_budget_spend(tv_ctx *cx, tv_budget *budget, uint64_t steps, tv_int sample)
{
    uint64_t limbs =
        tv_int_is_wide(sample) ? (uint64_t)(sample.word < 0 ? -sample.word : sample.word) : 0;
    budget->spent += steps * (1 + 8 * limbs + limbs * limbs / 16);
    return budget->spent <= TV_BUDGET && !tv_failed(cx);
}

#endif
