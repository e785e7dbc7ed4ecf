#include "verify/campaign/generator.h"

enum { RUN_START = 1024, RUN_LENGTH = 256, RUN_PERIOD = 32768 };

tv_generator tv_make_generator(tv_ctx *cx, const tv_library *library, tv_strings from, int arch,
                               const char *only)
{
    tv_generator generator = {0};
    for (const tv_copy_kind *const *kind = tv_copy_kinds; *kind; kind++) {
        bool wanted = !only || tv_equal(only, (*kind)->name);
        const void *pool = wanted ? (*kind)->make_pool(cx, library, from, arch) : NULL;
        if (!pool)
            continue;
        TV_PUSH(cx, &generator.kinds, (tv_enabled_kind){*kind, pool});
        generator.total_weight += (*kind)->weight;
    }
    if (!generator.kinds.count && only)
        tv_fail(cx, "this card, an sm_%d, cannot run --kind %s", arch, only);
    if (!generator.kinds.count)
        tv_fail(cx, "there is no op to generate copies with");
    return generator;
}

tv_copy_seed tv_seed_of_copy(const tv_generator *generator, uint64_t seed, int64_t number)
{
    tv_random mixed = {tv_random_word(&(tv_random){seed}) + (uint64_t)number};
    tv_copy_seed copy_seed = {.choices.random = {tv_random_word(&mixed)}};
    int64_t remaining =
        tv_random_in(&copy_seed.choices.random, 1, tv_max(generator->total_weight, 1));
    bool in_run = number % RUN_PERIOD >= RUN_START && number % RUN_PERIOD < RUN_START + RUN_LENGTH;
    if (!generator->kinds.at->kind->weight && (in_run || !generator->total_weight))
        return copy_seed;
    while ((remaining -= generator->kinds.at[copy_seed.kind_index].kind->weight) > 0)
        copy_seed.kind_index++;
    return copy_seed;
}

const tv_plan_spec *tv_generate_copy(tv_ctx *cx, const tv_generator *generator, tv_copy_seed *seed)
{
    const tv_enabled_kind *enabled = &generator->kinds.at[seed->kind_index];
    tv_reset_steps(cx);
    seed->choices.used = 0;
    return enabled->kind->generate(cx, enabled->pool, &seed->choices);
}
