/* Confirms what was found of an MMA. Every slot, used or not, gets a small random value, and D must
 * be A * B + C exactly. The traces alone would miss an op that acts as an MMA only on 0 and 1, only
 * on real numbers, or only in the first group of lanes. */
#include "base/arithmetic.h"
#include "verify/probe/mma/prober.h"

/* A large op has many results in each round, so it needs fewer rounds. */
enum { FEWEST_ROUNDS = 2, MOST_ROUNDS = 12, WANTED_RESULTS = 4096 };

typedef struct {
    int re, im;
} small;

typedef struct {
    const tv_mma_prober *p;
    small *values[TV_PROBED_OPERANDS]; /* by slot */
} round_values;

static small random_value(tv_mma_prober *p, tv_mma_operand operand, int least)
{
    static const int nibbles[] = {TV_LOW_HALF, TV_HIGH_HALF, TV_EVEN_QUARTERS, 0x9, 0xC, 0xD};
    const tv_number_format *format = &p->formats[operand];
    if (operand == TV_OPERAND_E) {
        bool halves_only = p->matrices[TV_OPERAND_E].columns == p->matrices[TV_OPERAND_A].columns;
        return (small){nibbles[tv_random_in(&p->random, 0, halves_only ? 1 : 5)]};
    }
    int64_t most = tv_min(format->radix - 1, operand == TV_OPERAND_C ? 7 : least + 2);
    small value = {(int)tv_random_in(&p->random, least, most)};
    value.im = format->parts > 1 ? (int)tv_random_in(&p->random, least, most) : 0;
    return value;
}

static round_values draw_round(const tv_rounds *r, int round)
{
    tv_mma_prober *p = r->prober;
    round_values v = {p};
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_E; operand++) {
        const tv_number_format *format = &p->formats[operand];
        if (operand == TV_OPERAND_D || !format->slots)
            continue;
        int least = format->type && tv_is_exact(format, (tv_complex){-1}) ? -1 : 0;
        small *values = v.values[operand] = TV_ARRAY(p->cx, small, (size_t)format->slots);
        for (int32_t slot = 0; values && slot < format->slots; slot++) {
            values[slot] = random_value(p, operand, least);
            tv_set_slot(r, round, operand, slot, (tv_complex){values[slot].re, values[slot].im});
        }
    }
    return v;
}

/* How far an operand's slots lie from those that were found, `lanes` threads further on. */
static int32_t shift_of(const tv_mma_prober *p, tv_mma_operand operand, int32_t lanes)
{
    return tv_cell_of(p, operand)->tile_bytes
               ? 0
               : lanes * (p->formats[operand].slots / p->probe->threads);
}

static small value_at(const round_values *v, tv_mma_operand operand, int32_t row, int32_t column,
                      int32_t lanes)
{
    return v->values[operand][*tv_slot_at(v->p->matrices[operand], row, column) +
                              shift_of(v->p, operand, lanes)];
}

/* The column of B that the stored column j of A meets in row m. */
static int32_t column_met(const round_values *v, int32_t m, int32_t j, int32_t lanes)
{
    if (!tv_is_sparse(v->p))
        return j;
    int32_t width = v->p->matrices[TV_OPERAND_A].columns / v->p->matrices[TV_OPERAND_E].columns;
    int32_t chunk = j / width, quarter = width / 2;
    int nibble = value_at(v, TV_OPERAND_E, m, chunk, lanes).re;
    if (width == 1)
        return 2 * chunk + (nibble == TV_HIGH_HALF);
    int index = j % width < quarter ? nibble & 3 : nibble >> 2;
    return 2 * width * chunk + index * quarter + j % quarter;
}

/* `sums` has room for a row of D. */
static bool row_is_right(const tv_rounds *r, int round, const round_values *v, int32_t m,
                         int32_t lanes, small *sums)
{
    const tv_mma_prober *p = v->p;
    tv_slot_matrix d = p->matrices[TV_OPERAND_D];
    const small *b_values = v->values[TV_OPERAND_B] + shift_of(p, TV_OPERAND_B, lanes);
    for (int32_t n = 0; n < d.columns; n++)
        sums[n] = value_at(v, TV_OPERAND_C, m, n, lanes);
    for (int32_t j = 0; j < p->matrices[TV_OPERAND_A].columns; j++) {
        small a = value_at(v, TV_OPERAND_A, m, j, lanes);
        const int32_t *column =
            tv_slot_at(p->matrices[TV_OPERAND_B], 0, column_met(v, m, j, lanes));
        for (int32_t n = 0; (a.re || a.im) && n < d.columns; n++) {
            small b = b_values[column[n]];
            sums[n].re += p->sign * (a.re * b.re - a.im * b.im);
            sums[n].im += p->sign * (a.re * b.im + a.im * b.re);
        }
    }
    int32_t shift = shift_of(p, TV_OPERAND_D, lanes);
    for (int32_t n = 0; n < d.columns; n++) {
        tv_complex result = tv_result_in(r, round, *tv_slot_at(d, m, n) + shift);
        if (result.re != sums[n].re || result.im != sums[n].im)
            return false;
    }
    return true;
}

static bool round_is_right(const tv_rounds *r, int round, const round_values *v,
                           const int64_t *lanes, int32_t lane_count)
{
    const tv_mma_prober *p = v->p;
    tv_slot_matrix d = p->matrices[TV_OPERAND_D];
    bool covered[TV_MAX_BLOCK] = {0};
    small *sums = TV_ARRAY(p->cx, small, (size_t)d.columns);
    for (int32_t shift = 0; sums && shift < p->probe->threads; shift++) {
        if (covered[shift])
            continue;
        if (lanes[lane_count - 1] + shift >= p->probe->threads)
            return false;
        for (int32_t i = 0; i < lane_count; i++)
            covered[lanes[i] + shift] = true;
        for (int32_t m = 0; m < d.rows; m++)
            if (!row_is_right(r, round, v, m, shift, sums))
                return false;
    }
    return sums != NULL;
}

bool tv_confirm_product(tv_mma_prober *p, const int64_t *lanes, int32_t lane_count)
{
    int64_t wanted = WANTED_RESULTS / p->formats[TV_OPERAND_D].slots;
    round_values values[MOST_ROUNDS];
    tv_rounds r;
    if (!tv_rounds_new(p, (int)tv_max(FEWEST_ROUNDS, tv_min(wanted, MOST_ROUNDS)), &r))
        return false;
    for (int round = 0; round < r.count; round++)
        values[round] = draw_round(&r, round);
    bool right = !tv_failed(p->cx) && tv_run_rounds(&r);
    for (int round = 0; right && round < r.count; round++)
        right = round_is_right(&r, round, &values[round], lanes, lane_count);
    return right;
}
