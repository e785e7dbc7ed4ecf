#include "traits/plan.h"

#include <inttypes.h>

static void put(tv_text *out, const void *object)
{
    const tv_plan_spec *spec = object;
    tv_put(out, spec->value_text ? spec->value_text : spec->text);
}

static const void *named(tv_ctx *cx, const void *object, const char *name, tv_span at)
{
    const tv_plan_spec *spec = object;
    tv_plan_spec *copy = spec->name ? NULL : tv_duplicate(cx, spec, sizeof *spec);
    if (!copy)
        return spec;
    copy->name = name;
    copy->at = at;
    return copy;
}

const tv_class tv_plan_spec_class = {"a plan", put, NULL, named};

const tv_plan *tv_lower(tv_ctx *cx, const tv_plan_spec *spec)
{
    if (!tv_check_argument(cx, spec))
        return NULL;
    size_t warnings = cx->warning_count;
    tv_plan *plan = spec->lower(cx, spec->parameters);
    tv_locate(cx, spec->at, warnings);
    if (!plan || tv_failed(cx))
        return NULL;
    plan->spec = spec;
    return plan;
}

void tv_remark(tv_ctx *cx, tv_plan *plan, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *remark = tv_vformat(cx, format, args);
    va_end(args);
    TV_PUSH(cx, &plan->remarks, remark);
}

void tv_add_plan_error(tv_ctx *cx, tv_plan *plan, tv_plan_error_code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = tv_vformat(cx, format, args);
    va_end(args);
    TV_PUSH(cx, &plan->errors, (tv_plan_error){code, message});
}

const bool *tv_ignored_threads(tv_ctx *cx, tv_instruction instruction, tv_end end, int64_t threads)
{
    tv_signature signature = tv_signature_of(instruction);
    int used = signature.operands[end].lanes;
    bool *ignored = used && used < signature.lanes ? TV_ARRAY(cx, bool, (size_t)threads) : NULL;
    for (int64_t thread = 0; ignored && thread < threads; thread++)
        ignored[thread] = thread % signature.lanes >= used;
    return ignored;
}

bool tv_plan_fits(tv_ctx *cx, tv_int count)
{
    if (tv_int_lt(tv_int_of(TV_MAX_PLAN_SLOTS), count))
        tv_exceed(cx, "the plan names %s elements on one side, past the limit of %" PRId64,
                  tv_int_text(cx, count), TV_MAX_PLAN_SLOTS);
    return !tv_failed(cx);
}

int64_t *tv_plan_offsets(tv_ctx *cx, int64_t a, int64_t b, int64_t c)
{
    tv_int count = tv_int_mul(cx, tv_int_mul(cx, tv_int_of(a), tv_int_of(b)), tv_int_of(c));
    return tv_plan_fits(cx, count) ? tv_alloc_raw(cx, (size_t)count.word * sizeof(int64_t)) : NULL;
}
