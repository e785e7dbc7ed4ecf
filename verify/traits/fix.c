/* The search for a fixed trait. Each step gives one that has passed the rules, or NULL. */
#include "verify/traits/fix.h"

#include "verify/traits/blocks.h"
#include "verify/traits/fit.h"
#include "verify/traits/mismatch.h"
#include "verify/traits/mma.h"
#include "verify/traits/patch.h"

enum { MAX_LEAVES_TO_FIX = 32 };

static const tv_trait *if_it_passes(const tv_check *check, const tv_trait *candidate)
{
    tv_result result = {.kind = check->result->kind, .of_trait.trait = candidate};
    tv_check trial = {check->cx, &result, .trait = candidate, .seen = check->seen,
                      .is_candidate = true};
    tv_mark mark = tv_ctx_mark(check->cx);
    tv_run_rules(&trial);
    tv_ctx_rewind(check->cx, mark);
    bool passes = result.outcome == TV_RESULT_PASS;
    return passes ? tv_duplicate(check->cx, candidate, sizeof *candidate) : NULL;
}

static bool same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_same_function(cx, a, b).verdict == TV_HOLDS;
}

static bool same_member(tv_ctx *cx, const tv_trait *a, const tv_trait *b, tv_member_id id)
{
    const tv_layout *x = tv_get_layout(a, id), *y = tv_get_layout(b, id);
    return x && y && same_function(cx, x, y);
}

/* A change of one layout, if that will do. `fitted` is NULL, or has all its layouts from the
 * placement. */
static const tv_trait *fix_one_layout(const tv_check *check, const tv_placement *actual,
                                      const tv_trait *fitted)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;

    /* Either side of a transfer can be fitted to the other. Keep the one that CuTe would write. */
    bool src_first =
        (fitted && same_member(cx, old, fitted, TV_DST)) ||
        (!(fitted && same_member(cx, old, fitted, TV_SRC)) && tv_is_store(old->op.instruction));
    const tv_member_id order[] = {src_first ? TV_SRC : TV_DST, src_first ? TV_DST : TV_SRC, TV_REF,
                                  TV_VAL_ID};
    bool transfer = tv_is_transfer(actual);
    const tv_trait *fixed = NULL;
    for (size_t i = 0; i < (transfer ? 2 : TV_COUNT(order)) && !fixed; i++) {
        tv_end end = order[i] == TV_SRC ? TV_SOURCE : TV_DESTINATION;
        const tv_layout *layout = transfer
                                      ? tv_fit_end(cx, actual, end, tv_operand_layout(old, !end))
                                  : fitted ? tv_get_layout(fitted, order[i])
                                           : NULL;
        tv_trait candidate = tv_with_member(old, order[i], layout);
        fixed = layout ? if_it_passes(check, &candidate) : NULL;
    }
    return fixed;
}

/* For a 2D block whose registers are right, the other layouts as they follow from those. A memory
 * side that no rule objects to stays as it is. */
static const tv_trait *fix_around_registers(const tv_check *check, const tv_placement *actual)
{
    const tv_trait *old = check->trait;
    tv_trait fixed = *old;
    tv_set_block_layouts(check->cx, actual, tv_get_layout(old, tv_register_side(old)), &fixed);
    const tv_layout *memory = tv_get_layout(old, tv_memory_side(old));
    if (tv_mode_is_uniform(check->cx, memory, 0) &&
        !tv_has_fired(check->result, TV_RULE_THREAD_COUNT) &&
        !tv_has_fired(check->result, TV_RULE_SIDE_MISMATCH))
        tv_set_layout(&fixed, tv_memory_side(old), memory);
    return if_it_passes(check, &fixed);
}

/* The least change that makes the trait claim `actual`. */
static const tv_trait *fix_to_placement(const tv_check *check, const tv_placement *actual)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    bool by_origin = tv_addressing_of(actual) == TV_BLOCK_ORIGIN;
    if (by_origin) {
        tv_trait_comparison c = tv_compare_trait(cx, old, actual);
        if (tv_agrees(&c))
            return fix_around_registers(check, actual);
    }
    tv_trait fitted = *old;
    bool fits = tv_fit_trait(cx, actual, &fitted);
    bool swapped = fits && tv_is_transfer(actual) &&
                   same_function(cx, old->copy.src.layout, fitted.copy.dst.layout) &&
                   same_function(cx, old->copy.dst.layout, fitted.copy.src.layout);
    const tv_trait *fixed = swapped ? if_it_passes(check, &fitted) : NULL;
    if (!fixed && !by_origin) /* both sides of a 2D block have the registers' values */
        fixed = fix_one_layout(check, actual, fits ? &fitted : NULL);
    if (fixed || !fits)
        return fixed;
    if (same_member(cx, old, &fitted, TV_THR_ID))
        fitted.thr_id = old->thr_id;
    if (same_member(cx, old, &fitted, TV_VAL_ID))
        fitted.copy.val_id = old->copy.val_id;
    return if_it_passes(check, &fitted);
}

/* `fitted`, with each member of `old` that says the same or is right in its own way. */
static tv_trait with_own_members(tv_ctx *cx, const tv_trait *old, tv_trait fitted,
                                 const tv_signature *s)
{
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *own = tv_get_layout(old, id), *right = tv_get_layout(&fitted, id);
        bool is_same =
            same_member(cx, old, &fitted, id) &&
            (id == TV_THR_ID || tv_has_shape(cx, own, s->lanes, tv_mode_count(cx, right, 1)));
        if (is_same || (tv_is_optional_member(id) && !(own && right)))
            tv_set_layout(&fitted, id, own);
    }
    if (tv_has_shape_of(cx, old, s))
        fitted.mma.shape_mnk = old->mma.shape_mnk;
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++)
        if (tv_suits_operand(old->mma.types[i], s, i))
            fitted.mma.types[i] = old->mma.types[i];
    memcpy(fitted.mma.fragments, old->mma.fragments, sizeof fitted.mma.fragments);
    fitted.mma.sf_vec_size = old->mma.sf_vec_size ? fitted.mma.sf_vec_size : 0;
    return fitted;
}

/* A run may show no more of a type than its width. */
static bool can_name_types(const tv_trait *old, const tv_trait *fixed)
{
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++)
        if (!fixed->mma.types[i].name && fixed->mma.types[i].bits != old->mma.types[i].bits)
            return false;
    return true;
}

/* The op's lanes in order, if that will do. Otherwise the members that differ from the op's, in the
 * numbering that the trait has where a layout fits that. */
static const tv_trait *fix_mma(const tv_check *check, const tv_observation *seen)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    const tv_layout *lanes = tv_lanes_seen(cx, seen);
    tv_trait in_order = tv_with_member(old, TV_THR_ID, lanes);
    const tv_trait *fixed = lanes ? if_it_passes(check, &in_order) : NULL;
    for (int own = 1; own >= 0 && lanes && !fixed; own--) {
        const tv_placement *placement =
            own ? tv_placement_for(cx, &in_order, seen) : seen->placement;
        tv_trait fitted = *old;
        if (!placement || !tv_fit_mma(cx, seen->signature, placement, lanes, &fitted))
            continue;
        tv_signature s = *seen->signature;
        s.lanes = placement->threads;
        fitted = with_own_members(cx, old, fitted, &s);
        fixed = can_name_types(old, &fitted) ? if_it_passes(check, &fitted) : NULL;
    }
    return fixed;
}

/* In a layout with no holes, the strides run 1, s0, s0*s1 and so on. This is the first of those
 * that no leaf but the `skipped`-th has. */
static tv_int unused_stride(tv_ctx *cx, tv_modes leaves, size_t skipped)
{
    tv_int stride = tv_int_of(1);
    for (size_t round = 0; round < leaves.count; round++)
        for (size_t i = 0; i < leaves.count; i++)
            if (i != skipped && tv_int_eq(leaves.at[i].stride, stride))
                stride = tv_int_mul(cx, stride, leaves.at[i].shape);
    return stride;
}

/* A change of one stride, if exactly one fixes the trait. */
static const tv_trait *fix_one_stride(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    const tv_trait *only = NULL;
    for (tv_member_id id = tv_first_side(old); id < tv_first_side(old) + TV_SIDES; id++) {
        const tv_layout *side = tv_get_layout(old, id);
        if (!side || side->outer || side->leaves > MAX_LEAVES_TO_FIX)
            continue;
        tv_modes leaves = tv_leaves(cx, side);
        for (size_t i = 0; i < leaves.count; i++) {
            tv_int stride = unused_stride(cx, leaves, i);
            if (tv_int_is(leaves.at[i].shape, 1) || tv_int_eq(stride, leaves.at[i].stride))
                continue;
            tv_modes changed = tv_leaves(cx, side);
            if (!changed.count)
                return NULL;
            changed.at[i].stride = stride;
            tv_trait candidate = tv_with_member(old, id, tv_with_leaves(cx, side, changed));
            const tv_trait *fixed = if_it_passes(check, &candidate);
            if (fixed && only)
                return NULL;
            only = fixed ? fixed : only;
        }
    }
    return only;
}

/* A ThrID that has the layouts' threads in order, or else a Ref that is the side in registers. */
static const tv_trait *fix_thr_id_or_ref(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait, *fixed = NULL;
    if (old->kind != TV_COPY_TRAIT)
        return NULL;
    tv_trait candidate = *old;
    if (tv_rank(old->copy.src.layout) == 2) {
        tv_int threads = tv_thread_count(cx, old->copy.src.layout);
        candidate.thr_id.layout = tv_compact(cx, tv_tuple_of(cx, threads));
        fixed = if_it_passes(check, &candidate);
    }
    candidate = *old;
    candidate.copy.ref.layout = tv_get_layout(old, tv_register_side(old));
    return fixed ? fixed : if_it_passes(check, &candidate);
}

/* The last error at this place; else the last of all. Unwritten bits follow from an earlier one. */
static tv_finding *error_at(const tv_result *result, tv_span at)
{
    tv_finding *last = NULL, *there = NULL;
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (finding->severity != TV_ERROR || (last && finding->rule->id == TV_RULE_UNWRITTEN))
            continue;
        last = finding;
        if (finding->at.source == at.source && finding->at.offset == at.offset)
            there = finding;
    }
    return there ? there : last;
}

/* One fix replaces all the layouts of a 2D block's trait, so each finding about them has it,
 * warnings too. The last shows its code. */
static void attach_to_all(tv_result *result, tv_fix fix)
{
    for (size_t i = result->findings.count; i--;) {
        if (result->findings.at[i]->rule->checks_only_op)
            continue;
        result->findings.at[i]->fix = fix;
        fix.code = NULL;
    }
}

void tv_offer_trait_fix(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    bool block = tv_is_block_trait(check->trait);
    if (!(block ? check->result->findings.count > 0 : tv_has_error(check->result)) || tv_failed(cx))
        return;
    if (tv_has_fired(check->result, TV_RULE_INVALID_OP))
        return;
    const tv_observation *mma = tv_best_mma_witness(check);
    const tv_placement *seen = tv_seen_by(check, tv_strongest_witness(check));
    const tv_trait *fixed = mma ? fix_mma(check, mma) : block ? NULL : fix_thr_id_or_ref(check);
    bool guessed = !fixed && !seen && !block;
    if (!fixed && !mma)
        fixed = seen ? fix_to_placement(check, seen) : guessed ? fix_one_stride(check) : NULL;
    tv_span at = TV_NOWHERE;
    tv_fix fix = fixed ? tv_trait_patch(cx, check->trait, fixed, &at) : (tv_fix){0};
    if (tv_failed(cx) || !fix.changes.count) {
        tv_take_error(cx); /* a search that gives up takes nothing from the findings */
        return;
    }
    if (block) {
        attach_to_all(check->result, fix);
        return;
    }

    tv_finding *finding = error_at(check->result, seen && !mma ? TV_NOWHERE : at);
    finding->fix = fix;
    if (guessed)
        tv_note(cx, finding,
                "the fix is the only change of one stride that passes; no model confirms it");
    if (check->trait->instance)
        tv_note(cx, finding, "the fix is for this instance of the template");
    /* Either side may be the wrong one in a transfer, so point at the one to replace. */
    if (at.source && finding->rule->id == TV_RULE_WRONG_TRANSFER)
        finding->at = at;
}
