/* Descriptors, and the layouts that they describe, in the expression language. */
#include "algebra/notation/forward.h"
#include "traits/gmma/descriptor.h"
#include "traits/gmma/smem_atoms.h"

/* An enumerator is a number if a header defines it. */
bool tv_arg_mn_major(tv_ctx *cx, const tv_call *call, size_t i)
{
    static const char *const majors[] = {"K", "MN", NULL};
    if (tv_has_arg(call, i) && tv_is_number(call->values[i]))
        return tv_arg_int64(cx, call, i, 0, 1, 0);
    return tv_arg_word(cx, call, i, majors, 0);
}

static void put_descriptor(tv_text *out, const void *object)
{
    const tv_matrix_descriptor *d = object;
    tv_printf(out, "swizzle=%d,%sleading=%d,stride=%d", d->swizzle_bytes,
              d->wide_units ? "unit=32," : "", d->leading_offset, d->stride_offset);
}

static const tv_value *descriptor_member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_matrix_descriptor *d = object;
    const struct {
        const char *name;
        int bytes;
    } fields[] = {{"start", d->start},
                  {"swizzle", d->swizzle_bytes},
                  {"leading", d->leading_offset},
                  {"stride", d->stride_offset}};
    for (size_t i = 0; i < TV_COUNT(fields); i++)
        if (tv_equal(name, fields[i].name))
            return tv_value_int(cx, tv_int_of(fields[i].bytes));
    return NULL;
}

static const tv_class descriptor_class = {"a matrix descriptor", put_descriptor, descriptor_member};

static const tv_value *descriptor(tv_ctx *cx, const tv_call *call)
{
    tv_descriptor_kind kind = {tv_row_flag(call), tv_arg_mn_major(cx, call, 0)};
    tv_descriptors one = tv_matrix_descriptors(cx, kind, tv_arg_tensor(cx, call, 1));
    if (one.remark)
        tv_warn(cx, call->spans[1], "%s", one.remark);
    return tv_value_object(cx, &descriptor_class, tv_duplicate(cx, &one.first, sizeof one.first));
}

/* The order is read by tile_to_shape, for a shape of one mode fewer. */
static const tv_value *tile_to_mma_shape(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *atom = tv_arg_layout(cx, call, 0);
    const tv_tuple *shape = tv_arg_tuple(cx, call, 1), *order = NULL;
    const tv_value *given = tv_is_given(call, 2) ? tv_arg(cx, call, 2) : NULL;
    if (tv_is_type(given, "LayoutRight") && shape) {
        size_t rank = tv_tuple_rank(shape) - 1;
        int64_t *keys = TV_ARRAY(cx, int64_t, rank);
        for (size_t i = 0; keys && i < rank; i++)
            keys[i] = (int64_t)(rank - i);
        order = keys ? tv_tuple_of_words(cx, keys, rank) : NULL;
    } else if (given && !tv_is_type(given, "LayoutLeft")) {
        order = tv_arg_tuple(cx, call, 2);
    }
    return tv_value_layout(cx, tv_tile_to_mma_shape(cx, atom, shape, order));
}

static const tv_value *atom_for_major(tv_ctx *cx, const tv_call *call)
{
    tv_smem_atom atom = {*(const tv_smem_atom_id *)call->function->data,
                         tv_arg_mn_major(cx, call, 1), tv_arg_tensor_element(cx, call, 0)};
    return tv_value_layout(cx, tv_smem_atom_layout(cx, atom));
}

#define ATOM(name, id)                                                        \
    {                                                                         \
        name, "type, major", atom_for_major, .data = &(const tv_smem_atom_id) \
        {                                                                     \
            id                                                                \
        }                                                                     \
    }

const tv_function tv_gmma_functions[] = {
    {"gmma_descriptor make_gmma_desc", "major, tensor", descriptor,
     "The descriptor by which wgmma reads one matrix of shared memory, in bytes.",
     "gmma_descriptor(Major::K, tile_to_shape(Layout_K_SW32_Atom<half_t>, (64,16)))",
     "swizzle=32,leading=16,stride=256", .takes_unknowns = true},
    {"umma_descriptor make_umma_desc", "major, tensor", descriptor, "The same for tcgen05.",
     "umma_descriptor(Major::MN, tile_to_shape(Layout_MN_SW128_Atom<half_t>, (128,16)))",
     "swizzle=128,leading=1024,stride=2048", TV_ROW_FLAG, .takes_unknowns = true},
    {"tile_to_mma_shape", "atom, mma_tile_shape, order?", tile_to_mma_shape,
     "An atom tiled to the shape of a partition, such as partition_shape_A gives.",
     "tile_to_mma_shape(Layout_K_SW64_Atom<half_t>, ((128,16),1,2))",
     "Sw<2,3,3> o 0 o ((128,16),1,2):((32,1),0,16)", .takes_unknowns = true},
    ATOM("Layout_INTER_Atom", TV_INTER),
    ATOM("Layout_SW32_Atom", TV_SW32),
    ATOM("Layout_SW64_Atom", TV_SW64),
    ATOM("Layout_SW128_Atom", TV_SW128),
    {0},
};
