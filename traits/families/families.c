#include "traits/families/families.h"

extern const tv_family tv_access_family, tv_cp_async_family, tv_matrix_family, tv_tcgen05_family,
    tv_tcgen05_cp_family, tv_bulk_family, tv_reduction_family, tv_multimem_family, tv_tma_family,
    tv_xe_family, tv_mma_sync_family, tv_wgmma_family, tv_tcgen05_mma_family, tv_dot_family,
    tv_fma_family, tv_dpas_family;

const tv_family *const tv_families[] = {
    &tv_access_family,
    &tv_cp_async_family,
    &tv_matrix_family,
    &tv_tcgen05_family,
    &tv_tcgen05_cp_family,
    &tv_bulk_family,
    &tv_reduction_family,
    &tv_multimem_family,
    &tv_tma_family,
    &tv_xe_family,
    &tv_mma_sync_family,
    &tv_wgmma_family,
    &tv_tcgen05_mma_family,
    &tv_dot_family,
    &tv_fma_family,
    &tv_dpas_family,
    NULL,
};
