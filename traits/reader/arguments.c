/* Template arguments: their values, and the parameters that they bind. */
#include "traits/reader/meaning.h"

/* --- Faults --- */

static void put_fault(tv_text *out, const void *object)
{
    (void)object;
    tv_put(out, "?");
}

static const tv_class fault_class = {"an argument that cannot be evaluated", put_fault};

static const tv_value *fault(tv_ctx *cx)
{
    tv_diagnostic error = tv_take_error(cx);
    return tv_value_object(cx, &fault_class, tv_duplicate(cx, &error, sizeof error));
}

bool tv_has_fault(const tv_value *value)
{
    tv_values inner = {0};
    if (value && (value->kind == TV_VALUE_TYPE || value->kind == TV_VALUE_LIST))
        inner = value->kind == TV_VALUE_TYPE ? value->type.arguments : value->list;
    for (size_t i = 0; i < inner.count; i++)
        if (tv_object_if(inner.at[i], &fault_class))
            return true;
    return !value || tv_object_if(value, &fault_class);
}

const tv_value *tv_unless_fault(tv_ctx *cx, const tv_value *value)
{
    const tv_diagnostic *error = tv_object_if(value, &fault_class);
    for (size_t i = 0; value && value->kind == TV_VALUE_LIST && i < value->list.count && !error;
         i++)
        error = tv_object_if(value->list.at[i], &fault_class);
    return error ? tv_raise(cx, error->status, error->at, "%s", error->message) : value;
}

void tv_raise_fault(tv_ctx *cx, const tv_value *value)
{
    if (tv_unless_fault(cx, value) && value->kind == TV_VALUE_TYPE)
        for (size_t i = 0; i < value->type.arguments.count; i++)
            tv_unless_fault(cx, value->type.arguments.at[i]);
}

/* --- Arguments --- */

tv_nodes tv_argument_nodes(tv_ctx *cx, tv_run tokens)
{
    tv_tokens all = {0};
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

static const tv_value *argument(const tv_place *place, const tv_node *node)
{
    tv_ctx *cx = tv_place_ctx(place);
    const tv_value *value = tv_evaluate_at(place, node, true);
    if (value && value->kind == TV_VALUE_ANSWER)
        value = tv_value_int(cx, tv_as_int(cx, value));
    if (value && value->kind == TV_VALUE_WORD)
        tv_fail_at(cx, node->at, "unknown name '%s'", value->string);
    return cx->status == TV_INVALID ? fault(cx) : value;
}

/* An op from a header that is missing. Namespaces, which are lower case, are left out. */
static const tv_value *undeclared(const tv_place *place, const tv_node *name)
{
    tv_ctx *cx = tv_place_ctx(place);
    const tv_node *left = name->left;
    bool nested = left && left->kind == TV_NODE_NAME && left->text[0] <= 'Z';
    const char *text = name->text;
    if (nested)
        text = tv_format(cx, "%s::%s", tv_value_text(cx, undeclared(place, left)), text);
    return tv_value_type(cx, (tv_type){text, tv_arguments(place, name->items, false)});
}

static const tv_value *op_argument(const tv_place *place, const tv_node *node)
{
    tv_ctx *cx = tv_place_ctx(place);
    if (node->kind != TV_NODE_NAME || tv_is_builtin(place->unit->reader, node->text))
        return argument(place, node);
    tv_entity entity = tv_look_up(place, node);
    const tv_value *value =
        entity.decl || entity.value ? tv_entity_value(place, entity, node) : NULL;
    if (cx->status == TV_INVALID)
        tv_clear_error(cx);
    return value ? value : undeclared(place, node);
}

tv_values tv_arguments(const tv_place *place, tv_nodes nodes, bool of_trait)
{
    tv_ctx *cx = tv_place_ctx(place);
    TV_LIST(const tv_value *) all = {0};
    for (size_t i = 0; i < nodes.count && !tv_failed(cx); i++) {
        const tv_node *node = nodes.at[i];
        bool spreads = node->kind == TV_NODE_UNARY && tv_equal(node->text, "...");
        const tv_value *value = of_trait && !i && !spreads
                                    ? op_argument(place, node)
                                    : argument(place, spreads ? node->left : node);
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
        if (p.pack) {
            size_t left = i < given.count ? given.count - i : 0;
            frame.bound[i] = tv_value_list(cx, (tv_values){left ? given.at + i : NULL, left});
            count += left;
            continue;
        }
        tv_place place = tv_place_of(frame.decl, &frame);
        if (i >= given.count && !p.fallback.count)
            tv_fail_at(cx, at, "%s needs an argument for %s", instance->name, p.name);
        else if (i >= given.count)
            frame.bound[i] =
                argument(&place, tv_parse(cx, p.fallback.at, p.fallback.count, TV_CXX));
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
