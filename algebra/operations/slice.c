/* Slicing: the modes that a coordinate leaves open with `_`.
 *
 * Under a swizzle, what the fixed modes add within its fields joins its offset, and the rest is
 * dropped. If the open modes do not reach both fields, the swizzle is linear on them, and the
 * result is a plain layout. */
#include "algebra/operations/steps.h"
#include "algebra/proofs/box.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "base/list.h"

typedef struct {
    TV_LIST(const tv_layout *) open, fixed;
    TV_LIST(tv_int) at; /* the coordinate of each fixed mode */
} parts;

static void split_modes(tv_audit *audit, const tv_tuple *c, const tv_layout *a, parts *out)
{
    tv_ctx *cx = audit->cx;
    if (c->kind == TV_TUPLE_UNDERSCORE) {
        TV_PUSH(cx, &out->open, a);
    } else if (c->kind == TV_TUPLE_INT) {
        TV_PUSH(cx, &out->fixed, a);
        TV_PUSH(cx, &out->at, c->value);
    } else if (c->kind != TV_TUPLE_LIST || !a->depth || c->count != a->count) {
        tv_audit_compile_error(
            audit, "the coordinate %s does not fit the shape %s: their ranks must match",
            tv_tuple_text(cx, c), tv_tuple_text(cx, tv_shape(cx, a)));
    } else {
        for (tv_path path = {audit->mode}; path.index < c->count; path.index++) {
            audit->mode = &path;
            split_modes(audit, c->items[path.index], a->modes[path.index], out);
            audit->mode = path.parent;
        }
    }
}

/* The XOR of the leaves' values at this index, as CuTe's to_mixed_bits has it. */
static int64_t mixed_bits(tv_audit *audit, const tv_layout *a, tv_int index)
{
    tv_ctx *cx = audit->cx;
    tv_modes leaves = tv_leaves(cx, a);
    int64_t bits = 0;
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode leaf = leaves.at[i];
        tv_int span = tv_int_mul(cx, leaf.shape, leaf.stride);
        tv_int coordinate = i + 1 < leaves.count ? tv_int_rem(cx, index, leaf.shape) : index;
        if (!tv_int_fits(span) || (span.word && !tv_is_power_of_two(span.word)))
            tv_audit_compile_error(
                audit,
                "a fixed mode enters the swizzle's fields as %s, whose size times stride is "
                "not a power of two",
                tv_modes_text(cx, &leaf, 1));
        bits ^= tv_int_word(cx, tv_int_mul(cx, coordinate, leaf.stride), "a swizzle's offset");
        index = tv_int_div(cx, index, leaf.shape);
    }
    return bits;
}

/* The swizzle as a layout over its bits, for moves from `offset` within one field at a time. */
static const tv_layout *linear_swizzle(tv_ctx *cx, tv_swizzle s, int64_t offset)
{
    tv_mode modes[TV_MAX_SWIZZLE_BITS + 3];
    int distance = s.shift < 0 ? -s.shift : s.shift;
    size_t count = 0;
    modes[count++] = (tv_mode){tv_int_of((int64_t)1 << s.base), tv_int_of(1)};
    for (int high = 0; high < 2; high++) {
        int first = s.base + high * distance;
        for (int i = 0; i < s.bits; i++) {
            int64_t y = (int64_t)1 << (tv_swizzle_source(s) + i);
            int64_t z = (int64_t)1 << (tv_swizzle_target(s) + i);
            int64_t stride = first == tv_swizzle_target(s) ? (offset & y ? -z : z)
                                                           : (offset & z ? y - z : y + z);
            modes[count++] = (tv_mode){tv_int_of(2), tv_int_of(stride)};
        }
        modes[count++] = (tv_mode){tv_int_of(high ? 1 : (int64_t)1 << (distance - s.bits)),
                                   tv_int_of((int64_t)1 << (first + s.bits))};
    }
    return tv_layout_of(cx, modes, count);
}

typedef struct {
    const tv_layout *expected, *result;
    tv_int dropped;
} slice_law;

static bool is_slice(tv_coord_box *box, tv_affine index, const void *subject)
{
    const slice_law *law = subject;
    tv_affine moved = tv_affine_at(box, law->result, index);
    moved.base = tv_int_add(box->cx, moved.base, law->dropped);
    return tv_affine_equal(box, moved, tv_affine_at(box, law->expected, index));
}

static void audit_slice(tv_audit *audit, const tv_layout *expected, const tv_layout *r)
{
    tv_ctx *cx = audit->cx;
    tv_int i = tv_int_of(0);
    slice_law law = {expected, r, tv_int_sub(cx, tv_at(cx, expected, i), tv_at(cx, r, i))};
    if (tv_audit_verdict(audit, tv_prove(cx, &audit->budget, tv_domain(cx, r), is_slice, &law, &i)))
        tv_audit_violation(audit, "at index %s the result, with its offset %s, gives %s, not %s",
                           tv_int_text(cx, i), tv_int_text(cx, law.dropped),
                           tv_int_text(cx, tv_int_add(cx, law.dropped, tv_at(cx, r, i))),
                           tv_int_text(cx, tv_at(cx, expected, i)));
}

static const tv_layout *slice_swizzled(tv_audit *audit, const tv_outer *outer, const parts *p,
                                       const tv_layout *open)
{
    tv_ctx *cx = audit->cx;
    tv_swizzle s = outer->swizzle;
    const tv_layout *fields = tv_swizzle_mask_layout(cx, s, true),
                    *rest = tv_swizzle_mask_layout(cx, s, false);
    int64_t offset = tv_int_word(cx, outer->offset, "a swizzle's offset");
    tv_int whole = outer->offset;
    for (size_t i = 0; i < p->at.count && !tv_failed(cx); i++) {
        const tv_layout *mode = p->fixed.at[i];
        tv_int index = p->at.at[i];
        tv_compose_unaudited(audit, rest, mode, NULL); /* dropped, but it must compile */
        offset ^= mixed_bits(audit, tv_compose_unaudited(audit, fields, mode, NULL), index);
        whole = tv_int_add(cx, whole, tv_at(cx, mode, index));
    }
    int64_t active = tv_active_bits(audit, s, open);
    const tv_layout *r =
        active & ~tv_swizzle_word(s, active)
            ? tv_with_outer(cx, open, TV_MAKE(cx, tv_outer, s, tv_int_of(offset)))
            : tv_compose_unaudited(audit, linear_swizzle(cx, s, offset), open, NULL);
    audit_slice(audit, tv_with_outer(cx, open, TV_MAKE(cx, tv_outer, s, whole)), r);
    return tv_audit_finish(audit, r);
}

const tv_layout *tv_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    tv_audit audit = {cx, "slice"};
    const tv_layout *inner = tv_inner(cx, a);
    if (!inner || !tv_check_argument(cx, coordinate))
        return NULL;
    parts p = {0};
    split_modes(&audit, coordinate, inner, &p);
    const tv_layout *r = coordinate->kind == TV_TUPLE_UNDERSCORE
                             ? inner
                             : tv_layout_list(cx, p.open.at, p.open.count);
    if (!a->outer || !p.fixed.count)
        return tv_keep_swizzle(cx, a, r);
    if (!p.open.count)
        return tv_audit_compile_error(&audit,
                                      "the coordinate %s leaves no mode of a swizzled layout open",
                                      tv_tuple_text(cx, coordinate));
    return r ? slice_swizzled(&audit, a->outer, &p, r) : NULL;
}

const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    const tv_layout *plain = tv_inner(cx, a), *open = tv_slice(cx, coordinate, plain);
    const tv_tuple *fixed = tv_crd2idx(cx, coordinate, plain);
    if (!a || !fixed)
        return NULL;
    tv_outer outer = a->outer ? *a->outer : (tv_outer){0};
    outer.offset = tv_int_add(cx, outer.offset, fixed->value);
    if (!a->outer && !outer.offset.word)
        return open;
    return tv_with_outer(cx, open, tv_duplicate(cx, &outer, sizeof outer));
}
