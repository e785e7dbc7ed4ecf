/* The limits of a descriptor's fields: Xe's surfaces and TMA's tensor maps. */
#ifndef TV_TRAITS_DESCRIPTOR_LIMITS_H
#define TV_TRAITS_DESCRIPTOR_LIMITS_H

#include "traits/plan.h"

/* Given the other fields, the legal values are the multiples of `step` from `least` to `most`. */
typedef struct {
    const char *name;
    int64_t value, least, most, step;
} tv_field;

static inline bool tv_is_within(tv_field f)
{
    return f.value >= f.least && f.value <= f.most;
}

static inline bool tv_is_multiple(tv_field f)
{
    return f.value % f.step == 0;
}

/* Unless `holds`, adds a descriptor-limit: "NAME is VALUE, but must be LIMIT", and the next legal
 * value, which is the first above, or else the greatest. */
void tv_require(tv_ctx *cx, tv_plan *plan, bool holds, tv_field field, const char *limit);

/* The same for a field whose values are words. */
void tv_require_word(tv_ctx *cx, tv_plan *plan, bool holds, const char *name, const char *value,
                     const char *legal, const char *limit);

#endif
