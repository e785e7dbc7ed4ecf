#include "sim/ptx/exact.h"

#include <math.h>

static double magnitude_of(double x)
{
    return x < 0 ? -x : x;
}

/* 1 for an integer, which is its least magnitude too. */
static double least_normal(tv_element_type type)
{
    const tv_element_info *e = tv_element_info_of(type);
    return e->exponent_bits ? ldexp(1, 1 + (e->mantissa_bits > 0) - (1 << (e->exponent_bits - 1)))
                            : 1;
}

static bool is_normal_or_zero(tv_element_type type, double x)
{
    return x == 0 || (isfinite(x) && magnitude_of(x) >= least_normal(type));
}

static double lowest_set_bit(double x)
{
    int power;
    uint64_t significand = (uint64_t)ldexp(frexp(magnitude_of(x), &power), 53);
    return ldexp(1, power - 53 + __builtin_ctzll(significand));
}

tv_ptx_number tv_ptx_number_in(const tv_ptx_machine *m, tv_ptx_value word, int first, int width,
                               tv_element_type type)
{
    uint64_t mask = tv_low_bits((uint64_t)width), bits = word.bits >> first & mask, written = 0;
    if (word.undefined >> first & mask)
        return (tv_ptx_number){.is_undefined = true, .origin = word.origin};
    if (!bits && type != TV_UE8M0)
        return (tv_ptx_number){0, INFINITY};
    int padding = type == TV_E2M1 && width == 8 ? 2 : 0; /* it lies in the middle of its byte */
    double value = tv_element_value(type, bits >> padding);
    if (!is_normal_or_zero(type, value) || !tv_element_encode(type, value, &written) ||
        written << padding != bits)
        return (tv_ptx_number){.is_undefined = true, .origin = tv_ptx_here(m, TV_PTX_INEXACT)};
    return (tv_ptx_number){value, value == 0 ? INFINITY : lowest_set_bit(value)};
}

tv_ptx_number tv_ptx_product(tv_ptx_number a, tv_ptx_number b)
{
    if (a.is_undefined || b.is_undefined)
        return a.is_undefined ? a : b;
    return (tv_ptx_number){a.value * b.value, a.unit * b.unit};
}

tv_ptx_sum tv_ptx_sum_of(tv_ptx_number first)
{
    return (tv_ptx_sum){first, magnitude_of(first.value)};
}

void tv_ptx_add_term(tv_ptx_sum *sum, tv_ptx_number term)
{
    if (term.is_undefined && !sum->total.is_undefined)
        sum->total = term;
    sum->total.value += term.value;
    sum->total.unit = term.unit < sum->total.unit ? term.unit : sum->total.unit;
    sum->magnitude += magnitude_of(term.value);
}

/* A format holds every multiple of a normal unit that has no more bits than its significand. */
static bool holds_partial_sums(tv_element_type accumulator, tv_ptx_sum sum)
{
    const tv_element_info *e = tv_element_info_of(accumulator);
    return sum.total.unit >= least_normal(accumulator) &&
           sum.magnitude < ldexp(sum.total.unit, e->mantissa_bits + 1) &&
           sum.magnitude < ldexp(1, 1 << (e->exponent_bits - 1));
}

tv_ptx_value tv_ptx_exact_result(const tv_ptx_machine *m, tv_ptx_sum sum,
                                 tv_element_type accumulator, tv_element_type type)
{
    if (sum.total.is_undefined)
        return (tv_ptx_value){0, UINT64_MAX, sum.total.origin};
    uint64_t bits;
    if (holds_partial_sums(accumulator, sum) && is_normal_or_zero(type, sum.total.value) &&
        tv_element_encode(type, sum.total.value, &bits))
        return (tv_ptx_value){bits};
    return (tv_ptx_value){0, UINT64_MAX, tv_ptx_here(m, TV_PTX_INEXACT)};
}

void tv_ptx_insert(tv_ptx_value *word, tv_ptx_value element, int first, int width)
{
    uint64_t mask = tv_low_bits((uint64_t)width);
    word->bits |= (element.bits & mask) << first;
    word->undefined |= (element.undefined & mask) << first;
    if (element.undefined & mask)
        word->origin = element.origin;
}

/* Arithmetic may keep every value that a probe tries, and still change a NaN or a negative zero. */
bool tv_ptx_stop_if_only_moves(tv_ptx_machine *m)
{
    if (m->launch->only_moves)
        tv_ptx_stop(m, TV_NO_FAULT, "computes with numbers, so the op may not be a pure move");
    return m->launch->only_moves;
}
