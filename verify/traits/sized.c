#include "verify/traits/sized.h"

#include "base/arithmetic.h"

static int64_t at_most(tv_int n, int64_t most)
{
    return tv_int_fits(n) ? tv_min(n.word, most) : most;
}

const tv_placement *tv_sized_for(tv_ctx *cx, const tv_trait *trait, const tv_placement *seen)
{
    tv_signature s = tv_signature_of(trait->op.instruction);
    const tv_layout *dst = trait->copy.dst.layout;
    int64_t threads = at_most(tv_thread_count(cx, dst), s.lanes), period = seen->dst.bits;
    int64_t bits = tv_round_up(at_most(tv_value_count(cx, dst), s.most_bits), s.src.bits);
    if (!tv_keeps_order(seen))
        bits = tv_round_up(bits, period);
    tv_placement *t = tv_transfer_new(cx, threads, bits, bits);
    for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++) {
        int64_t from = seen->dst.locations[slot % period];
        t->dst.locations[slot] = from < 0 ? from : from + slot - slot % period;
    }
    return t;
}

bool tv_agrees_at_any_size(tv_ctx *cx, const tv_trait *trait, const tv_placement *seen)
{
    tv_signature s = tv_signature_of(trait->op.instruction);
    const tv_layout *dst = trait->copy.dst.layout;
    return tv_layout_equal(trait->copy.src.layout, dst) && tv_keeps_order(seen) &&
           !tv_int_lt(tv_int_of(s.lanes), tv_thread_count(cx, dst)) &&
           tv_takes_bits(&s, tv_value_count(cx, dst));
}

void tv_note_sizes(const tv_check *check, tv_finding *finding)
{
    tv_ctx *cx = check->cx;
    tv_signature s = tv_signature_of(check->trait->op.instruction);
    tv_note(cx, finding, "one thread%s issues it, for %s%d bytes%s",
            s.lanes > 1 ? " of each CTA" : "", s.most_bits > s.src.bits ? "a multiple of " : "",
            s.src.bits / 8,
            s.most_bits > s.src.bits ? tv_format(cx, " up to %d", s.most_bits / 8) : "");
}

void tv_check_overloads(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_wrong_operand *wrong = tv_wrong_operand_of(&check->trait->op);
    if (!wrong)
        return;
    tv_finding *finding = tv_refute(check, wrong->at, "%s", wrong->message);
    tv_add_text(cx, &finding->witness, "operand", wrong->operand);
    tv_add_text(cx, &finding->witness, "actual", wrong->actual ? wrong->actual : "nothing");
    tv_add_text(cx, &finding->witness, "expected", wrong->expected ? wrong->expected : "nothing");
    check->result->evidence[TV_BY_MODEL] = true;
}
