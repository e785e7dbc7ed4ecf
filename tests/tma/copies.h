/* What the TMA tests share. */
#ifndef TV_TESTS_TMA_COPIES_H
#define TV_TESTS_TMA_COPIES_H

#include "sim/plans/tma_copy.h"
#include "tests/support/support.h"

/* A random copy whose fields are often near their limits, or past them. Its type and swizzle are
 * among those of an sm_90, unless `any_mode`. */
tv_tma tv_test_borderline_tma(uint64_t seed, bool any_mode);

/* A random legal copy, from the generator of `tvcheck fuzz`. */
tv_tma tv_test_valid_tma(uint64_t seed);

#endif
