/* The products: (A, the complement of A composed with B), then regrouped. */
#include "algebra/basis.h"
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"
#include "algebra/proofs/questions.h"
#include "algebra/swizzle.h"

/* Different values of B must give disjoint copies of A. */
static void audit_copies(tv_audit *audit, const tv_layout *r, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    if (!r || audit->violation)
        return;
    if (tv_layout_holds(r, TV_UNKNOWN_INT) || tv_layout_holds(b, TV_UNKNOWN_INT)) {
        tv_audit_assume(audit, "the copies of %s do not overlap", tv_layout_text(cx, r->modes[0]));
        return;
    }
    const tv_layout *label = TV_LAYOUT(cx, tv_leaf(cx, tv_size(cx, r->modes[0]), tv_int_of(0)), b);
    const tv_layout *values = tv_linearized(cx, r, audit->operation);
    label = tv_linearized(cx, label, audit->operation);
    if (!values || !label)
        return;
    tv_collision c = tv_find_collision(cx, &audit->budget, values, label);
    if (tv_audit_verdict(audit, c.distinct))
        tv_audit_violation(audit, "two copies of %s overlap: indices %s and %s of %s both give %s",
                           tv_layout_text(cx, r->modes[0]), tv_int_text(cx, c.earlier),
                           tv_int_text(cx, c.later), tv_layout_text(cx, r),
                           tv_int_text(cx, tv_at(cx, r, c.later)));
}

/* CuTe finds which bits of the swizzle's fields B reaches, and follows them into the product. */
static const tv_layout *carry_swizzle(tv_audit *audit, const tv_layout *r, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    if (b->outer->offset.word)
        return tv_audit_compile_error(audit, "a swizzled tiler must have offset 0, but %s does not",
                                      tv_layout_text(cx, b));
    tv_swizzle s = b->outer->swizzle;
    const tv_layout *inner = tv_inner(cx, b);
    int64_t active = tv_active_bits(audit, s, inner), field = ((int64_t)1 << s.bits) - 1;
    const tv_layout *fields = tv_compose_quietly(audit, tv_swizzle_mask_layout(cx, s, true), inner);
    tv_int masks[2], last = tv_int_sub(cx, tv_size(cx, fields), tv_int_of(1));
    if (s.bits && !tv_int_is_static(tv_at(cx, fields, last)))
        return tv_audit_compile_error(audit, "which bits of its swizzle %s reaches must be static",
                                      tv_layout_typed_text(cx, b));
    for (int i = 0; i < 2; i++) {
        int64_t bits = active & field << (i ? tv_swizzle_target(s) : tv_swizzle_source(s));
        masks[i] = tv_at(cx, r->modes[1], tv_at(cx, inner, tv_int_of(bits)));
    }
    return tv_swizzle_by_masks(audit, masks[0], masks[1], r);
}

typedef struct {
    const tv_layout *a, *b, *offsets, *result;
    tv_int size; /* of a */
} product_law;

/* result(i,j) == a(i) + offsets(b(j)) */
static bool is_product(tv_coord_box *box, tv_affine index, const void *subject)
{
    const product_law *law = subject;
    tv_affine i, j = tv_affine_divide(box, index, law->size, &i);
    tv_affine offset = tv_affine_at(box, law->offsets, tv_affine_at(box, law->b, j));
    tv_affine sum = tv_affine_add(box, offset, tv_int_of(1), tv_affine_at(box, law->a, i));
    return tv_affine_equal(box, sum, tv_affine_at(box, law->result, index));
}

static const tv_layout *multiply_swizzled(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                          const tv_layout *offsets)
{
    tv_ctx *cx = audit->cx;
    if (!tv_require_integers(cx, a, "a product with a swizzled tiler") ||
        !tv_require_integers(cx, b, "a product with a swizzled tiler"))
        return NULL;
    const tv_layout *inner = tv_inner(cx, b);
    const tv_layout *plain = TV_LAYOUT(cx, a, tv_compose_unaudited(audit, offsets, inner, NULL));
    const tv_layout *r = plain ? carry_swizzle(audit, plain, b) : NULL;
    if (!tv_audit_sizes(audit, r))
        return r;
    tv_int size = tv_size(cx, a), copies = tv_mode_size(cx, r, 1), i;
    if (tv_int_lt(copies, tv_size(cx, b))) /* a division by a run-time size was not exact */
        tv_audit_violation(audit, "the result has only %s copies of %s", tv_int_text(cx, copies),
                           tv_layout_text(cx, a));
    tv_verdict verdict = tv_prove(cx, &audit->budget, tv_domain(cx, r), is_product,
                                  &(product_law){a, b, offsets, r, size}, &i);
    if (tv_audit_verdict(audit, verdict)) {
        tv_int offset = tv_at(cx, offsets, tv_at(cx, b, tv_int_div(cx, i, size)));
        tv_audit_violation(
            audit, "at index %s the result gives %s, but the copy of %s at %s gives %s",
            tv_int_text(cx, i), tv_int_text(cx, tv_at(cx, r, i)), tv_layout_text(cx, a),
            tv_int_text(cx, offset),
            tv_int_text(cx, tv_int_add(cx, offset, tv_at(cx, a, tv_int_rem(cx, i, size)))));
    }
    audit_copies(audit, r, inner);
    return r;
}

static bool has_negative_stride(tv_ctx *cx, const tv_layout *a)
{
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        if (leaves.at[i].stride.word < 0)
            return true;
    return false;
}

/* A complement of unknown size ends with its period, so no index of it can overlap another. */
static const tv_layout *multiply_symbolic(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    tv_int target = tv_int_mul(cx, tv_size(cx, a), tv_cosize(cx, b));
    if (tv_int_has(target, TV_BASIS_INT))
        return tv_audit_compile_error(audit, "the strides of the tiler %s must not be fractions",
                                      tv_layout_text(cx, b));
    tv_complement_result copies =
        tv_complement_by_mode(audit, a, tv_leaf(cx, target, tv_int_of(1)));
    if (b->outer)
        return multiply_swizzled(audit, a, b, copies.layout);
    const tv_layout *r = TV_LAYOUT(cx, a, tv_compose(audit, copies.layout, b));
    if (!copies.positive || has_negative_stride(cx, b) || (a->kinds | b->kinds) & TV_BASIS_INT ||
        !tv_layout_holds(copies.layout, TV_UNKNOWN_INT))
        audit_copies(audit, r, b);
    return r;
}

static const tv_layout *multiply(tv_audit *audit, const tv_layout *a, const tv_layout *b)
{
    tv_ctx *cx = audit->cx;
    TV_EXPLAIN(audit, "repeat %s as %s", tv_layout_text(cx, a), tv_layout_text(cx, b));
    if ((a->kinds | b->kinds) & TV_SYMBOLIC_INT)
        return multiply_symbolic(audit, a, b);
    tv_bounds bounds = tv_value_bounds(cx, b);
    tv_int cosize = tv_int_add(cx, tv_int_sub(cx, bounds.greatest, bounds.least), tv_int_of(1));
    tv_mode target = {tv_int_mul(cx, tv_size(cx, a), cosize)};
    tv_complement_result copies = tv_complement_in(audit, a, (tv_modes){&target, 1});
    if (b->outer)
        return multiply_swizzled(audit, a, b, copies.layout);
    const tv_layout *r = TV_LAYOUT(cx, a, tv_compose(audit, copies.layout, b));
    if (!copies.positive || bounds.least.word ||
        !tv_int_lt(bounds.greatest, tv_size(cx, copies.layout)))
        audit_copies(audit, r, b);
    return r;
}

const tv_layout *tv_logical_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "logical_product"}, multiply, TV_LOGICAL, a, tiler);
}

const tv_layout *tv_zipped_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "zipped_product"}, multiply, TV_ZIPPED, a, tiler);
}

const tv_layout *tv_tiled_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "tiled_product"}, multiply, TV_TILED, a, tiler);
}

const tv_layout *tv_flat_product(tv_ctx *cx, const tv_layout *a, const tv_tuple *tiler)
{
    return tv_by_mode(&(tv_audit){cx, "flat_product"}, multiply, TV_FLAT, a, tiler);
}

/* `a` with modes 1:0 added, up to this rank. */
static const tv_layout *pad(tv_ctx *cx, const tv_layout *a, size_t rank)
{
    size_t own = tv_rank(a);
    if (!a || own >= rank)
        return a;
    const tv_layout **modes = tv_alloc_raw(cx, rank * sizeof *modes), *one = tv_leaf64(cx, 1, 0);
    for (size_t i = 0; modes && i < rank; i++)
        modes[i] = i >= own ? one : a->depth ? a->modes[i] : a;
    return tv_layout_list(cx, modes, rank);
}

/* (A,B,...) and (a,b,...) become ((A,a),(B,b),...). A first leaf is paired with all of `second`. */
static const tv_layout *zip(tv_audit *audit, const tv_layout *first, const tv_layout *second)
{
    tv_ctx *cx = audit->cx;
    if (!first->depth)
        return TV_LAYOUT(cx, TV_LAYOUT(cx, first, second));
    if (!second->depth || first->count != second->count)
        return tv_audit_compile_error(
            audit,
            "the modes of %s and %s cannot be paired, as their ranks differ; write "
            "both arguments as tuples, such as (8):(1) for 8:1",
            tv_layout_text(cx, first), tv_layout_text(cx, second));
    const tv_layout **pairs = tv_alloc_raw(cx, first->count * sizeof *pairs);
    for (size_t i = 0; pairs && i < first->count; i++)
        pairs[i] = TV_LAYOUT(cx, first->modes[i], second->modes[i]);
    return tv_layout_list(cx, pairs, first->count);
}

static const tv_layout *interleave(tv_audit *audit, const tv_layout *a, const tv_layout *b,
                                   bool raked)
{
    tv_ctx *cx = audit->cx;
    if (!tv_check_argument(cx, a) || !tv_check_argument(cx, b))
        return NULL;
    if (b->outer)
        return tv_audit_compile_error(audit, "the tiler %s must not be swizzled",
                                      tv_layout_text(cx, b));
    const tv_layout *block = pad(cx, tv_inner(cx, a), tv_rank(b)), *tiler = pad(cx, b, tv_rank(a));
    const tv_layout *r = block && tiler ? multiply(audit, block, tiler) : NULL;
    r = r ? zip(audit, r->modes[raked], r->modes[!raked]) : NULL;
    if (r)
        TV_EXPLAIN(audit, "pair each mode of the block with its repeats, the %s first: %s",
                   raked ? "repeats" : "block", tv_layout_text(cx, r));
    return tv_audit_finish(audit, tv_keep_swizzle(cx, a, r));
}

static const tv_layout *blocked(tv_audit *audit, const tv_operands *x)
{
    return interleave(audit, x->a, x->b, false);
}

static const tv_layout *raked(tv_audit *audit, const tv_operands *x)
{
    return interleave(audit, x->a, x->b, true);
}

const tv_layout *tv_blocked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_run_operation(&(tv_audit){cx, "blocked_product"}, blocked, &(tv_operands){a, b});
}

const tv_layout *tv_raked_product(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return tv_run_operation(&(tv_audit){cx, "raked_product"}, raked, &(tv_operands){a, b});
}

/* CuTe checks the division only if the whole shape is static, and otherwise rounds up. */
static const tv_layout *tile_to_shape(tv_audit *audit, const tv_operands *x)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *a = x->a, *target = tv_compact(cx, x->t);
    size_t rank = tv_rank(target);
    const tv_tuple **repeats = TV_ARRAY(cx, const tv_tuple *, rank);
    if (!tv_check_argument(cx, a) || !repeats)
        return NULL;
    if (tv_rank(a) > rank)
        return tv_audit_compile_error(
            audit, "the block %s has rank %zu, more than the %zu of the shape %s",
            tv_layout_text(cx, a), tv_rank(a), rank, tv_tuple_text(cx, x->t));
    for (size_t i = 0; i < rank; i++) {
        tv_int whole = tv_mode_size(cx, target, i);
        tv_int block = i < tv_rank(a) ? tv_mode_size(cx, a, i) : tv_int_of(1);
        if (!target->kinds && !tv_int_is_static(block))
            return tv_audit_compile_error(
                audit, "in mode %zu, the block's size %s must be static, as the shape is", i,
                tv_int_text(cx, block));
        if (!target->kinds && !tv_int_divides(cx, block, whole))
            return tv_audit_compile_error(
                audit, "in mode %zu, the block's size %s does not divide the shape's %s", i,
                tv_int_text(cx, block), tv_int_text(cx, whole));
        repeats[i] = tv_tuple_of(cx, tv_int_ceil_div(cx, whole, block));
    }
    const tv_tuple *counts = tv_tuple_list(cx, repeats, rank);
    return interleave(audit, a,
                      x->u ? tv_order_layout(audit, counts, x->u) : tv_compact(cx, counts), false);
}

const tv_layout *tv_tile_to_shape(tv_ctx *cx, const tv_layout *a, const tv_tuple *shape,
                                  const tv_tuple *order)
{
    return tv_run_operation(&(tv_audit){cx, "tile_to_shape"}, tile_to_shape,
                            &(tv_operands){a, .t = shape, .u = order});
}
