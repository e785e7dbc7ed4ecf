/* Tensors as values: gmem(...), smem(...), make_tensor(...), and a tensor that CuTe printed. */
#include "base/arithmetic.h"
#include "traits/tiled/calls.h"

#include <inttypes.h>

static void put_tensor(tv_text *out, const void *object)
{
    const tv_tensor *tensor = object;
    tv_put(out, tensor->space == TV_GLOBAL ? "gmem(" : "smem(");
    tv_put_layout(out, tensor->layout);
    if (tensor->align != TV_DEFAULT_ALIGN)
        tv_printf(out, ", align=%" PRId64, tensor->align);
    if (tensor->extent)
        tv_printf(out, ", extent=%s", tv_tuple_text(out->cx, tensor->extent));
    tv_put(out, ")");
}

static const tv_value *tensor_member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tensor *tensor = object;
    if (tv_equal(name, "size"))
        return tv_value_int(cx, tv_size(cx, tensor->layout));
    return tv_equal(name, "layout") ? tv_value_layout(cx, tensor->layout) : NULL;
}

static const tv_value *tensor_value(tv_ctx *cx, tv_tensor tensor)
{
    return tv_value_object(cx, &tv_tensor_class, tv_duplicate(cx, &tensor, sizeof tensor));
}

/* tensor(_,_,1). The slice keeps its offset, because its alignment depends on that. */
static const tv_value *tensor_slice(tv_ctx *cx, const void *object, tv_values arguments)
{
    tv_tensor t = *(const tv_tensor *)object;
    const tv_tuple *coordinate =
        tv_as_tuple(cx, arguments.count == 1 ? arguments.at[0] : tv_value_list(cx, arguments));
    if (!coordinate || !tv_tuple_has(coordinate, TV_TUPLE_UNDERSCORE))
        return tv_fail(cx, "a tensor holds no values here; slice it, as in tensor(_,_,0)");
    if (t.extent || tv_layout_has_spelling(t.layout, TV_UNKNOWN))
        return tv_fail(cx, "a tensor with an extent or an unknown stride cannot be sliced");
    t.layout = tv_slice_with_offset(cx, coordinate, t.layout);
    return tensor_value(cx, t);
}

const tv_class tv_tensor_class = {"a tensor, gmem(...) or smem(...)", put_tensor, tensor_member,
                                  .apply = tensor_slice};

static bool is_extent(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_UNDERSCORE ||
           (t->kind == TV_TUPLE_INT && t->spelling != TV_UNKNOWN && tv_int_fits(t->value) &&
            t->value.word >= 0);
}

static tv_space space_of(const tv_pointer *pointer)
{
    return pointer->space == TV_POINTER_SMEM ? TV_SHARED : TV_GLOBAL;
}

static const tv_value *read_tensor(tv_ctx *cx, const tv_call *call, tv_space space,
                                   const tv_pointer *pointer)
{
    tv_tensor t = {.layout = tv_arg_layout(cx, call, 0), .space = space};
    t.pointer = pointer ? *pointer : t.pointer;
    bool underaligned = t.pointer.align && t.pointer.align < TV_DEFAULT_ALIGN;
    t.align =
        tv_arg_int64(cx, call, 1, 1, 1 << 30, underaligned ? t.pointer.align : TV_DEFAULT_ALIGN);
    t.extent = tv_arg_tuple(cx, call, 2);
    if (tv_failed(cx))
        return NULL;
    if (space == TV_SHARED && tv_layout_has_spelling(t.layout, TV_UNKNOWN))
        return tv_fail_at(cx, call->spans[0], "only in global memory may a stride be unknown");
    if (!tv_is_power_of_two(t.align))
        return tv_fail_at(cx, call->spans[tv_has_arg(call, 1)],
                          "'align' counts bytes, and must be a power of two");
    bool valid = tv_tuple_rank(t.extent) <= tv_rank(t.layout);
    for (size_t i = 0; i < tv_tuple_rank(t.extent); i++)
        valid &= is_extent(t.extent->kind == TV_TUPLE_LIST ? t.extent->items[i] : t.extent);
    if (!valid)
        return tv_fail_at(cx, call->spans[2],
                          "'extent' gives a count, or _, for each of the tensor's %zu modes",
                          tv_rank(t.layout));
    return tensor_value(cx, t);
}

const tv_value *tv_call_tensor(tv_ctx *cx, const tv_call *call)
{
    return read_tensor(cx, call, tv_row_flag(call) ? TV_SHARED : TV_GLOBAL,
                       call->values[0]->pointer);
}

/* make_smem_ptr<TYPE>(address, SWIZZLE), without its address. */
const tv_value *tv_call_pointer(tv_ctx *cx, const tv_call *call)
{
    tv_pointer pointer = {tv_row_flag(call) ? TV_POINTER_SMEM : TV_POINTER_GMEM};
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *value = tv_arg(cx, call, i);
        if (value && value->kind == TV_VALUE_SWIZZLE)
            pointer.swizzle = value->swizzle;
        else if (value)
            pointer.bits = tv_arg_bits(cx, call, i, 0);
    }
    return tv_value_pointer(cx, pointer);
}

const tv_value *tv_call_make_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_pointer *given = call->values[0]->pointer;
    if (!given || !given->space)
        return tv_fail_at(cx, call->spans[0], "expected make_gmem_ptr(...) or make_smem_ptr(...)");
    tv_pointer pointer = *given;
    if (call->values[1]->pointer) { /* a layout such as Layout_K_SW128_Atom<half_t> */
        pointer.bits = call->values[1]->pointer->bits;
        pointer.swizzled = call->values[1]->pointer->swizzled;
    }
    tv_call rest = {tv_find_function(&tv_algebra_scope, "make_layout"),
                    call->scope,
                    call->at,
                    call->values + 1,
                    call->spans + 1,
                    2};
    bool is_shape = call->values[1]->kind == TV_VALUE_TUPLE || tv_has_arg(call, 2);
    const tv_value *layout = is_shape ? rest.function->call(cx, &rest) : call->values[1];
    return read_tensor(cx,
                       &(tv_call){call->function, call->scope, call->at, &layout, rest.spans, 1},
                       space_of(given), &pointer);
}

/* A printed tensor parses as a layout value that carries a pointer. */
static const tv_tensor *tensor_or_printed(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value || value->kind != TV_VALUE_LAYOUT || !value->pointer || !value->pointer->space)
        return tv_arg_object(cx, call, i, &tv_tensor_class);
    tv_call alone = {call->function, call->scope, call->at, &value, &call->spans[i], 1};
    return tv_object_if(read_tensor(cx, &alone, space_of(value->pointer), value->pointer),
                        &tv_tensor_class);
}

/* A pointer's swizzle acts on bytes, and only the atom gives the element width to convert it by. */
tv_tensor tv_arg_tensor(tv_ctx *cx, const tv_call *call, size_t i, const tv_tiled_copy *tiled)
{
    const tv_tensor *given = tensor_or_printed(cx, call, i);
    if (!given || !tiled)
        return (tv_tensor){0};
    tv_tensor t = *given;
    if (t.pointer.bits && t.pointer.bits != tiled->atom->bits)
        tv_fail_at(cx, call->spans[i],
                   "this tensor has %" PRId64 "-bit elements, but the atom has %d-bit ones",
                   t.pointer.bits, tiled->atom->bits);
    if (!t.pointer.swizzle.bits)
        return t;
    tv_outer outer = t.layout->outer ? *t.layout->outer : (tv_outer){0};
    if (outer.swizzle.bits)
        tv_fail_at(cx, call->spans[i], "a tensor may swizzle its pointer or its layout, not both");
    outer.swizzle = tv_swizzle_in_elements(cx, t.pointer.swizzle, tiled->atom->bits);
    t.layout = tv_with_outer(cx, t.layout, tv_duplicate(cx, &outer, sizeof outer));
    t.pointer = (tv_pointer){.swizzled = true};
    return t;
}
