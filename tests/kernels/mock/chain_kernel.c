/* The kernel of kernels/device/chains.cu, for the mock driver: it shares that kernel's rounds and
 * operands, and has the MMA written out in C. */
#include "tests/kernels/mock/kernels.h"

#include "kernels/device/chains.h"

#include <stdlib.h>

enum { MAX_ROWS = 256, MAX_K = 32 };

typedef unsigned char matrix[MAX_ROWS][MAX_K];

static bool has_bug(const char *bug, const char *name)
{
    return bug && strcmp(bug, name) == 0;
}

static uint32_t field(uint64_t descriptor, int first)
{
    return (uint32_t)(descriptor >> first & 0x3FFF) * 16;
}

/* A line is as wide as the swizzle, and eight lines are an atom. */
static uint32_t address_of(uint64_t descriptor, bool mn_major, uint32_t line, uint32_t byte,
                           const char *bug)
{
    uint32_t mode = (uint32_t)(descriptor >> 62), width = mode ? 256U >> mode : 16;
    bool exchanged = mn_major && !mode;
    uint32_t address = field(descriptor, 0) + line % 8 * width + byte % width +
                       byte / width * field(descriptor, exchanged ? 32 : 16) +
                       line / 8 * field(descriptor, exchanged ? 16 : 32);
    return width == 64 && has_bug(bug, "swizzle") ? address
                                                  : address ^ (address >> 3 & (width - 16));
}

static void read_matrix(const tv_mma_issue *i, uint32_t side, matrix digits, const char *bug)
{
    const tv_mma_stage *s = &i->stage->mma;
    const tv_digit_type *type = &s->types[side];
    uint32_t size = tv_operand_rows(s, side) * s->k;
    tv_lane_operand o = {0};
    for (uint32_t lane = 0; lane < s->lanes; lane++) {
        o = tv_operand_for(i, side, lane);
        for (uint32_t v = 0; !s->in_shared[side] && v < size / s->lanes; v++) {
            tv_lane_entry e = tv_operand_entry(s, side, lane, v);
            digits[e.row][e.column] = (unsigned char)tv_read_digit(type, (void *)o.words, v);
        }
    }
    for (uint32_t at = 0; s->in_shared[side] && at < size; at++) {
        uint32_t row = at / s->k, k = at % s->k;
        bool mn_major = s->mn_major[side];
        uint32_t address = address_of(o.descriptor, mn_major, mn_major ? k : row,
                                      (mn_major ? row : k) * type->bytes, bug);
        digits[row][k] = (unsigned char)tv_read_digit(type, i->round->shared + address, 0);
    }
}

static void multiply(const tv_mma_issue *i, const char *bug)
{
    const tv_mma_stage *s = &i->stage->mma;
    matrix a, b;
    read_matrix(i, TV_STAGE_A, a, bug);
    read_matrix(i, TV_STAGE_B, b, bug);
    for (uint32_t lane = 0; lane < s->lanes; lane++) {
        uint32_t d[TV_MAX_ACCUMULATORS];
        for (uint32_t v = 0; v < s->m * s->n / s->lanes; v++) {
            tv_lane_entry e = tv_accumulator_entry(lane, v);
            uint32_t sum = 0;
            for (uint32_t k = 0; k < s->k; k++)
                sum += (uint32_t)a[e.row][k] * b[e.column][k];
            tv_write_digit(&s->types[TV_STAGE_C], (unsigned char *)d, v, sum);
        }
        tv_keep_accumulators(i, lane, d);
    }
}

static void run_stage(const tv_chain_round *r, const tv_job_stage *stage, const char *maps,
                      const char *bug)
{
    const tv_job_storage *src = tv_storage_at(r, stage->src), *dst = tv_storage_at(r, stage->dst);
    const tv_tma_stage *t = &stage->tma;
    const tv_mma_stage *m = &stage->mma;
    if (stage->kind == TV_STAGE_COPY)
        mock_copy(&stage->copy.job, TV_JOB_TABLE(const tv_job_access, r->job, stage->copy.accesses),
                  tv_cells_of(r, src), tv_cells_of(r, dst));
    if (stage->kind == TV_STAGE_MOVE)
        tv_move_values(r, stage);
    for (uint32_t i = 0; stage->kind == TV_STAGE_TMA && i < t->count; i++)
        mock_issue_box(t->operation, t->rank,
                       maps + (r->job->first_map + t->map) * TV_TENSOR_MAP_BYTES,
                       TV_JOB_TABLE(const tv_issued_box, r->job, t->boxes) + i,
                       tv_cells_of(r, t->operation == TV_ISSUE_LOAD ? dst : src));
    for (tv_mma_issue i = {r, stage};
         stage->kind == TV_STAGE_MMA && i.issue < m->groups * m->issues; i.issue++)
        for (i.shift = 0; i.shift < m->k; i.shift += tv_shift_step(m))
            multiply(&i, bug);
}

void mock_run_chain_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, const char *bug)
{
    const char *jobs = *(void **)arguments[0], *maps = *(void **)arguments[1];
    unsigned char *scratch = *(void **)arguments[2], *shared = malloc(shared_bytes);
    tv_chain_outcome *outcome = *(void **)arguments[3];
    uint32_t *tags = *(void **)arguments[4];
    for (; shared && blocks--; outcome++) {
        const tv_chain_job *job = TV_JOB_TABLE(const tv_chain_job, jobs, outcome->job);
        tv_chain_round r = {job, scratch + job->scratch, shared, tags + job->first_tag,
                            .workers = 1};
        for (; r.round < job->rounds; r.round++) {
            tv_start_round(&r);
            for (uint32_t i = 0; i < job->stage_count; i++)
                run_stage(&r, TV_JOB_TABLE(const tv_job_stage, job, job->stages) + i, maps, bug);
            outcome->digest = tv_end_round(&r);
        }
        outcome->unfinished = has_bug(bug, "barrier");
    }
    free(shared);
}
