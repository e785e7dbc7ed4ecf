/* What two layouts have in common: the run of values 0, 1, 2, ... that both take at the same
 * indices. It is the leading mode of A composed with B's right inverse, if that has stride 1. A
 * swizzle cuts the run to the 2^base values that it moves together, unless both have the same one.
 */
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"

typedef struct {
    const tv_layout *a, *b, *inverse; /* plain; the inverse is that of b */
    tv_int length;
    bool contiguous, proved_sound;
} common_run;

/* A swizzled layout goes first, as in CuTe. */
static common_run find_run(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    bool swap = b->outer && !a->outer;
    common_run run = {tv_inner(cx, swap ? b : a), tv_inner(cx, swap ? a : b), .proved_sound = true};
    if (tv_layout_holds(a, TV_BASIS_INT) || tv_layout_holds(b, TV_BASIS_INT))
        tv_audit_compile_error(audit,
                               "coordinates are not adjacent in memory, and %s has basis strides",
                               tv_layout_text(cx, tv_layout_holds(a, TV_BASIS_INT) ? a : b));
    run.inverse = tv_invert_right(audit, run.b);
    tv_modes m =
        tv_merged_leaves(cx, tv_compose_unaudited(audit, run.a, run.inverse, &run.proved_sound));
    run.contiguous =
        m.count && tv_int_is_static(m.at->shape) && tv_int_is_constant(m.at->stride, 1);
    run.length = run.contiguous ? m.at->shape : tv_int_of(1);
    return run;
}

static tv_int limited_by_swizzle(const tv_layout *a, tv_int length)
{
    return a->outer ? tv_int_min(length, tv_int_of((int64_t)1 << a->outer->swizzle.base)) : length;
}

/* The inverse takes a value to an index where B gives it. Whether A has that index, and gives the
 * same there. */
static bool is_shared(tv_coord_box *box, tv_affine value, const void *subject)
{
    const common_run *run = subject;
    tv_affine index = tv_affine_at(box, run->inverse, value);
    return tv_affine_below(box, index, tv_size(box->cx, run->a)) &&
           tv_affine_equal(box, tv_affine_at(box, run->a, index), value);
}

/* The inverse picks one index for each value. Where B has others, any of them may be shared. */
static tv_verdict share_other_indices(tv_ctx *cx, const common_run *run, tv_int *value)
{
    if (tv_is_injective(cx, run->b).verdict == TV_HOLDS)
        return TV_REFUTED;
    if (tv_int_lt(tv_int_of(1 << 22), tv_size(cx, run->b)) || !tv_can_tabulate(cx, run->b))
        return TV_UNDECIDED;
    tv_table values = tv_tabulate(cx, run->b);
    tv_int size = tv_size(cx, run->a);
    bool *shared = TV_ARRAY(cx, bool, values.count + 1);
    for (size_t i = 0; shared && i < values.count && tv_int_lt(tv_int_of((int64_t)i), size); i++)
        if ((uint64_t)values.at[i] < values.count &&
            tv_int_is(tv_at(cx, run->a, tv_int_of((int64_t)i)), values.at[i]))
            shared[values.at[i]] = true;
    for (*value = tv_int_of(0); shared && shared[value->word];)
        value->word++;
    return tv_int_lt(*value, run->length) ? TV_REFUTED : TV_HOLDS;
}

/* A layout must be right at the inverse's own indices; for a vector, any shared index will do. */
static void audit_indices(tv_audit *audit, common_run run)
{
    tv_ctx *cx = audit->cx;
    if (tv_layout_holds(run.a, TV_UNKNOWN_INT) || tv_layout_holds(run.b, TV_UNKNOWN_INT)) {
        if (!run.proved_sound || !tv_int_alike(tv_size(cx, run.a), tv_size(cx, run.b)))
            tv_audit_assume(audit, "%s and %s have the same shape", tv_layout_text(cx, run.a),
                            tv_layout_text(cx, run.b));
        return;
    }
    if (run.proved_sound && !tv_int_lt(tv_size(cx, run.a), tv_size(cx, run.b)))
        return;
    tv_int value;
    tv_modes domain = tv_domain(cx, tv_leaf(cx, run.length, tv_int_of(1)));
    tv_verdict verdict = tv_prove(cx, &audit->budget, domain, is_shared, &run, &value);
    if (verdict == TV_REFUTED && audit->returns_size)
        verdict = share_other_indices(cx, &run, &value);
    if (!tv_audit_verdict(audit, verdict))
        return;
    tv_int index = tv_at(cx, run.inverse, value);
    if (audit->returns_size)
        tv_audit_violation(audit, "at no index do both layouts give %s", tv_int_text(cx, value));
    else if (!tv_int_lt(index, tv_size(cx, run.a)))
        tv_audit_violation(audit, "the result takes %s to index %s, which %s does not have",
                           tv_int_text(cx, value), tv_int_text(cx, index),
                           tv_layout_text(cx, run.a));
    else
        tv_audit_violation(audit, "the result takes %s to index %s, where %s gives %s",
                           tv_int_text(cx, value), tv_int_text(cx, index),
                           tv_layout_text(cx, run.a), tv_int_text(cx, tv_at(cx, run.a, index)));
}

typedef struct {
    const tv_layout *a, *b; /* the run's values under each side's swizzle and offset */
    tv_int distance;
} swizzled_run;

static bool keeps_its_distance(tv_coord_box *box, tv_affine i, const void *subject)
{
    const swizzled_run *run = subject;
    tv_affine moved = tv_affine_at(box, run->b, i);
    moved.base = tv_int_add(box->cx, moved.base, run->distance);
    return tv_affine_equal(box, tv_affine_at(box, run->a, i), moved);
}

/* CuTe assumes that an offset keeps the run within the values that a swizzle moves together. */
static void audit_offsets(tv_audit *audit, const tv_layout *a, const tv_layout *b, tv_int length)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *values = tv_leaf(cx, length, tv_int_of(1));
    swizzled_run run = {tv_with_outer(cx, values, a->outer), tv_with_outer(cx, values, b->outer)};
    if (tv_layout_holds(run.a, TV_UNKNOWN_INT) || tv_layout_holds(run.b, TV_UNKNOWN_INT)) {
        tv_audit_assume(audit, "no offset moves the run across a step of a swizzle");
        return;
    }
    tv_int i = tv_int_of(0), first_a = tv_at(cx, run.a, i), first_b = tv_at(cx, run.b, i);
    run.distance = tv_int_sub(cx, first_a, first_b);
    if (tv_audit_verdict(audit, tv_prove(cx, &audit->budget, tv_domain(cx, values),
                                         keeps_its_distance, &run, &i)))
        tv_audit_violation(audit,
                           "elements 0 and %s of the run are at %s and %s in one layout, but at %s "
                           "and %s in the other",
                           tv_int_text(cx, i), tv_int_text(cx, first_a),
                           tv_int_text(cx, tv_at(cx, run.a, i)), tv_int_text(cx, first_b),
                           tv_int_text(cx, tv_at(cx, run.b, i)));
}

static void audit_run(tv_audit *audit, const tv_operands *x, common_run run)
{
    if (tv_failed(audit->cx) || tv_int_is(run.length, 1))
        return;
    audit_indices(audit, run);
    if (x->a->outer || x->b->outer)
        audit_offsets(audit, x->a, x->b, run.length);
}

static const tv_layout *common_layout(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    if (!tv_check_argument(cx, x->a) || !tv_check_argument(cx, x->b))
        return NULL;
    if (x->a->outer && x->b->outer)
        return tv_audit_compile_error(audit, "at most one of the two layouts may be swizzled");
    common_run run = find_run(audit, x->a, x->b);
    if (!run.contiguous)
        return tv_leaf64(cx, 1, 0);
    tv_int one = tv_int_of(1), cut = limited_by_swizzle(x->a, limited_by_swizzle(x->b, run.length));
    const tv_layout *r =
        tv_compose_unaudited(audit, run.inverse, tv_leaf(cx, run.length, one), &run.proved_sound);
    if (tv_int_lt(cut, run.length))
        r = tv_compose_unaudited(audit, r, tv_leaf(cx, cut, one), &run.proved_sound);
    run.inverse = r;
    run.length = tv_int_min(cut, tv_size(cx, r));
    audit_run(audit, x, run);
    return tv_audit_finish(audit, r);
}

static const tv_layout *common_vector(tv_audit *audit, const tv_operands *x)
{
    const tv_layout *a = x->a, *b = x->b;
    if (!tv_check_argument(audit->cx, a) || !tv_check_argument(audit->cx, b))
        return NULL;
    common_run run = find_run(audit, a, b);
    if (!a->outer || !b->outer ||
        memcmp(&a->outer->swizzle, &b->outer->swizzle, sizeof(tv_swizzle)) != 0)
        run.length = limited_by_swizzle(a, limited_by_swizzle(b, run.length));
    audit_run(audit, x, run);
    return tv_audit_finish(audit, tv_leaf(audit->cx, run.length, tv_int_of(1)));
}

const tv_layout *tv_max_common_layout(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_audit audit = {cx, "max_common_layout", .is_maximal = true};
    return tv_run_operation(&audit, common_layout, &(tv_operands){a, b});
}

const tv_tuple *tv_max_common_vector(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_audit audit = {cx, "max_common_vector", .is_maximal = true, .returns_size = true};
    return tv_layout_size(cx, tv_run_operation(&audit, common_vector, &(tv_operands){a, b}));
}
