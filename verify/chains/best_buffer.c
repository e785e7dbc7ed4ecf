/* The cheapest layout of a chain's buffer in shared memory. Every step that uses the buffer gets
 * the candidate, and it counts only if the chain then passes.
 *
 * If only threads address the buffer, the candidate is the one that the search over swizzles and
 * paddings finds. TMA and matrix descriptors know three swizzles, so with them the candidates are
 * those, on the buffer's own layout or on CuTe's layout atoms. */
#include "algebra/evaluate.h"
#include "sim/costs/cost_functions.h"
#include "sim/costs/swizzle_search.h"
#include "sim/plans/tiled_copy.h"
#include "traits/gmma/smem_atoms.h"
#include "verify/chains/chains.h"

#include <inttypes.h>

typedef struct {
    tv_swizzle_or_padding choice;
    const tv_layout *tiling;   /* NULL, or what stands inside the choice's swizzle */
    const tv_layout *replaced; /* by the tiling: the layout of the buffer's first use */
} candidate;

typedef struct {
    tv_ctx *cx;
    const tv_observations *runs;
    TV_LIST(tv_chain) chains; /* that share the buffer */
    const tv_layout *first;   /* the layout of its first use */
    tv_tensor_element element;
    bool is_described; /* by a descriptor */
    bool found;
    candidate best;
    int64_t wavefronts, ideal;
} search;

static tv_int offset_of(const tv_layout *a)
{
    return a && a->outer ? a->outer->offset : tv_int_of(0);
}

/* A stage or a block of the replaced layout becomes that same part of the tiling. */
static const tv_layout *part_of_tiling(tv_ctx *cx, const tv_layout *a, const candidate *c,
                                       tv_int *offset)
{
    const tv_layout *moved =
        tv_composition(cx, c->tiling, tv_left_inverse(cx, tv_inner(cx, c->replaced)));
    tv_int start = offset_of(c->replaced), within = tv_int_sub(cx, *offset, start);
    if (moved && tv_int_sign(within) > 0)
        *offset = tv_int_add(cx, start, tv_at(cx, moved, within));
    return tv_composition(cx, moved, tv_inner(cx, a));
}

static const tv_layout *with_candidate(tv_ctx *cx, const tv_layout *a, const void *data)
{
    const candidate *c = data;
    if (!c->tiling)
        return tv_swizzled_or_padded(cx, a, c->choice);
    tv_outer outer = {c->choice.swizzle, offset_of(a)};
    const tv_layout *view = c->tiling;
    if (!tv_int_eq(tv_size(cx, a), tv_size(cx, c->tiling)))
        view = part_of_tiling(cx, a, c, &outer.offset);
    else if (tv_major_mode(cx, a) != tv_major_mode(cx, c->tiling))
        view = tv_transposed_layout(cx, c->tiling);
    bool is_plain = !outer.swizzle.bits && tv_int_is(outer.offset, 0);
    return tv_with_outer(cx, view, is_plain ? NULL : tv_duplicate(cx, &outer, sizeof outer));
}

static tv_chain edited(tv_ctx *cx, const tv_chain *chain, const candidate *c)
{
    tv_chain_step *steps = tv_duplicate(cx, chain->steps, chain->count * sizeof *steps);
    for (size_t i = 0; steps && i < chain->count; i++)
        for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++)
            if (tv_step_layout(&steps[i], end, TV_SHARED))
                steps[i] = tv_edit_step_layout(cx, &steps[i], end, with_candidate, c);
    return steps ? tv_splice_chain(cx, chain, 0, chain->count, steps, chain->count) : *chain;
}

static void try_candidate(search *s, candidate c)
{
    int64_t wavefronts = 0, ideal = 0;
    if (s->found && s->wavefronts == s->ideal)
        return;
    for (size_t i = 0; i < s->chains.count; i++) {
        tv_chain chain = edited(s->cx, &s->chains.at[i], &c);
        tv_chain_trial trial = tv_try_chain(s->cx, &chain, s->runs);
        if (!trial.passes)
            return;
        wavefronts += trial.wavefronts;
        ideal += trial.ideal_wavefronts;
    }
    if (s->found && wavefronts >= s->wavefronts)
        return;
    s->found = true;
    s->best = c;
    s->wavefronts = wavefronts;
    s->ideal = ideal;
}

static tv_swizzle_or_padding swizzle_of_atom(search *s, tv_smem_atom_id id)
{
    tv_swizzle in_bytes = tv_smem_atom_swizzle(id);
    return (tv_swizzle_or_padding){
        in_bytes.bits ? tv_swizzle_in_elements(s->cx, in_bytes, s->element.bits) : (tv_swizzle){0}};
}

/* Of equal costs the first is kept: the buffer's own layout, and then the widest swizzle. */
static void try_hardware_layouts(search *s)
{
    tv_ctx *cx = s->cx;
    for (tv_smem_atom_id id = 0; id <= TV_INTER; id++)
        try_candidate(s, (candidate){swizzle_of_atom(s, id)});
    size_t rank = tv_rank(s->first);
    for (tv_smem_atom_id id = 0; id <= TV_INTER && (rank == 2 || rank == 3); id++) {
        tv_smem_atom atom = {id, !tv_major_mode(cx, s->first), s->element};
        const tv_layout *block = tv_inner(cx, tv_smem_atom_layout(cx, atom));
        const tv_layout *tiling =
            tv_tile_to_shape(cx, block, tv_product_each(cx, tv_shape(cx, s->first)), NULL);
        tiling = tv_coalesce_by(cx, tiling, tv_tuple_of_words(cx, (int64_t[]){1, 1, 1}, rank));
        if (!tv_take_compile_error(cx))
            try_candidate(s, (candidate){swizzle_of_atom(s, id), tiling, s->first});
    }
}

static void try_any_swizzle(search *s)
{
    tv_ctx *cx = s->cx;
    TV_LIST(tv_buffer_use) uses = {0};
    TV_EACH (const tv_chain, chain, s->chains) {
        for (size_t i = 0; i < chain->count; i++) {
            const tv_plan *plan = chain->steps[i].copy ? tv_lower(cx, chain->steps[i].copy) : NULL;
            for (tv_end end = TV_SOURCE; plan && end <= TV_DESTINATION; end++)
                if (plan->sides[end].space == TV_SHARED && tv_is_costed(plan, &plan->sides[end]))
                    TV_PUSH(cx, &uses, (tv_buffer_use){plan, &plan->sides[end]});
        }
    }
    if (!uses.count)
        tv_fail(cx, "this chain has no copy of shared memory that NVIDIA's cost model applies to");
    tv_swizzle_or_padding choice = tv_failed(cx)
                                       ? (tv_swizzle_or_padding){0}
                                       : tv_best_swizzle_or_padding(cx, uses.at, uses.count);
    if (!tv_failed(cx))
        try_candidate(s, (candidate){choice});
}

static void add_chain(search *s, tv_chain chain)
{
    bool was_read = false, has_buffer = false;
    for (const tv_chain_step *step = chain.steps; step < chain.steps + chain.count; step++) {
        for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
            const tv_layout *layout = tv_step_layout(step, end, TV_SHARED);
            const tv_copy_atom *atom = tv_step_atom(step);
            if (!layout)
                continue;
            if (was_read && end == TV_DESTINATION)
                tv_fail(s->cx,
                        "this chain has two buffers in shared memory; give the part around one");
            if (!s->first && atom) {
                s->first = layout;
                s->element = (tv_tensor_element){atom->type, atom->bits};
            }
            s->is_described |=
                !atom || atom->tma || tv_addressing_in(tv_atom_instruction(atom)) != TV_PER_THREAD;
            was_read |= end == TV_SOURCE;
            has_buffer = true;
        }
    }
    if (!has_buffer || !s->first)
        tv_fail(s->cx, "this has no copy to or from a buffer in shared memory");
    TV_PUSH(s->cx, &s->chains, chain);
}

static void find_best(search *s)
{
    size_t warnings = s->cx->warning_count;
    if (!tv_failed(s->cx))
        (s->is_described ? try_hardware_layouts : try_any_swizzle)(s);
    tv_keep_warnings(s->cx, warnings);
}

void tv_fix_chain_conflict(tv_ctx *cx, tv_finding *finding, const tv_chain *chain,
                           const tv_observations *runs)
{
    search s = {cx, runs};
    int64_t before = tv_try_chain(cx, chain, runs).wavefronts;
    add_chain(&s, *chain);
    find_best(&s);
    if (s.found && s.wavefronts < before) {
        tv_chain fixed = edited(cx, chain, &s.best);
        const tv_layout *layout = with_candidate(cx, s.first, &s.best);
        tv_fix fix = {
            .code = tv_format(
                cx, "// in every step, for %" PRId64 " wavefronts in all and not %" PRId64 "\n%s",
                s.wavefronts, before,
                tv_buffer_code(cx, layout, s.is_described ? (int)s.element.bits : 0))};
        tv_add_text(cx, &fix.changes, "layout", tv_layout_text(cx, layout));
        tv_add_number(cx, &fix.changes, "wavefronts", s.wavefronts);
        tv_add_text(cx, &fix.changes, "plan", tv_chain_text(cx, &fixed));
        finding->fix = tv_failed(cx) ? finding->fix : fix;
    }
    if (tv_failed(cx)) /* no verdict depends on the search */
        tv_take_error(cx);
}

/* A copy beside a chain is a chain of one step. */
static void add_value(search *s, const tv_value *value)
{
    for (size_t i = 0; value && value->kind == TV_VALUE_LIST && i < value->list.count; i++)
        add_value(s, value->list.at[i]);
    const tv_plan_spec *spec = value && value->kind != TV_VALUE_LIST
                                   ? tv_as_object(s->cx, value, &tv_plan_spec_class)
                                   : NULL;
    const tv_chain_step *step =
        spec ? TV_MAKE(s->cx, tv_chain_step, TV_STEP_COPY, .copy = spec) : NULL;
    if (step)
        add_chain(s, tv_chain_of(spec) ? *tv_chain_of(spec) : (tv_chain){step, 1});
}

static bool has_chain(const tv_value *value)
{
    for (size_t i = 0; value->kind == TV_VALUE_LIST && i < value->list.count; i++)
        if (has_chain(value->list.at[i]))
            return true;
    return tv_chain_of(tv_object_if(value, &tv_plan_spec_class));
}

static const tv_value *best_swizzle(tv_ctx *cx, const tv_call *call)
{
    if (!has_chain(&(tv_value){TV_VALUE_LIST, .list = {call->values, call->count}}))
        return tv_best_swizzle_of_plans(cx, call);
    search s = {cx};
    for (size_t i = 0; i < call->count && !tv_failed(cx); i++) {
        add_value(&s, tv_arg(cx, call, i));
        tv_locate(cx, call->spans[i], cx->warning_count);
    }
    find_best(&s);
    if (!s.found)
        return tv_fail_at(
            cx, call->at,
            "no %s of the buffer makes this chain pass; 'tvcheck sim' says what is wrong with it",
            s.is_described ? "layout that descriptors can describe" : "swizzle");
    if (s.wavefronts > s.ideal)
        tv_warn(cx, call->at,
                "no layout that %s removes every conflict: this takes %" PRId64
                " wavefronts, and the ideal is %" PRId64,
                s.is_described ? "descriptors can describe" : "was tried", s.wavefronts, s.ideal);
    if (s.best.tiling || s.best.choice.padding)
        return tv_value_layout(cx, with_candidate(cx, s.first, &s.best));
    return tv_value_swizzle(cx, s.best.choice.swizzle);
}

const tv_function tv_best_swizzle_functions[] = {
    {"best_swizzle", "plans...", best_swizzle,
     "The swizzle under which copies that share one buffer take the fewest wavefronts, with every "
     "vector whole; or, if padding does better, the first plan's layout with the least padding. A "
     "chain stays right, and gets only a layout that its TMA copies and descriptors can describe.",
     "best_swizzle(wavefronts(\"ldmatrix.x4\", 32:128))", "Sw<3,4,3>"},
    {0},
};
