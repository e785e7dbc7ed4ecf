/* make_tmem_copy and make_utccp_copy. Both are cotiled copies: the op's ValID gives the addresses
 * of its values, and the four warps of a load or a store each start 32 lanes further on. */
#include "traits/tmem/tmem.h"

#include "base/arithmetic.h"
#include "traits/catalog/tensor_memory_ops.h"

#include <inttypes.h>

enum { WARPS = TV_TMEM_LANES / TV_WARP };

bool tv_is_warp_atom(tv_ctx *cx, const tv_copy_atom *atom)
{
    return tv_int_is(tv_size(cx, atom->thr_id), TV_WARP);
}

static const tv_layout *val_id_in_elements(tv_ctx *cx, const tv_copy_atom *atom)
{
    const tv_layout *bits = atom->trait ? atom->trait->copy.val_id.layout : NULL;
    if (!bits)
        return tv_fail(cx, "%s is no op of tensor memory: it has no ValID",
                       atom->trait ? tv_trait_text(cx, atom->trait) : "a printed atom");
    if (!tv_is_power_of_two(atom->bits))
        return tv_fail(cx, "tensor memory has no addresses for %d-bit elements", atom->bits);
    bool before = tv_begin_as_cute(cx);
    return tv_end_as_cute(cx, before, tv_upcast(cx, tv_tuple_int64(cx, atom->bits), bits));
}

const tv_layout *tv_atom_offsets(tv_ctx *cx, const tv_copy_atom *atom)
{
    return tv_coalesce(cx, val_id_in_elements(cx, atom));
}

static const tv_tiled_copy *build(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    const tv_layout *values = tv_atom_offsets(cx, atom);
    if (!values)
        return NULL;
    const tv_layout *threads =
        tv_is_warp_atom(cx, atom)
            ? TV_LAYOUT(cx, tv_leaf64(cx, TV_WARP, 0),
                        tv_leaf64(cx, WARPS, TV_WARP * tv_lane_stride(atom->bits)))
            : tv_leaf(cx, tv_size(cx, atom->thr_id), tv_int_of(0));
    tv_tiling tiling = tv_cotiling(cx, TV_LAYOUT(cx, threads, values), tensor);
    const char *error = tv_take_compile_error(cx);
    if (error)
        return TV_MAKE(cx, tv_tiled_copy, atom, .compile_error = error);
    return tv_make_tiled_copy(cx, atom, tiling);
}

/* --- What would fit --- */

/* Beyond CuTe's checks, each warp must have elements of its own, and the tiles must fill the
 * tensor. */
static bool tiles_exactly(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    size_t warnings = cx->warning_count;
    const tv_tiled_copy *copy = atom && !atom->compile_error ? build(cx, atom, tensor) : NULL;
    bool fits = copy && !copy->compile_error;
    if (fits) {
        tv_end end = tv_is_warp_atom(cx, atom) && !tv_is_store(tv_atom_instruction(atom))
                         ? TV_SOURCE
                         : TV_DESTINATION;
        const tv_layout *shares = tv_tidfrg(cx, copy, end, tensor);
        tv_int warps = tv_size(cx, tv_filter(cx, tv_mode_at(cx, shares, 0)));
        fits = tv_int_is(warps, tv_is_warp_atom(cx, atom) ? WARPS : 1) &&
               tv_int_eq(tv_size(cx, tv_filter(cx, shares)), tv_size(cx, tv_filter(cx, tensor))) &&
               tv_int_eq(tv_mode_size(cx, tv_filter_zeros(cx, shares), 1),
                         tv_size(cx, tv_atom_offsets(cx, atom))) &&
               tv_int_eq(tv_mode_size(cx, shares, 1), tv_size(cx, tv_atom_offsets(cx, atom)));
    }
    fits = fits && !tv_failed(cx) && cx->warning_count == warnings;
    tv_recover(cx);
    tv_keep_warnings(cx, warnings);
    return fits;
}

static bool op_fits(tv_ctx *cx, const char *name, const tv_copy_atom *like, const tv_layout *tensor)
{
    size_t warnings = cx->warning_count;
    const tv_trait *trait = tv_catalog_tensor_memory_op(cx, name);
    const tv_copy_atom *atom = tv_make_copy_atom(cx, trait, like->type, like->bits);
    tv_keep_warnings(cx, warnings);
    return tiles_exactly(cx, atom, tensor);
}

/* The op's own shape is tried first, and each with no more registers than the op has. */
static const char *fitting_warp_op(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    tv_tmem_op own = tv_tmem_shapes[0];
    if (!atom->trait->name || !tv_read_tmem_op(atom->trait->name, &own))
        own = tv_tmem_shapes[0];
    int64_t most_bits = tv_mode_count(cx, atom->trait->copy.ref.layout, 1);
    for (size_t i = 0; i < 2 * (TV_TMEM_SHAPES + (size_t)1) && !tv_failed(cx); i++) {
        tv_tmem_op op = i < 2 ? own : tv_tmem_shapes[i / 2 - 1];
        op.store = tv_is_store(tv_atom_instruction(atom));
        op.packed = i % 2;
        op.reduces = false;
        for (op.repeats = tv_tmem_most_repeats(op); op.repeats; op.repeats /= 2)
            if ((!op.packed || atom->bits <= TV_CELL_BITS / 2) &&
                (op.repeats == 1 || (int64_t)tv_tmem_row_bits(op) * op.lanes <= most_bits) &&
                op_fits(cx, tv_tmem_op_name(cx, op), atom, tensor))
                return tv_tmem_op_name(cx, op);
    }
    return NULL;
}

/* The other ops write a row to several lanes, so they would not do what this one was meant to. */
static const char *fitting_utccp_op(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    enum { PLAIN_OPS = 2 };
    int ctas = tv_int_is(tv_size(cx, atom->thr_id), 2) ? 2 : 1;
    for (size_t i = 0; i < PLAIN_OPS; i++)
        if (op_fits(cx, tv_utccp_op_name(cx, i, ctas), atom, tensor))
            return tv_utccp_op_name(cx, i, ctas);
    return NULL;
}

const char *tv_tmem_op_advice(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    if (tv_failed(cx) || !atom->trait)
        return "";
    const char *op =
        (tv_is_warp_atom(cx, atom) ? fitting_warp_op : fitting_utccp_op)(cx, atom, tensor);
    return op ? tv_format(cx, "; an op that fits this tensor is %s", op) : "";
}

/* A lane for each row, and as many elements, in whole instructions. */
static const char *layout_advice(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *tensor)
{
    tv_modes leaves = tv_leaves(cx, tv_atom_offsets(cx, atom));
    int64_t lane = tv_lane_stride(atom->bits), run = 1, step = 1;
    for (size_t i = leaves.count; i--;) {
        if (leaves.at[i].stride.word < lane) {
            run *= leaves.at[i].shape.word;
            step = leaves.at[i].stride.word;
        }
    }
    tv_int runs = tv_int_ceil_div(cx, tv_size(cx, tensor), tv_int_of(TV_TMEM_LANES * run));
    if (tv_failed(cx) || !tv_int_is_known(runs) || tv_int_lt(tv_int_of(TV_TMEM_COLUMNS), runs) ||
        runs.word * run * step * atom->bits > (int64_t)TV_TMEM_COLUMNS * TV_CELL_BITS)
        return "";
    const tv_layout *plain =
        TV_LAYOUT(cx, tv_leaf64(cx, TV_TMEM_LANES, lane), tv_leaf64(cx, runs.word * run, step));
    return tiles_exactly(cx, atom, plain)
               ? tv_format(cx, "; a layout that fits the op is %s", tv_layout_text(cx, plain))
               : "";
}

const tv_tiled_copy *tv_make_tmem_copy(tv_ctx *cx, const tv_copy_atom *atom,
                                       const tv_layout *tensor)
{
    if (!tv_check_argument(cx, atom) || !tv_check_argument(cx, tensor))
        return NULL;
    size_t warnings = cx->warning_count;
    tv_tiled_copy *copy = tv_duplicate(cx, build(cx, atom, tensor), sizeof *copy);
    if (!copy)
        return NULL;
    copy->given.tensor_memory = tensor;
    if (!copy->compile_error)
        return copy;
    tv_keep_warnings(cx, warnings);
    const char *op = tv_tmem_op_advice(cx, atom, tensor);
    copy->compile_error = tv_format(
        cx, "%s cannot tile %s, whose %d-bit elements have a lane every %" PRId64 ": %s%s%s",
        tv_trait_text(cx, atom->trait), tv_layout_text(cx, tensor), atom->bits,
        tv_lane_stride(atom->bits), copy->compile_error, op, layout_advice(cx, atom, tensor));
    return tv_failed(cx) ? NULL : copy;
}

/* --- The source of tcgen05.cp --- */

/* One instruction's matrix is its first values, in the shape of ValID's first two modes. */
tv_descriptors tv_utccp_descriptors(tv_ctx *cx, const tv_copy_atom *atom, const tv_tensor *share)
{
    const tv_layout *val_id = tv_check_argument(cx, share) ? val_id_in_elements(cx, atom) : NULL;
    if (!val_id)
        return (tv_descriptors){0};
    tv_tensor typed = *share;
    typed.element.bits = atom->bits;
    const char *remark = NULL;
    const tv_tensor *t = tv_with_swizzled_pointer(cx, &typed, &remark);
    const tv_layout *all = tv_tensor_layout(cx, t), *values = tv_mode_at(cx, all, 0);
    if (values && (tv_rank(values) != 2 || !tv_int_is(tv_mode_size(cx, values, 1), 1)))
        tv_fail(
            cx,
            "expected a result of partition_S, whose first mode is (values,1), but this has the "
            "shape %s (CuTe: \"Mismatched vec_mode tensor\")",
            tv_tuple_text(cx, tv_shape(cx, all)));
    const tv_tuple *shape = TV_TUPLE(cx, tv_shape(cx, tv_mode_at(cx, val_id, 0)),
                                     tv_shape(cx, tv_mode_at(cx, val_id, 1)));
    bool before = tv_begin_as_cute(cx);
    const tv_layout *matrix =
        tv_composition(cx, tv_flatten(cx, tv_mode_at(cx, values, 0)), tv_compact(cx, shape));
    tv_descriptors d = tv_make_descriptors(cx, (tv_descriptor_kind){.umma = true},
                                           tv_tensor_with_layout(cx, t, TV_LAYOUT(cx, matrix)));
    d.layout = tv_end_as_cute(cx, before,
                              tv_recast_layout(cx, tv_tuple_int64(cx, atom->bits),
                                               tv_tuple_int64(cx, 8L * TV_DESCRIPTOR_UNIT), all));
    d.remark = remark;
    return d;
}
