#include "traits/gmma/smem_atoms.h"

#include <inttypes.h>

static const struct {
    const char *name;
    int bytes;
    tv_swizzle swizzle;
} atoms[TV_SMEM_ATOMS] = {
    [TV_SW128] = {"SW128", 128, {3, 4, 3}},
    [TV_SW64] = {"SW64", 64, {2, 4, 3}},
    [TV_SW32] = {"SW32", 32, {1, 4, 3}},
    [TV_INTER] = {"INTER", 16},
    [TV_SW128_32B] = {"SW128_32B", 128, {2, 5, 2}},
};

int tv_smem_atom_bytes(tv_smem_atom_id id)
{
    return atoms[id].bytes;
}

tv_swizzle tv_smem_atom_swizzle(tv_smem_atom_id id)
{
    return atoms[id].swizzle;
}

const char *tv_smem_atom_text(tv_ctx *cx, tv_smem_atom atom)
{
    return tv_format(cx, "%cMMA::Layout_%s_%s_Atom<%s>", atom.id == TV_SW128_32B ? 'U' : 'G',
                     atom.mn_major ? "MN" : "K", atoms[atom.id].name,
                     atom.element.name
                         ? atom.element.name
                         : tv_format(cx, "uint_bit_t<%" PRId64 ">", atom.element.bits));
}

/* The type's name is dropped, since it may be one that only the user's header declares. */
const tv_layout *tv_smem_atom_layout(tv_ctx *cx, tv_smem_atom atom)
{
    if (128 % atom.element.bits)
        return tv_fail(cx, "a line of 16 bytes holds no whole number of %" PRId64 "-bit elements",
                       atom.element.bits);
    atom.element.name = NULL;
    const char *text = tv_smem_atom_text(cx, atom);
    return tv_failed(cx) ? NULL : tv_parse_layout(cx, text);
}

const tv_layout *tv_tile_to_mma_shape(tv_ctx *cx, const tv_layout *atom, const tv_tuple *shape,
                                      const tv_tuple *order)
{
    size_t rank = tv_tuple_rank(shape);
    if (!tv_check_argument(cx, shape))
        return NULL;
    if (rank < 3 || tv_tuple_rank(shape->items[0]) != 2)
        return tv_fail(cx,
                       "tile_to_mma_shape takes a shape ((M,K), MMAs along M, along K, ...), as "
                       "partition_shape_A gives it, but this is %s",
                       tv_tuple_text(cx, shape));
    const tv_tuple *one = shape->items[0], **modes = TV_ARRAY(cx, const tv_tuple *, rank - 1);
    for (size_t i = 0; modes && i + 1 < rank; i++)
        modes[i] = i < 2 ? TV_TUPLE(cx, one->items[i], shape->items[i + 1]) : shape->items[i + 1];
    const tv_layout *tile = tv_tile_to_shape(cx, atom, tv_tuple_list(cx, modes, rank - 1), order);
    return tv_tiled_divide(cx, tile, tv_product_each(cx, one));
}
