/* Runs the formulas, and works out which bits of their results are open.
 *
 * Where a result's bit depends on at most one bit of each input, it is open exactly if it differs
 * between the corners: each input with its open bits all 0, or all 1. So `x & 0` is known whatever
 * x is, and a register may be filled a field at a time. */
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
    unsigned doubtful; /* the set of inputs that have open bits */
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
            bits[i][lane] = corner >> i & 1 ? v.bits | v.open : v.bits & ~v.open;
        }
    }
    c->formula->compute(s->form, nth, in, out);
}

/* Adds to what the corners showed. */
static tv_ptx_value with_spread(const tv_ptx_machine *m, const tv_ptx_step *s, const inputs *given,
                                uint32_t lane, tv_ptx_value result)
{
    const calculation *c = s->detail;
    uint64_t in[TV_PTX_INPUTS] = {0};
    for (int i = c->count; i-- > 0;) {
        tv_ptx_value v = given->at[i][lane];
        char spread = c->formula->spread[i];
        in[i] = v.bits;
        if (!v.open)
            continue;
        result.open |= spread == '*' ? UINT64_MAX : spread == 'c' ? v.open | -v.open : 0;
        result.origin = v.origin;
    }
    if (!result.open && c->formula->is_open && c->formula->is_open(s->form, in))
        return (tv_ptx_value){0, UINT64_MAX, tv_ptx_here(m, TV_PTX_UNSPECIFIED)};
    return result;
}

/* A test of one bit, such as the sign, is a way to move that bit. */
static bool looks_at_several_bits(tv_ptx_form form, tv_ptx_value a, tv_ptx_value b)
{
    uint64_t open = (a.open | b.open) & tv_low_bits((uint64_t)form.bits);
    return open & (open - 1) && (b.open || !tv_ptx_tests_sign(form, b.bits));
}

static void calculate_with_care(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s,
                                tv_ptx_lanes lanes)
{
    const calculation *c = s->detail;
    inputs given = {0};
    for (int i = 0; i < c->count; i++) {
        TV_PTX_EACH_LANE (lane, lanes) {
            given.at[i][lane] = tv_ptx_get(m, &w->rows[c->inputs[i]], lane);
            given.at[i][lane].bits ^= c->negated[i];
        }
        given.doubtful |= w->rows[c->inputs[i]].doubtful & lanes ? 1U << i : 0;
    }
    TV_PTX_EACH_LANE (lane, m->blind && s->compares ? lanes : 0) {
        if (tv_ptx_stopped(m) ||
            !looks_at_several_bits(s->form, given.at[0][lane], given.at[1][lane]))
            continue;
        tv_ptx_stop(m, TV_NO_FAULT, "compares the data, so the op may not be a pure move");
        m->comparison = m->outcome.reason;
    }
    for (int nth = 0; nth < s->operands[0].count; nth++) {
        uint64_t low[TV_WARP], other[TV_WARP], open[TV_WARP] = {0};
        compute_corner(s, &given, 0, nth, low);
        for (unsigned corner = given.doubtful; corner; corner = (corner - 1) & given.doubtful) {
            compute_corner(s, &given, corner, nth, other);
            for (int lane = 0; lane < TV_WARP; lane++)
                open[lane] |= low[lane] ^ other[lane];
        }
        TV_PTX_EACH_LANE (lane, lanes)
            tv_ptx_set(&w->rows[s->operands[0].at[nth]], lane,
                       with_spread(m, s, &given, lane, (tv_ptx_value){low[lane], open[lane]}));
    }
}

static void keep(tv_ptx_row *row, const uint64_t *restrict bits, tv_ptx_lanes lanes)
{
    uint64_t mask = row->mask;
    if (lanes == TV_PTX_ALL_LANES) {
        for (int lane = 0; lane < TV_WARP; lane++)
            row->bits[lane] = bits[lane] & mask;
    } else {
        TV_PTX_EACH_LANE (lane, lanes)
            row->bits[lane] = bits[lane] & mask;
    }
    row->doubtful &= ~lanes;
    row->unset &= ~lanes;
}

static void calculate(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    const calculation *c = s->detail;
    const uint64_t *in[TV_PTX_INPUTS] = {zeros, zeros, zeros, zeros};
    tv_ptx_lanes doubtful = 0;
    for (int i = 0; i < c->count; i++) {
        in[i] = w->rows[c->inputs[i]].bits;
        doubtful |= w->rows[c->inputs[i]].doubtful;
    }
    if (doubtful & lanes || c->any_negated || c->formula->is_open) {
        calculate_with_care(m, w, s, lanes);
        return;
    }
    uint64_t results[MAX_RESULTS][TV_WARP];
    int count = s->operands[0].count;
    for (int nth = 0; nth < count; nth++)
        c->formula->compute(s->form, nth, in, results[nth]);
    for (int nth = 0; nth < count; nth++)
        keep(&w->rows[s->operands[0].at[nth]], results[nth], lanes);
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
            if (!formula->spread[c.count])
                return false;
            c.any_negated |= c.negated[c.count] = o->kind == TV_PTX_NEGATED;
            c.inputs[c.count++] = o->at[i];
        }
    }
    s->run = calculate;
    s->compares = formula->compares;
    s->detail = tv_duplicate(d->cx, &c, sizeof c);
    return !formula->spread[c.count];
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
