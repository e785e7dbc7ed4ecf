/* The row of chains in the table of kinds. A single chain is compared with its trace cell by cell,
 * and the chains of a batch are compared by digest. A wrong chain must agree as a right one does.
 */
#include "verify/campaign/chain.h"
#include "verify/campaign/chain_job.h"
#include "verify/campaign/job.h"
#include "verify/campaign/witness.h"
#include "verify/chains/witnesses.h"
#include "verify/plans/judge_plan.h"

#include <inttypes.h>

enum { HOPPER = 90 }; /* it has every instruction that a pool may hold */

/* --- What the simulator expects --- */

/* The GPU tags all the memory around a first tensor, so a read outside it gives no zero there. */
static uint32_t tag_of_unwritten(const tv_chain_trace *trace)
{
    const tv_storage *first = trace->storages.at;
    for (int64_t cell = 0; !first->writers.count && cell < first->count; cell++)
        if (first->held[cell] < 0)
            return TV_TAG_ANY;
    return 0;
}

static const uint32_t *expected_tags(tv_ctx *cx, const tv_chain_launch *launch)
{
    const tv_chain_trace *trace = launch->trace;
    uint32_t *tags = TV_ARRAY(cx, uint32_t, launch->job.tag_count), *by_cell = NULL;
    uint32_t unwritten = tag_of_unwritten(trace);
    for (size_t i = 0; i < trace->storages.count; i++) {
        const tv_storage *s = &trace->storages.at[i];
        uint32_t first = launch->storages.at[launch->placed[i].index].tags;
        by_cell = TV_ARRAY(cx, uint32_t, (size_t)s->count);
        if (tv_failed(cx))
            return NULL;
        for (int64_t cell = 0; cell < s->count; cell++) {
            int32_t held = s->held[cell];
            by_cell[cell] = held >= 0              ? launch->tags[held]
                            : held == TV_ZERO      ? 0
                            : held == TV_UNWRITTEN ? unwritten
                                                   : TV_TAG_ANY;
            if (first != TV_NO_TAGS)
                tags[first + s->addresses[cell] - launch->placed[i].first] = by_cell[cell];
        }
    }
    if (launch->shown)
        tv_expect_operand(launch, by_cell, tags + launch->storages.at[launch->shown].tags);
    return tv_failed(cx) ? NULL : tags;
}

/* --- One chain --- */

static const char *tag_text(tv_ctx *cx, const tv_chain_launch *launch, uint32_t tag)
{
    int64_t rows = launch->trace->rows;
    for (int64_t i = 0; tag && i < rows * launch->trace->columns; i++)
        if (launch->tags[i] == tag)
            return tv_format(cx, "element (%" PRId64 ",%" PRId64 ")", i % rows, i / rows);
    return tag ? "no element of the tile" : "nothing";
}

static const char *shown_cell_text(tv_ctx *cx, const tv_chain_launch *launch, int64_t cell)
{
    const tv_mma_tiling *t = &launch->shown_tiling;
    int64_t issue = cell / (t->size[0] * t->size[1]);
    const int32_t *rows = t->coordinates + issue * (t->size[0] + t->size[1]);
    return tv_format(cx, "(%" PRId32 ",%" PRId32 ") of the operand, in the MMA's atom %" PRId64,
                     rows[cell % t->size[0]], rows[t->size[0] + cell / t->size[0] % t->size[1]],
                     issue / t->issues);
}

static const char *cell_text(tv_ctx *cx, const tv_chain_launch *launch, uint32_t index)
{
    const tv_chain_trace *trace = launch->trace;
    for (size_t i = 0; i < trace->storages.count; i++) {
        const tv_storage *s = &trace->storages.at[i];
        const tv_job_storage *own = &launch->storages.at[launch->placed[i].index];
        int64_t cell = (int64_t)index - own->tags;
        if (cell < 0 || cell >= own->cells)
            continue;
        const char *step = tv_step_name(cx, trace->chain, s->writers.first + s->writers.count - 1);
        if (s->space == TV_REGISTERS)
            return tv_format(cx, "value %" PRId64 " of thread %" PRId64 " after %s",
                             cell % s->registers, cell / s->registers, step);
        return tv_format(cx, "offset %" PRId64 " of %s after %s", cell + launch->placed[i].first,
                         tv_space_name(s->space), step);
    }
    return shown_cell_text(cx, launch, index - launch->storages.at[launch->shown].tags);
}

static const char *instructions_text(tv_ctx *cx, const tv_chain_launch *launch)
{
    tv_text out = {.cx = cx};
    size_t count = launch->instructions.count;
    for (size_t i = 0; i < count; i++)
        tv_printf(&out, "%s%s",
                  !i              ? ""
                  : i + 1 < count ? ", "
                                  : " and ",
                  launch->instructions.at[i]);
    tv_put(&out, launch->at_simulated_addresses ? ", at the simulator's addresses" : "");
    return tv_string(&out);
}

tv_gpu_comparison tv_compare_chain(tv_ctx *cx, tv_gpu *gpu, const tv_chain_trace *trace)
{
    tv_chain_launch launch = tv_chain_launch_of(cx, trace, gpu->arch);
    if (launch.unsupported)
        return (tv_gpu_comparison){tv_format(cx, "not launched: %s", launch.unsupported)};
    const uint32_t *expected = tv_failed(cx) ? NULL : expected_tags(cx, &launch);
    uint32_t *actual = TV_ARRAY(cx, uint32_t, launch.job.tag_count);
    void *job = tv_duplicate(cx, launch.bytes.data, launch.bytes.length);
    if (!expected || !actual || !job)
        return (tv_gpu_comparison){tv_error(cx)};
    tv_chain_outcome outcome;
    const char *failure = tv_run_chain_jobs(cx, gpu, job, 1, &outcome, actual);
    if (!failure && outcome.unfinished)
        failure = "a barrier never completed, or this build lacks the MMA for this card";
    if (failure)
        return (tv_gpu_comparison){failure};
    tv_gpu_comparison c = {.ran = instructions_text(cx, &launch), .counts_elements = true};
    for (uint32_t i = 0; i < launch.job.tag_count; i++) {
        if (expected[i] == TV_TAG_ANY)
            continue;
        c.compared++;
        if (actual[i] != expected[i] && !c.wrong++)
            tv_set_first_wrong(cx, &c, cell_text(cx, &launch, i),
                               tag_text(cx, &launch, expected[i]),
                               tag_text(cx, &launch, actual[i]));
    }
    if (c.wrong && tv_operand_is_renumbered(cx, trace))
        return (tv_gpu_comparison){"its MMA's trait numbers the rows or columns in its own way"};
    return c;
}

/* --- A campaign --- */

static bool matches(const tv_plan_spec *spec)
{
    return tv_chain_of(spec) != NULL;
}

static const tv_chain_trace *trace_of(tv_ctx *cx, const tv_plan_spec *spec)
{
    return spec && !tv_failed(cx) ? tv_trace_chain(cx, tv_chain_of(spec), NULL, NULL) : NULL;
}

static int64_t count_slots(tv_ctx *cx, const tv_plan_spec *spec)
{
    const tv_chain_trace *trace = trace_of(cx, spec);
    int64_t slots = 0;
    if (!trace)
        return INT64_MAX;
    for (const tv_traced_step *s = trace->steps; s < trace->steps + trace->chain->count; s++)
        slots += tv_port_slots(&s->ports[TV_SOURCE]) + tv_port_slots(&s->ports[TV_DESTINATION]);
    return slots;
}

/* No rule is run, so only a disagreement fails the result. */
static void judge(tv_ctx *cx, tv_gpu *gpu, tv_result *result)
{
    const tv_chain_trace *trace = trace_of(cx, result->of_plan.spec);
    if (!trace)
        return;
    tv_check check = {.cx = cx, .result = result};
    result->outcome = TV_RESULT_PASS;
    tv_report_comparison(&check, tv_compare_chain(cx, gpu, trace));
}

static tv_packed_copy pack(tv_ctx *cx, const tv_plan_spec *spec, const tv_plan *plan,
                           tv_text *batch)
{
    (void)plan;
    const tv_chain_trace *trace = trace_of(cx, spec);
    if (!trace)
        return (tv_packed_copy){0};
    tv_chain_launch launch = tv_chain_launch_of(cx, trace, HOPPER);
    const uint32_t *tags = launch.unsupported || tv_failed(cx) ? NULL : expected_tags(cx, &launch);
    tv_packed_copy packed = {tags != NULL, .elements = trace->rows * trace->columns,
                             .is_chain = true, .is_wrong = trace->misplaced > 0};
    for (uint32_t i = 0; packed.packed && i < launch.job.tag_count; i++) {
        packed.packed = tags[i] != TV_TAG_ANY;
        packed.digest += tags[i] ? tv_digest_weight(i) * tags[i] : 0;
    }
    for (size_t i = 0; i < launch.instructions.count && i < TV_COUNT(packed.instructions); i++)
        packed.instructions[i] = launch.instructions.at[i];
    if (packed.packed)
        tv_put_bytes(batch, launch.bytes.data, launch.bytes.length);
    return packed;
}

/* A chain that did not finish gets its digest complemented, so that it does not match. */
static const char *run_batch(tv_ctx *cx, tv_gpu *gpu, void *batch, size_t count, uint64_t *digests)
{
    tv_chain_outcome *outcomes = TV_ARRAY(cx, tv_chain_outcome, count);
    if (!outcomes)
        return tv_error(cx);
    const char *failure = tv_run_chain_jobs(cx, gpu, batch, count, outcomes, NULL);
    for (size_t i = 0; i < count; i++)
        digests[i] = outcomes[i].unfinished ? ~outcomes[i].digest : outcomes[i].digest;
    return failure;
}

const tv_copy_kind tv_chain_kind = {
    .name = "chain",
    .matches = matches,
    .make_pool = tv_make_chain_pool,
    .generate = tv_generate_chain,
    .pack = pack,
    .run_batch = run_batch,
    .judge = judge,
    .count_slots = count_slots,
};
