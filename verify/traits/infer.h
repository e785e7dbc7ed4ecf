/* The trait that an op really implements. */
#ifndef TV_VERIFY_TRAITS_INFER_H
#define TV_VERIFY_TRAITS_INFER_H

#include "verify/library.h"
#include "verify/probe/hardware.h"
#include "verify/results/result.h"

typedef struct {
    tv_library_options library;
    tv_strings spaces; /* "GLOB=SRC,DST" */
    int64_t threads;   /* to launch; 0 for those of its trait, or else a warp */
    bool gpu, emulate;
    const char *arch; /* to emulate, or NULL */
} tv_infer_options;

typedef struct {
    const char *name;             /* of the op, as a trait would spell it */
    const char *witness;          /* "the model of ldmatrix.x4", or a card */
    const tv_placement *transfer; /* NULL if nothing was seen, or what was seen is no transfer */
    const tv_trait *trait;        /* NULL if no layouts fit; else it has passed every rule */
    const char *reason;           /* why one of the two is NULL */
    tv_fault fault;               /* if that is a bad access which the emulator saw */
} tv_inference;

/* `op` is an op of the library, with a trait or without, or an opcode. A trait that it has already
 * says only how many threads to launch. */
tv_inference tv_infer(tv_ctx *cx, const char *op, const tv_infer_options *options);

#endif
