#include "verify/traits/tcgen05.h"

#include "algebra/fit.h"
#include "sim/models/tcgen05.h"
#include "verify/traits/sides.h"

#include <inttypes.h>
#include <stdlib.h>

#define NOWHERE INT64_MIN

enum { HALF = 16 }; /* of a register: the model never splits one */

/* --- The claim --- */

/* `a` at every `unit`-th index. NULL unless `a` takes each
 * run of `unit` indices to a run that starts at a multiple of `unit`. */
static const tv_layout *leads_of(tv_ctx *cx, const tv_layout *a, int unit)
{
    if (unit == 1)
        return a;
    tv_modes leaves = tv_merged_leaves(cx, a);
    if (!leaves.count || a->outer || !tv_int_is(leaves.at[0].stride, 1))
        return NULL;
    for (size_t i = 0; i < leaves.count; i++) {
        tv_int step = i ? leaves.at[i].stride : leaves.at[0].shape;
        if (!tv_int_fits(step) || step.word % unit)
            return NULL;
    }
    leaves.at[0] = (tv_mode){tv_int_of(leaves.at[0].shape.word / unit), tv_int_of(unit)};
    return tv_layout_of(cx, leaves.at, leaves.count);
}

/* The place that the trait gives to every `unit`-th bit of the registers, thread by thread. NULL if
 * it does not keep such units whole. */
static int64_t *claimed_places(tv_ctx *cx, const tv_trait *trait, int unit)
{
    const tv_layout *held = tv_get_member(trait, tv_held_side(trait)).layout;
    const tv_layout *stored = tv_get_member(trait, tv_stored_side(trait)).layout;
    const tv_layout *bit_first =
        tv_with_outer(cx, TV_LAYOUT(cx, held->modes[1], held->modes[0]), held->outer);
    const tv_layout *leads[] = {
        leads_of(cx, bit_first, unit),
        leads_of(cx, tv_with_outer(cx, stored->modes[1], stored->outer), unit),
        leads_of(cx, trait->val_id.layout, unit)};
    if (!leads[0] || !leads[1] || !leads[2])
        return NULL;
    tv_table slots = tv_tabulate(cx, leads[0]), names = tv_tabulate(cx, leads[1]);
    tv_table places = tv_tabulate(cx, leads[2]);
    int32_t *value_named = TV_ARRAY(cx, int32_t, names.count); /* plus 1 */
    if (tv_failed(cx))
        return NULL;
    int shift = __builtin_ctz((unsigned)unit);
    for (size_t v = 0; v < names.count; v++)
        if ((uint64_t)names.at[v] >> shift < names.count)
            value_named[names.at[v] >> shift] = (int32_t)v + 1;
    for (int64_t *slot = slots.at; slot < slots.at + slots.count; slot++) {
        int32_t v = (uint64_t)*slot >> shift < names.count ? value_named[*slot >> shift] : 0;
        *slot = v ? places.at[v - 1] : NOWHERE;
    }
    return slots.at;
}

/* --- The check --- */

/* Adds a place to the witness, and returns it in words. */
static const char *witness_place(tv_ctx *cx, tv_finding *finding, const char *role, int64_t place)
{
    if (place < 0) {
        tv_add_text(cx, &finding->witness, role, "nothing");
        return "no place in the block";
    }
    int64_t lane = place / TV_TENSOR_LANE_BITS, bit = place % TV_CELL_BITS;
    int64_t column = place % TV_TENSOR_LANE_BITS / TV_CELL_BITS;
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_lane", role), lane);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_column", role), column);
    tv_add_number(cx, &finding->witness, tv_format(cx, "%s_bit", role), bit);
    return tv_format(cx, "lane %" PRId64 " column %" PRId64 "%s", lane, column,
                     bit ? tv_format(cx, " bit %" PRId64, bit) : "");
}

static void refute_places(tv_check *check, int wrong, int thread, int bit, int64_t claimed)
{
    tv_ctx *cx = check->cx;
    tv_instruction i = check->trait->op.instruction;
    tv_finding *finding =
        tv_refute_misplaced(check, tv_get_member(check->trait, tv_held_side(check->trait)).at,
                            wrong, i.lanes * tv_tcgen05_register_bits(i));
    tv_add_number(cx, &finding->witness, "thread", thread);
    tv_add_number(cx, &finding->witness, "bit", bit);
    const char *actual = witness_place(cx, finding, "actual", tv_tcgen05_place(i, thread, bit));
    tv_note(cx, finding, "thread %d register %d%s %s %s, but the trait says %s", thread,
            bit / TV_CELL_BITS,
            bit % TV_CELL_BITS ? tv_format(cx, " bit %d", bit % TV_CELL_BITS) : "",
            tv_is_store(i) ? "goes to" : "comes from", actual,
            witness_place(cx, finding, "claimed", claimed));
}

/* CuTe takes a tensor only if its layout is the whole of ValID. */
static bool refute_block(tv_check *check, int bits)
{
    tv_ctx *cx = check->cx;
    const char *op = tv_instruction_text(cx, check->trait->op.instruction);
    tv_trait_side side = tv_side_of(check->trait, tv_stored_side(check->trait));
    tv_finding *finding = NULL;
    if (!tv_mode_is_uniform(cx, side.layout, 0)) {
        finding =
            tv_refute(check, side.at,
                      "%s takes one address for the warp, but %s gives its threads different bits",
                      op, side.name);
    } else if (!tv_int_is(tv_size(cx, check->trait->val_id.layout), bits)) {
        side = tv_side_of(check->trait, TV_VAL_ID);
        finding = tv_refute(check, side.at, "%s moves %d bits, but ValID places %s", op, bits,
                            tv_int_text(cx, tv_size(cx, side.layout)));
    }
    if (finding)
        tv_add_text(cx, &finding->witness, "layout", tv_member_key(side.id));
    return finding != NULL;
}

void tv_check_places(tv_check *check)
{
    tv_instruction i = check->trait->op.instruction;
    int bits = tv_tcgen05_register_bits(i), unit = HALF;
    if (refute_block(check, i.lanes * bits))
        return;
    const int64_t *claimed = claimed_places(check->cx, check->trait, unit);
    if (!claimed)
        claimed = claimed_places(check->cx, check->trait, unit = 1);
    int wrong = 0, first = 0, at = 0;
    for (int thread = 0; claimed && thread < i.lanes; thread++)
        for (int bit = 0; bit < bits; bit += unit, at++)
            if (claimed[at] != tv_tcgen05_place(i, thread, bit) && wrong++ == 0)
                first = at * unit;
    if (wrong)
        refute_places(check, wrong * unit, first / bits, first % bits, claimed[first / unit]);
}

/* --- Fitting --- */

static int by_value(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

bool tv_fit_tcgen05_trait(tv_ctx *cx, tv_trait *trait)
{
    tv_instruction i = trait->op.instruction;
    size_t bits = (size_t)tv_tcgen05_register_bits(i), count = TV_WARP * bits;
    int64_t *names = TV_ARRAY(cx, int64_t, count), *places = TV_ARRAY(cx, int64_t, count);
    if (!names || !places)
        return false;
    for (int slot = 0; slot < (int)count; slot++)
        names[slot] = places[slot] = tv_tcgen05_place(i, slot % TV_WARP, slot / TV_WARP);
    qsort(places, count, sizeof *places, by_value);
    for (size_t slot = 0; slot < count; slot++) {
        const int64_t *place = bsearch(&names[slot], places, count, sizeof *places, by_value);
        if (slot && places[slot] == places[slot - 1])
            return false;
        names[slot] = place - places;
    }
    const tv_layout *held = tv_fit_2d(cx, names, TV_WARP, bits),
                    *val_id = tv_fit(cx, places, count);
    if (!held || !val_id)
        return false;
    trait->thr_id.layout = tv_leaf64(cx, TV_WARP, 1);
    trait->val_id.layout = val_id;
    trait->ref.layout = TV_LAYOUT(cx, tv_leaf64(cx, TV_WARP, 0), tv_leaf64(cx, (int64_t)count, 1));
    tv_set_layout(trait, tv_stored_side(trait), trait->ref.layout);
    tv_set_layout(trait, tv_held_side(trait), held);
    return !tv_failed(cx);
}
