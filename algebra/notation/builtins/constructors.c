/* Built-ins that make integers, tuples, layouts and swizzles. */
#include "algebra/notation/evaluator.h"

#include "algebra/operations/tuples.h"
#include "algebra/swizzle.h"

static const tv_tuple *marked_runtime(tv_ctx *cx, const tv_tuple *t)
{
    if (t->kind == TV_TUPLE_INT && t->spelling == TV_PLAIN)
        return TV_MAKE(cx, tv_tuple, TV_TUPLE_INT, TV_PLAIN, 1,
                       .value = tv_int_at_runtime(cx, t->value));
    if (t->kind != TV_TUPLE_LIST)
        return t;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, t->count);
    for (size_t i = 0; items && i < t->count; i++)
        items[i] = marked_runtime(cx, t->items[i]);
    return tv_tuple_list(cx, items, t->count);
}

const tv_tuple *tv_written_tuple(tv_ctx *cx, const tv_tuple *t)
{
    bool mixed = tv_tuple_has_spelling(t, TV_STATIC) && tv_tuple_has_spelling(t, TV_PLAIN);
    return mixed ? marked_runtime(cx, t) : t;
}

const tv_layout *tv_written_layout(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *stride)
{
    bool some_static =
        tv_tuple_has_spelling(shape, TV_STATIC) || tv_tuple_has_spelling(stride, TV_STATIC);
    bool some_plain =
        tv_tuple_has_spelling(shape, TV_PLAIN) || tv_tuple_has_spelling(stride, TV_PLAIN);
    if (shape && some_static && some_plain)
        return tv_make_layout(cx, marked_runtime(cx, shape),
                              stride ? marked_runtime(cx, stride) : NULL);
    return tv_make_layout(cx, shape, stride);
}

/* The row-major strides of `shape`; `*next` is the product of all that lies to its right. */
static const tv_tuple *strides_right(tv_ctx *cx, const tv_tuple *shape, tv_int *next)
{
    if (shape->kind != TV_TUPLE_LIST) {
        tv_int size = tv_product(cx, shape),
               stride = tv_int_is_constant(size, 1) ? tv_int_of(0) : *next;
        *next = tv_int_mul(cx, *next, size);
        return tv_tuple_of(cx, stride);
    }
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, shape->count);
    for (size_t i = shape->count; items && i--;)
        items[i] = strides_right(cx, shape->items[i], next);
    return tv_tuple_list(cx, items, shape->count);
}

static const tv_value *make_layout(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = tv_arg(cx, call, 0), *second = tv_arg(cx, call, 1);
    if (first && first->kind == TV_VALUE_LAYOUT) {
        const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, call->count);
        size_t count = 0;
        for (size_t i = 0; modes && i < call->count; i++)
            if (tv_has_arg(call, i))
                modes[count++] = tv_arg_layout(cx, call, i);
        return tv_value_layout(cx, tv_layout_list(cx, modes, count));
    }
    if (call->count > 2)
        return tv_fail_at(cx, call->spans[2], "a layout takes one shape and one stride");
    const tv_tuple *shape = tv_arg_tuple(cx, call, 0), *stride = NULL;
    tv_int next = tv_int_of(1);
    if (shape && tv_is_type(second, "LayoutRight"))
        return tv_value_layout(cx, tv_make_layout(cx, shape, strides_right(cx, shape, &next)));
    if (!tv_is_type(second, "LayoutLeft"))
        stride = tv_arg_tuple(cx, call, 1);
    return tv_value_layout(cx, tv_written_layout(cx, shape, stride));
}

static const tv_value *layout_type(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = tv_unquote(cx, call->scope, tv_arg(cx, call, 0));
    bool is_alone = !tv_has_arg(call, 1) && call->count == 2;
    return first && first->kind == TV_VALUE_LAYOUT && is_alone ? first : make_layout(cx, call);
}

static const tv_tuple *strides_left(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *first)
{
    if (first && first->kind == TV_TUPLE_LIST)
        return tv_pairwise(cx, shape, first, strides_left);
    return tv_elem_scale(cx, tv_stride(cx, tv_compact(cx, shape)),
                         tv_repeat_like(cx, shape, first));
}

static const tv_tuple *strides_from_right(tv_ctx *cx, const tv_tuple *shape, const tv_tuple *first)
{
    if (first && first->kind == TV_TUPLE_LIST)
        return tv_pairwise(cx, shape, first, strides_from_right);
    tv_int next = tv_product(cx, first);
    return shape ? strides_right(cx, shape, &next) : NULL;
}

/* The shape is argument i, and the least stride may follow it. */
static const tv_value *compact_strides(tv_ctx *cx, const tv_call *call, size_t i, bool right)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, i);
    const tv_tuple *first =
        tv_has_arg(call, i + 1) ? tv_arg_tuple(cx, call, i + 1) : tv_tuple_int64(cx, 1);
    return tv_value_tuple(cx, (right ? strides_from_right : strides_left)(cx, shape, first));
}

static const char *const majors[] = {"LayoutLeft", "LayoutRight", NULL};

/* compact_col_major, or compact_row_major if the row has the flag. */
static const tv_value *compact_col_major(tv_ctx *cx, const tv_call *call)
{
    return compact_strides(cx, call, 0, tv_row_flag(call));
}

static const tv_value *compact_major(tv_ctx *cx, const tv_call *call)
{
    return compact_strides(cx, call, 1, tv_arg_word(cx, call, 0, majors, 0));
}

/* make_ordered_layout, or compact_order if the row has the flag, which gives only the strides. */
static const tv_value *ordered(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, 0);
    const tv_value *order = tv_arg(cx, call, 1);
    tv_tuple_op *strides = !order || order->kind != TV_VALUE_TYPE ? NULL
                           : tv_arg_word(cx, call, 1, majors, 0)  ? strides_from_right
                                                                  : strides_left;
    const tv_layout *r = strides
                             ? tv_make_layout(cx, shape, strides(cx, shape, tv_tuple_int64(cx, 1)))
                             : tv_make_ordered_layout(cx, shape, tv_arg_tuple(cx, call, 1));
    return tv_row_flag(call) ? tv_value_tuple(cx, tv_stride(cx, r)) : tv_value_layout(cx, r);
}

static const tv_value *make_layout_like(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(cx, tv_make_layout_like(cx, tv_arg_layout(cx, call, 0)));
}

static const tv_value *make_tuple(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, call->count);
    for (size_t i = 0; items && i < call->count; i++)
        items[i] = tv_arg_tuple(cx, call, i);
    return tv_value_tuple(cx, tv_written_tuple(cx, tv_tuple_list(cx, items, call->count)));
}

/* One argument is a shape, and several are its modes. */
static const tv_tuple *shape_of_items(tv_ctx *cx, const tv_call *call)
{
    return call->count == 1 ? tv_arg_tuple(cx, call, 0) : tv_as_tuple(cx, make_tuple(cx, call));
}

static const tv_value *make_basis_like(tv_ctx *cx, const tv_call *call)
{
    return tv_value_tuple(cx, tv_basis_like(cx, shape_of_items(cx, call)));
}

static const tv_value *make_identity_layout(tv_ctx *cx, const tv_call *call)
{
    return tv_value_layout(cx, tv_make_identity_layout(cx, shape_of_items(cx, call)));
}

/* E<modes...>; or ScaledBasis<scale, modes...>, whose row has the flag. The outermost is first. */
static const tv_value *scaled_basis(tv_ctx *cx, const tv_call *call)
{
    size_t first = tv_row_flag(call);
    if (call->count < first)
        return tv_fail(cx, "ScaledBasis needs a scale");
    const tv_tuple *scale = first ? tv_arg_tuple(cx, call, 0) : NULL;
    tv_int basis = scale ? tv_tuple_number(cx, scale) : tv_int_of(1);
    for (size_t i = call->count; i-- > first;)
        basis = tv_int_basis(cx, basis, (size_t)tv_arg_int64(cx, call, i, 0, INT32_MAX, 0));
    return tv_value_spelled_int(cx, basis, scale ? scale->spelling : TV_STATIC);
}

static const tv_value *ratio(tv_ctx *cx, const tv_call *call)
{
    tv_int above = tv_as_int(cx, tv_arg(cx, call, 0));
    tv_int value = tv_int_fraction(cx, above, tv_as_int(cx, tv_arg(cx, call, 1)));
    return tv_value_spelled_int(cx, value, TV_STATIC);
}

/* Int<(8)> is 8. Of constant<int,8>, only the last argument matters. The row's flag also allows
 * constants that are not integers. */
static const tv_value *static_int(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, call->count - 1);
    while (value && value->kind == TV_VALUE_TUPLE && value->tuple->kind == TV_TUPLE_LIST &&
           value->tuple->count == 1)
        value = tv_value_tuple(cx, value->tuple->items[0]);
    if (value && (value->kind == TV_VALUE_ANSWER || value->kind == TV_VALUE_TYPE) &&
        tv_row_flag(call))
        return value;
    return tv_value_spelled_int(cx, tv_as_int(cx, value), TV_STATIC);
}

static const tv_value *underscore(tv_ctx *cx, const tv_call *call)
{
    (void)call;
    return tv_value_tuple(cx, tv_tuple_underscore(cx));
}

static const tv_value *swizzle(tv_ctx *cx, const tv_call *call)
{
    int bits = (int)tv_arg_int64(cx, call, 0, -999, 999, 0);
    int base = (int)tv_arg_int64(cx, call, 1, -999, 999, 0);
    tv_swizzle s = {bits, base, (int)tv_arg_int64(cx, call, 2, -999, 999, bits)};
    return tv_swizzle_check(cx, s) ? tv_value_swizzle(cx, s) : NULL;
}

/* pycute prints Swizzle(2,3,3) as SW_2_3_3. */
static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)from;
    if (!tv_starts_with(name->text, "SW_") || name->text[3 + strspn(name->text + 3, "0123456789_")])
        return NULL;
    tv_text call = {.cx = cx};
    for (const char *p = name->text + 3; *p; p++)
        tv_put_bytes(&call, *p == '_' ? "," : p, 1);
    return tv_evaluate_text(cx, self, name->text, tv_format(cx, "Sw<%s>", tv_string(&call)));
}

static const tv_value *composed(tv_ctx *cx, const tv_call *call)
{
    return tv_composed(cx, tv_arg(cx, call, 0), tv_arg(cx, call, 1), tv_arg(cx, call, 2));
}

static const tv_function functions[] = {
    {"make_shape Shape Stride Step Coord Tile tuple make_stride make_step make_coord make_tile "
     "make_tuple ArithmeticTuple make_arithmetic_tuple",
     "items...", make_tuple, "The tuple of its arguments.", "Shape<_4,Shape<_2,_8>>", "(4,(2,8))",
     .takes_unknowns = true},
    {"make_layout", "shape, stride?, modes...", make_layout,
     "A layout from a shape and a stride, LayoutLeft or LayoutRight; or from its modes.",
     "make_layout((4,8), LayoutRight{})", "(4,8):(8,1)", .takes_unknowns = true,
     .lift = TV_LIFT_FUNCTION},
    {"Layout", "shape, stride?, modes...", layout_type,
     "As make_layout, but Layout<LAYOUT> is that layout, and not a layout of one mode.",
     "Layout<(4,8):(8,1)>", "(4,8):(8,1)", .takes_unknowns = true},
    {"make_layout_like", "layout", make_layout_like,
     "The compact layout with the same shape, order of strides and zero strides.",
     "make_layout_like((4,2,8):(16,0,1))", "(4,2,8):(8,0,1)", .takes_unknowns = true,
     .lift = TV_LIFT_QUERY},
    {"make_ordered_layout", "shape, order", ordered,
     "The compact layout whose strides rise in this order.",
     "make_ordered_layout((2,4,8), (2,0,1))", "(2,4,8):(32,1,4)", .takes_unknowns = true},
    {"compact_order", "shape, order", ordered, "The strides of make_ordered_layout.",
     "compact_order((2,4,8), (2,0,1))", "(32,1,4)", TV_ROW_FLAG, .takes_unknowns = true},
    {"compact_col_major", "shape, first?", compact_col_major, "The strides that run left to right.",
     "compact_col_major((4,8))", "(1,4)", .takes_unknowns = true},
    {"compact_row_major", "shape, first?", compact_col_major, "The strides that run right to left.",
     "compact_row_major((4,8))", "(8,1)", TV_ROW_FLAG, .takes_unknowns = true},
    {"compact_major", "major, shape, first?", compact_major, "Either of those two.",
     "compact_major<LayoutRight>((4,8), 2)", "(16,2)", .takes_unknowns = true},
    {"Int", "value", static_int, "A static integer, like _8.", "Int<2*4>", "8"},
    {"C constant integral_constant bool_constant", "...type, value", static_int,
     "A static constant, as compilers print it.", "C<8>", "8", TV_ROW_FLAG},
    {"_ X Underscore None", "", underscore,
     "In a coordinate, keeps a mode; in a tiler, leaves it alone.", "slice((_,1), (4,8):(8,1))",
     "(4):(8)"},
    {"Swizzle Sw S make_swizzle", "bits, base, shift?", swizzle,
     "XORs the `bits` bits at base + shift into those at base.", "Swizzle<2,3,3>{}(64)", "72"},
    {"ComposedLayout make_composed_layout", "swizzle, offset, layout", composed,
     "swizzle(offset + layout(i)).", "ComposedLayout<Sw<1,0,1>,_0,4:1>", "Sw<1,0,1> o 0 o 4:1",
     .takes_unknowns = true},
    {"E", "items...", scaled_basis, "The unit step along a mode of a coordinate, outermost first.",
     "E<0,1>", "1@1@0"},
    {"ScaledBasis", "items...", scaled_basis,
     "ScaledBasis<scale,modes...> is a multiple of E<modes...>.", "ScaledBasis<_8,1>", "8@1",
     TV_ROW_FLAG, .takes_unknowns = true},
    {"R", "numerator, denominator", ratio, "A fraction, with which TMA scales a basis.",
     "ScaledBasis<R<2,8>,0>", "1/4@0"},
    {"make_basis_like", "items...", make_basis_like, "The unit step along each leaf of a shape.",
     "make_basis_like((4,(2,3)))", "(1@0,(1@0@1,1@1@1))", .takes_unknowns = true},
    {"make_identity_layout", "items...", make_identity_layout,
     "The layout that takes each index to its coordinate.", "make_identity_layout((4,8))",
     "(4,8):(1@0,1@1)", .takes_unknowns = true},
    {0},
};

const tv_scope tv_algebra_scope = {&tv_mode_scope, .lookup = look_up, .functions = functions,
                                   .topic = "Constructors"};
