#include "tests/support/support.h"

#include "base/file.h"
#include "base/source.h"
#include "kernels/compiler.h"
#include "kernels/gpu.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* Both stay reachable to the end, so neither is a leak. `own` holds this file's strings: they must
 * outlive a reset or a failure of the test's context. */
static tv_ctx *for_test, *own;
static json_t *documents;
static const char *scratch;

static tv_ctx *ctx_on_demand(tv_ctx **cx)
{
    if (!*cx)
        *cx = tv_ctx_new();
    cr_assert_not_null(*cx);
    return *cx;
}

tv_ctx *tv_test_ctx(void)
{
    return ctx_on_demand(&for_test);
}

uint64_t tv_test_rounds(uint64_t usual)
{
    const char *factor = getenv("TVCHECK_ROUNDS");
    return factor ? usual * strtoull(factor, NULL, 10) : usual;
}

static const char *join_path(const char *folder, const char *relative)
{
    return tv_format(ctx_on_demand(&own), "%s/%s", folder, relative);
}

const char *tv_test_source_path(const char *relative)
{
    return join_path(TV_SOURCE_DIR, relative);
}

const char *tv_test_build_path(const char *relative)
{
    return join_path(TV_BINARY_DIR, relative);
}

const char *tv_test_oracle_path(const char *relative)
{
    if (!*TV_ORACLE_DIR)
        cr_skip_test("TVCHECK_ORACLE_DIR is not set");
    return join_path(TV_ORACLE_DIR, relative);
}

const char *tv_test_cutlass_path(const char *relative)
{
    const char *folder = getenv("CUTLASS_DIR");
    if (!folder || !*folder)
        cr_skip_test("CUTLASS_DIR is not set");
    return join_path(join_path(folder, "include"), relative);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *where)
{
    (void)info, (void)kind, (void)where;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *tv_test_scratch(const char *relative)
{
    if (!scratch) {
        char pattern[] = "/tmp/tvcheck-test-XXXXXX";
        cr_assert_not_null(mkdtemp(pattern));
        scratch = tv_format(ctx_on_demand(&own), "%s", pattern);
        atexit(remove_scratch);
    }
    return join_path(scratch, relative);
}

const char *tv_test_file(const char *relative, const char *text)
{
    const char *path = tv_test_scratch(relative);
    tv_make_parent_folders(own, path);
    cr_assert(tv_write_file(own, path, text, strlen(text)), "%s", tv_error(own));
    return path;
}

const char *tv_test_read(const char *path)
{
    size_t length;
    const char *text = tv_read_file(ctx_on_demand(&own), path, TV_MAX_FILE_BYTES, &length);
    cr_assert_not_null(text, "%s", tv_error(own));
    return text;
}

tv_strings tv_test_split(const char *text, char separator)
{
    tv_strings parts = {0};
    for (;;) {
        const char *end = strchr(text, separator);
        size_t length = end ? (size_t)(end - text) : strlen(text);
        TV_PUSH(ctx_on_demand(&own), &parts, tv_substring(own, text, length));
        if (!end)
            return parts;
        text = end + 1;
    }
}

tv_test_rows tv_test_table(const char *path)
{
    tv_strings lines = tv_test_split(tv_test_read(path), '\n');
    tv_test_rows rows = {0};
    for (size_t i = 1; i < lines.count; i++)
        if (*lines.at[i])
            TV_PUSH(own, &rows, tv_test_split(lines.at[i], '\t'));
    cr_assert_gt(rows.count, 0, "%s has no rows", path);
    return rows;
}

tv_test_run tv_test_spawn_unchecked(const char *const *argv, const char *input)
{
    const char *out = tv_test_scratch(".stdout"), *err = tv_test_scratch(".stderr");
    const char *in = input ? tv_test_file(".stdin", input) : "/dev/null";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    unsetenv("BXFI_MAP"); /* or a Criterion program started from here would think it a worker */

    pid_t child;
    int status = 0;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return (tv_test_run){127, "", tv_format(own, "%s: %s", argv[0], strerror(error))};
    cr_assert_eq(waitpid(child, &status, 0), child);
    return (tv_test_run){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                         tv_test_read(out), tv_test_read(err)};
}

bool tv_test_crashed(tv_test_run run)
{
    /* A pipeline hides the exit code of all but its last program, so the output is read too. */
    static const char *const reports[] = {
        "Sanitizer:", ": runtime error: ",   "Segmentation fault",
        "Bus error",  "Illegal instruction", "Floating point exception",
        "Aborted"};
    for (size_t i = 0; i < TV_COUNT(reports); i++)
        if (strstr(run.err, reports[i]) || strstr(run.out, reports[i]))
            return true;
    return run.code > 128 && run.code <= 128 + SIGRTMAX;
}

tv_test_run tv_test_spawn(const char *const *argv, const char *input)
{
    tv_test_run run = tv_test_spawn_unchecked(argv, input);
    if (!tv_test_crashed(run))
        return run;
    tv_text command = {.cx = own};
    for (const char *const *word = argv; *word; word++)
        tv_printf(&command, " %s", *word);
    cr_assert_fail("a crash, with exit %d, in%s\n%s%s", run.code, tv_string(&command), run.out,
                   run.err);
    return run;
}

tv_test_run tv_test_shell(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *command = tv_vformat(ctx_on_demand(&own), format, args);
    va_end(args);
    const char *path = tv_format(own, "PATH=%s:%s", TV_BINARY_DIR, getenv("PATH"));
    return tv_test_spawn((const char *[]){"env", path, "sh", "-c", command, NULL}, NULL);
}

void tv_test_needs_gpu(void)
{
    tv_gpu gpu = tv_gpu_open(ctx_on_demand(&own), 0);
    tv_gpu_close(&gpu);
    if (gpu.unavailable)
        cr_skip_test("no GPU: %s", gpu.unavailable);
}

void tv_test_needs_nvrtc(void)
{
    tv_compiler compiler = tv_compiler_open(ctx_on_demand(&own));
    tv_compiler_close(&compiler);
    if (compiler.unavailable)
        cr_skip_test("%s", compiler.unavailable);
    setenv("TVCHECK_CACHE_DIR", tv_test_scratch("cache"), 1);
}

json_t *tv_test_json(const char *text)
{
    json_error_t error;
    json_t *document = json_loads(text, 0, &error);
    cr_assert_not_null(document, "%s, on line %d of:\n%s", error.text, error.line, text);
    if (!documents)
        documents = json_array();
    json_array_append_new(documents, document);
    return document;
}

void tv_test_has(const char *file, int line, const char *text, const char *part, bool wanted)
{
    cr_assert(text && (strstr(text, part) != NULL) == wanted, "%s:%d: '%s' is %s:\n%s", file, line,
              part, wanted ? "missing from" : "not wanted in", text ? text : "NULL");
}

void tv_test_text(const char *file, int line, const char *text, const char *expected)
{
    cr_assert(text && tv_equal(text, expected), "%s:%d: expected\n%s\nbut got\n%s", file, line,
              expected, text ? text : "NULL");
}

const char *tv_test_exit(const char *file, int line, tv_test_run run, int code)
{
    cr_assert_eq(run.code, code, "%s:%d: exit %d, not %d\n%s%s", file, line, run.code, code,
                 run.out, run.err);
    return run.out;
}
