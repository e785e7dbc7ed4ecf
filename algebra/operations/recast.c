/* The same memory, counted in wider or narrower elements. CuTe scales each leaf by itself, which is
 * right only if the leaves do not share a wide element between them. The laws are those of the
 * layouts with |stride| for each stride. A stride that is not static is never taken for 1: CuTe
 * scales it, and assumes that it holds whole words. */
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"
#include "algebra/proofs/questions.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"

static bool is_unit(tv_int stride)
{
    return tv_int_is_constant(stride, 1) || tv_int_is_constant(stride, -1);
}

/* How many coordinates of a leaf fall in one word of n. */
static tv_int per_word(tv_ctx *cx, tv_int n, tv_int stride)
{
    bool moves = stride.word && tv_int_is_static(stride);
    return moves ? tv_int_ceil_div(cx, n, tv_int_abs(cx, stride)) : tv_int_of(1);
}

static const tv_layout *scale_leaf(tv_audit *audit, tv_mode leaf, tv_int n, bool up)
{
    tv_ctx *cx = audit->cx;
    if (!up)
        return is_unit(leaf.stride) ? tv_leaf(cx, tv_int_mul(cx, leaf.shape, n), leaf.stride)
                                    : tv_leaf(cx, leaf.shape, tv_int_mul(cx, leaf.stride, n));
    if (!tv_int_is_known(leaf.stride)) {
        if (!tv_int_divides(cx, n, leaf.stride) && !tv_int_is(leaf.shape, 1))
            tv_audit_assume(audit, "the stride %s is a multiple of %s",
                            tv_int_text(cx, leaf.stride), tv_int_text(cx, n));
        return tv_leaf(cx, leaf.shape, tv_int_ceil_div(cx, leaf.stride, n));
    }
    if (tv_int_divides(cx, n, leaf.stride) || !tv_int_is_static(leaf.stride))
        return tv_leaf(cx, leaf.shape, tv_int_div(cx, leaf.stride, n));
    if (!tv_int_divides(cx, leaf.stride, n))
        return tv_audit_compile_error(
            audit,
            "%s fails the divisibility condition: its stride is neither a multiple nor "
            "a divisor of %s",
            tv_modes_text(cx, &leaf, 1), tv_int_text(cx, n));
    return tv_leaf(cx, tv_int_ceil_div(cx, leaf.shape, per_word(cx, n, leaf.stride)),
                   tv_int_of(tv_int_sign(leaf.stride)));
}

static const tv_layout *scale_tree(tv_audit *audit, const tv_layout *a, tv_int n, bool up)
{
    if (!a->depth)
        return scale_leaf(audit, a->leaf, n, up);
    const tv_layout **modes = TV_ARRAY(audit->cx, const tv_layout *, a->count);
    for (tv_path path = {audit->mode}; modes && path.index < a->count; path.index++) {
        audit->mode = &path;
        modes[path.index] = scale_tree(audit, a->modes[path.index], n, up);
        audit->mode = path.parent;
    }
    return tv_layout_list(audit->cx, modes, a->count);
}

static const tv_outer *scale_outer(tv_audit *audit, const tv_outer *outer, tv_int n, bool up)
{
    tv_ctx *cx = audit->cx;
    if (!tv_int_fits(n) || !tv_is_power_of_two(n.word))
        return tv_audit_compile_error(audit,
                                      "a swizzle is scaled only by a power of two, which %s is not",
                                      tv_int_text(cx, n));
    if (up && !tv_int_divides(cx, n, outer->offset))
        return tv_audit_compile_error(audit, "the swizzle's offset %s is not a multiple of %s",
                                      tv_int_text(cx, outer->offset), tv_int_text(cx, n));
    tv_swizzle s = outer->swizzle;
    int bits = __builtin_ctzll((uint64_t)n.word);
    s.base += up ? -bits : bits;
    if (s.base < 0)
        s = (tv_swizzle){s.bits + s.base > 0 ? s.bits + s.base : 0, 0, s.shift};
    tv_swizzle_check(cx, s);
    uint64_t runtime = outer->runtime_bits;
    int64_t width = outer->pointer_bits;
    width = bits > 16 ? 0 : up ? width << bits : width >> bits;
    return TV_MAKE(
        cx, tv_outer, s, up ? tv_int_div(cx, outer->offset, n) : tv_int_mul(cx, outer->offset, n),
        width <= 1 << 16 ? (int)width : 0, (uint32_t)(up ? runtime >> bits : runtime << bits));
}

static bool has_stride_one(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        if (tv_int_is_constant(leaves.at[i].stride, 1))
            return true;
    return false;
}

/* CuTe's upcast or downcast, not audited. */
static const tv_layout *scale(tv_audit *audit, const tv_layout *a, tv_int n, bool up)
{
    tv_ctx *cx = audit->cx;
    if (!tv_check_argument(cx, a))
        return NULL;
    if (a->kinds & TV_BASIS_INT)
        return tv_audit_compile_error(audit, "coordinates have no width, and %s has basis strides",
                                      tv_layout_text(cx, a));
    if (!up && !has_stride_one(cx, a))
        return tv_audit_compile_error(
            audit, "narrowing needs adjacent elements, but no mode of %s has %sstride 1",
            tv_layout_text(cx, a), a->kinds ? "the static " : "");
    const tv_outer *outer = a->outer ? scale_outer(audit, a->outer, n, up) : NULL;
    return tv_with_outer(cx, scale_tree(audit, a, n, up), outer);
}

static const tv_layout *unsigned_leaves(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        leaves.at[i].stride = tv_int_abs(cx, leaves.at[i].stride);
    return tv_with_outer(cx, tv_layout_of(cx, leaves.at, leaves.count), a->outer);
}

typedef struct {
    const tv_layout *a;
    tv_modes from, to;
    const tv_outer *outer; /* the result's */
    tv_int n;
} upcast_law;

/* The result's value at the scaled coordinate of this index of A. */
static tv_affine word_at(tv_coord_box *box, const upcast_law *law, tv_affine index)
{
    tv_affine word = {0}, coordinate;
    for (size_t i = 0; i < law->from.count; i++) {
        tv_mode leaf = law->from.at[i];
        index = tv_affine_divide(box, index, leaf.shape, &coordinate);
        coordinate =
            tv_affine_divide(box, coordinate, per_word(box->cx, law->n, leaf.stride), NULL);
        word = tv_affine_add(box, word, tv_int_abs(box->cx, law->to.at[i].stride), coordinate);
    }
    return tv_affine_swizzle(box, law->outer, word);
}

static bool is_in_its_word(tv_coord_box *box, tv_affine index, const void *subject)
{
    const upcast_law *law = subject;
    tv_affine start = tv_affine_add(box, (tv_affine){0}, law->n, word_at(box, law, index));
    tv_affine within = tv_affine_add(box, tv_affine_at(box, law->a, index), tv_int_of(-1), start);
    return tv_affine_below(box, within, law->n);
}

/* An element's place in its word repeats from word to word, so one word of each leaf is enough. A
 * swizzle changes that only if it reads bits within a word to change bits above it. */
static void audit_upcast(tv_audit *audit, const tv_layout *a, tv_int n, const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    upcast_law law = {unsigned_leaves(cx, a), tv_leaves(cx, a), tv_leaves(cx, r), r->outer, n};
    tv_modes domain = tv_domain(cx, a);
    if (tv_failed(cx))
        return;
    tv_swizzle s = a->outer ? a->outer->swizzle : (tv_swizzle){0};
    bool crosses_words = s.bits && s.shift < 0 && tv_int_lt(tv_int_of((int64_t)1 << s.base), n);
    tv_int period = crosses_words ? tv_int_mul(cx, n, tv_int_of(tv_swizzle_period(s))) : n, i;
    size_t kept = 0;
    for (size_t k = 0, j = 0; k < law.from.count && j < domain.count; k++) {
        if (tv_int_is(law.from.at[k].shape, 1))
            continue;
        tv_mode leaf = domain.at[j++];
        tv_int common = tv_int_gcd(cx, period, law.from.at[k].stride);
        tv_int enough = tv_int_div(cx, period, common);
        if (!tv_int_is_static(law.from.at[k].stride)) /* it may have been rounded down */
            enough = tv_int_add(cx, enough, tv_int_of(1));
        leaf.shape = tv_int_min(leaf.shape, enough);
        if (!tv_int_is(leaf.shape, 1))
            domain.at[kept++] = leaf;
    }
    domain.count = kept;
    if (!crosses_words) {
        law.a = tv_inner(cx, law.a);
        law.outer = NULL;
    }
    if (!tv_audit_verdict(audit, tv_prove(cx, &audit->budget, domain, is_in_its_word, &law, &i)))
        return;
    tv_coord_box point = {cx, &(tv_budget){0}};
    tv_audit_violation(
        audit, "index %s is at offset %s, which is not in word %s, where the result puts it",
        tv_int_text(cx, i), tv_int_text(cx, tv_at(cx, law.a, i)),
        tv_int_text(cx, word_at(&point, &law, (tv_affine){i}).base));
}

/* The weights of the first two leaves of stride 1 or -1, which were both widened. */
static bool widened_twice(tv_ctx *cx, const tv_layout *r, tv_int weights[2])
{
    tv_modes leaves = tv_leaves(cx, r);
    tv_int weight = tv_int_of(1);
    size_t found = 0;
    for (size_t i = 0; i < leaves.count && found < 2; i++) {
        if (is_unit(leaves.at[i].stride) && !tv_int_is(leaves.at[i].shape, 1))
            weights[found++] = weight;
        weight = tv_int_mul(cx, weight, leaves.at[i].shape);
    }
    return found == 2;
}

static void report_widened_twice(tv_audit *audit, const tv_int weights[2])
{
    tv_audit_violation(audit, "every mode of stride 1 is widened, so index %s repeats index %s",
                       tv_int_text(audit->cx, weights[1]), tv_int_text(audit->cx, weights[0]));
}

/* Whether r's values are just the narrow elements of a's words, by listing both. */
static tv_verdict same_values(tv_ctx *cx, const tv_layout *a, tv_int up, tv_int down,
                              const tv_layout *r, tv_int *witness)
{
    tv_int top = tv_value_bounds(cx, r).greatest;
    tv_int words =
        tv_int_add(cx, tv_int_div(cx, tv_value_bounds(cx, a).greatest, up), tv_int_of(1));
    tv_int end = tv_int_sub(cx, tv_int_mul(cx, words, down), tv_int_of(1));
    *witness = tv_int_max(top, end);
    if (!tv_int_eq(top, end))
        return TV_REFUTED;
    if (!tv_int_lt(top, tv_int_of(TV_MAX_TABLE)) || !tv_int_fits(up) || !tv_can_tabulate(cx, a) ||
        !tv_can_tabulate(cx, r))
        return TV_UNDECIDED;
    tv_table wide = tv_tabulate(cx, a), narrow = tv_tabulate(cx, r);
    bool *in_a = TV_ARRAY(cx, bool, (size_t)words.word),
         *in_r = TV_ARRAY(cx, bool, (size_t)top.word + 1);
    if (!in_a || !in_r)
        return TV_UNDECIDED;
    for (size_t i = 0; i < wide.count; i++)
        in_a[wide.at[i] / up.word] = true;
    for (size_t i = 0; i < narrow.count; i++)
        in_r[narrow.at[i]] = true;
    for (*witness = tv_int_of(0); witness->word <= top.word; witness->word++)
        if (in_r[witness->word] != in_a[witness->word / down.word])
            return TV_REFUTED;
    return TV_HOLDS;
}

/* With one leaf of stride 1 between the steps, both are right. With more, the result repeats
 * itself, which the law allows only if `a` does. */
static void audit_ratio(tv_audit *audit, const tv_layout *a, tv_int up, tv_int down,
                        const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    tv_int weights[2], value;
    if (!widened_twice(cx, r, weights))
        return;
    if (tv_layout_holds(a, TV_UNKNOWN_INT)) {
        report_widened_twice(audit, weights);
        return;
    }
    tv_verdict injective = tv_is_injective(cx, a).verdict;
    if (injective == TV_HOLDS)
        report_widened_twice(audit, weights);
    else if (tv_audit_verdict(audit, same_values(cx, unsigned_leaves(cx, a), up, down,
                                                 unsigned_leaves(cx, r), &value)))
        tv_audit_violation(audit, "element %s lies in only one of the layout and its result",
                           tv_int_text(cx, value));
    audit->undecided |= injective == TV_UNDECIDED;
}

/* An unknown stride holds whole words, so it cannot break the law. An unknown size can break it
 * only if a size of many words does. */
static const tv_layout *known_leaf(tv_ctx *cx, const tv_layout *a, void *n)
{
    tv_mode leaf = a->leaf;
    if (!tv_int_is_known(leaf.shape))
        leaf.shape = tv_int_mul(cx, tv_int_divisor(cx, leaf.shape), *(tv_int *)n);
    return tv_leaf(cx, leaf.shape, tv_int_is_known(leaf.stride) ? leaf.stride : tv_int_of(0));
}

static void audit_widening(tv_audit *audit, const tv_layout *a, tv_int n, const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    if (r && tv_layout_holds(a, TV_UNKNOWN_INT)) {
        tv_swizzle s = a->outer ? a->outer->swizzle : (tv_swizzle){0};
        if (s.bits && tv_int_lt(tv_int_of((int64_t)1 << s.base), n))
            tv_audit_assume(audit, "the swizzle of %s moves whole words", tv_layout_text(cx, a));
        a = tv_map_leaves(cx, tv_inner(cx, a), known_leaf, &n);
        r = scale(audit, a, n, true);
    }
    if (r)
        audit_upcast(audit, a, n, r);
}

static const tv_layout *widen(tv_audit *audit, const tv_layout *a, tv_int n)
{
    const tv_layout *r = scale(audit, a, n, true);
    audit_widening(audit, a, n, r);
    return tv_audit_finish(audit, r);
}

static const tv_layout *narrow(tv_audit *audit, const tv_layout *a, tv_int n)
{
    const tv_layout *r = scale(audit, a, n, false);
    tv_int weights[2];
    if (!tv_int_is(n, 1) && widened_twice(audit->cx, r, weights))
        report_widened_twice(audit, weights);
    return tv_audit_finish(audit, r);
}

static tv_int positive(tv_audit *audit, const tv_tuple *n, const char *noun)
{
    if (tv_check_argument(audit->cx, n) && n->kind == TV_TUPLE_INT && n->value.word > 0 &&
        tv_int_is_known(n->value))
        return tv_int_static(audit->cx, n->value);
    tv_audit_compile_error(audit, "%s must be a positive integer, not %s", noun,
                           tv_tuple_text(audit->cx, n));
    return tv_int_of(1);
}

static const tv_layout *upcast(tv_audit *audit, const tv_operands *x)
{
    return widen(audit, x->a, positive(audit, x->t, "the factor"));
}

static const tv_layout *downcast(tv_audit *audit, const tv_operands *x)
{
    return narrow(audit, x->a, positive(audit, x->t, "the factor"));
}

/* A run-time stride within a word is rounded down to 0, where a static one would shrink its mode.
 */
static void audit_aliasing(tv_audit *audit, const tv_layout *a, const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    if (tv_layout_holds(a, TV_UNKNOWN_INT) ||
        tv_is_injective(cx, unsigned_leaves(cx, a)).verdict != TV_HOLDS)
        return;
    tv_answer distinct = tv_is_injective(cx, unsigned_leaves(cx, r));
    if (tv_audit_verdict(audit, distinct.verdict))
        tv_audit_violation(audit, "in the result, %s", distinct.why);
}

static const tv_layout *recast(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *a = x->a;
    tv_int from = positive(audit, x->t, "a width"), to = positive(audit, x->u, "a width");
    tv_int common = tv_int_gcd(cx, from, to);
    tv_int up = tv_int_div(cx, to, common), down = tv_int_div(cx, from, common);
    if (!tv_check_argument(cx, a))
        return NULL;
    if (tv_int_is(down, 1))
        return tv_int_is(up, 1) ? a : widen(audit, a, up);
    if (tv_int_is(up, 1))
        return narrow(audit, a, down);
    const tv_layout *wide = scale(audit, a, up, true), *r = scale(audit, wide, down, false);
    if (r && a->kinds) {
        audit_widening(audit, a, up, wide);
        audit_aliasing(audit, a, r);
    }
    if (r)
        audit_ratio(audit, a, up, down, r);
    return tv_audit_finish(audit, r);
}

const tv_layout *tv_upcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a)
{
    tv_audit audit = {cx, "upcast", .is_maximal = true};
    return tv_run_operation(&audit, upcast, &(tv_operands){a, .t = n});
}

const tv_layout *tv_downcast(tv_ctx *cx, const tv_tuple *n, const tv_layout *a)
{
    return tv_run_operation(&(tv_audit){cx, "downcast"}, downcast, &(tv_operands){a, .t = n});
}

const tv_layout *tv_recast_layout(tv_ctx *cx, const tv_tuple *old_bits, const tv_tuple *new_bits,
                                  const tv_layout *a)
{
    tv_audit audit = {cx, "recast_layout", .is_maximal = true};
    return tv_run_operation(&audit, recast, &(tv_operands){a, .t = old_bits, .u = new_bits});
}
