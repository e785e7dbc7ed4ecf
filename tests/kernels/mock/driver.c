/* A libcuda.so.1 for testing the runner where there is no GPU. Its card is an sm_75 on which plain
 * copies work, ldmatrix.x1 faults, ldmatrix.x2 crashes and ldmatrix.x4 hangs. MOCK_CUDA may be
 * "none" for a machine with no card, "old" for an old driver, or "kepler" for an old card.
 * Jobs run on the CPU, as in kernels.h. With "hopper" the card is an sm_90; with "no-zfill" it is
 * an sm_90 whose zero fills write nothing; and with "faulting" every launch of jobs faults. Any
 * other value, such as "turing", gives the sm_75. */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "tests/kernels/mock/kernels.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)

static CUresult sticky; /* as on a card, a fault fails every later call */

static bool mode_is(const char *what)
{
    const char *mode = getenv("MOCK_CUDA");
    return mode && strcmp(mode, what) == 0;
}

CUresult cuInit(unsigned flags)
{
    return mode_is("none") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name =
        error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_MISALIGNED_ADDRESS";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **description)
{
    *description = error == CUDA_ERROR_NO_DEVICE ? "no device" : "misaligned address";
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = mode_is("old") ? 11040 : CUDA_VERSION;
    return sticky;
}
CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return sticky;
}
CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return sticky;
}
CUresult cuDeviceGetName(char *name, int capacity, CUdevice device)
{
    snprintf(name, (size_t)capacity, "Mock");
    return sticky;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    int arch = mode_is("hopper") || mode_is("no-zfill") ? 90 : mode_is("kepler") ? 35 : 75;
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? arch % 10 : arch / 10;
    return sticky;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    return sticky;
}
CUresult cuCtxSetCurrent(CUcontext context)
{
    return sticky;
}
CUresult cuStreamSynchronize(CUstream stream)
{
    return sticky;
}
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    *module = (CUmodule)image;
    return sticky;
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)name;
    return sticky;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    return sticky;
}
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    *address = (CUdeviceptr)malloc(bytes);
    return sticky;
}
CUresult cuMemFree(CUdeviceptr address)
{
    free((void *)address);
    return sticky;
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
    memcpy((void *)to, from, bytes);
    return sticky;
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
    memcpy(to, (void *)from, bytes);
    return sticky;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra)
{
    const char *name = (const char *)function;
    if (strcmp(name, "run_tma_jobs") == 0) {
        mock_run_tma_jobs(arguments, blocks, getenv("MOCK_TMA"));
        return CUDA_SUCCESS;
    }
    if (strcmp(name, "run_chain_jobs") == 0) {
        mock_run_chain_jobs(arguments, blocks, shared, getenv("MOCK_CHAINS"));
        return CUDA_SUCCESS;
    }
    if (strcmp(name, "run_jobs") == 0) {
        if (mode_is("faulting"))
            sticky = CUDA_ERROR_MISALIGNED_ADDRESS;
        mock_run_jobs(arguments, blocks, shared, mode_is("no-zfill"));
        return CUDA_SUCCESS;
    }
    const char *in = (char *)*(CUdeviceptr *)arguments[0];
    char *out = (char *)*(CUdeviceptr *)arguments[1];
    if (strstr(name, "ldmatrix_x1"))
        sticky = CUDA_ERROR_MISALIGNED_ADDRESS;
    if (strstr(name, "ldmatrix_x2"))
        raise(SIGKILL);
    while (strstr(name, "ldmatrix_x4"))
        pause();
    for (size_t cell = 0; strstr(name, "copy_b32") && cell < (size_t)blocks * threads; cell++)
        memcpy(out + 32 * cell, in + 32 * cell, 4);
    return CUDA_SUCCESS;
}

/* Only TMA's kernel is launched in clusters. */
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments,
                          void **extra)
{
    mock_run_tma_jobs(arguments, config->gridDimX / config->attrs->value.clusterDim.x,
                      getenv("MOCK_TMA"));
    return CUDA_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
