/* TMA atoms from their C++ types, as compilers and profilers print them:
 *
 *     Copy_Atom<Copy_Traits<OP, BITS, AuxTmaParams<STRIDES, BOX, SWIZZLE>>, TYPE>
 *
 * The type holds the atom's layouts and the strides of get_tma_tensor. It does not hold the global
 * tensor, the shared layout, or among how many CTAs the box was divided. */
#include "traits/tiled/calls.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

static void put_traits(tv_text *out, const void *object)
{
    tv_put(out, ((const tv_tma_atom *)object)->text);
}

static const tv_class traits_class = {"the traits of a TMA op", put_traits};

/* BOX has a mode for each dimension, and counts elements of the internal type. */
static void read_box(tv_ctx *cx, tv_tma_atom *tma, const tv_layout *box, tv_swizzle swizzle)
{
    size_t rank = tv_rank(box);
    int64_t count = tv_int_word(cx, tv_size(cx, box), "the size of the box");
    tv_tensor_element internal = {.bits = tma->instruction_bits / count};
    if (!rank || rank > TV_TMA_MAX_RANK || !tv_tma_type_of(internal, &tma->type) ||
        !tv_tma_swizzle_of(swizzle, &tma->swizzle) || tma->instruction_bits % count)
        tv_fail(cx, "no TMA builder gives this box, swizzle and number of bits");
    if (tv_failed(cx) || tma->op->multicast)
        return;
    const tv_tuple *unknown = tv_tuple_of(cx, tv_int_unknown(cx, tv_int_of(1)));
    const tv_tuple *unknowns[] = {unknown, unknown, unknown, unknown, unknown};
    tma->box = tv_tuple_static(cx, tv_product_each(cx, tv_shape(cx, box)));
    tma->sizes = tv_tuple_list(cx, unknowns, rank);
    tma->strides = tv_tuple_list(cx, unknowns, rank - 1);
}

static void read_parameters(tv_ctx *cx, tv_tma_atom *tma, const tv_value *aux)
{
    tv_values parts = tv_is_type(aux, "AuxTmaParams") ? aux->type.arguments : (tv_values){0};
    if (parts.count != 3 || parts.at[1]->kind != TV_VALUE_LAYOUT ||
        parts.at[2]->kind != TV_VALUE_SWIZZLE) {
        tv_type_error(cx, aux, "AuxTmaParams<STRIDES, LAYOUT, SWIZZLE>");
        return;
    }
    tma->basis = tv_as_tuple(cx, parts.at[0]);
    read_box(cx, tma, parts.at[1]->layout, parts.at[2]->swizzle);
}

const tv_value *tv_tma_traits(tv_ctx *cx, const tv_call *call)
{
    enum { OP, BITS, AUX };
    tv_tma_atom tma = {tv_arg_tma_op(cx, call, OP), .multicast = 1,
                       .instruction_bits = tv_arg_int64(cx, call, BITS, 8, INT32_MAX, 0)};
    const tv_value *aux = tv_arg(cx, call, AUX);
    if (!tma.op || tv_failed(cx))
        return NULL;
    if (aux)
        read_parameters(cx, &tma, aux);
    tma.text = tv_format(cx, "Copy_Traits<%s,%" PRId64 "%s%s>", tma.op->name, tma.instruction_bits,
                         aux ? "," : "", aux ? tv_value_text(cx, aux) : "");
    return tv_value_object(cx, &traits_class, tv_duplicate(cx, &tma, sizeof tma));
}

const tv_value *tv_tma_typed_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_atom *traits = tv_object_if(call->values[0], &traits_class);
    if (call->values[0]->kind == TV_VALUE_TYPE && tv_is_tma_op(cx, call->values[0]))
        return tv_fail(
            cx, "a TMA atom has the size of its box, so make_tma_atom or make_tma_copy builds it");
    tv_tma_atom *tma = traits ? tv_duplicate(cx, traits, sizeof *tma) : NULL;
    if (!tma)
        return NULL;
    tv_copy_atom atom = tv_tma_copy_atom(cx, tma, tv_arg_tensor_element(cx, call, 1));
    atom.text = tma->text = tv_format(cx, "Copy_Atom<%s,%s>", traits->text, atom.type);
    return tv_value_object(cx, &tv_copy_atom_class, tv_duplicate(cx, &atom, sizeof atom));
}
