/* bar and barrier. Each orders the earlier accesses of the threads that take part, and all that was
 * ordered before those: see ordering.c. */
#include "sim/ptx/decode.h"
#include "sim/ptx/machine.h"

static void take_latest(uint32_t *times, const uint32_t *others)
{
    for (size_t i = 0; i < TV_WARP; i++)
        times[i] = others[i] > times[i] ? others[i] : times[i];
}

static tv_ptx_lanes sync_warp(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    tv_ptx_lanes members = tv_ptx_members(m, w, first);
    uint32_t now = members ? ++m->time : 0, known[TV_WARP] = {0};
    if (members == TV_PTX_ALL_LANES) {
        w->after_warp[w->index] = now;
        return members;
    }
    TV_PTX_EACH_LANE (lane, members) {
        take_latest(known, w->after_lane[lane]);
        known[lane] = now;
    }
    TV_PTX_EACH_LANE (lane, members)
        take_latest(w->after_lane[lane], known);
    return members;
}

enum { SYNC = 1, ARRIVE };

static uint32_t operand_or_zero(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane, int operand)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, lane);
    return operand < s->operand_count
               ? (uint32_t)tv_ptx_require_defined(m, tv_ptx_operand_register(w, s, operand), lane,
                                                  "barrier")
               : 0;
}

/* Whether the whole warp waits at one barrier. `option` says that it must be at one step, too. */
static bool whole_warp_waits(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, first);
    TV_PTX_EACH_LANE (lane, w->live) {
        const tv_ptx_step *theirs = tv_ptx_step_of(m, w, lane);
        if (theirs != s &&
            (theirs->synchronize != s->synchronize || theirs->form.mode != s->form.mode ||
             theirs->form.option || s->form.option))
            return false;
        for (int operand = 0; operand < 2; operand++)
            if (operand_or_zero(m, w, lane, operand) != operand_or_zero(m, w, first, operand))
                return false;
    }
    return true;
}

static tv_ptx_lanes arrive(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    if (!whole_warp_waits(m, w, first))
        return 0;
    uint32_t name = operand_or_zero(m, w, first, 0), threads = operand_or_zero(m, w, first, 1);
    tv_ptx_barrier *b = &m->barriers[name % TV_PTX_BARRIERS];
    uint32_t own = 1U << w->index, before = (uint32_t)__builtin_popcount(b->arrived) * TV_WARP;
    if (name >= TV_PTX_BARRIERS || threads % TV_WARP)
        tv_ptx_stop(m, TV_NO_FAULT, "names an invalid barrier or count of threads");
    if (b->arrived && (b->threads != threads || b->arrived & own || before == threads))
        tv_ptx_stop(m, TV_NO_FAULT, "brings warp %u to a barrier that is in other use", w->index);
    w->after_warp[w->index] = ++m->time;
    take_latest(b->after_warp, w->after_warp);
    b->arrived |= own;
    b->threads = threads;
    w->at_barrier = tv_ptx_step_of(m, w, first)->form.mode == SYNC;
    b->at_barrier |= w->at_barrier ? own : 0;
    return w->at_barrier ? 0 : w->live;
}

/* A barrier of the whole block does not wait for warps that have ended. */
static bool is_complete(const tv_ptx_machine *m, const tv_ptx_barrier *b)
{
    if (b->threads)
        return (uint32_t)__builtin_popcount(b->arrived) * TV_WARP == b->threads;
    for (uint32_t i = 0; i < m->warp_count; i++)
        if (m->warps[i].live && !(b->arrived >> i & 1))
            return false;
    return true;
}

/* A warp that has waited or ended has done nothing since, so all that it did comes before now. */
static void order_before_now(tv_ptx_machine *m, tv_ptx_barrier *b)
{
    m->time++;
    for (uint32_t i = 0; i < m->warp_count; i++)
        if (b->at_barrier >> i & 1 || (!b->threads && !m->warps[i].live))
            b->after_warp[i] = m->time;
}

bool tv_ptx_complete_barriers(tv_ptx_machine *m)
{
    bool any = false;
    for (tv_ptx_barrier *b = m->barriers; b < m->barriers + TV_PTX_BARRIERS; b++) {
        if (!b->arrived || !is_complete(m, b))
            continue;
        order_before_now(m, b);
        for (tv_ptx_warp *w = m->warps; w < m->warps + m->warp_count; w++) {
            if (!(b->at_barrier >> w->index & 1))
                continue;
            take_latest(w->after_warp, b->after_warp);
            tv_ptx_release(w, w->live);
            w->at_barrier = false;
        }
        *b = (tv_ptx_barrier){0};
        any = true;
    }
    return any;
}

bool tv_ptx_decode_barrier(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    if (!tv_ptx_among(d->name, "bar barrier"))
        return false;
    s->flow = TV_PTX_WAIT;
    s->form.mode = tv_ptx_qualifier(d, "sync arrive");
    if (tv_ptx_qualifier(d, "warp")) {
        s->synchronize = sync_warp;
        return s->form.mode == SYNC && tv_ptx_operands_are(d, "v");
    }
    tv_ptx_qualifier(d, "cta");
    s->synchronize = arrive;
    s->form.option = tv_ptx_qualifier(d, "aligned") || tv_ptx_among(d->name, "bar");
    return s->form.mode &&
           (tv_ptx_operands_are(d, "vv") || (s->form.mode == SYNC && tv_ptx_operands_are(d, "v")));
}
