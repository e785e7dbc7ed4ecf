#include "sim/ptx/decode.h"

#include "base/text.h"

#define MAX_EXCERPT 100

const char *tv_ptx_excerpt(tv_ctx *cx, tv_ptx_token text)
{
    tv_text out = {.cx = cx};
    bool apart = false;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.at[i];
        if (c > ' ' && out.length >= MAX_EXCERPT)
            return tv_format(cx, "%s...", tv_string(&out));
        if (c > ' ')
            tv_printf(&out, "%s%c", apart ? " " : "", c < 0x7F ? c : '?');
        apart = c <= ' ';
    }
    return tv_string(&out);
}

int tv_ptx_qualifier(tv_ptx_decoder *d, const char *choices)
{
    for (size_t i = 0; i < d->qualifier_count; i++) {
        int place = tv_ptx_among(d->qualifiers[i], choices);
        if (place) {
            memmove(d->qualifiers + i, d->qualifiers + i + 1,
                    (--d->qualifier_count - i) * sizeof *d->qualifiers);
            return place;
        }
    }
    return 0;
}

bool tv_ptx_type(tv_ptx_decoder *d, const char *types)
{
    for (size_t i = 0; i < d->qualifier_count; i++) {
        tv_ptx_token type = d->qualifiers[i];
        if (tv_ptx_among(type, types)) {
            d->step->form.bits = tv_ptx_type_bits(type);
            d->step->form.is_signed = type.at[0] == 's';
            return tv_ptx_qualifier(d, types);
        }
    }
    return false;
}

tv_ptx_space tv_ptx_state_space(tv_ptx_decoder *d)
{
    return d->step->form.space =
               tv_ptx_qualifier(d, "shared::cta")
                   ? TV_PTX_SHARED
                   : (tv_ptx_space)tv_ptx_qualifier(d, "global shared local const param");
}

static bool fits(const tv_ptx_decoder *d, const tv_ptx_operand *operand, char letter)
{
    static const char *const letters_of[] = {
        [TV_PTX_SCALAR] = "dpDvnVc", [TV_PTX_NEGATED] = "n", [TV_PTX_PAIR] = "p",
        [TV_PTX_VECTOR] = "DV24",    [TV_PTX_ADDRESS] = "a",
    };
    bool written = strchr("dpD24", letter);
    if (strchr("24", letter) && operand->count != letter - '0')
        return false;
    for (int i = 0; i < operand->count; i++) {
        tv_ptx_register named = d->kernel->registers.at[operand->at[i]];
        if (written ? named.kind != TV_PTX_DECLARED : operand->at[i] == TV_PTX_SINK)
            return false;
        if (letter == 'c' && named.kind != TV_PTX_CONSTANT)
            return false;
    }
    return strchr(letters_of[operand->kind], letter);
}

bool tv_ptx_operands_are(const tv_ptx_decoder *d, const char *letters)
{
    if (strlen(letters) != (size_t)d->step->operand_count)
        return false;
    for (int i = 0; letters[i]; i++)
        if (!fits(d, &d->step->operands[i], letters[i]))
            return false;
    return true;
}

static bool decode_control(tv_ptx_decoder *d)
{
    if (tv_ptx_among(d->name, "ret exit")) {
        tv_ptx_qualifier(d, "uni");
        d->step->flow = TV_PTX_EXIT;
    } else if (tv_ptx_among(d->name, "trap brkpt")) {
        d->step->reason = "is reached, and ends the kernel";
    } else if (tv_ptx_among(d->name, "membar fence prefetch prefetchu nanosleep")) {
        d->qualifier_count = 0; /* in any form, they change no value where nothing races */
        return true;
    } else {
        return false;
    }
    return tv_ptx_operands_are(d, "");
}

bool tv_ptx_decode(tv_ctx *cx, const tv_ptx_kernel *kernel, const char *opcode, tv_ptx_step *step)
{
    static bool (*const families[])(tv_ptx_decoder *) = {
        tv_ptx_decode_access,   tv_ptx_decode_arithmetic, tv_ptx_decode_async,  decode_control,
        tv_ptx_decode_exchange, tv_ptx_decode_barrier,    tv_ptx_decode_matrix, tv_ptx_decode_float,
        tv_ptx_decode_mma,      tv_ptx_decode_reduction,
    };
    tv_ptx_decoder whole = {cx, kernel, step, opcode, {opcode, strcspn(opcode, ".")}};
    for (const char *at = opcode + whole.name.length; *at; at += 1 + strcspn(at + 1, ".")) {
        if (whole.qualifier_count == TV_PTX_MAX_QUALIFIERS)
            return false;
        whole.qualifiers[whole.qualifier_count++] = (tv_ptx_token){at + 1, strcspn(at + 1, ".")};
    }
    for (size_t i = 0; i < TV_COUNT(families); i++) {
        tv_ptx_decoder d = whole;
        if (families[i](&d))
            return !d.qualifier_count;
    }
    return false;
}
