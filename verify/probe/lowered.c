/* Runs a copy() that the reader has lowered to PTX. The kernel around it keeps its operands as a
 * compiled probe does: see kernels/device/cells.h. */
#include "verify/probe/lowered.h"

#include "kernels/device/cells.h"
#include "sim/models/model.h"
#include "verify/probe/emulation.h"

#include <stdio.h>

#define KERNEL "tvcheck_lowered"
#define MAX_OPERAND_BITS 8192

/* --- The kernel --- */

typedef struct {
    const char *name;    /* of the kernel's parameter */
    const char *address; /* the register that the lowered body uses */
    const char *shared;  /* the variable, named as the compiler would name it */
} operand_names;

static const operand_names names[] = {
    [TV_SOURCE] = {"in", TV_LOWERED_SOURCE, "tv9src_cells"},
    [TV_DESTINATION] = {"out", TV_LOWERED_DESTINATION, "tv9dst_cells"},
};

static void put_cell_copy(tv_text *out, const char *to, const char *from, int cell_bytes)
{
    for (int i = 0; i < cell_bytes; i += 16)
        tv_printf(out,
                  "ld.v2.b64 {%%tv_x, %%tv_y}, [%s + %d]; st.v2.b64 [%s + %d], {%%tv_x, %%tv_y};\n",
                  from, i, to, i);
}

static void put_opening(tv_text *out, const operand_names *n, tv_space space, int cell_bytes,
                        int threads)
{
    const char *cell = tv_format(out->cx, "%%tv_%s", n->name);
    tv_printf(out, ".reg .b64 %s, %s; ld.param.u64 %s, [%s]; mad.wide.u32 %s, %%tv_cell, %d, %s;\n",
              cell, n->address, cell, n->name, cell, cell_bytes, cell);
    if (space != TV_SHARED) {
        tv_printf(out, "mov.b64 %s, %s;\n", n->address, cell);
        return;
    }
    tv_printf(out,
              ".shared .align 128 .b8 %s[%d]; cvta.shared.u64 %s, %s; mad.wide.u32 %s, %%tid.x, "
              "%d, %s;\n",
              n->shared, threads * cell_bytes, n->address, n->shared, n->address, cell_bytes,
              n->address);
    put_cell_copy(out, n->address, cell, cell_bytes);
}

static const char *kernel_around(tv_ctx *cx, const char *body, const tv_probe *p)
{
    tv_text out = {.cx = cx};
    int dst_cell = TV_CELL_BYTES(p->dst_bits / 8);
    tv_put(&out, ".entry " KERNEL "(.param .u64 in, .param .u64 out) {\n"
                 ".reg .b32 %tv_cell; .reg .b64 %tv_x, %tv_y;\n"
                 "mad.lo.u32 %tv_cell, %ctaid.x, %ntid.x, %tid.x;\n");
    put_opening(&out, &names[TV_SOURCE], p->from, TV_CELL_BYTES(p->src_bits / 8), p->threads);
    put_opening(&out, &names[TV_DESTINATION], p->to, dst_cell, p->threads);
    tv_printf(&out, "bar.sync 0;\n{\n%s}\ncp.async.wait_all; bar.sync 0;\n", body);
    if (p->to == TV_SHARED)
        put_cell_copy(&out, "%tv_out", TV_LOWERED_DESTINATION, dst_cell);
    tv_put(&out, "}\n");
    return tv_string(&out);
}

/* An operand whose generic address is taken is tried in global memory, and then in shared. */
static tv_observation run_in_some_spaces(tv_ctx *cx, const tv_lowered *lowered, tv_probe *p)
{
    tv_observation first = {0};
    for (unsigned shared = 0; shared < 4; shared++) {
        tv_space *spaces[] = {&p->from, &p->to};
        bool repeats = false;
        for (unsigned end = 0; end < 2; end++) {
            bool open = lowered->spaces[end] == TV_ANY_SPACE, wanted = shared >> end & 1;
            *spaces[end] = !open ? lowered->spaces[end] : wanted ? TV_SHARED : TV_GLOBAL;
            repeats |= wanted && !open;
        }
        if (repeats)
            continue;
        const char *text = kernel_around(cx, lowered->ptx, p);
        p->image = (tv_bytes){text, strlen(text)};
        tv_observation seen = tv_emulate_lowered(cx, p);
        if (seen.placement || seen.fault || tv_failed(cx))
            return seen;
        first = shared ? first : seen;
    }
    return first;
}

/* --- Blocks --- */

static int32_t register_bits(tv_instruction instruction)
{
    tv_signature signature = tv_signature_of(instruction);
    return tv_is_store(instruction) ? signature.src.bits : signature.dst.bits;
}

/* For each slot of the instructions' registers, its place in the block. */
static int64_t *places_in_block(tv_ctx *cx, const tv_lowered *lowered, int32_t bits)
{
    int64_t *places = TV_ARRAY(cx, int64_t, (size_t)TV_WARP * (size_t)bits);
    int32_t first = 0;
    for (const tv_block_access *b = lowered->blocks; b < lowered->blocks + lowered->block_count;
         b++) {
        const tv_placement *model = tv_model_placement(cx, b->instruction);
        if (!model || !places)
            return NULL;
        const tv_placed_operand *registers = &model->operands[tv_located_end(model)];
        for (int32_t slot = 0; slot < tv_slot_count(model, registers); slot++) {
            int64_t place = tv_location(registers, slot) + b->offset * TV_CELL_BITS;
            places[slot / registers->bits * bits + first + slot % registers->bits] =
                place < 0 ? TV_COMPUTED : place;
        }
        first += registers->bits;
    }
    return places;
}

/* The op's placement, from the transfer between its registers and those of its instructions. */
static tv_observation through_blocks(tv_ctx *cx, const tv_lowered *lowered, const tv_placement *t)
{
    bool stores = tv_is_store(lowered->blocks->instruction);
    tv_signature signature = tv_signature_of(lowered->blocks->instruction);
    signature.operands[!stores].bits = t->operands[!stores].bits;
    signature.operands[stores].bits = TV_WARP * t->operands[!stores].bits;
    const int64_t *places = places_in_block(cx, lowered, t->operands[stores].bits);
    tv_placement *p = places && t->threads == TV_WARP ? tv_placement_new(cx, &signature, 1) : NULL;
    if (!p)
        return (tv_observation){.reason = "its instructions have no model for a whole warp"};
    int64_t *located = p->operands[!stores].locations;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        int64_t from = t->dst.locations[slot];
        if (!stores)
            located[slot] = from < 0 ? from : places[from];
        else if (from >= 0 && located[from] == TV_UNWRITTEN)
            located[from] = places[slot];
    }
    if (stores && t->dst.bits > t->src.bits && !tv_placement_has(p, TV_UNWRITTEN))
        return (tv_observation){.reason = "it stores more bits than its source has"};
    return (tv_observation){p};
}

/* --- Observing --- */

static const char *size_probe(tv_ctx *cx, const tv_trait *trait, const tv_lowered *lowered,
                              tv_probe *p)
{
    int64_t bits[] = {lowered->bits[TV_SOURCE], lowered->bits[TV_DESTINATION]};
    for (size_t i = 0; i < lowered->block_count; i++) {
        tv_instruction instruction = lowered->blocks[i].instruction;
        int64_t *own = &bits[tv_is_store(instruction)];
        *own = (i ? *own : 0) + register_bits(instruction);
        if (tv_instruction_error(cx, instruction))
            return tv_instruction_error(cx, instruction);
    }
    *p = (tv_probe){.kernel = KERNEL,
                    .only_moves = lowered->only_moves,
                    .reduces = lowered->reduces,
                    .threads = tv_threads_to_launch(cx, trait)};
    if (bits[0] > MAX_OPERAND_BITS || bits[1] > MAX_OPERAND_BITS)
        return tv_format(cx, "an operand has more than the limit of %d bytes",
                         MAX_OPERAND_BITS / 8);
    if (!p->threads)
        return "its ThrID names threads that no block has";
    if (p->threads == TV_WARP && lowered->reads_thread_index && !lowered->has_shared_memory)
        p->threads *= 2; /* as for a compiled probe: see probed_op.c */
    p->src_bits = (int32_t)bits[TV_SOURCE];
    p->dst_bits = (int32_t)bits[TV_DESTINATION];
    return NULL;
}

static tv_observation observe_path(tv_ctx *cx, const tv_trait *trait, const tv_lowered *lowered)
{
    tv_probe probe;
    const char *reason = size_probe(cx, trait, lowered, &probe);
    tv_observation seen =
        reason ? (tv_observation){.reason = reason} : run_in_some_spaces(cx, lowered, &probe);
    if (!seen.placement || !lowered->block_count)
        return seen;
    const char *computed = tv_describe_computed_bits(cx, seen.placement);
    const tv_placement *warp = tv_repeat_transfer(cx, seen.placement, TV_WARP);
    return computed || !warp ? (tv_observation){.reason = computed}
                             : through_blocks(cx, lowered, warp);
}

tv_observation tv_observe_lowered(tv_ctx *cx, const tv_trait *trait)
{
    tv_observation first = observe_path(cx, trait, trait->op.lowered);
    for (const tv_lowered *other = trait->op.lowered->next; other; other = other->next) {
        tv_observation seen = observe_path(cx, trait, other);
        if (!seen.placement && !seen.fault)
            return seen;
        if ((first.placement || first.fault) &&
            (seen.fault != first.fault ||
             (!seen.fault && !tv_placement_equal(first.placement, seen.placement))))
            return (tv_observation){.reason = "the #if branches of copy() disagree"};
    }
    return first;
}

tv_observation tv_lowered_evidence(tv_ctx *cx, const tv_trait *trait)
{
    tv_mark mark = tv_ctx_mark(cx);
    tv_observation seen = tv_observe_lowered(cx, trait);
    if (!seen.placement || tv_is_transfer(seen.placement))
        seen = tv_evidence_for_trait(cx, &(tv_probed_op){trait}, seen);
    if (!seen.reason)
        return seen;
    char reason[TV_MAX_MESSAGE]; /* it alone is kept, and not the cells of a run that has stopped */
    snprintf(reason, sizeof reason, "%s", seen.reason);
    tv_ctx_rewind(cx, mark);
    seen.reason = tv_format(cx, "copy() was followed, and %s", reason);
    return seen;
}
