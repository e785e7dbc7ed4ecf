/* The tasks behind kernels/compiler.h. A reply is a series of length-prefixed pieces. */
#ifndef TV_KERNELS_NVRTC_H
#define TV_KERNELS_NVRTC_H

#include "kernels/worker.h"

/* Whether NVRTC's library is in one of the folders that are searched. This loads nothing, so it is
 * fast enough to call just for a hint. */
bool tv_nvrtc_is_installed(tv_ctx *cx);

/* Replies with the library's identity, then each of the toolkit's include folders. */
void tv_nvrtc_describe(const tv_worker_request *request);

/* Takes the number of options (a size_t), the source, the options, and the headers in pairs.
 * Replies with these pieces. */
enum { TV_NVRTC_COMPILED, TV_NVRTC_LOG, TV_NVRTC_PTX, TV_NVRTC_CUBIN, TV_NVRTC_PIECES };
void tv_nvrtc_compile(const tv_worker_request *request);

#endif
