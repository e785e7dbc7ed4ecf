/* The kernel of kernels/device/jobs.cu, for the mock driver: it shares that kernel's addressing
 * and tags, and has its instructions written out in C. */
#include "tests/kernels/mock/kernels.h"

#include "kernels/device/jobs.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 32 };

typedef struct {
    const tv_job *job;
    unsigned char *src, *dst;
    tv_job_access lanes[LANES];
    bool skip_zero_fill;
} warp;

static void copy_one_thread(const warp *w, tv_job_access a)
{
    if (a.to >= 0 && a.from >= 0)
        memcpy(w->dst + a.to, w->src + a.from, w->job->src.operand_bytes);
    else if (a.to >= 0 && w->job->zero_fill && !w->skip_zero_fill)
        memset(w->dst + a.to, 0, w->job->dst.operand_bytes);
}

/* Half `half` of register `r` of a lane is one element of matrix `r`. */
static void move_half(const warp *w, int lane, int r, int half)
{
    int row = lane / 4, column = lane % 4 * 2 + half, byte = 4 * r + 2 * half;
    if (w->job->transposed)
        row = column, column = lane / 4;
    tv_job_access own = w->lanes[lane], line = w->lanes[8 * r + row];
    if (w->job->operation == TV_JOB_LDMATRIX)
        memcpy(w->dst + own.to + byte, w->src + line.from + 2 * (ptrdiff_t)column, 2);
    else if (w->job->operation == TV_JOB_STMATRIX)
        memcpy(w->dst + line.to + 2 * (ptrdiff_t)column, w->src + own.from + byte, 2);
    else
        memcpy(w->dst + own.to + byte,
               w->src + w->lanes[4 * row + column / 2].from + (column % 2 ? 2 : 0), 2);
}

static void issue(warp *w, const tv_job_access *table, uint32_t first, uint32_t step)
{
    const tv_job *job = w->job;
    for (uint32_t lane = 0; lane < LANES && first + lane < job->threads; lane++) {
        w->lanes[lane] = tv_job_access_at(job, table, first + lane, step);
        if (job->operation < TV_JOB_LDMATRIX)
            copy_one_thread(w, w->lanes[lane]);
    }
    if (job->operation < TV_JOB_LDMATRIX || w->lanes[0].from < 0 || w->lanes[0].to < 0)
        return;
    int halves = (int)(job->src.space == TV_JOB_REGISTERS ? job->src : job->dst).operand_bytes / 2;
    for (int i = 0; i < LANES * halves; i++)
        move_half(w, i / halves, i % halves / 2, i % 2);
}

static void issue_all(warp *w, const tv_job_access *table)
{
    for (uint32_t first = 0; first < w->job->threads; first += LANES)
        for (uint32_t step = 0; step < w->job->steps; step++)
            issue(w, table, first, step);
}

void mock_copy(const tv_job *job, const tv_job_access *table, void *src, void *dst)
{
    issue_all(&(warp){job, src, dst}, table);
}

static uint64_t run_round(warp *w, const tv_job_access *table, uint32_t round)
{
    const tv_job *job = w->job;
    uint64_t digest = 0;
    for (uint32_t at = 0; at < job->src.region_bytes; at += 4)
        memcpy(w->src + at, &(uint32_t){tv_source_word(at, round)}, 4);
    memset(w->dst, 0xFF, job->dst.region_bytes);
    issue_all(w, table);
    for (uint32_t at = 0, word; at < job->dst.region_bytes; at += 4) {
        memcpy(&word, w->dst + at, 4);
        digest += tv_word_digest(word, at, round);
    }
    return digest;
}

void mock_run_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, bool skip_zero_fill)
{
    const tv_job *jobs = *(void **)arguments[0];
    const tv_job_access *table = *(void **)arguments[1];
    unsigned char *scratch = *(void **)arguments[2], *images = *(void **)arguments[4];
    uint64_t *digests = *(void **)arguments[3];
    unsigned char *shared = malloc(shared_bytes + 1);
    for (const tv_job *job = jobs; shared && job < jobs + blocks; job++) {
        warp w = {job, (job->src.space == TV_JOB_SHARED ? shared : scratch) + job->src.region,
                  (job->dst.space == TV_JOB_SHARED ? shared : scratch) + job->dst.region,
                  .skip_zero_fill = skip_zero_fill};
        for (uint32_t round = 0; round < TV_JOB_ROUNDS; round++) {
            digests[job - jobs] += run_round(&w, table, round);
            if (images)
                memcpy(images + (size_t)round * job->dst.region_bytes, w.dst,
                       job->dst.region_bytes);
        }
    }
    free(shared);
}
