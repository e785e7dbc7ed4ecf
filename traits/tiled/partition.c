/* Partitions a copy's tensors among its threads, or says why CuTe or the instruction cannot. */
#include "traits/tiled/partition.h"
#include "algebra/evaluate.h"

#include <inttypes.h>

static const tv_layout *zero_if_unknown(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    (void)data;
    return tv_int_has(leaf->leaf.stride, TV_UNKNOWN_INT)
               ? tv_leaf(cx, leaf->leaf.shape, tv_int_of(0))
               : leaf;
}

/* A number for an unknown stride. An odd multiple of the divisor is the least aligned value that
 * the stride can have, so what is aligned for it is aligned for every multiple. It exceeds `*span`,
 * so that no elements are adjacent by chance. */
static const tv_layout *least_aligned_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    tv_int *span = data, divisor = tv_int_divisor(cx, leaf->leaf.stride);
    if (!tv_int_has(leaf->leaf.stride, TV_UNKNOWN_INT))
        return tv_leaf(cx, leaf->leaf.shape, leaf->leaf.stride);
    tv_int times = tv_int_add(cx, tv_int_div(cx, *span, divisor), tv_int_of(1));
    tv_int stride = tv_int_mul(cx, tv_int_apply(cx, TV_INT_OR, times, tv_int_of(1)), divisor);
    *span = tv_int_mul(cx, stride, leaf->leaf.shape);
    return tv_leaf(cx, leaf->leaf.shape, stride);
}

static const tv_layout *concrete_layout(tv_ctx *cx, const tv_copy *copy, tv_end end,
                                        tv_partition *p)
{
    const tv_layout *given = tv_layout_static(cx, copy->tensors[end].layout);
    if (!given) {
        const tv_layout *other = tv_layout_static(cx, tv_memory_layout(copy));
        const tv_tuple *tile = tv_tiler_shape(cx, copy->tiled->tiler);
        return tv_compact(cx, other ? tv_shape(cx, other) : tile);
    }
    if (tv_layout_holds(given, TV_BASIS_INT) || tv_tuple_holds(tv_shape(cx, given), TV_UNKNOWN_INT))
        return tv_fail(cx, "a copy needs known sizes and no basis strides, but %s is %s",
                       tv_end_name(end), tv_layout_text(cx, given));
    if (!tv_layout_holds(given, TV_UNKNOWN_INT))
        return given;
    tv_int span = tv_cosize(cx, tv_map_leaves(cx, given, zero_if_unknown, NULL));
    const tv_layout *least_aligned = tv_map_leaves(cx, given, least_aligned_stride, &span);
    const char *remark =
        tv_format(cx, "%s is simulated as %s, the least aligned that its strides may be",
                  tv_end_name(end), tv_layout_text(cx, least_aligned));
    TV_PUSH(cx, &p->remarks, remark);
    return least_aligned;
}

/* A layout that encodes the tensor's coordinates. Each tiled mode is padded to `headroom` times its
 * size in whole tiles, so a coordinate past the mode's end does not carry into the next mode. */
static const tv_layout *identity_layout(tv_ctx *cx, const tv_tuple *tiler, const tv_layout *tensor,
                                        int64_t headroom)
{
    size_t rank = tv_rank(tensor);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    tv_int stride = tv_int_of(1);
    for (size_t i = 0; modes && i < rank; i++) {
        tv_int size = tv_mode_size(cx, tensor, i), capacity = size;
        modes[i] = tv_leaf(cx, size, stride);
        if (tiler->kind == TV_TUPLE_LIST && i < tiler->count) {
            const tv_layout *tiles =
                tv_logical_divide(cx, tv_leaf(cx, size, tv_int_of(1)), tiler->items[i]);
            capacity = tv_int_mul(cx, tv_cosize(cx, tiles), tv_int_of(headroom));
        }
        stride = tv_int_mul(cx, stride, capacity);
    }
    return tv_layout_list(cx, modes, rank);
}

/* Partitions an identity tensor, as a kernel does for its predicates. Spare threads need headroom
 * in each mode, but some tilings divide only a layout without it, so that is the second attempt. */
static void partition_identity(tv_ctx *cx, const tv_copy *copy, tv_end end, int64_t threads,
                               tv_partitioned_tensor *part)
{
    int64_t tiled_threads = tv_mode_count(cx, part->offsets, 0);
    size_t warnings = cx->warning_count;
    if (threads > tiled_threads && !tv_failed(cx)) {
        part->identity =
            identity_layout(cx, copy->tiled->tiler, part->tensor, threads / tiled_threads + 2);
        part->coordinates = tv_partition_tv(cx, copy->tiled, end, part->identity);
        tv_recover(cx);
    }
    if (!part->coordinates) {
        part->identity = identity_layout(cx, copy->tiled->tiler, part->tensor, 1);
        part->coordinates = tv_partition_tv(cx, copy->tiled, end, part->identity);
    }
    tv_keep_warnings(cx, warnings); /* they would repeat those of the tensor's partition */
    tv_int partitioned = tv_size(cx, part->offsets), needed = tv_size(cx, part->coordinates);
    if (!tv_int_eq(partitioned, needed))
        tv_fail(
            cx,
            "they do not fit its nested modes, so CuTe names %s elements where whole tiles have %s",
            tv_int_text(cx, partitioned), tv_int_text(cx, needed));
    tv_int size = tv_size(cx, part->tensor);
    part->in_bounds = threads <= tiled_threads && tv_int_eq(tv_cosize(cx, part->identity), size) &&
                      !tv_int_lt(size, tv_cosize(cx, part->coordinates));
}

static const char *partition_end(tv_ctx *cx, const tv_copy *copy, tv_end end, tv_partition *p)
{
    tv_partitioned_tensor *part = &p->ends[end];
    const tv_copy_atom *atom = copy->tiled->atom;
    part->width = tv_mode_count(cx, tv_atom_layout(atom, end), 1);
    part->tensor = concrete_layout(cx, copy, end, p);
    if (tv_failed(cx))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    part->offsets = tv_partition_tv(cx, copy->tiled, end, part->tensor);
    if (part->offsets)
        partition_identity(cx, copy, end, p->threads, part);
    tv_end_as_cute(cx, before, NULL);
    const char *error = tv_take_compile_error(cx);
    bool on_pointer = part->tensor->outer && part->tensor->outer->pointer_bits;
    const char *slice_error = error || on_pointer ? NULL : tv_swizzle_slice_error(cx, copy, end);
    if (slice_error)
        tv_warn(
            cx, TV_NOWHERE,
            "the swizzle of %s is simulated as if it were on the pointer; in a ComposedLayout, %s",
            tv_end_name(end), slice_error);
    if (!error)
        return NULL;
    return tv_format(cx, "partition_%c cannot deal %s out in tiles of %s: %s", "SD"[end],
                     tv_layout_text(cx, part->tensor), tv_tuple_text(cx, copy->tiled->tiler),
                     error);
}

/* An op takes its operands as whole registers, so the elements must fill them. */
static const char *register_size_error(tv_ctx *cx, const tv_copy_atom *atom)
{
    for (tv_end end = TV_SOURCE; atom->trait && !tv_vector_limit(atom) && end <= TV_DESTINATION;
         end++) {
        const tv_layout *trait = tv_operand_layout(atom->trait, end);
        tv_int bits = tv_mode_size(cx, trait, 1);
        tv_int values = tv_mode_size(cx, tv_atom_layout(atom, end), 1);
        if (!tv_int_eq(tv_int_mul(cx, values, tv_int_of(atom->bits)), bits))
            return tv_format(
                cx,
                "the op %s %s bits for each thread, which whole %d-bit elements do not "
                "make up (CuTe: \"%s failed to vectorize into registers\")",
                end == TV_SOURCE ? "reads" : "writes", tv_int_text(cx, bits), atom->bits,
                tv_end_name(end));
    }
    return NULL;
}

static const char *space_error(tv_ctx *cx, const tv_copy *copy, tv_instruction instruction)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_tensor *tensor = &copy->tensors[end];
        tv_space needed = tv_signature_of(instruction).operands[end].space;
        if (needed == TV_ANY_SPACE || needed == tv_tensor_space(tensor))
            continue;
        return tv_format(cx, "%s %s %s, but %s is %s%s", tv_instruction_text(cx, instruction),
                         end == TV_SOURCE ? "reads" : "writes", tv_space_name(needed),
                         tv_end_name(end), tensor->layout ? "in " : "left out, which means ",
                         tv_space_name(tv_tensor_space(tensor)));
    }
    return NULL;
}

static const char *shape_error(tv_ctx *cx, const tv_partition *p)
{
    const tv_partitioned_tensor *src = &p->ends[TV_SOURCE], *dst = &p->ends[TV_DESTINATION];
    if (tv_rank(src->tensor) != tv_rank(dst->tensor))
        return tv_format(cx,
                         "src has %zu modes, but dst has %zu (CuTe: \"CopyAtom rank-mismatch\"); "
                         "give one stage of a buffer, as in layout(_,_,0)",
                         tv_rank(src->tensor), tv_rank(dst->tensor));
    tv_int reads = tv_int_div(cx, tv_mode_size(cx, src->offsets, 1), tv_int_of(src->width));
    tv_int writes = tv_int_div(cx, tv_mode_size(cx, dst->offsets, 1), tv_int_of(dst->width));
    if (tv_int_eq(reads, writes))
        return NULL;
    return tv_format(cx,
                     "the tensors have different numbers of tiles: a thread's accesses are %s in "
                     "src, of shape %s, but %s in dst, of shape %s",
                     tv_int_text(cx, reads), tv_tuple_text(cx, tv_shape(cx, src->tensor)),
                     tv_int_text(cx, writes), tv_tuple_text(cx, tv_shape(cx, dst->tensor)));
}

static const char *partition(tv_ctx *cx, const tv_copy *copy, tv_partition *p)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    p->instruction = tv_atom_instruction(atom);
    const tv_family *family = p->instruction.family;
    if (family && family->plan_function)
        tv_fail(cx, "%s is addressed by its surface, not by a tensor; see %s",
                tv_instruction_text(cx, p->instruction), family->plan_function);
    const char *why = tv_instruction_error(cx, p->instruction);
    if (why || copy->tiled->compile_error)
        return why ? why : copy->tiled->compile_error;
    p->threads = copy->threads ? copy->threads : tv_mode_count(cx, copy->tiled->layout_tv, 0);
    int64_t lanes = tv_mode_count(cx, atom->ref, 0);
    if (p->threads % lanes)
        return tv_format(
            cx, "the atom is issued by %" PRId64 " threads together, but %" PRId64 " are launched",
            lanes, p->threads);
    why = register_size_error(cx, atom);
    why = why ? why : space_error(cx, copy, p->instruction);
    /* Registers take their shape from the other end, so an error in that end is reported first. */
    tv_end first = copy->src.layout ? TV_SOURCE : TV_DESTINATION;
    why = why ? why : partition_end(cx, copy, first, p);
    why = why ? why : partition_end(cx, copy, first == TV_SOURCE ? TV_DESTINATION : TV_SOURCE, p);
    return why || tv_failed(cx) ? why : shape_error(cx, p);
}

tv_partition tv_partition_copy(tv_ctx *cx, const tv_copy *copy)
{
    tv_partition p = {0};
    const tv_copy_atom *atom = copy->tiled->atom;
    if (atom->printed && atom->trait)
        TV_PUSH(cx, &p.remarks,
                tv_format(cx, "a print block names no op; its layouts are those of %s",
                          tv_trait_text(cx, atom->trait)));
    p.compile_error = partition(cx, copy, &p);
    if (!p.compile_error && !tv_failed(cx) && tv_vector_limit(atom))
        tv_vectorize(cx, copy, &p);
    return p;
}
