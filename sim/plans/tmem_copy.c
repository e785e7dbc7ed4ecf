/* tcgen05.ld and tcgen05.st. The partition says which element each register is meant to hold, and
 * which address each warp passes. The model says which cell the register then goes with. */
#include "sim/plans/tmem_copy.h"

#include "base/arithmetic.h"
#include "sim/models/model.h"
#include "sim/plans/slots.h"
#include "traits/tiled/partition.h"
#include "traits/tmem/tmem.h"

#include <inttypes.h>

enum { WARPS = TV_TMEM_LANES / TV_WARP };

bool tv_uses_tensor_memory(const tv_copy *copy)
{
    return tv_tensor_space(&copy->src) == TV_TENSOR_MEMORY ||
           tv_tensor_space(&copy->dst) == TV_TENSOR_MEMORY ||
           tv_uses_space(tv_atom_instruction(copy->tiled->atom), TV_TENSOR_MEMORY);
}

tv_plan *tv_refused_tmem_plan(tv_ctx *cx, tv_plan_error_code code, const char *message)
{
    tv_plan *plan = TV_MAKE(cx, tv_plan, .target = &tv_nvidia);
    if (plan)
        tv_add_plan_error(cx, plan, code, "%s", message);
    return plan;
}

void tv_check_columns(tv_ctx *cx, tv_plan *plan, const tv_side *side)
{
    tv_tmem_cells tensor =
        tv_tmem_cells_of(cx, side->wanted, side->rows * side->columns, side->element_bits);
    int64_t allocated = tv_tmem_allocation(tensor.columns);
    if (tensor.overrun)
        tv_add_plan_error(cx, plan, TV_PLAN_OUT_OF_BOUNDS, "%s", tensor.overrun);
    else
        tv_remark(cx, plan,
                  "the tensor ends at column %" PRId64 " of tensor memory, so %" PRId64
                  " columns must be allocated",
                  tensor.columns - 1, allocated);
    tv_add_unchecked(cx, plan, "no hardware has confirmed the models of tensor memory");
}

const char *tv_tmem_address_error(tv_ctx *cx, int64_t offset, int bits)
{
    if (offset * bits % TV_CELL_BITS == 0)
        return NULL;
    return tv_format(
        cx,
        "an address names a whole cell of 32 bits, but one instruction starts inside that at %s",
        tv_tmem_place_text(cx, offset, bits));
}

/* For each value of each lane, its offset from the address. NULL, with no error, if the instruction
 * does not move these elements whole. */
static const int64_t *model_offsets(tv_ctx *cx, tv_instruction instruction, int bits, int64_t width)
{
    const tv_placement *placement = tv_model_placement(cx, instruction);
    const tv_placed_operand *registers =
        placement ? &placement->operands[tv_located_end(placement)] : NULL;
    if (!registers || registers->bits != width * bits)
        return NULL;
    int64_t *offsets = TV_ARRAY(cx, int64_t, (size_t)(TV_WARP * width));
    for (int32_t i = 0; offsets && i < TV_WARP * width; i++) {
        int64_t first = tv_location(registers, i * bits);
        for (int32_t bit = 0; bit < bits; bit += registers->unit)
            if (first % bits || tv_location(registers, i * bits + bit) != first + bit)
                return NULL;
        offsets[i] = first / bits;
    }
    return offsets;
}

/* CuTe asserts that each instruction's values lie as its ValID says. */
static const char *layout_error(tv_ctx *cx, const tv_copy *copy, const tv_partitioned_tensor *part)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    if (!atom->trait->copy.val_id.layout)
        return NULL;
    tv_end end = tv_memory_end(copy);
    const tv_layout *typed =
        tv_tidfrg(cx, copy->tiled, end, tv_inner(cx, copy->tensors[end].layout));
    if (tv_layout_holds(tv_mode_at(cx, tv_mode_at(cx, typed, 1), 0), TV_RUNTIME_INT))
        return tv_format(
            cx,
            "CuTe compares the layout of an instruction's elements at compile time, so "
            "it must be static, but the tensor is %s",
            tv_layout_typed_text(cx, copy->tensors[end].layout));
    const tv_layout *values = tv_mode_at(cx, tv_inner(cx, part->offsets), 1);
    const tv_layout *has = tv_coalesce(cx, tv_mode_at(cx, tv_mode_at(cx, values, 0), 0));
    const tv_layout *needs = tv_atom_offsets(cx, atom);
    if (tv_failed(cx) || tv_layout_equal(has, needs))
        return NULL;
    return tv_format(cx,
                     "the op moves the elements at %s from its address, but the tiling gives it "
                     "those at %s (CuTe: \"Expected ... the specific TMEM layout required by "
                     "CopyOp\"); build the copy with make_tmem_copy from this tensor%s",
                     tv_layout_text(cx, needs), tv_layout_text(cx, has),
                     tv_tmem_op_advice(cx, atom, tv_inner(cx, part->tensor)));
}

/* The address that each thread passes in each step is starts[thread] + steps[step]. */
static tv_access_coordinates addresses_of(tv_ctx *cx, const tv_partition *p, tv_end end)
{
    const tv_layout *all = p->ends[end].offsets, *plain = tv_inner(cx, all);
    const tv_layout *values = tv_mode_at(cx, plain, 1);
    const tv_layout *steps =
        TV_LAYOUT(cx, tv_mode_at(cx, tv_mode_at(cx, values, 0), 1), tv_mode_at(cx, values, 1));
    const int64_t *from_base = tv_first_values(cx, tv_mode_at(cx, plain, 0), p->threads);
    int64_t *starts = tv_plan_offsets(cx, p->threads, 1, 1);
    for (int64_t thread = 0; starts && thread < p->threads; thread++)
        starts[thread] = from_base[thread] + (all->outer ? all->outer->offset.word : 0);
    return (tv_access_coordinates){starts, tv_first_values(cx, steps, p->steps)};
}

static const char *address_error(tv_ctx *cx, const tv_partition *p, tv_access_coordinates addresses)
{
    const char *why = NULL;
    for (int64_t thread = 0; thread < p->threads && !why; thread++) {
        if (addresses.starts[thread] != addresses.starts[thread - thread % TV_WARP])
            return tv_format(cx,
                             "the threads of a warp must pass one address, but thread %" PRId64
                             " has its own",
                             thread);
        for (int64_t step = 0; thread % TV_WARP == 0 && step < p->steps && !why; step++)
            why = tv_tmem_address_error(cx, addresses.starts[thread] + addresses.steps[step],
                                        p->of.copy.tiled->atom->bits);
    }
    return why;
}

/* A slot keeps the coordinate that it was meant to have if that element lies at its offset. */
static void place(tv_ctx *cx, const tv_plan *plan, tv_side *side, tv_access_coordinates addresses,
                  const int64_t *model)
{
    tv_tmem_cells cells =
        tv_tmem_cells_of(cx, side->wanted, side->rows * side->columns, side->element_bits);
    int64_t per_thread = side->steps * side->width, slots = plan->threads * per_thread;
    int64_t *offsets = tv_plan_offsets(cx, slots, 1, 1);
    int32_t *coordinates = tv_duplicate(cx, side->coordinates, (size_t)slots * sizeof *coordinates);
    for (int64_t slot = 0; coordinates && slot < slots; slot++) {
        int64_t thread = slot / per_thread, value = slot % per_thread;
        offsets[slot] = addresses.starts[thread] + addresses.steps[value / side->width] +
                        model[thread % TV_WARP * side->width + value % side->width];
        if (offsets[slot] != side->offsets[slot])
            coordinates[slot] = tv_tmem_index_at(&cells, offsets[slot]);
    }
    side->offsets = offsets;
    side->coordinates = coordinates;
}

/* Warp w of a warpgroup reaches only lanes 32 w to 32 w + 31. */
static void check_lanes(tv_ctx *cx, tv_plan *plan, const tv_side *side)
{
    int64_t per_warp = TV_WARP * side->steps * side->width;
    int64_t stride = TV_WARP * tv_lane_stride(side->element_bits);
    for (int64_t slot = 0; slot < plan->threads / TV_WARP * per_warp; slot++) {
        int64_t warp = slot / per_warp, first = warp % WARPS * TV_WARP;
        if (side->offsets[slot] >= 0 && side->offsets[slot] / stride == warp % WARPS)
            continue;
        tv_add_plan_error(cx, plan, TV_PLAN_OUT_OF_BOUNDS,
                          "warp %" PRId64 " reaches only lanes %" PRId64 " to %" PRId64
                          " of tensor memory, but thread %" PRId64 " accesses %s%s",
                          warp, first, first + TV_WARP - 1, slot / (side->steps * side->width),
                          tv_tmem_place_text(cx, side->offsets[slot], side->element_bits),
                          warp >= WARPS ? "; slice the copy by threadIdx.x % 128" : "");
        return;
    }
}

/* The trait gives every thread of a warp the whole block. In the plan each has the elements of its
 * registers, so the tensor is partitioned as they are. */
static tv_partition with_registers_values(tv_ctx *cx, const tv_partition *p, tv_end end)
{
    tv_partition own = *p;
    own.ends[end] = p->ends[!end];
    own.ends[end].tensor = p->ends[end].tensor;
    own.ends[end].offsets = tv_partition_tv(cx, p->of.copy.tiled, !end, p->ends[end].tensor);
    return own;
}

static tv_plan *lower_warps(tv_ctx *cx, const tv_copy *copy)
{
    tv_partition p = tv_partition_copy(cx, copy);
    if (p.compile_error || tv_failed(cx))
        return tv_lower_partition(cx, &p);
    tv_end end = tv_memory_end(copy);
    const tv_copy_atom *atom = copy->tiled->atom;
    const int64_t *model = model_offsets(cx, p.instruction, atom->bits, p.ends[!end].width);
    const char *why =
        model ? layout_error(cx, copy, &p.ends[end])
              : tv_format(cx, "%s does not move whole %d-bit elements as its trait counts them",
                          tv_instruction_text(cx, p.instruction), atom->bits);
    if (why)
        return tv_refused_tmem_plan(cx, TV_PLAN_ATOM_FIT, why);
    tv_partition own = with_registers_values(cx, &p, end);
    tv_plan *plan = tv_failed(cx) ? NULL : tv_lower_partition(cx, &own);
    if (!plan || !plan->sides[end].present)
        return plan;
    tv_access_coordinates addresses = addresses_of(cx, &p, end);
    if (!addresses.starts || !addresses.steps)
        return NULL;
    why = address_error(cx, &p, addresses);
    if (why)
        return tv_refused_tmem_plan(cx, TV_PLAN_ATOM_FIT, why);
    tv_side *side = &plan->sides[end];
    side->distinct = NULL;
    place(cx, plan, side, addresses, model);
    if (tv_failed(cx))
        return NULL;
    check_lanes(cx, plan, side);
    tv_check_columns(cx, plan, side);
    return plan;
}

static void refuse_unsupported(tv_ctx *cx, const tv_copy *copy)
{
    if (tv_is_guarded(copy))
        tv_fail(cx, "a predicate or an extent on a copy of tensor memory is not supported; a warp "
                    "issues it as a whole");
    for (const tv_tensor *t = copy->tensors; t < copy->tensors + 2; t++) {
        if (t->layout)
            tv_require_integers(cx, t->layout, "a copy of tensor memory");
        if (t->layout && t->space == TV_TENSOR_MEMORY && t->layout->outer &&
            t->layout->outer->swizzle.bits)
            tv_fail(cx, "a tensor in tensor memory has no swizzle");
    }
}

tv_plan *tv_lower_tmem_copy(tv_ctx *cx, const tv_copy *copy)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    tv_instruction instruction = tv_atom_instruction(atom);
    refuse_unsupported(cx, copy);
    if (copy->tiled->compile_error)
        return tv_refused_tmem_plan(cx, TV_PLAN_ATOM_FIT, copy->tiled->compile_error);
    if (!instruction.family && !tv_vector_limit(atom))
        return tv_refused_tmem_plan(cx, TV_PLAN_UNDECIDED,
                                    "the atom's instruction is not known, so no model says which "
                                    "cells of tensor memory it reaches");
    if (!tv_uses_space(instruction, TV_TENSOR_MEMORY))
        return tv_refused_tmem_plan(
            cx, TV_PLAN_ATOM_FIT,
            "only tcgen05.ld, tcgen05.st and tcgen05.cp reach tensor memory; "
            "build the copy with make_tmem_copy or make_utccp_copy");
    if (!tv_is_power_of_two(atom->bits))
        tv_fail(cx, "tensor memory has no addresses for %d-bit elements", atom->bits);
    if (tv_failed(cx))
        return NULL;
    return tv_uses_space(instruction, TV_SHARED) ? tv_lower_utccp_copy(cx, copy)
                                                 : lower_warps(cx, copy);
}
