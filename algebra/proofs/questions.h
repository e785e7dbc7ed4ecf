/* What the questions share with each other and with the operations. */
#ifndef TV_ALGEBRA_PROOFS_QUESTIONS_H
#define TV_ALGEBRA_PROOFS_QUESTIONS_H

#include "algebra/evaluate.h"
#include "algebra/proofs/budget.h"

/* The leaves with a nonzero stride and a size above 1, with |stride| for their strides, shortest
 * stride first. */
tv_modes tv_sorted_nonzero_leaves(tv_ctx *cx, const tv_layout *a);

typedef struct {
    tv_int step;      /* not 0 */
    tv_int low, high; /* both included */
    tv_int label_step;
    tv_int x; /* written only when a solution is found */
} tv_term;

/* TV_HOLDS if some choice of each x makes the sum of step * x equal `target`, and, if
 * `labels_differ`, the sum of label_step * x differ from 0. */
tv_verdict tv_solve(tv_ctx *cx, tv_budget *budget, tv_term *terms, size_t count, tv_int target,
                    bool labels_differ);

typedef struct {
    tv_verdict distinct;
    tv_int earlier, later; /* the witness, with `later` as small as the budget can make it */
} tv_collision;

/* Whether a(i) == a(j) only where label(i) == label(j). `label` is a plain layout that is linear in
 * the coordinates of the leaves of `a`, or NULL for the index itself. */
tv_collision tv_find_collision(tv_ctx *cx, tv_budget *budget, const tv_layout *a,
                               const tv_layout *label);

/* An answer with no witness yet. It is undecided, whatever the verdict, if the context has failed.
 */
static inline tv_answer tv_answer_of(tv_ctx *cx, tv_verdict verdict)
{
    if (tv_failed(cx))
        return (tv_answer){TV_UNDECIDED, "the context has failed"};
    return (tv_answer){verdict, verdict ? NULL : "it is not decided within " TV_BUDGET_TEXT};
}

/* The answer as refuted; or undecided, if making its witness failed the context. */
static inline tv_answer tv_answer_refuted(tv_ctx *cx, tv_answer answer)
{
    answer.verdict = TV_REFUTED;
    return tv_failed(cx) ? tv_answer_of(cx, TV_UNDECIDED) : answer;
}

#endif
