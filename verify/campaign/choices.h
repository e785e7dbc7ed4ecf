/* Random choices that are recorded as they are made, so that they can be replayed with some of them
 * lowered. If a generator makes the lower choice the simpler one, its results shrink with no
 * further code, and a shrunk result is as valid as any other that it generates. */
#ifndef TV_VERIFY_CAMPAIGN_CHOICES_H
#define TV_VERIFY_CAMPAIGN_CHOICES_H

#include "base/context.h"
#include "base/random.h"

#define TV_MAX_CHOICES 96 /* any further choice gives its lowest value */

typedef struct {
    tv_random random;
    bool replay; /* choices are read from `values`, and clamped to their range */
    size_t used;
    uint32_t values[TV_MAX_CHOICES]; /* each as an offset from the lowest value of its range */
} tv_choices;

/* From `low` to `high`, both included. */
static inline int64_t tv_choose(tv_choices *choices, int64_t low, int64_t high)
{
    if (choices->used == TV_MAX_CHOICES)
        return low;
    uint32_t *value = &choices->values[choices->used++];
    if (high <= low)
        *value = 0;
    else if (!choices->replay)
        *value = (uint32_t)tv_random_in(&choices->random, 0, high - low);
    else if (*value > high - low)
        *value = (uint32_t)(high - low);
    return low + *value;
}

/* Shrinks to false. */
static inline bool tv_choose_one_in(tv_choices *choices, int64_t n)
{
    return tv_choose(choices, 1, n) == n;
}

/* Shrinks to the first item. */
#define TV_CHOOSE_FROM(choices, array) \
    ((array)[tv_choose(choices, 0, (int64_t)TV_COUNT(array) - 1)])

#endif
