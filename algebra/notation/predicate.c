/* Splits a comparison of coordinates into a term for each of their integers. */
#include "algebra/notation/predicate.h"

#include "algebra/evaluate.h"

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
    switch (tv_int_form_of(a)) {
    case TV_FORM_BASIS:
        return a.detail->mode == i ? a.detail->parts[0] : tv_int_of(0);
    case TV_FORM_COORDINATE:
        return i < a.detail->count ? a.detail->parts[i] : tv_int_of(0);
    default:
        return i ? tv_int_of(0) : a;
    }
}

const tv_layout *tv_coordinate_layout(tv_ctx *cx, const tv_layout *a, size_t i)
{
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t k = 0; k < leaves.count; k++)
        leaves.at[k].stride = tv_coordinate_part(leaves.at[k].stride, i);
    return tv_with_leaves(cx, a, leaves);
}

static tv_predicate_term part_of(tv_ctx *cx, tv_predicate_term term, size_t i)
{
    return (tv_predicate_term){tv_coordinate_layout(cx, term.threads, i),
                               tv_coordinate_layout(cx, term.values, i),
                               tv_coordinate_part(term.origin, i)};
}

/* Whether the term has a part from `count` on, which a bound of that rank would leave out. */
static bool has_more_parts(tv_ctx *cx, tv_predicate_term term, size_t count)
{
    tv_modes leaves = tv_leaves(cx, TV_LAYOUT(cx, term.threads, term.values));
    for (size_t k = 0; k < leaves.count; k++)
        if (tv_int_form_of(leaves.at[k].stride) == TV_FORM_BASIS &&
            leaves.at[k].stride.detail->mode >= count)
            return true;
    return tv_int_form_of(term.origin) == TV_FORM_COORDINATE && term.origin.detail->count > count;
}

/* Adds a term for each integer of the bound. False if the coordinates are nested otherwise. */
static bool add_terms(tv_ctx *cx, tv_predicate_terms *terms, tv_predicate_term term,
                      const tv_tuple *bound)
{
    if (bound->kind == TV_TUPLE_LIST) {
        bool congruent = !has_more_parts(cx, term, bound->count);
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

static void put(tv_text *out, const void *object)
{
    tv_ctx *cx = out->cx;
    const tv_predicate *p = object;
    const tv_tensor *t = p->coordinates;
    const char *bound = tv_tuple_text(cx, p->bound);
    const char *coordinates =
        tv_format(cx, "printed_partition(origin=%s, values=%s%s%s)",
                  tv_tuple_text(cx, tv_tuple_of(cx, t->offset)), tv_layout_text(cx, t->layout),
                  t->threads ? ", threads=" : "", t->threads ? tv_layout_text(cx, t->threads) : "");
    tv_printf(out, "%s(%s, %s)", p->name, p->bound_first ? bound : coordinates,
              p->bound_first ? coordinates : bound);
}

const tv_class tv_predicate_class = {"a predicate, such as elem_less(COORDINATES, BOUND)", put};

static const tv_tensor *of_thread_0(tv_ctx *cx, const tv_tensor *t)
{
    tv_tensor first = *t;
    if (t->threads && t->thread)
        first.offset = tv_int_sub(cx, t->offset, tv_at(cx, t->threads, tv_int_of(t->thread)));
    first.thread = 0;
    return tv_duplicate(cx, &first, sizeof first);
}

const tv_value *tv_call_predicate(tv_ctx *cx, const tv_call *call, tv_comparison comparison)
{
    bool bound_first = !tv_tensor_if(call->values[0]);
    const tv_tensor *given = tv_tensor_if(call->values[bound_first]);
    if (given->space != TV_COORDINATES)
        return tv_fail_at(cx, call->spans[bound_first],
                          "this tensor holds no values to compare; partition "
                          "make_identity_tensor(SHAPE) as the data is partitioned");
    tv_predicate p = {call->function->name, comparison, bound_first, of_thread_0(cx, given),
                      tv_arg_tuple(cx, call, !bound_first)};
    if (tv_failed(cx))
        return NULL;
    tv_predicate_term all = {given->threads ? given->threads : tv_leaf64(cx, 1, 0), given->layout,
                             p.coordinates->offset};
    if (!add_terms(cx, &p.terms, all, p.bound))
        return tv_fail_at(cx, call->spans[!bound_first],
                          "the bound needs a number, or _, for each integer of the coordinates");
    return tv_value_object(cx, &tv_predicate_class, tv_duplicate(cx, &p, sizeof p));
}
