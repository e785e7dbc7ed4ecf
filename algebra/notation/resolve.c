/* What a name means.
 *
 * In `a::b` or `a.b`, either `a` is a value and `b` its member or method, or `a` is unknown and is
 * taken for a namespace, which is dropped. */
#include "algebra/notation/evaluator.h"
#include "algebra/notation/forward.h"

static const tv_function *find(const tv_scope *scope, const char *name, bool foreign)
{
    size_t length = strlen(name);
    for (; scope && length; scope = scope->parent)
        for (const tv_function *f = foreign ? scope->foreign : scope->functions; f && f->name; f++)
            if (tv_is_among(name, length, f->name))
                return f;
    return NULL;
}

static const tv_function *find_foreign(const tv_scope *scope, const char *name)
{
    return scope->dialect == TV_EXPRESSIONS ? find(scope, name, true) : NULL;
}

const tv_function *tv_find_function(const tv_scope *scope, const char *name)
{
    const tv_function *own = find(scope, name, false);
    return own ? own : find_foreign(scope, name);
}

void tv_visit_names(const tv_scope *scope, void (*visit)(void *data, const char *name), void *data)
{
    for (; scope; scope = scope->parent) {
        if (scope->names)
            scope->names(scope, visit, data);
        for (const tv_function *f = scope->functions; f && f->name; f++)
            for (const char *p = f->name; *p; p += *p == ' ') {
                char alias[64] = {0};
                size_t length = strcspn(p, " ");
                visit(data, memcpy(alias, p, length < sizeof alias ? length : sizeof alias - 1));
                p += length;
            }
    }
}

typedef struct {
    tv_ctx *cx;
    tv_nearest nearest;
} search;

static void offer(void *data, const char *name)
{
    search *s = data;
    tv_nearest_offer(&s->nearest, name);
    if (s->nearest.best == name)
        s->nearest.best = tv_substring(s->cx, name, strlen(name));
}

void *tv_unknown_name(tv_ctx *cx, const tv_scope *scope, const char *name)
{
    const tv_function *function = tv_find_function(scope, name);
    if (function)
        return tv_fail(cx, "'%s' needs arguments: %s(%s)", name, name, function->parameters);
    if (*name == '!')
        return tv_fail(cx, "the MLIR type %s is not supported", name);
    search s = {cx, {.typed = name}};
    if (scope->dialect == TV_EXPRESSIONS)
        tv_visit_names(scope, offer, &s);
    return tv_fail_with(cx, TV_E_UNKNOWN_NAME, TV_NOWHERE, "unknown name '%s'%s", name,
                        tv_nearest_hint(cx, &s.nearest));
}

const tv_value *tv_value_spelled_int(tv_ctx *cx, tv_int value, tv_spelling spelling)
{
    return tv_value_tuple(cx, TV_MAKE(cx, tv_tuple, TV_TUPLE_INT, spelling, 1, .value = value));
}

/* `_8`, and `_m8` for -8. */
static const tv_value *static_integer(tv_ctx *cx, const char *name)
{
    bool negative = name[0] == '_' && name[1] == 'm';
    const char *digits = name + 1 + negative;
    tv_int value;
    if (name[0] != '_' || !tv_int_parse(cx, digits, strlen(digits), 10, &value))
        return NULL;
    return tv_value_spelled_int(cx, negative ? tv_int_neg(cx, value) : value, TV_STATIC);
}

static const tv_value *look_up(tv_ctx *cx, const tv_scope *from, const tv_node *name)
{
    bool redefinable = from->dialect == TV_CXX; /* a header may have its own `using _48 = ...` */
    if (!redefinable && name->global && tv_find_function(from, name->text))
        return NULL; /* ::size is the function, whatever else has that name */
    const tv_value *value = redefinable ? NULL : static_integer(cx, name->text);
    for (const tv_scope *s = from; s && !value && !tv_failed(cx); s = s->parent)
        value = s->lookup ? s->lookup(cx, s, from, name) : NULL;
    return value || !redefinable ? value : static_integer(cx, name->text);
}

static const tv_value *member_of(tv_ctx *cx, const tv_scope *from, const tv_value *owner,
                                 const tv_node *name)
{
    const tv_value *value = NULL;
    for (const tv_scope *s = from; s && !value && !tv_failed(cx); s = s->parent)
        value = s->member ? s->member(cx, s, from, owner, name) : NULL;
    if (!value && owner->kind == TV_VALUE_OBJECT && owner->class->member)
        value = owner->class->member(cx, owner->object, name->text);
    if (!value && owner->kind == TV_VALUE_TENSOR && !name->dotted)
        value = tv_tensor_member(cx, owner->tensor, name->text);
    /* Metafunctions give their result at once, so ::value and ::type have nothing left to do. */
    bool declared = owner->kind == TV_VALUE_TYPE && owner->type.declaration;
    bool built_in = name->left->kind == TV_NODE_NAME && name->left->templated &&
                    tv_find_function(from, name->left->text);
    if (!value && ((tv_is_number(owner) && tv_equal(name->text, "value")) ||
                   ((!declared || built_in) && tv_equal(name->text, "type"))))
        value = owner;
    return value;
}

/* In Python, parentheses make a tuple only with a comma. Those of a layout, `(8):(1)`, stay. */
static tv_nodes as_python_groups(tv_ctx *cx, tv_nodes nodes)
{
    tv_nodes out = {0};
    for (size_t i = 0; i < nodes.count && tv_spend(cx, 1); i++) {
        tv_node node = *nodes.at[i];
        while (node.kind == TV_NODE_PARENS && node.items.count == 1 && !node.trailing_comma)
            node = *node.items.at[0];
        if (node.kind == TV_NODE_PARENS)
            node.items = as_python_groups(cx, node.items);
        node.keyword = nodes.at[i]->keyword;
        TV_PUSH(cx, &out, tv_duplicate(cx, &node, sizeof node));
    }
    return tv_failed(cx) ? (tv_nodes){0} : out;
}

static bool is_dsl_name(const tv_node *name)
{
    return name->dotted && name->left->kind == TV_NODE_NAME && tv_equal(name->left->text, "cute");
}

/* C++ names both types of a conditional_t, but instantiates neither. So the one that is not chosen
 * may be one that has no value, such as a layout of size 0. Only a disabled enable_if counts. */
static void collect_conditional(tv_ctx *cx, const tv_scope *scope, tv_nodes items,
                                tv_argument_list *out)
{
    tv_collect_arguments(cx, scope, (tv_nodes){items.at, 1}, true, out);
    size_t chosen = out->count == 1 && tv_int_is(tv_as_int(cx, out->at[0].value), 0) ? 2 : 1;
    tv_collect_arguments(cx, scope, (tv_nodes){items.at + chosen, 1}, true, out);
    if (tv_failed(cx) || out->count != 2)
        return;
    size_t warnings = cx->warning_count;
    tv_evaluate(cx, scope, items.at[3 - chosen]);
    tv_keep_warnings(cx, warnings);
    tv_argument again = out->at[1];
    if (tv_error_code(cx) != TV_E_DISABLED && tv_recover(cx))
        TV_PUSH(cx, out, again);
}

static const tv_value *call_function(tv_ctx *cx, const tv_scope *scope, const tv_function *function,
                                     const tv_value *self, const tv_node *name, const tv_node *call)
{
    tv_argument_list arguments = {0};
    tv_nodes items = call ? call->items : (tv_nodes){0};
    const tv_node *address = function->takes_address && items.count ? items.at[0] : NULL;
    if (address)
        items = (tv_nodes){items.at + 1, items.count - 1};
    if (is_dsl_name(name))
        items = as_python_groups(cx, items);
    if (name->items.count == 3 && tv_starts_with(function->name, "conditional_t "))
        collect_conditional(cx, scope, name->items, &arguments);
    else
        tv_collect_arguments(cx, scope, name->items, true, &arguments);
    size_t templated = arguments.count;
    if (self)
        TV_PUSH(cx, &arguments, (tv_argument){self, NULL, name->left->at});
    const tv_value *pointer = address ? tv_evaluate_address(cx, scope, address) : NULL;
    if (pointer)
        TV_PUSH(cx, &arguments, (tv_argument){pointer, NULL, address->at});
    tv_collect_arguments(cx, scope, items, true, &arguments);
    if (scope->dialect == TV_CXX)
        arguments = tv_with_unknowns(cx, function, arguments);
    const tv_value *result = tv_invoke(cx, scope, function, arguments, call ? call->at : name->at);
    return scope->dialect == TV_CXX
               ? tv_mark_as_returned(cx, result, name, items, arguments, templated)
               : result;
}

static const tv_value *resolve_member(tv_ctx *cx, const tv_scope *scope, const tv_value *owner,
                                      const tv_node *name, const tv_node *call)
{
    const tv_value *member = member_of(cx, scope, owner, name);
    if (member)
        return call ? tv_apply(cx, scope, member, call->items) : member;
    const tv_function *method = NULL;
    if (name->dotted)
        method = find_foreign(scope, tv_format(cx, ".%s", name->text));
    bool may_be_static =
        call && owner->kind == TV_VALUE_OBJECT; /* TiledMma::make_fragment_C(...) */
    if ((name->dotted || may_be_static) && !method)
        method = find(scope, name->text, false);
    if (method)
        return call_function(cx, scope, method, owner, name, call);
    const char *text = tv_value_text(cx, owner);
    return tv_fail_at(cx, name->at, "%.*s has no member '%s'", (int)strcspn(text, "\n"), text,
                      name->text);
}

/* The value of a qualifier, or NULL with no error if it can pass for a namespace. */
static const tv_value *owner_of(tv_ctx *cx, const tv_scope *scope, const tv_node *left)
{
    if (left->kind != TV_NODE_NAME || left->templated)
        return tv_evaluate(cx, scope, left);
    return tv_resolve(cx, scope, left, NULL);
}

/* The function that a name means only in its namespace. An enumerator keeps its enum, so Major::K
 * is not a variable K; and cute.NAME has the DSL's arguments. */
static const tv_function *qualified_function(tv_ctx *cx, const tv_scope *scope, const tv_node *name)
{
    const char *owner = name->left->text;
    const tv_function *function = NULL;
    if (is_dsl_name(name) && !name->templated)
        function = find_foreign(scope, name->text);
    else if (name->dotted)
        function = find_foreign(scope, tv_format(cx, "%s.%s", owner, name->text));
    if (!function && is_dsl_name(name))
        function = tv_find_function(scope, name->text);
    return function ? function
                    : tv_find_function(scope, tv_format(cx, "%s::%s", owner, name->text));
}

static const tv_value *resolve(tv_ctx *cx, const tv_scope *scope, const tv_node *name,
                               const tv_node *call)
{
    const tv_value *value = look_up(cx, scope, name);
    const tv_function *function = NULL;
    if (!value && name->left) {
        const tv_value *owner = owner_of(cx, scope, name->left);
        if (owner || tv_failed(cx))
            return owner ? resolve_member(cx, scope, owner, name, call) : NULL;
        function = qualified_function(cx, scope, name);
        tv_node bare = *name;
        bare.left = NULL;
        bare.dotted = false;
        if (!function && scope->dialect == TV_EXPRESSIONS)
            value = look_up(cx, scope, &bare);
    }
    /* After `shape = (4,8)`, shape(a) is still the function. */
    if (!function && (!value || (call && call->items.count && value->kind == TV_VALUE_TUPLE)))
        function = tv_find_function(scope, name->text);
    if (tv_failed(cx))
        return NULL;
    if (!function)
        return value && call ? tv_apply(cx, scope, value, call->items) : value;
    if (function->call == tv_unsupported)
        return tv_unsupported(cx, &(tv_call){function, scope, name->at});
    if (*function->parameters)
        return call || name->templated ? call_function(cx, scope, function, NULL, name, call)
                                       : NULL;
    value = call_function(cx, scope, function, NULL, name, NULL);
    return call ? tv_apply(cx, scope, value, call->items) : value;
}

const tv_value *tv_resolve(tv_ctx *cx, const tv_scope *scope, const tv_node *name,
                           const tv_node *call)
{
    if (!tv_spend(cx, 1) || !tv_enter(cx))
        return NULL;
    const tv_value *value = resolve(cx, scope, name, call);
    tv_leave(cx);
    return value;
}
