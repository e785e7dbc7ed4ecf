/* Splits a comparison of coordinates into a term for each of their integers. */
#include "algebra/notation/predicate.h"

#include "algebra/basis.h"
#include "algebra/evaluate.h"
#include "algebra/tensors/operations.h"

#include <inttypes.h>

static bool elem_less(const int64_t *a, const int64_t *b, size_t count)
{
    size_t i = 0;
    while (i < count && a[i] < b[i])
        i++;
    return i == count;
}

static bool lex_less(const int64_t *a, const int64_t *b, size_t count)
{
    size_t i = 0;
    while (i < count && a[i] == b[i])
        i++;
    return i < count && a[i] < b[i];
}

static bool colex_less(const int64_t *a, const int64_t *b, size_t count)
{
    while (count && a[count - 1] == b[count - 1])
        count--;
    return count && a[count - 1] < b[count - 1];
}

bool tv_predicate_holds(const tv_predicate *predicate, const int64_t *coordinate,
                        const int64_t *bound, size_t count)
{
    static bool (*const orders[])(const int64_t *, const int64_t *,
                                  size_t) = {[TV_ELEMENTWISE] = elem_less,
                                             [TV_LEXICOGRAPHIC] = lex_less,
                                             [TV_COLEXICOGRAPHIC] = colex_less};
    tv_comparison c = predicate->comparison;
    bool swaps = c.swapped != predicate->bound_first;
    return orders[c.order](swaps ? bound : coordinate, swaps ? coordinate : bound, count) !=
           c.negated;
}

/* --- The integers of a coordinate --- */

tv_int tv_coordinate_part(tv_int a, size_t i)
{
    bool has_part = a.detail && a.detail->form == TV_FORM_COORDINATE && i < a.detail->count;
    return has_part ? a.detail->parts[i] : tv_int_of(0);
}

static tv_predicate_term part_of(tv_ctx *cx, tv_predicate_term term, size_t i)
{
    return (tv_predicate_term){tv_project(cx, term.threads, i), tv_project(cx, term.values, i),
                               tv_basis_as_coordinate(cx, tv_coordinate_part(term.origin, i))};
}

/* Whether the term's values are coordinates of at most so many parts. A 0 is one of any rank. */
static bool has_rank(tv_ctx *cx, tv_predicate_term term, size_t rank)
{
    const tv_layout *all = TV_LAYOUT(cx, term.threads, term.values);
    size_t moving = tv_codomain_rank(cx, all);
    const tv_int_detail *origin = term.origin.detail;
    if (origin && origin->form == TV_FORM_COORDINATE && origin->count > rank)
        return false;
    return moving ? moving <= rank : tv_int_is(tv_cosize(cx, all), 1);
}

/* Adds a term for each integer of the bound. False if the coordinates are nested otherwise. */
static bool add_terms(tv_ctx *cx, tv_predicate_terms *terms, tv_predicate_term term,
                      const tv_tuple *bound)
{
    if (bound->kind == TV_TUPLE_LIST) {
        bool congruent = has_rank(cx, term, bound->count);
        for (size_t i = 0; congruent && i < bound->count && !tv_failed(cx); i++)
            congruent = add_terms(cx, terms, part_of(cx, term, i), bound->items[i]);
        return congruent;
    }
    term.bounded = bound->kind == TV_TUPLE_INT;
    term.bound = term.bounded ? bound->value : tv_int_of(0);
    TV_PUSH(cx, terms, term);
    bool nested = tv_layout_holds(term.threads, TV_BASIS_INT) ||
                  tv_layout_holds(term.values, TV_BASIS_INT) ||
                  tv_int_has(term.origin, TV_BASIS_INT) || tv_int_has(term.bound, TV_BASIS_INT);
    return bound->kind == TV_TUPLE_UNDERSCORE || (term.bounded && !nested);
}

/* --- The value --- */

static void put_coordinates(tv_text *out, const tv_tensor *t)
{
    tv_ctx *cx = out->cx;
    tv_printf(out, "printed_partition(origin=%s, values=%s",
              tv_tuple_text(cx, tv_tuple_of(cx, t->offset)), tv_layout_text(cx, t->layout));
    if (t->threads)
        tv_printf(out, ", threads=%s", tv_layout_text(cx, t->threads));
    if (t->thread)
        tv_printf(out, ", thread=%" PRId64, t->thread);
    tv_put(out, ")");
}

static void put(tv_text *out, const void *object)
{
    const tv_predicate *p = object;
    const char *bound = tv_tuple_text(out->cx, p->bound);
    tv_printf(out, "%s(%s%s", p->name, p->bound_first ? bound : "", p->bound_first ? ", " : "");
    put_coordinates(out, p->coordinates);
    tv_printf(out, "%s%s)", p->bound_first ? "" : ", ", p->bound_first ? "" : bound);
}

const tv_class tv_predicate_class = {"a predicate, such as elem_less(COORDINATES, BOUND)", put};

/* The share of an unknown thread has lost what each thread adds, so thread 0's is taken again. */
static const tv_tensor *with_threads(tv_ctx *cx, const tv_tensor *t)
{
    if (t->thread != TV_ANY_THREAD || !t->partitioned)
        return t;
    const tv_tuple *first = TV_TUPLE(cx, tv_tuple_int64(cx, 0), tv_tuple_underscore(cx),
                                     tv_underscores(cx, NULL, tv_rank(t->partitioned->layout)));
    tv_tensor all = {t->shares, TV_COORDINATES, .offset = t->partitioned->offset};
    const tv_tensor *share = tv_tensor_slice(cx, tv_duplicate(cx, &all, sizeof all), first);
    share = t->slice ? tv_tensor_slice(cx, share, t->slice) : share;
    return share ? TV_MAKE(cx, tv_tensor, share->layout, TV_COORDINATES, .offset = share->offset,
                           .threads = tv_mode_at(cx, t->shares, 0))
                 : NULL;
}

const tv_value *tv_call_predicate(tv_ctx *cx, const tv_call *call, tv_comparison comparison)
{
    bool bound_first = !tv_tensor_if(call->values[0]);
    const tv_tensor *given = tv_tensor_if(call->values[bound_first]);
    if (given->space != TV_COORDINATES)
        return tv_fail_at(cx, call->spans[bound_first],
                          "this tensor holds no values to compare; partition "
                          "make_identity_tensor(SHAPE) as the data is partitioned");
    given = with_threads(cx, given);
    tv_predicate p = {call->function->name, comparison, bound_first, given,
                      tv_arg_tuple(cx, call, !bound_first)};
    if (!given || tv_failed(cx))
        return NULL;
    if (given->thread == TV_ANY_THREAD)
        return tv_fail_at(cx, call->spans[bound_first],
                          "partition these coordinates for a known thread, such as 0; the "
                          "predicate is then made for every thread");
    tv_predicate_term all = {given->threads ? given->threads : tv_leaf64(cx, 1, 0), given->layout};
    tv_int own = tv_at(cx, all.threads, tv_int_of(given->thread));
    all.origin = tv_basis_as_coordinate(cx, tv_int_sub(cx, given->offset, own));
    if (!add_terms(cx, &p.terms, all, p.bound))
        return tv_fail_at(cx, call->spans[!bound_first],
                          "the bound needs a number, or _, for each integer of the coordinates");
    return tv_value_object(cx, &tv_predicate_class, tv_duplicate(cx, &p, sizeof p));
}
