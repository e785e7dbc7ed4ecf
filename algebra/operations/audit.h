/* The record of one operation as it runs.
 *
 * An operation takes CuTe's steps, whether or not they are right, and notes here the first way in
 * which its law fails. It reports only at the end, because a later step may still fail to compile,
 * and because the report shows the whole of what CuTe would return. */
#ifndef TV_ALGEBRA_OPERATIONS_AUDIT_H
#define TV_ALGEBRA_OPERATIONS_AUDIT_H

#include "algebra/layout.h"
#include "algebra/proofs/budget.h"

/* Where a mode lies in its layout. NULL is the whole. */
typedef struct tv_path {
    const struct tv_path *parent;
    size_t index;
} tv_path;

/* "1.0" for mode 0 of mode 1. */
const char *tv_path_text(tv_ctx *cx, const tv_path *path);

typedef struct {
    tv_ctx *cx;
    const char *operation;
    const tv_path *mode; /* the current mode, under a by-mode tiler */
    const char *violation;
    const char *assumption; /* about unknowns, on which the law depends */
    bool undecided;
    bool is_composition; /* and not an operation that has a composition as one of its steps */
    bool is_maximal;     /* it promises the longest, the widest or the simplest result there is */
    bool returns_size;   /* its result stands for its size alone */
    tv_budget budget;
} tv_audit;

/* CuTe would not compile this. Fails the context and returns NULL. */
TV_PRINTF(2, 3) void *tv_audit_compile_error(tv_audit *audit, const char *format, ...);

/* The law fails, as the witness in this message shows. */
TV_PRINTF(2, 3) void tv_audit_violation(tv_audit *audit, const char *format, ...);

/* The law holds only if this is true of the unknowns. The result gets a warning that says so. */
TV_PRINTF(2, 3) void tv_audit_assume(tv_audit *audit, const char *format, ...);

/* Notes a verdict on the law. True if the caller should now describe the violation. */
bool tv_audit_verdict(tv_audit *audit, tv_verdict verdict);

/* Whether every size is at least 1. If not, that is recorded as the violation. */
bool tv_audit_sizes(tv_audit *audit, const tv_layout *result);

const char *tv_result_text(const tv_audit *audit, const tv_layout *result);

/* Reports a law that fails, is undecided or rests on an assumption. `returned` is CuTe's result. */
void tv_audit_report(tv_audit *audit, const char *returned, bool only_warn);
const tv_layout *tv_audit_finish_unproved(tv_audit *audit, const tv_layout *result);

/* Ends an operation: returns its result, or reports that its law fails or is undecided. */
static inline const tv_layout *tv_audit_finish(tv_audit *audit, const tv_layout *result)
{
    if (audit->violation || audit->undecided || audit->assumption)
        return tv_audit_finish_unproved(audit, result);
    return tv_failed(audit->cx) ? NULL : result;
}

/* Adds a line to the explanation. Its arguments are not evaluated unless one is being written. */
#define TV_EXPLAIN(audit, ...)                   \
    do {                                         \
        if ((audit)->cx->explanation)            \
            tv_explain_step(audit, __VA_ARGS__); \
    } while (0)

TV_PRINTF(2, 3) void tv_explain_step(const tv_audit *audit, const char *format, ...);

/* Modes as a flat layout, for messages. */
const char *tv_modes_text(tv_ctx *cx, const tv_mode *modes, size_t count);

#endif
