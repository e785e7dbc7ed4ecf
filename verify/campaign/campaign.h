/* Random copies, simulator against GPU. */
#ifndef TV_VERIFY_CAMPAIGN_CAMPAIGN_H
#define TV_VERIFY_CAMPAIGN_CAMPAIGN_H

#include "verify/library.h"
#include "verify/results/result.h"

#include <stdatomic.h>

typedef struct {
    const char *instruction;
    int64_t copies, elements;
} tv_tally;

typedef struct {
    const char *card, *missing; /* one is set: `missing` says why there is no GPU */
    int64_t copies, elements;   /* on which simulator and GPU agreed */
    int64_t distinct;           /* never more than the true number, and seldom 1% less */
    double seconds;
    bool interrupted;
    TV_LIST(tv_tally *) tallies; /* by name; a load and its store count in two */

    /* The first copy that did not pass, if `drawn` is set. */
    int64_t number;
    const char *drawn;
    tv_result *shrunk;  /* NULL if it passed when it was run alone */
    const char *reason; /* then, what went wrong in its batch */
} tv_campaign;

/* A copy depends only on the seed, its number, and the ops that the library and the card have. */
typedef struct {
    tv_library_options library;
    int device;
    uint64_t seed;
    int64_t count;         /* of the whole campaign, which numbers its copies from 0 */
    int64_t shard, shards; /* this run takes those that leave `shard` when divided by `shards` */
    double seconds;        /* after which no more are started */
    const atomic_bool *interrupt;
    void (*progress)(const tv_campaign *so_far,
                     void *data); /* or NULL; from one thread at a time */
    void *data;
} tv_campaign_options;

/* Stops at the first copy that does not pass, and shrinks it. NULL if the context has failed. */
const tv_campaign *tv_run_campaign(tv_ctx *cx, const tv_campaign_options *options);

#endif
