/* One linear equation in bounded integers: which coordinates give this value?
 *
 * Branch and bound, longest step first. What is left of the target must lie within the reach of the
 * remaining terms and be a multiple of their gcd, so each unknown runs over an arithmetic
 * progression. Where steps nest it has at most two members; the last two unknowns never backtrack.
 */
#include "algebra/proofs/questions.h"

#include <stdlib.h>

/* A term with its step made positive, and what the terms after it can add. */
typedef struct {
    tv_term *term;
    tv_int step, low, high, label_step;
    tv_int least, greatest;
    tv_int common;          /* the gcd of this step and the later ones */
    tv_int modulus, factor; /* x is target / common * factor, modulo this */
} level;

typedef struct {
    tv_ctx *cx;
    tv_budget *budget;
    const level *end;
    bool labels_differ;
} problem;

static tv_int floor_mod(tv_ctx *cx, tv_int a, tv_int b)
{
    tv_int r = tv_int_rem(cx, a, b);
    return r.word < 0 ? tv_int_add(cx, r, b) : r;
}

static tv_int floor_div(tv_ctx *cx, tv_int a, tv_int b)
{
    return tv_int_div(cx, a.word < 0 ? tv_int_sub(cx, a, floor_mod(cx, a, b)) : a, b);
}

/* Euclid's algorithm: the gcd, with a * *factor congruent to it modulo b. */
static tv_int gcd(const problem *p, tv_int a, tv_int b, tv_int *factor)
{
    tv_ctx *cx = p->cx;
    tv_int u = tv_int_of(1), v = tv_int_of(0);
    while (b.word && tv_budget_spend(cx, p->budget, 4, a)) {
        tv_int q = tv_int_div(cx, a, b), r = tv_int_rem(cx, a, b);
        tv_int w = tv_int_sub(cx, u, tv_int_mul(cx, q, v));
        a = b, b = r, u = v, v = w;
    }
    *factor = u;
    return a;
}

static int longest_first(const void *a, const void *b)
{
    const level *x = a, *y = b;
    int order = tv_int_cmp(y->step, x->step);
    return order ? order : (x->term < y->term) - (x->term > y->term);
}

static void arrange(const problem *p, level *levels, tv_term *terms, size_t count)
{
    tv_ctx *cx = p->cx;
    for (size_t i = 0; i < count; i++) {
        tv_term *t = &terms[i];
        levels[i] = t->step.word > 0
                        ? (level){t, t->step, t->low, t->high, t->label_step}
                        : (level){t, tv_int_neg(cx, t->step), tv_int_neg(cx, t->high),
                                  tv_int_neg(cx, t->low), tv_int_neg(cx, t->label_step)};
    }
    qsort(levels, count, sizeof *levels, longest_first);
    tv_int least = tv_int_of(0), greatest = least, common = least;
    for (size_t i = count; i--;) {
        level *l = &levels[i];
        l->least = least;
        l->greatest = greatest;
        l->common = gcd(p, l->step, common, &l->factor);
        l->modulus = common.word ? tv_int_div(cx, common, l->common) : tv_int_of(1);
        least = tv_int_add(cx, least, tv_int_mul(cx, l->step, l->low));
        greatest = tv_int_add(cx, greatest, tv_int_mul(cx, l->step, l->high));
        common = l->common;
    }
}

static bool descend(const problem *p, const level *l, tv_int target, tv_int label)
{
    tv_ctx *cx = p->cx;
    if (l == p->end)
        return !target.word && (label.word || !p->labels_differ);
    if (!tv_int_divides(cx, l->common, target))
        return false;
    tv_int x = tv_int_neg(cx, floor_div(cx, tv_int_sub(cx, l->greatest, target), l->step));
    tv_int high = tv_int_min(l->high, floor_div(cx, tv_int_sub(cx, target, l->least), l->step));
    x = tv_int_max(x, l->low);
    if (!tv_int_is(l->modulus, 1) && !tv_int_lt(high, x)) {
        tv_int residue = tv_int_rem(cx, tv_int_div(cx, target, l->common), l->modulus);
        tv_int wanted = tv_int_mul(cx, residue, l->factor);
        tv_budget_spend(cx, p->budget, 4, wanted);
        x = tv_int_add(cx, x, floor_mod(cx, tv_int_sub(cx, wanted, x), l->modulus));
    }
    for (; !tv_int_lt(high, x); x = tv_int_add(cx, x, l->modulus)) {
        tv_int part = tv_int_mul(cx, l->step, x), label_part = tv_int_mul(cx, l->label_step, x);
        if (!tv_budget_spend(cx, p->budget, 8,
                             tv_int_is_wide(part)    ? part
                             : tv_int_is_wide(label) ? label
                                                     : l->greatest))
            return false;
        if (descend(p, l + 1, tv_int_sub(cx, target, part), tv_int_add(cx, label, label_part))) {
            l->term->x = l->term->step.word > 0 ? x : tv_int_neg(cx, x);
            return true;
        }
    }
    return false;
}

tv_verdict tv_solve(tv_ctx *cx, tv_budget *budget, tv_term *terms, size_t count, tv_int target,
                    bool labels_differ)
{
    level few[16], *levels = count <= TV_COUNT(few) ? few : TV_ARRAY(cx, level, count);
    if (!levels || count > TV_MAX_DEPTH || !tv_budget_spend(cx, budget, 32 * count + 1, target))
        return TV_UNDECIDED;
    problem p = {cx, budget, levels + count, labels_differ};
    arrange(&p, levels, terms, count);
    if (tv_budget_spend(cx, budget, 0, target) && descend(&p, levels, target, tv_int_of(0)))
        return tv_failed(cx) ? TV_UNDECIDED : TV_HOLDS;
    return tv_budget_spend(cx, budget, 0, target) ? TV_REFUTED : TV_UNDECIDED;
}
