/* Where an op's operands must be for its copy() to work.
 *
 * copy() takes references, so an operand that it only reads or assigns may be anywhere; the space
 * matters once its address goes into an instruction. The first of these that applies decides:
 *
 *  1. the op's instruction, if it is a known one;
 *  2. the parameter: a name such as smem_src, or an address given to cast_smem_ptr_to_uint;
 *  3. the nearest loads (for the source) or stores (for the destination) in the op or what it uses;
 *  4. with none of those, or with both spaces and several registers: registers. */
#include "reader/branches/items.h"
#include "reader/ops/op_readers.h"

#include <ctype.h>

/* An unsupported instruction counts up to this distance. Beyond it, names reach most of CuTe. */
#define UNSUPPORTED_DISTANCE 2

enum { SRC, DST, SIDES };

/* A set of spaces. */
enum { SHARED = 1U << TV_SHARED, GLOBAL = 1U << TV_GLOBAL };

typedef struct {
    unsigned spaces[SIDES];
    const char *unsupported;
    bool reduces; /* an access to the destination does */
} access_spaces;

/* --- Parameters --- */

/* The parameters of the first `function(` in the tokens. */
static tv_runs parameters_of(tv_ctx *cx, tv_run tokens, const char *function)
{
    size_t open = 1;
    while (open < tokens.count &&
           !(tv_run_is(tokens, open - 1, function) && tv_run_is(tokens, open, "(")))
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

/* --- Loads and stores --- */

static void read_opcode(access_spaces *found, const char *opcode)
{
    unsigned space = strstr(opcode, ".shared") || strstr(opcode, "matrix.") ? SHARED : GLOBAL;
    size_t mnemonic = strcspn(opcode, ".");
    const char *why = tv_why_unprobed(opcode);
    found->unsupported = why ? why : found->unsupported;
    if (tv_starts_with(opcode, "cp.async.c") && strstr(opcode, ".global")) {
        found->spaces[SRC] |= GLOBAL;
        found->spaces[DST] |= SHARED;
    } else if (tv_is_among(opcode, mnemonic, "ld ldu ldmatrix")) {
        found->spaces[SRC] |= space;
    } else if (tv_is_among(opcode, mnemonic, "st stmatrix red atom")) {
        found->spaces[DST] |= space;
        found->reduces |= tv_is_among(opcode, mnemonic, "red atom");
    }
}

static bool in_opcode(char c)
{
    return isalnum((unsigned char)c) || c == '.' || c == '_' || c == ':';
}

static void read_string(tv_ctx *cx, access_spaces *found, const tv_token *string)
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

static void read_accesses(tv_reader *reader, access_spaces *found, tv_span span)
{
    tv_ctx *cx = reader->cx;
    tv_run tokens = tv_run_lex_span(cx, span, &reader->scratch);
    for (size_t i = 0; i < tokens.count; i++) {
        tv_token t = tokens.at[i];
        if (t.kind == TV_TOKEN_STRING)
            read_string(cx, found, &t);
        else if (tv_token_among(&t, "__ldg __ldca __ldcg __ldcs __ldlu __ldcv"))
            found->spaces[SRC] |= GLOBAL;
        else if (tv_token_among(&t, "__stwb __stcg __stcs __stwt") || is_atomic(&t))
            found->spaces[DST] |= GLOBAL;
        found->reduces |= t.kind != TV_TOKEN_STRING && is_atomic(&t);
    }
}

/* An unsupported instruction counts only if no ordinary access is nearer. */
static access_spaces nearest_accesses(tv_reader *reader, const tv_dependencies *used)
{
    access_spaces nearest = {0}, level = {0};
    for (size_t i = 0; i < used->items.count && !(nearest.spaces[SRC] && nearest.spaces[DST]);
         i++) {
        const tv_dependency *at = &used->items.at[i];
        if (at->runs)
            read_accesses(reader, &level, at->item->at);
        if (i + 1 < used->items.count && at[1].distance == at->distance)
            continue;
        if (!nearest.spaces[SRC] && !nearest.spaces[DST] && !nearest.unsupported &&
            at->distance <= UNSUPPORTED_DISTANCE)
            nearest.unsupported = level.unsupported;
        nearest.reduces |=
            level.reduces && !nearest.spaces[DST] && at->distance <= UNSUPPORTED_DISTANCE;
        for (int side = SRC; side < SIDES; side++)
            nearest.spaces[side] = nearest.spaces[side] ? nearest.spaces[side] : level.spaces[side];
        level = (access_spaces){0};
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

static tv_run tokens_of_body(tv_reader *reader, const tv_op *op, const tv_op_source *source)
{
    tv_span text = op->body.source ? op->body : source->dependencies->items.at[0].item->at;
    return tv_run_lex_span(reader->cx, text, &reader->scratch);
}

void tv_read_fma_parameters(tv_reader *reader, const tv_op *op, tv_op_source *source)
{
    size_t operands = 0;
    for (size_t i = 0; i < TV_MAX_OPERANDS; i++)
        operands += (size_t)op->registers[i].count;
    source->predicated =
        parameters_of(reader->cx, tokens_of_body(reader, op, source), "fma").count == operands + 1;
}

void tv_infer_spaces(tv_reader *reader, const tv_op *op, tv_op_source *source)
{
    tv_ctx *cx = reader->cx;
    tv_signature signature = tv_signature_of(op->instruction);
    tv_space spaces[SIDES] = {signature.src.space, signature.dst.space};
    access_spaces accesses = spaces[SRC] && spaces[DST]
                                 ? (access_spaces){0}
                                 : nearest_accesses(reader, source->dependencies);
    tv_run tokens = tokens_of_body(reader, op, source);
    tv_runs given = parameters_of(cx, tokens, "copy");
    const tv_registers *registers[SIDES] = {&op->src, &op->dst};
    const size_t first[SIDES] = {0, (size_t)op->src.count};
    size_t operands = (size_t)op->src.count + (size_t)op->dst.count;
    for (int side = SRC; side < SIDES; side++) {
        unsigned named =
            first[side] < given.count ? spaces_of_parameter(cx, tokens, given.at[first[side]]) : 0;
        spaces[side] =
            spaces[side] ? spaces[side] : decide(named, accesses.spaces[side], registers[side]);
    }
    source->predicated = given.count == operands + 1 && tv_run_has(given.at[operands], "bool");
    source->reduces = op->basis     ? signature.reduces
                      : op->lowered ? op->lowered->reduces
                                    : accesses.reduces;
    source->from = spaces[SRC];
    source->to = spaces[DST];
    const char *why =
        op->instruction.family ? tv_why_unprobed(tv_instruction_text(cx, op->instruction)) : NULL;
    source->unsupported = why ? why : accesses.unsupported;
}
