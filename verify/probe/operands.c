/* Where an op's operands must be for its copy() to work.
 *
 * copy() takes references, so an operand that it only reads or assigns may be anywhere; the space
 * matters once its address goes into an instruction. The first of these that speaks decides:
 *
 *  1. --space;
 *  2. the op's instruction, if it is a known one;
 *  3. the parameter: a name such as smem_src, or an address given to cast_smem_ptr_to_uint;
 *  4. the nearest loads (for the source) or stores (for the destination) in the op or what it uses;
 *  5. with none of those, or with both spaces and several registers: registers. */
#include "verify/probe/specimen.h"

#include <ctype.h>
#include <fnmatch.h>

/* Further from the op, the links by name reach most of CuTe. */
#define OBSTACLE_DISTANCE 2

enum { SRC, DST, SIDES };

/* A set of spaces. */
enum { SHARED = 1U << TV_SHARED, GLOBAL = 1U << TV_GLOBAL };

typedef struct {
    unsigned spaces[SIDES];
    const char *obstacle;
} clues;

#define NO_TENSOR_MEMORY "an operand of tcgen05 is tensor memory, which is not probed"
#define NO_OPERANDS "a TMA or bulk copy takes a descriptor or a barrier, not operands to probe"

static const struct {
    const char *opcode, *obstacle;
} unprobed[] = {
    {"cp.async.bulk", NO_OPERANDS},
    {"cp.reduce.async", NO_OPERANDS},
    {"tcgen05.", NO_TENSOR_MEMORY},
};

/* --- 1 --- */

static tv_space space_called(const char *word, size_t length)
{
    const tv_token token = {word, .length = (uint32_t)length};
    return tv_token_among(&token, "registers rmem") ? TV_REGISTERS
           : tv_token_among(&token, "shared smem")  ? TV_SHARED
           : tv_token_among(&token, "global gmem")  ? TV_GLOBAL
                                                    : TV_ANY_SPACE;
}

/* The glob of an override; `spaces` gets the rest. */
static const char *parse_override(tv_ctx *cx, const char *text, tv_space spaces[SIDES])
{
    const char *equals = strrchr(text, '='), *comma = equals ? strchr(equals, ',') : NULL;
    spaces[SRC] = comma ? space_called(equals + 1, (size_t)(comma - equals - 1)) : TV_ANY_SPACE;
    spaces[DST] = comma ? space_called(comma + 1, strlen(comma + 1)) : TV_ANY_SPACE;
    if (spaces[SRC] && spaces[DST])
        return tv_substring(cx, text, (size_t)(equals - text));
    tv_fail(cx, "--space takes OP=SRC,DST, each side registers, shared or global, not '%s'", text);
    return "";
}

void tv_check_overrides(tv_ctx *cx, tv_strings overrides)
{
    for (size_t i = 0; i < overrides.count; i++)
        parse_override(cx, overrides.at[i], (tv_space[SIDES]){0});
}

static void apply_override(tv_ctx *cx, const tv_specimen *s, const char *text,
                           tv_space spaces[SIDES])
{
    tv_space given[SIDES];
    const char *glob = parse_override(cx, text, given);
    if (fnmatch(glob, s->trait->name ? s->trait->name : "", 0) == 0 ||
        fnmatch(glob, s->name, 0) == 0)
        memcpy(spaces, given, sizeof given);
}

/* --- 3 --- */

static tv_run tokens_of(tv_ctx *cx, tv_span span)
{
    tv_tokens tokens = {0};
    tv_span_lexer lexer = tv_lexer_of_span(span);
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END && !tv_failed(cx);)
        TV_PUSH(cx, &tokens, t);
    return tv_run_of(&tokens);
}

/* Of the first `copy(` in the tokens. */
static tv_runs parameters_of(tv_ctx *cx, tv_run tokens)
{
    size_t open = 1;
    while (open < tokens.count &&
           !(tv_run_is(tokens, open - 1, "copy") && tv_run_is(tokens, open, "(")))
        open++;
    return tv_run_split(cx, tv_run_inside(tokens, open), ",");
}

static unsigned spaces_of_parameter(tv_ctx *cx, tv_run tokens, tv_run parameter)
{
    const char *name = parameter.count ? tv_token_text(cx, &parameter.at[parameter.count - 1]) : "";
    for (size_t i = 3; i < tokens.count; i++)
        if (tv_run_is(tokens, i, name) && tv_run_is(tokens, i - 1, "&") &&
            tv_token_among(&tokens.at[i - 3], "cast_smem_ptr_to_uint __cvta_generic_to_shared"))
            return SHARED;
    return (strstr(name, "smem") ? SHARED : 0U) | (strstr(name, "gmem") ? GLOBAL : 0U);
}

/* --- 4 --- */

static void read_opcode(clues *found, const char *opcode)
{
    unsigned space = strstr(opcode, ".shared") || strstr(opcode, "matrix.") ? SHARED : GLOBAL;
    const tv_token family = {opcode, .length = (uint32_t)strcspn(opcode, ".")};
    for (size_t i = 0; i < TV_COUNT(unprobed); i++)
        if (tv_starts_with(opcode, unprobed[i].opcode))
            found->obstacle = unprobed[i].obstacle;
    if (tv_starts_with(opcode, "cp.async.c") && strstr(opcode, ".global")) {
        found->spaces[SRC] |= GLOBAL;
        found->spaces[DST] |= SHARED;
    } else if (tv_token_among(&family, "ld ldu ldmatrix")) {
        found->spaces[SRC] |= space;
    } else if (tv_token_among(&family, "st stmatrix red atom")) {
        found->spaces[DST] |= space;
    }
}

static bool in_opcode(char c)
{
    return isalnum((unsigned char)c) || c == '.' || c == '_' || c == ':';
}

static void read_string(tv_ctx *cx, clues *found, const tv_token *string)
{
    for (size_t i = 0, start = 0; i < string->length; i++) {
        if (in_opcode(string->text[i]))
            continue;
        if (memchr(string->text + start, '.', i > start ? i - start : 0))
            read_opcode(found, tv_substring(cx, string->text + start, i - start));
        start = i + (string->text[i] == '\\' ? 2 : 1);
    }
}

static bool is_atomic(const tv_token *t)
{
    return t->length > 6 && tv_starts_with(t->text, "atomic") && isupper((unsigned char)t->text[6]);
}

static void read_accesses(tv_ctx *cx, clues *found, tv_span span)
{
    tv_span_lexer lexer = tv_lexer_of_span(span);
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        if (t.kind == TV_TOKEN_STRING)
            read_string(cx, found, &t);
        else if (tv_token_among(&t, "__ldg __ldca __ldcg __ldcs __ldlu __ldcv"))
            found->spaces[SRC] |= GLOBAL;
        else if (tv_token_among(&t, "__stwb __stcg __stcs __stwt") || is_atomic(&t))
            found->spaces[DST] |= GLOBAL;
    }
}

/* An obstacle counts only if no ordinary access is nearer. */
static clues nearest_accesses(tv_ctx *cx, const tv_uses *uses)
{
    clues nearest = {0}, level = {0};
    for (size_t i = 0; i < uses->chunks.count && !(nearest.spaces[SRC] && nearest.spaces[DST]);
         i++) {
        const tv_use *at = &uses->chunks.at[i];
        if (at->runs)
            read_accesses(cx, &level, at->chunk->at);
        if (i + 1 < uses->chunks.count && at[1].distance == at->distance)
            continue;
        if (!nearest.spaces[SRC] && !nearest.spaces[DST] && !nearest.obstacle &&
            at->distance <= OBSTACLE_DISTANCE)
            nearest.obstacle = level.obstacle;
        for (int side = SRC; side < SIDES; side++)
            nearest.spaces[side] = nearest.spaces[side] ? nearest.spaces[side] : level.spaces[side];
        level = (clues){0};
    }
    return nearest;
}

/* TV_ANY_SPACE if it is unclear. */
static tv_space decide(unsigned by_parameter, unsigned by_access, const tv_registers *registers)
{
    unsigned spaces = by_parameter ? by_parameter : by_access;
    if (spaces == SHARED || spaces == GLOBAL)
        return spaces == SHARED ? TV_SHARED : TV_GLOBAL;
    return !spaces || registers->count > 1 ? TV_REGISTERS : TV_ANY_SPACE;
}

void tv_work_out_operands(tv_ctx *cx, tv_specimen *s, tv_strings overrides)
{
    const tv_op *op = &s->trait->op;
    tv_signature signature = tv_signature_of(op->instruction);
    tv_space spaces[SIDES] = {signature.src.space, signature.dst.space};
    for (size_t i = 0; i < overrides.count; i++)
        apply_override(cx, s, overrides.at[i], spaces);
    if (!s->uses.chunks.count || tv_failed(cx))
        return;

    tv_mark mark = tv_ctx_mark(cx);
    tv_run tokens = tokens_of(cx, op->body.source ? op->body : s->uses.chunks.at[0].chunk->at);
    tv_runs given = parameters_of(cx, tokens);
    bool settled = signature.src.space && signature.dst.space;
    clues accesses = settled ? (clues){0} : nearest_accesses(cx, &s->uses);
    const tv_registers *registers[SIDES] = {&op->src, &op->dst};
    const size_t first[SIDES] = {0, (size_t)op->src.count};
    size_t operands = (size_t)op->src.count + (size_t)op->dst.count;
    for (int side = SRC; side < SIDES; side++) {
        unsigned named =
            first[side] < given.count ? spaces_of_parameter(cx, tokens, given.at[first[side]]) : 0;
        spaces[side] =
            spaces[side] ? spaces[side] : decide(named, accesses.spaces[side], registers[side]);
    }
    s->predicated = given.count == operands + 1 && tv_run_has(given.at[operands], "bool");
    s->from = spaces[SRC];
    s->to = spaces[DST];
    s->obstacle =
        tv_uses_space(op->instruction, TV_TENSOR_MEMORY) ? NO_TENSOR_MEMORY : accesses.obstacle;
    tv_ctx_rewind(cx, mark);
    if (!s->from || !s->to)
        s->failure = tv_format(cx,
                               "it is unclear whether its %s is in shared or in global memory; "
                               "say which with --space '%s=SRC,DST'",
                               s->from ? "destination" : "source", s->trait->name);
}
