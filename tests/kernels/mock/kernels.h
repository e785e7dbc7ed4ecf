/* The kernels of kernels/device, run on the CPU for the mock driver. */
#ifndef TV_TESTS_KERNELS_MOCK_KERNELS_H
#define TV_TESTS_KERNELS_MOCK_KERNELS_H

#include <stdbool.h>

/* With `skip_zero_fill`, a zero-filling access writes nothing. */
void mock_run_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, bool skip_zero_fill);

/* `bug` is NULL; "phase", to swizzle offsets in place of addresses; "stray", to write a byte of the
 * guard band; "barrier", for a barrier that never completes; "unicast", for a multicast that
 * reaches only its own CTA; or "overwrite", for a reduction that only stores. */
void mock_run_tma_jobs(void **arguments, unsigned clusters, const char *bug);

#endif
