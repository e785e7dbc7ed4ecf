/* Floating-point arithmetic that never rounds. A result is given only if it is the same in every
 * order of addition and every rounding mode, with or without fusing and flushing to zero. */
#ifndef TV_SIM_PTX_EXACT_H
#define TV_SIM_PTX_EXACT_H

#include "sim/ptx/machine.h"

typedef struct {
    double value;
    double unit; /* a power of two of which it is a multiple; infinite for a zero */
    bool is_undefined;
    tv_ptx_origin origin; /* if it is undefined */
} tv_ptx_number;

/* The element of this type whose `width` bits start at bit `first` of a register. It is undefined
 * if it is subnormal, infinite or NaN, or if its padding is not 0. */
tv_ptx_number tv_ptx_number_in(const tv_ptx_machine *m, tv_ptx_value word, int first, int width,
                               tv_element_type type);

/* Its unit may be smaller than a double can tell, which the sum that it goes into finds. */
tv_ptx_number tv_ptx_product(tv_ptx_number a, tv_ptx_number b);

/* Every partial sum of the terms is a multiple of `total.unit`, and at most `magnitude`. */
typedef struct {
    tv_ptx_number total;
    double magnitude;
} tv_ptx_sum;

tv_ptx_sum tv_ptx_sum_of(tv_ptx_number first);
void tv_ptx_add_term(tv_ptx_sum *sum, tv_ptx_number term);

/* The sum as an element of `type`. It is undefined unless `accumulator` holds every partial sum. */
tv_ptx_value tv_ptx_exact_result(const tv_ptx_machine *m, tv_ptx_sum sum,
                                 tv_element_type accumulator, tv_element_type type);

/* Puts an element of `width` bits into a register's value, at bit `first`. */
void tv_ptx_insert(tv_ptx_value *word, tv_ptx_value element, int first, int width);

/* Stops the run of a kernel that may only move its data, and says whether it did. */
bool tv_ptx_stop_if_only_moves(tv_ptx_machine *m);

#endif
