/* From (thread, value) layouts to grids. */
#include "cli/views/picture.h"

#include "algebra/evaluate.h"
#include "traits/claim.h"
#include "verify/rules.h"

#include <inttypes.h>

enum { MOST_LANES = 1024 };

/* The same shape, injective but for its strides of 0. */
static const tv_layout *origins_of(tv_ctx *cx, const tv_layout *layout)
{
    const tv_layout *plain = tv_with_outer(cx, layout, NULL), *modes[2];
    tv_int stride = tv_int_of(1);
    for (size_t mode = 0; mode < 2; mode++) {
        tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, plain, mode));
        for (size_t i = 0; i < leaves.count; i++) {
            if (!tv_int_is(leaves.at[i].stride, 0))
                leaves.at[i].stride = stride;
            stride = tv_int_mul(cx, stride, leaves.at[i].shape);
        }
        modes[mode] = tv_layout_of(cx, leaves.at, leaves.count);
    }
    return tv_layout_list(cx, modes, 2);
}

tv_slots tv_slots_of(tv_ctx *cx, const tv_layout *layout)
{
    if (tv_check_argument(cx, layout) && tv_rank(layout) != 2)
        tv_fail(cx, "%s is not a (thread, value) layout: it needs two modes",
                tv_layout_text(cx, layout));
    if (!tv_failed(cx) && tv_int_lt(tv_int_of(TV_MAX_GRID), tv_size(cx, layout)))
        tv_exceed(cx, "%s has too many values to draw; the limit is %" PRId64,
                  tv_layout_text(cx, layout), TV_MAX_GRID);
    if (tv_failed(cx))
        return (tv_slots){0};
    tv_slots slots = {tv_thread_count(cx, layout).word, tv_value_count(cx, layout).word,
                      tv_slot_names(cx, layout), tv_slot_names(cx, origins_of(cx, layout))};
    return tv_failed(cx) ? (tv_slots){0} : slots;
}

/* Whether `lanes` gives each of the threads a small number of its own. */
static bool renumbers(tv_ctx *cx, const tv_layout *lanes, int64_t threads)
{
    if (!lanes || lanes->outer || !tv_int_is(tv_size(cx, lanes), threads))
        return false;
    tv_bounds bounds = tv_value_bounds(cx, lanes);
    return tv_int_is(bounds.least, 0) && tv_int_lt(bounds.greatest, tv_int_of(MOST_LANES)) &&
           tv_is_injective(cx, lanes).verdict == TV_HOLDS;
}

/* Whether the instruction ignores this lane's part of the grid's operand. */
static bool is_unused(const tv_signature *signature, tv_space space, int64_t thread)
{
    for (size_t i = 0; i < signature->operand_count; i++) {
        const tv_operand *operand = &signature->operands[i];
        if (operand->space == space && operand->lanes &&
            thread % signature->lanes >= operand->lanes)
            return true;
    }
    return false;
}

tv_grid *tv_grid_of_slots(tv_ctx *cx, tv_grid like, tv_slots slots, const tv_layout *lanes)
{
    bool renumbered = slots.index && renumbers(cx, lanes, slots.threads);
    int64_t threads = renumbered ? tv_cosize(cx, lanes).word : slots.threads;
    tv_grid *grid = slots.index ? tv_grid_new(cx, like, threads, slots.values) : NULL;
    int64_t *origin = grid ? TV_ARRAY(cx, int64_t, (size_t)tv_grid_slots(grid)) : NULL;
    if (!origin)
        return NULL;
    tv_signature signature = tv_signature_of(like.instruction);
    memset(grid->slot_sign, TV_ABSENT, (size_t)tv_grid_slots(grid));
    for (int64_t t = 0, from = 0; t < slots.threads; t++) {
        int64_t thread = renumbered ? tv_at(cx, lanes, tv_int_of(t)).word : t;
        bool unused = is_unused(&signature, grid->space, t);
        for (int64_t to = thread * slots.values; to < (thread + 1) * slots.values; to++, from++) {
            bool inside = slots.index[from] >= 0 && slots.index[from] < like.rows * like.columns;
            grid->element[to] = inside ? (int32_t)slots.index[from] : TV_NONE;
            grid->slot_sign[to] = unused ? TV_UNUSED : inside ? TV_UNMARKED : TV_OUT_OF_BOUNDS;
            origin[to] = slots.origin ? slots.origin[from] : 0;
        }
    }
    tv_grid_link(grid, origin, TV_COLLISION);
    return grid;
}

tv_grid *tv_grid_of_tile(tv_ctx *cx, tv_grid like, const tv_layout *layout, const tv_layout *lanes,
                         bool transposed)
{
    tv_slots slots = tv_slots_of(cx, layout);
    for (int64_t i = 0; !transposed && i < slots.threads * slots.values; i++) {
        int64_t row = slots.index[i] % like.rows, column = slots.index[i] / like.rows;
        bool inside = slots.index[i] >= 0 && column < like.columns && like.columns <= TV_MAX_GRID;
        slots.index[i] = inside && row <= TV_MAX_GRID ? row * like.columns + column : TV_NONE;
    }
    like.detail = tv_layout_text(cx, layout);
    return tv_grid_of_slots(cx, like, slots, lanes);
}

void tv_add_operand(tv_ctx *cx, tv_picture *picture, const tv_trait *trait, tv_member_id operand,
                    const tv_tuple *tile, const tv_layout *layout, const tv_layout *lanes)
{
    static const char *const titles[] = {"A (M x K)", "B (K x N)", "C (M x N)"};
    const int64_t bits[] = {trait->mma.a_bits, trait->mma.b_bits, trait->mma.c_bits};
    bool transposed = operand == TV_B;
    tv_grid like = {
        .name = tv_member_key(operand),
        .title = titles[operand - TV_A],
        .bits = bits[operand - TV_A] <= INT16_MAX ? (int)bits[operand - TV_A] : 0,
        .rows = tv_int_word(cx, tv_product(cx, tv_tuple_at(cx, tile, transposed)), "a tile"),
        .columns = tv_int_word(cx, tv_product(cx, tv_tuple_at(cx, tile, !transposed)), "a tile"),
    };
    if (!tv_failed(cx) && (like.rows < 1 || like.columns < 1))
        tv_fail(cx, "the tile %s is empty", tv_tuple_text(cx, tile));
    /* Where each thread names the whole operand, it is a descriptor of memory. */
    bool whole = tv_rank(layout) == 2 && tv_int_is(tv_cosize(cx, tv_mode_at(cx, layout, 0)), 1) &&
                 !tv_int_is(tv_thread_count(cx, layout), 1);
    if (whole) {
        TV_PUSH(cx, &picture->notes,
                tv_format(cx, "Every thread names all of %c, so only T0 is drawn.", *like.title));
        layout = TV_LAYOUT(cx, tv_leaf64(cx, 1, 0), tv_mode_at(cx, layout, 1));
    }
    like.space = whole ? TV_ANY_SPACE : TV_REGISTERS;
    picture->product = true;
    tv_add_grid(cx, picture, tv_grid_of_tile(cx, like, layout, lanes, transposed));
}

void tv_add_grid(tv_ctx *cx, tv_picture *picture, tv_grid *grid)
{
    bool *unused = grid ? TV_ARRAY(cx, bool, (size_t)grid->threads) : NULL;
    bool *outside = grid ? TV_ARRAY(cx, bool, (size_t)grid->threads) : NULL;
    if (!unused || !outside)
        return;
    int64_t lost = 0;
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++) {
        bool is_lost = grid->slot_sign[slot] == TV_OUT_OF_BOUNDS && grid->element[slot] == TV_NONE;
        unused[slot / grid->values] |= grid->slot_sign[slot] == TV_UNUSED;
        outside[slot / grid->values] |= is_lost;
        lost += is_lost;
    }
    TV_PUSH(cx, &picture->grids, grid);
    const char *lanes = tv_threads_text(cx, unused, grid->threads);
    if (*lanes)
        TV_PUSH(cx, &picture->notes,
                tv_format(cx, "%s: %s are unused%s.", grid->title, lanes,
                          grid->space == TV_SHARED ? "; their addresses are ignored" : ""));
    if (lost)
        TV_PUSH(cx, &picture->notes,
                tv_format(cx,
                          "%s: %" PRId64 " value%s of %s %s outside the matrix; see --by thread.",
                          grid->title, lost, tv_plural(lost),
                          tv_threads_text(cx, outside, grid->threads), lost == 1 ? "lies" : "lie"));
}

void tv_add_actual(tv_ctx *cx, tv_picture *picture, tv_grid *claimed, tv_grid *actual)
{
    if (!actual)
        return;
    bool source = tv_equal(claimed->name, "src");
    claimed->refuted = true;
    claimed->title = source ? "Claimed source" : "Claimed destination";
    actual->title = source ? "Actual source" : "Actual destination";
    actual->name = "actual";
    bool alike = claimed->threads == actual->threads && claimed->values == actual->values;
    for (int32_t slot = 0; slot < tv_grid_slots(actual); slot++) {
        if (tv_is_idle(actual, slot))
            continue;
        if (actual->element[slot] == TV_NONE)
            actual->slot_sign[slot] = TV_ABSENT;
        if (alike && claimed->element[slot] != actual->element[slot]) {
            tv_mark_slot(claimed, slot, TV_DIFFERS);
            tv_mark_slot(actual, slot, TV_DIFFERS);
        }
    }
    TV_PUSH(cx, &picture->grids, actual);
}

const char *tv_summary_of(tv_ctx *cx, const tv_grid *grid)
{
    tv_text out = {.cx = cx};
    if (grid->instruction.family && !grid->offset)
        tv_printf(&out, "%s, ", tv_instruction_text(cx, grid->instruction));
    tv_printf(&out, "%" PRId32 " thread%s, %" PRId64 " x %" PRId64 " %s", grid->threads,
              tv_plural(grid->threads), grid->rows, grid->columns,
              grid->bits == 1 ? "bits" : tv_format(cx, "elements of %d bits", grid->bits));
    return tv_string(&out);
}

tv_grid tv_copy_side(bool destination, tv_instruction instruction)
{
    return (tv_grid){.name = destination ? "dst" : "src",
                     .title = destination ? "Destination" : "Source",
                     .space = tv_signature_of(instruction).operands[destination].space,
                     .instruction = instruction};
}

void tv_add_findings(tv_ctx *cx, tv_picture *picture, const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        TV_PUSH(cx, &picture->faults,
                tv_format(cx, "%s: %s [%s]", tv_severity_name(finding->severity), finding->message,
                          finding->rule->name));
    }
    if (result->outcome == TV_RESULT_UNDECIDED && result->reason)
        TV_PUSH(cx, &picture->faults, tv_format(cx, "undecided: %s", result->reason));
}
