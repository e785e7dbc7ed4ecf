/* Reads a kernel's parameters and statements. */
#include "base/text.h"
#include "sim/ptx/decode.h"
#include "sim/ptx/names.h"

#define MAX_SCOPES 64

/* Each parameter holds the address of a buffer. */
static void read_parameters(tv_ptx_reader *r)
{
    bool any = tv_ptx_accept(&r->lexer, '(');
    while (any && tv_ptx_declared_space(r->lexer.token) == TV_PTX_PARAM) {
        tv_ptx_variable *parameter = tv_ptx_read_variable(r->cx, &r->lexer);
        const tv_ptx_variable *buffer = TV_MAKE(r->cx, tv_ptx_variable, .space = TV_PTX_GLOBAL,
                                                .argument = ++r->kernel->arguments);
        if (!parameter || !buffer)
            return;
        uint64_t address = tv_ptx_declare_variable(r, buffer);
        parameter->opaque |= parameter->bytes != sizeof address || parameter->initial.count;
        for (size_t i = 0; i < sizeof address; i++)
            TV_PUSH(r->cx, &parameter->initial, (unsigned char)(address >> 8 * i));
        tv_ptx_declare_variable(r, parameter);
        any = tv_ptx_accept(&r->lexer, ',');
    }
}

/* Returns where the statement's last token ends. */
static const char *finish_statement(tv_ptx_lexer *lexer)
{
    while (lexer->token.length && !tv_ptx_next_is(lexer, ';'))
        tv_ptx_take(lexer);
    return tv_ptx_take(lexer).at;
}

/* Blanks may stand before a qualifier. */
static const char *read_opcode(tv_ptx_reader *r)
{
    tv_text opcode = {.cx = r->cx};
    for (bool more = tv_ptx_is_name(r->lexer.token); more;
         more = tv_ptx_is_directive(r->lexer.token)) {
        tv_ptx_token token = tv_ptx_take(&r->lexer);
        tv_put_bytes(&opcode, token.at, token.length);
    }
    return tv_string(&opcode);
}

static bool read_operands(tv_ptx_reader *r, tv_ptx_step *s)
{
    if (tv_ptx_next_is(&r->lexer, ';'))
        return true;
    do {
        if (s->operand_count == TV_PTX_MAX_OPERANDS ||
            !tv_ptx_read_operand(r, &s->operands[s->operand_count++]))
            return false;
    } while (tv_ptx_accept(&r->lexer, ','));
    return tv_ptx_next_is(&r->lexer, ';');
}

/* Returns NULL, or why a thread that reaches the instruction must stop. */
static const char *decode_instruction(tv_ptx_reader *r, tv_ptx_step *s)
{
    static const char unknown[] = "is not an instruction that the emulator knows";
    r->unknown = (tv_ptx_token){0};
    if (tv_ptx_accept(&r->lexer, '@') &&
        (!tv_ptx_read_operand(r, &s->guard) || s->guard.kind > TV_PTX_NEGATED)) {
        s->guard.count = 0;
        return unknown;
    }
    const char *opcode = read_opcode(r);
    if (tv_equal(opcode, "call") || tv_equal(opcode, "call.uni"))
        return tv_ptx_among(r->lexer.token, "__assertfail")
                   ? "is reached: an assertion fails"
                   : "calls a function that was not inlined, which the emulator does not follow";
    if ((tv_equal(opcode, "bra") || tv_equal(opcode, "bra.uni")) &&
        tv_ptx_is_name(r->lexer.token)) {
        tv_ptx_branch added = {s, r->scope, tv_ptx_take(&r->lexer)};
        TV_PUSH(r->cx, &r->branches, added);
        s->flow = TV_PTX_BRANCH;
        return tv_ptx_next_is(&r->lexer, ';') ? NULL : unknown;
    }
    if (read_operands(r, s) && tv_ptx_decode(r->cx, r->kernel, opcode, s))
        return s->reason;
    if (!r->unknown.length)
        return unknown;
    return tv_format(r->cx, "names %s, which the emulator does not know",
                     tv_ptx_excerpt(r->cx, r->unknown));
}

static void read_instruction(tv_ptx_reader *r)
{
    tv_ptx_step *s = TV_MAKE(r->cx, tv_ptx_step, .text = r->lexer.token, .line = r->lexer.line);
    if (!s)
        return;
    s->reason = decode_instruction(r, s);
    s->flow = s->reason ? TV_PTX_STOP : s->flow;
    s->text.length = (size_t)(finish_statement(&r->lexer) - s->text.at);
    TV_PUSH(r->cx, &r->kernel->steps, s);
}

static bool read_label(tv_ptx_reader *r)
{
    tv_ptx_lexer ahead = r->lexer;
    tv_ptx_token name = tv_ptx_take(&ahead);
    if (!tv_ptx_is_name(name) || !tv_ptx_accept(&ahead, ':'))
        return false;
    tv_map_put(r->cx, &r->scope->labels, name.at, name.length,
               TV_MAKE(r->cx, size_t, r->kernel->steps.count));
    r->lexer = ahead;
    return true;
}

static void read_statement(tv_ptx_reader *r)
{
    tv_ptx_lexer *lexer = &r->lexer;
    if (tv_ptx_among(lexer->token, ".loc")) { /* it ends with its line */
        for (size_t line = lexer->line; lexer->token.length && lexer->line == line;)
            tv_ptx_take(lexer);
    } else if (tv_ptx_declared_space(lexer->token)) {
        tv_ptx_variable *variable = tv_ptx_read_variable(r->cx, lexer);
        if (variable) {
            variable->opaque |= !tv_ptx_next_is(lexer, ';');
            tv_ptx_declare_variable(r, variable);
        }
        finish_statement(lexer);
    } else if (tv_ptx_among(lexer->token, ".reg .pragma ;")) {
        if (tv_ptx_among(lexer->token, ".reg") && tv_ptx_take(lexer).length)
            tv_ptx_declare_registers(r);
        finish_statement(lexer);
    } else if (!read_label(r)) {
        read_instruction(r);
    }
}

static void read_body(tv_ptx_reader *r)
{
    int depth = 0;
    while (r->lexer.token.length && !tv_ptx_next_is(&r->lexer, '{'))
        tv_ptx_take(&r->lexer);
    do {
        if (!r->lexer.token.length) {
            tv_fail(r->cx, "the PTX ends inside the kernel, at line %zu", r->lexer.line);
        } else if (tv_ptx_accept(&r->lexer, '{')) {
            if (++depth > MAX_SCOPES)
                tv_exceed(r->cx, "PTX line %zu is within more than %d braces", r->lexer.line,
                          MAX_SCOPES);
            r->scope = TV_MAKE(r->cx, tv_ptx_scope, r->scope);
        } else if (tv_ptx_accept(&r->lexer, '}')) {
            depth--;
            r->scope = r->scope->outer;
        } else {
            read_statement(r);
        }
    } while (depth && !tv_failed(r->cx));
}

static void resolve(tv_ptx_branch branch)
{
    const size_t *target = NULL;
    for (const tv_ptx_scope *scope = branch.scope; scope && !target; scope = scope->outer)
        target = tv_map_get(&scope->labels, branch.label.at, branch.label.length);
    if (target) {
        branch.step->target = *target;
    } else {
        branch.step->flow = TV_PTX_STOP;
        branch.step->reason = "goes to a label that is not there";
    }
}

const tv_ptx_kernel *tv_ptx_read_kernel(tv_ctx *cx, const tv_ptx_module *module, const char *name)
{
    const tv_ptx_lexer *start = tv_map_get(&module->kernels, name, strlen(name));
    if (!start)
        return tv_fail(cx, "the PTX has no kernel %s", name);
    tv_ptx_reader r = {cx, module, TV_NEW(cx, tv_ptx_kernel), *start, TV_NEW(cx, tv_ptx_scope)};
    if (!r.kernel || !r.scope)
        return NULL;
    r.kernel->arch = module->arch;
    TV_PUSH(cx, &r.kernel->registers, (tv_ptx_register){TV_PTX_DECLARED, 0}); /* the sink */
    read_parameters(&r);
    read_body(&r);
    for (size_t i = 0; i < r.branches.count; i++)
        resolve(r.branches.at[i]);
    return tv_failed(cx) ? NULL : r.kernel;
}
