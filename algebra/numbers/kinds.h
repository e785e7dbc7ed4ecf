/* The arithmetic of each kind of number, among which tv_int_apply chooses. */
#ifndef TV_ALGEBRA_NUMBERS_KINDS_H
#define TV_ALGEBRA_NUMBERS_KINDS_H

#include "algebra/integer.h"

/* On known integers. The result is static, whatever they are. */
tv_int tv_exact_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b);
int tv_exact_cmp(tv_int a, tv_int b);
void tv_put_exact(tv_text *out, tv_int a);

/* On integers of which one at least is a run-time value or unknown. */
tv_int tv_dynamic_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b);

/* On numbers of which one at least is a basis, a fraction or a coordinate. */
tv_int tv_basis_apply(tv_ctx *cx, tv_int_op op, tv_int a, tv_int b);

/* The number of `parts` in a fraction, a basis or a coordinate; 0 for an integer. */
size_t tv_int_part_count(tv_int a);

/* A fraction, a basis or a coordinate, with `map` of each of its parts in that part's place. */
tv_int tv_map_parts(tv_ctx *cx, tv_int a, tv_int (*map)(tv_ctx *, tv_int));

#endif
