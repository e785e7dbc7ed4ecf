/* Which accesses of a copy are guarded off, and which elements are wanted. As in CuTe's copy_if, a
 * guard tests only the first element of an access. */
#include "traits/tiled/partition.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"

#include <inttypes.h>

/* --- Wanted elements --- */

typedef struct {
    const int64_t *coordinates;
    int64_t size;
} mode_table;

/* Visits the elements of the first `rank` modes, and returns the one after the last. */
static int64_t *drop_in_modes(const mode_table *modes, size_t rank, int64_t origin, int64_t limit,
                              int64_t *wanted)
{
    const mode_table *last = &modes[rank - 1];
    for (int64_t i = 0; i < last->size; i++) {
        int64_t coordinate = origin + last->coordinates[i];
        if (rank > 1)
            wanted = drop_in_modes(modes, rank - 1, coordinate, limit, wanted);
        else if (coordinate < 0 || coordinate >= limit)
            *wanted++ = TV_GUARDED_OFF;
        else
            wanted++;
    }
    return wanted;
}

/* The tensors of a tiled copy correspond mode by mode, and those of copy(src, dst) by index. */
void tv_drop_outside(tv_ctx *cx, const tv_partition *p, tv_end end, tv_end of, int64_t *wanted)
{
    const tv_layout *tensor = p->ends[end].tensor;
    bool by_index = tv_goes_by_index(&p->of.copy) || tv_rank(tensor) != tv_rank(p->ends[of].tensor);
    size_t rank = by_index ? 1 : tv_rank(tensor);
    for (size_t k = 0; k < p->of.edges[of].count && !tv_failed(cx); k++) {
        const tv_edge *edge = &p->of.edges[of].at[k];
        mode_table *modes = TV_ARRAY(cx, mode_table, rank);
        for (size_t i = 0; modes && i < rank; i++) {
            const tv_layout *mode =
                by_index ? edge->coordinate : tv_mode_at(cx, edge->coordinate, i);
            modes[i].size = by_index ? tv_size(cx, tensor).word : tv_mode_count(cx, tensor, i);
            modes[i].coordinates = tv_first_values(cx, mode, modes[i].size);
        }
        if (!tv_failed(cx))
            drop_in_modes(modes, rank, edge->origin, edge->limit, wanted);
    }
}

/* --- Extents --- */

tv_access_coordinates tv_coordinates_along(tv_ctx *cx, const tv_partition *p, tv_end end,
                                           const tv_edge *edge)
{
    size_t warnings = cx->warning_count;
    const tv_layout *all = tv_partition_tv(cx, p->of.copy.tiled, end, edge->coordinate);
    tv_keep_warnings(cx, warnings); /* they would repeat those of the tensor's partition */
    int64_t width = p->ends[end].width, *steps = TV_ARRAY(cx, int64_t, (size_t)p->steps);
    const int64_t *values = tv_first_values(cx, tv_mode_at(cx, all, 1), p->steps * width);
    for (int64_t step = 0; values && steps && step < p->steps; step++)
        steps[step] = values[step * width];
    return (tv_access_coordinates){tv_first_values(cx, tv_mode_at(cx, all, 0), p->threads), steps};
}

/* Marks the accesses that start past an extent, or with `all_edges` past any edge. */
static void mark_outside(tv_ctx *cx, const tv_partition *p, bool all_edges, bool *outside)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        for (size_t i = 0; i < p->of.edges[end].count; i++) {
            const tv_edge *edge = &p->of.edges[end].at[i];
            int64_t limit = all_edges ? edge->limit : edge->guard;
            if (limit == TV_UNGUARDED)
                continue;
            tv_access_coordinates c = tv_coordinates_along(cx, p, end, edge);
            bool *out = outside;
            for (int64_t thread = 0; c.starts && c.steps && thread < p->threads; thread++) {
                int64_t start = edge->origin + c.starts[thread];
                for (int64_t step = 0; step < p->steps; step++)
                    *out++ |= start + c.steps[step] < 0 || start + c.steps[step] >= limit;
            }
        }
    }
}

/* --- Predicates --- */

/* CuTe indexes a predicate (V, Rest...) as it does the tensors: by the atom within a tile's values,
 * and by one index over the other modes. It takes a predicate (Rest...) for all atoms alike. */
typedef struct {
    bool has_values;   /* its first mode is V */
    bool for_one_tile; /* it lacks the tensors' last mode, and a kernel's loop uses it for each */
    int64_t atoms;     /* in a thread's values of one tile */
    int64_t stride;    /* from one access to the next, in the index over its other modes */
    const tv_layout *rests; /* the tensor's modes that those correspond to */
} predicate_form;

/* One thread's tensors are (V, Rest...) as they stand. False if the predicate has another rank. */
static bool read_form_alone(tv_ctx *cx, const tv_partition *p, predicate_form *form)
{
    const tv_copy *copy = &p->of.copy;
    const tv_partitioned_tensor *part = &p->ends[tv_memory_end(copy)];
    size_t rank = tv_rank(copy->predicate->coordinates->layout);
    *form = (predicate_form){.atoms = 1, .stride = part->width, .rests = part->tensor};
    if (copy->form == TV_COPY_AUTOMATIC || rank == tv_rank(part->tensor))
        return true;
    form->atoms = tv_ceil_div(tv_mode_count(cx, part->tensor, 0), part->width);
    form->stride = 1;
    return rank + 1 == tv_rank(part->tensor);
}

static bool read_form_tiled(tv_ctx *cx, const tv_partition *p, predicate_form *form)
{
    const tv_tiled_copy *tiled = p->of.copy.tiled;
    const tv_layout *values = p->of.copy.predicate->coordinates->layout;
    const tv_partitioned_tensor *part = &p->ends[tv_memory_end(&p->of.copy)];
    size_t rank = tv_rank(part->tensor), first_rank = tv_rank(tv_mode_at(cx, values, 0));
    bool has_loop = rank > tv_tuple_rank(tiled->tiler);
    *form = (predicate_form){
        .has_values =
            tv_rank(values) == rank + 1 || (has_loop && tv_rank(values) == rank && first_rank == 2),
        .atoms = tv_mode_count(cx, tiled->layout_tv, 1) / tv_mode_count(cx, tiled->atom->ref, 1),
        .stride = 1,
        .rests = tv_mode_at(cx, tv_mode_at(cx, tv_inner(cx, part->offsets), 1), 1)};
    size_t rests = tv_rank(values) - form->has_values;
    form->for_one_tile = has_loop && rests + 1 == rank;
    return (rests == rank || form->for_one_tile) &&
           (!form->has_values || form->atoms == 1 || first_rank <= 2);
}

static tv_access_coordinates term_coordinates(tv_ctx *cx, const tv_partition *p,
                                              const predicate_form *form,
                                              const tv_predicate_term *term)
{
    const tv_layout *rests = term->values, *atoms = tv_leaf64(cx, 1, 0);
    if (form->has_values) {
        const tv_layout *values = tv_mode_at(cx, rests, 0);
        atoms = tv_rank(values) == 2 ? tv_mode_at(cx, values, 1) : values;
        rests = rests->depth ? tv_layout_list(cx, rests->modes + 1, rests->count - 1) : NULL;
    }
    rests = tv_with_sizes_of(cx, rests, form->rests);
    int64_t count = p->steps / form->atoms, *steps = TV_ARRAY(cx, int64_t, (size_t)p->steps);
    if (form->for_one_tile)
        count /= tv_mode_count(cx, form->rests, tv_rank(form->rests) - 1);
    const int64_t *by_atom = tv_first_values(cx, tv_layout_static(cx, atoms), form->atoms);
    const int64_t *by_rest = tv_first_values(cx, tv_layout_static(cx, rests), count * form->stride);
    for (int64_t step = 0; step < p->steps && !tv_failed(cx); step++)
        steps[step] =
            by_atom[step % form->atoms] + by_rest[step / form->atoms % count * form->stride];
    const tv_copy *copy = &p->of.copy;
    int64_t first = copy->form == TV_COPY_TILED ? 0 : copy->predicate->coordinates->thread;
    const int64_t *starts =
        tv_first_values(cx, tv_layout_static(cx, term->threads), first + p->threads);
    return (tv_access_coordinates){starts ? starts + first : NULL, steps};
}

/* The terms that have a bound, enumerated. */
typedef struct {
    size_t count, *modes;
    tv_access_coordinates *coordinates;
    int64_t *origins, *bounds, *at; /* `at` is the coordinate of the access last asked for */
} mask;

static mask mask_of(tv_ctx *cx, const tv_partition *p, const predicate_form *form)
{
    size_t most = p->of.terms.count;
    mask m = {0,
              TV_ARRAY(cx, size_t, most),
              TV_ARRAY(cx, tv_access_coordinates, most),
              TV_ARRAY(cx, int64_t, most),
              TV_ARRAY(cx, int64_t, most),
              TV_ARRAY(cx, int64_t, most)};
    if (!m.modes || !m.coordinates || !m.origins || !m.bounds)
        return m;
    for (size_t i = 0; i < most && !tv_failed(cx); i++) {
        const tv_predicate_term *term = &p->of.terms.at[i];
        if (!term->bounded)
            continue;
        tv_check_span(cx, term->origin);
        m.modes[m.count] = i;
        m.coordinates[m.count] = term_coordinates(cx, p, form, term);
        m.origins[m.count] = term->origin.word;
        m.bounds[m.count++] = tv_int_word(cx, term->bound, "a predicate's bound");
    }
    return m;
}

static const int64_t *mask_at(const mask *m, int64_t thread, int64_t step)
{
    for (size_t i = 0; i < m->count; i++)
        m->at[i] = m->origins[i] + m->coordinates[i].starts[thread] + m->coordinates[i].steps[step];
    return m->at;
}

/* The end whose coordinates a predicate is about: the first that has an edge of its own. */
static tv_end guarded_end(const tv_copy *copy)
{
    bool src_has_edge = copy->src.extent || copy->src.whole;
    return !src_has_edge && (copy->dst.extent || copy->dst.whole) ? TV_DESTINATION
                                                                  : tv_memory_end(copy);
}

static const char *access_coordinate_text(tv_ctx *cx, const tv_partition *p, tv_end end,
                                          int64_t thread, int64_t step)
{
    tv_text out = {.cx = cx};
    const tv_edges *edges = &p->of.edges[end];
    for (size_t i = 0; i < edges->count && edges->at[i].mode == i; i++) {
        tv_access_coordinates c = tv_coordinates_along(cx, p, end, &edges->at[i]);
        if (!tv_failed(cx))
            tv_printf(&out, "%c%" PRId64, i ? ',' : '(',
                      edges->at[i].origin + c.starts[thread] + c.steps[step]);
    }
    tv_put(&out, ")");
    return tv_string(&out);
}

/* Describes the first access that is outside but let through, or else inside but guarded off. NULL
 * if there is none. */
static const char *first_disagreement(tv_ctx *cx, const tv_partition *p, const mask *m,
                                      const bool *guarded_off, const bool *outside, bool is_outside)
{
    int64_t accesses = p->threads * p->steps, access = 0;
    while (access < accesses &&
           (outside[access] != is_outside || guarded_off[access] == is_outside))
        access++;
    tv_end end = guarded_end(&p->of.copy);
    if (access == accesses || !p->of.edges[end].count)
        return NULL;
    int64_t thread = access / p->steps, step = access % p->steps;
    const tv_tensor *tensor = &p->of.copy.tensors[end];
    return tv_format(
        cx,
        "thread %" PRId64 ", value %" PRId64 " is at %s, which is %s %s, but the predicate "
        "compares %s with %s and is %s%s",
        thread, step * p->ends[end].width, access_coordinate_text(cx, p, end, thread, step),
        is_outside ? "outside" : "inside", tv_end_name(end),
        tv_tuple_text(cx, tv_tuple_of_words(cx, mask_at(m, thread, step), m->count)),
        tv_tuple_text(cx, tv_tuple_of_words(cx, m->bounds, m->count)),
        is_outside ? "true" : "false",
        is_outside || tensor->extent || tensor->whole
            ? ""
            : "; if the tensor ends at that bound, give it that extent");
}

static bool same_coordinates(const tv_partition *p, tv_access_coordinates a,
                             tv_access_coordinates b)
{
    return !memcmp(a.starts, b.starts, (size_t)p->threads * sizeof *a.starts) &&
           !memcmp(a.steps, b.steps, (size_t)p->steps * sizeof *a.steps);
}

/* Whether the predicate has each access's own coordinate along every edge that is unknown. It then
 * follows such an edge wherever that is. */
static bool follows_unknown_edges(tv_ctx *cx, const tv_partition *p, const mask *m)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_edges *edges = &p->of.edges[end];
        TV_EACH (const tv_edge, edge, *edges) {
            for (size_t i = 0; edge->stands_in && i < m->count; i++) {
                if (m->modes[i] != edge->mode)
                    continue;
                tv_access_coordinates own = tv_coordinates_along(cx, p, end, edge);
                if (tv_failed(cx) || !same_coordinates(p, own, m->coordinates[i]))
                    return false;
            }
        }
    }
    return true;
}

static bool apply_predicate(tv_ctx *cx, const tv_partition *p, tv_plan *plan, bool *guarded_off)
{
    predicate_form form;
    const tv_copy *copy = &p->of.copy;
    if (!(copy->form == TV_COPY_TILED ? read_form_tiled : read_form_alone)(cx, p, &form)) {
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                          "a predicate of the shape %s does not have the modes of a thread's "
                          "tensors (CuTe: \"CopyAtom rank-mismatch\")",
                          tv_tuple_text(cx, tv_shape(cx, copy->predicate->coordinates->layout)));
        return false;
    }
    mask m = mask_of(cx, p, &form);
    bool *out = guarded_off;
    for (int64_t thread = 0; thread < p->threads && !tv_failed(cx); thread++)
        for (int64_t step = 0; step < p->steps; step++)
            *out++ = !tv_predicate_holds(p->of.copy.predicate, mask_at(&m, thread, step), m.bounds,
                                         m.count);
    bool *outside = TV_ARRAY(cx, bool, (size_t)(p->threads * p->steps));
    mark_outside(cx, p, true, outside);
    if (tv_failed(cx))
        return false;
    plan->why_missed = first_disagreement(cx, p, &m, guarded_off, outside, false);
    plan->why_overrun = first_disagreement(cx, p, &m, guarded_off, outside, true);
    if (p->of.has_sampled_edge && !follows_unknown_edges(cx, p, &m))
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED,
                          "the predicate's coordinates are not those of the accesses, so it may be "
                          "wrong for another value of the unknowns");
    return true;
}

/* --- Both --- */

/* The threads of one atom must all issue it, or none. */
static bool is_convergent(tv_ctx *cx, const tv_partition *p, tv_plan *plan, const bool *guarded_off)
{
    const tv_copy *copy = &p->of.copy;
    int64_t lanes = tv_mode_count(cx, copy->tiled->atom->ref, 0);
    for (int64_t thread = 0; lanes > 1 && thread < p->threads; thread++) {
        int64_t leader = thread - thread % lanes;
        for (int64_t step = 0; step < p->steps; step++) {
            bool is_off = guarded_off[thread * p->steps + step];
            if (is_off == guarded_off[leader * p->steps + step])
                continue;
            tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                              "the atom is issued by %" PRId64
                              " threads together, but in access %" PRId64
                              " the %s guards off thread %" PRId64 " and not thread %" PRId64,
                              lanes, step, copy->predicate ? "predicate" : "extent",
                              is_off ? thread : leader, is_off ? leader : thread);
            return false;
        }
    }
    return true;
}

const bool *tv_evaluate_guards(tv_ctx *cx, const tv_partition *p, tv_plan *plan)
{
    bool *guarded_off = TV_ARRAY(cx, bool, (size_t)(p->threads * p->steps));
    if (!guarded_off)
        return NULL;
    if (!p->of.copy.predicate)
        mark_outside(cx, p, false, guarded_off);
    else if (!apply_predicate(cx, p, plan, guarded_off))
        return NULL;
    return !tv_failed(cx) && is_convergent(cx, p, plan, guarded_off) ? guarded_off : NULL;
}
