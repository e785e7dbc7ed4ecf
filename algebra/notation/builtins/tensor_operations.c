/* Built-ins that cut tensors, convert them, or make registers like them. The functions of layouts
 * take tensors too: see lift.c. Here a layout stands for a tensor at offset 0. */
#include "algebra/notation/evaluator.h"
#include "algebra/operations/slice.h"
#include "algebra/operations/tuples.h"
#include "algebra/tensors/operations.h"

/* A swizzled layout has an offset too, as its method of this name does in CuTe. */
static const tv_value *offset(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, 0);
    if (value && value->kind == TV_VALUE_LAYOUT && value->layout->outer)
        return tv_value_int(cx, value->layout->outer->offset);
    return tv_value_tuple(cx, tv_tensor_offset(cx, tv_arg_tensor(cx, call, 0)));
}

/* tensor<indices...>(t) is get<indices...>(t). Alone it is the wrapper that the DSL prints. */
static const tv_value *tensor(tv_ctx *cx, const tv_call *call)
{
    tv_argument_list arguments = {0};
    for (size_t i = 0; i < call->count; i++)
        if (tv_has_arg(call, i))
            TV_PUSH(cx, &arguments, (tv_argument){call->values[i], NULL, call->spans[i]});
    if (arguments.count == 1)
        return tv_arg(cx, call, 0);
    return tv_invoke(cx, call->scope, tv_find_function(&tv_algebra_scope, "get"), arguments,
                     call->at);
}

static const tv_value *local_tile(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, 0);
    const tv_tuple *tiler = tv_arg_tuple(cx, call, 1), *coordinate = tv_arg_tuple(cx, call, 2);
    return tv_value_tensor(cx, tv_local_tile(cx, t, tiler, coordinate, tv_arg_tuple(cx, call, 3)));
}

static const tv_value *outer_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, 0);
    const tv_tuple *tiler = tv_arg_tuple(cx, call, 1), *coordinate = tv_arg_tuple(cx, call, 2);
    return tv_value_tensor(cx, tv_outer_partition(cx, t, tiler, coordinate));
}

static const tv_value *local_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, 0);
    const tv_layout *threads = tv_arg_layout(cx, call, 1);
    int64_t thread = tv_arg_thread(cx, call, 2, 0);
    return tv_value_tensor(cx,
                           tv_local_partition(cx, t, threads, thread, tv_arg_tuple(cx, call, 3)));
}

static const tv_value *domain_offset(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, 0);
    return tv_value_tensor(cx, tv_domain_offset(cx, coordinate, tv_arg_tensor(cx, call, 1)));
}

static const tv_value *slice_and_offset(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, 0);
    tv_offset_layout r = tv_slice_and_offset(cx, coordinate, tv_arg_layout(cx, call, 1));
    const tv_value *both[] = {tv_value_layout(cx, r.layout), tv_value_int(cx, r.offset)};
    return tv_value_list(cx, (tv_values){tv_duplicate(cx, both, sizeof both), TV_COUNT(both)});
}

/* recast<T>(tensor); or with both types, recast_layout. */
static const tv_value *recast(tv_ctx *cx, const tv_call *call)
{
    if (tv_has_arg(call, 2)) {
        tv_call both_types = *call;
        both_types.function = tv_find_function(&tv_algebra_scope, "recast_layout");
        return tv_call_lifted(cx, &both_types);
    }
    tv_tensor_element element = tv_arg_tensor_element(cx, call, 0);
    return tv_value_tensor(cx, tv_recast_to(cx, tv_arg_tensor(cx, call, 1), element));
}

/* Registers for the last argument, of its type or of the type before it. */
static const tv_value *registers_like(tv_ctx *cx, const tv_call *call,
                                      const tv_layout *(*like)(tv_ctx *, const tv_layout *))
{
    bool typed = tv_has_arg(call, 1);
    const tv_tensor *t = tv_arg_tensor(cx, call, typed);
    if (t && !typed && t->space == TV_COORDINATES)
        return tv_fail(cx, "registers cannot be made like a coordinate tensor; write "
                           "make_tensor<bool>(shape(TENSOR))");
    tv_tensor_element element = !t      ? (tv_tensor_element){0}
                                : typed ? tv_arg_tensor_element(cx, call, 0)
                                        : t->element;
    return tv_value_tensor(cx, tv_register_tensor(cx, element, like(cx, tv_tensor_layout(cx, t))));
}

static const tv_value *make_tensor_like(tv_ctx *cx, const tv_call *call)
{
    return registers_like(cx, call, tv_make_layout_like);
}

/* With no type, a shape or a layout gives a layout. */
static const tv_value *make_fragment_like(tv_ctx *cx, const tv_call *call)
{
    bool typed = tv_has_arg(call, 1);
    const tv_value *given = call->values[typed];
    if (given->kind == TV_VALUE_TUPLE) {
        const tv_layout *compact = tv_compact(cx, given->tuple);
        return typed ? tv_value_tensor(
                           cx, tv_register_tensor(cx, tv_arg_tensor_element(cx, call, 0), compact))
                     : tv_value_layout(cx, compact);
    }
    if (typed || tv_tensor_if(given))
        return registers_like(cx, call, tv_make_fragment_like);
    return tv_value_layout(cx, tv_make_fragment_like(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *independent_tensor(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tensor(cx, tv_position_independent_tensor(cx, tv_arg_tensor(cx, call, 0)));
}

static const tv_value *independent_layout(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(cx, tv_position_independent_layout(cx, tv_arg_layout(cx, call, 0)));
}

#define MATRIX "gmem((8,6):(1,8), type=float)"

static const tv_function functions[] = {
    {"offset", "tensor", offset,
     "How many elements its pointer has advanced, before any swizzle; or its origin.",
     "offset(" MATRIX "(_,2))", "16", .takes_unknowns = true},
    {"tensor", "layout, second?, third?", tensor, .takes_unknowns = true},
    {"local_tile inner_partition", "tensor, tiler, coord, proj?", local_tile,
     "The tile at a coordinate of the grid of tiles. `proj` drops the modes where it has X.",
     "local_tile(" MATRIX ", (4,2), (1,_))", "gmem((4,2,3):(1,8,16), type=float, offset=4)",
     .takes_unknowns = true},
    {"outer_partition", "tensor, tiler, coord", outer_partition,
     "The element at this coordinate of each tile.", "outer_partition(" MATRIX ", (4,2), (1,1))",
     "gmem((2,3):(4,16), type=float, offset=9)", .takes_unknowns = true},
    {"local_partition", "tensor, thr_layout, thread?, proj?", local_partition,
     "A thread's element of each tile of threads. `proj` drops the modes where it has X.",
     "local_partition(" MATRIX ", (4,2):(2,1), 3)", "gmem((2,3):(4,16), type=float, offset=9)",
     .takes_unknowns = true},
    {"domain_offset", "coord, tensor", domain_offset, "The same shape, starting at a coordinate.",
     "offset(domain_offset((1,2), " MATRIX "))", "17", .takes_unknowns = true},
    {"slice_and_offset", "coord, layout", slice_and_offset,
     "The modes under each `_`, and what the others add.", "slice_and_offset((1,_), (4,8):(8,1))",
     "[(8):(1),8]", .takes_unknowns = true},
    {"recast", "old, new, layout?", recast,
     "recast<TYPE>(tensor) is the same memory as another type. With two types it is recast_layout.",
     "recast<double>(" MATRIX ")", "gmem((4,6):(1,4), type=double)", .takes_unknowns = true},
    {"make_tensor_like", "first, tensor?", make_tensor_like,
     "Registers with a tensor's shape, order of strides and zero strides. A type may come first.",
     "make_tensor_like(gmem((4,8):(64,1)))", "(4,8):(8,1)", .takes_unknowns = true},
    {"make_fragment_like", "first, tensor?", make_fragment_like,
     "Likewise, but mode 0 is innermost, and only it keeps zero strides.",
     "make_fragment_like<half_t>(gmem((4,2,8):(64,16,1)))", "(4,2,8):(1,32,4)",
     .takes_unknowns = true},
    {"as_position_independent_swizzle_tensor", "tensor", independent_tensor,
     "Moves the swizzle of a tensor's pointer into its layout.",
     "layout(as_position_independent_swizzle_tensor(smem(Layout_K_SW32_Atom<half_t>)))",
     "Sw<1,3,3> o 0 o (8,16):(16,1)", .takes_unknowns = true},
    {"as_position_independent_swizzle_layout", "layout", independent_layout,
     "Makes a swizzle that waits for a pointer the layout's own.",
     "layout(smem(as_position_independent_swizzle_layout(Layout_K_SW32_Atom<half_t>)))",
     "Sw<1,3,3> o 0 o (8,16):(16,1)", .takes_unknowns = true},
    {0},
};

const tv_scope tv_tensor_operation_scope = {&tv_range_scope, .functions = functions,
                                            .topic = "Tiles and partitions"};
