#include "kernels/worker.h"

#include "tests/support/support.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void join(const tv_worker_request *request)
{
    for (size_t i = 0; i < request->part_count; i++)
        tv_put_bytes(request->reply, request->parts[i].at, request->parts[i].length);
}

static void greet(const tv_worker_request *request)
{
    tv_put(request->reply, *request->state ? "again" : "fresh");
    *request->state = request->state;
}

static void fault(const tv_worker_request *request)
{
    printf("an assertion failed\n");
    tv_fail(request->cx, "misaligned address");
}

static void crash(const tv_worker_request *request)
{
    (void)request;
    raise(SIGKILL);
}

static void exit_early(const tv_worker_request *request)
{
    (void)request;
    _exit(7);
}

static void hang(const tv_worker_request *request)
{
    (void)request;
    signal(SIGTERM, SIG_IGN);
    for (;;)
        pause();
}

static tv_reply call(tv_worker *worker, tv_task *task)
{
    return tv_worker_call(tv_test_ctx(), worker, task, NULL, 0, task == hang ? 0.1 : 60);
}

static void assert_no_children(void)
{
    cr_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

Test(worker, carries_large_and_empty_parts_both_ways)
{
    tv_ctx *cx = tv_test_ctx();
    const size_t length = 3 << 20;
    unsigned char *large = tv_alloc(cx, length, 1);
    for (size_t i = 0; i < length; i++)
        large[i] = (unsigned char)(i % 251);
    tv_worker worker = {0};
    const tv_bytes parts[] = {{large, length}, {"", 0}, {"end", 3}};
    tv_reply reply = tv_worker_call(cx, &worker, join, parts, TV_COUNT(parts), 60);
    tv_worker_stop(&worker);
    cr_assert(!reply.failure && reply.bytes.length == length + 3);
    cr_assert_eq(memcmp(reply.bytes.at, large, length), 0);
    ASSERT_TEXT((const char *)reply.bytes.at + length, "end");
    assert_no_children();
}

Test(worker, a_failed_call_says_why_and_the_next_call_gets_a_new_child)
{
    static const struct {
        tv_task *task;
        const char *failure, *printed;
    } cases[] = {
        {fault, "misaligned address", "an assertion failed\n"},
        {crash, "its process crashed (Killed)", ""},
        {exit_early, "its process exited without a reply (exit code 7)", ""},
        {hang, "it did not finish within 0.1 s", ""},
    };
    tv_worker worker = {0};
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        ASSERT_TEXT(call(&worker, greet).bytes.at, "fresh");
        ASSERT_TEXT(call(&worker, greet).bytes.at, "again");
        tv_reply reply = call(&worker, cases[i].task);
        ASSERT_TEXT(reply.failure, cases[i].failure);
        ASSERT_TEXT(reply.printed, cases[i].printed);
        ASSERT_OK(tv_test_ctx());
        assert_no_children();
    }
}

Test(worker, stops_while_a_later_child_holds_its_socket)
{
    tv_worker older = {0}, younger = {0};
    call(&older, greet);
    call(&younger, greet);
    tv_worker_stop(&older);
    ASSERT_TEXT(call(&younger, greet).bytes.at, "again");
    tv_worker_stop(&younger);
    assert_no_children();
}
