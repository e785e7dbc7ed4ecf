/* Values and plans from expressions, in the scope that the command line has. */
#ifndef TV_TESTS_SUPPORT_PLANS_H
#define TV_TESTS_SUPPORT_PLANS_H

#include "sim/plans/simulate.h"
#include "tests/support/support.h"

/* NULL, with the error in the test's context, if the expression has no value. */
const tv_value *tv_test_value(const char *expression);

/* These fail the test on any error. */
const tv_plan_spec *tv_test_spec(const char *expression);
const tv_simulation *tv_test_simulate(const char *expression);

#endif
