/* From the PTX ISA's sections on ldmatrix, stmatrix and movmatrix.
 *
 * The three instructions share one picture of an 8 x 8 matrix of 16-bit elements:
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
 *   m16n8.trans     2 (t % 4) + b % 2   t / 4 + 8 (b / 2)     Triton's lowering
 *
 * A load that has `packed_bits` is given by *element slot*: element k of a row stands as the row's
 * byte k, padding and all, although in memory the 16 elements come first and the padding last. */
#include "traits/families/matrix.h"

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

static void move(tv_placement *t, int to, int from, int bits)
{
    for (int bit = 0; bit < bits; bit++)
        t->dst.locations[to + bit] = from + bit;
}

static void move_matrices(tv_placement *t, tv_matrix m)
{
    for (int i = 0; i < 64 * m.count; i++) {
        element e = {i / 64, i / 8 % 8, i % 8};
        int held = slot_in_registers(m.transposed ? transposed(e) : e, m.count);
        if (m.operation == TV_LDMATRIX)
            move(t, held, slot_in_memory(e), 16);
        else if (m.operation == TV_STMATRIX)
            move(t, slot_in_memory(e), held, 16);
        else
            move(t, held, slot_in_registers(e, 1), 16);
    }
}

static element byte_held(tv_matrix m, int lane, int byte)
{
    int share = m.rows * 16 / TV_WARP, run = share / 2;
    int matrix = byte / share, b = byte % share;
    if (!m.transposed)
        return (element){matrix, lane / 4, 4 * (lane % 4) + b};
    return (element){matrix, run * (lane % 4) + b % run, lane / 4 + 8 * (b / run)};
}

static void move_byte_matrices(tv_placement *t, tv_matrix m)
{
    bool load = m.operation == TV_LDMATRIX;
    int bytes = (load ? t->dst.bits : t->src.bits) / 8;
    for (int i = 0; i < TV_WARP * bytes; i++) {
        element e = byte_held(m, i / bytes, i % bytes);
        int stored = 128 * (m.rows * e.matrix + e.row) + 8 * e.column;
        move(t, load ? 8 * i : stored, load ? stored : 8 * i, 8);
    }
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    tv_matrix m = TV_FIELDS(tv_matrix, instruction);
    tv_signature signature = tv_signature_of(instruction);
    tv_placement *t = tv_placement_new(cx, &signature, 1);
    if (t)
        (m.element_bits == 8 ? move_byte_matrices : move_matrices)(t, m);
    return t;
}

/* The slot of the one element that a byte's bits come from; -1 if there is none, or several. */
static int64_t slot_behind(const int64_t *byte, int packed_bits)
{
    int64_t slot = -1;
    for (const int64_t *from = byte; from < byte + 8; from++) {
        if (*from < 0)
            continue;
        int64_t column = *from % 128 / packed_bits, own = *from - *from % 128 + 8 * column;
        if (column >= 16 || (slot >= 0 && slot != own))
            return -1;
        slot = own;
    }
    return slot;
}

/* A GPU moves the packed bits themselves. A byte that took its bits from one element stands as that
 * element's slot, and any other byte is TV_COMPUTED. */
static const tv_placement *by_element_slot(tv_ctx *cx, tv_instruction instruction,
                                           const tv_placement *seen)
{
    int packed_bits = TV_FIELDS(tv_matrix, instruction).packed_bits;
    if (!packed_bits)
        return seen;
    tv_placement *t = tv_transfer_new(cx, seen->threads, seen->src.bits, seen->dst.bits);
    for (int byte = 0; t && byte < tv_dst_slots(t); byte += 8) {
        int64_t slot = slot_behind(seen->dst.locations + byte, packed_bits);
        for (int bit = 0; bit < 8; bit++)
            t->dst.locations[byte + bit] = slot < 0 ? TV_COMPUTED : slot + bit;
    }
    return t;
}

const tv_model tv_matrix_model = {&tv_matrix_family, placement, by_element_slot};
