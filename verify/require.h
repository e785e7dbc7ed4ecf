/* --require: the least evidence on which a result may pass. */
#ifndef TV_VERIFY_REQUIRE_H
#define TV_VERIFY_REQUIRE_H

#include "reader/reader.h"
#include "verify/results/result.h"

/* The least evidence that "model" or "hardware" accepts; TV_BY_ALGEBRA for NULL. Any other word
 * fails the context. */
tv_evidence tv_parse_requirement(tv_ctx *cx, const char *word);

/* Gives the finding `unproven` to each result that falls short of the report's requirement. One
 * that is refuted gets it too, since a waiver or a baseline may yet accept the refutation. */
void tv_find_unproven(tv_ctx *cx, tv_reader *reader, const tv_report *report);

/* Once the outcomes are set, drops `unproven` from each result that fails anyway. */
void tv_drop_needless_unproven(const tv_report *report);

#endif
