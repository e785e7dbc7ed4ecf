/* Built-ins for CuTe's functions on tuples. Those that only move parts take a layout too. */
#include "algebra/notation/evaluator.h"

#include "algebra/basis.h"
#include "algebra/notation/predicate.h"
#include "algebra/operations/tuples.h"

/* The C function behind a row, by its signature. */
typedef struct {
    tv_tuple_op *pair;
    bool (*nests)(const tv_tuple *, const tv_tuple *);
    bool (*relation)(tv_ctx *, const tv_tuple *, const tv_tuple *);
    bool swapped, negated; /* of a relation: a >= b is not a < b */
    tv_order order;        /* of a relation that compares coordinates */
    tv_int (*integers)(tv_ctx *, tv_int, tv_int);
    bool starts_at_zero; /* and not with its first leaf */
} operation;

static const operation *operation_of(const tv_call *call)
{
    return call->function->data;
}

static const tv_value *pair(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *a = tv_arg_tuple(cx, call, 0);
    return tv_value_tuple(cx, operation_of(call)->pair(cx, a, tv_arg_tuple(cx, call, 1)));
}

static const tv_value *nests(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *a = tv_tiler_shape(cx, tv_arg_tuple(cx, call, 0));
    const tv_tuple *b = tv_tiler_shape(cx, tv_arg_tuple(cx, call, 1));
    return tv_value_bool(cx, operation_of(call)->nests(a, b));
}

static const tv_value *relation(tv_ctx *cx, const tv_call *call)
{
    const operation *op = operation_of(call);
    const tv_tuple *a = tv_arg_tuple(cx, call, 0), *b = tv_arg_tuple(cx, call, 1);
    return tv_value_bool(cx,
                         op->relation(cx, op->swapped ? b : a, op->swapped ? a : b) != op->negated);
}

static const tv_value *comparison(tv_ctx *cx, const tv_call *call)
{
    const operation *op = operation_of(call);
    if (!tv_tensor_if(call->values[0]) && !tv_tensor_if(call->values[1]))
        return relation(cx, call);
    return tv_call_predicate(cx, call, (tv_comparison){op->order, op->swapped, op->negated});
}

static tv_int minimum(tv_ctx *cx, tv_int a, tv_int b)
{
    if (tv_int_has(a, TV_BASIS_INT) || tv_int_has(b, TV_BASIS_INT))
        tv_fail(cx, "basis strides and fractions have no order");
    return tv_int_min(a, b);
}

static tv_int maximum(tv_ctx *cx, tv_int a, tv_int b)
{
    minimum(cx, a, b);
    return tv_int_max(a, b);
}

static tv_int lcm(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_mul(cx, tv_int_div(cx, a, tv_int_gcd(cx, a, b)), b);
}

static tv_int exact_quotient(tv_ctx *cx, tv_int a, tv_int b)
{
    tv_int scale = tv_basis_value(a);
    if (tv_int_is_known(scale) && tv_int_is_known(b) && b.word && !tv_int_divides(cx, b, scale))
        tv_fail(cx, "%s is not a multiple of %s", tv_int_text(cx, a), tv_int_text(cx, b));
    return tv_int_div(cx, a, b);
}

/* Combines all the leaves of all the arguments. A truth value counts as 0 or 1. */
static const tv_value *fold(tv_ctx *cx, const tv_call *call)
{
    const operation *op = operation_of(call);
    tv_int result = tv_int_of(0);
    bool started = op->starts_at_zero;
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *value = tv_arg(cx, call, i);
        bool is_answer = value && value->kind == TV_VALUE_ANSWER;
        const tv_tuple *leaves = tv_tuple_leaves(
            cx, is_answer ? tv_tuple_of(cx, tv_as_int(cx, value)) : tv_arg_tuple(cx, call, i));
        for (size_t k = 0; leaves && k < leaves->count; k++, started = true) {
            tv_int leaf = tv_tuple_number(cx, leaves->items[k]);
            result = started ? op->integers(cx, result, leaf) : leaf;
        }
    }
    return started ? tv_value_int(cx, result) : tv_fail(cx, "there is no integer in the arguments");
}

static const tv_value *absolute(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_tuple_map(cx, tv_arg_tuple(cx, call, 0), tv_int_abs));
}

static const tv_value *signum(tv_ctx *cx, const tv_call *call)
{
    return tv_value_int(cx, tv_int_of(tv_int_sign(tv_as_int(cx, tv_arg(cx, call, 0)))));
}

/* `op(t, guide)` of a tuple, or of a layout's shape and stride alike, under its swizzle. */
static const tv_value *restructured(tv_ctx *cx, const tv_tuple *t, tv_tuple_op *op,
                                    const tv_tuple *guide)
{
    if (!t || t->kind != TV_TUPLE_LAYOUT)
        return tv_value_tuple(cx, op(cx, t, guide));
    const tv_tuple *stride = op(cx, tv_stride(cx, tv_inner(cx, t->layout)), guide);
    const tv_layout *r = tv_make_layout(cx, op(cx, tv_shape(cx, t->layout), guide), stride);
    return tv_value_layout(cx, tv_with_outer(cx, r, t->layout->outer));
}

static const tv_tuple *zipped(tv_ctx *cx, const tv_tuple *t, const tv_tuple *unused)
{
    (void)unused;
    return tv_tuple_zip(cx, t);
}

static const tv_value *zip(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *first = tv_arg_tuple(cx, call, 0);
    if (!first || call->count == 1)
        return restructured(cx, first, zipped, NULL);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, call->count);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, call->count);
    for (size_t i = 0; items && modes && i < call->count; i++) {
        if (first->kind == TV_TUPLE_LAYOUT)
            modes[i] = tv_arg_layout(cx, call, i);
        else
            items[i] = tv_arg_tuple(cx, call, i);
    }
    return restructured(cx,
                        first->kind == TV_TUPLE_LAYOUT
                            ? tv_tiler(cx, tv_layout_list(cx, modes, call->count))
                            : tv_tuple_list(cx, items, call->count),
                        zipped, NULL);
}

static const tv_value *unflatten(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *flat = tv_arg_tuple(cx, call, 0);
    return restructured(cx, flat, tv_tuple_unflatten, tv_arg_tuple(cx, call, 1));
}

/* A tuple has no strides, so its leaves stand as the strides of a layout of the same nesting. */
static const tv_value *tile_unzip(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0), *tiler = tv_arg_tuple(cx, call, 1);
    if (t && t->kind == TV_TUPLE_LAYOUT)
        return tv_value_layout(cx, tv_tile_unzip(cx, t->layout, tiler));
    const tv_layout *a = tv_make_layout(cx, tv_repeat_like(cx, t, tv_tuple_int64(cx, 1)), t);
    return tv_value_tuple(cx, tv_stride(cx, tv_tile_unzip(cx, a, tiler)));
}

/* slice, or dice if the row has the flag. */
static const tv_value *slice(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, 0), *t = tv_arg_tuple(cx, call, 1);
    bool dice = tv_row_flag(call);
    if (t && t->kind == TV_TUPLE_LAYOUT)
        return tv_value_layout(cx, (dice ? tv_dice : tv_slice)(cx, coordinate, t->layout));
    return tv_value_tuple(cx, (dice ? tv_tuple_dice : tv_tuple_slice)(cx, coordinate, t));
}

/* repeat<N>(x), or tuple_repeat if the row has the flag, which makes a list even of one. */
static const tv_value *repeat(tv_ctx *cx, const tv_call *call)
{
    size_t count = (size_t)tv_arg_int64(cx, call, 0, 0, TV_MAX_NODES, 0);
    const tv_tuple *item = tv_arg_tuple(cx, call, 1);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = item;
    return tv_value_tuple(cx, count == 1 && !tv_row_flag(call) ? item
                                                               : tv_tuple_list(cx, items, count));
}

static const tv_value *leaves(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_tuple_leaves(cx, tv_arg_tuple(cx, call, 0)));
}

/* front, or back if the row has the flag. */
static const tv_value *end_leaf(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *all = tv_tuple_leaves(cx, tv_arg_tuple(cx, call, 0));
    size_t last = all && all->count ? all->count - 1 : 0;
    return tv_value_tuple(cx, tv_tuple_at(cx, all, tv_row_flag(call) ? last : 0));
}

static const tv_value *wrap(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    return tv_value_tuple(cx, t && t->kind == TV_TUPLE_LIST ? t : TV_TUPLE(cx, t));
}

static const tv_value *unwrap(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    while (t && t->kind == TV_TUPLE_LIST && t->count == 1)
        t = t->items[0];
    return tv_value_tuple(cx, t);
}

static const tv_value *find(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0), *wanted = tv_arg_tuple(cx, call, 1);
    size_t i = 0;
    while (i < tv_tuple_rank(t) && !tv_tuple_equal(tv_tuple_at(cx, t, i), wanted))
        i++;
    return tv_value_int(cx, tv_int_of((int64_t)i));
}

/* has_underscore, or all_underscore if the row has the flag. */
static const tv_value *underscores(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    if (!tv_row_flag(call))
        return tv_value_bool(cx, tv_tuple_has(t, TV_TUPLE_UNDERSCORE));
    return tv_value_bool(cx, !tv_tuple_has(t, TV_TUPLE_INT) && !tv_tuple_has(t, TV_TUPLE_LAYOUT));
}

static const tv_value *crd2crd(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, 0), *from = tv_arg_tuple(cx, call, 1);
    return tv_value_tuple(cx, tv_crd2crd(cx, coordinate, from, tv_arg_tuple(cx, call, 2)));
}

static const tv_value *basis_value(tv_ctx *cx, const tv_call *call)
{
    return tv_value_int(cx, tv_basis_value(tv_tuple_number(cx, tv_arg_tuple(cx, call, 0))));
}

static const tv_value *basis_get(tv_ctx *cx, const tv_call *call)
{
    tv_int basis = tv_tuple_number(cx, tv_arg_tuple(cx, call, 0));
    const tv_tuple *t = tv_arg_tuple(cx, call, 1);
    if (t && t->kind == TV_TUPLE_LAYOUT)
        return tv_value_layout(cx, tv_mode_at_basis(cx, t->layout, basis));
    for (; tv_int_form_of(basis) == TV_FORM_BASIS; basis = basis.detail->parts[0])
        t = tv_tuple_at(cx, t, basis.detail->mode);
    return tv_value_tuple(cx, t);
}

static const tv_value *as_coordinate(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_tuple_map(cx, tv_arg_tuple(cx, call, 0), tv_basis_as_coordinate));
}

static const tv_value *unsupported(tv_ctx *cx, const tv_call *call)
{
    return tv_fail_with(cx, TV_E_NEEDS_COMPILER, TV_NOWHERE, "%s is not supported, because it %s",
                        call->function->name, (const char *)call->function->data);
}

#define OF(...)        \
    &(const operation) \
    {                  \
        __VA_ARGS__    \
    }

/* The four comparisons of an order. Only `less` is listed in the help. */
#define COMPARISON(name, help, example, result, ...)                                             \
    {                                                                                            \
        name, "a, b", comparison, help, example, result, OF(__VA_ARGS__), .takes_unknowns = true \
    }
#define ORDER(prefix, less, kind, help, example, result)                                    \
    COMPARISON(prefix "_less", help, example, result, .relation = (less), .order = (kind)), \
        COMPARISON(prefix "_gtr", NULL, NULL, NULL, .relation = (less), .swapped = true,    \
                   .order = (kind)),                                                        \
        COMPARISON(prefix "_geq", NULL, NULL, NULL, .relation = (less), .negated = true,    \
                   .order = (kind)),                                                        \
        COMPARISON(prefix "_leq", NULL, NULL, NULL, .relation = (less), .swapped = true,    \
                   .negated = true, .order = (kind))

#define REFUSED(name, reason)                                                       \
    {                                                                               \
        name, "arguments...", unsupported, .data = (reason), .takes_unknowns = true \
    }
#define TAKES_FUNCTION(name) REFUSED(name, "takes a C++ function")
#define NEEDS_MEMORY(name) REFUSED(name, "works on arrays, or changes its argument")

static const tv_function functions[] = {
    {"slice", "coordinate, layout", slice,
     "The modes of a layout or a tuple under each `_`. The offset is dropped.",
     "slice((1,_), (4,8):(8,1))", "(8):(1)", .takes_unknowns = true, .lift = TV_LIFT_SLICE},
    {"dice", "coordinate, layout", slice, "The modes of a layout or a tuple under each integer.",
     "dice((1,_,1), (32,16,8))", "(32,8)", TV_ROW_FLAG, .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"zip", "whole, more...", zip, "Exchanges the two outer levels of a tuple or a layout.",
     "zip((1,2), (3,4))", "((1,3),(2,4))", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"tile_unzip zip2_by", "whole, tiler", tile_unzip,
     "Regroups the (tile, rest) pairs under the tiler's leaves as (tiles, rests).",
     "zip2_by(((1,2),(3,4),5), (_,_))", "((1,3),(2,4,5))", .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"unflatten", "whole, profile", unflatten, "The same leaves, nested as the profile is.",
     "unflatten((2,3,4):(1,2,6), (0,(0,0)))", "(2,(3,4)):(1,(2,6))", .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"flatten_to_tuple", "tuple", leaves, "The leaves as a tuple, even if there is only one.",
     "flatten_to_tuple(4)", "(4)", .takes_unknowns = true},
    {"front", "tuple", end_leaf, "The first leaf.", "front(((2,3),4))", "2",
     .takes_unknowns = true},
    {"back", "tuple", end_leaf, "The last leaf.", "back((2,(3,4)))", "4", TV_ROW_FLAG,
     .takes_unknowns = true},
    {"wrap", "tuple", wrap, "An integer as a tuple of one; a tuple as it is.", "wrap(4)", "(4)",
     .takes_unknowns = true},
    {"unwrap", "tuple", unwrap, "Without the tuples of one around it.", "unwrap((((2,3))))",
     "(2,3)", .takes_unknowns = true},
    {"repeat", "count, item", repeat, "A tuple of this many items, or the item for a count of 1.",
     "repeat<3>(_)", "(_,_,_)", .takes_unknowns = true},
    {"tuple_repeat", "count, item", repeat, "Like repeat, but always a tuple.",
     "tuple_repeat<1>(0)", "(0)", TV_ROW_FLAG, .takes_unknowns = true},
    {"repeat_like", "profile, item", pair, "The profile with the item for each leaf.",
     "repeat_like((2,(3,4)), 0)", "(0,(0,0))", OF(tv_repeat_like), .takes_unknowns = true},
    {"find", "tuple, item", find, "The index of the first mode that is the item, or else the rank.",
     "find((8,1,4), 1)", "1"},
    {"has_underscore", "tuple", underscores, "Whether some leaf is `_`.", "has_underscore((1,_))",
     "true", .takes_unknowns = true},
    {"all_underscore", "tuple", underscores, "Whether every leaf is `_`.", "all_underscore((1,_))",
     "false", TV_ROW_FLAG, .takes_unknowns = true},

    {"congruent is_congruent", "a, b", nests, "Whether they nest alike.",
     "congruent((2,(3,4)), (1,(2,6)))", "true", OF(.nests = tv_congruent), .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"weakly_congruent is_weakly_congruent", "a, b", nests,
     "Whether b nests as a does, or further.", "weakly_congruent((2,3), (2,(3,4)))", "true",
     OF(.nests = tv_weakly_congruent), .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"compatible is_compatible", "a, b", relation,
     "Whether each coordinate of shape a is one of b, and their sizes are equal.",
     "compatible((4,6), (4,(2,3)))", "true", OF(.relation = tv_compatible), .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"evenly_divides", "shape, tiler", relation, "Whether whole tiles fill the shape.",
     "evenly_divides((?{div=128},60), (64,16))", "false", OF(.relation = tv_evenly_divides),
     .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    ORDER(
        "elem", tv_elem_less, TV_ELEMENTWISE,
        "Whether a < b in every mode. elem_gtr swaps them; elem_leq and elem_geq negate those two. "
        "With a coordinate tensor, it is a predicate for copy_if.",
        "elem_less((3,60), (100,60))", "false"),
    ORDER("lex", tv_lex_less, TV_LEXICOGRAPHIC,
          "Whether a < b in the first mode that differs. Also lex_leq, lex_gtr and lex_geq.",
          "lex_less((1,9), (2,0))", "true"),
    ORDER("colex", tv_colex_less, TV_COLEXICOGRAPHIC,
          "Whether a < b in the last mode that differs. Also colex_leq, colex_gtr and colex_geq.",
          "colex_less((1,9), (2,0))", "false"),

    {"min", "a, more...", fold, "The least of all the leaves.", "min(4, 6)", "4",
     OF(.integers = minimum), .takes_unknowns = true},
    {"max", "a, more...", fold, "The greatest of all the leaves.", "max((4,6))", "6",
     OF(.integers = maximum), .takes_unknowns = true},
    {"gcd", "a, more...", fold, "The greatest common divisor.", "gcd(4, 6)", "2",
     OF(.integers = tv_int_gcd), .takes_unknowns = true},
    {"lcm", "a, more...", fold, "The least common multiple.", "lcm(4, 6)", "12",
     OF(.integers = lcm), .takes_unknowns = true},
    {"sum", "a, more...", fold, "The sum of all the leaves.", "sum((2,(3,4)))", "9",
     OF(.integers = tv_int_add, .starts_at_zero = true), .takes_unknowns = true},
    {"safe_div", "a, b", fold, "a / b, where b must divide a.", "safe_div(8@1, 4)", "2@1",
     OF(.integers = exact_quotient), .takes_unknowns = true},
    {"abs", "a", absolute, "The magnitude.", "abs(-4)", "4", .takes_unknowns = true},
    {"signum", "a", signum, "-1, 0 or 1.", "signum(-4)", "-1"},
    {"ceil_div", "a, b", pair,
     "a / b, rounded up: mode by mode for two tuples, and the number of tiles for a tiler.",
     "ceil_div((100,60), (32,16))", "(4,4)", OF(tv_tuple_ceil_div), .takes_unknowns = true},
    {"round_up", "a, b", pair, "The least multiple of b that is not below a, mode by mode.",
     "round_up(7, 2)", "8", OF(tv_tuple_round_up), .takes_unknowns = true},
    {"shape_div", "shape, divisor", pair,
     "What is left of a shape when every divisor-th index is taken.", "shape_div((32,2,2), 16)",
     "(2,2,2)", OF(tv_shape_div), .takes_unknowns = true},
    {"product_like", "shape, profile", pair, "The size under each leaf of the profile.",
     "product_like(((2,3),(4,5)), (0,(0,0)))", "(6,(4,5))", OF(tv_product_like),
     .takes_unknowns = true},
    {"elem_scale", "a, b", pair, "Each leaf of a times the size of b there.",
     "elem_scale((2,3), (4,(5,2)))", "(8,30)", OF(tv_elem_scale), .takes_unknowns = true},
    {"inner_product", "a, b", pair, "The sum of the products of their leaves.",
     "inner_product((2,3), (8,1))", "19", OF(tv_inner_product), .takes_unknowns = true},
    {"crd2crd", "coordinate, from, to", crd2crd,
     "The coordinate with the same index in another shape.", "crd2crd((5,1), (6,2), ((2,3),2))",
     "((1,2),1)", .takes_unknowns = true},
    {"basis_value", "basis", basis_value, "The scale of a basis stride.", "basis_value(8@1@0)", "8",
     .takes_unknowns = true},
    {"basis_get", "basis, whole", basis_get, "The mode that a basis stride names.",
     "basis_get(8@1@0, ((2,3),4))", "3", .takes_unknowns = true},
    {"as_arithmetic_tuple", "value", as_coordinate, "A basis stride as a coordinate.",
     "as_arithmetic_tuple(8@1)", "(0,8)", .takes_unknowns = true},

    TAKES_FUNCTION("apply"),
    TAKES_FUNCTION("transform"),
    TAKES_FUNCTION("transform_apply"),
    TAKES_FUNCTION("transform_leaf"),
    TAKES_FUNCTION("transform_layout"),
    TAKES_FUNCTION("for_each"),
    TAKES_FUNCTION("for_each_leaf"),
    TAKES_FUNCTION("find_if"),
    TAKES_FUNCTION("any_of"),
    TAKES_FUNCTION("all_of"),
    TAKES_FUNCTION("none_of"),
    TAKES_FUNCTION("filter_tuple"),
    TAKES_FUNCTION("fold"),
    TAKES_FUNCTION("fold_first"),
    TAKES_FUNCTION("iscan"),
    TAKES_FUNCTION("escan"),
    NEEDS_MEMORY("make_int_tuple"),
    NEEDS_MEMORY("make_int_tuple_from"),
    NEEDS_MEMORY("fill_int_tuple_from"),
    NEEDS_MEMORY("to_array"),
    NEEDS_MEMORY("increment"),
    NEEDS_MEMORY("make_coord_iterator"),
    {0},
};

const tv_scope tv_tuple_scope = {&tv_operation_scope, .functions = functions, .topic = "Tuples"};
