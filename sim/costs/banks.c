#include "sim/costs/banks.h"

/* A phase moves at most 256 bytes. At worst they are single bits, each in a different word. */
enum { MAX_WORDS = 4096 };

/* Whether each lane has the address of lane ^ partner, wherever both are active. */
static bool pairs_share_addresses(const int64_t *addresses, tv_lane_mask active, int lanes,
                                  int partner)
{
    for (int lane = 0; lane < lanes; lane++)
        if (active >> lane & active >> (lane ^ partner) & 1 &&
            addresses[lane] != addresses[lane ^ partner])
            return false;
    return true;
}

/* Two phases of a wide load merge if its lanes share addresses in pairs, which halves the data. */
static bool phases_merge(const tv_warp_request *r)
{
    if (!r->may_merge)
        return false;
    int64_t addresses[TV_MAX_LANES];
    tv_lane_mask active = 0;
    for (int i = r->count; i-- > 0;) {
        addresses[r->ranges[i].lane] = r->ranges[i].address;
        active |= (tv_lane_mask)1 << r->ranges[i].lane;
    }
    return pairs_share_addresses(addresses, active, r->target->lanes, 1) ||
           pairs_share_addresses(addresses, active, r->target->lanes, 2);
}

static int lanes_in_phase(const tv_warp_request *r)
{
    if (r->bytes <= r->target->bank_bytes)
        return r->target->banks;
    return tv_bank_row_bytes(r->target) / r->bytes * (phases_merge(r) ? 2 : 1);
}

/* A phase's distinct words, in a linked list for each bank. A link is an index plus 1, or 0. */
typedef struct {
    uint16_t head[TV_MAX_BANKS], depth[TV_MAX_BANKS];
} banks;

typedef struct {
    int64_t word[MAX_WORDS];
    uint16_t next[MAX_WORDS], count;
} word_nodes;

static void add_word(banks *b, word_nodes *c, int64_t word, int bank)
{
    for (uint16_t i = b->head[bank]; i; i = c->next[i - 1])
        if (c->word[i - 1] == word)
            return;
    c->word[c->count] = word;
    c->next[c->count] = b->head[bank];
    b->head[bank] = ++c->count;
    b->depth[bank]++;
}

static tv_phase cost_of_phase(const tv_target *target, const tv_byte_range *first,
                              const tv_byte_range *end)
{
    int shift = __builtin_ctz((unsigned)target->bank_bytes), count = target->banks;
    banks b = {0};
    word_nodes c;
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
        phases.at[phases.count] = cost_of_phase(request->target, first, s);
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
