/* Calls of the functions that a header defines, which are inlined. Among overloads, only a choice
 * that is beyond doubt is made: one alone fits the arguments, or one alone fits them exactly. */
#include "reader/ops/lower/lower.h"
#include "reader/text/preprocess.h"

#define MAX_CALLS 32 /* under way */

/* --- Signatures --- */

/* Specifier macros, such as CUTE_HOST_DEVICE, come before the type. */
static tv_run without_macros(tv_body *body, tv_run result)
{
    tv_tokens kept = {0};
    for (size_t i = 0; i < result.count; i++)
        if (!tv_token_is_all_caps(&result.at[i]) || !tv_run_is_name(result, i + 1) ||
            tv_run_is(result, i + 1, "const"))
            TV_PUSH(body->scratch, &kept, result.at[i]);
    return tv_run_of(&kept);
}

tv_c_signature tv_signature_in(tv_body *body, const tv_decl *function)
{
    tv_run all = function->declarator;
    if (!all.count)
        all = tv_run_lex_span(body->scratch, function->whole, &(tv_tokens){0});
    tv_declarator d = tv_declarator_of(function->unit, function->owner, all);
    size_t name = 0;
    while (name < d.rest.count &&
           !(tv_run_is(d.rest, name, function->name) && tv_run_among(d.rest, name + 1, "( <")))
        name++;
    tv_c_signature s = {d.head, tv_run_part(d.rest, 0, name),
                        .is_specialization = d.has_head && !d.head.count};
    size_t open = name + 1;
    if (tv_run_is(d.rest, open, "<")) {
        s.specialized = tv_run_inside(d.rest, open);
        open += s.specialized.count + 2;
    }
    tv_run inside = tv_run_inside(d.rest, open),
           after = tv_run_from(d.rest, open + inside.count + 2);
    while (tv_run_is(s.result, s.result.count - 1, "::")) /* it is defined outside its class */
        s.result = tv_run_part(s.result, 0, s.result.count > 2 ? s.result.count - 2 : 0);
    if (tv_run_has(after, "->"))
        s.result = tv_run_from(after, tv_run_find(after, "->") + 1);
    if (inside.count != 1 || !tv_run_is(inside, 0, "void"))
        s.parameters = tv_run_split(body->scratch, inside, ",");
    if (function->error)
        tv_no_model(body, "%s", function->error);
    else if (!tv_run_is(d.rest, open, "(") || tv_run_has(after, "requires"))
        tv_no_model(body, "the declaration of %s() is not understood", function->name);
    return s;
}

static tv_variable template_variable(tv_body *body, tv_parameter p, const tv_value *value)
{
    tv_variable v = {{p.name, .length = (uint32_t)strlen(p.name)}};
    if (!value && p.default_value.count && p.type.count)
        value = tv_static_value(body, p.default_value);
    if (!p.type.count) {
        v.kind = TV_NAMES_TYPE;
        v.expression.type = value && !p.pack
                                ? tv_c_type_of(body, value)
                                : TV_MAKE(body->scratch, tv_c_type, TV_C_AUTO, .name = p.name,
                                          .deduces = p.pack ? 0 : body->variables.count + 1);
    } else if (tv_is_number(value) && !p.pack) {
        v.expression = tv_constant_from(body, value, tv_take_specifiers(body, &p.type).type);
    } else {
        v.kind = TV_NAMES_UNKNOWN;
    }
    return v;
}

void tv_enter_function(tv_body *body, tv_entity function, tv_c_signature signature, tv_values given)
{
    size_t first = body->variables.count;
    body->scope = tv_cxx_scope_of(function.decl, function.in);
    body->scope.order = function.in ? TV_LATEST : function.decl->order + 1; /* it sees its class */
    body->frame = (tv_c_frame){first, first, .guard = body->guard, .result = {&tv_c_void},
                               .result_type = without_macros(body, signature.result)};
    tv_parameters head =
        signature.head.count
            ? tv_parameters_of(&(tv_decl){
                  .unit = function.decl->unit, .templated = true, .head = signature.head})
            : (tv_parameters){0};
    for (size_t i = 0; i < head.count && tv_follows(body); i++)
        tv_add_variable(body,
                        template_variable(body, head.at[i], i < given.count ? given.at[i] : NULL));
}

/* --- Choosing among overloads --- */

typedef struct {
    tv_c_expressions arguments;
    tv_values given; /* template arguments */
    tv_instance *in;
} call;

typedef enum { NO_FIT, FITS, FITS_EXACTLY, IS_SPECIALIZED } fit;

static fit fit_of_argument(tv_body *body, tv_c_declarator d, tv_c_expression argument)
{
    const tv_c_type *type = tv_deduce_type(body, d, argument.type), *given = argument.type;
    if (given->kind == TV_C_ARRAY && !d.is_reference)
        given = tv_c_pointer_to(body, given->element);
    if (type == given || tv_c_same_type(type, given))
        return FITS_EXACTLY;
    bool both_known = type->bytes && given->bytes;
    if (both_known && d.is_reference && !d.is_const)
        return NO_FIT;
    if (both_known && (type->kind == TV_C_POINTER) != (given->kind == TV_C_POINTER))
        return type->kind == TV_C_BOOL || tv_body_is(argument.value, 0) ? FITS : NO_FIT;
    return FITS;
}

/* Takes the parameters of the frame's function. With `binds` they become its variables. */
static fit take_parameters(tv_body *body, tv_c_signature s, tv_c_expressions arguments, bool binds)
{
    fit worst = FITS_EXACTLY;
    size_t next = 0;
    for (size_t i = 0; i < s.parameters.count && worst && tv_follows(body); i++) {
        tv_run tokens = s.parameters.at[i];
        tv_c_declarator d = tv_take_declaration(body, &tokens);
        tv_variable v = {d.name, d.is_pack ? TV_NAMES_PACK : TV_NAMES_EXPRESSION};
        bool has_default = tv_run_take(&tokens, "=");
        if (tokens.count && !has_default)
            tv_unexpected(body, tokens);
        if (next == arguments.count && !d.is_pack && !has_default)
            return NO_FIT;
        if (next == arguments.count && !d.is_pack && binds)
            v.expression = tv_bind(body, d, tv_whole_expression(body, tokens));
        for (size_t end = d.is_pack ? arguments.count : next + 1;
             next < end && next < arguments.count; next++) {
            fit own = fit_of_argument(body, d, arguments.at[next]);
            worst = own < worst ? own : worst;
            v.expression = binds ? tv_bind(body, d, arguments.at[next]) : arguments.at[next];
            if (d.is_pack)
                TV_PUSH(body->scratch, &v.pack, v.expression);
        }
        if (binds)
            tv_add_variable(body, v);
    }
    return next < arguments.count ? NO_FIT : worst;
}

static bool is_specialized_for(tv_body *body, tv_c_signature s, tv_values given)
{
    tv_values own =
        tv_template_arguments(&body->scope, tv_argument_nodes(body->cx, s.specialized), false);
    if (own.count != given.count || !own.count)
        tv_not_followed(body, "calls a specialized template without naming all its arguments");
    size_t same = 0;
    while (tv_follows(body) && same < own.count && tv_value_equal(own.at[same], given.at[same]))
        same++;
    return same == own.count;
}

/* Lowers the call if `result` is given, and otherwise only finds how well the function fits. */
static fit try_function(tv_body *body, tv_decl *function, const call *c, tv_c_expression *result)
{
    tv_cxx_scope scope = body->scope;
    tv_c_frame frame = body->frame;
    size_t variables = body->variables.count;
    tv_c_signature s = tv_signature_in(body, function);
    tv_enter_function(body, (tv_entity){function, c->in}, s, c->given);
    bool eligible = s.is_specialization ? is_specialized_for(body, s, c->given)
                                        : s.head.count || !c->given.count;
    fit found = eligible ? take_parameters(body, s, c->arguments, result) : NO_FIT;
    if (result) {
        body->calls++;
        tv_lower_function(body, function);
        body->calls--;
        *result = body->frame.result;
    }
    body->scope = scope;
    body->frame = frame;
    body->variables.count = variables;
    return found && s.is_specialization ? IS_SPECIALIZED : found;
}

/* Whether a macro that nothing has set may give a device compiler another definition. */
static bool may_be_replaced(tv_body *body, const tv_decl *function)
{
    const tv_directive *next = function->directives;
    tv_directive *branch = !next ? NULL : next->previous ? next->previous : next->parent;
    for (; branch; branch = branch->previous ? branch->previous : branch->parent)
        if (tv_condition_is_undetermined(function->unit, tv_directive_operand(body->cx, branch)))
            return true;
    const tv_unit *root = function->unit->reader->root;
    return root && root != function->unit && tv_declared(root, function->owner, function->name);
}

static tv_decl *choose_overload(tv_body *body, tv_decl *last, const call *c)
{
    tv_decl *best = NULL;
    size_t defined[IS_SPECIALIZED + 1] = {0}, declared[IS_SPECIALIZED + 1] = {0};
    fit best_fit = NO_FIT;
    for (tv_decl *d = last; d && d->kind == TV_DECL_FUNCTION && tv_body_enter(body);
         d = d->earlier, body->depth--) {
        fit own = try_function(body, d, c, NULL);
        (d->defined ? defined : declared)[own]++;
        if (own > best_fit || (own == best_fit && d->defined))
            best = d;
        best_fit = own > best_fit ? own : best_fit;
    }
    const char *error = !best_fit        ? "whose parameters do not fit"
                        : !best->defined ? "which is only declared"
                        : defined[best_fit] > 1 || declared[best_fit] > 1 ? "which is overloaded"
                        : body->calls >= MAX_CALLS                        ? "which nests too deep"
                        : may_be_replaced(body, best)
                            ? "whose definition stands under an #if; set its macro with -D"
                            : NULL;
    if (error)
        tv_not_followed(body, "calls %s(), %s", last->name, error);
    return tv_follows(body) ? best : NULL;
}

bool tv_call_function(tv_body *body, tv_run name, tv_run *tokens, tv_c_expression *result)
{
    tv_ctx *cx = body->cx;
    tv_cxx_scope scope = tv_scope_for(body, name);
    const tv_node *node = tv_parse(cx, name.at, name.count, TV_CXX);
    tv_entity entity =
        node && node->kind == TV_NODE_NAME ? tv_look_up(&scope, node) : (tv_entity){0};
    tv_recover(cx);
    if (!node || !entity.decl || entity.decl->kind != TV_DECL_FUNCTION)
        return false;
    call c = {tv_take_arguments(body, tokens), tv_template_arguments(&scope, node->items, false),
              entity.in};
    const char *may_differ = entity.in ? tv_why_class_may_differ(entity.in) : NULL;
    if (may_differ)
        tv_no_model(body, "%s", may_differ);
    tv_decl *last = tv_declared(entity.decl->unit, entity.decl->owner, entity.decl->name);
    tv_decl *chosen = choose_overload(body, last ? last : entity.decl, &c);
    *result = (tv_c_expression){&tv_c_void};
    if (chosen)
        try_function(body, chosen, &c, result);
    return true;
}

/* --- Lambdas --- */

tv_run tv_take_lambda(tv_run *tokens)
{
    size_t open = 3U + tv_run_is(*tokens, 2, "&"), brace = tv_run_skip(*tokens, open);
    if (!tv_run_is(*tokens, 0, "=") || !tv_run_is(*tokens, 1, "[") ||
        !tv_run_is(*tokens, open - 1, "]") || !tv_run_is(*tokens, open, "("))
        return (tv_run){0};
    while (brace < tokens->count && !tv_run_is(*tokens, brace, "{"))
        brace++;
    tv_run lambda = tv_run_part(*tokens, open, tv_run_skip(*tokens, brace));
    *tokens = tv_run_from(*tokens, open + lambda.count);
    return lambda;
}

/* Its frame starts with the variables that were there when it was defined. */
tv_c_expression tv_call_lambda(tv_body *body, const tv_variable *lambda, tv_run *tokens)
{
    static const tv_token automatic = {"auto", .length = 4, .kind = TV_TOKEN_NAME};
    size_t defined = (size_t)(lambda - body->variables.at);
    tv_run code = lambda->lambda, parameters = tv_run_inside(code, 0), result = {&automatic, 1};
    code = tv_run_from(code, parameters.count + 2);
    if (tv_run_take(&code, "->")) {
        result = tv_run_part(code, 0, tv_run_find(code, "{"));
        code = tv_run_from(code, result.count);
    }
    tv_c_expressions arguments = tv_take_arguments(body, tokens);
    tv_c_frame frame = body->frame;
    size_t first = body->variables.count;
    for (size_t i = frame.first_variable; i < defined && tv_body_enter(body); i++, body->depth--)
        tv_add_variable(body, body->variables.at[i]);
    body->frame = (tv_c_frame){first, first, .guard = body->guard, .result_type = result,
                               .result = {&tv_c_void}};
    tv_c_signature s = {.parameters = tv_run_split(body->scratch, parameters, ",")};
    if (!tv_run_is(code, 0, "{") || !take_parameters(body, s, arguments, true))
        tv_not_followed(body, "calls a lambda in a way that is not followed");
    body->calls++;
    tv_lower_statement(body, code);
    body->calls--;
    tv_c_expression value = body->frame.result;
    body->frame = frame;
    body->variables.count = first;
    return value;
}
