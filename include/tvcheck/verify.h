/* Verifying traits and plans: what `tvcheck verify` does with no GPU.
 *
 * A report has a result for each trait or plan, and a result has findings. All of them, and their
 * strings, are owned by the context. Each function takes NULL, and then gives NULL, 0, false or
 * TV_UNDECIDED. */
#ifndef TVCHECK_VERIFY_H
#define TVCHECK_VERIFY_H

#include "tvcheck/context.h"

typedef struct tv_report tv_report;
typedef struct tv_result tv_result;
typedef struct tv_finding tv_finding;

/* Checks a header, a folder, a .tv file, a name from the catalog, or an expression for a trait or
 * a plan. `options` may be NULL, or else ends with NULL. Each is one of "-IDIR", "-DNAME[=VALUE]",
 * "--from=PATH", "--instance=OP<ARGS>", "--only=GLOB", "--exclude=GLOB", "--require=model",
 * "--require=hardware", "--baseline=FILE", "--replay=FILE" and "--strict", with the command's
 * meaning. As there, "--require=model" emulates the ops that no model decides, if NVRTC is there.
 * Input that cannot be read, or that holds nothing to check, fails the context. */
TV_API const tv_report *tv_verify(tv_ctx *cx, const char *subject, const char *const *options);

/* TV_REFUTED if any result is; else TV_UNDECIDED if any is that was not skipped; else TV_HOLDS. */
TV_API tv_verdict tv_report_verdict(const tv_report *report);

/* The i-th result, in the order of the source, or NULL past the last. */
TV_API const tv_result *tv_report_result(const tv_report *report, size_t i);

/* --- Results --- */

/* As the source spells it, without spaces. */
TV_API const char *tv_result_name(const tv_result *result);

/* The arguments with which a template was checked, or NULL. */
TV_API const char *tv_result_instance(const tv_result *result);

/* A trait behind a macro that is off was skipped, and is TV_UNDECIDED. So is a result with the
 * finding "unproven", unless a waiver or a baseline accepts that. */
TV_API tv_verdict tv_result_verdict(const tv_result *result);

/* Why it is undecided, or NULL. */
TV_API const char *tv_result_reason(const tv_result *result);

/* The strongest evidence that the verdict rests on: "algebra", "model", "emulated" or
 * "recorded". */
TV_API const char *tv_result_evidence(const tv_result *result);

/* The i-th finding that no waiver or baseline suppresses, or NULL past the last. */
TV_API const tv_finding *tv_result_finding(const tv_result *result, size_t i);

/* --- Findings --- */

/* The rule's name, such as "wrong-transfer". */
TV_API const char *tv_finding_rule(const tv_finding *finding);

/* False for a warning. */
TV_API bool tv_finding_is_error(const tv_finding *finding);

/* For people; its wording may change. */
TV_API const char *tv_finding_message(const tv_finding *finding);

/* Text to paste, which has itself passed the checks; or NULL. */
TV_API const char *tv_finding_fix(const tv_finding *finding);

/* NULL and 0 where the subject is not in a file. Lines count from 1. */
TV_API const char *tv_finding_file(const tv_finding *finding);
TV_API size_t tv_finding_line(const tv_finding *finding);

#endif
