#include "traits/descriptor_limits.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static int64_t round_down(int64_t n, int64_t step)
{
    return n - (n % step + step) % step;
}

static int64_t next_legal(tv_descriptor_field f)
{
    int64_t greatest = round_down(f.max, f.step), from = tv_max(f.value, f.min);
    return from >= greatest ? greatest : round_down(from + f.step - 1, f.step);
}

static tv_plan_error limit_error(tv_ctx *cx, const char *name, const char *value, const char *legal,
                                 const char *limit)
{
    return (tv_plan_error){TV_PLAN_DESCRIPTOR_LIMIT,
                           tv_format(cx, "%s is %s, but must be %s; the next legal value is %s",
                                     name, value, limit, legal),
                           name};
}

void tv_check_field(tv_ctx *cx, tv_plan *plan, bool holds, tv_descriptor_field field, int index,
                    const char *limit_format, ...)
{
    if (holds)
        return;
    va_list args;
    va_start(args, limit_format);
    const char *limit = tv_vformat(cx, limit_format, args);
    va_end(args);
    if (index >= 0)
        field.name = tv_format(cx, "%s[%d]", field.name, index);
    int64_t legal = next_legal(field);
    tv_plan_error error = limit_error(cx, field.name, tv_format(cx, "%" PRId64, field.value),
                                      tv_format(cx, "%" PRId64, legal), limit);
    error.legal = legal;
    TV_PUSH(cx, &plan->errors, error);
}

void tv_check_enum_field(tv_ctx *cx, tv_plan *plan, bool holds, const char *name, const char *value,
                         const char *legal, const char *limit)
{
    if (holds)
        return;
    tv_plan_error error = limit_error(cx, name, value, legal, limit);
    error.legal_word = legal;
    TV_PUSH(cx, &plan->errors, error);
}
