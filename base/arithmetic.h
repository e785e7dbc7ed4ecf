/* Arithmetic on machine words, for counts that are known to be small. Others are tv_ints. */
#ifndef TV_BASE_ARITHMETIC_H
#define TV_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int64_t tv_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tv_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For n >= 0 and unit > 0. */
static inline int64_t tv_ceil_div(int64_t n, int64_t unit)
{
    return (n + unit - 1) / unit;
}

static inline int64_t tv_round_up(int64_t n, int64_t unit)
{
    return tv_ceil_div(n, unit) * unit;
}

static inline bool tv_is_power_of_two(int64_t n)
{
    return n > 0 && !(n & (n - 1));
}

/* Fibonacci hashing, for a table of 2^bits entries. */
static inline size_t tv_hash_word(int64_t word, int bits)
{
    return (size_t)((uint64_t)word * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

/* For qsort and bsearch. */
static inline int tv_compare_int64(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

#endif
