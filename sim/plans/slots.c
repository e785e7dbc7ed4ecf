#include "sim/plans/slots.h"

#include "base/map.h"

void tv_match_coordinates(tv_ctx *cx, tv_side *side, const tv_side *other, int64_t threads)
{
    int64_t slots = threads * tv_values_per_thread(side), count = side->rows * side->columns;
    int32_t *coordinates = TV_ARRAY(cx, int32_t, (size_t)slots);
    const int64_t *wanted = side->wanted;
    tv_map by_offset = {0};
    for (int64_t slot = 0; slot < slots && !tv_failed(cx); slot++) {
        const int64_t *offset = &side->offsets[slot];
        int32_t meant = coordinates[slot] = other->coordinates[slot];
        if (meant >= 0 && meant < count && wanted[meant] == *offset)
            continue;
        for (int64_t i = by_offset.count ? 0 : count; i-- > 0;)
            tv_map_put(cx, &by_offset, (const char *)&wanted[i], sizeof *wanted,
                       (void *)&wanted[i]);
        const int64_t *found = tv_map_get(&by_offset, (const char *)offset, sizeof *offset);
        coordinates[slot] = found && tv_is_offset(*offset) ? (int32_t)(found - wanted) : TV_NONE;
    }
    side->coordinates = coordinates;
}
