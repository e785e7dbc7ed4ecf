/* Runs one SIMT plan on the GPU, and compares the destination with its simulation byte by byte. */
#include "base/arithmetic.h"
#include "traits/families/access.h"
#include "verify/campaign/job.h"
#include "verify/campaign/simt.h"

#include <inttypes.h>

/* A comparison in progress. A plan may take two launches. */
typedef struct {
    tv_ctx *cx;
    tv_gpu *gpu;
    tv_gpu_comparison result;
    tv_text ran;
} comparer;

/* --- Describing a wrong byte --- */

static const char *byte_text(tv_ctx *cx, const tv_side *side, const tv_job_side *job_side,
                             int64_t position)
{
    int64_t bit = (position - job_side->origin) * 8, per_thread = tv_values_per_thread(side);
    int64_t element = (bit < 0 ? bit - side->element_bits + 1 : bit) / side->element_bits;
    int64_t byte = position - job_side->origin - element * side->element_bits / 8;
    const char *part = side->element_bits > 8 ? tv_format(cx, "byte %" PRId64 " of ", byte) : "";
    if (job_side->space != TV_JOB_REGISTERS)
        return tv_format(cx, "%soffset %" PRId64, part, element);
    return tv_format(cx, "%sthread %" PRId64 ", value %" PRId64, part, element / per_thread,
                     element % per_thread);
}

static const char *tag_text(tv_ctx *cx, const tv_plan *plan, const tv_job *job, uint32_t tag)
{
    if (tag == TV_TAG_POISON || tag == TV_TAG_ZERO)
        return tag == TV_TAG_ZERO ? "zero" : "nothing";
    if (tag > job->src.region_bytes)
        return "no byte of src";
    return tv_format(cx, "%s of src", byte_text(cx, &plan->src, &job->src, tag - 1));
}

/* --- One launch --- */

/* If `copy` is not NULL, the GPU computes the addresses from the copy's layouts where it can. */
static void run(comparer *c, const tv_plan *plan, const int32_t *source_slots, const tv_copy *copy)
{
    tv_ctx *cx = c->cx;
    tv_job job;
    const char *failure =
        source_slots ? tv_job_of(cx, plan, c->gpu->arch, &job) : "the simulator cannot run it";
    if (failure) {
        c->result.failure = tv_format(cx, "not launched: %s", failure);
        return;
    }
    /* The algebra warns where CuTe's partition is not what the layouts mean. */
    bool by_layouts = copy && !cx->warning_count && tv_set_job_layouts(cx, copy, &job);
    const tv_job_access *table = by_layouts ? NULL : tv_access_table(cx, plan, &job);
    const uint32_t *expected = tv_expected_tags(cx, plan, &job, source_slots), *actual = NULL;
    c->result.failure = tv_failed(cx) ? tv_error(cx) : tv_run_job(cx, c->gpu, &job, table, &actual);
    for (uint32_t i = 0; actual && i < job.dst.region_bytes; i++) {
        if (expected[i] == TV_TAG_ANY)
            continue;
        c->result.compared++;
        if (actual[i] != expected[i] && !c->result.wrong++)
            tv_set_first_wrong(cx, &c->result, byte_text(cx, &plan->dst, &job.dst, i),
                               tag_text(cx, plan, &job, expected[i]),
                               tag_text(cx, plan, &job, actual[i]));
    }
    const char *names[2];
    tv_name_instructions(cx, plan, &job, names);
    for (size_t i = 0; i < 2 && names[i]; i++)
        tv_printf(&c->ran, "%s%s", c->ran.length ? " and " : "", names[i]);
    if (copy)
        tv_put(&c->ran, by_layouts ? ", from its layouts" : ", at the simulator's addresses");
}

/* --- Access patterns --- */

static bool is_whole_bytes(const tv_side *side)
{
    int bits = side->element_bits;
    return side->width * bits % 8 == 0 && (bits % 8 == 0 || 8 % bits == 0);
}

/* The side, with an NVIDIA instruction that moves its data to or from registers. If the side has no
 * vectors that the GPU can use, each element becomes one access. An element whose width is not a
 * power of two of at least 8 bits is then replaced by a byte. */
static tv_side as_pattern(const tv_plan *plan, tv_side side)
{
    tv_signature signature = tv_signature_of(side.instruction);
    if (signature.lanes > 1 && tv_has_vectors(&side))
        return side;
    if (!plan->target->runs_ptx || !tv_has_vectors(&side) || !is_whole_bytes(&side)) {
        int bits = side.element_bits;
        side.element_bits = bits < 8 || !tv_is_power_of_two(bits) ? 8 : bits;
        side.steps *= side.width;
        side.width = 1;
        side.align = TV_DEFAULT_ALIGN;
    }
    side.instruction = tv_access_instruction(
        TV_ANY_SPACE, TV_ANY_SPACE, (int)side.width * side.element_bits, signature.zero_fill);
    return side;
}

/* Runs one side alone: into registers, or out of them. */
static void run_pattern(comparer *c, const tv_plan *plan, const tv_side *side)
{
    if (!tv_in_memory(side) || c->result.failure)
        return;
    bool reads = side == &plan->src;
    tv_side memory = as_pattern(plan, *side), registers = memory;
    registers.space = TV_REGISTERS;
    registers.offsets = NULL;
    registers.ignored = NULL;
    registers.width =
        tv_signature_of(memory.instruction).operands[reads ? TV_DESTINATION : TV_SOURCE].bits /
        memory.element_bits;
    tv_plan one_side = {.threads = plan->threads,
                        .target = plan->target,
                        .paired = true,
                        .src = reads ? memory : registers,
                        .dst = reads ? registers : memory};
    run(c, &one_side, tv_run_plan(c->cx, &one_side), NULL);
}

/* --- A whole plan --- */

static bool has_error(const tv_plan *plan)
{
    for (size_t i = 0; i < plan->errors.count; i++)
        if (plan->errors.at[i].code != TV_PLAN_UNDECIDED)
            return true;
    return false;
}

/* Why the plan must not be launched, or NULL. */
static const char *unsupported_reason(const tv_simulation *sim, const tv_copy *copy)
{
    const tv_plan *plan = sim->plan;
    if (plan->compile_error || (has_error(plan) && (plan->target->runs_ptx || copy)))
        return "its instruction cannot be issued with these operands";
    if (plan->rounds > 1)
        return "its tiles overwrite each other in the buffer; give one tile, or as many as there "
               "are stages";
    if (sim->src.vectors.misaligned || sim->dst.vectors.misaligned)
        return "a misaligned vector would fault";
    if (!tv_are_legal(&sim->src.vectors) || !tv_are_legal(&sim->dst.vectors))
        return "its vectors are not contiguous";
    if (copy && sim->source_slots && !is_whole_bytes(&plan->src))
        return "its elements straddle bytes";
    if (!copy && !tv_in_memory(&plan->src) && !tv_in_memory(&plan->dst))
        return "it touches no memory";
    return NULL;
}

tv_gpu_comparison tv_compare_simt(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim)
{
    const tv_plan *plan = sim->plan;
    const tv_copy *copy = tv_copy_of(plan->spec);
    const char *reason = unsupported_reason(sim, copy);
    if (reason)
        return (tv_gpu_comparison){tv_format(cx, "not launched: %s", reason)};
    comparer c = {cx, gpu, {.other_vendor = !plan->target->runs_ptx}, {.cx = cx}};
    if (copy || (plan->target->runs_ptx && sim->source_slots && is_whole_bytes(&plan->src))) {
        run(&c, plan, sim->source_slots, copy);
    } else {
        run_pattern(&c, plan, &plan->src);
        run_pattern(&c, plan, &plan->dst);
    }
    if (c.result.failure)
        return (tv_gpu_comparison){c.result.failure};
    c.result.ran =
        tv_format(cx, "%s%s", copy ? "" : "its access pattern, with ", tv_string(&c.ran));
    return c.result;
}
