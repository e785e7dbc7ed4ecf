/* Turns a paired plan into a GPU job (kernels/device/jobs.h), and predicts what the job leaves. */
#ifndef TV_VERIFY_CAMPAIGN_JOB_H
#define TV_VERIFY_CAMPAIGN_JOB_H

#include "kernels/run_jobs.h"
#include "sim/plans/run.h"
#include "sim/plans/tiled_copy.h"

/* The expected tag of a byte that is undefined or written twice. It is too large to be a real tag.
 */
#define TV_TAG_ANY 0xFFFFFFFEU

/* Fills in all but the addresses. The plan's vectors must be legal, and whole bytes.
 * Returns NULL, or why a card of `arch` cannot run it. */
const char *tv_job_of(tv_ctx *cx, const tv_plan *plan, int arch, tv_job *job);

/* Gives the job the layouts that the user wrote, so that the GPU computes its own addresses. False
 * if the layouts alone do not determine them: for example, if CuTe chooses the vector width, or
 * evaluates a layout past its size. */
bool tv_set_job_layouts(tv_ctx *cx, const tv_copy *copy, tv_job *job);

/* The plan's addresses, for a job without layouts. */
const tv_job_access *tv_access_table(tv_ctx *cx, const tv_plan *plan, const tv_job *job);

/* The tag of each byte of the destination region, according to the simulator's `source_slots`. */
const uint32_t *tv_expected_tags(tv_ctx *cx, const tv_plan *plan, const tv_job *job,
                                 const int32_t *source_slots);

/* The digest of those tags. If a byte is written twice, it will not match the GPU's digest. */
uint64_t tv_expected_digest(const tv_plan *plan, const tv_job *job, const int32_t *source_slots);

/* The job's one or two instructions; the second may be NULL. */
void tv_name_instructions(tv_ctx *cx, const tv_plan *plan, const tv_job *job, const char *names[2]);

#endif
