/* Finds races: two threads touch a byte, one changes it, and no barrier lies between them. What
 * such a run gives depends on the schedule, so it is stopped.
 *
 * Each byte records its last writer and its readers. An earlier access is ordered
 * before this one if it is the same thread's, or was made before the time up to which barriers have
 * ordered the other thread before this one: `after_warp` for whole warps, `after_lane` within one.
 */
#include "base/text.h"
#include "sim/ptx/memory.h"

#define SEVERAL_WARPS TV_PTX_MAX_WARPS

static inline bool is_before(const tv_ptx_machine *m, tv_ptx_accessor accessor,
                             const tv_ptx_warp *w, uint32_t lane)
{
    if (accessor.warp == SEVERAL_WARPS) {
        for (uint32_t other = 0; other < m->warp_count; other++)
            if (accessor.time >= w->after_warp[other])
                return false;
        return true;
    }
    if (!accessor.lanes || accessor.time < w->after_warp[accessor.warp])
        return true;
    if (accessor.warp != w->index)
        return false;
    TV_PTX_EACH_LANE (other, accessor.lanes & ~(1U << lane))
        if (accessor.time >= w->after_lane[lane][other])
            return false;
    return true;
}

static tv_ptx_accessor accessor_of(const tv_ptx_machine *m, uint32_t warp, tv_ptx_lanes lanes)
{
    return (tv_ptx_accessor){lanes, warp & 0x3FU, m->time & 0x3FFFFFFU};
}

/* The record of an access by `lane` together with an earlier one that is not ordered before it. */
static tv_ptx_accessor joined(const tv_ptx_machine *m, tv_ptx_accessor other, const tv_ptx_warp *w,
                              uint32_t lane)
{
    return other.warp == w->index ? accessor_of(m, w->index, other.lanes | 1U << lane)
                                  : accessor_of(m, SEVERAL_WARPS, TV_PTX_ALL_LANES);
}

/* Neighbouring bytes mostly have the same records, and are handled together. Returns the end of the
 * bytes that have the records of the byte at `first`. */
static size_t end_of_run(tv_ptx_place place, size_t first)
{
    const tv_ptx_accessor *written = place.region->written, *read = place.region->read;
    size_t end = place.offset + place.size, rest = (end - first - 1) * sizeof *read;
    if (!memcmp(written + first, written + first + 1, rest) &&
        !memcmp(read + first, read + first + 1, rest))
        return end;
    size_t at = first + 1;
    while (!memcmp(written + first, written + at, sizeof *read) &&
           !memcmp(read + first, read + at, sizeof *read))
        at++;
    return at;
}

static void fill(tv_ptx_accessor *accessors, size_t first, size_t end, tv_ptx_accessor accessor)
{
    for (size_t i = first; i < end; i++)
        memcpy(&accessors[i], &accessor, sizeof accessor);
}

static void stop_at_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place,
                         const char *does, tv_ptx_accessor other, const char *did)
{
    tv_ptx_lanes others = other.lanes & ~(other.warp == w->index ? 1U << place.lane : 0);
    const char *who =
        other.warp == SEVERAL_WARPS
            ? "other threads"
            : tv_format(m->cx, "thread %d", other.warp * TV_WARP + __builtin_ctz(others));
    tv_ptx_stop(m, TV_NO_FAULT, "races: thread %u %s what %s %s, with no %s between them",
                tv_ptx_thread(w, place.lane), does, who, did,
                other.warp == w->index ? "__syncwarp()" : "__syncthreads()");
}

void tv_ptx_check_load_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place)
{
    const tv_ptx_region *region = place.region;
    for (size_t at = place.offset, end; at < place.offset + place.size; at = end) {
        tv_ptx_accessor writer = region->written[at], readers = region->read[at];
        end = end_of_run(place, at);
        if (!is_before(m, writer, w, place.lane))
            stop_at_race(m, w, place, "reads", writer, "wrote");
        fill(region->read, at, end,
             is_before(m, readers, w, place.lane) ? accessor_of(m, w->index, 1U << place.lane)
                                                  : joined(m, readers, w, place.lane));
    }
}

static bool changes(tv_ptx_bytes held, tv_ptx_bytes stored, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (held.undefined[i] || stored.undefined[i] || held.bits[i] != stored.bits[i])
            return true;
    return false;
}

/* Threads may write the same value to one byte. What follows must come after them all. */
void tv_ptx_check_store_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place,
                             tv_ptx_bytes from)
{
    const tv_ptx_region *region = place.region;
    for (size_t at = place.offset, end; at < place.offset + place.size; at = end) {
        tv_ptx_accessor writer = region->written[at], readers = region->read[at];
        bool after_writer = is_before(m, writer, w, place.lane);
        end = end_of_run(place, at);
        if (!(after_writer && is_before(m, readers, w, place.lane)) &&
            changes(tv_ptx_bytes_from(region->bytes, at),
                    tv_ptx_bytes_from(from, at - place.offset), end - at))
            stop_at_race(m, w, place, "overwrites", after_writer ? readers : writer,
                         after_writer ? "read" : "wrote");
        fill(region->written, at, end,
             after_writer ? accessor_of(m, w->index, 1U << place.lane)
                          : joined(m, writer, w, place.lane));
    }
}
