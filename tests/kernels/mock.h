#ifndef TV_TESTS_KERNELS_MOCK_H
#define TV_TESTS_KERNELS_MOCK_H

#include "tests/support/support.h"

#include <unistd.h>

/* Runs tvcheck on the driver of mock/driver.c, which describes the modes. */
static inline tv_test_run on_mock(const char *mode, const char *arguments)
{
    if (access(tv_test_build_path("tests/mock/libcuda.so.1"), R_OK) != 0)
        cr_skip_test("built without a CUDA Toolkit");
    /* Only tests of the default mode launch the kernel that hangs, so only it has a short timeout.
     */
    return tv_test_shell("MOCK_CUDA=%s TVCHECK_GPU_TIMEOUT=%d LD_LIBRARY_PATH='%s' tvcheck %s",
                         mode, *mode ? 60 : 1, tv_test_build_path("tests/mock"), arguments);
}

/* A `mode` of NULL is the real driver. */
static inline tv_test_run run_on(const char *mode, const char *arguments)
{
    if (mode)
        return on_mock(mode, arguments);
    tv_test_needs_gpu();
    return tv_test_shell("tvcheck %s", arguments);
}

static inline tv_test_run sim(const char *mode, const char *plan)
{
    return run_on(mode, tv_format(tv_test_ctx(), "sim --gpu '%s'", plan));
}

#endif
