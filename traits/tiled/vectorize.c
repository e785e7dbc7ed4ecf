/* An auto-vectorizing op has no fixed instruction.
 *
 * For AutoVectorizingCopyWithAssumedAlignment<N>, CuTe's copy takes the widest vector, up to N
 * bits, that one thread's partition of both tensors allows. It looks only at static strides:
 * run-time strides, the base and the thread's own offset are assumed to be aligned. Its copy_if
 * does not vectorize, and issues the op of N bits for each element.
 *
 * The DSL's CopyUniversalOp assumes nothing, and under a predicate it moves single elements. */
#include "algebra/operations/tuples.h"
#include "base/arithmetic.h"
#include "traits/families/access.h"
#include "traits/tiled/partition.h"

#include <inttypes.h>

enum { MIN_VECTOR_BITS = 8, MAX_VECTOR_BITS = 128 };

typedef struct {
    const char *prefix; /* of its name */
    bool assumes_alignment;
} auto_vector_op;

static const auto_vector_op *op_of(const tv_copy_atom *atom)
{
    static const auto_vector_op ops[] = {{"AutoVectorizingCopy", true}, {"CopyUniversalOp", false}};
    for (size_t i = 0; atom->trait && atom->trait->name && i < TV_COUNT(ops); i++)
        if (tv_starts_with(atom->trait->name, ops[i].prefix))
            return &ops[i];
    return NULL;
}

int tv_vector_limit(const tv_copy_atom *atom)
{
    return op_of(atom) && atom->trait->op.src.known ? (int)tv_min(atom->trait->op.src.bits, 1 << 30)
                                                    : 0;
}

bool tv_assumes_alignment(const tv_copy_atom *atom)
{
    return op_of(atom) && op_of(atom)->assumes_alignment;
}

/* Whether CuTe issues the op itself, for each element. */
static bool issues_op(const tv_copy *copy)
{
    return tv_is_guarded(copy) && copy->form != TV_COPY_AUTOMATIC &&
           tv_assumes_alignment(copy->tiled->atom);
}

const char *tv_auto_vector_error(tv_ctx *cx, const tv_copy *copy)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    int limit = tv_vector_limit(atom);
    if (limit < MIN_VECTOR_BITS || limit > MAX_VECTOR_BITS || !tv_is_power_of_two(limit))
        return tv_format(cx,
                         "an auto-vectorizing copy cannot assume an alignment of %d bits (CuTe: "
                         "\"Expected MaxVecBits to be 8 or 16 or 32 or 64 or 128\")",
                         limit);
    if (!issues_op(copy) || limit % atom->bits == 0)
        return NULL;
    return tv_format(cx,
                     "copy_if does not vectorize, and its op of %d bits cannot move an element of "
                     "%d (CuTe: \"Downcast requires adjacent elements\")",
                     limit, atom->bits);
}

static const tv_layout *static_if_one(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    (void)data;
    return tv_int_is(leaf->leaf.stride, 1) ? tv_leaf(cx, leaf->leaf.shape, tv_int_of(1)) : leaf;
}

const tv_layout *tv_with_static_ones(tv_ctx *cx, const tv_layout *a)
{
    return tv_layout_holds(a, TV_RUNTIME_INT) ? tv_map_leaves(cx, a, static_if_one, NULL) : a;
}

/* value -> offset for thread 0, before any swizzle. */
static const tv_layout *values_of(tv_ctx *cx, const tv_partition *p, tv_end end,
                                  bool ones_are_static)
{
    const tv_copy *copy = &p->of.copy;
    const tv_layout *given = copy->tensors[end].layout;
    if (!given && copy->fragments[end])
        return tv_layout_static(cx, copy->fragments[end]);
    if (!given)
        return tv_leaf(cx, tv_mode_size(cx, p->ends[end].coordinates, 1), tv_int_of(1));
    const tv_layout *plain = tv_inner(cx, ones_are_static ? tv_with_static_ones(cx, given) : given);
    const tv_layout *values = tv_mode_at(cx, tv_partition_tv(cx, copy->tiled, end, plain), 1);
    const tv_layout *rests = p->of.tiles ? tv_mode_at(cx, values, 1) : NULL;
    if (rests) /* each tile is a copy of its own */
        values = TV_LAYOUT(cx, tv_mode_at(cx, values, 0),
                           tv_layout_list(cx, rests->modes, rests->count - 1));
    return p->kept ? tv_composition(cx, values, p->kept) : values;
}

static tv_int gcd_of_strides(tv_ctx *cx, tv_int common, const tv_layout *a)
{
    tv_modes leaves = tv_merged_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        common = tv_int_gcd(cx, common, leaves.at[i].stride);
    return common;
}

/* CuTe's max_alignment, in elements. An offset counts only inside a ComposedLayout, since CuTe has
 * added any other to the pointer. */
static tv_int alignment_of(tv_ctx *cx, const tv_layout *values, const tv_outer *outer)
{
    if (!outer || !outer->swizzle.bits)
        return tv_max_alignment(cx, values);
    tv_outer seen = {outer->swizzle, outer->pointer_bits ? tv_int_of(0) : outer->offset};
    return tv_max_alignment(cx, tv_with_outer(cx, values, tv_duplicate(cx, &seen, sizeof seen)));
}

/* The same for what the DSL can prove: it also counts the base, every offset, and each thread. */
static tv_int proved_alignment(tv_ctx *cx, const tv_partition *p, tv_end end)
{
    const tv_tensor *tensor = &p->of.copy.tensors[end];
    const tv_layout *all = p->ends[end].offsets, *plain = tv_inner(cx, all);
    if (!tensor->layout || !plain)
        return tv_int_of(0);
    tv_int common = alignment_of(cx, tv_mode_at(cx, plain, 1), all->outer);
    common = gcd_of_strides(cx, common, tv_mode_at(cx, plain, 0));
    if (all->outer)
        common = tv_int_gcd(cx, common, all->outer->offset);
    int64_t base = tensor->align * 8 / p->of.copy.tiled->atom->bits;
    return tv_int_gcd(cx, common, tv_int_of(tv_max(base, 1)));
}

/* The values of a (thread, value) layout, as (vector, which vector). */
static const tv_layout *by_vectors(tv_ctx *cx, const tv_layout *a, const tv_layout *vector)
{
    return tv_logical_divide(cx, a, TV_TUPLE(cx, tv_tuple_underscore(cx), tv_tiler(cx, vector)));
}

/* The layout of the values in a thread's first vector. */
static const tv_layout *vector_of(tv_ctx *cx, const tv_partition *p, bool ones_are_static)
{
    const tv_copy *copy = &p->of.copy;
    const tv_copy_atom *atom = copy->tiled->atom;
    const tv_layout *values[2];
    tv_int width = tv_int_of(0);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_layout *given = copy->tensors[end].layout;
        values[end] = values_of(cx, p, end, ones_are_static);
        width = tv_int_gcd(cx, width, alignment_of(cx, values[end], given ? given->outer : NULL));
        if (!tv_assumes_alignment(atom))
            width = tv_int_gcd(cx, width, proved_alignment(cx, p, end));
    }
    const tv_layout *common =
        tv_layout_static(cx, tv_max_common_layout(cx, values[TV_SOURCE], values[TV_DESTINATION]));
    width = tv_int_gcd(cx, width, tv_size(cx, common));
    int64_t bits = tv_int_gcd(cx, tv_int_mul(cx, width, tv_int_of(atom->bits)),
                              tv_int_of(tv_vector_limit(atom)))
                       .word;
    bool whole = bits % 8 == 0 && bits % atom->bits == 0;
    return tv_composition(cx, common, tv_leaf64(cx, whole ? bits / atom->bits : 1, 1));
}

/* CuTe's alignment leaves out each mode whose size is a run-time value, but its recast then asserts
 * that the static stride of such a mode suits the vector too. */
static const char *recast_error(tv_ctx *cx, const tv_partition *p, int64_t width)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        tv_modes leaves = tv_leaves(cx, values_of(cx, p, end, false));
        TV_EACH (const tv_mode, leaf, leaves)
            if (tv_int_is_static(leaf->stride) &&
                !tv_int_divides(cx, tv_int_of(width), leaf->stride) &&
                !tv_int_divides(cx, leaf->stride, tv_int_of(width)))
                return tv_format(cx,
                                 "CuTe chooses vectors of %" PRId64 ", and cannot recast %s to "
                                 "them: a mode of run-time size has the stride %s (CuTe: "
                                 "\"Divisibility condition\")",
                                 width, tv_end_name(end), tv_int_text(cx, leaf->stride));
    }
    return NULL;
}

static int64_t reorder_by_vectors(tv_ctx *cx, tv_partition *p)
{
    size_t warnings = cx->warning_count;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *vector = vector_of(cx, p, false);
    int64_t width = tv_size(cx, vector).word;
    if (tv_assumes_alignment(p->of.copy.tiled->atom))
        p->compile_error = recast_error(cx, p, width);
    p->static_width = tv_size(cx, vector_of(cx, p, true)).word;
    for (tv_partitioned_tensor *part = p->ends; width > 1 && part < p->ends + 2; part++) {
        part->width = width;
        part->offsets = by_vectors(cx, part->offsets, vector);
        part->coordinates = by_vectors(cx, part->coordinates, vector);
    }
    tv_end_as_cute(cx, before, NULL);
    tv_keep_warnings(cx, warnings);
    return width;
}

void tv_vectorize(tv_ctx *cx, tv_partition *p)
{
    const tv_copy *copy = &p->of.copy;
    const tv_copy_atom *atom = copy->tiled->atom;
    int64_t width = tv_is_guarded(copy) ? 1 : reorder_by_vectors(cx, p), bits = width * atom->bits;
    p->instruction = tv_access_instruction(TV_ANY_SPACE, TV_ANY_SPACE, (int)bits, false);
    if (issues_op(copy) && tv_vector_limit(atom) > atom->bits)
        p->op_bits = tv_vector_limit(atom);
    if (p->op_bits || p->compile_error)
        return;
    const char *remark = width > 1
                             ? tv_format(cx, "CuTe vectorizes this copy to %" PRId64 " bits", bits)
                             : "CuTe makes this copy one element at a time";
    TV_PUSH(cx, &p->remarks, remark);
}
