/* From a syntax tree to a value. Names are in resolve.c, and operators in operators.c. */
#include "algebra/notation/evaluator.h"

#include "algebra/swizzle.h"

static const tv_value *value_or_word(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    if (node->kind == TV_NODE_LIST)
        return tv_value_list(cx, tv_evaluate_all(cx, scope, node->items, true));
    if (node->kind != TV_NODE_NAME || node->left || node->templated || scope->dialect == TV_CXX)
        return tv_evaluate(cx, scope, node);
    size_t warnings = cx->warning_count;
    const tv_value *value = tv_resolve(cx, scope, node, NULL);
    tv_locate(cx, node->at, warnings);
    return value ? value : TV_MAKE(cx, tv_value, TV_VALUE_WORD, .string = node->text);
}

static const tv_value *pack(tv_ctx *cx, const tv_scope *scope, const tv_node *pattern)
{
    return scope->expand ? scope->expand(scope, pattern) : tv_evaluate(cx, scope, pattern);
}

/* A tuple as the list of its items, for Python's `*x`. Any other value stays as it is. */
static const tv_value *items_of(tv_ctx *cx, const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_TUPLE || value->tuple->kind != TV_TUPLE_LIST)
        return value;
    const tv_value **items = TV_ARRAY(cx, const tv_value *, value->tuple->count);
    for (size_t i = 0; items && i < value->tuple->count; i++)
        items[i] = tv_value_tuple(cx, value->tuple->items[i]);
    return tv_value_list(cx, (tv_values){items, value->tuple->count});
}

void tv_collect_arguments(tv_ctx *cx, const tv_scope *scope, tv_nodes nodes, bool words,
                          tv_argument_list *out)
{
    for (size_t i = 0; i < nodes.count && !tv_failed(cx); i++) {
        const tv_node *node = nodes.at[i];
        bool spread = node->kind == TV_NODE_UNARY && tv_equal(node->text, "...");
        const tv_value *value = spread  ? pack(cx, scope, node->left)
                                : words ? value_or_word(cx, scope, node)
                                        : tv_evaluate(cx, scope, node);
        if (spread && scope->dialect == TV_EXPRESSIONS)
            value = items_of(cx, value);
        if (!value)
            return;
        if (!spread)
            TV_PUSH(cx, out, (tv_argument){value, node->keyword, node->at});
        else if (value->kind != TV_VALUE_LIST)
            tv_fail_at(cx, node->at, "'...' is supported only right after a pack or a list");
        else if (tv_spend(cx, value->list.count))
            for (size_t k = 0; k < value->list.count; k++)
                TV_PUSH(cx, out, (tv_argument){value->list.at[k], NULL, node->at});
    }
}

tv_values tv_evaluate_all(tv_ctx *cx, const tv_scope *scope, tv_nodes nodes, bool words)
{
    tv_argument_list list = {0};
    tv_collect_arguments(cx, scope, nodes, words, &list);
    const tv_value **values = TV_ARRAY(cx, const tv_value *, list.count);
    for (size_t i = 0; values && i < list.count; i++) {
        values[i] = list.at[i].value;
        if (list.at[i].keyword)
            tv_fail_at(cx, list.at[i].at, "'%s=' belongs in a call", list.at[i].keyword);
    }
    return tv_failed(cx) ? (tv_values){0} : (tv_values){values, list.count};
}

tv_values tv_evaluate_arguments(tv_ctx *cx, const tv_scope *scope, const tv_node *name)
{
    return tv_evaluate_all(cx, scope, name->items, false);
}

static const tv_value *tuple_of(tv_ctx *cx, tv_values items)
{
    return tv_value_tuple(cx, tv_written_tuple(cx, tv_as_tuple(cx, tv_value_list(cx, items))));
}

static const tv_value *parentheses(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    tv_values items = tv_evaluate_all(cx, scope, node->items, false);
    if (!items.count || !items.at)
        return tuple_of(cx, items);
    const tv_value *last = items.at[items.count - 1];
    bool cxx = scope->dialect == TV_CXX;
    for (size_t i = 0; i < node->items.count; i++)
        cxx |= node->items.at[i]->kind == TV_NODE_BRACES && !node->trailing_comma;
    if (cxx && items.count > 1)
        tv_warn(cx, node->at,
                "in C++ this is the comma operator, which keeps only the last item, "
                "%s; to nest, write make_shape(...) or make_stride(...)",
                tv_value_text(cx, last));
    bool groups = items.count == 1 && !node->trailing_comma && last->kind != TV_VALUE_TUPLE;
    return cxx || groups ? last : tuple_of(cx, items);
}

static const tv_value *applied(tv_ctx *cx, const tv_value *callee, tv_values values)
{
    if (!callee || !values.count)
        return tv_failed(cx) ? NULL : callee;
    const tv_value *argument = values.count == 1 ? values.at[0] : tuple_of(cx, values);
    if (callee->kind == TV_VALUE_SWIZZLE)
        return tv_value_int(cx, tv_swizzle_apply(cx, callee->swizzle, tv_as_int(cx, argument)));
    if (callee->kind == TV_VALUE_TYPE)
        return tv_mark_run_time(cx, tv_cast(cx, callee, argument));
    const tv_tensor *t = tv_tensor_if(callee);
    if (!t && callee->kind != TV_VALUE_LAYOUT)
        return tv_type_error(cx, callee, "a function, a layout or a swizzle before '('");
    const tv_tuple *coordinate = tv_as_tuple(cx, argument);
    bool slices = tv_tuple_has(coordinate, TV_TUPLE_UNDERSCORE);
    if (t)
        return slices ? tv_value_tensor(cx, tv_tensor_slice(cx, t, coordinate))
                      : tv_value_tuple(cx, tv_tensor_at(cx, t, coordinate));
    if (slices)
        return tv_value_layout(cx, tv_slice(cx, coordinate, callee->layout));
    return tv_value_tuple(cx, tv_crd2idx(cx, coordinate, callee->layout));
}

const tv_value *tv_apply(tv_ctx *cx, const tv_scope *scope, const tv_value *callee, tv_nodes items)
{
    tv_values values = tv_evaluate_all(cx, scope, items, false);
    if (callee && callee->kind == TV_VALUE_OBJECT && callee->class->apply &&
        tv_require_known(cx, tv_value_list(cx, values)))
        return callee->class->apply(cx, callee->object, values);
    const tv_value *result = applied(cx, callee, values);
    for (size_t i = 0; i < values.count && tv_is_number(result); i++) /* a slice stays static */
        result = tv_inherit_run_time(cx, result, values.at[i]);
    return tv_inherit_run_time(cx, result, callee);
}

static const tv_value *named(tv_ctx *cx, const tv_scope *scope, const tv_node *name,
                             const tv_node *call)
{
    const tv_value *value = tv_resolve(cx, scope, name, call);
    if (!value && !tv_failed(cx)) {
        tv_unknown_name(cx, scope, name->text);
        tv_locate(cx, name->at, cx->warning_count);
    }
    return value;
}

/* `T{}` is T. With items, `int{4}` is a cast, and `Shape<int,int>{4,8}` is those items. */
static const tv_value *braces(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    if (!node->items.count)
        return tv_evaluate(cx, scope, node->left);
    if (node->left->kind != TV_NODE_NAME)
        return tv_fail(cx, "expected a type before '{'");
    tv_node bare = *node->left;
    if (tv_find_function(&tv_algebra_scope, bare.text))
        bare.items = (tv_nodes){0};
    return named(cx, scope, &bare, node);
}

static size_t count_of(const tv_value *whole)
{
    return whole->kind == TV_VALUE_LIST     ? whole->list.count
           : whole->kind == TV_VALUE_LAYOUT ? tv_rank(whole->layout)
           : whole->kind == TV_VALUE_TUPLE  ? tv_tuple_rank(whole->tuple)
                                            : 0;
}

/* An item of a tuple, a layout or a list, from the end if its index is negative; a tensor at a
 * coordinate; or the array type T[N], named "[]". */
static const tv_value *indexed(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    const tv_value *whole = tv_evaluate(cx, scope, node->left);
    if (tv_tensor_if(whole) && node->items.count)
        return tv_apply(cx, scope, whole, node->items);
    if (node->items.count != 1)
        return tv_fail(cx, "expected one index between '[' and ']'");
    const tv_value *index = tv_evaluate(cx, scope, node->items.at[0]);
    int64_t i = tv_int_word(cx, tv_as_int(cx, index), "the index"), bits;
    if (whole && i < 0 && scope->dialect == TV_EXPRESSIONS)
        i += (int64_t)count_of(whole);
    if (!whole || tv_failed(cx) || i < 0)
        return tv_fail(cx, "this index is before the first item");
    if (whole->kind == TV_VALUE_LAYOUT)
        return tv_value_layout(cx, tv_mode_at(cx, whole->layout, (size_t)i));
    if (whole->kind == TV_VALUE_LIST && (size_t)i < whole->list.count)
        return whole->list.at[i];
    if (whole->kind != TV_VALUE_TYPE)
        return tv_value_tuple(cx, tv_tuple_at(cx, tv_as_tuple(cx, whole), (size_t)i));
    const tv_value *parts[] = {whole, index};
    tv_values arguments = {tv_duplicate(cx, parts, sizeof parts), 2};
    bits = __builtin_mul_overflow(whole->type.bits, i, &bits) ? 0 : bits;
    return tv_value_type(cx, (tv_type){"[]", arguments, bits});
}

static const tv_value *evaluate(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    switch (node->kind) {
    case TV_NODE_INTEGER:
        return tv_value_spelled_int(cx, node->integer, node->is_unsigned ? TV_UNSIGNED : TV_PLAIN);
    case TV_NODE_UNKNOWN:
        return tv_value_int(cx, tv_int_unknown(cx, node->integer));
    case TV_NODE_STRING:
        return tv_value_string(cx, node->text);
    case TV_NODE_NAME:
        return named(cx, scope, node, NULL);
    case TV_NODE_CALL:
        if (node->left->kind == TV_NODE_NAME)
            return named(cx, scope, node->left, node);
        return tv_apply(cx, scope, tv_evaluate(cx, scope, node->left), node->items);
    case TV_NODE_BRACES:
        return braces(cx, scope, node);
    case TV_NODE_INDEX:
        return indexed(cx, scope, node);
    case TV_NODE_PARENS:
        return parentheses(cx, scope, node);
    case TV_NODE_TILER:
        return tuple_of(cx, tv_evaluate_all(cx, scope, node->items, false));
    case TV_NODE_LIST:
        return tv_value_list(cx, tv_evaluate_all(cx, scope, node->items, false));
    default:
        return tv_evaluate_operator(cx, scope, node);
    }
}

const tv_value *tv_evaluate(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    if (!tv_check_argument(cx, node) || !node)
        return NULL;
    size_t warnings = cx->warning_count;
    const tv_value *value = NULL;
    if (tv_spend(cx, 1) && tv_enter(cx)) {
        value = evaluate(cx, scope, node);
        if (scope->dialect == TV_CXX)
            value = tv_mark_as_written(cx, node, value);
        tv_leave(cx);
    }
    tv_locate(cx, node->at, warnings);
    return tv_failed(cx) ? NULL : value;
}

void tv_check_comment(tv_ctx *cx, const tv_scope *scope, const tv_statement *statement,
                      const tv_value *value)
{
    if (!statement->comment.source || !tv_is_number(value) || !tv_enter(cx))
        return;
    tv_mark mark = tv_ctx_mark(cx);
    const char *text = tv_format(cx, "+%s", tv_span_text(cx, statement->comment));
    bool is_divisor = tv_is_number(tv_evaluate_text(cx, scope, "<comment>", text));
    tv_leave(cx);
    tv_take_error(cx); /* a comment may say anything */
    tv_ctx_rewind(cx, mark);
    if (is_divisor)
        tv_warn_of_comment(cx, statement->comment);
}

const tv_value *tv_evaluate_text(tv_ctx *cx, const tv_scope *scope, const char *name,
                                 const char *text)
{
    tv_lexer lexer = {tv_check_argument(cx, text) ? tv_source_of(cx, name, text, strlen(text))
                                                  : NULL};
    tv_statement statement, extra;
    if (!lexer.source || !tv_parse_statement(cx, &lexer, &statement))
        return tv_fail(cx, "expected an expression, but the text is empty");
    if (!tv_failed(cx) && tv_parse_statement(cx, &lexer, &extra))
        return tv_fail_at(cx, extra.at, "expected one expression, but a second starts here");
    const tv_value *value = tv_evaluate(cx, scope, statement.expression);
    tv_check_comment(cx, scope, &statement, value);
    return value && statement.expression->kind != TV_NODE_CALL ? tv_unquote(cx, scope, value)
                                                               : value;
}

const tv_value *tv_unquote(tv_ctx *cx, const tv_scope *scope, const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_STRING)
        return value;
    if (!tv_enter(cx))
        return NULL;
    value = tv_evaluate_text(cx, scope, "<string>", value->string);
    tv_leave(cx);
    return value;
}

static const tv_value *parse(tv_ctx *cx, const char *text)
{
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, &tv_algebra_scope, "<text>", text);
}

const tv_layout *tv_parse_layout(tv_ctx *cx, const char *text)
{
    return tv_as_layout(cx, parse(cx, text));
}

const tv_tuple *tv_parse_tuple(tv_ctx *cx, const char *text)
{
    return tv_as_tuple(cx, parse(cx, text));
}
