/* Steps with another layout in memory, for fixes and for best_swizzle. Nothing is checked here. */
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_tile.h"
#include "verify/chains/chains.h"

const tv_layout *tv_step_layout(const tv_chain_step *step, tv_end end, tv_space space)
{
    const tv_copy *copy = tv_copy_of(step->copy);
    const tv_tma_copy *tma = tv_tma_copy_of(step->copy);
    if (tma)
        return space == TV_SHARED && end == tv_tma_shared_end(tma->atom->tma->op) ? tma->buffer
                                                                                  : NULL;
    const tv_tensor *t = copy ? &copy->tensors[end] : step->tensor;
    bool is_at_end = copy || (end == TV_DESTINATION) == (step->operand == TV_OPERAND_C);
    return t && is_at_end && t->space == space ? t->layout : NULL;
}

static const tv_plan_spec *edit_tma(tv_ctx *cx, const tv_tma_copy *given, tv_layout_op *edit,
                                    const void *data)
{
    if (!given->atom->tma->request)
        return tv_fail(cx, "a TMA atom that was read from its type cannot be built again");
    tv_tma_request request = *given->atom->tma->request;
    const tv_layout *described = edit(cx, tv_tensor_addresses(cx, given->atom->tma->shared), data);
    request.shared = tv_as_tma_buffer(cx, described, given->atom->tma->shared->element);
    if (tv_failed(cx))
        return NULL;
    tv_tma_copy copy = tv_with_tma_request(cx, given, &request);
    copy.buffer = edit(cx, given->buffer, data);
    return tv_failed(cx) ? NULL : tv_tma_copy_spec(cx, &copy);
}

tv_chain_step tv_edit_step_layout(tv_ctx *cx, const tv_chain_step *step, tv_end end,
                                  tv_layout_op *edit, const void *data)
{
    tv_chain_step edited = *step;
    const tv_tma_copy *tma = tv_tma_copy_of(step->copy);
    if (tma) {
        edited.copy = edit_tma(cx, tma, edit, data);
    } else if (step->copy) {
        tv_copy copy = *tv_copy_of(step->copy);
        copy.tensors[end].layout = edit(cx, copy.tensors[end].layout, data);
        edited.copy = tv_failed(cx) ? NULL : tv_copy_spec(cx, &copy);
    } else {
        tv_tensor tensor = *step->tensor;
        tensor.layout = edit(cx, tensor.layout, data);
        edited.tensor = tv_duplicate(cx, &tensor, sizeof tensor);
    }
    return tv_failed(cx) ? *step : edited;
}

const tv_layout *tv_replace_layout(tv_ctx *cx, const tv_layout *a, const void *data)
{
    (void)a;
    return tv_check_argument(cx, data) ? data : NULL;
}

const tv_layout *tv_transposed_layout(tv_ctx *cx, const tv_layout *a)
{
    const tv_layout *plain = tv_inner(cx, a);
    return plain ? tv_with_outer(cx,
                                 TV_LAYOUT(cx, tv_mode_at(cx, plain, 1), tv_mode_at(cx, plain, 0)),
                                 a->outer)
                 : NULL;
}

size_t tv_major_mode(tv_ctx *cx, const tv_layout *a)
{
    const tv_layout *plain = tv_layout_static(cx, tv_inner(cx, a));
    tv_modes rows = tv_merged_leaves(cx, tv_mode_at(cx, plain, 0));
    tv_modes columns = tv_merged_leaves(cx, tv_mode_at(cx, plain, 1));
    return !rows.count || (columns.count && tv_int_lt(columns.at->stride, rows.at->stride));
}

const char *tv_buffer_code(tv_ctx *cx, const tv_layout *a, int pointer_bits)
{
    if (!a || !a->outer || !a->outer->swizzle.bits || !tv_is_power_of_two(pointer_bits))
        return tv_layout_cxx(cx, a);
    tv_swizzle s = a->outer->swizzle;
    const char *start =
        tv_int_is(a->outer->offset, 0)
            ? ""
            : tv_format(cx, "  // from element %s on", tv_int_text(cx, a->outer->offset));
    return tv_format(cx, "ComposedLayout<Swizzle<%d,%d,%d>,smem_ptr_flag_bits<%d>,%s>%s", s.bits,
                     s.base + __builtin_ctz((unsigned)pointer_bits) - 3, s.shift, pointer_bits,
                     tv_layout_cxx(cx, tv_inner(cx, a)), start);
}
