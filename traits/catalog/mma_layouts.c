/* The traits of CuTe's MMA ops, built from the parameters of their instructions. The modes nest as
 * they do in CuTe, since the shapes of partitioned tensors show that. No model is consulted. */
#include "traits/catalog/mma_names.h"

#include "base/arithmetic.h"
#include "traits/families/mma.h"
#include "traits/mma_claim.h"

enum { REGISTER_BITS = 32, QUAD = 4, QUADS = 8, WARP_ROWS = 16 };

/* --- Layouts --- */

#define MODE(shape, stride)                 \
    {                                       \
        tv_int_of(shape), tv_int_of(stride) \
    }
#define MODES(cx, ...) \
    tv_layout_of(cx, (tv_mode[]){__VA_ARGS__}, sizeof((tv_mode[]){__VA_ARGS__}) / sizeof(tv_mode))

static const tv_layout *without_ones(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    size_t kept = 0;
    for (size_t i = 0; i < leaves.count; i++)
        if (!tv_int_is(leaves.at[i].shape, 1))
            leaves.at[kept++] = leaves.at[i];
    return tv_layout_of(cx, leaves.at, kept);
}

/* A warp's lanes, and then the warps of a warpgroup, which each have 16 rows. */
static const tv_layout *by_warp(tv_ctx *cx, const tv_layout *lanes, int rows)
{
    return rows > WARP_ROWS
               ? tv_flatten(cx, TV_LAYOUT(cx, lanes, tv_leaf64(cx, rows / WARP_ROWS, WARP_ROWS)))
               : lanes;
}

/* Quad q has row q, and its lanes each have a run of columns. Further values repeat that 8 rows
 * down, and then across. */
static const tv_layout *in_quads(tv_ctx *cx, int64_t rows, int64_t columns, int64_t run)
{
    const tv_layout *lanes = MODES(cx, MODE(QUAD, rows * run), MODE(QUADS, 1));
    const tv_layout *values =
        MODES(cx, MODE(run, rows), MODE(tv_min(rows, WARP_ROWS) / QUADS, QUADS),
              MODE(columns / (QUAD * run), QUAD * run * rows));
    bool keeps_ones = rows > WARP_ROWS && run > 1;
    return TV_LAYOUT(cx, by_warp(cx, lanes, (int)rows),
                     keeps_ones ? values : without_ones(cx, values));
}

/* A register describes half a row of K, in 8 chunks; or half of two rows, in 4 chunks each. */
static const tv_layout *metadata(tv_ctx *cx, const tv_operand *e, int64_t k)
{
    int64_t half = e->rows * k / 2;
    bool of_one_row = e->columns * TV_METADATA_BITS > REGISTER_BITS;
    const tv_layout *lanes = of_one_row ? MODES(cx, MODE(2, QUADS), MODE(2, half), MODE(QUADS, 1))
                                        : MODES(cx, MODE(2, half), MODE(2, 0), MODE(QUADS, 1));
    return TV_LAYOUT(cx, by_warp(cx, lanes, e->rows),
                     of_one_row ? tv_leaf64(cx, k / 2, e->rows)
                                : MODES(cx, MODE(k / 2, e->rows), MODE(2, QUADS)));
}

static const tv_layout *of_warps(tv_ctx *cx, tv_mma m, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    switch (i) {
    case TV_OPERAND_A:
    case TV_OPERAND_B:
        return in_quads(cx, o->rows, m.k,
                        tv_max(REGISTER_BITS / o->element_bits, 1) * tv_span_of(s, i));
    case TV_OPERAND_E:
        return metadata(cx, o, m.k);
    case TV_OPERAND_SFA:
        return TV_LAYOUT(cx, MODES(cx, MODE(2, QUADS), MODE(2, 0), MODE(QUADS, 1)),
                         tv_leaf64(cx, m.k, m.m));
    case TV_OPERAND_SFB:
        return TV_LAYOUT(cx, MODES(cx, MODE(QUAD, 0), MODE(QUADS, 1)), tv_leaf64(cx, m.k, m.n));
    default:
        return in_quads(cx, m.m, m.n, 2);
    }
}

/* Each of the 8 threads has a row, or else a column of half the rows. Accumulators of 32 bits are
 * in blocks of 2 x 2. */
static const tv_layout *of_quad_pair(tv_ctx *cx, tv_mma m, tv_mma_operand i)
{
    if (i == TV_OPERAND_C && m.c == TV_F32)
        return TV_LAYOUT(cx, MODES(cx, MODE(2, 1), MODE(2, 16), MODE(2, 4)),
                         MODES(cx, MODE(2, 8), MODE(2, 2), MODE(2, 32)));
    if (i == TV_OPERAND_A ? m.a_layout == TV_MMA_COL
                          : i == TV_OPERAND_B && m.b_layout == TV_MMA_ROW)
        return TV_LAYOUT(cx, MODES(cx, MODE(QUAD, 8), MODE(2, QUAD)), tv_leaf64(cx, QUAD, 1));
    return MODES(cx, MODE(8, 1), MODE(i == TV_OPERAND_C ? m.n : m.k, 8));
}

/* A and B lie in the register file as `order` says, and are given out `width` elements at a time.
 */
static const tv_layout *of_subgroup(tv_ctx *cx, tv_mma m, const tv_signature *s, tv_mma_operand i)
{
    if (i == TV_OPERAND_C)
        return MODES(cx, MODE(m.n, m.m), MODE(m.m, 1));
    int64_t bits = s->operands[i].element_bits, depth = REGISTER_BITS / bits;
    int64_t view = i == TV_OPERAND_A ? m.a_view_bits : m.b_view_bits;
    int64_t width = view ? view / bits : i == TV_OPERAND_A ? tv_ceil_div(m.k, m.n) : depth;
    const tv_layout *order = i == TV_OPERAND_A ? MODES(cx, MODE(m.k, m.m), MODE(m.m, 1), MODE(2, 0))
                                               : MODES(cx, MODE(depth, m.n), MODE(m.n, 1),
                                                       MODE(m.k / depth, m.n * depth));
    const tv_layout *values =
        MODES(cx, MODE(width, 1), MODE(s->operands[i].bits / bits / width, m.n * width));
    return TV_LAYOUT(cx, tv_coalesce(cx, tv_composition(cx, order, tv_leaf64(cx, m.n, width))),
                     tv_coalesce(cx, tv_composition(cx, order, values)));
}

static const tv_layout *layout_of(tv_ctx *cx, tv_instruction instruction, const tv_signature *s,
                                  tv_mma_operand i)
{
    tv_mma m = tv_mma_of(instruction);
    const tv_operand *o = &s->operands[i];
    if (tv_is_in_memory(o))
        return i <= TV_OPERAND_C ? tv_layout_in_memory(cx, s, i) : NULL;
    if (s->lanes == 1)
        return MODES(cx, MODE(1, 0), MODE((int64_t)o->rows * o->columns, o->rows * o->columns > 1));
    if (instruction.family == &tv_dpas_family)
        return of_subgroup(cx, m, s, i);
    return s->products.count > 1 ? of_quad_pair(cx, m, i) : of_warps(cx, m, s, i);
}

/* --- Types --- */

tv_val_type tv_type_of_operand(const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    int span = i >= TV_OPERAND_SFA ? 1 : tv_span_of(s, i), bits = tv_element_bits(o->type);
    if (i == TV_OPERAND_E)
        return tv_val_type_for(TV_U8, span * 8 / o->element_bits);
    if (!o->type)
        return (tv_val_type){.bits = o->element_bits, .sparsity = (int16_t)span};
    if (o->space != TV_REGISTERS || o->element_bits == bits)
        return tv_val_type_for(o->type, span);
    if (o->element_bits == 8)
        return tv_val_type_for(TV_U8, span);
    tv_val_type wider = {.bits = o->element_bits, .sparsity = (int16_t)span};
    if (o->element_bits == 2 * bits)
        wider.name = o->type == TV_F64   ? "complex<double>"
                     : o->type == TV_F32 ? "complex<float>"
                                         : NULL;
    return wider;
}

/* CuTe stacks a pair's accumulators to fill tensor memory, and repeats A beside each stack. */
static const tv_frg_type *fragment_of(tv_ctx *cx, tv_instruction instruction, const tv_signature *s,
                                      tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    tv_mma m = tv_mma_of(instruction);
    if (!tv_is_in_memory(o))
        return NULL;
    if (o->addressing == TV_DESCRIPTOR)
        return TV_MAKE(cx, tv_frg_type, TV_FRAGMENT_DESCRIPTOR, .mn_major = o->mn_major);
    return TV_MAKE(cx, tv_frg_type, TV_FRAGMENT_TENSOR_MEMORY, tv_val_type_for(o->type, 1),
                   .storage_bits = o->element_bits, .ctas = s->lanes, .weight_stationary = m.ws,
                   .non_interleaved = m.a_direct && s->lanes == 1 && !m.ws,
                   .duplicated = i == TV_OPERAND_A && s->lanes > 1);
}

void tv_set_types_of(tv_ctx *cx, tv_trait *trait, const tv_signature *s)
{
    tv_mma_members *mma = &trait->mma;
    mma->shape_mnk = tv_shape_of_signature(cx, s);
    for (tv_mma_operand i = 0; i < s->operand_count; i++)
        mma->types[i] = s->operands[i].space ? tv_type_of_operand(s, i) : (tv_val_type){0};
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++)
        mma->fragments[i] = fragment_of(cx, trait->op.instruction, s, i);
    mma->sf_vec_size = s->operands[TV_OPERAND_SFA].space ? tv_span_of(s, TV_OPERAND_SFA) : 0;
}

tv_trait *tv_catalog_mma(tv_ctx *cx, tv_instruction instruction)
{
    tv_trait *trait = TV_MAKE(
        cx, tv_trait, .kind = TV_MMA_TRAIT,
        .op = {.kind = TV_MMA_TRAIT, .instruction = instruction, .basis = TV_BASIS_DECLARED});
    if (!trait)
        return NULL;
    tv_signature s = tv_op_signature(&trait->op);
    tv_set_types_of(cx, trait, &s);
    trait->thr_id.layout = tv_op_lanes(cx, &trait->op);
    for (tv_mma_operand i = 0; i < s.operand_count; i++)
        if (s.operands[i].space && i != TV_OPERAND_D)
            tv_set_layout(trait, tv_operand_member(trait, i), layout_of(cx, instruction, &s, i));
    return tv_failed(cx) ? NULL : trait;
}
