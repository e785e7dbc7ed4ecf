/* Random composite ops, for testing the emulator against a GPU. */
#ifndef TV_TESTS_VERIFY_COMPOSITES_H
#define TV_TESTS_VERIFY_COMPOSITES_H

#include "base/text.h"

#define TV_COMPOSITE "cute::Composite" /* and then its seed */

/* An op and its trait, of which only ThrID means anything. They need tests/data/gpu/prelude.hpp. */
void tv_put_composite(tv_text *out, uint64_t seed);

#endif
