/* A TMA plan as a job for the GPU, and the bytes that the simulator expects that job to leave. */
#ifndef TV_VERIFY_CAMPAIGN_TMA_IMAGE_H
#define TV_VERIFY_CAMPAIGN_TMA_IMAGE_H

#include "kernels/run_jobs.h"

/* Places the plan's two regions. Returns NULL, or why it cannot be launched. */
const char *tv_tma_launch_of(tv_ctx *cx, const tv_plan *plan, tv_tma_launch *launch);

/* The job's destination, of tv_tma_destination_bytes. NULL if `source_slots` is. */
const void *tv_expected_tma_image(tv_ctx *cx, const tv_plan *plan, const tv_tma_launch *launch,
                                  const int32_t *source_slots);

#endif
