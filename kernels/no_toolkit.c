/* kernels/driver.h for a build without a CUDA Toolkit: every call fails, and says why. */
#include "kernels/driver.h"

#ifndef TV_HAVE_CUDA

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static void *fail_without_cuda(tv_ctx *cx)
{
    return tv_fail(cx, "this tvcheck was built without CUDA; build it again where CMake finds a "
                       "CUDA Toolkit, with -DTVCHECK_CUDA=ON");
}

tv_device *tv_device_open(tv_ctx *cx, int ordinal, tv_card *card)
{
    return fail_without_cuda(cx);
}

tv_bytes tv_device_image(const char *name)
{
    return (tv_bytes){"", 0};
}

tv_kernel *tv_device_kernel(tv_ctx *cx, tv_device *device, tv_bytes image, const char *name)
{
    return fail_without_cuda(cx);
}

tv_device_address tv_device_buffer(tv_ctx *cx, tv_device *device, size_t which, size_t bytes)
{
    fail_without_cuda(cx);
    return 0;
}

void tv_device_upload(tv_ctx *cx, tv_device *device, tv_device_address to, tv_bytes bytes)
{
    fail_without_cuda(cx);
}

void tv_device_download(tv_ctx *cx, tv_device *device, void *to, tv_device_address from,
                        size_t length)
{
    fail_without_cuda(cx);
}

bool tv_device_encode_tensor_map(tv_ctx *cx, tv_device *device, const tv_tma *copy,
                                 tv_device_address base, void *map)
{
    return fail_without_cuda(cx) != NULL;
}

void tv_device_launch(tv_ctx *cx, tv_device *device, tv_kernel *kernel, tv_launch_config config,
                      void **arguments)
{
    fail_without_cuda(cx);
}

// NOLINTEND(misc-unused-parameters)
#endif
