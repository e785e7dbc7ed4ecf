#include "traits/val_type.h"

/* The first name is CuTe's. */
static const struct {
    const char *name, *others;
    int bits;
} elements[TV_ELEMENT_TYPES] = {
    [TV_F64] = {"double", "", 64},
    [TV_F32] = {"float", "", 32},
    [TV_TF32] = {"tfloat32_t", "", 32},
    [TV_F16] = {"half_t", "half __half", 16},
    [TV_BF16] = {"bfloat16_t", "__nv_bfloat16", 16},
    [TV_E5M2] = {"float_e5m2_t", "__nv_fp8_e5m2", 8},
    [TV_E4M3] = {"float_e4m3_t", "__nv_fp8_e4m3", 8},
    [TV_E3M2] = {"float_e3m2_t", "float_e3m2_unpacksmem_t", 6},
    [TV_E2M3] = {"float_e2m3_t", "float_e2m3_unpacksmem_t", 6},
    [TV_E2M1] = {"float_e2m1_t", "float_e2m1_unpacksmem_t", 4},
    [TV_UE8M0] = {"float_ue8m0_t", "", 8},
    [TV_UE4M3] = {"float_ue4m3_t", "", 8},
    [TV_S32] = {"int32_t", "int", 32},
    [TV_S16] = {"int16_t", "", 16},
    [TV_U16] = {"uint16_t", "", 16},
    [TV_S8] = {"int8_t", "", 8},
    [TV_U8] = {"uint8_t", "", 8},
    [TV_S4] = {"int4b_t", "int4_t", 4},
    [TV_U4] = {"uint4b_t", "uint4_t", 4},
    [TV_B1] = {"uint1b_t", "uint1_t", 1},
};

const char *tv_unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static tv_element_type element_named(const char *name)
{
    for (tv_element_type e = TV_UNTYPED + 1; e < TV_ELEMENT_TYPES; e++)
        if (elements[e].name && (tv_equal(name, elements[e].name) ||
                                 tv_is_among(name, strlen(name), elements[e].others)))
            return e;
    return TV_UNTYPED;
}

/* The number if it is from 1 to `most`; else 0. */
static int count_in(const tv_value *value, int most)
{
    int64_t n = 0;
    bool is_count = value->kind == TV_VALUE_TUPLE && tv_tuple_get_int64(value->tuple, &n);
    return is_count && n > 0 && n <= most ? (int)n : 0;
}

static bool is_template(const tv_value *type, const char *names, size_t arguments)
{
    const char *name = type->kind == TV_VALUE_TYPE ? tv_unqualified(type->type.name) : "";
    return tv_is_among(name, strlen(name), names) && type->type.arguments.count >= arguments;
}

tv_val_type tv_val_type_of(tv_ctx *cx, const tv_value *type, tv_span at)
{
    if (!type)
        return (tv_val_type){0};
    if (type->kind != TV_VALUE_TYPE)
        return (tv_val_type){.at = at, .bits = count_in(type, INT32_MAX), .sparsity = 1};
    int sparsity =
        is_template(type, "sparse_elem", 2) ? count_in(type->type.arguments.at[0], 256) : 0;
    if (sparsity && type->type.arguments.at[1]->kind == TV_VALUE_TYPE)
        type = type->type.arguments.at[1];
    tv_element_type element = element_named(tv_unqualified(type->type.name));
    int64_t bits = type->type.bits ? type->type.bits : elements[element].bits;
    return (tv_val_type){type->type.arguments.count ? tv_value_text(cx, type) : type->type.name, at,
                         bits <= INT32_MAX ? (int32_t)bits : 0, (int16_t)(sparsity ? sparsity : 1),
                         (uint8_t)element};
}

static bool is_enumerator(const tv_value *value, const char *name, int number)
{
    return value->kind == TV_VALUE_TYPE ? tv_equal(tv_unqualified(value->type.name), name)
                                        : count_in(value, number) == number;
}

bool tv_is_mn_major(const tv_value *major)
{
    return is_enumerator(major, "MN", 1);
}

const tv_frg_type *tv_frg_type_of(tv_ctx *cx, const tv_value *type, tv_span at)
{
    if (!type)
        return NULL;
    tv_frg_type fragment = {.type = {.at = at}};
    const tv_value *const *arguments = type->kind == TV_VALUE_TYPE ? type->type.arguments.at : NULL;
    if (is_template(type, "smem_desc sparse_smem_desc", 1)) {
        fragment.kind = TV_FRAGMENT_DESCRIPTOR;
        fragment.mn_major = tv_is_mn_major(arguments[0]);
    } else if (is_template(type, "tmem_frg", 4) || is_template(type, "tmem_frg_ws", 3)) {
        fragment.kind = TV_FRAGMENT_TENSOR_MEMORY;
        fragment.type = tv_val_type_of(cx, arguments[0], at);
        fragment.storage_bits = tv_val_type_of(cx, arguments[1], at).bits;
        fragment.ctas = count_in(arguments[2], 2);
        fragment.weight_stationary = is_template(type, "tmem_frg_ws", 3);
        fragment.duplicated =
            !fragment.weight_stationary && is_enumerator(arguments[3], "Duplicated", 2);
    } else {
        fragment.type = tv_val_type_of(cx, type, at);
        fragment.kind = fragment.type.bits ? TV_FRAGMENT_REGISTERS : TV_FRAGMENT_UNKNOWN;
    }
    return tv_duplicate(cx, &fragment, sizeof fragment);
}

tv_val_type tv_val_type_for(tv_element_type element, int sparsity)
{
    return (tv_val_type){elements[element].name, TV_NOWHERE, elements[element].bits,
                         (int16_t)sparsity, (uint8_t)element};
}

const char *tv_val_type_text(tv_ctx *cx, tv_val_type type)
{
    const char *name = type.name ? type.name : tv_format(cx, "%d", type.bits);
    return type.sparsity > 1 ? tv_format(cx, "sparse_elem<%d, %s>", type.sparsity, name) : name;
}
