/* Fixes for a chain. Each candidate makes one of the two steps at fault agree with the other, and
 * is offered only if the whole chain then passes. One that only moves the fault to a later storage
 * is kept, and the search goes on from there. */
#include "algebra/evaluate.h"
#include "algebra/fit.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_tile.h"
#include "traits/mma_claim.h"
#include "verify/chains/chains.h"
#include "verify/fixes/candidates.h"

#include <inttypes.h>

enum { MOST_CHANGES = 3, MOST_RELAID_VALUES = 2048 }; /* 256 registers of 4-bit values */

typedef struct {
    tv_chain chain;
    size_t step;             /* that changes */
    const char *advice;      /* "read the buffer as it is written" */
    const char *key, *value; /* of the change in JSON: "layout" and its text */
    const char *code;        /* to paste */
} change;

typedef struct {
    tv_ctx *cx;
    const tv_observations *runs;
    const tv_handover *handover;
    change best;
    tv_chain_trial trial; /* of `best`, if that has advice */
} search;

/* Nothing is better than a chain that passes with no warning. */
static bool is_over(const search *s)
{
    return s->trial.passes && !s->trial.warnings;
}

static bool offer(search *s, change candidate)
{
    tv_chain_trial trial = tv_try_chain(s->cx, &candidate.chain, s->runs);
    bool helps = trial.passes || (trial.is_legal && trial.culprit > s->handover->trace->culprit);
    bool is_better = !s->best.advice || trial.passes > s->trial.passes ||
                     (trial.passes == s->trial.passes && trial.warnings < s->trial.warnings);
    if (helps && is_better) {
        s->best = candidate;
        s->trial = trial;
    }
    return helps;
}

static tv_chain with_step(search *s, size_t index, tv_chain_step step)
{
    return tv_splice_chain(s->cx, s->handover->trace->chain, index, 1, &step, 1);
}

/* --- In memory --- */

/* The copy with ldmatrix.trans for ldmatrix, and so on. Its `tiled` is NULL if there is none. */
static tv_copy with_other_transposition(tv_ctx *cx, const tv_scope *scope, const tv_copy *copy)
{
    tv_signature own = tv_signature_of(tv_atom_instruction(copy->tiled->atom));
    tv_candidates others =
        own.matrices.count ? tv_with_other_ops(cx, scope, copy) : (tv_candidates){0};
    for (size_t i = 0; i < others.count; i++) {
        tv_signature other = tv_signature_of(tv_atom_instruction(others.at[i].tiled->atom));
        if (other.matrices.count == own.matrices.count && other.transposes != own.transposes)
            return others.at[i];
    }
    return (tv_copy){0};
}

/* The MMA whose op has the other major for this operand, which C++ names in the op's arguments. */
static const tv_tiled_mma *with_other_major(tv_ctx *cx, const tv_scope *scope,
                                            const tv_chain_step *step)
{
    static const char word[] = "Major::";
    const char *name = tv_trait_text(cx, step->mma->atom), *at = strstr(name, word);
    if (at && step->operand == TV_OPERAND_B)
        at = strstr(at + 1, word);
    if (!at)
        return NULL;
    at += strlen(word);
    const char *other = tv_format(cx, "%.*s%s%s", (int)(at - name), name, *at == 'K' ? "MN" : "K",
                                  at + strcspn(at, ",>"));
    const tv_trait *atom =
        tv_object_if(tv_evaluate_text(cx, scope, "a fix", other), &tv_trait_class);
    return atom ? tv_make_tiled_mma(cx, atom, step->mma->atoms, step->mma->permutation) : NULL;
}

/* An op's name leaves out the namespace of its enumerators, which C++ needs. */
static const char *op_code(tv_ctx *cx, const tv_trait *atom)
{
    static const char *const enums[] = {"Major::", "ScaleIn::", "Saturate::", "SparseSel::"};
    const char *space = tv_uses_space(atom->op.instruction, TV_TENSOR_MEMORY) ? "UMMA::" : "GMMA::";
    tv_text out = {.cx = cx};
    for (const char *c = tv_trait_text(cx, atom); *c; c++) {
        tv_printf(&out, "%c", *c);
        for (size_t i = 0; (*c == '<' || *c == ',') && i < TV_COUNT(enums); i++)
            tv_put(&out, tv_starts_with(c + 1, enums[i]) ? space : "");
    }
    return tv_string(&out);
}

/* Makes the step run along the other mode of its tensor. Returns its new atom or op, or NULL. */
static const char *turn_op(tv_ctx *cx, const tv_scope *scope, tv_chain_step *step)
{
    const tv_copy *given = tv_copy_of(step->copy);
    tv_copy copy = given && scope ? with_other_transposition(cx, scope, given) : (tv_copy){0};
    const tv_tiled_mma *mma = step->mma && scope ? with_other_major(cx, scope, step) : NULL;
    if (tv_failed(cx))
        tv_take_error(cx);
    else if (mma)
        return op_code(cx, (step->mma = mma)->atom);
    else if (copy.tiled && (step->copy = tv_copy_spec(cx, &copy)))
        return tv_copy_atom_text(cx, copy.tiled->atom);
    return NULL;
}

static bool offer_layout(search *s, size_t index, tv_end end, const tv_layout *layout)
{
    tv_ctx *cx = s->cx;
    const tv_chain *chain = s->handover->trace->chain;
    tv_chain_step step =
        tv_edit_step_layout(cx, &chain->steps[index], end, tv_replace_layout, layout);
    const tv_traced_step *own = &s->handover->trace->steps[index];
    bool is_described = !own->plan || own->plan->boxes;
    const char *advice = tv_tma_copy_of(step.copy) ? "build the TMA copy for this layout"
                         : end == TV_SOURCE        ? "read the buffer as it is written"
                                                   : "write the buffer as it is read";
    change c = {with_step(s, index, step),
                index,
                advice,
                "layout",
                tv_layout_text(cx, layout),
                tv_buffer_code(cx, layout, is_described ? (int)own->ports[end].element.bits : 0)};
    if (offer(s, c))
        return true;
    const char *op = turn_op(cx, chain->scope, &step);
    c.chain = with_step(s, index, step);
    c.advice = tv_format(cx, "%s, with the op for the other major", advice);
    c.code = op ? tv_format(cx, "%s\n%s", c.code, op) : NULL;
    return op && offer(s, c);
}

/* `found` takes coordinates of the first tile, and the step may index their transpose. */
static void offer_layouts(search *s, size_t index, tv_end end, const tv_layout *found,
                          bool transposed)
{
    tv_ctx *cx = s->cx;
    const tv_chain_trace *trace = s->handover->trace;
    const tv_port *port = &trace->steps[index].ports[end];
    if (!found || tv_int_sign(tv_value_bounds(cx, found).least) < 0 ||
        !tv_step_layout(&trace->chain->steps[index], end, port->space))
        return;
    for (int i = 0; i < 2 && !is_over(s); i++) {
        const tv_layout *layout = transposed != i ? tv_transposed_layout(cx, found) : found;
        if (tv_mode_count(cx, layout, 0) == port->rows && offer_layout(s, index, end, layout))
            return;
    }
}

static void search_memory(search *s)
{
    const tv_handover *h = s->handover;
    const tv_storage *storage = h->storage;
    bool before = h->trace->culprit && storage[-1].transposed, after = storage->transposed;
    if (storage->readers.count == 1)
        offer_layouts(s, h->reader, TV_SOURCE, h->put, after);
    if (storage->writers.count == 1)
        offer_layouts(s, h->writer, TV_DESTINATION, h->sought, before);
}

/* --- In registers --- */

/* The chain with this tiled copy in a step, and in those that share its fragment. */
static tv_chain with_tiled_copy(search *s, size_t index, const tv_tiled_copy *tiled)
{
    const tv_chain *chain = s->handover->trace->chain;
    tv_step_range blocks = s->handover->trace->steps[index].blocks;
    tv_chain_step steps[TV_MAX_CHAIN_STEPS];
    for (size_t i = 0; i < blocks.count; i++) {
        steps[i] = chain->steps[blocks.first + i];
        if (!tv_copy_of(steps[i].copy))
            continue;
        tv_copy copy = *tv_copy_of(steps[i].copy);
        copy.fragments[TV_SOURCE] = copy.fragments[TV_DESTINATION] = NULL;
        copy.tiled = tiled;
        steps[i].copy = tv_copy_spec(s->cx, &copy);
    }
    return tv_splice_chain(s->cx, chain, blocks.first, blocks.count, steps, blocks.count);
}

/* C++ for a copy that has the tiling of another step. */
static const char *tiled_copy_code(tv_ctx *cx, const tv_tiled_copy *tiled)
{
    const char *atom = tv_copy_atom_text(cx, tiled->atom);
    tv_tiling given = tiled->given;
    if (given.mma)
        return tv_format(cx, "make_tiled_copy_%s(%s{}, tiled_mma)", tv_operand_name(given.operand),
                         atom);
    if (given.threads)
        return tv_format(cx, "make_tiled_copy(%s{}, %s{}, %s{})", atom,
                         tv_layout_cxx(cx, given.threads), tv_layout_cxx(cx, given.values));
    return tv_format(cx,
                     "make_tiled_copy_impl(%s{}, typename OtherCopy::TiledLayout_TV{}, typename "
                     "OtherCopy::Tiler_MN{})",
                     atom);
}

/* The copy, tiled as the step at the other side of the registers is. */
static void offer_tiling(search *s, size_t index, size_t other)
{
    tv_ctx *cx = s->cx;
    const tv_chain *chain = s->handover->trace->chain;
    const tv_chain_step *model = &chain->steps[other];
    const tv_copy *given = tv_copy_of(chain->steps[index].copy), *like = tv_copy_of(model->copy);
    if (!given || given->form != TV_COPY_TILED || (!like && !model->mma) || is_over(s))
        return;
    tv_tiling tiling =
        like ? like->tiled->given : (tv_tiling){.mma = model->mma, .operand = model->operand};
    tv_copy copy = *given;
    copy.fragments[TV_SOURCE] = copy.fragments[TV_DESTINATION] = NULL;
    copy.tiled = tv_make_tiled_copy(cx, given->tiled->atom, tiling);
    if (!copy.tiled)
        return;
    tv_candidates all = tv_with_other_ops(cx, chain->scope, &copy);
    const char *advice =
        like ? tv_format(cx, "tile the copy as step %zu is tiled", other + 1)
             : "tile the copy for this operand of this MMA, and retile its fragment";
    for (size_t i = 0; i <= all.count; i++) {
        const tv_copy *candidate = i ? &all.at[i - 1] : &copy;
        if (candidate->tiled->compile_error)
            continue;
        if (offer(s, (change){with_tiled_copy(s, index, candidate->tiled), index, advice,
                              "tiled_copy", tv_tiled_copy_text(cx, candidate->tiled),
                              tiled_copy_code(cx, candidate->tiled)}))
            return;
    }
}

/* The view of thread 0's registers in which its reader finds each element; or with `by_rows`, some
 * element of the same row. */
static const tv_layout *fitted_view(tv_ctx *cx, const tv_handover *h, bool by_rows)
{
    const tv_storage *storage = h->storage;
    const tv_chain_step *reader = &h->trace->chain->steps[h->reader];
    const tv_port *port = tv_reading_port(h->trace, storage, 0);
    int64_t *view = tv_plan_offsets(cx, port->values, 1, 1);
    int32_t *unused = tv_duplicate(cx, storage->held, (size_t)storage->registers * sizeof *unused);
    int64_t modulus = by_rows ? h->trace->rows : INT32_MAX;
    for (int64_t i = 0; unused && i < port->values; i++) {
        int64_t found = 0, sought = storage->expected[port->cells[i]] % modulus;
        while (found < storage->registers &&
               (unused[found] < 0 || unused[found] % modulus != sought))
            found++;
        if (found == storage->registers)
            return NULL;
        unused[found] = TV_NONE;
        view[i] = found;
    }
    const tv_layout *flat = unused ? tv_fit(cx, view, (size_t)port->values) : NULL;
    if (!flat || !reader->mma)
        return flat;
    const tv_layout *fragment =
        tv_operand_fragment(cx, reader->mma, reader->operand, tv_size_of_port(port));
    const tv_layout *by_modes = tv_with_shape(cx, flat, tv_shape(cx, fragment));
    return tv_take_compile_error(cx) ? flat : by_modes;
}

/* It has no advice if there is no such view. */
static change relayout(tv_ctx *cx, const tv_handover *h, bool by_rows)
{
    bool may_fit = h->storage->readers.count == 1 && h->storage->registers <= MOST_RELAID_VALUES;
    const tv_layout *view = may_fit ? fitted_view(cx, h, by_rows) : NULL;
    if (!view)
        return (change){0};
    tv_chain_step step = {TV_STEP_RELAYOUT, .layout = view};
    size_t first = h->writer + h->storage->writers.count;
    return (change){tv_splice_chain(cx, h->trace->chain, first, h->reader - first, &step, 1),
                    first,
                    "see the registers through this layout",
                    "relayout",
                    tv_layout_text(cx, view),
                    tv_format(cx, "make_tensor(fragment.data(), %s{})", tv_layout_cxx(cx, view))};
}

/* If each sought column holds one other column, whole: sought -> held. It is cut to the shortest
 * run of whole tiles that repeats. */
static const tv_layout *column_permutation(tv_ctx *cx, const tv_handover *h, int64_t tile)
{
    const tv_storage *storage = h->storage;
    int64_t rows = h->trace->rows, columns = h->trace->columns;
    int64_t *table = TV_ARRAY(cx, int64_t, (size_t)columns);
    for (int64_t cell = 0; table && cell < storage->count; cell++) {
        int32_t held = storage->held[cell], sought = storage->expected[cell];
        if (held < 0 || sought < 0 || held % rows != sought % rows)
            return NULL;
        table[sought / rows] = held / rows;
    }
    int64_t period = tile;
    for (int64_t i = 0; table && period < columns && i < columns; i++) {
        if (columns % period || table[i] != table[i % period] + i / period * period) {
            period += tile;
            i = 0;
        }
    }
    return table ? tv_fit(cx, table, (size_t)tv_min(period, columns)) : NULL;
}

/* A sum over K may be taken in any order, so the MMA that consumes accumulators may number K as
 * they lie. */
static void offer_permutation(search *s)
{
    tv_ctx *cx = s->cx;
    const tv_handover *h = s->handover;
    size_t index = h->reader;
    tv_chain_step step = h->trace->chain->steps[index];
    size_t axis = tv_column_axis(step.operand);
    const tv_tuple *tile = tv_mma_tile(cx, step.mma);
    const tv_layout *order = tile ? column_permutation(cx, h, tile->items[axis]->value.word) : NULL;
    if (!order)
        return;
    const tv_tuple *modes[TV_AXES];
    for (size_t i = 0; i < TV_AXES; i++)
        modes[i] = i == axis ? tv_tiler(cx, order) : step.mma->permutation->items[i];
    const tv_tuple *permutation = tv_tuple_list(cx, modes, TV_AXES);
    bool b_is_in_memory = tv_takes_descriptors(step.mma, TV_OPERAND_B);
    step.mma = tv_make_tiled_mma(cx, step.mma->atom, step.mma->atoms, permutation);
    const char *advice = tv_format(
        cx, "permute %c in this MMA; %s", "MNK"[axis],
        b_is_in_memory ? "no descriptor follows that, so its B must be stored in this order"
                       : "its B must then be partitioned by the same tiled MMA");
    offer(s, (change){with_step(s, index, step), index, advice, "permutation",
                      tv_tuple_text(cx, permutation),
                      tv_format(cx, "%s  // mode %zu of make_tiled_mma's last argument",
                                tv_layout_cxx(cx, order), axis)});
}

/* A permutation of columns needs each register to hold an element of the right row, which may take
 * a relayout first. */
static void offer_relayout_and_permutation(search *s)
{
    tv_ctx *cx = s->cx;
    change first = relayout(cx, s->handover, true);
    const tv_chain *relaid =
        first.advice ? tv_duplicate(cx, &first.chain, sizeof first.chain) : NULL;
    const tv_chain_trace *trace = relaid ? tv_trace_chain(cx, relaid, s->runs, NULL) : NULL;
    if (!trace || !trace->misplaced)
        return;
    tv_handover next = tv_wrong_handover(cx, trace);
    search second = {cx, s->runs, &next};
    offer_permutation(&second);
    if (!second.trial.passes)
        return;
    s->trial = second.trial;
    s->best = second.best;
    s->best.code =
        tv_format(cx, "%s\n// and before it, %s\n%s", second.best.code, first.advice, first.code);
    s->best.step = s->handover->reader;
}

static void search_registers(search *s)
{
    const tv_handover *h = s->handover;
    const tv_chain_step *steps = h->trace->chain->steps;
    if (h->writer == h->reader)
        return;
    offer_tiling(s, h->reader, h->writer);
    offer_tiling(s, h->writer, h->reader);
    change relaid = s->trial.passes ? (change){0} : relayout(s->cx, h, false);
    if (relaid.advice)
        offer(s, relaid);
    if (!s->trial.passes && steps[h->writer].mma && steps[h->reader].mma)
        offer_permutation(s);
    if (!s->trial.passes && steps[h->writer].mma && steps[h->reader].mma)
        offer_relayout_and_permutation(s);
}

/* --- The fix --- */

void tv_fix_handover(tv_ctx *cx, tv_finding *finding, const tv_handover *handover,
                     const tv_observations *runs)
{
    tv_handover next = *handover;
    tv_text code = {.cx = cx};
    tv_facts facts = {0};
    for (int round = 0; round < MOST_CHANGES && !tv_failed(cx); round++) {
        search s = {cx, runs, &next};
        (next.storage->space == TV_REGISTERS ? search_registers : search_memory)(&s);
        if (!s.best.advice || tv_failed(cx))
            break;
        tv_printf(&code, "%s// step %zu: %s\n%s", round ? "\n" : "", s.best.step + 1, s.best.advice,
                  s.best.code);
        if (!round) {
            tv_add_number(cx, &facts, "step", (int64_t)s.best.step + 1);
            tv_add_text(cx, &facts, s.best.key, s.best.value);
        }
        if (s.trial.passes) {
            tv_add_text(cx, &facts, "plan", tv_chain_text(cx, &s.best.chain));
            finding->fix = (tv_fix){facts, tv_string(&code)};
            break;
        }
        const tv_chain *changed = tv_duplicate(cx, &s.best.chain, sizeof s.best.chain);
        const tv_chain_trace *trace = changed ? tv_trace_chain(cx, changed, runs, NULL) : NULL;
        if (trace)
            next = tv_wrong_handover(cx, trace);
    }
    if (tv_failed(cx)) { /* no verdict depends on the search */
        tv_take_error(cx);
        finding->fix = (tv_fix){0};
    }
}
