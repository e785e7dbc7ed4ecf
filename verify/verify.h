/* Runs a whole verification: finds the traits and plans, checks them, and applies waivers and the
 * baseline. */
#ifndef TV_VERIFY_VERIFY_H
#define TV_VERIFY_VERIFY_H

#include "verify/library.h"
#include "verify/results/result.h"
#include "verify/selection.h"

typedef struct {
    tv_library_options library;
    tv_selection selection;
    const char *require; /* "model", "hardware" or NULL */
    bool strict;         /* warnings fail too */
    bool plans_only;
    bool accesses; /* plans keep each thread's offsets */
    bool gpu, emulate;
    const char *arch;                      /* the architecture to emulate, or NULL */
    int device;                            /* the GPU that plans run on */
    tv_strings spaces;                     /* "GLOB=SRC,DST" */
    const char *record, *replay;           /* paths, or NULL; recording needs `gpu` */
    const char *baseline, *write_baseline; /* paths, or NULL */
} tv_verify_options;

/* Operands are as for tv_discover. An error in one operand goes into the report, and so do the
 * context's warnings. NULL if the run as a whole failed. */
const tv_report *tv_verify_all(tv_ctx *cx, tv_strings operands, const tv_verify_options *options);

#endif
