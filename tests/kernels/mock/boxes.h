#ifndef TV_TESTS_KERNELS_MOCK_BOXES_H
#define TV_TESTS_KERNELS_MOCK_BOXES_H

/* `flaw` is NULL; "phase", to swizzle offsets and not addresses; "stray", to write a byte of the
 * guard band; or "barrier", for one that never completes. */
void mock_run_boxes(void **arguments, unsigned blocks, const char *flaw);

#endif
