/* Shrinking replays a copy's choices with some of them lowered or removed, and keeps each change
 * that gives a simpler copy with the same outcome. */
#include "verify/campaign/generator.h"
#include "verify/plans/judge_plan.h"

/* An undecided copy gets few trials, because each fault restarts the driver. */
enum { MAX_TRIALS = 2000, MAX_UNDECIDED_TRIALS = 60 };

tv_result *tv_judge_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_plan_spec *spec)
{
    tv_result *result = spec && !tv_failed(cx) ? tv_result_of_spec(cx, spec) : NULL;
    if (!result)
        return NULL;
    size_t warnings = cx->warning_count;
    if (tv_kind_of(spec)->judge)
        tv_kind_of(spec)->judge(cx, gpu, result);
    else
        tv_judge_plan(cx, result, (tv_plan_options){.gpu = gpu});
    tv_keep_warnings(cx, warnings);
    if (tv_failed(cx))
        result->reason = tv_take_error(cx).message;
    return result;
}

/* One copy is simpler than another if it has fewer accesses, or else a shorter text. */
typedef struct {
    int64_t slots;
    size_t length;
} complexity;

typedef struct {
    tv_ctx *cx;
    tv_gpu *gpu;
    const tv_generator *generator;
    const atomic_bool *interrupt;
    tv_outcome outcome;
    int trials_left;
    tv_copy_seed best;
    complexity complexity;
} search;

static complexity complexity_of(tv_ctx *cx, const tv_plan_spec *spec)
{
    if (!spec)
        return (complexity){INT64_MAX};
    if (tv_kind_of(spec)->count_slots)
        return (complexity){tv_kind_of(spec)->count_slots(cx, spec), strlen(spec->text)};
    const tv_plan *plan = tv_lower(cx, spec);
    if (!plan)
        return (complexity){INT64_MAX};
    return (complexity){plan->threads *
                            (tv_values_per_thread(&plan->src) + tv_values_per_thread(&plan->dst)),
                        strlen(spec->text)};
}

static bool take_if_simpler(search *s, tv_copy_seed seed)
{
    if (s->trials_left <= 0 || *s->interrupt)
        return false;
    tv_ctx *cx = s->cx;
    tv_mark mark = tv_ctx_mark(cx);
    const tv_plan_spec *spec = tv_generate_copy(cx, s->generator, &seed);
    complexity c = complexity_of(cx, spec);
    bool simpler = c.slots != s->complexity.slots ? c.slots < s->complexity.slots
                                                  : c.length < s->complexity.length;
    s->trials_left -= simpler;
    const tv_result *result = simpler ? tv_judge_on_gpu(cx, s->gpu, spec) : NULL;
    bool taken = result && result->outcome == s->outcome;
    tv_take_error(cx); /* a smaller case is optional: the first one is reported if none is found */
    tv_ctx_rewind(cx, mark);
    if (taken)
        s->best = seed, s->complexity = c;
    return taken;
}

/* Tries zeroing choice `i` and all later ones, then lowering it alone, then removing it. */
static bool shrink_choice(search *s, size_t i)
{
    tv_copy_seed t = s->best;
    uint32_t *values = t.choices.values, was = values[i];
    memset(values + i, 0, (TV_MAX_CHOICES - i) * sizeof *values);
    if (take_if_simpler(s, t))
        return true;
    t = s->best;
    const uint32_t lower[] = {0, 1, 2, was / 2, was - 1};
    for (size_t k = 0; k < TV_COUNT(lower); k++) {
        values[i] = lower[k];
        if (lower[k] < was && take_if_simpler(s, t))
            return true;
    }
    memmove(values + i, values + i + 1, (TV_MAX_CHOICES - i - 1) * sizeof *values);
    return take_if_simpler(s, t);
}

tv_result *tv_shrink_copy(tv_ctx *cx, tv_gpu *gpu, const tv_generator *generator, tv_copy_seed seed,
                          const atomic_bool *interrupt)
{
    const tv_plan_spec *spec = tv_generate_copy(cx, generator, &seed);
    tv_result *first = tv_judge_on_gpu(cx, gpu, spec);
    if (!first || first->outcome == TV_RESULT_PASS)
        return first;
    seed.choices.replay = true;
    int trials = first->outcome == TV_RESULT_FAIL ? MAX_TRIALS : MAX_UNDECIDED_TRIALS;
    search s = {
        cx, gpu, generator, interrupt, first->outcome, trials, seed, complexity_of(cx, spec)};
    tv_take_error(cx); /* a case that cannot be lowered to a plan is still reported */
    for (bool improved = true; improved;) {
        improved = false;
        for (size_t i = 0; i < s.best.choices.used; i++)
            improved |= shrink_choice(&s, i);
    }
    tv_result *last = tv_judge_on_gpu(cx, gpu, tv_generate_copy(cx, generator, &s.best));
    return last && last->outcome == first->outcome ? last : first;
}
