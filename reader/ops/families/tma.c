/* TMA and bulk copies, whose bodies give no instruction. */
#include "reader/ops/op_readers.h"

const tv_op_reader tv_tma_reader = {
    .unprobed_opcodes = (const char *const[]){"cp.async.bulk", "cp.reduce.async", NULL},
    .why_unprobed = "a TMA or bulk copy takes a descriptor or a barrier, not operands to probe",
};
