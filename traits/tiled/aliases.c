/* Coverage goes by address, and in three cases an address is not one element:
 *
 * - A stage of a buffer is written once in each round.
 * - Along a mode that both tensors broadcast, every write stores the same element.
 * - Past the edge of a matrix, a row runs on into the addresses of the next row.
 *
 * Each such use of an address gets a version, and moves by that many times the side's span. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"

enum { OUTSIDE = -1 }; /* the version of an element past an edge */

/* Whether the leaf, which steps an index of `a` by `weight`, never changes a's value. */
static bool is_broadcast(tv_ctx *cx, const tv_layout *a, tv_int size, tv_int weight)
{
    size_t warnings = cx->warning_count;
    tv_int span = tv_cosize(cx, tv_composition(cx, a, tv_leaf(cx, size, weight)));
    tv_keep_warnings(cx, warnings);
    return !tv_take_compile_error(cx) && tv_int_is(span, 1);
}

/* index -> version for dst; NULL if every version is 0. */
static const tv_layout *versions_of(tv_ctx *cx, const tv_partition *p)
{
    const tv_layout *src = tv_inner(cx, p->ends[TV_SOURCE].tensor),
                    *dst = tv_inner(cx, p->ends[TV_DESTINATION].tensor);
    bool by_mode = !tv_goes_by_index(&p->of.copy) && tv_rank(src) == tv_rank(dst);
    size_t rank = by_mode ? tv_rank(dst) : 1;
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    tv_int count = tv_int_of(1);
    for (size_t i = 0; modes && i < rank; i++) {
        tv_modes leaves = tv_leaves(cx, by_mode ? tv_mode_at(cx, dst, i) : dst);
        tv_int weight = tv_int_of(1);
        for (size_t k = 0; k < leaves.count; k++) {
            tv_mode *leaf = &leaves.at[k];
            bool is_round = p->of.tiles && i + 1 == rank && k + 1 == leaves.count;
            bool is_shared = tv_int_is(leaf->stride, 0) && !tv_int_is(leaf->shape, 1) &&
                             (is_round || is_broadcast(cx, by_mode ? tv_mode_at(cx, src, i) : src,
                                                       leaf->shape, weight));
            leaf->stride = is_shared ? count : tv_int_of(0);
            count = is_shared ? tv_int_mul(cx, count, leaf->shape) : count;
            weight = tv_int_mul(cx, weight, leaf->shape);
        }
        modes[i] = tv_layout_of(cx, leaves.at, leaves.count);
    }
    return tv_int_is(count, 1) ? NULL : tv_layout_list(cx, modes, rank);
}

static bool is_outside(const tv_side *side, int64_t slot)
{
    int32_t index = side->coordinates[slot];
    return index >= 0 && tv_is_offset(side->offsets[slot]) && !tv_is_offset(side->wanted[index]);
}

static void include(const int64_t *offsets, int64_t count, int64_t *least, int64_t *greatest)
{
    for (int64_t i = 0; i < count; i++) {
        if (tv_is_offset(offsets[i])) {
            *least = tv_min(*least, offsets[i]);
            *greatest = tv_max(*greatest, offsets[i]);
        }
    }
}

/* An element that no access names, as CuTe names none along a broadcast mode, keeps version 0. */
static const tv_side *with_versions(tv_ctx *cx, const tv_side *side, int64_t slots,
                                    const tv_layout *versions)
{
    int64_t elements = side->rows * side->columns, least = 0, greatest = 0;
    include(side->offsets, slots, &least, &greatest);
    include(side->wanted, elements, &least, &greatest);
    int64_t span = greatest - least + 1;
    if (versions && tv_int_bits(tv_int_mul(cx, tv_cosize(cx, versions), tv_int_of(span))) > 61)
        return tv_exceed(cx, "the plan repeats too wide a range of addresses too often");
    const int64_t *version = versions ? tv_tabulate(cx, versions).at : NULL;
    int64_t *offsets = tv_duplicate(cx, side->offsets, (size_t)slots * sizeof *offsets);
    int64_t *wanted = tv_duplicate(cx, side->wanted, (size_t)elements * sizeof *wanted);
    for (int64_t slot = 0; slot < slots && !tv_failed(cx); slot++) {
        int32_t index = side->coordinates[slot];
        if (is_outside(side, slot)) {
            offsets[slot] += OUTSIDE * span;
        } else if (version && index >= 0 && tv_is_offset(offsets[slot])) {
            offsets[slot] += version[index] * span;
            wanted[index] = side->wanted[index] + version[index] * span;
        }
    }
    tv_side distinct = *side;
    distinct.offsets = offsets;
    distinct.wanted = wanted;
    return tv_duplicate(cx, &distinct, sizeof distinct);
}

const tv_side *tv_distinct_side(tv_ctx *cx, const tv_partition *p, const tv_plan *plan, tv_end end)
{
    const tv_side *side = &plan->sides[end];
    if (!side->offsets || tv_failed(cx))
        return NULL;
    const tv_layout *versions = end == TV_DESTINATION ? versions_of(cx, p) : NULL;
    int64_t slots = plan->threads * side->steps * side->width;
    bool overruns = false;
    for (int64_t slot = 0; p->of.copy.tensors[end].whole && slot < slots && !overruns; slot++)
        overruns = is_outside(side, slot);
    return versions || overruns ? with_versions(cx, side, slots, versions) : NULL;
}
