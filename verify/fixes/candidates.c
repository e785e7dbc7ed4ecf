#include "verify/fixes/candidates.h"

#include "algebra/swizzle.h"
#include "algebra/tensors/operations.h"
#include "base/arithmetic.h"

enum { MAX_MODES = 4, CROPPED_SIZE = 128 };

int64_t tv_operand_bits(tv_ctx *cx, const tv_copy_atom *atom, tv_end end)
{
    if (atom->compile_error)
        return 0;
    int64_t values = tv_mode_count(cx, tv_atom_layout(atom, end), 1);
    return tv_vector_limit(atom) ? tv_vector_limit(atom)
           : values < INT32_MAX  ? values * atom->bits
                                 : 0;
}

const tv_layout *tv_sized_layout(tv_ctx *cx, const tv_copy *copy)
{
    const tv_layout *a = tv_memory_layout(copy);
    tv_modes m = tv_leaves(cx, a);
    TV_EACH (tv_mode, leaf, m)
        if (tv_int_has(leaf->shape, TV_UNKNOWN_INT))
            leaf->shape =
                tv_int_round_up(cx, tv_int_of(CROPPED_SIZE), tv_int_divisor(cx, leaf->shape));
    return a ? tv_layout_static(cx, tv_with_leaves(cx, a, m)) : NULL;
}

static void add_candidate(tv_ctx *cx, tv_candidates *out, const tv_copy *copy,
                          const tv_copy_atom *atom, tv_tiling given)
{
    tv_copy candidate = *copy;
    candidate.form = copy->form == TV_COPY_TILED ? TV_COPY_TILED : TV_COPY_BY_ATOM;
    candidate.tiled = atom ? tv_make_tiled_copy(cx, atom, given) : NULL;
    if (candidate.tiled)
        TV_PUSH(cx, out, candidate);
}

/* --- Threads and values --- */

/* The compact layout of these sizes in which mode `first` is fastest. */
static const tv_layout *compact_with_fastest(tv_ctx *cx, const int64_t *sizes, size_t rank,
                                             size_t first)
{
    int64_t order[MAX_MODES];
    for (size_t i = 0; i < rank; i++)
        order[i] = i == first ? 0 : (int64_t)i + 1;
    return tv_make_ordered_layout(cx, tv_tuple_of_words(cx, sizes, rank),
                                  tv_tuple_of_words(cx, order, rank));
}

static int64_t gcd(tv_ctx *cx, int64_t a, int64_t b)
{
    return tv_int_gcd(cx, tv_int_of(a), tv_int_of(b)).word;
}

/* As many threads as fit along `mode`, so that they coalesce, and the others across it. */
static const tv_layout *threads_along(tv_ctx *cx, const tv_layout *tensor, size_t rank, size_t mode,
                                      int64_t threads, int64_t values)
{
    int64_t sizes[MAX_MODES];
    size_t last = mode;
    sizes[mode] = gcd(cx, threads, (tv_mode_count(cx, tensor, mode) - 1) / values + 1);
    threads /= sizes[mode];
    for (size_t i = 0; i < rank; i++) {
        if (i == mode)
            continue;
        sizes[last = i] = gcd(cx, threads, tv_mode_count(cx, tensor, i));
        threads /= sizes[i];
    }
    sizes[last] *= threads;
    return compact_with_fastest(cx, sizes, rank, mode);
}

static const tv_layout *values_along(tv_ctx *cx, size_t rank, size_t mode, int64_t count)
{
    int64_t sizes[MAX_MODES];
    for (size_t i = 0; i < rank; i++)
        sizes[i] = i == mode ? count : 1;
    return compact_with_fastest(cx, sizes, rank, mode);
}

static const tv_layout *reordered(tv_ctx *cx, const tv_layout *a, size_t rank, size_t first)
{
    int64_t sizes[MAX_MODES];
    for (size_t i = 0; i < rank; i++)
        sizes[i] = i < tv_rank(a) ? tv_mode_count(cx, a, i) : 1;
    return compact_with_fastest(cx, sizes, rank, first);
}

tv_candidates tv_with_other_tilings(tv_ctx *cx, const tv_copy *copy)
{
    tv_candidates out = {0};
    const tv_tiled_copy *tiled = copy->tiled;
    const tv_copy_atom *atom = tiled->atom;
    const tv_layout *tensor = tv_sized_layout(cx, copy);
    tv_tiling given = tiled->given;
    if (!tensor || copy->form != TV_COPY_TILED || atom->compile_error ||
        tv_rank(tiled->layout_tv) != 2 ||
        !(given.threads || (copy->src.layout && copy->dst.layout)))
        return out;
    size_t rank =
        (size_t)tv_min(tv_max((int64_t)tv_tuple_rank(tiled->tiler), 2), (int64_t)tv_rank(tensor));
    int64_t threads = tv_mode_count(cx, tiled->layout_tv, 0);
    int64_t counts[] = {tv_mode_count(cx, tiled->layout_tv, 1), tv_mode_count(cx, atom->ref, 1)};
    if (tv_vector_limit(atom) > atom->bits)
        counts[1] = tv_vector_limit(atom) / atom->bits;
    for (size_t mode = 0; rank <= MAX_MODES && mode < rank; mode++) {
        if (given.threads)
            add_candidate(cx, &out, copy, atom,
                          (tv_tiling){given.threads, reordered(cx, given.values, rank, mode)});
        for (size_t i = 0; i < TV_COUNT(counts); i++) {
            const tv_layout *values = values_along(cx, rank, mode, counts[i]);
            if (given.threads)
                add_candidate(cx, &out, copy, atom, (tv_tiling){given.threads, values});
            add_candidate(
                cx, &out, copy, atom,
                (tv_tiling){threads_along(cx, tensor, rank, mode, threads, counts[i]), values});
        }
    }
    return out;
}

tv_candidates tv_with_larger_mma_tile(tv_ctx *cx, const tv_copy *copy)
{
    tv_candidates out = {0};
    tv_tiling given = copy->tiled->given;
    const tv_tiled_mma *mma = given.mma;
    for (int64_t factor = 2; mma && factor <= 4; factor *= 2) {
        for (size_t k = 0; k < 2; k++) {
            size_t mode = tv_operand_mode(given.operand, k);
            const tv_tuple *tiles[3];
            for (size_t i = 0; i < TV_COUNT(tiles); i++)
                tiles[i] = mma->permutation->items[i]->kind == TV_TUPLE_UNDERSCORE
                               ? tv_tuple_at(cx, tv_mma_tile(cx, mma), i)
                               : mma->permutation->items[i];
            if (!tiles[mode] || tiles[mode]->kind != TV_TUPLE_INT)
                continue;
            tiles[mode] = tv_tuple_of(cx, tv_int_mul(cx, tiles[mode]->value, tv_int_of(factor)));
            given.mma = tv_make_tiled_mma(cx, mma->atom, mma->atoms, tv_tuple_list(cx, tiles, 3));
            add_candidate(cx, &out, copy, copy->tiled->atom, given);
        }
    }
    return out;
}

/* --- Ops --- */

/* Whether the instruction's operands are in the memory spaces of the copy's tensors. */
static bool matches_spaces(tv_instruction instruction, const tv_copy *copy)
{
    tv_signature signature = tv_signature_of(instruction);
    return signature.src.space == tv_tensor_space(&copy->src) &&
           signature.dst.space == tv_tensor_space(&copy->dst);
}

/* The op of this width that is most like the atom's own. Under a guard, none is auto-vectorized. */
static const char *op_of_width(tv_ctx *cx, const tv_target *target, const tv_copy *copy, int bits)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    if (tv_assumes_alignment(atom) && !tv_is_guarded(copy))
        return tv_format(cx, "AutoVectorizingCopyWithAssumedAlignment<%d>", bits);
    const char *type = bits == atom->bits ? atom->type : tv_format(cx, "uint%d_t", bits);
    tv_instruction own = tv_atom_instruction(atom);
    const char *op = own.family && own.family->op_of_width && matches_spaces(own, copy)
                         ? own.family->op_of_width(cx, own, type, bits)
                         : NULL;
    return op ? op : tv_format(cx, "%s<%s>", target->vector_op, type);
}

tv_candidates tv_with_other_ops(tv_ctx *cx, const tv_scope *catalog, const tv_copy *copy)
{
    tv_candidates out = {0};
    const tv_copy_atom *atom = copy->tiled->atom;
    const tv_target *target = tv_atom_target(cx, atom);
    if (!target || (copy->form != TV_COPY_TILED && !tv_assumes_alignment(atom)))
        return out;
    tv_tiling given = copy->tiled->given;
    bool is_collective = given.mma || !tv_int_is(tv_size(cx, atom->thr_id), 1);
    for (const char *const *op = target->collective_ops; is_collective && op && *op; op++) {
        const tv_copy_atom *other = tv_atom_named(cx, catalog, *op, atom);
        if (other && matches_spaces(tv_atom_instruction(other), copy))
            add_candidate(cx, &out, copy, other, given);
    }
    for (int bits = 128; target->vector_op && bits >= 8 && bits >= atom->bits; bits /= 2)
        add_candidate(cx, &out, copy,
                      tv_atom_named(cx, catalog, op_of_width(cx, target, copy, bits), atom), given);
    return out;
}

/* --- Tensors --- */

/* Rounds up to a multiple of `unit` each stride above it, and each unknown stride's divisor. A
 * stride that was past the span of another leaf stays past it, so that no elements overlap. */
static const tv_layout *with_aligned_strides(tv_ctx *cx, const tv_layout *a, tv_int unit)
{
    tv_modes old = tv_leaves(cx, a), new = tv_leaves(cx, a);
    if (old.count > TV_MAX_NESTING)
        return a;
    for (size_t round = 0; round < old.count; round++) {
        for (size_t i = 0; i < old.count; i++) {
            tv_int *stride = &new.at[i].stride;
            bool unknown = tv_int_has(*stride, TV_UNKNOWN_INT);
            if (unknown) {
                tv_int common = tv_int_gcd(cx, unit, tv_int_divisor(cx, *stride));
                *stride = tv_int_mul(cx, *stride, tv_int_div(cx, unit, common));
            }
            if (unknown || tv_int_is(old.at[i].shape, 1) || !tv_int_lt(unit, old.at[i].stride))
                continue;
            for (size_t k = 0; k < old.count; k++)
                if (k != i && tv_int_is_known(old.at[k].stride) && !tv_int_is(old.at[k].shape, 1) &&
                    !tv_int_lt(old.at[i].stride, tv_int_mul(cx, old.at[k].shape, old.at[k].stride)))
                    *stride =
                        tv_int_max(*stride, tv_int_mul(cx, new.at[k].shape, new.at[k].stride));
            *stride = tv_int_round_up(cx, *stride, unit);
        }
    }
    return tv_with_leaves(cx, a, new);
}

const tv_layout *tv_without_overlap(tv_ctx *cx, const tv_layout *a)
{
    if (!a || tv_layout_holds(a, TV_UNKNOWN_INT) || tv_is_injective(cx, a).verdict != TV_REFUTED)
        return a;
    tv_modes m = tv_leaves(cx, a);
    bool *placed = TV_ARRAY(cx, bool, m.count);
    tv_int span = tv_int_of(1);
    for (size_t round = 0; placed && round < m.count; round++) {
        size_t next = m.count;
        for (size_t i = 0; i < m.count; i++)
            if (!placed[i] && (next == m.count || tv_int_lt(m.at[i].stride, m.at[next].stride)))
                next = i;
        placed[next] = true;
        tv_mode *leaf = &m.at[next];
        if (tv_int_is(leaf->shape, 1))
            continue;
        if (!tv_int_lt(tv_int_of(0), leaf->stride)) /* a stride of 0 or less is no pitch */
            return a;
        leaf->stride = tv_int_max(leaf->stride, span);
        span = tv_int_mul(cx, leaf->stride, leaf->shape);
    }
    return tv_with_leaves(cx, a, m);
}

tv_tensor tv_aligned_tensor(tv_ctx *cx, const tv_copy *copy, tv_end end)
{
    tv_tensor t = copy->tensors[end];
    const tv_copy_atom *atom = copy->tiled->atom;
    int64_t bits = tv_operand_bits(cx, atom, end), elements = bits / atom->bits;
    if (!t.layout || !elements || bits > 256 || !tv_is_power_of_two(bits))
        return t;
    t.align = tv_max(t.align, bits / 8);
    t.layout = with_aligned_strides(cx, t.layout, tv_int_of(elements));
    if (!t.layout || !t.layout->outer || !t.layout->outer->swizzle.bits)
        return t;
    tv_outer outer = *t.layout->outer;
    int base = __builtin_ctzll((uint64_t)elements);
    if (outer.swizzle.base < base && tv_swizzle_period(outer.swizzle) < (int64_t)1 << 32)
        outer.swizzle.base = base;
    t.layout = tv_with_outer(cx, t.layout, tv_duplicate(cx, &outer, sizeof outer));
    return t;
}

static const tv_tuple *mode_sizes(tv_ctx *cx, const tv_tensor *t)
{
    return tv_tuple_static(cx, tv_product_each(cx, tv_shape(cx, t->layout)));
}

tv_copy tv_with_edge_guard(tv_ctx *cx, const tv_copy *copy)
{
    tv_copy guarded = *copy;
    guarded.predicate = NULL;
    for (tv_tensor *t = guarded.tensors; t < guarded.tensors + 2; t++) {
        if (!t->coordinates || tv_guarding_extent(t) || tv_lies_in_whole(cx, t))
            continue;
        tv_tensor whole = *t->whole;
        whole.extent = mode_sizes(cx, &whole);
        t->whole = tv_duplicate(cx, &whole, sizeof whole);
    }
    tv_tensor *first = &guarded.tensors[tv_memory_end(copy)];
    if (first->layout && !tv_is_guarded(&guarded))
        first->extent = mode_sizes(cx, first);
    return guarded;
}

/* A nested layout is not cropped, because part of a nested mode may not divide into tiles. */
static const tv_layout *cropped_layout(tv_ctx *cx, const tv_layout *a)
{
    if (!a || a->depth > 1)
        return a;
    tv_modes m = tv_leaves(cx, a);
    for (size_t i = 0; i < m.count; i++)
        if (tv_int_lt(tv_int_of(i < 2 ? CROPPED_SIZE : 2), m.at[i].shape))
            m.at[i].shape = tv_int_of(i < 2 ? CROPPED_SIZE : 2);
    return tv_with_leaves(cx, a, m);
}

tv_copy tv_cropped(tv_ctx *cx, const tv_copy *copy)
{
    tv_copy corner = *copy;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        tv_tensor *t = &corner.tensors[end];
        t->layout = cropped_layout(cx, t->layout);
        if (t->coordinates)
            t->coordinates =
                tv_make_tensor(cx, t->coordinates, cropped_layout(cx, t->coordinates->layout));
        corner.fragments[end] = NULL;
    }
    return corner;
}
