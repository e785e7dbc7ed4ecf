/* Plans from expressions, for this suite. */
#ifndef TV_TESTS_SCHEMES_PLANS_H
#define TV_TESTS_SCHEMES_PLANS_H

#include "sim/plans/simulate.h"
#include "tests/support/support.h"

/* NULL if the context has failed. */
const tv_value *value_of(const char *expression);

TV_PRINTF(1, 2) const tv_simulation *simulated(const char *format, ...);

/* "missed duplicated out_of_bounds" */
const char *counts_of(const tv_simulated_side *side);

/* One thread's offsets as a JSON array, with null where it is guarded off. */
const char *accesses_of(const tv_side *side, int64_t thread);

/* The plan's flaws and remarks, a line each. */
const char *words_of(const tv_plan *plan);

#endif
