/* The plan of one box, given by the driver's own arguments. Its tensor is the box itself. A copy
 * that breaks a limit, or that has no model, has errors and no sides. */
#include "sim/plans/tma_copy.h"

#include "algebra/evaluate.h"
#include "sim/plans/tma_boxes.h"
#include "traits/sweep.h"

#include <inttypes.h>

static int64_t box_size(const tv_tma *t)
{
    return t->dimensions[0].box * tv_tma_rows(t);
}

static int32_t *identity_coordinates(tv_ctx *cx, const tv_tma *t)
{
    int32_t *indices = TV_ARRAY(cx, int32_t, (size_t)box_size(t));
    for (int32_t i = 0, count = (int32_t)box_size(t); indices && i < count; i++)
        indices[i] = i;
    return indices;
}

/* The buffer's layout as CuTe would write it. Its offset is the phase. */
static const tv_layout *shared_layout(tv_ctx *cx, const tv_tma *t)
{
    tv_mode modes[TV_TMA_MAX_RANK] = {{tv_int_of(t->dimensions[0].box), tv_int_of(1)}};
    int64_t bytes = tv_tma_bits(t->type) / 8, stride = tv_tma_pitch(t) / bytes;
    for (int d = 1; d < t->rank; stride *= tv_tma_box_count(t, d++))
        modes[d] = (tv_mode){tv_int_of(tv_tma_box_count(t, d)), tv_int_of(stride)};
    const tv_layout *plain = tv_layout_of(cx, modes, (size_t)t->rank);
    if (!t->swizzle)
        return plain;
    tv_swizzle swizzle = {(int)t->swizzle, __builtin_ctzll((uint64_t)(TV_TMA_CHUNK / bytes)), 3};
    return tv_with_outer(cx, plain,
                         TV_MAKE(cx, tv_outer, swizzle, tv_int_of(tv_tma_phase(t) / bytes)));
}

/* A layout of another rank needs only the box's size, and is compared by linear index. */
static bool has_box_shape(tv_ctx *cx, const tv_tma *t, const tv_layout *layout)
{
    bool same = tv_int_is(tv_size(cx, layout), box_size(t));
    for (int d = 0; tv_rank(layout) == (size_t)t->rank && d < t->rank; d++)
        same = same && tv_int_is(tv_mode_size(cx, layout, (size_t)d), tv_tma_box_count(t, d));
    return same;
}

/* Makes the kernel's layout the side's tensor. */
static void expect_kernel_layout(tv_ctx *cx, const tv_tma *t, tv_side *side)
{
    const tv_layout *layout = t->smem;
    if (!has_box_shape(cx, t, layout)) {
        tv_fail(cx, "smem is shaped %s, but the box %s; its modes go in the box's order",
                tv_tuple_text(cx, tv_shape(cx, layout)),
                tv_tuple_text(cx, tv_shape(cx, side->layout)));
        return;
    }
    tv_table wanted = tv_tabulate(cx, layout);
    tv_int origin = layout->outer ? layout->outer->offset : tv_int_of(0);
    for (size_t i = 0; i < wanted.count && !tv_failed(cx); i++) {
        tv_int offset = tv_int_sub(cx, tv_int_of(wanted.at[i]), origin);
        wanted.at[i] = offset.word;
        if (!tv_int_fits(offset) || !tv_is_offset(offset.word))
            tv_fail(cx, "smem has an offset that no address reaches");
    }
    side->layout = layout;
    side->wanted = wanted.at;
    tv_expect_in_shared(cx, side, 1);
}

static void remark_on_buffer(tv_ctx *cx, const tv_tma *t, const tv_layout *layout, tv_plan *plan)
{
    tv_remark(cx, plan, "in shared memory the box is %s, in %" PRId64 " bytes",
              tv_layout_text(cx, layout), tv_tma_pitch(t) * tv_tma_rows(t));
    if (!t->store)
        tv_remark(cx, plan, "its barrier must expect %" PRId64 " bytes", tv_tma_box_bytes(t));
    tv_remark_on_rows(cx, plan, t);
    if (tv_tma_phase(t))
        tv_remark(cx, plan,
                  "the swizzle acts on addresses, so a buffer that is not aligned to %" PRId64
                  " bytes has a shifted pattern",
                  tv_tma_pitch(t) * 8);
}

tv_plan *tv_lower_tma_box(tv_ctx *cx, const void *parameters)
{
    const tv_tma *t = parameters;
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .target = tv_tma_family.target);
    tv_tma_box *box = TV_NEW(cx, tv_tma_box);
    if (!plan || !box)
        return NULL;
    for (int d = 0; d < t->rank; d++)
        box->at[d] = t->dimensions[d].at;
    tv_tma_boxes boxes = {*t, .ctas = 1, .count = 1, .at = box};
    tv_tma_check_descriptor(cx, t, plan);
    if (!tv_check_boxes(cx, &boxes, plan))
        return plan;

    tv_tma_sides s = tv_place_boxes(cx, &boxes, tv_tma_bits(t->type));
    s.global.rows = s.shared.rows = t->dimensions[0].box;
    s.global.columns = s.shared.columns = tv_tma_rows(t);
    s.global.wanted = s.inside;
    s.shared.wanted = s.shared.offsets;
    s.shared.coordinates = s.global.coordinates = identity_coordinates(cx, t);
    s.shared.layout = shared_layout(cx, t);
    remark_on_buffer(cx, t, s.shared.layout, plan);
    tv_remark_on_tensor(cx, plan, t, &s);
    if (t->smem && !tv_failed(cx))
        expect_kernel_layout(cx, t, &s.shared);
    else
        plan->unchecked = "without smem=, no layout of the kernel's was compared with where the "
                          "box lies in shared memory";
    tv_set_tma_sides(cx, plan, &boxes, &s);
    return plan;
}

const tv_plan_spec *tv_tma_spec(tv_ctx *cx, const tv_tma *t)
{
    return TV_MAKE(cx, tv_plan_spec, tv_lower_tma_box, tv_duplicate(cx, t, sizeof *t),
                   tv_tma_text(cx, t));
}

const tv_tma *tv_tma_of(const tv_plan_spec *spec)
{
    return spec->lower == tv_lower_tma_box ? spec->parameters : tv_dumped_tma_of(spec);
}

static const void *read_load(tv_ctx *cx, const tv_call *call)
{
    return tv_tma_read(cx, call, false);
}

static const void *read_store(tv_ctx *cx, const tv_call *call)
{
    return tv_tma_read(cx, call, true);
}

static const tv_scheme load = {read_load, tv_lower_tma_box}, store = {read_store, tv_lower_tma_box};

const tv_function tv_tma_functions[] = {
    {"tma_load", TV_TMA_PARAMETERS, tv_sweep,
     "The plan of one TMA box, into shared memory; dimension 0 is contiguous, strides are bytes.",
     "tma_load(half_t, (256,100), (64,8), swizzle=128)",
     "tma_load(type=half_t, sizes=(256,100), box=(64,8), swizzle=128)", &load},
    {"tma_store", TV_TMA_PARAMETERS, tv_sweep, "The plan of one TMA box, out of shared memory.",
     "tma_store(float, (64,100), (32,8), at=(32,96))",
     "tma_store(type=float, sizes=(64,100), box=(32,8), at=(32,96))", &store},
    {"printed_tensor_map",
     "format?, dim?, gmem_address?, globalDim?, globalStrides?, boxDim?, elementStrides?, "
     "interleave?, swizzle?, l2Promotion?, oobFill?, error?",
     tv_printed_tensor_map},
    {0},
};
