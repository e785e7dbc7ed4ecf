/* The tasks behind kernels/gpu.h, which call the CUDA driver. The first must precede the others in
 * a worker. In a build without a toolkit, they all fail and say why. */
#ifndef TV_KERNELS_DRIVER_H
#define TV_KERNELS_DRIVER_H

#include "kernels/worker.h"

typedef struct {
    char name[256], driver[96];
    int arch;
} tv_card;

/* Takes the GPU's ordinal (an int), and replies with its tv_card. */
void tv_driver_start(const tv_worker_request *request);

/* Takes a tv_launch, then what its pointers point to; the inputs have a part for each argument.
 * An empty image stands for that of the last launch. Replies with the outputs, one after another.
 */
enum { TV_PART_LAUNCH, TV_PART_IMAGE, TV_PART_KERNEL, TV_PART_MAPS, TV_PART_INPUTS };
void tv_driver_launch(const tv_worker_request *request);

/* Takes an array of tv_tma, and replies with a bool for each: whether the driver accepts it. */
void tv_driver_encode(const tv_worker_request *request);

#endif
