/* Seeded random numbers (SplitMix64): the same sequence on every machine. */
#ifndef TV_BASE_RANDOM_H
#define TV_BASE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* the seed, at first */
} tv_random;

static inline uint64_t tv_random_word(tv_random *r)
{
    uint64_t z = r->state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

/* From `low` to `high`, both included. */
static inline int64_t tv_random_in(tv_random *r, int64_t low, int64_t high)
{
    return low + (int64_t)(tv_random_word(r) % (uint64_t)(high - low + 1));
}

static inline bool tv_random_one_in(tv_random *r, int64_t n)
{
    return tv_random_in(r, 1, n) == 1;
}

#define TV_RANDOM_OF(r, array) ((array)[tv_random_word(r) % (sizeof(array) / sizeof((array)[0]))])

#endif
