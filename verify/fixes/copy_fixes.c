/* The search for a tiled copy's fixes. Each kind of change is first tried alone. Changes are
 * combined only if none is enough by itself. */
#include "verify/fixes/copy_fixes.h"

#include "base/map.h"
#include "sim/plans/tmem_copy.h"
#include "traits/catalog/catalog.h"
#include "traits/tiled/partition.h"
#include "verify/fixes/candidates.h"
#include "verify/plans/judge_plan.h"

#include <inttypes.h>
#include <limits.h>

/* A candidate's penalty is the sum of those of its warnings, or REJECTED if it does not pass. */
enum { BANK_CONFLICT_PENALTY = 1, UNCOALESCED_PENALTY = 2, REJECTED = INT_MAX };

enum {
    MAX_TILE_EXCESS = 4, /* the factor by which a candidate's tiles may exceed the tensor */
    LARGE = 1 << 16,     /* elements, above which a candidate is first tried cropped */
    BUDGET = 1 << 26,    /* elements that all trials together may simulate */
};

typedef struct {
    tv_ctx *cx;
    const tv_scope *catalog;
    int64_t elements, budget;
    tv_map tried;               /* a spec's text -> its penalty, as an int */
    const char *earlier_advice; /* for the changes that the copy already has, or "" */
    bool combining;             /* whether it has any */
    tv_copy_fixes out;
} search;

static bool has_legal_vectors(tv_ctx *cx, const tv_copy *copy)
{
    const tv_result *result = tv_try_plan(cx, tv_copy_spec(cx, copy));
    return result && !tv_has_fired(result, TV_RULE_NOT_CONTIGUOUS) &&
           !tv_has_fired(result, TV_RULE_MISALIGNED);
}

/* Whether the tiles so exceed the tensor that most accesses would be guarded off. */
static bool tiles_far_exceed_tensor(const search *s, const tv_copy *copy)
{
    tv_ctx *cx = s->cx;
    const tv_layout *tensor = tv_sized_layout(cx, copy);
    if (tv_failed(cx))
        return true;
    tv_int covered =
        tv_size(cx, tv_zipped_divide(cx, tv_compact(cx, tv_product_each(cx, tv_shape(cx, tensor))),
                                     copy->tiled->tiler));
    return !tv_take_compile_error(cx) &&
           tv_int_lt(tv_int_of(MAX_TILE_EXCESS * s->elements), covered);
}

static int simulate_penalty(search *s, const tv_copy *copy, const tv_plan_spec *spec)
{
    if (tiles_far_exceed_tensor(s, copy))
        return REJECTED;
    if (s->elements > LARGE) {
        tv_copy corner = tv_cropped(s->cx, copy);
        if (s->budget < s->elements || !has_legal_vectors(s->cx, &corner))
            return REJECTED;
    }
    s->budget -= s->elements;
    const tv_result *result = tv_try_plan(s->cx, spec);
    if (!result || result->outcome != TV_RESULT_PASS ||
        tv_has_fired(result, TV_RULE_RUNTIME_STRIDE))
        return REJECTED;
    return UNCOALESCED_PENALTY * tv_has_fired(result, TV_RULE_UNCOALESCED) +
           BANK_CONFLICT_PENALTY * tv_has_fired(result, TV_RULE_BANK_CONFLICT);
}

/* Each distinct candidate is simulated only once. */
static int penalty(search *s, const tv_copy *copy)
{
    const tv_plan_spec *spec = copy->tiled->compile_error ? NULL : tv_copy_spec(s->cx, copy);
    if (!spec)
        return REJECTED;
    const int *known = tv_map_get(&s->tried, spec->text, strlen(spec->text));
    if (known)
        return *known;
    int found = simulate_penalty(s, copy, spec);
    tv_map_put(s->cx, &s->tried, spec->text, strlen(spec->text),
               tv_duplicate(s->cx, &found, sizeof found));
    return found;
}

/* The first candidate with the lowest penalty, or NULL if no penalty is below `bound`. */
static const tv_copy *best_of(search *s, tv_candidates copies, int bound)
{
    const tv_copy *best = NULL;
    for (size_t i = 0; i < copies.count && bound; i++) {
        int found = penalty(s, &copies.at[i]);
        if (found < bound) {
            bound = found;
            best = &copies.at[i];
        }
    }
    return best;
}

static void offer(search *s, const tv_copy *copy, const char *advice)
{
    if (!copy || penalty(s, copy) == REJECTED)
        return;
    tv_copy_fix fix = {*copy, tv_format(s->cx, "%s%s", s->earlier_advice, advice)};
    TV_PUSH(s->cx, &s->out.found, fix);
}

static const char *tiling_advice(tv_ctx *cx, const tv_copy *copy)
{
    const tv_tiled_copy *tiled = copy->tiled;
    const char *tile = tv_tuple_text(cx, tiled->tiler);
    for (size_t mode = 0; mode < tv_rank(tiled->given.values); mode++)
        if (tv_int_is(tiled->given.values->modes[mode]->leaf.stride, 1))
            return tv_format(cx, "run each thread's values along mode %zu, in a tile of %s", mode,
                             tile);
    return tv_format(cx, "lay the threads out as a tile of %s", tile);
}

static const char *op_advice(tv_ctx *cx, const tv_copy *copy)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    int64_t bytes = tv_operand_bits(cx, atom, TV_SOURCE) / 8;
    if (copy->tiled->given.mma || !tv_int_is(tv_size(cx, atom->thr_id), 1))
        return "take the widest atom that fits this tiling, type and major";
    return tv_format(cx, "take the widest legal vector, of %" PRId64 " byte%s", bytes,
                     tv_plural(bytes));
}

/* Offers the widest op that passes with the tiling unchanged. If there is no fix at all, offers the
 * widest op that passes with another tiling. */
static void try_ops(search *s, const tv_copy *copy)
{
    tv_candidates ops = tv_with_other_ops(s->cx, s->catalog, copy);
    size_t offered = s->out.found.count;
    for (size_t i = 0; i < ops.count; i++) {
        if (penalty(s, &ops.at[i]) == REJECTED)
            continue;
        if (s->out.found.count == offered)
            offer(s, &ops.at[i], op_advice(s->cx, &ops.at[i]));
        if (!s->combining)
            TV_PUSH(s->cx, &s->out.ops, ops.at[i].tiled->atom->trait->name);
        if (s->elements > LARGE)
            break;
    }
    for (size_t i = 0; i < ops.count && !s->out.found.count; i++) {
        const tv_copy *best = best_of(s, tv_with_other_tilings(s->cx, &ops.at[i]), REJECTED);
        if (best)
            offer(
                s, best,
                tv_format(s->cx, "%s, and %s", op_advice(s->cx, best), tiling_advice(s->cx, best)));
    }
}

/* An auto-vectorizing copy would pass with any tiling that CuTe cannot vectorize, so tilings that
 * narrow its vectors are left out. */
static tv_candidates tilings_that_keep_width(tv_ctx *cx, const tv_copy *copy)
{
    tv_candidates all = tv_with_other_tilings(cx, copy), kept = {0};
    if (!tv_vector_limit(copy->tiled->atom))
        return all;
    int64_t width = tv_partition_copy(cx, copy).static_width;
    for (size_t i = 0; i < all.count; i++)
        if (tv_partition_copy(cx, &all.at[i]).static_width >= width)
            TV_PUSH(cx, &kept, all.at[i]);
    return kept;
}

static void try_tilings(search *s, const tv_copy *copy)
{
    const tv_copy *best = best_of(s, tilings_that_keep_width(s->cx, copy), REJECTED);
    if (best)
        offer(s, best, tiling_advice(s->cx, best));
    offer(s, best_of(s, tv_with_larger_mma_tile(s->cx, copy), REJECTED),
          "give the MMA a tile that holds a whole atom");
}

/* --- Changes outside the tiled copy. Each returns its advice, or NULL for no change. --- */

static const char *launch_tiled_threads(tv_ctx *cx, tv_copy *copy)
{
    if (!copy->threads || !copy->tiled->layout_tv)
        return NULL;
    int64_t tiled_threads = tv_mode_count(cx, copy->tiled->layout_tv, 0), launched = copy->threads;
    copy->threads = 0;
    if (launched < tiled_threads)
        return tv_format(cx, "launch all %" PRId64 " threads", tiled_threads);
    return launched > tiled_threads ? "keep the spare threads out" : NULL;
}

static const char *separate_rows(tv_ctx *cx, tv_copy *copy)
{
    const tv_layout *old = copy->dst.layout;
    copy->dst.layout = tv_without_overlap(cx, old);
    return copy->dst.layout != old ? "keep the rows of dst apart" : NULL;
}

/* An end whose vectors are legal already is left as it is. */
static const char *align_tensors(tv_ctx *cx, tv_copy *copy)
{
    tv_copy both = *copy;
    both.src = tv_aligned_tensor(cx, copy, TV_SOURCE);
    both.dst = tv_aligned_tensor(cx, copy, TV_DESTINATION);
    bool base = false, pitch = false, swizzle = false;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !tv_failed(cx); end++) {
        const tv_tensor *old = &copy->tensors[end], *aligned = &both.tensors[end];
        if (!old->layout ||
            (old->align == aligned->align && tv_layout_equal(old->layout, aligned->layout)))
            continue;
        tv_copy without = both;
        without.tensors[end] = *old;
        tv_copy corner = tv_cropped(cx, &without);
        if (has_legal_vectors(cx, &corner)) {
            both = without;
            continue;
        }
        base |= old->align != aligned->align;
        pitch |= !tv_layout_equal(tv_with_outer(cx, old->layout, aligned->layout->outer),
                                  aligned->layout);
        swizzle |= !tv_outer_equal(old->layout->outer, aligned->layout->outer);
    }
    *copy = both;
    const char *advice = tv_format(cx, "%s%s%s", base ? ", align the base" : "",
                                   pitch ? ", take the next legal pitch" : "",
                                   swizzle ? ", swizzle whole vectors" : "");
    return base || pitch || swizzle ? advice + strlen(", ") : NULL;
}

static const char *make_strides_static(tv_ctx *cx, tv_copy *copy)
{
    bool changed = false;
    for (tv_tensor *t = copy->tensors; t < copy->tensors + 2; t++) {
        const tv_layout *old = t->layout;
        t->layout = tv_with_static_ones(cx, old);
        changed |= !tv_is_same_type(cx, old, t->layout);
    }
    return changed ? "make the stride of 1 static" : NULL;
}

static const char *guard_edge(tv_ctx *cx, tv_copy *copy)
{
    tv_copy old = *copy;
    *copy = tv_with_edge_guard(cx, &old);
    if (old.predicate)
        return "make the predicate from this copy's own partition";
    bool changed = tv_guarding_extent(&old.src) != tv_guarding_extent(&copy->src) ||
                   tv_guarding_extent(&old.dst) != tv_guarding_extent(&copy->dst);
    return changed ? "guard the edge" : NULL;
}

static const char *(*const adjustments[])(tv_ctx *, tv_copy *) = {
    launch_tiled_threads, make_strides_static, separate_rows, align_tensors, guard_edge};

/* copy_if does not vectorize, so an auto-vectorizing copy that gets a guard needs another op too.
 */
static void offer_adjusted(search *s, const tv_copy *copy, const tv_copy *adjusted,
                           const char *advice)
{
    if (!tv_is_guarded(adjusted) || !tv_assumes_alignment(adjusted->tiled->atom) ||
        adjusted->predicate || penalty(s, adjusted) != REJECTED) {
        offer(s, adjusted, advice);
        return;
    }
    tv_candidates ops = tv_with_other_ops(s->cx, s->catalog, adjusted);
    size_t i = 0;
    while (i < ops.count && penalty(s, &ops.at[i]) == REJECTED)
        i++;
    if (i == ops.count)
        return;
    tv_copy op_alone = *copy;
    op_alone.tiled = ops.at[i].tiled;
    if (penalty(s, &op_alone) == REJECTED)
        offer(s, &ops.at[i], tv_format(s->cx, "%s, and %s", advice, op_advice(s->cx, &ops.at[i])));
}

/* A predicate was made for one tiling and one atom, so neither changes while it is there. */
static void try_each(search *s, const tv_copy *copy, size_t first_adjustment)
{
    if (!copy->predicate)
        try_tilings(s, copy);
    for (size_t i = first_adjustment; i < TV_COUNT(adjustments); i++) {
        tv_copy adjusted = *copy;
        const char *advice = adjustments[i](s->cx, &adjusted);
        if (advice)
            offer_adjusted(s, copy, &adjusted, advice);
    }
    if (!copy->predicate)
        try_ops(s, copy);
}

static search search_for(tv_ctx *cx, const tv_copy *copy)
{
    const tv_layout *tensor = tv_sized_layout(cx, copy);
    tv_int size = tensor ? tv_size(cx, tensor) : tv_int_of(1);
    const tv_layout *tile = copy->tiled->layout_tv;
    if (tile) { /* each spare thread has as many values as the others */
        tv_int thread_groups =
            tv_int_ceil_div(cx, tv_int_of(copy->threads), tv_mode_size(cx, tile, 0));
        size = tv_int_mul(cx, tv_int_max(size, tv_size(cx, tile)),
                          tv_int_max(thread_groups, tv_int_of(1)));
    }
    return (search){cx, .elements = tv_int_min(size, tv_int_of(BUDGET + 1)).word, .budget = BUDGET,
                    .earlier_advice = ""};
}

tv_copy_fixes tv_find_copy_fixes(tv_ctx *cx, const tv_copy *copy)
{
    search s = search_for(cx, copy);
    if (s.elements > TV_MAX_PLAN_SLOTS)
        return s.out;
    const tv_scope *functions =
        TV_MAKE(cx, tv_scope, .parent = &tv_algebra_scope, .functions = tv_trait_functions);
    s.catalog = tv_catalog_load(cx, functions).scope;
    try_each(&s, copy, 0);
    tv_copy combined = *copy;
    for (size_t i = 0; i < TV_COUNT(adjustments) && !s.out.found.count && !tv_failed(cx); i++) {
        const char *advice = adjustments[i](cx, &combined);
        if (!advice)
            continue;
        s.combining = true;
        s.earlier_advice = tv_format(cx, "%s%s, and ", s.earlier_advice, advice);
        try_each(&s, &combined, i + 1);
    }
    return s.out;
}

static tv_copy_fixes find_coalescing_fix(tv_ctx *cx, const tv_copy *copy)
{
    search s = search_for(cx, copy);
    const tv_copy *best = copy->predicate
                              ? NULL
                              : best_of(&s, tilings_that_keep_width(cx, copy), UNCOALESCED_PENALTY);
    if (best)
        offer(&s, best, tiling_advice(cx, best));
    return s.out;
}

/* Each finding gets the changes, but only the last gets the code, so that a report prints it once.
 */
void tv_offer_fix(tv_result *result, tv_fix fix, const tv_rule *rule)
{
    for (size_t i = result->findings.count; i--;) {
        tv_finding *finding = result->findings.at[i];
        if (rule ? finding->rule == rule : finding->severity == TV_ERROR) {
            finding->fix = fix;
            fix.code = NULL;
        }
    }
}

void tv_fix_copy(tv_ctx *cx, tv_result *result)
{
    const tv_copy *copy = tv_copy_of(result->of_plan.spec);
    bool has_errors = tv_has_error(result);
    if (!copy || tv_failed(cx) || !(has_errors || tv_has_fired(result, TV_RULE_UNCOALESCED)))
        return;
    if (!copy->src.layout && !copy->dst.layout) /* any op at all would pass */
        return;
    if (tv_uses_tensor_memory(copy)) /* its errors name an op or a layout that fits */
        return;
    size_t warnings = cx->warning_count;
    tv_copy_fixes fixes = has_errors ? tv_find_copy_fixes(cx, copy) : find_coalescing_fix(cx, copy);
    tv_fix fix = tv_describe_fixes(cx, copy, &fixes);
    tv_keep_warnings(cx, warnings);
    if (tv_failed(cx)) { /* if the search reaches a limit, no fix is offered */
        tv_take_error(cx);
        return;
    }
    tv_offer_fix(result, fix, has_errors ? NULL : tv_rule_at(TV_RULE_UNCOALESCED));
}
