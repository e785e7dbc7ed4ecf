#include "verify/traits/sides.h"

#include "base/arithmetic.h"
#include "traits/waiver.h"
#include "verify/traits/sized.h"

#include <stdlib.h>

#define MAX_IMAGE ((int64_t)1 << 20)

tv_trait_side tv_side_of(const tv_trait *trait, tv_member_id id)
{
    tv_member member = tv_get_member(trait, id);
    return (tv_trait_side){id, tv_member_name(id), member.layout, member.at};
}

tv_sides tv_sides_of(const tv_trait *trait)
{
    tv_sides sides = {0};
    for (tv_member_id id = tv_first_side(trait); id < tv_first_side(trait) + TV_SIDES; id++) {
        tv_trait_side side = tv_side_of(trait, id);
        bool wanted = tv_rank(side.layout) == 2;
        for (size_t i = 0; wanted && id == TV_REF && i < sides.count; i++)
            wanted = !tv_layout_equal(side.layout, sides.at[i].layout);
        if (wanted)
            sides.at[sides.count++] = side;
    }
    return sides;
}

bool tv_is_inherited(const tv_trait *trait, tv_span member)
{
    return member.source && trait->at.source &&
           (member.source != trait->at.source || member.offset < trait->at.offset);
}

bool tv_is_well_formed(const tv_trait *trait)
{
    return trait->kind == TV_COPY_TRAIT && tv_rank(trait->copy.src.layout) == 2 &&
           tv_rank(trait->copy.dst.layout) == 2 && tv_rank(trait->copy.ref.layout) == 2;
}

bool tv_moves_data(const tv_trait *trait)
{
    return tv_is_well_formed(trait) && !tv_is_prefetch(trait->op.instruction);
}

const tv_layout *tv_without_broadcast(tv_ctx *cx, const tv_layout *a)
{
    if (!tv_check_argument(cx, a))
        return NULL;
    return tv_with_outer(cx, tv_filter_zeros(cx, tv_inner(cx, a)), a->outer);
}

tv_int tv_first_step(tv_ctx *cx, const tv_layout *side, size_t mode, bool of_stride_0)
{
    tv_modes leaves = tv_leaves(cx, tv_mode_at(cx, tv_inner(cx, side), mode));
    tv_int index = tv_int_of(1);
    for (size_t i = 0; i < leaves.count; i++) {
        if (!tv_int_is(leaves.at[i].shape, 1) && tv_int_is(leaves.at[i].stride, 0) == of_stride_0)
            return index;
        index = tv_int_mul(cx, index, leaves.at[i].shape);
    }
    return tv_int_of(0);
}

bool tv_mode_broadcasts(tv_ctx *cx, const tv_layout *side, size_t mode)
{
    return !tv_int_is(tv_first_step(cx, side, mode, true), 0);
}

bool tv_mode_is_uniform(tv_ctx *cx, const tv_layout *side, size_t mode)
{
    return tv_int_is(tv_first_step(cx, side, mode, false), 0);
}

static bool is_small(tv_ctx *cx, const tv_layout *a)
{
    return !tv_int_lt(tv_int_of(MAX_IMAGE), tv_size(cx, a)) && tv_int_bits(tv_cosize(cx, a)) <= 60;
}

tv_table tv_image(tv_ctx *cx, const tv_layout *a)
{
    a = tv_without_broadcast(cx, a);
    if (!is_small(cx, a))
        return (tv_table){0};
    tv_table values = tv_tabulate(cx, a);
    if (!values.count)
        return values;
    qsort(values.at, values.count, sizeof *values.at, tv_compare_int64);
    size_t kept = 1;
    for (size_t i = 1; i < values.count; i++)
        if (values.at[i] != values.at[kept - 1])
            values.at[kept++] = values.at[i];
    return (tv_table){values.at, kept};
}

static int by_stride(const void *a, const void *b)
{
    return tv_int_cmp(((const tv_mode *)a)->stride, ((const tv_mode *)b)->stride);
}

/* A layout with the same set of values. Two that are equal have one image, whatever their size. */
static const tv_layout *sorted_by_stride(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, tv_without_broadcast(cx, a));
    if (leaves.count)
        qsort(leaves.at, leaves.count, sizeof *leaves.at, by_stride);
    return tv_with_outer(cx, tv_coalesce(cx, tv_layout_of(cx, leaves.at, leaves.count)), a->outer);
}

static bool is_interval(const tv_layout *a)
{
    return !a->outer && !a->depth && (tv_int_is(a->leaf.stride, 1) || tv_int_is(a->leaf.shape, 1));
}

tv_excess tv_excess_of(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    a = sorted_by_stride(cx, a);
    b = sorted_by_stride(cx, b);
    if (!a || !b || tv_layout_equal(a, b))
        return (tv_excess){true, tv_int_of(0)};
    if (is_interval(a) && is_interval(b))
        return (tv_excess){true,
                           tv_int_max(tv_int_sub(cx, a->leaf.shape, b->leaf.shape), tv_int_of(0)),
                           b->leaf.shape};
    tv_mark mark = tv_ctx_mark(cx);
    tv_table mine = tv_image(cx, a), theirs = tv_image(cx, b);
    int64_t count = 0, least = 0;
    for (size_t i = 0, j = 0; i < mine.count; i++) {
        while (j < theirs.count && theirs.at[j] < mine.at[i])
            j++;
        if ((j == theirs.count || theirs.at[j] != mine.at[i]) && count++ == 0)
            least = mine.at[i];
    }
    tv_ctx_rewind(cx, mark);
    return (tv_excess){mine.count && theirs.count, tv_int_of(count), tv_int_of(least)};
}

tv_finding *tv_witness_layout(tv_check *check, tv_finding *finding, tv_member_id id)
{
    tv_add_text(check->cx, &finding->witness, "layout", tv_member_key(id));
    return finding;
}

const char *tv_witness_slot(tv_check *check, tv_finding *finding, tv_trait_side side, tv_int index,
                            const char *prefix)
{
    tv_ctx *cx = check->cx;
    tv_int threads = tv_thread_count(cx, side.layout);
    tv_int thread = tv_int_rem(cx, index, threads), value = tv_int_div(cx, index, threads);
    tv_add_int(cx, &finding->witness, tv_format(cx, "%sthread", prefix), thread);
    tv_add_int(cx, &finding->witness, tv_format(cx, "%svalue", prefix), value);
    return tv_format(cx, "thread %s %s %s", tv_int_text(cx, thread),
                     check->trait->kind == TV_MMA_TRAIT ? "value" : "bit", tv_int_text(cx, value));
}

int64_t tv_index_naming(tv_ctx *cx, const tv_layout *a, tv_int value)
{
    if (!is_small(cx, a))
        return -1;
    tv_mark mark = tv_ctx_mark(cx);
    tv_table values = tv_tabulate(cx, a);
    size_t index = 0;
    while (index < values.count && !tv_int_is(value, values.at[index]))
        index++;
    tv_ctx_rewind(cx, mark);
    return index < values.count ? (int64_t)index : -1;
}

const char *tv_op_text(tv_ctx *cx, const tv_trait *trait)
{
    return trait->op.instruction.family ? tv_instruction_text(cx, trait->op.instruction) : "the op";
}

tv_evidence tv_strongest_witness(const tv_check *check)
{
    tv_evidence best = TV_BY_ALGEBRA;
    for (tv_evidence e = TV_BY_MODEL; e < TV_EVIDENCES; e++)
        if (check->seen[e].placement)
            best = e;
    return best;
}

const tv_placement *tv_seen_by(const tv_check *check, tv_evidence evidence)
{
    tv_ctx *cx = check->cx;
    const tv_placement *seen = check->seen[evidence].placement;
    const tv_trait *trait = check->trait;
    if (!seen || !tv_is_well_formed(trait))
        return seen;
    tv_int threads = tv_thread_count(cx, trait->copy.src.layout);
    if (!tv_int_eq(threads, tv_thread_count(cx, trait->copy.dst.layout)))
        threads = tv_size(cx, trait->thr_id.layout);
    tv_signature signature = tv_signature_of(trait->op.instruction);
    const tv_placement *repeated =
        tv_is_sized(trait)
            ? tv_sized_for(cx, trait, seen)
            : tv_repeat_transfer(cx, seen, tv_int_word(cx, threads, "the number of threads"));
    tv_placement *placement = repeated ? tv_duplicate(cx, repeated, sizeof *repeated) : NULL;
    for (size_t i = 0; placement && i < seen->operand_count; i++)
        placement->operands[i].space =
            signature.operand_count ? signature.operands[i].space : seen->operands[i].space;
    return placement;
}

bool tv_is_placeholder(tv_ctx *cx, const tv_trait *trait)
{
    const tv_family *family = trait->op.instruction.family;
    return (!family || family->is_assignment || tv_is_sized(trait)) &&
           tv_int_is(tv_size(cx, trait->copy.src.layout), 1) &&
           tv_int_is(tv_size(cx, trait->copy.dst.layout), 1);
}

tv_int tv_register_bits(tv_ctx *cx, tv_registers registers)
{
    return registers.known ? tv_int_mul(cx, tv_int_of(registers.count), tv_int_of(registers.bits))
                           : tv_int_of(0);
}

bool tv_is_conversion(tv_ctx *cx, const tv_trait *trait)
{
    tv_int in = tv_size(cx, trait->copy.src.layout), out = tv_size(cx, trait->copy.dst.layout);
    return tv_int_is(tv_size(cx, trait->thr_id.layout), 1) && !tv_int_eq(in, out) &&
           tv_int_eq(in, tv_register_bits(cx, trait->op.src)) &&
           tv_int_eq(out, tv_register_bits(cx, trait->op.dst));
}

bool tv_is_multicast(tv_ctx *cx, const tv_trait *trait)
{
    return tv_mode_broadcasts(cx, trait->copy.src.layout, 1) &&
           tv_int_eq(tv_size(cx, trait->copy.src.layout), tv_size(cx, trait->copy.dst.layout));
}

bool tv_fills_one_lane_in_32(tv_ctx *cx, const tv_trait *trait, const tv_layout *side)
{
    enum { LANES = 128, QUARTERS = 4, BITS = 256 };
    const tv_layout *val_id = tv_get_layout(trait, TV_VAL_ID);
    tv_span body = trait->op.body;
    if (tv_rank(val_id) != 2 || !tv_mode_is_uniform(cx, side, 0) ||
        (trait->op.basis ? tv_signature_of(trait->op.instruction).src.rows != QUARTERS
                         : body.source && !tv_span_has(body, ".4x256b")))
        return false;
    return tv_int_is(tv_size(cx, tv_mode_at(cx, val_id, 0)), LANES) &&
           tv_int_is(tv_size(cx, tv_mode_at(cx, val_id, 1)), BITS) &&
           tv_layout_equal(tv_coalesce(cx, tv_mode_at(cx, side, 1)),
                           tv_leaf64(cx, (int64_t)QUARTERS * BITS, LANES / QUARTERS));
}
