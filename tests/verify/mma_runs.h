/* What the tests of MMA probes share. */
#ifndef TV_TESTS_VERIFY_MMA_RUNS_H
#define TV_TESTS_VERIFY_MMA_RUNS_H

#include "verify/probe/planes.h"

typedef TV_LIST(tv_instruction) tv_test_instructions;

/* Every shape of Hopper's MMAs in each type and with each selector, and some pairs of types. Of
 * wgmma it has one N in every form, and the least and the greatest N in some. */
tv_test_instructions tv_test_hopper_mmas(void);

/* How an observation differs from the first product of a placement, or NULL. They may number an
 * axis differently, unless a descriptor or metadata fixes it. */
const char *tv_test_mma_difference(tv_observation seen, const tv_signature *signature,
                                   const tv_placement *placement);

#endif
