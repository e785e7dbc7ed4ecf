/* A kind of copy that runs on the GPU. Each is a row of a table that `sim --gpu` and `fuzz` share.
 */
#ifndef TV_VERIFY_CAMPAIGN_KIND_H
#define TV_VERIFY_CAMPAIGN_KIND_H

#include "kernels/gpu.h"
#include "sim/plans/simulate.h"
#include "sim/plans/tma_tile.h"
#include "verify/campaign/choices.h"
#include "verify/library.h"
#include "verify/results/result.h"

/* The result of running one plan on the GPU and comparing it with its simulation. */
typedef struct {
    const char *failure; /* why it was not launched or did not finish; then nothing else is set */
    const char *ran;     /* "ld.global.b128 and st.shared.b128" */
    bool other_vendor;   /* the plan is for another vendor's GPU, so the run is no evidence on it */
    bool counts_elements;    /* of a chain's storages, in place of bytes */
    int64_t compared, wrong; /* bytes of the destination, guard bands included */
    const char *first_wrong; /* a description of the first wrong byte */
    tv_facts witness;
} tv_gpu_comparison;

/* Sets `first_wrong` and the witness. */
void tv_set_first_wrong(tv_ctx *cx, tv_gpu_comparison *c, const char *where, const char *simulated,
                        const char *got);

/* The offsets from the first element that a side touches to just past the last; both 0 for none. */
typedef struct {
    int64_t first, end;
} tv_touched;

tv_touched tv_touched_by(const tv_plan *plan, const tv_side *side);

/* What a campaign keeps of a copy while the copy's batch runs. */
typedef struct {
    bool packed;     /* false if the copy was not added to the batch; then nothing else is set */
    uint64_t digest; /* of the destination, as the simulator predicts it */
    int64_t elements;
    const char *instructions[4]; /* NULL after the last */
    bool is_chain, is_wrong;     /* a wrong chain misplaces elements, on the GPU too */
} tv_packed_copy;

typedef struct {
    const char *name; /* for --kind */

    /* Whether a plan is of this kind. It is NULL in the last row, which takes all other plans. */
    bool (*matches)(const tv_plan_spec *spec);
    tv_gpu_comparison (*compare)(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim);

    /* The rest is for campaigns, which call `make_pool` once, and the others from many threads. */
    /* How often this kind is generated, relative to the other rows. The first row may have 0, if
     * its launches are slow. It then takes runs of numbers, so that few batches need one. */
    int weight;

    /* The data that `generate` chooses from; NULL if a GPU of `arch` cannot run this kind. */
    const void *(*make_pool)(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);

    /* A valid copy, whose text evaluates to it in the library's scope. */
    const tv_plan_spec *(*generate)(tv_ctx *cx, const void *pool, tv_choices *choices);

    /* Simulates the plan and, unless that shows an error, appends its job to `batch`. The batch
     * outlives `cx`, and its start is aligned to 8. */
    tv_packed_copy (*pack)(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch);

    /* Runs the `count` jobs that `pack` appended, and fills in `digests`, which are zeroed.
     * Returns NULL on success, or else an error message. Only one thread at a time calls it. */
    const char *(*run_batch)(tv_ctx *cx, tv_gpu *gpu, void *batch, size_t count, uint64_t *digests);

    /* Only for a kind that is no single plan. It has no `compare`, and `pack` is given no plan.
     * The first gives the outcome in a campaign, and the second the size that shrinking lowers. */
    void (*judge)(tv_ctx *cx, tv_gpu *gpu, tv_result *result);
    int64_t (*count_slots)(tv_ctx *cx, const tv_plan_spec *spec);
} tv_copy_kind;

extern const tv_copy_kind tv_simt_kind, tv_tma_kind, tv_chain_kind;

const tv_copy_kind *tv_kind_of(const tv_plan_spec *spec);

/* It ends with NULL. */
extern const tv_copy_kind *const tv_copy_kinds[];

/* A TMA box, and a copy of one of CuTe's TMA builders. Each passes every rule. */
tv_tma tv_generate_tma(tv_choices *choices);
tv_tma_copy tv_generate_tma_copy(tv_ctx *cx, tv_choices *choices);

#endif
