/* Composition. Each leaf n:d of B is walked through the modes of A: its stride is divided out of
 * them, and then it takes from each as many steps as fit, until it has its n.
 *
 * That treats A as linear in B's leaves, which it is unless their coordinates in some mode of A add
 * up past its size and carry. The walk keeps those sums, so a sound result mostly costs no proof.
 */
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"

typedef struct {
    tv_audit *audit;
    const tv_layout *b;
    tv_modes a;       /* the last is unbounded */
    tv_int *capacity; /* in each bounded mode, the coordinates that no leaf has yet reached */
    tv_mode *pieces;  /* of the current leaf of B */
    bool proved_sound;
} walk;

/* Coalesced, but a last leaf of size 1 stays, since indices past the end run along it. */
static tv_modes extended_modes(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_leaves(cx, a->leaves ? a : tv_leaf64(cx, 1, 0));
    if (m.count && tv_int_is(m.at[m.count - 1].shape, 1))
        m.at[m.count - 1].shape = tv_int_of(2);
    return (tv_modes){m.at, tv_merge_modes(cx, m.at, m.count)};
}

static const char *leaf_name(const walk *w, const tv_path *path)
{
    tv_ctx *cx = w->audit->cx;
    const char *b = tv_layout_text(cx, w->b);
    return path ? tv_format(cx, "mode %s of %s", tv_path_text(cx, path), b) : b;
}

static void *divisibility_error(const walk *w, const tv_path *path, size_t k, bool shape,
                                tv_int left, tv_int fitting)
{
    tv_ctx *cx = w->audit->cx;
    const char *mode = tv_format(cx, "mode %zu of %s", k, tv_modes_text(cx, w->a.at, w->a.count));
    if (shape)
        return tv_audit_compile_error(
            w->audit,
            "%s fails the shape divisibility condition: %s has room for %s of its "
            "steps, which does not divide the %s that are left",
            leaf_name(w, path), mode, tv_int_text(cx, fitting), tv_int_text(cx, left));
    return tv_audit_compile_error(
        w->audit,
        "%s fails the stride divisibility condition: it enters %s with stride %s, "
        "which is neither below nor a multiple of that mode's size, %s",
        leaf_name(w, path), mode, tv_int_text(cx, left), tv_int_text(cx, fitting));
}

static const tv_layout *compose_leaf(walk *w, tv_mode rest, const tv_path *path)
{
    tv_ctx *cx = w->audit->cx;
    size_t count = 0, last = w->a.count - 1;
    w->proved_sound &= rest.shape.word > 0 && (rest.stride.word >= 0 || !last);
    for (size_t k = 0; k < last && rest.stride.word; k++) {
        tv_int size = w->a.at[k].shape, step = rest.stride, length = tv_int_abs(cx, step);
        tv_int fitting = tv_int_of(1);
        if (size.word < 0 || step.word < 0) {
            if (!tv_int_lt(step, size) && !tv_int_divides(cx, size, step))
                return divisibility_error(w, path, k, false, step, size);
            fitting = tv_int_ceil_div(cx, size, length);
            rest.stride =
                tv_int_mul(cx, tv_int_ceil_div(cx, length, size), tv_int_of(tv_int_sign(step)));
            w->proved_sound = false;
        } else if (tv_int_lt(step, size)) {
            fitting = tv_int_is(step, 1) ? size : tv_int_ceil_div(cx, size, step);
            rest.stride = tv_int_of(1);
        } else if (tv_int_divides(cx, size, step)) {
            rest.stride = tv_int_div(cx, step, size);
        } else {
            return divisibility_error(w, path, k, false, step, size);
        }
        if (tv_int_is(fitting, 1) || tv_int_is(rest.shape, 1))
            continue;

        tv_int taken = tv_int_min(fitting, rest.shape);
        if (tv_int_lt(fitting, rest.shape)) {
            if (!tv_int_divides(cx, taken, rest.shape))
                return divisibility_error(w, path, k, true, rest.shape, taken);
            rest.shape = tv_int_div(cx, rest.shape, taken);
            w->proved_sound &= tv_int_eq(tv_int_mul(cx, taken, step), size);
        } else {
            rest.shape = tv_int_of(1);
        }
        w->pieces[count++] = (tv_mode){taken, tv_int_mul(cx, step, w->a.at[k].stride)};
        w->capacity[k] = tv_int_sub(cx, w->capacity[k], tv_mode_span(cx, (tv_mode){taken, step}));
        w->proved_sound &= w->capacity[k].word > 0;
    }
    if (!count || !tv_int_is(rest.shape, 1))
        w->pieces[count++] =
            (tv_mode){rest.shape, tv_int_mul(cx, rest.stride, w->a.at[last].stride)};
    return tv_layout_of(cx, w->pieces, count);
}

static const tv_layout *compose_tree(walk *w, const tv_layout *b, const tv_path *parent)
{
    tv_ctx *cx = w->audit->cx;
    if (!b->depth) {
        const tv_layout *r = compose_leaf(w, b->leaf, parent);
        if (r)
            TV_EXPLAIN(w->audit, "  %s steps through it as %s", tv_modes_text(cx, &b->leaf, 1),
                       tv_layout_text(cx, r));
        return r;
    }
    const tv_layout **modes = tv_alloc_raw(cx, b->count * sizeof *modes);
    for (tv_path path = {parent}; modes && path.index < b->count; path.index++) {
        modes[path.index] = compose_tree(w, b->modes[path.index], &path);
        if (!modes[path.index])
            return NULL;
    }
    return tv_layout_list(cx, modes, b->count);
}

const tv_layout *tv_compose_unaudited(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                      bool *proved_sound)
{
    tv_ctx *cx = audit->cx;
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    walk w = {audit, b, extended_modes(cx, a), .proved_sound = true};
    w.capacity = tv_alloc_raw(cx, w.a.count * sizeof *w.capacity);
    w.pieces = tv_alloc_raw(cx, w.a.count * sizeof *w.pieces);
    if (!w.capacity || !w.pieces || !w.a.count)
        return NULL;
    for (size_t k = 0; k < w.a.count; k++)
        w.capacity[k] = w.a.at[k].shape;
    TV_EXPLAIN(audit, "compose %s with %s", tv_layout_text(cx, a), tv_layout_text(cx, b));
    TV_EXPLAIN(audit, "  the left side coalesces to %s, with its last mode unbounded",
               tv_modes_text(cx, w.a.at, w.a.count));
    const tv_layout *r = compose_tree(&w, b, NULL);
    if (r && b->depth)
        TV_EXPLAIN(audit, "  together: %s", tv_layout_text(cx, r));
    if (proved_sound)
        *proved_sound &= w.proved_sound;
    return r;
}

/* Past its bounded modes A is linear. So, where B keeps one sign, the error of a result repeats
 * along each leaf once the leaf has moved B by a multiple of their size. One period is enough. */
static void keep_one_period(tv_ctx *cx, tv_modes domain, const tv_layout *a, const tv_layout *b)
{
    tv_bounds bounds = tv_value_bounds(cx, b);
    if (bounds.least.word && bounds.greatest.word)
        return;
    tv_modes m = extended_modes(cx, a);
    tv_int bounded = tv_int_of(1);
    for (size_t k = 0; k + 1 < m.count; k++)
        bounded = tv_int_mul(cx, bounded, tv_int_abs(cx, m.at[k].shape));
    for (size_t j = 0; j < domain.count; j++) {
        tv_mode *leaf = &domain.at[j];
        tv_int common = tv_int_gcd(cx, bounded, tv_at(cx, b, leaf->stride));
        leaf->shape =
            tv_int_min(leaf->shape, tv_int_add(cx, tv_int_div(cx, bounded, common), tv_int_of(1)));
    }
}

void tv_audit_composition(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                          const tv_layout *result)
{
    tv_ctx *cx = audit->cx;
    if (!tv_audit_sizes(audit, result) || audit->violation || !tv_check_argument(cx, a) ||
        !tv_check_argument(cx, b))
        return;
    tv_modes domain = tv_domain(cx, result);
    if (!b->outer && !result->outer)
        keep_one_period(cx, domain, a, b);
    tv_int i;
    if (!tv_audit_verdict(audit, tv_prove(cx, &audit->budget, domain, tv_composes,
                                          &(tv_composite){a, b, result}, &i)))
        return;
    tv_int middle = tv_at(cx, b, i);
    tv_audit_violation(
        audit,
        "%sat index %s the result gives %s, but A(B(%s)) = A(%s) = %s, for A = %s and B = %s",
        audit->is_composition ? "" : "in its step composition(A, B), ", tv_int_text(cx, i),
        tv_int_text(cx, tv_at(cx, result, i)), tv_int_text(cx, i), tv_int_text(cx, middle),
        tv_int_text(cx, tv_at(cx, a, middle)), tv_layout_text(cx, a), tv_layout_text(cx, b));
}

static const tv_layout *compose_swizzled(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    if (b->outer->offset.word)
        return tv_audit_compile_error(
            audit, "a swizzled layout on the right must have offset 0, but %s does not",
            tv_layout_text(cx, b));
    bool proved_sound = true;
    const tv_layout *moved = tv_move_swizzle(audit, a, b->outer->swizzle);
    const tv_layout *r =
        tv_keep_swizzle(cx, moved, tv_compose_unaudited(audit, a, tv_inner(cx, b), &proved_sound));
    if (!proved_sound || b->outer->swizzle.bits)
        tv_audit_composition(audit, a, b, r);
    return r;
}

const tv_layout *tv_compose(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    if (a && b && b->outer)
        return compose_swizzled(audit, a, b);
    bool proved_sound = true;
    const tv_layout *r = tv_compose_unaudited(audit, a, b, &proved_sound);
    if (!proved_sound)
        tv_audit_composition(audit, a, b, r);
    return r;
}

static const tv_layout *compose_whole(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    const tv_layout *r = tv_compose(audit, tv_inner(audit->cx, a), b);
    return tv_audit_finish(audit, r && a->outer ? tv_keep_swizzle(audit->cx, a, r) : r);
}

const tv_layout *tv_composition(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return compose_whole(&(tv_audit){cx, "composition", .is_composition = true}, a, b);
}

const tv_layout *tv_with_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape)
{
    return compose_whole(&(tv_audit){cx, "with_shape"}, a, tv_compact(cx, shape));
}

const tv_layout *tv_composition_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    tv_audit audit = {cx, "composition", .is_composition = true};
    return tv_by_mode(&audit, tv_compose, TV_LOGICAL, a, tiler);
}
