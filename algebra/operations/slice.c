/* Slicing: the modes that a coordinate leaves open with `_`.
 *
 * Under a swizzle, what the fixed modes add within its fields joins its offset, and the rest passes
 * outside. If the open modes do not reach both fields, the swizzle is linear on them, and the
 * result is a plain layout. The sign of each of its strides then depends on one bit of the offset,
 * so a stride is a run-time value wherever that bit is, and CuTe merges no such strides. */
#include "algebra/operations/slice.h"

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

/* CuTe's MixedBits: an integer, and which of its bits are known only at run time. */
typedef struct {
    int64_t value, runtime;
} mixed_bits;

/* XORs in the leaves' values at this index, as CuTe's to_mixed_bits has them. */
static void add_bits(tv_audit *audit, const tv_layout *a, tv_int index, mixed_bits *bits)
{
    tv_ctx *cx = audit->cx;
    tv_modes leaves = tv_leaves(cx, a);
    TV_EACH (const tv_mode, leaf, leaves) {
        tv_int span = tv_int_mul(cx, leaf->shape, leaf->stride);
        if (!tv_int_fits(span) || (span.word && !tv_is_power_of_two(span.word))) {
            tv_audit_compile_error(
                audit,
                "a fixed mode enters the swizzle's fields as %s, whose size times stride is "
                "not a power of two",
                tv_modes_text(cx, leaf, 1));
            return;
        }
        int64_t mask = span.word - leaf->stride.word;
        if (mask) {
            tv_int step = tv_int_mul(cx, tv_int_rem(cx, index, leaf->shape), leaf->stride);
            bits->value ^= tv_int_word(cx, step, "a coordinate that reaches a swizzle's fields");
            bits->runtime |= tv_int_is_static(index) ? 0 : mask;
        }
        index = tv_int_div(cx, index, leaf->shape);
    }
}

/* `when_clear` or `when_set`, by one bit of the offset. */
static tv_int by_bit(mixed_bits offset, int64_t bit, int64_t when_clear, int64_t when_set)
{
    int64_t stride = offset.value & bit ? when_set : when_clear;
    return offset.runtime & bit ? tv_int_runtime(stride) : tv_int_of(stride);
}

/* The swizzle as a layout over its bits, for moves from `offset` within one field at a time. */
static const tv_layout *linear_swizzle(tv_ctx *cx, tv_swizzle s, mixed_bits offset)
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
            modes[count++] = (tv_mode){tv_int_of(2), first == tv_swizzle_target(s)
                                                         ? by_bit(offset, y, z, -z)
                                                         : by_bit(offset, z, y + z, y - z)};
        }
        modes[count++] = (tv_mode){tv_int_of(high ? 1 : (int64_t)1 << (distance - s.bits)),
                                   tv_int_of((int64_t)1 << (first + s.bits))};
    }
    return tv_layout_of(cx, modes, count);
}

typedef struct {
    const tv_layout *a;
    tv_offset_layout b;
} shift_law;

static bool is_shifted(tv_coord_box *box, tv_affine index, const void *subject)
{
    const shift_law *law = subject;
    tv_affine moved = tv_affine_at(box, law->b.layout, index);
    moved.base = tv_int_add(box->cx, moved.base, law->b.offset);
    return tv_affine_equal(box, moved, tv_affine_at(box, law->a, index));
}

tv_verdict tv_is_shifted(tv_ctx *cx, tv_budget *budget, const tv_layout *a, tv_offset_layout b,
                         tv_int *witness)
{
    shift_law law = {tv_layout_static(cx, a),
                     {tv_layout_static(cx, b.layout), tv_int_static(cx, b.offset)}};
    if (tv_failed(cx))
        return TV_UNDECIDED;
    return tv_prove(cx, budget, tv_domain(cx, law.b.layout), is_shifted, &law, witness);
}

static void audit_slice(tv_audit *audit, const tv_layout *expected, tv_offset_layout r)
{
    tv_ctx *cx = audit->cx;
    tv_int i = tv_int_of(0);
    if (tv_audit_verdict(audit, tv_is_shifted(cx, &audit->budget, expected, r, &i)))
        tv_audit_violation(audit, "at index %s the result, with its offset %s, gives %s, not %s",
                           tv_int_text(cx, i), tv_int_text(cx, r.offset),
                           tv_int_text(cx, tv_int_add(cx, r.offset, tv_at(cx, r.layout, i))),
                           tv_int_text(cx, tv_at(cx, expected, i)));
}

/* What the fixed modes add under a swizzle. */
typedef struct {
    mixed_bits inside; /* the old offset, and what lies in the swizzle's fields */
    tv_int outside;    /* the rest, as CuTe finds it */
    tv_int whole;      /* the true sum of the two */
    tv_int periods;    /* unknown multiples of the swizzle's period, which are in neither */
} fixed_offsets;

static fixed_offsets offsets_of(tv_audit *audit, const tv_outer *outer, const parts *p)
{
    tv_ctx *cx = audit->cx;
    const tv_layout *fields = tv_swizzle_mask_layout(cx, outer->swizzle, true),
                    *rest = tv_swizzle_mask_layout(cx, outer->swizzle, false);
    fixed_offsets sums = {{tv_int_word(cx, outer->offset, "a swizzle's offset"),
                           tv_int_is_static(outer->offset) ? outer->runtime_bits : UINT32_MAX},
                          .whole = outer->offset};
    for (size_t i = 0; i < p->at.count && !tv_failed(cx); i++) {
        const tv_layout *mode = p->fixed.at[i];
        tv_int index = p->at.at[i], value = tv_at(cx, mode, index);
        if (!tv_int_is_known(value) &&
            tv_int_divides(cx, tv_int_of(tv_swizzle_period(outer->swizzle)), value)) {
            sums.periods = tv_int_add(cx, sums.periods, value);
            continue;
        }
        if (!tv_int_is_known(value))
            tv_fail(cx,
                    "slicing a swizzled layout where an unknown may reach the swizzle's bits is "
                    "not supported");
        const tv_layout *beside = tv_compose_unaudited(audit, rest, mode, NULL);
        sums.outside = tv_int_add(cx, sums.outside, tv_at(cx, beside, index));
        add_bits(audit, tv_compose_unaudited(audit, fields, mode, NULL), index, &sums.inside);
        sums.whole = tv_int_add(cx, sums.whole, value);
    }
    return sums;
}

/* A slice of a layout drops its offset, so any constant will do for its law. */
static tv_offset_layout slice_swizzled(tv_audit *audit, const tv_outer *outer, const parts *p,
                                       const tv_layout *open, bool drops_offset)
{
    tv_ctx *cx = audit->cx;
    tv_swizzle s = outer->swizzle;
    if (!tv_require_integers(cx, open, "a slice under a swizzle"))
        return (tv_offset_layout){0};
    fixed_offsets sums = offsets_of(audit, outer, p);
    int64_t active = tv_active_bits(audit, s, open);
    tv_offset_layout r = {.offset = sums.outside};
    /* CuTe keeps the swizzle only if its types show that the open modes reach both fields. */
    if (active & ~tv_swizzle_word(s, active) && !(open->kinds & TV_DYNAMIC_INT)) {
        tv_outer kept = {s, tv_int_of(sums.inside.value), outer->pointer_bits,
                         (uint32_t)sums.inside.runtime};
        r.layout = tv_with_outer(cx, open, tv_duplicate(cx, &kept, sizeof kept));
    } else {
        r.layout = tv_compose_unaudited(audit, linear_swizzle(cx, s, sums.inside), open, NULL);
        r.offset = tv_int_add(cx, r.offset, tv_int_of(tv_swizzle_word(s, sums.inside.value)));
    }
    const tv_layout *expected = tv_with_outer(cx, open, TV_MAKE(cx, tv_outer, s, sums.whole));
    if (drops_offset)
        r.offset =
            tv_int_sub(cx, tv_at(cx, expected, tv_int_of(0)), tv_at(cx, r.layout, tv_int_of(0)));
    audit_slice(audit, expected, r);
    return (tv_offset_layout){tv_audit_finish(audit, r.layout),
                              tv_int_add(cx, r.offset, sums.periods)};
}

static tv_offset_layout slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a,
                              bool drops_offset)
{
    tv_audit audit = {cx, "slice"};
    const tv_layout *inner = tv_inner(cx, a);
    if (!inner || !tv_check_argument(cx, coordinate))
        return (tv_offset_layout){0};
    parts p = {0};
    split_modes(&audit, coordinate, inner, &p);
    const tv_layout *open = coordinate->kind == TV_TUPLE_UNDERSCORE
                                ? inner
                                : tv_layout_list(cx, p.open.at, p.open.count);
    if (!a->outer || !p.fixed.count) {
        tv_offset_layout r = {tv_keep_swizzle(cx, a, open)};
        if (!drops_offset && p.fixed.count)
            r.offset = tv_tuple_number(cx, tv_crd2idx(cx, coordinate, inner));
        return r;
    }
    if (!p.open.count)
        tv_audit_compile_error(&audit, "the coordinate %s leaves no mode of a swizzled layout open",
                               tv_tuple_text(cx, coordinate));
    return slice_swizzled(&audit, a->outer, &p, open, drops_offset);
}

const tv_layout *tv_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    return slice(cx, coordinate, a, true).layout;
}

tv_offset_layout tv_slice_and_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    return slice(cx, coordinate, a, false);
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
