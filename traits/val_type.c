#include "traits/val_type.h"

const char *tv_unqualified(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

int tv_count_in(const tv_value *value, int most)
{
    int64_t n = 0;
    bool is_count = value && value->kind == TV_VALUE_TUPLE && tv_tuple_get_int64(value->tuple, &n);
    return is_count && n > 0 && n <= most ? (int)n : 0;
}

static bool is_template(const tv_value *type, const char *names, size_t arguments)
{
    const char *name = type->kind == TV_VALUE_TYPE ? tv_unqualified(type->type.name) : "";
    return tv_is_among(name, strlen(name), names) && type->type.arguments.count >= arguments;
}

tv_element_type tv_element_of(const tv_value *type)
{
    return type && type->kind == TV_VALUE_TYPE ? tv_element_in_cxx(type->type.name) : TV_UNTYPED;
}

tv_val_type tv_val_type_of(tv_ctx *cx, const tv_value *type, tv_span at)
{
    if (!type)
        return (tv_val_type){0};
    if (type->kind != TV_VALUE_TYPE)
        return (tv_val_type){.at = at, .bits = tv_count_in(type, INT32_MAX), .sparsity = 1};
    int sparsity =
        is_template(type, "sparse_elem", 2) ? tv_count_in(type->type.arguments.at[0], 256) : 0;
    if (sparsity && type->type.arguments.at[1]->kind == TV_VALUE_TYPE)
        type = type->type.arguments.at[1];
    tv_element_type element = tv_element_of(type);
    int64_t bits = type->type.bits ? type->type.bits : tv_element_bits(element);
    return (tv_val_type){type->type.arguments.count ? tv_value_text(cx, type) : type->type.name, at,
                         bits <= INT32_MAX ? (int32_t)bits : 0, (int16_t)(sparsity ? sparsity : 1),
                         (uint8_t)element};
}

bool tv_is_enumerator(const tv_value *value, const char *name, int number)
{
    return value->kind == TV_VALUE_TYPE ? tv_equal(tv_unqualified(value->type.name), name)
                                        : tv_count_in(value, number) == number;
}

bool tv_is_mn_major(const tv_value *major)
{
    return tv_is_enumerator(major, "MN", 1);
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
        fragment.ctas = tv_count_in(arguments[2], 2);
        fragment.weight_stationary = is_template(type, "tmem_frg_ws", 3);
        fragment.non_interleaved =
            !fragment.weight_stationary && tv_is_enumerator(arguments[3], "NonInterleaved", 1);
        fragment.duplicated =
            !fragment.weight_stationary && tv_is_enumerator(arguments[3], "Duplicated", 2);
    } else {
        fragment.type = tv_val_type_of(cx, type, at);
        fragment.kind = fragment.type.bits ? TV_FRAGMENT_REGISTERS : TV_FRAGMENT_UNKNOWN;
    }
    return tv_duplicate(cx, &fragment, sizeof fragment);
}

tv_val_type tv_val_type_for(tv_element_type element, int sparsity)
{
    return (tv_val_type){tv_element_info_of(element)->cute_name, TV_NOWHERE,
                         tv_element_bits(element), (int16_t)sparsity, (uint8_t)element};
}

const char *tv_val_type_text(tv_ctx *cx, tv_val_type type)
{
    const char *name = type.name ? type.name : tv_format(cx, "%d", type.bits);
    return type.sparsity > 1 ? tv_format(cx, "sparse_elem<%d, %s>", type.sparsity, name) : name;
}
