/* Drawing copies of any kind, putting one to the test, and shrinking one that fails it. */
#ifndef TV_VERIFY_CAMPAIGN_LOTTERY_H
#define TV_VERIFY_CAMPAIGN_LOTTERY_H

#include "verify/campaign/kind.h"

#include <stdatomic.h>

typedef struct {
    const tv_copy_kind *kind;
    const void *stock;
} tv_urn;

/* The kinds that a card runs. Threads may share it. */
typedef struct {
    TV_LIST(tv_urn) urns;
    int64_t shares;
} tv_lottery;

tv_lottery tv_lottery_of(tv_ctx *cx, const tv_library *library, tv_strings from, int arch);

/* All that it takes to draw one copy. */
typedef struct {
    size_t urn;
    tv_dice dice;
} tv_ticket;

tv_ticket tv_ticket_of(const tv_lottery *lottery, uint64_t seed, int64_t number);
const tv_recipe *tv_draw(tv_ctx *cx, const tv_lottery *lottery, tv_ticket *ticket);

/* What `sim --gpu` makes of a drawn copy. An error leaves it undecided. */
tv_result *tv_try_on_gpu(tv_ctx *cx, tv_gpu *gpu, const tv_recipe *recipe);

/* The result of the simplest copy found that has the same outcome as the ticket's. */
tv_result *tv_shrink(tv_ctx *cx, tv_gpu *gpu, const tv_lottery *lottery, tv_ticket ticket,
                     const atomic_bool *interrupt);

#endif
