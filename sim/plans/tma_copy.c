/* The plan has one thread, which moves one 16-byte chunk in each step, in the box's order on both
 * sides. The model gives the offsets. A copy that breaks a limit, or that has no model, has errors
 * and no sides. */
#include "sim/plans/tma_copy.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "sim/models/tma.h"
#include "traits/sweep.h"

#include <inttypes.h>

typedef struct {
    const tv_tma *t;
    int64_t bytes;        /* of an element */
    int64_t length, rows; /* of the box */
    tv_tma_global_offsets global;
} box;

static tv_side side_of(const box *b, tv_space space)
{
    const tv_tma *t = b->t;
    return (tv_side){.present = true,
                     .space = space,
                     .element_bits = tv_tma_bits(t->type),
                     .align = space == TV_GLOBAL ? t->align : TV_TMA_LINE,
                     .rows = b->length,
                     .columns = b->rows,
                     .instruction = tv_tma_instruction(t),
                     .steps = b->length * b->rows * b->bytes / TV_TMA_CHUNK,
                     .width = TV_TMA_CHUNK / b->bytes};
}

static int32_t *identity_coordinates(tv_ctx *cx, const box *b)
{
    int32_t *indices = TV_ARRAY(cx, int32_t, (size_t)(b->length * b->rows));
    for (int32_t i = 0; indices && i < b->length * b->rows; i++)
        indices[i] = i;
    return indices;
}

/* The buffer's layout as CuTe would write it. Its offset is the phase. */
static const tv_layout *shared_layout(tv_ctx *cx, const box *b)
{
    const tv_tma *t = b->t;
    tv_mode modes[TV_TMA_MAX_RANK] = {{tv_int_of(b->length), tv_int_of(1)}};
    int64_t stride = tv_tma_pitch(t) / b->bytes;
    for (int d = 1; d < t->rank; stride *= tv_tma_box_count(t, d++))
        modes[d] = (tv_mode){tv_int_of(tv_tma_box_count(t, d)), tv_int_of(stride)};
    const tv_layout *plain = tv_layout_of(cx, modes, (size_t)t->rank);
    if (!t->swizzle)
        return plain;
    tv_swizzle swizzle = {(int)t->swizzle, __builtin_ctzll((uint64_t)(TV_TMA_CHUNK / b->bytes)), 3};
    return tv_with_outer(cx, plain,
                         TV_MAKE(cx, tv_outer, swizzle, tv_int_of(tv_tma_phase(t) / b->bytes)));
}

/* A layout of another rank needs only the box's size, and is compared by linear index. */
static bool has_box_shape(tv_ctx *cx, const box *b, const tv_layout *layout)
{
    bool same = tv_int_is(tv_size(cx, layout), b->length * b->rows);
    for (int d = 0; tv_rank(layout) == (size_t)b->t->rank && d < b->t->rank; d++)
        same = same &&
               tv_int_is(tv_size(cx, tv_mode_at(cx, layout, (size_t)d)), tv_tma_box_count(b->t, d));
    return same;
}

/* Makes the kernel's layout the side's tensor. Each slot gets the coordinate that this layout puts
 * at the slot's offset, so a layout that differs from the hardware's shows as a wrong element. */
static void expect_kernel_layout(tv_ctx *cx, const box *b, tv_side *side)
{
    const tv_layout *layout = b->t->smem;
    int64_t count = b->length * b->rows, capacity = b->rows * tv_tma_pitch(b->t) / b->bytes;
    if (!has_box_shape(cx, b, layout)) {
        tv_fail(cx, "smem is shaped %s, but the box %s; its modes go in the box's order",
                tv_tuple_text(cx, tv_shape(cx, layout)),
                tv_tuple_text(cx, tv_shape(cx, side->layout)));
        return;
    }
    tv_table wanted = tv_tabulate(cx, layout);
    int32_t *index_at_offset = TV_ARRAY(cx, int32_t, (size_t)capacity),
            *coordinates = identity_coordinates(cx, b);
    tv_int origin = layout->outer ? layout->outer->offset : tv_int_of(0);
    for (int32_t i = 0; i < count && !tv_failed(cx); i++) {
        tv_int offset = tv_int_sub(cx, tv_int_of(wanted.at[i]), origin);
        wanted.at[i] = offset.word;
        if (!tv_int_fits(offset) || !tv_is_offset(offset.word))
            tv_fail(cx, "smem has an offset that no address reaches");
        else if (offset.word >= 0 && offset.word < capacity)
            index_at_offset[offset.word] = i + 1;
    }
    for (int64_t slot = 0; slot < count && !tv_failed(cx); slot++)
        coordinates[slot] = index_at_offset[side->offsets[slot]] - 1;
    side->layout = layout;
    side->wanted = wanted.at;
    side->coordinates = coordinates;
}

/* --- Remarks --- */

static void remark_on_buffer(tv_ctx *cx, const box *b, const tv_layout *layout, tv_plan *plan)
{
    const tv_tma *t = b->t;
    int64_t row = b->length * b->bytes, pitch = tv_tma_pitch(t);
    tv_remark(cx, plan, "in shared memory the box is %s, in %" PRId64 " bytes",
              tv_layout_text(cx, layout), pitch * b->rows);
    if (!t->store)
        tv_remark(cx, plan, "its barrier must expect %" PRId64 " bytes", row * b->rows);
    if (row < pitch && b->rows > 1)
        tv_remark(cx, plan, "a row of %" PRId64 " bytes still takes the swizzle's %" PRId64, row,
                  pitch);
    if (tv_tma_phase(t))
        tv_remark(cx, plan,
                  "the swizzle acts on addresses, so a buffer that is not aligned to %" PRId64
                  " bytes has a shifted pattern",
                  pitch * 8);
}

static void remark_on_tensor(tv_ctx *cx, const box *b, tv_plan *plan)
{
    const tv_tma *t = b->t;
    const tv_tma_dimension *m = t->dimensions;
    if (b->global.untouched)
        tv_remark(cx, plan, "%" PRId64 " of its elements lie outside the tensor, and %s",
                  b->global.untouched,
                  t->store      ? "are not stored"
                  : t->nan_fill ? "load as NaN"
                                : "load as 0");
    if (b->global.overrun)
        tv_remark(
            cx, plan,
            "a store writes whole 16 bytes, so each row is written as if sizes[0] were %" PRId64,
            tv_round_up(m->size, TV_TMA_CHUNK / b->bytes));
    for (int d = 1; d < t->rank; d++)
        if (m[d].size > 1 && m[d].stride && m[d].stride < m->size * b->bytes)
            tv_remark(cx, plan,
                      "the tensor's rows overlap: they have %" PRId64
                      " bytes, and strides[%d] is %" PRId64 " bytes",
                      m->size * b->bytes, d - 1, m[d].stride);
    if (m->step > 1)
        tv_remark(cx, plan, "element_strides[0] is ignored");
    if (tv_tma_rounds(t))
        tv_remark(cx, plan, "a load rounds each value to TF32");
}

/* --- The plan --- */

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    const tv_tma *t = parameters;
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .target = tv_tma_family.target);
    if (!plan)
        return NULL;
    tv_tma_check_descriptor(cx, t, plan);
    tv_tma_check_instruction(cx, t, plan);
    if (!plan->errors.count && tv_tma_unmodelled(t))
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED,
                          "its limits hold, but no model places the elements of %s",
                          tv_tma_unmodelled(t));
    if (plan->errors.count || tv_failed(cx))
        return plan;

    box b = {t, tv_tma_bits(t->type) / 8, t->dimensions[0].box, tv_tma_rows(t),
             tv_tma_in_global(cx, t)};
    tv_side global = side_of(&b, TV_GLOBAL), shared = side_of(&b, TV_SHARED);
    global.wanted = b.global.inside;
    global.offsets = b.global.touched;
    shared.wanted = shared.offsets = tv_tma_in_shared(cx, t);
    shared.coordinates = global.coordinates = identity_coordinates(cx, &b);
    shared.layout = shared_layout(cx, &b);
    remark_on_buffer(cx, &b, shared.layout, plan);
    remark_on_tensor(cx, &b, plan);
    if (t->smem && !tv_failed(cx))
        expect_kernel_layout(cx, &b, &shared);
    else
        plan->unchecked = "without smem=, no layout of the kernel's was compared with where the "
                          "box lies in shared memory";
    plan->src = t->store ? shared : global;
    plan->dst = t->store ? global : shared;
    plan->paired = true;
    return plan;
}

const tv_plan_spec *tv_tma_spec(tv_ctx *cx, const tv_tma *t)
{
    return TV_MAKE(cx, tv_plan_spec, lower, tv_duplicate(cx, t, sizeof *t), tv_tma_text(cx, t));
}

const tv_tma *tv_tma_of(const tv_plan_spec *spec)
{
    return spec->lower == lower ? spec->parameters : NULL;
}

static const void *read_load(tv_ctx *cx, const tv_call *call)
{
    return tv_tma_read(cx, call, false);
}

static const void *read_store(tv_ctx *cx, const tv_call *call)
{
    return tv_tma_read(cx, call, true);
}

static const tv_scheme load = {read_load, lower}, store = {read_store, lower};

const tv_function tv_tma_functions[] = {
    {"tma_load", TV_TMA_PARAMETERS, tv_sweep,
     "The plan of one TMA box, into shared memory; dimension 0 is contiguous, strides are bytes.",
     "tma_load(half_t, (256,100), (64,8), swizzle=128)",
     "tma_load(type=half_t, sizes=(256,100), box=(64,8), swizzle=128)", &load},
    {"tma_store", TV_TMA_PARAMETERS, tv_sweep, "The plan of one TMA box, out of shared memory.",
     "tma_store(float, (64,100), (32,8), at=(32,96))",
     "tma_store(type=float, sizes=(64,100), box=(32,8), at=(32,96))", &store},
    {0},
};
