/* What the TMA tests share. */
#ifndef TV_TESTS_TMA_COPIES_H
#define TV_TESTS_TMA_COPIES_H

#include "sim/plans/tma_copy.h"
#include "tests/support/support.h"

/* A copy whose fields lean to their limits, and often break one. Its type and swizzle are among
 * those of an sm_90, unless `any_mode`. */
tv_tma tv_test_borderline_tma(uint64_t seed, bool any_mode);

/* The same copy for the same seed, as `tvcheck fuzz` draws them. */
tv_tma tv_test_valid_tma(uint64_t seed);

#endif
