/* Operations on run-time values.
 *
 * CuTe decides each step by its types, so it cannot merge modes, or see that a stride is 1, where
 * an integer is known only at run time. The steps here do the same. Their result is returned unless
 * it is worse than the one that the same values give as static integers: it does not compile, it
 * breaks the law, or it falls short where the operation promises the most that is possible. Then
 * the static result is returned, with a warning that gives CuTe's. */
#include "algebra/operations/steps.h"

static bool has_runtime_value(const tv_operands *x)
{
    return tv_layout_holds(x->a, TV_RUNTIME_INT) || tv_layout_holds(x->b, TV_RUNTIME_INT) ||
           (x->t && tv_tuple_holds(x->t, TV_RUNTIME_INT)) ||
           (x->u && tv_tuple_holds(x->u, TV_RUNTIME_INT));
}

/* "(_4,_8):(_1,4)": the first operand that has a run-time value. */
static const char *operand_text(tv_ctx *cx, tv_operands x)
{
    if (tv_layout_holds(x.a, TV_RUNTIME_INT) || tv_layout_holds(x.b, TV_RUNTIME_INT))
        return tv_layout_typed_text(cx, tv_layout_holds(x.a, TV_RUNTIME_INT) ? x.a : x.b);
    return tv_tuple_typed_text(cx, tv_tuple_holds(x.t, TV_RUNTIME_INT) ? x.t : x.u);
}

static const tv_layout *compare_with_static(tv_audit *audit, tv_operation *operation, tv_operands x)
{
    tv_ctx *cx = audit->cx;
    tv_audit fresh = *audit;
    size_t warnings = cx->warning_count;
    const tv_layout *cute = operation(audit, &x);
    if (cute ? !audit->is_maximal : !tv_can_recover(cx))
        return cute;
    tv_diagnostic error = tv_take_error(cx);

    tv_keep_warnings(cx, warnings);
    TV_EXPLAIN(audit, "again, with every integer static:");
    tv_operands all_static = {tv_layout_static(cx, x.a),
                              tv_layout_static(cx, x.b),
                              tv_tuple_static(cx, x.t),
                              tv_tuple_static(cx, x.u),
                              x.apply,
                              x.grouping};
    const tv_layout *ours = operation(&fresh, &all_static);
    if (!ours && tv_recover(cx))
        return cute ? cute : tv_reraise(cx, error);
    if (!ours || tv_layout_equal(ours, cute))
        return ours ? cute : NULL;
    const char *outcome = cute ? tv_format(cx, "CuTe returns %s", tv_result_text(audit, cute))
                          : error.status == TV_UNSOUND
                              ? tv_format(cx, "CuTe's %s", error.message)
                              : tv_format(cx, "CuTe has no answer (%s)", error.message);
    tv_warn(cx, TV_NOWHERE,
            "%s gives %s only if every integer is static, but those without '_' in %s are run-time "
            "values: %s",
            audit->operation, tv_result_text(audit, ours), operand_text(cx, x), outcome);
    return ours;
}

const tv_layout *tv_run_operation(tv_audit *audit, tv_operation *operation, const tv_operands *x)
{
    if (!has_runtime_value(x) || audit->cx->as_cute || tv_failed(audit->cx))
        return operation(audit, x);
    return compare_with_static(audit, operation, *x);
}
