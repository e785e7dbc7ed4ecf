/* Generates chains of three forms: an operand's way from global memory into an MMA, accumulators'
 * way back, and accumulators as the next operand. Each step is valid by itself. A wrong chain comes
 * from choosing twice what two steps should share: a buffer's layout, or the order of warps. */
#include "algebra/evaluate.h"
#include "sim/plans/tiled_copy.h"
#include "verify/campaign/chain.h"

enum { VECTOR_BITS = 128, LINES = 8, MAX_THREADS = 256 };

/* --- One chain --- */

typedef struct {
    tv_ctx *cx;
    const tv_chain_pool *pool;
    tv_choices *choices;
    bool may_differ; /* what two steps should share may be chosen twice */

    const tv_trait *atom;
    tv_mma_operand operand;
    tv_operand form;           /* of that operand, in the instruction */
    int64_t atoms[2], tile[3]; /* of the tiled MMA: along M and N, and along M, N and K */
    const tv_tuple *permutation;
    tv_tensor_element element;
    int64_t size[2]; /* of the operand's tile */

    TV_LIST(tv_chain_step) steps;
    bool transposes;
} chain_state;

/* A buffer, as the MMA indexes it. Its lines run along the mode `along`. */
typedef struct {
    size_t along;
    const tv_layout *layout;
    bool is_canonical; /* descriptors can describe it */
} buffer;

static const tv_trait *choose_trait(chain_state *g, tv_traits list)
{
    return list.at[tv_choose(g->choices, 0, (int64_t)list.count - 1)];
}

static bool differs(chain_state *g, int64_t one_in)
{
    return tv_choose_one_in(g->choices, one_in) && g->may_differ;
}

/* A power of two up to `most` that divides `n`. */
static int64_t choose_divisor(chain_state *g, int64_t n, int64_t most)
{
    return (int64_t)1 << tv_choose(g->choices, 0, __builtin_ctzll((uint64_t)(n | most)));
}

/* --- The MMA --- */

/* Each mode of the tile has at least 32 bytes, and 16 elements. N may be permuted as GEMMs do to
 * give a thread longer runs. */
static void choose_tiling(chain_state *g, bool has_one_column)
{
    tv_ctx *cx = g->cx;
    tv_signature s = tv_signature_of(g->atom->op.instruction);
    bool is_warp = s.lanes == TV_WARP;
    g->atoms[0] = choose_divisor(g, 4, is_warp ? 4 : 2);
    g->atoms[1] = has_one_column ? 1 : choose_divisor(g, 2, is_warp || g->atoms[0] == 1 ? 2 : 1);
    g->tile[0] = tv_max(s.shape.m * g->atoms[0], 16);
    g->tile[1] = s.shape.n * g->atoms[1] * (is_warp ? 2 : 1);
    g->tile[2] = tv_max(s.shape.k, 256 / s.operands[TV_OPERAND_A].element_bits);
    const tv_tuple *n = tv_tuple_int64(cx, g->tile[1]);
    if (is_warp && !has_one_column && tv_choose_one_in(g->choices, 4))
        n = tv_tiler(cx, TV_LAYOUT(cx, tv_leaf64(cx, 8, 1), tv_leaf64(cx, g->atoms[1], 16),
                                   tv_leaf64(cx, 2, 8)));
    g->permutation =
        TV_TUPLE(cx, tv_tuple_int64(cx, g->tile[0]), n, tv_tuple_int64(cx, g->tile[2]));
    g->form = s.operands[g->operand];
    for (size_t i = 0; i < 2; i++) {
        int64_t length = g->tile[tv_operand_mode(g->operand, i)];
        g->size[i] = length * tv_choose(g->choices, 1, length >= 64 ? 1 : 64 / length);
    }
}

static const tv_tiled_mma *tiled_mma(const chain_state *g, bool n_first)
{
    tv_ctx *cx = g->cx;
    const tv_layout *atoms = TV_LAYOUT(cx, tv_leaf64(cx, g->atoms[0], n_first ? g->atoms[1] : 1),
                                       tv_leaf64(cx, g->atoms[1], n_first ? 1 : g->atoms[0]));
    return tv_make_tiled_mma(cx, g->atom, atoms, g->permutation);
}

static void add_operand(chain_state *g, const tv_tiled_mma *mma, tv_mma_operand operand,
                        const tv_tensor *tensor)
{
    const tv_tuple *tile = operand == TV_OPERAND_C ? tv_tuple_of_words(g->cx, g->size, 2) : NULL;
    TV_PUSH(g->cx, &g->steps,
            (tv_chain_step){TV_STEP_OPERAND, .mma = mma, .operand = operand, .tensor = tensor,
                            .tile = tile});
}

/* --- Tensors --- */

static const tv_layout *two_modes(tv_ctx *cx, size_t along, const tv_layout *line,
                                  const tv_layout *lines)
{
    return along ? TV_LAYOUT(cx, lines, line) : TV_LAYOUT(cx, line, lines);
}

/* Padded lines, or swizzle atoms of 8 lines that are tiled in either order. */
static buffer choose_buffer(chain_state *g, size_t along, bool must_be_canonical)
{
    tv_ctx *cx = g->cx;
    int64_t vector = VECTOR_BITS / g->element.bits;
    int64_t length = g->size[along], lines = g->size[!along];
    if (!must_be_canonical && !tv_choose(g->choices, 0, 2)) {
        int64_t pitch = length + vector * tv_choose(g->choices, 0, 2);
        return (buffer){
            along, two_modes(cx, along, tv_leaf64(cx, length, 1), tv_leaf64(cx, lines, pitch))};
    }
    int64_t vectors = choose_divisor(g, length / vector, LINES), width = vectors * vector;
    bool lines_first = !tv_choose_one_in(g->choices, 3);
    const tv_layout *layout =
        two_modes(cx, along,
                  TV_LAYOUT(cx, tv_leaf64(cx, width, 1),
                            tv_leaf64(cx, length / width, width * (lines_first ? lines : LINES))),
                  TV_LAYOUT(cx, tv_leaf64(cx, LINES, width),
                            tv_leaf64(cx, lines / LINES, LINES * (lines_first ? width : length))));
    tv_swizzle swizzle = {__builtin_ctzll((uint64_t)vectors), __builtin_ctzll((uint64_t)vector), 3};
    if (swizzle.bits)
        layout = tv_with_outer(cx, layout, TV_MAKE(cx, tv_outer, swizzle));
    return (buffer){along, layout, true};
}

/* The buffer as the step at its other end takes it to be, with the modes exchanged if the chain
 * transposes. */
static buffer choose_other_view(chain_state *g, buffer b)
{
    tv_ctx *cx = g->cx;
    bool can_turn = g->size[!b.along] * g->element.bits % VECTOR_BITS == 0;
    if (differs(g, 1) && !differs(g, 4))
        b = choose_buffer(g, can_turn && differs(g, 4) ? !b.along : b.along, false);
    g->transposes = tv_choose_one_in(g->choices, 4);
    if (!g->transposes || !b.layout)
        return b;
    const tv_layout *plain = tv_inner(cx, b.layout);
    b.layout = tv_with_outer(cx, TV_LAYOUT(cx, tv_mode_at(cx, plain, 1), tv_mode_at(cx, plain, 0)),
                             b.layout->outer);
    b.along = !b.along;
    return b;
}

static tv_tensor tensor_of(tv_space space, const tv_layout *layout)
{
    return (tv_tensor){.layout = layout, .space = space, .align = TV_DEFAULT_ALIGN};
}

/* --- Copies --- */

static void add_copy(chain_state *g, const tv_plan_spec *spec)
{
    TV_PUSH(g->cx, &g->steps, (tv_chain_step){TV_STEP_COPY, .copy = spec});
}

static const tv_copy_atom *atom_of(const chain_state *g, const tv_trait *op)
{
    return tv_make_copy_atom(g->cx, op, g->element.name, (int)g->element.bits);
}

/* Between global memory and the buffer. For TMA the lines are padded, or CuTe would merge them into
 * one that is wider than the swizzle. */
static void add_global_copy(chain_state *g, buffer b, bool stores)
{
    tv_ctx *cx = g->cx;
    size_t along = b.along ^ g->transposes;
    int64_t length = g->size[along], lines = g->size[!along];
    bool by_tma = tv_choose_one_in(g->choices, 2) && b.is_canonical && g->pool->has_tma;
    int64_t pitch = length + VECTOR_BITS / g->element.bits * tv_choose(g->choices, by_tma, 2);
    tv_tensor shared = tensor_of(TV_SHARED, b.layout);
    tv_tensor global = tensor_of(
        TV_GLOBAL, two_modes(cx, b.along, tv_leaf64(cx, length, 1), tv_leaf64(cx, lines, pitch)));
    if (by_tma) {
        global.element = g->element;
        add_copy(g, tv_tma_copy_of_tensor(cx, global, b.layout, stores));
        return;
    }
    const tv_trait *op =
        choose_trait(g, g->pool->vector_ops[tv_choose(g->choices, 0, 1) && !stores]);
    int64_t vector = tv_signature_of(op->op.instruction).src.bits / g->element.bits;
    int64_t across = choose_divisor(g, length / vector, TV_WARP);
    int64_t down = choose_divisor(g, lines, MAX_THREADS / across);
    tv_tiling tiling = {
        two_modes(cx, b.along, tv_leaf64(cx, across, 1), tv_leaf64(cx, down, across)),
        two_modes(cx, b.along, tv_leaf64(cx, vector, 1), tv_leaf64(cx, 1, 0))};
    tv_copy copy = {tv_make_tiled_copy(cx, atom_of(g, op), tiling)};
    copy.src = stores ? shared : global;
    copy.dst = stores ? global : shared;
    add_copy(g, tv_copy_spec(cx, &copy));
}

/* Between the buffer and the MMA's registers: the widest matrix op that fits, a narrower one, or
 * single elements. */
static void add_fragment_copy(chain_state *g, bool n_first, buffer b)
{
    tv_ctx *cx = g->cx;
    bool stores = g->operand == TV_OPERAND_C;
    tv_tiling tiling = {.mma = tiled_mma(g, n_first ^ differs(g, 3)), .operand = g->operand};
    tv_traits ops = g->pool->matrix_ops[stores][!b.along];
    bool has_matrices = g->element.bits == 16 || (!stores && b.along);
    int64_t values = tv_mode_count(cx, tv_mma_layout_tv(cx, tiling.mma, g->operand), 1);
    const tv_trait *op = NULL;
    for (size_t i = (size_t)tv_choose(g->choices, 0, 3); !op && has_matrices && i < ops.count;
         i++) {
        tv_signature s = tv_signature_of(ops.at[i]->op.instruction);
        op = values * g->element.bits % (stores ? s.src : s.dst).bits ? NULL : ops.at[i];
    }
    op = op ? op : g->pool->scalar_ops[g->element.bits / 16];
    tv_copy copy = {tv_make_tiled_copy(cx, atom_of(g, op), tiling)};
    copy.tensors[stores ? TV_DESTINATION : TV_SOURCE] = tensor_of(TV_SHARED, b.layout);
    add_copy(g, tv_copy_spec(cx, &copy));
}

/* --- The three forms --- */

static void draw_operand_path(chain_state *g)
{
    g->operand = tv_choose(g->choices, 0, 1) ? TV_OPERAND_B : TV_OPERAND_A;
    choose_tiling(g, false);
    g->element =
        (tv_tensor_element){tv_element_info_of(g->form.type)->cute_name, g->form.element_bits};
    bool n_first = tv_choose(g->choices, 0, 1), by_descriptor = g->form.space == TV_SHARED;
    bool mn_major = by_descriptor ? g->form.mn_major : tv_choose_one_in(g->choices, 3);
    buffer read = choose_buffer(g, !mn_major, by_descriptor);
    add_global_copy(g, choose_other_view(g, read), false);
    tv_tensor shared = tensor_of(TV_SHARED, read.layout);
    if (!by_descriptor)
        add_fragment_copy(g, n_first, read);
    add_operand(g, tiled_mma(g, n_first), g->operand,
                by_descriptor ? tv_duplicate(g->cx, &shared, sizeof shared) : NULL);
}

static void draw_epilogue(chain_state *g)
{
    static const tv_tensor_element elements[] = {{"half_t", 16}, {"bfloat16_t", 16}, {"float", 32}};
    g->operand = TV_OPERAND_C;
    choose_tiling(g, false);
    g->element = TV_CHOOSE_FROM(g->choices, elements);
    bool n_first = tv_choose(g->choices, 0, 1);
    buffer written = choose_buffer(g, !tv_choose_one_in(g->choices, 3), false);
    add_operand(g, tiled_mma(g, n_first), TV_OPERAND_C, NULL);
    add_fragment_copy(g, n_first, written);
    add_global_copy(g, choose_other_view(g, written), true);
}

/* For 8 and 32 bits this is wrong even with no relayout. */
static void draw_reuse(chain_state *g)
{
    tv_ctx *cx = g->cx;
    g->operand = TV_OPERAND_C;
    choose_tiling(g, true);
    while (g->size[1] % g->tile[2])
        g->size[1] += g->tile[1];
    const tv_tiled_mma *mma = tiled_mma(g, false);
    add_operand(g, mma, TV_OPERAND_C, NULL);
    int64_t values = g->size[0] * g->size[1] / tv_size(cx, mma ? mma->thr_layout : NULL).word;
    if (differs(g, 2) && values % 4 == 0) {
        int64_t run = choose_divisor(g, values / 4, 4);
        const tv_layout *exchange =
            TV_LAYOUT(cx, tv_leaf64(cx, run, 1), tv_leaf64(cx, 2, 2 * run), tv_leaf64(cx, 2, run),
                      tv_leaf64(cx, values / (4 * run), 4 * run));
        TV_PUSH(cx, &g->steps, (tv_chain_step){TV_STEP_RELAYOUT, .layout = exchange});
    }
    add_operand(g, mma, TV_OPERAND_A, NULL);
}

const tv_plan_spec *tv_generate_chain(tv_ctx *cx, const void *pool, tv_choices *choices)
{
    enum { OPERAND_PATHS = 5, EPILOGUES = 2 }; /* for each reuse */
    chain_state g = {cx, pool, choices};
    int64_t form = tv_choose(choices, 0, OPERAND_PATHS + EPILOGUES);
    bool is_wgmma = tv_choose_one_in(choices, 2) && g.pool->wgmma.count;
    g.atom = choose_trait(&g, is_wgmma ? g.pool->wgmma : g.pool->mma_sync);
    g.may_differ = tv_choose_one_in(choices, 2);
    tv_space a = tv_signature_of(g.atom->op.instruction).operands[TV_OPERAND_A].space;
    if (form < OPERAND_PATHS)
        draw_operand_path(&g);
    else if (form < OPERAND_PATHS + EPILOGUES || a != TV_REGISTERS)
        draw_epilogue(&g);
    else
        draw_reuse(&g);
    tv_chain chain = {g.steps.at, g.steps.count, g.transposes};
    return tv_failed(cx) ? NULL : tv_chain_spec(cx, &chain);
}
