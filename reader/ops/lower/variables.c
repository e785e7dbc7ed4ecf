/* Names in a body: its own variables, and the constants that the header's evaluator knows. */
#include "reader/ops/lower/lower.h"

/* --- Variables --- */

tv_variable *tv_variable_named(tv_body *body, const tv_token *name)
{
    tv_c_frame *frame = &body->frame;
    tv_variable *all = body->variables.at;
    for (size_t i = body->variables.count; i-- > frame->first_local;)
        if (tv_same_token(&all[i].name, name))
            return &all[i];

    /* An MMA has hundreds of parameters, and names them in order. */
    size_t count = frame->first_local - frame->first_variable;
    for (size_t tried = 0, k = frame->last_found; tried < count; tried++, k++) {
        k = k < count ? k : 0;
        if (tv_same_token(&all[frame->first_variable + k].name, name)) {
            frame->last_found = k;
            return &all[frame->first_variable + k];
        }
    }
    return NULL;
}

void tv_add_variable(tv_body *body, tv_variable variable)
{
    variable.name.text = variable.name.length ? variable.name.text : "";
    TV_PUSH(body->scratch, &body->variables, variable);
}

/* --- Qualified names --- */

/* The index after the `>` that closes the `<` at `open`; or `open`, if that compares. */
static size_t after_template_arguments(tv_run tokens, size_t open)
{
    for (size_t i = open, depth = 0; tv_run_is(tokens, open, "<") && i < tokens.count;) {
        char c = tv_punctuator(&tokens.at[i]);
        if (c == ')' || c == ']' || c == '}' || tv_run_among(tokens, i, "; ? ||"))
            break;
        depth = depth + (c == '<') - (c == '>');
        i = c == '(' || c == '[' || c == '{' ? tv_run_skip(tokens, i) : i + 1;
        if (!depth)
            return i;
    }
    return open;
}

size_t tv_name_length(tv_run tokens)
{
    size_t end = 0;
    for (size_t i = tv_run_is(tokens, 0, "::"); tv_run_is_name(tokens, i);) {
        end = after_template_arguments(tokens, i + 1);
        if (!tv_run_is(tokens, end, "::"))
            break;
        i = end + 1 + tv_run_is(tokens, end + 1, "template");
    }
    return end;
}

/* --- Constants --- */

static const tv_value *static_value_of(tv_body *body, const tv_variable *v)
{
    const tv_c_type *type = v->expression.type;
    if (v->kind == TV_NAMES_TYPE && !type->value && type->name && type->bytes)
        return tv_value_type(body->cx, (tv_type){type->name, .bits = 8 * type->bytes});
    if (v->kind == TV_NAMES_TYPE)
        return type->value;
    if (v->kind != TV_NAMES_EXPRESSION || !tv_c_is_integer(type))
        return NULL;
    tv_body_value value = tv_rvalue(body, v->expression).value;
    return value.kind == TV_BODY_CONSTANT && (value.number >= 0 || type->kind == TV_C_SIGNED)
               ? tv_value_int(body->cx, tv_int_of(value.number))
               : NULL;
}

tv_cxx_scope tv_scope_for(tv_body *body, tv_run tokens)
{
    tv_cxx_scope scope = body->scope;
    for (size_t i = 0; i < tokens.count && tv_spend(body->cx, 1); i++) {
        const tv_variable *v =
            tv_run_is_name(tokens, i) ? tv_variable_named(body, &tokens.at[i]) : NULL;
        if (v)
            scope.locals = TV_MAKE(body->cx, tv_local, tv_token_text(body->cx, &v->name),
                                   static_value_of(body, v), scope.locals);
    }
    return scope;
}

/* The evaluator keeps the text of what it is given, except of a name on its own. */
static const tv_node *parsed(tv_body *body, tv_run tokens)
{
    if (tokens.count == 1 && tv_run_is_name(tokens, 0))
        return TV_MAKE(body->scratch, tv_node, TV_NODE_NAME, tokens.at->at,
                       tv_token_text(body->scratch, tokens.at));
    return tokens.count ? tv_parse(body->cx, tokens.at, tokens.count, TV_CXX) : NULL;
}

const tv_value *tv_static_value(tv_body *body, tv_run tokens)
{
    tv_cxx_scope scope = tv_scope_for(body, tokens);
    const tv_value *value = tv_evaluate_at(&scope, parsed(body, tokens), false);
    bool known = !tv_failed(body->cx);
    tv_recover(body->cx);
    return known ? value : NULL;
}

tv_c_expression tv_constant_from(tv_body *body, const tv_value *value, const tv_c_type *type)
{
    tv_int number = tv_as_int(body->cx, value);
    if (!tv_int_fits(number))
        return tv_not_followed(body, "uses a constant of more than 63 bits");
    if (type && tv_c_is_integer(type))
        return tv_integer(type, number.word);
    if (value->kind == TV_VALUE_ANSWER)
        return tv_integer(&tv_c_bool, number.word);
    bool is_unsigned = value->tuple->spelling == TV_UNSIGNED;
    if (number.word >= INT32_MIN && number.word <= INT32_MAX && !is_unsigned)
        return tv_integer(&tv_c_int, number.word);
    return tv_integer(number.word >= 0 && number.word <= UINT32_MAX ? &tv_c_unsigned : &tv_c_int64,
                      number.word);
}

/* The declared type of a constant. It decides what `~` and `>>` do with it. */
static const tv_c_type *declared_type(tv_body *body, tv_run name)
{
    tv_cxx_scope scope = tv_scope_for(body, name);
    const tv_node *node = parsed(body, name);
    tv_entity entity =
        node && node->kind == TV_NODE_NAME ? tv_look_up(&scope, node) : (tv_entity){0};
    tv_recover(body->cx);
    if (!entity.decl || entity.decl->kind != TV_DECL_CONSTANT || entity.decl->templated)
        return NULL;
    tv_cxx_scope outside = body->scope;
    tv_c_frame frame = body->frame;
    tv_run type = entity.decl->type;
    body->scope = tv_cxx_scope_of(entity.decl, entity.in);
    body->frame.first_variable = body->frame.first_local = body->variables.count;
    const tv_c_type *declared = tv_take_specifiers(body, &type).type;
    body->scope = outside;
    body->frame = frame;
    return declared;
}

tv_c_expression tv_named_constant(tv_body *body, tv_run name)
{
    const tv_value *value = tv_static_value(body, name);
    if (!tv_is_number(value))
        return tv_not_followed(body, "uses `%s`, which is no constant that is known",
                               tv_run_text(body->scratch, name));
    return tv_constant_from(body, value, declared_type(body, name));
}
