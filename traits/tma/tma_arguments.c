/* Reading and writing tma_load(...) and tma_store(...). A value that the driver or the GPU would
 * reject is still read, so that it becomes a finding. */
#include "traits/tma/boxes.h"

#include <inttypes.h>

#define MAX_NUMBER ((int64_t)1 << 60) /* in magnitude, of an argument */

enum { TYPE, SIZES, BOX, STRIDES, AT, STEPS, SWIZZLE, FILL, INTERLEAVE, ALIGN, OFFSET, SMEM };
enum { DEFAULT_ALIGN = 256 };

const char *const tv_tma_swizzle_words[] = {
    "0", "32", "64", "128", "atom_32b", "atom_32b_flip_8b", "atom_64b", NULL};
const char *const tv_tma_interleave_words[] = {"0", "16", "32", NULL};
static const char *const fill_words[] = {"zero", "nan", NULL};

#define PREFIX "CU_TENSOR_MAP_"
#define T(name) PREFIX "DATA_TYPE_" #name
#define S(name) PREFIX "SWIZZLE_" #name

static const char *const type_enumerators[] = {
    T(UINT8),         T(UINT16),   T(UINT32),       T(INT32),        T(UINT64),
    T(INT64),         T(FLOAT16),  T(FLOAT32),      T(FLOAT64),      T(BFLOAT16),
    T(FLOAT32_FTZ),   T(TFLOAT32), T(TFLOAT32_FTZ), T(16U4_ALIGN8B), T(16U4_ALIGN16B),
    T(16U6_ALIGN16B), NULL};
static const char *const swizzle_enumerators[] = {
    S(NONE),          S(32B), S(64B), S(128B), S(128B_ATOM_32B), S(128B_ATOM_32B_FLIP_8B),
    S(128B_ATOM_64B), NULL};
static const char *const interleave_enumerators[] = {
    PREFIX "INTERLEAVE_NONE", PREFIX "INTERLEAVE_16B", PREFIX "INTERLEAVE_32B", NULL};
static const char *const fill_enumerators[] = {PREFIX "FLOAT_OOB_FILL_NONE",
                                               PREFIX "FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA", NULL};

/* A type is printed by the first name that it has here. A C++ type that is not listed is matched by
 * its width. */
static const struct {
    const char *name;
    tv_tma_type type;
} named_types[] = {
    {"uint8_t", TV_TMA_U8},      {"uint16_t", TV_TMA_U16},    {"uint32_t", TV_TMA_U32},
    {"int", TV_TMA_S32},         {"uint64_t", TV_TMA_U64},    {"int64_t", TV_TMA_S64},
    {"half_t", TV_TMA_F16},      {"half", TV_TMA_F16},        {"float", TV_TMA_F32},
    {"double", TV_TMA_F64},      {"bfloat16_t", TV_TMA_BF16}, {"__nv_bfloat16", TV_TMA_BF16},
    {"tfloat32_t", TV_TMA_TF32},
};

/* --- Reading --- */

static bool is_enumerator(tv_ctx *cx, const tv_call *call, size_t i)
{
    return tv_has_arg(call, i) && strstr(tv_value_text(cx, call->values[i]), PREFIX);
}

static size_t read_enum(tv_ctx *cx, const tv_call *call, size_t i, const char *const *words,
                        const char *const *enumerators)
{
    return tv_arg_word(cx, call, i, is_enumerator(cx, call, i) ? enumerators : words, 0);
}

static tv_tma_type read_type(tv_ctx *cx, const tv_call *call)
{
    if (is_enumerator(cx, call, TYPE))
        return (tv_tma_type)tv_arg_word(cx, call, TYPE, type_enumerators, 0);
    const tv_value *value = call->values[TYPE];
    for (size_t i = 0; value->kind == TV_VALUE_TYPE && i < TV_COUNT(named_types); i++)
        if (tv_equal(value->type.name, named_types[i].name))
            return named_types[i].type;
    int64_t bits = tv_arg_bits(cx, call, TYPE, 8);
    for (tv_tma_type type = 0; type < TV_TMA_TYPES; type++)
        if (tv_tma_bits(type) == bits)
            return type;
    tv_fail_at(cx, call->spans[TYPE],
               "a tensor map's elements have 4, 6, 8, 16, 32 or 64 bits, not %" PRId64, bits);
    return TV_TMA_U8;
}

/* A flat tuple, or one integer. Returns how many there are. */
static int read_numbers(tv_ctx *cx, const tv_call *call, size_t i, int64_t *numbers)
{
    const tv_tuple *tuple = tv_arg_tuple(cx, call, i);
    if (!tuple)
        return 0;
    bool list = tuple->kind == TV_TUPLE_LIST;
    size_t count = list ? tuple->count : 1;
    if (count > TV_TMA_MAX_PARSED_RANK)
        tv_fail_at(cx, call->spans[i], "a tensor map has at most 5 dimensions, not %zu", count);
    for (size_t k = 0; k < count && !tv_failed(cx); k++) {
        const tv_tuple *item = list ? tuple->items[k] : tuple;
        if (item->kind != TV_TUPLE_INT || !tv_int_fits(item->value) ||
            item->value.word > MAX_NUMBER || item->value.word < -MAX_NUMBER)
            tv_fail_at(cx, call->spans[i], "expected integers of at most 60 bits, but found %s",
                       tv_tuple_text(cx, item));
        else
            numbers[k] = item->value.word;
    }
    return tv_failed(cx) ? 0 : (int)count;
}

/* Leaves `numbers` alone if the argument is left out. */
static void read_exactly(tv_ctx *cx, const tv_call *call, size_t i, int wanted, int64_t *numbers)
{
    int count = read_numbers(cx, call, i, numbers);
    if (tv_has_arg(call, i) && count != wanted)
        tv_fail_at(cx, call->spans[i],
                   "expected %d number%s, one for each dimension%s, but found %d", wanted,
                   tv_plural(wanted), i == STRIDES ? " after the first" : "", count);
}

static int64_t saturated_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > MAX_NUMBER ? MAX_NUMBER
           : product < 0                                                  ? 0
                                                                          : product;
}

static void read_dimensions(tv_ctx *cx, const tv_call *call, tv_tma *t)
{
    int64_t sizes[TV_TMA_MAX_PARSED_RANK] = {0}, box[TV_TMA_MAX_PARSED_RANK] = {0},
            at[TV_TMA_MAX_PARSED_RANK] = {0};
    int64_t strides[TV_TMA_MAX_PARSED_RANK + 1] = {0}, steps[TV_TMA_MAX_PARSED_RANK] = {0};
    t->rank = read_numbers(cx, call, SIZES, sizes);
    for (int d = 0; d < t->rank; d++) {
        steps[d] = 1;
        strides[d + 1] = d ? saturated_product(strides[d], sizes[d])
                           : saturated_product(tv_tma_bits(t->type), sizes[0]) / 8;
    }
    read_exactly(cx, call, BOX, t->rank, box);
    read_exactly(cx, call, STRIDES, t->rank ? t->rank - 1 : 0, strides + 1);
    read_exactly(cx, call, AT, t->rank, at);
    read_exactly(cx, call, STEPS, t->rank, steps);
    for (int d = 0; d < t->rank; d++)
        t->dimensions[d] = (tv_tma_dimension){sizes[d], box[d], steps[d], at[d], strides[d]};
}

const tv_tma *tv_tma_read(tv_ctx *cx, const tv_call *call, bool store)
{
    tv_tma t = {.store = store, .type = read_type(cx, call)};
    read_dimensions(cx, call, &t);
    t.swizzle =
        (tv_tma_swizzle)read_enum(cx, call, SWIZZLE, tv_tma_swizzle_words, swizzle_enumerators);
    t.nan_fill = read_enum(cx, call, FILL, fill_words, fill_enumerators);
    t.interleave = (tv_tma_interleave)read_enum(cx, call, INTERLEAVE, tv_tma_interleave_words,
                                                interleave_enumerators);
    t.align = tv_arg_int64(cx, call, ALIGN, 1, INT32_MAX, DEFAULT_ALIGN);
    t.smem_offset = tv_arg_int64(cx, call, OFFSET, 0, INT32_MAX, 0);
    t.smem = tv_arg_layout(cx, call, SMEM);
    return tv_duplicate(cx, &t, sizeof t);
}

/* --- Writing --- */

const char *tv_tma_type_text(tv_tma_type type)
{
    for (size_t i = 0; i < TV_COUNT(named_types); i++)
        if (named_types[i].type == type)
            return named_types[i].name;
    return type_enumerators[type];
}

/* Writes one member of each dimension from `first` on, unless they all have the default value. */
static void put_numbers(tv_text *out, const tv_tma *t, const char *name, size_t member, int first,
                        int64_t default_value)
{
    int64_t numbers[TV_TMA_MAX_PARSED_RANK];
    bool needed = false;
    for (int d = first; d < t->rank; d++) {
        memcpy(&numbers[d], (const char *)&t->dimensions[d] + member, sizeof *numbers);
        needed = needed || numbers[d] != default_value;
    }
    for (int d = first; needed && d < t->rank; d++)
        tv_printf(out, "%s%" PRId64 "%s", d == first ? name : ",", numbers[d],
                  d + 1 == t->rank ? ")" : "");
}

const char *tv_tma_text(tv_ctx *cx, const tv_tma *t)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "tma_%s(%s", t->store ? "store" : "load", tv_tma_type_text(t->type));
    put_numbers(&out, t, ", sizes=(", offsetof(tv_tma_dimension, size), 0, INT64_MIN);
    put_numbers(&out, t, ", box=(", offsetof(tv_tma_dimension, box), 0, INT64_MIN);
    put_numbers(&out, t, ", strides=(", offsetof(tv_tma_dimension, stride), 1, INT64_MIN);
    put_numbers(&out, t, ", at=(", offsetof(tv_tma_dimension, at), 0, 0);
    put_numbers(&out, t, ", element_strides=(", offsetof(tv_tma_dimension, step), 0, 1);
    if (t->swizzle)
        tv_printf(&out, ", swizzle=%s", tv_tma_swizzle_words[t->swizzle]);
    if (t->nan_fill)
        tv_put(&out, ", fill=nan");
    if (t->interleave)
        tv_printf(&out, ", interleave=%s", tv_tma_interleave_words[t->interleave]);
    if (t->align != DEFAULT_ALIGN)
        tv_printf(&out, ", align=%" PRId64, t->align);
    if (t->smem_offset)
        tv_printf(&out, ", smem_offset=%" PRId64, t->smem_offset);
    if (t->smem)
        tv_printf(&out, ", smem=%s", tv_layout_text(cx, t->smem));
    tv_put(&out, ")");
    return tv_string(&out);
}
