#include "tests/schemes/plans.h"

const tv_simulation *simulated(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *expression = tv_vformat(tv_test_ctx(), format, args);
    va_end(args);
    return tv_test_simulate(expression);
}

const char *counts_of(const tv_simulated_side *side)
{
    const tv_coverage *c = &side->coverage;
    return tv_format(tv_test_ctx(), "%" PRId64 " %" PRId64 " %" PRId64, c->missed, c->duplicated,
                     c->out_of_bounds);
}

const char *accesses_of(const tv_side *side, int64_t thread)
{
    tv_text out = {.cx = tv_test_ctx()};
    const int64_t *at = side->offsets + tv_slot(side, thread, 0);
    tv_put(&out, "[");
    for (int64_t i = 0; i < tv_values_per_thread(side) && at[i] != TV_NO_ACCESS; i++) {
        tv_put(&out, i ? "," : "");
        if (tv_is_offset(at[i]))
            tv_printf(&out, "%" PRId64, at[i]);
        else
            tv_put(&out, "null");
    }
    tv_put(&out, "]");
    return tv_string(&out);
}

const char *messages_of(const tv_plan *plan)
{
    static const char *const codes[] = {[TV_PLAN_UNDECIDED] = "no model",
                                        [TV_PLAN_ATOM_FIT] = "atom-fit",
                                        [TV_PLAN_DESCRIPTOR_LIMIT] = "descriptor-limit",
                                        [TV_PLAN_OUT_OF_BOUNDS] = "out-of-bounds"};
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < plan->errors.count; i++)
        tv_printf(&out, "%s: %s\n", codes[plan->errors.at[i].code], plan->errors.at[i].message);
    for (size_t i = 0; i < plan->remarks.count; i++)
        tv_printf(&out, "%s\n", plan->remarks.at[i]);
    return tv_string(&out);
}
