/* Each law by brute force, in both directions: a result that is accepted obeys it, and what CuTe
 * returns for a call that is unsound does not. */
#include "tests/algebra/calls.h"

#include <stdlib.h>

typedef bool law(tv_ctx *cx, const call *c, const tv_layout *r);

enum { RANGE = 1 << 13 }; /* the sets below hold the values within this of 0 */

static int *new_set(tv_ctx *cx)
{
    return TV_ARRAY(cx, int, (size_t)2 * RANGE) + RANGE;
}

static bool too_wide(tv_ctx *cx, const tv_layout *a)
{
    return a && tv_cosize(cx, a).word > RANGE / 4;
}

/* How often `a` takes each value. */
static int *count_values(tv_ctx *cx, const tv_layout *a)
{
    int *times = new_set(cx);
    for (int64_t i = 0; i < size_of(a); i++)
        times[value_at(a, i)]++;
    return times;
}

static bool is_injective(tv_ctx *cx, const tv_layout *a)
{
    const int *times = count_values(cx, a);
    for (int64_t i = 0; i < size_of(a); i++)
        if (times[value_at(a, i)] > 1)
            return false;
    return true;
}

/* Marks the copies of a's values at offsets(labels(j)). NULL if two with different labels meet. */
static const int *place_copies(tv_ctx *cx, const tv_layout *a, const tv_layout *offsets,
                               const tv_layout *labels)
{
    int *owner = new_set(cx);
    for (int64_t j = 0; j < size_of(labels ? labels : offsets); j++) {
        int label = (int)(labels ? value_at(labels, j) : j);
        for (int64_t i = 0; i < size_of(a); i++) {
            int *cell = &owner[value_at(a, i) + value_at(offsets, label)];
            if (*cell && *cell != label + RANGE)
                return NULL;
            *cell = label + RANGE;
        }
    }
    return owner;
}

static bool fills(const int *set, int64_t count)
{
    for (int64_t v = 0; set && v < count; v++)
        if (!set[v])
            return false;
    return set;
}

static bool composes(const tv_layout *a, const tv_layout *b, const tv_layout *r)
{
    for (int64_t i = 0; i < size_of(b); i++)
        if (value_at(r, i) != value_at(a, value_at(b, i)))
            return false;
    return size_of(r) == size_of(b);
}

static bool same_function(tv_ctx *cx, const call *c, const tv_layout *r)
{
    return r->depth <= 1 && composes(c->a, tv_leaf64(cx, size_of(c->a), 1), r);
}

static bool same_values(tv_ctx *cx, const call *c, const tv_layout *r)
{
    const int *before = count_values(cx, c->a), *after = count_values(cx, r);
    for (int v = -RANGE; v < RANGE; v++)
        if (!before[v] != !after[v])
            return false;
    return true;
}

static bool composition(tv_ctx *cx, const call *c, const tv_layout *r)
{
    return composes(c->a, c->op->binary ? c->b : tv_make_layout(cx, c->t, NULL), r);
}

static bool by_mode(tv_ctx *cx, const call *c, const tv_layout *r)
{
    bool right = tv_rank(r) == c->t->count;
    for (size_t i = 0; right && i < c->t->count; i++) {
        const tv_tuple *tile = c->t->items[i];
        const tv_layout *a = tv_mode_at(cx, c->a, i);
        int64_t size = tile->kind == TV_TUPLE_INT ? tile->value.word : size_of(a);
        right = composes(a, tile->kind == TV_TUPLE_LAYOUT ? tile->layout : tv_leaf64(cx, size, 1),
                         tv_mode_at(cx, r, i));
    }
    return right;
}

static bool complement(tv_ctx *cx, const call *c, const tv_layout *r)
{
    for (int64_t k = 1; k < size_of(r); k++)
        if (value_at(r, k) <= value_at(r, k - 1))
            return false;
    tv_modes m = tv_leaves(cx, tv_filter(cx, tv_layout_static(cx, c->a)));
    int64_t period = 1, target = tv_product(cx, c->t).word;
    bool nests = true;
    for (size_t i = 0; i < m.count; i++) {
        int64_t span = m.at[i].shape.word * m.at[i].stride.word;
        period = span > period ? span : period;
        for (size_t j = 0; j < m.count; j++)
            nests &= m.at[j].stride.word <= m.at[i].stride.word || m.at[j].stride.word % span == 0;
    }
    const int *set = place_copies(cx, c->a, r, NULL);
    return nests ? fills(set, target)
                 : set && (value_at(r, size_of(r) - 1) / period + 1) * period >= target;
}

static bool inverts(const tv_layout *a, const tv_layout *r, int64_t value)
{
    int64_t back = value_at(r, value);
    return back >= 0 && back < size_of(a) && value_at(a, back) == value;
}

static bool right_inverse(tv_ctx *cx, const call *c, const tv_layout *r)
{
    for (int64_t i = 0; i < size_of(r); i++)
        if (!inverts(c->a, r, i))
            return false;
    return c->a->outer || c->a->kinds || tv_value_bounds(cx, c->a).least.word ||
           !is_injective(cx, tv_filter(cx, c->a)) || !count_values(cx, c->a)[size_of(r)];
}

static bool left_inverse(tv_ctx *cx, const call *c, const tv_layout *r)
{
    for (int64_t i = 0; i < size_of(c->a); i++)
        if (!inverts(c->a, r, value_at(c->a, i)))
            return false;
    return !tv_failed(cx);
}

static bool divide(tv_ctx *cx, const call *c, const tv_layout *r)
{
    const tv_layout *offsets = tv_complement(cx, c->b, tv_shape(cx, tv_coalesce(cx, c->a)));
    return offsets && composes(c->a, TV_LAYOUT(cx, c->b, offsets), r) &&
           fills(place_copies(cx, c->b, offsets, NULL), size_of(c->a));
}

static bool product(tv_ctx *cx, const call *c, const tv_layout *r)
{
    int64_t n = size_of(c->a);
    const tv_layout *offsets =
        tv_complement(cx, c->a, tv_tuple_int64(cx, n * tv_cosize(cx, c->b).word));
    for (int64_t i = 0; offsets && i < size_of(r); i++)
        if (value_at(r, i) != value_at(c->a, i % n) + value_at(offsets, value_at(c->b, i / n)))
            return false;
    return offsets && size_of(r) == n * size_of(c->b) && place_copies(cx, c->a, offsets, c->b);
}

static const tv_layout *unsigned_layout(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_leaves(cx, a);
    for (size_t i = 0; i < m.count; i++)
        m.at[i].stride.word = llabs(m.at[i].stride.word);
    return tv_with_outer(cx, tv_layout_of(cx, m.at, m.count), a->outer);
}

static bool widens(tv_ctx *cx, const tv_layout *a, int64_t n, const tv_layout *r)
{
    tv_modes from = tv_leaves(cx, a), to = tv_leaves(cx, r);
    for (int64_t i = 0; i < size_of(a); i++) {
        int64_t rest = i, scaled = 0, weight = 1;
        for (size_t k = 0; k < from.count; k++) {
            int64_t size = from.at[k].shape.word, stride = from.at[k].stride.word;
            bool shares_words = stride && stride < n && tv_int_is_static(from.at[k].stride);
            scaled += rest % size / (shares_words ? n / stride : 1) * weight;
            weight *= to.at[k].shape.word;
            rest /= size;
        }
        if (value_at(r, scaled) != value_at(a, i) / n)
            return false;
    }
    return true;
}

static bool recasts(tv_ctx *cx, const call *c, int64_t up, int64_t down, const tv_layout *result)
{
    const tv_layout *a = unsigned_layout(cx, c->a), *r = unsigned_layout(cx, result);
    if (down == 1)
        return widens(cx, a, up, r);
    if (a->kinds && up > 1 && !widens(cx, a, up, tv_upcast(cx, tv_tuple_int64(cx, up), a)))
        return false;
    int *wanted = new_set(cx), *got = count_values(cx, r);
    for (int64_t i = 0; i < size_of(a) * down; i++)
        wanted[value_at(a, i / down) / up * down + i % down]++;
    for (int64_t v = 0; v < 2 * (tv_cosize(cx, r).word + tv_cosize(cx, a).word * down) + 512; v++)
        if (v < RANGE && (up == 1 ? wanted[v] != got[v] : !wanted[v] != !got[v]))
            return false;
    return !is_injective(cx, a) || is_injective(cx, r);
}

static bool recast(tv_ctx *cx, const call *c, const tv_layout *r)
{
    int64_t n = c->t->value.word;
    if (!c->u)
        return c->op->scaled == tv_upcast ? recasts(cx, c, n, 1, r) : recasts(cx, c, 1, n, r);
    int64_t common = tv_int_gcd(cx, c->t->value, c->u->value).word;
    return recasts(cx, c, c->u->value.word / common, n / common, r);
}

static bool common_layout(tv_ctx *cx, const call *c, const tv_layout *r)
{
    const tv_layout *identity = tv_leaf64(cx, size_of(r), 1);
    return tv_cosize(cx, r).word <= size_of(c->a) && composes(c->a, r, identity) &&
           composes(c->b, r, identity);
}

static bool common_vector(tv_ctx *cx, const call *c, const tv_layout *r)
{
    int *shared = new_set(cx);
    for (int64_t i = 0; i < size_of(c->a) && i < size_of(c->b); i++)
        shared[value_at(c->b, i)] |= value_at(c->a, i) == value_at(c->b, i);
    return fills(shared, size_of(r));
}

static bool nullspace(tv_ctx *cx, const call *c, const tv_layout *r)
{
    return is_injective(cx, r) && composes(c->a, r, tv_leaf64(cx, size_of(r), 0)) &&
           size_of(r) * size_of(tv_filter(cx, tv_layout_static(cx, c->a))) == size_of(c->a);
}

static bool ordered(tv_ctx *cx, const call *c, const tv_layout *r)
{
    const tv_layout *sorted[4];
    size_t count = 0;
    for (int64_t key = 1; key <= 4; key++)
        for (size_t i = 0; i < c->u->count; i++)
            if (c->u->items[i]->value.word == key)
                sorted[count++] = r->modes[i];
    const tv_layout *identity = tv_leaf64(cx, size_of(c->b), 1);
    return composes(identity, identity, tv_layout_list(cx, sorted, count));
}

/* Up to an offset, the slice has the values of the layout at the fixed coordinates. */
static bool slice(tv_ctx *cx, const call *c, const tv_layout *r)
{
    int64_t offset = 0;
    for (int64_t i = 0; i < size_of(r); i++) {
        int64_t rest = i, index = 0, weight = 1;
        for (size_t k = 0; k < c->t->count; k++) {
            int64_t size = size_of(c->a->modes[k]);
            bool open = c->t->items[k]->kind == TV_TUPLE_UNDERSCORE;
            index += weight * (open ? rest % size : c->t->items[k]->value.word);
            rest /= open ? size : 1;
            weight *= size;
        }
        offset = i ? offset : value_at(c->a, index) - value_at(r, 0);
        if (value_at(c->a, index) != offset + value_at(r, i))
            return false;
    }
    return !tv_failed(cx);
}

static void check(const char *name, const char *arguments, law *holds, bool can_be_unsound)
{
    const operation *op = operation_named(name, arguments);
    tv_ctx *cx = tv_ctx_new(), *strict = tv_ctx_new();
    tv_ctx_set_as_cute(cx, true);
    size_t sound = 0, unsound = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(1500); seed++) {
        tv_ctx_reset(cx);
        tv_ctx_reset(strict);
        call c = random_call(cx, op, seed);
        const char *text = call_text(cx, &c);
        const tv_layout *r = run_call(cx, &c), *checked = run_call(strict, &c);
        tv_status status = tv_ctx_status(strict);
        if (status == TV_LIMIT || (!r && status != tv_ctx_status(cx)))
            cr_assert_fail("%s: %s", text, tv_error(strict));
        if (!r && status == TV_UNSOUND)
            ASSERT_HAS(tv_error(cx), "no index is valid");
        if (!r || too_wide(cx, r) || too_wide(cx, c.a) || too_wide(cx, c.b))
            continue;
        bool warned = cx->warning_count, obeys = holds(cx, &c, r);
        if (tv_failed(cx)) /* the law is stated through a complement that does not exist */
            continue;
        if (obeys != (checked != NULL) || obeys == warned ||
            (obeys && !tv_layout_equal(r, checked)))
            cr_assert_fail("%s is %s, which %s the law: %s", text, tv_layout_text(cx, r),
                           obeys ? "obeys" : "breaks", checked ? "accepted" : tv_error(strict));
        ++*(obeys ? &sound : &unsound);
    }
    cr_assert(sound > 100 && (unsound || !can_be_unsound), "%zu sound, %zu not", sound, unsound);
    tv_ctx_free(cx);
    tv_ctx_free(strict);
}

static tv_int as_static(tv_ctx *cx, tv_int number, bool is_size, void *data)
{
    (void)is_size, (void)data;
    return tv_int_static(cx, number);
}

/* CuTe's result obeys the law unless it comes with a warning. The default result always does, and
 * it is CuTe's, or else that of static integers with a warning. */
static void check_at_runtime(const char *name, const char *arguments, law *holds)
{
    const operation *op = operation_named(name, arguments);
    tv_ctx *cx = tv_ctx_new(), *strict = tv_ctx_new();
    tv_ctx_set_as_cute(cx, true);
    size_t checked = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(500); seed++) {
        tv_ctx_reset(cx);
        tv_ctx_reset(strict);
        call c = runtime_call(cx, op, seed), plain = changed_call(cx, c, as_static, NULL);
        const char *text = call_text(strict, &c);
        const tv_layout *ours = run_call(strict, &c), *cute = run_call(cx, &c);
        bool warned = cx->warning_count;
        tv_take_error(cx);
        cr_assert_neq(tv_ctx_status(strict), TV_LIMIT, "%s", text);
        if (too_wide(cx, ours) || too_wide(cx, cute) || too_wide(cx, c.a) || too_wide(cx, c.b))
            continue;
        if (ours && strict->warning_count)
            cr_assert(tv_layout_equal(ours, run_call(cx, &plain)), "%s", text);
        else
            cr_assert(ours ? tv_layout_equal(ours, cute) && !warned : !cute || warned, "%s", text);
        if (cute && holds(cx, &c, cute) == warned && !tv_failed(cx))
            cr_assert_fail("%s is %s, which %s the law", text, tv_layout_text(cx, cute),
                           warned ? "obeys" : "breaks");
        checked += cute != NULL;
    }
    cr_assert_gt(checked, 30);
    tv_ctx_free(cx);
    tv_ctx_free(strict);
}

#define LAW(test, name, arguments, holds, can_be_unsound) \
    Test(laws, test)                                      \
    {                                                     \
        check(name, arguments, holds, can_be_unsound);    \
        check_at_runtime(name, arguments, holds);         \
    }

/* Under swizzles and their offsets, the two sides must keep one distance along the whole vector. */
Test(laws, common_vector_under_swizzles)
{
    tv_ctx *cx = tv_ctx_new();
    size_t count[2] = {0};
    for (uint64_t seed = 0; seed < tv_test_rounds(1500); seed++) {
        tv_ctx_reset(cx);
        tv_ctx_set_as_cute(cx, true);
        tv_random r = {seed};
        const tv_layout *run = tv_leaf64(cx, tv_random_in(&r, 2, 16), 1);
        const tv_layout *a = tv_with_outer(cx, run, random_swizzled(cx, &r, 2, true)->outer);
        const tv_layout *b =
            seed % 2 ? run : tv_with_outer(cx, run, random_swizzled(cx, &r, 2, true)->outer);
        bool obeys = true;
        for (int64_t i = tv_max_common_vector(cx, a, b)->value.word; i--;)
            obeys &= value_at(a, i) - value_at(a, 0) == value_at(b, i) - value_at(b, 0);
        cr_assert_eq(obeys, !cx->warning_count, "%s, %s", tv_layout_text(cx, a),
                     tv_layout_text(cx, b));
        count[obeys]++;
    }
    cr_assert(count[0] > 20 && count[1] > 20);
    tv_ctx_free(cx);
}

/* Each leaf counts the coordinates that the indices 0, n, 2n, ... take there. */
Test(laws, shape_div)
{
    tv_ctx *cx = tv_ctx_new();
    size_t accepted = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(1500); seed++) {
        tv_ctx_reset(cx);
        tv_random r = {seed};
        const tv_layout *a = random_layout(cx, &r, 96);
        int64_t n = tv_random_in(&r, 1, 12), weight = 1;
        const tv_tuple *quotient = tv_shape_div(cx, tv_shape(cx, a), tv_tuple_int64(cx, n));
        tv_modes from = tv_leaves(cx, a), to = tv_leaves(cx, tv_compact(cx, quotient));
        for (size_t k = 0; k < to.count; weight *= from.at[k++].shape.word) {
            int *seen = new_set(cx), distinct = 0;
            for (int64_t i = 0; i < size_of(a); i += n)
                distinct += !seen[i / weight % from.at[k].shape.word]++;
            cr_assert_eq(distinct, to.at[k].shape.word, "%s by %d", tv_layout_text(cx, a), (int)n);
        }
        accepted += quotient != NULL;
    }
    cr_assert_gt(accepted, 100);
    tv_ctx_free(cx);
}

LAW(coalesce, "coalesce", "A", same_function, false)
LAW(filter, "filter", "a", same_values, false)
LAW(flatten, "flatten", "A", same_function, false)
LAW(composition, "composition", "aB", composition, true)
LAW(composition_by_mode, "composition", "AT", by_mode, true)
LAW(with_shape, "with_shape", "AS", composition, true)
LAW(complement, "complement", "aM", complement, true)
LAW(right_inverse, "right_inverse", "A", right_inverse, true)
LAW(left_inverse, "left_inverse", "A", left_inverse, true)
LAW(divide, "logical_divide", "aL", divide, true)
LAW(product, "logical_product", "aB", product, true)
LAW(upcast, "upcast", "nA", recast, true)
LAW(downcast, "downcast", "nA", recast, true)
LAW(recast, "recast_layout", "nma", recast, true)
LAW(common_layout, "max_common_layout", "ab", common_layout, true)
LAW(common_vector, "max_common_vector", "ab", common_vector, true)
LAW(nullspace, "nullspace", "A", nullspace, true)
LAW(ordered, "make_ordered_layout", "O", ordered, true)
LAW(slice, "slice", "cA", slice, false)
