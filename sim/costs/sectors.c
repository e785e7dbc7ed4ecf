#include "sim/costs/sectors.h"

#include "base/arithmetic.h"

/* Shell sort, because qsort is ten times slower on the usual 32 ranges that are already sorted. */
static void sort_by_address(tv_byte_range *at, int count)
{
    static const int gaps[] = {701, 132, 36, 5, 1};
    for (size_t g = 0; g < TV_COUNT(gaps); g++) {
        for (int gap = gaps[g], i = gap; i < count; i++) {
            tv_byte_range moved = at[i];
            int j = i;
            for (; j >= gap && at[j - gap].address > moved.address; j -= gap)
                at[j] = at[j - gap];
            at[j] = moved;
        }
    }
}

tv_traffic tv_count_sectors(tv_warp_request *request)
{
    sort_by_address(request->ranges, request->count);
    tv_traffic t = {0};
    int sector_bytes = request->target->sector_bytes, shift = __builtin_ctz((unsigned)sector_bytes);
    int64_t counted = INT64_MIN / 2; /* every byte below this address has been counted */
    for (const tv_byte_range *s = request->ranges; s < request->ranges + request->count; s++) {
        int64_t start = tv_max(s->address, counted), end = s->address + s->bytes;
        if (start >= end)
            continue;
        t.bytes += (int)(end - start);
        t.sectors += (int)(((end - 1) >> shift) - (start >> shift)) +
                     (start >> shift != (counted - 1) >> shift);
        counted = end;
    }
    t.ideal = (int)tv_ceil_div(t.bytes, sector_bytes);
    return t;
}
