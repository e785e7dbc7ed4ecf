/* The rule table. A rule is one row, which also feeds `tvcheck explain`, docs/rules.md, SARIF and
 * a test that runs both of its examples. Rows stand beside their checks, a family to a file of
 * verify/traits/, verify/plans/ or verify/xe/. */
#ifndef TV_VERIFY_RULES_H
#define TV_VERIFY_RULES_H

#include "verify/probe/hardware.h"
#include "verify/result.h"

typedef struct tv_rule tv_rule;

/* One trait or plan under the rules. */
typedef struct {
    tv_ctx *cx;
    tv_result *result;
    const tv_rule *rule; /* the one that is running */

    const tv_trait *trait;
    const tv_observation *seen; /* of a trait's op, by tv_evidence; all NULL where not asked */
    bool on_trial; /* the subject is a candidate fix: its first error is enough, and not reported */

    const struct tv_simulation *simulation; /* of a plan */

    tv_finding spare; /* tv_refute's answer once the context has failed */
} tv_check;

struct tv_rule {
    const char *name;
    tv_severity severity;
    const char *summary;       /* when it fires: one line, no full stop */
    const char *why;           /* a paragraph: why it matters, and what it lets pass */
    const char *wrong, *right; /* .tv text, or a C++ `template`: only the first breaks a rule */
    void (*check[TV_KINDS])(tv_check *check); /* NULL for a kind that it does not concern */
    void (*check_xe)(tv_check *check); /* if set, it judges an Xe trait in place of `check` */
};

/* The families, in the order in which they run. Each ends with a NULL name. */
extern const tv_rule tv_coverage_rules[], tv_agreement_rules[], tv_transfer_rules[], tv_xe_rules[];
extern const tv_rule tv_operand_rules[], tv_element_rules[], tv_cost_rules[];

/* The i-th rule of all, or NULL past the last. */
const tv_rule *tv_rule_at(size_t i);

/* The rule of this name; else NULL, and `*hint` is "; did you mean 'x'?" or "". */
const tv_rule *tv_find_rule(tv_ctx *cx, const char *name, const char **hint);

/* Runs every rule for the result's kind, and settles its outcome. A rule that fails the context
 * leaves the result undecided, with that error as the reason: an error is never a pass. */
void tv_run_rules(tv_check *check);

/* For a trait that has `malformed` set, and so no layouts for the other rules. */
void tv_refute_malformed(tv_check *check);

/* Sets the outcome from the findings that count. `strict` makes warnings fail too. */
void tv_settle(tv_result *result, bool strict);

/* --- For checks --- */

/* Adds a finding of the running rule, for the caller to complete. Never NULL. */
TV_PRINTF(3, 4) tv_finding *tv_refute(tv_check *check, tv_span at, const char *format, ...);

TV_PRINTF(3, 4) void tv_note(tv_ctx *cx, tv_finding *finding, const char *format, ...);

/* Says that something could not be checked. The first reason stays. */
TV_PRINTF(2, 3) void tv_leave_undecided(tv_check *check, const char *format, ...);

/* Refutes a trait whose op the emulator saw make such an access. */
void tv_check_fault(tv_check *check, tv_fault fault);

/* Whether a rule of this name has fired already; with NULL, whether any error has. */
bool tv_has_fired(const tv_result *result, const char *rule);

#endif
