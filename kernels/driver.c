#include "kernels/driver.h"

#ifdef TV_HAVE_CUDA

#include "base/embedded.h"
#include "base/map.h"
#include "kernels/library.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#define DRIVER_FUNCTIONS(X)     \
    X(cuInit)                   \
    X(cuGetErrorName)           \
    X(cuGetErrorString)         \
    X(cuDriverGetVersion)       \
    X(cuDeviceGetCount)         \
    X(cuDeviceGet)              \
    X(cuDeviceGetName)          \
    X(cuDeviceGetAttribute)     \
    X(cuDevicePrimaryCtxRetain) \
    X(cuCtxSetCurrent)          \
    X(cuStreamSynchronize)      \
    X(cuModuleLoadData)         \
    X(cuModuleGetFunction)      \
    X(cuFuncSetAttribute)       \
    X(cuLaunchKernel)           \
    X(cuMemAlloc)               \
    X(cuMemFree)                \
    X(cuMemcpyHtoD)             \
    X(cuMemcpyDtoH)

#define SHARED_BYTES_WITHOUT_OPT_IN (48U << 10)

struct tv_device {
    DRIVER_FUNCTIONS(TV_DECLARE_FUNCTION)
    TV_DECLARE_FUNCTION(cuTensorMapEncodeTiled) /* NULL in a driver that is too old to be used */
    tv_ctx *cx;                                 /* owns this struct and `modules` */
    tv_map modules;                             /* keyed by the bytes of the image */
    struct {
        CUdeviceptr address;
        size_t bytes;
    } buffers[TV_DEVICE_BUFFERS];
};

extern const tv_embedded tv_kernel_images[];

#ifndef __has_feature
#define __has_feature(name) 0 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
/* The driver maps memory in ASan's shadow gap, and cannot start while that gap is protected. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "protect_shadow_gap=0";
}
#endif

static bool check(tv_ctx *cx, const tv_device *device, CUresult result, const char *what)
{
    const char *name = NULL, *description = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    if (device->cuGetErrorName(result, &name) == CUDA_SUCCESS &&
        device->cuGetErrorString(result, &description) == CUDA_SUCCESS)
        tv_fail(cx, "%s: %s (%s)", what, description, name);
    else
        tv_fail(cx, "%s: CUDA error %d", what, (int)result);
    return false;
}

/* False, without the call, if the context has failed. */
#define CALL(what, function, ...) \
    (!tv_failed(cx) && check(cx, device, device->function(__VA_ARGS__), what))

static tv_device *load_driver(tv_ctx *cx)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return tv_fail(cx, "no NVIDIA driver is installed (%s)", dlerror());
    tv_ctx *device_cx = tv_ctx_new();
    tv_device *table = device_cx ? TV_MAKE(device_cx, tv_device, .cx = device_cx) : NULL;
    if (!table)
        return tv_exceed(cx, "out of memory");
    DRIVER_FUNCTIONS(TV_LOAD_FUNCTION)
    table->cuTensorMapEncodeTiled =
        (__typeof__(cuTensorMapEncodeTiled) *)dlsym(library, "cuTensorMapEncodeTiled");
    return tv_failed(cx) ? NULL : table;
}

/* The driver API tells only the CUDA version; the release is in the name of the library's file. */
static void name_driver(tv_ctx *cx, int version, tv_card *card)
{
    const char *release = NULL;
    char line[1024];
    FILE *maps = fopen("/proc/self/maps", "re");
    while (maps && !release && fgets(line, sizeof line, maps))
        release = strstr(line, "/libcuda.so.");
    if (maps)
        fclose(maps);
    release = release ? release + strlen("/libcuda.so.") : "";
    int length = (int)strspn(release, "0123456789.");
    const char *cuda = tv_format(cx, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    snprintf(card->driver, sizeof card->driver, "%s",
             length > 3 ? tv_format(cx, "%.*s (%s)", length, release, cuda) : cuda);
}

tv_device *tv_device_open(tv_ctx *cx, int ordinal, tv_card *card)
{
    static const char what[] = "the NVIDIA driver did not start";
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0); /* one queue is enough, and starts sooner */
    tv_device *device = load_driver(cx);
    int version = 0, count = 0, major = 0, minor = 0;
    if (!device || !CALL(what, cuInit, 0) || !CALL(what, cuDriverGetVersion, &version) ||
        !CALL(what, cuDeviceGetCount, &count))
        return NULL;
    name_driver(cx, version, card);
    if (version / 1000 < CUDA_VERSION / 1000)
        return tv_fail(cx,
                       "the driver, %s, is too old for this tvcheck, which was built with CUDA %d",
                       card->driver, CUDA_VERSION / 1000);
    if (ordinal < 0 || ordinal >= count)
        return tv_fail(cx, "there is no GPU %d: the driver sees %d", ordinal, count);

    CUdevice handle = 0;
    CUcontext context = NULL;
    bool open = CALL(what, cuDeviceGet, &handle, ordinal) &&
                CALL(what, cuDeviceGetName, card->name, sizeof card->name - 1, handle) &&
                CALL(what, cuDeviceGetAttribute, &major,
                     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle) &&
                CALL(what, cuDeviceGetAttribute, &minor,
                     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle) &&
                CALL("the GPU cannot be used", cuDevicePrimaryCtxRetain, &context, handle) &&
                CALL("the GPU cannot be used", cuCtxSetCurrent, context);
    card->arch = 10 * major + minor;
    if (open && card->arch < TV_OLDEST_ARCH)
        return tv_fail(cx, "%s is an sm_%d, and CUDA %d, which built this tvcheck, starts at sm_%d",
                       card->name, card->arch, CUDA_VERSION / 1000, TV_OLDEST_ARCH);
    return open ? device : NULL;
}

tv_bytes tv_device_image(const char *name)
{
    for (const tv_embedded *file = tv_kernel_images; file->name; file++)
        if (tv_starts_with(file->name, name) && tv_equal(file->name + strlen(name), ".fatbin"))
            return (tv_bytes){file->bytes, file->length};
    return (tv_bytes){"", 0};
}

tv_kernel *tv_device_kernel(tv_ctx *cx, tv_device *device, tv_bytes image, const char *name)
{
    CUmodule module = tv_map_get(&device->modules, image.at, image.length);
    if (!module) {
        /* The driver loads lazily, so the image must outlive this call. */
        const char *kept = tv_substring(device->cx, image.at, image.length);
        if (!CALL("the kernels cannot be loaded on this card", cuModuleLoadData, &module, kept))
            return NULL;
        tv_map_put(device->cx, &device->modules, kept, image.length, module);
    }
    CUfunction function = NULL;
    const char *what = tv_format(cx, "the kernel %s cannot be loaded", name);
    return CALL(what, cuModuleGetFunction, &function, module, name) ? (tv_kernel *)function : NULL;
}

tv_device_address tv_device_buffer(tv_ctx *cx, tv_device *device, size_t which, size_t bytes)
{
    static const char what[] = "GPU memory could not be allocated";
    __typeof__(device->buffers[0]) *buffer = &device->buffers[which];
    if (bytes > buffer->bytes && (!buffer->bytes || CALL(what, cuMemFree, buffer->address)))
        buffer->bytes = CALL(what, cuMemAlloc, &buffer->address, bytes) ? bytes : 0;
    return buffer->address;
}

void tv_device_upload(tv_ctx *cx, tv_device *device, tv_device_address to, tv_bytes bytes)
{
    (void)CALL("a copy to the GPU failed", cuMemcpyHtoD, to, bytes.at, bytes.length);
}

void tv_device_download(tv_ctx *cx, tv_device *device, void *to, tv_device_address from,
                        size_t length)
{
    (void)CALL("a copy from the GPU failed", cuMemcpyDtoH, to, from, length);
}

/* A value that does not fit becomes UINT32_MAX, so that the driver still rejects it. */
static cuuint32_t saturate_u32(int64_t n)
{
    return n < 0 || n > UINT32_MAX ? UINT32_MAX : (cuuint32_t)n;
}

bool tv_device_encode_tensor_map(tv_ctx *cx, tv_device *device, const tv_tma *copy,
                                 tv_device_address base, void *map)
{
    if (!device->cuTensorMapEncodeTiled)
        tv_fail(cx, "the driver has no cuTensorMapEncodeTiled");
    if (!device->cuTensorMapEncodeTiled || tv_failed(cx))
        return false;
    cuuint64_t sizes[TV_TMA_MAX_PARSED_RANK] = {0}, strides[TV_TMA_MAX_PARSED_RANK] = {0};
    cuuint32_t box[TV_TMA_MAX_PARSED_RANK] = {0}, steps[TV_TMA_MAX_PARSED_RANK] = {0};
    for (int d = 0; d < copy->rank; d++) {
        sizes[d] = (cuuint64_t)copy->dimensions[d].size;
        strides[d] = (cuuint64_t)copy->dimensions[d].stride;
        box[d] = saturate_u32(copy->dimensions[d].box);
        steps[d] = saturate_u32(copy->dimensions[d].step);
    }
    _Alignas(128) CUtensorMap aligned = {0};
    CUresult result = device->cuTensorMapEncodeTiled(
        &aligned, (CUtensorMapDataType)copy->type, (cuuint32_t)copy->rank,
        (void *)base, // NOLINT(performance-no-int-to-ptr)
        sizes, strides + 1, box, steps, (CUtensorMapInterleave)copy->interleave,
        (CUtensorMapSwizzle)copy->swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        (CUtensorMapFloatOOBfill)copy->nan_fill);
    memcpy(map, &aligned, sizeof aligned);
    return result != CUDA_ERROR_INVALID_VALUE &&
           check(cx, device, result, "cuTensorMapEncodeTiled");
}

void tv_device_launch(tv_ctx *cx, tv_device *device, tv_kernel *kernel, tv_launch_config config,
                      void **arguments)
{
    static const char what[] = "the kernel could not be launched";
    CUfunction function = (CUfunction)kernel;
    if (config.shared_bytes > SHARED_BYTES_WITHOUT_OPT_IN)
        (void)CALL(what, cuFuncSetAttribute, function,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)config.shared_bytes);
    (void)CALL(what, cuLaunchKernel, function, config.blocks, 1, 1, config.threads, 1, 1,
               config.shared_bytes, NULL, arguments, NULL);
    (void)CALL("it faulted", cuStreamSynchronize, NULL);
}

#endif
