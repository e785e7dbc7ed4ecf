/* The instruction families. Each has its row in this folder, its model in sim/models, and its
 * kernel in kernels. */
#ifndef TV_TRAITS_FAMILIES_FAMILIES_H
#define TV_TRAITS_FAMILIES_FAMILIES_H

#include "traits/instruction.h"

/* It ends with NULL. */
extern const tv_family *const tv_families[];

#endif
