/* The modes nest as they do in CuTe, since the shapes of partitioned tensors show that. */
#include "traits/catalog/tensor_memory_ops.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum { LANE = TV_TENSOR_LANE_BITS, WORD = TV_CELL_BITS, HALF = WORD / 2, MOST_REGISTERS = 128 };

typedef struct {
    int64_t shape, stride;
} leaf;

/* The flat layout of the leaves that have more than one element. */
static const tv_layout *layout_of(tv_ctx *cx, const leaf *leaves, size_t count)
{
    tv_mode *modes = TV_ARRAY(cx, tv_mode, count);
    size_t kept = 0;
    for (size_t i = 0; modes && i < count; i++)
        if (leaves[i].shape > 1)
            modes[kept++] = (tv_mode){tv_int_of(leaves[i].shape), tv_int_of(leaves[i].stride)};
    return tv_layout_of(cx, modes, kept);
}

#define LEAVES(cx, ...) \
    layout_of(cx, (leaf[]){__VA_ARGS__}, sizeof((leaf[]){__VA_ARGS__}) / sizeof(leaf))

static tv_trait *trait_of(tv_ctx *cx, const char *name, const char *opcode, int threads)
{
    tv_instruction instruction = tv_instruction_parse(opcode);
    if (!instruction.family)
        return tv_fail(cx, "%s is %s, of which there is no model", name, opcode);
    return TV_MAKE(cx, tv_trait, .name = name,
                   .thr_id = {tv_compact(cx, tv_tuple_int64(cx, threads))},
                   .op = {.instruction = instruction, .basis = TV_BASIS_DECLARED});
}

/* --- Loads and stores --- */

const tv_tmem_op tv_tmem_shapes[TV_TMEM_SHAPES] = {
    {false, 32, 32, 1}, {false, 16, 256, 1}, {false, 16, 128, 1},
    {false, 16, 64, 1}, {false, 16, 32, 1},
};

/* The two halves of a warp each take `repeats` cells of the same 16 lanes. */
static bool has_halves(tv_tmem_op op)
{
    return op.lanes == 16 && op.bits == WORD;
}

int tv_tmem_row_bits(tv_tmem_op op)
{
    return op.bits * op.repeats * (1 + has_halves(op));
}

int tv_tmem_most_repeats(tv_tmem_op op)
{
    op.repeats = 1;
    return MOST_REGISTERS * WORD * TV_WARP / (op.lanes * tv_tmem_row_bits(op));
}

const char *tv_tmem_op_name(tv_ctx *cx, tv_tmem_op op)
{
    return tv_format(cx, "SM100_TMEM_%s%s_%ddp%db%dx%s", op.store ? "STORE" : "LOAD",
                     op.reduces ? "_STAT" : "", op.lanes, op.bits, op.repeats,
                     op.packed ? "_16b" : "");
}

static bool accept(const char **at, const char *word)
{
    bool is_next = tv_starts_with(*at, word);
    *at += is_next ? strlen(word) : 0;
    return is_next;
}

/* A number from 1 to 999 and the word after it; else 0. */
static int take_number(const char **at, const char *unit)
{
    char *end;
    if (!tv_is_digit(**at) || **at == '0')
        return 0;
    long n = strtol(*at, &end, 10);
    *at = end;
    return accept(at, unit) && n < 1000 ? (int)n : 0;
}

bool tv_read_tmem_op(const char *name, tv_tmem_op *op)
{
    *op = (tv_tmem_op){.store = accept(&name, "SM100_TMEM_STORE_")};
    if (!op->store && !accept(&name, "SM100_TMEM_LOAD_"))
        return false;
    op->reduces = !op->store && accept(&name, "STAT_");
    op->lanes = take_number(&name, "dp");
    op->bits = take_number(&name, "b");
    op->repeats = take_number(&name, "x");
    op->packed = accept(&name, "_16b");
    return op->lanes && op->bits && op->repeats && !*name;
}

static const char *why_no_such_op(tv_ctx *cx, tv_tmem_op op)
{
    bool is_shape = false;
    for (size_t i = 0; i < TV_TMEM_SHAPES; i++)
        is_shape |= tv_tmem_shapes[i].lanes == op.lanes && tv_tmem_shapes[i].bits == op.bits;
    if (!is_shape)
        return "the shapes are 32dp32b, 16dp256b, 16dp128b, 16dp64b and 16dp32b";
    if (op.reduces && (op.lanes != TV_WARP || op.packed || op.repeats < 2))
        return "a load that reduces is 32dp32b, unpacked, and repeated at least twice";
    if (!tv_is_power_of_two(op.repeats) || op.repeats > tv_tmem_most_repeats(op))
        return tv_format(cx, "the repeats of this shape are a power of two up to %d",
                         tv_tmem_most_repeats(op));
    return NULL;
}

/* (thread, bit) -> bit of the block, which is numbered lane by lane. In the three wide shapes a
 * quad of threads has lanes q and q + 8, and each repeat of a lane is parted among them. */
static const tv_layout *register_layout(tv_ctx *cx, tv_tmem_op op)
{
    int64_t row = tv_tmem_row_bits(op), run = op.bits / 4;
    if (op.bits == WORD)
        return TV_LAYOUT(cx, LEAVES(cx, {op.lanes, row}, {TV_WARP / op.lanes, row / 2}),
                         tv_leaf64(cx, (int64_t)WORD * op.repeats, 1));
    if (op.bits == 2 * WORD)
        return TV_LAYOUT(cx, LEAVES(cx, {2, 8 * row}, {2, WORD}, {8, row}),
                         LEAVES(cx, {WORD, 1}, {op.repeats, op.bits}));
    return TV_LAYOUT(cx, LEAVES(cx, {4, run}, {8, row}),
                     LEAVES(cx, {run, 1}, {2, 8 * row}, {op.repeats, op.bits}));
}

static const char *opcode_of(tv_ctx *cx, tv_tmem_op op)
{
    const char *packing = op.store ? ".unpack::16b" : ".pack::16b";
    return tv_format(cx, "tcgen05.%s%s.%dx%db%s.x%d%s%s", op.store ? "st" : "ld",
                     op.reduces ? ".red" : "", op.lanes, op.bits, has_halves(op) ? "x2" : "",
                     op.repeats, op.packed ? packing : "", op.reduces ? ".max.f32" : "");
}

static const tv_trait *load_or_store(tv_ctx *cx, const char *name, tv_tmem_op op)
{
    const char *why = why_no_such_op(cx, op);
    if (why)
        return tv_fail(cx, "there is no %s: %s", name, why);
    tv_trait *trait = trait_of(cx, name, opcode_of(cx, op), TV_WARP);
    if (!trait)
        return NULL;
    int64_t row = tv_tmem_row_bits(op), bits = row * op.lanes;
    tv_member block = {TV_LAYOUT(cx, tv_leaf64(cx, TV_WARP, 0), tv_leaf64(cx, bits, 1))};
    tv_member registers = {register_layout(cx, op)};
    const tv_layout *lane =
        op.packed ? LEAVES(cx, {HALF, 1}, {row / HALF, WORD}) : tv_leaf64(cx, row, 1);
    trait->copy = (tv_copy_members){op.store ? registers : block,
                                    op.store ? block : registers,
                                    block,
                                    {TV_LAYOUT(cx, lane, tv_leaf64(cx, op.lanes, LANE))}};
    trait->op.registers[op.store] = (tv_registers){true, 1, WORD, "uint32_t"};
    trait->op.registers[!op.store] = (tv_registers){true, bits / TV_WARP / WORD, WORD, "uint32_t"};
    return trait;
}

/* --- From shared memory --- */

/* CuTe numbers the bits by lane, by bit of a row, by block of further rows, and by copy. */
typedef struct {
    const char *name, *shape;
    int lanes, bits;
    leaf blocks, copies; /* with strides in lanes */
    int every;           /* it writes only every so many lanes */
} utccp_op;

static const utccp_op utccp_ops[] = {
    {"128dp256bit", "128x256b", 128, 256, {1}, {1}, 1},
    {"128dp128bit", "128x128b", 128, 128, {1}, {1}, 1},
    {"4x32dp128bit", "32x128b.warpx4", 32, 128, {1}, {4, 32}, 1},
    {"2x64dp128bitlw0213", "64x128b.warpx2::02_13", 64, 128, {1}, {2, 64}, 1},
    {"2x64dp128bitlw0123", "64x128b.warpx2::01_23", 32, 128, {2, 64}, {2, 32}, 1},
    {"4dp256bit", "4x256b", 128, 256, {1}, {1}, 32},
};

const char *tv_utccp_op_name(tv_ctx *cx, size_t i, int ctas)
{
    return i < TV_COUNT(utccp_ops) ? tv_format(cx, "SM100_UTCCP_%s_%dcta", utccp_ops[i].name, ctas)
                                   : NULL;
}

static const tv_trait *utccp(tv_ctx *cx, const char *name, const utccp_op *op, int ctas)
{
    tv_trait *trait =
        trait_of(cx, name, tv_format(cx, "tcgen05.cp.cta_group::%d.%s", ctas, op->shape), ctas);
    if (!trait)
        return NULL;
    int64_t matrix = (int64_t)op->lanes * op->bits, copies = op->copies.shape;
    const tv_layout *written =
        op->every > 1 ? LEAVES(cx, {op->lanes / op->every, op->every}, {op->bits, op->lanes})
                      : tv_leaf64(cx, matrix * op->blocks.shape * copies, 1);
    const tv_layout *read = copies == 1 ? written
                                        : LEAVES(cx, {op->lanes, 1}, {op->bits, op->lanes},
                                                 {op->blocks.shape, matrix}, {copies, 0});
    tv_member dst = {TV_LAYOUT(cx, tv_leaf64(cx, ctas, 0), written)};
    trait->copy = (tv_copy_members){
        {TV_LAYOUT(cx, tv_leaf64(cx, ctas, 0), read)},
        dst,
        dst,
        {LEAVES(cx, {op->lanes, LANE}, {op->bits, 1}, {op->blocks.shape, op->blocks.stride * LANE},
                {copies, op->copies.stride * LANE})}};
    return trait;
}

const tv_trait *tv_catalog_tensor_memory_op(tv_ctx *cx, const char *name)
{
    tv_tmem_op op;
    if (tv_read_tmem_op(name, &op))
        return load_or_store(cx, name, op);
    for (size_t i = 0; i < TV_COUNT(utccp_ops) && tv_starts_with(name, "SM100_UTCCP_"); i++)
        for (int ctas = 1; ctas <= 2; ctas++)
            if (tv_equal(name, tv_utccp_op_name(cx, i, ctas)))
                return utccp(cx, name, &utccp_ops[i], ctas);
    return NULL;
}
