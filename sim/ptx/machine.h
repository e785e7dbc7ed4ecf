/* The state of one block while it runs.
 *
 * Each bit of a register or of memory is either known or open, which is to say undefined. Open bits
 * flow through instructions like any other, with the place where they arose, and stop the run only
 * where they would steer it or end up in a buffer. */
#ifndef TV_SIM_PTX_MACHINE_H
#define TV_SIM_PTX_MACHINE_H

#include "sim/ptx/program.h"

#define TV_PTX_ALL_LANES UINT32_MAX
#define TV_PTX_MAX_WARPS 32
#define TV_PTX_BARRIERS 16

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane` */
#define TV_PTX_EACH_LANE(lane, lanes)        \
    for (tv_ptx_lanes rest_ = (lanes), lane; \
         rest_ && (lane = (tv_ptx_lanes)__builtin_ctz(rest_), true); rest_ &= rest_ - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline uint64_t tv_low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* The low bits of `x`, extended to 64 as the form's type is. */
static inline uint64_t tv_ptx_extend(tv_ptx_form form, uint64_t x)
{
    uint64_t mask = tv_low_bits((uint64_t)form.bits), sign = form.is_signed ? mask ^ mask >> 1 : 0;
    return ((x & mask) ^ sign) - sign;
}

/* --- Open bits --- */

typedef enum {
    TV_PTX_UNTOUCHED, /* in memory only: never written */
    TV_PTX_IN_FLIGHT, /* in memory only: a cp.async is on its way there */
    TV_PTX_UNSET_REGISTER,
    TV_PTX_UNWRITTEN_MEMORY,
    TV_PTX_READ_TOO_SOON,
    TV_PTX_ABSENT_LANE,
    TV_PTX_WRONG_SPACE,
    TV_PTX_UNSPECIFIED
} tv_ptx_cause;

/* Why some bits are open, and the step at which they came to be. */
typedef struct {
    uint32_t cause : 3, step : 29;
} tv_ptx_origin;

typedef struct {
    uint64_t bits, open;
    tv_ptx_origin origin; /* if any is open */
} tv_ptx_value;

/* One register, in each lane of a warp. */
typedef struct {
    uint64_t bits[TV_WARP];
    tv_ptx_lanes doubtful; /* the lanes with open bits; only they have an entry below, */
    tv_ptx_lanes unset;    /* but for these, which were never written */
    uint64_t mask;         /* of its width */
    uint64_t open[TV_WARP];
    tv_ptx_origin origin[TV_WARP];
} tv_ptx_row;

/* --- Threads --- */

struct tv_ptx_warp {
    uint32_t index;
    tv_ptx_row *rows;
    size_t pc[TV_WARP];
    tv_ptx_lanes live, waiting;
    bool parked;   /* it has arrived at a barrier of the block */
    bool diverged; /* since all its lanes last met */

    /* Accesses made before these times are ordered before whatever it does next: see ordering.c. */
    uint32_t after_warp[TV_PTX_MAX_WARPS], after_lane[TV_WARP][TV_WARP];

    uint32_t groups[TV_WARP]; /* of cp.async, committed so far */
    TV_LIST(struct tv_ptx_copy) copies;
};

typedef struct {
    uint32_t arrived, parked; /* sets of warps */
    uint32_t threads;         /* that it waits for; 0 for all */
    uint32_t after_warp[TV_PTX_MAX_WARPS];
} tv_ptx_barrier;

struct tv_ptx_machine {
    tv_ctx *cx;
    const tv_ptx_kernel *kernel;
    const tv_ptx_launch *launch;
    tv_ptx_warp *warps;
    uint32_t warp_count, block;
    struct tv_ptx_region *regions; /* one for each variable */
    tv_ptx_barrier barriers[TV_PTX_BARRIERS];
    size_t pc;     /* of the step that is running */
    uint32_t time; /* steps and meetings so far */
    tv_ptx_outcome outcome;
    bool blind;             /* in this block every bit of the buffers is open: see run.c */
    const char *comparison; /* where that block compares them */
};

static inline bool tv_ptx_stopped(const tv_ptx_machine *m)
{
    return m->outcome.reason;
}

static inline uint32_t tv_ptx_thread(const tv_ptx_warp *w, uint32_t lane)
{
    return w->index * TV_WARP + lane;
}

/* The step at which a lane waits. */
static inline const tv_ptx_step *tv_ptx_step_of(const tv_ptx_machine *m, const tv_ptx_warp *w,
                                                uint32_t lane)
{
    return m->kernel->steps.at[w->pc[lane]];
}

/* --- Stopping --- */

/* The reason is the running step's line and text, and then these words. The first one stays. */
TV_PRINTF(3, 4) void tv_ptx_stop(tv_ptx_machine *m, tv_fault fault, const char *format, ...);

/* "PTX line 12, `...`, reads memory that nothing has written" */
const char *tv_ptx_origin_text(const tv_ptx_machine *m, tv_ptx_origin origin);

/* --- Registers --- */

static inline tv_ptx_origin tv_ptx_here(const tv_ptx_machine *m, tv_ptx_cause cause)
{
    return (tv_ptx_origin){cause & 7U, m->pc & 0x1FFFFFFFU};
}

static inline tv_ptx_value tv_ptx_get(const tv_ptx_machine *m, const tv_ptx_row *row, uint32_t lane)
{
    if (!(row->doubtful >> lane & 1))
        return (tv_ptx_value){row->bits[lane]};
    if (row->unset >> lane & 1)
        return (tv_ptx_value){0, row->mask, tv_ptx_here(m, TV_PTX_UNSET_REGISTER)};
    return (tv_ptx_value){row->bits[lane], row->open[lane], row->origin[lane]};
}

static inline void tv_ptx_set(tv_ptx_row *row, uint32_t lane, tv_ptx_value value)
{
    tv_ptx_lanes own = 1U << lane;
    row->bits[lane] = value.bits & row->mask;
    row->unset &= ~own;
    row->doubtful &= ~own;
    if (value.open & row->mask) {
        row->doubtful |= own;
        row->open[lane] = value.open & row->mask;
        row->origin[lane] = value.origin;
    }
}

static inline tv_ptx_row *tv_ptx_row_of(const tv_ptx_warp *w, const tv_ptx_step *s, int operand)
{
    return &w->rows[s->operands[operand].at[0]];
}

void tv_ptx_stop_at_open(tv_ptx_machine *m, tv_ptx_origin origin, const char *role);

/* A value that steers the run, in the `role` of "address", say. An open bit stops it. */
static inline uint64_t tv_ptx_known(tv_ptx_machine *m, const tv_ptx_row *row, uint32_t lane,
                                    const char *role)
{
    if (row->doubtful >> lane & 1)
        tv_ptx_stop_at_open(m, tv_ptx_get(m, row, lane).origin, role);
    return row->bits[lane];
}

/* --- Meetings --- */

/* Lets waiting lanes go on. */
void tv_ptx_release(tv_ptx_warp *w, tv_ptx_lanes lanes);

/* The live lanes of `lane`'s member mask, which is its last operand, once they all wait at its like
 * with that mask; until then, none. */
tv_ptx_lanes tv_ptx_members(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane);

/* Whether all of `lanes` wait at the very step at which `lane` does. */
bool tv_ptx_together(const tv_ptx_warp *w, uint32_t lane, tv_ptx_lanes lanes);

/* Completes each barrier of the block at which all have arrived. False if there is none. */
bool tv_ptx_open_barriers(tv_ptx_machine *m);

#endif
