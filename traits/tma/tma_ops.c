/* The ops that the TMA builders take, and the driver's names for CuTe's types and swizzles. */
#include "algebra/notation/forward.h"
#include "traits/tma/builder.h"

#define REDUCE(kind) TV_TMA_REDUCE_OP(kind), TV_TMA_OP_REDUCE

static const tv_tma_op ops[] = {
    {"SM90_TMA_LOAD", TV_TMA_OP_LOAD, .pair = 1},
    {"SM90_TMA_LOAD_MULTICAST", TV_TMA_OP_LOAD, .multicast = true, .pair = 1},
    {"SM100_TMA_2SM_LOAD", TV_TMA_OP_LOAD, .pair = 2},
    {"SM100_TMA_2SM_LOAD_MULTICAST", TV_TMA_OP_LOAD, .multicast = true, .pair = 2},
    {"SM90_TMA_STORE", TV_TMA_OP_STORE, .pair = 1},
    {"SM90_TMA_REDUCE_ADD", TV_TMA_OP_REDUCE, "add", .pair = 1},
    {REDUCE("MIN"), "min", .pair = 1},
    {REDUCE("MAX"), "max", .pair = 1},
    {REDUCE("INC"), "inc", .pair = 1},
    {REDUCE("DEC"), "dec", .pair = 1},
    {REDUCE("AND"), "and", .pair = 1},
    {REDUCE("OR"), "or", .pair = 1},
    {REDUCE("XOR"), "xor", .pair = 1},
};

#define IM2COL_OPS                                                               \
    "SM90_TMA_LOAD_IM2COL SM90_TMA_LOAD_IM2COL_MULTICAST SM90_TMA_STORE_IM2COL " \
    "SM100_TMA_2SM_LOAD_IM2COL SM100_TMA_2SM_LOAD_IM2COL_MULTICAST"
#define GATHER_OPS                                                           \
    "SM100_TMA_LOAD_2D_GATHER4 SM100_TMA_LOAD_MULTICAST_2D_GATHER4 "         \
    "SM100_TMA_2SM_LOAD_2D_GATHER4 SM100_TMA_2SM_LOAD_MULTICAST_2D_GATHER4 " \
    "SM100_TMA_STORE_2D_SCATTER4"

/* The op that `with` makes executable has _OP after its name. */
const tv_tma_op *tv_tma_op_named(const char *name)
{
    for (size_t i = 0; i < TV_COUNT(ops); i++) {
        const char *rest = tv_starts_with(name, ops[i].name) ? name + strlen(ops[i].name) : NULL;
        if (rest && (!*rest || tv_equal(rest, "_OP")))
            return &ops[i];
    }
    return NULL;
}

/* A header's type may have its namespace, and its trait has the trait's other parameters. */
static const char *unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *op_name(tv_ctx *cx, const tv_value *value)
{
    const tv_trait *trait = tv_object_if(value, &tv_trait_class);
    const char *name = trait                                   ? trait->name
                       : value && value->kind == TV_VALUE_TYPE ? value->type.name
                                                               : NULL;
    return name ? unqualified(tv_substring(cx, name, strcspn(name, "<,"))) : "";
}

bool tv_is_tma_op(tv_ctx *cx, const tv_value *value)
{
    return tv_tma_op_named(op_name(cx, value));
}

const tv_tma_op *tv_arg_tma_op(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    const char *name = op_name(cx, value);
    const tv_tma_op *op = tv_tma_op_named(name);
    if (op || !value)
        return op;
    if (tv_is_among(name, strlen(name), IM2COL_OPS " " GATHER_OPS))
        return tv_fail_at(cx, call->spans[i],
                          "%s is not supported here: the builders make only tiled descriptors",
                          name);
    tv_type_error(cx, value, "a TMA op, such as SM90_TMA_LOAD or SM90_TMA_STORE");
    tv_locate(cx, call->spans[i], cx->warning_count);
    return NULL;
}

bool tv_tma_type_of(tv_tensor_element element, tv_tma_type *type)
{
    static const char *const names[TV_TMA_TYPES] = {
        [TV_TMA_U8] = ("uint8_t int8_t float_e4m3_t float_e5m2_t float_ue8m0_t "
                       "type_erased_dynamic_float8_t"),
        [TV_TMA_U16] = "uint16_t",
        [TV_TMA_U32] = "uint32_t",
        [TV_TMA_S32] = "int",
        [TV_TMA_U64] = "uint64_t",
        [TV_TMA_S64] = "int64_t",
        [TV_TMA_F16] = "half_t",
        [TV_TMA_F32] = "float",
        [TV_TMA_F64] = "double",
        [TV_TMA_BF16] = "bfloat16_t",
        [TV_TMA_TF32] = "tfloat32_t",
        [TV_TMA_U4] = "float_e2m1_t type_erased_dynamic_float4_t",
        [TV_TMA_U4_PADDED] = "float_e2m1_unpacksmem_t type_erased_dynamic_float4_unpacksmem_t",
        [TV_TMA_U6_PADDED] = ("float_e2m3_t float_e3m2_t type_erased_dynamic_float6_t "
                              "float_e2m3_unpacksmem_t float_e3m2_unpacksmem_t "
                              "type_erased_dynamic_float6_unpacksmem_t"),
    };
    const char *name = element.name ? unqualified(element.name) : NULL;
    for (*type = 0; *type < TV_TMA_TYPES; (*type)++)
        if (name ? names[*type] && tv_is_among(name, strlen(name), names[*type])
                 : tv_tma_bits(*type) == element.bits)
            return true;
    return false;
}

bool tv_tma_swizzle_of(tv_swizzle s, tv_tma_swizzle *mode)
{
    bool by_16_bytes = !s.bits || (s.bits <= 3 && s.base == 4 && s.shift == 3);
    bool by_32_bytes = s.bits == 2 && s.base == 5 && s.shift == 2;
    bool by_64_bytes = s.bits == 2 && s.base == 6; /* CuTe does not look at the shift */
    *mode = by_16_bytes ? (tv_tma_swizzle)s.bits : by_32_bytes ? TV_TMA_ATOM_32B : TV_TMA_ATOM_64B;
    return by_16_bytes || by_32_bytes || by_64_bytes;
}

/* The row's first name is the type's; its data, if any, is the width. */
static const tv_value *type_of_row(tv_ctx *cx, const tv_call *call)
{
    const char *name = call->function->name;
    const int *bits = call->function->data;
    return tv_value_type(
        cx, (tv_type){tv_substring(cx, name, strcspn(name, " ")), .bits = bits ? *bits : 0});
}

#define OP(name)                             \
    {                                        \
        name " " name "_OP", "", type_of_row \
    }
#define TYPE(name, bits)                            \
    {                                               \
        name, "", type_of_row, .data = &(const int) \
        {                                           \
            bits                                    \
        }                                           \
    }

const tv_function tv_tma_op_functions[] = {
    OP("SM90_TMA_LOAD"),
    OP("SM90_TMA_LOAD_MULTICAST"),
    OP("SM90_TMA_STORE"),
    OP("SM90_TMA_REDUCE_ADD"),
    OP("SM100_TMA_2SM_LOAD"),
    OP("SM100_TMA_2SM_LOAD_MULTICAST"),
    TYPE("float_e2m1_unpacksmem_t", 4),
    TYPE("float_e2m3_unpacksmem_t", 6),
    TYPE("float_e3m2_unpacksmem_t", 6),
    TV_UNSUPPORTED("make_im2col_tma_copy make_im2col_tma_atom make_im2col_tma_copy_A_sm100 "
                   "make_im2col_tma_copy_B_sm100 make_im2col_tma_atom_A_sm100 "
                   "make_im2col_tma_atom_B_sm100 " IM2COL_OPS,
                   "make_im2col_tma_copy, its kin and their im2col ops"),
    TV_UNSUPPORTED(GATHER_OPS, "TMA copies that gather or scatter rows"),
    {0},
};
