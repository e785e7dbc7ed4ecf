/* A paired plan as a job for the GPU, and what the simulator expects of that job. */
#ifndef TV_VERIFY_CAMPAIGN_JOB_H
#define TV_VERIFY_CAMPAIGN_JOB_H

#include "kernels/run_jobs.h"
#include "sim/plans/run.h"
#include "traits/tiled/copy.h"

/* Expected of a byte that is undefined, or that is written twice. No region is so long. */
#define TV_TAG_ANY 0xFFFFFFFEU

/* Fills in all but the addresses. The plan's vectors must be legal, and whole bytes.
 * Returns NULL, or why a card of `arch` cannot run it. */
const char *tv_job_of(tv_ctx *cx, const tv_plan *plan, int arch, tv_job *job);

/* Gives the job the layouts that the user wrote, for the GPU to find its own addresses. False where
 * they do not say it all: CuTe searches for the vector, or runs on past a layout's end. */
bool tv_set_job_layouts(tv_ctx *cx, const tv_copy *copy, tv_job *job);

/* The plan's addresses, for a job without layouts. */
const tv_job_access *tv_access_table(tv_ctx *cx, const tv_plan *plan, const tv_job *job);

/* The mark of each byte of the destination's region, by the simulator's `source_slots`. */
const uint32_t *tv_expected_tags(tv_ctx *cx, const tv_plan *plan, const tv_job *job,
                                 const int32_t *source_slots);

/* Their digest, if no byte is written twice; if one is, a number that the GPU will not give. */
uint64_t tv_expected_digest(const tv_plan *plan, const tv_job *job, const int32_t *source_slots);

/* The job's one or two instructions; the second may be NULL. */
void tv_name_instructions(tv_ctx *cx, const tv_plan *plan, const tv_job *job, const char *names[2]);

#endif
