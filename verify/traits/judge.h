/* Checking one trait against all the rules. */
#ifndef TV_VERIFY_TRAITS_JUDGE_H
#define TV_VERIFY_TRAITS_JUDGE_H

#include "verify/rules.h"

/* A result for the trait, with nothing checked yet. */
tv_result *tv_result_of_trait(tv_ctx *cx, const tv_trait *trait);

/* Whether the trait claims a placement, of an op that the emulator or a GPU might run. */
bool tv_is_worth_running(tv_ctx *cx, const tv_trait *trait);

/* Checks the result's trait. `seen` is NULL, or by tv_evidence what other witnesses saw of the op;
 * the model is consulted here. It keeps no more memory than the result needs. */
void tv_judge_trait(tv_ctx *cx, tv_result *result, const tv_observation *seen);

/* Whether a result passes on algebra alone, although running its op could decide more. */
bool tv_needs_a_run(tv_ctx *cx, const tv_result *result);

#endif
