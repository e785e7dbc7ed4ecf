/* What the TMA tests share. */
#ifndef TV_TESTS_TMA_COPIES_H
#define TV_TESTS_TMA_COPIES_H

#include "sim/plans/tma_copy.h"
#include "tests/support/support.h"
#include "traits/tma/copy.h"

/* A random copy whose fields are often near their limits, or past them. Its type and swizzle are
 * among those of an sm_90, unless `any_mode`. */
tv_tma tv_test_borderline_tma(uint64_t seed, bool any_mode);

/* A random legal copy, from the generator of `tvcheck fuzz`. */
tv_tma tv_test_valid_tma(uint64_t seed);

/* A copy of one of CuTe's builders that is within its limits. Its rows may end inside 16 bytes, and
 * its buffer may lack the descriptor's swizzle. */
tv_tma_copy tv_test_faulty_tma_copy(tv_ctx *cx, uint64_t seed);

#endif
