/* What the ops of a chain's steps do, by the strongest witness that each has. */
#ifndef TV_VERIFY_CHAINS_WITNESSES_H
#define TV_VERIFY_CHAINS_WITNESSES_H

#include "sim/chains/trace.h"
#include "verify/rules.h"

/* The traits whose ops were run, and what each witness saw of them. */
typedef struct {
    tv_traits traits;
    tv_observation *seen[TV_EVIDENCES]; /* by trait; NULL for a witness that was not used */
} tv_observations;

/* The trait of a step's copy atom or MMA; NULL if it has none. */
const tv_trait *tv_step_trait(const tv_chain_step *step);

/* Adds the trait of each step of the report's chains whose op is no instruction that has a model.
 * With `only_unknown`, it leaves out an op whose body was followed. */
void tv_add_unmodelled_steps(tv_ctx *cx, const tv_report *report, bool only_unknown,
                             tv_traits *traits);

/* The trace of a chain. `runs` may be NULL, which leaves the models and the ops' bodies. If
 * `evidence` is not NULL, it receives that of each step. */
const tv_chain_trace *tv_trace_chain(tv_ctx *cx, const tv_chain *chain, const tv_observations *runs,
                                     tv_evidence *evidence);

#endif
