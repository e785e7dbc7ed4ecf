/* How swizzles pass through operations. */
#include "algebra/evaluate.h"
#include "algebra/operations/steps.h"
#include "algebra/swizzle.h"

const tv_layout *tv_keep_swizzle(tv_ctx *cx, const tv_layout *a, const tv_layout *result)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, result))
        return NULL;
    if (!a->outer || (!a->outer->swizzle.bits && !a->outer->offset.word))
        return result;
    if (result->outer)
        return tv_fail(cx, "the result would have two swizzles, which is not supported");
    return tv_with_outer(cx, result, a->outer);
}

static int64_t mask_at(int position, int bits)
{
    return (int64_t)((((uint64_t)1 << bits) - 1) << position);
}

const tv_layout *tv_swizzle_by_masks(tv_audit *audit, tv_int source, tv_int target,
                                     const tv_layout *a)
{
    if (!tv_int_is_static(source) || !tv_int_is_static(target))
        return tv_audit_compile_error(audit,
                                      "the swizzle cannot move to the left of %s: the strides that "
                                      "its fields meet must be static",
                                      tv_layout_typed_text(audit->cx, a));
    if (!source.word && !target.word)
        return a;
    if (tv_int_fits(source) && tv_int_fits(target) && source.word > 0 && target.word > 0) {
        uint64_t y = (uint64_t)source.word, z = (uint64_t)target.word;
        int from = __builtin_ctzll(y), to = __builtin_ctzll(z), bits = __builtin_popcountll(y);
        if (!(y & z) && source.word == mask_at(from, bits) && target.word == mask_at(to, bits))
            return tv_swizzle_layout(audit->cx,
                                     (tv_swizzle){bits, from < to ? from : to, from - to}, a);
    }
    return tv_audit_compile_error(
        audit,
        "the swizzle cannot move to the left of %s: its fields would have the masks %s "
        "and %s, which must be separate runs of equally many bits",
        tv_layout_text(audit->cx, a), tv_int_text(audit->cx, source),
        tv_int_text(audit->cx, target));
}

const tv_layout *tv_move_swizzle(tv_audit *audit, const tv_layout *a, tv_swizzle s)
{
    tv_ctx *cx = audit->cx;
    tv_int source = tv_at(cx, a, tv_int_of(mask_at(tv_swizzle_source(s), s.bits)));
    tv_int target = tv_at(cx, a, tv_int_of(mask_at(tv_swizzle_target(s), s.bits)));
    const tv_layout *r = tv_swizzle_by_masks(audit, source, target, a);
    if (r)
        TV_EXPLAIN(audit, "move Sw<%d,%d,%d> to the left: %s", s.bits, s.base, s.shift,
                   tv_layout_text(cx, r));
    return r;
}

const tv_layout *tv_swizzle_mask_layout(tv_ctx *cx, tv_swizzle s, bool fields)
{
    int distance = s.shift < 0 ? -s.shift : s.shift, position = 0;
    int widths[] = {s.base, s.bits, distance - s.bits, s.bits, 0};
    tv_mode modes[TV_COUNT(widths)];
    for (size_t i = 0; i < TV_COUNT(widths); position += widths[i++])
        modes[i] = (tv_mode){tv_int_of((int64_t)1 << widths[i]),
                             tv_int_of((i % 2 == 1) == fields ? (int64_t)1 << position : 0)};
    return tv_layout_of(cx, modes, TV_COUNT(modes));
}

int64_t tv_active_bits(tv_audit *audit, tv_swizzle s, const tv_layout *a)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *fields =
        tv_compose_unaudited(audit, tv_swizzle_mask_layout(cx, s, true), a, NULL);
    tv_int last = tv_int_sub(cx, tv_size(cx, fields), tv_int_of(1));
    return tv_int_word(cx, tv_at(cx, fields, last), "the sum of a swizzle's fields");
}

const tv_layout *tv_layout_swizzle(tv_ctx *cx, const tv_layout *a, tv_swizzle swizzle)
{
    const tv_layout *inner = tv_inner(cx, a);
    if (!inner || !tv_swizzle_check(cx, swizzle))
        return NULL;
    tv_audit audit = {cx, "composition", .is_composition = true};
    const tv_layout *r = tv_move_swizzle(&audit, inner, swizzle);
    const tv_layout *indices = tv_leaf(cx, tv_size(cx, a), tv_int_of(1));
    tv_audit_composition(&audit, inner, tv_swizzle_layout(cx, swizzle, indices), r);
    return tv_audit_finish(&audit, tv_keep_swizzle(cx, a, r));
}
