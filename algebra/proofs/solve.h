/* One linear equation in bounded integers: which coordinates give this value? */
#ifndef TV_ALGEBRA_PROOFS_SOLVE_H
#define TV_ALGEBRA_PROOFS_SOLVE_H

#include "algebra/proofs/budget.h"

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

#endif
