/* The kernels of kernels/device, run on the CPU for the mock driver. */
#ifndef TV_TESTS_KERNELS_MOCK_KERNELS_H
#define TV_TESTS_KERNELS_MOCK_KERNELS_H

#include "kernels/device/tma_issue.h"

/* With `skip_zero_fill`, a zero-filling access writes nothing. */
void mock_run_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, bool skip_zero_fill);

/* `bug` is NULL; "phase", to swizzle offsets in place of addresses; "stray", to write a byte of the
 * guard band; "barrier", for a barrier that never completes; "unicast", for a multicast that
 * reaches only its own CTA; or "overwrite", for a reduction that only stores. */
void mock_run_tma_jobs(void **arguments, unsigned clusters, const char *bug);

/* `bug` is NULL; "swizzle", for a wgmma that ignores the swizzle of 64 bytes; or "barrier". */
void mock_run_chain_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, const char *bug);

/* The instructions of one job, and one TMA instruction on a buffer, for the kernel of chains. */
void mock_copy(const tv_job *job, const tv_job_access *table, void *src, void *dst);
void mock_issue_box(uint32_t operation, uint32_t rank, const void *map, const tv_issued_box *box,
                    void *buffer);

#endif
