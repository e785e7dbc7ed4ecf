/* Layouts with basis strides, whose values are coordinates.
 *
 * Each leaf moves along one mode of the coordinate. So such a layout is one layout for each of
 * those modes, over the same indices, and what is known of integer layouts applies to each:
 *
 *     (4,2,8):(1@1,3@0,4@1)      mode 0: (4,2,8):(0,3,0)      mode 1: (4,2,8):(1,0,4)
 */
#ifndef TV_ALGEBRA_BASIS_H
#define TV_ALGEBRA_BASIS_H

#include "algebra/layout.h"

/* The number of modes in the values of `a`; 0 if they are integers. It fails if the strides cannot
 * be added, as 1 and 1@0 cannot. */
size_t tv_codomain_rank(tv_ctx *cx, const tv_layout *a);

/* Law: r(i) is this mode of the coordinate a(i), and r has the shape of `a`. */
const tv_layout *tv_project(tv_ctx *cx, const tv_layout *a, size_t mode);

/* Law: r(i) == a(i)@mode. */
const tv_layout *tv_along_mode(tv_ctx *cx, const tv_layout *a, size_t mode);

/* CuTe's basis_get: the mode of `a` that the path of a basis names. */
const tv_layout *tv_mode_at_basis(tv_ctx *cx, const tv_layout *a, tv_int basis);

/* CuTe's coshape: max - min + 1 of the values, in each of their modes. */
const tv_tuple *tv_coshape(tv_ctx *cx, const tv_layout *a);

/* A layout of static integers that repeats a value exactly where `a` does. It has the shape of `a`,
 * and is `a` if that has no basis stride. An unknown or a fraction fails, in the name of `user`. */
const tv_layout *tv_linearized(tv_ctx *cx, const tv_layout *a, const char *user);

#endif
