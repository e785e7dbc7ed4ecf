/* The CUDA driver, for tasks inside a GPU's worker (kernels/gpu.h).
 *
 * A call that fails records the driver's message in `cx`, and none does anything once `cx` has
 * failed, so a task needs no checks between them. These functions name no CUDA type: tasks compile
 * without a toolkit too, where no device ever opens. */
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

/* It lasts as long as the process. On failure `cx` says why, in words for the user. */
tv_device *tv_device_open(tv_ctx *cx, int ordinal, tv_card *card);

/* What the build made of kernels/device/NAME.cu; empty if there was no toolkit. */
tv_bytes tv_device_image(const char *name);

/* A kernel of a cubin, a fat binary or PTX. An image is loaded once for each worker. */
tv_kernel *tv_device_kernel(tv_ctx *cx, tv_device *device, tv_bytes image, const char *name);

/* One of TV_DEVICE_BUFFERS buffers that stay between tasks. Growing it loses what it held. */
tv_device_address tv_device_buffer(tv_ctx *cx, tv_device *device, size_t which, size_t bytes);

void tv_device_upload(tv_ctx *cx, tv_device *device, tv_device_address to, tv_bytes bytes);
void tv_device_download(tv_ctx *cx, tv_device *device, void *to, tv_device_address from,
                        size_t length);

/* A buffer that holds these bytes. */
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

/* Writes the 128 bytes of a tensor map. False, with no error, if the driver refuses its values. */
bool tv_device_encode_tensor_map(tv_ctx *cx, tv_device *device, const tv_tma *copy,
                                 tv_device_address base, void *map);

/* Launches, and waits for the end. `arguments` points to each of the kernel's arguments. */
void tv_device_launch(tv_ctx *cx, tv_device *device, tv_kernel *kernel, tv_launch_config grid,
                      void **arguments);

#endif
