/* The wording of compile errors, violations of a law, and explanations. */
#include "algebra/operations/audit.h"

const char *tv_path_text(tv_ctx *cx, const tv_path *path)
{
    return path->parent ? tv_format(cx, "%s.%zu", tv_path_text(cx, path->parent), path->index)
                        : tv_format(cx, "%zu", path->index);
}

const char *tv_modes_text(tv_ctx *cx, const tv_mode *modes, size_t count)
{
    return tv_layout_text(cx, tv_layout_of(cx, modes, count));
}

static TV_PRINTF(2, 0) const
    char *with_mode_prefix(const tv_audit *audit, const char *format, va_list args)
{
    tv_text out = {.cx = audit->cx};
    if (audit->mode)
        tv_printf(&out, "in mode %s, ", tv_path_text(audit->cx, audit->mode));
    tv_vprintf(&out, format, args);
    return tv_string(&out);
}

void *tv_audit_compile_error(tv_audit *audit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    tv_fail(audit->cx, "%s: %s", audit->operation, with_mode_prefix(audit, format, args));
    va_end(args);
    return NULL;
}

void tv_audit_violation(tv_audit *audit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!audit->violation)
        audit->violation = with_mode_prefix(audit, format, args);
    va_end(args);
}

void tv_audit_assume(tv_audit *audit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!audit->assumption)
        audit->assumption = with_mode_prefix(audit, format, args);
    va_end(args);
}

bool tv_audit_verdict(tv_audit *audit, tv_verdict verdict)
{
    audit->undecided |= verdict == TV_UNDECIDED;
    return verdict == TV_REFUTED && !audit->violation;
}

static const tv_layout *leaf_below_one(const tv_layout *a)
{
    if (!a->depth)
        return a->leaf.shape.word < 1 ? a : NULL;
    const tv_layout *found = NULL;
    for (size_t i = 0; !found && i < a->count; i++)
        found = leaf_below_one(a->modes[i]);
    return found;
}

bool tv_audit_sizes(tv_audit *audit, const tv_layout *result)
{
    const tv_layout *leaf = result ? leaf_below_one(result) : NULL;
    if (leaf)
        tv_audit_violation(audit, "%s leads to the size %s, so no index is valid",
                           tv_int_is_static(leaf->leaf.shape) ? "a negative stride"
                                                              : "a run-time value",
                           tv_int_text(audit->cx, leaf->leaf.shape));
    return result && !leaf && !tv_failed(audit->cx);
}

const char *tv_result_text(const tv_audit *audit, const tv_layout *result)
{
    tv_ctx *cx = audit->cx;
    return audit->returns_size ? tv_int_text(cx, tv_size(cx, result)) : tv_layout_text(cx, result);
}

void tv_audit_report(tv_audit *audit, const char *returned, bool only_warn)
{
    tv_ctx *cx = audit->cx;
    if (!audit->violation && !audit->undecided) {
        if (audit->assumption)
            tv_warn(cx, TV_NOWHERE,
                    "%s: its law depends on the unknowns, and is not checked; CuTe assumes that %s",
                    audit->operation, audit->assumption);
        return;
    }
    const char *message =
        audit->violation
            ? tv_format(cx, "%s is unsound: %s; CuTe returns %s", audit->operation,
                        audit->violation, returned)
            : tv_format(cx, "%s: its law is not decided within " TV_BUDGET_TEXT "; CuTe returns %s",
                        audit->operation, returned);
    if (only_warn)
        tv_warn(cx, TV_NOWHERE, "%s", message);
    else
        tv_raise(cx, audit->violation ? TV_UNSOUND : TV_LIMIT, TV_NOWHERE, "%s", message);
}

/* A size below 1 stays an error even under as-cute, because such a layout has no valid index. */
const tv_layout *tv_audit_finish_unproved(tv_audit *audit, const tv_layout *result)
{
    tv_ctx *cx = audit->cx;
    if (tv_check_argument(cx, result))
        tv_audit_report(audit, tv_result_text(audit, result),
                        cx->as_cute && !leaf_below_one(result));
    return tv_failed(cx) ? NULL : result;
}

void tv_explain_step(const tv_audit *audit, const char *format, ...)
{
    tv_text *out = audit->cx->explanation;
    for (const tv_path *path = audit->mode; path; path = path->parent)
        tv_put(out, "  ");
    va_list args;
    va_start(args, format);
    tv_vprintf(out, format, args);
    va_end(args);
    tv_put(out, "\n");
}
