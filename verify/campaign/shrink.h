/* Judges one generated copy on the GPU, and shrinks a copy that does not pass. */
#ifndef TV_VERIFY_CAMPAIGN_SHRINK_H
#define TV_VERIFY_CAMPAIGN_SHRINK_H

#include "verify/campaign/generator.h"

#include <stdatomic.h>

/* The result that `sim --gpu` would give the copy. An error leaves it undecided. */
tv_result *tv_judge_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_plan_spec *spec);

/* The result of the simplest copy found that has the same outcome as the seed's own copy. */
tv_result *tv_shrink_copy(tv_ctx *cx, tv_gpu *gpu, const tv_generator *generator, tv_copy_seed seed,
                          const atomic_bool *interrupt);

#endif
