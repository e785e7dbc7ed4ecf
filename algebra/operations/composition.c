/* Composition. Each leaf n:d of B is walked through the modes of A: its stride is divided out of
 * them, and then it takes from each as many steps as fit, until it has its n.
 *
 * That treats A as linear in B's leaves, which it is unless their coordinates in some mode of A add
 * up past its size and carry. The walk keeps those sums, so a sound result mostly costs no proof.
 */
#include "algebra/basis.h"
#include "algebra/evaluate.h"
#include "algebra/operations/steps.h"

typedef struct {
    tv_audit *audit;
    const tv_layout *b;
    tv_modes a;       /* the last is unbounded */
    tv_int *capacity; /* in each bounded mode, the coordinates that no leaf has yet reached */
    tv_mode *pieces;  /* of the current leaf of B */
    bool proved_sound;
} walk;

/* The size of the last mode is never used, so the DSL merges one that is unknown. */
tv_modes tv_extended_modes(tv_ctx *cx, const tv_layout *a)
{
    tv_modes m = tv_leaves(cx, a->leaves ? a : tv_leaf64(cx, 1, 0));
    tv_int *last = m.count ? &m.at[m.count - 1].shape : NULL;
    if (last && (tv_int_is_constant(*last, 1) || !tv_int_is_known(*last)))
        *last = tv_int_of(2);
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

/* Divides a mode of this size out of the stride that is left, and returns how many steps fit in the
 * mode. This is CuTe's general rule, which checks the division only between static integers. */
static tv_int divide_stride(walk *w, tv_int *stride, size_t k, const tv_path *path)
{
    tv_ctx *cx = w->audit->cx;
    tv_int size = w->a.at[k].shape, step = *stride, length = tv_int_abs(cx, step);
    if (!step.word || !size.word)
        tv_audit_compile_error(w->audit, "%s meets a run-time 0, by which CuTe divides",
                               leaf_name(w, path));
    else if (tv_int_is_static(size) && tv_int_is_static(step) && !tv_int_lt(step, size) &&
             !tv_int_divides(cx, size, step))
        divisibility_error(w, path, k, false, step, size);
    *stride = tv_int_mul(cx, tv_int_ceil_div(cx, length, size), tv_int_of(tv_int_sign(step)));
    w->proved_sound = false;
    return tv_int_ceil_div(cx, size, length);
}

static const tv_layout *compose_leaf(walk *w, tv_mode rest, const tv_path *path)
{
    tv_ctx *cx = w->audit->cx;
    size_t count = 0, last = w->a.count - 1;
    w->proved_sound &= rest.shape.word > 0 && (rest.stride.word >= 0 || !last);
    if (tv_int_is_constant(rest.stride, 0))
        return tv_leaf(cx, rest.shape, rest.stride);
    for (size_t k = 0; k < last; k++) {
        tv_int size = w->a.at[k].shape, step = rest.stride, fitting = tv_int_of(1);
        if (size.word <= 0 || step.word <= 0 || !tv_int_is_static(size) ||
            !tv_int_is_static(step)) {
            fitting = divide_stride(w, &rest.stride, k, path);
        } else if (tv_int_lt(step, size)) {
            fitting = tv_int_is(step, 1) ? size : tv_int_ceil_div(cx, size, step);
            rest.stride = tv_int_of(1);
        } else if (tv_int_divides(cx, size, step)) {
            rest.stride = tv_int_div(cx, step, size);
        } else {
            return divisibility_error(w, path, k, false, step, size);
        }
        if (tv_int_is_constant(fitting, 1) || tv_int_is_constant(rest.shape, 1))
            continue;

        tv_int taken = tv_int_min(fitting, rest.shape);
        if (!tv_int_is_static(taken)) {
            rest.shape = tv_int_div(cx, rest.shape, taken);
            w->proved_sound = false;
        } else if (tv_int_lt(fitting, rest.shape)) {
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
    if (!count || !tv_int_is_constant(rest.shape, 1))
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

typedef struct {
    tv_audit *audit;
    const tv_layout *a;
} left_side;

/* A basis stride on the right names the mode of A that the leaf walks through. */
static const tv_layout *compose_in_mode(tv_ctx *cx, const tv_layout *b, void *data)
{
    const left_side *left = data;
    tv_int scale = tv_basis_value(b->leaf.stride);
    if (tv_int_has(scale, TV_BASIS_INT))
        return tv_audit_compile_error(left->audit, "the stride %s on the right is a fraction",
                                      tv_int_text(cx, b->leaf.stride));
    const tv_layout *mode = tv_mode_at_basis(cx, left->a, b->leaf.stride);
    return tv_compose_unaudited(left->audit, mode, tv_leaf(cx, b->leaf.shape, scale), NULL);
}

static const tv_layout *compose_by_basis(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    size_t rank = tv_codomain_rank(cx, b);
    if (rank > tv_rank(a))
        return tv_audit_compile_error(audit, "the strides of %s name mode %zu, but %s has rank %zu",
                                      tv_layout_text(cx, b), rank - 1, tv_layout_text(cx, a),
                                      tv_rank(a));
    return tv_map_leaves(cx, tv_inner(cx, b), compose_in_mode,
                         &(left_side){audit, tv_inner(cx, a)});
}

const tv_layout *tv_compose_unaudited(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                      bool *proved_sound)
{
    tv_ctx *cx = audit->cx;
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    if (b->kinds & TV_BASIS_INT) {
        if (proved_sound)
            *proved_sound = false;
        return compose_by_basis(audit, a, b);
    }
    walk w = {audit, b, tv_extended_modes(cx, a), .proved_sound = true};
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

const tv_layout *tv_compose_quietly(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_text *explanation = audit->cx->explanation;
    audit->cx->explanation = NULL;
    const tv_layout *r = tv_compose_unaudited(audit, a, b, NULL);
    audit->cx->explanation = explanation;
    return r;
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

static const tv_layout *compose_whole(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *r = tv_compose(audit, tv_inner(cx, x->a), x->t ? tv_compact(cx, x->t) : x->b);
    return tv_audit_finish(audit, r && x->a->outer ? tv_keep_swizzle(cx, x->a, r) : r);
}

const tv_layout *tv_composition(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    tv_audit audit = {cx, "composition", .is_composition = true};
    return tv_run_operation(&audit, compose_whole, &(tv_operands){a, b});
}

const tv_layout *tv_with_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape)
{
    return tv_run_operation(&(tv_audit){cx, "with_shape"}, compose_whole,
                            &(tv_operands){a, .t = shape});
}

const tv_layout *tv_composition_by(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    tv_audit audit = {cx, "composition", .is_composition = true};
    return tv_by_mode(&audit, tv_compose, TV_LOGICAL, a, tiler);
}
