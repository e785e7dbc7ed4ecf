/* Coverage. Counted from the least value, all strides are positive. Taken shortest first, they fill
 * one unbroken run until a stride steps past its end, and that end is the first gap. Negative
 * strides and offsets ask about values further up: there the solver finds the copy of the run that
 * holds a value, and the search goes on from that copy's end. */
#include "algebra/proofs/questions.h"
#include "algebra/swizzle.h"

/* The values, before any swizzle: `least`, plus 0 .. run - 1, plus the longer strides. */
typedef struct {
    tv_ctx *cx;
    tv_budget budget;
    tv_int least, run;
    tv_modes longer;
    tv_term *terms; /* made when first needed: the longer strides, then the run */
    bool undecided;
} value_set;

static value_set value_set_of(tv_ctx *cx, const tv_layout *a)
{
    value_set set = {.cx = cx, .least = tv_value_bounds(cx, a).least, .run = tv_int_of(1)};
    if (a->outer)
        set.least = tv_int_add(cx, set.least, a->outer->offset);
    tv_modes m = tv_sorted_nonzero_leaves(cx, a);
    for (; m.count && !tv_int_lt(set.run, m.at->stride); m.at++, m.count--)
        set.run = tv_int_add(cx, set.run, tv_mode_span(cx, *m.at));
    set.longer = m;
    return set;
}

/* The end of a run that holds `value`, or `value` itself if none does. */
static tv_int run_end(value_set *set, tv_int value)
{
    tv_ctx *cx = set->cx;
    tv_int one = tv_int_of(1), target = tv_int_sub(cx, value, set->least);
    size_t n = set->longer.count;
    set->undecided |= !tv_budget_spend(cx, &set->budget, 4, target);
    if (target.word < 0 || set->undecided)
        return value;
    if (!n || tv_int_lt(target, set->longer.at->stride))
        return tv_int_max(value, tv_int_add(cx, set->least, set->run));
    if (!set->terms)
        set->terms = TV_ARRAY(cx, tv_term, n + 1);
    if (!set->terms)
        return value;
    for (size_t i = 0; i <= n; i++) {
        tv_mode mode = i < n ? set->longer.at[i] : (tv_mode){set->run, one};
        set->terms[i] = (tv_term){.step = mode.stride, .high = tv_int_sub(cx, mode.shape, one)};
    }
    tv_verdict found = tv_solve(cx, &set->budget, set->terms, n + 1, target, false);
    set->undecided = found == TV_UNDECIDED;
    if (found != TV_HOLDS)
        return value;
    return tv_int_add(cx, tv_int_sub(cx, value, set->terms[n].x), set->run);
}

/* The first integer from `from` that is no value, or `end` if there is none below that. */
static tv_int first_gap(value_set *set, tv_int from, tv_int end)
{
    while (tv_int_lt(from, end) && !tv_failed(set->cx)) {
        tv_int next = run_end(set, from);
        if (tv_int_eq(next, from))
            return from;
        from = next;
    }
    return end;
}

/* A swizzle is its own inverse, keeps each period in place, and moves chunks of 2^base whole. */
static tv_int first_swizzled_gap(value_set *set, tv_swizzle swizzle, tv_int end)
{
    tv_ctx *cx = set->cx;
    tv_int period = tv_int_of(tv_swizzle_period(swizzle));
    tv_int chunk = tv_int_of((int64_t)1 << swizzle.base);
    tv_int v = first_gap(set, tv_int_of(0), end);
    v = tv_int_sub(cx, v, tv_int_rem(cx, v, period));
    for (; tv_int_lt(v, end) && !tv_failed(cx); v = tv_int_add(cx, v, chunk)) {
        tv_int from = tv_swizzle_apply(cx, swizzle, v);
        tv_int filled = tv_int_sub(cx, first_gap(set, from, tv_int_add(cx, from, chunk)), from);
        if (tv_int_lt(filled, chunk))
            return tv_int_min(tv_int_add(cx, v, filled), end);
    }
    return end;
}

/* For when the solver gives up on a layout with few values. */
static bool enumerate(tv_ctx *cx, const tv_layout *a, tv_int *gap)
{
    if (!tv_can_tabulate(cx, a))
        return false;
    tv_mark mark = tv_ctx_mark(cx);
    tv_table values = tv_tabulate(cx, a);
    bool *seen = TV_ARRAY(cx, bool, values.count + 1);
    for (size_t i = 0; seen && i < values.count; i++)
        if ((uint64_t)values.at[i] < values.count)
            seen[values.at[i]] = true;
    int64_t first = 0;
    while (seen && seen[first])
        first++;
    *gap = tv_int_of(first);
    tv_ctx_rewind(cx, mark);
    return true;
}

static tv_answer covers(tv_ctx *cx, const tv_layout *a, tv_int count)
{
    a = tv_layout_static(cx, a);
    count = tv_int_static(cx, count);
    if (!tv_require_integers(cx, a, "a question about covering"))
        return tv_answer_of(cx, TV_UNDECIDED);
    value_set set = value_set_of(cx, a);
    tv_int gap = a->outer && a->outer->swizzle.bits
                     ? first_swizzled_gap(&set, a->outer->swizzle, count)
                     : first_gap(&set, tv_int_of(0), count);
    if (set.undecided && !enumerate(cx, a, &gap))
        return tv_answer_of(cx, TV_UNDECIDED);
    if (!tv_int_lt(gap, count))
        return tv_answer_of(cx, TV_HOLDS);
    return tv_answer_refuted(
        cx, (tv_answer){.why = tv_format(cx, "no index gives %s", tv_int_text(cx, gap)),
                        .value = tv_tuple_of(cx, gap)});
}

tv_answer tv_covers(tv_ctx *cx, const tv_layout *a, const tv_tuple *count)
{
    tv_int n = tv_product(cx, count);
    if (!tv_int_is_known(n))
        tv_fail(cx, "covers: the count %s is not a known integer", tv_int_text(cx, n));
    if (n.word < 0)
        tv_fail(cx, "covers: the count %s is negative", tv_int_text(cx, n));
    return covers(cx, a, n);
}

/* There are as many indices as values to cover, so a layout that covers them is injective. */
tv_answer tv_is_bijective(tv_ctx *cx, const tv_layout *a)
{
    tv_answer onto = covers(cx, a, tv_size(cx, a));
    if (onto.verdict == TV_HOLDS)
        return onto;
    tv_answer injective = tv_is_injective(cx, a);
    return injective.verdict == TV_REFUTED || tv_failed(cx) ? injective : onto;
}
