/* The results of checking traits and plans. They are plain data, which the reports only format. */
#ifndef TV_VERIFY_RESULTS_RESULT_H
#define TV_VERIFY_RESULTS_RESULT_H

#include "traits/placement.h"
#include "traits/plan.h"
#include "traits/trait.h"
#include "tvcheck/verify.h"

typedef enum { TV_KIND_COPY, TV_KIND_MMA, TV_KIND_PLAN, TV_KINDS } tv_kind;

typedef enum {
    TV_RESULT_PASS,
    TV_RESULT_FAIL,
    TV_RESULT_UNDECIDED,
    TV_RESULT_SKIPPED,
    TV_OUTCOMES
} tv_outcome;

/* What a result was compared with, from the weakest evidence to the strongest. */
typedef enum {
    TV_BY_ALGEBRA,
    TV_BY_MODEL,
    TV_BY_EMULATOR,
    TV_BY_RECORDING,
    TV_BY_HARDWARE,
    TV_EVIDENCES
} tv_evidence;

typedef enum { TV_ERROR, TV_WARNING } tv_severity;

/* The names in JSON: "copy-trait", "pass", "hardware", "error". */
const char *tv_kind_name(tv_kind kind);
const char *tv_outcome_name(tv_outcome outcome);
const char *tv_evidence_name(tv_evidence evidence);
const char *tv_severity_name(tv_severity severity);

/* The word of --require that asks for at least this evidence; NULL for algebra. */
const char *tv_requirement_name(tv_evidence least);

/* One field of a witness or of a fix: `text`, or `number` if that is NULL. */
typedef struct {
    const char *name, *text;
    tv_int number;
} tv_fact;

typedef TV_LIST(tv_fact) tv_facts;

void tv_add_number(tv_ctx *cx, tv_facts *facts, const char *name, int64_t number);
void tv_add_int(tv_ctx *cx, tv_facts *facts, const char *name, tv_int number);
void tv_add_text(tv_ctx *cx, tv_facts *facts, const char *name, const char *text);

/* A change that makes a finding go away. It is offered only after it has passed the same rules. */
typedef struct {
    tv_facts changes; /* for programs: "dst" and a canonical layout. None if there is no fix */
    const char *code; /* for people: lines to paste */
} tv_fix;

struct tv_finding {
    const struct tv_rule *rule;
    tv_severity severity;
    tv_span at;
    const char *message; /* what is wrong, and how much of it */
    tv_strings notes;    /* the smallest witness in words, then whatever else helps */
    tv_facts witness;
    bool has_side; /* it is about one side of a plan */
    tv_end side;
    tv_fix fix;
    const char *suppressed; /* the waiver's reason, or "baseline"; NULL if the finding counts */
    bool in_baseline;
};

/* One thread's element offsets, in order. */
typedef struct {
    const int64_t *at;
    size_t count;
} tv_offsets;

/* One side of a plan. */
typedef struct {
    bool present; /* a plan may only read, or only write */
    tv_space space;
    tv_instruction instruction;
    bool counted; /* whether it has a tensor, without which the next three mean nothing */
    int64_t missed, duplicated, out_of_bounds;
    bool costed;                /* whether the cost model applies */
    bool at_least;              /* `cost` is only a lower bound */
    int64_t cost, ideal_cost;   /* wavefronts in shared memory, and sectors in global memory */
    const tv_offsets *accesses; /* by thread; NULL unless they were asked for */
    size_t threads;
} tv_side_result;

typedef struct {
    const tv_trait *trait;
    const tv_placement *actual; /* what its op does, if the trait says something else */
    tv_instruction modelled;  /* one for which the emulator relied on the model, if there is any */
    uint64_t source_hash;     /* of the C++ of a trait that is unproven, and of its op */
    const char *not_emulated; /* why --require could not have its op emulated, or NULL */
} tv_trait_result;

typedef struct {
    const tv_plan_spec *spec;
    bool swept; /* it belongs to a sweep, which is a list of plans */
    tv_side_result src, dst;
    const char *cost_model;    /* the name of its target, if it has costs */
    const char *compile_error; /* the condition that its scheme asserts, if it fails: "block_k" */
    int64_t barrier_bytes;     /* that the barrier of a TMA load must expect, or 0 */
    tv_strings remarks;
    const struct tv_chain_result *chain; /* if it is a chain, which has no sides of its own */
} tv_plan_result;

/* One step of a chain. Its findings are the chain's. */
typedef struct {
    const char *text, *title;
    tv_evidence evidence;
    tv_space spaces[2];  /* that it reads and writes, by tv_end; TV_ANY_SPACE for none */
    tv_plan_result plan; /* of a copy. An operand has only remarks */
} tv_step_result;

typedef struct tv_chain_result {
    const tv_step_result *steps;
    size_t count;
    bool counted; /* whether the tile was followed to the end, without which `misplaced` is 0 */
    int64_t misplaced;
} tv_chain_result;

struct tv_result {
    tv_kind kind;
    const char *name, *instance;
    bool named_by_line; /* it comes from a statement with no name, so `name` is "line-12" */
    tv_span at;
    tv_outcome outcome;
    bool accepted;      /* it passes only because a baseline accepts a finding, or is unproven */
    const char *reason; /* why it is undecided or skipped */
    bool evidence[TV_EVIDENCES];
    const char *unchecked; /* what the evidence does not show, and what would show it; or NULL */
    TV_LIST(tv_finding *) findings;
    tv_waivers waivers;
    union { /* by `kind` */
        tv_trait_result of_trait;
        tv_plan_result of_plan;
    };
};

/* Each is NULL for a result of the other kind. */
static inline const tv_trait *tv_result_trait(const tv_result *result)
{
    return result->kind == TV_KIND_PLAN ? NULL : result->of_trait.trait;
}

static inline const tv_plan_result *tv_result_plan(const tv_result *result)
{
    return result->kind == TV_KIND_PLAN ? &result->of_plan : NULL;
}

static inline bool tv_is_swept(const tv_result *result)
{
    return tv_result_plan(result) && result->of_plan.swept;
}

/* Which instances of a trait's template were not tried, or NULL. */
static inline const char *tv_sampled(const tv_result *result)
{
    return tv_result_trait(result) ? result->of_trait.trait->sampled : NULL;
}

/* Whether the two are instances of one template. */
static inline bool tv_same_template(const tv_result *a, const tv_result *b)
{
    return a->instance && b->instance && a->at.source == b->at.source &&
           a->at.offset == b->at.offset && tv_equal(a->name, b->name);
}

/* A copy in `cx` of all that checking has written in a result. The rest is shared: its name, its
 * trait or spec, its waivers and its lists of accesses. */
tv_result tv_copy_result(tv_ctx *cx, const tv_result *result);

/* Frees all that was allocated since `mark`, except what checking has written in `result`. */
void tv_keep_only_result(tv_ctx *cx, tv_mark mark, tv_result *result);

/* Makes the result of a trait that was read ready to be checked again. */
void tv_forget_checks(tv_result *result);

/* The strongest evidence that a result has. */
tv_evidence tv_best_evidence(const tv_result *result);

/* How many of its findings no waiver or baseline suppresses. */
size_t tv_active_findings(const tv_result *result);

/* "SM80_CP_ASYNC_CACHEALWAYS<S,D> [S=float;D=float]" */
const char *tv_result_title(tv_ctx *cx, const tv_result *result);

const char *tv_without_spaces(tv_ctx *cx, const char *text);

typedef TV_LIST(tv_diagnostic) tv_diagnostics;

/* A whole run. */
struct tv_report {
    TV_LIST(tv_result *) results;
    tv_strings files;        /* every file that was read */
    tv_diagnostics errors;   /* input that could not be read */
    tv_diagnostics warnings; /* about the input or the run, not about one result */
    const char *gpu;         /* the name of the GPU that gave the hardware evidence */
    const char *emulated;    /* the architecture that gave the emulated evidence */
    tv_evidence required;    /* the least that --require accepts */
    size_t excluded_results, excluded_paths; /* by --exclude */
    size_t worth_emulating;  /* results on algebra alone that --emulate could decide here */
    const char *unavailable; /* why a GPU or compiler that was asked for could not be used */
};

typedef struct {
    size_t outcomes[TV_OUTCOMES];
    size_t accepted;                /* among the passes */
    size_t passed_on[TV_EVIDENCES]; /* the other passes, by their strongest evidence */
    size_t unproven;                /* among the undecided */
    size_t sampled;                 /* templates, not instances */
    size_t warnings, suppressed;    /* counts of findings, not of results */
} tv_summary;

tv_summary tv_summarise(const tv_report *report);

/* Suppresses the findings that are waived, and warns of each waiver that does nothing. */
void tv_apply_waivers(tv_ctx *cx, const tv_report *report);

/* As JSON. */
void tv_serialize_report(tv_text *out, const tv_report *report);

#endif
