/* Deals a copy's tensors out to its threads, or says why CuTe or the instruction would not. */
#include "traits/tiled/partition.h"
#include "algebra/evaluate.h"

#include <inttypes.h>

static const char *const keywords[] = {"src", "dst"};

const tv_layout *tv_restride(tv_ctx *cx, const tv_layout *a,
                             tv_int (*stride)(tv_ctx *cx, const tv_layout *leaf, void *data),
                             void *data)
{
    if (!a->depth)
        return tv_with_outer(cx, tv_leaf(cx, a->leaf.shape, stride(cx, a, data)), a->outer);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
    for (size_t i = 0; modes && i < a->count; i++)
        modes[i] = tv_restride(cx, a->modes[i], stride, data);
    return tv_with_outer(cx, tv_layout_list(cx, modes, a->count), a->outer);
}

static tv_int known_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    (void)cx, (void)data;
    return leaf->stride_spelling == TV_UNKNOWN ? tv_int_of(0) : leaf->leaf.stride;
}

/* An odd multiple of the divisor is aligned no better than it must be, so what holds for it holds
 * for every multiple. It is past `*span`, so that nothing is adjacent by luck. */
static tv_int worst_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    tv_int *span = data, divisor = leaf->leaf.stride;
    if (leaf->stride_spelling != TV_UNKNOWN)
        return divisor;
    tv_int times = tv_int_add(cx, tv_int_div(cx, *span, divisor), tv_int_of(1));
    tv_int stride = tv_int_mul(cx, tv_int_apply(cx, TV_INT_OR, times, tv_int_of(1)), divisor);
    *span = tv_int_mul(cx, stride, leaf->leaf.shape);
    return stride;
}

static const tv_layout *tensor_of(tv_ctx *cx, const tv_copy *copy, tv_end end, tv_partition *p)
{
    const tv_layout *given = tv_tensor_at(copy, end)->layout;
    if (!given) {
        const tv_layout *other = end == TV_SOURCE ? copy->dst.layout : copy->src.layout;
        const tv_tuple *tile = tv_tiler_shape(cx, copy->tiled->tiler);
        return tv_compact(cx, other ? tv_shape(cx, other) : tile);
    }
    if (!tv_layout_has_spelling(given, TV_UNKNOWN))
        return given;
    tv_int span = tv_cosize(cx, tv_restride(cx, given, known_stride, NULL));
    const tv_layout *worst = tv_restride(cx, given, worst_stride, &span);
    const char *remark =
        tv_format(cx, "%s is simulated as %s, the least aligned that its strides may be",
                  keywords[end], tv_layout_text(cx, worst));
    TV_PUSH(cx, &p->remarks, remark);
    return worst;
}

/* (thread, value) */
static const tv_layout *dealt(tv_ctx *cx, const tv_copy *copy, tv_end end, const tv_layout *tensor)
{
    return tv_group(cx, 1, 3, tv_tidfrg(cx, copy->tiled, end, tensor));
}

/* A layout of the tensor's modes, in which each has room for `spare` times its whole tiles. */
static const tv_layout *grid_of(tv_ctx *cx, const tv_tuple *tiler, const tv_layout *tensor,
                                int64_t spare)
{
    size_t rank = tv_rank(tensor);
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    tv_int stride = tv_int_of(1);
    for (size_t i = 0; modes && i < rank; i++) {
        tv_int size = tv_mode_size(cx, tensor, i), room = size;
        modes[i] = tv_leaf(cx, size, stride);
        if (tiler->kind == TV_TUPLE_LIST && i < tiler->count) {
            const tv_layout *tiles =
                tv_logical_divide(cx, tv_leaf(cx, size, tv_int_of(1)), tiler->items[i]);
            room = tv_int_mul(cx, tv_cosize(cx, tiles), tv_int_of(spare));
        }
        stride = tv_int_mul(cx, stride, room);
    }
    return tv_layout_list(cx, modes, rank);
}

/* Partitions an identity tensor, as a kernel does for its predicates. Its modes are kept apart, so
 * that spare threads run off the end of theirs; but some tilings divide only a compact one. */
static void place(tv_ctx *cx, const tv_copy *copy, tv_end end, int64_t threads, tv_share *share)
{
    int64_t own = tv_mode_count(cx, share->offsets, 0);
    size_t warnings = cx->warning_count;
    if (threads > own && !tv_failed(cx)) {
        share->grid = grid_of(cx, copy->tiled->tiler, share->tensor, threads / own + 2);
        share->places = dealt(cx, copy, end, share->grid);
        tv_take_compile_error(cx, "");
    }
    if (!share->places) {
        share->grid = grid_of(cx, copy->tiled->tiler, share->tensor, 1);
        share->places = dealt(cx, copy, end, share->grid);
    }
    tv_keep_warnings(cx, warnings); /* they would repeat the tensor's */
    tv_int dealt_out = tv_size(cx, share->offsets), needed = tv_size(cx, share->places);
    if (!tv_int_eq(dealt_out, needed))
        tv_fail(
            cx,
            "they do not fit its nested modes, so CuTe names %s elements where whole tiles have %s",
            tv_int_text(cx, dealt_out), tv_int_text(cx, needed));
    tv_int size = tv_size(cx, share->tensor);
    share->inside = threads <= own && tv_int_eq(tv_cosize(cx, share->grid), size) &&
                    !tv_int_lt(size, tv_cosize(cx, share->places));
}

static const char *partition_end(tv_ctx *cx, const tv_copy *copy, tv_end end, tv_partition *p)
{
    tv_share *share = &p->ends[end];
    const tv_copy_atom *atom = copy->tiled->atom;
    share->width = tv_mode_count(cx, end == TV_SOURCE ? atom->src : atom->dst, 1);
    share->tensor = tensor_of(cx, copy, end, p);
    if (tv_failed(cx))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    share->offsets = dealt(cx, copy, end, share->tensor);
    if (share->offsets)
        place(cx, copy, end, p->threads, share);
    tv_end_as_cute(cx, before, NULL);
    const char *error = tv_take_compile_error(cx, "");
    bool on_pointer = tv_tensor_at(copy, end)->pointer.swizzled;
    const char *doubt = error || on_pointer ? NULL : tv_unsliceable(cx, copy, end);
    if (doubt)
        tv_warn(
            cx, TV_NOWHERE,
            "the swizzle of %s is simulated as if it were on the pointer; in a ComposedLayout, %s",
            keywords[end], doubt);
    if (!error)
        return NULL;
    return tv_format(cx, "partition_%c cannot deal %s out in tiles of %s%s", "SD"[end],
                     tv_layout_text(cx, share->tensor), tv_tuple_text(cx, copy->tiled->tiler),
                     error);
}

/* An op takes its operands as whole registers, so the elements must fill them. */
static const char *unfilled_operand(tv_ctx *cx, const tv_copy_atom *atom)
{
    for (tv_end end = TV_SOURCE; atom->trait && !tv_vector_limit(atom) && end <= TV_DESTINATION;
         end++) {
        const tv_layout *trait = tv_get_member(atom->trait, TV_SRC + (unsigned)end).layout;
        tv_int bits = tv_mode_size(cx, trait, 1);
        tv_int values = tv_mode_size(cx, end == TV_SOURCE ? atom->src : atom->dst, 1);
        if (!tv_int_eq(tv_int_mul(cx, values, tv_int_of(atom->bits)), bits))
            return tv_format(
                cx,
                "the op %s %s bits for each thread, which whole %d-bit elements do not "
                "make up (CuTe: \"%s failed to vectorize into registers\")",
                end == TV_SOURCE ? "reads" : "writes", tv_int_text(cx, bits), atom->bits,
                keywords[end]);
    }
    return NULL;
}

static const char *wrong_space(tv_ctx *cx, const tv_copy *copy, tv_instruction instruction)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_tensor *tensor = tv_tensor_at(copy, end);
        tv_space needed = tv_signature_of(instruction).operands[end].space;
        if (needed == TV_ANY_SPACE || needed == (tensor->layout ? tensor->space : TV_REGISTERS))
            continue;
        return tv_format(cx, "%s %s %s, but %s is %s%s", tv_instruction_text(cx, instruction),
                         end == TV_SOURCE ? "reads" : "writes", tv_space_name(needed),
                         keywords[end], tensor->layout ? "in " : "left out, which means ",
                         tv_space_name(tensor->layout ? tensor->space : TV_REGISTERS));
    }
    return NULL;
}

static const char *unlike_ends(tv_ctx *cx, const tv_partition *p)
{
    const tv_share *src = &p->ends[TV_SOURCE], *dst = &p->ends[TV_DESTINATION];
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
    why = unfilled_operand(cx, atom);
    why = why ? why : wrong_space(cx, copy, p->instruction);
    /* Registers take their shape from the other end, so a fault in that one is told first. */
    tv_end first = copy->src.layout ? TV_SOURCE : TV_DESTINATION;
    why = why ? why : partition_end(cx, copy, first, p);
    why = why ? why : partition_end(cx, copy, first == TV_SOURCE ? TV_DESTINATION : TV_SOURCE, p);
    return why || tv_failed(cx) ? why : unlike_ends(cx, p);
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
