/* The law of a composition, r(i) == A(B(i)), where the walk itself has not shown that it holds.
 *
 * On known integers it is proved or refuted on boxes. Other layouts are reduced to that. The walk
 * never looks at A's strides, and its result is linear in them, so the law holds for basis strides
 * and for every value of unknown ones if it holds for each independent part of them. */
#include "algebra/basis.h"
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"

/* Past its bounded modes A is linear. So, where B keeps one sign, the error of a result repeats
 * along each leaf once the leaf has moved B by a multiple of their size. One period is enough. */
static void keep_one_period(tv_ctx *cx, tv_modes domain, const tv_layout *a, const tv_layout *b)
{
    tv_bounds bounds = tv_value_bounds(cx, b);
    if (bounds.least.word && bounds.greatest.word)
        return;
    tv_modes m = tv_extended_modes(cx, a);
    tv_int bounded = tv_int_of(1);
    for (size_t k = 0; k + 1 < m.count; k++)
        bounded = tv_int_mul(cx, bounded, tv_int_abs(cx, m.at[k].shape));
    for (size_t j = 0; j < domain.count; j++) {
        tv_mode *leaf = &domain.at[j];
        tv_int common = tv_int_gcd(cx, bounded, tv_at(cx, b, leaf->stride));
        leaf->shape =
            tv_int_min(leaf->shape, tv_int_add(cx, tv_int_div(cx, bounded, common), tv_int_of(1)));
    }
}

/* Whether the law is refuted, for layouts of known integers. */
static bool fails_at(tv_audit *audit, tv_composite c, tv_int *index)
{
    tv_ctx *cx = audit->cx;
    c = (tv_composite){tv_layout_static(cx, c.outer), tv_layout_static(cx, c.inner),
                       tv_layout_static(cx, c.whole)};
    if (!c.outer || !c.inner || !c.whole)
        return false;
    tv_modes domain = tv_domain(cx, c.whole);
    if (!c.inner->outer && !c.whole->outer)
        keep_one_period(cx, domain, c.outer, c.inner);
    return tv_audit_verdict(audit, tv_prove(cx, &audit->budget, domain, tv_composes, &c, index));
}

/* Whether two strides are multiples of one basis by known factors, or are both known integers. */
static bool are_dependent(tv_int a, tv_int b)
{
    for (; tv_int_form_of(a) == TV_FORM_BASIS; a = a.detail->parts[0], b = b.detail->parts[0])
        if (tv_int_form_of(b) != TV_FORM_BASIS || a.detail->mode != b.detail->mode)
            return false;
    return tv_int_form_of(b) != TV_FORM_BASIS && !tv_int_has(a, TV_UNKNOWN_INT) &&
           !tv_int_has(b, TV_UNKNOWN_INT);
}

/* The modes with integers for the strides that depend on that of mode k, and 0 for the others. They
 * are run-time values, so that no modes merge and the walk stays the same. */
static const tv_layout *part_of(tv_ctx *cx, tv_modes m, size_t k)
{
    tv_mode *part = TV_ARRAY(cx, tv_mode, m.count);
    tv_int denominator = tv_int_of(1);
    for (size_t j = 0; j < m.count; j++) {
        tv_int scale = tv_basis_value(m.at[j].stride);
        if (tv_int_form_of(scale) == TV_FORM_FRACTION)
            denominator = tv_int_mul(cx, denominator, scale.detail->parts[1]);
    }
    for (size_t j = 0; part && j < m.count; j++) {
        tv_int scale = are_dependent(m.at[k].stride, m.at[j].stride)
                           ? tv_int_mul(cx, tv_basis_value(m.at[j].stride), denominator)
                           : tv_int_of(j == k);
        part[j] = (tv_mode){m.at[j].shape, tv_int_at_runtime(cx, scale)};
    }
    return part ? tv_layout_of(cx, part, m.count) : NULL;
}

static bool some_part_fails_at(tv_audit *audit, tv_modes m, const tv_layout *b, tv_int *index)
{
    tv_ctx *cx = audit->cx;
    for (size_t k = 0; k < m.count; k++) {
        size_t first = 0;
        while (first < k && !are_dependent(m.at[first].stride, m.at[k].stride))
            first++;
        if (!tv_budget_spend(cx, &audit->budget, 64 * (m.count + b->leaves), tv_int_of(0)))
            return tv_audit_verdict(audit, TV_UNDECIDED);
        if (first < k)
            continue;
        const tv_layout *part = part_of(cx, m, k);
        if (fails_at(audit, (tv_composite){part, b, tv_compose_quietly(audit, part, b)}, index))
            return true;
    }
    return false;
}

/* A's modes up to the first bounded one of unknown size. If B never leaves the least that they can
 * hold, the size and the later modes make no difference. Otherwise there are no modes to return. */
static tv_modes known_modes(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_modes m = tv_extended_modes(cx, a);
    tv_int least = tv_int_of(1);
    for (size_t k = 0; k + 1 < m.count; k++) {
        least = tv_int_mul(cx, least, tv_int_divisor(cx, m.at[k].shape));
        if (tv_int_is_known(m.at[k].shape))
            continue;
        tv_bounds bounds = tv_value_bounds(cx, b);
        m.at[k].shape = tv_int_of(2);
        return (tv_modes){m.at,
                          !bounds.least.word && tv_int_lt(bounds.greatest, least) ? k + 1 : 0};
    }
    return m;
}

static const char *step_text(const tv_audit *audit)
{
    return audit->is_composition ? "" : "in its step composition(A, B), ";
}

static const char *operands_text(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_format(cx, "for A = %s and B = %s", tv_layout_text(cx, a), tv_layout_text(cx, b));
}

static void report_index(tv_audit *audit, tv_composite c, tv_int i)
{
    tv_ctx *cx = audit->cx;
    const char *operands = operands_text(cx, c.outer, c.inner), *index = tv_int_text(cx, i);
    tv_int middle = tv_at(cx, c.inner, i);
    if (tv_layout_holds(c.outer, TV_UNKNOWN_INT))
        tv_audit_violation(audit,
                           "%sat index %s the result is not A(B(%s)) = A(%s) for most values of "
                           "the unknowns, %s",
                           step_text(audit), index, index, tv_int_text(cx, middle), operands);
    else
        tv_audit_violation(
            audit, "%sat index %s the result gives %s, but A(B(%s)) = A(%s) = %s, %s",
            step_text(audit), index, tv_int_text(cx, tv_at(cx, c.whole, i)), index,
            tv_int_text(cx, middle), tv_int_text(cx, tv_at(cx, c.outer, middle)), operands);
}

/* B's values are coordinates of A, so each mode of A is composed with that mode of B's values. */
static void audit_each_mode(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    size_t rank = tv_codomain_rank(cx, b);
    for (tv_path path = {audit->mode}; path.index < rank; path.index++) {
        const tv_layout *mode = tv_mode_at(cx, a, path.index),
                        *part = tv_project(cx, b, path.index);
        audit->mode = &path;
        tv_audit_composition(audit, mode, part, tv_compose_quietly(audit, mode, part));
        audit->mode = path.parent;
    }
}

/* CuTe divides by a run-time size without checking that it divides, and may lose indices. */
static bool keeps_the_size(tv_audit *audit, tv_composite c)
{
    tv_ctx *cx = audit->cx;
    tv_int size = tv_size(cx, c.whole), wanted = tv_size(cx, c.inner);
    if (!tv_int_lt(size, wanted))
        return true;
    tv_audit_violation(audit, "%sthe result has %s of the %s indices of B, %s", step_text(audit),
                       tv_int_text(cx, size), tv_int_text(cx, wanted),
                       operands_text(cx, c.outer, c.inner));
    return false;
}

static void audit_symbolic(tv_audit *audit, tv_composite c)
{
    tv_ctx *cx = audit->cx;
    bool known = !tv_layout_holds(c.inner, TV_UNKNOWN_INT) && !c.inner->outer;
    tv_modes m = known ? known_modes(cx, c.outer, c.inner) : (tv_modes){0};
    tv_int i = tv_int_of(0);
    if (m.count && some_part_fails_at(audit, m, c.inner, &i))
        report_index(audit, c, i);
    else if (!m.count && (tv_extended_modes(cx, c.outer).count > 1 || c.inner->outer))
        tv_audit_assume(audit, "the steps of %s divide the modes of %s evenly",
                        tv_layout_text(cx, c.inner), tv_layout_text(cx, c.outer));
}

void tv_audit_composition(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                          const tv_layout *result)
{
    tv_composite c = {a, b, result};
    tv_int i = tv_int_of(0);
    if (!tv_audit_sizes(audit, result) || audit->violation || !tv_check_argument(audit->cx, a) ||
        !tv_check_argument(audit->cx, b))
        return;
    if ((a->kinds | b->kinds) & TV_RUNTIME_INT && !keeps_the_size(audit, c))
        return;
    if (b->kinds & TV_BASIS_INT)
        audit_each_mode(audit, a, b);
    else if ((a->kinds | b->kinds) & TV_SYMBOLIC_INT)
        audit_symbolic(audit, c);
    else if (fails_at(audit, c, &i))
        report_index(audit, c, i);
}
