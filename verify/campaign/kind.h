/* A kind of copy that runs on the GPU: one row of a table, which serves `sim --gpu` and `fuzz`. */
#ifndef TV_VERIFY_CAMPAIGN_KIND_H
#define TV_VERIFY_CAMPAIGN_KIND_H

#include "kernels/gpu.h"
#include "sim/plans/simulate.h"
#include "verify/campaign/choices.h"
#include "verify/library.h"
#include "verify/results/result.h"

/* One plan on the GPU, against its simulation. */
typedef struct {
    const char *obstacle; /* why it was not launched or did not finish; then nothing else is set */
    const char *ran;      /* "ld.global.b128 and st.shared.b128" */
    bool stand_in;        /* the card is not what the plan is for, so this is no evidence on that */
    int64_t compared, wrong; /* bytes of the destination, guard bands included */
    const char *first_wrong; /* in words */
    tv_facts witness;
} tv_comparison;

/* Sets `first_wrong` and the witness. */
void tv_set_first_wrong(tv_ctx *cx, tv_comparison *c, const char *where, const char *simulated,
                        const char *got);

/* What a campaign counts of one copy. */
typedef struct {
    bool packed; /* false if the simulator already finds fault with it */
    int64_t elements;
    const char *instructions[2]; /* the second may be NULL */
} tv_packed_copy;

typedef struct {
    /* NULL in the last row, which takes every plan that no other does. */
    bool (*owns)(const tv_plan_spec *spec);
    tv_comparison (*compare)(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim);

    /* A campaign calls `stock` once, and then the other three from many threads. */
    int share; /* of the draws, against the other rows' */

    /* What `draw` picks from; NULL if a card of `arch` runs none of it. */
    const void *(*stock)(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);

    /* A valid copy, whose text evaluates to it in the library's scope. */
    const tv_plan_spec *(*draw)(tv_ctx *cx, const void *stock, tv_choices *choices);

    /* Simulates the plan, and appends all that `screen` needs of it to `batch`, which outlives `cx`
     * and starts aligned to 8. */
    tv_packed_copy (*pack)(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch);

    /* Runs `count` packed copies, and sets `agreed` for each. Returns NULL, or why they did not
     * run. One thread at a time is in here. What does not agree is put to `compare`. */
    const char *(*screen)(tv_ctx *cx, tv_gpu *gpu, tv_bytes batch, size_t count, bool *agreed);
} tv_copy_kind;

/* It ends with NULL. */
extern const tv_copy_kind *const tv_copy_kinds[];

#endif
