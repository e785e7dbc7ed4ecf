/* What a kernel does with a TMA atom, in the expression language and under CuTe's names. */
#include "algebra/notation/evaluator.h"
#include "traits/tiled/calls.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

static const tv_copy_atom *arg_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = tv_arg_copy_atom(cx, call, 0);
    if (atom && atom->compile_error)
        return tv_fail_at(cx, call->spans[0], "%s", atom->compile_error);
    return atom;
}

static const tv_tma_atom *arg_tma(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = arg_atom(cx, call);
    if (atom && !atom->tma)
        return tv_fail_at(cx, call->spans[0],
                          "expected the result of make_tma_copy or make_tma_atom, but this atom "
                          "has no descriptor");
    return atom ? atom->tma : NULL;
}

static const tv_value *get_tma_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_atom *tma = arg_tma(cx, call);
    if (!tma)
        return NULL;
    if (!tma->basis)
        return tv_fail(cx, "this type does not hold the strides of the coordinates; give the call "
                           "that builds it");
    if (!tv_has_arg(call, 1) && !tma->global)
        return tv_fail(cx, "a type does not hold the global tensor, so this needs its shape");
    const tv_tuple *shape = tv_has_arg(call, 1) ? tv_written_tuple(cx, tv_arg_tuple(cx, call, 1))
                                                : tv_shape(cx, tma->global->layout);
    return tv_value_tensor(cx, tv_tma_tensor(cx, tma, shape));
}

static void put_descriptor(tv_text *out, const void *object)
{
    const tv_tma_atom *tma = object;
    tv_printf(out, "bits=%d,sizes=%s,strides=%s,box=%s,swizzle=%s", tv_tma_bits(tma->type),
              tv_tuple_text(out->cx, tma->sizes), tv_tuple_text(out->cx, tma->strides),
              tv_tuple_text(out->cx, tma->box), tv_tma_swizzle_words[tma->swizzle]);
}

static const tv_value *descriptor_member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tma_atom *tma = object;
    const struct {
        const char *name;
        const tv_tuple *value;
    } fields[] = {{"bits", tv_tuple_int64(cx, tv_tma_bits(tma->type))},
                  {"sizes", tma->sizes},
                  {"strides", tma->strides},
                  {"box", tma->box},
                  {"swizzle", tv_tuple_int64(cx, tv_tma_swizzle_span(tma->swizzle))}};
    for (size_t i = 0; i < TV_COUNT(fields); i++)
        if (tv_equal(name, fields[i].name))
            return tv_value_tuple(cx, fields[i].value);
    return NULL;
}

static const tv_class descriptor_class = {"a TMA descriptor", put_descriptor, descriptor_member};

static const tv_value *get_tma_descriptor(tv_ctx *cx, const tv_call *call)
{
    const tv_tma_atom *tma = arg_tma(cx, call);
    if (tma && !tma->box)
        return tv_fail(cx, "this type does not hold one CTA's box; give the call that builds it");
    const char *error = tma ? tv_tma_driver_error(cx, tma) : NULL;
    if (error)
        tv_warn(cx, TV_NOWHERE, "cuTensorMapEncodeTiled rejects this descriptor: %s", error);
    return tv_value_object(cx, &descriptor_class, tma);
}

/* The arguments of with() after the barrier, which is among them only if it is a pointer. */
static const tv_tuple *arg_mask(tv_ctx *cx, const tv_call *call, const tv_tma_op *op)
{
    size_t i = call->count > 1 && call->values[1]->kind == TV_VALUE_POINTER ? 2 : 1;
    if (call->count > i + 2)
        return tv_fail(cx, "with takes a barrier, then perhaps a mask and a cache hint");
    if (op->multicast && !tv_has_arg(call, i))
        return tv_fail(cx, "%s needs the mask of the CTAs that receive it: with(barrier, mask)",
                       op->name);
    const tv_tuple *mask = tv_arg_tuple(cx, call, i);
    if (!mask || tv_tuple_holds(mask, TV_UNKNOWN_INT))
        return NULL;
    return tv_tuple_int64(cx, tv_arg_int64(cx, call, i, 0, UINT16_MAX, 0));
}

/* The same tiled copy or atom, with the mask. Neither the barrier nor the hint moves an element. */
static const tv_value *with(tv_ctx *cx, const tv_call *call)
{
    if (!call->count)
        return tv_fail(cx, "with is a method, as in tma.with(barrier, mask)");
    const tv_tiled_copy *given = tv_object_if(tv_arg(cx, call, 0), &tv_tiled_copy_class);
    tv_copy_atom *atom = tv_duplicate(cx, tv_arg_copy_atom(cx, call, 0), sizeof *atom);
    if (!atom)
        return NULL;
    if (!atom->tma)
        return tv_fail(
            cx, "with() is supported only for a TMA load; write a predicate as copy_if(...)");
    if (atom->tma->op->operation != TV_TMA_OP_LOAD)
        return tv_fail(cx, "%s takes no barrier, and with() of another descriptor is not supported",
                       atom->tma->op->name);
    tv_tma_atom tma = *atom->tma;
    tma.mask = arg_mask(cx, call, tma.op);
    atom->tma = tv_duplicate(cx, &tma, sizeof tma);
    if (!given)
        return tv_value_object(cx, &tv_copy_atom_class, atom);
    tv_tiled_copy tiled = *given;
    tiled.atom = atom;
    return tv_value_object(cx, &tv_tiled_copy_class, tv_duplicate(cx, &tiled, sizeof tiled));
}

static const tv_value *cache_hint(tv_ctx *cx, const tv_call *call)
{
    return tv_value_int(cx, tv_int_of(*(const int64_t *)call->function->data));
}

/* The global tensors come first in the result, and the shared one last. */
static const tv_value *tma_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_copy_atom *atom = arg_atom(cx, call);
    bool has_ctas = call->count > 1 && call->values[1]->kind == TV_VALUE_TUPLE;
    size_t first = has_ctas ? 3 : 1;
    if (call->count < first + 2)
        return tv_fail(cx, "tma_partition takes an atom, then perhaps a CTA's coordinate and the "
                           "layout of the CTAs, then a shared and a global tensor");
    const tv_layout *ctas = has_ctas ? tv_arg_any_layout(cx, call, 2) : tv_leaf64(cx, 1, 0);
    const tv_tuple *coordinate = has_ctas ? tv_arg_tuple(cx, call, 1) : tv_tuple_int64(cx, 0);
    tv_int cta = tv_int_at_runtime(cx, tv_tuple_number(cx, tv_crd2idx(cx, coordinate, ctas)));
    int64_t count =
        tv_int_word(cx, tv_product(cx, tv_layout_cosize(cx, ctas)), "the number of CTAs");
    if (atom && atom->tma && atom->tma->request && atom->tma->multicast != count)
        tv_warn(cx, TV_NOWHERE,
                "the atom's box was divided among %" PRId64 " CTAs, but this partition is among "
                "%" PRId64,
                atom->tma->multicast, count);
    const tv_tensor *shared = tv_arg_tensor(cx, call, first);
    TV_LIST(const tv_value *) parts = {0};
    for (size_t i = first + 1; i <= call->count && !tv_failed(cx); i++) {
        const tv_tensor *t = i < call->count ? tv_arg_tensor(cx, call, i) : shared;
        TV_PUSH(cx, &parts, tv_value_tensor(cx, tv_tma_partition(cx, atom, cta, count, shared, t)));
    }
    return tv_value_list(cx, (tv_values){parts.at, parts.count});
}

static const tv_value *multicast_mask(tv_ctx *cx, const tv_call *call)
{
    if (call->count < 2)
        return tv_fail(cx, "create_tma_multicast_mask takes a layout of CTAs and a coordinate");
    const tv_layout *ctas = tv_arg_any_layout(cx, call, call->count - 2);
    const tv_tuple *coordinate = tv_arg_tuple(cx, call, call->count - 1);
    size_t rank = tv_tuple_rank(coordinate);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; items && i < rank; i++)
        items[i] = tv_tuple_at(cx, coordinate, i);
    for (size_t i = 0; items && i + 2 < call->count && !tv_failed(cx); i++)
        items[tv_arg_int64(cx, call, i, 0, (int64_t)rank - 1, 0)] = tv_tuple_underscore(cx);
    if (coordinate && call->count > 2)
        coordinate = coordinate->kind == TV_TUPLE_LIST ? tv_tuple_list(cx, items, rank)
                                                       : tv_tuple_underscore(cx);
    return tv_value_int(cx, tv_int_of(tv_tma_multicast_mask(cx, ctas, coordinate)));
}

#define COPY "make_tma_copy(" TV_TMA_EXAMPLE ")"
#define HINT(name, policy)                                                                        \
    {                                                                                             \
        "CacheHintSm90::" name " CacheHintSm100::" name, "", cache_hint, .data = &(const int64_t) \
        {                                                                                         \
            policy                                                                                \
        }                                                                                         \
    }
#define ATOM "make_tma_atom(" TV_TMA_EXAMPLE ", (64,32))"

const tv_function tv_tma_atom_functions[] = {
    {"get_tma_descriptor", "tma", get_tma_descriptor,
     "The arguments that CuTe gives cuTensorMapEncodeTiled. The strides count bytes.",
     "get_tma_descriptor(" COPY ")", "bits=16,sizes=(128,256),strides=(256),box=(32,64),swizzle=0"},
    {"get_tma_tensor", "tma, shape?", get_tma_tensor,
     "The tensor whose values are the descriptor's coordinates of each element.",
     "get_tma_tensor(" COPY ", (256,128))", "ArithTuple(0,0) o (256,128):(1@1,1@0)",
     .takes_unknowns = true},
    {"tma_partition", "arguments...", tma_partition,
     "tma_partition(atom, [CTA, layout of CTAs,] shared, global) gives the global and the shared "
     "tensor, with mode 0 of each as (value of the box, box).",
     "layout(get<1>(tma_partition(" ATOM ", ((64,32)):((32,1)), ((64,32)):((1@1,1@0)))))",
     "((2048,1)):((1,0))", .takes_unknowns = true},
    {"create_tma_multicast_mask", "arguments...", multicast_mask,
     "create_tma_multicast_mask<MODE...>(layout of CTAs, coordinate) has a bit for each CTA that "
     "differs from this one only in those modes.",
     "create_tma_multicast_mask<1>((2,4):(1,2), (1,3))", "170"},
    {"with", "arguments...", with,
     "tma.with(barrier, mask, hint) is the load as a kernel issues it. copy() checks the mask; the "
     "barrier is not evaluated.",
     "get_tma_descriptor(" COPY ".with(barrier, 0)).box", "(32,64)", .takes_unknowns = true,
     .takes_address = true},
    HINT("EVICT_NORMAL", 0x1000000000000000),
    HINT("EVICT_FIRST", 0x12F0000000000000),
    HINT("EVICT_LAST", 0x14F0000000000000),
    {0},
};
