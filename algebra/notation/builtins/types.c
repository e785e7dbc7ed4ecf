/* Built-ins for the C++ around layouts: element types, tags, and the common metafunctions. */
#include "algebra/notation/evaluator.h"

#include <inttypes.h>

static const tv_value *type_named(tv_ctx *cx, const char *name, int64_t bits)
{
    return tv_value_type(cx, (tv_type){.name = name, .bits = bits});
}

/* The row's first name is the type's; its data, if any, is the width. */
static const tv_value *type(tv_ctx *cx, const tv_call *call)
{
    const tv_function *row = call->function;
    const char *name = tv_substring(cx, row->name, strcspn(row->name, " "));
    return type_named(cx, name, row->data ? *(const int *)row->data : 0);
}

/* uint_bit_t<32> is uint32_t. The row's data is the name's prefix. */
static const tv_value *sized_integer(tv_ctx *cx, const tv_call *call, int64_t unit_bits)
{
    const char *prefix = call->function->data;
    int64_t bits = tv_arg_int64(cx, call, 0, 1, 1 << 20, 1) * unit_bits;
    bool plain_int = bits == 32 && tv_equal(prefix, "int");
    return type_named(cx, plain_int ? "int" : tv_format(cx, "%s%" PRId64 "_t", prefix, bits), bits);
}

static const tv_value *integer_of_bits(tv_ctx *cx, const tv_call *call)
{
    return sized_integer(cx, call, 1);
}

static const tv_value *integer_of_bytes(tv_ctx *cx, const tv_call *call)
{
    return sized_integer(cx, call, 8);
}

static const tv_value *sparse_elem(tv_ctx *cx, const tv_call *call)
{
    const tv_value *type = tv_arg(cx, call, 1);
    tv_arg_int64(cx, call, 0, 1, 256, 1);
    if (!type || type->kind != TV_VALUE_TYPE)
        return tv_type_error(cx, type, "an element type");
    return tv_value_type(cx, (tv_type){"sparse_elem", {call->values, 2}, type->type.bits});
}

static const tv_value *array(tv_ctx *cx, const tv_call *call)
{
    int64_t bits = tv_arg_bits(cx, call, 0, 1) * tv_arg_int64(cx, call, 1, 0, 1 << 24, 1);
    return tv_value_type(cx, (tv_type){call->function->data,
                                       {call->values, 2 + tv_has_arg(call, 2)},
                                       bits <= INT32_MAX ? bits : 0});
}

const tv_value *tv_pointer_flag(tv_ctx *cx, int64_t bits)
{
    const tv_value *width = tv_value_int(cx, tv_int_of(bits));
    return tv_value_type(
        cx, (tv_type){"smem_ptr_flag_bits", {tv_duplicate(cx, &width, sizeof width), 1}, bits});
}

static const tv_value *pointer_flag(tv_ctx *cx, const tv_call *call)
{
    return tv_pointer_flag(cx, tv_arg_bits(cx, call, 0, 1));
}

static const tv_value *assertion(tv_ctx *cx, const tv_call *call)
{
    const char *message = tv_arg_string(cx, call, 1);
    if (tv_int_is(tv_as_int(cx, tv_arg(cx, call, 0)), 0))
        tv_fail(cx, "static assertion failed%s%s", message ? ": " : "", message ? message : "");
    return tv_value_bool(cx, true);
}

static int64_t bits_of_type(tv_ctx *cx, const tv_call *call)
{
    const tv_value *value = tv_arg(cx, call, 0);
    if (value && value->kind != TV_VALUE_TYPE)
        tv_type_error(cx, value, "an element type");
    return tv_is_type(value, "void") ? 0 : tv_arg_bits(cx, call, 0, 1);
}

static const tv_value *sizeof_bits(tv_ctx *cx, const tv_call *call)
{
    return tv_value_int(cx, tv_int_of(bits_of_type(cx, call)));
}

static const tv_value *sizeof_bytes(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_tensor_if(tv_arg(cx, call, 0));
    bool owns_elements =
        t && t->space == TV_REGISTERS && t->element.bits && !t->whole && !t->partitioned;
    tv_int bits = owns_elements ? tv_int_mul(cx, tv_product(cx, tv_layout_cosize(cx, t->layout)),
                                             tv_int_of(t->element.bits))
                                : tv_int_of(bits_of_type(cx, call));
    tv_int bytes = tv_int_ceil_div(cx, bits, tv_int_of(8));
    return tv_value_spelled_int(cx, bytes, call->scope->dialect == TV_CXX ? TV_UNSIGNED : TV_PLAIN);
}

static const tv_value *sizeof_pack(tv_ctx *cx, const tv_call *call)
{
    const tv_value *pack = tv_arg(cx, call, 0);
    if (!pack || pack->kind != TV_VALUE_LIST)
        return tv_type_error(cx, pack, "a parameter pack");
    return tv_value_int(cx, tv_int_of((int64_t)pack->list.count));
}

static const tv_value *identity(tv_ctx *cx, const tv_call *call)
{
    return tv_arg(cx, call, 0);
}

static const tv_value *conditional(tv_ctx *cx, const tv_call *call)
{
    return tv_arg(cx, call, tv_int_is(tv_as_int(cx, tv_arg(cx, call, 0)), 0) ? 2 : 1);
}

static const tv_value *enable_if(tv_ctx *cx, const tv_call *call)
{
    if (tv_int_is(tv_as_int(cx, tv_arg(cx, call, 0)), 0))
        return tv_fail_with(cx, TV_E_DISABLED, TV_NOWHERE, "the condition of enable_if is false");
    return tv_has_arg(call, 1) ? tv_arg(cx, call, 1) : type_named(cx, "void", 0);
}

/* Of T[N]: T for remove_extent, and N for extent, whose row has the flag. */
static const tv_value *array_part(tv_ctx *cx, const tv_call *call)
{
    const tv_value *type = tv_arg(cx, call, 0);
    if (!tv_is_type(type, "[]"))
        return tv_type_error(cx, type, "an array type");
    return type->type.arguments.at[tv_row_flag(call)];
}

static const tv_value *complex_type(tv_ctx *cx, const tv_call *call)
{
    return tv_value_type(cx,
                         (tv_type){"complex", {call->values, 1}, 2 * tv_arg_bits(cx, call, 0, 1)});
}

static const tv_value *is_same(tv_ctx *cx, const tv_call *call)
{
    bool alike = tv_value_equal(tv_arg(cx, call, 0), tv_arg(cx, call, 1));
    if (alike && tv_has_erased_qualifiers(cx, (tv_values){call->values, 2}))
        return tv_fail_with(
            cx, TV_E_NEEDS_COMPILER, TV_NOWHERE,
            "is_same depends on `const`, `volatile`, `&` or `long long`, which needs --cxx");
    return tv_value_bool(cx, alike);
}

static const tv_value *is_void(tv_ctx *cx, const tv_call *call)
{
    return tv_value_bool(cx, tv_is_type(tv_arg(cx, call, 0), "void"));
}

static const tv_value *boolean(tv_ctx *cx, const tv_call *call)
{
    return tv_value_bool(cx, tv_row_flag(call));
}

const tv_value *tv_cast(tv_ctx *cx, const tv_value *type, const tv_value *value)
{
    if (!type || !value)
        return NULL;
    if (tv_is_type(type, "*"))
        return tv_cast_pointer(cx, type, value);
    const char *name = type->kind == TV_VALUE_TYPE ? type->type.name : "";
    if (tv_equal(name, "bool"))
        return tv_value_bool(cx, !tv_int_is(tv_as_int(cx, value), 0));
    bool is_unsigned = tv_starts_with(name, "uint");
    if ((!is_unsigned && !tv_starts_with(name, "int")) || !type->type.bits)
        return tv_type_error(cx, type, "an integer type to convert to");
    if (tv_is_number(value) && value->kind == TV_VALUE_TUPLE &&
        tv_int_form_of(value->tuple->value) == TV_FORM_UNKNOWN)
        return value; /* the DSL's Int32(?) */
    tv_int one = tv_int_of(1),
           period = tv_int_apply(cx, TV_INT_SHL, one, tv_int_of(type->type.bits));
    tv_int least = is_unsigned ? tv_int_of(0) : tv_int_div(cx, period, tv_int_of(-2));
    tv_int above = tv_int_sub(cx, tv_as_int(cx, value), least);
    above = tv_int_apply(cx, TV_INT_AND, above, tv_int_sub(cx, period, one));
    bool promoted = !is_unsigned || type->type.bits < 32; /* to int */
    return tv_value_spelled_int(cx, tv_int_add(cx, above, least),
                                promoted ? TV_PLAIN : TV_UNSIGNED);
}

static const tv_value *cast(tv_ctx *cx, const tv_call *call)
{
    return tv_cast(cx, tv_arg(cx, call, 0), tv_arg(cx, call, 1));
}

/* The shared-memory atoms of wgmma and tcgen05: rows of bytes, under a swizzle of byte addresses.
 */
typedef struct {
    const char *name;
    tv_swizzle swizzle;
    int rows, row_bits;
    bool k_major;
} smem_atom;

static const smem_atom smem_atoms[] = {
    {"Layout_MN_INTER_Atom", {0, 4, 3}, 8, 128},
    {"Layout_MN_SW32_Atom", {1, 4, 3}, 8, 256},
    {"Layout_MN_SW64_Atom", {2, 4, 3}, 8, 512},
    {"Layout_MN_SW128_Atom", {3, 4, 3}, 8, 1024},
    {"Layout_MN_SW128_32B_Atom", {2, 5, 2}, 4, 1024},
    {"Layout_K_INTER_Atom", {0, 4, 3}, 8, 128, true},
    {"Layout_K_SW32_Atom", {1, 4, 3}, 8, 256, true},
    {"Layout_K_SW64_Atom", {2, 4, 3}, 8, 512, true},
    {"Layout_K_SW128_Atom", {3, 4, 3}, 8, 1024, true},
};

static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)self;
    for (size_t i = 0; i < TV_COUNT(smem_atoms) && tv_starts_with(name->text, "Layout_"); i++) {
        const smem_atom *atom = &smem_atoms[i];
        if (!tv_equal(name->text, atom->name))
            continue;
        tv_values type = tv_evaluate_arguments(cx, from, name);
        int64_t bits =
            type.count == 1 && type.at[0]->kind == TV_VALUE_TYPE ? type.at[0]->type.bits : 0;
        if (bits < 1 || 128 % bits)
            return tv_fail(cx, "%s takes one element type, whose bits divide 128", name->text);
        int64_t row = atom->row_bits / bits;
        const tv_layout *along = tv_leaf64(cx, row, 1), *across = tv_leaf64(cx, atom->rows, row);
        const tv_layout *tile =
            atom->k_major ? TV_LAYOUT(cx, across, along) : TV_LAYOUT(cx, along, across);
        return tv_composed(cx, tv_value_swizzle(cx, atom->swizzle), tv_pointer_flag(cx, bits),
                           tv_value_layout(cx, tile));
    }
    return NULL;
}

#define TYPE(names, bits)                     \
    {                                         \
        names, "", type, .data = &(const int) \
        {                                     \
            bits                              \
        }                                     \
    }

static const tv_function functions[] = {
    {"decltype declval remove_cv_t remove_cvref_t remove_reference_t remove_const_t decay_t print "
     "print_layout print_latex print_tensor",
     "value", identity, "Its argument: a type and its object are one thing here.", "decltype(_4{})",
     "4", .takes_unknowns = true},
    {"sizeof_bits sizeof_bits_v", "type", sizeof_bits, "The width of a type in bits.",
     "sizeof_bits<half_t>::value", "16"},
    {"sizeof sizeof_bytes sizeof_bytes_v", "type", sizeof_bytes,
     "The bytes of a type, or of a tensor that owns its elements.", "sizeof(float)", "4"},
    {"sizeof...", "pack", sizeof_pack},
    {"conditional_t conditional conditional_return", "test, yes, no", conditional,
     "`yes` if the test holds, else `no`.", "conditional_t<(2 > 1), _4, _8>", "4",
     .takes_unknowns = true},
    {"is_same is_same_v", "a, b", is_same, "Whether they are written alike.",
     "is_same_v<8:1, (8):(1)>", "false"},
    {"enable_if enable_if_t", "test, type?", enable_if, .takes_unknowns = true},
    {"extent extent_v", "type", array_part, .data = TV_ROW_FLAG},
    {"remove_extent remove_extent_t", "type", array_part},
    {"complex", "type", complex_type},
    {"is_void is_void_v", "type", is_void},
    {"static_cast", "type, value", cast, "Converts to an integer type, wrapping as C++ does.",
     "static_cast<uint8_t>(257)", "1"},
    {"uint_bit_t uint_bit", "bits", integer_of_bits, "The unsigned type of this many bits.",
     "uint_bit_t<128>", "uint128_t", "uint"},
    {"uint_byte_t uint_byte", "bytes", integer_of_bytes, "The unsigned type of this many bytes.",
     "uint_byte_t<4>", "uint32_t", "uint"},
    {"int_bit_t int_bit", "bits", integer_of_bits, .data = "int"},
    {"int_byte_t int_byte", "bytes", integer_of_bytes, .data = "int"},
    {"Array array", "type, count, alignment?", array, "A vector of elements, as one type.",
     "sizeof(Array<half_t,8>)", "16", "Array"},
    {"sparse_elem", "sparsity, type", sparse_elem,
     "The value type of a sparse MMA operand: so many logical values share one of `type`.",
     "sparse_elem<2, half_t>", "sparse_elem<2,half_t>"},
    {"AlignedArray", "type, count, alignment?", array, .data = "AlignedArray"},
    {"array_aligned", "type, count, alignment?", array, .data = "array_aligned"},
    {"static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V", "test, message?", assertion,
     "True, or else an error.", "static_assert(64 % 8 == 0)", "true"},
    {"smem_ptr_flag_bits", "bits", pointer_flag},
    {"smem_ptr_flag", "", pointer_flag},
    {"true True true_type", "", boolean, .data = TV_ROW_FLAG},
    {"false False false_type", "", boolean},

    TYPE("uint32_t uint u32 Uint32", 32),
    TYPE("int int32_t i32 Int32", 32),
    TYPE("uint1_t uint1b_t bin1_t", 1),
    TYPE("uint2_t uint2b_t", 2),
    TYPE("int2_t int2b_t", 2),
    TYPE("uint4_t uint4b_t ui4", 4),
    TYPE("int4_t int4b_t i4 si4 Int4", 4),
    TYPE("uint6_t uint6b_t", 6),
    TYPE("uint8_t uchar u8 ui8 Uint8", 8),
    TYPE("int8_t i8 si8 Int8", 8),
    TYPE("char", 8),
    TYPE("bool i1 Boolean", 1),
    TYPE("uint16_t ushort u16 Uint16", 16),
    TYPE("int16_t i16 Int16", 16),
    TYPE("uint64_t size_t uintptr_t ulong u64 Uint64", 64),
    TYPE("int64_t intptr_t ptrdiff_t i64 Int64", 64),
    TYPE("uint128_t Uint128", 128),
    TYPE("int128_t i128 Int128", 128),
    TYPE("uint256_t", 256),
    TYPE("half_t f16 Float16", 16),
    TYPE("half __half", 16),
    TYPE("bfloat16_t bf16 BFloat16", 16),
    TYPE("__nv_bfloat16 nv_bfloat16", 16),
    TYPE("tfloat32_t tf32 TFloat32", 32),
    TYPE("float f32 Float32", 32),
    TYPE("double f64 Float64", 64),
    TYPE("float_e4m3_t f8E4M3FN Float8E4M3FN f8E4M3 Float8E4M3", 8),
    TYPE("float_e5m2_t f8E5M2 Float8E5M2", 8),
    TYPE("float_ue8m0_t f8E8M0FNU Float8E8M0FNU", 8),
    TYPE("float_ue4m3_t", 8),
    TYPE("float_e2m3_t f6E2M3FN Float6E2M3FN", 6),
    TYPE("float_e3m2_t f6E3M2FN Float6E3M2FN", 6),
    TYPE("float_e2m1_t f4E2M1FN Float4E2M1FN", 4),
    TYPE("half2 __half2", 32),
    TYPE("float2", 64),
    TYPE("int2", 64),
    TYPE("uint2", 64),
    TYPE("float4", 128),
    TYPE("int4", 128),
    TYPE("uint4", 128),
    TYPE("double2", 128),
    TYPE("void", 0),
    TYPE("nullptr_t", 0),
    TYPE("LayoutLeft GenColMajor", 0),
    TYPE("LayoutRight GenRowMajor", 0),
    TYPE("Major::K", 0),
    TYPE("Major::MN", 0),
    TYPE("ScaleIn::One", 0),
    TYPE("ScaleIn::Neg", 0),
    {0},
};

const tv_scope tv_type_scope = {&tv_tensor_scope, .lookup = look_up, .functions = functions,
                                .topic = "C++ types"};
