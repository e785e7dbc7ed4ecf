/* The table of kinds, and what its rows share. */
#include "verify/campaign/kind.h"

const tv_copy_kind *const tv_copy_kinds[] = {&tv_chain_kind, &tv_tma_kind, &tv_simt_kind, NULL};

const tv_copy_kind *tv_kind_of(const tv_plan_spec *spec)
{
    const tv_copy_kind *const *kind = tv_copy_kinds;
    while (kind[1] && !(*kind)->matches(spec))
        kind++;
    return *kind;
}

tv_touched tv_touched_by(const tv_plan *plan, const tv_side *side)
{
    int64_t per_thread = tv_values_per_thread(side), least = INT64_MAX, most = INT64_MIN;
    if (!tv_in_memory(side))
        return (tv_touched){0, plan->threads * per_thread};
    const int64_t *offsets = side->offsets;
    for (int64_t thread = 0; thread < plan->threads; thread++, offsets += per_thread) {
        if (tv_is_ignored(side, thread))
            continue;
        for (int64_t v = 0; v < per_thread; v += side->width)
            if (tv_is_offset(offsets[v]))
                least = tv_min(least, offsets[v]), most = tv_max(most, offsets[v]);
    }
    return least <= most ? (tv_touched){least, most + side->width} : (tv_touched){0, 0};
}

void tv_set_first_wrong(tv_ctx *cx, tv_gpu_comparison *c, const char *where, const char *simulated,
                        const char *got)
{
    c->first_wrong = tv_format(cx, "%s%s gets %s in the simulator, but %s on the GPU", where,
                               c->counts_elements ? "" : " of dst", simulated, got);
    tv_add_text(cx, &c->witness, "at", where);
    tv_add_text(cx, &c->witness, "simulator", simulated);
    tv_add_text(cx, &c->witness, "gpu", got);
}
