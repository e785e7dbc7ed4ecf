#ifndef TV_TESTS_KERNELS_MOCK_JOBS_H
#define TV_TESTS_KERNELS_MOCK_JOBS_H

#include <stdbool.h>

void mock_run_jobs(void **arguments, unsigned blocks, unsigned shared_bytes, bool flawed);

#endif
