/* Each storage of the trace becomes a region, and each step a stage. A copy gets its layouts, as it
 * does alone. It has its registers in the order of its own values, so a stage before or after it
 * gives them the numbers that they have in the MMA's fragment. */
#include "verify/campaign/chain_job.h"

#include "kernels/probe.h"
#include "verify/campaign/job.h"

#include <inttypes.h>
#include <stdarg.h>

enum { GUARD_BYTES = 128, GLOBAL_ALIGN = 256, MAX_GLOBAL_BYTES = 64 << 20, MAX_TAG_BITS = 30 };
#define MAX_ADDRESS ((int64_t)1 << 40) /* so that a tensor's base does not underflow */

void tv_refuse_launch(tv_chain_launch *launch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!launch->unsupported)
        launch->unsupported = tv_vformat(launch->cx, format, arguments);
    va_end(arguments);
}

static bool is_refused(const tv_chain_launch *launch)
{
    return launch->unsupported || tv_failed(launch->cx);
}

tv_job_table tv_add_job_table(tv_chain_launch *launch, const void *items, size_t bytes)
{
    tv_job_table table = (tv_job_table)launch->bytes.length;
    if (!items)
        return 0;
    tv_put_bytes(&launch->bytes, items, bytes);
    tv_put_repeat(&launch->bytes, '\0', -bytes % sizeof(uint64_t));
    return table;
}

/* --- Storages --- */

tv_digit_type tv_digit_type_of(tv_element_type type)
{
    tv_digit_type digits = {(uint32_t)tv_element_bits(type) / 8};
    for (uint32_t digit = 1; digit < TV_DIGITS; digit++) {
        uint64_t code = 0;
        tv_element_encode(type, digit, &code);
        digits.codes[digit] = (uint32_t)code;
    }
    return digits;
}

/* Elements that an MMA will read have its type. Other words are floats, which TMA may round. */
static tv_digit_type type_for(tv_chain_launch *launch, int64_t bits)
{
    const tv_chain *chain = launch->trace->chain;
    const tv_chain_step *last = &chain->steps[chain->count - 1];
    tv_element_type type = TV_UNTYPED;
    if (last->kind == TV_STEP_OPERAND)
        type = tv_signature_of(last->mma->atom->op.instruction).operands[last->operand].type;
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        tv_refuse_launch(launch, "no built-in kernel tags elements of %" PRId64 " bits", bits);
    if (bits == 64)
        return (tv_digit_type){8, {0, 1, 2, 3, 4, 5, 6, 7}};
    if (tv_element_bits(type) != bits || bits < 8)
        type = bits == 32 ? TV_F32 : bits == 16 ? TV_U16 : TV_U8;
    return tv_digit_type_of(type);
}

static int64_t align_in(uint32_t space)
{
    return space == TV_JOB_SHARED ? TV_CHAIN_ALIGN : GLOBAL_ALIGN;
}

uint32_t tv_add_job_storage(tv_chain_launch *launch, tv_job_storage storage, bool is_compared)
{
    tv_chain_job *job = &launch->job;
    uint32_t *used = storage.space == TV_JOB_SHARED ? &job->shared_bytes : &job->scratch_bytes;
    int64_t end =
        *used + tv_round_up((int64_t)storage.cells * storage.type.bytes, align_in(storage.space));
    if (storage.space == TV_JOB_SHARED &&
        end + TV_CHAIN_ALIGN + TV_MADE_BYTES > tv_nvidia.shared_bytes)
        tv_refuse_launch(launch, "its buffers leave no shared memory for the one-hot operands");
    if (end > INT32_MAX)
        tv_refuse_launch(launch, "its tensors take more than 2 GiB");
    storage.start = *used;
    storage.tags = is_compared ? job->tag_count : TV_NO_TAGS;
    *used = (uint32_t)end;
    job->tag_count += is_compared ? storage.cells : 0;
    TV_PUSH(launch->cx, &launch->storages, storage);
    return (uint32_t)launch->storages.count - 1;
}

/* Memory reaches from a guard band before the first address that is touched to one after the last.
 */
static void place_storage(tv_chain_launch *launch, size_t index)
{
    const tv_storage *s = &launch->trace->storages.at[index];
    tv_job_storage storage = {
        .space = s->space == TV_REGISTERS ? TV_JOB_REGISTERS
                 : s->space == TV_SHARED  ? TV_JOB_SHARED
                                          : TV_JOB_GLOBAL,
        .is_origin = !s->writers.count,
        .type = type_for(launch, tv_reading_port(launch->trace, s, 0)->element.bits)};
    int64_t first = 0, end = s->count, bytes = storage.type.bytes;
    if (s->space != TV_REGISTERS && s->count) {
        int64_t least = INT64_MAX, most = INT64_MIN;
        for (int64_t cell = 0; cell < s->count; cell++)
            least = tv_min(least, s->addresses[cell]), most = tv_max(most, s->addresses[cell]);
        if (least < -MAX_ADDRESS || most > MAX_ADDRESS || most - least > MAX_GLOBAL_BYTES / bytes) {
            tv_refuse_launch(launch, "it spans more than 64 MiB of %s", tv_space_name(s->space));
            return;
        }
        first = (least - GUARD_BYTES / bytes) & -(align_in(storage.space) / bytes);
        end = most + 1 + GUARD_BYTES / bytes;
    }
    storage.cells = (uint32_t)(end - first);
    launch->placed[index] =
        (tv_placed_storage){tv_add_job_storage(launch, storage, !storage.is_origin), first};
}

/* The cells of a first storage in memory or registers are tagged in order. */
static void tag_origin(tv_chain_launch *launch)
{
    const tv_storage *s = launch->trace->storages.at;
    for (int64_t cell = 0; cell < s->count; cell++) {
        int32_t tag = s->held[cell];
        if (tag >= 0 && launch->tags[tag])
            tv_refuse_launch(launch, "its first storage holds an element more than once");
        if (tag >= 0)
            launch->tags[tag] = (uint32_t)(s->addresses[cell] - launch->placed->first + 1);
    }
}

/* --- Registers --- */

static tv_job_table register_table(tv_chain_launch *launch, const tv_traced_step *step, tv_end end)
{
    const tv_port *port = &step->ports[end];
    size_t count = (size_t)tv_port_slots(port);
    uint32_t *cells = tv_alloc_raw(launch->cx, count * sizeof *cells);
    for (size_t slot = 0; cells && slot < count; slot++) {
        bool is_kept = end == TV_DESTINATION && step->moves[slot] == TV_UNWRITTEN;
        cells[slot] = port->cells[slot] < 0 || is_kept ? TV_NO_CELL : (uint32_t)port->cells[slot];
    }
    return tv_add_job_table(launch, cells, count * sizeof *cells);
}

static uint32_t add_registers(tv_chain_launch *launch, const tv_port *port, tv_digit_type type)
{
    tv_job_storage storage = {
        .space = TV_JOB_REGISTERS, .cells = (uint32_t)tv_port_slots(port), .type = type};
    return tv_add_job_storage(launch, storage, false);
}

uint32_t tv_gather_registers(tv_chain_launch *launch, const tv_traced_step *step,
                             tv_digit_type type)
{
    const tv_port *port = &step->ports[TV_SOURCE];
    tv_job_stage stage = {
        TV_STAGE_MOVE, launch->placed[step->storages[TV_SOURCE]].index,
        add_registers(launch, port, type),
        .move = {(uint32_t)tv_port_slots(port), register_table(launch, step, TV_SOURCE)}};
    TV_PUSH(launch->cx, &launch->stages, stage);
    return stage.dst;
}

static void scatter_registers(tv_chain_launch *launch, const tv_traced_step *step, uint32_t from)
{
    tv_job_stage stage = {TV_STAGE_MOVE, from, launch->placed[step->storages[TV_DESTINATION]].index,
                          .move = {(uint32_t)tv_port_slots(&step->ports[TV_DESTINATION]),
                                   .to = register_table(launch, step, TV_DESTINATION)}};
    TV_PUSH(launch->cx, &launch->stages, stage);
}

/* --- Copies --- */

/* The storage at one end of a copy's stage, to which the job's side is then fitted. */
static uint32_t attach_side(tv_chain_launch *launch, const tv_traced_step *step, tv_end end,
                            tv_job_side *side)
{
    tv_placed_storage placed = launch->placed[step->storages[end]];
    tv_digit_type type = type_for(launch, step->plan->sides[end].element_bits);
    if (side->space == TV_JOB_REGISTERS)
        placed.index = end == TV_SOURCE ? tv_gather_registers(launch, step, type)
                                        : add_registers(launch, &step->ports[end], type);
    if (is_refused(launch))
        return 0;
    side->origin = -placed.first * type.bytes;
    side->region_bytes = launch->storages.at[placed.index].cells * type.bytes;
    return placed.index;
}

static const char *add_simt_stage(tv_chain_launch *launch, const tv_traced_step *step)
{
    tv_ctx *cx = launch->cx;
    const tv_plan *plan = step->plan;
    const tv_copy *copy = tv_copy_of(step->step->copy);
    tv_job_stage stage = {TV_STAGE_COPY};
    tv_job *job = &stage.copy.job;
    if (!plan->src.instruction.family)
        return "its op is not one known instruction";
    if (plan->rounds > 1)
        return "its tiles overwrite each other";
    const char *why = tv_job_of(cx, plan, launch->arch, job);
    if (why)
        return why;
    stage.src = attach_side(launch, step, TV_SOURCE, &job->src);
    stage.dst = attach_side(launch, step, TV_DESTINATION, &job->dst);
    bool in_memory = tv_in_memory(&plan->src) || tv_in_memory(&plan->dst);
    if (!in_memory || !copy || cx->warning_count || !tv_set_job_layouts(cx, copy, job)) {
        launch->at_simulated_addresses |= in_memory;
        stage.copy.accesses = tv_add_job_table(launch, tv_access_table(cx, plan, job),
                                               sizeof(tv_job_access) * job->threads * job->steps);
    }
    TV_PUSH(cx, &launch->stages, stage);
    if (job->dst.space == TV_JOB_REGISTERS)
        scatter_registers(launch, step, stage.dst);
    const char *names[2];
    tv_name_instructions(cx, plan, job, names);
    for (size_t i = 0; i < TV_COUNT(names) && names[i]; i++)
        TV_PUSH(cx, &launch->instructions, names[i]);
    return NULL;
}

static const char *add_tma_stage(tv_chain_launch *launch, const tv_traced_step *step)
{
    tv_ctx *cx = launch->cx;
    const tv_tma_boxes *boxes = step->plan->boxes;
    const tv_tma *t = &boxes->descriptor;
    const char *why = tv_instruction_unsupported(cx, step->plan->src.instruction, launch->arch);
    if (why)
        return why;
    if (boxes->multicast || boxes->paired || boxes->reduction)
        return "a chain runs in one block, with plain TMA loads and stores";
    if (t->nan_fill || t->smem_offset % TV_TMA_PERIOD)
        return "its buffer is not aligned to 1024 bytes, or its fill is no zero";
    tv_placed_storage src = launch->placed[step->storages[TV_SOURCE]];
    tv_placed_storage dst = launch->placed[step->storages[TV_DESTINATION]];
    tv_placed_storage global = t->store ? dst : src, shared = t->store ? src : dst;
    const tv_job_storage *tensor = &launch->storages.at[global.index];
    size_t count = (size_t)(boxes->ctas * boxes->count);
    tv_issued_box *issued = tv_duplicate(cx, tv_issued_boxes(cx, boxes), count * sizeof *issued);
    for (size_t i = 0; issued && i < count; i++)
        issued[i].start -= (uint32_t)(shared.first * tensor->type.bytes);
    tv_job_stage stage = {TV_STAGE_TMA, src.index, dst.index,
                          .tma = {tv_tma_issue_code(boxes), (uint32_t)t->rank, (uint32_t)count,
                                  (uint32_t)((int64_t)count * tv_tma_box_bytes(t)),
                                  (uint32_t)launch->maps.count,
                                  tv_add_job_table(launch, issued, count * sizeof *issued)}};
    TV_PUSH(cx, &launch->maps,
            (tv_tensor_map){*t, tensor->start - global.first * tensor->type.bytes});
    TV_PUSH(cx, &launch->stages, stage);
    TV_PUSH(cx, &launch->instructions, tv_instruction_text(cx, step->plan->src.instruction));
    return NULL;
}

static void add_step(tv_chain_launch *launch, size_t index)
{
    const tv_traced_step *step = &launch->trace->steps[index];
    const char *why = NULL;
    if (step->step->kind == TV_STEP_OPERAND)
        tv_add_mma_stage(launch, index);
    if (step->step->kind == TV_STEP_COPY)
        why = step->plan->boxes ? add_tma_stage(launch, step) : add_simt_stage(launch, step);
    if (why)
        tv_refuse_launch(launch, "%s: %s", tv_step_name(launch->cx, launch->trace->chain, index),
                         why);
}

/* --- The job --- */

static void finish(tv_chain_launch *launch)
{
    const tv_chain_trace *trace = launch->trace;
    tv_chain_job *job = &launch->job;
    uint32_t most = launch->storages.at->is_origin ? launch->storages.at->cells : 1;
    for (int64_t tag = 0; tag < trace->rows * trace->columns; tag++)
        most |= launch->tags[tag];
    if (most >> MAX_TAG_BITS)
        tv_refuse_launch(launch, "its tile has too many elements to tag");
    for (; most; most >>= TV_DIGIT_BITS)
        job->rounds++;
    job->storage_count = (uint32_t)launch->storages.count;
    job->stage_count = (uint32_t)launch->stages.count;
    job->map_count = (uint32_t)launch->maps.count;
    job->storages =
        tv_add_job_table(launch, launch->storages.at, job->storage_count * sizeof(tv_job_storage));
    job->stages =
        tv_add_job_table(launch, launch->stages.at, job->stage_count * sizeof(tv_job_stage));
    job->maps = tv_add_job_table(launch, launch->maps.at, job->map_count * sizeof(tv_tensor_map));
    job->bytes = (uint32_t)launch->bytes.length;
    if (!tv_failed(launch->cx))
        memcpy(launch->bytes.data, job, sizeof *job);
}

tv_chain_launch tv_chain_launch_of(tv_ctx *cx, const tv_chain_trace *trace, int arch)
{
    tv_chain_launch launch = {cx, trace, arch, .bytes.cx = cx};
    if (!trace->storages.count)
        tv_refuse_launch(&launch, "the simulator cannot run it");
    if (arch < TV_FIRST_CHAIN_ARCH)
        tv_refuse_launch(&launch, "chains need sm_%d or later, and this card is sm_%d",
                         TV_FIRST_CHAIN_ARCH, arch);
    for (size_t i = 0; i < trace->storages.count; i++)
        if (trace->storages.at[i].space == TV_TENSOR_MEMORY)
            tv_refuse_launch(&launch, "no built-in kernel uses tensor memory");
    launch.placed = TV_ARRAY(cx, tv_placed_storage, trace->storages.count);
    launch.tags = TV_ARRAY(cx, uint32_t, (size_t)(trace->rows * trace->columns));
    tv_add_job_table(&launch, &launch.job, sizeof launch.job);
    for (size_t i = 0; i < trace->storages.count && !is_refused(&launch); i++)
        place_storage(&launch, i);
    if (!is_refused(&launch) && launch.storages.at->is_origin)
        tag_origin(&launch);
    for (size_t i = 0; i < trace->chain->count && !is_refused(&launch); i++)
        add_step(&launch, i);
    if (!is_refused(&launch))
        finish(&launch);
    return launch;
}
