/* wrong-fragment: an MMA trait's layouts against where its op finds each element. */
#include "verify/traits/mma.h"

#include <inttypes.h>

typedef struct {
    const tv_observation *seen;
    const int32_t *threads;      /* see tv_claimed_fragments */
    int64_t stray;               /* a thread that ThrID puts in no lane of the op, or -1 */
    int misshapen;               /* an operand whose layout has other sizes than it, or -1 */
    const tv_placement *claimed; /* NULL unless the threads and the sizes are right */
    const tv_placement *actual;  /* in the claim's numbering */
} comparison;

static int64_t lane_of(const tv_observation *seen, int64_t thread)
{
    return seen->lanes ? seen->lanes[thread] : thread;
}

/* ThrID may take the op's lanes in any order, since the layouts can make up for that. */
static void match_lanes(tv_ctx *cx, const tv_layout *thr_id, comparison *c)
{
    int32_t count = c->seen->placement->threads;
    tv_table lanes = tv_tabulate(cx, thr_id);
    int32_t *threads = TV_ARRAY(cx, int32_t, (size_t)count);
    for (int32_t u = 0; threads && u < count && c->stray < 0; u++) {
        int32_t t = lanes.at[u] == lane_of(c->seen, u) ? u : 0;
        while (t < count && lane_of(c->seen, t) != lanes.at[u])
            t++;
        threads[u] = t;
        c->stray = t < count ? -1 : u;
        c->threads = t == u ? c->threads : threads;
    }
}

static int misshapen_operand(tv_ctx *cx, const tv_trait *trait, const tv_observation *seen)
{
    const tv_placement *p = seen->placement;
    for (tv_mma_operand i = 0; i < p->operand_count; i++) {
        const tv_layout *layout = tv_operand_layout(trait, i);
        if (layout && p->operands[i].locations &&
            !tv_has_shape(cx, layout, p->threads, tv_logical_values(seen->signature, p, i)))
            return (int)i;
    }
    return -1;
}

static bool has_threads_of(tv_ctx *cx, const tv_trait *trait, const tv_observation *seen)
{
    return tv_int_is(tv_size(cx, trait->thr_id.layout), seen->placement->threads);
}

static bool is_well_formed(const tv_trait *trait)
{
    bool is = trait->thr_id.layout != NULL;
    for (tv_member_id id = TV_A; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_layout(trait, id);
        is &= layout ? tv_rank(layout) == 2 : tv_is_optional_member(id);
    }
    return is;
}

static comparison compare(tv_ctx *cx, const tv_trait *trait, const tv_observation *seen)
{
    comparison c = {seen, .stray = -1, .misshapen = -1, .actual = seen->placement};
    if (!has_threads_of(cx, trait, seen) || !tv_has_shape_of(cx, trait, seen->signature))
        return c;
    match_lanes(cx, trait->thr_id.layout, &c);
    c.misshapen = misshapen_operand(cx, trait, seen);
    if (c.stray >= 0 || c.misshapen >= 0 || tv_failed(cx))
        return c;
    c.claimed = tv_claimed_fragments(cx, trait, seen->signature, seen->placement, c.threads);
    c.actual = tv_renumber_like(cx, seen->signature, seen->placement, c.claimed);
    return c;
}

const tv_placement *tv_placement_for(tv_ctx *cx, const tv_trait *trait, const tv_observation *seen)
{
    return is_well_formed(trait) ? compare(cx, trait, seen).actual : seen->placement;
}

/* --- Findings --- */

static void refute_lanes(tv_check *check, const comparison *c)
{
    tv_ctx *cx = check->cx;
    tv_trait_side thr_id = tv_side_of(check->trait, TV_THR_ID);
    const char *op = tv_op_text(cx, check->trait);
    int32_t count = c->seen->placement->threads;
    if (c->stray < 0) {
        tv_finding *finding =
            tv_refute_layout(check, thr_id, "%s takes %" PRId32 " thread%s, but ThrID has %s", op,
                             count, tv_plural(count), tv_int_text(cx, tv_size(cx, thr_id.layout)));
        tv_add_number(cx, &finding->witness, "threads", count);
        return;
    }
    tv_int lane = tv_at(cx, thr_id.layout, tv_int_of(c->stray));
    const tv_layout *lanes = tv_lanes_seen(cx, c->seen);
    tv_finding *finding = tv_refute_layout(check, thr_id,
                                           "ThrID puts thread %" PRId64
                                           " in lane %s, which is outside one product of %s",
                                           c->stray, tv_int_text(cx, lane), op);
    tv_add_number(cx, &finding->witness, "thread", c->stray);
    tv_add_int(cx, &finding->witness, "lane", lane);
    if (lanes)
        tv_note(cx, finding, "its lanes are %s", tv_layout_text(cx, lanes));
}

static void refute_sizes(tv_check *check, const comparison *c, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    tv_trait_side side = tv_side_of(check->trait, tv_operand_member(check->trait, i));
    int32_t threads = c->actual->threads;
    int64_t values = tv_logical_values(c->seen->signature, c->actual, i);
    tv_finding *finding = tv_refute_layout(
        check, side, "%s has %" PRId32 " x %" PRId64 " (threads x values) of %s, but %s is %s x %s",
        tv_op_text(cx, check->trait), threads, values, tv_operand_name(i), side.name,
        tv_int_text(cx, tv_thread_count(cx, side.layout)),
        tv_int_text(cx, tv_value_count(cx, side.layout)));
    tv_add_number(cx, &finding->witness, "threads", threads);
    tv_add_number(cx, &finding->witness, "values", values);
}

/* Adds an element to the witness, and returns it in words: "(m 8, k 0)". */
static const char *add_element(tv_ctx *cx, tv_finding *finding, const char *role,
                               const comparison *c, tv_mma_operand i, int64_t location)
{
    if (location < 0) {
        tv_add_text(cx, &finding->witness, role, "nothing");
        return "no single element of the tile";
    }
    const tv_signature *s = c->seen->signature;
    int64_t element = location / c->actual->operands[i].unit, span = tv_span_of(s, i);
    int64_t row = element % s->operands[i].rows, column = element / s->operands[i].rows * span;
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_row", role), row);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_column", role), column);
    return tv_format(cx, "(%c=%" PRId64 ", %c=%" PRId64 "%s)", "mnk"[tv_row_axis(i)], row,
                     "mnk"[tv_column_axis(i)], column,
                     span > 1 ? tv_format(cx, "..%" PRId64, column + span - 1) : "");
}

static void note_causes(tv_check *check, tv_finding *finding, const comparison *c, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    const tv_op *op = &check->trait->op;
    if (c->actual != c->seen->placement)
        tv_note(cx, finding,
                "rows and columns are numbered as the trait's other layouts have them");
    if (c->threads)
        tv_note(cx, finding, "ThrID does not take the lanes in order");
    if (op->passing && op->passing->order[i])
        tv_note(cx, finding, "fma() passes the registers of %s in the order %s", tv_operand_name(i),
                tv_passing_order_text(cx, op, i));
}

static void refute_operand(tv_check *check, const comparison *c, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    tv_trait_side side = tv_side_of(check->trait, tv_operand_member(check->trait, i));
    const tv_placed_operand *actual = &c->actual->operands[i];
    tv_mismatch m = tv_compare_operand(c->claimed, c->actual, i);
    int32_t unit = actual->unit, thread = m.slot / actual->bits, u = 0;
    while (c->threads ? c->threads[u] != thread : u != thread)
        u++;
    int64_t value = (int64_t)(m.slot % actual->bits / unit) * tv_span_of(c->seen->signature, i);
    tv_finding *finding = tv_refute_layout(
        check, side, "%s has %" PRId32 " of %" PRId32 " values of %s somewhere else than %s says",
        tv_op_text(cx, check->trait), m.wrong / unit, m.total / unit, tv_operand_name(i),
        side.name);
    tv_add_number(cx, &finding->witness, "wrong_values", m.wrong / unit);
    tv_add_number(cx, &finding->witness, "total_values", m.total / unit);
    const char *slot =
        tv_witness_slot(check, finding, side, tv_int_of(u + value * c->actual->threads), "");
    const char *is = add_element(cx, finding, "actual", c, i, tv_location(actual, m.slot));
    tv_note(
        cx, finding, "%s is %s, but the trait says %s", slot, is,
        add_element(cx, finding, "claimed", c, i, tv_location(&c->claimed->operands[i], m.slot)));
    note_causes(check, finding, c, i);
}

/* No layout can make up for a value that the op does not use. */
static bool refute_unused(tv_check *check, const tv_placement *p, tv_mma_operand i)
{
    const tv_placed_operand *o = &p->operands[i];
    int32_t count = o->locations && i <= TV_OPERAND_D ? tv_slot_count(p, o) / o->unit : 0, k = 0;
    while (k < count && o->locations[k] != TV_UNWRITTEN)
        k++;
    if (k == count)
        return false;
    int32_t thread = k * o->unit / o->bits, value = k * o->unit % o->bits / o->unit;
    tv_finding *finding =
        tv_refute(check, check->trait->op.body, "fma() never %s value %" PRId32 " of %s",
                  i == TV_OPERAND_D ? "writes" : "uses", value, tv_operand_name(i));
    tv_add_number(check->cx, &finding->witness, "thread", thread);
    tv_add_number(check->cx, &finding->witness, "value", value);
    return true;
}

static void check_operands(tv_check *check, const comparison *c, bool may_ignore)
{
    size_t before_c = 0;
    for (tv_mma_operand i = 0; i < c->actual->operand_count; i++) {
        if (i == TV_OPERAND_C)
            before_c = check->result->findings.count;
        if (i == TV_OPERAND_D && check->result->findings.count > before_c)
            continue;
        if (i <= TV_OPERAND_C)
            tv_check_operand_in_memory(check, c->seen->signature, i);
        if (!(may_ignore && refute_unused(check, c->actual, i)) &&
            !tv_operand_agrees(c->claimed, c->actual, i))
            refute_operand(check, c, i);
    }
}

/* Whether the trait could be compared with what the witness saw. Where it could not, this or an
 * earlier rule has said why. */
static bool check_witness(tv_check *check, tv_evidence e)
{
    const tv_observation *seen = tv_mma_seen_by(check, e);
    bool explained = tv_has_error(check->result);
    size_t before = check->result->findings.count;
    comparison c = compare(check->cx, check->trait, seen);
    if (tv_failed(check->cx))
        return false;
    if (c.claimed)
        check_operands(check, &c, check->trait->op.passing != NULL);
    else if (c.stray >= 0 || (!has_threads_of(check->cx, check->trait, seen) &&
                              !tv_has_fired(check->result, TV_RULE_THREAD_COUNT)))
        refute_lanes(check, &c);
    else if (c.misshapen >= 0 && !explained)
        refute_sizes(check, &c, (tv_mma_operand)c.misshapen);
    bool refuted = false;
    for (size_t k = before; k < check->result->findings.count; k++)
        refuted |= check->result->findings.at[k]->severity == TV_ERROR;
    if (refuted || !c.claimed)
        check->result->of_trait.actual = c.actual;
    else if (e == TV_BY_MODEL && c.actual != seen->placement)
        check->result->unchecked = "it numbers M, N or K otherwise than the specification, which "
                                   "keeps the product but changes the copies that can feed it";
    check->result->evidence[e] |= refuted || c.claimed;
    return c.claimed && !refuted;
}

/* Any witness can refute, so that more evidence never weakens a refutation. */
void tv_check_fragments(tv_check *check)
{
    const tv_trait *trait = check->trait;
    if (!is_well_formed(trait) ||
        tv_is_injective(check->cx, trait->thr_id.layout).verdict != TV_HOLDS)
        return;
    tv_evidence agreed = TV_BY_ALGEBRA;
    for (tv_evidence e = TV_EVIDENCES - 1; e > TV_BY_ALGEBRA; e--) {
        if (!tv_mma_seen_by(check, e))
            continue;
        if (check_witness(check, e)) {
            agreed = agreed ? agreed : e;
            continue;
        }
        if (agreed && tv_has_fired(check->result, TV_RULE_WRONG_FRAGMENT))
            tv_note(check->cx, check->result->findings.at[check->result->findings.count - 1],
                    "the %s evidence agrees with the trait, but the %s evidence does not",
                    tv_evidence_name(agreed), tv_evidence_name(e));
        return;
    }
    if (!agreed || !trait->op.passing || !trait->op.passing->in_place)
        return;
    tv_finding *finding = tv_refute(check, trait->op.body, "fma() adds to D, and never reads C");
    finding->severity = TV_WARNING;
    tv_note(check->cx, finding, "the product is right only where C and D are one tensor");
}
