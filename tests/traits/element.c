#include "traits/element.h"

#include "tests/support/support.h"

#include <math.h>

Test(element, names_lead_back_to_their_type)
{
    for (tv_element_type type = TV_UNTYPED + 1; type < TV_ELEMENT_TYPES; type++) {
        const tv_element_info *e = tv_element_info_of(type);
        cr_assert_eq(tv_element_in_ptx(e->name, strlen(e->name)), type, "%s", e->name);
        cr_assert_eq(tv_element_in_cxx(tv_format(tv_test_ctx(), "cute::%s", e->cute_name)), type);
    }
    cr_assert_eq(tv_element_in_cxx("__nv_bfloat16"), TV_BF16);
    cr_assert(!tv_element_in_ptx("f1", 2) && !tv_element_in_ptx("f16x2", 5));
    cr_assert(!tv_element_in_cxx("") && !tv_element_in_cxx("float2"));
}

Test(element, values_are_those_of_each_format)
{
    static const struct {
        tv_element_type type;
        uint64_t bits;
        double value;
    } cases[] = {
        {TV_F64, 0xC008000000000000, -3},
        {TV_F64, 1, 0x1p-1074},
        {TV_F32, 0x3FC00000, 1.5},
        {TV_TF32, 0x3F802000, 1 + 0x1p-10},
        {TV_F16, 0x7BFF, 65504},
        {TV_F16, 1, 0x1p-24},
        {TV_BF16, 0x4049, 3.140625},
        {TV_E5M2, 0x7B, 57344},
        {TV_E4M3, 0x7E, 448},
        {TV_E4M3, 0x81, -0x1p-9},
        {TV_E3M2, 0x1F, 28},
        {TV_E2M3, 0x3F, -7.5},
        {TV_E2M1, 7, 6},
        {TV_E2M1, 1, 0.5},
        {TV_UE8M0, 0, 0x1p-127},
        {TV_UE8M0, 127, 1},
        {TV_UE4M3, 0x38, 1},
        {TV_S32, 0x80000000, INT32_MIN},
        {TV_U32, UINT32_MAX, UINT32_MAX},
        {TV_S8, 0xFF, -1},
        {TV_S4, 8, -8},
        {TV_U4, 15, 15},
        {TV_B1, 1, 1},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        uint64_t bits;
        cr_expect(tv_element_value(cases[i].type, cases[i].bits) == cases[i].value &&
                      tv_element_encode(cases[i].type, cases[i].value, &bits) &&
                      bits == cases[i].bits,
                  "case %zu", i);
    }
    cr_assert(isinf(tv_element_value(TV_E5M2, 0x7C)) && isnan(tv_element_value(TV_E4M3, 0x7F)) &&
              isnan(tv_element_value(TV_UE8M0, 0xFF)) && isnan(tv_element_value(TV_F16, 0x7C01)));
}

Test(element, every_number_encodes_to_its_bits_and_nothing_else_encodes)
{
    for (tv_element_type type = TV_UNTYPED + 1; type < TV_ELEMENT_TYPES; type++) {
        int width = type == TV_UE4M3 ? 7 : tv_element_bits(type);
        for (uint64_t bits = 0, again; width <= 16 && bits < UINT64_C(1) << width; bits++) {
            double value = tv_element_value(type, bits);
            bool encodes = tv_element_encode(type, value, &again);
            if (encodes != (bool)isfinite(value) || (encodes && again != bits) ||
                (value != 0 && tv_element_encode(type, value * (1 + 0x1p-20), &again)))
                cr_assert_fail("%s %#" PRIx64, tv_element_name(type), bits);
        }
    }
    uint64_t bits;
    cr_assert(!tv_element_encode(TV_E4M3, 480, &bits) && !tv_element_encode(TV_E2M1, 8, &bits) &&
              !tv_element_encode(TV_U8, -1, &bits) && !tv_element_encode(TV_S4, 8, &bits) &&
              !tv_element_encode(TV_UE8M0, 0, &bits) && !tv_element_encode(TV_F16, 1e300, &bits) &&
              !tv_element_encode(TV_S32, 1e300, &bits) &&
              !tv_element_encode(TV_F32, 1e-300, &bits));
}
