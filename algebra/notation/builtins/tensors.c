/* Built-ins that make tensors. */
#include "algebra/notation/evaluator.h"
#include "base/arithmetic.h"

static tv_space row_space(const tv_call *call)
{
    return *(const tv_space *)call->function->data;
}

static bool is_extent(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_UNDERSCORE ||
           (t->kind == TV_TUPLE_INT &&
            (tv_int_fits(t->value) || tv_int_form_of(t->value) == TV_FORM_UNKNOWN) &&
            t->value.word >= 0);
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
    if (layout && layout->outer && layout->outer->pointer_bits && pointer->space != TV_SHARED)
        return tv_fail(cx,
                       "the swizzle of %s waits for a pointer into shared memory (CuTe: "
                       "\"Expected smem\")",
                       tv_layout_text(cx, layout));
    return tv_value_tensor(cx, tv_make_tensor(cx, pointer, layout));
}

static tv_int arg_offset(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *offset = tv_arg_tuple(cx, call, i);
    if (offset && (offset->kind != TV_TUPLE_INT || tv_int_has(offset->value, TV_BASIS_INT)))
        tv_fail_at(cx, call->spans[i], "'offset' counts elements, so it is one integer");
    return offset && !tv_failed(cx) ? offset->value : tv_int_of(0);
}

/* gmem(...), smem(...) and tmem(...). A tensor in place of the layout keeps what is not given. */
static const tv_value *memory_tensor(tv_ctx *cx, const tv_call *call)
{
    enum { LAYOUT, ALIGN, EXTENT, TYPE, SWIZZLE, OFFSET };
    const tv_tensor *given = tv_tensor_if(call->values[LAYOUT]);
    const tv_layout *layout = given ? given->layout : tv_arg_layout(cx, call, LAYOUT);
    tv_tensor t = given ? *given : (tv_tensor){.align = TV_DEFAULT_ALIGN};
    if (t.space == TV_COORDINATES)
        return tv_fail_at(cx, call->spans[LAYOUT], "a coordinate tensor is in no memory");
    if (t.whole && (tv_has_arg(call, SWIZZLE) || tv_has_arg(call, OFFSET)))
        return tv_fail(cx, "give a tensor its 'swizzle' and its 'offset' before it is cut");
    t.space = row_space(call);
    t.partitioned = NULL; /* that tensor has none of what is given here */
    t.prints_as_layout = false;
    t.align = arg_align(cx, call, ALIGN, t.align);
    if (tv_has_arg(call, EXTENT))
        t.extent = arg_extent(cx, call, EXTENT, tv_rank(layout));
    if (tv_has_arg(call, TYPE))
        t.element = tv_arg_tensor_element(cx, call, TYPE);
    if (given && given->element.bits && given->element.bits != t.element.bits)
        return tv_fail_at(cx, call->spans[TYPE],
                          "this tensor has elements of another width; write recast<TYPE>(TENSOR)");
    t.swizzle = arg_swizzle(cx, call, SWIZZLE, t.swizzle);
    t.offset = tv_int_add(cx, t.offset, arg_offset(cx, call, OFFSET));
    return tensor_over(cx, &t, layout);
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

/* make_tensor(pointer, ...); or make_tensor<T>(...), which owns its registers. */
static const tv_value *make_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = tv_arg(cx, call, 0);
    if (first && first->kind == TV_VALUE_POINTER)
        return tensor_over(cx, first->tensor, rest_as_layout(cx, call));
    if (!first || first->kind != TV_VALUE_TYPE)
        return tv_fail_at(cx, call->spans[0],
                          "expected a pointer, such as make_gmem_ptr(...) or "
                          "make_smem_ptr(...), or the type in make_tensor<TYPE>(...)");
    tv_tensor_element element = first->type.bits ? tv_arg_tensor_element(cx, call, 0)
                                                 : (tv_tensor_element){tv_value_text(cx, first)};
    return tv_value_tensor(cx, tv_register_tensor(cx, element, rest_as_layout(cx, call)));
}

static const tv_value *coord_tensor(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tensor(cx, tv_coord_tensor(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *identity_tensor(tv_ctx *cx, const tv_call *call)
{
    if (call->count != 1)
        return tv_fail(cx,
                       "make_identity_tensor takes one shape, as in make_identity_tensor((4,8))");
    const tv_layout *identity = tv_make_identity_layout(cx, tv_arg_tuple(cx, call, 0));
    return tv_value_tensor(cx, tv_coord_tensor(cx, identity));
}

const tv_value *tv_tensor_member(tv_ctx *cx, const tv_tensor *t, const char *name)
{
    if (tv_equal(name, "layout_type"))
        return tv_value_layout(cx, t->layout);
    if (tv_equal(name, "rank"))
        return tv_mark_run_time(cx, tv_value_int(cx, tv_int_of((int64_t)tv_rank(t->layout))));
    if (t->element.name && (tv_equal(name, "value_type") || tv_equal(name, "element_type")))
        return tv_value_type(cx, (tv_type){.name = t->element.name, .bits = t->element.bits});
    return NULL;
}

const tv_tensor *tv_parse_tensor(tv_ctx *cx, const char *text)
{
    tv_reset_steps(cx);
    return tv_as_tensor(cx, tv_evaluate_text(cx, &tv_algebra_scope, "<text>", text));
}

#define IN(space) (&(const tv_space){space})
#define MEMORY "layout, align?, extent?, type?, swizzle?, offset?"

static const tv_function functions[] = {
    {"gmem", MEMORY, memory_tensor,
     "A tensor in global memory. `align` is its base's, in bytes; `extent` guards off all past it; "
     "`offset` advances its pointer. A stride may be unknown: ?{div=8}.",
     "gmem((8,8):(?{div=8},1), 16)", "gmem((8,8):(?{div=8},1), align=16)", IN(TV_GLOBAL),
     .takes_unknowns = true},
    {"smem", MEMORY, memory_tensor,
     "A tensor in shared memory. `swizzle` is its pointer's, and acts on bytes.",
     "smem((8,8):(8,1))", "smem((8,8):(8,1))", IN(TV_SHARED), .takes_unknowns = true},
    {"tmem", MEMORY, memory_tensor, "A tensor in tensor memory.",
     "tmem((128,8):(65536,1), type=float)", "tmem((128,8):(65536,1), type=float)",
     IN(TV_TENSOR_MEMORY), .takes_unknowns = true},
    {"make_tensor", "pointer, layout, stride?", make_tensor,
     "A tensor as C++ writes it. With a type in place of the pointer, it is in registers.",
     "make_tensor(make_smem_ptr(buffer), (8,8):(8,1))", "smem((8,8):(8,1))",
     .takes_unknowns = true},
    {"make_identity_tensor", "items...", identity_tensor,
     "The tensor whose value at each index is its coordinate.", "make_identity_tensor((4,8))(13)",
     "(1,3)", .takes_unknowns = true},
    {"make_coord_tensor make_counting_tensor", "layout", coord_tensor,
     "The tensor whose values are the layout's, from the origin 0.",
     "make_coord_tensor((4,8):(1@1,1@0))", "ArithTuple(0,0) o (4,8):(1@1,1@0)",
     .takes_unknowns = true},
    {0},
};

const tv_scope tv_tensor_scope = {&tv_pointer_scope, .functions = functions};
