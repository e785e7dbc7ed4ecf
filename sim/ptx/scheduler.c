/* Runs the blocks, one after another.
 *
 * Each lane has its own program counter. The lanes of a warp that have the lowest one run together,
 * so divergent paths reconverge. Lanes wait at a collective instruction, which executes when their
 * warp has nothing else to run. This is one schedule of many, but ordering.c stops any run whose
 * result could depend on the choice. */
#include "base/text.h"
#include "sim/ptx/memory.h"

/* --- One warp --- */

static tv_ptx_lanes guarded(tv_ptx_machine *m, const tv_ptx_warp *w, const tv_ptx_step *s,
                            tv_ptx_lanes lanes)
{
    if (!s->guard.count)
        return lanes;
    tv_ptx_lanes on = 0;
    TV_PTX_EACH_LANE (lane, lanes)
        on |= (tv_ptx_lanes)(tv_ptx_require_defined(m, &w->registers[s->guard.at[0]], lane,
                                                    "predicate") &
                             1)
              << lane;
    return s->guard.kind == TV_PTX_NEGATED ? lanes & ~on : on;
}

static void set_pc(tv_ptx_warp *w, tv_ptx_lanes lanes, size_t pc)
{
    TV_PTX_EACH_LANE (lane, lanes)
        w->pc[lane] = pc;
}

/* Runs `lanes` from `pc` until some of them branch, exit or wait, or they come to `join`. */
static void run_path(tv_ptx_machine *m, tv_ptx_warp *w, tv_ptx_lanes lanes, size_t pc, size_t join)
{
    for (; pc < join && !tv_ptx_stopped(m); pc++) {
        const tv_ptx_step *s = m->kernel->steps.at[m->pc = pc];
        if (++m->time > TV_PTX_MAX_STEPS)
            tv_ptx_stop(m, TV_NO_FAULT, "is still running after the limit of %d steps",
                        TV_PTX_MAX_STEPS);
        tv_ptx_lanes on = guarded(m, w, s, lanes);
        if (!on || tv_ptx_stopped(m))
            continue;
        if (s->flow == TV_PTX_NEXT) {
            if (s->run)
                s->run(m, w, s, on);
            continue;
        }
        if (s->flow == TV_PTX_STOP)
            tv_ptx_stop(m, TV_NO_FAULT, "%s", s->reason);
        set_pc(w, lanes & ~on, pc + 1);
        set_pc(w, on, s->flow == TV_PTX_BRANCH ? s->target : pc);
        w->diverged |= on != lanes;
        w->waiting |= s->flow == TV_PTX_WAIT ? on : 0;
        w->live &= s->flow == TV_PTX_EXIT ? ~on : TV_PTX_ALL_LANES;
        return;
    }
    set_pc(w, lanes, pc);
}

static void run_lowest_pc(tv_ptx_machine *m, tv_ptx_warp *w)
{
    size_t end = m->kernel->steps.count, first = SIZE_MAX, second = end;
    tv_ptx_lanes lanes = 0;
    TV_PTX_EACH_LANE (lane, w->live & ~w->waiting) {
        size_t pc = w->pc[lane];
        if (pc < first) {
            second = first < second ? first : second;
            first = pc;
            lanes = 0;
        }
        second = pc > first && pc < second ? pc : second;
        lanes |= (tv_ptx_lanes)(pc == first) << lane;
    }
    if (first == end)
        w->live &= ~lanes;
    else
        run_path(m, w, lanes, first, second);
}

static bool synchronize(tv_ptx_machine *m, tv_ptx_warp *w)
{
    TV_PTX_EACH_LANE (lane, w->waiting) {
        m->pc = w->pc[lane];
        tv_ptx_lanes released = tv_ptx_step_of(m, w, lane)->synchronize(m, w, lane);
        tv_ptx_release(w, released);
        if (released || w->at_barrier)
            return true;
    }
    return false;
}

/* Runs a warp until it has ended, or waits for other warps. */
static void run_warp(tv_ptx_machine *m, tv_ptx_warp *w)
{
    while (!w->at_barrier && !tv_ptx_stopped(m)) {
        if (w->live & ~w->waiting)
            run_lowest_pc(m, w);
        else if (!synchronize(m, w))
            return;
    }
}

/* --- One block --- */

static uint64_t special_value(const tv_ptx_machine *m, uint64_t which, uint32_t thread)
{
    tv_ptx_lanes own = 1U << thread % TV_WARP, below = own - 1;
    const uint32_t values[] = {/* in the order of TV_PTX_SPECIALS */
                               thread,
                               (uint32_t)m->launch->threads,
                               m->block,
                               (uint32_t)m->launch->blocks,
                               thread % TV_WARP,
                               own,
                               below,
                               below | own,
                               ~(below | own),
                               ~below};
    return values[which];
}

static void start_warp(tv_ptx_machine *m, uint32_t index)
{
    tv_ptx_warp *w = &m->warps[index];
    *w = (tv_ptx_warp){index, w->registers, .live = TV_PTX_ALL_LANES,
                       .copies = {w->copies.at, 0, w->copies.capacity}};
    for (size_t i = 0; i < m->kernel->registers.count; i++) {
        tv_ptx_register r = m->kernel->registers.at[i];
        tv_ptx_warp_register *reg = &w->registers[i];
        reg->mask = tv_low_bits((uint64_t)r.bits);
        reg->has_undefined = reg->unset = r.kind == TV_PTX_DECLARED ? TV_PTX_ALL_LANES : 0;
        for (uint32_t lane = 0; r.kind == TV_PTX_SPECIAL && lane < TV_WARP; lane++)
            reg->bits[lane] = special_value(m, r.value, tv_ptx_thread(w, lane));
        for (uint32_t lane = 0; r.kind == TV_PTX_CONSTANT && !m->block && lane < TV_WARP; lane++)
            reg->bits[lane] = r.value;
    }
}

static void run_block(tv_ptx_machine *m)
{
    m->time = 0;
    memset(m->barriers, 0, sizeof m->barriers);
    tv_ptx_start_memory(m);
    for (uint32_t i = 0; i < m->warp_count; i++)
        start_warp(m, i);
    do {
        for (uint32_t i = 0; i < m->warp_count; i++)
            run_warp(m, &m->warps[i]);
    } while (!tv_ptx_stopped(m) && tv_ptx_complete_barriers(m));

    for (const tv_ptx_warp *w = m->warps; w < m->warps + m->warp_count; w++) {
        TV_PTX_EACH_LANE (lane, w->waiting) {
            m->pc = w->pc[lane];
            tv_ptx_stop(m, TV_NO_FAULT,
                        "holds thread %u, waiting for threads that never come to it",
                        tv_ptx_thread(w, lane));
        }
    }
    tv_ptx_check_buffers(m);
}

/* No choice of data is sure to hit the one value that a kernel treats specially, as in `x ==
 * NAN_BITS`. So one block runs with the data unknown, as far as it can, only to see whether it is
 * compared. */
static void run_with_unknown_data(tv_ptx_machine *m)
{
    for (size_t i = 0; i < m->kernel->steps.count; i++)
        m->data_unknown |= m->kernel->steps.at[i]->compares;
    if (m->data_unknown)
        run_block(m);
    m->data_unknown = false;
    m->outcome = (tv_ptx_outcome){0};
}

tv_ptx_outcome tv_ptx_run(tv_ctx *cx, const tv_ptx_module *module, const tv_ptx_launch *launch)
{
    tv_ptx_machine m = {cx, module ? tv_ptx_read_kernel(cx, module, launch->kernel) : NULL, launch,
                        .warp_count = (uint32_t)launch->threads / TV_WARP};
    if (launch->threads % TV_WARP || !m.warp_count || m.warp_count > TV_PTX_MAX_WARPS ||
        launch->blocks < 1)
        tv_fail(cx, "a launch takes blocks of 1 to %d whole warps", TV_PTX_MAX_WARPS);
    if (m.kernel && m.kernel->arguments != launch->buffer_count)
        tv_fail(cx, "the kernel takes %zu arguments, not %zu", m.kernel->arguments,
                launch->buffer_count);
    m.warps = TV_ARRAY(cx, tv_ptx_warp, m.warp_count);
    if (m.kernel && m.warps) {
        for (uint32_t i = 0; i < m.warp_count; i++)
            m.warps[i].registers = TV_ARRAY(cx, tv_ptx_warp_register, m.kernel->registers.count);
        tv_ptx_make_memory(&m);
        if (launch->only_moves && !tv_failed(cx))
            run_with_unknown_data(&m);
        for (; m.block < (uint32_t)launch->blocks && !tv_ptx_stopped(&m) && !tv_failed(cx);
             m.block++)
            run_block(&m);
    }
    if (!tv_ptx_stopped(&m))
        m.outcome.reason = m.comparison;
    for (size_t i = m.kernel ? m.kernel->steps.count : 0; i-- > 0;)
        if (m.kernel->steps.at[i]->modelled)
            m.outcome.modelled = *m.kernel->steps.at[i]->modelled;
    return tv_failed(cx) ? (tv_ptx_outcome){tv_take_error(cx).message} : m.outcome;
}
