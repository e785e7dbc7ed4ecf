#include "verify/traits/fix.h"

#include "algebra/notation/lexer.h"
#include "verify/files.h"
#include "verify/traits/fit.h"
#include "verify/traits/tcgen05.h"
#include "verify/xe/xe.h"

enum { MAX_LEAVES_TO_MEND = 32 };

static bool passes(const tv_check *check, const tv_trait *candidate)
{
    tv_result result = {.kind = check->result->kind, .trait = candidate};
    tv_check trial = {check->cx, &result, .trait = candidate, .seen = check->seen,
                      .on_trial = true};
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
static const tv_layout *left_alone(const tv_trait *old, const tv_trait *mended, tv_member_id id)
{
    for (tv_member_id other = 0; other < TV_MEMBERS; other++) {
        const tv_layout *now = tv_get_member(mended, other).layout;
        if (follows(old, id, other))
            return now;
        if (id != other && mentions(old, id, other) && !same(now, tv_get_member(old, other).layout))
            return NULL;
    }
    return tv_get_member(old, id).layout;
}

static tv_fix fix_of(tv_ctx *cx, const tv_trait *old, const tv_trait *mended)
{
    bool script = old->at.source && tv_is_script(old->at.source->name);
    tv_fix fix = {0};
    tv_text code = {.cx = cx};
    for (tv_member_id id = 0; id < TV_MEMBERS; id++) {
        const tv_layout *layout = tv_get_member(mended, id).layout;
        if (same(layout, left_alone(old, mended, id)))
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
    tv_trait mended = *old;
    tv_set_layout(&mended, id, layout);
    if ((id == TV_SRC || id == TV_DST) && same(old->ref.layout, tv_get_member(old, id).layout) &&
        !follows(old, TV_REF, id == TV_SRC ? TV_DST : TV_SRC))
        mended.ref.layout = layout;
    return mended;
}

static bool same_function(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_same_function(cx, a, b).verdict == TV_HOLDS;
}

/* The least change that makes the trait claim `transfer`: one side if that will do, else both. */
static tv_fix fix_to_transfer(const tv_check *check, const tv_transfer *transfer)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    tv_trait fresh = *old;
    bool fitted = tv_fit_trait(cx, transfer, &fresh);

    bool swapped = fitted && same_function(cx, old->src.layout, fresh.dst.layout) &&
                   same_function(cx, old->dst.layout, fresh.src.layout);
    if (swapped && passes(check, &fresh))
        return fix_of(cx, old, &fresh);

    /* Either side could be bent to the other. Keep the one that is written as CuTe would. */
    bool keep_dst = fitted && same_function(cx, old->dst.layout, fresh.dst.layout);
    bool keep_src = fitted && same_function(cx, old->src.layout, fresh.src.layout);
    bool src_first = keep_dst || (!keep_src && tv_is_store(old->op.instruction));
    for (int attempt = 0; attempt < 2; attempt++) {
        tv_member_id id = src_first == (attempt == 0) ? TV_SRC : TV_DST;
        const tv_layout *side = id == TV_SRC ? tv_fit_src(cx, transfer, old->dst.layout)
                                             : tv_fit_dst(cx, transfer, old->src.layout);
        tv_trait mended = with_layout(old, id, side);
        if (side && passes(check, &mended))
            return fix_of(cx, old, &mended);
    }
    return fitted && passes(check, &fresh) ? fix_of(cx, old, &fresh) : (tv_fix){0};
}

/* The model's layouts: one of them if that will do, else all that differ. */
static tv_fix fix_to_places(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    tv_trait fresh = *old;
    if (!tv_fit_tcgen05_trait(cx, &fresh))
        return (tv_fix){0};
    for (tv_member_id id = TV_THR_ID; id <= TV_VAL_ID; id++) {
        const tv_layout *was = tv_get_member(old, id).layout,
                        *now = tv_get_member(&fresh, id).layout;
        tv_trait mended = with_layout(old, id, now);
        if (passes(check, &mended))
            return fix_of(cx, old, &mended);
        if ((id == TV_THR_ID || id == TV_VAL_ID) && same_function(cx, was, now))
            tv_set_layout(&fresh, id, was);
    }
    return passes(check, &fresh) ? fix_of(cx, old, &fresh) : (tv_fix){0};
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

/* A change of one stride, if exactly one mends the trait. */
static tv_fix fix_one_stride(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_trait *old = check->trait;
    tv_fix fix = {0};
    for (tv_member_id id = tv_first_side(old); id < tv_first_side(old) + TV_SIDES; id++) {
        const tv_layout *side = tv_get_member(old, id).layout;
        if (!side || side->outer || side->leaves > MAX_LEAVES_TO_MEND)
            continue;
        tv_modes leaves = tv_leaves(cx, side);
        for (size_t i = 0; i < leaves.count; i++) {
            tv_int stride = vacant_stride(cx, leaves, i);
            if (tv_int_is(leaves.at[i].shape, 1) || tv_int_eq(stride, leaves.at[i].stride))
                continue;
            const tv_layout *layout = with_stride(cx, side, &(ptrdiff_t){(ptrdiff_t)i}, stride);
            tv_trait mended = with_layout(old, id, layout);
            if (!passes(check, &mended))
                continue;
            if (fix.code)
                return (tv_fix){0};
            fix = fix_of(cx, old, &mended);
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
    tv_trait mended = *old;
    mended.thr_id.layout = tv_make_layout(cx, tv_tuple_of(cx, tv_thread_count(cx, side)), NULL);
    return passes(check, &mended) ? fix_of(cx, old, &mended) : (tv_fix){0};
}

/* A Ref that is the side in registers. */
static tv_fix fix_ref(const tv_check *check)
{
    const tv_trait *old = check->trait;
    tv_trait mended = *old;
    mended.ref.layout = tv_is_store(old->op.instruction) ? old->src.layout : old->dst.layout;
    bool mends = old->kind == TV_COPY_TRAIT && passes(check, &mended);
    return mends ? fix_of(check->cx, old, &mended) : (tv_fix){0};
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

/* One fix mends all the layouts of an Xe trait, so each finding about them has it, warnings too.
 * The last shows its code. */
static void offer_xe_fix(const tv_check *check)
{
    tv_trait mended;
    bool mends = tv_xe_mend(check, &mended) && passes(check, &mended);
    tv_fix fix = mends ? fix_of(check->cx, check->trait, &mended) : (tv_fix){0};
    for (size_t i = check->result->findings.count; i-- && fix.changes.count;) {
        tv_finding *finding = check->result->findings.at[i];
        const char *rule = finding->rule->name;
        if (tv_equal(rule, "prefetch-footprint") || tv_equal(rule, "block-shape"))
            continue;
        finding->fix = fix;
        fix.code = NULL;
    }
    tv_take_error(check->cx); /* a search that gives up takes nothing from the findings */
}

void tv_offer_fix(const tv_check *check)
{
    tv_ctx *cx = check->cx;
    if (tv_is_xe_trait(check->trait) && check->result->findings.count && !tv_failed(cx)) {
        offer_xe_fix(check);
        return;
    }
    if (!tv_has_fired(check->result, NULL) || tv_failed(cx))
        return;
    const tv_transfer *seen = tv_seen_by(check, tv_strongest_witness(check));
    tv_fix fix = fix_thr_id(check);
    if (!fix.changes.count)
        fix = fix_ref(check);
    bool modelled = seen || check->result->evidence[TV_BY_MODEL];
    bool guessed = !fix.changes.count && !modelled;
    if (!fix.changes.count)
        fix = seen       ? fix_to_transfer(check, seen)
              : modelled ? fix_to_places(check)
                         : fix_one_stride(check);
    if (tv_failed(cx) || !fix.changes.count) {
        tv_take_error(cx); /* a search that gives up takes nothing from the findings */
        return;
    }
    tv_span at = place_of_fix(check->trait, fix);
    tv_finding *finding = error_at(check->result, modelled ? TV_NOWHERE : at);
    finding->fix = fix;
    if (guessed)
        tv_note(cx, finding,
                "the fix is the only change of one stride that passes; no model confirms it");
    if (check->trait->instance)
        tv_note(cx, finding, "the fix is for this instance of the template");
    /* Either side can be blamed for a wrong transfer, so point at the one to replace. */
    if (at.source && tv_equal(finding->rule->name, "wrong-transfer"))
        finding->at = at;
}
