/* Operators: C's on exact integers, and `:`, `o` and `..`. */
#include "algebra/notation/evaluator.h"

#include "algebra/swizzle.h"
#include "algebra/tensors/operations.h"

/* Beside an arithmetic operator, parentheses only group. */
static const tv_value *operand(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    while (node->kind == TV_NODE_PARENS && node->items.count == 1 && !node->trailing_comma)
        node = node->items.at[0];
    return tv_evaluate(cx, scope, node);
}

static tv_int integer(tv_ctx *cx, const tv_value *value, const tv_node *node)
{
    tv_int result = tv_as_int(cx, value);
    tv_locate(cx, node->at, cx->warning_count);
    return result;
}

static bool truth(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    return !tv_int_is(integer(cx, operand(cx, scope, node), node), 0);
}

/* As `integer`, but an unknown or a basis stride will do. */
static tv_int number(tv_ctx *cx, const tv_value *value, const tv_node *node)
{
    bool is_number = tv_is_number(value) && value->kind == TV_VALUE_TUPLE;
    return is_number ? value->tuple->value : integer(cx, value, node);
}

/* Beside a basis stride, a tuple is a coordinate too. */
static tv_int term(tv_ctx *cx, const tv_value *value, const tv_value *other, const tv_node *node)
{
    bool beside_basis = other && other->kind == TV_VALUE_TUPLE &&
                        other->tuple->kind == TV_TUPLE_INT &&
                        tv_int_form_of(other->tuple->value) == TV_FORM_BASIS;
    return beside_basis && value && value->kind == TV_VALUE_TUPLE
               ? tv_tuple_number(cx, value->tuple)
               : number(cx, value, node);
}

static tv_spelling spelling_of(const tv_value *value)
{
    return value && value->kind == TV_VALUE_TUPLE ? value->tuple->spelling : TV_UNSPELLED;
}

/* As in C++, arithmetic on a plain integer gives a plain one. */
static const tv_value *result_of(tv_ctx *cx, tv_int x, const tv_value *a, const tv_value *b)
{
    tv_spelling left = spelling_of(a), right = spelling_of(b);
    if (tv_int_form_of(x) == TV_FORM_COORDINATE)
        return tv_value_int(cx, x);
    return tv_value_spelled_int(cx, x,
                                left == TV_PLAIN || right == TV_PLAIN ? TV_PLAIN
                                : left == right && left == TV_STATIC  ? TV_STATIC
                                                                      : TV_UNSPELLED);
}

static bool is_unsigned(const tv_scope *scope, const tv_value *value)
{
    return scope->dialect == TV_CXX && value && value->kind == TV_VALUE_TUPLE &&
           value->tuple->spelling == TV_UNSIGNED;
}

/* Integers are exact and have no width, so they follow unsigned ones only while nothing wraps. */
static const tv_value *unsigned_value(tv_ctx *cx, tv_int x)
{
    if (tv_int_sign(x) < 0)
        return tv_fail_with(cx, TV_E_NEEDS_COMPILER, TV_NOWHERE,
                            "%s wraps around in unsigned arithmetic, which needs --cxx",
                            tv_int_text(cx, x));
    return tv_value_spelled_int(cx, x, TV_UNSIGNED);
}

static const tv_value *unary(tv_ctx *cx, const tv_scope *scope, const tv_node *node,
                             const tv_value *a)
{
    if (tv_equal(node->text, "reference"))
        return a;
    if (tv_equal(node->text, "pointer"))
        return tv_value_type(cx, (tv_type){"*", {tv_duplicate(cx, &a, sizeof a), 1}, 64});
    if (tv_equal(node->text, "..."))
        return tv_fail(cx, "'...' belongs in a list of arguments");
    if (*node->text == '!' && a && (a->kind == TV_VALUE_OBJECT || a->kind == TV_VALUE_TENSOR))
        return a; /* MLIR names a type with `!name = TYPE`, and uses it as `!name` */
    if (*node->text == '!')
        return tv_value_bool(cx, tv_int_is(integer(cx, a, node->left), 0));
    tv_int x = number(cx, a, node->left);
    if (*node->text != '+')
        x = tv_int_sub(cx, tv_int_of(*node->text == '~' ? -1 : 0), x);
    if (is_unsigned(scope, a))
        return unsigned_value(cx, x);
    return result_of(cx, x, a, a);
}

/* Python's `//` rounds down, where C's `/` rounds towards zero. */
static tv_int floor_quotient(tv_ctx *cx, tv_int x, tv_int y)
{
    bool rounded_up = tv_int_sign(x) * tv_int_sign(y) < 0 && !tv_int_divides(cx, y, x);
    return tv_int_sub(cx, tv_int_div(cx, x, y), tv_int_of(rounded_up));
}

static const tv_value *arithmetic(tv_ctx *cx, const tv_scope *scope, const tv_node *node,
                                  const tv_value *a, const tv_value *b)
{
    static const char *const signs[] = {
        [TV_INT_ADD] = "+",  [TV_INT_SUB] = "-",  [TV_INT_MUL] = "*",  [TV_INT_DIV] = "/",
        [TV_INT_REM] = "%",  [TV_INT_AND] = "&",  [TV_INT_OR] = "|",   [TV_INT_XOR] = "^",
        [TV_INT_SHL] = "<<", [TV_INT_SHR] = ">>", [TV_INT_POW] = "**",
    };
    const char *sign = node->text;
    if (tv_equal(sign, "..")) {
        tv_int first = integer(cx, a, node->left);
        return tv_range_list(cx, first, integer(cx, b, node->right), tv_int_of(1));
    }
    if (a && a->kind == TV_VALUE_POINTER && tv_equal(sign, "+")) {
        tv_tensor pointer = *a->tensor;
        pointer.offset = tv_int_add(cx, pointer.offset, number(cx, b, node->right));
        return tv_value_pointer(cx, &pointer);
    }
    tv_int x = term(cx, a, b, node->left), y = term(cx, b, a, node->right);
    if (tv_equal(sign, "//"))
        return result_of(cx, floor_quotient(cx, x, y), a, b);
    if (tv_equal(sign, "^") && scope->dialect == TV_EXPRESSIONS &&
        node->left->kind == TV_NODE_INTEGER && (tv_int_is(x, 2) || tv_int_is(x, 10)))
        tv_warn(cx, node->at, "'^' is exclusive or; for a power write '**'");
    bool shifts = tv_equal(sign, "<<") || tv_equal(sign, ">>");
    bool wraps = is_unsigned(scope, a) || (is_unsigned(scope, b) && !shifts);
    if (wraps &&
        !strchr("+-&", *sign)) /* modular results of these are exact whenever they are in range */
        unsigned_value(cx, tv_int_lt(x, y) ? x : y);
    for (size_t op = 0; op < TV_COUNT(signs); op++) {
        if (!signs[op] || !tv_equal(sign, signs[op]))
            continue;
        tv_int result = tv_int_apply(cx, (tv_int_op)op, x, y);
        return wraps ? unsigned_value(cx, result) : result_of(cx, result, a, b);
    }
    x = integer(cx, a, node->left);
    int order = tv_int_cmp(x, integer(cx, b, node->right));
    return tv_value_bool(cx, order ? (order < 0) == (*sign == '<') : sign[1] == '=');
}

/* `scale@mode`. Only here does `/` make a fraction, as in 1/4@0. */
static const tv_value *basis(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    const tv_node *left = node->left;
    while (left->kind == TV_NODE_PARENS && left->items.count == 1 && !left->trailing_comma)
        left = left->items.at[0];
    bool divides = left->kind == TV_NODE_BINARY && tv_equal(left->text, "/");
    const tv_value *above = operand(cx, scope, divides ? left->left : left);
    tv_int scale = number(cx, above, left);
    if (divides)
        scale =
            tv_int_fraction(cx, scale, integer(cx, operand(cx, scope, left->right), left->right));
    tv_int mode = integer(cx, operand(cx, scope, node->right), node->right);
    if (mode.word < 0)
        return tv_fail_at(cx, node->right->at, "the mode of a basis cannot be negative");
    scale = tv_int_basis(cx, scale, (size_t)tv_int_word(cx, mode, "the mode of a basis"));
    return result_of(cx, scale, above, above);
}

static bool has_unknown(tv_ctx *cx, const tv_value *value)
{
    for (size_t i = 0; value->kind == TV_VALUE_LIST && i < value->list.count && tv_spend(cx, 1);
         i++)
        if (has_unknown(cx, value->list.at[i]))
            return true;
    return value->kind == TV_VALUE_TUPLE ? tv_tuple_holds(value->tuple, TV_UNKNOWN_INT)
           : value->kind == TV_VALUE_LAYOUT
               ? tv_layout_holds(value->layout, TV_UNKNOWN_INT)
               : value->kind == TV_VALUE_TENSOR &&
                     tv_layout_holds(value->tensor->layout, TV_UNKNOWN_INT);
}

static const tv_value *equality(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    const tv_value *a = tv_evaluate(cx, scope, node->left),
                   *b = tv_evaluate(cx, scope, node->right);
    if (!a || !b)
        return NULL;
    if (has_unknown(cx, a) || has_unknown(cx, b))
        return tv_fail(cx, "whether %s equals %s depends on the unknowns", tv_value_text(cx, a),
                       tv_value_text(cx, b));
    bool equal = tv_is_number(a) && tv_is_number(b)
                     ? tv_int_eq(number(cx, a, node->left), number(cx, b, node->right))
                     : tv_value_equal(a, b);
    return tv_value_bool(cx, equal == (*node->text == '='));
}

/* A pointer, or the flag that stands for one in a ComposedLayout. */
static bool is_pointer(const tv_value *value)
{
    return value && (value->kind == TV_VALUE_POINTER || tv_is_type(value, "smem_ptr_flag_bits"));
}

/* `swizzle o pointer o a`, where the swizzle acts on bytes. With a flag it is still a layout. */
static const tv_value *pointed(tv_ctx *cx, tv_swizzle swizzle, const tv_value *pointer,
                               const tv_layout *a)
{
    if (pointer->kind == TV_VALUE_POINTER) {
        tv_tensor t = *pointer->tensor;
        t.swizzle = swizzle.bits ? swizzle : t.swizzle;
        t.prints_as_layout = t.space != TV_COORDINATES;
        return tv_value_tensor(cx, tv_make_tensor(cx, &t, a));
    }
    int64_t bits = pointer->type.bits;
    a = tv_swizzle_layout(cx, tv_swizzle_in_elements(cx, swizzle, bits), a);
    if (a && swizzle.bits && a->outer)
        a = tv_with_outer(cx, a,
                          TV_MAKE(cx, tv_outer, a->outer->swizzle, .pointer_bits = (int)bits));
    return a ? TV_MAKE(cx, tv_value, TV_VALUE_LAYOUT, .layout = a, .is_for_shared_memory = true)
             : NULL;
}

/* `a o inner` for a layout, a swizzle or a tiler. */
static const tv_layout *composed_with(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const tv_value *inner = data;
    if (inner->kind == TV_VALUE_SWIZZLE)
        return tv_layout_swizzle(cx, a, inner->swizzle);
    if (inner->kind == TV_VALUE_LAYOUT)
        return tv_composition(cx, a, inner->layout);
    return tv_composition_by(cx, a, tv_as_tuple(cx, inner));
}

const tv_value *tv_composed(tv_ctx *cx, const tv_value *outer, const tv_value *offset,
                            const tv_value *inner)
{
    if (!outer || !inner || tv_failed(cx))
        return NULL;
    if (outer->kind == TV_VALUE_TUPLE && inner->kind == TV_VALUE_LAYOUT && !offset) {
        /* The DSL prints a coordinate tensor as `origin o layout`. */
        tv_tensor origin = {.space = TV_COORDINATES, .offset = tv_tuple_number(cx, outer->tuple)};
        return tv_value_tensor(cx, tv_make_tensor(cx, &origin, inner->layout));
    }
    if (is_pointer(outer) && !offset)
        return pointed(cx, (tv_swizzle){0}, outer, tv_as_layout(cx, inner));
    if (outer->kind == TV_VALUE_SWIZZLE) {
        tv_swizzle s = outer->swizzle;
        const tv_layout *a = tv_as_layout(cx, inner);
        if (is_pointer(offset))
            return pointed(cx, s, offset, a);
        if (!offset)
            return tv_value_layout(cx, tv_swizzle_layout(cx, s, a));
        const tv_tuple *added =
            offset->kind == TV_VALUE_TUPLE ? offset->tuple : tv_tuple_of(cx, tv_as_int(cx, offset));
        return tv_value_layout(cx, tv_swizzled(cx, s.bits, s.base, s.shift, added, a));
    }
    if (offset)
        return tv_fail(cx, "a composed layout is supported only with a swizzle on its left");
    if (outer->kind == TV_VALUE_TENSOR)
        return tv_value_tensor(cx, tv_tensor_view(cx, outer->tensor, composed_with, inner));
    return tv_value_layout(cx, composed_with(cx, tv_as_layout(cx, outer), inner));
}

typedef TV_LIST(const tv_value *) chain;

static bool is_composition(const tv_node *node)
{
    return node->kind == TV_NODE_BINARY && tv_equal(node->text, "o");
}

static void read_chain(tv_ctx *cx, const tv_scope *scope, const tv_node *node, chain *out)
{
    if (!is_composition(node)) {
        TV_PUSH(cx, out, tv_evaluate(cx, scope, node));
    } else if (tv_enter(cx)) {
        read_chain(cx, scope, node->left, out);
        TV_PUSH(cx, out, tv_evaluate(cx, scope, node->right));
        tv_leave(cx);
    }
}

/* `a o b o c` groups to the left. An integer or a pointer in the middle is an offset, and a pointer
 * at the start takes all the rest as its layout. */
static const tv_value *composed_chain(tv_ctx *cx, const tv_value **items, size_t count)
{
    if (is_pointer(items[0]) && count > 2 && !is_pointer(items[1]))
        return tv_composed(cx, items[0], NULL, composed_chain(cx, items + 1, count - 1));
    const tv_value *result = items[0];
    for (size_t i = 1; i < count; i++) {
        bool is_offset = i + 1 < count && (tv_is_number(items[i]) || is_pointer(items[i]));
        const tv_value *offset = is_offset ? items[i++] : NULL;
        result = tv_composed(cx, result, offset, items[i]);
    }
    return result;
}

static const tv_value *composition(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    chain items = {0};
    read_chain(cx, scope, node, &items);
    return items.at && !tv_failed(cx) ? composed_chain(cx, items.at, items.count) : NULL;
}

static const tv_tuple *shape_or_stride(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    const tv_tuple *tuple = tv_as_tuple(cx, tv_evaluate(cx, scope, node));
    tv_locate(cx, node->at, cx->warning_count);
    return tuple;
}

const tv_value *tv_evaluate_operator(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    if (node->kind == TV_NODE_CHOICE)
        return operand(cx, scope, node->items.at[truth(cx, scope, node->items.at[0]) ? 1 : 2]);
    if (node->kind == TV_NODE_UNARY) {
        const tv_value *a = operand(cx, scope, node->left);
        return tv_inherit_run_time(cx, unary(cx, scope, node, a), a);
    }
    if (tv_equal(node->text, ":")) {
        const tv_tuple *shape = shape_or_stride(cx, scope, node->left);
        return tv_value_layout(
            cx, tv_written_layout(cx, shape, shape_or_stride(cx, scope, node->right)));
    }
    if (tv_equal(node->text, "o"))
        return composition(cx, scope, node);
    if (tv_equal(node->text, "@"))
        return basis(cx, scope, node);
    if (tv_equal(node->text, "&&"))
        return tv_value_bool(cx, truth(cx, scope, node->left) && truth(cx, scope, node->right));
    if (tv_equal(node->text, "||"))
        return tv_value_bool(cx, truth(cx, scope, node->left) || truth(cx, scope, node->right));
    if (tv_equal(node->text, "==") || tv_equal(node->text, "!="))
        return equality(cx, scope, node);
    const tv_value *a = operand(cx, scope, node->left), *b = operand(cx, scope, node->right);
    return tv_inherit_run_time(cx, tv_inherit_run_time(cx, arithmetic(cx, scope, node, a, b), a),
                               b);
}
