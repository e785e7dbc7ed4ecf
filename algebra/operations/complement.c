/* The complement. With A's modes sorted by stride, it fills the gap below each one with copies of
 * all that came before, and then repeats the whole until it reaches the cotarget:
 *
 *     A = (2,2):(1,6) in 24     below stride 6: 3:2     then: 2:12     so (3,2):(2,12)
 *
 * Positive strides always give disjoint, increasing copies. What may fail is that they reach the
 * cotarget. */
#include "algebra/evaluate.h"
#include "algebra/operations/steps.h"

static tv_modes filtered_modes(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_leaves(cx, a);
    for (size_t i = 0; i < m.count; i++)
        if (!m.at[i].stride.word)
            m.at[i].shape = tv_int_of(1);
    return (tv_modes){m.at, tv_merge_modes(cx, m.at, m.count)};
}

/* Moves the first mode with the least stride to the front; the others keep their order. */
static tv_mode take_least(tv_mode *modes, size_t count)
{
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        if (tv_int_lt(modes[i].stride, modes[least].stride))
            least = i;
    tv_mode mode = modes[least];
    for (; least; least--)
        modes[least] = modes[least - 1];
    return modes[0] = mode;
}

/* CuTe divides a shape mode by mode, rounding each up, which can come to too few periods. */
static tv_int periods_in(tv_ctx *cx, tv_modes cotarget, tv_int period)
{
    tv_int count = tv_int_of(1);
    for (size_t i = 0; i < cotarget.count; i++) {
        tv_int size = cotarget.at[i].shape;
        count =
            tv_int_mul(cx, count, tv_int_is(period, 1) ? size : tv_int_ceil_div(cx, size, period));
        if (i + 1 < cotarget.count && !tv_int_is(period, 1))
            period = tv_int_ceil_div(cx, period, size);
    }
    return count;
}

tv_complement_result tv_complement_in(tv_audit *audit, const tv_layout *a, tv_modes cotarget)
{
    tv_ctx *cx = audit->cx;
    tv_modes m = filtered_modes(cx, a);
    tv_mode *gaps = tv_alloc_raw(cx, (m.count + 1) * sizeof *gaps);
    tv_complement_result copies = {.positive = true};
    if (!gaps)
        return copies;
    TV_EXPLAIN(audit, "complement %s, which filters to %s", tv_layout_text(cx, a),
               tv_modes_text(cx, m.at, m.count));
    tv_int period = tv_int_of(1);
    for (size_t i = 0; i < m.count; i++) {
        tv_mode next = take_least(m.at + i, m.count - i);
        gaps[i] = (tv_mode){tv_int_div(cx, next.stride, period), period};
        if (!gaps[i].shape.word && i) {
            tv_audit_compile_error(
                audit,
                "%s fails the injectivity condition of a complement: its mode %s starts "
                "within the %s that its mode %s spans",
                tv_layout_text(cx, a), tv_modes_text(cx, &next, 1),
                tv_int_text(cx, tv_int_abs(cx, period)), tv_modes_text(cx, &m.at[i - 1], 1));
            return copies;
        }
        TV_EXPLAIN(audit, "  %s fills the gap below %s", tv_modes_text(cx, &gaps[i], 1),
                   tv_modes_text(cx, &next, 1));
        tv_int filled = tv_int_mul(cx, gaps[i].shape, period);
        if (!copies.covered.word && !tv_int_eq(filled, next.stride))
            copies.covered = filled;
        copies.positive &= next.stride.word > 0;
        period = tv_int_mul(cx, next.shape, next.stride);
    }
    gaps[m.count] = (tv_mode){periods_in(cx, cotarget, period), period};
    copies.reached = tv_int_mul(cx, gaps[m.count].shape, period);
    copies.covered = copies.covered.word ? copies.covered : copies.reached;
    TV_EXPLAIN(audit, "  %s repeats the whole, up to %s", tv_modes_text(cx, &gaps[m.count], 1),
               tv_int_text(cx, copies.reached));
    copies.layout = tv_layout_of(cx, gaps, tv_merge_modes(cx, gaps, m.count + 1));
    TV_EXPLAIN(audit, "  coalesced: %s", tv_layout_text(cx, copies.layout));
    return copies;
}

const tv_layout *tv_complement(tv_ctx *cx, const tv_layout *a, const tv_tuple *cotarget)
{
    tv_audit audit = {cx, "complement"};
    const tv_layout *target = cotarget && cotarget->kind == TV_TUPLE_LAYOUT
                                  ? cotarget->layout
                                  : tv_compact(cx, cotarget ? cotarget : tv_layout_cosize(cx, a));
    tv_complement_result copies = tv_complement_in(&audit, a, tv_leaves(cx, target));
    tv_int size = tv_size(cx, target);
    if (tv_audit_sizes(&audit, copies.layout) && tv_int_lt(copies.reached, size))
        tv_audit_violation(&audit, "the copies of %s stop short of %s, so %s is not covered",
                           tv_layout_text(cx, a), tv_int_text(cx, size),
                           tv_int_text(cx, copies.reached));
    return tv_audit_finish(&audit, copies.layout);
}
