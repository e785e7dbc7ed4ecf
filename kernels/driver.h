/* The CUDA driver, for tasks inside a GPU's worker (kernels/gpu.h).
 *
 * A call that fails records the driver's message in `cx`, and none does anything once `cx` has
 * failed, so a task needs no checks between them. These functions name no CUDA type, so tasks also
 * compile without a toolkit. In such a build, tv_device_open always fails. */
#ifndef TV_KERNELS_DRIVER_H
#define TV_KERNELS_DRIVER_H

#include "kernels/gpu.h"
#include "traits/tma/tma.h"

#define TV_DEVICE_BUFFERS 8

typedef struct {
    char name[256], driver[96];
    int arch;
} tv_card;

typedef uint64_t tv_device_address;
typedef struct tv_kernel tv_kernel;

typedef struct {
    unsigned blocks, threads, shared_bytes;
} tv_launch_config;

/* The device lasts as long as the process. On failure `cx` holds a message for the user. */
tv_device *tv_device_open(tv_ctx *cx, int ordinal, tv_card *card);

/* The fat binary of kernels/device/NAME.cu; empty in a build without a toolkit. */
tv_bytes tv_device_image(const char *name);

/* A kernel of a cubin, a fat binary or PTX. An image is loaded once for each worker. */
tv_kernel *tv_device_kernel(tv_ctx *cx, tv_device *device, tv_bytes image, const char *name);

/* One of TV_DEVICE_BUFFERS buffers that are kept between tasks. Growing it discards its contents.
 */
tv_device_address tv_device_buffer(tv_ctx *cx, tv_device *device, size_t which, size_t bytes);

void tv_device_upload(tv_ctx *cx, tv_device *device, tv_device_address to, tv_bytes bytes);
void tv_device_download(tv_ctx *cx, tv_device *device, void *to, tv_device_address from,
                        size_t length);

/* The buffer `which`, with `bytes` uploaded to it. */
static inline tv_device_address tv_device_buffer_with(tv_ctx *cx, tv_device *device, size_t which,
                                                      tv_bytes bytes)
{
    tv_device_address buffer = tv_device_buffer(cx, device, which, bytes.length);
    if (bytes.length)
        tv_device_upload(cx, device, buffer, bytes);
    return buffer;
}

/* Appends bytes of the card's memory to the task's reply. */
static inline void tv_device_reply(const tv_worker_request *request, tv_device *device,
                                   tv_device_address from, size_t length)
{
    char *bytes = tv_alloc_raw(request->cx, length);
    tv_device_download(request->cx, device, bytes, from, length);
    if (!tv_failed(request->cx))
        tv_put_bytes(request->reply, bytes, length);
}

/* Writes the 128 bytes of a tensor map. False, with no error, if the driver rejects its values. */
bool tv_device_encode_tensor_map(tv_ctx *cx, tv_device *device, const tv_tma *copy,
                                 tv_device_address base, void *map);

/* Launches the kernel and waits for it. `arguments` holds a pointer to each kernel argument. */
void tv_device_launch(tv_ctx *cx, tv_device *device, tv_kernel *kernel, tv_launch_config config,
                      void **arguments);

#endif
