/* The rule table. A rule is one row, which also feeds `tvcheck explain`, docs/rules.md, SARIF and
 * a test that runs both of its examples. Each row is defined beside its check, in a file of
 * verify/traits/ or verify/plans/. */
#ifndef TV_VERIFY_RULES_H
#define TV_VERIFY_RULES_H

#include "verify/probe/hardware.h"
#include "verify/results/result.h"

/* In the order in which they run. */
typedef enum {
    TV_RULE_MALFORMED_LAYOUT,
    TV_RULE_THREAD_COUNT,
    TV_RULE_OVERLAP,
    TV_RULE_HOLE,
    TV_RULE_OUTSIDE_TILE,
    TV_RULE_SIDE_MISMATCH,
    TV_RULE_REF_LAYOUT,
    TV_RULE_REGISTER_SIZE,
    TV_RULE_WRONG_TRANSFER,
    TV_RULE_UNWRITTEN,
    TV_RULE_INVALID_OP,
    TV_RULE_WRONG_TYPE,
    TV_RULE_WRONG_FRAGMENT,
    TV_RULE_UNIFORM_ADDRESS,
    TV_RULE_PREFETCH_FOOTPRINT,
    TV_RULE_REGISTER_ORDER,
    TV_RULE_BLOCK_SHAPE,
    TV_RULE_ATOM_FIT,
    TV_RULE_NOT_CONTIGUOUS,
    TV_RULE_MISALIGNED,
    TV_RULE_RUNTIME_STRIDE,
    TV_RULE_DESCRIPTOR_LIMIT,
    TV_RULE_MISSED,
    TV_RULE_DUPLICATE_WRITE,
    TV_RULE_OUT_OF_BOUNDS,
    TV_RULE_WRONG_ELEMENT,
    TV_RULE_IDLE_THREADS,
    TV_RULE_BANK_CONFLICT,
    TV_RULE_UNCOALESCED,
    TV_RULE_UNPROVEN, /* the last, since it is about what the others could not check */
    TV_RULES
} tv_rule_id;

typedef struct tv_rule tv_rule;
struct tv_simulated_side;

/* The state of running the rules on one trait or plan. */
typedef struct {
    tv_ctx *cx;
    tv_result *result;
    const tv_rule *rule; /* the one that is running */

    const tv_trait *trait;
    const tv_observation *seen; /* what the trait's op was observed to do, by tv_evidence */
    bool is_candidate;          /* it is a candidate fix, so the rules stop at the first error */

    const struct tv_simulation *simulation; /* of a plan */

    tv_finding discarded; /* what tv_refute returns once the context has failed */
} tv_check;

struct tv_rule {
    tv_rule_id id;
    tv_severity severity;
    const char *name;
    const char *summary;       /* when it fires: one line, no full stop */
    const char *why;           /* a paragraph: why it matters, and what it lets pass */
    const char *wrong, *right; /* .tv text, or a C++ `template`: only the first breaks a rule */
    void (*check[TV_KINDS])(tv_check *check); /* NULL for a kind that it does not concern */
    void (*check_block)(tv_check *check);     /* if set, it replaces `check` for a 2D block trait */
    void (*check_side)(tv_check *check, const struct tv_simulated_side *side); /* of a plan */
    tv_fault fault;        /* the bad access that tv_check_fault reports under this rule */
    bool compares_with_op; /* it compares the layouts with the op, not just with each other */
    bool checks_only_op;   /* no change of the layouts can satisfy it */
};

/* The groups. Each ends with a NULL name. */
extern const tv_rule tv_coverage_rules[], tv_agreement_rules[], tv_transfer_rules[], tv_op_rules[],
    tv_block_rules[];
extern const tv_rule tv_operand_rules[], tv_element_rules[], tv_cost_rules[];
extern const tv_rule tv_evidence_rules[];

/* The rule whose id is i, or NULL past the last. */
const tv_rule *tv_rule_at(size_t i);

/* The rule of this name; else NULL, and `*hint` is "; did you mean 'x'?" or "". */
const tv_rule *tv_find_rule(tv_ctx *cx, const char *name, const char **hint);

/* Runs every rule for the result's kind, and sets its outcome. A rule that fails the context
 * leaves the result undecided, with that error as the reason: an error is never a pass. */
void tv_run_rules(tv_check *check);

/* Reports a trait that has `malformed` set. It has no layouts for the other rules to check. */
void tv_refute_malformed(tv_check *check);

/* Sets the outcome from the unsuppressed findings. `strict` makes warnings fail too. A result
 * that is unproven is undecided, unless that finding is suppressed. */
void tv_set_outcome(tv_result *result, bool strict);

/* Its finding of the rule `unproven`, suppressed or not; or NULL. */
const tv_finding *tv_unproven_finding(const tv_result *result);

/* --- For checks --- */

/* Adds a finding of the running rule, for the caller to complete. Never NULL. */
TV_PRINTF(3, 4) tv_finding *tv_refute(tv_check *check, tv_span at, const char *format, ...);

TV_PRINTF(3, 4) void tv_note(tv_ctx *cx, tv_finding *finding, const char *format, ...);

/* Records that something could not be checked. Only the first reason is kept. */
TV_PRINTF(2, 3) void tv_leave_undecided(tv_check *check, const char *format, ...);

/* Adds a finding if the trait's op met the rule's kind of fault when it was run. */
void tv_check_fault(tv_check *check);

/* Whether this rule has a finding already, and whether any finding is an error. */
bool tv_has_fired(const tv_result *result, tv_rule_id rule);
bool tv_has_error(const tv_result *result);

#endif
