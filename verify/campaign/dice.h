/* Random choices that are written down as they are made, so that they can be made again with some
 * of them lowered. If a draw makes the lower choice the simpler one, that is all it takes for its
 * results to shrink, and whatever they shrink to is as valid as any other draw. */
#ifndef TV_VERIFY_CAMPAIGN_DICE_H
#define TV_VERIFY_CAMPAIGN_DICE_H

#include "base/context.h"
#include "base/random.h"

#define TV_MAX_ROLLS 96 /* later ones give their least value */

typedef struct {
    tv_random random;
    bool loaded; /* the rolls come from `rolls`, cut down to fit */
    size_t used;
    uint32_t rolls[TV_MAX_ROLLS]; /* each above its least value */
} tv_dice;

/* From `low` to `high`, both included. */
static inline int64_t tv_roll(tv_dice *dice, int64_t low, int64_t high)
{
    if (dice->used == TV_MAX_ROLLS)
        return low;
    uint32_t *roll = &dice->rolls[dice->used++];
    if (high <= low)
        *roll = 0;
    else if (!dice->loaded)
        *roll = (uint32_t)tv_random_in(&dice->random, 0, high - low);
    else if (*roll > high - low)
        *roll = (uint32_t)(high - low);
    return low + *roll;
}

/* Shrinks to false. */
static inline bool tv_roll_one_in(tv_dice *dice, int64_t n)
{
    return tv_roll(dice, 1, n) == n;
}

/* Shrinks to the first item. */
#define TV_ROLL_OF(dice, array) ((array)[tv_roll(dice, 0, (int64_t)TV_COUNT(array) - 1)])

#endif
