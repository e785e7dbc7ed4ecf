/* What two layouts have in common: the run of values 0, 1, 2, ... that both take at the same
 * indices. It is the leading mode of A composed with B's right inverse, if that has stride 1. A
 * swizzle cuts the run to the 2^base values that it moves together, and the law is that of the
 * layouts inside. */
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
    run.inverse = tv_invert_right(audit, run.b);
    tv_modes m =
        tv_merged_leaves(cx, tv_compose_unaudited(audit, run.a, run.inverse, &run.proved_sound));
    run.contiguous = m.count && tv_int_is(m.at->stride, 1);
    run.length = run.contiguous ? m.at->shape : tv_int_of(1);
    return run;
}

static tv_int limited_by_swizzle(const tv_layout *a, tv_int length)
{
    return a->outer ? tv_int_min(length, tv_int_of((int64_t)1 << a->outer->swizzle.base)) : length;
}

static void audit_identity(tv_audit *audit, const tv_layout *a, const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    tv_int i;
    if (tv_audit_verdict(audit, tv_prove(cx, &audit->budget, tv_domain(cx, r), tv_composes,
                                         &(tv_composite){a, r}, &i)))
        tv_audit_violation(audit, "the result takes %s to index %s, where %s gives %s",
                           tv_int_text(cx, i), tv_int_text(cx, tv_at(cx, r, i)),
                           tv_layout_text(cx, a), tv_int_text(cx, tv_at(cx, a, tv_at(cx, r, i))));
}

const tv_layout *tv_max_common_layout(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_audit audit = {cx, "max_common_layout"};
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    if (a->outer && b->outer)
        return tv_audit_compile_error(&audit, "at most one of the two layouts may be swizzled");
    common_run run = find_run(&audit, a, b);
    if (!run.contiguous)
        return tv_leaf64(cx, 1, 0);
    tv_int one = tv_int_of(1), cut = limited_by_swizzle(a, limited_by_swizzle(b, run.length));
    const tv_layout *r =
        tv_compose_unaudited(&audit, run.inverse, tv_leaf(cx, run.length, one), &run.proved_sound);
    if (tv_int_lt(cut, run.length))
        r = tv_compose_unaudited(&audit, r, tv_leaf(cx, cut, one), &run.proved_sound);
    if (r && !run.proved_sound) {
        audit_identity(&audit, run.a, r);
        audit_identity(&audit, run.b, r);
    }
    return tv_audit_finish(&audit, r);
}

/* The inverse picks one index for each value. Where B has others, any of them may be shared. */
static tv_verdict share_other_indices(tv_ctx *cx, const common_run *run, tv_int *value)
{
    if (tv_is_injective(cx, run->b).verdict == TV_HOLDS)
        return TV_REFUTED;
    if (tv_int_lt(tv_int_of(1 << 22), tv_size(cx, run->b)) || !tv_can_tabulate(cx, run->b))
        return TV_UNDECIDED;
    tv_table values = tv_tabulate(cx, run->b);
    bool *shared = TV_ARRAY(cx, bool, values.count + 1);
    for (size_t i = 0; shared && i < values.count; i++)
        if ((uint64_t)values.at[i] < values.count &&
            tv_int_is(tv_at(cx, run->a, tv_int_of((int64_t)i)), values.at[i]))
            shared[values.at[i]] = true;
    for (*value = tv_int_of(0); shared && shared[value->word];)
        value->word++;
    return tv_int_lt(*value, run->length) ? TV_REFUTED : TV_HOLDS;
}

const tv_tuple *tv_max_common_vector(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_audit audit = {cx, "max_common_vector"};
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    common_run run = find_run(&audit, a, b);
    if (!a->outer || !b->outer ||
        memcmp(&a->outer->swizzle, &b->outer->swizzle, sizeof(tv_swizzle)) != 0)
        run.length = limited_by_swizzle(a, limited_by_swizzle(b, run.length));
    if (!run.proved_sound) {
        tv_int value;
        tv_verdict verdict =
            tv_prove(cx, &audit.budget, tv_domain(cx, tv_leaf(cx, run.length, tv_int_of(1))),
                     tv_composes, &(tv_composite){run.a, run.inverse}, &value);
        if (tv_audit_verdict(&audit, verdict == TV_REFUTED ? share_other_indices(cx, &run, &value)
                                                           : verdict))
            tv_audit_violation(&audit, "at no index do both layouts give %s",
                               tv_int_text(cx, value));
        tv_audit_report(&audit, tv_int_text(cx, run.length), cx->as_cute);
    }
    return tv_tuple_of(cx, run.length);
}
