/* The walk over boxes. The current box takes the leaves below `top` whole, an aligned run of the
 * coordinates of leaf `top`, and one coordinate of each leaf above it. */
#include "algebra/proofs/box.h"

#include "base/list.h"

typedef struct {
    tv_ctx *cx;
    tv_budget *budget;
    tv_modes domain;
    tv_box_predicate *predicate;
    const void *subject;
    tv_int *last, *weight; /* for each leaf */
    tv_int *corner;
    size_t top;
    tv_int run; /* a power of two */
} walk;

tv_modes tv_domain(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a), domain = {leaves.at, 0};
    tv_int weight = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        tv_int size = leaves.at[i].shape;
        if (!tv_int_is(size, 1))
            domain.at[domain.count++] = (tv_mode){size, weight};
        weight = tv_int_mul(cx, weight, size);
    }
    return domain;
}

static bool proved_on(const walk *w, tv_int first, size_t rank)
{
    tv_mark mark = tv_ctx_mark(w->cx);
    tv_coord_box box = {w->cx, w->budget, rank, w->last};
    bool proved = w->predicate(&box, (tv_affine){first, w->weight}, w->subject) && !box.non_affine;
    tv_ctx_rewind(w->cx, mark);
    return proved;
}

static bool within_budget(const walk *w)
{
    return tv_budget_spend(w->cx, w->budget, w->domain.count, tv_int_of(0));
}

/* In a huge domain, halving is slow, and a failure nearly always shows at a far corner. */
static bool fails_at_a_corner(const walk *w, tv_int *witness)
{
    *witness = tv_int_of(0);
    for (size_t j = 0; j < w->domain.count && within_budget(w); j++) {
        *witness = tv_int_add(w->cx, *witness, tv_mode_span(w->cx, w->domain.at[j]));
        if (!proved_on(w, *witness, 0))
            return true;
    }
    return false;
}

static void open_leaf(walk *w, size_t j)
{
    size_t bits = tv_int_bits(tv_int_sub(w->cx, w->domain.at[j].shape, tv_int_of(1)));
    w->top = j;
    w->run = bits < 63 ? tv_int_of((int64_t)1 << bits)
                       : tv_int_apply(w->cx, TV_INT_SHL, tv_int_of(1), tv_int_of((int64_t)bits));
}

/* Steps past the current box. False at the end of the domain. */
static bool advance(walk *w)
{
    tv_int next = tv_int_add(w->cx, w->corner[w->top], w->run);
    while (!tv_int_lt(next, w->domain.at[w->top].shape)) {
        w->corner[w->top] = tv_int_of(0);
        w->last[w->top] = tv_int_sub(w->cx, w->domain.at[w->top].shape, tv_int_of(1));
        if (++w->top == w->domain.count)
            return false;
        next = tv_int_add(w->cx, w->corner[w->top], tv_int_of(1));
    }
    w->corner[w->top] = next;
    w->run = tv_int_fits(next) ? tv_int_of(next.word & -next.word)
                               : tv_int_apply(w->cx, TV_INT_AND, next, tv_int_neg(w->cx, next));
    return true;
}

/* Starts the walk of a domain. Its first box is the whole domain. */
static bool start(walk *w, tv_modes domain)
{
    size_t n = domain.count;
    tv_int *memory = TV_ARRAY(w->cx, tv_int, 3 * n);
    if (!memory)
        return false;
    *w = (walk){w->cx,      w->budget, domain,     w->predicate,
                w->subject, memory,    memory + n, memory + 2 * n};
    for (size_t j = 0; j < n; j++) {
        w->last[j] = tv_int_sub(w->cx, domain.at[j].shape, tv_int_of(1));
        w->weight[j] = domain.at[j].stride;
    }
    open_leaf(w, n - 1);
    return true;
}

static tv_verdict search(walk *w, tv_int *witness)
{
    tv_ctx *cx = w->cx;
    while (within_budget(w)) {
        tv_int left = tv_int_sub(cx, w->domain.at[w->top].shape, w->corner[w->top]);
        w->last[w->top] = tv_int_sub(cx, tv_int_min(w->run, left), tv_int_of(1));
        bool single_coordinate = !w->last[w->top].word;
        *witness = tv_int_of(0);
        for (size_t j = w->top; j < w->domain.count; j++)
            *witness = tv_int_add(cx, *witness, tv_int_mul(cx, w->corner[j], w->weight[j]));

        if (proved_on(w, *witness, single_coordinate ? w->top : w->top + 1)) {
            if (!advance(w))
                return TV_HOLDS;
            continue;
        }
        if (single_coordinate && !w->top)
            return TV_REFUTED;
        if (single_coordinate)
            open_leaf(w, w->top - 1);
        w->run = tv_int_div(cx, w->run, tv_int_of(2));
    }
    return TV_UNDECIDED;
}

/* Whether the predicate is proved along this leaf alone, with the others at either end. */
static bool is_affine_along(const walk *w, tv_mode leaf, tv_int last_index)
{
    walk line = *w;
    tv_int last = tv_int_sub(w->cx, leaf.shape, tv_int_of(1));
    line.last = &last;
    line.weight = &leaf.stride;
    return proved_on(&line, tv_int_of(0), 1) &&
           proved_on(&line, tv_int_sub(w->cx, last_index, tv_mode_span(w->cx, leaf)), 1);
}

/* The same indices, with the bits of the coordinates along which the predicate is not affine on
 * top. Only those are then walked through: for a swizzle, its two fields. A bad guess costs time,
 * and changes no verdict. */
static tv_modes non_affine_on_top(const walk *w, tv_int last_index)
{
    tv_ctx *cx = w->cx;
    tv_int two = tv_int_of(2);
    TV_LIST(tv_mode) affine = {0}, non_affine = {0};
    for (size_t j = 0; j < w->domain.count; j++) {
        for (tv_mode rest = w->domain.at[j]; !tv_int_is(rest.shape, 1) && within_budget(w);) {
            tv_mode part = rest;
            if (tv_int_divides(cx, two, rest.shape) && !is_affine_along(w, rest, last_index))
                part.shape = two;
            if (is_affine_along(w, part, last_index))
                TV_PUSH(cx, &affine, part);
            else
                TV_PUSH(cx, &non_affine, part);
            rest = (tv_mode){tv_int_div(cx, rest.shape, part.shape),
                             tv_int_mul(cx, rest.stride, part.shape)};
        }
    }
    for (size_t j = 0; j < non_affine.count; j++)
        TV_PUSH(cx, &affine, non_affine.at[j]);
    return (tv_modes){affine.at, within_budget(w) ? affine.count : 0};
}

static tv_verdict decide(walk *w, tv_int *witness)
{
    tv_modes domain = w->domain;
    tv_int size = tv_int_of(1), last_index = tv_int_of(0);
    for (size_t j = 0; j < domain.count; j++) {
        size = tv_int_mul(w->cx, size, domain.at[j].shape);
        last_index = tv_int_add(w->cx, last_index, tv_mode_span(w->cx, domain.at[j]));
    }
    if (!start(w, domain))
        return TV_UNDECIDED;
    if (tv_int_lt(size, tv_int_of(64)))
        return search(w, witness);
    bool huge = tv_int_lt(tv_int_of((int64_t)1 << 32), size);
    if (huge && fails_at_a_corner(w, witness))
        return TV_REFUTED;
    if (proved_on(w, tv_int_of(0), domain.count))
        return TV_HOLDS;

    tv_modes reordered = non_affine_on_top(w, last_index);
    tv_verdict verdict = reordered.count && start(w, reordered) ? search(w, witness) : TV_UNDECIDED;
    tv_budget spare = *w->budget; /* the search for a smaller witness must not cost the verdict */
    walk again = {w->cx, &spare, domain, w->predicate, w->subject};
    tv_int smallest;
    if (verdict == TV_REFUTED && !huge && start(&again, domain) &&
        search(&again, &smallest) == TV_REFUTED && within_budget(&again))
        *witness = smallest;
    return verdict;
}

tv_verdict tv_prove(tv_ctx *cx, tv_budget *budget, tv_modes domain, tv_box_predicate *predicate,
                    const void *subject, tv_int *witness)
{
    walk w = {cx, budget, domain, predicate, subject};
    *witness = tv_int_of(0);
    tv_verdict verdict = domain.count                 ? decide(&w, witness)
                         : proved_on(&w, *witness, 0) ? TV_HOLDS
                                                      : TV_REFUTED;
    return tv_budget_spend(cx, budget, 0, *witness) ? verdict : TV_UNDECIDED;
}
