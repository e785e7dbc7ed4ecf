/* Where a copy's tensors end: at an extent, or at the edge of the tensor that a tile was cut from.
 *
 * If a tile's place or an edge is unknown, all that matters is how far the edge is from the tile's
 * start, which is some multiple of the gcd of the two. The tile is taken to start inside. */
#include "traits/tiled/copy_case.h"

#include "algebra/basis.h"
#include "algebra/evaluate.h"
#include "base/arithmetic.h"

#include <inttypes.h>

/* The extent's entry for a mode; NULL if there is none, or it is `_`. */
static const tv_tuple *extent_along(tv_ctx *cx, const tv_tuple *extent, size_t mode)
{
    const tv_tuple *entry = mode < tv_tuple_rank(extent) ? tv_tuple_at(cx, extent, mode) : NULL;
    return entry && entry->kind == TV_TUPLE_INT ? entry : NULL;
}

static bool has_unknown(const tv_predicate_term *term)
{
    return term->bounded && (tv_is_unknown(term->origin) || tv_is_unknown(term->bound));
}

bool tv_guards_unknown_edge(tv_ctx *cx, const tv_copy *copy, size_t mode)
{
    if (tv_moves_blocks(copy))
        return true;
    if (copy->predicate)
        return mode < copy->predicate->terms.count && has_unknown(&copy->predicate->terms.at[mode]);
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_tensor *t = &copy->tensors[end];
        const tv_tuple *entry = extent_along(cx, tv_guarding_extent(t), mode);
        bool is_anywhere = t->coordinates && !t->extent &&
                           tv_is_unknown(tv_coordinate_part(t->coordinates->offset, mode));
        if (entry && (tv_is_unknown(entry->value) || is_anywhere))
            return true;
    }
    return false;
}

/* An edge before its unknowns have numbers. */
typedef struct {
    tv_end end;
    size_t mode;
    const tv_layout *coordinate;
    tv_int origin, limit;
    int64_t period; /* what one tile spans along it. An unknown number of tiles ends at the edge */
} open_edge;

static void assume(tv_ctx *cx, tv_copy_case *c, const char *assumption)
{
    for (size_t i = 0; i < c->assumptions.count; i++)
        if (tv_equal(c->assumptions.at[i], assumption))
            return;
    TV_PUSH(cx, &c->assumptions, assumption);
}

static void set_at_edge(tv_ctx *cx, tv_copy_case *c, const open_edge *open, const tv_edge *edge)
{
    c->has_inner_case = true;
    const char *remark =
        tv_format(cx, "%s is simulated at an edge, where %" PRId64 " indices of mode %zu are left",
                  tv_end_name(open->end), edge->limit - edge->origin, open->mode);
    TV_PUSH(cx, &c->remarks, remark);
}

/* Puts an edge with an unknown where it is worst: in the last tile if the tiles are in their usual
 * places, and otherwise about half way through a tile, as little aligned as it may be. */
static void place_edge(tv_ctx *cx, tv_copy_case *c, const open_edge *open, tv_edge *edge)
{
    int64_t span = tv_int_word(cx, tv_cosize(cx, open->coordinate), "a tile's size");
    int64_t apart = tv_int_word(cx, tv_int_divisor(cx, open->origin), "a tile's place");
    int64_t limit = tv_int_word(cx, tv_int_divisor(cx, open->limit), "an edge");
    int64_t step = tv_int_gcd(cx, tv_int_of(apart), tv_int_of(limit)).word;
    bool has_limit = !tv_is_unknown(open->limit);
    edge->stands_in = true;
    edge->limit = has_limit ? limit : span;
    if (apart)
        assume(cx, c, "each tile starts inside its tensor");
    bool is_whole = step % open->period == 0 || (step >= span && span == open->period);
    bool has_last_tile = has_limit && apart && apart % open->period == 0;
    /* Even where whole tiles fill the tensor, a predicate's bound may be short of the last. */
    if (c->copy.on_inner_tile || (is_whole && !(has_last_tile && c->copy.predicate)))
        return;
    if (has_last_tile) {
        edge->origin = (limit - 1) / apart * apart;
        set_at_edge(cx, c, open, edge);
    } else if (tv_guards_unknown_edge(cx, &c->copy, open->mode)) {
        tv_int floor = tv_int_of(tv_max(span - open->period / 2 - 2 * step, 0));
        int64_t inside = tv_odd_multiple_above(cx, tv_int_of(step), floor).word;
        edge->origin = has_limit ? tv_max(limit - inside, 0) : 0;
        edge->limit = has_limit ? limit : inside;
        c->has_sampled_edge = true;
        set_at_edge(cx, c, open, edge);
    } else {
        tv_need_whole_tiles(cx, c, open->end, open->mode, open->period);
    }
}

/* `extent` may be NULL. If it or the size is unknown, it is taken to be within the size. */
static void add_edge(tv_ctx *cx, tv_copy_case *c, open_edge open, const tv_tuple *extent)
{
    if (extent && !tv_int_lt(open.limit, extent->value))
        open.limit = extent->value;
    tv_edge edge = {open.coordinate, .guard = TV_UNGUARDED, .mode = open.mode};
    if (tv_is_unknown(open.origin) || tv_is_unknown(open.limit)) {
        place_edge(cx, c, &open, &edge);
        if (tv_int_sign(open.origin) < 0) { /* it is known to start before the tensor */
            edge.origin = tv_int_word(cx, open.origin, "a tile's place");
            edge.limit += edge.origin;
        }
    } else {
        edge.origin = tv_int_word(cx, open.origin, "a tile's place");
        edge.limit = tv_int_word(cx, open.limit, "a tensor's size");
    }
    if (extent && !c->copy.predicate)
        edge.guard = tv_int_lt(open.limit, extent->value)
                         ? tv_int_word(cx, extent->value, "an extent")
                         : edge.limit;
    TV_PUSH(cx, &c->edges[open.end], edge);
}

static tv_int one_if_unknown(tv_ctx *cx, tv_int a)
{
    return tv_is_unknown(a) ? tv_int_of(1) : tv_int_static(cx, a);
}

static void add_edges_of_whole(tv_ctx *cx, tv_copy_case *c, tv_end end)
{
    const tv_tensor *t = &c->copy.tensors[end];
    if (!t->coordinates) {
        c->undecided = tv_format(cx,
                                 "an operation lost track of where %s lies in the tensor that it "
                                 "was cut from, so it may pass that tensor's edge",
                                 tv_end_name(end));
        return;
    }
    for (size_t mode = 0; mode < tv_rank(t->whole->layout) && !tv_failed(cx); mode++) {
        const tv_layout *given = tv_project(cx, t->coordinates->layout, mode);
        const tv_layout *known = tv_layout_static(cx, tv_with_sizes_of(cx, given, t->layout));
        if (!tv_require_integers(cx, known, "the coordinates of a copy"))
            return;
        tv_int period = tv_cosize(cx, tv_layout_map(cx, given, one_if_unknown));
        open_edge open = {end,
                          mode,
                          known,
                          tv_coordinate_part(t->coordinates->offset, mode),
                          tv_mode_size(cx, t->whole->layout, mode),
                          tv_int_word(cx, period, "a tile's size")};
        add_edge(cx, c, open, extent_along(cx, t->whole->extent, mode));
    }
}

/* A mode that ends at its size needs an edge only for a predicate to be compared with, or for an
 * instruction that clips at it. */
static void add_own_edges(tv_ctx *cx, tv_copy_case *c, tv_end end, const tv_layout *given)
{
    const tv_tensor *t = &c->copy.tensors[end];
    for (size_t mode = 0; mode < tv_rank(t->layout) && !tv_failed(cx); mode++) {
        const tv_tuple *extent = extent_along(cx, t->extent, mode);
        if (!extent && (t->whole || !(c->copy.predicate || tv_moves_blocks(&c->copy))))
            continue;
        tv_int size = tv_int_static(cx, tv_mode_size(cx, t->layout, mode));
        bool was_unknown = tv_is_unknown(tv_mode_size(cx, given, mode));
        if (was_unknown && extent && tv_is_unknown(extent->value))
            extent = tv_tuple_of(cx, size);
        open_edge open = {end,          mode, tv_coordinate_along_mode(cx, t->layout, mode),
                          tv_int_of(0), size, tv_int_word(cx, size, "the size of a mode")};
        add_edge(cx, c, open, extent);
        if (was_unknown && !tv_failed(cx))
            c->edges[end].at[c->edges[end].count - 1].stands_in = true;
    }
}

/* The edge of this mode that has unknowns, or else the nearest; NULL if there is none. */
static const tv_edge *edge_along(const tv_copy_case *c, size_t mode)
{
    const tv_edge *found = NULL;
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        for (size_t i = 0; i < c->edges[end].count; i++) {
            const tv_edge *edge = &c->edges[end].at[i];
            if (edge->mode != mode || (found && found->stands_in))
                continue;
            if (!found || edge->stands_in ||
                edge->limit - edge->origin < found->limit - found->origin)
                found = edge;
        }
    }
    return found;
}

/* Nothing says that two unknowns are one number, so a predicate's are taken to be the tensor's. */
static tv_predicate_term with_known_bound(tv_ctx *cx, tv_copy_case *c, tv_predicate_term term,
                                          size_t mode)
{
    const tv_edge *edge = edge_along(c, mode);
    if (!edge) {
        tv_fail(cx, "the predicate has an unknown in mode %zu, which the tensors lack", mode);
        return term;
    }
    if (tv_is_unknown(term.origin))
        term.origin = tv_int_of(edge->origin);
    if (tv_is_unknown(term.bound))
        term.bound = tv_int_add(cx, term.origin, tv_int_of(edge->limit - edge->origin));
    assume(cx, c, "the predicate's unknowns are the tensor's own size and place");
    return term;
}

void tv_find_edges(tv_ctx *cx, const tv_copy *given, tv_copy_case *c)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION && !tv_failed(cx); end++) {
        if (given->tensors[end].whole)
            add_edges_of_whole(cx, c, end);
        add_own_edges(cx, c, end, given->tensors[end].layout);
    }
    for (size_t i = 0; given->predicate && i < given->predicate->terms.count; i++) {
        tv_predicate_term term = given->predicate->terms.at[i];
        TV_PUSH(cx, &c->terms, has_unknown(&term) ? with_known_bound(cx, c, term, i) : term);
    }
}
