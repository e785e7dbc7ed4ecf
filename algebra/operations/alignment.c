/* CuTe's max_alignment: the greatest common divisor of the length of a layout's contiguous run and
 * of every stride outside that run. */
#include "algebra/operations/steps.h"
#include "algebra/operations/tuples.h"

/* The modes with size 1 or stride 0 for each integer that is not static. */
static const tv_layout *static_part(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_merged_leaves(cx, a);
    for (size_t i = 0; i < m.count; i++) {
        tv_mode *mode = &m.at[i];
        *mode = (tv_mode){tv_int_is_static(mode->shape) ? mode->shape : tv_int_of(1),
                          tv_int_is_static(mode->stride) ? mode->stride : tv_int_of(0)};
    }
    return tv_layout_of(cx, m.at, m.count);
}

tv_int tv_max_alignment(tv_ctx *cx, const tv_layout *a)
{
    tv_audit audit = {cx, "max_alignment"};
    const tv_layout *plain = static_part(cx, a);
    if (!tv_require_integers(cx, plain, audit.operation))
        return tv_int_of(1);
    const tv_layout *run = tv_invert_right(&audit, plain);
    tv_complement_result rest = tv_complement_in(&audit, run, tv_merged_leaves(cx, plain));
    tv_modes others = tv_leaves(cx, tv_compose_unaudited(&audit, plain, rest.layout, NULL));
    tv_int common = tv_size(cx, run);
    for (size_t i = 0; i < others.count; i++)
        common = tv_int_gcd(cx, common, others.at[i].stride);
    if (!a->outer)
        return common;
    if (tv_int_is_static(a->outer->offset))
        common = tv_int_gcd(cx, common, a->outer->offset);
    return tv_int_gcd(cx, common, tv_int_of((int64_t)1 << a->outer->swizzle.base));
}
