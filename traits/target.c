#include "traits/target.h"

#include "base/arithmetic.h"

static const char *const nvidia_matrix_ops[] = {
    "SM75_U32x4_LDSM_N",
    "SM75_U16x8_LDSM_T",
    "SM90_U32x4_STSM_N",
    "SM90_U16x8_STSM_T",
    "SM75_U32x2_LDSM_N",
    "SM75_U16x4_LDSM_T",
    "SM90_U32x2_STSM_N",
    "SM90_U16x4_STSM_T",
    "SM75_U32x1_LDSM_N",
    "SM75_U16x2_LDSM_T",
    "SM90_U32x1_STSM_N",
    "SM90_U16x2_STSM_T",
    NULL,
};

const tv_target tv_nvidia = {
    .name = "nvidia",
    .lanes = TV_WARP,
    .runs_ptx = true,
    .banks = 32,
    .bank_bytes = 4,
    .sector_bytes = 32,
    .shared_bytes = 227 << 10,
    .vector_op = "UniversalCopy",
    .collective_ops = nvidia_matrix_ops,
};

const tv_target tv_intel = {.name = "intel", .lanes = 16};

const tv_target *tv_target_with_lanes(tv_ctx *cx, int64_t lanes)
{
    return TV_MAKE(cx, tv_target, .lanes = (int)tv_min(lanes, INT32_MAX));
}

const tv_target *tv_target_for_threads(tv_ctx *cx, int64_t threads)
{
    return threads == 1 || threads == tv_nvidia.lanes ? &tv_nvidia
                                                      : tv_target_with_lanes(cx, threads);
}
