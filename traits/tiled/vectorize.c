/* AutoVectorizingCopyWithAssumedAlignment<N> has no fixed instruction. CuTe takes the widest
 * vector, up to N bits, that one thread's partition of both tensors allows. It looks only at static
 * strides: run-time strides, the base and the thread's own offset are assumed to be aligned. */
#include "traits/families/access.h"
#include "traits/tiled/partition.h"

#include <inttypes.h>

int tv_vector_limit(const tv_copy_atom *atom)
{
    const tv_trait *trait = atom->trait;
    if (!trait || !trait->name ||
        !(tv_starts_with(trait->name, "AutoVectorizingCopy") ||
          tv_equal(trait->name, "CopyUniversalOp")))
        return 0;
    return trait->op.src.known && trait->op.src.bits <= 1024 ? (int)trait->op.src.bits : 0;
}

typedef struct {
    tv_int stand_in;      /* for the last run-time stride */
    bool ones_are_static; /* as if each run-time stride of 1 were written _1 */
} stride_assumptions;

/* CuTe treats a run-time stride as unrelated to every other stride, and as aligned. A distinct,
 * huge power of two stands in for it. */
static const tv_layout *assumed_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    stride_assumptions *assume = data;
    bool is_static = assume->ones_are_static && tv_int_is(leaf->leaf.stride, 1);
    if (tv_int_is_static(leaf->leaf.stride) || is_static)
        return tv_leaf(cx, leaf->leaf.shape, leaf->leaf.stride);
    assume->stand_in = tv_int_apply(cx, TV_INT_SHL, assume->stand_in, tv_int_of(64));
    return tv_leaf(cx, leaf->leaf.shape, assume->stand_in);
}

/* value -> offset for thread 0, before any swizzle. A fragment holds the values in order. */
static const tv_layout *values_of(tv_ctx *cx, const tv_copy *copy, tv_end end,
                                  const tv_partitioned_tensor *part, bool ones_are_static)
{
    const tv_layout *given = copy->tensors[end].layout;
    if (!given)
        return tv_leaf(cx, tv_mode_size(cx, part->coordinates, 1), tv_int_of(1));
    stride_assumptions assume = {tv_int_of(1), ones_are_static};
    const tv_layout *assumed =
        tv_layout_static(cx, tv_inner(cx, tv_map_leaves(cx, given, assumed_stride, &assume)));
    const tv_layout *all = tv_tidfrg(cx, copy->tiled, end, assumed);
    return tv_coalesce(cx, TV_LAYOUT(cx, tv_mode_at(cx, all, 1), tv_mode_at(cx, all, 2)));
}

/* The gcd, in elements, of the length of the contiguous run and every other stride. */
static tv_int alignment_of(tv_ctx *cx, const tv_layout *values, const tv_outer *outer)
{
    const tv_layout *runs =
        tv_logical_divide(cx, values, tv_tiler(cx, tv_right_inverse(cx, values)));
    tv_int common = tv_mode_size(cx, runs, 0);
    tv_modes others = tv_merged_leaves(cx, tv_mode_at(cx, runs, 1));
    for (size_t i = 0; i < others.count; i++)
        common = tv_int_gcd(cx, common, others.at[i].stride);
    if (outer)
        common = tv_int_gcd(cx, common, outer->offset);
    if (outer && outer->swizzle.bits)
        common = tv_int_gcd(cx, common, tv_int_of((int64_t)1 << outer->swizzle.base));
    return common;
}

/* The values of a (thread, value) layout, as (vector, which vector). */
static const tv_layout *by_vectors(tv_ctx *cx, const tv_layout *a, const tv_layout *vector)
{
    return tv_logical_divide(cx, a, TV_TUPLE(cx, tv_tuple_underscore(cx), tv_tiler(cx, vector)));
}

/* The layout of the values in a thread's first vector. */
static const tv_layout *vector_of(tv_ctx *cx, const tv_copy *copy, const tv_partition *partition,
                                  bool ones_are_static)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    const tv_layout *values[2];
    tv_int width = tv_int_of(0);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_layout *given = copy->tensors[end].layout;
        values[end] = values_of(cx, copy, end, &partition->ends[end], ones_are_static);
        width = tv_int_gcd(cx, width, alignment_of(cx, values[end], given ? given->outer : NULL));
    }
    const tv_layout *common = tv_max_common_layout(cx, values[TV_SOURCE], values[TV_DESTINATION]);
    width = tv_int_gcd(cx, width, tv_size(cx, common));
    int64_t bits = tv_int_gcd(cx, tv_int_mul(cx, width, tv_int_of(atom->bits)),
                              tv_int_of(tv_vector_limit(atom)))
                       .word;
    bool whole = bits % 8 == 0 && bits % atom->bits == 0;
    return tv_composition(cx, common, tv_leaf64(cx, whole ? bits / atom->bits : 1, 1));
}

void tv_vectorize(tv_ctx *cx, const tv_copy *copy, tv_partition *partition)
{
    size_t warnings = cx->warning_count;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *vector = vector_of(cx, copy, partition, false);
    int64_t width = tv_size(cx, vector).word, bits = width * copy->tiled->atom->bits;
    partition->static_width = tv_size(cx, vector_of(cx, copy, partition, true)).word;
    for (tv_partitioned_tensor *part = partition->ends; width > 1 && part < partition->ends + 2;
         part++) {
        part->width = width;
        part->offsets = by_vectors(cx, part->offsets, vector);
        part->coordinates = by_vectors(cx, part->coordinates, vector);
    }
    tv_end_as_cute(cx, before, NULL);
    tv_keep_warnings(cx, warnings);
    partition->instruction = tv_access_instruction(TV_ANY_SPACE, TV_ANY_SPACE, (int)bits, false);
    const char *remark = width > 1
                             ? tv_format(cx, "CuTe vectorizes this copy to %" PRId64 " bits", bits)
                             : "CuTe makes this copy one element at a time";
    TV_PUSH(cx, &partition->remarks, remark);
}
