#include "verify/campaign/job.h"

#include "kernels/families.h"
#include "kernels/probe.h"
#include "traits/families/access.h"

#include <inttypes.h>

enum {
    GUARD_BYTES = 128, /* and what a region's start is aligned to */
    MOST_GLOBAL_BYTES = 64 << 20,
    MOST_SHARED_BYTES = 226 << 10 /* no card has more for a block */
};

/* The first and the last byte that a side touches, from its base. */
typedef struct {
    int64_t first, last;
} reach;

static reach reach_of(const tv_plan *plan, const tv_side *side)
{
    int64_t least = 0, most = plan->threads * tv_values_per_thread(side) - side->width;
    if (tv_in_memory(side)) {
        least = INT64_MAX, most = INT64_MIN;
        for (int64_t thread = 0; thread < plan->threads; thread++) {
            const int64_t *at = side->offsets + tv_slot(side, thread, 0);
            int64_t steps = !tv_is_ignored(side, thread) ? side->steps : 0;
            for (; steps--; at += side->width) {
                least = tv_is_offset(*at) && *at < least ? *at : least;
                most = tv_is_offset(*at) && *at > most ? *at : most;
            }
        }
    }
    if (least > most)
        least = most = 0;
    return (reach){least * side->element_bits / 8,
                   (most + side->width) * side->element_bits / 8 - 1};
}

/* The base is aligned as the plan promises, and no better. */
static const char *describe_end(tv_ctx *cx, const tv_plan *plan, const tv_side *side,
                                tv_job_side *end)
{
    reach r = reach_of(plan, side);
    end->space = !tv_in_memory(side)        ? TV_JOB_REGISTERS
                 : side->space == TV_SHARED ? TV_JOB_SHARED
                                            : TV_JOB_GLOBAL;
    int64_t limit = end->space == TV_JOB_SHARED ? MOST_SHARED_BYTES : MOST_GLOBAL_BYTES;
    if (r.last - r.first >= limit)
        return tv_format(cx, "it spans %" PRId64 " bytes of %s, and the limit is %" PRId64,
                         r.last - r.first + 1, tv_space_name(side->space), limit);
    int64_t skew = end->space == TV_JOB_REGISTERS ? 0 : side->align % GUARD_BYTES;
    end->origin = GUARD_BYTES + skew - (r.first & -GUARD_BYTES);
    end->region_bytes = (uint32_t)((end->origin + r.last + GUARD_BYTES + 4) & -4);
    end->operand_bytes = (uint32_t)(side->width * side->element_bits / 8);
    return NULL;
}

const char *tv_job_of(tv_ctx *cx, const tv_plan *plan, int arch, tv_job *job)
{
    tv_instruction instruction = plan->src.instruction;
    memset(job, 0, sizeof *job);
    tv_signature signature = tv_signature_of(instruction);
    bool has_kernel = tv_job_operation(instruction, &job->operation);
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
    if (!why && !has_kernel)
        why = "there is no built-in kernel for its instruction";
    why = why ? why : describe_end(cx, plan, &plan->src, &job->src);
    return why ? why : describe_end(cx, plan, &plan->dst, &job->dst);
}

/* --- Addresses --- */

/* Of a slot that is not guarded off. */
static inline uint32_t position_of(const tv_side *side, const tv_job_side *end, int64_t slot)
{
    int64_t offset = end->space == TV_JOB_REGISTERS ? slot : side->offsets[slot];
    return (uint32_t)(end->origin + (offset * side->element_bits >> 3));
}

static int32_t operand_position(const tv_side *side, const tv_job_side *end, int64_t thread,
                                int64_t step)
{
    int64_t slot = tv_slot(side, thread, step);
    if (tv_is_ignored(side, thread) || (tv_in_memory(side) && !tv_is_offset(side->offsets[slot])))
        return TV_NO_ADDRESS;
    return (int32_t)position_of(side, end, slot);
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

/* Returns the digest; or fills in `marks`, if that is not NULL. */
static inline uint64_t expect(const tv_plan *plan, const tv_job *job, const int32_t *source_slots,
                              uint32_t *marks)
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
        uint32_t mark = from >= 0         ? position_of(&src, &job->src, from) + 1
                        : from == TV_ZERO ? TV_TAG_ZERO
                                          : TV_TAG_ANY;
        for (uint32_t end = to + bytes; to < end; to++, mark += from >= 0) {
            if (marks)
                marks[to] = marks[to] == TV_TAG_POISON || marks[to] == mark ? mark : TV_TAG_ANY;
            else
                digest += tv_digest_weight(to) * mark;
        }
    }
    return digest;
}

const uint32_t *tv_expected_tags(tv_ctx *cx, const tv_plan *plan, const tv_job *job,
                                 const int32_t *source_slots)
{
    uint32_t *marks = TV_ARRAY(cx, uint32_t, job->dst.region_bytes);
    if (marks)
        expect(plan, job, source_slots, marks);
    return marks;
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
