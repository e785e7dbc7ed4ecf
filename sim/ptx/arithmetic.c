/* Runs the formulas, and works out which bits of their results are undefined.
 *
 * Where a result's bit depends on at most one bit of each input, it is undefined exactly if it
 * differs between the corners: each input with its undefined bits all 0, or all 1. So `x & 0` is
 * known whatever x is, and a register may be filled a field at a time. */
#include "sim/ptx/decode.h"
#include "sim/ptx/formulas.h"
#include "sim/ptx/machine.h"

#define MAX_RESULTS 4

typedef struct {
    const tv_ptx_formula *formula;
    int count;
    uint32_t inputs[TV_PTX_INPUTS];
    bool negated[TV_PTX_INPUTS], any_negated;
} calculation;

static const uint64_t zeros[TV_WARP];

/* The inputs of all lanes. */
typedef struct {
    tv_ptx_value at[TV_PTX_INPUTS][TV_WARP];
    unsigned has_undefined; /* the set of inputs that have undefined bits */
} inputs;

static void compute_corner(const tv_ptx_step *s, const inputs *given, unsigned corner, int nth,
                           uint64_t *out)
{
    const calculation *c = s->detail;
    uint64_t bits[TV_PTX_INPUTS][TV_WARP];
    const uint64_t *in[TV_PTX_INPUTS] = {zeros, zeros, zeros, zeros};
    for (int i = 0; i < c->count; i++) {
        in[i] = bits[i];
        for (int lane = 0; lane < TV_WARP; lane++) {
            tv_ptx_value v = given->at[i][lane];
            bits[i][lane] = corner >> i & 1 ? v.bits | v.undefined : v.bits & ~v.undefined;
        }
    }
    c->formula->compute(s->form, nth, in, out);
}

/* Adds the undefined bits that the corners cannot show: those that pass through a carry, or on
 * which every bit depends. */
static tv_ptx_value with_dependence(const tv_ptx_machine *m, const tv_ptx_step *s,
                                    const inputs *given, uint32_t lane, tv_ptx_value result)
{
    const calculation *c = s->detail;
    uint64_t in[TV_PTX_INPUTS] = {0};
    for (int i = c->count; i-- > 0;) {
        tv_ptx_value v = given->at[i][lane];
        char dependence = c->formula->dependence[i];
        in[i] = v.bits;
        if (!v.undefined)
            continue;
        result.undefined |= dependence == '*'   ? UINT64_MAX
                            : dependence == 'c' ? v.undefined | -v.undefined
                                                : 0;
        result.origin = v.origin;
    }
    if (!result.undefined && c->formula->is_undefined && c->formula->is_undefined(s->form, in))
        return (tv_ptx_value){0, UINT64_MAX, tv_ptx_here(m, TV_PTX_UNSPECIFIED)};
    return result;
}

/* A test of one bit, such as the sign, is a way to move that bit. */
static bool looks_at_several_bits(tv_ptx_form form, tv_ptx_value a, tv_ptx_value b)
{
    uint64_t undefined = (a.undefined | b.undefined) & tv_low_bits((uint64_t)form.bits);
    return undefined & (undefined - 1) && (b.undefined || !tv_ptx_tests_sign(form, b.bits));
}

static void calculate_tracking_undefined(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s,
                                         tv_ptx_lanes lanes)
{
    const calculation *c = s->detail;
    inputs given = {0};
    for (int i = 0; i < c->count; i++) {
        TV_PTX_EACH_LANE (lane, lanes) {
            given.at[i][lane] = tv_ptx_get(m, &w->registers[c->inputs[i]], lane);
            given.at[i][lane].bits ^= c->negated[i];
        }
        given.has_undefined |= w->registers[c->inputs[i]].has_undefined & lanes ? 1U << i : 0;
    }
    TV_PTX_EACH_LANE (lane, m->data_unknown && s->compares ? lanes : 0) {
        if (tv_ptx_stopped(m) ||
            !looks_at_several_bits(s->form, given.at[0][lane], given.at[1][lane]))
            continue;
        tv_ptx_stop(m, TV_NO_FAULT, "compares the data, so the op may not be a pure move");
        m->comparison = m->outcome.reason;
    }
    for (int nth = 0; nth < s->operands[0].count; nth++) {
        uint64_t low[TV_WARP], other[TV_WARP], undefined[TV_WARP] = {0};
        compute_corner(s, &given, 0, nth, low);
        for (unsigned corner = given.has_undefined; corner;
             corner = (corner - 1) & given.has_undefined) {
            compute_corner(s, &given, corner, nth, other);
            for (int lane = 0; lane < TV_WARP; lane++)
                undefined[lane] |= low[lane] ^ other[lane];
        }
        TV_PTX_EACH_LANE (lane, lanes)
            tv_ptx_set(
                &w->registers[s->operands[0].at[nth]], lane,
                with_dependence(m, s, &given, lane, (tv_ptx_value){low[lane], undefined[lane]}));
    }
}

static void write_lanes(tv_ptx_warp_register *reg, const uint64_t *restrict bits,
                        tv_ptx_lanes lanes)
{
    uint64_t mask = reg->mask;
    if (lanes == TV_PTX_ALL_LANES) {
        for (int lane = 0; lane < TV_WARP; lane++)
            reg->bits[lane] = bits[lane] & mask;
    } else {
        TV_PTX_EACH_LANE (lane, lanes)
            reg->bits[lane] = bits[lane] & mask;
    }
    reg->has_undefined &= ~lanes;
    reg->unset &= ~lanes;
}

static void calculate(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    const calculation *c = s->detail;
    const uint64_t *in[TV_PTX_INPUTS] = {zeros, zeros, zeros, zeros};
    tv_ptx_lanes has_undefined = 0;
    for (int i = 0; i < c->count; i++) {
        in[i] = w->registers[c->inputs[i]].bits;
        has_undefined |= w->registers[c->inputs[i]].has_undefined;
    }
    if (has_undefined & lanes || c->any_negated || c->formula->is_undefined) {
        calculate_tracking_undefined(m, w, s, lanes);
        return;
    }
    uint64_t results[MAX_RESULTS][TV_WARP];
    int count = s->operands[0].count;
    for (int nth = 0; nth < count; nth++)
        c->formula->compute(s->form, nth, in, results[nth]);
    for (int nth = 0; nth < count; nth++)
        write_lanes(&w->registers[s->operands[0].at[nth]], results[nth], lanes);
}

static bool decode_as(tv_ptx_decoder *d, const tv_ptx_formula *formula)
{
    tv_ptx_step *s = d->step;
    s->form.mode = formula->modes ? tv_ptx_qualifier(d, formula->modes) : 0;
    s->form.option = formula->options ? tv_ptx_qualifier(d, formula->options) : 0;
    if (!formula->modes != !s->form.mode || !formula->options != !s->form.option ||
        !tv_ptx_type(d, formula->types) || d->qualifier_count ||
        !tv_ptx_operands_are(d, formula->operands))
        return false;
    calculation c = {formula};
    for (const tv_ptx_operand *o = s->operands + 1; o < s->operands + s->operand_count; o++) {
        for (int i = 0; i < o->count; i++) {
            if (!formula->dependence[c.count])
                return false;
            c.any_negated |= c.negated[c.count] = o->kind == TV_PTX_NEGATED;
            c.inputs[c.count++] = o->at[i];
        }
    }
    s->run = calculate;
    s->compares = formula->compares;
    s->detail = tv_duplicate(d->cx, &c, sizeof c);
    return !formula->dependence[c.count];
}

bool tv_ptx_decode_arithmetic(tv_ptx_decoder *d)
{
    for (const tv_ptx_formula *formula = tv_ptx_formulas; formula->name; formula++) {
        if (formula->name[0] != d->name.at[0] || !tv_ptx_among(d->name, formula->name))
            continue;
        tv_ptx_decoder attempt = *d;
        if (decode_as(&attempt, formula)) {
            *d = attempt;
            return true;
        }
    }
    return false;
}
