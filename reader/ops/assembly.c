/* Inline PTX. The operands that the instruction ought to have are written down from the op's
 * registers, and those of the statement must be exactly these. */
#include "reader/ops/body.h"
#include "traits/families/tcgen05.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    tv_body_value value;
    int64_t bits; /* of its constraint; 0 for an immediate */
    bool output;
} binding;

typedef struct {
    tv_body *body;
    TV_LIST(binding) bindings; /* %0, %1, ... */
    const char *at;            /* the operand text that is still to be matched, without spaces */
} statement;

/* The text of the string literals that open `*rest`, with each escape as a space. */
static const char *take_strings(tv_ctx *cx, tv_run *rest)
{
    tv_text out = {.cx = cx};
    for (; rest->count && rest->at->kind == TV_TOKEN_STRING; *rest = tv_run_from(*rest, 1)) {
        const char *text = rest->at->text;
        for (size_t i = 1; i + 1 < rest->at->length; i++) {
            bool blank = text[i] == '\\' && strchr("ntr\n", text[i + 1]);
            tv_put_bytes(&out, blank ? " " : text + i, 1);
            i += blank;
        }
    }
    return tv_string(&out);
}

static void read_bindings(statement *s, tv_run rest)
{
    size_t section = 0; /* 1 for outputs, 2 for inputs */
    while (rest.count && section < 3) {
        const char *constraint = take_strings(s->body->cx, &rest);
        if (*constraint && tv_run_is(rest, 0, "(")) {
            char letter = constraint[strlen(constraint) - 1];
            int64_t bits = strchr("rf", letter)   ? 32
                           : strchr("ld", letter) ? 64
                           : letter == 'h'        ? 16
                           : letter == 'q'        ? 128
                                                  : 0;
            TV_PUSH(
                s->body->cx, &s->bindings,
                (binding){tv_body_value_of(s->body, tv_run_inside(rest, 0)), bits, section == 1});
        }
        section += tv_run_is(rest, 0, ":") + 2U * tv_run_is(rest, 0, "::");
        rest = tv_run_from(rest, tv_run_skip(rest, 0));
    }
}

static bool eat(statement *s, char c)
{
    bool there = *s->at == c;
    s->at += there;
    return there;
}

static binding next_operand(statement *s)
{
    bool bound = eat(s, '%');
    if (!isdigit((unsigned char)*s->at))
        return (binding){0};
    char *end;
    long number = strtol(s->at, &end, bound ? 10 : 0);
    s->at = end;
    if (!bound)
        return (binding){{TV_BODY_CONSTANT, number}};
    return (size_t)number < s->bindings.count ? s->bindings.at[number] : (binding){0};
}

/* The registers of one side, each once and in order. */
static bool match_registers(statement *s, bool destination, int64_t bits)
{
    const tv_op *op = s->body->op;
    tv_registers side = destination ? op->dst : op->src;
    bool braces = eat(s, '{');
    for (int64_t i = 0; i < side.count; i++) {
        if (i && !(braces && eat(s, ',')))
            return false;
        binding b = next_operand(s);
        if (b.value.kind != TV_BODY_PARAMETER || b.output != destination || b.bits != side.bits ||
            b.value.number != i + (destination ? op->src.count : 0))
            return false;
    }
    return side.count * side.bits == bits && (!braces || eat(s, '}'));
}

static bool match_address(statement *s, bool destination, tv_body_value_kind kind)
{
    const tv_op *op = s->body->op;
    if ((destination ? op->dst : op->src).count != 1 || !eat(s, '['))
        return false;
    binding b = next_operand(s);
    return b.value.kind == kind && !b.output && b.bits >= (kind == TV_BODY_ADDRESS ? 64 : 32) &&
           b.value.number == (destination ? op->src.count : 0) && (!eat(s, '+') || eat(s, '0')) &&
           eat(s, ']');
}

static tv_instruction match_cp_async(statement *s, const char *opcode)
{
    tv_instruction none = {0};
    if (!match_address(s, true, TV_BODY_SHARED_ADDRESS) || !eat(s, ',') ||
        !match_address(s, false, TV_BODY_ADDRESS) || !eat(s, ','))
        return none;
    tv_body_value size = next_operand(s).value, read = eat(s, ',') ? next_operand(s).value : size;
    if (size.kind != TV_BODY_CONSTANT || size.number < 1 || size.number > 64 ||
        read.number != size.number ||
        (read.kind != TV_BODY_CONSTANT && read.kind != TV_BODY_GUARDED))
        return none;
    return tv_instruction_parse(tv_format(s->body->cx, "%s.b%" PRId64 "%s", opcode, 8 * size.number,
                                          read.kind == TV_BODY_GUARDED ? ".zfill" : ""));
}

/* The op's register for tensor memory is not the data, but its address. */
static bool match_tensor_address(statement *s, tv_instruction *in, bool destination)
{
    if (!match_address(s, destination, TV_BODY_PARAMETER))
        return false;
    tv_tcgen05 fields = TV_FIELDS(tv_tcgen05, *in);
    if (!tv_tcgen05_has_halves(fields))
        return true;
    tv_body_value split = eat(s, ',') ? next_operand(s).value : (tv_body_value){0};
    if (split.kind != TV_BODY_CONSTANT || split.number < 0 || split.number > TV_FARTHEST_SPLIT)
        return false;
    fields.split = (int)split.number;
    *in = tv_instruction_of(&tv_tcgen05_family, &fields, sizeof fields);
    return true;
}

static bool match_side(statement *s, tv_instruction *in, bool destination, bool shared)
{
    tv_operand operand = tv_signature_of(*in).operands[destination];
    tv_space space = operand.space;
    if (space == TV_TENSOR_MEMORY)
        return match_tensor_address(s, in, destination);
    if (space != TV_REGISTERS)
        return match_address(s, destination, shared ? TV_BODY_SHARED_ADDRESS : TV_BODY_ADDRESS);
    tv_registers side = destination ? s->body->op->dst : s->body->op->src;
    return (tv_is_assignment(*in) || side.bits == 32) &&
           match_registers(s, destination, operand.bits);
}

/* The text without the blanks, and the braces, that may wrap an instruction. */
static const char *unwrapped(tv_ctx *cx, const char *text)
{
    const char *end = text + strlen(text);
    for (bool wrapped = true; wrapped;) {
        text += strspn(text, " \t");
        while (end > text && strchr(" \t", end[-1]))
            end--;
        wrapped = end - text >= 2 && *text == '{' && end[-1] == '}';
        text += wrapped;
        end -= wrapped;
    }
    return tv_substring(cx, text, end > text ? (size_t)(end - text) : 0);
}

tv_instruction tv_recognise_asm(tv_body *body, tv_run tokens)
{
    tv_ctx *cx = body->cx;
    size_t open =
        tokens.count > 1 && tv_token_among(&tokens.at[1], "volatile __volatile__") ? 2 : 1;
    if (!tv_token_among(tokens.at, "asm __asm__ __asm") || !tv_run_is(tokens, open, "(") ||
        tv_run_skip(tokens, open) != tokens.count)
        return (tv_instruction){0};
    tv_run rest = tv_run_inside(tokens, open);
    const char *text = unwrapped(cx, take_strings(cx, &rest)), *semicolon = strchr(text, ';');
    if ((rest.count && !tv_token_among(rest.at, ": ::")) || !semicolon || semicolon[1] ||
        *text == '@')
        return tv_no_model(body, "the asm in copy() is not one plain instruction");

    size_t length = strcspn(text, " \t{[%;");
    const char *opcode = tv_substring(cx, text, length);
    bool async = tv_starts_with(opcode, "cp.async.c"), shared = strstr(opcode, ".shared") != NULL;
    tv_instruction in = tv_instruction_parse(async ? tv_format(cx, "%s.b128", opcode) : opcode);
    if (!in.family || tv_starts_with(opcode, "copy"))
        return tv_no_model(body, "there is no model of %s", opcode);

    tv_text operands = {.cx = cx};
    for (const char *p = text + length; *p; p++)
        tv_put_bytes(&operands, p, !isspace((unsigned char)*p));
    statement s = {body, .at = tv_string(&operands)};
    read_bindings(&s, rest);
    if (async)
        in = match_cp_async(&s, opcode);
    if (in.family &&
        (async || (match_side(&s, &in, true, shared) && eat(&s, ',') &&
                   match_side(&s, &in, false, shared))) &&
        eat(&s, ';'))
        return in;
    return tv_no_model(
        body, "the operands of %s are not just the op's sources and destinations, in order",
        opcode);
}
