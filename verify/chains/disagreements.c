/* The kinds of disagreement that have names. Each is recognised by where the elements really are,
 * and not by how the steps were written. The first that fits is given. */
#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "sim/plans/tiled_copy.h"
#include "traits/mma_claim.h"
#include "verify/chains/chains.h"
#include "verify/traits/judge.h"

#include <inttypes.h>

/* --- Anywhere --- */

static const char *wrong_trait(tv_ctx *cx, const tv_handover *h)
{
    for (size_t i = h->writer; i <= h->reader; i++) {
        const tv_traced_step *s = &h->trace->steps[i];
        bool is_wrong =
            i == h->writer && s->simulation && s->simulation->arrivals.wrong && !s->plan->boxes;
        const tv_trait *mma = s->step->mma ? s->step->mma->atom : NULL;
        tv_result *own = mma && mma->at.source ? tv_result_of_trait(cx, mma) : NULL;
        if (own)
            tv_judge_trait(cx, own, NULL);
        if (is_wrong || (own && tv_has_fired(own, TV_RULE_WRONG_FRAGMENT)))
            return tv_format(
                cx, "a wrong trait: the op of %s does not place the elements as its trait says",
                tv_step_name(cx, h->trace->chain, i));
    }
    return NULL;
}

static const char *transpose(tv_ctx *cx, const tv_handover *h)
{
    const tv_storage *s = h->storage;
    int64_t rows = h->trace->rows, size = rows * rows;
    (void)cx;
    for (int64_t cell = 0; cell < s->count; cell++) {
        int64_t tag = s->expected[cell], index = tag % size;
        if (tag >= 0 && s->held[cell] != tag - index + index / rows + index % rows * rows)
            return NULL;
    }
    return h->trace->chain->transposes
               ? "a transpose: the chain expects one, but the elements keep their coordinates"
               : "a transpose: the reader's (i,j) is the writer's (j,i); if that is meant, add "
                 "expect=transpose";
}

static const char *missing_elements(tv_ctx *cx, const tv_handover *h)
{
    const tv_storage *s = h->storage;
    bool *is_held = TV_ARRAY(cx, bool, (size_t)(h->trace->rows * h->trace->columns));
    for (int64_t cell = 0; is_held && cell < s->count; cell++)
        if (s->held[cell] >= 0)
            is_held[s->held[cell]] = true;
    int64_t missing = 0;
    for (int64_t cell = 0; is_held && cell < s->count; cell++) {
        if (s->expected[cell] >= 0 && !is_held[s->expected[cell]]) {
            is_held[s->expected[cell]] = true;
            missing++;
        }
    }
    return missing
               ? tv_format(cx,
                           "%" PRId64
                           " of the elements are nowhere in %s: they were left out, or overwritten",
                           missing, tv_space_name(s->space))
               : NULL;
}

/* Copies that share a fragment, of which one pairs a block of it with another block of the tile. */
static const char *other_block(tv_ctx *cx, const tv_handover *h)
{
    const tv_storage *s = h->storage;
    size_t count = (size_t)tv_max((int64_t)h->trace->steps[h->writer].blocks.count,
                                  (int64_t)h->trace->steps[h->reader].blocks.count);
    tv_tile_size tile = {h->trace->rows, h->trace->columns};
    int64_t period =
        s->transposed ? tile.rows / (int64_t)count : tile.rows * tile.columns / (int64_t)count;
    int64_t span = s->transposed ? tile.rows : tile.rows * tile.columns;
    if (count == 1 || !period)
        return NULL;
    for (int64_t cell = 0; cell < s->count; cell++) {
        int64_t held = s->held[cell], sought = s->expected[cell];
        if (sought >= 0 &&
            (held < 0 || held / span != sought / span || held % period != sought % period))
            return NULL;
    }
    int64_t cell = tv_reading_port(h->trace, s, s->reader - s->readers.first)->cells[s->slot];
    return tv_format(cx,
                     "another block: of the %zu blocks of the fragment, block %" PRId64
                     " is found where block %" PRId64 " is sought",
                     count, s->held[cell] % span / period, s->expected[cell] % span / period);
}

/* --- In memory --- */

static tv_swizzle swizzle_of(const tv_layout *a)
{
    return a->outer && a->outer->swizzle.bits ? a->outer->swizzle : (tv_swizzle){0};
}

static const char *swizzle_text(tv_ctx *cx, const tv_layout *a)
{
    return swizzle_of(a).bits ? tv_value_text(cx, tv_value_swizzle(cx, swizzle_of(a)))
                              : "no swizzle";
}

static bool is_same_swizzle(tv_swizzle a, tv_swizzle b)
{
    return a.bits == b.bits && a.base == b.base && a.shift == b.shift;
}

static const char *byte_swizzle(tv_ctx *cx, const tv_handover *h)
{
    int64_t bits = tv_writing_port(h->trace, h->storage, 0)->element.bits;
    for (int i = 0; i < 2 && bits != 8 && tv_is_power_of_two(bits); i++) {
        const tv_layout *in_bytes = i ? h->put : h->sought, *other = i ? h->sought : h->put;
        tv_swizzle scaled = swizzle_of(other);
        scaled.base += __builtin_ctzll((uint64_t)bits) - 3;
        if (scaled.bits && scaled.base >= 4 && is_same_swizzle(scaled, swizzle_of(in_bytes)))
            return tv_format(cx,
                             "a swizzle of bytes read as elements: the %s has %s, which is %s in "
                             "elements of %" PRId64 " bits only if it is on the pointer",
                             i ? "writer" : "reader", swizzle_text(cx, in_bytes),
                             swizzle_text(cx, other), bits);
    }
    return NULL;
}

static const char *other_swizzle(tv_ctx *cx, const tv_handover *h)
{
    if (is_same_swizzle(swizzle_of(h->put), swizzle_of(h->sought)))
        return NULL;
    return tv_format(
        cx, "another swizzle: the buffer is written with %s, and read with %s%s",
        swizzle_text(cx, h->put), swizzle_text(cx, h->sought),
        h->trace->steps[h->writer].plan && h->trace->steps[h->writer].plan->boxes
            ? "; TMA takes its swizzle from the layout that its descriptor was built for"
            : "");
}

static const char *both_layouts(tv_ctx *cx, const char *kind, const tv_handover *h)
{
    return tv_format(cx, "%s: the buffer is written as %s, and read as %s", kind,
                     tv_layout_text(cx, tv_inner(cx, h->put)),
                     tv_layout_text(cx, tv_inner(cx, h->sought)));
}

static const char *other_major(tv_ctx *cx, const tv_handover *h)
{
    bool differs = tv_major_mode(cx, h->put) != tv_major_mode(cx, h->sought);
    return differs ? both_layouts(cx, "a transpose", h) : NULL;
}

static int64_t offset_of(const tv_layout *a)
{
    return a->outer ? a->outer->offset.word : 0;
}

static const char *other_offset(tv_ctx *cx, const tv_handover *h)
{
    if (!tv_layout_equal(tv_inner(cx, h->put), tv_inner(cx, h->sought)))
        return NULL;
    return tv_format(cx,
                     "another stage or offset: the tile is written from offset %" PRId64
                     ", and read from %" PRId64,
                     offset_of(h->put), offset_of(h->sought));
}

static const char *other_atom_order(tv_ctx *cx, const tv_handover *h)
{
    bool same_span = tv_int_eq(tv_cosize(cx, h->put), tv_cosize(cx, h->sought));
    return same_span ? both_layouts(cx, "another order of atoms", h) : NULL;
}

static const char *other_pitch(tv_ctx *cx, const tv_handover *h)
{
    return both_layouts(cx, "another pitch", h);
}

/* --- In registers --- */

/* Whether `holder` has each value that `thread` expects, in that same register. */
static bool holds_values_of(const tv_storage *s, int64_t holder, int64_t thread)
{
    for (int64_t i = 0; i < s->registers; i++) {
        int32_t tag = s->expected[thread * s->registers + i];
        if (tag >= 0 && s->held[holder * s->registers + i] != tag)
            return false;
    }
    return true;
}

static const char *other_operand(tv_ctx *cx, const tv_handover *h)
{
    const tv_chain_step *writer = &h->trace->chain->steps[h->writer];
    const tv_chain_step *reader = &h->trace->chain->steps[h->reader];
    const tv_copy *copy = tv_copy_of(writer->mma ? reader->copy : writer->copy);
    const tv_chain_step *mma = writer->mma ? writer : reader;
    if (!copy || !mma->mma || !copy->tiled->given.mma || copy->tiled->given.operand == mma->operand)
        return NULL;
    return tv_format(cx,
                     "another operand: the copy is tiled for %s, but the registers are those of %s",
                     tv_operand_name(copy->tiled->given.operand), tv_operand_name(mma->operand));
}

static const char *other_warp_order(tv_ctx *cx, const tv_handover *h)
{
    const tv_storage *s = h->storage;
    const tv_plan *plan = h->trace->steps[h->writer].plan;
    int64_t threads = s->count / s->registers, lanes = plan ? plan->target->lanes : TV_WARP;
    const char *first = NULL;
    for (int64_t thread = 0; thread < threads; thread++) {
        if (holds_values_of(s, thread, thread))
            continue;
        int64_t holder = thread % lanes;
        while (holder < threads && !holds_values_of(s, holder, thread))
            holder += lanes;
        if (holder >= threads)
            return NULL;
        if (!first)
            first = tv_format(cx,
                              "another order of warps: warp %" PRId64
                              " has the values that warp %" PRId64 " needs",
                              holder / lanes, thread / lanes);
    }
    return first;
}

/* Whether each element that is sought lies in the same run of so many threads. */
static bool stays_within(tv_ctx *cx, const tv_handover *h, int64_t threads)
{
    const tv_storage *s = h->storage;
    int64_t run = threads * s->registers;
    int64_t *held_in = TV_ARRAY(cx, int64_t, (size_t)(h->trace->rows * h->trace->columns));
    for (int64_t first = 0; held_in && first < s->count; first += run) {
        int64_t end = tv_min(first + run, s->count);
        for (int64_t cell = first; cell < end; cell++)
            if (s->held[cell] >= 0)
                held_in[s->held[cell]] = end;
        for (int64_t cell = first; cell < end; cell++)
            if (s->expected[cell] >= 0 && held_in[s->expected[cell]] != end)
                return false;
    }
    return held_in;
}

static const char *other_register_order(tv_ctx *cx, const tv_handover *h)
{
    return stays_within(cx, h, 1)
               ? "another order of registers: each thread has the elements that it needs"
               : NULL;
}

static const char *other_lanes(tv_ctx *cx, const tv_handover *h)
{
    return stays_within(cx, h, TV_WARP) ? "other lanes: the elements are in other threads of the "
                                          "warp, so no relayout helps; "
                                          "a shuffle or another tiling must move them"
                                        : NULL;
}

static const char *other_warps(tv_ctx *cx, const tv_handover *h)
{
    return tv_format(
        cx,
        "another arrangement of warps: step %zu leaves the elements in warps that do not need them",
        h->writer + 1);
}

typedef enum { ANYWHERE, IN_LAYOUTS, IN_REGISTERS } domain;

static const struct {
    const char *kind;
    domain where;
    const char *(*recognise)(tv_ctx *cx, const tv_handover *h);
} kinds[] = {
    {"trait", ANYWHERE, wrong_trait},
    {"transpose", ANYWHERE, transpose},
    {"operand", IN_REGISTERS, other_operand},
    {"block", ANYWHERE, other_block},
    {"missing", ANYWHERE, missing_elements},
    {"transpose", IN_LAYOUTS, other_major},
    {"byte-swizzle", IN_LAYOUTS, byte_swizzle},
    {"swizzle", IN_LAYOUTS, other_swizzle},
    {"offset", IN_LAYOUTS, other_offset},
    {"atom-order", IN_LAYOUTS, other_atom_order},
    {"pitch", IN_LAYOUTS, other_pitch},
    {"warp-order", IN_REGISTERS, other_warp_order},
    {"register-order", IN_REGISTERS, other_register_order},
    {"lanes", IN_REGISTERS, other_lanes},
    {"warp-order", IN_REGISTERS, other_warps},
};

tv_disagreement tv_name_disagreement(tv_ctx *cx, const tv_handover *h)
{
    domain own = h->storage->space == TV_REGISTERS ? IN_REGISTERS
                 : h->put && h->sought             ? IN_LAYOUTS
                                                   : ANYWHERE;
    for (size_t i = 0; i < TV_COUNT(kinds) && !tv_failed(cx); i++) {
        bool applies = kinds[i].where == ANYWHERE || kinds[i].where == own;
        const char *words = applies ? kinds[i].recognise(cx, h) : NULL;
        if (words)
            return (tv_disagreement){kinds[i].kind, words};
    }
    return (tv_disagreement){0};
}
