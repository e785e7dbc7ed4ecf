/* One plan on the GPU, byte by byte against its simulation. */
#include "base/arithmetic.h"
#include "traits/families/access.h"
#include "verify/campaign/job.h"
#include "verify/campaign/simt.h"

#include <inttypes.h>

/* A comparison under way. A plan may take two launches. */
typedef struct {
    tv_ctx *cx;
    tv_gpu *gpu;
    tv_comparison found;
    tv_text ran;
} bench;

/* --- Words --- */

static int64_t element_at(const tv_side *side, const tv_job_side *end, int64_t position)
{
    int64_t bit = (position - end->origin) * 8;
    return (bit < 0 ? bit - side->element_bits + 1 : bit) / side->element_bits;
}

static const char *byte_text(tv_ctx *cx, const tv_side *side, const tv_job_side *end,
                             int64_t position)
{
    int64_t element = element_at(side, end, position), each = tv_values_per_thread(side);
    int64_t byte = position - end->origin - element * side->element_bits / 8;
    const char *part = side->element_bits > 8 ? tv_format(cx, "byte %" PRId64 " of ", byte) : "";
    if (end->space != TV_JOB_REGISTERS)
        return tv_format(cx, "%soffset %" PRId64, part, element);
    return tv_format(cx, "%sthread %" PRId64 ", value %" PRId64, part, element / each,
                     element % each);
}

static const char *mark_text(tv_ctx *cx, const tv_plan *plan, const tv_job *job, uint32_t mark)
{
    if (mark == TV_TAG_POISON || mark == TV_TAG_ZERO)
        return mark == TV_TAG_ZERO ? "zero" : "nothing";
    if (mark > job->src.region_bytes)
        return "no byte of src";
    return tv_format(cx, "%s of src", byte_text(cx, &plan->src, &job->src, mark - 1));
}

static void describe_byte(bench *b, const tv_plan *plan, const tv_job *job, int64_t position,
                          uint32_t expected, uint32_t seen)
{
    tv_ctx *cx = b->cx;
    const char *where = byte_text(cx, &plan->dst, &job->dst, position);
    const char *simulated = mark_text(cx, plan, job, expected),
               *got = mark_text(cx, plan, job, seen);
    tv_set_first_wrong(cx, &b->found, where, simulated, got);
}

/* --- One launch --- */

/* With `copy`, the GPU finds its own addresses if it can. */
static void run(bench *b, const tv_plan *plan, const int32_t *source_slots, const tv_copy *copy)
{
    tv_ctx *cx = b->cx;
    tv_job job;
    const char *obstacle =
        source_slots ? tv_job_of(cx, plan, b->gpu->arch, &job) : "no model fits it";
    if (obstacle) {
        b->found.obstacle = tv_format(cx, "not launched: %s", obstacle);
        return;
    }
    /* The algebra warns where CuTe's partition is not what the layouts mean. */
    bool by_layouts = copy && !cx->warning_count && tv_set_job_layouts(cx, copy, &job);
    const tv_job_access *table = by_layouts ? NULL : tv_access_table(cx, plan, &job);
    const uint32_t *expected = tv_expected_tags(cx, plan, &job, source_slots), *seen = NULL;
    b->found.obstacle = tv_failed(cx) ? tv_error(cx) : tv_run_job(cx, b->gpu, &job, table, &seen);
    for (uint32_t i = 0; seen && i < job.dst.region_bytes; i++) {
        if (expected[i] == TV_TAG_ANY)
            continue;
        b->found.compared++;
        if (seen[i] != expected[i] && !b->found.wrong++)
            describe_byte(b, plan, &job, i, expected[i], seen[i]);
    }
    const char *names[2];
    tv_name_instructions(cx, plan, &job, names);
    for (size_t i = 0; i < 2 && names[i]; i++)
        tv_printf(&b->ran, "%s%s", b->ran.length ? " and " : "", names[i]);
    if (copy)
        tv_put(&b->ran, by_layouts ? ", from its layouts" : ", at the simulator's addresses");
}

/* --- Access patterns --- */

static bool is_whole_bytes(const tv_side *side)
{
    int bits = side->element_bits;
    return side->width * bits % 8 == 0 && (bits % 8 == 0 || 8 % bits == 0);
}

/* The side with an instruction that reaches registers on this card. Where it has no vectors that
 * the card can use, each element is an access, and one of an odd width stands as a byte. */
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
static void run_pattern(bench *b, const tv_plan *plan, const tv_side *side)
{
    if (!tv_in_memory(side) || b->found.obstacle)
        return;
    bool reads = side == &plan->src;
    tv_side memory = as_pattern(plan, *side), registers = memory;
    registers.space = TV_REGISTERS;
    registers.offsets = NULL;
    registers.ignored = NULL;
    registers.width =
        tv_signature_of(memory.instruction).operands[reads ? TV_DESTINATION : TV_SOURCE].bits /
        memory.element_bits;
    tv_plan half = {.threads = plan->threads,
                    .target = plan->target,
                    .paired = true,
                    .src = reads ? memory : registers,
                    .dst = reads ? registers : memory};
    run(b, &half, tv_run_plan(b->cx, &half), NULL);
}

/* --- A whole plan --- */

static const char *reason_to_stay(const tv_simulation *sim, const tv_copy *copy)
{
    const tv_plan *plan = sim->plan;
    if (plan->compile_error || (plan->errors.count && (plan->target->runs_ptx || copy)))
        return "its instruction cannot be issued like this";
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

tv_comparison tv_compare_simt(tv_ctx *cx, tv_gpu *gpu, const tv_simulation *sim)
{
    const tv_plan *plan = sim->plan;
    const tv_copy *copy = tv_copy_of(plan->spec);
    const char *reason = reason_to_stay(sim, copy);
    if (reason)
        return (tv_comparison){tv_format(cx, "not launched: %s", reason)};
    bench b = {cx, gpu, {.stand_in = !plan->target->runs_ptx}, {.cx = cx}};
    if (copy || (plan->target->runs_ptx && sim->source_slots && is_whole_bytes(&plan->src))) {
        run(&b, plan, sim->source_slots, copy);
    } else {
        run_pattern(&b, plan, &plan->src);
        run_pattern(&b, plan, &plan->dst);
    }
    if (b.found.obstacle)
        return (tv_comparison){b.found.obstacle};
    b.found.ran = tv_format(cx, "%s%s", copy ? "" : "its access pattern, with ", tv_string(&b.ran));
    return b.found;
}
