/* Partitions a copy's tensors among its threads, or says why CuTe or the instruction cannot. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"

#include <inttypes.h>

enum { MAX_OFFSET_BITS = 44 }; /* so that an address in bits fits a word */

/* As in CuTe, an index past the end extends the last leaf. */
static const tv_layout *with_size_at_least(tv_ctx *cx, const tv_layout *a, int64_t count)
{
    tv_modes m = tv_leaves(cx, a);
    tv_int left = tv_int_of(count);
    for (size_t i = 0; i < m.count; i++) {
        if (i + 1 == m.count || tv_int_lt(left, m.at[i].shape))
            m.at[i].shape = left;
        left = tv_int_ceil_div(cx, left, m.at[i].shape);
    }
    return tv_layout_of(cx, m.at, m.count);
}

const int64_t *tv_first_values(tv_ctx *cx, const tv_layout *a, int64_t count)
{
    const tv_layout *enough = with_size_at_least(cx, a, count);
    tv_check_span(cx, tv_cosize(cx, enough));
    return tv_tabulate(cx, enough).at;
}

void tv_check_span(tv_ctx *cx, tv_int span)
{
    if (tv_int_bits(span) > MAX_OFFSET_BITS)
        tv_exceed(cx, "the plan's offsets span %s elements, past the limit of 2^%d",
                  tv_int_text(cx, span), MAX_OFFSET_BITS);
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

/* A pointer's swizzle permutes each aligned block of addresses, wherever the buffer starts. */
static void warn_about_swizzle(tv_ctx *cx, const tv_copy *copy, tv_end end)
{
    const tv_tensor *tensor = &copy->tensors[end];
    const tv_outer *outer = tensor->layout ? tensor->layout->outer : NULL;
    if (!outer || !outer->swizzle.bits)
        return;
    const char *slice_error = outer->pointer_bits ? NULL : tv_swizzle_slice_error(cx, copy, end);
    if (slice_error)
        tv_warn(
            cx, TV_NOWHERE,
            "the swizzle of %s is simulated as if it were on the pointer; in a ComposedLayout, %s",
            tv_end_name(end), slice_error);
    int changed = tv_swizzle_target(outer->swizzle) + outer->swizzle.bits;
    int64_t block = changed < 32 ? ((int64_t)outer->pointer_bits << changed) / 8 : 0;
    if (block > tensor->align)
        tv_warn(cx, TV_NOWHERE,
                "the swizzle of %s is on its pointer, and permutes aligned blocks of %" PRId64
                " bytes; on a base that is aligned to %" PRId64 " only, it may leave the buffer",
                tv_end_name(end), block, tensor->align);
}

static const char *partition_end(tv_ctx *cx, const tv_copy *copy, tv_end end, tv_partition *p)
{
    tv_partitioned_tensor *part = &p->ends[end];
    part->width = tv_mode_count(cx, tv_atom_layout(copy->tiled->atom, end), 1);
    part->tensor = p->of.known[end];
    if (tv_failed(cx))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    part->offsets = tv_partition_tv(cx, copy->tiled, end, part->tensor);
    if (part->offsets)
        partition_identity(cx, copy, end, p->threads, part);
    tv_end_as_cute(cx, before, NULL);
    const char *error = tv_take_compile_error(cx);
    if (!error) {
        warn_about_swizzle(cx, copy, end);
        return NULL;
    }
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

static tv_int accesses_at(tv_ctx *cx, const tv_partitioned_tensor *part)
{
    return tv_int_div(cx, tv_mode_size(cx, part->offsets, 1), tv_int_of(part->width));
}

/* An auto-vectorizing copy goes by index, and so compiles for any two ranks. */
static const char *shape_error(tv_ctx *cx, const tv_copy *copy, const tv_partition *p)
{
    const tv_partitioned_tensor *src = &p->ends[TV_SOURCE], *dst = &p->ends[TV_DESTINATION];
    bool by_index =
        tv_goes_by_index(copy) || (tv_vector_limit(copy->tiled->atom) && !tv_is_guarded(copy));
    tv_int reads = accesses_at(cx, src), writes = accesses_at(cx, dst);
    if (p->of.tiles) { /* of dst's stages, over all rounds, only one for each tile is written */
        tv_int stages = tv_mode_size(cx, dst->tensor, tv_rank(dst->tensor) - 1);
        writes = tv_int_mul(cx, tv_int_div(cx, writes, stages), tv_int_of(p->of.tiles));
    }
    if (tv_rank(src->tensor) != tv_rank(dst->tensor) && !by_index)
        return tv_format(cx,
                         "src has %zu modes, but dst has %zu (CuTe: \"CopyAtom rank-mismatch\"); "
                         "give one stage of a buffer, as in layout(_,_,0)",
                         tv_rank(src->tensor), tv_rank(dst->tensor));
    if (tv_int_eq(reads, writes))
        return NULL;
    if (tv_goes_by_index(copy))
        return tv_format(cx, "CuTe copies the %s elements of dst, but src has %s",
                         tv_int_text(cx, writes), tv_int_text(cx, reads));
    return tv_format(cx,
                     "the tensors have different numbers of tiles: a thread's accesses are %s in "
                     "src, of shape %s, but %s in dst, of shape %s",
                     tv_int_text(cx, reads), tv_tuple_text(cx, tv_shape(cx, src->tensor)),
                     tv_int_text(cx, writes), tv_tuple_text(cx, tv_shape(cx, dst->tensor)));
}

/* CuTe recasts each atom's values to the op's registers, so a register's must be adjacent. */
static const char *fragment_error(tv_ctx *cx, const tv_copy *copy, tv_end end,
                                  const tv_partitioned_tensor *part)
{
    const tv_layout *fragment = tv_layout_static(cx, copy->fragments[end]);
    if (!fragment)
        return NULL;
    tv_int values = tv_mode_size(cx, part->offsets, 1);
    if (!tv_int_eq(tv_size(cx, fragment), values))
        return tv_format(cx, "a thread copies %s values, but its registers %s hold %s",
                         tv_int_text(cx, values), tv_layout_text(cx, fragment),
                         tv_int_text(cx, tv_size(cx, fragment)));
    const tv_copy_atom *atom = copy->tiled->atom;
    if (!atom->trait || tv_vector_limit(atom))
        return NULL;
    int64_t run = (end == TV_SOURCE ? atom->trait->op.src : atom->trait->op.dst).bits / atom->bits;
    tv_modes leaves = tv_merged_leaves(cx, fragment);
    if (run <= 1 || (leaves.count && tv_int_is(leaves.at->stride, 1) &&
                     tv_int_divides(cx, tv_int_of(run), leaves.at->shape)))
        return NULL;
    return tv_format(cx,
                     "the op takes %" PRId64
                     " adjacent values as one register, but those of %s are "
                     "not (CuTe: \"%s failed to vectorize into registers\")",
                     run, tv_layout_text(cx, fragment), tv_end_name(end));
}

static const char *atom_error(tv_ctx *cx, const tv_copy *copy, tv_partition *p)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    const char *why = tv_instruction_error(cx, p->instruction);
    if (why || copy->tiled->compile_error)
        return why ? why : copy->tiled->compile_error;
    p->threads = copy->threads ? copy->threads : tv_mode_count(cx, copy->tiled->layout_tv, 0);
    int64_t lanes = tv_mode_count(cx, atom->ref, 0);
    if (p->threads % lanes)
        return tv_format(
            cx, "the atom is issued by %" PRId64 " threads together, but %" PRId64 " are launched",
            lanes, p->threads);
    why = tv_vector_limit(atom) ? tv_auto_vector_error(cx, copy) : register_size_error(cx, atom);
    return why ? why : space_error(cx, copy, p->instruction);
}

static const char *partition(tv_ctx *cx, const tv_copy *copy, tv_partition *p)
{
    /* Registers take their shape from the other end, so an error in that end is reported first. */
    tv_end first = tv_memory_end(copy);
    const char *why = partition_end(cx, copy, first, p);
    why = why ? why : partition_end(cx, copy, first == TV_SOURCE ? TV_DESTINATION : TV_SOURCE, p);
    why = why || tv_failed(cx) ? why : shape_error(cx, copy, p);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !why && !tv_failed(cx); end++)
        why = fragment_error(cx, copy, end, &p->ends[end]);
    return why;
}

const tv_layout *tv_select_values(tv_ctx *cx, const tv_layout *a, const tv_layout *values)
{
    return tv_composition_by(cx, a, TV_TUPLE(cx, tv_tuple_underscore(cx), tv_tiler(cx, values)));
}

/* CuTe's AutoFilter: a thread takes only the first of the accesses along a static stride of 0 in
 * dst. It compiles only if src has the stride 0 there too; otherwise all are kept here, so that the
 * writes are seen to collide. */
static void skip_broadcast_values(tv_ctx *cx, tv_partition *p)
{
    tv_partitioned_tensor *src = &p->ends[TV_SOURCE], *dst = &p->ends[TV_DESTINATION];
    tv_modes leaves = tv_merged_leaves(cx, tv_mode_at(cx, tv_inner(cx, dst->offsets), 1));
    tv_mode *kept = TV_ARRAY(cx, tv_mode, leaves.count), *skipped = leaves.at;
    size_t kept_count = 0, skipped_count = 0;
    tv_int weight = tv_int_of(1);
    for (size_t i = 0; kept && i < leaves.count; i++) {
        tv_mode leaf = {leaves.at[i].shape, weight};
        if (tv_int_is(leaves.at[i].stride, 0) && !tv_int_lt(weight, tv_int_of(dst->width)))
            skipped[skipped_count++] = leaf;
        else
            kept[kept_count++] = leaf;
        weight = tv_int_mul(cx, weight, leaf.shape);
    }
    if (!skipped_count)
        return;
    const tv_layout *repeats = tv_layout_of(cx, skipped, skipped_count);
    const tv_layout *src_values = tv_mode_at(cx, tv_inner(cx, src->offsets), 1);
    bool is_broadcast = tv_int_is(tv_cosize(cx, tv_composition(cx, src_values, repeats)), 1);
    tv_partition filtered = *p;
    filtered.kept = tv_layout_of(cx, kept, kept_count);
    for (tv_partitioned_tensor *part = filtered.ends; part < filtered.ends + 2; part++) {
        part->offsets = tv_select_values(cx, part->offsets, filtered.kept);
        part->coordinates = tv_select_values(cx, part->coordinates, filtered.kept);
    }
    if (!tv_take_compile_error(cx) && is_broadcast)
        *p = filtered;
}

static bool has_static_zero(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        if (tv_int_is_constant(leaves.at[i].stride, 0))
            return true;
    return false;
}

static bool cute_filters(tv_ctx *cx, const tv_copy *copy, const tv_partition *p)
{
    const tv_layout *src = copy->src.layout, *dst = copy->dst.layout;
    return src && dst && !p->of.tiles && !tv_is_guarded(copy) && has_static_zero(cx, dst) &&
           (copy->form == TV_COPY_AUTOMATIC || !tv_vector_limit(copy->tiled->atom)) &&
           p->ends[TV_SOURCE].width == p->ends[TV_DESTINATION].width &&
           !tv_tuple_holds(tv_shape(cx, src), TV_DYNAMIC_INT) &&
           !tv_tuple_holds(tv_shape(cx, dst), TV_DYNAMIC_INT);
}

tv_partition tv_partition_copy(tv_ctx *cx, const tv_copy *given)
{
    const tv_copy_atom *atom = given->tiled->atom;
    tv_partition p = {{*given}, .instruction = tv_atom_instruction(atom)};
    if (atom->printed && atom->trait)
        TV_PUSH(cx, &p.remarks,
                tv_format(cx, "a print block names no op; its layouts are those of %s",
                          tv_trait_text(cx, atom->trait)));
    p.compile_error = atom_error(cx, given, &p);
    if (p.compile_error || tv_failed(cx))
        return p;
    p.of = tv_case_of(cx, given);
    for (size_t i = 0; i < p.of.remarks.count; i++)
        TV_PUSH(cx, &p.remarks, p.of.remarks.at[i]);
    const tv_copy *copy = &p.of.copy;
    p.compile_error = partition(cx, copy, &p);
    if (p.compile_error || tv_failed(cx))
        return p;
    if (cute_filters(cx, copy, &p))
        skip_broadcast_values(cx, &p);
    if (tv_vector_limit(atom))
        tv_vectorize(cx, &p);
    p.steps = tv_int_word(cx, accesses_at(cx, &p.ends[TV_SOURCE]), "a thread's accesses");
    return p;
}
