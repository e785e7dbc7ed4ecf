/* The models, from the PTX ISA's sections on ld, st, cp.async, ldmatrix, stmatrix and movmatrix.
 *
 * The three matrix instructions share one picture of an 8 x 8 matrix of 16-bit elements:
 *  - in memory, each row is 16 contiguous bytes, and lane 8m + r gives the address of row r of
 *    matrix m;
 *  - in registers, four consecutive lanes hold a row, two elements each, low half first, and a
 *    lane's m-th register belongs to matrix m;
 *  - with .trans, the registers hold columns where they would hold rows.
 *
 * Blackwell's matrices of bytes have rows of 16 bytes too, named by consecutive lanes. No hardware
 * has confirmed their models. For byte b of lane t's share of one matrix:
 *
 *   shape           row                 column                from
 *   m8n16           t / 4               4 (t % 4) + b         the ISA's text
 *   m16n16.trans    4 (t % 4) + b % 4   t / 4 + 8 (b / 4)     the ISA's text, and Triton's lowering
 *   m16n8.trans     2 (t % 4) + b % 2   t / 4 + 8 (b / 2)     Triton's lowering */
#include "sim/models/model.h"

/* One element of one matrix. */
typedef struct {
    int matrix, row, column;
} element;

static element transposed(element e)
{
    return (element){e.matrix, e.column, e.row};
}

static int slot_in_memory(element e)
{
    int lane = 8 * e.matrix + e.row;
    return 128 * lane + 16 * e.column;
}

static int slot_in_registers(element e, int matrices)
{
    int lane = 4 * e.row + e.column / 2;
    return 32 * matrices * lane + 32 * e.matrix + 16 * (e.column % 2);
}

static void move(tv_transfer *t, int to, int from, int bits)
{
    for (int bit = 0; bit < bits; bit++)
        t->source[to + bit] = from + bit;
}

static void move_matrices(tv_transfer *t, tv_instruction instruction)
{
    for (int i = 0; i < 64 * instruction.count; i++) {
        element e = {i / 64, i / 8 % 8, i % 8};
        int held = slot_in_registers(instruction.transposed ? transposed(e) : e, instruction.count);
        if (instruction.kind == TV_LDMATRIX)
            move(t, held, slot_in_memory(e), 16);
        else if (instruction.kind == TV_STMATRIX)
            move(t, slot_in_memory(e), held, 16);
        else
            move(t, held, slot_in_registers(e, 1), 16);
    }
}

static element byte_held(tv_instruction instruction, int lane, int byte)
{
    int share = instruction.rows * instruction.columns / TV_WARP, run = share / 2;
    int matrix = byte / share, b = byte % share;
    if (!instruction.transposed)
        return (element){matrix, lane / 4, 4 * (lane % 4) + b};
    return (element){matrix, run * (lane % 4) + b % run, lane / 4 + 8 * (b / run)};
}

static void move_byte_matrices(tv_transfer *t, tv_instruction instruction)
{
    bool load = instruction.kind == TV_LDMATRIX;
    int bytes = (load ? t->dst_bits : t->src_bits) / 8;
    for (int i = 0; i < TV_WARP * bytes; i++) {
        element e = byte_held(instruction, i / bytes, i % bytes);
        int stored = 128 * (instruction.rows * e.matrix + e.row) + 8 * e.column;
        move(t, load ? 8 * i : stored, load ? stored : 8 * i, 8);
    }
}

const tv_transfer *tv_model_transfer(tv_ctx *cx, tv_instruction instruction)
{
    if (instruction.kind == TV_NO_INSTRUCTION || instruction.kind == TV_XE_BLOCK ||
        instruction.kind == TV_TCGEN05 || tv_instruction_flaw(cx, instruction))
        return NULL;
    tv_transfer *t = tv_transfer_new(cx, instruction.lanes, tv_instruction_src_bits(instruction),
                                     tv_instruction_dst_bits(instruction));
    if (!t)
        return NULL;
    if (instruction.kind == TV_PLAIN_COPY || instruction.kind == TV_CP_ASYNC)
        move(t, 0, 0, instruction.element_bits);
    else if (instruction.element_bits == 8)
        move_byte_matrices(t, instruction);
    else
        move_matrices(t, instruction);
    return t;
}

/* The slot of the one element that a byte's bits come from; -1 if there is none, or several. */
static int slot_behind(const int32_t *byte, int packed_bits)
{
    int slot = -1;
    for (const int32_t *from = byte; from < byte + 8; from++) {
        if (*from < 0)
            continue;
        int column = *from % 128 / packed_bits, own = *from - *from % 128 + 8 * column;
        if (column >= 16 || (slot >= 0 && slot != own))
            return -1;
        slot = own;
    }
    return slot;
}

const tv_transfer *tv_by_element_slot(tv_ctx *cx, const tv_transfer *seen, int packed_bits)
{
    tv_transfer *t = tv_transfer_new(cx, seen->threads, seen->src_bits, seen->dst_bits);
    for (int byte = 0; t && byte < tv_dst_slots(t); byte += 8) {
        int slot = slot_behind(seen->source + byte, packed_bits);
        for (int bit = 0; bit < 8; bit++)
            t->source[byte + bit] = slot < 0 ? TV_COMPUTED : slot + bit;
    }
    return t;
}
