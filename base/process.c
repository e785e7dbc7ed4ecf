#include "base/process.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

int tv_wait_for_child(pid_t child)
{
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

bool tv_run_command(tv_ctx *cx, const char *command, tv_strings arguments, const char *log)
{
    const char *shell[] = {"sh", "-c", tv_format(cx, "%s \"$@\"", command), "sh"};
    const char **words = TV_ARRAY(cx, const char *, TV_COUNT(shell) + arguments.count + 1);
    if (!words)
        return false;
    for (size_t i = 0; i < TV_COUNT(shell) + arguments.count; i++)
        words[i] = i < TV_COUNT(shell) ? shell[i] : arguments.at[i - TV_COUNT(shell)];

    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int error = posix_spawn(&child, "/bin/sh", &streams, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error)
        return tv_fail(cx, "cannot start /bin/sh: %s", strerror(error));
    return tv_wait_for_child(child) == 0;
}
