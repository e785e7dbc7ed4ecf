/* `tvcheck: allow(rule) reason`, in a comment above or inside a trait or a plan. */
#ifndef TV_VERIFY_RESULTS_WAIVERS_H
#define TV_VERIFY_RESULTS_WAIVERS_H

#include "verify/results/result.h"

/* Suppresses the findings that are waived, and warns of each waiver that does nothing. */
void tv_apply_waivers(tv_ctx *cx, const tv_report *report);

#endif
