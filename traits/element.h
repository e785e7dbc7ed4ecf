/* The types of the elements that an MMA instruction computes with. */
#ifndef TV_TRAITS_ELEMENT_H
#define TV_TRAITS_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TV_UNTYPED, /* bits that are only moved, or a type that is not known */
    TV_F64,
    TV_F32,
    TV_TF32,
    TV_F16,
    TV_BF16,
    TV_E5M2,
    TV_E4M3,
    TV_E3M2,
    TV_E2M3,
    TV_E2M1,
    TV_UE8M0,
    TV_UE4M3,
    TV_S32,
    TV_U32,
    TV_S16,
    TV_U16,
    TV_S8,
    TV_U8,
    TV_S4,
    TV_U4,
    TV_B1,
    TV_ELEMENT_TYPES
} tv_element_type;

typedef struct {
    const char *name;      /* in PTX: "f16" */
    const char *cute_name; /* in CuTe: "half_t" */
    const char *aliases;   /* its other names in C++, which spaces separate */
    int bits;              /* without padding, but 32 for tf32, which is stored as a float */
    bool is_signed;
    int exponent_bits, mantissa_bits; /* both 0 for an integer */
} tv_element_info;

const tv_element_info *tv_element_info_of(tv_element_type type);

static inline const char *tv_element_name(tv_element_type type)
{
    return tv_element_info_of(type)->name;
}

static inline int tv_element_bits(tv_element_type type)
{
    return tv_element_info_of(type)->bits;
}

static inline bool tv_element_is_float(tv_element_type type)
{
    return tv_element_info_of(type)->exponent_bits != 0;
}

/* From the `length` bytes of its name in PTX; TV_UNTYPED if there is none. */
tv_element_type tv_element_in_ptx(const char *name, size_t length);

/* From the name of a C++ type, with or without its namespace; TV_UNTYPED if there is none. */
tv_element_type tv_element_in_cxx(const char *name);

/* The value of the element that the low bits hold. It is exact, and may be infinite or NaN. The 13
 * low bits of a tf32 are ignored. */
double tv_element_value(tv_element_type type, uint64_t bits);

/* The inverse, for a finite value that the type holds exactly. For any other it returns false. */
bool tv_element_encode(tv_element_type type, double value, uint64_t *bits);

#endif
