#include "traits/families/families.h"

extern const tv_family tv_access_family, tv_cp_async_family, tv_matrix_family, tv_tcgen05_family,
    tv_tma_family, tv_xe_family;

const tv_family *const tv_families[] = {
    &tv_access_family,
    &tv_cp_async_family,
    &tv_matrix_family,
    &tv_tcgen05_family,
    &tv_tma_family,
    &tv_xe_family,
    NULL,
};
