/* The formats are those of the PTX ISA's "Alternate Floating-Point Data Formats". */
#include "traits/element.h"

#include "base/text.h"

#include <math.h>

static const tv_element_info elements[TV_ELEMENT_TYPES] = {
    [TV_UNTYPED] = {"untyped", "void", ""},
    [TV_F64] = {"f64", "double", "", 64, true, 11, 52},
    [TV_F32] = {"f32", "float", "", 32, true, 8, 23},
    [TV_TF32] = {"tf32", "tfloat32_t", "", 32, true, 8, 10},
    [TV_F16] = {"f16", "half_t", "half __half _Float16", 16, true, 5, 10},
    [TV_BF16] = {"bf16", "bfloat16_t", "bfloat16 nv_bfloat16 __nv_bfloat16", 16, true, 8, 7},
    [TV_E5M2] = {"e5m2", "float_e5m2_t", "__nv_fp8_e5m2", 8, true, 5, 2},
    [TV_E4M3] = {"e4m3", "float_e4m3_t", "__nv_fp8_e4m3", 8, true, 4, 3},
    [TV_E3M2] = {"e3m2", "float_e3m2_t",
                 "float_e3m2_unpacksmem_t float_e3m2_unpack8bits_t __nv_fp6_e3m2", 6, true, 3, 2},
    [TV_E2M3] = {"e2m3", "float_e2m3_t",
                 "float_e2m3_unpacksmem_t float_e2m3_unpack8bits_t __nv_fp6_e2m3", 6, true, 2, 3},
    [TV_E2M1] = {"e2m1", "float_e2m1_t", "float_e2m1_unpacksmem_t __nv_fp4_e2m1", 4, true, 2, 1},
    [TV_UE8M0] = {"ue8m0", "float_ue8m0_t", "__nv_fp8_e8m0", 8, false, 8, 0},
    [TV_UE4M3] = {"ue4m3", "float_ue4m3_t", "", 8, false, 4, 3},
    [TV_S32] = {"s32", "int32_t", "int", 32, true},
    [TV_U32] = {"u32", "uint32_t", "unsigned uint", 32},
    [TV_S16] = {"s16", "int16_t", "short", 16, true},
    [TV_U16] = {"u16", "uint16_t", "ushort", 16},
    [TV_S8] = {"s8", "int8_t", "", 8, true},
    [TV_U8] = {"u8", "uint8_t", "uchar", 8},
    [TV_S4] = {"s4", "int4b_t", "int4_t", 4, true},
    [TV_U4] = {"u4", "uint4b_t", "uint4_t", 4},
    [TV_B1] = {"b1", "uint1b_t", "uint1_t bin1_t", 1},
};

const tv_element_info *tv_element_info_of(tv_element_type type)
{
    return &elements[type];
}

tv_element_type tv_element_in_ptx(const char *name, size_t length)
{
    for (tv_element_type type = TV_UNTYPED + 1; type < TV_ELEMENT_TYPES; type++) {
        const char *known = elements[type].name;
        if (*known == *name && strncmp(known, name, length) == 0 && !known[length])
            return type;
    }
    return TV_UNTYPED;
}

tv_element_type tv_element_in_cxx(const char *name)
{
    const char *colon = strrchr(name, ':'), *last = colon ? colon + 1 : name;
    for (tv_element_type type = TV_UNTYPED + 1; type < TV_ELEMENT_TYPES; type++)
        if (tv_equal(last, elements[type].cute_name) ||
            tv_is_among(last, strlen(last), elements[type].aliases))
            return type;
    return TV_UNTYPED;
}

static uint64_t low_bits(uint64_t word, int count)
{
    return word & ((UINT64_C(1) << count) - 1);
}

/* Below the mantissa, which only a tf32 has. */
static int unused_bits(const tv_element_info *e)
{
    return e->is_signed ? e->bits - 1 - e->exponent_bits - e->mantissa_bits : 0;
}

static int bias_of(const tv_element_info *e)
{
    return (1 << (e->exponent_bits - 1)) - 1;
}

/* Formats of 5 or more exponent bits keep the last exponent for infinity and NaN, as IEEE 754 does.
 * One of 4 has a single NaN, and narrower ones have only numbers. A format with no mantissa has no
 * zero and no infinity. */
static double magnitude_of(const tv_element_info *e, int exponent, uint64_t mantissa)
{
    bool is_last = exponent == (1 << e->exponent_bits) - 1;
    if (!e->mantissa_bits)
        return is_last ? NAN : ldexp(1, exponent - bias_of(e));
    if (is_last && e->exponent_bits >= 5)
        return mantissa ? NAN : INFINITY;
    if (is_last && e->exponent_bits == 4 && mantissa == low_bits(UINT64_MAX, e->mantissa_bits))
        return NAN;
    uint64_t significand = mantissa | (uint64_t)(exponent != 0) << e->mantissa_bits;
    return ldexp((double)significand, exponent + !exponent - bias_of(e) - e->mantissa_bits);
}

double tv_element_value(tv_element_type type, uint64_t bits)
{
    const tv_element_info *e = &elements[type];
    bool negative = e->is_signed && (bits >> (e->bits - 1) & 1);
    if (!e->exponent_bits)
        return (double)low_bits(bits, e->bits) - ldexp(negative, e->bits);
    bits >>= unused_bits(e);
    double magnitude = magnitude_of(e, (int)low_bits(bits >> e->mantissa_bits, e->exponent_bits),
                                    low_bits(bits, e->mantissa_bits));
    return negative ? -magnitude : magnitude;
}

/* The bits of a finite value, if the format holds it; otherwise those of some other value. */
static uint64_t float_bits(const tv_element_info *e, double value)
{
    bool negative = signbit(value);
    int power;
    double fraction = frexp(negative ? -value : value, &power);
    int exponent = fraction == 0 ? 0 : power - 1 + bias_of(e);
    exponent = exponent < 0 ? 0 : exponent;
    int shift = power - (exponent + !exponent - bias_of(e)) + e->mantissa_bits;
    uint64_t mantissa = low_bits((uint64_t)ldexp(fraction, shift), e->mantissa_bits);
    uint64_t magnitude =
        low_bits((uint64_t)exponent, e->exponent_bits) << e->mantissa_bits | mantissa;
    return (uint64_t)(negative && e->is_signed) << (e->bits - 1) | magnitude << unused_bits(e);
}

bool tv_element_encode(tv_element_type type, double value, uint64_t *bits)
{
    const tv_element_info *e = &elements[type];
    if (!e->bits || !isfinite(value) || (!e->exponent_bits && (value < -0x1p32 || value > 0x1p32)))
        return false;
    *bits = e->exponent_bits ? float_bits(e, value) : low_bits((uint64_t)(int64_t)value, e->bits);
    return tv_element_value(type, *bits) == value;
}
