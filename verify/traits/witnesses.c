/* Rules that compare what a trait claims with what its op was seen to do. Every witness, from a
 * model to a GPU, is one observation here, and the strongest decides. */
#include "verify/traits/mismatch.h"

#include <inttypes.h>

static const char *witness_name(tv_evidence evidence)
{
    static const char *const names[TV_EVIDENCES] = {
        [TV_BY_MODEL] = "the model",
        [TV_BY_EMULATOR] = "the emulator",
        [TV_BY_RECORDING] = "the recording",
        [TV_BY_HARDWARE] = "the GPU",
    };
    return names[evidence];
}

/* A warp-wide instruction takes its lanes in order, and a tiled copy assumes that ThrID does. */
static void check_lanes(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_trait_side thr_id = tv_side_of(check->trait, TV_THR_ID);
    if (tv_signature_of(check->trait->op.instruction).lanes <= 1 ||
        tv_has_fired(check->result, TV_RULE_OVERLAP))
        return;
    const tv_layout *in_order = tv_leaf(cx, tv_size(cx, thr_id.layout), tv_int_of(1));
    tv_answer same = tv_same_function(cx, thr_id.layout, in_order);
    if (same.verdict == TV_UNDECIDED)
        tv_leave_undecided(check, "ThrID: %s", same.why);
    if (same.verdict != TV_REFUTED)
        return;
    tv_int thread = same.index->value, lane = tv_at(cx, thr_id.layout, thread);
    tv_finding *finding = tv_refute_layout(
        check, thr_id, "%s takes a warp's lanes in order, but ThrID puts thread %s in lane %s",
        tv_op_text(cx, check->trait), tv_int_text(cx, thread), tv_int_text(cx, lane));
    tv_add_int(cx, &finding->witness, "thread", thread);
    tv_add_int(cx, &finding->witness, "lane", lane);
}

static tv_finding *refute(tv_check *check, const tv_trait_comparison *c)
{
    tv_finding *finding = tv_refute_comparison(check, c);
    check->result->of_trait.actual = c->actual;
    if (tv_signature_of(check->trait->op.instruction).extrapolated) {
        finding->severity = TV_WARNING;
        tv_note(check->cx, finding,
                "the specification does not list this shape: the model is extrapolated");
    }
    return finding;
}

static void check_wrong_transfer(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_evidence best = tv_strongest_witness(check);
    if (best == TV_BY_ALGEBRA || !tv_is_well_formed(check->trait))
        return;
    if (tv_addressing_in(check->trait->op.instruction) == TV_BLOCK_ADDRESS &&
        !check->trait->copy.val_id.layout) {
        tv_leave_undecided(check, "the trait has no ValID to place its bits in memory");
        return;
    }
    check_lanes(check);
    tv_finding *finding = NULL;
    for (tv_evidence e = best; e > TV_BY_ALGEBRA; e--) {
        tv_trait_comparison c = tv_compare_trait(cx, check->trait, tv_seen_by(check, e));
        if (!c.actual || tv_failed(cx))
            continue;
        check->result->evidence[e] = true;
        bool agrees = tv_agrees(&c) || tv_is_only_reordered(cx, &c); /* that is register-order's */
        if (e == best && !agrees)
            finding = refute(check, &c);
        else if (finding && agrees)
            tv_note(cx, finding, "%s agrees with the trait, but %s does not", witness_name(e),
                    witness_name(best));
        else if (!finding && !agrees)
            tv_leave_undecided(check, "%s agrees with the trait, but %s does not",
                               witness_name(best), witness_name(e));
    }
}

/* Duplicates in memory are one address, so it is enough that one of them is written. */
static tv_mismatch unwritten_slots(tv_ctx *cx, const tv_trait_comparison *c)
{
    const tv_placed_operand *dst = &c->actual->dst;
    const int32_t *first = dst->space == TV_REGISTERS ? NULL : c->claimed->dst.first_duplicate;
    int32_t slots = tv_dst_slots(c->actual);
    bool *written = TV_ARRAY(cx, bool, (size_t)slots);
    tv_mismatch left = {0};
    for (int32_t slot = 0; written && slot < slots; slot++)
        written[first ? first[slot] : slot] |= dst->locations[slot] != TV_UNWRITTEN;
    for (int32_t slot = 0; written && slot < slots; slot++) {
        if (first && first[slot] != slot)
            continue;
        left.total++;
        if (!written[slot] && left.wrong++ == 0)
            left.slot = slot;
    }
    return left;
}

static void check_unwritten(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_evidence best = tv_strongest_witness(check);
    const tv_placement *seen = check->seen[best].placement;
    if (!seen || !tv_is_transfer(seen) || !tv_is_well_formed(check->trait) ||
        tv_has_fired(check->result, TV_RULE_WRONG_TRANSFER) ||
        !tv_placement_has(seen, TV_UNWRITTEN))
        return;
    tv_trait_comparison c = tv_compare_trait(cx, check->trait, tv_seen_by(check, best));
    tv_mismatch left = c.claimed ? unwritten_slots(cx, &c) : (tv_mismatch){0};
    if (!left.wrong)
        return;
    tv_finding *finding = tv_refute(check, check->trait->copy.dst.at,
                                    "%s leaves %" PRId32 " of %" PRId32 " declared bits unwritten",
                                    tv_op_text(cx, check->trait), left.wrong, left.total);
    check->result->of_trait.actual = c.actual;
    tv_witness_unwritten(check, finding, &c, left.slot);
    tv_add_number(cx, &finding->witness, "unwritten_bits", left.wrong);
    tv_add_number(cx, &finding->witness, "total_bits", left.total);
}

const tv_rule tv_transfer_rules[] = {
    {
        .id = TV_RULE_WRONG_TRANSFER,
        .name = "wrong-transfer",
        .compares_with_op = true,
        .summary = "the instruction puts a bit somewhere else than the trait says",
        .why =
            "A trait can be a perfect bijection and still the wrong one. This rule follows every "
            "bit through a model of the instruction, or through a GPU, and compares where it "
            "lands. How the trait numbers its bits makes no difference.",
        .wrong = "Transpose = copy_trait(instruction = \"movmatrix.trans\",\n"
                 "    src = (32,32):(32,1),\n"
                 "    dst = (32,32):(32,1))",
        .right = "Transpose = copy_trait(instruction = \"movmatrix.trans\",\n"
                 "    src = (32,32):(32,1),\n"
                 "    dst = ((4,8),(16,2)):((256,16),(1,128)))",
        .check = {[TV_KIND_COPY] = check_wrong_transfer},
    },
    {
        .id = TV_RULE_UNWRITTEN,
        .name = "unwritten",
        .compares_with_op = true,
        .severity = TV_WARNING,
        .summary = "the op leaves bits that DstLayout declares unwritten",
        .why = "Those bits keep what they held, so the copy is right only if that happens to be "
               "right, as when it runs in place. Lanes that an instruction ignores do not count "
               "if they stand under a stride of 0.",
        .wrong = "Store = copy_trait(instruction = \"stmatrix.x1\",\n"
                 "    src = (32,32):(32,1),\n"
                 "    dst = (32,128):(128,1))",
        .right = "Store = copy_trait(instruction = \"stmatrix.x1\",\n"
                 "    src = (32,32):(32,1),\n"
                 "    dst = ((8,4),128):((128,0),1))",
        .check = {[TV_KIND_COPY] = check_unwritten},
    },
    {0},
};
