/* Both ends of a worker. A call is a `call` header and its parts, and is answered by a bool
 * and one part: the reply or, if the bool is set, the error. A part is its length, then its bytes.
 */
#include "kernels/worker.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define MAX_PRINTED 1024
#define SECONDS_TO_EXIT 5.0

typedef struct {
    tv_task *task; /* valid in the child too, because fork keeps addresses */
    size_t part_count;
} call;

typedef struct {
    int socket;
    double deadline;
    bool timed_out;
} channel;

double tv_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static bool wait_for(channel *c, short event)
{
    for (;;) {
        double left = c->deadline - tv_now();
        c->timed_out = left <= 0;
        if (c->timed_out)
            return false;
        struct pollfd watched = {.fd = c->socket, .events = event};
        int ready = poll(&watched, 1, left > 60 ? 60000 : (int)(left * 1000) + 1);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready > 0;
    }
}

/* Adds the result of a send or a recv to `done`, and waits if it would have blocked. False on an
 * error, at the end of the stream, or when time is up. */
static bool advance(channel *c, short event, size_t *done, ssize_t moved)
{
    *done += moved > 0 ? (size_t)moved : 0;
    return moved > 0 || (moved < 0 && (errno == EINTR || errno == EAGAIN) && wait_for(c, event));
}

static bool send_bytes(channel *c, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;)
        if (!advance(c, POLLOUT, &done,
                     send(c->socket, (const char *)bytes + done, length - done,
                          MSG_NOSIGNAL | MSG_DONTWAIT)))
            return false;
    return true;
}

static bool receive_bytes(channel *c, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;)
        if (!advance(c, POLLIN, &done,
                     recv(c->socket, (char *)bytes + done, length - done, MSG_DONTWAIT)))
            return false;
    return true;
}

static bool send_part(channel *c, tv_bytes part)
{
    return send_bytes(c, &part.length, sizeof part.length) && send_bytes(c, part.at, part.length);
}

static bool receive_part(tv_ctx *cx, channel *c, tv_bytes *part)
{
    size_t length = 0;
    if (!receive_bytes(c, &length, sizeof length) || length == SIZE_MAX)
        return false;
    char *bytes = tv_alloc_raw(cx, length + 1);
    if (!bytes || !receive_bytes(c, bytes, length))
        return false;
    bytes[length] = '\0';
    *part = (tv_bytes){bytes, length};
    return true;
}

/* --- The child --- */

/* False when there is nothing more to do: the parent has closed the socket, or the task has failed.
 */
static bool serve_one(tv_ctx *cx, channel *c, void **state)
{
    call header = {0};
    if (!receive_bytes(c, &header, sizeof header) || !header.task)
        return false;
    tv_bytes *parts = TV_ARRAY(cx, tv_bytes, header.part_count);
    for (size_t i = 0; i < header.part_count; i++)
        if (!parts || !receive_part(cx, c, &parts[i]))
            return false;

    tv_text reply = {.cx = cx};
    header.task(&(tv_worker_request){cx, state, parts, header.part_count, &reply});
    fflush(stdout);
    bool failed = tv_failed(cx);
    tv_bytes part = {reply.data, reply.length};
    return send_bytes(c, &failed, sizeof failed) &&
           send_part(c, failed ? tv_bytes_of_string(tv_error(cx)) : part) && !failed;
}

static _Noreturn void serve(int socket, int log)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a hung kernel must not outlive its parent */
#endif
    signal(SIGINT, SIG_IGN); /* the parent decides how to handle Ctrl-C */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);

    channel c = {socket, INFINITY};
    void *state = NULL;
    tv_ctx *cx = tv_ctx_new();
    while (cx && serve_one(cx, &c, &state))
        tv_ctx_reset(cx);
    _exit(0);
}

/* --- The parent --- */

/* An anonymous file for the child's output, or /dev/null if none can be created. */
static int open_log(void)
{
    FILE *file = tmpfile();
    if (!file)
        return open("/dev/null", O_RDWR | O_CLOEXEC);
    int log = fcntl(fileno(file), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    fclose(file);
    fcntl(log, F_SETFL, O_APPEND);
    return log;
}

static bool start(tv_worker *worker)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    int log = open_log();
    fflush(NULL); /* otherwise the child would inherit buffered output */
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        serve(ends[1], log);
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        close(log);
        errno = cause;
        return false;
    }
    *worker = (tv_worker){pid, ends[0], log};
    return true;
}

/* Gives the child `seconds` to exit, kills it, and returns its wait status. */
static int terminate(tv_worker *worker, double seconds)
{
    channel c = {worker->socket, tv_now() + seconds};
    char byte;
    shutdown(worker->socket, SHUT_WR);
    while (receive_bytes(&c, &byte, 1))
        continue;
    kill(worker->pid, SIGKILL);
    int status = tv_wait_for_child(worker->pid);
    close(worker->socket);
    close(worker->log);
    *worker = (tv_worker){0};
    return status;
}

void tv_worker_stop(tv_worker *worker)
{
    if (worker->pid)
        terminate(worker, SECONDS_TO_EXIT);
}

static const char *printed_since(tv_ctx *cx, const tv_worker *worker, off_t offset)
{
    char bytes[MAX_PRINTED];
    ssize_t length = pread(worker->log, bytes, sizeof bytes, offset);
    return tv_substring(cx, bytes, length > 0 ? (size_t)length : 0);
}

static const char *exit_status_text(tv_ctx *cx, int status)
{
    if (status == -1)
        return "its process left without an answer";
    if (WIFSIGNALED(status))
        return tv_format(cx, "its process crashed (%s)", strsignal(WTERMSIG(status)));
    return tv_format(cx, "its process exited without a reply (exit code %d)", WEXITSTATUS(status));
}

/* Ends a worker whose call has failed. `error` is the task's own, or NULL. */
static tv_reply give_up(tv_ctx *cx, tv_worker *worker, const channel *c, const char *error,
                        double seconds)
{
    const char *printed = printed_since(cx, worker, worker->logged);
    int status = terminate(worker, c->timed_out || tv_failed(cx) ? 0 : SECONDS_TO_EXIT);
    const char *failure = error          ? error
                          : c->timed_out ? tv_format(cx, "it did not finish within %g s", seconds)
                                         : exit_status_text(cx, status);
    return (tv_reply){{"", 0}, failure, printed};
}

/* Small parts go together, since each send wakes the child. */
static bool send_call(channel *c, tv_task *task, const tv_bytes *parts, size_t part_count)
{
    char pending[4096];
    size_t used = sizeof(call);
    memcpy(pending, &(call){task, part_count}, used);
    for (size_t i = 0; i < part_count; i++) {
        const tv_bytes *part = &parts[i];
        if (used + sizeof part->length + part->length > sizeof pending) {
            if (!send_bytes(c, pending, used) || !send_part(c, *part))
                return false;
            used = 0;
            continue;
        }
        memcpy(pending + used, &part->length, sizeof part->length);
        if (part->length)
            memcpy(pending + used + sizeof part->length, part->at, part->length);
        used += sizeof part->length + part->length;
    }
    return send_bytes(c, pending, used);
}

tv_reply tv_worker_send(tv_ctx *cx, tv_worker *worker, tv_task *task, const tv_bytes *parts,
                        size_t part_count, double seconds)
{
    tv_reply reply = {.bytes = {"", 0}, .printed = ""};
    if (!worker->pid && !start(worker)) {
        reply.failure = tv_format(cx, "no process could be started: %s", strerror(errno));
        return reply;
    }
    worker->logged = lseek(worker->log, 0, SEEK_END);
    channel c = {worker->socket, tv_now() + seconds};
    return send_call(&c, task, parts, part_count) ? reply : give_up(cx, worker, &c, NULL, seconds);
}

tv_reply tv_worker_receive(tv_ctx *cx, tv_worker *worker, double seconds)
{
    channel c = {worker->socket, tv_now() + seconds};
    bool failed = false;
    tv_bytes part = {"", 0};
    bool ok = receive_bytes(&c, &failed, sizeof failed) && receive_part(cx, &c, &part);
    if (ok && !failed)
        return (tv_reply){part, NULL, ""};
    return give_up(cx, worker, &c, ok ? part.at : NULL, seconds);
}

tv_reply tv_worker_call(tv_ctx *cx, tv_worker *worker, tv_task *task, const tv_bytes *parts,
                        size_t part_count, double seconds)
{
    tv_reply sent = tv_worker_send(cx, worker, task, parts, part_count, seconds);
    return sent.failure ? sent : tv_worker_receive(cx, worker, seconds);
}
