/* Placements that a GPU showed, kept as text for machines that have none. See docs/gpu.md. */
#ifndef TV_VERIFY_PROBE_RECORDING_H
#define TV_VERIFY_PROBE_RECORDING_H

#include "base/list.h"
#include "base/text.h"
#include "verify/probe/planes.h"

typedef struct {
    const char *op;
    uint64_t source; /* the op's fingerprint */
    const char *card, *driver;
    tv_observation seen; /* a copy's transfer, or an MMA's placement, signature and lanes */
} tv_recorded_op;

typedef TV_LIST(tv_recorded_op) tv_recording;

/* Anything malformed, or an early end, fails the context with its place. */
tv_recording tv_read_recording(tv_ctx *cx, const char *path);

/* Sorts the entries, and writes only one of those with the same op and source. */
bool tv_write_recording(tv_ctx *cx, const char *path, tv_recording recording);

/* A line for each thread, as in a recording: "T1 = T0[32..63] unwritten*32". */
void tv_put_transfer_rows(tv_text *out, const tv_placement *transfer);

#endif
