#include "verify/traits/fix.h"

#include "algebra/notation/lexer.h"
#include "verify/files.h"
#include "verify/traits/blocks.h"
#include "verify/traits/fit.h"
#include "verify/traits/mismatch.h"

enum { MAX_LEAVES_TO_FIX = 32 };

static bool passes(const tv_check *check, const tv_trait *candidate)
{
    tv_result result = {.kind = check->result->kind, .of_trait.trait = candidate};
    tv_check trial = {check->cx, &result, .trait = candidate, .seen = check->seen,
                      .is_candidate = true};
    tv_mark mark = tv_ctx_mark(check->cx);
    tv_run_rules(&trial);
    tv_ctx_rewind(check->cx, mark);
    return result.outcome == TV_RESULT_PASS;
}

static bool same(const tv_layout *a, const tv_layout *b)
{
    return a && b ? tv_layout_equal(a, b) : a == b;
}

/* Whether the definition of member `id` uses `other` of the same trait. */
static bool mentions(const tv_trait *trait, tv_member_id id, tv_member_id other)
{
    tv_span at = tv_get_member(trait, id).at;
    if (!at.source || tv_is_script(at.source->name))
        return false;
    tv_lexer lexer = {at.source, TV_CXX, at.offset};
    bool qualified = false;
    for (tv_token token;
         (token = tv_lex(&lexer)).kind != TV_TOKEN_END && !tv_token_is(&token, ";");) {
        if (!qualified && tv_token_is(&token, tv_member_name(other)))
            return true;
        qualified = tv_token_is(&token, "::");
    }
    return false;
}

/* Whether member `id` is an alias of `other`, and so changes when that is pasted. */
static bool follows(const tv_trait *trait, tv_member_id id, tv_member_id other)
{
    tv_member member = tv_get_member(trait, id);
    const tv_layout *source = tv_get_member(trait, other).layout;
    if (id == other || !member.layout || !same(member.layout, source) ||
        tv_is_inherited(trait, member.at))
        return false;
    return member.at.source ? mentions(trait, id, other) : id == TV_REF && member.layout == source;
}

/* What member `id` will be if only the other members are pasted; NULL if that is not known. */
static const tv_layout *left_alone(const tv_trait *old, const tv_trait *fixed, tv_member_id id)
{
    for (tv_member_id other = 0; other < TV_MEMBERS; other++) {
        const tv_layout *now = tv_get_member(fixed, other).layout;
        if (follows(old, id, other))
            return now;
        if (id != other && mentions(old, id, other) && !same(now, tv_get_member(old, other).layout))
            return NULL;
    }
    return tv_get_member(old, id).layout;
}

static tv_fix fix_of(tv_ctx *cx, const tv_trait *old, const tv_trait *fixed)
{
    bool script = old->at.source && tv_is_script(old->at.source->name);
    tv_fix fix = {0};
    tv_text code = {.cx = cx};
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_member(fixed, id).layout;
        if (same(layout, left_alone(old, fixed, id)))
            continue;
        tv_add_text(cx, &fix.changes, tv_member_key(id), tv_layout_text(cx, layout));
        tv_put(&code, !code.length ? "" : script ? ",\n" : "\n");
        if (script)
            tv_printf(&code, "%s = %s", tv_member_key(id), tv_layout_text(cx, layout));
        else
            tv_printf(&code, "using %s = %s;", tv_member_name(id), tv_layout_cxx(cx, layout));
    }
    fix.code = tv_string(&code);
    return fix;
}

/* The trait with one layout replaced. A Ref that was that side stays that side. */
static tv_trait with_layout(const tv_trait *old, tv_member_id id, const tv_layout *layout)
{
    tv_trait fixed = *old;
    tv_set_layout(&fixed, id, layout);
    if ((id == TV_SRC || id == TV_DST) &&
        same(old->copy.ref.layout, tv_get_member(old, id).layout) &&
        !follows(old, TV_REF, id == TV_SRC ? TV_DST : TV_SRC))
        fixed.copy.ref.layout = layout;
    return fixed;
}

static bool same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_same_function(cx, a, b).verdict == TV_HOLDS;
}

static bool same_member(tv_ctx *cx, const tv_trait *a, const tv_trait *b, tv_member_id id)
{
    const tv_layout *x = tv_get_member(a, id).layout, *y = tv_get_member(b, id).layout;
    return x && y && same_function(cx, x, y);
}

static tv_fix fix_if_it_passes(const tv_check *check, const tv_trait *candidate)
{
    return passes(check, candidate) ? fix_of(check->cx, check->trait, candidate) : (tv_fix){0};
}

/* A change of one layout, if that will do. `fresh` is NULL, or all fitted to the placement. */
static tv_fix fix_one_layout(const tv_check *check, const tv_placement *actual,
                             const tv_trait *fresh)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;

    /* Either side of a transfer can be fitted to the other. Keep the one that CuTe would write. */
    bool src_first =
        (fresh && same_member(cx, old, fresh, TV_DST)) ||
        (!(fresh && same_member(cx, old, fresh, TV_SRC)) && tv_is_store(old->op.instruction));
    const tv_member_id order[] = {src_first ? TV_SRC : TV_DST, src_first ? TV_DST : TV_SRC, TV_REF,
                                  TV_VAL_ID};
    tv_fix fix = {0};
    for (size_t i = 0; i < TV_COUNT(order) && !fix.changes.count; i++) {
        tv_member_id id = order[i];
        const tv_layout *layout = fresh ? tv_get_member(fresh, id).layout : NULL;
        if (tv_is_transfer(actual)) {
            tv_end end = id == TV_SRC ? TV_SOURCE : TV_DESTINATION;
            layout =
                id <= TV_DST ? tv_fit_end(cx, actual, end, tv_operand_layout(old, !end)) : NULL;
        }
        tv_trait fixed = with_layout(old, id, layout);
        if (layout)
            fix = fix_if_it_passes(check, &fixed);
    }
    return fix;
}

/* For a 2D block whose registers are right, the other layouts as they follow from those. A memory
 * side that no rule objects to stays as it is. */
static tv_fix fix_around_registers(const tv_check *check, const tv_placement *actual)
{
    const tv_trait *old = check->trait;
    tv_trait fixed = *old;
    tv_set_block_layouts(check->cx, actual, tv_get_member(old, tv_register_side(old)).layout,
                         &fixed);
    const tv_layout *memory = tv_get_member(old, tv_memory_side(old)).layout;
    if (tv_mode_is_uniform(check->cx, memory, 0) &&
        !tv_has_fired(check->result, TV_RULE_THREAD_COUNT) &&
        !tv_has_fired(check->result, TV_RULE_SIDE_MISMATCH))
        tv_set_layout(&fixed, tv_memory_side(old), memory);
    return fix_if_it_passes(check, &fixed);
}

/* The least change that makes the trait claim `actual`. */
static tv_fix fix_to_placement(const tv_check *check, const tv_placement *actual)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    bool by_origin = tv_addressing_of(actual) == TV_BLOCK_ORIGIN;
    if (by_origin) {
        tv_trait_comparison c = tv_compare_trait(cx, old, actual);
        if (tv_agrees(&c))
            return fix_around_registers(check, actual);
    }
    tv_trait fresh = *old;
    bool fitted = tv_fit_trait(cx, actual, &fresh);
    bool swapped = fitted && tv_is_transfer(actual) &&
                   same_function(cx, old->copy.src.layout, fresh.copy.dst.layout) &&
                   same_function(cx, old->copy.dst.layout, fresh.copy.src.layout);
    tv_fix fix = swapped ? fix_if_it_passes(check, &fresh) : (tv_fix){0};
    if (!fix.changes.count && !by_origin) /* there, both sides have the registers' values */
        fix = fix_one_layout(check, actual, fitted ? &fresh : NULL);
    if (fix.changes.count || !fitted)
        return fix;
    if (same_member(cx, old, &fresh, TV_THR_ID))
        fresh.thr_id = old->thr_id;
    if (same_member(cx, old, &fresh, TV_VAL_ID))
        fresh.copy.val_id = old->copy.val_id;
    return fix_if_it_passes(check, &fresh);
}

/* `a`, with the stride of its `*leaf`-th leaf replaced. */
static const tv_layout *with_stride(tv_ctx *cx, const tv_layout *a, ptrdiff_t *leaf, tv_int stride)
{
    if (!a->depth)
        return (*leaf)-- == 0 ? tv_leaf(cx, a->leaf.shape, stride) : a;
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
    for (size_t i = 0; modes && i < a->count; i++)
        modes[i] = with_stride(cx, a->modes[i], leaf, stride);
    return tv_layout_list(cx, modes, a->count);
}

/* In a layout with no holes, the strides run 1, s0, s0*s1 and so on. This is the first of those
 * that no leaf but the `skipped`-th has. */
static tv_int vacant_stride(tv_ctx *cx, tv_modes leaves, size_t skipped)
{
    tv_int stride = tv_int_of(1);
    for (size_t round = 0; round < leaves.count; round++)
        for (size_t i = 0; i < leaves.count; i++)
            if (i != skipped && tv_int_eq(leaves.at[i].stride, stride))
                stride = tv_int_mul(cx, stride, leaves.at[i].shape);
    return stride;
}

/* A change of one stride, if exactly one fixes the trait. */
static tv_fix fix_one_stride(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    tv_fix fix = {0};
    for (tv_member_id id = tv_first_side(old); id < tv_first_side(old) + TV_SIDES; id++) {
        const tv_layout *side = tv_get_member(old, id).layout;
        if (!side || side->outer || side->leaves > MAX_LEAVES_TO_FIX)
            continue;
        tv_modes leaves = tv_leaves(cx, side);
        for (size_t i = 0; i < leaves.count; i++) {
            tv_int stride = vacant_stride(cx, leaves, i);
            if (tv_int_is(leaves.at[i].shape, 1) || tv_int_eq(stride, leaves.at[i].stride))
                continue;
            const tv_layout *layout = with_stride(cx, side, &(ptrdiff_t){(ptrdiff_t)i}, stride);
            tv_trait fixed = with_layout(old, id, layout);
            if (!passes(check, &fixed))
                continue;
            if (fix.code)
                return (tv_fix){0};
            fix = fix_of(cx, old, &fixed);
        }
    }
    return fix;
}

/* The threads that the layouts have, in order. */
static tv_fix fix_thr_id(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    const tv_layout *side = tv_get_member(old, tv_first_side(old)).layout;
    if (tv_rank(side) != 2 || old->kind != TV_COPY_TRAIT)
        return (tv_fix){0};
    tv_trait fixed = *old;
    fixed.thr_id.layout = tv_make_layout(cx, tv_tuple_of(cx, tv_thread_count(cx, side)), NULL);
    return fix_if_it_passes(check, &fixed);
}

/* A Ref that is the side in registers. */
static tv_fix fix_ref(const tv_check *check)
{
    const tv_trait *old = check->trait;
    if (old->kind != TV_COPY_TRAIT)
        return (tv_fix){0};
    tv_trait fixed = *old;
    fixed.copy.ref.layout = tv_get_member(old, tv_register_side(old)).layout;
    return fix_if_it_passes(check, &fixed);
}

static tv_span place_of_fix(const tv_trait *trait, tv_fix fix)
{
    tv_member_id id = 0;
    while (!tv_equal(fix.changes.at[0].name, tv_member_key(id)))
        id++;
    return tv_get_member(trait, id).at;
}

/* The last error at this place; else the last of all. */
static tv_finding *error_at(const tv_result *result, tv_span at)
{
    tv_finding *last = NULL, *there = NULL;
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (finding->severity != TV_ERROR)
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

void tv_offer_fix(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    bool block = tv_is_block_trait(check->trait);
    if (!(block ? check->result->findings.count > 0 : tv_has_error(check->result)) || tv_failed(cx))
        return;
    const tv_placement *seen = tv_seen_by(check, tv_strongest_witness(check));
    tv_fix fix = block ? (tv_fix){0} : fix_thr_id(check);
    if (!fix.changes.count && !block)
        fix = fix_ref(check);
    bool guessed = !fix.changes.count && !seen && !block;
    if (!fix.changes.count && seen)
        fix = fix_to_placement(check, seen);
    else if (guessed)
        fix = fix_one_stride(check);
    if (tv_failed(cx) || !fix.changes.count) {
        tv_take_error(cx); /* a search that gives up takes nothing from the findings */
        return;
    }
    if (block) {
        attach_to_all(check->result, fix);
        return;
    }
    tv_span at = place_of_fix(check->trait, fix);
    tv_finding *finding = error_at(check->result, seen ? TV_NOWHERE : at);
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
