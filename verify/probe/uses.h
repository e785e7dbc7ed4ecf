/* All the source that an op may use: its definition, what that names, and so on. */
#ifndef TV_VERIFY_PROBE_USES_H
#define TV_VERIFY_PROBE_USES_H

#include "traits/trait.h"
#include "verify/probe/sources.h"

typedef struct {
    tv_chunk *chunk;
    int distance; /* 0 for the op's own definition */
    bool runs;    /* it is reached through calls and macros alone, so copy() may execute it */
} tv_use;

typedef struct {
    TV_LIST(tv_use) chunks; /* nearest first */
    TV_LIST(const tv_name *) names;

    /* Of their tokens, of the conditions that they stand under, and of the -D values that they
     * use. Comments, spacing, paths, and the traits and other ops beside it make no difference. */
    uint64_t fingerprint;
} tv_uses;

tv_uses tv_uses_of(tv_sources *sources, const tv_root *header, const tv_op *op);

#endif
