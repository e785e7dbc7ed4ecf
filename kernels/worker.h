/* A child process that runs functions for its parent, each under a time limit.
 *
 * A kernel that faults leaves its CUDA context unusable, and a kernel or a compiler may never
 * return, so neither runs in the caller's process. The child is forked at the first call and serves
 * until a call fails; the next call then starts a fresh one. It is a copy of the parent as it
 * was at the fork, so a task must take from its request whatever may have changed since. */
#ifndef TV_KERNELS_WORKER_H
#define TV_KERNELS_WORKER_H

#include "base/text.h"

#include <sys/types.h>

/* Bytes that were received from the other process are aligned to 8, and followed by a NUL. */
typedef struct {
    const void *at;
    size_t length;
} tv_bytes;

#define TV_BYTES_OF(object) ((tv_bytes){&(object), sizeof(object)})

static inline tv_bytes tv_bytes_of_string(const char *string)
{
    return (tv_bytes){string, strlen(string)};
}

typedef struct {
    tv_ctx *cx;   /* for this call alone; failing it fails the call */
    void **state; /* NULL in a fresh child, and kept from one task to the next */
    const tv_bytes *parts;
    size_t part_count;
    tv_text *reply;
} tv_worker_request;

typedef void tv_task(const tv_worker_request *request);

typedef struct {
    tv_bytes bytes;
    const char *failure; /* NULL, or the task's error, or how the child ended */
    const char *printed; /* on failure, the start of what the child printed during the call */
} tv_reply;

/* A zeroed worker has no child yet. */
typedef struct {
    pid_t pid;
    int socket, log;
    off_t logged; /* the length of the log when the last call began */
} tv_worker;

/* A failure in the child is reported in the reply, and does not fail `cx`. */
tv_reply tv_worker_call(tv_ctx *cx, tv_worker *worker, tv_task *task, const tv_bytes *parts,
                        size_t part_count, double seconds);

/* The two halves of a call, so that several workers can be busy at once. If sending fails, it gives
 * the call's reply, and nothing is to be received. Each half has the time limit to itself. */
tv_reply tv_worker_send(tv_ctx *cx, tv_worker *worker, tv_task *task, const tv_bytes *parts,
                        size_t part_count, double seconds);
tv_reply tv_worker_receive(tv_ctx *cx, tv_worker *worker, double seconds);

void tv_worker_stop(tv_worker *worker);

/* Seconds, on a monotonic clock. */
double tv_now(void);

#endif
