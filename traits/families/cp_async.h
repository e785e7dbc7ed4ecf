/* cp.async, by which one thread copies from global to shared memory. PTX gives its size as an
 * operand. Here that is a suffix, "cp.async.cg.shared.global.b128", which ".zfill" may follow. */
#ifndef TV_TRAITS_FAMILIES_CP_ASYNC_H
#define TV_TRAITS_FAMILIES_CP_ASYNC_H

#include "traits/instruction.h"

typedef struct {
    int bits;
    int bypass_l1; /* .cg, and not .ca */
    int zero_fill;
} tv_cp_async;

extern const tv_family tv_cp_async_family;

#endif
