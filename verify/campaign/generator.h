/* Generates random copies of every kind, each from a seed of its own, and shrinks one that does
 * not pass on the GPU. */
#ifndef TV_VERIFY_CAMPAIGN_GENERATOR_H
#define TV_VERIFY_CAMPAIGN_GENERATOR_H

#include "verify/campaign/kind.h"

#include <stdatomic.h>

typedef struct {
    const tv_copy_kind *kind;
    const void *pool;
} tv_enabled_kind;

/* The kinds of copy that the GPU can run, with their pools. It is read-only, so threads share it.
 */
typedef struct {
    TV_LIST(tv_enabled_kind) kinds;
    int64_t total_weight;
} tv_generator;

/* `only` is the name of a kind, or NULL for all. */
tv_generator tv_make_generator(tv_ctx *cx, const tv_library *library, tv_strings from, int arch,
                               const char *only);

/* All that is needed to generate one copy, and to generate it again. */
typedef struct {
    size_t kind_index;
    tv_choices choices;
} tv_copy_seed;

tv_copy_seed tv_seed_of_copy(const tv_generator *generator, uint64_t seed, int64_t number);
const tv_plan_spec *tv_generate_copy(tv_ctx *cx, const tv_generator *generator, tv_copy_seed *seed);

/* The result that `sim --gpu` would give the copy. An error leaves it undecided. */
tv_result *tv_judge_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_plan_spec *spec);

/* The result of the simplest copy found that has the same outcome as the seed's own copy. */
tv_result *tv_shrink_copy(tv_ctx *cx, tv_gpu *gpu, const tv_generator *generator, tv_copy_seed seed,
                          const atomic_bool *interrupt);

#endif
