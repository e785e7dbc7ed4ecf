#include "verify/plans/messages.h"

void tv_check_each_side(tv_check *check)
{
    const tv_simulation *sim = check->simulation;
    if (sim->src.side->present)
        check->rule->check_side(check, &sim->src);
    if (sim->dst.side->present)
        check->rule->check_side(check, &sim->dst);
}

tv_finding *tv_refute_side(tv_check *check, const tv_simulated_side *s, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = tv_vformat(check->cx, format, args);
    va_end(args);
    tv_finding *finding = tv_refute(check, TV_NOWHERE, "%s", message);
    finding->has_side = true;
    finding->side = s->end;
    tv_add_text(check->cx, &finding->witness, "side", s->name);
    return finding;
}

const char *tv_coordinate_text(tv_ctx *cx, const tv_side *side, int64_t index)
{
    const tv_layout *layout = side->layout;
    if (!layout || !layout->depth)
        return side->columns == 1 ? tv_format(cx, "%" PRId64, index)
                                  : tv_format(cx, "(%" PRId64 ",%" PRId64 ")", index % side->rows,
                                              index / side->rows);
    tv_text out = {.cx = cx};
    for (size_t mode = 0; mode < layout->count; mode++) {
        int64_t size = tv_size(cx, layout->modes[mode]).word;
        tv_printf(&out, "%c%" PRId64, mode ? ',' : '(', index % size);
        index /= size;
    }
    tv_put(&out, ")");
    return tv_string(&out);
}

const char *tv_slot_text(tv_ctx *cx, const tv_side *side, int64_t slot)
{
    int64_t value = slot % tv_values_per_thread(side);
    if (side->box_values)
        return tv_format(cx, "CTA %" PRId64 ", box %" PRId64 ", value %" PRId64,
                         slot / tv_values_per_thread(side), value / side->box_values,
                         value % side->box_values);
    return tv_format(cx, "thread %" PRId64 ", value %" PRId64, slot / tv_values_per_thread(side),
                     value);
}

static bool has_offset(const tv_side *side, int64_t slot)
{
    return side->offsets && tv_is_offset(side->offsets[slot]);
}

const char *tv_element_text(tv_ctx *cx, const tv_side *side, int64_t slot)
{
    tv_text out = {.cx = cx};
    if (tv_element_index(side, slot) >= 0)
        tv_printf(&out, "element %s", tv_coordinate_text(cx, side, side->coordinates[slot]));
    if (has_offset(side, slot))
        tv_printf(&out, "%soffset %" PRId64, out.length ? " at " : "", side->offsets[slot]);
    return out.length ? tv_string(&out) : "nothing";
}

const char *tv_stride_text(tv_ctx *cx, const tv_axis *axis)
{
    return tv_int_text(cx, axis->stride);
}

const char *tv_lanes_text(tv_ctx *cx, tv_lane_mask lanes)
{
    tv_text out = {.cx = cx};
    for (int lane = 0; lane < TV_MAX_LANES; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        int first = lane;
        while (lane + 1 < TV_MAX_LANES && lanes >> (lane + 1) & 1)
            lane++;
        tv_printf(&out, "%s%d", out.length ? ", " : "", first);
        if (lane > first)
            tv_printf(&out, "%s%d", lane > first + 1 ? "-" : ", ", lane);
    }
    return tv_string(&out);
}

void tv_witness_value(tv_ctx *cx, tv_finding *finding, const tv_side *side, int64_t slot)
{
    tv_add_number(cx, &finding->witness, "thread", slot / tv_values_per_thread(side));
    tv_add_number(cx, &finding->witness, "value", slot % tv_values_per_thread(side));
    if (has_offset(side, slot))
        tv_add_number(cx, &finding->witness, "offset", side->offsets[slot]);
    if (tv_element_index(side, slot) >= 0)
        tv_add_text(cx, &finding->witness, "coordinate",
                    tv_coordinate_text(cx, side, side->coordinates[slot]));
}

void tv_witness_axis(tv_ctx *cx, tv_finding *finding, const tv_axis *axis)
{
    tv_add_number(cx, &finding->witness, "mode", axis->mode);
    tv_add_text(cx, &finding->witness, "stride", tv_stride_text(cx, axis));
}
