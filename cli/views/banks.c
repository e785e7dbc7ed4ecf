/* Finds the phases in which shared memory serves a grid's slots, by the cost model. */
#include "cli/views/picture.h"

#include "base/arithmetic.h"
#include "sim/costs/banks.h"

static int64_t word_of(const tv_target *target, const tv_grid *grid, int32_t slot)
{
    return (int64_t)((uint64_t)grid->offset[slot] * (uint64_t)grid->bits) >>
           __builtin_ctz(8U * (unsigned)target->bank_bytes);
}

static void add_phase(tv_ctx *cx, tv_grid *grid, const tv_requests *requests, tv_phase phase)
{
    const tv_target *target = requests->request.target;
    int32_t base = (int32_t)requests->request.warp * target->lanes;
    tv_grid_phase grid_phase = {
        (int32_t)requests->request.step, base + __builtin_ctzll(phase.lanes),
        base + TV_MAX_LANES - 1 - __builtin_clzll(phase.lanes), phase.wavefronts};
    /* The values of each lane that the request covers. */
    int64_t each = tv_ceil_div(grid->width, requests->parts), step = requests->request.step;
    int64_t first = step * grid->width + (requests->next - 1) % requests->parts * each;
    int64_t end = tv_min(first + each, (step + 1) * grid->width);
    int64_t words[TV_MAX_BANKS];
    bool used[TV_MAX_BANKS] = {0}, conflicted[TV_MAX_BANKS] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t thread = grid_phase.first_thread; thread <= grid_phase.last_thread; thread++) {
            for (int64_t value = first; value < end; value++) {
                int32_t slot = thread * grid->values + (int32_t)value;
                if (!(phase.lanes >> (thread - base) & 1) || !tv_is_offset(grid->offset[slot]))
                    continue;
                int64_t word = word_of(target, grid, slot), bank = word & (target->banks - 1);
                conflicted[bank] |= used[bank] && words[bank] != word;
                used[bank] = true;
                words[bank] = word;
                grid->phase[slot] = (int32_t)grid->phases.count;
                grid->conflicts[slot] = conflicted[bank]; /* complete in the second pass */
            }
        }
    }
    TV_PUSH(cx, &grid->phases, grid_phase);
}

void tv_find_phases(tv_ctx *cx, tv_grid *grid, const tv_plan *plan, const tv_side *side)
{
    if (side->space != TV_SHARED || !tv_is_costed(plan, side))
        return;
    size_t slots = (size_t)tv_grid_slots(grid);
    int32_t *phase = TV_ARRAY(cx, int32_t, slots);
    grid->conflicts = TV_ARRAY(cx, bool, slots);
    if (!phase || !grid->conflicts)
        return;
    grid->phase = memset(phase, 0xFF, slots * sizeof *phase);
    for (tv_requests requests = tv_requests_of(cx, plan, side); tv_next_request(&requests);) {
        tv_phases phases = tv_phases_of(&requests.request);
        for (int i = 0; i < phases.count; i++)
            add_phase(cx, grid, &requests, phases.at[i]);
    }
}

void tv_assume_packed_rows(tv_ctx *cx, tv_picture *picture)
{
    for (size_t i = 0; i < picture->grids.count; i++) {
        tv_grid *grid = picture->grids.at[i];
        if (grid->space != TV_SHARED || grid->offset || !grid->is_atom)
            continue;
        int64_t *offsets = TV_ARRAY(cx, int64_t, (size_t)tv_grid_slots(grid));
        if (!offsets)
            return;
        for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++)
            offsets[slot] = grid->element[slot] == TV_NONE ? TV_NO_ACCESS : grid->element[slot];
        grid->offset = offsets;
        tv_plan plan = {.threads = grid->threads, .target = &TV_BANK_TARGET};
        tv_side side = {.present = true,
                        .space = TV_SHARED,
                        .element_bits = grid->bits,
                        .instruction = grid->instruction,
                        .ignored =
                            tv_ignored_threads(cx, grid->instruction, grid->end, grid->threads),
                        .steps = 1,
                        .width = grid->width,
                        .offsets = offsets};
        tv_find_phases(cx, grid, &plan, &side);
        TV_PUSH(cx, &picture->notes,
                "These banks assume packed rows; for your own layout, show a copy(...) with "
                "smem(LAYOUT).");
    }
}
