/* The rules on elements: each is copied once, to its own coordinate, and no other is touched. */
#include "base/arithmetic.h"
#include "sim/plans/tiled_copy.h"
#include "verify/plans/examples.h"
#include "verify/plans/messages.h"

/* A side in registers misses the same elements as the other side, so they are reported once: on the
 * side in memory, which has offsets to show, or else on src. */
static bool is_reported_on_other_side(const tv_check *check, const tv_simulated_side *s)
{
    const tv_simulation *sim = check->simulation;
    const tv_simulated_side *other = s == &sim->src ? &sim->dst : &sim->src;
    return !s->side->offsets && other->coverage.missed && (other->side->offsets || s == &sim->dst);
}

static void check_missed(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    const tv_coverage *c = &s->coverage;
    if (!c->missed || is_reported_on_other_side(check, s))
        return;
    tv_finding *f =
        tv_refute_side(check, s, "no thread %s %" PRId64 " of the %" PRId64 " %ss of %s",
                       tv_verb_of(s), c->missed, c->wanted, tv_unit_of(s->side), s->name);
    const char *coordinate = tv_coordinate_text(cx, s->side, c->missed_index);
    tv_add_text(cx, &f->witness, "coordinate", coordinate);
    if (s->side->offsets) {
        int64_t offset = s->side->wanted[c->missed_index];
        tv_note(cx, f, "the first is %s %s at offset %" PRId64, tv_unit_of(s->side), coordinate,
                offset);
        tv_add_number(cx, &f->witness, "offset", offset);
    } else {
        tv_note(cx, f, "the first is element %s", coordinate);
    }
    if (check->simulation->plan->why_missed)
        tv_note(cx, f, "%s", check->simulation->plan->why_missed);
}

static void witness_writers(tv_ctx *cx, tv_finding *f, const tv_side *side, int64_t first_slot,
                            int64_t slot)
{
    tv_witness_value(cx, f, side, slot);
    tv_add_number(cx, &f->witness, "first_thread", first_slot / tv_values_per_thread(side));
    tv_add_number(cx, &f->witness, "first_value", first_slot % tv_values_per_thread(side));
}

static void refute_race(tv_check *check, const tv_simulated_side *s, tv_race race)
{
    tv_ctx *cx = check->cx;
    const tv_side *side = s->side;
    tv_finding *f = tv_refute_side(
        check, s, "two threads write byte %" PRId64 " of dst, and one may undo the other",
        race.byte);
    tv_note(cx, f, "%s writes %s, and %s writes %s", tv_slot_text(cx, side, race.first_slot),
            tv_element_text(cx, side, race.first_slot), tv_slot_text(cx, side, race.slot),
            tv_element_text(cx, side, race.slot));
    tv_note(cx, f, "to store %d bits, a thread loads their byte and writes all of it back",
            side->element_bits);
    witness_writers(cx, f, side, race.first_slot, race.slot);
}

static void check_duplicate_write(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_simulated_side *s = &check->simulation->dst;
    const tv_side *side = s->side;
    const tv_coverage *c = &s->coverage;
    if (!c->duplicated && check->simulation->race.slot != TV_NONE)
        refute_race(check, s, check->simulation->race);
    if (!c->duplicated || !side->offsets)
        return;
    tv_finding *f = tv_refute_side(
        check, s, "%" PRId64 " of the %" PRId64 " elements of dst %s written more than once",
        c->duplicated, c->wanted, c->duplicated == 1 ? "is" : "are");
    tv_note(cx, f, "offset %" PRId64 " is written by %s, and again by %s",
            side->offsets[c->repeat_slot], tv_slot_text(cx, side, c->first_slot),
            tv_slot_text(cx, side, c->repeat_slot));
    int64_t first = tv_element_index(side, c->first_slot);
    int64_t again = tv_element_index(side, c->repeat_slot);
    if (side->layout && first >= 0 && again >= 0 && first != again &&
        side->wanted[first] == side->wanted[again])
        tv_note(cx, f, "the layout of dst gives elements %s and %s that one offset",
                tv_coordinate_text(cx, side, first), tv_coordinate_text(cx, side, again));
    witness_writers(cx, f, side, c->first_slot, c->repeat_slot);
}

/* A guard tests only the first element of a vector, so the other elements may lie past the edge. */
static bool straddles_edge(const tv_side *side, int64_t slot)
{
    if (!side->coordinates || slot % side->width == 0)
        return false;
    int64_t head = side->coordinates[slot - slot % side->width], index = side->coordinates[slot];
    return head >= 0 && tv_is_offset(side->wanted[head]) &&
           (index < 0 || !tv_is_offset(side->wanted[index]));
}

/* Notes why a tiled copy overruns its tensor: spare threads, or a mode that is not whole tiles. */
static void explain_overrun(tv_ctx *cx, tv_finding *f, const tv_copy *copy, const tv_side *side,
                            int64_t slot)
{
    int64_t tiled_threads = tv_mode_count(cx, copy->tiled->layout_tv, 0);
    if (slot / tv_values_per_thread(side) >= tiled_threads) {
        tv_note(cx, f, "the tiled copy has %" PRId64 " threads, but %" PRId64 " are launched",
                tiled_threads, copy->threads);
        return;
    }
    const tv_tuple *tile = tv_tiler_shape(cx, copy->tiled->tiler);
    bool witnessed = false;
    for (size_t i = 0; i < tv_tuple_rank(tile) && i < tv_rank(side->layout); i++) {
        int64_t size = tv_mode_count(cx, side->layout, i);
        int64_t step = tv_product(cx, tv_tuple_at(cx, tile, i)).word;
        if (size % step == 0)
            continue;
        tv_note(cx, f, "mode %zu has size %" PRId64 ", but tiles of %" PRId64 " extend to %" PRId64,
                i, size, step, tv_round_up(size, step));
        if (!witnessed)
            tv_add_number(cx, &f->witness, "mode", (int64_t)i);
        witnessed = true;
    }
}

/* Notes where an element of a tile lies in the tensor that the tile was cut from. */
static void explain_edge(tv_ctx *cx, tv_finding *f, const tv_simulated_side *s,
                         const tv_tensor *tile, int64_t index)
{
    const tv_tensor *at = tile->coordinates;
    const char *shape = tv_tuple_text(cx, tv_product_each(cx, tv_shape(cx, tile->whole->layout)));
    if (tv_int_has(at->offset, TV_UNKNOWN_INT) || tv_layout_holds(at->layout, TV_UNKNOWN_INT)) {
        tv_note(cx, f, "%s is a tile of a tensor of shape %s, and may lie at its edge", s->name,
                shape);
        return;
    }
    const char *place = tv_tuple_text(cx, tv_tensor_at(cx, at, tv_tuple_int64(cx, index)));
    tv_note(cx, f, "%s is a tile of a tensor of shape %s, in which that element is %s", s->name,
            shape, place);
    tv_add_text(cx, &f->witness, "whole_coordinate", place);
}

static void check_out_of_bounds(tv_check *check, const tv_simulated_side *s)
{
    tv_ctx *cx = check->cx;
    const tv_coverage *c = &s->coverage;
    if (!c->out_of_bounds)
        return;
    tv_finding *f =
        tv_refute_side(check, s, "it %s %" PRId64 " %s%s outside %s", tv_verb_of(s),
                       c->out_of_bounds, tv_unit_of(s->side), tv_plural(c->out_of_bounds), s->name);
    tv_note(cx, f, "%s %s %s", tv_slot_text(cx, s->side, c->out_of_bounds_slot), tv_verb_of(s),
            tv_element_text(cx, s->side, c->out_of_bounds_slot));
    if (straddles_edge(s->side, c->out_of_bounds_slot))
        tv_note(cx, f, "its vector of %" PRId64 " starts inside, at %s, and crosses the edge",
                s->side->width,
                tv_element_text(cx, s->side,
                                c->out_of_bounds_slot - c->out_of_bounds_slot % s->side->width));
    tv_witness_value(cx, f, s->side, c->out_of_bounds_slot);
    const tv_copy *copy = tv_copy_of(check->result->of_plan.spec);
    int64_t index = tv_element_index(s->side, c->out_of_bounds_slot);
    if (copy && s->side->layout && index < 0)
        explain_overrun(cx, f, copy, s->side, c->out_of_bounds_slot);
    else if (copy && copy->tensors[s->end].coordinates)
        explain_edge(cx, f, s, &copy->tensors[s->end], index);
    if (check->simulation->plan->why_overrun)
        tv_note(cx, f, "%s", check->simulation->plan->why_overrun);
}

static void refute_wrong_element(tv_check *check, const tv_simulation *sim)
{
    tv_ctx *cx = check->cx;
    const tv_side *src = sim->src.side, *dst = sim->dst.side;
    int64_t to = sim->arrivals.wrong_slot, from = sim->source_slots[to];
    tv_finding *f = tv_refute_side(
        check, &sim->dst, "%" PRId64 " of %" PRId64 " elements arrive at another coordinate",
        sim->arrivals.wrong, sim->arrivals.count);
    const char *instruction =
        src->instruction.family ? tv_instruction_text(cx, src->instruction) : "its op";
    const char *got = from < 0 ? "pieces of several elements"
                               : tv_format(cx, "%s of src (%s)", tv_element_text(cx, src, from),
                                           tv_slot_text(cx, src, from));
    tv_note(cx, f, "%s should hold %s, but %s gives it %s", tv_slot_text(cx, dst, to),
            tv_element_text(cx, dst, to), instruction, got);
    const tv_copy *copy = tv_copy_of(sim->plan->spec);
    if (copy && tv_moves_blocks(copy))
        tv_note(cx, f,
                "a kernel that takes only the blocks' origins from this tiling, and orders its "
                "registers by BlockShape, is not affected");
    tv_witness_value(cx, f, dst, to);
    if (tv_element_index(src, from) >= 0)
        tv_add_text(cx, &f->witness, "arrives",
                    tv_coordinate_text(cx, src, src->coordinates[from]));
}

static void check_wrong_element(tv_check *check)
{
    const tv_simulation *sim = check->simulation;
    const tv_plan *plan = sim->plan;
    if (!plan->paired || !plan->src.present || !plan->dst.present ||
        !tv_are_legal(&sim->src.vectors) || !tv_are_legal(&sim->dst.vectors))
        return;
    if (!sim->source_slots)
        tv_leave_undecided(check, "no model fits its instruction, so it was not run");
    else if (!plan->src.coordinates && !plan->dst.coordinates)
        tv_leave_undecided(check, "its accesses name no coordinates");
    else
        check->result->evidence[TV_BY_MODEL] = true;
    if (sim->source_slots && sim->arrivals.wrong)
        refute_wrong_element(check, sim);
}

static bool is_idle_on(const tv_side *side, int64_t thread)
{
    for (int64_t step = 0; side->present && side->offsets && step < side->steps; step++)
        if (side->offsets[tv_slot(side, thread, step)] != TV_NO_ACCESS)
            return false;
    return !side->present || !tv_is_ignored(side, thread);
}

static void check_idle_threads(tv_check *check)
{
    const tv_plan *plan = check->simulation->plan;
    if (!plan->src.offsets && !plan->dst.offsets)
        return;
    int64_t idle = 0, first = 0;
    for (int64_t thread = plan->threads; thread-- > 0;) {
        if (is_idle_on(&plan->src, thread) && is_idle_on(&plan->dst, thread)) {
            idle++;
            first = thread;
        }
    }
    if (!idle)
        return;
    tv_finding *f = tv_refute(check, TV_NOWHERE, "%" PRId64 " of %" PRId64 " threads copy nothing",
                              idle, plan->threads);
    tv_note(check->cx, f, "the first is thread %" PRId64, first);
    tv_add_number(check->cx, &f->witness, "thread", first);
}

#define COOP_LOAD(waves)                                                                   \
    "coop_load(block_dim=64, block_k=8, matrix_layout=col_ortho, data_layout=col_major,\n" \
    "          vector_width=1, max_vector_width=1, wave_count=" #waves ")"

const tv_rule tv_element_rules[] = {
    {TV_RULE_MISSED, TV_ERROR, "missed", "a wanted element is never read or never written",
     "The destination keeps what it held before. Too few threads are the usual cause.",
     TV_EXAMPLE_ROWS("src=gmem((16,64):(64,1)), threads=64"),
     TV_EXAMPLE_ROWS("src=gmem((16,64):(64,1)), threads=128"),
     .check[TV_KIND_PLAN] = tv_check_each_side, .check_side = check_missed},
    {TV_RULE_DUPLICATE_WRITE, TV_ERROR, "duplicate-write",
     "an element of memory is written more than once",
     "Nothing orders the writes of two threads, and one thread's second write loses its first. "
     "Two threads that store single elements of less than a byte must not share that byte. "
     "Repeated reads are only counted, and so are copies of one element in several threads' "
     "registers. Writes along a mode that both tensors broadcast do not count, nor do those of two "
     "K tiles to one stage of a buffer.",
     TV_EXAMPLE_ROWS("dst=smem((16,64):(32,1))"), TV_EXAMPLE_ROWS("dst=smem((16,64):(64,1))"),
     .check[TV_KIND_PLAN] = check_duplicate_write},
    {TV_RULE_OUT_OF_BOUNDS, TV_ERROR, "out-of-bounds",
     "an access touches an address that is not in the tensor",
     "CuTe checks no bounds: spare threads and a tiler larger than the tensor run past its end, "
     "and so does a `local_tile` at a ragged edge. A guard tests the first element of each vector, "
     "so a ragged edge must fall between vectors. "
     "Under `--emulate` it also fires for an op that goes outside its operand or a variable.",
     TV_EXAMPLE_ROWS("src=gmem((16,64):(64,1), extent=(10,60))"),
     TV_EXAMPLE_ROWS("src=gmem((16,64):(64,1), extent=(10,48))"),
     .check[TV_KIND_PLAN] = tv_check_each_side, .check_side = check_out_of_bounds,
     .check[TV_KIND_COPY] = tv_check_fault, .fault = TV_FAULT_BOUNDS},
    {TV_RULE_WRONG_ELEMENT, TV_ERROR, "wrong-element", "an element arrives at another coordinate",
     "The partition comes from the trait, but the elements are moved by a model of the "
     "instruction. The two disagree if the trait is wrong, or if the instruction splits elements "
     "of this type. A copy whose instruction has no model is undecided. In a chain it also fires "
     "where each copy is right, but two steps disagree on where an element lies.",
     TV_EXAMPLE_LDMATRIX("copy_trait(SM75_U32x4_LDSM_N.SrcLayout,\n"
                         "         SM75_U32x4_LDSM_N.DstLayout, instruction=\"ldmatrix.x4.trans\")",
                         "src=smem((16,16):(24,1))"),
     TV_EXAMPLE_LDMATRIX("SM75_U32x4_LDSM_N", "src=smem((16,16):(24,1))"),
     .check[TV_KIND_PLAN] = check_wrong_element},
    {TV_RULE_IDLE_THREADS, TV_WARNING, "idle-threads", "some threads have no access to make",
     "The copy is right, but slower than its thread count suggests. A thread whose accesses are "
     "guarded off at an edge is not idle.",
     COOP_LOAD(3), COOP_LOAD(4), .check[TV_KIND_PLAN] = check_idle_threads},
    {0},
};
