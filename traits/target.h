/* A target is the kind of GPU that a copy is written for. */
#ifndef TV_TRAITS_TARGET_H
#define TV_TRAITS_TARGET_H

#include "base/context.h"

/* For code that is NVIDIA's alone: its instruction families, the PTX emulator and the kernels. */
#define TV_WARP 32

/* Of a target that has a cost model. */
enum { TV_MAX_LANES = 64, TV_MAX_BANKS = 64 };

/* A bit for each lane. */
typedef uint64_t tv_lane_mask;

typedef struct {
    const char *name; /* as JSON spells it; NULL if the vendor is not known */
    int lanes;        /* of a warp, wave or subgroup */
    bool runs_ptx;    /* the emulator and the kernels can run its ops */

    /* The cost model. Each is a power of two, or all are 0 and nothing is costed. */
    int banks, bank_bytes; /* of shared memory */
    int sector_bytes;      /* of global memory */

    int shared_bytes; /* the most shared memory that one block can have; 0 if that is not known */

    /* The ops that a fix may offer, by their names in the catalog. */
    const char *vector_op;             /* a template on the type that it moves; or NULL */
    const char *const *collective_ops; /* widest first, ending with NULL; or NULL */
} tv_target;

extern const tv_target tv_nvidia, tv_intel;

/* A target of which only the lanes are known. */
const tv_target *tv_target_with_lanes(tv_ctx *cx, int64_t lanes);

/* The target of an op that has no model. It is CuTe's own, NVIDIA, if the op is for one thread or
 * one warp. Any other number of threads is taken for the lanes of an unknown target. */
const tv_target *tv_target_for_threads(tv_ctx *cx, int64_t threads);

#endif
