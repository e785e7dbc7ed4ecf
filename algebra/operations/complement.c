/* The complement. With A's modes sorted by stride, it fills the gap below each one with copies of
 * all that came before, and then repeats the whole until it reaches the cotarget:
 *
 *     A = (2,2):(1,6) in 24     below stride 6: 3:2     then: 2:12     so (3,2):(2,12)
 *
 * Positive strides always give disjoint, increasing copies. What may fail is that they reach the
 * cotarget. */
#include "algebra/basis.h"
#include "algebra/evaluate.h"
#include "algebra/operations/steps.h"

static tv_modes filtered_modes(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_leaves(cx, a);
    for (size_t i = 0; i < m.count; i++)
        if (tv_int_is_constant(m.at[i].stride, 0))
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

/* Appends the modes that repeat a period throughout the cotarget, and returns their new count. CuTe
 * divides a shape mode by mode, rounding each up, which can come to too few periods. It multiplies
 * neighbouring counts if both are static or neither is. */
static size_t add_periods(tv_ctx *cx, tv_mode *modes, size_t count, tv_modes cotarget,
                          tv_int period)
{
    tv_mode *last = &modes[count];
    tv_int rest = period;
    *last = (tv_mode){tv_int_of(1), period};
    for (size_t i = 0; i < cotarget.count; i++) {
        tv_int size = cotarget.at[i].shape, times = tv_int_ceil_div(cx, size, rest);
        if (i && tv_int_is_static(times) != tv_int_is_static(last->shape)) {
            last[1] = (tv_mode){times, tv_int_mul(cx, last->shape, last->stride)};
            last++;
        } else {
            last->shape = tv_int_mul(cx, last->shape, times);
        }
        if (i + 1 < cotarget.count)
            rest = tv_int_ceil_div(cx, rest, size);
    }
    return (size_t)(last - modes) + 1;
}

/* CuTe sorts the strides in its types, and has no fractions here. */
static bool can_sort(tv_audit *audit, const tv_layout *a, tv_modes m)
{
    for (size_t i = 0; a->kinds && i < m.count; i++)
        if (tv_int_has(m.at[i].stride, m.count > 1 ? TV_DYNAMIC_INT | TV_BASIS_INT : TV_BASIS_INT))
            return tv_audit_compile_error(
                audit, "the complement of %s needs static integer strides, as it has several modes",
                tv_layout_typed_text(audit->cx, a));
    return true;
}

/* Fills gaps[i] for each mode, and returns the period of the whole. */
static tv_int fill_gaps(tv_audit *audit, const tv_layout *a, tv_modes m, tv_mode *gaps,
                        tv_complement_result *copies)
{
    tv_ctx *cx = audit->cx;
    tv_int period = tv_int_of(1);
    for (size_t i = 0; i < m.count; i++) {
        tv_mode next = take_least(m.at + i, m.count - i);
        gaps[i] = (tv_mode){tv_int_div(cx, next.stride, period), period};
        if (tv_int_is_constant(gaps[i].shape, 0) && i) {
            tv_audit_compile_error(
                audit,
                "%s fails the injectivity condition of a complement: its mode %s starts "
                "within the %s that its mode %s spans",
                tv_layout_text(cx, a), tv_modes_text(cx, &next, 1),
                tv_int_text(cx, tv_int_abs(cx, period)), tv_modes_text(cx, &m.at[i - 1], 1));
            break;
        }
        TV_EXPLAIN(audit, "  %s fills the gap below %s", tv_modes_text(cx, &gaps[i], 1),
                   tv_modes_text(cx, &next, 1));
        tv_int filled = tv_int_mul(cx, gaps[i].shape, period);
        if (!tv_int_is_known(period))
            tv_audit_assume(audit, "the span of the mode %s of %s divides the next stride",
                            tv_modes_text(cx, &m.at[i - 1], 1), tv_layout_text(cx, a));
        else if (!copies->covered.word && !tv_int_alike(filled, next.stride))
            copies->covered = filled;
        copies->positive &= next.stride.word > 0;
        period = tv_int_mul(cx, next.shape, next.stride);
    }
    return period;
}

/* Where `a` has no modes left, CuTe returns the cotarget's own layout, and does not coalesce it. */
static const tv_layout *compact_runs(tv_ctx *cx, tv_mode *modes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tv_int_is_constant(modes[i].shape, 1))
            modes[i].stride = tv_int_of(0);
    return tv_layout_of(cx, modes, count);
}

tv_complement_result tv_complement_in(tv_audit *audit, const tv_layout *a, tv_modes cotarget)
{
    tv_ctx *cx = audit->cx;
    tv_modes m = filtered_modes(cx, a);
    tv_mode *gaps = tv_alloc_raw(cx, (m.count + cotarget.count + 1) * sizeof *gaps);
    tv_complement_result copies = {.positive = true};
    if (!gaps || !can_sort(audit, a, m))
        return copies;
    TV_EXPLAIN(audit, "complement %s, which filters to %s", tv_layout_text(cx, a),
               tv_modes_text(cx, m.at, m.count));
    copies.period = fill_gaps(audit, a, m, gaps, &copies);
    if (tv_failed(cx))
        return copies;
    size_t count = add_periods(cx, gaps, m.count, cotarget, copies.period);
    copies.reached = tv_int_mul(cx, gaps[count - 1].shape, gaps[count - 1].stride);
    copies.covered = copies.covered.word ? copies.covered : copies.reached;
    TV_EXPLAIN(audit, "  %s repeats the whole, up to %s",
               tv_modes_text(cx, &gaps[m.count], count - m.count), tv_int_text(cx, copies.reached));
    copies.layout = m.count ? tv_layout_of(cx, gaps, tv_merge_modes(cx, gaps, count))
                            : compact_runs(cx, gaps, count);
    TV_EXPLAIN(audit, "  coalesced: %s", tv_layout_text(cx, copies.layout));
    return copies;
}

/* Lowers `*end` to the index of the cotarget at which a mode of this weight and size falls short.
 */
static void keep_shortfall(tv_ctx *cx, tv_int *end, tv_int part_end, tv_int size, tv_int weight)
{
    if (tv_int_lt(part_end, size))
        *end = tv_int_min(*end, tv_int_mul(cx, part_end, weight));
}

/* This is the DSL's; C++ has none. A mode with nothing to add keeps its period as its stride, so
 * that a product can run along it. */
tv_complement_result tv_complement_by_mode(tv_audit *audit, const tv_layout *a,
                                           const tv_layout *cotarget)
{
    tv_ctx *cx = audit->cx;
    size_t rank = tv_codomain_rank(cx, a);
    if (!rank)
        return tv_complement_in(audit, a, tv_leaves(cx, cotarget));
    rank = rank > tv_rank(cotarget) ? rank : tv_rank(cotarget);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    tv_int whole = tv_size(cx, cotarget), weight = tv_int_of(1);
    tv_complement_result all = {.positive = true, .covered = whole, .reached = whole};
    for (size_t i = 0; modes && i < rank; i++) {
        const tv_layout *target =
            i < tv_rank(cotarget) ? tv_mode_at(cx, cotarget, i) : tv_leaf64(cx, 1, 0);
        tv_complement_result part = tv_complement_by_mode(audit, tv_project(cx, a, i), target);
        bool single = part.layout && !part.layout->depth && !part.layout->leaf.stride.word;
        modes[i] =
            tv_along_mode(cx, single ? tv_leaf(cx, tv_int_of(1), part.period) : part.layout, i);
        tv_int size = tv_size(cx, target);
        keep_shortfall(cx, &all.covered, part.covered, size, weight);
        keep_shortfall(cx, &all.reached, part.reached, size, weight);
        all.positive &= part.positive;
        weight = tv_int_mul(cx, weight, size);
    }
    all.layout = tv_layout_list(cx, modes, rank);
    return all;
}

/* A run-time size of 1 stays among the modes, where it can open a gap that the values do not have.
 */
static void audit_runtime_gap(tv_audit *audit, const tv_layout *a, const tv_layout *target,
                              tv_int covered)
{
    tv_ctx *cx = audit->cx;
    tv_modes m = filtered_modes(cx, tv_layout_static(cx, a));
    tv_int period = tv_int_of(1);
    bool nests = true;
    for (size_t i = 0; nests && i < m.count; i++) {
        tv_mode next = take_least(m.at + i, m.count - i);
        nests = next.stride.word > 0 && tv_int_divides(cx, period, next.stride);
        period = tv_int_mul(cx, next.shape, next.stride);
    }
    if (nests && tv_int_lt(covered, tv_size(cx, target)))
        tv_audit_violation(audit, "no copy of %s holds %s", tv_layout_text(cx, a),
                           tv_int_text(cx, covered));
}

static const tv_layout *complement(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *target =
        x->t && x->t->kind == TV_TUPLE_LAYOUT
            ? x->t->layout
            : tv_compact(cx, x->t ? x->t : tv_coshape(cx, tv_without_repeats(cx, x->a)));
    tv_complement_result copies = tv_layout_holds(x->a, TV_BASIS_INT)
                                      ? tv_complement_by_mode(audit, x->a, target)
                                      : tv_complement_in(audit, x->a, tv_leaves(cx, target));
    tv_int size = tv_size(cx, target);
    if (tv_audit_sizes(audit, copies.layout) && tv_int_lt(copies.reached, size))
        tv_audit_violation(audit, "the copies of %s stop short of %s, so %s is not covered",
                           tv_layout_text(cx, x->a), tv_int_text(cx, size),
                           tv_int_text(cx, copies.reached));
    if (copies.layout && x->a->kinds == TV_RUNTIME_INT)
        audit_runtime_gap(audit, x->a, target, copies.covered);
    if (copies.layout && x->a->kinds & TV_UNKNOWN_INT && tv_int_is_known(copies.covered) &&
        !tv_int_eq(copies.covered, copies.reached) && !(x->a->kinds & TV_BASIS_INT))
        tv_audit_assume(audit, "no unknown size of %s is 1, since no copy holds %s",
                        tv_layout_text(cx, x->a), tv_int_text(cx, copies.covered));
    if (!tv_int_is_known(copies.reached) && target && target->leaves > 1 &&
        !tv_int_is(copies.period, 1) && !tv_layout_holds(x->a, TV_BASIS_INT))
        tv_audit_assume(audit, "the period of %s divides the modes of %s evenly",
                        tv_layout_text(cx, x->a), tv_tuple_text(cx, x->t));
    return tv_audit_finish(audit, copies.layout);
}

const tv_layout *tv_complement(tv_ctx *cx, const tv_layout *a, const tv_tuple *cotarget)
{
    return tv_run_operation(&(tv_audit){cx, "complement"}, complement,
                            &(tv_operands){a, .t = cotarget});
}
