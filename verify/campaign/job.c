#include "verify/campaign/job.h"

#include "kernels/probe.h"
#include "traits/families/access.h"
#include "verify/campaign/kind.h"

#include <inttypes.h>

enum {
    GUARD_BYTES = 128, /* also the alignment of a region's start */
    MAX_GLOBAL_BYTES = 64 << 20,
    RESERVED_SHARED_BYTES = 1024 /* for guard bands and alignment */
};

/* The base gets exactly the alignment that the plan promises, so an access that needs more fails.
 */
static const char *describe_side(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                 tv_job_side *job_side)
{
    tv_touched touched = tv_touched_by(plan, side);
    int64_t first = touched.first * side->element_bits / 8;
    int64_t last = tv_max(touched.end, touched.first + side->width) * side->element_bits / 8 - 1;
    job_side->space = !tv_in_memory(side)        ? TV_JOB_REGISTERS
                      : side->space == TV_SHARED ? TV_JOB_SHARED
                                                 : TV_JOB_GLOBAL;
    int64_t limit = job_side->space == TV_JOB_SHARED
                        ? tv_nvidia.shared_bytes - RESERVED_SHARED_BYTES
                        : MAX_GLOBAL_BYTES;
    if (last - first >= limit)
        return tv_format(cx, "it spans %" PRId64 " bytes of %s, and the limit is %" PRId64,
                         last - first + 1, tv_space_name(side->space), limit);
    int64_t misalignment = job_side->space == TV_JOB_REGISTERS ? 0 : side->align % GUARD_BYTES;
    job_side->origin = GUARD_BYTES + misalignment - (first & -GUARD_BYTES);
    job_side->region_bytes = (uint32_t)((job_side->origin + last + GUARD_BYTES + 4) & -4);
    job_side->operand_bytes = (uint32_t)(side->width * side->element_bits / 8);
    return NULL;
}

const char *tv_job_of(tv_ctx *cx, const tv_plan *plan, int arch, tv_job *job)
{
    tv_instruction instruction = plan->src.instruction;
    memset(job, 0, sizeof *job);
    tv_signature signature = tv_signature_of(instruction);
    job->operation = tv_job_operation(instruction);
    job->threads = (uint32_t)plan->threads;
    job->steps = (uint32_t)plan->src.steps;
    job->element_bits = (uint32_t)plan->src.element_bits;
    job->transposed = signature.transposes;
    job->zero_fill = signature.zero_fill;
    if (!signature.arch)
        return "NVIDIA's cards lack its instruction";
    if (plan->threads % signature.lanes)
        return "its threads are not whole warps";
    const char *why =
        tv_is_assignment(instruction) ? NULL : tv_instruction_unsupported(cx, instruction, arch);
    if (!why && job->operation == TV_NO_KERNEL)
        why = "there is no built-in kernel for its instruction";
    why = why ? why : describe_side(cx, plan, &plan->src, &job->src);
    return why ? why : describe_side(cx, plan, &plan->dst, &job->dst);
}

/* --- Addresses --- */

/* The position of a slot in its side's region. The slot must not be guarded off. */
static inline uint32_t position_of(const tv_side *side, const tv_job_side *job_side, int64_t slot)
{
    int64_t offset = job_side->space == TV_JOB_REGISTERS ? slot : side->offsets[slot];
    return (uint32_t)(job_side->origin + (offset * side->element_bits >> 3));
}

static int32_t operand_position(const tv_side *side, const tv_job_side *job_side, int64_t thread,
                                int64_t step)
{
    int64_t slot = tv_slot(side, thread, step);
    if (tv_is_ignored(side, thread) || (tv_in_memory(side) && !tv_is_offset(side->offsets[slot])))
        return TV_NO_ADDRESS;
    return (int32_t)position_of(side, job_side, slot);
}

const tv_job_access *tv_access_table(tv_ctx *cx, const tv_plan *plan, const tv_job *job)
{
    tv_job_access *table = TV_ARRAY(cx, tv_job_access, (size_t)job->threads * job->steps),
                  *next = table;
    for (int64_t thread = 0; table && thread < job->threads; thread++)
        for (int64_t step = 0; step < job->steps; step++)
            *next++ = (tv_job_access){operand_position(&plan->src, &job->src, thread, step),
                                      operand_position(&plan->dst, &job->dst, thread, step)};
    return table;
}

/* --- What the simulator expects --- */

/* Returns the digest; or fills in `tags`, if that is not NULL. */
static inline uint64_t expect(const tv_plan *plan, const tv_job *job, const int32_t *source_slots,
                              uint32_t *tags)
{
    const tv_side src = plan->src, dst = plan->dst;
    int bits = dst.element_bits;
    uint32_t bytes = bits < 8 ? 1 : (uint32_t)bits / 8;
    int64_t slots = plan->threads * tv_values_per_thread(&dst);
    uint64_t digest = 0;
    for (int64_t slot = 0, stride = bits < 8 ? 8 / bits : 1; slot < slots; slot += stride) {
        int32_t from = source_slots[slot];
        if (from == TV_UNWRITTEN)
            continue;
        uint32_t to = position_of(&dst, &job->dst, slot);
        uint32_t tag = from >= 0         ? position_of(&src, &job->src, from) + 1
                       : from == TV_ZERO ? TV_TAG_ZERO
                                         : TV_TAG_ANY;
        for (uint32_t end = to + bytes; to < end; to++, tag += from >= 0) {
            if (tags)
                tags[to] = tags[to] == TV_TAG_POISON || tags[to] == tag ? tag : TV_TAG_ANY;
            else
                digest += tv_digest_weight(to) * tag;
        }
    }
    return digest;
}

const uint32_t *tv_expected_tags(tv_ctx *cx, const tv_plan *plan, const tv_job *job,
                                 const int32_t *source_slots)
{
    uint32_t *tags = TV_ARRAY(cx, uint32_t, job->dst.region_bytes);
    if (tags)
        expect(plan, job, source_slots, tags);
    return tags;
}

uint64_t tv_expected_digest(const tv_plan *plan, const tv_job *job, const int32_t *source_slots)
{
    return expect(plan, job, source_slots, NULL);
}

void tv_name_instructions(tv_ctx *cx, const tv_plan *plan, const tv_job *job, const char *names[2])
{
    names[0] = names[1] = NULL;
    if (job->operation != TV_JOB_LOAD_STORE) {
        names[0] = tv_instruction_text(cx, plan->src.instruction);
        return;
    }
    int bits = 8 * (int)tv_job_access_bytes(&job->src);
    tv_instruction load = tv_access_instruction(plan->src.space, TV_REGISTERS, bits, false);
    tv_instruction store = tv_access_instruction(TV_REGISTERS, plan->dst.space, bits, false);
    if (job->src.space != TV_JOB_REGISTERS)
        *names++ = tv_instruction_text(cx, load);
    if (job->dst.space != TV_JOB_REGISTERS || job->src.space == TV_JOB_REGISTERS)
        *names = tv_instruction_text(cx, store);
}
