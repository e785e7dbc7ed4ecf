/* The five spellings of a 2D block instruction:
 *
 *     __builtin_IB_subgroup_block_read_flat_u16_m8k16v2(base, w - 1, h - 1, pitch - 1, coord)
 *     intel_sub_group_2d_block_read_16b_8r16x2c(base, w, h, pitch, coord, dst)
 *     __spirv_Subgroup2DBlockLoadINTEL(2, 16, 8, 2, base, w, h, pitch, coord, dst)
 *     XeSubgroup2DBlockLoad<2, 16, 8, 2>{}(base, w, h, pitch, coord, dst)
 *     asm("lsc_load_block2d.ugm (M1, 1) %0:d16.2x16x8nn flat[%1+(0,0)]" : ...) */
#include "reader/ops/families/xe.h"
#include "traits/families/xe.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_EXTENT 1024
#define IB "__builtin_IB_subgroup_block_"
#define CL "intel_sub_group_2d_block_"

/* `fields` says what each # is: Bits, Width, Height or Count. What is left out is one block that is
 * a subgroup wide, or for a transpose a subgroup high (half of that at 64 bits). */
static const struct {
    const char *pattern, *fields;
    tv_xe_kind kind;
} named_builtins[] = {
    {IB "read_flat_u#_m#k#v#", "BHWC", TV_XE_LOAD},
    {IB "read_cacheopts_u#_m#k#v#", "BHWC", TV_XE_LOAD},
    {IB "read_flat_transform_u#_k#", "BH", TV_XE_TRANSFORM},
    {IB "read_flat_transform_u#_k#v#", "BHC", TV_XE_TRANSFORM},
    {IB "read_flat_transpose_u#_k#", "BW", TV_XE_TRANSPOSE},
    {IB "read_cacheopts_transpose_u#_m#k#", "BHW", TV_XE_TRANSPOSE},
    {IB "write_flat_u#_m#k#v#", "BHWC", TV_XE_STORE},
    {IB "write_cacheopts_u#_m#k#v#", "BHWC", TV_XE_STORE},
    {IB "read_prefetch_u#_m#k#v#", "BHWC", TV_XE_PREFETCH},
    {CL "read_#b_#r#x#c", "BHWC", TV_XE_LOAD},
    {CL "read_transform_#b_#r#x#c", "BHWC", TV_XE_TRANSFORM},
    {CL "read_transpose_#b_#r#x#c", "BHWC", TV_XE_TRANSPOSE},
    {CL "write_#b_#r#x#c", "BHWC", TV_XE_STORE},
    {CL "prefetch_#b_#r#x#c", "BHWC", TV_XE_PREFETCH},
};

static const char *const spirv_kinds[TV_XE_KINDS] = {"Load", "LoadTransform", "LoadTranspose",
                                                     "Store", "Prefetch"};

/* A builtin, and the operands that follow its shape. */
typedef struct {
    tv_instruction block;
    size_t end; /* the token after the call */
    const tv_run *operands;
    size_t operand_count;
    bool registers_first, is_asm;
} call;

static tv_instruction block_named(const char *name)
{
    for (size_t i = 0; i < TV_COUNT(named_builtins); i++) {
        int given[4], all[4] = {0, tv_intel.lanes, 0, 1};
        const char *rest = tv_xe_match(name, named_builtins[i].pattern, given);
        if (!rest || *rest)
            continue;
        for (size_t k = 0; named_builtins[i].fields[k]; k++)
            all[strcspn("BWHC", (char[]){named_builtins[i].fields[k], 0})] = given[k];
        return tv_xe_block(named_builtins[i].kind, all[0], all[1],
                           all[2]         ? all[2]
                           : all[0] == 64 ? 8
                                          : tv_intel.lanes,
                           all[3]);
    }
    return (tv_instruction){0};
}

/* From SPIR-V's four operands, of which the first counts bytes. */
static tv_instruction block_of(const tv_cxx_scope *scope, tv_xe_kind kind, tv_runs shape)
{
    int n[4] = {0};
    for (size_t i = 0; i < 4; i++)
        if (i >= shape.count || !(n[i] = tv_count_of(scope, shape.at[i], MAX_EXTENT)))
            return tv_xe_block(kind, 0, 0, 0, 0);
    return tv_xe_block(kind, 8 * n[0], n[1], n[2], n[3]);
}

static call with_operands(tv_ctx *cx, tv_instruction block, tv_run s, size_t open, size_t skipped)
{
    tv_runs all =
        tv_run_is(s, open, "(") ? tv_run_split(cx, tv_run_inside(s, open), ",") : (tv_runs){0};
    if (all.count <= skipped)
        return (call){block, open};
    return (call){block, tv_run_skip(s, open), all.at + skipped, all.count - skipped};
}

/* The text of an asm statement, with each operand that is a constant written in. */
static const char *asm_text(const tv_cxx_scope *scope, tv_run inside)
{
    tv_text out = {.cx = tv_scope_ctx(scope)};
    tv_runs operands = {0};
    for (size_t i = 1; i + 1 < inside.count; i++)
        if (inside.at[i].kind == TV_TOKEN_STRING && tv_run_is(inside, i + 1, "("))
            TV_PUSH(out.cx, &operands, tv_run_inside(inside, i + 1));
    for (const char *c = tv_token_text(out.cx, inside.at); *c; c++) {
        size_t k = c[0] == '%' && isdigit((unsigned char)c[1]) ? (size_t)(c[1] - '0') : SIZE_MAX;
        int n =
            operands.at && k < operands.count ? tv_count_of(scope, operands.at[k], MAX_EXTENT) : 0;
        if (n)
            tv_printf(&out, "%d", n);
        else
            tv_put_bytes(&out, c, 1);
        c += n != 0;
    }
    return tv_string(&out);
}

/* vISA writes d<bits>.[<count>x]<width>x<height>, then nn, tn (transpose) or nt (transform). */
static tv_instruction block_in_asm(const char *text)
{
    tv_xe_kind kind = strstr(text, "lsc_store") ? TV_XE_STORE
                      : strstr(text, "%null")   ? TV_XE_PREFETCH
                                                : TV_XE_LOAD;
    const char *data = strstr(text, ":d");
    int n[4] = {0};
    const char *counted = tv_xe_match(data, ":d#.#x#x#", n);
    const char *order = counted ? counted : tv_xe_match(data, ":d#.#x#", n);
    if (order && kind == TV_XE_LOAD && tv_starts_with(order, "tn"))
        kind = TV_XE_TRANSPOSE;
    else if (order && kind == TV_XE_LOAD && tv_starts_with(order, "nt"))
        kind = TV_XE_TRANSFORM;
    else if (!order || !tv_starts_with(order, "nn") || strchr(text, '\\'))
        return tv_xe_block(kind, 0, 0, 0, 0);
    return counted ? tv_xe_block(kind, n[0], n[2], n[3], n[1])
                   : tv_xe_block(kind, n[0], n[1], n[2], 1);
}

/* The builtin whose name is token `i`, if it is one. */
static call call_at(const tv_cxx_scope *scope, tv_run s, size_t i)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (tv_token_among(&s.at[i], "asm __asm__")) {
        size_t open = i + 1 + tv_run_is(s, i + 1, "volatile");
        tv_run inside = tv_run_is(s, open, "(") ? tv_run_inside(s, open) : (tv_run){0};
        if (!inside.count || !strstr(tv_token_text(cx, inside.at), "_block2d."))
            return (call){0};
        return (call){block_in_asm(asm_text(scope, inside)), tv_run_skip(s, open),
                      .is_asm = inside.count > 1 && inside.at[1].kind != TV_TOKEN_STRING};
    }
    if (!tv_run_is_name(s, i) || s.at[i].length < strlen("XeSubgroup2DBlock"))
        return (call){0};
    const char *name = tv_token_text(cx, &s.at[i]);
    for (tv_xe_kind kind = 0; kind < TV_XE_KINDS; kind++) {
        bool spirv =
            tv_run_is(s, i + 1, "(") &&
            tv_equal(name, tv_format(cx, "__spirv_Subgroup2DBlock%sINTEL", spirv_kinds[kind]));
        bool functor = tv_run_is(s, i + 1, "<") &&
                       tv_equal(name, tv_format(cx, "XeSubgroup2DBlock%s", spirv_kinds[kind]));
        if (!spirv && !functor)
            continue;
        tv_instruction block =
            block_of(scope, kind, tv_run_split(cx, tv_run_inside(s, i + 1), ","));
        call c = spirv ? with_operands(cx, block, s, i + 1, 4)
                       : with_operands(cx, block, s, tv_run_skip(s, i + 1) + 2, 0);
        c.registers_first = spirv && kind == TV_XE_STORE;
        return c;
    }
    tv_instruction block = block_named(name);
    if (!block.family &&
        (tv_starts_with(name, CL) || (tv_starts_with(name, IB) && strstr(name, "_flat_"))))
        block = tv_xe_block(strstr(name, "write") ? TV_XE_STORE : TV_XE_LOAD, 0, 0, 0, 0);
    return block.family ? with_operands(cx, block, s, i + 1, 0) : (call){0};
}

tv_instruction tv_xe_builtin_in(tv_entity function, tv_span *at)
{
    tv_span span = function.decl->body;
    tv_cxx_scope scope = tv_cxx_scope_of(function.decl, function.in);
    /* Every builtin has "block" or "Block" in its name, so other bodies need not be lexed. */
    if (span.source && !function.decl->value.count &&
        !strstr(tv_span_text(tv_scope_ctx(&scope), span), "lock"))
        return (tv_instruction){0};
    scope.order = TV_LATEST;
    tv_run body = function.decl->value.count
                      ? function.decl->value
                      : tv_run_lex_span(tv_scope_ctx(&scope), span, &scope.unit->reader->scratch);
    tv_instruction found = {0};
    for (size_t i = 0; i < body.count; i++) {
        tv_instruction block = call_at(&scope, body, i).block;
        if (block.family && found.family)
            return tv_xe_block(tv_xe_of(found).kind, 0, 0, 0, 0);
        if (block.family) {
            found = block;
            *at = body.at[i].at;
        }
    }
    return found;
}

/* Whether the tokens are parameter `k`, under casts and nothing else. */
static bool is_parameter(tv_body *body, tv_run tokens, size_t k)
{
    size_t uses = 0;
    for (size_t i = 0; i < tokens.count; i++) {
        const tv_token *token = &tokens.at[i];
        const tv_variable *v = tv_variable_named(body, token);
        if (v && v->kind == TV_NAMES_EXPRESSION)
            uses += tv_body_same(v->expression.value,
                                 (tv_body_value){TV_BODY_ADDRESS, .number = (int64_t)k})
                        ? 1
                        : 2;
        bool called = tv_run_is_name(tokens, i) && tv_run_is(tokens, i + 1, "(") &&
                      !tv_token_is(token, "__attribute__");
        if (called || (token->kind != TV_TOKEN_NAME && !tv_token_among(token, "( ) < > * ::")))
            return false;
    }
    return uses == 1;
}

/* Intel's compiler builtins take each extent less one. */
static tv_run without_decrement(tv_run tokens)
{
    bool less =
        tv_run_is(tokens, tokens.count - 2, "-") && tv_run_is(tokens, tokens.count - 1, "1");
    return less ? tv_run_part(tokens, 0, tokens.count - 2) : (tv_run){0};
}

/* The parameters are base, width, height, pitch and coordinate, and then the registers. */
static bool passes_parameters(tv_body *body, call c, tv_run before, bool decremented)
{
    enum { WIDTH = 1, PITCH = 3, REGISTERS = 5 };
    bool assigned = tv_run_is(before, before.count - 1, "=");
    if (c.operand_count < (size_t)REGISTERS + c.registers_first)
        return false;
    for (size_t k = 0; k < REGISTERS; k++) {
        tv_run operand = c.operands[k + c.registers_first];
        if (!is_parameter(
                body,
                decremented && k >= WIDTH && k <= PITCH ? without_decrement(operand) : operand, k))
            return false;
    }
    if (assigned)
        return is_parameter(body, tv_run_part(before, 0, before.count - 1), REGISTERS);
    for (size_t i = 0; i < before.count; i++)
        if (!tv_run_is(before, i, "::") && !tv_run_is(before, i + 1, "::"))
            return false;
    return tv_is_prefetch(c.block) ||
           (c.operand_count > REGISTERS &&
            is_parameter(body, c.operands[c.registers_first ? 0 : REGISTERS], REGISTERS));
}

tv_instruction tv_recognise_xe(tv_body *body, tv_run statement)
{
    for (size_t i = 0; i < statement.count; i++) {
        call c = call_at(&body->scope, statement, i);
        if (!c.block.family)
            continue;
        if (!tv_xe_of(c.block).count)
            return tv_no_model(body, "the shape of its block instruction is not known");
        bool decremented = tv_starts_with(statement.at[i].text, IB);
        if (c.end == statement.count &&
            (c.is_asm ? !i : passes_parameters(body, c, tv_run_part(statement, 0, i), decremented)))
            return c.block;
        return tv_no_model(body, "copy() does not pass its parameters to %s as they are",
                           tv_instruction_text(body->cx, c.block));
    }
    return (tv_instruction){0};
}
