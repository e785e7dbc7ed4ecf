/* The search. Each kind of change is tried on its own; only if none is enough are they stacked. */
#include "verify/fixes/copy_fixes.h"

#include "base/map.h"
#include "traits/catalog/catalog.h"
#include "traits/tiled/partition.h"
#include "verify/fixes/candidates.h"
#include "verify/plans/judge_plan.h"

#include <inttypes.h>
#include <limits.h>

enum {
    REJECTED = INT_MAX,
    OVERSHOOT = 4,
    LARGE = 1 << 16,  /* elements, past which a candidate must first pass on a corner */
    BUDGET = 1 << 26, /* elements that all trials together may simulate */
};

typedef struct {
    tv_ctx *cx;
    const tv_scope *catalog;
    int64_t elements, budget;
    tv_map tried;       /* a spec's text -> its int of demerits */
    const char *before; /* advice that the copy in hand has taken already, or "" */
    tv_remedies out;
} search;

static bool has_legal_vectors(tv_ctx *cx, const tv_copy *copy)
{
    const tv_result *result = tv_try_plan(cx, tv_copy_spec(cx, copy));
    return result && !tv_has_fired(result, TV_RULE_NOT_CONTIGUOUS) &&
           !tv_has_fired(result, TV_RULE_MISALIGNED);
}

/* Whether the tiles are so much larger than the tensor that most of the work would be guarded off.
 */
static bool overshoots(const search *s, const tv_copy *copy)
{
    tv_ctx *cx = s->cx;
    const tv_layout *tensor = copy->src.layout ? copy->src.layout : copy->dst.layout;
    if (tv_failed(cx))
        return true;
    tv_int covered =
        tv_size(cx, tv_zipped_divide(cx, tv_compact(cx, tv_product_each(cx, tv_shape(cx, tensor))),
                                     copy->tiled->tiler));
    return !tv_take_compile_error(cx, "") && tv_int_lt(tv_int_of(OVERSHOOT * s->elements), covered);
}

static int simulate(search *s, const tv_copy *copy, const tv_plan_spec *spec)
{
    if (overshoots(s, copy))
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
    return 2 * tv_has_fired(result, TV_RULE_UNCOALESCED) +
           tv_has_fired(result, TV_RULE_BANK_CONFLICT);
}

/* REJECTED unless the copy passes; else the more warnings, the higher. */
static int demerits(search *s, const tv_copy *copy)
{
    const tv_plan_spec *spec = copy->tiled->compile_error ? NULL : tv_copy_spec(s->cx, copy);
    if (!spec)
        return REJECTED;
    const int *known = tv_map_get(&s->tried, spec->text, strlen(spec->text));
    if (known)
        return *known;
    int found = simulate(s, copy, spec);
    tv_map_put(s->cx, &s->tried, spec->text, strlen(spec->text),
               tv_duplicate(s->cx, &found, sizeof found));
    return found;
}

/* The first of those with the fewest demerits, or NULL if none has less than `least`. */
static const tv_copy *best_of(search *s, tv_copies_to_try copies, int least)
{
    const tv_copy *best = NULL;
    for (size_t i = 0; i < copies.count && least; i++) {
        int found = demerits(s, &copies.at[i]);
        if (found < least) {
            least = found;
            best = &copies.at[i];
        }
    }
    return best;
}

static void offer(search *s, const tv_copy *copy, const char *advice)
{
    if (!copy || demerits(s, copy) == REJECTED)
        return;
    tv_remedy remedy = {*copy, tv_format(s->cx, "%s%s", s->before, advice)};
    TV_PUSH(s->cx, &s->out.found, remedy);
}

static const char *arrangement_advice(tv_ctx *cx, const tv_copy *copy)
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

/* If no op fits the threads and values as they are, the widest that fits others. */
static void try_ops(search *s, const tv_copy *copy)
{
    tv_copies_to_try ops = tv_with_other_ops(s->cx, s->catalog, copy);
    size_t offered = s->out.found.count;
    for (size_t i = 0; i < ops.count; i++) {
        if (demerits(s, &ops.at[i]) == REJECTED)
            continue;
        if (s->out.found.count == offered)
            offer(s, &ops.at[i], op_advice(s->cx, &ops.at[i]));
        if (!*s->before)
            TV_PUSH(s->cx, &s->out.ops, ops.at[i].tiled->atom->trait->name);
        if (s->elements > LARGE)
            break;
    }
    for (size_t i = 0; i < ops.count && !s->out.found.count; i++) {
        const tv_copy *best = best_of(s, tv_rearranged(s->cx, &ops.at[i]), REJECTED);
        if (best)
            offer(s, best,
                  tv_format(s->cx, "%s, and %s", op_advice(s->cx, best),
                            arrangement_advice(s->cx, best)));
    }
}

/* An auto-vectorizing copy can always be made to pass by a tiling that CuTe cannot vectorize. */
static tv_copies_to_try rearranged_as_wide(tv_ctx *cx, const tv_copy *copy)
{
    tv_copies_to_try all = tv_rearranged(cx, copy), kept = {0};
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
    const tv_copy *best = best_of(s, rearranged_as_wide(s->cx, copy), REJECTED);
    if (best)
        offer(s, best, arrangement_advice(s->cx, best));
    offer(s, best_of(s, tv_with_larger_mma_tile(s->cx, copy), REJECTED),
          "give the MMA a tile that holds a whole atom");
}

/* --- Changes that leave the tiled copy alone. Each returns its advice, or NULL if it changes
 * nothing. --- */

static const char *launch_own_threads(tv_ctx *cx, tv_copy *copy)
{
    if (!copy->threads || !copy->tiled->layout_tv)
        return NULL;
    int64_t own = tv_mode_count(cx, copy->tiled->layout_tv, 0), launched = copy->threads;
    copy->threads = 0;
    return launched == own  ? NULL
           : launched > own ? "keep the spare threads out"
                            : tv_format(cx, "launch all %" PRId64 " threads", own);
}

static const char *part_rows(tv_ctx *cx, tv_copy *copy)
{
    const tv_layout *old = copy->dst.layout;
    copy->dst.layout = tv_with_rows_apart(cx, old);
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
        const tv_tensor *old = tv_tensor_at(copy, end), *new = tv_tensor_at(&both, end);
        if (!old->layout || (old->align == new->align &&tv_layout_equal(old->layout, new->layout)))
            continue;
        tv_copy without = both;
        *(end == TV_SOURCE ? &without.src : &without.dst) = *old;
        tv_copy corner = tv_cropped(cx, &without);
        if (has_legal_vectors(cx, &corner)) {
            both = without;
            continue;
        }
        base |= old->align != new->align;
        pitch |= !tv_layout_equal(tv_with_outer(cx, old->layout, new->layout->outer), new->layout);
        swizzle |= !tv_outer_equal(old->layout->outer, new->layout->outer);
    }
    *copy = both;
    const char *advice = tv_format(cx, "%s%s%s", base ? ", align the base" : "",
                                   pitch ? ", take the next legal pitch" : "",
                                   swizzle ? ", swizzle whole vectors" : "");
    return *advice ? advice + strlen(", ") : NULL;
}

static const char *guard(tv_ctx *cx, tv_copy *copy)
{
    tv_copy guarded = tv_guarded(cx, copy);
    bool changed = guarded.src.extent != copy->src.extent || guarded.dst.extent != copy->dst.extent;
    *copy = guarded;
    return changed ? "guard the edge" : NULL;
}

static const char *(*const adjustments[])(tv_ctx *, tv_copy *) = {launch_own_threads, part_rows,
                                                                  align_tensors, guard};

static void try_each(search *s, const tv_copy *copy, size_t first_adjustment)
{
    try_tilings(s, copy);
    for (size_t i = first_adjustment; i < TV_COUNT(adjustments); i++) {
        tv_copy adjusted = *copy;
        const char *advice = adjustments[i](s->cx, &adjusted);
        if (advice)
            offer(s, &adjusted, advice);
    }
    try_ops(s, copy);
}

static search search_for(tv_ctx *cx, const tv_copy *copy)
{
    const tv_layout *tensor = copy->src.layout ? copy->src.layout : copy->dst.layout;
    tv_int size = tensor ? tv_size(cx, tensor) : tv_int_of(1);
    const tv_layout *tile = copy->tiled->layout_tv;
    if (tile) { /* each spare thread has as many values as the others */
        tv_int crowd = tv_int_ceil_div(cx, tv_int_of(copy->threads), tv_mode_size(cx, tile, 0));
        size = tv_int_mul(cx, tv_int_max(size, tv_size(cx, tile)), tv_int_max(crowd, tv_int_of(1)));
    }
    return (search){cx, .elements = tv_int_min(size, tv_int_of(BUDGET + 1)).word, .budget = BUDGET,
                    .before = ""};
}

tv_remedies tv_find_remedies(tv_ctx *cx, const tv_copy *copy)
{
    search s = search_for(cx, copy);
    if (s.elements > TV_MAX_PLAN_SLOTS)
        return s.out;
    const tv_scope *functions =
        TV_MAKE(cx, tv_scope, .parent = &tv_algebra_scope, .functions = tv_trait_functions);
    s.catalog = tv_catalog_load(cx, functions).scope;
    try_each(&s, copy, 0);
    tv_copy stacked = *copy;
    for (size_t i = 0; i < TV_COUNT(adjustments) && !s.out.found.count && !tv_failed(cx); i++) {
        const char *advice = adjustments[i](cx, &stacked);
        if (!advice)
            continue;
        s.before = tv_format(cx, "%s%s, and ", s.before, advice);
        try_each(&s, &stacked, i + 1);
    }
    return s.out;
}

static tv_remedies coalesced(tv_ctx *cx, const tv_copy *copy)
{
    search s = search_for(cx, copy);
    const tv_copy *best = best_of(&s, rearranged_as_wide(cx, copy), 2);
    if (best)
        offer(&s, best, arrangement_advice(cx, best));
    return s.out;
}

void tv_remedy_copy(tv_ctx *cx, tv_result *result)
{
    const tv_copy *copy = tv_copy_of(result->of_plan.spec);
    bool broken = tv_has_error(result);
    if (!copy || tv_failed(cx) || !(broken || tv_has_fired(result, TV_RULE_UNCOALESCED)))
        return;
    if (!copy->src.layout && !copy->dst.layout) /* any op at all would pass */
        return;
    size_t warnings = cx->warning_count;
    tv_remedies remedies = broken ? tv_find_remedies(cx, copy) : coalesced(cx, copy);
    tv_fix fix = tv_fix_of_remedies(cx, copy, &remedies);
    tv_keep_warnings(cx, warnings);
    if (tv_failed(cx)) { /* a search that meets a limit only finds nothing */
        tv_take_error(cx);
        return;
    }
    /* One remedy mends them all, so people read it once, after the last. */
    for (size_t i = result->findings.count; i--;) {
        tv_finding *finding = result->findings.at[i];
        if (broken ? finding->severity == TV_ERROR : finding->rule->id == TV_RULE_UNCOALESCED) {
            finding->fix = fix;
            fix.code = NULL;
        }
    }
}
