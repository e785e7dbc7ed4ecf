/* The same memory through another pointer: one of another type, or one with no swizzle. */
#include "algebra/operations/audit.h"
#include "algebra/operations/slice.h"
#include "algebra/operations/tuples.h"
#include "algebra/swizzle.h"
#include "algebra/tensors/operations.h"

#include <inttypes.h>

/* A wide element starts at the lowest of its narrow ones, so a reversed leaf moves the pointer.
 * CuTe moves it by all the coordinates that the leaf loses, which is right only if one is left. */
static tv_int reversal_offset(tv_audit *audit, const tv_layout *narrow, const tv_layout *wide)
{
    tv_ctx *cx = audit->cx;
    tv_modes from = tv_leaves(cx, narrow), to = tv_leaves(cx, wide);
    tv_int offset = tv_int_of(0);
    for (size_t i = 0; i < from.count && i < to.count; i++) {
        tv_int lost = tv_int_sub(cx, from.at[i].shape, to.at[i].shape);
        if (tv_int_sign(from.at[i].stride) >= 0 || tv_int_is(lost, 0))
            continue;
        offset = tv_int_add(cx, offset, tv_int_mul(cx, lost, from.at[i].stride));
        if (!tv_int_is(to.at[i].shape, 1))
            tv_audit_violation(audit,
                               "for the reversed mode %s the pointer moves back by %s steps, which "
                               "is further than the start of its first wide element",
                               tv_modes_text(cx, &from.at[i], 1), tv_int_text(cx, lost));
    }
    return offset;
}

tv_int tv_scaled_offset(tv_ctx *cx, tv_int offset, int64_t from, int64_t to)
{
    tv_int scaled = tv_int_mul(cx, offset, tv_int_of(from));
    if (!tv_int_divides(cx, tv_int_of(to), scaled))
        tv_raise(cx, TV_UNSOUND, TV_NOWHERE,
                 "recast is unsound: the pointer is %s elements past the base, and a new element "
                 "starts only at each multiple of %s, so it %s misaligned",
                 tv_int_text(cx, offset),
                 tv_int_text(cx, tv_int_fraction(cx, tv_int_of(to), tv_int_of(from))),
                 tv_int_is_known(offset) ? "is" : "may be");
    return tv_int_div(cx, scaled, tv_int_of(to));
}

const tv_tensor *tv_tensor_scale(tv_ctx *cx, const tv_tensor *t, int64_t from, int64_t to,
                                 const char *name)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (t->space == TV_COORDINATES)
        return tv_fail(cx, "a coordinate tensor has no memory to recast; recast its layout(...)");
    const tv_layout *layout =
        tv_recast_layout(cx, tv_tuple_int64(cx, from), tv_tuple_int64(cx, to), t->layout);
    const tv_tensor *view = from == to ? t : tv_tensor_with_layout(cx, t, layout);
    if (!tv_check_argument(cx, view) || !view)
        return NULL;
    int64_t bits = t->element.bits * to / from;
    if (t->element.bits * to % from || bits > TV_MAX_ELEMENT_BITS)
        return tv_fail(cx,
                       "no element is %" PRId64 "/%" PRId64 " times as wide as %" PRId64 " bits",
                       to, from, t->element.bits);
    tv_audit audit = {cx, "recast"};
    tv_tensor r = *view;
    if (to > from && to > 8 && !layout->outer)
        r.offset = tv_int_add(cx, r.offset, reversal_offset(&audit, t->layout, layout));
    if (t->swizzle.bits && to > from && bits >> 3 > (int64_t)1 << t->swizzle.base)
        tv_audit_violation(&audit,
                           "the pointer's swizzle moves %" PRId64
                           " bytes at a time, so it splits a new element",
                           (int64_t)1 << t->swizzle.base);
    tv_audit_finish(&audit, layout);
    r.offset = tv_scaled_offset(cx, r.offset, from, to);
    r.element = (tv_tensor_element){name, bits};
    r.threads = from == to ? r.threads : NULL;
    return tv_duplicate(cx, &r, sizeof r);
}

const tv_tensor *tv_recast_to(tv_ctx *cx, const tv_tensor *t, tv_tensor_element element)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (!t->element.bits && t->space != TV_COORDINATES &&
        (t->hides_type || t->element.name || !t->space))
        return tv_fail(cx, "recast needs the tensor's element type, as in gmem(LAYOUT, "
                           "type=half_t) or make_gmem_ptr<half_t>(p)");
    tv_tensor typed = *t;
    typed.element.bits = tv_tensor_bits(t);
    return tv_tensor_scale(cx, &typed, typed.element.bits, element.bits, element.name);
}

const tv_tensor *tv_tensor_recast(tv_ctx *cx, const tv_tensor *t, int64_t bits)
{
    if (bits < 1 || bits > TV_MAX_ELEMENT_BITS)
        return tv_fail(cx, "an element has from 1 to %d bits", TV_MAX_ELEMENT_BITS);
    return tv_recast_to(cx, t, (tv_tensor_element){.bits = bits});
}

bool tv_copies_as_bits(const tv_tensor *a, const tv_tensor *b)
{
    return a->space != TV_COORDINATES && b->space != TV_COORDINATES &&
           tv_same_element(a->element, b->element) && a->element.bits % 8 == 0;
}

tv_int tv_tensor_alignment(tv_ctx *cx, const tv_tensor *t)
{
    tv_int bits = tv_int_mul(cx, tv_max_alignment(cx, t->layout), tv_int_of(tv_tensor_bits(t)));
    tv_int swizzled = tv_int_apply(cx, TV_INT_SHL, tv_int_of(8), tv_int_of(t->swizzle.base));
    return t->swizzle.bits ? tv_int_gcd(cx, bits, swizzled) : bits;
}

/* CuTe asserts that the pointer has none of the bits at or below the swizzle's fields. One between
 * the fields passes that assertion, and may still carry into the upper one. */
static void audit_position(tv_audit *audit, const tv_tensor *t, const tv_layout *swizzled)
{
    tv_ctx *cx = audit->cx;
    tv_swizzle s = swizzled->outer->swizzle;
    if (tv_int_divides(cx, tv_int_of(tv_swizzle_period(s)), t->offset))
        return;
    int64_t field = ((int64_t)1 << s.bits) - 1;
    int64_t used = (((int64_t)1 << s.base) - 1) | field << tv_swizzle_source(s) |
                   field << tv_swizzle_target(s);
    if (tv_int_word(cx, t->offset, "the pointer's offset") & used)
        tv_audit_compile_error(
            audit,
            "the pointer is %s elements past the base, which sets bits that its swizzle "
            "uses (CuTe asserts that it does not)",
            tv_int_text(cx, t->offset));
    tv_offset_layout result = {swizzled, t->offset};
    tv_int i = tv_int_of(0);
    if (tv_require_integers(cx, swizzled, audit->operation) &&
        tv_audit_verdict(audit,
                         tv_is_shifted(cx, &audit->budget, tv_tensor_addresses(cx, t), result, &i)))
        tv_audit_violation(audit,
                           "at index %s the pointer's offset %s carries into the swizzle's bits",
                           tv_int_text(cx, i), tv_int_text(cx, t->offset));
}

const tv_tensor *tv_position_independent_tensor(tv_ctx *cx, const tv_tensor *t)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (t->space != TV_SHARED && (t->space || !t->swizzle.bits))
        return tv_fail(cx, "only a tensor in shared memory has a swizzled pointer (CuTe: "
                           "\"Expected smem tensor\")");
    if (!t->swizzle.bits)
        return t;
    tv_audit audit = {cx, "as_position_independent_swizzle_tensor"};
    tv_tensor r = *t;
    r.offset = tv_int_of(0);
    const tv_layout *swizzled = tv_position_independent_layout(cx, tv_tensor_addresses(cx, &r));
    if (swizzled && swizzled->outer)
        audit_position(&audit, t, swizzled);
    r.layout = tv_audit_finish(&audit, swizzled);
    r.offset = t->offset;
    r.swizzle = (tv_swizzle){0};
    return tv_duplicate(cx, &r, sizeof r);
}

const tv_layout *tv_position_independent_layout(tv_ctx *cx, const tv_layout *a)
{
    if (!tv_check_argument(cx, a) || !a->outer)
        return tv_failed(cx) ? NULL : a;
    if (!a->outer->pointer_bits)
        return tv_fail(cx,
                       "the swizzle of %s is the layout's already; only one that waits for a "
                       "pointer, such as that of Layout_K_SW128_Atom<half_t>, can be moved there",
                       tv_layout_text(cx, a));
    return tv_swizzle_layout(cx, a->outer->swizzle, tv_inner(cx, a));
}
