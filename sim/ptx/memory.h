/* A block's memory: a region for each variable and each buffer. */
#ifndef TV_SIM_PTX_MEMORY_H
#define TV_SIM_PTX_MEMORY_H

#include "sim/ptx/machine.h"

#define TV_PTX_MAX_ACCESS 32 /* bytes */

/* The threads that last accessed a byte, and when. */
typedef struct {
    tv_ptx_lanes lanes; /* none if no thread has */
    uint32_t warp : 6, time : 26;
} tv_ptx_accessor;

/* Some bytes, of which some bits may be undefined. */
typedef struct {
    unsigned char *bits, *undefined;
    tv_ptx_origin *origin; /* of each byte that has undefined bits */
} tv_ptx_bytes;

typedef struct tv_ptx_region {
    const tv_ptx_variable *variable;
    const char *name;
    uint64_t address; /* of the first byte that this block may touch */
    size_t size;      /* in local memory, for each thread */
    tv_ptx_cell_bounds cell_bounds;
    tv_ptx_bytes bytes;
    tv_ptx_accessor *written, *read; /* for each byte; NULL where threads cannot race */
} tv_ptx_region;

/* Where a lane's access lies. `region` is NULL once the run has stopped. */
typedef struct {
    tv_ptx_region *region;
    size_t offset, size;
    uint32_t lane;
} tv_ptx_place;

/* Space for one access, and for a whole word past its last element. */
typedef struct {
    unsigned char bits[TV_PTX_MAX_ACCESS + 8], undefined[TV_PTX_MAX_ACCESS + 8];
    tv_ptx_origin origin[TV_PTX_MAX_ACCESS];
} tv_ptx_access_bytes;

static inline tv_ptx_bytes tv_ptx_bytes_of(tv_ptx_access_bytes *scratch)
{
    return (tv_ptx_bytes){scratch->bits, scratch->undefined, scratch->origin};
}

static inline tv_ptx_bytes tv_ptx_bytes_from(tv_ptx_bytes bytes, size_t offset)
{
    return (tv_ptx_bytes){bytes.bits + offset, bytes.undefined + offset, bytes.origin + offset};
}

/* A value of `size` bytes, as memory holds it. Both touch 8 bytes of `bits` and of `undefined`. */
static inline tv_ptx_value tv_ptx_unpack(tv_ptx_bytes from, size_t size)
{
    tv_ptx_value value = {0};
    memcpy(&value.bits, from.bits, sizeof value.bits);
    memcpy(&value.undefined, from.undefined, sizeof value.undefined);
    value.undefined &= tv_low_bits(8 * size);
    if (value.undefined)
        value.origin = from.origin[__builtin_ctzll(value.undefined) / 8];
    return value;
}

static inline void tv_ptx_pack(tv_ptx_bytes to, size_t size, tv_ptx_value value)
{
    memcpy(to.bits, &value.bits, sizeof value.bits);
    memcpy(to.undefined, &value.undefined, sizeof value.undefined);
    for (size_t i = 0; value.undefined && i < size; i++)
        to.origin[i] = value.origin;
}

tv_ptx_bytes tv_ptx_new_bytes(tv_ctx *cx, size_t count);

/* Once for a run, once before each block, and once after it. */
void tv_ptx_make_memory(tv_ptx_machine *m);
void tv_ptx_start_memory(tv_ptx_machine *m);
void tv_ptx_check_buffers(tv_ptx_machine *m);

/* --- Addresses --- */

/* What to add to an address of `space` to make it generic. */
uint64_t tv_ptx_window(tv_ptx_space space);

/* The space into which a generic address points; generic if there is none. */
tv_ptx_space tv_ptx_space_at(uint64_t address);

typedef struct {
    const tv_ptx_operand *address;
    tv_ptx_space space;
    size_t size, alignment;
    bool writes;
} tv_ptx_access;

/* Stops the run if the access is out of bounds or misaligned. */
tv_ptx_place tv_ptx_locate(tv_ptx_machine *m, const tv_ptx_warp *w, uint32_t lane,
                           const tv_ptx_access *access);

/* --- Contents --- */

void tv_ptx_load(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place, tv_ptx_bytes to);
void tv_ptx_store(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place, tv_ptx_bytes from);

/* Each notes an access, and stops the run if it races with an earlier one. */
void tv_ptx_check_load_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place);
void tv_ptx_check_store_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place,
                             tv_ptx_bytes from);

#endif
