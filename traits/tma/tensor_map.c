/* The descriptor that CuTe makes for a global tensor and a tile of shared memory.
 *
 * TMA writes a box densely, so the box follows shared memory from offset 0: it takes one leaf of
 * the global layout after another, and ends at a gap or where it would come back to a leaf. Each of
 * those leaves is a dimension, except that leaves which are contiguous in global memory share one
 * while its side stays within 256. The tensor's other leaves follow with a side of 1, and the fifth
 * dimension takes all that are left over. For a K-major tile of (128,64) in (M,K,L):(K,1,M*K):
 *
 *     dimension   0     1     2
 *     leaf        K     M     L
 *     box         64    128   1          get_tma_tensor has the strides (1@1,1@0,1@2)
 */
#include "algebra/operations/tuples.h"
#include "base/arithmetic.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

#define MAX_SIZE ((int64_t)1 << 32)
#define STRIDE_BOUND ((int64_t)1 << 40)

/* A leaf of the global layout. */
typedef struct {
    tv_int basis;        /* its stride in the identity layout */
    tv_mode given, mode; /* in the tensor's elements, and in those of the internal type */
} leaf;

typedef struct {
    TV_LIST(const leaf *) leaves;
    tv_int side, size, stride; /* in elements of the internal type */
} dimension;

typedef struct {
    tv_ctx *cx;
    tv_tma_atom *tma;
    int64_t bits, internal_bits;
    TV_LIST(leaf) leaves;
    dimension dimensions[TV_TMA_MAX_RANK];
    int rank;
} map;

/* "mode 1", or "mode 0.1" for a leaf inside a mode. */
static const char *leaf_name(tv_ctx *cx, const leaf *l)
{
    tv_text out = {.cx = cx};
    for (tv_int b = l->basis; tv_int_form_of(b) == TV_FORM_BASIS; b = b.detail->parts[0])
        tv_printf(&out, "%s%zu", out.length ? "." : "mode ", b.detail->mode);
    return out.length ? tv_string(&out) : "mode 0";
}

/* --- The dimensions --- */

static tv_modes in_internal_type(const map *m, const tv_layout *a)
{
    tv_ctx *cx = m->cx;
    if (m->bits == m->internal_bits || tv_failed(cx))
        return tv_leaves(cx, a);
    const tv_layout *r =
        tv_recast_layout(cx, tv_tuple_int64(cx, m->bits), tv_tuple_int64(cx, m->internal_bits), a);
    const char *why = tv_take_compile_error(cx);
    if (why)
        tv_fail(cx, "the global tensor cannot be counted in the %" PRId64 "-bit internal type: %s",
                m->internal_bits, why);
    return tv_leaves(cx, r);
}

static void list_leaves(map *m)
{
    tv_ctx *cx = m->cx;
    const tv_layout *global = m->tma->global->layout;
    tv_modes identity = tv_leaves(cx, tv_make_identity_layout(cx, tv_shape(cx, global)));
    tv_modes given = tv_leaves(cx, global), recast = in_internal_type(m, global);
    for (size_t i = 0; i < given.count && !tv_failed(cx); i++)
        TV_PUSH(cx, &m->leaves, (leaf){identity.at[i].stride, given.at[i], recast.at[i]});
}

/* The leaf along which this stride takes single steps, or NULL. */
static const leaf *leaf_along(const map *m, tv_int stride)
{
    for (size_t i = 0; tv_int_is_static(stride) && i < m->leaves.count; i++)
        if (tv_int_eq(m->leaves.at[i].basis, stride))
            return &m->leaves.at[i];
    return NULL;
}

/* The modes of the tile in the order of shared memory, as far as each starts a global leaf. */
static tv_modes dense_run(const map *m)
{
    tv_ctx *cx = m->cx;
    const tv_layout *shared = m->tma->shared->layout;
    const tv_layout *walk = tv_composition(cx, m->tma->cta_tile, tv_right_inverse(cx, shared));
    tv_modes run = tv_leaves(cx, tv_coalesce(cx, walk));
    const char *why = tv_take_compile_error(cx);
    if (why)
        tv_fail(cx,
                "the modes of the shared layout %s do not line up with those of the tile %s: %s",
                tv_layout_text(cx, shared), tv_tuple_text(cx, tv_shape(cx, m->tma->cta_tile)), why);
    size_t length = 0;
    while (length < run.count && leaf_along(m, run.at[length].stride))
        length++;
    if (!length)
        tv_fail(
            cx,
            "TMA copies runs of neighbouring elements, but offsets 0 and 1 of the shared layout "
            "%s do not hold neighbours in any mode of the global tensor (CuTe: \"Could not "
            "find a common tile-gmem vectorization\")",
            tv_layout_text(cx, shared));
    return (tv_modes){run.at, tv_failed(cx) ? 0 : length};
}

/* Puts a leaf into the last dimension, or into a new one if there is room. */
static void add_leaf(map *m, const leaf *l, tv_int side, bool joins_last)
{
    if (!joins_last && m->rank < TV_TMA_MAX_RANK)
        m->dimensions[m->rank++].side = tv_int_of(1);
    dimension *d = &m->dimensions[m->rank - 1];
    d->side = tv_int_mul(m->cx, d->side, side);
    TV_PUSH(m->cx, &d->leaves, l);
}

/* CuTe merges only what its types show to be contiguous. */
static bool continues(tv_ctx *cx, tv_mode last, tv_mode next)
{
    tv_int end = tv_int_mul(cx, last.shape, last.stride);
    tv_int side = tv_int_mul(cx, last.shape, next.shape);
    return tv_int_is_static(end) && tv_int_is_static(next.stride) && tv_int_is_static(side) &&
           tv_int_eq(end, next.stride) && !tv_int_lt(tv_int_of(TV_TMA_MAX_SIDE), side);
}

static void add_box(map *m)
{
    tv_ctx *cx = m->cx;
    tv_modes run = dense_run(m);
    tv_mode *steps = TV_ARRAY(cx, tv_mode, run.count), last = {0};
    for (size_t i = 0; steps && i < run.count; i++) {
        steps[i] = (tv_mode){run.at[i].shape, leaf_along(m, run.at[i].stride)->given.stride};
        if (!tv_int_is_static(steps[i].shape))
            tv_fail(cx,
                    "the box must be static, but the tile crosses %s of the global tensor, whose "
                    "size is known only at run time",
                    leaf_name(cx, leaf_along(m, run.at[i].stride)));
    }
    tv_modes box = in_internal_type(m, tv_layout_of(cx, steps, run.count));
    for (size_t i = 0; i < box.count && !tv_failed(cx); i++) {
        if (tv_int_is(box.at[i].shape, 1))
            continue;
        bool joins = m->rank && continues(cx, last, box.at[i]);
        add_leaf(m, leaf_along(m, run.at[i].stride), box.at[i].shape, joins);
        last =
            joins ? (tv_mode){tv_int_mul(cx, last.shape, box.at[i].shape), last.stride} : box.at[i];
    }
    if (!m->rank)
        tv_fail(cx, "the box would be a single element of the internal type");
}

static bool has_coordinate(const leaf *l)
{
    return !tv_int_is_constant(l->mode.shape, 1) && !tv_int_is_constant(l->mode.stride, 0);
}

/* The first dimension that has the leaf, or -1. */
static int dimension_of(const map *m, const leaf *l)
{
    for (int d = 0; d < m->rank; d++)
        for (size_t i = 0; i < m->dimensions[d].leaves.count; i++)
            if (m->dimensions[d].leaves.at[i] == l)
                return d;
    return -1;
}

/* Several leaves step by the greatest common divisor of their strides, up to their last element. */
static void measure(tv_ctx *cx, dimension *d)
{
    d->size = d->leaves.at[0]->mode.shape;
    d->stride = d->leaves.at[0]->mode.stride;
    for (size_t i = 1; i < d->leaves.count; i++) {
        tv_mode next = d->leaves.at[i]->mode;
        tv_int span =
            tv_int_add(cx, tv_mode_span(cx, (tv_mode){d->size, d->stride}), tv_mode_span(cx, next));
        bool is_reversed = tv_int_sign(d->stride) < 0 || tv_int_sign(next.stride) < 0;
        d->stride = is_reversed ? tv_int_min(d->stride, next.stride)
                                : tv_int_gcd(cx, d->stride, next.stride);
        d->size = tv_int_is(d->stride, 0)
                      ? next.shape
                      : tv_int_add(cx, tv_int_div(cx, span, d->stride), tv_int_of(1));
    }
}

/* --- CuTe's assertions. One on an unknown number is left to run time, as it is in CuTe. --- */

static tv_int stride_bytes(const map *m, const dimension *d)
{
    tv_int bits = tv_int_mul(m->cx, d->stride, tv_int_of(m->internal_bits));
    return tv_int_div(m->cx, bits, tv_int_of(8));
}

static void check_contiguous(const map *m)
{
    tv_ctx *cx = m->cx;
    const dimension *d = &m->dimensions[0];
    if (tv_int_is(tv_int_divisor(cx, d->stride), 1) && tv_int_sign(d->stride) > 0)
        return;
    tv_fail(cx,
            "shared memory is contiguous along %s, so the global tensor must be too, but its "
            "stride there is %s: TMA cannot transpose or gather (CuTe: \"Majorness of smem doesn't "
            "match majorness of gmem\")",
            leaf_name(cx, d->leaves.at[0]), tv_int_text(cx, d->leaves.at[0]->given.stride));
}

static void check_dimension(const map *m, int index)
{
    tv_ctx *cx = m->cx;
    const dimension *d = &m->dimensions[index];
    const char *name = leaf_name(cx, d->leaves.at[0]);
    tv_int bytes = stride_bytes(m, d);
    if (index && tv_int_is_known(bytes) &&
        (tv_int_sign(bytes) < 0 || !tv_int_lt(bytes, tv_int_of(STRIDE_BOUND)) ||
         !tv_int_divides(cx, tv_int_of(TV_TMA_CHUNK), bytes)))
        tv_fail(cx,
                "%s of the global tensor has a stride of %s bytes, but TMA needs a multiple of 16 "
                "from 0 to below 2^40",
                name, tv_int_text(cx, bytes));
    if (tv_int_lt(tv_int_of(MAX_SIZE), d->size))
        tv_fail(cx, "%s of the global tensor spans %s elements, but TMA allows at most 2^32", name,
                tv_int_text(cx, d->size));
    if (d->side.word > TV_TMA_MAX_SIDE)
        tv_fail(cx,
                "the box has %" PRId64 " elements along %s, but TMA allows at most 256, and CuTe "
                "does not split a side",
                d->side.word, name);
}

/* The alignment of the tensor's first element, in bytes. */
static int64_t alignment(const map *m)
{
    tv_ctx *cx = m->cx;
    const tv_tensor *global = m->tma->global;
    tv_int offset = tv_int_mul(cx, tv_int_divisor(cx, global->offset), tv_int_of(m->bits));
    return tv_int_gcd(cx, offset, tv_int_of(global->align * 8)).word / 8;
}

/* Each CTA of a multicast loads one slab of the box. The slabs divide its last dimensions. */
static void divide_box(map *m)
{
    tv_ctx *cx = m->cx;
    int64_t ways = m->tma->multicast;
    for (int d = m->rank - 1; d >= 0; d--) {
        dimension *at = &m->dimensions[d];
        int64_t side = tv_int_word(cx, at->side, "a side of the box");
        if ((side % ways && ways % side) || (!d && ways > side))
            tv_fail(cx,
                    "each of the %" PRId64 " CTAs loads an equal part of the box, but its %" PRId64
                    " elements along %s do not divide into %" PRId64 " parts",
                    m->tma->multicast, side, leaf_name(cx, at->leaves.at[0]), ways);
        if (tv_failed(cx))
            return;
        at->side = tv_int_of(tv_max(side / ways, 1));
        ways = tv_max(ways / side, 1);
    }
}

/* --- The result --- */

/* What one step along a leaf adds to the coordinates of the descriptor. */
static tv_int coordinate_step(const map *m, const leaf *l)
{
    tv_ctx *cx = m->cx;
    int d = dimension_of(m, l);
    if (!has_coordinate(l))
        return tv_int_of(0);
    tv_int scale = tv_int_of(1), width = tv_int_of(m->internal_bits);
    if (!d) {
        tv_int bits = tv_int_mul(cx, l->given.stride, tv_int_of(m->bits));
        scale =
            tv_int_is_static(bits) ? tv_int_fraction(cx, bits, width) : tv_int_div(cx, bits, width);
    } else if (m->dimensions[d].leaves.count > 1) {
        tv_int unit = m->dimensions[d].stride;
        scale = tv_int_is(unit, 0) ? unit : tv_int_div(cx, l->mode.stride, unit);
        scale = tv_int_at_runtime(cx, scale);
    }
    return tv_int_basis(cx, scale, (size_t)d);
}

static const tv_tuple *basis_strides(const map *m)
{
    tv_ctx *cx = m->cx;
    const tv_tuple **steps = TV_ARRAY(cx, const tv_tuple *, m->leaves.count);
    for (size_t i = 0; steps && i < m->leaves.count; i++)
        steps[i] = tv_tuple_of(cx, coordinate_step(m, &m->leaves.at[i]));
    return tv_tuple_unflatten(cx, tv_tuple_list(cx, steps, m->leaves.count),
                              tv_shape(cx, m->tma->global->layout));
}

static void write_fields(const map *m)
{
    tv_ctx *cx = m->cx;
    tv_tma_atom *tma = m->tma;
    tv_tma_operation operation = tma->op->operation;
    tv_tma t = {.store = operation == TV_TMA_OP_STORE || operation == TV_TMA_OP_REDUCE,
                .type = tma->type,
                .swizzle = tma->swizzle,
                .rank = m->rank,
                .align = tv_max(alignment(m), 1)};
    const tv_tuple *sizes[TV_TMA_MAX_RANK], *strides[TV_TMA_MAX_RANK], *box[TV_TMA_MAX_RANK];
    bool is_known = true;
    for (int i = 0; i < m->rank; i++) {
        const dimension *d = &m->dimensions[i];
        tv_int size = tv_int_static(cx, d->size);
        tv_int stride = tv_int_static(cx, i ? stride_bytes(m, d) : tv_int_of(0));
        sizes[i] = tv_tuple_of(cx, size);
        strides[i] = tv_tuple_of(cx, stride);
        box[i] = tv_tuple_of(cx, d->side);
        is_known &= tv_int_fits(size) && tv_int_fits(stride);
        t.dimensions[i] = (tv_tma_dimension){size.word, d->side.word, 1, 0, stride.word};
    }
    tma->sizes = tv_tuple_list(cx, sizes, (size_t)m->rank);
    tma->strides = tv_tuple_list(cx, strides + 1, (size_t)m->rank - 1);
    tma->box = tv_tuple_list(cx, box, (size_t)m->rank);
    tma->descriptor = is_known ? tv_duplicate(cx, &t, sizeof t) : NULL;
}

static void choose_modes(tv_ctx *cx, tv_tma_atom *tma, tv_tensor_element internal)
{
    tv_swizzle s = tma->shared->swizzle;
    if (!tv_tma_swizzle_of(s, &tma->swizzle))
        tv_fail(cx,
                "TMA has no mode for the swizzle Sw<%d,%d,%d> of bytes; it has Sw<1,4,3>, "
                "Sw<2,4,3> and Sw<3,4,3>, and from sm_100 on Sw<2,5,2> (CuTe: \"Unsupported "
                "layout swizzle\")",
                s.bits, s.base, s.shift);
    if (!tv_tma_type_of(internal, &tma->type))
        tv_fail(cx, "CuTe has no TMA format for %s (CuTe: \"Unknown TMA Format!\")",
                internal.name ? internal.name
                              : tv_format(cx, "%" PRId64 "-bit elements", internal.bits));
}

void tv_tma_describe(tv_ctx *cx, tv_tma_atom *tma, tv_tensor_element internal)
{
    map m = {cx, tma, tv_tensor_bits(tma->global), internal.bits};
    choose_modes(cx, tma, internal);
    list_leaves(&m);
    if (!tv_failed(cx))
        add_box(&m);
    for (const leaf *l = m.leaves.at; !tv_failed(cx) && l < m.leaves.at + m.leaves.count; l++)
        if (has_coordinate(l) && dimension_of(&m, l) < 0)
            add_leaf(&m, l, tv_int_of(1), false);
    if (!m.rank || tv_failed(cx))
        return;
    tv_int bits = tv_int_of(internal.bits);
    for (int d = 0; d < m.rank; d++) {
        measure(cx, &m.dimensions[d]);
        bits = tv_int_mul(cx, bits, m.dimensions[d].side);
    }
    tma->instruction_bits = tv_int_word(cx, bits, "the size of the box");
    check_contiguous(&m);
    divide_box(&m);
    tma->basis = basis_strides(&m);
    write_fields(&m);
    for (int d = 0; d < m.rank; d++)
        check_dimension(&m, d);
    if (alignment(&m) < TV_TMA_CHUNK)
        tv_fail(cx,
                "the global tensor starts at a multiple of only %" PRId64
                " bytes, but TMA needs 16",
                alignment(&m));
}
