#include "sim/ptx/machine.h"

#include "base/text.h"
#include "sim/ptx/decode.h"

static const char *place_of(const tv_ptx_machine *m, size_t step)
{
    const tv_ptx_step *s = m->kernel->steps.at[step];
    const char *text = tv_ptx_excerpt(m->cx, s->text);
    return m->launch->is_lowered ? tv_format(m->cx, "`%s`", text)
                                 : tv_format(m->cx, "PTX line %zu, `%s`,", s->line, text);
}

void tv_ptx_stop(tv_ptx_machine *m, tv_fault fault, const char *format, ...)
{
    if (tv_ptx_stopped(m))
        return;
    va_list args;
    va_start(args, format);
    const char *words = tv_vformat(m->cx, format, args);
    va_end(args);
    m->outcome = (tv_ptx_outcome){tv_format(m->cx, "%s %s", place_of(m, m->pc), words), fault};
}

const char *tv_ptx_origin_text(const tv_ptx_machine *m, tv_ptx_origin origin)
{
    static const char *const causes[] = {
        [TV_PTX_UNTOUCHED] = "leaves memory unwritten",
        [TV_PTX_IN_FLIGHT] = "is never waited for",
        [TV_PTX_UNSET_REGISTER] = "reads a register that nothing has written",
        [TV_PTX_UNWRITTEN_MEMORY] = "reads memory that nothing has written",
        [TV_PTX_READ_TOO_SOON] = "reads what a cp.async writes, before it is waited for",
        [TV_PTX_ABSENT_LANE] = "reads from a lane that takes no part",
        [TV_PTX_WRONG_SPACE] = "converts an address that is in another space",
        [TV_PTX_UNSPECIFIED] =
            "gives bits that the ISA leaves undefined, or where GPUs depart from it",
        [TV_PTX_INEXACT] = ("would round, or meets a subnormal, infinite or NaN value; only exact "
                            "arithmetic is emulated"),
    };
    return tv_format(m->cx, "%s %s%s", place_of(m, origin.step), causes[origin.cause],
                     origin.cause == TV_PTX_WRONG_SPACE ? tv_ptx_space_hint(m) : "");
}

void tv_ptx_stop_at_undefined(tv_ptx_machine *m, tv_ptx_origin origin, const char *role)
{
    if (!tv_ptx_stopped(m))
        tv_ptx_stop(m, TV_NO_FAULT, "has an undefined %s: %s", role, tv_ptx_origin_text(m, origin));
}

bool tv_ptx_is_aligned(const tv_ptx_warp *w)
{
    bool is_aligned = w->waiting == TV_PTX_ALL_LANES;
    for (uint32_t lane = 1; is_aligned && lane < TV_WARP; lane++)
        is_aligned = w->pc[lane] == w->pc[0];
    return is_aligned;
}

void tv_ptx_release(tv_ptx_warp *w, tv_ptx_lanes lanes)
{
    TV_PTX_EACH_LANE (lane, lanes)
        w->pc[lane]++;
    w->waiting &= ~lanes;
    w->diverged &= lanes != w->live;
}

static tv_ptx_lanes member_mask(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, lane);
    return (tv_ptx_lanes)tv_ptx_require_defined(
        m, tv_ptx_operand_register(w, s, s->operand_count - 1), lane, "member mask");
}

tv_ptx_lanes tv_ptx_members(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, lane);
    tv_ptx_lanes mask = member_mask(m, w, lane);
    if (!(mask >> lane & 1))
        tv_ptx_stop(m, TV_NO_FAULT, "is run by thread %u, which its member mask 0x%08x leaves out",
                    tv_ptx_thread(w, lane), mask);
    if (mask & w->live & ~w->waiting)
        return 0;
    TV_PTX_EACH_LANE (other, mask & w->live) {
        const tv_ptx_step *theirs = tv_ptx_step_of(m, w, other);
        if (theirs->synchronize != s->synchronize || theirs->form.mode != s->form.mode ||
            member_mask(m, w, other) != mask)
            return 0;
    }
    return tv_ptx_stopped(m) ? 0 : mask & w->live;
}
