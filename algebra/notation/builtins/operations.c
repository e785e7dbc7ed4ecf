/* The algebra's operations and questions as built-ins. The public header states their laws. */
#include "algebra/notation/evaluator.h"

#include "algebra/evaluate.h"
#include "algebra/fit.h"
#include "algebra/operations/tuples.h"
#include "algebra/swizzle.h"
#include "algebra/tensors/operations.h"

/* The C function behind a row, by its signature. */
typedef union {
    const tv_layout *(*unary)(tv_ctx *, const tv_layout *);
    const tv_layout *(*binary)(tv_ctx *, const tv_layout *, const tv_layout *);
    const tv_layout *(*tiled)(tv_ctx *, const tv_layout *, const tv_tuple *);
    const tv_layout *(*scaled)(tv_ctx *, const tv_tuple *, const tv_layout *);
    const tv_tuple *(*shape)(tv_ctx *, const tv_tuple *);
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

/* A swizzle is its own inverse, and so is `_`. */
static const tv_value *inverse(tv_ctx *cx, const tv_call *call)
{
    const tv_value *a = tv_arg(cx, call, 0);
    bool is_underscore = a && a->kind == TV_VALUE_TUPLE && a->tuple->kind == TV_TUPLE_UNDERSCORE;
    return is_underscore || (a && a->kind == TV_VALUE_SWIZZLE) ? a : unary(cx, call);
}

/* Argument i. A swizzle alone stands over a layout that every scaling keeps whole. */
static const tv_layout *layout_or_swizzle(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *a = tv_arg(cx, call, i);
    if (!a || a->kind != TV_VALUE_SWIZZLE)
        return tv_arg_layout(cx, call, i);
    return tv_with_outer(cx, tv_leaf64(cx, 1, 1), TV_MAKE(cx, tv_outer, a->swizzle));
}

/* `r`, or only its swizzle if argument i was one. */
static const tv_value *like_argument(tv_ctx *cx, const tv_call *call, size_t i, const tv_layout *r)
{
    return r && call->values[i]->kind == TV_VALUE_SWIZZLE ? tv_value_swizzle(cx, r->outer->swizzle)
                                                          : tv_value_layout(cx, r);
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
    return like_argument(cx, call, 1,
                         operation_of(call).scaled(cx, n, layout_or_swizzle(cx, call, 1)));
}

static const tv_value *question(tv_ctx *cx, const tv_call *call)
{
    return tv_value_answer(cx, operation_of(call).question(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *coalesce(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0), *profile = tv_arg_tuple(cx, call, 1);
    if (t && t->kind != TV_TUPLE_LAYOUT && !profile)
        return tv_value_tuple(cx, tv_coalesce_shape(cx, t));
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    return tv_value_layout(cx, profile ? tv_coalesce_by(cx, a, profile) : tv_coalesce(cx, a));
}

/* Of tuples, the first has the zeros. Of a layout, they are its strides, or else the second's. */
static const tv_value *filter_zeros(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0), *other = tv_arg_tuple(cx, call, 1);
    if (!t || t->kind != TV_TUPLE_LAYOUT)
        return tv_value_tuple(cx, tv_tuple_filter_zeros(cx, t, other ? other : t));
    if (!other)
        return tv_value_layout(cx, tv_filter_zeros(cx, t->layout));
    const tv_tuple *shape = tv_tuple_filter_zeros(cx, other, tv_shape(cx, t->layout));
    return tv_value_layout(cx, tv_make_layout(cx, shape, tv_stride(cx, t->layout)));
}

static const tv_value *max_alignment(tv_ctx *cx, const tv_call *call)
{
    const tv_value *a = tv_arg(cx, call, 0);
    if (a && a->kind == TV_VALUE_SWIZZLE)
        return tv_value_int(cx, tv_int_of((int64_t)1 << a->swizzle.base));
    if (tv_tensor_if(a))
        return tv_value_int(cx, tv_tensor_alignment(cx, a->tensor));
    return tv_value_int(cx, tv_max_alignment(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *domain_distribute(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, 0);
    return tv_value_layout(cx, tv_domain_distribute(cx, shape, tv_arg_tuple(cx, call, 1)));
}

static const tv_tuple *coordinate_of(tv_ctx *cx, const tv_tuple *value, const tv_layout *a)
{
    if (!value || value->kind != TV_TUPLE_LIST)
        return tv_coordinate_of_value(cx, tv_tuple_number(cx, value), a);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, value->count);
    if (value->count != tv_rank(a))
        return tv_fail(cx, "the ranks of %s and %s must match", tv_tuple_text(cx, value),
                       tv_layout_text(cx, a));
    for (size_t i = 0; items && i < value->count; i++)
        items[i] = coordinate_of(cx, value->items[i], tv_mode_at(cx, a, i));
    return tv_tuple_list(cx, items, value->count);
}

static const tv_value *idx2crd(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *index = tv_arg_tuple(cx, call, 0), *shape = tv_arg_tuple(cx, call, 1);
    if (!tv_has_arg(call, 2))
        return tv_value_tuple(cx, tv_idx2crd(cx, index, shape));
    return tv_value_tuple(
        cx, coordinate_of(cx, index, tv_make_layout(cx, shape, tv_arg_tuple(cx, call, 2))));
}

/* The coordinate of a value, in the shape that the row's function makes of the layout's. */
static const tv_value *get_coordinate(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    const tv_tuple *shape = tv_shape(cx, a),
                   *nested = coordinate_of(cx, tv_arg_tuple(cx, call, 1), a);
    if (!nested || !call->function->data || !a->depth)
        return tv_value_tuple(cx, nested);
    return tv_value_tuple(cx, tv_crd2crd(cx, nested, shape, operation_of(call).shape(cx, shape)));
}

static const tv_tuple *whole_size(tv_ctx *cx, const tv_tuple *shape)
{
    return tv_tuple_of(cx, tv_product(cx, shape));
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

static const tv_value *recast(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *from = tv_tuple_int64(cx, tv_arg_bits(cx, call, 0, 1));
    const tv_tuple *to = tv_tuple_int64(cx, tv_arg_bits(cx, call, 1, 1));
    return like_argument(cx, call, 2,
                         tv_recast_layout(cx, from, to, layout_or_swizzle(cx, call, 2)));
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

/* max_common_vector; or max_common_layout, whose row has the flag. */
static const tv_value *common(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *s = tv_tensor_if(call->values[0]), *t = tv_tensor_if(call->values[1]);
    const tv_layout *a = !s  ? tv_arg_layout(cx, call, 0)
                         : t ? s->layout
                             : tv_tensor_function(cx, s);
    const tv_layout *b = !t  ? tv_arg_layout(cx, call, 1)
                         : s ? t->layout
                             : tv_tensor_function(cx, t);
    if (s && t && (s->swizzle.bits || t->swizzle.bits))
        tv_warn(cx, TV_NOWHERE,
                "as in CuTe, this ignores the swizzle of a pointer, which may "
                "shorten the vector; max_alignment(TENSOR) counts it");
    bool converts = s && t && !tv_copies_as_bits(s, t);
    if (tv_row_flag(call))
        return tv_value_layout(cx, converts ? tv_leaf64(cx, 1, 0) : tv_max_common_layout(cx, a, b));
    return tv_value_tuple(cx, converts ? tv_tuple_int64(cx, 0) : tv_max_common_vector(cx, a, b));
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
    const tv_tensor *t = tv_arg_tensor(cx, call, 0);
    if (!t)
        return NULL;
    tv_int size = tv_size(cx, t->layout);
    if (tv_int_is_known(size) && !tv_int_lt(size, tv_int_of(TV_MAX_NODES)))
        return tv_exceed(cx, "a tuple holds fewer than %d values", TV_MAX_NODES);
    size_t count = (size_t)tv_int_word(cx, size, "the number of values");
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count && tv_spend(cx, 1); i++)
        items[i] = tv_tensor_at(cx, t, tv_tuple_int64(cx, (int64_t)i));
    return tv_value_tuple(cx, tv_tuple_list(cx, items, count));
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

#define OF(member, function) \
    &(const operation)       \
    {                        \
        .member = (function) \
    }

static const tv_function functions[] = {
    {"composition compose", "a, b, more...", composition,
     "r(i) = a(b(i)). With a tiler, mode by mode, and later modes are dropped. Also written `a o "
     "b`.",
     "composition((6,2):(8,2), (4,3):(3,1))", "((2,2),3):((24,2),8)", .takes_unknowns = true},
    {"coalesce", "layout, profile?", coalesce,
     "The same function with the fewest modes; with a profile, within each mode.",
     "coalesce((4,(1,3)):(2,(7,8)))", "12:2", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"complement", "layout, cotarget?", tiled,
     "The offsets of disjoint copies of the layout, which fill 0 .. size(cotarget) - 1 if its "
     "strides nest.",
     "complement(4:2, 24)", "(2,3):(1,8)", OF(tiled, tv_complement), .takes_unknowns = true,
     .lift = TV_LIFT_FUNCTION},
    {"right_inverse", "layout", inverse, "The longest r with layout(r(i)) = i.",
     "right_inverse((4,8):(8,1))", "(8,4):(4,1)", OF(unary, tv_right_inverse),
     .takes_unknowns = true, .lift = TV_LIFT_FUNCTION},
    {"left_inverse", "layout", inverse,
     "An r that takes each value of the layout back to an index that has it.", "left_inverse(8:3)",
     "(3,8):(0,1)", OF(unary, tv_left_inverse), .takes_unknowns = true, .lift = TV_LIFT_FUNCTION},
    {"logical_divide", "layout, tiler", tiled, "Splits into (tile, rest); with a tuple, each mode.",
     "logical_divide(24:1, 4:2)", "(4,(2,3)):(2,(1,8))", OF(tiled, tv_logical_divide),
     .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"zipped_divide", "layout, tiler", tiled, "logical_divide, as (tiles, rests).",
     "zipped_divide((8,6):(1,8), (4,2))", "((4,2),(2,3)):((1,8),(4,16))",
     OF(tiled, tv_zipped_divide), .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"tiled_divide", "layout, tiler", tiled, "logical_divide, as (tiles, rest, rest, ...).",
     "tiled_divide((8,6):(1,8), (4,2))", "((4,2),2,3):((1,8),4,16)", OF(tiled, tv_tiled_divide),
     .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"tile", "layout, tiler, more...", tiled,
     "tiled_divide, as a method that takes the tiler's modes.", "((8,6):(1,8)).tile(4, 2)",
     "((4,2),2,3):((1,8),4,16)", OF(tiled, tv_tiled_divide), .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"flat_divide", "layout, tiler", tiled,
     "logical_divide, as (tile, tile, ..., rest, rest, ...).", "flat_divide((8,6):(1,8), (4,2))",
     "(4,2,2,3):(1,8,4,16)", OF(tiled, tv_flat_divide), .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"logical_product", "block, tiler", tiled, "(block, its copies), laid out as the tiler says.",
     "logical_product(4:1, 3:1)", "(4,3):(1,4)", OF(tiled, tv_logical_product),
     .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"zipped_product", "block, tiler", tiled, "logical_product, as (blocks, copies).",
     "zipped_product(4:1, (2,3):(1,2))", "(4,(2,3)):(1,(4,8))", OF(tiled, tv_zipped_product),
     .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"tiled_product", "block, tiler", tiled, "logical_product, as (blocks, copies, copies, ...).",
     "tiled_product(4:1, (2,3):(1,2))", "(4,2,3):(1,4,8)", OF(tiled, tv_tiled_product),
     .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"flat_product", "block, tiler", tiled, "logical_product, with both halves unpacked.",
     "flat_product((2,2):(1,2), (2,3):(1,2))", "(2,2,2,3):(1,2,4,8)", OF(tiled, tv_flat_product),
     .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"blocked_product", "block, tiler", binary,
     "Copies of the block side by side: each mode is (block, copies).",
     "blocked_product((2,2):(1,2), (2,3):(1,2))", "((2,2),(2,3)):((1,4),(2,8))",
     OF(binary, tv_blocked_product), .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"raked_product", "block, tiler", binary,
     "Copies of the block interleaved: each mode is (copies, block).",
     "raked_product((2,2):(1,2), (2,3):(1,2))", "((2,2),(3,2)):((4,1),(8,2))",
     OF(binary, tv_raked_product), .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"tile_to_shape", "block, shape, order?", tile_to_shape,
     "Repeats the block until it has this shape.", "tile_to_shape((2,2):(2,1), (4,6))",
     "((2,2),(2,3)):((2,4),(1,8))", .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"with_shape", "layout, shape, more...", tiled, "The same function, indexed by another shape.",
     "with_shape(32:2, (4,8))", "(4,8):(2,8)", OF(tiled, tv_with_shape), .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"upcast", "factor, layout", scaled, "The layout in elements that are this many times wider.",
     "upcast<16>((32,32):(32,1))", "(32,2):(2,1)", OF(scaled, tv_upcast), .takes_unknowns = true,
     .lift = TV_LIFT_UPCAST},
    {"downcast", "factor, layout", scaled,
     "The layout in elements that are this many times narrower.", "downcast<2>((3,4):(1,3))",
     "(6,4):(1,6)", OF(scaled, tv_downcast), .takes_unknowns = true, .lift = TV_LIFT_DOWNCAST},
    {"recast_layout", "old, new, layout", recast,
     "From elements of one type, or width in bits, to another.",
     "recast_layout<half_t,float>((4,8):(8,1))", "(4,4):(4,1)", .takes_unknowns = true,
     .lift = TV_LIFT_RECAST},
    {"filter", "layout, profile?", tiled, "Drops the modes of stride 0, and coalesces.",
     "filter((6,(2,2)):(1,(0,6)))", "12:1", OF(tiled, tv_filter_by), .takes_unknowns = true,
     .lift = TV_LIFT_EXTEND},
    {"filter_zeros", "layout, profile?", filter_zeros, "Gives each mode of stride 0 the size 1.",
     "filter_zeros((4,2):(1,0))", "(4,1):(1,0)", .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"nullspace", "layout", unary, "The indices that only stride-0 modes reach.",
     "nullspace((9,2):(1,0))", "2:9", OF(unary, tv_nullspace), .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"max_common_layout", "a, b", common, "An r with a(r(i)) = b(r(i)) = i.",
     "max_common_layout((2,4):(1,3), (2,4):(1,8))", "2:1", TV_ROW_FLAG, .takes_unknowns = true},
    {"max_common_vector", "a, b", common, "How many elements are contiguous in both.",
     "max_common_vector((8,4):(1,8), (8,4):(1,9))", "8", .takes_unknowns = true},
    {"crd2idx", "coordinate, layout, stride?", crd2idx,
     "The value at a coordinate or an index. Also written `layout(coordinate)`.",
     "crd2idx((1,2), (4,8):(8,1))", "10", .takes_unknowns = true},
    {"idx2crd", "index, shape, stride?", idx2crd,
     "The coordinate of an index; with compact strides, that of a value.", "idx2crd(5, (3,2))",
     "(2,1)", .takes_unknowns = true},
    {"get_hier_coord", "layout, value", get_coordinate,
     "The coordinate of a compact layout's value.", "get_hier_coord(((2,2),8):((8,16),1), 19)",
     "((0,1),3)", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"get_flat_coord", "layout, value", get_coordinate, "The same, with one integer for each mode.",
     "get_flat_coord(((2,2),8):((8,16),1), 19)", "(2,3)", OF(shape, tv_product_each),
     .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"get_1d_coord", "layout, value", get_coordinate, "The same, as an index.",
     "get_1d_coord(((2,2),8):((8,16),1), 19)", "14", OF(shape, whole_size), .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"max_alignment", "layout", max_alignment,
     "The widest vector, in elements, that the static sizes and strides allow. Of a tensor, in "
     "bits.",
     "max_alignment((8,4):(1,12))", "4", .takes_unknowns = true},
    {"domain_distribute", "shape, count", domain_distribute,
     "A tiler of up to this many elements, taken from whichever modes they divide.",
     "domain_distribute((15,14), 6)", "(3,2):(1,15)", .takes_unknowns = true},
    {"product_each", "shape", product_each, "The size of each mode.", "product_each(((2,3),4))",
     "(6,4)", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"is_injective injective", "layout", question, "Whether no two indices have one value.",
     "is_injective((4,2):(1,4))", "true", OF(question, tv_is_injective), .takes_unknowns = true},
    {"is_bijective bijective", "layout", question, "Whether it permutes 0 .. size - 1.",
     "is_bijective((4,2):(1,5))", "false", OF(question, tv_is_bijective), .takes_unknowns = true},
    {"covers is_surjective", "layout, count?", covers,
     "Whether each of 0 .. count - 1 is a value; count defaults to the cosize.",
     "covers((4,2):(1,3), 7)", "true", .takes_unknowns = true},
    {"same_function", "a, b", same_function, "Whether they have the same size and the same values.",
     "same_function((2,4):(1,2), 8:1)", "true", .takes_unknowns = true},
    {"values", "layout", values, "The value at each index.", "values((2,3):(3,1))", "(0,3,1,4,2,5)",
     .takes_unknowns = true},
    {"fit", "values, more...", fit, "The layout that has these values.", "fit(0,3,1,4,2,5)",
     "(2,3):(3,1)"},
    {0},
};

const tv_scope tv_operation_scope = {&tv_type_scope, .functions = functions,
                                     .topic = "The algebra"};
