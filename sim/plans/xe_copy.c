/* A work-item's accesses are the elements that the model puts in its registers. An access outside
 * the surface is guarded off. The register side has the coordinates that the op's trait claims, so
 * a wrong trait shows as a wrong element. */
#include "sim/plans/xe_copy.h"

#include "base/arithmetic.h"
#include "sim/models/model.h"
#include "traits/claim.h"
#include "traits/descriptor_limits.h"
#include "traits/sweep.h"
#include "traits/xe/op.h"

#include <inttypes.h>

enum { OP, WIDTH, HEIGHT, PITCH, X, Y, ALIGN };
enum { MAX_EXTENT = 1 << 24, PITCH_STEP = 16, BASE_ALIGN = 64 };

/* The default surface is the smallest legal one that holds the block. */
static const void *read_surface(tv_ctx *cx, const tv_call *call)
{
    const tv_trait *trait = tv_arg_xe_op(cx, call, OP);
    if (!trait)
        return NULL;
    const char *why =
        trait->op.basis ? tv_instruction_error(cx, trait->op.instruction) : trait->op.why;
    if (why)
        return tv_fail_at(cx, call->spans[OP], "no model applies to this op: %s", why);
    tv_xe_surface s = {trait, trait->op.instruction, tv_xe_of(trait->op.instruction)};
    s.x = tv_arg_int64(cx, call, X, INT32_MIN, INT32_MAX, 0);
    s.y = tv_arg_int64(cx, call, Y, INT32_MIN, INT32_MAX, 0);
    int64_t min_width =
        tv_max(TV_XE_MIN_WIDTH, (s.x * s.block.element_bits + tv_xe_row_bits(s.block)) / 8);
    s.width = tv_arg_int64(cx, call, WIDTH, 0, INT32_MAX, tv_round_up(min_width, PITCH_STEP));
    s.height = tv_arg_int64(cx, call, HEIGHT, 0, INT32_MAX, tv_max(1, s.y + s.block.rows));
    s.pitch = tv_arg_int64(cx, call, PITCH, 0, INT32_MAX, s.width);
    s.align = tv_arg_int64(cx, call, ALIGN, 1, INT32_MAX, BASE_ALIGN);
    return tv_duplicate(cx, &s, sizeof s);
}

void tv_check_xe_surface(tv_ctx *cx, const tv_xe_surface *s, tv_plan *plan)
{
    int bytes = s->block.element_bits / 8, word = (int)tv_max(bytes, 4);
    tv_descriptor_field width = {"width", s->width, TV_XE_MIN_WIDTH, MAX_EXTENT, word};
    tv_descriptor_field height = {"height", s->height, 1, MAX_EXTENT, 1};
    tv_descriptor_field pitch = {"pitch", s->pitch, s->width, INT32_MAX, PITCH_STEP};
    tv_descriptor_field x = {"x", s->x, INT32_MIN, INT32_MAX, word / bytes};
    tv_descriptor_field align = {"align", s->align, 1, INT32_MAX, BASE_ALIGN};
    tv_check_field(cx, plan, tv_is_within(width), width, -1, "from 64 to 2^24 bytes");
    tv_check_field(cx, plan, tv_is_multiple(width), width, -1, "a multiple of %d bytes", word);
    tv_check_field(cx, plan, tv_is_within(height), height, -1, "from 1 to 2^24 rows");
    tv_check_field(cx, plan, tv_is_within(pitch), pitch, -1, "at least the width");
    tv_check_field(cx, plan, tv_is_multiple(pitch), pitch, -1, "a multiple of 16 bytes%s",
                   s->pitch % 8 ? "" : " in OpenCL, though SPIR-V allows 8");
    tv_check_field(cx, plan, tv_is_multiple(x), x, -1,
                   "a multiple of %d elements, which is 4 bytes", word / bytes);
    tv_check_field(cx, plan, tv_is_multiple(align), align, -1, "a multiple of 64 bytes");
}

/* The memory that the instruction touches, as a matrix of elements of `bits`. Adds to `*outside`
 * the number of them that are outside the surface. */
static tv_side memory_side(tv_ctx *cx, const tv_xe_surface *s, int bits, int64_t *outside)
{
    int64_t rows = s->block.rows, columns = tv_xe_row_bits(s->block) / bits;
    int64_t *wanted = tv_plan_offsets(cx, rows, columns, 1);
    for (int64_t i = 0; wanted && i < rows * columns; i++) {
        int64_t y = s->y + i % rows, x = s->x * s->block.element_bits / bits + i / rows;
        bool inside = y >= 0 && y < s->height && x >= 0 && x * bits < s->width * 8;
        wanted[i] = inside ? y * (s->pitch * 8 / bits) + x : TV_GUARDED_OFF;
        *outside += !inside;
    }
    return (tv_side){.present = true,
                     .space = TV_GLOBAL,
                     .element_bits = bits,
                     .align = s->align,
                     .rows = rows,
                     .columns = columns,
                     .wanted = wanted,
                     .instruction = s->instruction};
}

/* The index of the side's element that starts at this bit, in memory order; or -1. */
static int32_t index_of(const tv_side *side, int64_t bit)
{
    int64_t element = bit / side->element_bits;
    if (bit < 0 || bit % side->element_bits || element >= side->rows * side->columns)
        return -1;
    return (int32_t)(element / side->columns + element % side->columns * side->rows);
}

static const tv_placed_operand *registers_of(const tv_placement *model)
{
    return &model->operands[tv_located_end(model)];
}

static void add_accesses(tv_ctx *cx, const tv_placement *model, tv_side *side)
{
    side->steps = 1;
    side->width = registers_of(model)->bits / side->element_bits;
    int64_t slots = model->threads * side->width, *offsets = tv_plan_offsets(cx, slots, 1, 1);
    int32_t *coordinates = TV_ARRAY(cx, int32_t, (size_t)slots);
    for (int64_t slot = 0; offsets && coordinates && slot < slots; slot++) {
        coordinates[slot] =
            index_of(side, registers_of(model)->locations[slot * side->element_bits]);
        offsets[slot] = coordinates[slot] < 0 ? TV_GUARDED_OFF : side->wanted[coordinates[slot]];
    }
    side->offsets = offsets;
    side->coordinates = coordinates;
}

/* Each register slot's coordinate by the trait; NULL if it has no layout of the right size. */
static const int32_t *claimed_coordinates(tv_ctx *cx, const tv_xe_surface *s,
                                          const tv_placement *model, const tv_side *memory,
                                          tv_plan *plan)
{
    const tv_layout *layout = tv_get_layout(s->trait, tv_register_side(s->trait));
    if (!layout || tv_signature_of(s->instruction).extrapolated)
        return NULL;
    if (!tv_has_shape(cx, layout, model->threads, registers_of(model)->bits)) {
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                          "the trait's registers are not the %d x %d "
                          "(threads x bits) that the instruction moves",
                          model->threads, registers_of(model)->bits);
        return NULL;
    }
    const int64_t *names = tv_slot_names(cx, layout);
    int64_t slots = model->threads * memory->width;
    int32_t *coordinates = TV_ARRAY(cx, int32_t, (size_t)slots);
    for (int64_t slot = 0; names && coordinates && slot < slots; slot++) {
        const int64_t *bits = names + slot * memory->element_bits;
        bool whole = memory->coordinates[slot] >= 0;
        for (int i = 1; i < memory->element_bits; i++)
            whole = whole && (uint64_t)bits[i] - (uint64_t)bits[i - 1] == 1;
        coordinates[slot] = whole ? index_of(memory, bits[0]) : -1;
    }
    return coordinates;
}

static void add_remarks(tv_ctx *cx, const tv_xe_surface *s, int64_t outside, tv_plan *plan)
{
    tv_remark(cx, plan,
              "%s at x=%" PRId64 ", y=%" PRId64 " on %" PRId64 " rows of %" PRId64
              " bytes, %" PRId64 " apart",
              tv_instruction_text(cx, s->instruction), s->x, s->y, s->height, s->width, s->pitch);
    if (outside)
        tv_remark(cx, plan, "%" PRId64 " of its elements lie outside the surface, and %s", outside,
                  tv_signature_of(s->instruction).zero_fill ? "load as 0" : "are left alone");
    tv_remark_on_xe_op(cx, s->trait, plan);
}

void tv_remark_on_xe_op(tv_ctx *cx, const tv_trait *trait, tv_plan *plan)
{
    if (trait->op.basis == TV_BASIS_NAME)
        tv_remark(cx, plan, "the instruction is taken from the op's name, not its body");
    if (tv_signature_of(trait->op.instruction).extrapolated)
        tv_remark(cx, plan,
                  "the specification does not list this shape: the model is extrapolated, and the "
                  "trait is not held to it");
}

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    const tv_xe_surface *s = parameters;
    const tv_placement *model = tv_model_placement(cx, s->instruction);
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = s->block.lanes, .target = &tv_intel);
    if (!model || !plan)
        return NULL;
    tv_check_xe_surface(cx, s, plan);
    int bits = s->block.element_bits;
    bits = s->block.view_bits && s->block.view_bits < bits ? s->block.view_bits : bits;
    if (s->pitch * 8 % bits)
        return plan; /* rows do not start on elements, so there are no offsets to give */
    int64_t outside = 0;
    tv_side memory = memory_side(cx, s, bits, &outside);
    if (!memory.wanted)
        return NULL;
    add_accesses(cx, model, &memory);
    add_remarks(cx, s, outside, plan);
    bool store = s->block.kind == TV_XE_STORE;
    *(store ? &plan->dst : &plan->src) = memory;
    if (s->block.kind == TV_XE_PREFETCH || tv_failed(cx))
        return plan;
    tv_side registers = memory;
    const int32_t *coordinates = claimed_coordinates(cx, s, model, &memory, plan);
    registers.space = TV_REGISTERS;
    registers.offsets = NULL;
    registers.coordinates = coordinates ? coordinates : memory.coordinates;
    *(store ? &plan->src : &plan->dst) = registers;
    plan->paired = true;
    return plan;
}

static const tv_scheme scheme = {read_surface, lower};

const tv_function tv_xe_copy_functions[] = {
    {"xe_copy", "op, width?, height?, pitch?, x?, y?, align?", tv_sweep,
     "The plan of one Xe 2D block on a surface; width and pitch are bytes, x is in elements.",
     "xe_copy(XE_2D_U16x8x16_LD_N, width=128, height=6)",
     "xe_copy(op=XE_2D_U16x8x16_LD_N, width=128, height=6)", &scheme},
    {0},
};
