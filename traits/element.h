/* The types of the elements that an MMA instruction computes with. */
#ifndef TV_TRAITS_ELEMENT_H
#define TV_TRAITS_ELEMENT_H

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
    TV_S16,
    TV_U16,
    TV_S8,
    TV_U8,
    TV_S4,
    TV_U4,
    TV_B1,
    TV_ELEMENT_TYPES
} tv_element_type;

#endif
