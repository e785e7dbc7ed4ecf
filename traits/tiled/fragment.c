/* The fragments that an MMA takes: registers, or cells of tensor memory. */
#include "algebra/tensors/operations.h"
#include "base/arithmetic.h"
#include "traits/mma_claim.h"
#include "traits/tiled/share.h"
#include "traits/tmem/tmem.h"

#include <inttypes.h>

enum { MAX_REGISTER_VALUES = 256 };

static tv_tensor_element element_of(tv_val_type type)
{
    return (tv_tensor_element){type.name, type.bits};
}

/* An address in bits as lane + 128 * column, where a column holds one element. */
static const tv_layout *as_cell(tv_ctx *cx, const tv_layout *leaf, void *storage_bits)
{
    int64_t bits = leaf->leaf.stride.word;
    int64_t cell = bits / TV_TENSOR_LANE_BITS +
                   bits % TV_TENSOR_LANE_BITS / *(int *)storage_bits * TV_TMEM_LANES;
    return tv_leaf(cx, leaf->leaf.shape, tv_int_of(cell));
}

/* One MMA's (M,N) -> cell. A duplicated operand takes all lanes. */
static const tv_layout *cells_of_one_mma(tv_ctx *cx, const tv_frg_type *type, int64_t m, int64_t n)
{
    const tv_layout *bits = tv_tensor_memory_fragment(
        cx, type, type->duplicated && m == TV_TMEM_LANES / 2 ? TV_TMEM_LANES : (int)m, (int)n);
    if (!bits)
        return tv_fail(cx, "tensor memory holds no fragment of this MMA with %" PRId64 " rows", m);
    return tv_coalesce_by(cx, tv_map_leaves(cx, bits, as_cell, &(int){type->storage_bits}),
                          tv_tuple_of_words(cx, (int64_t[]){1, 1}, 2));
}

static const tv_layout *doubled_stride(tv_ctx *cx, const tv_layout *leaf, void *data)
{
    (void)data;
    return tv_leaf(cx, leaf->leaf.shape, tv_int_mul(cx, leaf->leaf.stride, tv_int_of(2)));
}

/* Later MMAs take the free lanes first, unless the type keeps them apart, and then more columns. */
static const tv_tensor *in_tensor_memory(tv_ctx *cx, const tv_frg_type *type,
                                         const tv_layout *share)
{
    const tv_layout *one = tv_mode_at(cx, share, 0);
    int64_t bits = type->type.bits;
    if (!tv_is_power_of_two(bits) || bits > type->storage_bits || type->type.sparsity > 1)
        return tv_fail(cx, "a fragment of %s in tensor memory is not supported",
                       tv_val_type_text(cx, type->type));
    if (tv_rank(one) != 2 || tv_layout_holds(share, TV_DYNAMIC_INT))
        return tv_fail(cx, "a fragment in tensor memory needs a static shape ((M,N),...), not %s",
                       tv_tuple_text(cx, tv_shape(cx, share)));
    tv_int capacity =
        tv_int_of((int64_t)TV_TMEM_LANES * TV_TMEM_COLUMNS * TV_CELL_BITS / type->storage_bits);
    if (tv_int_lt(capacity, tv_size(cx, share)))
        return tv_fail(cx, "tensor memory holds %s of these elements, but the fragment has %s",
                       tv_int_text(cx, capacity), tv_int_text(cx, tv_size(cx, share)));
    int64_t m = tv_mode_count(cx, one, 0);
    const tv_layout *cells = cells_of_one_mma(cx, type, m, tv_mode_count(cx, one, 1));
    const tv_layout *mmas =
        tv_compact(cx, tv_shape(cx, tv_layout_list(cx, share->modes + 1, share->count - 1)));
    if (type->non_interleaved && m < TV_TMEM_LANES)
        mmas = tv_map_leaves(cx, mmas, doubled_stride, NULL);
    const tv_layout *addresses = TV_LAYOUT(
        cx, tv_leaf64(cx, TV_TMEM_LANES, TV_TENSOR_LANE_BITS / bits),
        tv_leaf64(cx, (int64_t)TV_TMEM_COLUMNS * TV_CELL_BITS, type->storage_bits / bits));
    const tv_layout *layout =
        tv_composition(cx, addresses, tv_tiled_product(cx, cells, tv_tiler(cx, mmas)));
    tv_tensor pointer = {.space = TV_TENSOR_MEMORY,
                         .align = TV_DEFAULT_ALIGN,
                         .element = element_of(type->type),
                         .prints_as_layout = true};
    return tv_make_tensor(cx, &pointer, layout);
}

/* A printed MMA names no fragment types. Its layouts still show an operand that all threads see
 * whole, and an accumulator too large for one thread's registers. */
static bool may_be_registers(tv_ctx *cx, const tv_trait *atom, tv_mma_operand operand)
{
    const tv_layout *threads = tv_mode_at(cx, tv_operand_layout(atom, operand), 0);
    bool shared = !tv_int_is(tv_size(cx, threads), 1) &&
                  tv_int_is(tv_size(cx, tv_filter_zeros(cx, threads)), 1);
    return !shared && tv_mode_count(cx, atom->mma.c.layout, 1) <= MAX_REGISTER_VALUES;
}

bool tv_is_mma_share(tv_ctx *cx, const tv_trait *atom, tv_mma_operand operand,
                     const tv_layout *share)
{
    tv_int values = tv_mode_size(cx, tv_operand_layout(atom, operand), 1);
    if (tv_rank(share) < 3 || !tv_int_eq(tv_mode_size(cx, share, 0), values))
        tv_fail(cx,
                "make_fragment_%c takes the result of partition_%c, which has three modes or more "
                "and %s values in the first, but this has the shape %s",
                "ABC"[operand], "ABC"[operand], tv_int_text(cx, values),
                tv_tuple_text(cx, tv_shape(cx, share)));
    return !tv_failed(cx);
}

/* CuTe orders the later modes of A and B as their strides are, and those of C as they come. */
const tv_tensor *tv_mma_fragment(tv_ctx *cx, const tv_tiled_mma *mma, tv_mma_operand operand,
                                 const tv_layout *share)
{
    if (!tv_check_argument(cx, mma) || !tv_check_argument(cx, share) ||
        !tv_is_mma_share(cx, mma->atom, operand, share))
        return NULL;
    const tv_trait *atom = mma->atom;
    const tv_frg_type *type = atom->mma.fragments[operand];
    const tv_layout *compact = tv_compact(cx, tv_shape(cx, share));
    if (type && type->kind == TV_FRAGMENT_TENSOR_MEMORY)
        return compact ? in_tensor_memory(cx, type, compact) : NULL;
    if (type ? type->kind != TV_FRAGMENT_REGISTERS : !may_be_registers(cx, atom, operand))
        return tv_fail(
            cx,
            "make_fragment_%c is not supported for %s, whose %c is not known to be in registers",
            "ABC"[operand], tv_trait_text(cx, atom), "ABC"[operand]);
    bool before = tv_begin_as_cute(cx);
    const tv_layout *layout = operand == TV_OPERAND_C ? compact : tv_make_fragment_like(cx, share);
    tv_end_as_cute(cx, before, NULL);
    return tv_register_tensor(cx, element_of(type ? type->type : atom->mma.types[operand]), layout);
}
