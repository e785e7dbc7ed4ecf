/* xe_copy: one Xe 2D block on a surface, as a plan. It is here, and not beside the other schemes,
 * because its addresses come from the model. */
#ifndef TV_SIM_PLANS_XE_COPY_H
#define TV_SIM_PLANS_XE_COPY_H

#include "algebra/notation/function.h"

extern const tv_function tv_xe_copy_functions[];

#endif
