/* The register side of an Xe trait against the model, and from it. */
#include "algebra/fit.h"
#include "verify/xe/xe.h"

#include <inttypes.h>

const tv_transfer *tv_xe_model_of(tv_ctx *cx, const tv_op *op)
{
    bool moves = tv_xe_kind_of(op->instruction) != TV_XE_PREFETCH;
    return op->basis && moves ? tv_xe_model(cx, op->instruction) : NULL;
}

bool tv_xe_has_spare_slots(const tv_transfer *model)
{
    for (int32_t slot = 0; model && slot < tv_dst_slots(model); slot++)
        if (model->source[slot] < 0)
            return true;
    return false;
}

typedef struct {
    const tv_transfer *model;
    tv_trait_side side;
    const int64_t *names; /* NULL if the side has not the model's threads and bits */
    int32_t wrong, total, first;
    bool reordered; /* it is wrong, but each work-item has all of its own bits */
} comparison;

/* Without a model, `model` is NULL. */
static comparison compare(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    comparison c = {tv_xe_model_of(cx, &trait->op), tv_side_of(trait, tv_xe_register_side(trait))};
    const tv_transfer *model = c.model;
    if (!model || !tv_int_is(tv_thread_count(cx, c.side.layout), model->threads) ||
        !tv_int_is(tv_value_count(cx, c.side.layout), model->dst_bits))
        return c;
    int32_t *holder = TV_ARRAY(cx, int32_t, (size_t)tv_src_slots(model)); /* a work-item, plus 1 */
    c.names = holder ? tv_slot_names(cx, c.side.layout) : NULL;
    for (int32_t slot = 0; c.names && slot < tv_dst_slots(model); slot++) {
        if (model->source[slot] < 0)
            continue;
        holder[model->source[slot]] = slot / model->dst_bits + 1;
        c.total++;
        if (c.names[slot] != model->source[slot] && !c.wrong++)
            c.first = slot;
    }
    c.reordered = c.wrong > 0;
    for (int32_t slot = 0; c.reordered && slot < tv_dst_slots(model); slot++) {
        int64_t name = c.names[slot];
        if (model->source[slot] < 0)
            continue;
        c.reordered =
            name >= 0 && name < tv_src_slots(model) && holder[name] == slot / model->dst_bits + 1;
        if (c.reordered)
            holder[name] = 0;
    }
    return c;
}

const char *tv_xe_bit_text(tv_ctx *cx, tv_instruction block, int64_t bit)
{
    if (bit < 0 || bit >= tv_xe_block_bits(block))
        return tv_format(cx, "bit %" PRId64 " (outside the block)", bit);
    return tv_format(cx, "bit %" PRId64 " (row %" PRId64 ", column %" PRId64 ")", bit,
                     bit / tv_xe_row_bits(block), bit % tv_xe_row_bits(block) / block.element_bits);
}

static void witness(tv_check *check, tv_finding *finding, const comparison *c)
{
    tv_ctx *cx = check->cx;
    tv_instruction block = check->trait->op.instruction;
    int32_t bits = c->model->dst_bits, actual = c->model->source[c->first];
    tv_add_text(cx, &finding->witness, "layout", tv_member_key(c->side.id));
    const char *slot =
        tv_witness_slot(check, finding, c->side,
                        tv_int_of(c->first / bits + c->first % bits * c->model->threads), "");
    check->result->refuted_by = c->model;
    tv_add_number(cx, &finding->witness, "actual_bit", actual);
    tv_add_number(cx, &finding->witness, "claimed_bit", c->names[c->first]);
    tv_add_number(cx, &finding->witness, "wrong_bits", c->wrong);
    tv_add_number(cx, &finding->witness, "total_bits", c->total);
    tv_note(cx, finding, "%s is the block's %s, but the trait says %s", slot,
            tv_xe_bit_text(cx, block, actual), tv_xe_bit_text(cx, block, c->names[c->first]));
}

static tv_finding *refute_size(tv_check *check, tv_trait_side side, int32_t threads, int32_t bits)
{
    tv_ctx *cx = check->cx;
    tv_finding *finding = tv_refute(
        check, side.at, "%s moves %" PRId32 " x %" PRId32 " (threads x bits), but %s is %s x %s",
        tv_xe_text(cx, check->trait->op.instruction), threads, bits, side.name,
        tv_int_text(cx, tv_thread_count(cx, side.layout)),
        tv_int_text(cx, tv_value_count(cx, side.layout)));
    tv_add_text(cx, &finding->witness, "layout", tv_member_key(side.id));
    tv_add_number(cx, &finding->witness, "threads", threads);
    tv_add_number(cx, &finding->witness, "bits", bits);
    return finding;
}

void tv_check_xe_transfer(tv_check *check)
{
    if (!tv_xe_moves_bits(check->trait))
        return;
    tv_ctx *cx = check->cx;
    const tv_op *op = &check->trait->op;
    if (op->basis && tv_xe_flaw(cx, op->instruction))
        tv_leave_undecided(check, "%s", tv_xe_flaw(cx, op->instruction));
    comparison c = compare(check);
    if (!c.model || tv_failed(cx))
        return;
    check->result->evidence[TV_BY_MODEL] = true;
    tv_check_lanes(check);
    tv_finding *finding = NULL;
    if (!c.names) {
        finding = refute_size(check, c.side, c.model->threads, c.model->dst_bits);
    } else if (c.wrong && !c.reordered) {
        finding = tv_refute(check, c.side.at,
                            "%s puts %" PRId32 " of %" PRId32 " bits somewhere else than %s says",
                            tv_xe_text(cx, op->instruction), c.wrong, c.total, c.side.name);
        witness(check, finding, &c);
    }
    if (finding && !tv_xe_is_listed(op->instruction)) {
        finding->severity = TV_WARNING;
        tv_note(cx, finding,
                "the specification does not list this shape: the model is extrapolated");
    }
}

void tv_check_xe_order(tv_check *check)
{
    if (!tv_xe_moves_bits(check->trait))
        return;
    comparison c = compare(check);
    if (!c.reordered)
        return;
    witness(check,
            tv_refute(check, c.side.at,
                      "%s gives each work-item the right bits, but %s has %" PRId32 " of %" PRId32
                      " in another order",
                      c.side.name, tv_xe_text(check->cx, check->trait->op.instruction), c.wrong,
                      c.total),
            &c);
}

/* Work-items that hold nothing repeat the others, under a stride of 0. */
static const tv_layout *fit_registers(tv_ctx *cx, const tv_transfer *model)
{
    size_t lanes = (size_t)model->threads, bits = (size_t)model->dst_bits, busy = 1;
    while (busy < lanes && model->source[busy * bits] != TV_UNDEFINED)
        busy++;
    int64_t *table = TV_ARRAY(cx, int64_t, lanes * bits);
    for (size_t i = 0; table && i < lanes * bits; i++)
        if ((table[i] = model->source[i % lanes % busy * bits + i / lanes]) < 0)
            return NULL;
    return table ? tv_fit_2d(cx, table, lanes, bits) : NULL;
}

static void set_sides(tv_ctx *cx, tv_trait *trait, const tv_layout *registers)
{
    tv_set_layout(trait, tv_xe_register_side(trait), registers);
    tv_set_layout(trait, tv_xe_memory_side(trait),
                  TV_LAYOUT(cx, tv_leaf64(cx, TV_XE_LANES, 0), tv_mode_at(cx, registers, 1)));
    trait->ref.layout = registers;
    trait->thr_id.layout = tv_leaf64(cx, TV_XE_LANES, 1);
}

bool tv_xe_fit_trait(tv_ctx *cx, const tv_transfer *model, tv_trait *trait)
{
    const tv_layout *registers = fit_registers(cx, model);
    if (registers)
        set_sides(cx, trait, registers);
    return registers && !tv_failed(cx);
}

bool tv_xe_mend(const tv_check *check, tv_trait *mended)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    const tv_transfer *model = tv_xe_model_of(cx, &old->op);
    *mended = *old;
    if (!model || !tv_is_well_formed(old))
        return false;
    comparison c = compare(&(tv_check){cx, .trait = old});
    if (!c.names || c.wrong)
        return tv_xe_fit_trait(cx, model, mended);
    set_sides(cx, mended, c.side.layout);
    tv_member memory = tv_get_member(old, tv_xe_memory_side(old));
    if (tv_mode_is_uniform(cx, memory.layout, 0) && !tv_has_fired(check->result, "thread-count") &&
        !tv_has_fired(check->result, "side-mismatch"))
        tv_set_layout(mended, tv_xe_memory_side(old), memory.layout);
    return true;
}
