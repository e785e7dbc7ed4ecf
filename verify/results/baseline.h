/* Baselines: the findings that a project has accepted for now. An entry is keyed by a name, a rule
 * and a fingerprint of the trait, not by a source location. So it still matches after lines or
 * files move, but not after the trait changes. */
#ifndef TV_VERIFY_RESULTS_BASELINE_H
#define TV_VERIFY_RESULTS_BASELINE_H

#include "verify/results/result.h"
#include "verify/selection.h"

typedef struct tv_baseline tv_baseline;

/* A result's name; for a statement named by its line, which may move, the statement's text. */
const char *tv_stable_name(tv_ctx *cx, const tv_result *result);

/* Sixteen hex digits that hash a trait's layouts, registers and instruction, or the message of a
 * finding on a plan. For `unproven` they hash the trait's source too, or the plan's expression.
 * Baselines and SARIF store them, so they must not change between releases. */
const char *tv_fingerprint(tv_ctx *cx, const tv_result *result, const tv_finding *finding);

tv_baseline *tv_baseline_read(tv_ctx *cx, const char *path);

/* A baseline of all the findings that are not suppressed. */
tv_baseline *tv_baseline_of(tv_ctx *cx, const tv_report *report);

/* Adds the entries of the file at `path`, if there is one, that the selection left out. */
void tv_baseline_keep_uncovered(tv_ctx *cx, tv_baseline *baseline, const char *path,
                                tv_selection *selection);

bool tv_baseline_write(tv_ctx *cx, const tv_baseline *baseline, const char *path);

/* Lets each entry suppress one finding. Warns of each unused entry, unless the run did not cover
 * it. A baseline can be applied only once. */
void tv_baseline_apply(tv_ctx *cx, tv_baseline *baseline, const tv_report *report,
                       tv_selection *selection);

#endif
