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

/* Takes a tv_launch whose arguments lie in memory that the parent shares, then what its other
 * pointers point to. An empty image stands for that of the last launch. */
enum { TV_PART_LAUNCH, TV_PART_IMAGE, TV_PART_KERNEL, TV_PART_MAPS };
void tv_driver_launch(const tv_worker_request *request);

/* Takes an array of tv_tma, and replies with a bool for each: whether the driver accepts it. */
void tv_driver_encode(const tv_worker_request *request);

#endif
