/* Rules that compare what a trait claims with what its op was seen to do. Every witness, from a
 * model to a GPU, is one observation here, and the strongest decides. */
#include "verify/traits/sides.h"
#include "verify/traits/tcgen05.h"
#include "verify/xe/xe.h"

#include <inttypes.h>

enum { WIDEST_ELEMENT = 32 };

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

static const char *op_name(const tv_check *check)
{
    tv_instruction instruction = check->trait->op.instruction;
    return instruction.kind ? tv_instruction_text(check->cx, instruction) : "the op";
}

static bool has_shape(tv_ctx *cx, const tv_layout *side, int32_t threads, int32_t bits)
{
    return tv_int_is(tv_thread_count(cx, side), threads) &&
           tv_int_is(tv_value_count(cx, side), bits);
}

static bool is_like(const tv_check *check, const tv_transfer *seen)
{
    return has_shape(check->cx, check->trait->src.layout, seen->threads, seen->src_bits) &&
           has_shape(check->cx, check->trait->dst.layout, seen->threads, seen->dst_bits);
}

/* The trait's claim, or NULL if its threads or bits are not as many as those seen. */
static const tv_claim *claim_like(const tv_check *check, const tv_transfer *seen)
{
    const tv_layout *src = check->trait->src.layout, *dst = check->trait->dst.layout;
    return seen && is_like(check, seen) ? tv_claim_of(check->cx, src, dst) : NULL;
}

/* Some of the destination's slots, out of all that take part. */
typedef struct {
    int32_t count, total, first;
} tally;

static tally misplaced(const tv_claim *claim, const tv_transfer *seen)
{
    tally wrong = {0};
    for (int32_t slot = 0; slot < tv_dst_slots(seen); slot++) {
        int32_t source = seen->source[slot];
        if (source == TV_UNWRITTEN || source == TV_UNDEFINED)
            continue;
        wrong.total++;
        if ((source < 0 || claim->src_twin[source] != claim->transfer->source[slot]) &&
            wrong.count++ == 0)
            wrong.first = slot;
    }
    return wrong;
}

static bool moves_whole_units(const tv_transfer *t, int32_t unit)
{
    if (t->src_bits % unit || t->dst_bits % unit)
        return false;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++) {
        int32_t lead = t->source[slot - slot % unit];
        if (t->source[slot] != (lead < 0 ? lead : lead - lead % unit + slot % unit))
            return false;
    }
    return true;
}

/* The widest element, in bits, that both transfers keep whole. */
static int32_t element_bits(const tv_check *check, const tv_claim *claim, const tv_transfer *seen)
{
    int32_t own = check->trait->op.instruction.element_bits, unit = WIDEST_ELEMENT;
    while (unit > 1 && ((own && unit > own) || !moves_whole_units(seen, unit) ||
                        !moves_whole_units(claim->transfer, unit)))
        unit /= 2;
    return unit;
}

/* Adds a slot to the witness, and returns it in words. */
static const char *witness_slot(tv_ctx *cx, tv_finding *finding, const char *role, int32_t slot,
                                int32_t bits, int32_t unit)
{
    if (slot < 0) {
        const char *what = slot == TV_UNWRITTEN  ? "nothing"
                           : slot == TV_COMPUTED ? "a computed value"
                                                 : "a constant";
        tv_add_text(cx, &finding->witness, role, what);
        return what;
    }
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_thread", role), slot / bits);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_value", role), slot % bits / unit);
    return tv_format(cx, "thread %" PRId32 " %s %" PRId32, slot / bits,
                     unit > 1 ? "element" : "bit", slot % bits / unit);
}

static const char *unit_text(tv_ctx *cx, tv_finding *finding, int32_t unit)
{
    tv_add_number(cx, &finding->witness, "element_bits", unit);
    return unit > 1 ? tv_format(cx, " (%" PRId32 "-bit elements)", unit) : "";
}

tv_finding *tv_refute_misplaced(tv_check *check, tv_span at, int32_t wrong, int32_t total)
{
    tv_finding *finding = tv_refute(
        check, at, "%s puts %" PRId32 " of %" PRId32 " bits somewhere else than the trait says",
        op_name(check), wrong, total);
    tv_add_number(check->cx, &finding->witness, "wrong_bits", wrong);
    tv_add_number(check->cx, &finding->witness, "total_bits", total);
    return finding;
}

static tv_finding *refute_placement(tv_check *check, const tv_claim *claim, const tv_transfer *seen,
                                    tally wrong)
{
    tv_ctx *cx = check->cx;
    tv_finding *finding =
        tv_refute_misplaced(check, check->trait->dst.at, wrong.count, wrong.total);
    int32_t unit = element_bits(check, claim, seen), slot = wrong.first;
    const char *to = witness_slot(cx, finding, "dst", slot, seen->dst_bits, unit);
    const char *actual =
        witness_slot(cx, finding, "actual", seen->source[slot], seen->src_bits, unit);
    const char *claimed =
        witness_slot(cx, finding, "claimed", claim->transfer->source[slot], seen->src_bits, unit);
    tv_note(cx, finding, "%s receives %s, but the trait says %s%s", to, actual, claimed,
            unit_text(cx, finding, unit));
    return finding;
}

static tv_finding *refute_shape(tv_check *check, const tv_transfer *seen)
{
    tv_ctx *cx = check->cx;
    bool reads = !has_shape(cx, check->trait->src.layout, seen->threads, seen->src_bits);
    tv_trait_side side = tv_side_of(check->trait, reads ? TV_SRC : TV_DST);
    int32_t bits = reads ? seen->src_bits : seen->dst_bits;
    tv_finding *finding = tv_refute(
        check, side.at, "%s %s %" PRId32 " x %" PRId32 " (threads x bits), but %s is %s x %s",
        op_name(check), reads ? "reads" : "writes", seen->threads, bits, side.name,
        tv_int_text(cx, tv_thread_count(cx, side.layout)),
        tv_int_text(cx, tv_value_count(cx, side.layout)));
    tv_add_text(cx, &finding->witness, "layout", tv_member_key(side.id));
    tv_add_number(cx, &finding->witness, "threads", seen->threads);
    tv_add_number(cx, &finding->witness, "bits", bits);
    return finding;
}

void tv_check_lanes(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_member thr_id = check->trait->thr_id;
    if (check->trait->op.instruction.lanes <= 1 || tv_has_fired(check->result, "overlap"))
        return;
    const tv_layout *in_order = tv_leaf(cx, tv_size(cx, thr_id.layout), tv_int_of(1));
    tv_answer same = tv_same_function(cx, thr_id.layout, in_order);
    if (same.verdict == TV_UNDECIDED)
        tv_leave_undecided(check, "ThrID: %s", same.why);
    if (same.verdict != TV_REFUTED)
        return;
    tv_int thread = same.index->value, lane = tv_at(cx, thr_id.layout, thread);
    tv_finding *finding = tv_refute(
        check, thr_id.at, "%s takes a warp's lanes in order, but ThrID puts thread %s in lane %s",
        op_name(check), tv_int_text(cx, thread), tv_int_text(cx, lane));
    tv_add_text(cx, &finding->witness, "layout", tv_member_key(TV_THR_ID));
    tv_add_int(cx, &finding->witness, "thread", thread);
    tv_add_int(cx, &finding->witness, "lane", lane);
}

static void check_tcgen05(tv_check *check)
{
    const tv_trait *trait = check->trait;
    tv_instruction i = trait->op.instruction;
    if (!tv_is_well_formed(trait) || tv_instruction_flaw(check->cx, i))
        return;
    if (!trait->val_id.layout) {
        tv_leave_undecided(check, "the trait has no ValID to place its bits in tensor memory");
        return;
    }
    check->result->evidence[TV_BY_MODEL] = true;
    tv_check_lanes(check);
    tv_transfer sizes = {i.lanes, tv_instruction_src_bits(i), tv_instruction_dst_bits(i)};
    if (is_like(check, &sizes))
        tv_check_places(check);
    else
        refute_shape(check, &sizes);
}

static void check_wrong_transfer(tv_check *check)
{
    if (tv_is_tcgen05(check->trait->op.instruction)) {
        check_tcgen05(check);
        return;
    }
    tv_evidence best = tv_strongest_witness(check);
    if (best == TV_BY_ALGEBRA || !tv_is_well_formed(check->trait))
        return;
    tv_check_lanes(check);
    tv_finding *finding = NULL;
    for (tv_evidence e = best; e > TV_BY_ALGEBRA; e--) {
        if (!check->seen[e].transfer)
            continue;
        const tv_transfer *seen = tv_seen_by(check, e);
        const tv_claim *claim = claim_like(check, seen);
        if (!seen || tv_failed(check->cx))
            return;
        check->result->evidence[e] = true;
        tally wrong = claim ? misplaced(claim, seen) : (tally){0};
        bool agrees = claim && !wrong.count;
        if (e == best && !agrees) {
            finding =
                claim ? refute_placement(check, claim, seen, wrong) : refute_shape(check, seen);
            check->result->refuted_by = seen;
        } else if (finding && agrees) {
            tv_note(check->cx, finding, "%s agrees with the trait, but %s does not",
                    witness_name(e), witness_name(best));
        } else if (!finding && !agrees) {
            tv_leave_undecided(check, "%s agrees with the trait, but %s does not",
                               witness_name(best), witness_name(e));
        }
    }
}

/* Twins in memory are one address, so it is enough that one of them is written. */
static tally left_unwritten(const tv_check *check, const tv_claim *claim, const tv_transfer *seen)
{
    bool shared = check->trait->op.instruction.to != TV_REGISTERS;
    bool *written = TV_ARRAY(check->cx, bool, (size_t)tv_dst_slots(seen));
    tally left = {0};
    for (int32_t slot = 0; written && slot < tv_dst_slots(seen); slot++)
        written[shared ? claim->dst_twin[slot] : slot] |= seen->source[slot] != TV_UNWRITTEN;
    for (int32_t slot = 0; written && slot < tv_dst_slots(seen); slot++) {
        if (shared && claim->dst_twin[slot] != slot)
            continue;
        left.total++;
        if (!written[slot] && left.count++ == 0)
            left.first = slot;
    }
    return left;
}

static bool writes_every_slot(const tv_transfer *seen)
{
    for (int32_t slot = 0; slot < tv_dst_slots(seen); slot++)
        if (seen->source[slot] == TV_UNWRITTEN)
            return false;
    return true;
}

static void check_unwritten(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_evidence best = tv_strongest_witness(check);
    if (best == TV_BY_ALGEBRA || !tv_is_well_formed(check->trait) ||
        tv_has_fired(check->result, "wrong-transfer") ||
        writes_every_slot(check->seen[best].transfer))
        return;
    const tv_transfer *seen = tv_seen_by(check, best);
    const tv_claim *claim = claim_like(check, seen);
    tally left = claim ? left_unwritten(check, claim, seen) : (tally){0};
    if (!left.count)
        return;
    tv_finding *finding = tv_refute(check, check->trait->dst.at,
                                    "%s leaves %" PRId32 " of %" PRId32 " declared bits unwritten",
                                    op_name(check), left.count, left.total);
    check->result->refuted_by = seen;
    int32_t unit = element_bits(check, claim, seen);
    const char *slot = witness_slot(cx, finding, "dst", left.first, seen->dst_bits, unit);
    tv_note(cx, finding, "%s keeps what it held%s", slot, unit_text(cx, finding, unit));
    tv_add_number(cx, &finding->witness, "unwritten_bits", left.count);
    tv_add_number(cx, &finding->witness, "total_bits", left.total);
}

const tv_rule tv_transfer_rules[] = {
    {
        .name = "wrong-transfer",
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
        .check_xe = tv_check_xe_transfer,
    },
    {
        .name = "unwritten",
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
