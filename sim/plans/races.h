/* Threads that store different elements of one byte can undo each other's stores. */
#ifndef TV_SIM_PLANS_RACES_H
#define TV_SIM_PLANS_RACES_H

#include "sim/plans/slots.h"

typedef struct {
    int64_t first_slot, slot; /* of two threads; TV_NONE if there is no race */
    int64_t byte;
} tv_race;

/* The first race among the stores of `plan->dst`. */
tv_race tv_find_race(tv_ctx *cx, const tv_plan *plan);

#endif
