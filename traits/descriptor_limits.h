/* The limits of a descriptor's fields: Xe's surfaces and TMA's tensor maps. */
#ifndef TV_TRAITS_DESCRIPTOR_LIMITS_H
#define TV_TRAITS_DESCRIPTOR_LIMITS_H

#include "traits/plan.h"

/* Given the other fields, the legal values are the multiples of `step` from `min` to `max`. */
typedef struct {
    const char *name;
    int64_t value, min, max, step;
} tv_descriptor_field;

static inline bool tv_is_within(tv_descriptor_field f)
{
    return f.value >= f.min && f.value <= f.max;
}

static inline bool tv_is_multiple(tv_descriptor_field f)
{
    return f.value % f.step == 0;
}

/* Unless `holds`, adds a descriptor-limit error: "NAME is VALUE, but must be LIMIT". It names the
 * next legal value, which is the first one above VALUE, or else the greatest. `index` is the
 * field's position in its tuple, or -1 if it is a scalar. */
TV_PRINTF(6, 7)
void tv_check_field(tv_ctx *cx, tv_plan *plan, bool holds, tv_descriptor_field field, int index,
                    const char *limit_format, ...);

/* The same for a field whose values are names. */
void tv_check_enum_field(tv_ctx *cx, tv_plan *plan, bool holds, const char *name, const char *value,
                         const char *legal, const char *limit);

#endif
