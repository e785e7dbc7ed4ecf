/* Reports and diffs as JSON, in the schema that docs/formats.md describes. */
#ifndef TV_VERIFY_RESULTS_SERIALIZE_H
#define TV_VERIFY_RESULTS_SERIALIZE_H

#include "verify/results/diff.h"

void tv_serialize_report(tv_text *out, const tv_report *report);
void tv_serialize_diff(tv_text *out, const tv_diff *diff);

#endif
