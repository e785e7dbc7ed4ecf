/* shfl.sync, vote.sync and activemask. The lanes of a member mask may synchronize from different
 * places in the kernel, so each has its own step. None of these orders memory. */
#include "sim/ptx/decode.h"
#include "sim/ptx/machine.h"

static tv_ptx_value operand_of(const tv_ptx_machine *m, const tv_ptx_warp *w, uint32_t lane,
                               int operand)
{
    const tv_ptx_step *s = tv_ptx_step_of(m, w, lane);
    tv_ptx_value value = tv_ptx_get(m, tv_ptx_operand_register(w, s, operand), lane);
    value.bits ^= s->operands[operand].kind == TV_PTX_NEGATED;
    return value;
}

enum { UP = 1, DOWN, BUTTERFLY, INDEX };

/* The lane to read from, or -1 if that is out of range. */
static int source_lane(int mode, int lane, uint64_t b, uint64_t c)
{
    int distance = (int)(b & 31), clamp = (int)(c & 31), segment = (int)(c >> 8 & 31);
    int first = lane & segment, bound = first | (clamp & ~segment);
    int source = mode == UP          ? lane - distance
                 : mode == DOWN      ? lane + distance
                 : mode == BUTTERFLY ? lane ^ distance
                                     : first | (distance & ~segment);
    return (mode == UP ? source >= bound : source <= bound) ? source : -1;
}

static tv_ptx_lanes shuffle(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    tv_ptx_lanes members = tv_ptx_members(m, w, first);
    tv_ptx_value sources[TV_WARP];
    TV_PTX_EACH_LANE (lane, members)
        sources[lane] = operand_of(m, w, lane, 1);
    TV_PTX_EACH_LANE (lane, members) {
        const tv_ptx_step *s = tv_ptx_step_of(m, w, lane);
        tv_ptx_value b = operand_of(m, w, lane, 2), c = operand_of(m, w, lane, 3);
        int source = source_lane(s->form.mode, (int)lane, b.bits, c.bits);
        uint32_t from = source < 0 ? lane : (uint32_t)source;
        tv_ptx_value in_range = {source >= 0},
                     got = {0, UINT64_MAX, tv_ptx_here(m, TV_PTX_ABSENT_LANE)};
        if (b.undefined & 31 || c.undefined)
            got = in_range = (tv_ptx_value){0, UINT64_MAX, c.undefined ? c.origin : b.origin};
        else if (members >> from & 1)
            got = sources[from];
        tv_ptx_set(tv_ptx_operand_register(w, s, 0), lane, got);
        if (s->operands[0].kind == TV_PTX_PAIR)
            tv_ptx_set(&w->registers[s->operands[0].at[1]], lane, in_range);
    }
    return members;
}

enum { ALL = 1, ANY, UNIFORM, BALLOT };

static tv_ptx_lanes vote(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t first)
{
    tv_ptx_lanes members = tv_ptx_members(m, w, first);
    tv_ptx_value votes = {0};
    TV_PTX_EACH_LANE (lane, members) {
        tv_ptx_value predicate = operand_of(m, w, lane, 1);
        votes.bits |= (predicate.bits & 1) << lane;
        votes.undefined |= (predicate.undefined & 1) << lane;
        votes.origin = predicate.undefined ? predicate.origin : votes.origin;
    }
    int mode = tv_ptx_step_of(m, w, first)->form.mode;
    bool all = votes.bits == members, any = votes.bits;
    if (mode != BALLOT)
        votes = (tv_ptx_value){mode == ALL   ? all
                               : mode == ANY ? any
                                             : all || !any,
                               votes.undefined != 0, votes.origin};
    TV_PTX_EACH_LANE (lane, members)
        tv_ptx_set(tv_ptx_operand_register(w, tv_ptx_step_of(m, w, lane), 0), lane, votes);
    return members;
}

/* Once lanes have diverged, the GPU chooses when they reconverge. */
static void active_mask(tv_ptx_machine *m, tv_ptx_warp *w, const tv_ptx_step *s, tv_ptx_lanes lanes)
{
    tv_ptx_value mask = {lanes, w->diverged ? UINT64_MAX : 0, tv_ptx_here(m, TV_PTX_UNSPECIFIED)};
    TV_PTX_EACH_LANE (lane, lanes)
        tv_ptx_set(tv_ptx_operand_register(w, s, 0), lane, mask);
}

bool tv_ptx_decode_exchange(tv_ptx_decoder *d)
{
    tv_ptx_step *s = d->step;
    if (tv_ptx_among(d->name, "activemask")) {
        s->run = active_mask;
        return tv_ptx_type(d, "b32") && tv_ptx_operands_are(d, "d");
    }
    if (!tv_ptx_among(d->name, "shfl vote") || !tv_ptx_qualifier(d, "sync"))
        return false;
    bool is_vote = tv_ptx_among(d->name, "vote");
    s->flow = TV_PTX_WAIT;
    s->synchronize = is_vote ? vote : shuffle;
    s->form.mode = tv_ptx_qualifier(d, is_vote ? "all any uni ballot" : "up down bfly idx");
    return s->form.mode && tv_ptx_type(d, is_vote && s->form.mode != BALLOT ? "pred" : "b32") &&
           tv_ptx_operands_are(d, is_vote ? "dnv" : "pvvvv");
}
