#include "sim/costs/banks.h"

/* A phase serves 256 bytes at most, as single bits at worst, each in a word of its own. */
enum { MAX_WORDS = 4096 };

/* Whether each lane has the address of its partner, where both are on. */
static bool pairs_agree(const int64_t *addresses, tv_lane_mask on, int lanes, int partner)
{
    for (int lane = 0; lane < lanes; lane++)
        if (on >> lane & on >> (lane ^ partner) & 1 && addresses[lane] != addresses[lane ^ partner])
            return false;
    return true;
}

/* A wide load in which lanes share addresses in pairs returns half as much, so phases merge. */
static bool merges(const tv_warp_request *r)
{
    if (!r->may_merge)
        return false;
    int64_t addresses[TV_MAX_LANES];
    tv_lane_mask on = 0;
    for (int i = r->count; i-- > 0;) {
        addresses[r->ranges[i].lane] = r->ranges[i].address;
        on |= (tv_lane_mask)1 << r->ranges[i].lane;
    }
    return pairs_agree(addresses, on, r->target->lanes, 1) ||
           pairs_agree(addresses, on, r->target->lanes, 2);
}

static int lanes_in_phase(const tv_warp_request *r)
{
    if (r->bytes <= r->target->bank_bytes)
        return r->target->banks;
    return tv_bank_row_bytes(r->target) / r->bytes * (merges(r) ? 2 : 1);
}

/* The distinct words of a phase, chained by bank. Links count from 1. */
typedef struct {
    uint16_t newest[TV_MAX_BANKS], depth[TV_MAX_BANKS];
} banks;

typedef struct {
    int64_t word[MAX_WORDS];
    uint16_t older[MAX_WORDS], count;
} chains;

static void add_word(banks *b, chains *c, int64_t word, int bank)
{
    for (uint16_t i = b->newest[bank]; i; i = c->older[i - 1])
        if (c->word[i - 1] == word)
            return;
    c->word[c->count] = word;
    c->older[c->count] = b->newest[bank];
    b->newest[bank] = ++c->count;
    b->depth[bank]++;
}

static tv_phase serve_phase(const tv_target *target, const tv_byte_range *first,
                            const tv_byte_range *end)
{
    int shift = __builtin_ctz((unsigned)target->bank_bytes), count = target->banks;
    banks b = {0};
    chains c;
    c.count = 0;
    tv_phase phase = {0};
    for (const tv_byte_range *s = first; s < end; s++) {
        phase.lanes |= (tv_lane_mask)1 << s->lane;
        for (int64_t word = s->address >> shift; word <= (s->address + s->bytes - 1) >> shift;
             word++)
            add_word(&b, &c, word, (int)(word & (count - 1)));
    }
    for (int bank = 0; bank < count; bank++)
        if (b.depth[bank] > phase.wavefronts)
            phase = (tv_phase){phase.lanes, b.depth[bank], bank};
    return phase;
}

tv_phases tv_phases_of(const tv_warp_request *request)
{
    tv_phases phases = {0};
    int lanes = lanes_in_phase(request);
    const tv_byte_range *s = request->ranges, *end = s + request->count;
    while (s < end) {
        const tv_byte_range *first = s;
        while (s < end && s->lane <= (first->lane | (lanes - 1)))
            s++;
        phases.at[phases.count] = serve_phase(request->target, first, s);
        phases.wavefronts += phases.at[phases.count++].wavefronts;
    }
    phases.ideal = phases.count;
    return phases;
}

tv_lane_mask tv_colliding_lanes(const tv_warp_request *request, tv_phase phase)
{
    tv_lane_mask lanes = 0;
    for (const tv_byte_range *s = request->ranges; s < request->ranges + request->count; s++)
        for (int64_t address = s->address; address < s->address + s->bytes; address++)
            if (tv_bank_of(request->target, address) == phase.bank)
                lanes |= (tv_lane_mask)1 << s->lane;
    return lanes & phase.lanes;
}
