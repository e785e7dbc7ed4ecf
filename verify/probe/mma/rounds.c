/* Puts numbers into the frames of an MMA's probe, runs it, and reads its results. */
#include "base/arithmetic.h"
#include "verify/probe/mma/prober.h"

/* With no swizzle, an operand in shared memory is made of core matrices of 8 rows of 16 bytes. The
 * descriptor has the stride between those along K, and the stride along M or N. */
enum { CORE_ROWS = 8, CORE_ROW_BYTES = 16, CORE_BYTES = CORE_ROWS * CORE_ROW_BYTES };

/* --- Numbers --- */

static bool round_trips(tv_element_type type, double value)
{
    return tv_element_encode(type, value, &(uint64_t){0});
}

/* Metadata has no type. An e2m1 that has a byte to itself lies in the middle of it. */
static uint64_t encode(const tv_number_format *format, double value)
{
    uint64_t code = 0;
    if (!format->type)
        return (uint64_t)value;
    tv_element_encode(format->type, value, &code);
    return format->type == TV_E2M1 && format->bits == 8 ? code << 2 : code;
}

bool tv_is_exact(const tv_number_format *format, tv_complex value)
{
    return round_trips(format->type, value.re) &&
           (format->parts > 1 ? round_trips(format->type, value.im) : value.im == 0);
}

bool tv_set_format(tv_mma_prober *p, tv_mma_operand operand, tv_element_type type, int bits)
{
    const tv_mma_cell *cell = tv_cell_of(p, operand);
    tv_number_format *format = &p->formats[operand];
    if (cell->tile_bytes ? bits > 32 : 8 * cell->bytes % bits)
        return false;
    int32_t bytes = cell->tile_bytes ? cell->tile_bytes : cell->bytes * p->probe->threads;
    int parts = bits > 8 ? bits / tv_element_bits(type) : 1;
    *format = (tv_number_format){type, bits, parts, 8 * bytes / bits};
    while (format->radix < TV_MAX_RADIX &&
           (type ? round_trips(type, format->radix) : format->radix < 1 << bits)) {
        format->digits[format->radix] = encode(format, format->radix);
        format->radix++;
    }
    return true;
}

static uint64_t code_of(const tv_number_format *format, double value)
{
    bool is_digit = value >= 0 && value < format->radix && value == (int)value;
    return is_digit ? format->digits[(int)value] : encode(format, value);
}

/* Hosts of CUDA are little-endian, as the cards are. A field of under 8 bits lies in one byte. */
static void write_field(unsigned char *bytes, int64_t index, int bits, uint64_t code)
{
    unsigned char *at = bytes + index * bits / 8;
    unsigned shift = (unsigned)(index * bits % 8);
    if (bits >= 8)
        memcpy(at, &code, (size_t)bits / 8);
    else
        *at = (unsigned char)((*at & ~(((1U << bits) - 1) << shift)) | code << shift);
}

/* --- Frames --- */

static unsigned char *slots_in(const tv_rounds *r, int block, tv_mma_operand operand)
{
    const tv_mma_frame *frame = r->prober->probe->mma;
    const tv_mma_cell *cell = &frame->cells[operand];
    if (tv_is_accumulator(operand))
        return r->cells.out + (ptrdiff_t)block * frame->out_bytes + cell->offset;
    unsigned char *in = r->cells.in + (ptrdiff_t)block * frame->in_bytes;
    int32_t before = operand == TV_OPERAND_B ? frame->cells[TV_OPERAND_A].tile_bytes : 0;
    return in + (cell->tile_bytes ? frame->tile_offset + before : cell->offset);
}

static int32_t bytes_of_core_rows(const tv_mma_prober *p, tv_mma_operand operand)
{
    return tv_tile_bytes(operand, CORE_ROWS, tv_is_sparse(p));
}

int32_t tv_tile_slot(const tv_mma_prober *p, tv_mma_operand operand, bool mn_major, int32_t row,
                     int32_t column)
{
    int32_t bits = p->formats[operand].bits, width = 8 * CORE_ROW_BYTES / bits;
    int32_t core = row / CORE_ROWS * bytes_of_core_rows(p, operand) + column / width * CORE_BYTES;
    int32_t r = row % CORE_ROWS, c = column % width;
    return 8 * core / bits + (mn_major ? r + CORE_ROWS * c : c + width * r);
}

static void write_descriptors(const tv_rounds *r, int block, tv_mma_operand operand)
{
    const tv_probe *probe = r->prober->probe;
    unsigned char *in = r->cells.in + (ptrdiff_t)block * probe->mma->in_bytes;
    uint64_t start = (uint64_t)(slots_in(r, block, operand) - in - probe->mma->tile_offset);
    uint64_t stride = (uint64_t)bytes_of_core_rows(r->prober, operand);
    uint64_t descriptor = start >> 4 | (uint64_t)CORE_BYTES >> 4 << 16 | stride >> 4 << 32;
    for (int32_t thread = 0; thread < probe->threads; thread++)
        write_field(in + probe->mma->cells[operand].offset, thread, 64, descriptor);
}

/* With f(A, B, C) = popc(A xor B) + C, A * B + C is (f(A, 0, C) + f(0, B, C) - f(A, B, 0)) / 2. So
 * a round of such an op takes three blocks, in each of which one operand is 0. */
static int blocks_per_round(const tv_mma_prober *p)
{
    return p->xors ? 3 : 1;
}

bool tv_rounds_new(tv_mma_prober *p, int count, tv_rounds *rounds)
{
    const tv_mma_frame *frame = p->probe->mma;
    int blocks = count * blocks_per_round(p);
    size_t in_bytes = (size_t)blocks * (size_t)frame->in_bytes;
    size_t out_bytes = (size_t)blocks * (size_t)frame->out_bytes;
    *rounds = (tv_rounds){
        p,
        count,
        {blocks, tv_alloc(p->cx, in_bytes, 1), tv_alloc(p->cx, out_bytes, 1), in_bytes, out_bytes}};
    for (int block = 0; block < blocks && !tv_failed(p->cx); block++) {
        memset(slots_in(rounds, block, TV_OPERAND_E), (int)(p->nibble * 0x11),
               (size_t)frame->cells[TV_OPERAND_E].bytes * (size_t)p->probe->threads);
        for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_B; operand++)
            if (frame->cells[operand].tile_bytes)
                write_descriptors(rounds, block, operand);
    }
    return !tv_failed(p->cx) && !p->stopped.reason;
}

/* Gauss's sums t0, t1 and t2 stand for (t0 - t1) + (t2 - t0 - t1)i. */
void tv_set_slot(const tv_rounds *r, int round, tv_mma_operand operand, int32_t slot,
                 tv_complex value)
{
    const tv_number_format *format = &r->prober->formats[operand];
    const double parts[] = {value.re, format->parts == 3 ? 0 : value.im, value.re + value.im};
    int copies = blocks_per_round(r->prober);
    for (int copy = 0; copy < copies; copy++) {
        if (copies > 1 && copy == (int)operand)
            continue;
        unsigned char *slots = slots_in(r, round * copies + copy, operand);
        for (int i = 0; i < format->parts; i++)
            write_field(slots, (int64_t)slot * format->parts + i, format->bits / format->parts,
                        code_of(format, parts[i]));
    }
}

void tv_fill_slots(const tv_rounds *r, int round, tv_mma_operand operand, tv_complex value)
{
    for (int32_t slot = 0; slot < r->prober->formats[operand].slots; slot++)
        tv_set_slot(r, round, operand, slot, value);
}

bool tv_run_rounds(const tv_rounds *r)
{
    tv_mma_prober *p = r->prober;
    tv_observation run = p->executor->run(p->cx, p->executor->self, p->probe, &r->cells);
    if (run.fault || !p->may_be_inexact)
        p->stopped = run;
    p->modelled = run.modelled.family ? run.modelled : p->modelled;
    return !run.reason && !tv_failed(p->cx);
}

/* An accumulator's parts are whole bytes. */
static double part_in(const tv_rounds *r, int block, int32_t slot, int part)
{
    tv_number_format *format = &r->prober->formats[TV_OPERAND_D];
    size_t bytes = (size_t)(format->bits / format->parts) / 8;
    size_t index = (size_t)slot * (size_t)format->parts + (size_t)part;
    uint64_t code = 0;
    memcpy(&code, slots_in(r, block, TV_OPERAND_D) + index * bytes, bytes);
    if (!code)
        return 0;
    tv_decoded *known = &format->decoded[tv_hash_word((int64_t)code, TV_DECODED_BITS)];
    if (known->code != code)
        *known = (tv_decoded){code, tv_element_value(format->type, code)};
    return known->value;
}

tv_complex tv_result_in(const tv_rounds *r, int round, int32_t slot)
{
    if (r->prober->xors)
        return (tv_complex){(part_in(r, 3 * round + TV_OPERAND_A, slot, 0) +
                             part_in(r, 3 * round + TV_OPERAND_B, slot, 0) -
                             part_in(r, 3 * round + TV_OPERAND_C, slot, 0)) /
                            2};
    double t[3] = {0};
    int parts = r->prober->formats[TV_OPERAND_D].parts;
    for (int i = 0; i < parts; i++)
        t[i] = part_in(r, round, slot, i);
    return parts == 3 ? (tv_complex){t[0] - t[1], t[2] - t[0] - t[1]} : (tv_complex){t[0], t[1]};
}
