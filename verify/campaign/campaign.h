/* A campaign runs random copies on the simulator and on a GPU, and compares the results. */
#ifndef TV_VERIFY_CAMPAIGN_CAMPAIGN_H
#define TV_VERIFY_CAMPAIGN_CAMPAIGN_H

#include "verify/library.h"
#include "verify/results/result.h"

#include <stdatomic.h>

typedef struct {
    const char *instruction;
    int64_t copies, elements;
} tv_instruction_count;

typedef struct {
    const char *card, *unavailable; /* the GPU's name, or why none can be used */
    int64_t copies, elements;       /* on which simulator and GPU agreed */
    int64_t chains, wrong_chains;   /* among those copies */
    int64_t distinct;               /* never more than the true number, and seldom 1% less */
    double seconds;
    bool interrupted;
    TV_LIST(tv_instruction_count *) instructions; /* by name; a load and its store are two rows */

    /* The first copy that did not pass, if `generated` is set. */
    int64_t number;
    const char *generated;
    tv_result *shrunk;  /* NULL if it passed when it was run alone */
    const char *reason; /* in that case, what went wrong in its batch */
} tv_campaign;

/* A copy depends only on the seed, its number, and the ops that the library and the card have. */
typedef struct {
    tv_library_options library;
    int device;
    const char *kind; /* the name of the only kind to generate, or NULL */
    uint64_t seed;
    int64_t count;         /* of the whole campaign, which numbers its copies from 0 */
    int64_t shard, shards; /* this run takes the copies with number % shards == shard */
    double seconds;        /* after which no more copies are started */
    const atomic_bool *interrupt;

    /* May be NULL. It is called from one thread at a time. */
    void (*progress)(const tv_campaign *so_far, void *data);
    void *data;
} tv_campaign_options;

/* Stops at the first copy that does not pass, and shrinks it. NULL if the context has failed. */
const tv_campaign *tv_run_campaign(tv_ctx *cx, const tv_campaign_options *options);

/* --- The summary as JSON, and what it shares with the summary as text --- */

/* For a campaign with a copy that did not pass: the shell command that runs that copy again. */
const char *tv_campaign_command(tv_ctx *cx, const tv_campaign *c,
                                const tv_campaign_options *options);

/* For the same: why that copy is undecided, or NULL if it is refuted. */
const char *tv_campaign_undecided_reason(tv_ctx *cx, const tv_campaign *c);

void tv_put_campaign_json(tv_text *out, const tv_campaign *c, const tv_campaign_options *options);

#endif
