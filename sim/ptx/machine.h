/* The state of one block while it runs.
 *
 * Each bit of a register or of memory is either defined or undefined. Undefined bits flow through
 * instructions like any others, with the place where they arose. They stop the run only if they
 * decide an address or the control flow, or end up in a buffer. */
#ifndef TV_SIM_PTX_MACHINE_H
#define TV_SIM_PTX_MACHINE_H

#include "sim/ptx/kernel.h"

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

/* --- Undefined bits --- */

typedef enum {
    TV_PTX_UNTOUCHED, /* in memory only: never written */
    TV_PTX_IN_FLIGHT, /* in memory only: a pending cp.async will write it */
    TV_PTX_UNSET_REGISTER,
    TV_PTX_UNWRITTEN_MEMORY,
    TV_PTX_READ_TOO_SOON,
    TV_PTX_ABSENT_LANE,
    TV_PTX_WRONG_SPACE,
    TV_PTX_UNSPECIFIED,
    TV_PTX_INEXACT
} tv_ptx_cause;

/* Why some bits are undefined, and the step that made them so. */
typedef struct {
    uint32_t cause : 4, step : 28;
} tv_ptx_origin;

typedef struct {
    uint64_t bits, undefined;
    tv_ptx_origin origin; /* if any bit is undefined */
} tv_ptx_value;

/* One register, in each lane of a warp. */
typedef struct {
    uint64_t bits[TV_WARP];
    tv_ptx_lanes has_undefined; /* lanes with undefined bits; only they have entries below */
    tv_ptx_lanes unset;         /* of those, the ones never written, which have no entries */
    uint64_t mask;              /* of its width */
    uint64_t undefined[TV_WARP];
    tv_ptx_origin origin[TV_WARP];
} tv_ptx_warp_register;

/* --- Threads --- */

struct tv_ptx_warp {
    uint32_t index;
    tv_ptx_warp_register *registers;
    size_t pc[TV_WARP];
    tv_ptx_lanes live, waiting;
    bool at_barrier; /* it has arrived at a barrier of the block */
    bool diverged;   /* since all its lanes last synchronized */

    /* Accesses made before these times are ordered before whatever it does next: see ordering.c. */
    uint32_t after_warp[TV_PTX_MAX_WARPS], after_lane[TV_WARP][TV_WARP];

    uint32_t groups[TV_WARP]; /* of cp.async, committed so far */
    TV_LIST(struct tv_ptx_copy) copies;
};

typedef struct {
    uint32_t arrived, at_barrier; /* sets of warps */
    uint32_t threads;             /* that it waits for; 0 for all */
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
    uint32_t time; /* steps and synchronizations so far */
    tv_ptx_outcome outcome;
    bool data_unknown;      /* in this block the buffers count as undefined: see scheduler.c */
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

/* For a message about an operand that may be in another space. */
static inline const char *tv_ptx_space_hint(const tv_ptx_machine *m)
{
    return m->launch->is_lowered ? "" : " (see --space)";
}

/* "PTX line 12, `...`, reads memory that nothing has written" */
const char *tv_ptx_origin_text(const tv_ptx_machine *m, tv_ptx_origin origin);

/* --- Registers --- */

static inline tv_ptx_origin tv_ptx_here(const tv_ptx_machine *m, tv_ptx_cause cause)
{
    return (tv_ptx_origin){cause & 15U, m->pc & 0x0FFFFFFFU};
}

static inline tv_ptx_value tv_ptx_get(const tv_ptx_machine *m, const tv_ptx_warp_register *reg,
                                      uint32_t lane)
{
    if (!(reg->has_undefined >> lane & 1))
        return (tv_ptx_value){reg->bits[lane]};
    if (reg->unset >> lane & 1)
        return (tv_ptx_value){0, reg->mask, tv_ptx_here(m, TV_PTX_UNSET_REGISTER)};
    return (tv_ptx_value){reg->bits[lane], reg->undefined[lane], reg->origin[lane]};
}

static inline void tv_ptx_set(tv_ptx_warp_register *reg, uint32_t lane, tv_ptx_value value)
{
    tv_ptx_lanes own = 1U << lane;
    reg->bits[lane] = value.bits & reg->mask;
    reg->unset &= ~own;
    reg->has_undefined &= ~own;
    if (value.undefined & reg->mask) {
        reg->has_undefined |= own;
        reg->undefined[lane] = value.undefined & reg->mask;
        reg->origin[lane] = value.origin;
    }
}

static inline tv_ptx_warp_register *tv_ptx_operand_register(const tv_ptx_warp *w,
                                                            const tv_ptx_step *s, int operand)
{
    return &w->registers[s->operands[operand].at[0]];
}

void tv_ptx_stop_at_undefined(tv_ptx_machine *m, tv_ptx_origin origin, const char *role);

/* A value that must be defined, or the run stops. `role` names it in the message: "address". */
static inline uint64_t tv_ptx_require_defined(tv_ptx_machine *m, const tv_ptx_warp_register *reg,
                                              uint32_t lane, const char *role)
{
    if (reg->has_undefined >> lane & 1)
        tv_ptx_stop_at_undefined(m, tv_ptx_get(m, reg, lane).origin, role);
    return reg->bits[lane];
}

/* --- Synchronization --- */

/* Whether all 32 lanes wait at one step, as .aligned demands. */
bool tv_ptx_is_aligned(const tv_ptx_warp *w);

/* Moves waiting lanes to their next step. */
void tv_ptx_release(tv_ptx_warp *w, tv_ptx_lanes lanes);

/* The live lanes of `lane`'s member mask, which is its last operand, once they all wait at the same
 * kind of instruction with that mask; until then, none. */
tv_ptx_lanes tv_ptx_members(tv_ptx_machine *m, tv_ptx_warp *w, uint32_t lane);

/* Completes each barrier of the block at which all have arrived. False if there is none. */
bool tv_ptx_complete_barriers(tv_ptx_machine *m);

#endif
