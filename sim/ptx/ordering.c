/* Finds races: two threads touch a byte, one changes it, and no barrier lies between them. What
 * such a run gives depends on the schedule, so it is stopped.
 *
 * Each byte is marked with its last writer and with its readers. An earlier access is ordered
 * before this one if it is the same thread's, or was made before the time up to which barriers have
 * told this thread of the other: `after_warp` for whole warps, `after_lane` within one. */
#include "algebra/base/text.h"
#include "sim/ptx/memory.h"

#define SEVERAL_WARPS TV_PTX_MAX_WARPS

static bool is_before(const tv_ptx_machine *m, tv_ptx_mark mark, const tv_ptx_warp *w,
                      uint32_t lane)
{
    if (mark.warp == SEVERAL_WARPS) {
        for (uint32_t other = 0; other < m->warp_count; other++)
            if (mark.time >= w->after_warp[other])
                return false;
        return true;
    }
    if (!mark.lanes || mark.time < w->after_warp[mark.warp])
        return true;
    if (mark.warp != w->index)
        return false;
    TV_EACH_LANE (other, mark.lanes & ~(1U << lane))
        if (mark.time >= w->after_lane[lane][other])
            return false;
    return true;
}

static tv_ptx_mark mark_of(const tv_ptx_machine *m, uint32_t warp, tv_lanes lanes)
{
    return (tv_ptx_mark){lanes, warp & 0x3FU, m->time & 0x3FFFFFFU};
}

/* The mark of an access by `lane`, beside an earlier one that is not ordered before it. */
static tv_ptx_mark joined(const tv_ptx_machine *m, tv_ptx_mark other, const tv_ptx_warp *w,
                          uint32_t lane)
{
    return other.warp == w->index ? mark_of(m, w->index, other.lanes | 1U << lane)
                                  : mark_of(m, SEVERAL_WARPS, TV_ALL_LANES);
}

static bool same(const tv_ptx_mark *a, const tv_ptx_mark *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static void stop_at_race(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place,
                         const char *does, tv_ptx_mark other, const char *did)
{
    tv_lanes others = other.lanes & ~(other.warp == w->index ? 1U << place.lane : 0);
    const char *who =
        other.warp == SEVERAL_WARPS
            ? "other threads"
            : tv_format(m->cx, "thread %d", other.warp * TV_WARP + __builtin_ctz(others));
    tv_ptx_stop(m, TV_NO_FAULT, "races: thread %u %s what %s %s, with no %s between them",
                tv_ptx_thread(w, place.lane), does, who, did,
                other.warp == w->index ? "__syncwarp()" : "__syncthreads()");
}

/* Neighbouring bytes mostly have the same marks, so only a change is looked into. */
void tv_ptx_order_load(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place)
{
    const tv_ptx_mark *written = place.region->written + place.offset;
    tv_ptx_mark *read = place.region->read + place.offset, was = {0};
    tv_lanes own = 1U << place.lane;
    tv_ptx_mark now = mark_of(m, w->index, own), checked = {0};
    for (size_t i = 0; i < place.size; i++) {
        if (!same(&written[i], &checked) && !is_before(m, checked = written[i], w, place.lane)) {
            stop_at_race(m, w, place, "reads", checked, "wrote");
            return;
        }
        if (!same(&read[i], &was)) {
            was = read[i];
            now = is_before(m, was, w, place.lane) ? mark_of(m, w->index, own)
                                                   : joined(m, was, w, place.lane);
        }
        read[i] = now;
    }
}

/* Threads may write the same value to one byte. What follows must come after them all. */
void tv_ptx_order_store(tv_ptx_machine *m, const tv_ptx_warp *w, tv_ptx_place place,
                        tv_ptx_bytes from)
{
    tv_ptx_mark *written = place.region->written + place.offset;
    const tv_ptx_mark *read = place.region->read + place.offset;
    tv_ptx_bytes held = tv_ptx_bytes_from(place.region->bytes, place.offset);
    tv_ptx_mark now = mark_of(m, w->index, 1U << place.lane), writer = {0}, readers = {0};
    bool after_writer = true, after_readers = true;
    for (size_t i = 0; i < place.size; i++) {
        if (!same(&written[i], &writer))
            after_writer = is_before(m, writer = written[i], w, place.lane);
        if (!same(&read[i], &readers))
            after_readers = is_before(m, readers = read[i], w, place.lane);
        if (after_writer && after_readers) {
            written[i] = now;
        } else if (held.open[i] || from.open[i] || held.bits[i] != from.bits[i]) {
            stop_at_race(m, w, place, "overwrites", after_writer ? readers : writer,
                         after_writer ? "read" : "wrote");
            return;
        } else {
            written[i] = after_writer ? now : joined(m, writer, w, place.lane);
        }
    }
}
