/* Making tensors, and finding their elements. */
#include "algebra/tensor.h"

#include "algebra/operations/slice.h"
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
    if (t.space != TV_COORDINATES && tv_layout_holds(layout, TV_BASIS_INT))
        return tv_fail(cx,
                       "%s has basis strides, which cannot advance a pointer into %s; "
                       "make_coord_tensor(...) takes such a layout",
                       tv_layout_text(cx, layout), tv_space_name(t.space));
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
    if (space == TV_ANY_SPACE && tv_layout_holds(layout, TV_BASIS_INT))
        return tv_coord_tensor(cx, layout);
    return tv_make_tensor(cx, &(tv_tensor){.space = space, .align = TV_DEFAULT_ALIGN}, layout);
}

static tv_int zero(tv_ctx *cx, tv_int a)
{
    (void)cx;
    (void)a;
    return tv_int_of(0);
}

/* The origin has the modes that the strides name, as CuTe's coprofile finds them. */
const tv_tensor *tv_coord_tensor(tv_ctx *cx, const tv_layout *layout)
{
    if (layout && layout->outer)
        return tv_fail(cx, "the layout of a coordinate tensor must not be swizzled");
    tv_modes leaves = tv_leaves(cx, layout);
    tv_int sum = tv_int_of(0);
    for (size_t i = 0; i < leaves.count; i++)
        sum = tv_int_add(cx, sum, leaves.at[i].stride);
    const tv_tuple *origin =
        tv_tuple_map(cx, tv_tuple_of(cx, tv_basis_as_coordinate(cx, sum)), zero);
    return tv_make_tensor(
        cx, &(tv_tensor){.space = TV_COORDINATES, .offset = tv_tuple_number(cx, origin)}, layout);
}

const tv_tensor *tv_register_tensor(tv_ctx *cx, tv_tensor_element element, const tv_layout *layout)
{
    if (tv_layout_holds(layout, TV_DYNAMIC_INT))
        return tv_fail(cx,
                       "registers need a static layout, but this one is %s (CuTe: \"Dynamic owning "
                       "tensors not supported\")",
                       tv_layout_typed_text(cx, layout));
    return tv_make_tensor(
        cx, &(tv_tensor){.space = TV_REGISTERS, .align = TV_DEFAULT_ALIGN, .element = element},
        layout);
}

const tv_layout *tv_tensor_layout(tv_ctx *cx, const tv_tensor *t)
{
    return tv_check_argument(cx, t) ? t->layout : NULL;
}

const tv_tuple *tv_tensor_offset(tv_ctx *cx, const tv_tensor *t)
{
    return tv_check_argument(cx, t) ? tv_tuple_of(cx, t->offset) : NULL;
}

static tv_swizzle pointer_swizzle(tv_ctx *cx, const tv_tensor *t)
{
    if (!t->swizzle.bits)
        return t->swizzle;
    if (!t->element.bits)
        tv_fail(cx, "a pointer's swizzle acts on bytes, so it needs the element type, as in "
                    "make_smem_ptr<half_t>(p, Swizzle<3,4,3>{})");
    tv_swizzle s = tv_swizzle_in_elements(cx, t->swizzle, t->element.bits);
    return tv_swizzle_check(cx, s) ? s : (tv_swizzle){0};
}

/* The layout with the pointer's offset added to its own, before its swizzle. */
static const tv_layout *with_offset_inside(tv_ctx *cx, const tv_tensor *t)
{
    tv_outer outer = *t->layout->outer;
    outer.offset = tv_int_add(cx, outer.offset, t->offset);
    return tv_with_outer(cx, t->layout, tv_duplicate(cx, &outer, sizeof outer));
}

/* Why the tensor is no single layout, or NULL. The offset may pass inside the layout's swizzle only
 * if it neither sets a bit that the swizzle reads nor carries into one. */
static const char *why_not_one_layout(tv_ctx *cx, const tv_tensor *t)
{
    if (t->space == TV_COORDINATES)
        return tv_int_has(t->offset, TV_BASIS_INT) ? "its values are coordinates" : NULL;
    if (t->swizzle.bits && !t->element.bits)
        return "its pointer's swizzle acts on bytes, and its element type is not given";
    const tv_outer *outer = t->layout->outer;
    if (outer && t->swizzle.bits)
        return "a tensor may swizzle its pointer or its layout, not both";
    if (!outer || tv_int_divides(cx, tv_int_of(tv_swizzle_period(outer->swizzle)), t->offset))
        return NULL;
    const tv_layout *inside = with_offset_inside(cx, t);
    tv_offset_layout outside = {t->layout, t->offset};
    tv_int witness;
    bool passes = inside && !tv_layout_holds(inside, TV_SYMBOLIC_INT) &&
                  tv_is_shifted(cx, &(tv_budget){0}, inside, outside, &witness) == TV_HOLDS;
    return passes ? NULL : "its pointer's offset may reach the bits of its layout's swizzle";
}

bool tv_is_one_layout(tv_ctx *cx, const tv_tensor *t)
{
    return !why_not_one_layout(cx, t);
}

const tv_layout *tv_tensor_addresses(tv_ctx *cx, const tv_tensor *t)
{
    if (!tv_check_argument(cx, t))
        return NULL;
    const char *why = why_not_one_layout(cx, t);
    if (why)
        return tv_fail(cx,
                       "this tensor cannot stand for a layout, because %s; layout(...) gives "
                       "its layout alone",
                       why);
    if (!t->swizzle.bits && tv_int_is(t->offset, 0))
        return t->layout;
    if (t->layout->outer)
        return with_offset_inside(cx, t);
    int pointer_bits = t->swizzle.bits ? (int)t->element.bits : 0;
    return tv_with_outer(cx, t->layout,
                         TV_MAKE(cx, tv_outer, pointer_swizzle(cx, t), t->offset, pointer_bits));
}

const tv_tuple *tv_tensor_at(tv_ctx *cx, const tv_tensor *t, const tv_tuple *coordinate)
{
    tv_int within = tv_tuple_number(cx, tv_crd2idx(cx, coordinate, tv_tensor_layout(cx, t)));
    if (tv_failed(cx))
        return NULL;
    tv_int value = tv_int_add(cx, t->offset, within);
    return tv_tuple_of(cx, t->swizzle.bits ? tv_swizzle_apply(cx, pointer_swizzle(cx, t), value)
                                           : value);
}

bool tv_same_element(tv_tensor_element a, tv_tensor_element b)
{
    return (!a.bits || !b.bits || a.bits == b.bits) &&
           (!a.name || !b.name || tv_equal(a.name, b.name));
}

bool tv_tensor_equal(const tv_tensor *a, const tv_tensor *b)
{
    bool same_layout =
        a->layout && b->layout ? tv_layout_equal(a->layout, b->layout) : a->layout == b->layout;
    return same_layout && tv_same_element(a->element, b->element) && a->space == b->space &&
           tv_tensor_bits(a) == tv_tensor_bits(b) && tv_int_alike(a->offset, b->offset) &&
           !memcmp(&a->swizzle, &b->swizzle, sizeof a->swizzle);
}
