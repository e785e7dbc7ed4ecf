/* An MMA's step as a stage of a job. The GPU shows the matrix of each instruction. Its place in the
 * tile follows from the tiled MMA's arguments alone, and from no layout of the trait:
 *
 *     row in the tile = permutation(row + rows * (atom + atoms * repetition)) */
#include "algebra/evaluate.h"
#include "kernels/probe.h"
#include "sim/models/model.h"
#include "traits/gmma/descriptor.h"
#include "traits/renumbering.h"
#include "verify/campaign/chain_job.h"
#include "verify/campaign/job.h"

enum { MNK = 3 };

typedef struct {
    tv_chain_launch *launch;
    const tv_traced_step *traced;
    const tv_port *port;
    tv_signature signature;
    tv_job_stage stage;
    tv_mma_tiling tiling;
} mma_step;

/* --- The tiling --- */

/* One of the operand's two modes. */
typedef struct {
    int64_t size, length, atoms, repetitions; /* `length` is an instruction's */
    int64_t atom_stride;                      /* in the (M,N,K) of atoms */
    const int64_t *permutation;               /* NULL if there is none */
} tiled_mode;

static tiled_mode mode_of(tv_ctx *cx, const mma_step *s, size_t i)
{
    const tv_tiled_mma *mma = s->traced->step->mma;
    size_t mode = tv_operand_mode(s->traced->step->operand, i);
    const int lengths[MNK] = {s->signature.shape.m, s->signature.shape.n, s->signature.shape.k};
    tiled_mode m = {i ? s->port->columns / s->port->stages : s->port->rows, lengths[mode],
                    tv_mode_count(cx, mma->thr_layout, mode + 1), .atom_stride = 1};
    for (size_t before = 0; before < mode; before++)
        m.atom_stride *= tv_mode_count(cx, mma->thr_layout, before + 1);
    m.repetitions = m.size % (m.length * m.atoms) ? 0 : m.size / (m.length * m.atoms);
    const tv_tuple *permutation = mma->permutation->items[mode];
    if (permutation->kind != TV_TUPLE_UNDERSCORE) {
        tv_table t = tv_tabulate(cx, tv_logical_divide(cx, tv_leaf64(cx, m.size, 1), permutation));
        m.permutation = t.at;
        m.repetitions = (int64_t)t.count == m.size ? m.repetitions : 0;
    }
    return m;
}

static int32_t *add_coordinates(int32_t *next, const tiled_mode *m, int64_t atom,
                                int64_t repetition)
{
    int64_t first =
        m->length * (atom / m->atom_stride % m->atoms + m->atoms * (repetition % m->repetitions));
    int64_t stage = repetition / m->repetitions * m->size;
    for (int64_t i = first; i < first + m->length; i++)
        *next++ = (int32_t)(stage + (m->permutation ? m->permutation[i] : i));
    return next;
}

static const char *find_tiling(tv_ctx *cx, mma_step *s)
{
    tiled_mode rows = mode_of(cx, s, 0), columns = mode_of(cx, s, 1);
    tv_table threads = tv_tabulate(cx, s->traced->step->mma->thr_layout);
    int64_t lanes = s->signature.lanes;
    tv_mma_tiling *t = &s->tiling;
    *t = (tv_mma_tiling){(int64_t)threads.count / lanes,
                         rows.repetitions * columns.repetitions * s->port->stages,
                         {rows.length, columns.length}};
    int64_t each = rows.length + columns.length;
    int32_t *all = TV_ARRAY(cx, int32_t, (size_t)(t->groups * t->issues * each));
    if (!all || !t->issues)
        return "its tile is no whole number of the MMA's";
    for (int64_t i = 0; i < (int64_t)threads.count; i++)
        if (threads.at[i] % lanes != i % lanes || threads.at[i] >= t->groups * lanes)
            return "its atoms are not consecutive warps";
    for (int64_t atom = 0; atom < t->groups; atom++) {
        int32_t *next = all + threads.at[atom * lanes] / lanes * t->issues * each;
        for (int64_t issue = 0; issue < t->issues; issue++) {
            next = add_coordinates(next, &rows, atom, issue % rows.repetitions);
            next = add_coordinates(next, &columns, atom, issue / rows.repetitions);
        }
    }
    t->coordinates = all;
    return NULL;
}

/* --- The three kinds of stage --- */

/* A tag has row + 1 in its low digits, and the column above them. */
static const char *write_accumulators(tv_ctx *cx, mma_step *s)
{
    tv_chain_launch *launch = s->launch;
    const tv_mma_tiling *t = &s->tiling;
    int64_t rows = launch->trace->rows, each = t->size[0] + t->size[1];
    int shift = 0;
    while (rows >> shift)
        shift += TV_DIGIT_BITS;
    for (int64_t tag = 0; tag < rows * launch->trace->columns; tag++)
        launch->tags[tag] = (uint32_t)(tag % rows + 1 + (tag / rows << shift));
    size_t count = (size_t)(t->groups * t->issues * each);
    uint32_t *parts = TV_ARRAY(cx, uint32_t, count);
    for (size_t i = 0; parts && i < count; i++)
        parts[i] = (int64_t)i % each < t->size[0] ? (uint32_t)t->coordinates[i] + 1
                                                  : (uint32_t)t->coordinates[i] << shift;
    s->stage.mma.table = tv_add_job_table(launch, parts, count * sizeof *parts);
    s->stage.src = s->stage.dst = launch->placed[s->traced->storages[TV_DESTINATION]].index;
    bool fits =
        launch->storages.at[s->stage.dst].cells == t->groups * t->issues * t->size[0] * t->size[1];
    return fits ? NULL : "its registers are not those of the MMA's fragment";
}

/* The fields of wgmma's descriptor, by the PTX ISA. */
static uint64_t descriptor_word(tv_matrix_descriptor d, int64_t origin)
{
    uint64_t mode = d.swizzle_bytes == 128  ? 1
                    : d.swizzle_bytes == 64 ? 2
                    : d.swizzle_bytes       ? 3
                                            : 0;
    return (uint64_t)(d.start + origin) / TV_DESCRIPTOR_UNIT |
           (uint64_t)d.leading_offset / TV_DESCRIPTOR_UNIT << 16 |
           (uint64_t)d.stride_offset / TV_DESCRIPTOR_UNIT << 32 | (uint64_t)d.base_offset << 49 |
           mode << 62;
}

static const char *read_descriptors(tv_ctx *cx, mma_step *s)
{
    const tv_chain_step *step = s->traced->step;
    const tv_mma_tiling *t = &s->tiling;
    tv_placed_storage placed = s->launch->placed[s->traced->storages[TV_SOURCE]];
    int64_t origin = -placed.first * s->stage.mma.types[step->operand].bytes;
    size_t count = (size_t)(t->groups * t->issues);
    uint64_t *words = TV_ARRAY(cx, uint64_t, count), *next = words;
    for (int64_t group = 0; group < t->groups && !tv_failed(cx); group++) {
        tv_descriptors all = tv_operand_descriptors(cx, step->mma, step->operand, step->tensor,
                                                    group * s->signature.lanes);
        if (!all.layout || !tv_int_is(tv_size(cx, all.layout), t->issues))
            return "its descriptors are not one for each instruction";
        for (int64_t issue = 0; issue < t->issues; issue++)
            *next++ = descriptor_word(tv_descriptor_at(cx, &all, issue), origin);
    }
    s->stage.src = placed.index;
    s->stage.mma.table = tv_add_job_table(s->launch, words, count * sizeof *words);
    return NULL;
}

static const char *read_operand(tv_ctx *cx, mma_step *s)
{
    tv_chain_launch *launch = s->launch;
    const tv_mma_stage *m = &s->stage.mma;
    int64_t cells = s->tiling.groups * s->tiling.issues * s->tiling.size[0] * s->tiling.size[1];
    if (m->operand == TV_STAGE_C)
        return "no built-in kernel shows the accumulators that an MMA reads";
    if (m->in_shared[m->operand] != (s->port->space == TV_SHARED) ||
        (!m->in_shared[m->operand] && tv_port_slots(s->port) != cells))
        return "its operand is not the MMA's own fragment";
    tv_job_storage shown = {
        .space = TV_JOB_GLOBAL, .cells = (uint32_t)cells, .type = tv_digit_type_of(TV_U8)};
    launch->shown = s->stage.dst = tv_add_job_storage(launch, shown, true);
    launch->shown_tiling = s->tiling;
    if (m->in_shared[m->operand])
        return read_descriptors(cx, s);
    s->stage.src = tv_gather_registers(launch, s->traced, m->types[m->operand]);
    return NULL;
}

static const char *add_stage(tv_ctx *cx, mma_step *s, bool writes)
{
    const tv_op *op = &s->traced->step->mma->atom->op;
    const tv_operand *o = s->signature.operands;
    uint32_t form = tv_job_mma_form(cx, op->instruction);
    if (!op->instruction.family || op->passing)
        return "its op is not one known instruction, with its registers in order";
    if (form == TV_NO_KERNEL)
        return tv_format(cx, "no built-in kernel issues %s",
                         tv_instruction_text(cx, op->instruction));
    const char *why = tv_instruction_unsupported(cx, op->instruction, s->launch->arch);
    why = why ? why : find_tiling(cx, s);
    if (why)
        return why;
    s->stage.mma = (tv_mma_stage){
        form,
        s->traced->step->operand,
        (uint32_t)s->signature.lanes,
        (uint32_t)s->tiling.groups,
        (uint32_t)s->tiling.issues,
        (uint32_t)s->signature.shape.m,
        (uint32_t)s->signature.shape.n,
        (uint32_t)s->signature.shape.k,
        {o[TV_OPERAND_A].space == TV_SHARED, o[TV_OPERAND_B].space == TV_SHARED},
        {o[TV_OPERAND_A].mn_major, o[TV_OPERAND_B].mn_major},
        {tv_digit_type_of(o[TV_OPERAND_A].type), tv_digit_type_of(o[TV_OPERAND_B].type),
         tv_digit_type_of(o[TV_OPERAND_D].type)}};
    why = writes ? write_accumulators(cx, s) : read_operand(cx, s);
    TV_PUSH(cx, &s->launch->stages, s->stage);
    TV_PUSH(cx, &s->launch->instructions, tv_instruction_text(cx, op->instruction));
    return why;
}

void tv_add_mma_stage(tv_chain_launch *launch, size_t step)
{
    const tv_traced_step *traced = &launch->trace->steps[step];
    bool writes = traced->ports[TV_DESTINATION].space != TV_ANY_SPACE;
    mma_step s = {launch,
                  traced,
                  &traced->ports[writes ? TV_DESTINATION : TV_SOURCE],
                  tv_signature_of(traced->step->mma->atom->op.instruction),
                  {TV_STAGE_MMA}};
    const char *why = add_stage(launch->cx, &s, writes);
    if (why)
        tv_refuse_launch(launch, "%s: %s", tv_step_name(launch->cx, launch->trace->chain, step),
                         why);
}

/* --- What the simulator expects --- */

/* Each warp has its own copy of an operand in registers. All share the one in memory. A coordinate
 * that the simulator does not give to a warp gets a tag that no element has. */
void tv_expect_operand(const tv_chain_launch *launch, const uint32_t *cell_tags, uint32_t *tags)
{
    const tv_chain_trace *trace = launch->trace;
    const tv_port *port = &trace->steps[trace->chain->count - 1].ports[TV_SOURCE];
    const tv_mma_tiling *t = &launch->shown_tiling;
    int64_t copies = port->space == TV_REGISTERS ? t->groups : 1, size = port->rows * port->columns;
    int64_t slots = tv_port_slots(port) / copies, issues = t->groups * t->issues / copies;
    uint32_t *tile = TV_ARRAY(launch->cx, uint32_t, (size_t)size);
    const int32_t *rows = t->coordinates;
    for (int64_t copy = 0; tile && copy < copies; copy++) {
        for (int64_t i = 0; i < size; i++)
            tile[i] = ~TV_TAG_NO_DIGIT;
        for (int64_t slot = copy * slots; slot < (copy + 1) * slots; slot++)
            if (port->coordinates[slot] >= 0)
                tile[port->coordinates[slot]] =
                    port->cells[slot] < 0 ? TV_TAG_ANY : cell_tags[port->cells[slot]];
        for (int64_t issue = 0; issue < issues; issue++, rows += t->size[0] + t->size[1])
            for (int64_t column = 0; column < t->size[1]; column++)
                for (int64_t row = 0; row < t->size[0]; row++)
                    *tags++ = tile[rows[row] + port->rows * rows[t->size[0] + column]];
    }
}

bool tv_operand_is_renumbered(tv_ctx *cx, const tv_chain_trace *trace)
{
    for (size_t i = 0; i < trace->chain->count; i++) {
        const tv_chain_step *step = &trace->chain->steps[i];
        if (step->kind != TV_STEP_OPERAND)
            continue;
        tv_instruction instruction = step->mma->atom->op.instruction;
        tv_signature signature = tv_signature_of(instruction);
        const tv_placement *model = tv_model_placement(cx, instruction);
        const tv_placement *claimed =
            model ? tv_claimed_fragments(cx, step->mma->atom, &signature, model, NULL) : NULL;
        if (claimed && !tv_operand_agrees(tv_renumber_like(cx, &signature, model, claimed), model,
                                          step->operand))
            return true;
    }
    return false;
}
