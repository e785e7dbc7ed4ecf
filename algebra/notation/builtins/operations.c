/* The algebra's operations and questions as built-ins. The public header states their laws. */
#include "algebra/notation/evaluator.h"

#include "algebra/evaluate.h"
#include "algebra/fit.h"

/* The C function behind a row, by its signature. */
typedef union {
    const tv_layout *(*unary)(tv_ctx *, const tv_layout *);
    const tv_layout *(*binary)(tv_ctx *, const tv_layout *, const tv_layout *);
    const tv_layout *(*tiled)(tv_ctx *, const tv_layout *, const tv_tuple *);
    const tv_layout *(*scaled)(tv_ctx *, const tv_tuple *, const tv_layout *);
    const tv_tuple *(*tuples)(tv_ctx *, const tv_tuple *, const tv_tuple *);
    tv_int (*integers)(tv_ctx *, tv_int, tv_int);
    tv_answer (*question)(tv_ctx *, const tv_layout *);
} operation;

static operation operation_of(const tv_call *call)
{
    return *(const operation *)call->function->data;
}

static const tv_value *unary(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(cx, operation_of(call).unary(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *binary(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0), *b = tv_arg_layout(cx, call, 1);
    return tv_value_layout(cx, operation_of(call).binary(cx, a, b));
}

/* The arguments from the i-th on, as one tuple: a.compose(b, c) is a.compose((b, c)). */
static const tv_tuple *rest(tv_ctx *cx, const tv_call *call, size_t i)
{
    if (call->count <= i + 1)
        return tv_arg_tuple(cx, call, i);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, call->count - i);
    for (size_t k = i; items && k < call->count; k++)
        items[k - i] = tv_arg_tuple(cx, call, k);
    return tv_tuple_list(cx, items, call->count - i);
}

static const tv_value *tiled(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    return tv_value_layout(cx, operation_of(call).tiled(cx, a, rest(cx, call, 1)));
}

static const tv_value *scaled(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *n = tv_arg_tuple(cx, call, 0);
    return tv_value_layout(cx, operation_of(call).scaled(cx, n, tv_arg_layout(cx, call, 1)));
}

static const tv_value *tuples(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *a = tv_arg_tuple(cx, call, 0), *b = tv_arg_tuple(cx, call, 1);
    return tv_value_tuple(cx, operation_of(call).tuples(cx, a, b));
}

static const tv_value *question(tv_ctx *cx, const tv_call *call)
{
    return tv_value_answer(cx, operation_of(call).question(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_layout *coalesce(tv_ctx *cx, const tv_layout *a, const tv_tuple *profile)
{
    return profile ? tv_coalesce_by(cx, a, profile) : tv_coalesce(cx, a);
}

static const tv_value *composition(tv_ctx *cx, const tv_call *call)
{
    const tv_value *a = tv_unquote(cx, call->scope, tv_arg(cx, call, 0)), *b = tv_arg(cx, call, 1);
    if (a && a->kind == TV_VALUE_SWIZZLE && call->count == 3)
        return tv_composed(cx, a, b, tv_arg(cx, call, 2));
    if (b && b->kind != TV_VALUE_SWIZZLE)
        b = tv_value_tuple(cx, rest(cx, call, 1));
    return tv_composed(cx, a, NULL, b);
}

static const tv_value *tile_to_shape(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    const tv_tuple *shape = tv_arg_tuple(cx, call, 1), *order = NULL;
    const tv_value *tag = tv_arg(cx, call, 2);
    if (tag && tag->kind == TV_VALUE_TYPE) {
        static const char *const tags[] = {"LayoutLeft", "LayoutRight", NULL};
        bool right = tv_arg_word(cx, call, 2, tags, 0);
        size_t rank = tv_tuple_rank(shape);
        int64_t *keys = TV_ARRAY(cx, int64_t, rank);
        for (size_t i = 0; keys && i < rank; i++)
            keys[i] = (int64_t)(right ? rank - 1 - i : i);
        order = keys ? tv_tuple_of_words(cx, keys, rank) : NULL;
    } else {
        order = tv_arg_tuple(cx, call, 2);
    }
    return tv_value_layout(cx, tv_tile_to_shape(cx, a, shape, order));
}

static const tv_value *ordered(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, 0);
    return tv_value_layout(cx, tv_make_ordered_layout(cx, shape, tv_arg_tuple(cx, call, 1)));
}

static const tv_value *recast(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *from = tv_tuple_int64(cx, tv_arg_bits(cx, call, 0, 1));
    const tv_tuple *to = tv_tuple_int64(cx, tv_arg_bits(cx, call, 1, 1));
    return tv_value_layout(cx, tv_recast_layout(cx, from, to, tv_arg_layout(cx, call, 2)));
}

/* In C++, crd2idx(coordinate, shape, stride) is as common as the form with a layout. */
static const tv_value *crd2idx(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, 0), *second = tv_arg_tuple(cx, call, 1);
    const tv_layout *a = second && second->kind == TV_TUPLE_LAYOUT && !tv_has_arg(call, 2)
                             ? second->layout
                             : tv_make_layout(cx, second, tv_arg_tuple(cx, call, 2));
    return tv_value_tuple(cx, tv_crd2idx(cx, coordinate, a));
}

static const tv_value *product_each(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    return tv_value_tuple(
        cx, tv_product_each(cx, t && t->kind == TV_TUPLE_LAYOUT ? tv_shape(cx, t->layout) : t));
}

static const tv_value *common_vector(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    return tv_value_tuple(cx, tv_max_common_vector(cx, a, tv_arg_layout(cx, call, 1)));
}

static const tv_value *covers(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    const tv_tuple *count =
        tv_has_arg(call, 1) ? tv_arg_tuple(cx, call, 1) : tv_layout_cosize(cx, a);
    return tv_value_answer(cx, tv_covers(cx, a, count));
}

static const tv_value *same_function(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    return tv_value_answer(cx, tv_same_function(cx, a, tv_arg_layout(cx, call, 1)));
}

static const tv_value *values(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    if (!tv_int_lt(tv_size(cx, a), tv_int_of(TV_MAX_NODES)))
        return tv_exceed(cx, "a tuple holds fewer than %d values", TV_MAX_NODES);
    tv_table table = tv_tabulate(cx, a);
    return tv_value_tuple(cx, tv_tuple_of_words(cx, table.at, table.count));
}

static const tv_value *fit(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *given = rest(cx, call, 0);
    size_t count = tv_tuple_rank(given);
    int64_t *table = TV_ARRAY(cx, int64_t, count);
    for (size_t i = 0; table && i < count; i++)
        table[i] = tv_int_word(cx, tv_as_int(cx, tv_value_tuple(cx, tv_tuple_at(cx, given, i))),
                               "a value");
    const tv_layout *found = count && !tv_failed(cx) ? tv_fit(cx, table, count) : NULL;
    return found ? tv_value_layout(cx, found) : tv_fail(cx, "no layout has these values");
}

static tv_int minimum(tv_ctx *cx, tv_int a, tv_int b)
{
    (void)cx;
    return tv_int_min(a, b);
}

static tv_int maximum(tv_ctx *cx, tv_int a, tv_int b)
{
    (void)cx;
    return tv_int_max(a, b);
}

static const tv_value *fold(tv_ctx *cx, const tv_call *call)
{
    tv_int result = tv_as_int(cx, tv_arg(cx, call, 0));
    for (size_t i = 1; i < call->count; i++)
        result = operation_of(call).integers(cx, result, tv_as_int(cx, tv_arg(cx, call, i)));
    return tv_value_int(cx, result);
}

#define OF(shape, function) \
    &(const operation)      \
    {                       \
        .shape = (function) \
    }

static const tv_function functions[] = {
    {"composition compose", "a, b, more...", composition,
     "r(i) = a(b(i)). With a tiler, mode by mode, and later modes are dropped. Also written `a o "
     "b`.",
     "composition((6,2):(8,2), (4,3):(3,1))", "((2,2),3):((24,2),8)"},
    {"coalesce", "layout, profile?", tiled,
     "The same function with the fewest modes; with a profile, within each mode.",
     "coalesce((4,(1,3)):(2,(7,8)))", "12:2", OF(tiled, coalesce), .lift = TV_LIFT_VIEW},
    {"complement", "layout, cotarget?", tiled,
     "The offsets at which copies of the layout fill 0 .. size(cotarget) - 1.",
     "complement(4:2, 24)", "(2,3):(1,8)", OF(tiled, tv_complement)},
    {"right_inverse", "layout", unary, "The longest r with layout(r(i)) = i.",
     "right_inverse((4,8):(8,1))", "(8,4):(4,1)", OF(unary, tv_right_inverse)},
    {"left_inverse", "layout", unary,
     "An r that takes each value of the layout back to an index that has it.", "left_inverse(8:3)",
     "(3,8):(0,1)", OF(unary, tv_left_inverse)},
    {"logical_divide", "layout, tiler", tiled, "Splits into (tile, rest); with a tuple, each mode.",
     "logical_divide(24:1, 4:2)", "(4,(2,3)):(2,(1,8))", OF(tiled, tv_logical_divide),
     .lift = TV_LIFT_VIEW},
    {"zipped_divide", "layout, tiler", tiled, "logical_divide, as (tiles, rests).",
     "zipped_divide((8,6):(1,8), (4,2))", "((4,2),(2,3)):((1,8),(4,16))",
     OF(tiled, tv_zipped_divide), .lift = TV_LIFT_VIEW},
    {"tiled_divide", "layout, tiler", tiled, "logical_divide, as (tiles, rest, rest, ...).",
     "tiled_divide((8,6):(1,8), (4,2))", "((4,2),2,3):((1,8),4,16)", OF(tiled, tv_tiled_divide),
     .lift = TV_LIFT_VIEW},
    {"flat_divide", "layout, tiler", tiled,
     "logical_divide, as (tile, tile, ..., rest, rest, ...).", "flat_divide((8,6):(1,8), (4,2))",
     "(4,2,2,3):(1,8,4,16)", OF(tiled, tv_flat_divide), .lift = TV_LIFT_VIEW},
    {"logical_product", "block, tiler", tiled, "(block, its copies), laid out as the tiler says.",
     "logical_product(4:1, 3:1)", "(4,3):(1,4)", OF(tiled, tv_logical_product),
     .lift = TV_LIFT_VIEW},
    {"zipped_product", "block, tiler", tiled, "logical_product, as (blocks, copies).",
     "zipped_product(4:1, (2,3):(1,2))", "(4,(2,3)):(1,(4,8))", OF(tiled, tv_zipped_product),
     .lift = TV_LIFT_VIEW},
    {"tiled_product", "block, tiler", tiled, "logical_product, as (blocks, copies, copies, ...).",
     "tiled_product(4:1, (2,3):(1,2))", "(4,2,3):(1,4,8)", OF(tiled, tv_tiled_product),
     .lift = TV_LIFT_VIEW},
    {"flat_product", "block, tiler", tiled, "logical_product, with both halves unpacked.",
     "flat_product((2,2):(1,2), (2,3):(1,2))", "(2,2,2,3):(1,2,4,8)", OF(tiled, tv_flat_product),
     .lift = TV_LIFT_VIEW},
    {"blocked_product", "block, tiler", binary,
     "Copies of the block side by side: each mode is (block, copies).",
     "blocked_product((2,2):(1,2), (2,3):(1,2))", "((2,2),(2,3)):((1,4),(2,8))",
     OF(binary, tv_blocked_product), .lift = TV_LIFT_VIEW},
    {"raked_product", "block, tiler", binary,
     "Copies of the block interleaved: each mode is (copies, block).",
     "raked_product((2,2):(1,2), (2,3):(1,2))", "((2,2),(3,2)):((4,1),(8,2))",
     OF(binary, tv_raked_product), .lift = TV_LIFT_VIEW},
    {"tile_to_shape", "block, shape, order?", tile_to_shape,
     "Repeats the block until it has this shape.", "tile_to_shape((2,2):(2,1), (4,6))",
     "((2,2),(2,3)):((2,4),(1,8))", .lift = TV_LIFT_VIEW},
    {"with_shape", "layout, shape, more...", tiled, "The same function, indexed by another shape.",
     "with_shape(32:2, (4,8))", "(4,8):(2,8)", OF(tiled, tv_with_shape), .lift = TV_LIFT_VIEW},
    {"make_ordered_layout", "shape, order", ordered,
     "The compact layout whose strides rise in this order.",
     "make_ordered_layout((2,4,8), (2,0,1))", "(2,4,8):(32,1,4)"},
    {"upcast", "factor, layout", scaled, "The layout in elements that are this many times wider.",
     "upcast<16>((32,32):(32,1))", "(32,2):(2,1)", OF(scaled, tv_upcast)},
    {"downcast", "factor, layout", scaled,
     "The layout in elements that are this many times narrower.", "downcast<2>((3,4):(1,3))",
     "(6,4):(1,6)", OF(scaled, tv_downcast)},
    {"recast_layout recast", "old, new, layout", recast,
     "From elements of one type, or width in bits, to another.",
     "recast_layout<half_t,float>((4,8):(8,1))", "(4,4):(4,1)"},
    {"filter", "layout", unary, "Drops the modes of stride 0, and coalesces.",
     "filter((6,(2,2)):(1,(0,6)))", "12:1", OF(unary, tv_filter), .lift = TV_LIFT_VIEW},
    {"filter_zeros", "layout", unary, "Gives each mode of stride 0 the size 1.",
     "filter_zeros((4,2):(1,0))", "(4,1):(1,0)", OF(unary, tv_filter_zeros), .lift = TV_LIFT_VIEW},
    {"nullspace", "layout", unary, "The indices that only stride-0 modes reach.",
     "nullspace((9,2):(1,0))", "2:9", OF(unary, tv_nullspace), .lift = TV_LIFT_QUERY},
    {"max_common_layout", "a, b", binary, "An r with a(r(i)) = b(r(i)) = i.",
     "max_common_layout((2,4):(1,3), (2,4):(1,8))", "2:1", OF(binary, tv_max_common_layout)},
    {"max_common_vector", "a, b", common_vector, "How many elements are contiguous in both.",
     "max_common_vector((8,4):(1,8), (8,4):(1,9))", "8"},
    {"slice", "coordinate, layout", scaled, "The modes under each `_`. The offset is dropped.",
     "slice((1,_), (4,8):(8,1))", "(8):(1)", OF(scaled, tv_slice)},
    {"crd2idx", "coordinate, layout, stride?", crd2idx,
     "The value at a coordinate or an index. Also written `layout(coordinate)`.",
     "crd2idx((1,2), (4,8):(8,1))", "10"},
    {"idx2crd", "index, shape", tuples, "The coordinate of an index.", "idx2crd(5, (3,2))", "(2,1)",
     OF(tuples, tv_idx2crd)},
    {"product_each", "shape", product_each, "The size of each mode.", "product_each(((2,3),4))",
     "(6,4)", .lift = TV_LIFT_QUERY},
    {"shape_div", "shape, divisor", tuples,
     "What is left of a shape when every divisor-th index is taken.", "shape_div((32,2,2), 16)",
     "(2,2,2)", OF(tuples, tv_shape_div)},
    {"is_injective injective", "layout", question, "Whether no two indices have one value.",
     "is_injective((4,2):(1,4))", "true", OF(question, tv_is_injective)},
    {"is_bijective bijective", "layout", question, "Whether it permutes 0 .. size - 1.",
     "is_bijective((4,2):(1,5))", "false", OF(question, tv_is_bijective)},
    {"covers is_surjective", "layout, count?", covers,
     "Whether each of 0 .. count - 1 is a value; count defaults to the cosize.",
     "covers((4,2):(1,3), 7)", "true"},
    {"same_function", "a, b", same_function, "Whether they have the same size and the same values.",
     "same_function((2,4):(1,2), 8:1)", "true"},
    {"values", "layout", values, "The value at each index.", "values((2,3):(3,1))",
     "(0,3,1,4,2,5)"},
    {"fit", "values, more...", fit, "The layout that has these values.", "fit(0,3,1,4,2,5)",
     "(2,3):(3,1)"},
    {"min", "a, more...", fold, "The least.", "min(4, 6)", "4", OF(integers, minimum)},
    {"max", "a, more...", fold, "The greatest.", "max(4, 6)", "6", OF(integers, maximum)},
    {"gcd", "a, more...", fold, "The greatest common divisor.", "gcd(4, 6)", "2",
     OF(integers, tv_int_gcd)},
    {"ceil_div", "a, b", fold, "a / b, rounded up.", "ceil_div(7, 2)", "4",
     OF(integers, tv_int_ceil_div)},
    {"round_up", "a, b", fold, "The least multiple of b that is not below a.", "round_up(7, 2)",
     "8", OF(integers, tv_int_round_up)},
    {0},
};

const tv_scope tv_operation_scope = {&tv_type_scope, .functions = functions,
                                     .topic = "The algebra"};
