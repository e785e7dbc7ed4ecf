/* Template arguments: their values, and the parameters that they bind. */
#include "reader/values/entities.h"

/* --- Deferred errors --- */

static void put_deferred_error(tv_text *out, const void *object)
{
    (void)object;
    tv_put(out, "?");
}

static const tv_class deferred_error_class = {"an argument that cannot be evaluated",
                                              put_deferred_error};

static const tv_value *defer_error(tv_ctx *cx)
{
    tv_diagnostic error = tv_take_error(cx);
    return tv_value_object(cx, &deferred_error_class, tv_duplicate(cx, &error, sizeof error));
}

bool tv_has_deferred_error(const tv_value *value)
{
    tv_values inner = {0};
    if (value && (value->kind == TV_VALUE_TYPE || value->kind == TV_VALUE_LIST))
        inner = value->kind == TV_VALUE_TYPE ? value->type.arguments : value->list;
    for (size_t i = 0; i < inner.count; i++)
        if (tv_object_if(inner.at[i], &deferred_error_class))
            return true;
    return !value || tv_object_if(value, &deferred_error_class);
}

bool tv_is_disabled(const tv_value *value)
{
    const tv_diagnostic *error = tv_object_if(value, &deferred_error_class);
    return error && error->code == TV_E_DISABLED;
}

const tv_value *tv_value_or_raise(tv_ctx *cx, const tv_value *value)
{
    const tv_diagnostic *error = tv_object_if(value, &deferred_error_class);
    for (size_t i = 0; value && value->kind == TV_VALUE_LIST && i < value->list.count && !error;
         i++)
        error = tv_object_if(value->list.at[i], &deferred_error_class);
    return error ? tv_reraise(cx, *error) : value;
}

void tv_raise_deferred_errors(tv_ctx *cx, const tv_value *value)
{
    if (tv_value_or_raise(cx, value) && value->kind == TV_VALUE_TYPE)
        for (size_t i = 0; i < value->type.arguments.count; i++)
            tv_value_or_raise(cx, value->type.arguments.at[i]);
}

/* --- Packs --- */

static bool is_expansion(const tv_node *node)
{
    return node->kind == TV_NODE_UNARY && tv_equal(node->text, "...");
}

/* Binds each pack in `node` to its item `index`, and sets `*count` to their length. */
static void bind_items(const tv_cxx_scope *whole, tv_cxx_scope *item, const tv_node *node,
                       size_t index, size_t *count)
{
    tv_ctx *cx = tv_scope_ctx(whole);
    if (!node || !tv_spend(cx, 1) || is_expansion(node) ||
        (node->kind == TV_NODE_CALL && node->left->kind == TV_NODE_NAME &&
         tv_equal(node->left->text, "sizeof...")))
        return;
    bool bare = node->kind == TV_NODE_NAME && !node->left && !node->templated;
    const tv_value *pack = bare ? tv_look_up(whole, node).value : NULL;
    if (pack && pack->kind == TV_VALUE_LIST) {
        if (*count != SIZE_MAX && *count != pack->list.count)
            tv_fail_at(cx, node->at, "these packs are not of one length");
        *count = pack->list.count;
        item->locals = TV_MAKE(cx, tv_local, node->text,
                               index < *count ? pack->list.at[index] : NULL, item->locals, true);
    }
    bind_items(whole, item, node->left, index, count);
    bind_items(whole, item, node->right, index, count);
    for (size_t i = 0; i < node->items.count; i++)
        bind_items(whole, item, node->items.at[i], index, count);
}

const tv_value *tv_expand_packs(const tv_cxx_scope *scope, const tv_node *pattern)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    TV_LIST(const tv_value *) all = {0};
    tv_cxx_scope whole = *scope; /* inside another expansion, a pack is whole again */
    while (whole.locals && whole.locals->item)
        whole.locals = whole.locals->earlier;
    if (pattern->kind == TV_NODE_NAME && !pattern->left && !pattern->templated)
        return tv_evaluate_at(&whole, pattern, true);
    for (size_t count = SIZE_MAX; !tv_failed(cx);) {
        tv_cxx_scope item = whole;
        bind_items(&whole, &item, pattern, all.count, &count);
        if (count == SIZE_MAX)
            return tv_fail_at(cx, pattern->at, "there is no pack before this '...'");
        if (all.count == count)
            break;
        const tv_value *value = tv_evaluate_at(&item, pattern, true);
        TV_PUSH(cx, &all, value);
    }
    return tv_value_list(cx, (tv_values){all.at, all.count});
}

/* --- Arguments --- */

tv_nodes tv_argument_nodes(tv_ctx *cx, tv_run tokens)
{
    tv_tokens all = {tv_alloc_raw(cx, (tokens.count + 3) * sizeof(tv_token))};
    all.capacity = all.at ? tokens.count + 3 : 0;
    tv_span at = tv_run_span(tokens);
    TV_PUSH(cx, &all, (tv_token){"list", at, 4, TV_TOKEN_NAME});
    TV_PUSH(cx, &all, (tv_token){"<", at, 1, TV_TOKEN_PUNCTUATION});
    for (size_t i = 0; i < tokens.count; i++)
        TV_PUSH(cx, &all, tokens.at[i]);
    TV_PUSH(cx, &all, (tv_token){">", at, 1, TV_TOKEN_PUNCTUATION, false, true});
    const tv_node *node = tv_failed(cx) ? NULL : tv_parse(cx, all.at, all.count, TV_CXX);
    if (node && (node->kind != TV_NODE_NAME || node->left))
        tv_fail_at(cx, at, "expected template arguments");
    return node && !tv_failed(cx) ? node->items : (tv_nodes){0};
}

/* `node` is NULL if it did not parse. */
static const tv_value *argument(const tv_cxx_scope *scope, const tv_node *node)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!node)
        return cx->status == TV_INVALID ? defer_error(cx) : NULL;
    const tv_value *value =
        is_expansion(node) ? tv_expand_packs(scope, node->left) : tv_evaluate_at(scope, node, true);
    if (value && value->kind == TV_VALUE_ANSWER)
        value = tv_value_int(cx, tv_as_int(cx, value));
    if (value && value->kind == TV_VALUE_WORD)
        tv_fail_with(cx, TV_E_UNKNOWN_NAME, node->at, "unknown name '%s'", value->string);
    return cx->status == TV_INVALID ? defer_error(cx) : value;
}

/* An op from a header that is missing. Namespaces, which are lower case, are left out. */
static const tv_value *undeclared(const tv_cxx_scope *scope, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    const tv_node *left = name->left;
    bool nested = left && left->kind == TV_NODE_NAME && left->text[0] <= 'Z';
    const char *text = name->text;
    if (nested)
        text = tv_format(cx, "%s::%s", tv_value_text(cx, undeclared(scope, left)), text);
    return tv_value_type(cx, (tv_type){text, tv_template_arguments(scope, name->items, false)});
}

static const tv_value *op_argument(const tv_cxx_scope *scope, const tv_node *node)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (node->kind != TV_NODE_NAME || tv_is_builtin(scope->unit->reader, node->text))
        return argument(scope, node);
    tv_entity entity = tv_look_up(scope, node);
    const tv_value *value = tv_found(entity) ? tv_entity_value(scope, entity, node) : NULL;
    tv_recover(cx);
    return value ? value : undeclared(scope, node);
}

tv_values tv_template_arguments(const tv_cxx_scope *scope, tv_nodes nodes, bool of_trait)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    TV_LIST(const tv_value *) all = {0};
    for (size_t i = 0; i < nodes.count && !tv_failed(cx); i++) {
        const tv_node *node = nodes.at[i];
        bool spreads = is_expansion(node);
        const tv_value *value =
            of_trait && !i && !spreads ? op_argument(scope, node) : argument(scope, node);
        tv_values some =
            spreads && value && value->kind == TV_VALUE_LIST ? value->list : (tv_values){&value, 1};
        for (size_t k = 0; value && k < some.count; k++)
            TV_PUSH(cx, &all, some.at[k]);
    }
    return (tv_values){all.at, all.count};
}

void tv_bind_parameters(tv_instance *instance, tv_span at)
{
    tv_ctx *cx = instance->unit->reader->cx;
    tv_parameters parameters = tv_parameters_of(instance->primary);
    tv_values given = instance->arguments;
    tv_instance frame = *instance;
    frame.decl = instance->primary;
    frame.bound = TV_ARRAY(cx, const tv_value *, parameters.count);
    size_t count = 0;
    for (size_t i = 0; i < parameters.count && !tv_failed(cx); i++) {
        tv_parameter p = parameters.at[i];
        if (p.pack && i + 1 < parameters.count)
            tv_fail_at(cx, at, "the pack of %s is not its last parameter", instance->name);
        if (p.pack) {
            size_t left = i < given.count ? given.count - i : 0;
            frame.bound[i] = tv_value_list(cx, (tv_values){left ? given.at + i : NULL, left});
            count += left;
            continue;
        }
        tv_cxx_scope scope = tv_cxx_scope_of(frame.decl, &frame);
        if (i >= given.count && !p.default_value.count)
            tv_fail_at(cx, at, "%s needs an argument for %s", instance->name, p.name);
        else if (i >= given.count)
            frame.bound[i] =
                argument(&scope, tv_parse(cx, p.default_value.at, p.default_value.count, TV_CXX));
        else
            frame.bound[i] = given.at[i];
        count++;
    }
    if (count < given.count)
        tv_fail_at(cx, at, "%s is given too many arguments", instance->name);
    instance->bound = frame.bound;
    if (count > given.count)
        instance->arguments = (tv_values){frame.bound, count};
}
