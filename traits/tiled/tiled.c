/* TiledCopy. Each function follows the steps of CuTe's function of the same name, so that the
 * results have the same nesting too. */
#include "traits/tiled/tiled.h"

#include "traits/tiled/copy.h"

bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy)
{
    if (tv_check_argument(cx, copy) && copy->compile_error)
        tv_fail(cx, "%s", copy->compile_error);
    return copy && !tv_failed(cx);
}

static void build_layouts(tv_ctx *cx, tv_tiled_copy *copy)
{
    tv_tiling given = copy->given;
    if (given.threads) {
        /* (M,N) -> (thread, value), and its inverse. */
        const tv_layout *owners = tv_raked_product(cx, given.threads, given.values);
        const tv_tuple *counts =
            TV_TUPLE(cx, tv_layout_size(cx, given.threads), tv_layout_size(cx, given.values));
        copy->layout_tv = tv_with_shape(cx, tv_right_inverse(cx, owners), counts);
        copy->tiler = tv_product_each(cx, tv_shape(cx, owners));
    } else if (given.mma) {
        copy->layout_tv = tv_mma_layout_tv(cx, given.mma, given.operand);
        copy->tiler = tv_operand_tile(cx, given.mma, given.operand);
    } else {
        copy->layout_tv = given.layout_tv;
        copy->tiler = given.tiler;
    }
}

/* CuTe's two assertions: the threads and the values must each come in whole atoms. */
static const char *divisibility_error(tv_ctx *cx, const tv_tiled_copy *copy)
{
    if (tv_rank(copy->layout_tv) != 2)
        return tv_format(cx, "%s is not of the form (thread, value)",
                         tv_layout_text(cx, copy->layout_tv));
    for (size_t i = 0; i < 2; i++) {
        tv_int needs = tv_mode_size(cx, copy->atom->ref, i),
               has = tv_mode_size(cx, copy->layout_tv, i);
        if (!tv_int_divides(cx, needs, has))
            return tv_format(
                cx,
                i ? "the atom moves %s values for each thread, but the tiling gives a thread %s "
                    "(CuTe: \"TiledCopy uses too few vals for selected CopyAtom\")"
                  : "the atom is issued by %s threads together, but the tiling has %s "
                    "(CuTe: \"TiledCopy uses too few thrs for selected CopyAtom\")",
                tv_int_text(cx, needs), tv_int_text(cx, has));
    }
    return NULL;
}

const tv_tiled_copy *tv_make_tiled_copy(tv_ctx *cx, const tv_copy_atom *atom, tv_tiling given)
{
    if (!tv_check_argument(cx, atom))
        return NULL;
    tv_tiled_copy copy = {atom, given};
    bool before = tv_begin_as_cute(cx);
    build_layouts(cx, &copy);
    tv_end_as_cute(cx, before, NULL);
    const char *error = tv_take_compile_error(cx);
    if (error)
        copy.compile_error = tv_format(cx, "the threads and values do not form a tile: %s", error);
    else if (!tv_failed(cx))
        copy.compile_error =
            atom->compile_error ? atom->compile_error : divisibility_error(cx, &copy);
    return tv_duplicate(cx, &copy, sizeof copy);
}

/* (thread, (value of the atom, atom)) -> index in the tile. The tiling is given for the atom's
 * reference layout, and this converts it to the atom's layout at `end`. */
static const tv_layout *tile_by_atoms(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end)
{
    const tv_copy_atom *atom = copy->atom;
    const tv_layout *to_ref =
        tv_composition(cx, tv_right_inverse(cx, atom->ref), tv_atom_layout(atom, end));
    const tv_layout *atoms =
        tv_zipped_divide(cx, copy->layout_tv, tv_product_each(cx, tv_shape(cx, atom->ref)));
    atoms = tv_compose_first(cx, atoms, tv_tiler(cx, to_ref));
    const tv_layout *within = tv_mode_at(cx, atoms, 0), *across = tv_mode_at(cx, atoms, 1),
                    *zipped[2];
    for (size_t i = 0; i < 2; i++)
        zipped[i] = TV_LAYOUT(cx, tv_mode_at(cx, within, i), tv_mode_at(cx, across, i));
    const tv_tuple *one = tv_tuple_int64(cx, 1);
    return tv_coalesce_by(cx, tv_layout_list(cx, zipped, 2),
                          TV_TUPLE(cx, one, TV_TUPLE(cx, one, one)));
}

/* Each CTA of a TMA multicast is given the whole box from the start of its own part, and only that
 * start is used. So a thread and a value are never added there, and are composed apart. */
static const tv_layout *tile_by_threads(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                                        const tv_layout *tile)
{
    const tv_layout *atoms = tile_by_atoms(cx, copy, end);
    if (!copy->atom->tma)
        return tv_composition(cx, tile, atoms);
    return TV_LAYOUT(cx, tv_composition(cx, tile, tv_mode_at(cx, atoms, 0)),
                     tv_composition(cx, tile, tv_mode_at(cx, atoms, 1)));
}

const tv_layout *tv_tidfrg(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                           const tv_layout *tensor)
{
    if (!tv_compiles(cx, copy) || !tv_check_argument(cx, tensor))
        return NULL;
    if (tv_rank(tensor) < tv_tuple_rank(copy->tiler))
        return tv_fail(cx,
                       "the tile %s has more modes than the tensor (CuTe: \"Rank of tensor to be "
                       "partitioned too small\")",
                       tv_tuple_text(cx, copy->tiler));
    bool before = tv_begin_as_cute(cx);
    const tv_layout *tiles = tv_zipped_divide(cx, tv_inner(cx, tensor), copy->tiler);
    const tv_layout *tile = tile_by_threads(cx, copy, end, tv_mode_at(cx, tiles, 0));
    const tv_layout *r =
        TV_LAYOUT(cx, tv_mode_at(cx, tile, 0), tv_mode_at(cx, tile, 1), tv_mode_at(cx, tiles, 1));
    return tv_end_as_cute(cx, before, tv_with_outer(cx, r, tensor->outer));
}

const tv_layout *tv_partition_tv(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end,
                                 const tv_layout *tensor)
{
    return tv_group(cx, 1, 3, tv_tidfrg(cx, copy, end, tensor));
}

const tv_layout *tv_copy_layout_tv(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end)
{
    if (!tv_compiles(cx, copy))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *tile = tv_compact(cx, tv_tiler_shape(cx, copy->tiler));
    return tv_end_as_cute(cx, before, tv_composition(cx, tile, tile_by_atoms(cx, copy, end)));
}

/* The fragment's first mode holds the tiling's first values. The tile's other values are gathered
 * from the fragment's later modes. */
const tv_layout *tv_retile(tv_ctx *cx, const tv_tiled_copy *copy, const tv_layout *fragment)
{
    if (!tv_compiles(cx, copy) || !tv_check_argument(cx, fragment))
        return NULL;
    bool before = tv_begin_as_cute(cx);
    const tv_tuple *values = tv_layout_size(cx, tv_mode_at(cx, fragment, 0));
    tv_int group = tv_int_mul(cx, tv_mode_size(cx, copy->layout_tv, 0), tv_product(cx, values));
    const tv_layout *owners =
        tv_with_shape(cx, tv_right_inverse(cx, copy->layout_tv), tv_tiler_shape(cx, copy->tiler));
    const tv_layout *groups = tv_upcast(cx, tv_tuple_of(cx, group), owners);
    const tv_layout *order =
        tv_logical_product(cx, tv_compact(cx, values), tv_tiler(cx, tv_right_inverse(cx, groups)));
    const tv_layout *atom = tv_compact(cx, tv_layout_size(cx, tv_mode_at(cx, copy->atom->ref, 1)));
    order = tv_zipped_divide(cx, order, tv_tiler(cx, atom));

    size_t rank = tv_rank(groups) + 1;
    const tv_tuple **sizes = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; sizes && i < rank; i++)
        sizes[i] = i ? tv_layout_size(cx, tv_mode_at(cx, groups, i - 1)) : values;
    const tv_layout *tiles = tv_zipped_divide(cx, fragment, tv_tuple_list(cx, sizes, rank));
    const tv_tuple *rests = tv_underscores(cx, tv_tuple_int64(cx, 0), tv_rank(fragment) - 1);
    return tv_end_as_cute(cx, before,
                          tv_slice(cx, TV_TUPLE(cx, tv_tuple_underscore(cx), rests),
                                   tv_compose_first(cx, tiles, tv_tiler(cx, order))));
}

const char *tv_tiled_copy_text(tv_ctx *cx, const tv_tiled_copy *copy)
{
    const char *atom = tv_copy_atom_text(cx, copy->atom);
    tv_tiling given = copy->given;
    if (copy->text)
        return copy->text;
    if (given.tensor_memory)
        return tv_format(cx, "make_%s_copy(%s, %s)",
                         tv_int_is(tv_size(cx, copy->atom->thr_id), TV_WARP) ? "tmem" : "utccp",
                         atom, tv_exact_layout_text(cx, given.tensor_memory));
    if (given.threads)
        return tv_format(cx, "make_tiled_copy(%s, %s, %s)", atom, tv_layout_text(cx, given.threads),
                         tv_layout_text(cx, given.values));
    if (given.mma)
        return tv_format(cx, "make_tiled_copy_%c(%s, %s)", "ABC"[given.operand], atom,
                         given.mma->text);
    return tv_format(cx, "make_tiled_copy_impl(%s, %s, %s)", atom,
                     tv_layout_text(cx, given.layout_tv), tv_tuple_text(cx, given.tiler));
}

static void put(tv_text *out, const void *object)
{
    const tv_tiled_copy *copy = object;
    if (!tv_compiles(out->cx, copy))
        return;
    tv_printf(out, "TiledCopy\n  Tiler_MN:       %s\n  TiledLayout_TV: %s\n",
              tv_tuple_text(out->cx, copy->tiler), tv_layout_text(out->cx, copy->layout_tv));
    tv_copy_atom_class.put(out, copy->atom);
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tiled_copy *copy = object;
    if (!tv_compiles(cx, copy))
        return NULL;
    if (tv_equal(name, "Tiler_MN"))
        return tv_value_tuple(cx, copy->tiler);
    if (tv_equal(name, "TiledLayout_TV"))
        return tv_value_layout(cx, copy->layout_tv);
    if (tv_equal(name, "TiledNumThr") || tv_equal(name, "size"))
        return tv_value_int(cx, tv_mode_size(cx, copy->layout_tv, 0));
    if (tv_equal(name, "TiledNumVal"))
        return tv_value_int(cx, tv_mode_size(cx, copy->layout_tv, 1));
    return tv_copy_atom_class.member(cx, copy->atom, name);
}

const tv_class tv_tiled_copy_class = {"a tiled copy", put, member};
