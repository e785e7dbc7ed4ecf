/* mma.sync, mma.sp, dp4a and dp2a. Nothing here knows a shape. The model's placement gathers the
 * lanes' registers into matrices, those are multiplied, and it scatters D. */
#include "traits/families/mma.h"

#include "base/text.h"
#include "sim/models/model.h"
#include "sim/ptx/decode.h"
#include "sim/ptx/exact.h"

/* Each of the four selectors of the scale factors has two bits. */
enum { SCALE_SELECTORS = 4, SCALE_SELECTIONS = 1 << 2 * SCALE_SELECTORS };

typedef struct {
    const tv_family *family;
    tv_mma fields;
    tv_signature signature;
    int operand_of[TV_MAX_OPERANDS];          /* its position in the statement */
    tv_ptx_number *matrices[TV_MAX_OPERANDS]; /* by location; they are reused for each product */
    const tv_placement **placements;          /* by selection, each made when it is first used */
} mma_step;

/* The lanes that compute one product. */
typedef struct {
    tv_ptx_machine *m;
    tv_ptx_warp *w;
    const tv_ptx_step *s;
    const mma_step *mma;
    const tv_placement *placement;
    tv_ptx_lanes lanes;
} product;

static int register_bits(const tv_operand *o)
{
    return o->element_bits == 64 ? 64 : 32;
}

static tv_ptx_warp_register *register_at(const product *p, tv_mma_operand which, int bit)
{
    const tv_ptx_operand *given = &p->s->operands[p->mma->operand_of[which]];
    return &p->w->registers[given->at[bit / register_bits(&p->mma->signature.operands[which])]];
}

/* The index in its matrix of the element at this bit of a lane's operand; negative if none. */
static int64_t element_at(const product *p, tv_mma_operand which, uint32_t lane, int bit)
{
    const tv_placed_operand *placed = &p->placement->operands[which];
    int64_t location = tv_location(placed, (int)lane % p->placement->threads * placed->bits + bit);
    return location < 0 ? location : location / placed->unit;
}

static void gather(const product *p, tv_mma_operand which)
{
    const tv_operand *o = &p->mma->signature.operands[which];
    tv_element_type type = which == TV_OPERAND_E ? TV_U4 : o->type;
    TV_PTX_EACH_LANE (lane, p->lanes) {
        for (int bit = 0; bit < o->bits; bit += o->element_bits) {
            int64_t at = element_at(p, which, lane, bit);
            if (at >= 0)
                p->mma->matrices[which][at] =
                    tv_ptx_number_in(p->m, tv_ptx_get(p->m, register_at(p, which, bit), lane),
                                     bit % register_bits(o), o->element_bits, type);
        }
    }
}

static tv_ptx_number *entry(const mma_step *mma, tv_mma_operand which, int row, int column)
{
    return &mma->matrices[which][row + mma->signature.operands[which].rows * column];
}

static void scale(const mma_step *mma, tv_mma_operand which, tv_mma_operand factors)
{
    const tv_operand *o = &mma->signature.operands[which];
    int block = o->columns / mma->signature.operands[factors].columns;
    for (int row = 0; row < o->rows; row++)
        for (int column = 0; column < o->columns; column++)
            *entry(mma, which, row, column) = tv_ptx_product(
                *entry(mma, which, row, column), *entry(mma, factors, row, column / block));
}

/* The k of a stored element of a sparse A, or -1 if the ISA gives its metadata no meaning. The
 * metadata names two quarters of a chunk, and a tf32 fills both. */
static int expanded_column(const mma_step *mma, int metadata, int column)
{
    const tv_operand *o = mma->signature.operands;
    int kept = o[TV_OPERAND_A].columns / o[TV_OPERAND_E].columns, nth = column % kept;
    int first = metadata & 3, second = metadata >> 2, start = 2 * (column - nth);
    if (kept == 1)
        return first % 2 == 0 && second == first + 1 ? start + first / 2 : -1;
    bool is_narrow_float =
        tv_element_is_float(mma->fields.a) && tv_element_bits(mma->fields.a) <= 8;
    bool must_ascend = mma->fields.sparse == TV_MMA_SP_ORDERED || is_narrow_float;
    if (first == second || (must_ascend && first > second))
        return -1;
    int quarter = kept / 2;
    return start + (nth < quarter ? first : second) * quarter + nth % quarter;
}

static tv_ptx_number term_of(const product *p, int row, int n, int column)
{
    const mma_step *mma = p->mma;
    const tv_operand *o = mma->signature.operands;
    int k = column;
    if (mma->fields.sparse) {
        tv_ptx_number metadata = *entry(mma, TV_OPERAND_E, row,
                                        column * o[TV_OPERAND_E].columns / o[TV_OPERAND_A].columns);
        if (metadata.is_undefined)
            return metadata;
        k = expanded_column(mma, (int)metadata.value, column);
    }
    if (k < 0)
        return (tv_ptx_number){.is_undefined = true,
                               .origin = tv_ptx_here(p->m, TV_PTX_UNSPECIFIED)};
    tv_ptx_number a = *entry(mma, TV_OPERAND_A, row, column), b = *entry(mma, TV_OPERAND_B, n, k);
    tv_ptx_number term = tv_ptx_product(a, b);
    if (mma->fields.bit_op == TV_MMA_XOR)
        term.value = a.value != b.value;
    return term;
}

static tv_ptx_value integer_result(tv_mma fields, tv_ptx_number total)
{
    if (total.is_undefined)
        return (tv_ptx_value){0, UINT64_MAX, total.origin};
    int64_t sum = (int64_t)total.value;
    if (fields.satfinite)
        sum = sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum;
    return (tv_ptx_value){(uint64_t)sum};
}

static tv_ptx_value result_at(const product *p, int64_t at)
{
    tv_mma fields = p->mma->fields;
    tv_ptx_sum sum = tv_ptx_sum_of(p->mma->matrices[TV_OPERAND_C][at]);
    for (int column = 0; column < p->mma->signature.operands[TV_OPERAND_A].columns; column++)
        tv_ptx_add_term(&sum, term_of(p, (int)(at % fields.m), (int)(at / fields.m), column));
    if (!tv_element_is_float(fields.d))
        return integer_result(fields, sum.total);
    tv_ptx_value result = tv_ptx_exact_result(p->m, sum, fields.d, fields.d);
    uint64_t sign = UINT64_C(1) << (tv_element_bits(fields.d) - 1);
    if (result.bits == sign) /* the ISA does not say that negative zeros add up to one */
        result = (tv_ptx_value){0, sign, tv_ptx_here(p->m, TV_PTX_UNSPECIFIED)};
    return result;
}

static void multiply(const product *p)
{
    for (tv_mma_operand which = 0; which < p->mma->signature.operand_count; which++)
        if (which != TV_OPERAND_D)
            gather(p, which);
    if (p->mma->fields.block_scale) {
        scale(p->mma, TV_OPERAND_A, TV_OPERAND_SFA);
        scale(p->mma, TV_OPERAND_B, TV_OPERAND_SFB);
    }
    const tv_operand *d = &p->mma->signature.operands[TV_OPERAND_D];
    TV_PTX_EACH_LANE (lane, p->lanes) {
        for (int first = 0; first < d->bits; first += register_bits(d)) {
            tv_ptx_value word = {0};
            for (int bit = 0; bit < register_bits(d); bit += d->element_bits)
                tv_ptx_insert(&word, result_at(p, element_at(p, TV_OPERAND_D, lane, first + bit)),
                              bit, d->element_bits);
            tv_ptx_set(register_at(p, TV_OPERAND_D, first), lane, word);
        }
    }
}

/* The selectors of the scale factors may be in registers. NULL if the run has stopped. */
static const tv_placement *selected_placement(tv_ptx_machine *m, const tv_ptx_warp *w,
                                              const tv_ptx_step *s)
{
    const mma_step *mma = s->detail;
    tv_mma fields = mma->fields;
    uint8_t *selectors[SCALE_SELECTORS] = {&fields.byte_id_a, &fields.thread_id_a,
                                           &fields.byte_id_b, &fields.thread_id_b};
    size_t selection = 0;
    for (int i = 0; fields.block_scale && i < SCALE_SELECTORS; i++) {
        const tv_ptx_operand *pair = &s->operands[mma->operand_of[TV_OPERAND_SFA + i / 2] + 1];
        const tv_ptx_warp_register *reg = &w->registers[pair->at[i % 2]];
        for (uint32_t lane = 0; lane < TV_WARP; lane++)
            if (tv_ptx_require_defined(m, reg, lane, "selector") != reg->bits[0] ||
                reg->bits[0] > 3)
                tv_ptx_stop(m, TV_NO_FAULT, "has a selector that is above 3, or differs by lane");
        *selectors[i] = reg->bits[0] & 3;
        selection = selection << 2 | *selectors[i];
    }
    tv_instruction instruction = tv_mma_instruction(mma->family, fields);
    if (!mma->placements[selection])
        mma->placements[selection] = tv_model_placement(m->cx, instruction);
    if (!mma->placements[selection] && !tv_failed(m->cx))
        tv_ptx_stop(m, TV_NO_FAULT, "does not exist: %s", tv_instruction_error(m->cx, instruction));
    return tv_ptx_stopped(m) ? NULL : mma->placements[selection];
}

static void run(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    const mma_step *mma = s->detail;
    product p = {m, w, s, mma, tv_ptx_stop_if_only_moves(m) ? NULL : selected_placement(m, w, s)};
    int count = mma->signature.lanes == 1 ? TV_WARP : mma->signature.products.count;
    tv_ptx_lanes lanes_of[TV_WARP] = {0};
    TV_PTX_EACH_LANE (lane, lanes)
        lanes_of[(int)lane / mma->signature.products.stride % count] |= 1U << lane;
    for (int i = 0; p.placement && i < count; i++) {
        p.lanes = lanes_of[i];
        if (p.lanes)
            multiply(&p);
    }
}

static tv_ptx_lanes issue(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    if (!tv_ptx_is_aligned(w))
        return 0;
    m->time++;
    run(m, w, tv_ptx_step_of(m, w, first), TV_PTX_ALL_LANES);
    return TV_PTX_ALL_LANES;
}

/* The operands are d, a, b, c, then e and its selector, then each scale factor and its pair. */
static bool decode_operands(const tv_ptx_decoder *d, mma_step *mma)
{
    tv_mma *f = &mma->fields;
    const char *letters =
        tv_format(d->cx, "DVVV%s%s", f->sparse ? "vc" : "", f->block_scale ? "vVvV" : "");
    if (!tv_ptx_operands_are(d, letters))
        return false;
    int scales = f->sparse ? 6 : 4;
    memcpy(mma->operand_of, (int[TV_MAX_OPERANDS]){1, 2, 3, 0, 4, scales, scales + 2},
           sizeof mma->operand_of);
    if (f->sparse)
        f->selector = tv_ptx_register_of(d, 5).value < 4 ? tv_ptx_register_of(d, 5).value & 3 : 4;
    for (tv_mma_operand which = 0; which <= TV_OPERAND_SFB; which++) {
        const tv_operand *o = &mma->signature.operands[which];
        const tv_ptx_operand *given = &d->step->operands[mma->operand_of[which]];
        if (o->bits && (given->count * register_bits(o) != o->bits ||
                        (which >= TV_OPERAND_SFA && given[1].count != 2)))
            return false;
        mma->matrices[which] = TV_ARRAY(d->cx, tv_ptx_number, (size_t)o->rows * (size_t)o->columns);
    }
    return true;
}

bool tv_ptx_decode_mma(tv_ptx_decoder *d)
{
    tv_instruction instruction = tv_mma_in_ptx(d->opcode);
    if ((instruction.family != &tv_mma_sync_family && instruction.family != &tv_dot_family) ||
        tv_instruction_error(d->cx, instruction))
        return false;
    mma_step mma = {instruction.family, tv_mma_of(instruction), tv_signature_of(instruction)};
    if (mma.fields.rounding == TV_MMA_RM || !decode_operands(d, &mma))
        return false;
    mma.placements =
        TV_ARRAY(d->cx, const tv_placement *, mma.fields.block_scale ? SCALE_SELECTIONS : 1);
    d->qualifier_count = 0; /* the family knew them all */
    d->step->flow = mma.signature.lanes == 1 ? TV_PTX_NEXT : TV_PTX_WAIT;
    d->step->run = run;
    d->step->synchronize = issue;
    d->step->modelled = tv_duplicate(d->cx, &instruction, sizeof instruction);
    d->step->detail = tv_duplicate(d->cx, &mma, sizeof mma);
    return true;
}
