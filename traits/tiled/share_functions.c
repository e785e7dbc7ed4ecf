/* The functions that deal a tensor out to the threads of a tiled copy or MMA, under CuTe's names.
 */
#include "algebra/notation/forward.h"
#include "algebra/tensors/operations.h"
#include "traits/gmma/descriptor.h"
#include "traits/tiled/calls.h"
#include "traits/tiled/share.h"

/* A tensor; a layout, which is one at offset 0; or a shape, which is a compact layout. */
static const tv_tensor *arg_tensor(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, 1);
    if (value && value->kind == TV_VALUE_TUPLE)
        return tv_tensor_in(cx, TV_ANY_SPACE, tv_compact(cx, value->tuple));
    return tv_arg_tensor(cx, call, 1);
}

/* A partition prints as its layout with its offset in front, unless it has a named type to show. */
static const tv_value *partition_value(tv_ctx *cx, const tv_tensor *t)
{
    if (!t)
        return NULL;
    tv_tensor shown = *t;
    shown.prints_as_layout |= !t->element.name && t->space != TV_COORDINATES;
    return tv_value_tensor(cx, tv_duplicate(cx, &shown, sizeof shown));
}

/* A tensor gives a tensor, and a layout or a shape gives a layout. */
static const tv_value *as_given(tv_ctx *cx, const tv_call *call, const tv_tensor *result)
{
    return tv_tensor_if(call->values[1]) ? partition_value(cx, result)
                                         : tv_value_layout(cx, tv_tensor_addresses(cx, result));
}

/* The thread of partition_S(slice, tensor) or of partition_S(copy, tensor, thread); else 0. */
static int64_t arg_thread(tv_ctx *cx, const tv_call *call)
{
    const tv_thread_slice *slice = tv_object_if(call->values[0], &tv_thread_slice_class);
    return tv_arg_thread(cx, call, 2, slice ? slice->thread : 0);
}

static const tv_value *tidfrg(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_copy *copy = tv_arg_tiled_copy(cx, call, 0);
    return as_given(cx, call,
                    tv_copy_shares(cx, copy, (tv_end)tv_row_side(call), arg_tensor(cx, call)));
}

static const tv_value *thrfrg(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    return as_given(
        cx, call, tv_mma_shares(cx, mma, (tv_mma_operand)tv_row_side(call), arg_tensor(cx, call)));
}

static const tv_layout *retiled(tv_ctx *cx, const tv_layout *a, const void *copy)
{
    return tv_retile(cx, copy, a);
}

static const tv_value *retile(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_copy *copy = tv_arg_tiled_copy(cx, call, 0);
    return as_given(cx, call, tv_tensor_view(cx, arg_tensor(cx, call), retiled, copy));
}

typedef const tv_tensor *share_function(tv_ctx *cx, const tv_call *call, const tv_tensor *t);

static const tv_tensor *share_of_copy(tv_ctx *cx, const tv_call *call, const tv_tensor *t)
{
    const tv_tiled_copy *copy = tv_arg_tiled_copy(cx, call, 0);
    return tv_copy_share(cx, copy, (tv_end)tv_row_side(call), t, arg_thread(cx, call));
}

static const tv_tensor *share_of_mma(tv_ctx *cx, const tv_call *call, const tv_tensor *t)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    return tv_mma_share(cx, mma, (tv_mma_operand)tv_row_side(call), t, arg_thread(cx, call));
}

/* A swizzled layout that is in no memory has no pointer to advance. Its swizzle stays in front of
 * the thread's whole offset. */
static bool is_swizzled_layout(const tv_tensor *t)
{
    return t && t->space == TV_ANY_SPACE && t->layout->outer && tv_int_is(t->offset, 0);
}

static const tv_value *partitioned(tv_ctx *cx, const tv_call *call, share_function *share_of)
{
    const tv_tensor *t = arg_tensor(cx, call);
    if (!is_swizzled_layout(t))
        return partition_value(cx, share_of(cx, call, t));
    const tv_tensor *plain = share_of(cx, call, tv_make_tensor(cx, t, tv_inner(cx, t->layout)));
    if (!plain)
        return NULL;
    tv_outer outer = *t->layout->outer;
    outer.offset = tv_int_add(cx, outer.offset, plain->offset);
    tv_tensor share = *plain;
    share.layout = tv_with_outer(cx, plain->layout, tv_duplicate(cx, &outer, sizeof outer));
    share.offset = t->offset;
    share.threads = NULL;
    share.partitioned = NULL;
    if (share.whole != t->whole) /* it is `t`, and needs its swizzle back */
        share.whole = tv_make_tensor(cx, share.whole,
                                     tv_with_outer(cx, share.whole->layout, t->layout->outer));
    return tv_value_tensor(cx, tv_duplicate(cx, &share, sizeof share));
}

static const tv_value *partition(tv_ctx *cx, const tv_call *call)
{
    return partitioned(cx, call, share_of_copy);
}

static const tv_value *partition_operand(tv_ctx *cx, const tv_call *call)
{
    return partitioned(cx, call, share_of_mma);
}

static const tv_value *fragment_for(tv_ctx *cx, const tv_call *call, const tv_tensor *share)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    return tv_value_tensor(cx, tv_mma_fragment(cx, mma, (tv_mma_operand)tv_row_side(call),
                                               tv_tensor_layout(cx, share)));
}

static const tv_value *make_fragment(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    tv_mma_operand operand = (tv_mma_operand)tv_row_side(call);
    const tv_tensor *share = arg_tensor(cx, call);
    if (tv_takes_descriptors(mma, operand))
        return tv_value_tensor(
            cx, tv_descriptor_tensor(cx, tv_share_descriptors(cx, mma, operand, share)));
    if (is_swizzled_layout(share) && share->whole)
        tv_warn(cx, TV_NOWHERE,
                "a partition of a bare layout keeps its swizzle, which in a kernel may become "
                "strides that reorder the fragment; partition smem(LAYOUT) to get CuTe's");
    return fragment_for(cx, call, share);
}

/* A fragment of registers is a type, so it is the same for every thread. */
static const tv_tensor *any_share(tv_ctx *cx, const tv_call *call, const tv_tensor *t)
{
    return tv_mma_share(cx, tv_arg_tiled_mma(cx, call, 0), (tv_mma_operand)tv_row_side(call), t, 0);
}

static const tv_value *partition_fragment(tv_ctx *cx, const tv_call *call)
{
    const tv_tiled_mma *mma = tv_arg_tiled_mma(cx, call, 0);
    tv_mma_operand operand = (tv_mma_operand)tv_row_side(call);
    const tv_tensor *t = arg_tensor(cx, call);
    int64_t thread = arg_thread(cx, call);
    if (tv_takes_descriptors(mma, operand))
        return tv_value_tensor(
            cx, tv_descriptor_tensor(cx, tv_operand_descriptors(cx, mma, operand, t, thread)));
    return fragment_for(cx, call, any_share(cx, call, t));
}

static const tv_value *partition_shape(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *shape = tv_shape(cx, tv_tensor_layout(cx, arg_tensor(cx, call)));
    const tv_tensor *compact = tv_tensor_in(cx, TV_ANY_SPACE, tv_compact(cx, shape));
    return tv_value_tuple(cx, tv_shape(cx, tv_tensor_layout(cx, any_share(cx, call, compact))));
}

#define OF(variant) (&(const int){variant}), .takes_unknowns = true
#define ATOM "Copy_Atom<UniversalCopy<uint64_t>,float>"
#define COPY "make_tiled_copy(" ATOM ", (4,2):(2,1), (1,2):(0,1))"
#define MMA "SM80_16x8x8_F16F16F16F16_TN"
#define LDSM "Copy_Atom<SM75_U32x1_LDSM_N,half_t>"

const tv_function tv_share_functions[] = {
    {"tidfrg_S", "copy, tensor", tidfrg,
     "A source as (thread, (value, atom), (tile along each mode)).",
     "tidfrg_S(" COPY ", (8,4):(4,1))", "((2,4),(2,1),(2,1)):((2,4),(1,0),(16,0))", OF(TV_SOURCE)},
    {"tidfrg_D", "copy, tensor", tidfrg,
     "A destination as (thread, (value, atom), (tile along each mode)).",
     "tidfrg_D(" COPY ", (8,4):(4,1))", "((2,4),(2,1),(2,1)):((2,4),(1,0),(16,0))",
     OF(TV_DESTINATION)},
    {"thrfrg_A", "mma, tensor", thrfrg, "Operand A as (thread, fragment).",
     "size<1>(thrfrg_A(" MMA ", (32,8)))", "8", OF(TV_OPERAND_A)},
    {"thrfrg_B", "mma, tensor", thrfrg, "Operand B as (thread, fragment).",
     "size<1>(thrfrg_B(" MMA ", (32,8)))", "8", OF(TV_OPERAND_B)},
    {"thrfrg_C", "mma, tensor", thrfrg, "The accumulator as (thread, fragment).",
     "size<1>(thrfrg_C(" MMA ", (32,8)))", "8", OF(TV_OPERAND_C)},
    {"partition_S", "copy, tensor, thread?", partition,
     "What one thread reads; thread 0, if none is given.",
     "values(partition_S(" COPY ", (8,4):(4,1), 3))", "(6,7,22,23)", OF(TV_SOURCE)},
    {"partition_D", "copy, tensor, thread?", partition, "What one thread writes.",
     "values(partition_D(" COPY ", (8,4):(4,1), 3))", "(6,7,22,23)", OF(TV_DESTINATION)},
    {"partition_A", "mma, tensor, thread?", partition_operand,
     "One thread's elements of operand A.", "values(partition_A(" MMA ", (16,8):(8,1), 5))",
     "(10,11,74,75)", OF(TV_OPERAND_A)},
    {"partition_B", "mma, tensor, thread?", partition_operand,
     "One thread's elements of operand B.", "values(partition_B(" MMA ", (8,8):(8,1), 5))",
     "(10,11)", OF(TV_OPERAND_B)},
    {"partition_C", "mma, tensor, thread?", partition_operand,
     "One thread's elements of the accumulator.", "values(partition_C(" MMA ", (16,8):(8,1), 5))",
     "(10,11,74,75)", OF(TV_OPERAND_C)},
    {"partition_shape_A", "mma, shape", partition_shape, "The shape of a thread's elements of A.",
     "partition_shape_A(" MMA ", (32,16))", "((2,2),2,2)", OF(TV_OPERAND_A)},
    {"partition_shape_B", "mma, shape", partition_shape, "The shape of a thread's elements of B.",
     "partition_shape_B(" MMA ", (32,16))", "(2,4,2)", OF(TV_OPERAND_B)},
    {"partition_shape_C", "mma, shape", partition_shape, "The shape of a thread's accumulators.",
     "partition_shape_C(" MMA ", (32,16))", "((2,2),2,2)", OF(TV_OPERAND_C)},
    {"make_fragment_A", "mma, partition", make_fragment,
     "The registers for a result of partition_A, in the order of its strides.",
     "make_fragment_A(" MMA ", ((2,2),2,2):((1,128),256,8))", "((2,2),2,2):((1,2),8,4)",
     OF(TV_OPERAND_A)},
    {"make_fragment_B", "mma, partition", make_fragment,
     "The registers for a result of partition_B, in the order of its strides.",
     "make_fragment_B(" MMA ", (2,2,2):(1,128,8))", "(2,2,2):(1,4,2)", OF(TV_OPERAND_B)},
    {"make_fragment_C", "mma, partition", make_fragment,
     "The accumulators for a result of partition_C, in the order of its modes.",
     "make_fragment_C(" MMA ", ((2,2),2,2):((1,128),256,8))", "((2,2),2,2):((1,2),4,8)",
     OF(TV_OPERAND_C)},
    {"partition_fragment_A", "mma, tensor, thread?", partition_fragment,
     "make_fragment_A of partition_A.", "partition_fragment_A(" MMA ", (32,16):(16,1))",
     "((2,2),2,2):((1,2),8,4)", OF(TV_OPERAND_A)},
    {"partition_fragment_B", "mma, tensor, thread?", partition_fragment,
     "make_fragment_B of partition_B.", "partition_fragment_B(" MMA ", (16,16):(16,1))",
     "(2,2,2):(1,4,2)", OF(TV_OPERAND_B)},
    {"partition_fragment_C", "mma, tensor, thread?", partition_fragment,
     "make_fragment_C of partition_C.", "partition_fragment_C(" MMA ", (32,16))",
     "((2,2),2,2):((1,2),4,8)", OF(TV_OPERAND_C)},
    {"retile retile_S retile_D", "copy, fragment", retile,
     "A fragment's registers, regrouped by the copy's atoms.",
     "retile(make_tiled_copy_A(" LDSM ", " MMA "), ((2,2),2,2):((1,2),4,8))",
     "((2,2),2,2):((1,2),4,8)", .takes_unknowns = true},

    {0},
};
