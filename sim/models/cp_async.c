/* cp.async keeps its bits in order. It passes through the L1 cache, so its cost depends on both of
 * its addresses. */
#include "traits/families/cp_async.h"

#include "sim/models/model.h"
#include "sim/plans/slots.h"

enum { LINE_BYTES = 128 };

/* The address of a thread's operand; TV_NO_ACCESS if it has none. */
static int64_t address_of(const tv_plan *plan, const tv_side *side, int64_t thread, int64_t step)
{
    int64_t offset =
        thread < plan->threads ? side->offsets[tv_slot(side, thread, step)] : TV_NO_ACCESS;
    return tv_is_offset(offset) ? (int64_t)((uint64_t)offset * (uint64_t)side->element_bits) / 8
                                : TV_NO_ACCESS;
}

/* Under XOR with its place in the phase, each lane's address must give the same number. */
static bool is_one_line(const tv_plan *plan, const tv_side *side, int64_t first, int64_t step)
{
    tv_cp_async c = TV_FIELDS(tv_cp_async, plan->dst.instruction);
    int bytes = c.bits / 8, on = 0;
    int64_t line = 0;
    for (int lane = 0; lane < LINE_BYTES / bytes; lane++) {
        int64_t address = address_of(plan, side, first + lane, step);
        if (address == TV_NO_ACCESS)
            continue;
        address ^= (int64_t)lane * bytes;
        if (on++ && address != line)
            return false;
        line = address;
    }
    return (side == &plan->dst || line % LINE_BYTES == 0) &&
           (!c.bypass_l1 || !on || on == LINE_BYTES / bytes);
}

/* Whether each phase reads one 128-byte line in order; and for .cg, reads all of it, and writes it
 * to one row of the banks, in order or swizzled. Then an H100 takes the wavefronts that the banks
 * demand. Otherwise it takes at least as many. */
static bool copies_whole_lines(const tv_plan *plan)
{
    const tv_side *src = &plan->src, *dst = &plan->dst;
    tv_cp_async c = TV_FIELDS(tv_cp_async, dst->instruction);
    if (!tv_in_memory(src) || !tv_in_memory(dst) || src->align < LINE_BYTES ||
        (c.bypass_l1 && dst->align < LINE_BYTES))
        return false;
    int lanes = LINE_BYTES * 8 / c.bits;
    for (int64_t first = 0; first < plan->threads; first += lanes)
        for (int64_t step = 0; step < src->steps; step++)
            if (!is_one_line(plan, src, first, step) ||
                (c.bypass_l1 && !is_one_line(plan, dst, first, step)))
                return false;
    return true;
}

const tv_model tv_cp_async_model = {&tv_cp_async_family, tv_placement_in_order,
                                    .has_exact_wavefronts = copies_whole_lines};
