/* A chain job describes a data path as data: its storages, and the stages that move elements
 * between them. One block runs it. The host compiles this file too, and it shares no code with the
 * algebra or the simulator.
 *
 * An MMA does not keep bits, so an element carries its tag as a number: one octal digit in each
 * round, which every type holds exactly. Tag 0 is memory that nothing wrote. A storage for
 * registers is memory that holds each thread's values in turn.
 *
 * A real MMA shows what it takes an operand to be. The other operand is one-hot, with a 1 at
 * k = row + shift, so each accumulator is one element of the operand. Accumulators at the start of
 * a chain are a real MMA's too: (digit of the row, 1) times (1, digit of the column). */
#ifndef TV_KERNELS_DEVICE_CHAINS_H
#define TV_KERNELS_DEVICE_CHAINS_H

#include "tma_issue.h"

#include <string.h>

#define TV_CHAIN_THREADS 128
#define TV_CHAIN_ALIGN 1024U  /* of a storage's offset 0; also the padding that aligning takes */
#define TV_MADE_A_BYTES 2048U /* of the operands that are made for a wgmma, in shared memory */
#define TV_MADE_BYTES (TV_MADE_A_BYTES + 8192U)
#define TV_MAX_ACCUMULATORS 128
#define TV_DIGIT_BITS 3
#define TV_DIGITS 8U
#define TV_TAG_NO_DIGIT 0x80000000U /* it is set for a cell that held something else in a round */
#define TV_NO_TAGS UINT32_MAX
#define TV_NO_CELL UINT32_MAX

/* How a type holds the digits. */
typedef struct {
    uint32_t bytes, codes[TV_DIGITS];
} tv_digit_type;

typedef struct {
    uint32_t start; /* in the job's scratch or shared memory */
    uint32_t space, cells;
    uint32_t tags;  /* where its cells' tags are among the job's, or TV_NO_TAGS */
    bool is_origin; /* cell i starts with the tag i + 1 */
    tv_digit_type type;
} tv_job_storage;

/* A table in a job is given by its distance in bytes from the job's start; 0 is none. */
typedef uint32_t tv_job_table;

typedef struct {
    tv_job job;
    tv_job_table accesses;
} tv_copy_stage;

/* Registers under other numbers: cell to[i] of the destination gets cell from[i] of the source,
 * converted to its type. With no table the cell is i, and TV_NO_CELL moves nothing. */
typedef struct {
    uint32_t count;
    tv_job_table from, to;
} tv_move_stage;

typedef struct {
    uint32_t operation, rank, count, bytes; /* the last is of all boxes */
    uint32_t map;                           /* an index among the job's */
    tv_job_table boxes;
} tv_tma_stage;

enum { TV_STAGE_A, TV_STAGE_B, TV_STAGE_C };

/* Each of the `groups`, which are warps or warpgroups, issues the instruction `issues` times.
 *
 * For A and B, the destination gets the operand of each issue in turn, with its rows adjacent. If
 * the source is in shared memory, the table has each issue's descriptor, which counts from the
 * storage's cell 0. For C, the destination gets the accumulators. The table then has two parts of
 * each one's tag, in different digits: for each issue, those of its rows and of its columns. */
typedef struct {
    uint32_t form, operand, lanes, groups, issues;
    uint32_t m, n, k;
    bool in_shared[2], mn_major[2]; /* of A and B */
    tv_digit_type types[3];
    tv_job_table table;
} tv_mma_stage;

enum { TV_STAGE_COPY, TV_STAGE_MOVE, TV_STAGE_TMA, TV_STAGE_MMA };

typedef struct {
    uint32_t kind, src, dst; /* the last two are storages */
    union {
        tv_copy_stage copy;
        tv_move_stage move;
        tv_tma_stage tma;
        tv_mma_stage mma;
    };
} tv_job_stage;

/* Its tables follow it. */
typedef struct {
    uint64_t scratch, first_tag, first_map; /* where its own start among the launch's */
    uint32_t bytes;                         /* with its tables; a multiple of 8 */
    uint32_t rounds, tag_count, scratch_bytes, shared_bytes, storage_count, stage_count, map_count;
    tv_job_table storages, stages, maps; /* only the host reads `maps` */
} tv_chain_job;

typedef struct {
    uint64_t job;        /* its distance from the first */
    uint64_t digest;     /* the sum of tv_digest_weight(i) * tag i */
    uint64_t unfinished; /* 1 if a barrier timed out, or the card's code lacks an instruction */
} tv_chain_outcome;

#define TV_JOB_TABLE(type, job, table) ((type *)((const char *)(job) + (table)))

/* --- Digits --- */

TV_HOST_DEVICE uint32_t tv_digit_of(uint32_t tag, uint32_t round)
{
    return tag >> TV_DIGIT_BITS * round & (TV_DIGITS - 1);
}

/* A digit of TV_DIGITS or more, which is none, is written as bits that are none either. */
TV_HOST_DEVICE void tv_write_digit(const tv_digit_type *type, unsigned char *cells, uint32_t cell,
                                   uint32_t digit)
{
    uint64_t code = digit < TV_DIGITS ? type->codes[digit] : UINT64_MAX;
    for (uint32_t i = 0; i < type->bytes; i++)
        cells[cell * type->bytes + i] = (unsigned char)(code >> 8 * i);
}

TV_HOST_DEVICE uint32_t tv_read_digit(const tv_digit_type *type, const unsigned char *cells,
                                      uint32_t cell)
{
    uint64_t code = 0;
    uint32_t digit = 0;
    for (uint32_t i = 0; i < type->bytes; i++)
        code |= (uint64_t)cells[cell * type->bytes + i] << 8 * i;
    while (digit < TV_DIGITS && type->codes[digit] != code)
        digit++;
    return digit;
}

/* --- A round, as `workers` threads share it --- */

typedef struct {
    const tv_chain_job *job;
    unsigned char *scratch, *shared; /* the operands that are made follow the job's shared memory */
    uint32_t *tags;                  /* the job's */
    uint32_t round, worker, workers;
} tv_chain_round;

TV_HOST_DEVICE const tv_job_storage *tv_storage_at(const tv_chain_round *r, uint32_t index)
{
    return TV_JOB_TABLE(const tv_job_storage, r->job, r->job->storages) + index;
}

TV_HOST_DEVICE unsigned char *tv_cells_of(const tv_chain_round *r, const tv_job_storage *s)
{
    return (s->space == TV_JOB_SHARED ? r->shared : r->scratch) + s->start;
}

TV_HOST_DEVICE void tv_start_round(const tv_chain_round *r)
{
    for (uint32_t i = 0; i < r->job->storage_count; i++) {
        const tv_job_storage s = *tv_storage_at(r, i);
        for (uint32_t cell = r->worker; cell < s.cells; cell += r->workers)
            tv_write_digit(&s.type, tv_cells_of(r, &s), cell,
                           s.is_origin ? tv_digit_of(cell + 1, r->round) : 0);
    }
}

/* Adds this round's digits to the tags. Returns this worker's part of their digest so far. */
TV_HOST_DEVICE uint64_t tv_end_round(const tv_chain_round *r)
{
    uint64_t digest = 0;
    for (uint32_t i = 0; i < r->job->storage_count; i++) {
        const tv_job_storage s = *tv_storage_at(r, i);
        for (uint32_t cell = r->worker; s.tags != TV_NO_TAGS && cell < s.cells;
             cell += r->workers) {
            uint32_t digit = tv_read_digit(&s.type, tv_cells_of(r, &s), cell);
            uint32_t tag = r->round ? r->tags[s.tags + cell] : 0;
            tag |= digit < TV_DIGITS ? digit << TV_DIGIT_BITS * r->round : TV_TAG_NO_DIGIT;
            r->tags[s.tags + cell] = tag;
            digest += tv_digest_weight(s.tags + cell) * tag;
        }
    }
    return digest;
}

TV_HOST_DEVICE void tv_move_values(const tv_chain_round *r, const tv_job_stage *stage)
{
    const tv_move_stage m = stage->move;
    const tv_job_storage *src = tv_storage_at(r, stage->src), *dst = tv_storage_at(r, stage->dst);
    const uint32_t *from = TV_JOB_TABLE(const uint32_t, r->job, m.from);
    const uint32_t *to = TV_JOB_TABLE(const uint32_t, r->job, m.to);
    for (uint32_t i = r->worker; i < m.count; i += r->workers) {
        uint32_t read = m.from ? from[i] : i, written = m.to ? to[i] : i;
        if (read != TV_NO_CELL && written != TV_NO_CELL)
            tv_write_digit(&dst->type, tv_cells_of(r, dst), written,
                           tv_read_digit(&src->type, tv_cells_of(r, src), read));
    }
}

/* --- One MMA instruction --- */

typedef struct {
    const tv_chain_round *round;
    const tv_job_stage *stage;
    uint32_t issue; /* over all groups */
    uint32_t shift;
} tv_mma_issue;

/* One lane's A or B. In shared memory, it is a descriptor that counts from the job's start there.
 */
typedef struct {
    uint32_t words[4];
    uint64_t descriptor;
} tv_lane_operand;

typedef struct {
    uint32_t row, column;
} tv_lane_entry;

TV_HOST_DEVICE uint32_t tv_operand_rows(const tv_mma_stage *s, uint32_t side)
{
    return side == TV_STAGE_A ? s->m : s->n;
}

/* The shifts are multiples of this, below K. */
TV_HOST_DEVICE uint32_t tv_shift_step(const tv_mma_stage *s)
{
    return s->operand == TV_STAGE_C ? s->k : tv_operand_rows(s, !s->operand);
}

/* The entries of a lane's values, by the PTX ISA's figures. */
TV_HOST_DEVICE tv_lane_entry tv_operand_entry(const tv_mma_stage *s, uint32_t side, uint32_t lane,
                                              uint32_t value)
{
    uint32_t each = 4 / s->types[side].bytes, word = value / each;
    tv_lane_entry e = {lane % 32 / 4, lane % 4 * each + value % each};
    e.row += side == TV_STAGE_A ? lane / 32 * 16 + word % 2 * 8 : 0;
    e.column += (side == TV_STAGE_A ? word / 2 : word) * 4 * each;
    return e;
}

TV_HOST_DEVICE tv_lane_entry tv_accumulator_entry(uint32_t lane, uint32_t value)
{
    tv_lane_entry e = {lane / 32 * 16 + lane % 32 / 4 + value / 2 % 2 * 8,
                       value / 4 * 8 + lane % 4 * 2 + value % 2};
    return e;
}

/* An entry of an operand that is not the chain's. */
TV_HOST_DEVICE uint32_t tv_made_digit(const tv_mma_issue *i, uint32_t side, tv_lane_entry e)
{
    const tv_mma_stage *s = &i->stage->mma;
    if (s->operand != TV_STAGE_C)
        return e.column == e.row + i->shift;
    if (e.column != side)
        return e.column == !side;
    const uint32_t *parts = TV_JOB_TABLE(const uint32_t, i->round->job, s->table);
    return tv_digit_of(parts[i->issue * (s->m + s->n) + side * s->m + e.row], i->round->round);
}

/* Writes the lane's share of such an operand as core matrices, and returns its descriptor. */
TV_HOST_DEVICE uint64_t tv_make_matrix(const tv_mma_issue *i, uint32_t side, uint32_t lane)
{
    const tv_mma_stage *s = &i->stage->mma;
    const uint32_t leading = 128, stride = 256, bytes = s->types[side].bytes, line = 16 / bytes;
    uint32_t start = i->round->job->shared_bytes + side * TV_MADE_A_BYTES;
    for (uint32_t at = lane; at < tv_operand_rows(s, side) * s->k; at += s->lanes) {
        tv_lane_entry e = {at / s->k, at % s->k};
        uint32_t in_core =
            s->mn_major[side] ? e.column % 8 * 8 + e.row % 8 : e.row % 8 * line + e.column % line;
        uint32_t core = start + e.row / 8 * stride + e.column / line * leading;
        tv_write_digit(&s->types[side], i->round->shared + core, in_core,
                       tv_made_digit(i, side, e));
    }
    return start / 16 | (uint64_t)(leading / 16) << 16 | (uint64_t)(stride / 16) << 32;
}

/* The first of a lane's values for this issue, in a storage for registers. */
TV_HOST_DEVICE uint32_t tv_first_value(const tv_mma_issue *i, uint32_t lane, uint32_t values)
{
    const tv_mma_stage *s = &i->stage->mma;
    return ((i->issue / s->issues * s->lanes + lane) * s->issues + i->issue % s->issues) * values;
}

TV_HOST_DEVICE tv_lane_operand tv_operand_for(const tv_mma_issue *i, uint32_t side, uint32_t lane)
{
    const tv_mma_stage *s = &i->stage->mma;
    const tv_job_storage *src = tv_storage_at(i->round, i->stage->src);
    uint32_t values = tv_operand_rows(s, side) * s->k / s->lanes, bytes = s->types[side].bytes;
    tv_lane_operand o = {{0}, 0};
    if (s->in_shared[side] && side == s->operand)
        o.descriptor =
            TV_JOB_TABLE(const uint64_t, i->round->job, s->table)[i->issue] + src->start / 16;
    else if (s->in_shared[side])
        o.descriptor = tv_make_matrix(i, side, lane);
    else if (side == s->operand)
        memcpy(o.words,
               tv_cells_of(i->round, src) + (size_t)tv_first_value(i, lane, values) * bytes,
               (size_t)values * bytes);
    else
        for (uint32_t v = 0; v < values; v++)
            tv_write_digit(&s->types[side], (unsigned char *)o.words, v,
                           tv_made_digit(i, side, tv_operand_entry(s, side, lane, v)));
    return o;
}

TV_HOST_DEVICE void tv_keep_accumulators(const tv_mma_issue *i, uint32_t lane, const uint32_t *d)
{
    const tv_mma_stage *s = &i->stage->mma;
    const tv_job_storage *dst = tv_storage_at(i->round, i->stage->dst);
    uint32_t values = s->m * s->n / s->lanes, rows = tv_operand_rows(s, s->operand);
    for (uint32_t v = 0; v < values; v++) {
        tv_lane_entry e = tv_accumulator_entry(lane, v);
        uint32_t row = s->operand == TV_STAGE_A ? e.row : e.column;
        uint32_t k = (s->operand == TV_STAGE_A ? e.column : e.row) + i->shift;
        if (s->operand != TV_STAGE_C && k >= s->k)
            continue;
        uint32_t cell = s->operand == TV_STAGE_C ? tv_first_value(i, lane, values) + v
                                                 : (i->issue * s->k + k) * rows + row;
        tv_write_digit(&dst->type, tv_cells_of(i->round, dst), cell,
                       tv_read_digit(&s->types[TV_STAGE_C], (const unsigned char *)d, v));
    }
}

#endif
