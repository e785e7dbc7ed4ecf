/* The GPU as a witness on a plan. */
#ifndef TV_VERIFY_CAMPAIGN_WITNESS_H
#define TV_VERIFY_CAMPAIGN_WITNESS_H

#include "verify/campaign/kind.h"
#include "verify/rules.h"

/* Runs a plan that the rules have already checked, and updates its outcome. Returns a note on
 * what ran, or NULL. A plan that could not run is undecided, unless it is refuted already. */
const char *tv_witness_plan(tv_check *check, tv_gpu *gpu);

/* The same, for a run that has been made. */
const char *tv_report_comparison(tv_check *check, tv_gpu_comparison c);

#endif
