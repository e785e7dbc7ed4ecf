/* Runs a PTX kernel on simulated warps. It gives the result that every conforming GPU must give, or
 * says at which line it cannot know: see docs/emulator.md. */
#ifndef TV_SIM_PTX_EMULATOR_H
#define TV_SIM_PTX_EMULATOR_H

#include "traits/placement.h"

#define TV_PTX_MAX_STEPS 1000000 /* instructions that the warps of one block may issue */

typedef struct tv_ptx_module tv_ptx_module;

/* Takes any bytes, which must outlive the module. What cannot be understood is no error here: it
 * stops the runs that reach it. NULL if the context has failed. */
const tv_ptx_module *tv_ptx_read(tv_ctx *cx, const char *text, size_t length);

/* Memory that is an array of cells, of which only the first `used` bytes may be touched. */
typedef struct {
    size_t cell, used; /* 0 for no such rule */
} tv_ptx_cell_bounds;

/* Global memory. Each block has an equal share of it, in order, and may touch no other. */
typedef struct {
    const char *name; /* for messages: "its source" */
    unsigned char *bytes;
    size_t length;
    tv_ptx_cell_bounds cell_bounds;
    bool read_only;
} tv_ptx_buffer;

typedef struct {
    const char *kernel;
    int blocks, threads;
    const tv_ptx_buffer *buffers; /* their addresses are the kernel's arguments */
    size_t buffer_count;

    /* A variable whose name ends with `suffix` is a copy of a buffer. Messages call it by the name
     * of the buffer, and loads from it are checked against `cell_bounds`. */
    struct {
        const char *suffix;
        size_t buffer;
        tv_ptx_cell_bounds cell_bounds;
    } copies[2];

    bool only_moves; /* if set, a kernel that compares what the buffers hold is undecided */

    /* The reader wrote the kernel. No user sees its lines or chooses its spaces, so messages name
     * neither. It may be given data where its op expects an address, so an address that is near no
     * variable is no fault. */
    bool is_lowered;
} tv_ptx_launch;

typedef struct {
    const char *reason; /* NULL if every thread ran to its end, and every bit is defined */
    tv_fault fault;
    tv_instruction modelled; /* the first in the kernel that the emulator has only from its model */
} tv_ptx_outcome;

tv_ptx_outcome tv_ptx_run(tv_ctx *cx, const tv_ptx_module *module, const tv_ptx_launch *launch);

#endif
