#include "verify/campaign/generator.h"

#include "verify/plans/judge_plan.h"

enum { MOST_TRIALS = 2000, MOST_UNDECIDED_TRIALS = 60 }; /* each fault restarts the driver */

tv_generator tv_make_generator(tv_ctx *cx, const tv_library *library, tv_strings from, int arch)
{
    tv_generator generator = {0};
    for (const tv_copy_kind *const *kind = tv_copy_kinds; *kind; kind++) {
        const void *stock = (*kind)->stock(cx, library, from, arch);
        if (!stock)
            continue;
        TV_PUSH(cx, &generator.urns, (tv_enabled_kind){*kind, stock});
        generator.shares += (*kind)->share;
    }
    if (!generator.shares)
        tv_fail(cx, "there is no op to draw copies with");
    return generator;
}

tv_copy_seed tv_seed_of_copy(const tv_generator *generator, uint64_t seed, int64_t number)
{
    tv_random mixed = {tv_random_word(&(tv_random){seed}) + (uint64_t)number};
    tv_copy_seed ticket = {.choices.random = {tv_random_word(&mixed)}};
    int64_t lot = tv_random_in(&ticket.choices.random, 1, generator->shares);
    while ((lot -= generator->urns.at[ticket.urn].kind->share) > 0)
        ticket.urn++;
    return ticket;
}

const tv_plan_spec *tv_generate_copy(tv_ctx *cx, const tv_generator *generator,
                                     tv_copy_seed *ticket)
{
    const tv_enabled_kind *urn = &generator->urns.at[ticket->urn];
    tv_reset_steps(cx);
    ticket->choices.used = 0;
    return urn->kind->draw(cx, urn->stock, &ticket->choices);
}

tv_result *tv_judge_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_plan_spec *spec)
{
    tv_result *result = spec && !tv_failed(cx) ? tv_result_of_spec(cx, spec) : NULL;
    if (!result)
        return NULL;
    size_t warnings = cx->warning_count;
    tv_judge_plan(cx, result, (tv_plan_options){.gpu = gpu});
    tv_keep_warnings(cx, warnings);
    if (tv_failed(cx))
        result->reason = tv_take_error(cx).message;
    return result;
}

/* --- Shrinking --- */

/* One copy is simpler than another if it has fewer accesses, or else a shorter text. */
typedef struct {
    int64_t slots;
    size_t length;
} weight;

typedef struct {
    tv_ctx *cx;
    tv_gpu *gpu;
    const tv_generator *generator;
    const atomic_bool *interrupt;
    tv_outcome outcome;
    int trials; /* that are left */
    tv_copy_seed best;
    weight weight;
} search;

static weight weight_of(tv_ctx *cx, const tv_plan_spec *spec)
{
    const tv_plan *plan = tv_lower(cx, spec);
    if (!plan)
        return (weight){INT64_MAX};
    return (weight){plan->threads *
                        (tv_values_per_thread(&plan->src) + tv_values_per_thread(&plan->dst)),
                    strlen(spec->text)};
}

static bool take_if_simpler(search *s, tv_copy_seed ticket)
{
    if (s->trials <= 0 || *s->interrupt)
        return false;
    tv_ctx *cx = s->cx;
    tv_mark mark = tv_ctx_mark(cx);
    const tv_plan_spec *spec = tv_generate_copy(cx, s->generator, &ticket);
    weight w = weight_of(cx, spec);
    bool simpler =
        w.slots != s->weight.slots ? w.slots < s->weight.slots : w.length < s->weight.length;
    s->trials -= simpler;
    const tv_result *result = simpler ? tv_judge_on_gpu(cx, s->gpu, spec) : NULL;
    bool taken = result && result->outcome == s->outcome;
    tv_take_error(cx); /* a smaller case is optional: the first one is reported if none is found */
    tv_ctx_rewind(cx, mark);
    if (taken)
        s->best = ticket, s->weight = w;
    return taken;
}

/* Tries the least for this roll and all after it, then less for this one, then doing without it. */
static bool shrink_roll(search *s, size_t i)
{
    tv_copy_seed t = s->best;
    uint32_t *rolls = t.choices.rolls, was = rolls[i];
    memset(rolls + i, 0, (TV_MAX_CHOICES - i) * sizeof *rolls);
    if (take_if_simpler(s, t))
        return true;
    t = s->best;
    const uint32_t lower[] = {0, 1, 2, was / 2, was - 1};
    for (size_t k = 0; k < TV_COUNT(lower); k++) {
        rolls[i] = lower[k];
        if (lower[k] < was && take_if_simpler(s, t))
            return true;
    }
    memmove(rolls + i, rolls + i + 1, (TV_MAX_CHOICES - i - 1) * sizeof *rolls);
    return take_if_simpler(s, t);
}

tv_result *tv_shrink_copy(tv_ctx *cx, tv_gpu *gpu, const tv_generator *generator,
                          tv_copy_seed ticket, const atomic_bool *interrupt)
{
    const tv_plan_spec *spec = tv_generate_copy(cx, generator, &ticket);
    tv_result *first = tv_judge_on_gpu(cx, gpu, spec);
    if (!first || first->outcome == TV_RESULT_PASS)
        return first;
    ticket.choices.loaded = true;
    int trials = first->outcome == TV_RESULT_FAIL ? MOST_TRIALS : MOST_UNDECIDED_TRIALS;
    search s = {cx, gpu, generator, interrupt, first->outcome, trials, ticket, weight_of(cx, spec)};
    tv_take_error(cx); /* a case that cannot be weighed is still reported */
    for (bool improved = true; improved;) {
        improved = false;
        for (size_t i = 0; i < s.best.choices.used; i++)
            improved |= shrink_roll(&s, i);
    }
    tv_result *last = tv_judge_on_gpu(cx, gpu, tv_generate_copy(cx, generator, &s.best));
    return last && last->outcome == first->outcome ? last : first;
}
