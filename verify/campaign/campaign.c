/* Each core generates and simulates a batch of copies, and then locks the GPU to run it. Batches
 * are handed out in order and all are finished, so the first failure does not depend on timing. */
#include "verify/campaign/campaign.h"

#include "base/map.h"
#include "verify/campaign/generator.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { BATCH_SIZE = 1024, MAX_CORES = 256 };
enum { SEEN_BITS_PER_COPY = 128, MAX_SEEN_WORDS = 1 << 25 };

typedef struct {
    const tv_campaign_options *options;
    tv_generator generator;
    int64_t total; /* of this shard */
    double start;
    atomic_int_fast64_t next_index;
    atomic_bool stopped;

    pthread_mutex_t lock; /* guards all the fields below */
    tv_ctx *cx;
    tv_gpu gpu;
    tv_campaign *campaign;
    tv_map instructions;
    uint64_t *seen; /* a bit for the hash of each copy */
    size_t seen_words;
} runner;

typedef struct {
    int64_t number;
    size_t kind_index, index; /* `index` is among the packed copies of that kind */
    uint64_t hash;
    tv_packed_copy copy;
} entry;

/* The packed copies of one kind. */
typedef struct {
    tv_text packed;
    size_t count;
    uint64_t digests[BATCH_SIZE]; /* from the GPU, unless `failure` is set */
    const char *failure;
} kind_batch;

typedef struct {
    tv_ctx *cx, *scratch; /* for the batch, and for one copy */
    entry entries[BATCH_SIZE];
    size_t count;
    kind_batch *by_kind;
} batch;

/* --- On every core --- */

static void add_copy(const runner *r, batch *b, int64_t number)
{
    tv_copy_seed copy_seed = tv_seed_of_copy(&r->generator, r->options->seed, number);
    kind_batch *k = &b->by_kind[copy_seed.kind_index];
    entry *e = &b->entries[b->count++];
    *e = (entry){number, copy_seed.kind_index, k->count};
    tv_ctx_reset(b->scratch);
    const tv_plan_spec *spec = tv_generate_copy(b->scratch, &r->generator, &copy_seed);
    const tv_copy_kind *kind = r->generator.kinds.at[copy_seed.kind_index].kind;
    const tv_plan *plan = kind->judge ? NULL : tv_lower(b->scratch, spec);
    if (!spec || tv_failed(b->scratch))
        return;
    e->hash = tv_hash(TV_HASH_START, spec->text, strlen(spec->text));
    e->copy = kind->pack(b->scratch, spec, plan, &k->packed);
    k->count += e->copy.packed;
    for (size_t i = 0; i < TV_COUNT(e->copy.instructions); i++)
        e->copy.instructions[i] = tv_copy_string(b->cx, e->copy.instructions[i]);
}

/* False if no copies are left, or the campaign has stopped. */
static bool fill_batch(runner *r, batch *b)
{
    const tv_campaign_options *o = r->options;
    if (r->stopped || *o->interrupt || tv_now() - r->start >= o->seconds)
        return false;
    int64_t first = atomic_fetch_add(&r->next_index, BATCH_SIZE);
    tv_ctx_reset(b->cx);
    b->count = 0;
    b->by_kind = TV_ARRAY(b->cx, kind_batch, r->generator.kinds.count);
    for (size_t i = 0; b->by_kind && i < r->generator.kinds.count; i++)
        b->by_kind[i].packed.cx = b->cx;
    for (int64_t i = first; b->by_kind && i < first + BATCH_SIZE && i < r->total && !*o->interrupt;
         i++)
        add_copy(r, b, o->shard + i * o->shards);
    return first < r->total;
}

/* --- With the lock held --- */

static void count_instruction(runner *r, const char *instruction, int64_t elements)
{
    size_t length = strlen(instruction);
    tv_instruction_count *t = tv_map_get(&r->instructions, instruction, length);
    if (!t) {
        t = TV_MAKE(r->cx, tv_instruction_count, tv_copy_string(r->cx, instruction));
        if (!t)
            return;
        tv_map_put(r->cx, &r->instructions, t->instruction, length, t);
        TV_PUSH(r->cx, &r->campaign->instructions, t);
    }
    t->copies++;
    t->elements += elements;
}

static void count_copy(runner *r, const entry *e)
{
    uint64_t hash = tv_random_word(&(tv_random){e->hash}), bit = (uint64_t)1 << (hash & 63);
    uint64_t *word = &r->seen[(hash >> 6) % r->seen_words];
    r->campaign->distinct += !(*word & bit);
    *word |= bit;
    r->campaign->copies++;
    r->campaign->chains += e->copy.is_chain;
    r->campaign->wrong_chains += e->copy.is_wrong;
    r->campaign->elements += e->copy.elements;
    for (size_t i = 0; i < TV_COUNT(e->copy.instructions) && e->copy.instructions[i]; i++)
        count_instruction(r, e->copy.instructions[i], e->copy.elements);
}

/* Keeps the failure with the lowest number. But a copy that fails alone, which has no `reason`,
 * always replaces one that failed only in its batch. */
static void record_failure(runner *r, int64_t number, const char *text, const char *reason)
{
    tv_campaign *c = r->campaign;
    r->stopped = true;
    if (c->generated && (!reason == !c->reason ? c->number < number : !c->reason))
        return;
    c->number = number;
    c->generated = tv_copy_string(r->cx, text);
    c->reason = tv_copy_string(r->cx, reason);
}

/* Runs one copy as `sim --gpu` would. False if it does not pass. */
static bool run_alone(runner *r, batch *b, const entry *e)
{
    tv_copy_seed copy_seed = tv_seed_of_copy(&r->generator, r->options->seed, e->number);
    tv_ctx_reset(b->scratch);
    const tv_plan_spec *spec = tv_generate_copy(b->scratch, &r->generator, &copy_seed);
    const tv_result *result = tv_judge_on_gpu(b->scratch, &r->gpu, spec);
    const char *failure = b->by_kind[e->kind_index].failure;
    if (!result)
        tv_fail(r->cx, "copy %lld cannot be generated: %s", (long long)e->number,
                tv_error(b->scratch));
    else if (result->outcome != TV_RESULT_PASS)
        record_failure(r, e->number, spec->text, NULL);
    else if (e->copy.packed)
        record_failure(r, e->number, spec->text, failure ? failure : "the GPU gave another result");
    else
        count_copy(r, e);
    return result && result->outcome == TV_RESULT_PASS;
}

static void run_batch(runner *r, batch *b)
{
    pid_t worker = r->gpu.worker.pid;
    for (size_t i = 0; i < r->generator.kinds.count && !tv_failed(b->cx); i++) {
        kind_batch *k = &b->by_kind[i];
        if (k->count)
            k->failure = r->generator.kinds.at[i].kind->run_batch(b->cx, &r->gpu, k->packed.data,
                                                                  k->count, k->digests);
    }
    for (const entry *e = b->entries; e < b->entries + b->count && !tv_failed(b->cx); e++) {
        const kind_batch *k = &b->by_kind[e->kind_index];
        if (e->copy.packed && !k->failure && k->digests[e->index] == e->copy.digest)
            count_copy(r, e);
        else if (!run_alone(r, b, e))
            break;
    }
    if (tv_failed(b->cx))
        tv_exceed(r->cx, "%s", tv_error(b->cx));
    if (tv_failed(r->cx))
        r->stopped = true;
    /* A worker that this thread has restarted would die with the thread. */
    if (r->gpu.worker.pid != worker)
        tv_gpu_close(&r->gpu);
    r->campaign->seconds = tv_now() - r->start;
    if (r->options->progress)
        r->options->progress(r->campaign, r->options->data);
}

static void *work(void *data)
{
    runner *r = data;
    batch b = {tv_ctx_new(), tv_ctx_new()};
    while (b.cx && b.scratch && fill_batch(r, &b)) {
        pthread_mutex_lock(&r->lock);
        run_batch(r, &b);
        pthread_mutex_unlock(&r->lock);
    }
    tv_ctx_free(b.cx);
    tv_ctx_free(b.scratch);
    return NULL;
}

/* --- The campaign --- */

static void work_on_all_cores(runner *r)
{
    pthread_t threads[MAX_CORES];
    long cores = sysconf(_SC_NPROCESSORS_ONLN), started = 0;
    while (started + 1 < cores && started < MAX_CORES &&
           pthread_create(&threads[started], NULL, work, r) == 0)
        started++;
    work(r);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int by_instruction(const void *a, const void *b)
{
    return strcmp((*(tv_instruction_count *const *)a)->instruction,
                  (*(tv_instruction_count *const *)b)->instruction);
}

static void run_copies(runner *r)
{
    const tv_campaign_options *o = r->options;
    tv_campaign *c = r->campaign;
    r->total = o->count > o->shard ? (o->count - o->shard - 1) / o->shards + 1 : 0;
    size_t words_each = SEEN_BITS_PER_COPY / 64, max_copies = MAX_SEEN_WORDS / words_each;
    r->seen_words =
        ((size_t)r->total < max_copies ? (size_t)r->total + 1 : max_copies) * words_each;
    r->seen = calloc(r->seen_words, sizeof *r->seen); /* only the pages in use take memory */
    if (!r->seen) {
        tv_exceed(r->cx, "out of memory");
        return;
    }
    r->start = tv_now();
    work_on_all_cores(r);
    free(r->seen);
    c->interrupted = *o->interrupt && c->copies < r->total;
    if (c->instructions.count)
        qsort(c->instructions.at, c->instructions.count, sizeof *c->instructions.at,
              by_instruction);
    if (!c->generated || c->reason)
        return;
    tv_copy_seed copy_seed = tv_seed_of_copy(&r->generator, o->seed, c->number);
    c->shrunk = tv_shrink_copy(r->cx, &r->gpu, &r->generator, copy_seed, o->interrupt);
    if (c->shrunk && c->shrunk->outcome == TV_RESULT_PASS)
        c->shrunk = NULL, c->reason = "it did not pass at first";
}

const tv_campaign *tv_run_campaign(tv_ctx *cx, const tv_campaign_options *options)
{
    const tv_library *library = tv_library_open(cx, &options->library);
    runner r = {options, .lock = PTHREAD_MUTEX_INITIALIZER, .cx = cx,
                .campaign = TV_NEW(cx, tv_campaign)};
    if (!library || !r.campaign)
        return NULL;
    r.gpu = tv_gpu_open(cx, options->device);
    r.campaign->unavailable = r.gpu.unavailable;
    r.campaign->card = r.gpu.card;
    if (!r.gpu.unavailable)
        r.generator =
            tv_make_generator(cx, library, options->library.from, r.gpu.arch, options->kind);
    if (!r.gpu.unavailable && !tv_failed(cx))
        run_copies(&r);
    tv_gpu_close(&r.gpu);
    return tv_failed(cx) ? NULL : r.campaign;
}
