/* Equal functions. A plain layout's coalesced form is unique, so two are compared mode by mode. */
#include "algebra/basis.h"
#include "algebra/proofs/box.h"
#include "algebra/proofs/questions.h"

/* The first index where they differ, or else the smaller size. */
static tv_int first_difference(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_modes x = tv_merged_leaves(cx, a), y = tv_merged_leaves(cx, b);
    tv_int index = tv_int_of(1);
    for (size_t i = 0; i < x.count && i < y.count; i++) {
        if (!tv_int_eq(x.at[i].stride, y.at[i].stride))
            break;
        index = tv_int_mul(cx, index, tv_int_min(x.at[i].shape, y.at[i].shape));
        if (!tv_int_eq(x.at[i].shape, y.at[i].shape))
            break;
    }
    return index;
}

tv_answer tv_same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return tv_answer_of(cx, TV_UNDECIDED);
    const tv_layout *given[] = {a, b};
    if ((a->kinds | b->kinds) & TV_BASIS_INT) { /* both must number their coordinates alike */
        const tv_layout *both = tv_linearized(cx, TV_LAYOUT(cx, a, b), "same_function");
        a = tv_mode_at(cx, both, 0);
        b = tv_mode_at(cx, both, 1);
    }
    a = tv_linearized(cx, a, "same_function");
    b = tv_linearized(cx, b, "same_function");
    if (!a || !b)
        return tv_answer_of(cx, TV_UNDECIDED);
    tv_int size_a = tv_size(cx, a), size_b = tv_size(cx, b), size = tv_int_min(size_a, size_b);
    tv_int index = size;
    if (tv_outer_equal(a->outer, b->outer)) {
        index = first_difference(cx, a, b);
    } else {
        tv_budget budget = {0};
        tv_verdict verdict = tv_prove(cx, &budget, tv_domain(cx, tv_int_eq(size, size_a) ? a : b),
                                      tv_composes, &(tv_composite){.outer = a, .whole = b}, &index);
        if (verdict == TV_UNDECIDED && tv_int_eq(size_a, size_b))
            return tv_answer_of(cx, verdict);
        index = verdict == TV_REFUTED ? index : size;
    }
    bool within = tv_int_lt(index, size);
    if (!within && tv_int_eq(size_a, size_b))
        return tv_answer_of(cx, TV_HOLDS);
    const char *why =
        within
            ? tv_format(cx, "at index %s one gives %s and the other %s", tv_int_text(cx, index),
                        tv_int_text(cx, tv_at(cx, given[0], index)),
                        tv_int_text(cx, tv_at(cx, given[1], index)))
            : tv_format(cx, "their sizes are %s and %s, so only one has index %s",
                        tv_int_text(cx, size_a), tv_int_text(cx, size_b), tv_int_text(cx, index));
    return tv_answer_refuted(cx, (tv_answer){.why = why, .index = tv_tuple_of(cx, index)});
}
