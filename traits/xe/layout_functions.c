/* The layout helpers of sycl-tla's copy_traits_xe.hpp. They describe what a kernel will do, so they
 * follow CuTe even where it breaks its own laws, and warn. */
#include "traits/tiled/tiled.h"
#include "traits/xe/op.h"

static const tv_value *xe_block(tv_ctx *cx, const tv_call *call)
{
    enum { KIND, BITS, WIDTH, HEIGHT, COUNT };
    tv_xe_kind kind = (tv_xe_kind)tv_arg_word(cx, call, KIND, tv_xe_kind_names, 0);
    int bits = (int)tv_arg_int64(cx, call, BITS, 8, 64, 0);
    int width = (int)tv_arg_int64(cx, call, WIDTH, 1, TV_XE_MAX_SIDE, 0);
    int height = (int)tv_arg_int64(cx, call, HEIGHT, 1, TV_XE_MAX_SIDE, 0);
    int count = (int)tv_arg_int64(cx, call, COUNT, 1, TV_XE_MAX_COUNT, 1);
    tv_instruction block = tv_xe_block(kind, bits, width, height, count);
    const char *error = tv_instruction_error(cx, block);
    return error ? tv_fail(cx, "%s", error) : tv_value_string(cx, tv_instruction_text(cx, block));
}

static const tv_tuple *pair(tv_ctx *cx, int64_t first, int64_t second)
{
    return tv_tuple_of_words(cx, (int64_t[]){first, second}, 2);
}

static const tv_tuple *arg_of_rank(tv_ctx *cx, const tv_call *call, size_t i, size_t rank,
                                   const char *form)
{
    const tv_tuple *shape = tv_arg_tuple(cx, call, i);
    if (shape && tv_tuple_rank(shape) != rank)
        return tv_fail_at(cx, call->spans[i], "expected %s, but this is %s", form,
                          tv_tuple_text(cx, shape));
    return tv_compact(cx, shape) ? shape : NULL;
}

static const tv_value *get_logical_layout(tv_ctx *cx, const tv_call *call)
{
    enum { LAYOUT, BLOCK };
    const tv_layout *layout = tv_arg_layout(cx, call, LAYOUT);
    const tv_tuple *block = arg_of_rank(cx, call, BLOCK, 2, "a BlockShape, (rows, columns)");
    if (tv_rank(layout) != 2)
        return tv_fail_at(cx, call->spans[LAYOUT], "the layout needs two modes, (thread, bit)");
    tv_int bits = tv_size(cx, layout), elements = tv_product(cx, block);
    if (!tv_int_divides(cx, elements, bits))
        return tv_fail(cx, "the layout's size, %s, is not a multiple of the block's %s elements",
                       tv_int_text(cx, bits), tv_int_text(cx, elements));
    const tv_tuple *element = tv_tuple_of(cx, tv_int_div(cx, bits, elements));
    const tv_layout *row_major = tv_make_ordered_layout(
        cx, TV_TUPLE(cx, element, block), TV_TUPLE(cx, tv_tuple_int64(cx, 0), pair(cx, 2, 1)));
    bool before = tv_begin_as_cute(cx);
    const tv_layout *logical = tv_composition(cx, tv_right_inverse(cx, row_major), layout);
    return tv_value_layout(cx, tv_end_as_cute(cx, before, logical));
}

/* One mode of a fragment: (MMA atoms within one copy, copies). */
static const tv_tuple *split_by_copy(tv_ctx *cx, const char *mode, tv_int atoms, tv_int atom_size,
                                     tv_int copy_size)
{
    if (tv_int_lt(copy_size, atom_size))
        return tv_fail(cx,
                       "the MMA atom exceeds the copy: along %s it has %s values, and a copy %s",
                       mode, tv_int_text(cx, atom_size), tv_int_text(cx, copy_size));
    tv_int within = tv_int_div(cx, copy_size, atom_size);
    if (tv_int_lt(atoms, within))
        return tv_fail(cx,
                       "the fragment is smaller than one copy: along %s it has %s atoms, and a "
                       "copy fills %s",
                       mode, tv_int_text(cx, atoms), tv_int_text(cx, within));
    return TV_TUPLE(cx, tv_tuple_of(cx, within), tv_tuple_of(cx, tv_int_div(cx, atoms, within)));
}

static tv_int size_at(tv_ctx *cx, const tv_tuple *shape, size_t i)
{
    return tv_product(cx, tv_tuple_at(cx, shape, i));
}

/* `m` is the mode of the fragment that runs down the block's rows: 0 in the MN convention. */
static const tv_layout *fragment_layout(tv_ctx *cx, const tv_tuple *block, const tv_tuple *fragment,
                                        size_t m)
{
    const tv_tuple *atom = tv_tuple_at(cx, fragment, 0);
    if (tv_tuple_rank(atom) == 1)
        atom = TV_TUPLE(cx, tv_tuple_int64(cx, 1), tv_tuple_at(cx, atom, 0));
    if (tv_tuple_rank(atom) != 2)
        return tv_fail(cx, "the fragment's first mode, the MMA atom, has at most two modes");
    const tv_tuple *copy = tv_shape_div(cx, block, pair(cx, 1, tv_intel.lanes));
    const tv_tuple *shape[3] = {atom}, *order[3] = {pair(cx, 0, 1)};
    for (size_t i = 0; i < 2; i++) {
        size_t along = i ^ m; /* the block's rows, or its columns */
        shape[1 + i] = split_by_copy(cx, i ? "N" : "M", size_at(cx, fragment, 1 + i),
                                     size_at(cx, atom, 1 - along), size_at(cx, copy, along));
        order[1 + i] = along ? pair(cx, 3, 5) : pair(cx, 2, 4);
    }
    return tv_make_ordered_layout(cx, tv_tuple_list(cx, shape, 3), tv_tuple_list(cx, order, 3));
}

static const tv_value *make_fragment_layout(tv_ctx *cx, const tv_call *call)
{
    enum { OP, FRAGMENT, MAJOR, BLOCK, CONVENTION };
    static const char *const majors[] = {"row", "col", NULL};
    static const char *const conventions[] = {"MN", "non-MN", NULL};
    const tv_trait *trait = tv_arg_xe_op(cx, call, OP);
    const tv_tuple *fragment = arg_of_rank(cx, call, FRAGMENT, 3, "(MMA atom, M, N)");
    bool column_major = tv_arg_word(cx, call, MAJOR, majors, 0);
    if (!trait)
        return NULL;
    tv_xe xe = tv_xe_of(trait->op.instruction);
    const tv_tuple *block = tv_block_members_of(&trait->op).shape;
    if (tv_has_arg(call, BLOCK))
        block = arg_of_rank(cx, call, BLOCK, 2, "a BlockShape, (rows, columns)");
    else if (!block && xe.count)
        block = tv_block_shape(cx, trait->op.instruction, xe.element_bits);
    if (!block)
        return tv_fail_at(cx, call->spans[OP], "the op has no BlockShape; give block=");
    size_t m = tv_arg_word(cx, call, CONVENTION, conventions,
                           column_major != (xe.kind == TV_XE_TRANSPOSE));
    const tv_layout *layout = fragment_layout(cx, block, fragment, m);
    if (layout && !tv_int_eq(tv_size(cx, layout), tv_product(cx, fragment)))
        tv_warn(cx, call->at,
                "values are lost: the fragment has %s, and its layout only %s, since it is not a "
                "whole number of copies",
                tv_int_text(cx, tv_product(cx, fragment)), tv_int_text(cx, tv_size(cx, layout)));
    return tv_value_layout(cx, layout);
}

const tv_function tv_xe_functions[] = {
    {"xe_block", "kind, bits, width, height, count?", xe_block,
     "The opcode of an Xe 2D block load, load_transform, load_transpose, store or prefetch.",
     "xe_block(load, 16, 16, 8, 2)", "\"xe.load.b16.8r16x2c\""},
    {"get_logical_layout", "layout, block", get_logical_layout,
     "An Xe trait's layout with its block's elements renumbered column by column.",
     "get_logical_layout((16,(16,8)):(16,(1,256)), (8,16))", "(16,(16,8)):(128,(1,16))"},
    {"make_fragment_layout", "op, fragment, major?, block?, convention?", make_fragment_layout,
     "Where an Xe load leaves an MMA fragment's values in a work-item's registers.",
     "make_fragment_layout(XE_2D_U16x16x32_LD_N, (8,4,2))",
     "((1,8),(2,2),(2,1)):((0,1),(8,32),(16,0))"},
    {0},
};
