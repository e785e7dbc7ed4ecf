/* Making tensors, and finding their elements. */
#include "algebra/tensor.h"

#include "algebra/swizzle.h"
#include "base/arithmetic.h"

#include <inttypes.h>

const char *tv_space_name(tv_space space)
{
    static const char *const names[] = {
        [TV_ANY_SPACE] = "any space",         [TV_REGISTERS] = "registers",
        [TV_SHARED] = "shared memory",        [TV_GLOBAL] = "global memory",
        [TV_TENSOR_MEMORY] = "tensor memory", [TV_COORDINATES] = "coordinates",
    };
    return names[space];
}

int64_t tv_tensor_bits(const tv_tensor *t)
{
    return t->element.bits ? t->element.bits : 32;
}

tv_swizzle tv_swizzle_in_elements(tv_ctx *cx, tv_swizzle swizzle, int64_t bits)
{
    if (bits && !tv_is_power_of_two(bits))
        tv_fail(cx, "a swizzled pointer's elements must be a power of two bits wide");
    for (swizzle.base += 3; bits > 1; bits /= 2) {
        if (swizzle.base)
            swizzle.base--;
        else if (swizzle.bits)
            swizzle.bits--;
    }
    return swizzle;
}

/* CuTe's make_tensor for a layout whose offset is smem_ptr_flag_bits. */
static void take_swizzle(tv_ctx *cx, tv_tensor *t, const tv_outer *outer)
{
    if (t->element.bits && t->element.bits != outer->pointer_bits)
        tv_fail(cx,
                "this layout swizzles a pointer to %d-bit elements, but the tensor has %" PRId64
                "-bit ones (CuTe: \"Expected a B-bit pointer type\")",
                outer->pointer_bits, t->element.bits);
    if (t->swizzle.bits)
        tv_fail(cx, "the pointer has a swizzle already, and this layout would give it another");
    t->element.bits = outer->pointer_bits;
    t->swizzle = outer->swizzle;
    t->swizzle.base += __builtin_ctz((unsigned)outer->pointer_bits) - 3;
}

const tv_tensor *tv_make_tensor(tv_ctx *cx, const tv_tensor *pointer, const tv_layout *layout)
{
    if (!tv_check_argument(cx, pointer) || !tv_check_argument(cx, layout))
        return NULL;
    tv_tensor t = *pointer;
    const tv_outer *outer = layout->outer;
    t.layout = layout;
    if (outer && (outer->pointer_bits || !outer->swizzle.bits)) {
        if (outer->swizzle.bits)
            take_swizzle(cx, &t, outer);
        t.offset = tv_int_add(cx, t.offset, outer->offset);
        t.layout = tv_inner(cx, layout);
    }
    return tv_duplicate(cx, &t, sizeof t);
}

const tv_tensor *tv_tensor_in(tv_ctx *cx, tv_space space, const tv_layout *layout)
{
    return tv_make_tensor(cx, &(tv_tensor){.space = space, .align = TV_DEFAULT_ALIGN}, layout);
}

static tv_swizzle pointer_swizzle(tv_ctx *cx, const tv_tensor *t)
{
    if (!t->swizzle.bits)
        return t->swizzle;
    if (!t->element.bits)
        tv_fail(cx, "a pointer's swizzle acts on bytes, so it needs the element type, as in "
                    "make_smem_ptr<half_t>(p, Swizzle<3,4,3>{})");
    return tv_swizzle_in_elements(cx, t->swizzle, t->element.bits);
}

const tv_layout *tv_tensor_addresses(tv_ctx *cx, const tv_tensor *t)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    if (!t->swizzle.bits && tv_int_is(t->offset, 0))
        return t->layout;
    if (t->layout->outer && t->swizzle.bits)
        return tv_fail(cx, "a tensor may swizzle its pointer or its layout, not both");
    tv_outer outer = {pointer_swizzle(cx, t), t->offset,
                      t->swizzle.bits ? (int)t->element.bits : 0};
    if (t->layout->outer) {
        outer = *t->layout->outer;
        outer.offset = tv_int_add(cx, outer.offset, t->offset);
    }
    return tv_with_outer(cx, t->layout, tv_duplicate(cx, &outer, sizeof outer));
}

const tv_tuple *tv_tensor_at(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate)
{
    const tv_tuple *within = t ? tv_crd2idx(cx, coordinate, t->layout) : NULL;
    if (!tv_check_argument(cx, within) || !within)
        return NULL;
    tv_int address = tv_int_add(cx, t->offset, within->value);
    return tv_tuple_of(cx, tv_swizzle_apply(cx, pointer_swizzle(cx, t), address));
}

const tv_tensor *tv_tensor_view(tv_ctx *cx, const tv_tensor *t, tv_layout_op *operation,
                                const void *data)
{
    if (t && t->extent)
        return tv_fail(cx, "a tensor with an extent cannot be cut");
    return tv_check_argument(cx, t) && t ? tv_make_tensor(cx, t, operation(cx, t->layout, data))
                                         : NULL;
}

static const tv_layout *sliced(tv_ctx *cx, const tv_layout *a, const void *coordinate)
{
    return tv_slice_with_offset(cx, coordinate, a);
}

const tv_tensor *tv_tensor_slice(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate)
{
    if (t && (t->extent || tv_layout_holds(t->layout, TV_UNKNOWN_INT)))
        return tv_fail(cx, "a tensor with an extent or an unknown stride cannot be sliced");
    return tv_tensor_view(cx, t, sliced, coordinate);
}

bool tv_tensor_equal(const tv_tensor *a, const tv_tensor *b)
{
    bool same_layout =
        a->layout && b->layout ? tv_layout_equal(a->layout, b->layout) : a->layout == b->layout;
    bool same_type =
        !a->element.name || !b->element.name || tv_equal(a->element.name, b->element.name);
    return same_layout && same_type && a->space == b->space &&
           tv_tensor_bits(a) == tv_tensor_bits(b) && tv_int_eq(a->offset, b->offset) &&
           !memcmp(&a->swizzle, &b->swizzle, sizeof a->swizzle);
}

void tv_put_tensor(tv_text *out, const tv_tensor *t)
{
    static const char *const makers[TV_COORDINATES + 1] = {
        [TV_GLOBAL] = "gmem", [TV_SHARED] = "smem", [TV_TENSOR_MEMORY] = "tmem"};
    tv_ctx *cx = out->cx;
    if (!makers[t->space] || t->prints_as_layout) {
        tv_put_layout(out, tv_tensor_addresses(cx, t));
        return;
    }
    tv_tensor rest = *t;
    bool names_swizzle = t->swizzle.bits && (t->element.name || !t->element.bits);
    if (names_swizzle)
        rest.swizzle = (tv_swizzle){0};
    tv_printf(out, "%s(", makers[t->space]);
    tv_put_layout(out, tv_tensor_addresses(cx, &rest));
    if (t->align != TV_DEFAULT_ALIGN)
        tv_printf(out, ", align=%" PRId64, t->align);
    if (t->extent)
        tv_printf(out, ", extent=%s", tv_tuple_text(cx, t->extent));
    if (t->element.name)
        tv_printf(out, ", type=%s", t->element.name);
    if (names_swizzle) {
        tv_put(out, ", swizzle=");
        tv_put_swizzle(out, t->swizzle);
    }
    tv_put(out, ")");
}
