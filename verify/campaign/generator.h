/* Drawing copies of any kind, putting one to the test, and shrinking one that fails it. */
#ifndef TV_VERIFY_CAMPAIGN_GENERATOR_H
#define TV_VERIFY_CAMPAIGN_GENERATOR_H

#include "verify/campaign/kind.h"

#include <stdatomic.h>

typedef struct {
    const tv_copy_kind *kind;
    const void *stock;
} tv_enabled_kind;

/* The kinds that a card runs. Threads may share it. */
typedef struct {
    TV_LIST(tv_enabled_kind) urns;
    int64_t shares;
} tv_generator;

tv_generator tv_make_generator(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);

/* All that it takes to draw one copy. */
typedef struct {
    size_t urn;
    tv_choices choices;
} tv_copy_seed;

tv_copy_seed tv_seed_of_copy(const tv_generator *generator, uint64_t seed, int64_t number);
const tv_plan_spec *tv_generate_copy(tv_ctx *cx, const tv_generator *generator,
                                     tv_copy_seed *ticket);

/* What `sim --gpu` makes of a drawn copy. An error leaves it undecided. */
tv_result *tv_judge_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_plan_spec *spec);

/* The result of the simplest copy found that has the same outcome as the ticket's. */
tv_result *tv_shrink_copy(tv_ctx *cx, tv_gpu *gpu, const tv_generator *generator,
                          tv_copy_seed ticket, const atomic_bool *interrupt);

#endif
