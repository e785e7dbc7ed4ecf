/* Assembles a picture from its grids, notes and findings. */
#include "cli/views/picture.h"

#include "verify/rules.h"

#include <inttypes.h>
#include <strings.h>

void tv_add_grid(tv_ctx *cx, tv_picture *picture, tv_grid *grid)
{
    bool *unused = grid ? TV_ARRAY(cx, bool, (size_t)grid->threads) : NULL;
    bool *outside = grid ? TV_ARRAY(cx, bool, (size_t)grid->threads) : NULL;
    if (!unused || !outside)
        return;
    int64_t outside_count = 0;
    for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++) {
        bool is_outside =
            grid->slot_mark[slot] == TV_OUT_OF_BOUNDS && grid->element[slot] == TV_NONE;
        unused[slot / grid->values] |= grid->slot_mark[slot] == TV_UNUSED;
        outside[slot / grid->values] |= is_outside;
        outside_count += is_outside;
    }
    TV_PUSH(cx, &picture->grids, grid);
    const char *lanes = tv_threads_text(cx, unused, grid->threads);
    if (*lanes)
        TV_PUSH(cx, &picture->notes,
                tv_format(cx, "%s: %s are unused%s.", grid->title, lanes,
                          grid->space == TV_SHARED ? "; their addresses are ignored" : ""));
    if (outside_count)
        TV_PUSH(cx, &picture->notes,
                tv_format(cx,
                          "%s: %" PRId64 " value%s of %s %s outside the matrix; see --by thread.",
                          grid->title, outside_count, tv_plural(outside_count),
                          tv_threads_text(cx, outside, grid->threads),
                          outside_count == 1 ? "lies" : "lie"));
}

void tv_add_actual(tv_ctx *cx, tv_picture *picture, tv_grid *claimed, tv_grid *actual)
{
    if (!actual)
        return;
    claimed->actual = actual;
    const char *side = claimed->end == TV_SOURCE ? "source" : "destination";
    actual->title = tv_format(cx, "Actual %s", picture->product ? claimed->title : side);
    claimed->title = tv_format(cx, "Claimed %s", picture->product ? claimed->title : side);
    actual->name = "actual";
    bool same_slots = claimed->threads == actual->threads && claimed->values == actual->values &&
                      (!picture->product ||
                       (claimed->rows == actual->rows && claimed->columns == actual->columns));
    for (int32_t slot = 0; slot < tv_grid_slots(actual); slot++) {
        if (tv_is_idle(actual, slot))
            continue;
        if (actual->element[slot] == TV_NONE)
            actual->slot_mark[slot] = TV_ABSENT;
        if (same_slots && claimed->element[slot] != actual->element[slot]) {
            tv_mark_slot(claimed, slot, TV_DIFFERS);
            tv_mark_slot(actual, slot, TV_DIFFERS);
        }
    }
    TV_PUSH(cx, &picture->grids, actual);
}

const char *tv_grid_summary(tv_ctx *cx, const tv_grid *grid)
{
    tv_text out = {.cx = cx};
    if (grid->instruction.family && !grid->offset)
        tv_printf(&out, "%s, ", tv_instruction_text(cx, grid->instruction));
    tv_printf(&out, "%" PRId32 " %s%s, %" PRId64 " x %" PRId64 " %s", grid->threads,
              grid->has_boxes ? "CTA" : "thread", tv_plural(grid->threads), grid->rows,
              grid->columns,
              grid->bits == 1 ? "bits" : tv_format(cx, "elements of %d bits", grid->bits));
    return tv_string(&out);
}

tv_grid tv_side_prototype(tv_end end, tv_instruction instruction)
{
    return (tv_grid){.name = end == TV_SOURCE ? "src" : "dst",
                     .title = end == TV_SOURCE ? "Source" : "Destination",
                     .space = tv_signature_of(instruction).operands[end].space,
                     .end = end,
                     .instruction = instruction};
}

void tv_add_findings(tv_ctx *cx, tv_picture *picture, const tv_result *result)
{
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *finding = result->findings.at[i];
        TV_PUSH(cx, &picture->findings,
                tv_format(cx, "%s: %s [%s]", tv_severity_name(finding->severity), finding->message,
                          finding->rule->name));
    }
    if (result->outcome == TV_RESULT_UNDECIDED && result->reason)
        TV_PUSH(cx, &picture->findings, tv_format(cx, "undecided: %s", result->reason));
}

bool tv_keep_operand(tv_picture *picture, const char *name)
{
    for (size_t i = 0; i < picture->grids.count; i++) {
        tv_grid *grid = picture->grids.at[i];
        if (strcasecmp(grid->name, name) != 0)
            continue;
        picture->grids.count = 0;
        picture->grids.at[picture->grids.count++] = grid;
        if (grid->actual)
            picture->grids.at[picture->grids.count++] = grid->actual;
        return true;
    }
    return false;
}
