/* Whether copy() is one instruction. Real bodies stand under macros that only a device compiler
 * defines, so every path through their #ifs is read. Paths that only trap are ignored, and the rest
 * must agree. */
#include "reader/ops/op_readers.h"

#define MAX_PATHS 64
#define MAX_OPERANDS 129 /* an address and 128 registers: the most that any model takes */
#define MAX_BODY 20000   /* bytes */

tv_instruction tv_no_model(tv_body *body, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!body->why)
        body->why = tv_vformat(body->cx, format, args);
    va_end(args);
    return (tv_instruction){0};
}

/* --- Statements --- */

/* Whether `s` is an asm with no operands but perhaps a clobber, and has just this text. */
static bool is_bare_asm(tv_run s, const char *text)
{
    size_t open = tv_run_find(s, "("), length = strlen(text);
    if (!tv_token_among(s.at, "asm __asm__") || open + 2 >= s.count ||
        tv_run_skip(s, open) != s.count)
        return false;
    const char *written = s.at[open + 1].text;
    return s.at[open + 1].kind == TV_TOKEN_STRING && s.at[open + 2].kind != TV_TOKEN_STRING &&
           !tv_run_has(tv_run_inside(s, open), "(") && tv_starts_with(written + 1, text) &&
           (written[length + 1] == '"' || tv_starts_with(written + length + 1, "\\n\""));
}

static bool traps(tv_ctx *cx, tv_run s)
{
    if (tv_token_among(s.at, "assert static_assert CUTLASS_ASSERT") && s.count > 3)
        return tv_token_among(&s.at[2], "0 false") && tv_token_among(&s.at[3], "&& , )");
    if (tv_token_among(s.at, "asm __asm__") && s.count <= 5 &&
        s.at[s.count - 2].kind == TV_TOKEN_STRING)
        return tv_starts_with(s.at[s.count - 2].text, "\"trap;") ||
               tv_starts_with(s.at[s.count - 2].text, "\"brkpt;");
    /* CUTE_INVALID_CONTROL_PATH, under any port's prefix. */
    const char *name = tv_token_text(cx, s.at);
    if (tv_ends_with(name, "_INVALID_CONTROL_PATH") || tv_ends_with(name, "_RUNTIME_ASSERT") ||
        tv_ends_with(name, "_NOT_IMPLEMENTED"))
        return !tv_run_is_name(s, 2) || tv_run_is(s, 2, "false"); /* otherwise it has a condition */
    return tv_token_among(s.at, "__trap __builtin_trap __builtin_unreachable __brkpt abort throw");
}

/* `auto &name = *reinterpret_cast<T *>(other)` moves nothing by itself. */
static bool is_view(tv_run s)
{
    size_t open = tv_run_is(s, 5, "reinterpret_cast") ? tv_run_skip(s, 6) : s.count;
    return tv_run_is(s, 0, "auto") && tv_run_is(s, 1, "&") && tv_run_is(s, 3, "=") &&
           tv_run_is(s, 4, "*") && open + 3 == s.count && tv_run_is_name(s, open + 1);
}

static bool names_destination(const tv_body *body, tv_run s)
{
    for (size_t i = 0; i < s.count; i++) {
        const tv_variable *v = tv_variable_named(body, &s.at[i]);
        if (v && v->value.kind == TV_BODY_PARAMETER && body->variables.at[v->value.number].writable)
            return true;
    }
    return false;
}

static bool has_no_effect(const tv_body *body, tv_run s)
{
    if (is_view(s) || (tv_run_is(s, 0, "using") && tv_run_is(s, 1, "namespace")))
        return true;
    if (tv_token_among(s.at, "static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V"))
        return true;
    TV_EACH_OP_READER (row)
        for (const char *const *text = row->asm_without_effect; text && *text; text++)
            if (is_bare_asm(s, *text))
                return true;
    if (tv_token_among(s.at, "assert CUTLASS_UNUSED __syncwarp"))
        return tv_run_skip(s, 1) == s.count && !tv_run_has(s, "= ++ --") &&
               (s.count == 4 || !names_destination(body, s) ||
                tv_run_has(s, "__isShared __isGlobal"));
    return s.count == 4 && tv_run_is(s, 0, "(") && tv_run_is(s, 1, "void");
}

static const char *quoted(tv_ctx *cx, tv_run s)
{
    return tv_format(cx, "`%s%s`", tv_run_text(cx, tv_run_part(s, 0, 12)),
                     s.count > 12 ? " ..." : "");
}

static tv_instruction recognise(tv_body *body, tv_run s)
{
    tv_instruction in = {0};
    TV_EACH_OP_READER (row)
        if (row->recognise && !in.family && !body->why)
            in = row->recognise(body, s);
    if (!in.family && !body->why)
        in = tv_recognise_asm(body, s);
    return in.family
               ? in
               : tv_no_model(body, "copy() has a statement with no model: %s", quoted(body->cx, s));
}

/* Whether the condition of this `if constexpr` is known here. Then `*branch` is what it leaves. */
static bool is_constant_branch(tv_body *body, tv_runs before, tv_run s, tv_run *branch)
{
    if (!tv_run_is(s, 0, "if") || !tv_run_is(s, 1, "constexpr"))
        return false;
    tv_run test = tv_run_inside(s, 2);
    for (size_t i = 0; i < before.count; i++) { /* a local may hide the name that it tests */
        size_t equals = tv_run_find(before.at[i], "=");
        if (equals && equals < before.at[i].count &&
            tv_run_has(test, tv_token_text(body->cx, &before.at[i].at[equals - 1])))
            return false;
    }
    *branch = tv_chosen_branch(&body->scope, s);
    bool known = !tv_failed(body->cx);
    tv_recover(body->cx);
    return known;
}

/* The statements that run, without their semicolons. */
static void add_statements(tv_body *body, tv_run code, tv_runs *all)
{
    if (!tv_enter(body->cx))
        return;
    while (code.count && !tv_failed(body->cx)) {
        tv_run s = tv_run_part(code, 0, tv_statement_length(body->cx, code)), branch;
        code = tv_run_from(code, s.count);
        bool ends = tv_run_is(s, s.count - 1, ";");
        if (tv_run_is(s, 0, "{") && !code.count) /* so its locals hide nothing that comes later */
            add_statements(body, tv_run_inside(s, 0), all);
        else if (!code.count && is_constant_branch(body, *all, s, &branch))
            add_statements(body, branch, all);
        else if (s.count > ends)
            TV_PUSH(body->cx, all, tv_run_part(s, 0, s.count - ends));
    }
    tv_leave(body->cx);
}

/* The instruction of one path. `*trapped` is set instead if it ends in a trap. */
static tv_instruction read_path(tv_body *body, tv_run tokens, bool *trapped)
{
    tv_runs statements = {0};
    add_statements(body, tokens, &statements);
    if (statements.count && statements.at[statements.count - 1].count == 1 &&
        tv_run_is(statements.at[statements.count - 1], 0, "return"))
        statements.count--;
    for (size_t i = 0; i < statements.count && !*trapped; i++) {
        *trapped = traps(body->cx, statements.at[i]);
        if (tv_run_has(statements.at[i], "return goto"))
            break;
    }
    tv_instruction result = {0};
    body->variables.count = body->parameter_count;
    for (size_t i = 0; i < statements.count && !body->why && !*trapped; i++) {
        tv_run s = statements.at[i];
        if (tv_token_among(s.at, "if for while do switch goto return CUTE_UNROLL"))
            return tv_no_model(body, "copy() has a condition or a loop");
        if (has_no_effect(body, s) || tv_follow_local(body, s))
            continue;
        if (result.family)
            return tv_no_model(body, "copy() does more after its instruction: %s",
                               quoted(body->cx, s));
        result = recognise(body, s);
    }
    return result;
}

/* --- Paths through the #ifs --- */

/* One pass over the body. Each #if that is met takes the branch that `choices` gives it. */
typedef struct {
    tv_body *body;
    size_t choices[MAX_PATHS], counts[MAX_PATHS], met;
    bool unreachable;        /* it enters `#if 0`, or meets #error */
    bool takes_missing_else; /* it takes an #else that is not there */
} path_walk;

/* The branch of this group that the path takes; the #endif if it takes none. */
static tv_directive *choose_branch(path_walk *w, tv_directive *branch)
{
    size_t slot = w->met++, count = 0;
    tv_directive *chosen = NULL;
    bool closed = false; /* by a branch that is always taken */
    for (; tv_opens_branch(branch); branch = branch->next, count++) {
        if (count == w->choices[slot]) {
            chosen = branch;
            w->unreachable |= closed || branch->never;
        }
        closed |= branch->always;
    }
    w->counts[slot] = count + !closed;
    w->takes_missing_else |= !chosen;
    return chosen ? chosen : branch;
}

/* The tokens of the body along the current path. They overwrite the reader's scratch space. */
static tv_run tokens_of_path(path_walk *w, const tv_decl *function)
{
    tv_tokens *tokens = &function->unit->reader->scratch;
    tv_cursor cursor = tv_cursor_in(function->body, function->directives);
    size_t depth = 0; /* of the branches that were entered */
    tokens->count = 0;
    for (tv_token t; !w->body->why && (t = tv_cursor_next(&cursor)).kind != TV_TOKEN_END;) {
        tv_directive *d = t.kind == TV_TOKEN_DIRECTIVE ? tv_cursor_directive(&cursor) : NULL;
        if (!d) {
            TV_PUSH(w->body->cx, tokens, t);
        } else if (d->kind == TV_DIRECTIVE_IF && w->met == MAX_PATHS) {
            tv_no_model(w->body, "copy() has too many #if branches");
        } else if (d->kind == TV_DIRECTIVE_IF) {
            d = choose_branch(w, d);
            depth += tv_opens_branch(d);
            tv_cursor_jump(&cursor, d);
        } else if (d->previous && depth) {
            depth--;
            tv_cursor_jump(&cursor, tv_end_of_group(d));
        } else if (d->kind == TV_DIRECTIVE_ERROR) {
            w->unreachable = true;
        } else if (d->kind != TV_DIRECTIVE_PRAGMA) {
            tv_no_model(w->body, "copy() has a directive that may change its meaning");
        }
    }
    return tv_run_of(tokens);
}

/* Steps `choices` to the next path. False after the last. */
static bool next_path(path_walk *w)
{
    while (w->met && ++w->choices[w->met - 1] >= w->counts[w->met - 1])
        w->choices[--w->met] = 0;
    bool more = w->met > 0;
    w->met = 0;
    w->unreachable = w->takes_missing_else = false;
    return more;
}

static bool has_macro(const tv_decl *function, tv_run tokens)
{
    for (size_t i = 0; i < tokens.count; i++)
        if (tv_run_is_name(tokens, i) &&
            tv_unit_macro(function->unit, &tokens.at[i], function->order))
            return true;
    return false;
}

static tv_instruction read_paths(tv_body *body, const tv_decl *function)
{
    path_walk w = {body};
    tv_instruction agreed = {0};
    size_t paths = 0;
    if (function->body.length > MAX_BODY)
        return tv_no_model(body, "copy() is far longer than one instruction");
    do {
        tv_run tokens = function->value.count ? function->value : tokens_of_path(&w, function);
        if (++paths > MAX_PATHS)
            return tv_no_model(body, "copy() has too many #if branches");
        if (w.unreachable)
            continue;
        const tv_inactive_definition *inactive = NULL;
        if (function->value.count) { /* a macro wrote the body, which has the span of its call */
            tv_run call = tv_run_lex_span(body->cx, function->body, &(tv_tokens){0});
            inactive = tv_inactive_macro(function->unit, call);
        } else if (has_macro(function, tokens)) {
            inactive = tv_inactive_macro(function->unit, tokens);
            tokens = tv_unit_expand(function->unit, tokens, function->order, false);
        }
        bool trapped = false;
        tv_instruction in = read_path(body, tokens, &trapped);
        if (trapped || (!in.family && w.takes_missing_else))
            continue;
        if (inactive)
            return tv_no_model(body, "%s", tv_describe_inactive(function->unit, inactive));
        if (!in.family)
            return tv_no_model(body, "copy() does nothing%s", w.met ? " in one #if branch" : "");
        if (agreed.family && !tv_instruction_equal(agreed, in))
            return tv_no_model(body, "the #if branches of copy() disagree: %s and %s",
                               tv_instruction_text(body->cx, agreed),
                               tv_instruction_text(body->cx, in));
        agreed = in;
    } while (!body->why && !tv_failed(body->cx) && next_path(&w));
    return agreed.family ? agreed : tv_no_model(body, "copy() only traps");
}

/* --- Parameters --- */

static void read_parameter(tv_body *body, tv_run tokens, const tv_registers *side)
{
    tokens = tv_run_part(tokens, 0, tv_run_find(tokens, "="));
    tv_variable v = {.name.text = "", .value = {TV_BODY_PARAMETER, (int64_t)body->variables.count}};
    if (tokens.count > 1 && tv_run_is_name(tokens, tokens.count - 1))
        v.name = tokens.at[--tokens.count];
    v.by_reference = tv_run_has(tokens, "&");
    v.writable = v.by_reference && !tv_run_has(tokens, "const");
    while (tokens.count > 1 &&
           tv_token_among(&tokens.at[tokens.count - 1], "& const volatile __restrict__"))
        tokens.count--;
    if (side && tokens.count)
        v.type = body->variables.count && tv_run_equal(tokens, body->last_type)
                     ? body->variables.at[body->variables.count - 1].type
                     : tv_evaluate_run(&body->scope, tokens);
    body->last_type = tokens;
    tv_recover(body->cx);
    if (side && tv_type_bits(v.type) != side->bits)
        tv_no_model(body, "parameter %zu of copy() is not of its register's type",
                    body->variables.count + 1);
    body->read_only |= side == &body->op->dst && !v.writable;
    TV_PUSH(body->cx, &body->variables, v);
}

static void read_parameters(tv_body *body, tv_entity copy)
{
    const tv_op *op = body->op;
    tv_runs all = tv_run_split(body->cx, copy.decl->type, ",");
    size_t sources = (size_t)op->src.count, registers = sources + (size_t)op->dst.count;
    if (tv_builtin_in(copy).family)
        sources = registers = 0;
    else if (!op->src.known || !op->dst.known)
        tv_no_model(body, "the op's SRegisters and DRegisters are not known");
    else if (all.count < registers || all.count > registers + 1)
        tv_no_model(body, "copy() has %zu parameters for %zu registers", all.count, registers);
    else if (registers > MAX_OPERANDS)
        tv_no_model(body, "no instruction with a model has %zu operands", registers);
    for (size_t i = 0; i < all.count && !body->why; i++)
        read_parameter(body, all.at[i], i < sources ? &op->src : i < registers ? &op->dst : NULL);
    body->parameter_count = body->variables.count;
}

void tv_read_body(tv_op *op, tv_entity copy)
{
    tv_body body = {copy.decl->unit->reader->cx, op, tv_cxx_scope_of(copy.decl, copy.in)};
    body.scope.order = TV_LATEST; /* a body sees the whole of its class */
    if (copy.decl->error)
        tv_no_model(&body, "%s", copy.decl->error);
    read_parameters(&body, copy);
    tv_instruction in = body.why ? (tv_instruction){0} : read_paths(&body, copy.decl);
    if (body.read_only && tv_signature_of(in).dst.addressing != TV_BLOCK_ADDRESS)
        body.why = "copy() cannot write to its destination, which may be an address";
    op->why = body.why;
    op->basis = body.why || tv_failed(body.cx) ? TV_BASIS_NONE : TV_BASIS_BODY;
    op->instruction = in;
}
