/* C++ statements. A loop is unrolled, so its condition must be constant. */
#include "reader/ops/lower/if_paths.h"
#include "reader/ops/op_readers.h"

/* --- Statements that move nothing --- */

static bool traps(tv_ctx *cx, tv_run s)
{
    if (tv_token_among(s.at, "assert static_assert CUTLASS_ASSERT") && s.count > 3)
        return tv_token_among(&s.at[2], "0 false") && tv_token_among(&s.at[3], "&& , )");
    if (tv_token_among(s.at, "asm __asm__"))
        return s.count >= 5 && s.count <= 6 && s.at[s.count - 3].kind == TV_TOKEN_STRING &&
               (tv_starts_with(s.at[s.count - 3].text, "\"trap;") ||
                tv_starts_with(s.at[s.count - 3].text, "\"brkpt;"));
    /* CUTE_INVALID_CONTROL_PATH, under any port's prefix. */
    const char *name = tv_token_text(cx, s.at);
    if (tv_ends_with(name, "_INVALID_CONTROL_PATH") || tv_ends_with(name, "_RUNTIME_ASSERT") ||
        tv_ends_with(name, "_NOT_IMPLEMENTED"))
        return !tv_run_is_name(s, 2) || tv_run_is(s, 2, "false"); /* otherwise it has a condition */
    return tv_token_among(s.at, "__trap __builtin_trap __builtin_unreachable __brkpt abort throw");
}

/* An assertion might hide a write in a call, unless it only asks where an address points. */
static bool names_destination(tv_body *body, tv_run s)
{
    for (size_t i = 0; i < s.count; i++) {
        const tv_variable *v = tv_variable_named(body, &s.at[i]);
        if (v && v->expression.is_lvalue && v->expression.value.kind == TV_BODY_ADDRESS &&
            !body->objects.at[v->expression.value.number].is_const &&
            body->objects.at[v->expression.value.number].by_reference)
            return true;
    }
    return false;
}

static bool has_no_effect(tv_body *body, tv_run s)
{
    if (tv_token_among(s.at, "assert CUTLASS_UNUSED"))
        return tv_run_skip(s, 1) == s.count && !tv_run_has(s, "= ++ --") &&
               (s.count == 4 || !names_destination(body, s) ||
                tv_run_has(s, "__isShared __isGlobal"));
    return tv_token_among(s.at, "static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V") ||
           (tv_run_is(s, 0, "using") && tv_run_is(s, 1, "namespace"));
}

/* --- Declarations --- */

static void declare_alias(tv_body *body, tv_run s)
{
    tv_variable v = {s.at[s.count - 1], TV_NAMES_UNKNOWN};
    tv_run type = tv_run_from(s, tv_run_is(s, 2, "=") ? 3 : 1);
    if (tv_run_is(s, 0, "typedef") || tv_run_is(s, 2, "=")) {
        tv_c_declarator d = tv_take_declaration(body, &type);
        v = (tv_variable){d.name.length ? d.name : s.at[1],
                          type.count || d.is_reference ? TV_NAMES_UNKNOWN : TV_NAMES_TYPE,
                          {d.type}};
    }
    tv_add_variable(body, v);
}

static tv_c_expression take_definition(tv_body *body, tv_c_declarator d, tv_run *tokens)
{
    bool assigned = tv_run_take(tokens, "="), listed = tv_run_is(*tokens, 0, "{");
    if (d.is_static && !d.is_const && !d.is_shared)
        return tv_not_followed(body, "has a static variable");
    if (assigned && !listed)
        return tv_bind(body, d, tv_take_expression(body, tokens));
    if (tv_run_is(*tokens, 0, "(")) {
        tv_c_expressions given = tv_take_arguments(body, tokens);
        return given.count == 1 ? tv_bind(body, d, given.at[0]) : tv_unexpected(body, *tokens);
    }
    if (!d.type->bytes || d.is_reference)
        return tv_not_followed(body, "declares `%s`, whose size is not known",
                               tv_token_text(body->scratch, &d.name));
    tv_c_expression object =
        tv_new_object(body, (tv_c_object){d.type, .shared_at = d.is_shared ? d.name.text : NULL});
    if (listed)
        tv_take_initialiser(body, object, tokens);
    return object;
}

static void declare(tv_body *body, tv_run tokens)
{
    tv_c_declarator specifiers = tv_take_specifiers(body, &tokens);
    do {
        tv_c_declarator d = tv_take_declarator(body, specifiers, &tokens);
        tv_variable v = {d.name, .lambda = tv_take_lambda(&tokens)};
        if (v.lambda.count)
            v.kind = TV_NAMES_LAMBDA;
        else
            v.expression =
                d.name.length ? take_definition(body, d, &tokens) : tv_unexpected(body, tokens);
        tv_add_variable(body, v);
    } while (tv_follows(body) && tv_run_take(&tokens, ","));
    if (tokens.count)
        tv_unexpected(body, tokens);
}

/* --- Simple statements --- */

/* Rows know the op's own parameters, so they are not asked about the functions that it calls. */
static bool recognise(tv_body *body, tv_run s)
{
    tv_instruction in = {0};
    TV_EACH_OP_READER (row)
        if (row->recognise && row->kind == body->op->kind && !in.family && !body->calls &&
            tv_follows(body))
            in = row->recognise(body, s);
    if (in.family)
        tv_add_step(body, (tv_step){TV_STEP_RECOGNISED, .instruction = in});
    return in.family || !tv_follows(body);
}

static void lower_jump(tv_body *body, tv_run s)
{
    tv_c_frame *frame = &body->frame;
    bool returns = tv_run_is(s, 0, "return");
    if (!tv_body_same(body->guard, frame->guard) || (returns && frame->in_guarded_loop)) {
        tv_not_followed(body, "has a `%s` under a condition that is not constant",
                        tv_token_text(body->scratch, s.at));
    } else if (returns && s.count > 1) {
        tv_run type = frame->result_type;
        tv_c_declarator d = tv_take_declaration(body, &type);
        tv_c_expression value = tv_whole_expression(body, tv_run_from(s, 1));
        bool is_void = d.type->kind == TV_C_VOID || value.type->kind == TV_C_VOID;
        frame->result = type.count ? tv_unexpected(body, type)
                        : is_void  ? frame->result
                                   : tv_bind(body, d, value);
    }
    frame->flow = returns ? TV_RETURNS : tv_run_is(s, 0, "break") ? TV_BREAKS : TV_CONTINUES;
}

/* Without its semicolon. */
static void lower_simple(tv_body *body, tv_run s)
{
    if (!s.count || has_no_effect(body, s) || recognise(body, s) || tv_lower_asm(body, s))
        return;
    if (tv_token_among(s.at, "return break continue"))
        lower_jump(body, s);
    else if (tv_token_among(s.at, "using typedef"))
        declare_alias(body, s);
    else if (tv_token_among(s.at, "switch goto case default else try union class enum"))
        tv_unexpected(body, s);
    else if (tv_starts_declaration(body, s))
        declare(body, s);
    else
        tv_whole_expression(body, s);
}

/* --- Blocks, conditions and loops --- */

static tv_run take_statement(tv_body *body, tv_run *code)
{
    tv_run s = tv_run_part(*code, 0, tv_statement_length(body->cx, *code));
    *code = tv_run_from(*code, s.count ? s.count : code->count);
    return s;
}

/* A block that ends in a trap is not lowered, since what comes before a trap does not matter. */
static void lower_block(tv_body *body, tv_run code)
{
    size_t variables = body->variables.count;
    for (tv_run rest = code; rest.count && tv_follows(body);) {
        tv_run s = take_statement(body, &rest);
        if (s.count && traps(body->scratch, s) && !tv_body_is(body->guard, 1))
            tv_not_followed(body, "traps under a condition that is not constant");
        body->trapped = s.count && traps(body->scratch, s) && !body->why;
        if (rest.count && tv_run_has(s, "return goto break continue"))
            break;
    }
    while (code.count && !body->frame.flow && tv_follows(body))
        tv_lower_statement(body, take_statement(body, &code));
    body->variables.count = variables;
}

static void lower_branch(tv_body *body, tv_run code, tv_c_expression condition, bool holds)
{
    tv_body_value guard = tv_narrow_guard(body, condition, holds);
    if (!tv_body_is(body->guard, 0))
        lower_block(body, code);
    body->guard = guard;
}

static void lower_if(tv_body *body, tv_run s)
{
    size_t open = 1U + tv_run_is(s, 1, "constexpr");
    tv_run test = tv_run_inside(s, open), rest = tv_run_from(s, open + test.count + 2);
    tv_c_expression condition = tv_convert(body, tv_whole_expression(body, test), &tv_c_bool);
    lower_branch(body, take_statement(body, &rest), condition, true);
    if (tv_run_take(&rest, "else"))
        lower_branch(body, rest, condition, false);
}

static bool loop_goes_on(tv_body *body, tv_run test)
{
    tv_body_value holds = test.count
                              ? tv_convert(body, tv_whole_expression(body, test), &tv_c_bool).value
                              : tv_body_constant(1);
    if (holds.kind != TV_BODY_CONSTANT)
        tv_not_followed(body, "has a loop whose condition is not constant");
    return tv_follows(body) && holds.number;
}

static void lower_loop(tv_body *body, tv_run test, tv_run step, tv_run code, bool tests_first)
{
    tv_c_frame *frame = &body->frame, outside = *frame;
    frame->in_guarded_loop |= !tv_body_same(body->guard, frame->guard);
    frame->guard = body->guard;
    for (; (!tests_first || loop_goes_on(body, test)) && tv_body_enter(body); tests_first = true) {
        body->depth--;
        lower_block(body, code);
        if (frame->flow >= TV_BREAKS)
            break;
        frame->flow = TV_GOES_ON;
        lower_simple(body, step);
    }
    frame->flow = frame->flow == TV_RETURNS ? TV_RETURNS : TV_GOES_ON;
    frame->guard = outside.guard;
    frame->in_guarded_loop = outside.in_guarded_loop;
}

static void lower_for(tv_body *body, tv_run s)
{
    tv_run head = tv_run_inside(s, 1), code = tv_run_from(s, head.count + 3);
    size_t variables = body->variables.count;
    tv_run start = take_statement(body, &head), test = take_statement(body, &head);
    if (!tv_run_is(test, test.count - 1, ";"))
        tv_unexpected(body, s);
    tv_lower_statement(body, start);
    lower_loop(body, tv_run_part(test, 0, test.count - 1), head, code, true);
    body->variables.count = variables;
}

void tv_lower_statement(tv_body *body, tv_run s)
{
    if (!s.count || !tv_body_enter(body))
        return;
    body->work += s.count;
    if (tv_run_is(s, 0, "{")) {
        lower_block(body, tv_run_inside(s, 0));
    } else if (tv_run_is(s, 0, "if")) {
        lower_if(body, s);
    } else if (tv_run_is(s, 0, "for")) {
        lower_for(body, s);
    } else if (tv_run_is(s, 0, "while")) {
        lower_loop(body, tv_run_inside(s, 1), (tv_run){0}, tv_run_from(s, tv_run_skip(s, 1)), true);
    } else if (tv_run_take(&s, "do")) {
        tv_run code = take_statement(body, &s);
        lower_loop(body, tv_run_inside(s, 1), (tv_run){0}, code, false);
    } else {
        lower_simple(body, tv_run_part(s, 0, s.count - tv_run_is(s, s.count - 1, ";")));
    }
    body->depth--;
}

void tv_lower_function(tv_body *body, const tv_decl *function)
{
    body->frame.first_local = body->variables.count;
    if (tv_follows(body))
        tv_lower_statement(body, tv_tokens_on_path(body, function));
}
