/* From a tensor to its descriptor. Count a matrix in units of 16 bytes, and let W be the units in a
 * line of its swizzle, or 1 if it has none. CuTe accepts the layouts that divide into
 *
 *     K-major     ((8,m),(2,k)) : ((W,stride),(leading,_))     leading is 1 under a swizzle
 *     MN-major    ((W,m),(8,k)) : ((1,leading),(W,stride))     the two change places if W is 1
 *
 * where each of the four modes is one leaf. The swizzle of 32-byte units has 4 lines, and not 8. */
#include "traits/gmma/descriptor.h"

#include "base/arithmetic.h"
#include "traits/gmma/smem_atoms.h"

#include <inttypes.h>

enum { UNIT_BITS = 8 * TV_DESCRIPTOR_UNIT, LINES = 8 };

/* One matrix, in units. */
typedef struct {
    tv_descriptor_kind kind;
    tv_smem_atom_id atom;
    int64_t bits; /* of an element */
    const tv_layout *elements, *units;
} matrix;

static const char *swizzle_text(tv_ctx *cx, tv_swizzle swizzle)
{
    tv_text out = {.cx = cx};
    tv_put_swizzle(&out, swizzle);
    return tv_string(&out);
}

const tv_tensor *tv_with_swizzled_pointer(tv_ctx *cx, const tv_tensor *t, const char **remark)
{
    if (!tv_check_argument(cx, t) || !t->layout->outer || !tv_is_power_of_two(t->element.bits))
        return tv_failed(cx) ? NULL : t;
    const tv_layout *addresses = tv_tensor_addresses(cx, t);
    if (!addresses)
        return NULL;
    tv_tensor moved = *t;
    moved.layout = tv_inner(cx, addresses);
    moved.offset = addresses->outer->offset;
    moved.swizzle = addresses->outer->swizzle;
    moved.swizzle.base += __builtin_ctzll((uint64_t)t->element.bits) - 3;
    if (moved.swizzle.base < 0)
        return tv_fail(cx, "the swizzle %s splits bytes, which no descriptor's does",
                       swizzle_text(cx, addresses->outer->swizzle));
    *remark =
        tv_format(cx,
                  "the layout's swizzle %s is taken as %s on the pointer's bytes; CuTe builds "
                  "a descriptor only from that form, which the Layout_*_Atom types have",
                  swizzle_text(cx, addresses->outer->swizzle), swizzle_text(cx, moved.swizzle));
    return tv_duplicate(cx, &moved, sizeof moved);
}

static tv_smem_atom_id atom_of_swizzle(tv_ctx *cx, tv_descriptor_kind kind, const tv_tensor *t)
{
    if (!t->swizzle.bits)
        return TV_INTER;
    tv_smem_atom_id count = kind.umma && kind.mn_major ? TV_SMEM_ATOMS : TV_SW128_32B;
    tv_swizzle given = tv_swizzle_in_elements(cx, t->swizzle, t->element.bits);
    tv_text known = {.cx = cx};
    const char *hint = "";
    for (tv_smem_atom_id id = 0; id < count; id++) {
        tv_swizzle s = tv_smem_atom_swizzle(id);
        if (!memcmp(&s, &t->swizzle, sizeof s))
            return id;
        if (!memcmp(&s, &given, sizeof s))
            hint = tv_format(
                cx, "; if it acts on bytes, as in the DSL's atoms, write smem(LAYOUT, swizzle=%s)",
                swizzle_text(cx, s));
        if (s.bits)
            tv_printf(&known, "%s, ",
                      swizzle_text(cx, tv_swizzle_in_elements(cx, s, t->element.bits)));
    }
    tv_fail(cx,
            "no descriptor has the swizzle %s of %" PRId64 "-bit elements; it may be %sor none "
            "(CuTe: \"Unsupported layout swizzle\")%s",
            swizzle_text(cx, given), t->element.bits, tv_string(&known), hint);
    return TV_INTER;
}

static void not_canonical(tv_ctx *cx, const matrix *m, const char *why)
{
    const char *major = m->kind.mn_major ? "MN" : "K";
    tv_fail(cx,
            "no %s-major descriptor describes %s: %s (CuTe: \"Not a canonical %cMMA_%s Layout\")",
            major, tv_layout_text(cx, m->elements), why, m->kind.umma ? 'U' : 'G', major);
}

static void check_sizes(tv_ctx *cx, const matrix *m)
{
    int64_t rows = tv_mode_count(cx, m->units, 0), k = tv_mode_count(cx, m->units, 1);
    int64_t given_k = tv_mode_count(cx, m->elements, 1), dense_k = 2 * (UNIT_BITS / m->bits);
    bool mn_major = m->kind.mn_major;
    bool fits_wgmma =
        mn_major ? k == dense_k || 2 * k == dense_k || k == 2 * dense_k : k == 2 || k == 4;
    if (!mn_major && rows % LINES)
        not_canonical(cx, m,
                      rows == tv_mode_count(cx, m->elements, 0)
                          ? "its rows must come in groups of 8"
                          : "its elements are adjacent along M or N, and not along K");
    else if (!m->kind.umma && !fits_wgmma)
        not_canonical(
            cx, m,
            mn_major == (k != given_k) && m->bits < UNIT_BITS
                ? tv_format(cx, "its elements are not adjacent along %s", mn_major ? "M or N" : "K")
                : tv_format(cx, "one wgmma takes %" PRId64 " elements along K, not %" PRId64,
                            dense_k, given_k));
}

/* The strides of the four modes, in bytes. */
static bool read_strides(tv_ctx *cx, const matrix *m, const int64_t tile[2], int64_t strides[2][2])
{
    const tv_tuple *tiler = TV_TUPLE(cx, tv_tiler(cx, tv_compact(cx, tv_tuple_int64(cx, tile[0]))),
                                     tv_tiler(cx, tv_leaf64(cx, tile[1], 1)));
    const tv_layout *divided = tv_logical_divide(cx, m->units, tiler);
    if (tv_take_compile_error(cx) || (divided && divided->leaves != 4))
        not_canonical(cx, m,
                      tv_format(cx,
                                "it must repeat a block of %" PRId64 " %s by %" PRId64
                                " %s, with one stride along each mode",
                                m->kind.mn_major ? tile[0] * TV_DESCRIPTOR_UNIT : tile[0],
                                m->kind.mn_major ? "bytes" : "rows",
                                m->kind.mn_major ? tile[1] : tile[1] * TV_DESCRIPTOR_UNIT,
                                m->kind.mn_major ? "columns" : "bytes"));
    tv_modes leaves = tv_leaves(cx, divided);
    for (size_t i = 0; i < leaves.count; i++)
        strides[i / 2][i % 2] = tv_int_word(
            cx, tv_int_mul(cx, leaves.at[i].stride, tv_int_of(TV_DESCRIPTOR_UNIT)), "a stride");
    return !tv_failed(cx);
}

static int field_of(tv_ctx *cx, const char *name, int64_t bytes)
{
    if (bytes < 0 || bytes >= TV_DESCRIPTOR_REACH)
        tv_fail(cx,
                "a descriptor's %s must be from 0 to %d bytes, but this one's would be %" PRId64,
                name, TV_DESCRIPTOR_REACH - TV_DESCRIPTOR_UNIT, bytes);
    return tv_failed(cx) ? 0 : (int)bytes;
}

/* CuTe looks only at the units, and so accepts some layouts whose units run along the other mode.
 */
static void warn_unless_adjacent(tv_ctx *cx, const matrix *m)
{
    size_t major = !m->kind.mn_major;
    tv_modes leaves = tv_merged_leaves(cx, tv_mode_at(cx, m->elements, major));
    if (m->bits < UNIT_BITS && leaves.count && !tv_int_is(leaves.at->stride, 1))
        tv_warn(
            cx, TV_NOWHERE,
            "CuTe compiles this descriptor, but it reads other elements, because those of %s are "
            "not adjacent along %s",
            tv_layout_text(cx, m->elements), major ? "K" : "M or N");
}

static tv_matrix_descriptor describe(tv_ctx *cx, const matrix *m)
{
    bool mn_major = m->kind.mn_major, swizzled = m->atom != TV_INTER;
    int line = tv_smem_atom_bytes(m->atom);
    int64_t lines = m->atom == TV_SW128_32B ? LINES / 2 : LINES, strides[2][2] = {{0}};
    int64_t tile[] = {mn_major ? line / TV_DESCRIPTOR_UNIT : lines, mn_major ? lines : 2};
    check_sizes(cx, m);
    if (tv_failed(cx) || !read_strides(cx, m, tile, strides))
        return (tv_matrix_descriptor){0};
    const int64_t *along = strides[!mn_major], *across = strides[mn_major];
    if (swizzled && along[0] != TV_DESCRIPTOR_UNIT)
        not_canonical(cx, m,
                      tv_format(cx, "under a swizzle its elements must be adjacent along %s",
                                mn_major ? "M or N" : "K"));
    if (across[0] != line)
        not_canonical(cx, m,
                      tv_format(cx,
                                "its %s are %" PRId64 " bytes apart, but %s they must be %d apart",
                                mn_major ? "columns" : "rows", across[0],
                                swizzled ? "under this swizzle" : "with no swizzle", line));
    warn_unless_adjacent(cx, m);
    int64_t next_line = mn_major ? along[1] : along[0], next_block = across[1];
    bool exchanged = mn_major && !swizzled;
    return (tv_matrix_descriptor){
        .leading_offset = field_of(cx, "leading offset", exchanged ? next_block : next_line),
        .stride_offset = field_of(cx, "stride offset", exchanged ? next_line : next_block),
        .swizzle_bytes = swizzled ? line : 0,
        .wide_units = m->atom == TV_SW128_32B};
}

/* An offset that is unknown, as for an unknown thread or stage, moves only the start. */
static int start_of(tv_ctx *cx, const tv_tensor *t)
{
    tv_int bits = tv_int_mul(cx, t->offset, tv_int_of(t->element.bits));
    if (!tv_int_divides(cx, tv_int_of(UNIT_BITS), bits) || t->align < TV_DESCRIPTOR_UNIT)
        tv_fail(cx,
                "a descriptor starts at a multiple of 16 bytes, but this tensor starts %s elements "
                "past a base that is aligned to %" PRId64,
                tv_int_text(cx, t->offset), t->align);
    return tv_int_is_known(bits) ? field_of(cx, "start", tv_int_word(cx, bits, "an offset") / 8)
                                 : 0;
}

static bool can_have_descriptors(tv_ctx *cx, const tv_tensor *t)
{
    const tv_layout *one = tv_mode_at(cx, t->layout, 0);
    if (t->space != TV_SHARED && t->space != TV_ANY_SPACE)
        tv_fail(cx, "a descriptor describes shared memory, but this tensor is in %s",
                tv_space_name(t->space));
    else if (tv_rank(one) != 2)
        tv_fail(cx, "a descriptor describes a matrix, of two modes, but this is %s",
                tv_layout_text(cx, one));
    else if (tv_layout_holds(one, TV_DYNAMIC_INT))
        tv_fail(cx, "a descriptor needs static sizes and strides, but its matrix is %s",
                tv_layout_typed_text(cx, one));
    else if (UNIT_BITS % t->element.bits)
        tv_fail(cx, "a descriptor's 16 bytes hold no whole number of %" PRId64 "-bit elements",
                t->element.bits);
    return !tv_failed(cx);
}

static const tv_layout *in_units(tv_ctx *cx, const matrix *m, const tv_layout *elements)
{
    if (tv_failed(cx))
        return NULL;
    const tv_layout *units =
        tv_recast_layout(cx, tv_tuple_int64(cx, m->bits), tv_tuple_int64(cx, UNIT_BITS), elements);
    const char *error = tv_take_compile_error(cx);
    if (error)
        tv_fail(cx, "a descriptor counts in units of 16 bytes, which %s is not made of: %s",
                tv_layout_text(cx, elements), error);
    return units;
}

static const tv_layout *without_first_mode(tv_ctx *cx, const tv_layout *a)
{
    const tv_layout **modes = a ? tv_duplicate(cx, a->modes, a->count * sizeof *modes) : NULL;
    if (!modes)
        return NULL;
    modes[0] = tv_leaf64(cx, 1, 0);
    return tv_layout_list(cx, modes, a->count);
}

tv_descriptors tv_make_descriptors(tv_ctx *cx, tv_descriptor_kind kind, const tv_tensor *matrices)
{
    tv_descriptors all = {0};
    if (!tv_check_argument(cx, matrices))
        return all;
    tv_tensor typed = *matrices;
    typed.element.bits = tv_tensor_bits(matrices);
    const tv_tensor *t = tv_with_swizzled_pointer(cx, &typed, &all.remark);
    if (!t || !can_have_descriptors(cx, t))
        return all;
    matrix m = {kind, atom_of_swizzle(cx, kind, t), t->element.bits, tv_mode_at(cx, t->layout, 0)};
    bool before = tv_begin_as_cute(cx);
    const tv_layout *units = in_units(cx, &m, t->layout);
    m.units = tv_mode_at(cx, units, 0);
    if (m.units)
        all.first = describe(cx, &m);
    tv_end_as_cute(cx, before, NULL);
    all.first.start = start_of(cx, t);
    all.layout = without_first_mode(cx, units);
    return all;
}

tv_matrix_descriptor tv_descriptor_at(tv_ctx *cx, const tv_descriptors *all, int64_t index)
{
    tv_matrix_descriptor d = all->first;
    tv_int units = tv_tuple_number(cx, tv_crd2idx(cx, tv_tuple_int64(cx, index), all->layout));
    tv_int bytes = tv_int_mul(cx, units, tv_int_of(TV_DESCRIPTOR_UNIT));
    d.start = field_of(cx, "start",
                       tv_int_word(cx, tv_int_add(cx, bytes, tv_int_of(d.start)), "an offset"));
    return d;
}
