/* A file of the cache is named by a hash of all that went into the compiler. It holds the worker's
 * reply, then a checksum that starts from the name; any other content is a miss. The cache only
 * saves time, so a failure to read or write it is not an error. */
#define _GNU_SOURCE /* NOLINT: for sched_getaffinity */
#include "kernels/compiler.h"

#include "base/arithmetic.h"
#include "base/file.h"
#include "base/map.h"
#include "kernels/nvrtc.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#define SECONDS_TO_LOAD 60.0
#define SECONDS_TO_COMPILE 120.0
#define CACHE_FORMAT "tvcheck cache 1"
#define MAX_CACHED_BYTES ((size_t)256 << 20)

typedef TV_LIST(tv_bytes) pieces;

/* Each piece is copied, so that it is aligned and terminated. */
static pieces split(tv_ctx *cx, tv_bytes reply)
{
    pieces all = {0};
    const char *at = reply.at, *end = at + reply.length;
    for (size_t length; (size_t)(end - at) >= sizeof length; at += length) {
        memcpy(&length, at, sizeof length);
        at += sizeof length;
        if (length > (size_t)(end - at))
            break;
        TV_PUSH(cx, &all, (tv_bytes){tv_substring(cx, at, length), length});
    }
    return tv_failed(cx) ? (pieces){0} : all;
}

static int64_t usable_processors(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return tv_max(1, sysconf(_SC_NPROCESSORS_ONLN));
}

tv_compiler tv_compiler_open(tv_ctx *cx)
{
    tv_compiler compiler = {.identity = "",
                            .jobs = (size_t)tv_min(usable_processors(), TV_MAX_COMPILERS)};
    tv_reply reply =
        tv_worker_call(cx, compiler.workers, tv_nvrtc_describe, NULL, 0, SECONDS_TO_LOAD);
    if (reply.failure)
        return (tv_compiler){.unavailable = reply.failure, .jobs = 1};
    pieces all = split(cx, reply.bytes);
    if (all.count)
        compiler.identity = all.at[0].at;
    for (size_t i = 1; i < all.count; i++)
        TV_PUSH(cx, &compiler.include_dirs, all.at[i].at);
    return compiler;
}

void tv_compiler_close(tv_compiler *compiler)
{
    for (size_t i = 0; i < TV_MAX_COMPILERS; i++)
        tv_worker_stop(&compiler->workers[i]);
}

/* --- The cache --- */

/* NULL if there is to be no cache. */
static const char *cache_folder(tv_ctx *cx)
{
    const char *configured = getenv("TVCHECK_CACHE_DIR"), *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (configured)
        return *configured ? configured : NULL;
    if (xdg && *xdg)
        return tv_format(cx, "%s/tvcheck", xdg);
    return home && *home ? tv_format(cx, "%s/.cache/tvcheck", home) : NULL;
}

static uint64_t key_of(const tv_compiler *compiler, uint64_t inputs, pieces request)
{
    uint64_t key = tv_hash(TV_HASH_START, CACHE_FORMAT, sizeof CACHE_FORMAT);
    key = tv_hash(key, compiler->identity, strlen(compiler->identity) + 1);
    key = tv_hash(key, &inputs, sizeof inputs);
    for (size_t i = 0; i < request.count; i++) {
        key = tv_hash(key, &request.at[i].length, sizeof request.at[i].length);
        key = tv_hash(key, request.at[i].at, request.at[i].length);
    }
    return key;
}

static bool read_cached(tv_ctx *cx, const char *path, uint64_t key, tv_bytes *reply)
{
    size_t length = 0;
    const char *bytes = tv_read_file(cx, path, MAX_CACHED_BYTES, &length);
    tv_take_error(cx); /* an entry that cannot be read, for any reason, is a cache miss */
    if (!bytes || length < sizeof key)
        return false;
    *reply = (tv_bytes){bytes, length - sizeof key};
    uint64_t checksum = tv_hash(key, bytes, reply->length);
    return memcmp(bytes + reply->length, &checksum, sizeof checksum) == 0;
}

static void write_cached(tv_ctx *cx, const char *path, uint64_t key, tv_bytes reply)
{
    tv_mark mark = tv_ctx_mark(cx);
    tv_make_parent_folders(cx, path);
    uint64_t checksum = tv_hash(key, reply.at, reply.length);
    tv_text file = {.cx = cx};
    tv_put_bytes(&file, reply.at, reply.length);
    tv_put_bytes(&file, (const char *)&checksum, sizeof checksum);
    if (!tv_failed(cx))
        tv_write_file(cx, path, file.data, file.length);
    tv_take_error(cx); /* no result depends on the cache */
    tv_ctx_rewind(cx, mark);
}

/* --- Compiling --- */

static void push_strings(tv_ctx *cx, pieces *request, tv_strings strings)
{
    for (size_t i = 0; i < strings.count; i++)
        TV_PUSH(cx, request, tv_bytes_of_string(strings.at[i]));
}

static tv_compiled failure(const char *why)
{
    return (tv_compiled){false, why, {"", 0}, {"", 0}};
}

/* A program that a worker has in hand, or whose reply is known already. */
typedef struct {
    uint64_t key;
    const char *path; /* in the cache, or NULL */
    bool is_running;
    tv_reply reply;
} job;

static job start_job(tv_ctx *cx, const tv_compiler *compiler, tv_worker *worker,
                     const tv_program *program)
{
    pieces request = {0};
    TV_PUSH(cx, &request, TV_BYTES_OF(program->options.count));
    TV_PUSH(cx, &request, tv_bytes_of_string(program->source));
    push_strings(cx, &request, program->options);
    push_strings(cx, &request, program->headers);

    job j = {key_of(compiler, program->inputs, request)};
    const char *folder = program->inputs ? cache_folder(cx) : NULL;
    j.path = folder ? tv_format(cx, "%s/%016" PRIx64, folder, j.key) : NULL;
    if (tv_failed(cx) || (j.path && read_cached(cx, j.path, j.key, &j.reply.bytes)))
        return j;
    j.reply =
        tv_worker_send(cx, worker, tv_nvrtc_compile, request.at, request.count, SECONDS_TO_COMPILE);
    j.is_running = !j.reply.failure;
    return j;
}

static tv_compiled finish_job(tv_ctx *cx, tv_worker *worker, const job *j)
{
    tv_reply reply = j->is_running ? tv_worker_receive(cx, worker, SECONDS_TO_COMPILE) : j->reply;
    if (tv_failed(cx))
        return failure(tv_error(cx));
    if (reply.failure)
        return failure(tv_format(cx, "NVRTC failed: %s", reply.failure));
    if (j->is_running && j->path)
        write_cached(cx, j->path, j->key, reply.bytes);
    pieces all = split(cx, reply.bytes);
    if (all.count != TV_NVRTC_PIECES)
        return failure("NVRTC's answer could not be read");
    return (tv_compiled){*(const char *)all.at[TV_NVRTC_COMPILED].at != 0, all.at[TV_NVRTC_LOG].at,
                         all.at[TV_NVRTC_PTX], all.at[TV_NVRTC_CUBIN]};
}

/* The programs are dealt out in turn, and a worker gets its next one when its last is in. */
void tv_compile_all(tv_ctx *cx, tv_compiler *compiler, const tv_program *programs, size_t count,
                    tv_compiled *compiled)
{
    job jobs[TV_MAX_COMPILERS];
    size_t width = compiler->jobs;
    for (size_t i = 0; i < count + width; i++) {
        tv_worker *worker = &compiler->workers[i % width];
        if (i >= width)
            compiled[i - width] = finish_job(cx, worker, &jobs[i % width]);
        if (i < count)
            jobs[i % width] = start_job(cx, compiler, worker, &programs[i]);
    }
}

tv_compiled tv_compile(tv_ctx *cx, tv_compiler *compiler, const tv_program *program)
{
    tv_compiled compiled;
    tv_compile_all(cx, compiler, program, 1, &compiled);
    return compiled;
}
