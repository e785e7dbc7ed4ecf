/* neg, add, sub, mul, fma and cvt on floats, single or packed in pairs, for exact results only.
 *
 * Every rounding mode gives an exact result alike, but for the sign of a zero under .rm. So the
 * others are accepted and ignored, as are .ftz and .satfinite. */
#include "sim/ptx/decode.h"
#include "sim/ptx/exact.h"

#define NAMES "neg add sub mul fma mad cvt"

enum { NEG = 1, ADD, SUB, MUL, FMA, MAD, CVT, MOST_INPUTS = 3 };

typedef struct {
    tv_element_type type;
    int count; /* 2 for a type such as f16x2 */
} format;

typedef struct {
    int name;
    format to, from;
    bool to_integral; /* cvt rounds to a whole number, as .rni does */
} float_operation;

static tv_ptx_number negated(tv_ptx_number x)
{
    x.value = -x.value;
    return x;
}

static tv_ptx_sum calculated(int name, const tv_ptx_number *in)
{
    bool multiplies = name == MUL || name == FMA || name == MAD;
    tv_ptx_sum sum = tv_ptx_sum_of(multiplies    ? tv_ptx_product(in[0], in[1])
                                   : name == NEG ? negated(in[0])
                                                 : in[0]);
    if (name == ADD || name == SUB)
        tv_ptx_add_term(&sum, name == SUB ? negated(in[1]) : in[1]);
    else if (name == FMA || name == MAD)
        tv_ptx_add_term(&sum, in[2]);
    return sum;
}

/* A cvt that packs two values puts its first operand in the upper half. */
static tv_ptx_value element_of(const tv_ptx_machine *m, const tv_ptx_warp *w, const tv_ptx_step *s,
                               uint32_t lane, int half)
{
    const float_operation *f = s->detail;
    bool packs = f->to.count > f->from.count;
    int bits = tv_element_bits(f->from.type);
    tv_ptx_number in[MOST_INPUTS] = {0};
    for (int i = 0; i < (packs ? 1 : s->operand_count - 1); i++) {
        tv_ptx_warp_register *reg = tv_ptx_operand_register(w, s, packs ? 2 - half : 1 + i);
        in[i] = tv_ptx_number_in(m, tv_ptx_get(m, reg, lane), packs ? 0 : half * bits, bits,
                                 f->from.type);
    }
    if (f->to_integral && !in[0].is_undefined && in[0].unit < 1)
        return (tv_ptx_value){0, UINT64_MAX, tv_ptx_here(m, TV_PTX_INEXACT)};
    return tv_ptx_exact_result(m, calculated(f->name, in), TV_F64, f->to.type);
}

static void run(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    const float_operation *f = s->detail;
    int bits = tv_element_bits(f->to.type);
    bool extends = !tv_element_is_float(f->to.type) && tv_element_info_of(f->to.type)->is_signed;
    TV_PTX_EACH_LANE (lane, tv_ptx_stop_if_only_moves(m) ? 0 : lanes) {
        tv_ptx_value result = {0};
        for (int half = 0; half < f->to.count; half++)
            tv_ptx_insert(&result, element_of(m, w, s, lane, half), half * bits, bits);
        if (extends) {
            result.bits = tv_ptx_extend((tv_ptx_form){bits, true}, result.bits);
            result.undefined = tv_ptx_extend((tv_ptx_form){bits, true}, result.undefined);
        }
        tv_ptx_set(tv_ptx_operand_register(w, s, 0), lane, result);
    }
}

/* Elements of less than a byte are padded in their pairs, and are left out. */
static format format_of(tv_ptx_token name)
{
    bool is_pair = name.length > 2 && strncmp(name.at + name.length - 2, "x2", 2) == 0;
    tv_element_type type = tv_element_in_ptx(name.at, name.length - (is_pair ? 2 : 0));
    return (format){tv_element_bits(type) >= 8 ? type : TV_UNTYPED, 1 + is_pair};
}

/* ptxas converts a constant of a wider type, whose bits mean something else here. */
static bool has_wider_constant(const tv_ptx_decoder *d, format f)
{
    uint64_t mask = tv_low_bits((uint64_t)f.count * (uint64_t)tv_element_bits(f.type));
    for (int i = 1; tv_element_is_float(f.type) && i < d->step->operand_count; i++)
        if (tv_ptx_register_of(d, i).kind == TV_PTX_CONSTANT &&
            tv_ptx_register_of(d, i).value & ~mask)
            return true;
    return false;
}

bool tv_ptx_decode_float(tv_ptx_decoder *d)
{
    static const char *const operands[] = {
        [NEG] = "dv",   [ADD] = "dvv",  [SUB] = "dvv", [MUL] = "dvv",
        [FMA] = "dvvv", [MAD] = "dvvv", [CVT] = "dv",
    };
    float_operation f = {tv_ptx_among(d->name, NAMES)};
    if (!f.name)
        return false;
    f.to_integral = f.name == CVT && tv_ptx_qualifier(d, "rni rzi rmi rpi");
    while (tv_ptx_qualifier(d, "rn rz rp rna ftz satfinite"))
        continue;
    if (d->qualifier_count != (f.name == CVT ? 2U : 1U))
        return false;
    f.to = format_of(d->qualifiers[0]);
    f.from = format_of(d->qualifiers[d->qualifier_count - 1]);
    if (!f.to.type || !f.from.type || f.to.count < f.from.count ||
        (!tv_element_is_float(f.to.type) && !tv_element_is_float(f.from.type)) ||
        !tv_ptx_operands_are(d, f.to.count > f.from.count ? "dvv" : operands[f.name]) ||
        has_wider_constant(d, f.from))
        return false;
    d->qualifier_count = 0;
    d->step->run = run;
    d->step->detail = tv_duplicate(d->cx, &f, sizeof f);
    return true;
}
