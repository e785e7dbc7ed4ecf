/* Plans for the simulator's tests. */
#ifndef TV_TESTS_SIM_PLANS_H
#define TV_TESTS_SIM_PLANS_H

#include "sim/plans/simulate.h"
#include "tests/support/support.h"
#include "verify/library.h"

static inline const tv_value *evaluated(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    library = library ? library : tv_library_open(cx, &(tv_library_options){0});
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, library->scope, "<test>", expression);
}

static inline const tv_simulation *simulated(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan_spec *spec = tv_object_if(evaluated(expression), &tv_plan_spec_class);
    const tv_simulation *sim = tv_simulate(cx, tv_lower(cx, spec));
    ASSERT_OK(cx);
    return sim;
}

#endif
