#include "traits/sweep.h"

/* The values that one parameter takes, and the index of the current one. */
typedef struct {
    TV_LIST(const tv_value *) values;
    size_t current;
} axis;

/* Lists nest, so that [1..4, 8] is five values. */
static void add_values(tv_ctx *cx, axis *a, const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_LIST) {
        TV_PUSH(cx, &a->values, value);
    } else if (tv_spend(cx, value->list.count) && tv_enter(cx)) {
        for (size_t i = 0; i < value->list.count; i++)
            add_values(cx, a, value->list.at[i]);
        tv_leave(cx);
    }
}

/* Fills in the axes, and counts their combinations. 0 on failure. */
static size_t read_axes(tv_ctx *cx, const tv_call *call, axis *axes)
{
    tv_int count = tv_int_of(1);
    for (size_t i = 0; i < call->count && !tv_failed(cx); i++) {
        add_values(cx, &axes[i], call->values[i]);
        if (!axes[i].values.count)
            tv_fail_at(cx, call->spans[i], "the list is empty, so there is nothing to sweep");
        count = tv_int_mul(cx, count, tv_int_of((int64_t)axes[i].values.count));
    }
    if (tv_int_lt(tv_int_of(TV_MAX_SWEEP), count))
        tv_exceed(cx, "the sweep has %s configurations, past the limit of %d",
                  tv_int_text(cx, count), TV_MAX_SWEEP);
    return tv_failed(cx) ? 0 : (size_t)count.word;
}

static void next_combination(axis *axes, size_t count)
{
    while (count-- && ++axes[count].current == axes[count].values.count)
        axes[count].current = 0;
}

static const tv_value *spec_of(tv_ctx *cx, const tv_call *call)
{
    const tv_scheme *scheme = call->function->data;
    const void *parameters = scheme->read(cx, call);
    return tv_value_object(cx, &tv_plan_spec_class,
                           TV_MAKE(cx, tv_plan_spec, .lower = scheme->lower,
                                   .parameters = parameters, .text = tv_call_text(cx, call),
                                   .at = call->at));
}

static bool has_list(const tv_call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (call->values[i] && call->values[i]->kind == TV_VALUE_LIST)
            return true;
    return false;
}

const tv_value *tv_sweep(tv_ctx *cx, const tv_call *call)
{
    if (!has_list(call))
        return spec_of(cx, call);
    axis *axes = TV_ARRAY(cx, axis, call->count);
    size_t count = axes ? read_axes(cx, call, axes) : 0;
    const tv_value **specs = TV_ARRAY(cx, const tv_value *, count);
    tv_call single = *call;
    single.values = TV_ARRAY(cx, const tv_value *, call->count);
    for (size_t k = 0; k < count && !tv_failed(cx); k++) {
        for (size_t i = 0; i < call->count; i++)
            single.values[i] = axes[i].values.at[axes[i].current];
        specs[k] = spec_of(cx, &single);
        next_combination(axes, call->count);
    }
    return tv_value_list(cx, (tv_values){specs, count});
}

tv_plan *tv_uncompilable_plan(tv_ctx *cx, const char *condition, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *reason = tv_vformat(cx, format, args);
    va_end(args);
    tv_plan *plan =
        TV_MAKE(cx, tv_plan, .target = tv_target_with_lanes(cx, 1), .compile_error = condition);
    if (plan)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "refused (%s): %s", condition, reason);
    return plan;
}
