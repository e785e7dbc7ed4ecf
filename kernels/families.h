/* Which instructions the built-in kernels issue. A family with no row here has no kernel. */
#ifndef TV_KERNELS_FAMILIES_H
#define TV_KERNELS_FAMILIES_H

#include "traits/instruction.h"

/* Sets the TV_JOB_ code under which device/jobs.cu issues the instruction. False if it has none;
 * device/instructions.cu then has no probe for it either. */
bool tv_job_operation(tv_instruction instruction, uint32_t *operation);

#endif
