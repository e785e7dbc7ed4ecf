/* Random choices that are written down as they are made, so that they can be made again with some
 * of them lowered. If a draw makes the lower choice the simpler one, that is all it takes for its
 * results to shrink, and whatever they shrink to is as valid as any other draw. */
#ifndef TV_VERIFY_CAMPAIGN_CHOICES_H
#define TV_VERIFY_CAMPAIGN_CHOICES_H

#include "base/context.h"
#include "base/random.h"

#define TV_MAX_CHOICES 96 /* later ones give their least value */

typedef struct {
    tv_random random;
    bool loaded; /* the rolls come from `rolls`, cut down to fit */
    size_t used;
    uint32_t rolls[TV_MAX_CHOICES]; /* each above its least value */
} tv_choices;

/* From `low` to `high`, both included. */
static inline int64_t tv_choose(tv_choices *choices, int64_t low, int64_t high)
{
    if (choices->used == TV_MAX_CHOICES)
        return low;
    uint32_t *roll = &choices->rolls[choices->used++];
    if (high <= low)
        *roll = 0;
    else if (!choices->loaded)
        *roll = (uint32_t)tv_random_in(&choices->random, 0, high - low);
    else if (*roll > high - low)
        *roll = (uint32_t)(high - low);
    return low + *roll;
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
