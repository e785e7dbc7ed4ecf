#include "sim/costs/banks.h"

/* A phase serves 256 bytes at most, as single bits at worst, each in a word of its own. */
enum { MAX_WORDS = 4096 };

/* Whether each lane has the address of its partner, where both are on. */
static bool pairs_agree(const int64_t *addresses, uint32_t on, int partner)
{
    for (int lane = 0; lane < TV_WARP; lane++)
        if (on >> lane & on >> (lane ^ partner) & 1 && addresses[lane] != addresses[lane ^ partner])
            return false;
    return true;
}

/* A wide load in which lanes share addresses in pairs returns half as much, so phases merge. */
static bool merges(const tv_warp_request *r)
{
    if (r->kind != TV_PLAIN_COPY || r->store)
        return false;
    int64_t addresses[TV_WARP];
    uint32_t on = 0;
    for (int i = r->count; i-- > 0;) {
        addresses[r->stretches[i].lane] = r->stretches[i].address;
        on |= 1U << r->stretches[i].lane;
    }
    return pairs_agree(addresses, on, 1) || pairs_agree(addresses, on, 2);
}

static int lanes_in_phase(const tv_warp_request *r)
{
    if (r->bytes <= TV_BANK_BYTES)
        return TV_WARP;
    return TV_BANKS * TV_BANK_BYTES / r->bytes * (merges(r) ? 2 : 1);
}

/* The distinct words of a phase, chained by bank. Links count from 1. */
typedef struct {
    uint16_t newest[TV_BANKS], depth[TV_BANKS];
    uint32_t users[TV_BANKS];
} banks;

typedef struct {
    int64_t word[MAX_WORDS];
    uint16_t older[MAX_WORDS], count;
} chains;

static void add_word(banks *b, chains *c, int64_t word, int lane)
{
    int bank = (int)(word & (TV_BANKS - 1));
    b->users[bank] |= 1U << lane;
    for (uint16_t i = b->newest[bank]; i; i = c->older[i - 1])
        if (c->word[i - 1] == word)
            return;
    c->word[c->count] = word;
    c->older[c->count] = b->newest[bank];
    b->newest[bank] = ++c->count;
    b->depth[bank]++;
}

static tv_phase serve_phase(const tv_stretch *first, const tv_stretch *end)
{
    banks b = {0};
    chains c;
    c.count = 0;
    tv_phase phase = {0};
    for (const tv_stretch *s = first; s < end; s++) {
        phase.lanes |= 1U << s->lane;
        for (int64_t word = s->address >> 2; word <= (s->address + s->bytes - 1) >> 2; word++)
            add_word(&b, &c, word, s->lane);
    }
    for (int bank = 0; bank < TV_BANKS; bank++)
        if (b.depth[bank] > phase.wavefronts)
            phase = (tv_phase){phase.lanes, b.depth[bank], bank, b.users[bank]};
    return phase;
}

tv_phases tv_serve(const tv_warp_request *request)
{
    tv_phases phases = {0};
    int lanes = lanes_in_phase(request);
    const tv_stretch *s = request->stretches, *end = s + request->count;
    while (s < end) {
        const tv_stretch *first = s;
        while (s < end && s->lane <= (first->lane | (lanes - 1)))
            s++;
        phases.at[phases.count] = serve_phase(first, s);
        phases.wavefronts += phases.at[phases.count++].wavefronts;
    }
    phases.ideal = phases.count;
    return phases;
}
