/* Rules that compare what a trait claims with what its op was seen to do. Every witness, from a
 * model to a GPU, is one observation here. Any of them can refute the trait, whatever the others
 * saw, and the strongest that does gives the finding. */
#include "verify/traits/mismatch.h"
#include "verify/traits/sized.h"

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

/* --- Bits that are not written --- */

/* Duplicates in memory are one address, so it is enough that one of them is written. */
static tv_mismatch unwritten_slots(tv_ctx *cx, const tv_trait_comparison *c)
{
    tv_end end = tv_located_end(c->actual);
    const tv_placed_operand *own = &c->actual->operands[end];
    const int32_t *first =
        own->space == TV_REGISTERS ? NULL : c->claimed->operands[end].first_duplicate;
    int32_t slots = tv_slot_count(c->actual, own);
    bool *written = TV_ARRAY(cx, bool, (size_t)slots);
    tv_mismatch left = {.operand = end};
    for (int32_t slot = 0; written && slot < slots; slot++)
        written[first ? first[slot] : slot] |= tv_location(own, slot) != TV_UNWRITTEN;
    for (int32_t slot = 0; written && slot < slots; slot++) {
        if (first && first[slot] != slot)
            continue;
        left.total++;
        if (!written[slot] && left.wrong++ == 0)
            left.slot = slot;
    }
    return left;
}

/* The trait against one witness, with the slots that it never writes as the mismatch. */
static tv_trait_comparison compare_written(tv_check *check, tv_evidence evidence)
{
    const tv_placement *seen = check->seen[evidence].placement;
    if (!seen || tv_addressing_of(seen) == TV_BLOCK_ORIGIN || !tv_placement_has(seen, TV_UNWRITTEN))
        return (tv_trait_comparison){0};
    tv_trait_comparison c = tv_compare_trait(check->cx, check->trait, tv_seen_by(check, evidence));
    c.mismatch = c.claimed ? unwritten_slots(check->cx, &c) : (tv_mismatch){0};
    return c;
}

/* A probe only guesses at an operand's space, but an operand of several registers is in them. */
static bool is_in_registers(const tv_op *op, const tv_placement *t, tv_end end)
{
    if (op->lowered)
        return op->lowered->spaces[end] == TV_REGISTERS;
    return t->operands[end].space <= TV_REGISTERS || op->registers[end].count > 1;
}

/* Whether an op between registers leaves unwritten only bits that the trait keeps where they are.
 * It is then right when its source is its destination. */
static bool is_right_in_place(const tv_op *op, const tv_trait_comparison *c)
{
    const tv_placement *t = c->actual;
    bool right = tv_is_transfer(t) && t->src.bits == t->dst.bits &&
                 op->src.count == op->dst.count && is_in_registers(op, t, TV_SOURCE) &&
                 is_in_registers(op, t, TV_DESTINATION);
    for (int32_t slot = 0; right && slot < tv_dst_slots(t); slot++)
        right = t->dst.locations[slot] != TV_UNWRITTEN || c->claimed->dst.locations[slot] == slot;
    return right;
}

static void refute_unwritten(tv_check *check, const tv_trait_comparison *c)
{
    tv_ctx *cx = check->cx;
    tv_mismatch left = c->mismatch;
    bool of_source = left.operand == TV_SOURCE;
    tv_finding *finding = tv_refute(
        check, tv_get_member(check->trait, tv_operand_member(check->trait, left.operand)).at,
        "%s leaves %" PRId32 " of %" PRId32 " declared bits %s", tv_op_text(cx, check->trait),
        left.wrong, left.total, of_source ? "unstored" : "unwritten");
    finding->severity = is_right_in_place(&check->trait->op, c) ? TV_WARNING : TV_ERROR;
    check->result->of_trait.actual = c->actual;
    tv_witness_unwritten(check, finding, c, left.slot);
    tv_add_number(cx, &finding->witness, "unwritten_bits", left.wrong);
    tv_add_number(cx, &finding->witness, "total_bits", left.total);
}

static bool can_be_compared(const tv_check *check)
{
    tv_evidence best = tv_strongest_witness(check);
    return best != TV_BY_ALGEBRA && tv_is_well_formed(check->trait) &&
           (tv_addressing_of(check->seen[best].placement) != TV_BLOCK_ADDRESS ||
            check->trait->copy.val_id.layout);
}

static void check_unwritten(tv_check *check)
{
    if (!can_be_compared(check) || tv_has_fired(check->result, TV_RULE_WRONG_TRANSFER))
        return;
    for (tv_evidence e = TV_EVIDENCES - 1; e > TV_BY_ALGEBRA; e--) {
        tv_trait_comparison c = compare_written(check, e);
        if (c.mismatch.wrong) {
            refute_unwritten(check, &c);
            return;
        }
    }
}

/* --- Bits that go elsewhere --- */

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
    tv_check_overloads(check);
    if (best == TV_BY_ALGEBRA || !tv_is_well_formed(check->trait))
        return;
    if (!can_be_compared(check)) {
        tv_leave_undecided(check, "the trait has no ValID to place its bits in memory");
        return;
    }
    check_lanes(check);
    tv_finding *finding = NULL;
    tv_evidence agreeing = TV_BY_ALGEBRA, refuting = TV_BY_ALGEBRA;
    for (tv_evidence e = best; e > TV_BY_ALGEBRA; e--) {
        const tv_placement *seen = check->seen[e].placement;
        bool agrees =
            seen && tv_is_sized(check->trait) && tv_agrees_at_any_size(cx, check->trait, seen);
        tv_trait_comparison c =
            tv_compare_trait(cx, check->trait, agrees ? NULL : tv_seen_by(check, e));
        if (!seen || tv_failed(cx))
            continue;
        check->result->evidence[e] = true;
        agrees |= tv_agrees(&c) || tv_is_only_reordered(cx, &c); /* that is register-order's */
        if (agrees && !agreeing)
            agreeing = e;
        if (!agrees && !finding) {
            finding = refute(check, &c);
            refuting = e;
        }
    }
    if (finding && agreeing && !compare_written(check, agreeing).mismatch.wrong)
        tv_note(cx, finding, "%s agrees with the trait, but %s does not", witness_name(agreeing),
                witness_name(refuting));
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
            "lands. How the trait numbers its bits makes no difference. An op that takes "
            "coordinates, as a TMA copy does, must also hand each of its parameters to the right "
            "operand of its instruction.",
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
        .why =
            "Those bits keep what they held. That is a warning where an op between registers "
            "leaves out "
            "just the bits that the trait keeps in place, as CUTLASS's shuffles do, since such an "
            "op is "
            "right when its source is its destination. Anywhere else it is an error. Lanes that an "
            "instruction ignores do not count if they stand under a stride of 0.",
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
