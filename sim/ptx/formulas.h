/* What each integer instruction computes, from the PTX ISA. */
#ifndef TV_SIM_PTX_FORMULAS_H
#define TV_SIM_PTX_FORMULAS_H

#include "sim/ptx/kernel.h"

#define TV_PTX_INPUTS 4

/* Computes the `nth` destination in all lanes. Inputs may have bits above their type's, and so may
 * the result above its register's. */
typedef void tv_ptx_lanewise(tv_ptx_form form, int nth, const uint64_t *const in[TV_PTX_INPUTS],
                             uint64_t *restrict out);

typedef struct {
    const char *name, *types;
    const char *operands; /* as for tv_ptx_operands_are */
    tv_ptx_lanewise *compute;

    /* How the result depends on undefined bits, a letter for each input. `b`: a bit of the result
     * depends on at most one bit of it. `c`: on its own place and those below, as through a carry.
     * `*`: on any. */
    const char *dependence;

    const char *modes, *options; /* of each, one qualifier must be given; NULL for none */

    /* Whether the result is undefined for these inputs; may be NULL. */
    bool (*is_undefined)(tv_ptx_form form, const uint64_t in[TV_PTX_INPUTS]);

    bool compares; /* whether it compares its first two inputs: see scheduler.c */
} tv_ptx_formula;

/* Whether a comparison of this form with `b` asks only for the sign. */
bool tv_ptx_tests_sign(tv_ptx_form form, uint64_t b);

/* An opcode may have several rows. The last has a NULL name. */
extern const tv_ptx_formula tv_ptx_formulas[];

#endif
