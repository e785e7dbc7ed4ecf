/* Each core draws and simulates a batch of copies, and then takes its turn at the GPU. Batches are
 * handed out in order and all are finished, so the first copy to fail does not depend on timing. */
#include "verify/campaign/campaign.h"

#include "base/map.h"
#include "verify/campaign/generator.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCH = 1024, MOST_CORES = 256 };
enum { BITS_FOR_A_COPY = 128, MOST_SEEN_WORDS = 1 << 25 };

typedef struct {
    const tv_campaign_options *options;
    tv_generator generator;
    int64_t total; /* of this shard */
    double start;
    atomic_int_fast64_t handed_out;
    atomic_bool stopped;

    pthread_mutex_t turn; /* for all that follows */
    tv_ctx *cx;
    tv_gpu gpu;
    tv_campaign *found;
    tv_map tallies;
    uint64_t *seen; /* a bit for the hash of each copy */
    size_t seen_words;
} run;

typedef struct {
    int64_t number;
    size_t urn, place; /* `place` among those packed for that urn */
    uint64_t hash;
    tv_packed_copy entrant;
} entry;

/* The packed copies of one kind. */
typedef struct {
    tv_text packed;
    size_t count;
    bool agreed[BATCH];
    const char *failure;
} load;

typedef struct {
    tv_ctx *cx, *scratch; /* for the batch, and for one copy */
    entry entries[BATCH];
    size_t count;
    load *loads; /* by urn */
} batch;

static const char *kept(tv_ctx *cx, const char *text)
{
    return text ? tv_substring(cx, text, strlen(text)) : NULL;
}

/* --- On every core --- */

static void enter(const run *r, batch *b, int64_t number)
{
    tv_copy_seed ticket = tv_seed_of_copy(&r->generator, r->options->seed, number);
    load *l = &b->loads[ticket.urn];
    entry *e = &b->entries[b->count++];
    *e = (entry){number, ticket.urn, l->count};
    tv_ctx_reset(b->scratch);
    const tv_plan_spec *spec = tv_generate_copy(b->scratch, &r->generator, &ticket);
    const tv_plan *plan = tv_lower(b->scratch, spec);
    if (!plan)
        return;
    e->hash = tv_hash(TV_HASH_START, spec->text, strlen(spec->text));
    e->entrant = r->generator.urns.at[ticket.urn].kind->pack(b->scratch, spec, plan, &l->packed);
    l->count += e->entrant.packed;
    for (size_t i = 0; i < TV_COUNT(e->entrant.instructions); i++)
        e->entrant.instructions[i] = kept(b->cx, e->entrant.instructions[i]);
}

/* False if there is none left. */
static bool fill(run *r, batch *b)
{
    const tv_campaign_options *o = r->options;
    if (r->stopped || *o->interrupt || tv_now() - r->start >= o->seconds)
        return false;
    int64_t first = atomic_fetch_add(&r->handed_out, BATCH);
    tv_ctx_reset(b->cx);
    b->count = 0;
    b->loads = TV_ARRAY(b->cx, load, r->generator.urns.count);
    for (size_t i = 0; b->loads && i < r->generator.urns.count; i++)
        b->loads[i].packed.cx = b->cx;
    for (int64_t i = first; b->loads && i < first + BATCH && i < r->total && !*o->interrupt; i++)
        enter(r, b, o->shard + i * o->shards);
    return first < r->total;
}

/* --- In turn --- */

static void tally(run *r, const char *instruction, int64_t elements)
{
    size_t length = strlen(instruction);
    tv_tally *t = tv_map_get(&r->tallies, instruction, length);
    if (!t) {
        t = TV_MAKE(r->cx, tv_tally, kept(r->cx, instruction));
        if (!t)
            return;
        tv_map_put(r->cx, &r->tallies, t->instruction, length, t);
        TV_PUSH(r->cx, &r->found->tallies, t);
    }
    t->copies++;
    t->elements += elements;
}

static void count(run *r, const entry *e)
{
    uint64_t hash = tv_random_word(&(tv_random){e->hash}), bit = (uint64_t)1 << (hash & 63);
    uint64_t *word = &r->seen[(hash >> 6) % r->seen_words];
    r->found->distinct += !(*word & bit);
    *word |= bit;
    r->found->copies++;
    r->found->elements += e->entrant.elements;
    for (size_t i = 0; i < TV_COUNT(e->entrant.instructions) && e->entrant.instructions[i]; i++)
        tally(r, e->entrant.instructions[i], e->entrant.elements);
}

/* A copy that fails alone, with no `reason`, is worth more than one that failed only in a batch. */
static void accuse(run *r, int64_t number, const char *text, const char *reason)
{
    tv_campaign *c = r->found;
    r->stopped = true;
    if (c->drawn && (!reason == !c->reason ? c->number < number : !c->reason))
        return;
    c->number = number;
    c->drawn = kept(r->cx, text);
    c->reason = kept(r->cx, reason);
}

/* Runs one copy as `sim --gpu` would. False if it does not pass. */
static bool retry(run *r, batch *b, const entry *e)
{
    tv_copy_seed ticket = tv_seed_of_copy(&r->generator, r->options->seed, e->number);
    tv_ctx_reset(b->scratch);
    const tv_plan_spec *spec = tv_generate_copy(b->scratch, &r->generator, &ticket);
    const tv_result *result = tv_judge_on_gpu(b->scratch, &r->gpu, spec);
    const char *failure = b->loads[e->urn].failure;
    if (!result)
        tv_fail(r->cx, "copy %lld cannot be drawn: %s", (long long)e->number, tv_error(b->scratch));
    else if (result->outcome != TV_RESULT_PASS)
        accuse(r, e->number, spec->text, NULL);
    else if (e->entrant.packed)
        accuse(r, e->number, spec->text, failure ? failure : "the GPU gave another result");
    else
        count(r, e);
    return result && result->outcome == TV_RESULT_PASS;
}

static void settle(run *r, batch *b)
{
    pid_t worker = r->gpu.worker.pid;
    for (size_t i = 0; i < r->generator.urns.count && !tv_failed(b->cx); i++) {
        load *l = &b->loads[i];
        tv_bytes packed = {l->packed.data, l->packed.length};
        if (l->count)
            l->failure =
                r->generator.urns.at[i].kind->screen(b->cx, &r->gpu, packed, l->count, l->agreed);
    }
    for (const entry *e = b->entries; e < b->entries + b->count && !tv_failed(b->cx); e++) {
        const load *l = &b->loads[e->urn];
        if (e->entrant.packed && !l->failure && l->agreed[e->place])
            count(r, e);
        else if (!retry(r, b, e))
            break;
    }
    if (tv_failed(b->cx))
        tv_exceed(r->cx, "%s", tv_error(b->cx));
    if (tv_failed(r->cx))
        r->stopped = true;
    /* A worker that this thread has restarted would die with the thread. */
    if (r->gpu.worker.pid != worker)
        tv_gpu_close(&r->gpu);
    r->found->seconds = tv_now() - r->start;
    if (r->options->progress)
        r->options->progress(r->found, r->options->data);
}

static void *work(void *data)
{
    run *r = data;
    batch b = {tv_ctx_new(), tv_ctx_new()};
    while (b.cx && b.scratch && fill(r, &b)) {
        pthread_mutex_lock(&r->turn);
        settle(r, &b);
        pthread_mutex_unlock(&r->turn);
    }
    tv_ctx_free(b.cx);
    tv_ctx_free(b.scratch);
    return NULL;
}

/* --- The whole --- */

static void work_on_all_cores(run *r)
{
    pthread_t threads[MOST_CORES];
    long cores = sysconf(_SC_NPROCESSORS_ONLN), started = 0;
    while (started + 1 < cores && started < MOST_CORES &&
           pthread_create(&threads[started], NULL, work, r) == 0)
        started++;
    work(r);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int by_instruction(const void *a, const void *b)
{
    return strcmp((*(tv_tally *const *)a)->instruction, (*(tv_tally *const *)b)->instruction);
}

static void conduct(run *r)
{
    const tv_campaign_options *o = r->options;
    tv_campaign *c = r->found;
    r->total = o->count > o->shard ? (o->count - o->shard - 1) / o->shards + 1 : 0;
    size_t words_each = BITS_FOR_A_COPY / 64, enough = MOST_SEEN_WORDS / words_each;
    r->seen_words = ((size_t)r->total < enough ? (size_t)r->total + 1 : enough) * words_each;
    r->seen = calloc(r->seen_words, sizeof *r->seen); /* only the pages in use take memory */
    if (!r->seen) {
        tv_exceed(r->cx, "out of memory");
        return;
    }
    r->start = tv_now();
    work_on_all_cores(r);
    free(r->seen);
    c->interrupted = *o->interrupt && c->copies < r->total;
    if (c->tallies.count)
        qsort(c->tallies.at, c->tallies.count, sizeof *c->tallies.at, by_instruction);
    if (!c->drawn || c->reason)
        return;
    tv_copy_seed ticket = tv_seed_of_copy(&r->generator, o->seed, c->number);
    c->shrunk = tv_shrink_copy(r->cx, &r->gpu, &r->generator, ticket, o->interrupt);
    if (c->shrunk && c->shrunk->outcome == TV_RESULT_PASS)
        c->shrunk = NULL, c->reason = "it did not pass at first";
}

const tv_campaign *tv_run_campaign(tv_ctx *cx, const tv_campaign_options *options)
{
    const tv_library *library = tv_library_open(cx, &options->library);
    run r = {options, .turn = PTHREAD_MUTEX_INITIALIZER, .cx = cx,
             .found = TV_NEW(cx, tv_campaign)};
    if (!library || !r.found)
        return NULL;
    r.gpu = tv_gpu_open(cx, options->device);
    r.found->missing = r.gpu.unavailable;
    r.found->card = r.gpu.card;
    if (!r.gpu.unavailable)
        r.generator = tv_make_generator(cx, library, options->library.from, r.gpu.arch);
    if (!r.gpu.unavailable && !tv_failed(cx))
        conduct(&r);
    tv_gpu_close(&r.gpu);
    return tv_failed(cx) ? NULL : r.found;
}
