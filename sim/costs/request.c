#include "sim/costs/request.h"

#include "base/arithmetic.h"
#include "sim/models/model.h"

#define MAX_BIT_ADDRESS ((int64_t)1 << 62)

bool tv_is_costed(const tv_plan *plan, const tv_side *side)
{
    return plan->target->banks && tv_has_vectors(side) && side->space != TV_ANY_SPACE;
}

tv_requests tv_requests_of(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    int64_t bytes = tv_operand_align(side);
    if (side->space == TV_SHARED && bytes > 16)
        bytes = 16;
    int64_t lanes = plan->target->lanes, warps = tv_ceil_div(plan->threads, lanes);
    int64_t parts = tv_operand_bytes(side) / bytes;
    int64_t elements = bytes * 8 / side->element_bits + 2; /* the most that one part can overlap */
    tv_byte_range *ranges = tv_alloc_raw(cx, (size_t)(lanes * elements) * sizeof *ranges);
    bool may_merge = side == &plan->src && tv_model_of(side->instruction)->merges_phases;
    return (tv_requests){
        .request = {plan->target, may_merge, (int)bytes, ranges},
        .cx = cx,
        .side = side,
        .threads = plan->threads,
        .parts = parts,
        .end = ranges ? warps * side->steps * parts : 0,
    };
}

/* Adds the bits [from, to) of the operand whose elements are at `offsets`. */
static bool add_lane(tv_warp_request *r, int lane, const int64_t *offsets, int64_t bits,
                     int64_t from, int64_t to)
{
    for (int64_t e = from ? from / bits : 0; e * bits < to;) {
        int64_t first = e++, start;
        while (e * bits < to && (uint64_t)offsets[e] - (uint64_t)offsets[e - 1] == 1)
            e++;
        if (!tv_is_offset(offsets[first]))
            continue;
        if (__builtin_mul_overflow(offsets[first], bits, &start) || start > MAX_BIT_ADDRESS ||
            start < -MAX_BIT_ADDRESS)
            return false;
        int64_t end = start + (e * bits < to ? e * bits : to) - first * bits;
        start += from > first * bits ? from - first * bits : 0;
        r->ranges[r->count++] =
            (tv_byte_range){start >> 3, (int32_t)(((end + 7) >> 3) - (start >> 3)), lane};
    }
    return true;
}

static bool gather_lanes(tv_requests *all, int64_t part)
{
    const tv_side *side = all->side;
    tv_warp_request *r = &all->request;
    int64_t bits = side->element_bits, from = part * r->bytes * 8;
    int64_t to = part == all->parts - 1 ? side->width * bits : from + (int64_t)r->bytes * 8;
    int lanes = r->target->lanes;
    int64_t thread = r->warp * lanes;
    r->count = 0;
    for (int lane = 0; lane < lanes && thread < all->threads; lane++, thread++) {
        const int64_t *offsets = side->offsets + tv_slot(side, thread, r->step);
        if (!tv_is_ignored(side, thread) && !add_lane(r, lane, offsets, bits, from, to))
            return tv_exceed(all->cx, "an address is past the limit of 2^59 bytes") != NULL;
    }
    return true;
}

bool tv_next_request(tv_requests *all)
{
    while (all->next < all->end) {
        int64_t instruction = all->next / all->parts, part = all->next++ % all->parts;
        all->request.warp = instruction / all->side->steps;
        all->request.step = instruction % all->side->steps;
        if (!gather_lanes(all, part))
            return false;
        if (all->request.count)
            return true;
    }
    return false;
}
