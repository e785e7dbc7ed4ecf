/* Two coordinates collide when their difference x has sum(stride * x) == 0. The later index is the
 * positive part of x, and the earlier one its negative part. So the first collision comes from the
 * shortest run of leaves that has one, with each x, from the top down, as low as it can be. */
#include "algebra/basis.h"
#include "algebra/proofs/questions.h"
#include "base/arithmetic.h"

#include <stdlib.h>

static int by_stride(const void *a, const void *b)
{
    return tv_int_cmp(((const tv_mode *)a)->stride, ((const tv_mode *)b)->stride);
}

tv_modes tv_sorted_nonzero_leaves(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a), m = {leaves.at, 0};
    for (size_t i = 0; i < leaves.count; i++)
        if (leaves.at[i].stride.word && !tv_int_is(leaves.at[i].shape, 1))
            m.at[m.count++] = (tv_mode){leaves.at[i].shape, tv_int_abs(cx, leaves.at[i].stride)};
    if (m.count > 32) {
        qsort(m.at, m.count, sizeof *m.at, by_stride);
        return m;
    }
    for (size_t i = 1; i < m.count; i++) { /* on a few leaves, several times as fast as qsort */
        tv_mode next = m.at[i];
        size_t j = i;
        for (; j && tv_int_lt(next.stride, m.at[j - 1].stride); j--)
            m.at[j] = m.at[j - 1];
        m.at[j] = next;
    }
    return m;
}

/* Whether each stride steps over all that the shorter ones reach. */
static bool strides_do_not_overlap(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_sorted_nonzero_leaves(cx, a);
    tv_int reach = tv_int_of(0);
    for (size_t i = 0; i < m.count; i++) {
        if (!tv_int_lt(reach, m.at[i].stride))
            return false;
        reach = tv_int_add(cx, reach, tv_mode_span(cx, m.at[i]));
    }
    return true;
}

/* Lowers terms[j].x as far as a solution allows, though not below 0, and keeps it there. */
static void lower(tv_ctx *cx, tv_budget *budget, tv_term *terms, size_t count, size_t j)
{
    tv_term *t = &terms[j];
    tv_int floor = tv_int_max(t->low, tv_int_of(0));
    for (unsigned tries = 0; tv_int_lt(floor, t->x); tries++) {
        /* Most often the answer is the floor, or the current x. */
        tv_int middle = tv_int_div(cx, tv_int_add(cx, floor, t->x), tv_int_of(2));
        t->high = tries == 0 ? floor : tries == 1 ? tv_int_sub(cx, t->x, tv_int_of(1)) : middle;
        tv_verdict found = tv_solve(cx, budget, terms, count, tv_int_of(0), true);
        if (found == TV_UNDECIDED)
            break;
        if (found == TV_REFUTED)
            floor = tv_int_add(cx, t->high, tv_int_of(1));
    }
    t->high = tv_int_max(t->x, tv_int_of(0));
}

static tv_collision first_collision(tv_ctx *cx, tv_budget *budget, tv_term *terms,
                                    const tv_int *weights, size_t count)
{
    tv_collision c = {TV_REFUTED};
    for (size_t j = count; j--;)
        lower(cx, budget, terms, count, j);
    for (size_t j = 0; j < count; j++) {
        tv_int *index = terms[j].x.word > 0 ? &c.later : &c.earlier;
        *index = tv_int_add(cx, *index, tv_int_mul(cx, tv_int_abs(cx, terms[j].x), weights[j]));
    }
    return c;
}

tv_collision tv_find_collision(tv_ctx *cx, tv_budget *budget, const tv_layout *a,
                               const tv_layout *label)
{
    bool separated = strides_do_not_overlap(cx, a);
    tv_modes leaves = tv_leaves(cx, a);
    tv_term *terms = separated ? NULL : TV_ARRAY(cx, tv_term, leaves.count);
    tv_int *weights = separated ? NULL : TV_ARRAY(cx, tv_int, leaves.count), next = tv_int_of(1);
    size_t count = 0;
    for (size_t i = 0; i < leaves.count && !tv_failed(cx); i++) {
        tv_mode leaf = leaves.at[i];
        tv_int weight = next, last = tv_int_sub(cx, leaf.shape, tv_int_of(1));
        next = tv_int_mul(cx, next, leaf.shape);
        tv_int label_step = !last.word ? last : label ? tv_at(cx, label, weight) : weight;
        if (!leaf.stride.word && label_step.word)
            return (tv_collision){TV_REFUTED, tv_int_of(0), weight};
        if (!terms || !weights || !last.word || !leaf.stride.word)
            continue;
        weights[count] = weight;
        terms[count++] = (tv_term){leaf.stride, tv_int_of(1), last, label_step};
        tv_verdict found = tv_solve(cx, budget, terms, count, tv_int_of(0), true);
        if (found == TV_UNDECIDED)
            return (tv_collision){TV_UNDECIDED};
        if (found == TV_HOLDS)
            return first_collision(cx, budget, terms, weights, count);
        terms[count - 1].low = tv_int_neg(cx, last);
    }
    return (tv_collision){tv_failed(cx) ? TV_UNDECIDED : TV_HOLDS};
}

/* Many short leaves that overlap are hard for the solver, yet may have few values. */
static tv_collision enumerate(tv_ctx *cx, const tv_layout *a)
{
    enum { MAX_BITS = 22 };
    if (tv_int_lt(tv_int_of(1 << MAX_BITS), tv_size(cx, a)) || !tv_can_tabulate(cx, a))
        return (tv_collision){TV_UNDECIDED};
    tv_mark mark = tv_ctx_mark(cx);
    tv_table values = tv_tabulate(cx, a);
    size_t bits = tv_int_bits(tv_int_of((int64_t)values.count)) + 1, mask = ((size_t)1 << bits) - 1;
    uint32_t *seen = TV_ARRAY(cx, uint32_t, mask + 1); /* index + 1, hashed by value */
    tv_collision c = {seen ? TV_HOLDS : TV_UNDECIDED};
    for (size_t i = 0; c.distinct == TV_HOLDS && i < values.count; i++) {
        size_t slot = tv_hash_word(values.at[i], (int)bits);
        while (seen[slot] && values.at[seen[slot] - 1] != values.at[i])
            slot = (slot + 1) & mask;
        if (seen[slot])
            c = (tv_collision){TV_REFUTED, tv_int_of(seen[slot] - 1), tv_int_of((int64_t)i)};
        seen[slot] = (uint32_t)i + 1;
    }
    tv_ctx_rewind(cx, mark);
    return c;
}

/* A swizzle is a permutation, so it neither makes nor hides a collision. */
tv_answer tv_is_injective(tv_ctx *cx, const tv_layout *a)
{
    tv_budget budget = {0};
    const tv_layout *values = tv_linearized(cx, a, "is_injective");
    tv_collision c = tv_find_collision(cx, &budget, values, NULL);
    if (c.distinct == TV_UNDECIDED)
        c = enumerate(cx, values);
    if (c.distinct != TV_REFUTED)
        return tv_answer_of(cx, c.distinct);
    tv_int value = tv_at(cx, a, c.later);
    const char *why = tv_format(cx, "indices %s and %s both give %s", tv_int_text(cx, c.earlier),
                                tv_int_text(cx, c.later), tv_int_text(cx, value));
    return tv_answer_refuted(cx, (tv_answer){.why = why,
                                             .index = tv_tuple_of(cx, c.earlier),
                                             .other_index = tv_tuple_of(cx, c.later),
                                             .value = tv_tuple_of(cx, value)});
}
