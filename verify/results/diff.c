#include "verify/results/diff.h"

#include "base/map.h"
#include "reader/op_source.h"
#include "sim/models/model.h"
#include "verify/probe/lowered.h"
#include "verify/results/mma_change.h"
#include "verify/traits/blocks.h"

const char *tv_change_name(tv_change_kind kind)
{
    static const char *const names[TV_CHANGE_KINDS] = {"unchanged",  "skipped", "respelled",
                                                       "renumbered", "added",   "undecided",
                                                       "removed",    "changed"};
    return names[kind];
}

static void note(tv_ctx *cx, tv_change *change, tv_change_kind kind, const char *text)
{
    if (kind > change->kind)
        change->kind = kind;
    TV_PUSH(cx, &change->notes, text);
}

static const char *layout_or_none(tv_ctx *cx, const tv_layout *a)
{
    return a ? tv_layout_text(cx, a) : "none";
}

/* Where two layouts of equal size differ. */
static const char *difference(tv_ctx *cx, const tv_layout *a, const tv_layout *b, tv_int index,
                              bool by_thread)
{
    tv_int threads = by_thread ? tv_thread_count(cx, a) : tv_int_of(1);
    const char *place = by_thread ? tv_format(cx, "thread %s value %s",
                                              tv_int_text(cx, tv_int_rem(cx, index, threads)),
                                              tv_int_text(cx, tv_int_div(cx, index, threads)))
                                  : tv_format(cx, "index %s", tv_int_text(cx, index));
    return tv_format(cx, "; %s mapped to %s, and now maps to %s", place,
                     tv_int_text(cx, tv_at(cx, a, index)), tv_int_text(cx, tv_at(cx, b, index)));
}

static void compare_member(tv_ctx *cx, tv_change *change, tv_member_id id)
{
    const tv_layout *a = tv_get_layout(tv_result_trait(change->before), id);
    const tv_layout *b = tv_get_layout(tv_result_trait(change->after), id);
    if (a && b ? tv_layout_equal(a, b) : a == b)
        return;
    const char *text = tv_format(cx, "%s: %s -> %s", tv_member_name(id), layout_or_none(cx, a),
                                 layout_or_none(cx, b));
    bool by_thread = id != TV_THR_ID && id != TV_VAL_ID;
    if (!a || !b || !tv_int_eq(tv_size(cx, a), tv_size(cx, b)) ||
        (by_thread && (tv_rank(a) != tv_rank(b) ||
                       !tv_int_eq(tv_thread_count(cx, a), tv_thread_count(cx, b))))) {
        note(cx, change, TV_CHANGED, text);
        return;
    }
    tv_answer same = tv_same_function(cx, a, b);
    if (same.verdict == TV_REFUTED)
        note(cx, change, TV_CHANGED,
             tv_format(cx, "%s%s", text, difference(cx, a, b, same.index->value, by_thread)));
    else
        note(cx, change, same.verdict == TV_HOLDS ? TV_RESPELLED : TV_NOT_COMPARED, text);
}

static bool is_dense(tv_ctx *cx, const tv_layout *a)
{
    return tv_covers(cx, a, tv_tuple_of(cx, tv_cosize(cx, a))).verdict == TV_HOLDS;
}

/* Whether each pair of layouts claims the same transfer in both versions. That is enough only where
 * bit numbers are arbitrary, which they are not with holes, a ValID or a 2D block. */
static bool is_renumbering(tv_ctx *cx, const tv_trait *a, const tv_trait *b)
{
    if (a->kind == TV_MMA_TRAIT)
        return tv_give_one_product(cx, a, b);
    if (a->copy.val_id.layout || b->copy.val_id.layout || tv_is_block_trait(a) ||
        tv_is_block_trait(b) || tv_failed(cx))
        return false;
    tv_mark mark = tv_ctx_mark(cx);
    bool same = tv_same_function(cx, a->thr_id.layout, b->thr_id.layout).verdict == TV_HOLDS &&
                is_dense(cx, a->copy.ref.layout) && is_dense(cx, b->copy.ref.layout);
    for (tv_member_id from = TV_SRC; same && from <= TV_REF; from++) {
        tv_member_id to = from == TV_REF ? TV_SRC : from + 1;
        same = tv_placement_equal(
            tv_claimed_transfer(cx, tv_get_layout(a, from), tv_get_layout(a, to)),
            tv_claimed_transfer(cx, tv_get_layout(b, from), tv_get_layout(b, to)));
    }
    tv_ctx_rewind(cx, mark);
    tv_take_error(cx); /* a change that is not proved to be a renumbering stays a change */
    return same;
}

static void compare_texts(tv_ctx *cx, tv_change *change, const char *what, const char *a,
                          const char *b)
{
    if (!tv_equal(a, b))
        note(cx, change, TV_CHANGED, tv_format(cx, "%s: %s -> %s", what, a, b));
}

/* A width of 0 is one that is not known. */
static void compare_bits(tv_ctx *cx, tv_change *change, const char *what, tv_int a, tv_int b)
{
    if (!tv_int_is(a, 0) && !tv_int_is(b, 0))
        compare_texts(cx, change, tv_format(cx, "bits of %s", what), tv_int_text(cx, a),
                      tv_int_text(cx, b));
}

static void compare_mmas(tv_ctx *cx, tv_change *change, const tv_trait *a, const tv_trait *b)
{
    tv_facts before = tv_mma_facts(cx, a), after = tv_mma_facts(cx, b);
    for (size_t i = 0; i < before.count && i < after.count; i++)
        if (before.at[i].text && after.at[i].text)
            compare_texts(cx, change, before.at[i].name, before.at[i].text, after.at[i].text);
}

/* What a copy() does, over whole warps; NULL if that is not known. */
static const tv_placement *placement_of_op(tv_ctx *cx, const tv_trait *trait)
{
    const tv_op *op = &trait->op;
    const tv_placement *p =
        op->lowered ? tv_observe_lowered(cx, trait).placement
        : op->basis && op->kind == TV_COPY_TRAIT && !tv_instruction_error(cx, op->instruction)
            ? tv_model_placement(cx, op->instruction)
            : NULL;
    return p && !tv_placement_has(p, TV_COMPUTED)
               ? tv_repeat_transfer(cx, p, tv_threads_to_launch(cx, trait))
               : NULL;
}

/* Says where two placements differ, or gives NULL. */
static const char *placement_difference(tv_ctx *cx, const tv_placement *a, const tv_placement *b)
{
    tv_end end = tv_located_end(a);
    if (a->threads != b->threads || end != tv_located_end(b) ||
        tv_addressing_of(a) != tv_addressing_of(b) || a->src.bits != b->src.bits ||
        a->dst.bits != b->dst.bits)
        return "the op has other operands or threads";
    const tv_placed_operand *x = &a->operands[end], *y = &b->operands[end];
    for (int32_t slot = 0; slot < tv_slot_count(a, x); slot++)
        if (tv_location(x, slot) != tv_location(y, slot))
            return tv_format(cx, "the op does something else with bit %d of thread %d's %s",
                             slot % x->bits, slot / x->bits,
                             end == TV_SOURCE ? "source" : "destination");
    return NULL;
}

/* For ops that are not both one instruction: by what they do, or else by their text. */
static void compare_ops(tv_ctx *cx, tv_change *change, tv_reader *const readers[2])
{
    const tv_trait *a = tv_result_trait(change->before), *b = tv_result_trait(change->after);
    const tv_placement *before = placement_of_op(cx, a),
                       *after = before ? placement_of_op(cx, b) : NULL;
    const char *difference = after ? placement_difference(cx, before, after) : NULL;
    if (difference)
        note(cx, change, TV_CHANGED, difference);
    if (after || !a->op.cxx_name || !b->op.cxx_name || tv_failed(cx) ||
        tv_op_source_hash(readers[0], &a->op) == tv_op_source_hash(readers[1], &b->op))
        return;
    const char *why = b->op.why ? b->op.why : a->op.why;
    note(cx, change, TV_NOT_COMPARED,
         tv_format(cx, "the op's source has changed, and what it does is not known: %s",
                   why ? why : "it has no model"));
}

static const char *operands_text(const tv_op *op)
{
    return tv_wrong_operand_of(op) ? tv_wrong_operand_of(op)->message : "in order";
}

static void compare(tv_ctx *cx, tv_change *change, tv_reader *const readers[2])
{
    const tv_trait *a = tv_result_trait(change->before), *b = tv_result_trait(change->after);
    if (a->state == TV_TRAIT_SKIPPED && b->state == TV_TRAIT_SKIPPED) {
        note(cx, change, TV_BOTH_SKIPPED, b->reason);
        return;
    }
    if (a->state != TV_TRAIT_READ || b->state != TV_TRAIT_READ) {
        bool old = a->state != TV_TRAIT_READ;
        note(cx, change, TV_NOT_COMPARED,
             tv_format(cx, "the %s version: %s", old ? "old" : "new", old ? a->reason : b->reason));
        return;
    }
    for (tv_member_id id = 0; id < TV_MEMBERS; id++)
        compare_member(cx, change, id);
    if (change->kind == TV_CHANGED && is_renumbering(cx, a, b))
        change->kind = TV_RENUMBERED;
    if (tv_shape_mnk(a) && tv_shape_mnk(b))
        compare_texts(cx, change, "Shape_MNK", tv_tuple_text(cx, a->mma.shape_mnk),
                      tv_tuple_text(cx, b->mma.shape_mnk));
    if (a->op.instruction.family && b->op.instruction.family)
        compare_texts(cx, change, "instruction", tv_instruction_text(cx, a->op.instruction),
                      tv_instruction_text(cx, b->op.instruction));
    if (!a->op.basis || !b->op.basis)
        compare_ops(cx, change, readers);
    if (a->op.overloads && b->op.overloads)
        compare_texts(cx, change, "operands", operands_text(&a->op), operands_text(&b->op));
    if (!a->op.invalid != !b->op.invalid)
        note(cx, change, TV_CHANGED,
             tv_format(cx, "the op %s", b->op.invalid ? "no longer assembles" : "now assembles"));
    if (a->kind == TV_MMA_TRAIT) {
        compare_mmas(cx, change, a, b);
    } else {
        compare_bits(cx, change, "SRegisters", tv_register_bits(cx, a->op.src),
                     tv_register_bits(cx, b->op.src));
        compare_bits(cx, change, "DRegisters", tv_register_bits(cx, a->op.dst),
                     tv_register_bits(cx, b->op.dst));
    }
    if (tv_failed(cx))
        note(cx, change, TV_NOT_COMPARED, tv_take_error(cx).message);
}

/* A list of the old traits of one name that are not yet paired with a new trait, in order. */
typedef struct candidate {
    const tv_result *result; /* NULL once it is paired */
    struct candidate *next;
} candidate;

static const char *key_of(tv_ctx *cx, const tv_result *result)
{
    return tv_format(cx, "%s %s", tv_kind_name(result->kind), tv_result_title(cx, result));
}

tv_diff tv_diff_reports(tv_ctx *cx, tv_source_version old_version, tv_source_version new_version)
{
    const tv_report *before = old_version.report, *after = new_version.report;
    tv_diff diff = {0};
    tv_map by_name = {0};
    candidate *old = TV_ARRAY(cx, candidate, before->results.count);
    for (size_t i = before->results.count; old && i-- > 0;) {
        if (!tv_result_trait(before->results.at[i]))
            continue;
        const char *key = key_of(cx, before->results.at[i]);
        old[i] = (candidate){before->results.at[i], tv_map_get(&by_name, key, strlen(key))};
        tv_map_put(cx, &by_name, key, strlen(key), &old[i]);
    }
    for (size_t i = 0; i < after->results.count && !tv_failed(cx); i++) {
        tv_change change = {.kind = TV_ADDED, .after = after->results.at[i]};
        if (!tv_result_trait(change.after))
            continue;
        const char *key = key_of(cx, change.after);
        candidate *match = tv_map_get(&by_name, key, strlen(key));
        if (match) {
            change = (tv_change){TV_UNCHANGED, match->result, change.after};
            match->result = NULL;
            tv_map_put(cx, &by_name, key, strlen(key), match->next);
            tv_reset_steps(cx);
            compare(cx, &change, (tv_reader *[]){old_version.reader, new_version.reader});
        }
        TV_PUSH(cx, &diff.changes, change);
    }
    for (size_t i = 0; old && i < before->results.count; i++)
        if (old[i].result)
            TV_PUSH(cx, &diff.changes, (tv_change){TV_REMOVED, old[i].result});
    for (size_t i = 0; i < diff.changes.count; i++)
        diff.counts[diff.changes.at[i].kind]++;
    return diff;
}
