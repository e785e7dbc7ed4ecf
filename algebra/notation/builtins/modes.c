/* Built-ins that look at modes or rearrange them. Each takes a layout or a tuple alike. */
#include "algebra/notation/evaluator.h"

#include "algebra/basis.h"
#include "algebra/operations/tuples.h"

typedef TV_LIST(const tv_value *) modes;

/* The last argument, as these functions take their indices first: take<0,2>(a). */
static const tv_value *last_arg(tv_ctx *cx, const tv_call *call, size_t before_end)
{
    return tv_unquote(cx, call->scope, tv_arg(cx, call, call->count - 1 - before_end));
}

static size_t arg_index(tv_ctx *cx, const tv_call *call, size_t i)
{
    return (size_t)tv_arg_int64(cx, call, i, 0, TV_MAX_NODES, 0);
}

static bool is_layout(const tv_value *value)
{
    return value && value->kind == TV_VALUE_LAYOUT;
}

static const tv_value *mode_at(tv_ctx *cx, const tv_value *whole, size_t i)
{
    if (whole && whole->kind == TV_VALUE_LIST && i < whole->list.count)
        return whole->list.at[i]; /* it may be a tensor, which no tuple can hold */
    return is_layout(whole) ? tv_value_layout(cx, tv_mode_at(cx, whole->layout, i))
                            : tv_value_tuple(cx, tv_tuple_at(cx, tv_as_tuple(cx, whole), i));
}

static const tv_value *unswizzled(tv_ctx *cx, const tv_value *value)
{
    return is_layout(value) ? tv_value_layout(cx, tv_inner(cx, value->layout)) : value;
}

static size_t rank_of(tv_ctx *cx, const tv_value *value)
{
    return is_layout(value) ? tv_rank(value->layout) : tv_tuple_rank(tv_as_tuple(cx, value));
}

/* Appends the modes of `whole` from `begin` up to `end`. */
static void add_modes(tv_ctx *cx, modes *out, const tv_value *whole, size_t begin, size_t end)
{
    whole = unswizzled(cx, whole);
    for (size_t i = begin; i < end && !tv_failed(cx); i++)
        TV_PUSH(cx, out, mode_at(cx, whole, i));
}

/* These modes as one value: a layout under the swizzle of `like` if that is one, else a tuple. */
static const tv_value *joined(tv_ctx *cx, const tv_value *like, modes m)
{
    if (!is_layout(like))
        return tv_value_tuple(cx, tv_as_tuple(cx, tv_value_list(cx, (tv_values){m.at, m.count})));
    const tv_layout **layouts = TV_ARRAY(cx, const tv_layout *, m.count);
    for (size_t i = 0; layouts && i < m.count; i++)
        layouts[i] = tv_as_layout(cx, m.at[i]);
    const tv_layout *whole = tv_layout_list(cx, layouts, m.count);
    return tv_value_layout(cx, tv_with_outer(cx, whole, like->layout->outer));
}

static const tv_value *get(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = last_arg(cx, call, 0);
    if (value && value->kind == TV_VALUE_POINTER && call->count == 1)
        return tv_raw_pointer(cx, value);
    for (size_t k = 0; k + 1 < call->count; k++)
        value = mode_at(cx, value, arg_index(cx, call, k));
    return value;
}

static const tv_value *select_modes(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 0);
    modes m = {0};
    for (size_t k = 0; k + 1 < call->count; k++)
        add_modes(cx, &m, whole, arg_index(cx, call, k), arg_index(cx, call, k) + 1);
    return joined(cx, whole, m);
}

/* The end of a range of modes, where -1 stands for the rank. */
static size_t arg_end(tv_ctx *cx, const tv_call *call, const tv_value *whole)
{
    int64_t end = tv_arg_int64(cx, call, 1, -1, TV_MAX_NODES, 0);
    return end < 0 ? rank_of(cx, whole) : (size_t)end;
}

static const tv_value *take(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 0);
    size_t begin = arg_index(cx, call, 0), end = arg_end(cx, call, whole);
    if (begin > end)
        return tv_fail(cx, "the range of modes ends at %zu, before it begins at %zu", end, begin);
    modes m = {0};
    add_modes(cx, &m, whole, begin, end);
    return joined(cx, whole, m);
}

static const tv_value *group(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 0);
    size_t begin = arg_index(cx, call, 0), end = arg_end(cx, call, whole);
    if (is_layout(whole))
        return tv_value_layout(cx, tv_group(cx, begin, end, whole->layout));
    const tv_value *nested = take(cx, call);
    modes m = {0};
    add_modes(cx, &m, whole, 0, begin);
    if (begin < end)
        TV_PUSH(cx, &m, nested);
    add_modes(cx, &m, whole, end, rank_of(cx, whole));
    return joined(cx, whole, m);
}

/* `whole` with `mode`, which may be NULL, in place of its modes from `begin` up to `end`. */
static const tv_value *spliced(tv_ctx *cx, const tv_value *whole, size_t begin, size_t end,
                               const tv_value *mode)
{
    if (end > rank_of(cx, whole) && !mode_at(cx, unswizzled(cx, whole), end - 1))
        return NULL;
    const tv_tuple *outline = tv_tiler_shape(cx, tv_as_tuple(cx, whole));
    if (outline && !outline->depth && begin < end && mode)
        return mode;
    modes m = {0};
    add_modes(cx, &m, whole, 0, begin);
    if (mode)
        TV_PUSH(cx, &m, mode);
    add_modes(cx, &m, whole, end, rank_of(cx, whole));
    return joined(cx, whole, m);
}

/* replace, or insert if the row has the flag. */
static const tv_value *replace(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 1), *mode = last_arg(cx, call, 0);
    size_t i = arg_index(cx, call, 0);
    return spliced(cx, whole, i, i + !tv_row_flag(call), mode);
}

/* replace_front, or replace_back if the row has the flag. */
static const tv_value *replace_end(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 1), *mode = last_arg(cx, call, 0);
    size_t rank = rank_of(cx, whole), i = tv_row_flag(call) && rank ? rank - 1 : 0;
    return spliced(cx, whole, i, i + 1, mode);
}

static const tv_value *remove_mode(tv_ctx *cx, const tv_call *call)
{
    size_t i = arg_index(cx, call, 0);
    return spliced(cx, last_arg(cx, call, 0), i, i + 1, NULL);
}

static const tv_value *reverse(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 0);
    modes m = {0};
    for (size_t i = rank_of(cx, whole); i--;)
        add_modes(cx, &m, whole, i, i + 1);
    const tv_tuple *outline = tv_tiler_shape(cx, tv_as_tuple(cx, whole));
    return outline && outline->depth ? joined(cx, whole, m) : whole;
}

static const tv_value *concatenate(tv_ctx *cx, const tv_call *call)
{
    modes m = {0};
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *part = tv_value_tuple(cx, tv_arg_tuple(cx, call, i));
        add_modes(cx, &m, part, 0, rank_of(cx, part));
    }
    return joined(cx, NULL, m);
}

/* append, or prepend if the row has the flag. With a rank, they add as many copies as make it up.
 */
static const tv_value *extend(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = tv_arg(cx, call, 0);
    bool integer = first && first->kind == TV_VALUE_TUPLE && first->tuple->kind == TV_TUPLE_INT;
    bool ranked = tv_has_arg(call, 2) || (integer && is_layout(tv_arg(cx, call, 1)));
    const tv_value *whole = tv_arg(cx, call, ranked), *mode = tv_arg(cx, call, ranked + 1U);
    size_t rank = rank_of(cx, whole), wanted = ranked ? arg_index(cx, call, 0) : rank + 1;
    if (wanted <= rank)
        return wanted == rank ? whole : tv_fail(cx, "it has more than %zu modes already", wanted);
    bool in_front = tv_row_flag(call);
    modes m = {0};
    add_modes(cx, &m, whole, 0, in_front ? 0 : rank);
    for (size_t i = rank; i < wanted; i++)
        TV_PUSH(cx, &m, mode ? mode : tv_value_layout(cx, tv_leaf64(cx, 1, 0)));
    add_modes(cx, &m, whole, 0, in_front ? rank : 0);
    return joined(cx, whole, m);
}

static const tv_value *flatten(tv_ctx *cx, const tv_call *call)
{
    const tv_value *whole = last_arg(cx, call, 0);
    if (is_layout(whole))
        return tv_value_layout(cx, tv_flatten(cx, whole->layout));
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    return tv_value_tuple(cx, t && t->kind == TV_TUPLE_LIST ? tv_tuple_leaves(cx, t) : t);
}

static const tv_value *shape(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_tiler_shape(cx, tv_as_tuple(cx, get(cx, call))));
}

static const tv_value *stride(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_stride(cx, tv_as_layout(cx, get(cx, call))));
}

static const tv_value *size(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = get(cx, call);
    if (value && value->kind == TV_VALUE_OBJECT && value->class->member) {
        const tv_value *own = value->class->member(cx, value->object, "size");
        if (own)
            return own;
    }
    return tv_value_int(cx, tv_product(cx, tv_as_tuple(cx, value)));
}

static const tv_value *cosize(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_layout_cosize(cx, tv_as_layout(cx, get(cx, call))));
}

/* coshape, or coprofile if the row has the flag. */
static const tv_value *coshape(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_coshape(cx, tv_as_layout(cx, get(cx, call)));
    return tv_value_tuple(cx, tv_row_flag(call) ? tv_repeat_like(cx, t, tv_tuple_int64(cx, 0)) : t);
}

static const tv_value *rank(tv_ctx *cx, const tv_call *call)
{
    return tv_value_int(cx, tv_int_of((int64_t)rank_of(cx, get(cx, call))));
}

static const tv_value *depth(tv_ctx *cx, const tv_call *call)
{
    const tv_value *s = shape(cx, call);
    return s ? tv_value_int(cx, tv_int_of(s->tuple->depth)) : NULL;
}

static const tv_value *inner(tv_ctx *cx, const tv_call *call)
{
    return unswizzled(cx, tv_value_layout(cx, tv_arg_layout(cx, call, 0)));
}

/* As in CuTe, a layout with no swizzle has one of no bits. */
static const tv_value *swizzle_of(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    return tv_value_swizzle(cx, a && a->outer ? a->outer->swizzle : (tv_swizzle){0, 4, 3});
}

static const tv_function functions[] = {
    {"layout", "...indices, whole", get, "A tensor's layout, or a mode of it.",
     "layout(gmem((4,8):(8,1)))", "(4,8):(8,1)", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"get tuple_element tuple_element_t", "...indices, whole", get,
     "The mode that the indices name, one for each level.", "get<1>((4,8):(8,1))", "8:1",
     .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"shape", "...indices, whole", shape, "The shape of a layout, or of a mode.",
     "shape((4,8):(8,1))", "(4,8)", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"stride", "...indices, layout", stride, "The stride of a layout, or of a mode.",
     "stride<0>((4,8):(8,1))", "8", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"size product size_v", "...indices, whole", size, "The number of indices.",
     "size((4,8):(8,1))", "32", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"cosize cosize_v", "...indices, layout", cosize, "The span of the values: max - min + 1.",
     "cosize((4,8):(9,1))", "35", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"coshape", "...indices, layout", coshape, "The span of the values, in each of their modes.",
     "coshape((4,8):(2@1,1@0))", "(8,7)", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"coprofile", "...indices, layout", coshape, "A value of the layout, with 0 for each leaf.",
     "coprofile((4,8):(2@1,1@0))", "(0,0)", TV_ROW_FLAG, .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"rank rank_v tuple_size tuple_size_v", "...indices, whole", rank, "The number of modes.",
     "rank((4,(2,4)))", "2", .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"depth", "...indices, whole", depth, "How deeply the modes nest.", "depth((4,(2,4)))", "2",
     .takes_unknowns = true, .lift = TV_LIFT_QUERY},
    {"select", "...indices, whole", select_modes, "The modes that the indices name, in that order.",
     "select<1,0>((4,8):(8,1))", "(8,4):(1,8)", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"take", "begin, end, whole", take, "The modes from begin up to end.",
     "take<1,3>((2,3,4):(1,2,6))", "(3,4):(2,6)", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"group group_modes", "begin, end, whole", group, "Nests the modes from begin up to end.",
     "group<0,2>((2,3,4):(1,2,6))", "((2,3),4):((1,2),6)", .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"replace", "index, whole, mode", replace, "With another mode at this index.",
     "replace<1>((4,8):(8,1), 2:4)", "(4,2):(8,4)", .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"replace_front", "whole, mode", replace_end, "With another first mode.",
     "replace_front((4,8), 2)", "(2,8)", .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"replace_back", "whole, mode", replace_end, "With another last mode.",
     "replace_back((4,8), 2)", "(4,2)", TV_ROW_FLAG, .takes_unknowns = true,
     .lift = TV_LIFT_EXTEND},
    {"insert", "index, whole, mode", replace, "With a new mode at this index.",
     "insert<1>((4,8), 2)", "(4,2,8)", TV_ROW_FLAG, .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"remove", "index, whole", remove_mode, "Without the mode at this index.", "remove<1>((4,2,8))",
     "(4,8)", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"reverse", "whole", reverse, "The modes from last to first.", "reverse((4,(2,8)))",
     "((2,8),4)", .takes_unknowns = true, .lift = TV_LIFT_VIEW},
    {"tuple_cat", "tuples...", concatenate, "The modes of all the tuples, as one.",
     "tuple_cat((4,2), (8))", "(4,2,8)", .takes_unknowns = true},
    {"append", "whole, mode, more?", extend,
     "With a mode added at the end. append<N> adds copies of it, or of 1:0, up to rank N.",
     "append(4:1, 2:8)", "(4,2):(1,8)", .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"prepend", "whole, mode, more?", extend, "Like append, at the start.", "prepend<3>((4), 0)",
     "(0,0,4)", TV_ROW_FLAG, .takes_unknowns = true, .lift = TV_LIFT_EXTEND},
    {"flatten", "whole", flatten, "The same leaves, with no nesting.",
     "flatten((2,(3,4)):(1,(2,6)))", "(2,3,4):(1,2,6)", .takes_unknowns = true,
     .lift = TV_LIFT_VIEW},
    {"get_swizzle_portion get_swizzle_t layout_a", "layout", swizzle_of,
     "The swizzle over a layout.", "get_swizzle_portion(Sw<1,0,1> o 4:1)", "Sw<1,0,1>",
     .takes_unknowns = true},
    {"get_nonswizzle_portion layout_b", "layout", inner, "The layout under a swizzle.",
     "get_nonswizzle_portion(Sw<1,0,1> o 4:1)", "4:1", .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {0},
};

const tv_scope tv_mode_scope = {&tv_tuple_scope, .functions = functions, .topic = "Modes"};
