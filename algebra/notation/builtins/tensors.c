/* Built-ins that make pointers and tensors. */
#include "algebra/notation/evaluator.h"
#include "base/arithmetic.h"

static tv_space row_space(const tv_call *call)
{
    return *(const tv_space *)call->function->data;
}

static bool is_extent(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_UNDERSCORE ||
           (t->kind == TV_TUPLE_INT && tv_int_fits(t->value) && t->value.word >= 0);
}

static const tv_tuple *arg_extent(tv_ctx *cx, const tv_call *call, size_t i, size_t rank)
{
    const tv_tuple *extent = tv_arg_tuple(cx, call, i);
    bool valid = tv_tuple_rank(extent) <= rank;
    for (size_t k = 0; k < tv_tuple_rank(extent); k++)
        valid &= is_extent(tv_tuple_at(cx, extent, k));
    return valid ? extent
                 : tv_fail_at(cx, call->spans[i],
                              "'extent' gives a count, or _, for each of the tensor's %zu modes",
                              rank);
}

static int64_t arg_align(tv_ctx *cx, const tv_call *call, size_t i, int64_t fallback)
{
    int64_t align = tv_arg_int64(cx, call, i, 1, 1 << 30, fallback);
    if (!tv_is_power_of_two(align))
        tv_fail_at(cx, call->spans[i], "'align' counts bytes, and must be a power of two");
    return align;
}

static tv_swizzle arg_swizzle(tv_ctx *cx, const tv_call *call, size_t i, tv_swizzle fallback)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (value && value->kind != TV_VALUE_SWIZZLE)
        tv_type_error(cx, value, "a swizzle of bytes, such as Sw<3,4,3>");
    return value && !tv_failed(cx) ? value->swizzle : fallback;
}

static const tv_value *tensor_over(tv_ctx *cx, const tv_tensor *pointer, const tv_layout *layout)
{
    if (layout && pointer->space == TV_SHARED && tv_layout_holds(layout, TV_UNKNOWN_INT))
        return tv_fail(cx, "only in global memory may a stride be unknown");
    return tv_value_tensor(cx, tv_make_tensor(cx, pointer, layout));
}

/* gmem(...), smem(...) and tmem(...). A tensor in place of the layout keeps what is not given. */
static const tv_value *memory_tensor(tv_ctx *cx, const tv_call *call)
{
    enum { LAYOUT, ALIGN, EXTENT, TYPE, SWIZZLE };
    const tv_tensor *given = tv_tensor_if(call->values[LAYOUT]);
    const tv_layout *layout = given ? given->layout : tv_arg_layout(cx, call, LAYOUT);
    tv_tensor t = given ? *given : (tv_tensor){.align = TV_DEFAULT_ALIGN};
    t.space = row_space(call);
    t.prints_as_layout = false;
    t.align = arg_align(cx, call, ALIGN, t.align);
    if (tv_has_arg(call, EXTENT))
        t.extent = arg_extent(cx, call, EXTENT, tv_rank(layout));
    if (tv_has_arg(call, TYPE))
        t.element = tv_arg_tensor_element(cx, call, TYPE);
    t.swizzle = arg_swizzle(cx, call, SWIZZLE, t.swizzle);
    return tensor_over(cx, &t, layout);
}

/* make_smem_ptr<TYPE>(address, SWIZZLE), without its address. */
static const tv_value *make_pointer(tv_ctx *cx, const tv_call *call)
{
    tv_tensor pointer = {.space = row_space(call), .align = TV_DEFAULT_ALIGN};
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *value = tv_arg(cx, call, i);
        if (value && value->kind == TV_VALUE_SWIZZLE)
            pointer.swizzle = value->swizzle;
        else if (value)
            pointer.element = tv_arg_tensor_element(cx, call, i);
    }
    return tv_value_pointer(cx, &pointer);
}

/* The arguments from the second on: a layout, or what make_layout takes. */
static const tv_layout *rest_as_layout(tv_ctx *cx, const tv_call *call)
{
    tv_call rest = *call;
    rest.function = tv_find_function(&tv_algebra_scope, "make_layout");
    rest.values++;
    rest.spans++;
    rest.count--;
    if (call->values[1]->kind != TV_VALUE_TUPLE && !tv_has_arg(call, 2))
        return tv_arg_layout(cx, call, 1);
    return tv_as_layout(cx, rest.function->call(cx, &rest));
}

static const tv_value *make_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = call->values[0];
    if (first->kind != TV_VALUE_POINTER)
        return tv_fail_at(cx, call->spans[0], "expected make_gmem_ptr(...) or make_smem_ptr(...)");
    return tensor_over(cx, first->tensor, rest_as_layout(cx, call));
}

#define IN(space) (&(const tv_space){space})
#define MEMORY "layout, align?, extent?, type?, swizzle?"

static const tv_function functions[] = {
    {"gmem", MEMORY, memory_tensor,
     "A tensor in global memory. `align` is its base's, in bytes; `extent` guards off all past it. "
     "A stride may be unknown: ?{div=8}.",
     "gmem((8,8):(?{div=8},1), 16)", "gmem((8,8):(?{div=8},1), align=16)", IN(TV_GLOBAL),
     .takes_unknowns = true},
    {"smem", MEMORY, memory_tensor,
     "A tensor in shared memory. `swizzle` is its pointer's, and acts on bytes.",
     "smem((8,8):(8,1))", "smem((8,8):(8,1))", IN(TV_SHARED)},
    {"tmem", MEMORY, memory_tensor, "A tensor in tensor memory.",
     "tmem((128,8):(65536,1), type=float)", "tmem((128,8):(65536,1), type=float)",
     IN(TV_TENSOR_MEMORY)},
    {"make_tensor", "pointer, layout, stride?", make_tensor,
     "gmem(layout) or smem(layout), as C++ writes it.",
     "make_tensor(make_smem_ptr(buffer), (8,8):(8,1))", "smem((8,8):(8,1))",
     .takes_unknowns = true},
    {"make_gmem_ptr", "type?", make_pointer, .data = IN(TV_GLOBAL), .ignores_first = true},
    {"make_smem_ptr", "type?, swizzle?", make_pointer, .data = IN(TV_SHARED),
     .ignores_first = true},
    {0},
};

const tv_scope tv_tensor_scope = {&tv_range_scope, .functions = functions, .topic = "Tensors"};
