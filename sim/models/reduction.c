/* From the PTX ISA's sections on red, atom and multimem. Element i of a vector, and the low half of
 * a packed type, lie at the lower address. So each element lands where a store would put it. */
#include "traits/families/reduction.h"

#include "sim/models/model.h"

const tv_model tv_reduction_model = {&tv_reduction_family, tv_placement_in_order};
const tv_model tv_multimem_model = {&tv_multimem_family, tv_placement_in_order};
