#include "traits/descriptor_limits.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static int64_t rounded_down(int64_t n, int64_t step)
{
    return n - (n % step + step) % step;
}

static int64_t next_legal(tv_field f)
{
    int64_t greatest = rounded_down(f.most, f.step), from = tv_max(f.value, f.least);
    return from >= greatest ? greatest : rounded_down(from + f.step - 1, f.step);
}

static tv_plan_error flaw_of(tv_ctx *cx, const char *name, const char *value, const char *legal,
                             const char *limit)
{
    return (tv_plan_error){TV_PLAN_DESCRIPTOR_LIMIT,
                           tv_format(cx, "%s is %s, but must be %s; the next legal value is %s",
                                     name, value, limit, legal),
                           name};
}

void tv_require(tv_ctx *cx, tv_plan *plan, bool holds, tv_field field, const char *limit)
{
    if (holds)
        return;
    int64_t legal = next_legal(field);
    tv_plan_error flaw = flaw_of(cx, field.name, tv_format(cx, "%" PRId64, field.value),
                                 tv_format(cx, "%" PRId64, legal), limit);
    flaw.legal = legal;
    TV_PUSH(cx, &plan->errors, flaw);
}

void tv_require_word(tv_ctx *cx, tv_plan *plan, bool holds, const char *name, const char *value,
                     const char *legal, const char *limit)
{
    if (holds)
        return;
    tv_plan_error flaw = flaw_of(cx, name, value, legal, limit);
    flaw.legal_word = legal;
    TV_PUSH(cx, &plan->errors, flaw);
}
