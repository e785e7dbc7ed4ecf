/* Swizzles as functions. */
#ifndef TV_ALGEBRA_SWIZZLE_H
#define TV_ALGEBRA_SWIZZLE_H

#include "algebra/layout.h"

#define TV_MAX_SWIZZLE_BITS 62 /* of bits + base + |shift| */

/* The lowest bit of the field that a swizzle reads, and of the field that it changes. */
static inline int tv_swizzle_source(tv_swizzle s)
{
    return s.shift >= 0 ? s.base + s.shift : s.base;
}

static inline int tv_swizzle_target(tv_swizzle s)
{
    return s.shift >= 0 ? s.base : s.base - s.shift;
}

/* A swizzle permutes each aligned block of this many integers in the same way. */
static inline int64_t tv_swizzle_period(tv_swizzle s)
{
    return (int64_t)1 << (s.bits + s.base + (s.shift < 0 ? -s.shift : s.shift));
}

/* Fails the context, naming the condition, unless CuTe accepts these three numbers. */
bool tv_swizzle_check(tv_ctx *cx, tv_swizzle swizzle);

tv_int tv_swizzle_apply(tv_ctx *cx, tv_swizzle swizzle, tv_int x);

/* The same on words, for a swizzle that has passed the check. */
static inline int64_t tv_swizzle_word(tv_swizzle s, int64_t x)
{
    int64_t mask = (((int64_t)1 << s.bits) - 1) << s.base;
    return s.shift >= 0 ? x ^ (x >> s.shift & mask) : x ^ (x & mask) << -s.shift;
}

/* CuTe's composition(Swizzle, Layout), and composition(Layout, Swizzle). */
const tv_layout *tv_swizzle_layout(tv_ctx *cx, tv_swizzle swizzle, const tv_layout *a);
const tv_layout *tv_layout_swizzle(tv_ctx *cx, const tv_layout *a, tv_swizzle swizzle);

#endif
