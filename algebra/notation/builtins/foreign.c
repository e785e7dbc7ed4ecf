/* The names that the CuTe DSL, its MLIR and compilers have for the algebra's functions. */
#include "algebra/notation/evaluator.h"
#include "algebra/notation/forward.h"
#include "algebra/tensors/operations.h"
#include "base/arithmetic.h"

#include <inttypes.h>

/* An enumerator of the DSL, such as LoadCacheMode.GLOBAL, is checked by the function that takes it.
 */
static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)self, (void)from;
    const char *owner = name->dotted && name->left->kind == TV_NODE_NAME ? name->left->text : "";
    if (tv_equal(owner, "OperandMajorMode"))
        owner = "Major";
    else if (!tv_is_among(owner, strlen(owner),
                          "AddressSpace LoadCacheMode StoreCacheMode MemoryOrder MemoryScope "
                          "L2PrefetchSize CacheEvictionPriority SharedSpace OperandSource CtaGroup "
                          "SmemLayoutAtomKind Repetition Pack Unpack ReductionKind ReductionOp"))
        return NULL;
    return tv_value_type(cx, (tv_type){.name = tv_format(cx, "%s::%s", owner, name->text)});
}

/* Arguments 1 and 2 as a range of the modes of argument 0. A negative index counts from the end. */
static const char *range_text(tv_ctx *cx, const tv_call *call)
{
    int64_t rank = tv_as_int(cx, tv_forward_to(cx, call, "rank($1)")).word, ends[] = {0, rank};
    for (size_t i = 0; i < 2; i++) {
        if (tv_is_given(call, i + 1))
            ends[i] = tv_arg_int64(cx, call, i + 1, INT32_MIN, INT32_MAX, 0);
        ends[i] = ends[i] < 0 ? tv_max(ends[i] + rank, 0) : tv_min(ends[i], rank);
    }
    return tv_format(cx, "%" PRId64 ", %" PRId64, ends[0], ends[1]);
}

static const tv_value *group_modes(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call, tv_format(cx, "group(%s, $1)", range_text(cx, call)));
}

static const tv_value *python_slice(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call, tv_format(cx, "take(%s, $1)", range_text(cx, call)));
}

static const tv_value *assume(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, 0);
    tv_int by = tv_int_of(tv_is_given(call, 1) ? tv_arg_int64(cx, call, 1, 1, INT64_MAX, 1) : 1);
    if (!t || t->kind != TV_TUPLE_INT || tv_int_has(t->value, TV_BASIS_INT))
        return tv_type_error(cx, call->values[0], "an integer");
    if (tv_int_is_known(t->value))
        return tv_int_divides(cx, by, t->value)
                   ? call->values[0]
                   : tv_fail(cx, "%s is not a multiple of %" PRId64, tv_tuple_text(cx, t), by.word);
    tv_int own = tv_int_divisor(cx, t->value);
    tv_int both = tv_int_mul(cx, own, tv_int_div(cx, by, tv_int_gcd(cx, own, by)));
    return tv_value_int(cx, tv_int_unknown(cx, both));
}

/* An integer or a tuple in the pointer's place is the origin of a coordinate tensor. */
static const tv_value *make_tensor(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call,
                         call->values[0]->kind == TV_VALUE_TUPLE
                             ? "make_tensor(make_inttuple_iter($1), $2)"
                             : "make_tensor($1, $2)");
}

static const tv_value *fragment_like(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call,
                         tv_tensor_if(call->values[0]) ? "make_rmem_tensor_like($1, $2...)"
                         : tv_is_given(call, 1)        ? "make_tensor($2, make_fragment_like($1))"
                                                       : "make_fragment_like($1)");
}

static const tv_value *tensor_like(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_tensor_if(call->values[0]);
    if (t && t->space == TV_COORDINATES && tv_is_given(call, 1))
        return tv_forward_to(cx, call, "make_tensor($2, shape($1))");
    return tv_forward_to(cx, call, "make_tensor_like($2..., $1)");
}

/* The address is not looked at: the DSL knows only the alignment that it is told to assume. */
static const tv_value *make_ptr(tv_ctx *cx, const tv_call *call)
{
    tv_space space = tv_is_given(call, 2) ? tv_arg_space(cx, call, 2) : TV_ANY_SPACE;
    return tv_dsl_pointer(cx, call, space, 3, call->count);
}

/* The row has the flag if the tensor is compact, and its third argument an order. */
static const tv_value *fake_tensor(tv_ctx *cx, const tv_call *call)
{
    const char *layout = !tv_row_flag(call)     ? "$2:$3"
                         : tv_is_given(call, 2) ? "make_ordered_layout($2, $3)"
                                                : "make_layout($2)";
    return tv_forward_to(cx, call,
                         tv_format(cx, "make_tensor(ptr($1, %s, $5...), %s)",
                                   tv_is_given(call, 3) ? "$4" : "gmem", layout));
}

/* The allocator aligns a tensor as it is asked to, and at least to an element. */
static const tv_value *allocate_tensor(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call, "make_tensor(ptr($2, smem, max(sizeof($2), $4...), $5...), $3)");
}

static const tv_value *iterator(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, 0);
    if (!value || (value->kind != TV_VALUE_TENSOR && value->kind != TV_VALUE_POINTER))
        return tv_type_error(cx, value, "a tensor or a pointer");
    const tv_tensor *t = value->tensor;
    return tv_value_pointer(cx, &(tv_tensor){.space = t->space,
                                             .align = t->align,
                                             .element = t->element,
                                             .offset = t->offset,
                                             .swizzle = t->swizzle});
}

/* As in the DSL, a swizzle that is not given is removed. */
static const tv_value *recast_ptr(tv_ctx *cx, const tv_call *call)
{
    const tv_value *given = iterator(cx, call), *swizzle = tv_arg(cx, call, 1);
    if (!given || tv_failed(cx))
        return NULL;
    if (tv_is_given(call, 1) && swizzle->kind != TV_VALUE_SWIZZLE)
        return tv_type_error(cx, swizzle, "a swizzle");
    tv_tensor pointer = *given->tensor;
    pointer.swizzle = tv_is_given(call, 1) ? swizzle->swizzle : (tv_swizzle){0};
    if (tv_is_given(call, 2)) {
        int64_t old_bits = tv_tensor_bits(&pointer);
        pointer.element = tv_arg_tensor_element(cx, call, 2);
        pointer.offset = tv_scaled_offset(cx, pointer.offset, old_bits, pointer.element.bits);
    }
    return tv_value_pointer(cx, &pointer);
}

static const tv_value *element_type(tv_ctx *cx, const tv_call *call)
{
    const tv_value *pointer = iterator(cx, call);
    if (!pointer || !pointer->tensor->element.bits)
        return tv_fail(cx, "this tensor was given no element type");
    tv_tensor_element element = pointer->tensor->element;
    const char *name =
        element.name ? element.name : tv_format(cx, "uint%" PRId64 "_t", element.bits);
    return tv_value_type(cx, (tv_type){.name = name, .bits = element.bits});
}

/* The DSL calls the swizzle of a composed layout its `inner`. */
static const tv_value *inner(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *a = tv_arg_layout(cx, call, 0);
    if (!a || !a->outer)
        return tv_fail(cx, "only a composed layout has an inner part");
    tv_swizzle swizzle = a->outer->swizzle;
    if (a->outer->pointer_bits)
        swizzle.base += __builtin_ctz((unsigned)a->outer->pointer_bits) - 3;
    return tv_value_swizzle(cx, swizzle);
}

static const tv_value *swizzle_field(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, 0);
    if (!value || value->kind != TV_VALUE_SWIZZLE)
        return tv_type_error(cx, value, "a swizzle");
    const int fields[] = {value->swizzle.bits, value->swizzle.base, value->swizzle.shift};
    return tv_value_int(cx, tv_int_of(fields[*(const int *)call->function->data]));
}

static const tv_value *is_static(tv_ctx *cx, const tv_call *call)
{
    return tv_value_bool(cx, !tv_tuple_holds(tv_arg_tuple(cx, call, 0), TV_DYNAMIC_INT));
}

/* CuTe's layout, with the pointer's swizzle of bytes written as if it were the layout's. */
static const tv_value *smem_layout_atom(tv_ctx *cx, const tv_call *call)
{
    static const char *const kinds[] = {"MN_INTER", "MN_SW32", "MN_SW64", "MN_SW128",     "K_INTER",
                                        "K_SW32",   "K_SW64",  "K_SW128", "MN_SW128_32B", NULL};
    size_t kind = tv_arg_word(cx, call, 0, kinds, 0);
    const char *swizzle = kinds[kind + 1] ? tv_format(cx, "%zu,4,3", kind % 4) : "2,5,2";
    return tv_forward_to(
        cx, call, tv_format(cx, "Sw<%s> o 0 o layout_b(Layout_%s_Atom<$2>)", swizzle, kinds[kind]));
}

static const tv_value *subbyte_integer(tv_ctx *cx, const tv_call *call)
{
    bool is_signed = !tv_has_arg(call, 1) || !tv_int_is(tv_as_int(cx, tv_arg(cx, call, 1)), 0);
    return tv_forward_to(cx, call, is_signed ? "int_bit_t($1)" : "uint_bit_t($1)");
}

#define SAME(name, parameters, arguments) TV_FORWARD(name, parameters, name "(" arguments ")")
#define OF_ONE(name, parameter) SAME(name, parameter, "$1")
#define OF_TWO(name, parameters) SAME(name, parameters, "$1, $2")
#define OF_MODE(name, parameter) SAME(name, parameter ", mode?", "$2..., $1")
#define SWIZZLE_FIELD(name, i)                               \
    {                                                        \
        name, "swizzle", swizzle_field, .data = &(const int) \
        {                                                    \
            i                                                \
        }                                                    \
    }
#define ROW(names, parameters, call)                    \
    {                                                   \
        names, parameters, call, .takes_unknowns = true \
    }

static const tv_function functions[] = {
    /* The DSL's functions, with its keywords. */
    SAME("make_layout", "shape, stride?", "$1, $2..."),
    OF_ONE("make_layout_like", "input"),
    SAME("make_swizzle", "b, m, s", "$1, $2, $3"),
    SAME("make_composed_layout", "inner, offset, outer", "$1, $2, $3"),
    SAME("E", "mode", "$1..."),
    SAME("ScaledBasis", "value, mode", "$1, $2..."),
    TV_FORWARD("Ratio", "numerator, denominator", "R($1, $2)"),
    ROW("assume", "src, divby?", assume),
    TV_FORWARD("sym_int sym_int32 sym_int64", "width?, divisibility?", "? * max(1, $2...)"),
    OF_MODE("size", "a"),
    OF_MODE("cosize", "a"),
    OF_MODE("rank", "a"),
    OF_MODE("get", "input"),
    OF_MODE("select", "input"),
    OF_MODE("shape", "input"),
    OF_ONE("depth", "a"),
    OF_ONE("flatten", "a"),
    OF_ONE("product", "a"),
    OF_ONE("product_each", "a"),
    OF_TWO("product_like", "a, target_profile"),
    ROW("group_modes", "input, begin, end?", group_modes),
    TV_FORWARD("slice_", "src, coord", "slice($2, $1)"),
    TV_FORWARD("slice_and_offset", "coord, src",
               "(slice_and_offset($1, $2)[0], slice_and_offset($1, $2)[1])"),
    SAME("dice", "src, dicer", "$2, $1"),
    SAME("append", "input, elem, up_to_rank?", "$3..., $1, $2"),
    SAME("prepend", "input, elem, up_to_rank?", "$3..., $1, $2"),
    TV_FORWARD("append_ones", "t, up_to_rank?", "append($2..., $1, 1:0)"),
    TV_FORWARD("prepend_ones", "t, up_to_rank?", "prepend($2..., $1, 1:0)"),
    SAME("repeat", "x, n", "$2, $1"),
    TV_FORWARD("repeat_as_tuple", "x, n", "tuple_repeat($2, $1)"),
    SAME("repeat_like", "x, target", "$2, $1"),
    ROW("is_static", "x", is_static),
    TV_FORWARD("is_major", "mode, stride", "front(get($1, $2)) == 1"),
    OF_TWO("elem_less", "lhs, rhs"),
    OF_TWO("shape_div", "lhs, rhs"),
    OF_TWO("ceil_div", "input, tiler"),
    OF_TWO("crd2idx", "coord, layout"),
    OF_TWO("idx2crd", "idx, shape"),
    TV_FORWARD("size_in_bytes", "dtype, layout",
               "ceil_div(cosize(layout_b($2)) * sizeof_bits($1), 8)"),
    OF_TWO("composition", "lhs, rhs"),
    SAME("coalesce", "input, target_profile?", "$1, $2..."),
    SAME("filter_zeros", "input, target_profile?", "$1, $2..."),
    SAME("complement", "input, cotarget?", "$1, $2..."),
    OF_ONE("filter", "input"),
    OF_ONE("right_inverse", "input"),
    OF_ONE("left_inverse", "input"),
    OF_TWO("logical_divide", "target, tiler"),
    OF_TWO("zipped_divide", "target, tiler"),
    OF_TWO("tiled_divide", "target, tiler"),
    OF_TWO("flat_divide", "target, tiler"),
    SAME("tile_to_shape", "atom, trg_shape, order?", "$1, $2, $3..."),
    SAME("recast_layout", "new_type_bits, old_type_bits, src_layout", "$2, $1, $3"),
    TV_FORWARD("make_layout_tv", "thr_layout, val_layout",
               "make_tuple(product_each(shape(raked_product($1, $2))), "
               "right_inverse(raked_product($1, $2)).with_shape(size($1), size($2)))"),
    ROW("make_smem_layout_atom", "kind, element_type", smem_layout_atom),

    /* Its tensors. */
    ROW("make_ptr", "dtype, value, mem_space?, assumed_align?, swizzle_?", make_ptr),
    ROW("recast_ptr", "ptr, swizzle_?, dtype?", recast_ptr),
    ROW("make_tensor", "iterator, layout", make_tensor),
    TV_FORWARD("make_rmem_tensor make_fragment", "layout_or_shape, dtype", "make_tensor($2, $1)"),
    ROW("make_rmem_tensor_like", "src, dtype?", tensor_like),
    ROW("make_fragment_like", "src, dtype?", fragment_like),
    TV_FORWARD("recast_tensor", "src, dtype", "recast($2, $1)"),
    OF_TWO("domain_offset", "coord, tensor"),
    SAME("local_tile", "input, tiler, coord, proj?", "$1, $2, $3, $4..."),
    SAME("local_partition", "target, tiler, index, proj?", "$1, $2, $3, $4..."),
    ROW("make_fake_tensor", "dtype, shape, stride, memspace?, assumed_align?", fake_tensor),
    {"make_fake_compact_tensor", "dtype, shape, stride_order?, memspace?, assumed_align?",
     fake_tensor, .data = TV_ROW_FLAG, .takes_unknowns = true},
    TV_FORWARD("SmemAllocator", "", "make_smem_ptr(0)"),
    ROW(".allocate_tensor", "allocator, element_type, layout, byte_alignment?, swizzle?",
        allocate_tensor),
    TV_FORWARD("FakeTensor", "dtype, shape, stride", "ptr($1, gmem) o $2:$3"),

    TV_FORWARD("thread_idx block_idx block_dim grid_dim", "", "(?, ?, ?)"),
    TV_FORWARD("lane_idx warp_idx", "", "?"),
    TV_FORWARD("const_expr static pretty_str", "value", "$1"),
    TV_FORWARD("printf", "format, value", "$2"),

    /* Its attributes. */
    ROW(".iterator", "tensor", iterator),
    ROW(".element_type .dtype", "tensor", element_type),
    ROW(".__getslice__", "whole, begin, end", python_slice),
    ROW(".inner", "layout", inner),
    SWIZZLE_FIELD(".num_bits", 0),
    SWIZZLE_FIELD(".num_base", 1),
    SWIZZLE_FIELD(".num_shift", 2),
    TV_FORWARD(".outer", "layout", "layout_b($1)"),
    TV_FORWARD(".width", "type", "sizeof_bits($1)"),

    /* Its MLIR types, and the wrappers in which Python prints them. */
    TV_FORWARD("!cute.layout !cute.composed_layout !cute.swizzle !cute.tile !cute.shape "
               "!cute.stride !cute.coord !cute.int_tuple LayoutType ComposedLayoutType SwizzleType "
               "TileType ShapeType StrideType CoordType IntTupleType PtrType MemRefType "
               "CoordTensorType TiledCopyType TiledMmaType .type",
               "value", "$1"),
    TV_FORWARD("align", "bytes", "$1"),
    TV_FORWARD("!cute.coord_tensor", "origin, layout", "make_inttuple_iter($1) o $2"),
    TV_FORWARD("!cute.arith_tuple_iter", "origin", "make_inttuple_iter($1)"),

    /* What compilers leave in the types that they print. */
    ROW("integer_subbyte", "bits, is_signed?", subbyte_integer),

    TV_UNSUPPORTED("sparse smem_sparse sparse_ptr smem_sparse_ptr_flag_bits "
                   "!cute.sparse_elem",
                   "sparse tensors"),
    TV_UNSUPPORTED("gemm from_dlpack full_like zeros_like ones_like empty_like "
                   ".load .store .fill",
                   "operations on a tensor's data"),
    TV_UNSUPPORTED("DescriptorIterator !cute_nvgpu.smem_desc_view",
                   "pasted tensors of MMA descriptors"),
    TV_UNSUPPORTED("transform_iter trans_ptr trans_gmem_ptr trans_smem_ptr trans_ArithTuple "
                   "ZipIterator",
                   "tensors over a transforming or zipping iterator"),
    {0},
};

const tv_scope tv_foreign_scope = {.lookup = look_up, .foreign = functions};
