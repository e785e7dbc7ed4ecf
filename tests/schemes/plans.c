#include "tests/schemes/plans.h"

#include "verify/library.h"

const tv_value *value_of(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    if (!library)
        library = tv_library_open(cx, &(tv_library_options){0});
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, library->scope, "<test>", expression);
}

const tv_simulation *simulated(const char *format, ...)
{
    tv_ctx *cx = tv_test_ctx();
    va_list args;
    va_start(args, format);
    const tv_value *value = value_of(tv_vformat(cx, format, args));
    va_end(args);
    const tv_simulation *s =
        tv_simulate(cx, tv_lower(cx, tv_object_if(value, &tv_plan_spec_class)));
    ASSERT_OK(cx);
    return s;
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

const char *words_of(const tv_plan *plan)
{
    static const char *const codes[] = {[TV_PLAN_NO_MODEL] = "no model",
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
