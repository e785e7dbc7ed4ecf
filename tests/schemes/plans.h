/* Parts of a simulated plan as text, for the tests of the schemes. */
#ifndef TV_TESTS_SCHEMES_PLANS_H
#define TV_TESTS_SCHEMES_PLANS_H

#include "tests/support/plans.h"

TV_PRINTF(1, 2) const tv_simulation *simulated(const char *format, ...);

/* "missed duplicated out_of_bounds" */
const char *counts_of(const tv_simulated_side *side);

/* One thread's offsets as a JSON array, with null where it is guarded off. */
const char *accesses_of(const tv_side *side, int64_t thread);

/* The plan's errors and remarks, a line each. */
const char *messages_of(const tv_plan *plan);

#endif
