/* Baselines: the findings that a project has accepted for now. An entry is tied to a name, a rule
 * and a fingerprint of the trait, not to a place. So it survives moved lines and files, while a
 * trait that has changed is judged afresh. */
#ifndef TV_VERIFY_RESULTS_BASELINE_H
#define TV_VERIFY_RESULTS_BASELINE_H

#include "verify/results/result.h"

typedef struct tv_baseline tv_baseline;

tv_baseline *tv_baseline_read(tv_ctx *cx, const char *path);

/* A baseline of all the findings that are not suppressed. */
tv_baseline *tv_baseline_of(tv_ctx *cx, const tv_report *report);

bool tv_baseline_write(tv_ctx *cx, const tv_baseline *baseline, const char *path);

/* Lets each entry suppress one finding, and warns of those that are left although the run looked
 * for them: `only` holds its globs. A baseline can be applied once. */
void tv_baseline_apply(tv_ctx *cx, tv_baseline *baseline, const tv_report *report, tv_strings only);

#endif
