/* A call that fails records the driver's message in `cx`, and none is made once `cx` has failed, so
 * a task needs no checks between them. */
#include "kernels/driver.h"

#include "base/embedded.h"

#ifdef TV_HAVE_CUDA

#include "base/map.h"
#include "kernels/gpu.h"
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
#define PORTABLE_CLUSTER 8 /* blocks; a larger cluster needs an opt-in too */
#define BUFFER_ALIGN 256   /* as cuMemAlloc promises */

/* Only the part of a tensor that its boxes touch is allocated. A TMA load faulted on an H200 when
 * its tensor's base lay before the buffer, so there is this much memory on either side. */
#define TENSOR_MARGIN ((size_t)8 << 20)

/* The state of a worker. It lasts as long as the process. */
typedef struct {
    DRIVER_FUNCTIONS(TV_DECLARE_FUNCTION)
    TV_DECLARE_FUNCTION(cuTensorMapEncodeTiled)  /* NULL in a driver that is too old to be used */
    TV_DECLARE_FUNCTION(cuLaunchKernelEx)        /* likewise */
    TV_DECLARE_FUNCTION(cuTensorMapEncodeIm2col) /* likewise */
    tv_ctx *cx;                                  /* owns this struct and `modules` */
    tv_map modules;                              /* keyed by the bytes of the image */
    CUmodule last_module;
    struct {
        CUdeviceptr address;
        size_t bytes;
    } buffers[TV_MAX_KERNEL_ARGUMENTS];
} tv_device;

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

/* --- Starting --- */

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
    table->cuLaunchKernelEx = (__typeof__(cuLaunchKernelEx) *)dlsym(library, "cuLaunchKernelEx");
    table->cuTensorMapEncodeIm2col =
        (__typeof__(cuTensorMapEncodeIm2col) *)dlsym(library, "cuTensorMapEncodeIm2col");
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

static tv_device *open_device(tv_ctx *cx, int ordinal, tv_card *card)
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

void tv_driver_start(const tv_worker_request *request)
{
    tv_card card = {0};
    *request->state = open_device(request->cx, *(const int *)request->parts[0].at, &card);
    tv_put_bytes(request->reply, (const char *)&card, sizeof card);
}

/* --- Kernels and their arguments --- */

/* An image is loaded once for each worker. */
static CUfunction load_kernel(tv_ctx *cx, tv_device *device, tv_bytes image, const char *name)
{
    CUmodule module =
        image.length ? tv_map_get(&device->modules, image.at, image.length) : device->last_module;
    if (!module) {
        /* The driver loads lazily, so the image must outlive this call. */
        const char *kept = tv_substring(device->cx, image.at, image.length);
        if (!CALL("the kernels cannot be loaded on this card", cuModuleLoadData, &module, kept))
            return NULL;
        tv_map_put(device->cx, &device->modules, kept, image.length, module);
    }
    device->last_module = module;
    CUfunction function = NULL;
    const char *what = tv_format(cx, "the kernel %s cannot be loaded", name);
    return CALL(what, cuModuleGetFunction, &function, module, name) ? function : NULL;
}

/* Buffers are kept between tasks. Growing one discards its contents. */
static CUdeviceptr buffer_of(tv_ctx *cx, tv_device *device, size_t which, size_t bytes)
{
    static const char what[] = "GPU memory could not be allocated";
    __typeof__(device->buffers[0]) *buffer = &device->buffers[which];
    if (bytes > buffer->bytes && (!buffer->bytes || CALL(what, cuMemFree, buffer->address)))
        buffer->bytes = CALL(what, cuMemAlloc, &buffer->address, bytes) ? bytes : 0;
    return bytes ? buffer->address : 0;
}

static void upload(tv_ctx *cx, tv_device *device, CUdeviceptr to, tv_bytes bytes)
{
    if (bytes.length)
        (void)CALL("a copy to the GPU failed", cuMemcpyHtoD, to, bytes.at, bytes.length);
}

/* A value that does not fit becomes UINT32_MAX, so that the driver still rejects it. */
static cuuint32_t saturate_u32(int64_t n)
{
    return n < 0 || n > UINT32_MAX ? UINT32_MAX : (cuuint32_t)n;
}

/* Appends a tensor map to `maps`. False, with no error, if the driver rejects its values. */
static bool encode(tv_ctx *cx, tv_device *device, const tv_tma *copy, bool im2col, CUdeviceptr base,
                   tv_text *maps)
{
    const char *name = im2col ? "cuTensorMapEncodeIm2col" : "cuTensorMapEncodeTiled";
    bool is_missing = im2col ? !device->cuTensorMapEncodeIm2col : !device->cuTensorMapEncodeTiled;
    if (is_missing)
        tv_fail(cx, "the driver has no %s", name);
    if (is_missing || tv_failed(cx))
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
    const int corners[TV_TMA_MAX_RANK] = {0}; /* the pixels are those of the whole tensor */
    void *address = (void *)base;             // NOLINT(performance-no-int-to-ptr)
    CUtensorMapDataType type = (CUtensorMapDataType)copy->type;
    CUtensorMapInterleave interleave = (CUtensorMapInterleave)copy->interleave;
    CUtensorMapSwizzle swizzle = (CUtensorMapSwizzle)copy->swizzle;
    CUtensorMapFloatOOBfill fill = (CUtensorMapFloatOOBfill)copy->nan_fill;
    CUresult result =
        im2col ? device->cuTensorMapEncodeIm2col(&aligned, type, (cuuint32_t)copy->rank, address,
                                                 sizes, strides + 1, corners, corners, box[0],
                                                 box[1], steps, interleave, swizzle,
                                                 CU_TENSOR_MAP_L2_PROMOTION_NONE, fill)
               : device->cuTensorMapEncodeTiled(&aligned, type, (cuuint32_t)copy->rank, address,
                                                sizes, strides + 1, box, steps, interleave, swizzle,
                                                CU_TENSOR_MAP_L2_PROMOTION_NONE, fill);
    tv_put_bytes(maps, (const char *)&aligned, sizeof aligned);
    return result != CUDA_ERROR_INVALID_VALUE && check(cx, device, result, name);
}

void tv_driver_encode(const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    tv_device *device = *request->state;
    const tv_tma *copies = request->parts[0].at;
    CUdeviceptr memory = buffer_of(cx, device, 0, BUFFER_ALIGN);
    tv_text unused = {.cx = cx};
    for (size_t i = 0; i < request->parts[0].length / sizeof *copies; i++) {
        CUdeviceptr base = memory + (uint64_t)copies[i].align % BUFFER_ALIGN;
        bool accepted = encode(cx, device, &copies[i], false, base, &unused);
        tv_put_bytes(request->reply, (const char *)&accepted, sizeof accepted);
    }
}

static void upload_maps(tv_ctx *cx, tv_device *device, CUdeviceptr to, const tv_tensor_map *maps,
                        size_t count, CUdeviceptr memory)
{
    tv_text encoded = {.cx = cx};
    for (size_t i = 0; i < count; i++)
        if (!encode(cx, device, &maps[i].copy, maps[i].im2col, memory + (uint64_t)maps[i].base,
                    &encoded))
            tv_fail(cx, "cuTensorMapEncode%s refuses the descriptor",
                    maps[i].im2col ? "Im2col" : "Tiled");
    upload(cx, device, to, (tv_bytes){encoded.data, encoded.length});
}

static void start_kernel(tv_ctx *cx, tv_device *device, CUfunction kernel, const tv_launch *launch,
                         void **arguments)
{
    static const char what[] = "the kernel could not be launched";
    if (launch->shared_bytes > SHARED_BYTES_WITHOUT_OPT_IN)
        (void)CALL(what, cuFuncSetAttribute, kernel,
                   CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)launch->shared_bytes);
    if (launch->cluster > PORTABLE_CLUSTER)
        (void)CALL(what, cuFuncSetAttribute, kernel,
                   CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                 .value.clusterDim = {launch->cluster, 1, 1}};
    CUlaunchConfig config = {
        launch->blocks, 1, 1, launch->threads, 1, 1, launch->shared_bytes, .attrs = &cluster,
        .numAttrs = 1};
    if (launch->cluster <= 1)
        (void)CALL(what, cuLaunchKernel, kernel, launch->blocks, 1, 1, launch->threads, 1, 1,
                   launch->shared_bytes, NULL, arguments, NULL);
    else if (device->cuLaunchKernelEx)
        (void)CALL(what, cuLaunchKernelEx, &config, kernel, arguments, NULL);
    else
        tv_fail(cx, "the driver has no cuLaunchKernelEx");
}

void tv_driver_launch(const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    tv_device *device = *request->state;
    const tv_bytes *parts = request->parts;
    const tv_launch *launch = parts[TV_PART_LAUNCH].at;
    CUfunction kernel = load_kernel(cx, device, parts[TV_PART_IMAGE], parts[TV_PART_KERNEL].at);
    CUdeviceptr buffers[TV_MAX_KERNEL_ARGUMENTS];
    void *arguments[TV_MAX_KERNEL_ARGUMENTS]; /* the driver reads as many as the kernel has */
    for (size_t i = 0; i < TV_MAX_KERNEL_ARGUMENTS; i++) {
        size_t margin = launch->maps.count && i == launch->maps.memory ? TENSOR_MARGIN : 0;
        buffers[i] = buffer_of(cx, device, i, launch->arguments[i].bytes + 2 * margin) + margin;
        arguments[i] = &buffers[i];
        if (launch->arguments[i].in)
            upload(cx, device, buffers[i],
                   (tv_bytes){launch->arguments[i].in, launch->arguments[i].bytes});
    }
    upload_maps(cx, device, buffers[launch->maps.into], parts[TV_PART_MAPS].at, launch->maps.count,
                buffers[launch->maps.memory]);

    start_kernel(cx, device, kernel, launch, arguments);
    (void)CALL("it faulted", cuStreamSynchronize, NULL);

    for (size_t i = 0; i < TV_MAX_KERNEL_ARGUMENTS; i++)
        if (launch->arguments[i].out && launch->arguments[i].bytes)
            (void)CALL("a copy from the GPU failed", cuMemcpyDtoH, launch->arguments[i].out,
                       buffers[i], launch->arguments[i].bytes);
}

#else

const tv_embedded tv_kernel_images[] = {{0}};

void tv_driver_start(const tv_worker_request *request)
{
    tv_fail(request->cx, "this tvcheck was built without CUDA; build it again where CMake finds a "
                         "CUDA Toolkit, with -DTVCHECK_CUDA=ON");
}

void tv_driver_launch(const tv_worker_request *request)
{
    tv_driver_start(request);
}

void tv_driver_encode(const tv_worker_request *request)
{
    tv_driver_start(request);
}

#endif
