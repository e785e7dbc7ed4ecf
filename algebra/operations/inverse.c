/* The inverses. Both sort the coalesced modes by stride, and give each mode's weight in an index as
 * the stride of the result. */
#include "algebra/basis.h"
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"

typedef struct {
    tv_mode mode;
    tv_int weight;
} weighted;

typedef struct {
    weighted *at;
    size_t count;
    bool has_dynamic_stride; /* which CuTe cannot sort, so that its mode is left out */
    tv_mode *result;         /* space for one mode more than `count` */
} sorted_modes;

/* CuTe's exchange sort is not stable, and which of two equal strides comes first shows in results.
 */
static sorted_modes sort_modes(tv_audit *audit, const tv_layout *a)
{
    tv_ctx *cx = audit->cx;
    tv_modes m = tv_merged_leaves(cx, a);
    weighted *at = tv_alloc_raw(cx, m.count * sizeof *at);
    tv_mode *result = tv_alloc_raw(cx, (m.count + 1) * sizeof *result);
    if (!at || !result)
        return (sorted_modes){0};
    TV_EXPLAIN(audit, "invert %s, which coalesces to %s", tv_layout_text(cx, a),
               tv_modes_text(cx, m.at, m.count));
    size_t count = 0;
    tv_int weight = tv_int_of(1);
    for (size_t i = 0; i < m.count; i++) {
        if (tv_int_is_static(m.at[i].stride))
            at[count++] = (weighted){m.at[i], weight};
        if (i + 1 < m.count)
            weight = tv_int_mul(cx, weight, m.at[i].shape);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++)
            if (tv_int_lt(at[j].mode.stride, at[i].mode.stride)) {
                weighted swapped = at[i];
                at[i] = at[j];
                at[j] = swapped;
            }
    return (sorted_modes){at, count, count < m.count, result};
}

static const tv_layout *finish(tv_audit *audit, tv_mode *modes, size_t count)
{
    const tv_layout *r = tv_layout_of(audit->cx, modes, tv_merge_modes(audit->cx, modes, count));
    TV_EXPLAIN(audit, "  coalesced: %s", tv_layout_text(audit->cx, r));
    return r;
}

const tv_layout *tv_invert_right(tv_audit *audit, const tv_layout *a)
{
    tv_ctx *cx = audit->cx;
    sorted_modes s = sort_modes(audit, a);
    tv_int next = tv_int_of(1);
    size_t count = 0;
    for (size_t i = 0; i < s.count; i++) {
        const tv_mode *mode = &s.at[i].mode;
        if (!tv_int_eq(mode->stride, next) || !tv_int_is_static(next)) {
            TV_EXPLAIN(audit, "  %s is skipped: the next value to reach is %s",
                       tv_modes_text(cx, mode, 1), tv_int_text(cx, next));
            continue;
        }
        s.result[count++] = (tv_mode){mode->shape, s.at[i].weight};
        next = tv_int_mul(cx, next, mode->shape);
        TV_EXPLAIN(audit, "  %s reaches the values below %s, from the indices %s",
                   tv_modes_text(cx, mode, 1), tv_int_text(cx, next),
                   tv_modes_text(cx, &s.result[count - 1], 1));
    }
    return finish(audit, s.result, count);
}

/* Each mode gets the values from its stride up to the next one. Clears `*proved_sound` if it needs
 * more.
 */
static const tv_layout *invert_left(tv_audit *audit, const tv_layout *a, bool *proved_sound)
{
    tv_ctx *cx = audit->cx;
    sorted_modes s = sort_modes(audit, a);
    if (s.has_dynamic_stride)
        return tv_audit_compile_error(audit, "the strides of %s must all be static",
                                      tv_layout_typed_text(cx, a));
    if (!s.count)
        return tv_leaf64(cx, 1, 0);
    weighted last = {{tv_int_of(1), tv_int_of(1)}, tv_int_of(0)};
    size_t count = 0;
    for (size_t i = 0; i < s.count; i++) {
        const tv_mode *mode = &s.at[i].mode;
        if (!mode->stride.word)
            continue;
        if (!tv_int_divides(cx, last.mode.stride, mode->stride))
            return tv_audit_compile_error(
                audit,
                "%s fails the divisibility condition: the stride of its mode %s is not "
                "a multiple of that of its mode %s",
                tv_layout_text(cx, a), tv_modes_text(cx, mode, 1),
                tv_modes_text(cx, &last.mode, 1));
        tv_int ratio = tv_int_div(cx, mode->stride, last.mode.stride);
        *proved_sound &= tv_int_is_known(last.mode.shape) && !tv_int_lt(ratio, last.mode.shape);
        s.result[count++] = (tv_mode){ratio, last.weight};
        TV_EXPLAIN(audit, "  the values below the stride of %s go back by %s",
                   tv_modes_text(cx, mode, 1), tv_modes_text(cx, &s.result[count - 1], 1));
        last = s.at[i];
    }
    s.result[count++] = (tv_mode){s.at[s.count - 1].mode.shape, last.weight};
    TV_EXPLAIN(audit, "  the rest go back by %s", tv_modes_text(cx, &s.result[count - 1], 1));
    return finish(audit, s.result, count);
}

typedef struct {
    const tv_layout *a, *inverse;
    const tv_layout *values; /* those to be inverted; NULL for the indices of the inverse */
    tv_int size;             /* of a */
} inverse_law;

static bool inverts(tv_coord_box *box, tv_affine index, const void *subject)
{
    const inverse_law *law = subject;
    tv_affine value = tv_affine_at(box, law->values, index),
              back = tv_affine_at(box, law->inverse, value);
    return tv_affine_below(box, back, law->size) &&
           tv_affine_equal(box, tv_affine_at(box, law->a, back), value);
}

static const tv_layout *audited(tv_audit *audit, const tv_layout *a, const tv_layout *r, bool left)
{
    tv_ctx *cx = audit->cx;
    if (!tv_audit_sizes(audit, r))
        return tv_audit_finish(audit, r);
    if (tv_layout_holds(a, TV_UNKNOWN_INT)) {
        tv_audit_assume(audit,
                        a->outer ? "the swizzle of %s stays within its modes"
                                 : "the modes of %s do not overlap",
                        tv_layout_text(cx, a));
        return tv_audit_finish(audit, r);
    }
    inverse_law law = {a, r, left ? a : NULL, tv_size(cx, a)};
    tv_int i;
    if (tv_audit_verdict(
            audit, tv_prove(cx, &audit->budget, tv_domain(cx, left ? a : r), inverts, &law, &i))) {
        tv_int value = left ? tv_at(cx, a, i) : i, back = tv_at(cx, r, value);
        bool inside = back.word >= 0 && tv_int_lt(back, law.size);
        tv_audit_violation(audit, "the result takes the value %s to index %s, %s %s %s",
                           tv_int_text(cx, value), tv_int_text(cx, back),
                           inside ? "where" : "which", tv_layout_text(cx, a),
                           inside ? tv_format(cx, "gives %s", tv_int_text(cx, tv_at(cx, a, back)))
                                  : "does not have");
    }
    return tv_audit_finish(audit, r);
}

/* The inverse of Sw o A is that of A, composed with Sw. */
static const tv_layout *unswizzle(tv_audit *audit, const tv_layout *a, const tv_layout *inverse)
{
    if (a->outer->offset.word)
        return tv_audit_compile_error(
            audit,
            "the inverse of %s is no layout or swizzled layout, as its offset "
            "is not 0",
            tv_layout_text(audit->cx, a));
    return tv_move_swizzle(audit, inverse, a->outer->swizzle);
}

/* This is the DSL's; C++ has none. The inverse takes coordinates, and has one mode for each of
 * theirs. No leaf moves along two of them, so the indices that the modes give simply add. */
static const tv_layout *invert_by_mode(tv_audit *audit, tv_operation *invert, const tv_layout *a)
{
    tv_ctx *cx = audit->cx;
    size_t rank = tv_codomain_rank(cx, a);
    if (!rank)
        return tv_audit_compile_error(audit, "the strides of %s must not be fractions",
                                      tv_layout_text(cx, a));
    const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, rank);
    for (tv_path path = {audit->mode}; modes && path.index < rank; path.index++) {
        const tv_layout *part = tv_project(cx, a, path.index);
        tv_audit own = {cx, audit->operation, &path};
        bool moves = !tv_int_is(tv_cosize(cx, part), 1);
        modes[path.index] = moves ? invert(&own, &(tv_operands){part}) : tv_leaf64(cx, 1, 0);
    }
    return tv_layout_list(cx, modes, rank);
}

static const tv_layout *right_inverse(tv_audit *audit, const tv_operands *x)
{
    const tv_layout *a = x->a;
    if (!tv_check_argument(audit->cx, a))
        return NULL;
    if (a->kinds & TV_BASIS_INT)
        return invert_by_mode(audit, right_inverse, a);
    const tv_layout *r = tv_invert_right(audit, a);
    return r && a->outer ? audited(audit, a, unswizzle(audit, a, r), false)
                         : tv_audit_finish(audit, r);
}

static const tv_layout *left_inverse(tv_audit *audit, const tv_operands *x)
{
    const tv_layout *a = x->a;
    if (!tv_check_argument(audit->cx, a))
        return NULL;
    if (a->kinds & TV_BASIS_INT)
        return invert_by_mode(audit, left_inverse, a);
    bool proved_sound = true;
    const tv_layout *r = invert_left(audit, a, &proved_sound);
    if (!r || (proved_sound && !a->outer))
        return tv_audit_finish(audit, r);
    return audited(audit, a, a->outer ? unswizzle(audit, a, r) : r, true);
}

const tv_layout *tv_right_inverse(tv_ctx *cx, const tv_layout *a)
{
    tv_audit audit = {cx, "right_inverse", .is_maximal = true};
    return tv_run_operation(&audit, right_inverse, &(tv_operands){a});
}

const tv_layout *tv_left_inverse(tv_ctx *cx, const tv_layout *a)
{
    return tv_run_operation(&(tv_audit){cx, "left_inverse"}, left_inverse, &(tv_operands){a});
}
