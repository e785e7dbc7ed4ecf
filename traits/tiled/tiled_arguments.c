/* The arguments of the tiled functions, converted as C++ would convert them, and thread slices. */
#include "algebra/tensors/operations.h"
#include "traits/tiled/calls.h"

static void put_slice(tv_text *out, const void *object)
{
    const tv_thread_slice *slice = object;
    tv_printf(out, "%s\n  ThrIdx: %s\n",
              slice->tiled->class == &tv_tiled_copy_class ? "ThrCopy" : "ThrMMA",
              tv_int_text(out->cx, tv_thread_index(out->cx, slice->thread)));
    tv_put_value(out, slice->tiled);
}

const tv_class tv_thread_slice_class = {"one thread's slice", put_slice};

const tv_value *tv_arg_unsliced(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    const tv_thread_slice *slice = tv_object_if(value, &tv_thread_slice_class);
    return slice ? slice->tiled : value;
}

const tv_tiled_copy *tv_arg_tiled_copy(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tiled_copy *copy = tv_object_if(tv_arg_unsliced(cx, call, i), &tv_tiled_copy_class);
    return copy ? copy : tv_arg_object(cx, call, i, &tv_tiled_copy_class);
}

const tv_tiled_mma *tv_arg_tiled_mma(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg_unsliced(cx, call, i);
    const tv_trait *atom = tv_object_if(value, &tv_trait_class);
    const tv_tiled_mma *mma =
        atom ? tv_make_tiled_mma(cx, atom, NULL, NULL) : tv_object_if(value, &tv_tiled_mma_class);
    return mma ? mma : tv_arg_object(cx, call, i, &tv_tiled_mma_class);
}

const tv_copy_atom *tv_arg_copy_atom(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    if (trait)
        return tv_fail_at(cx, call->spans[i],
                          "an op needs its element type, as in Copy_Atom<%s,half_t>",
                          tv_trait_text(cx, trait));
    const tv_tiled_copy *copy = tv_object_if(value, &tv_tiled_copy_class);
    return copy ? copy->atom : tv_arg_object(cx, call, i, &tv_copy_atom_class);
}

const tv_layout *tv_arg_any_layout(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (value && value->kind == TV_VALUE_TUPLE)
        return tv_compact(cx, tv_tuple_static(cx, value->tuple));
    return tv_arg_layout(cx, call, i);
}

const char *tv_arg_element(tv_ctx *cx, const tv_call *call, size_t i, int *bits)
{
    tv_tensor_element element = tv_arg_tensor_element(cx, call, i);
    *bits = (int)element.bits;
    return element.name ? element.name : tv_format(cx, "uint_bit_t<%d>", *bits);
}
