#include "verify/campaign/simt.h"
#include "verify/campaign/tma_kind.h"

const tv_copy_kind *const tv_copy_kinds[] = {&tv_tma_kind, &tv_simt_kind, NULL};
