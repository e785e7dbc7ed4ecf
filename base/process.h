/* Child processes. */
#ifndef TV_BASE_PROCESS_H
#define TV_BASE_PROCESS_H

#include "base/list.h"

#include <sys/types.h>

/* Waits, through signals, until the child has ended. Returns its wait status, or -1. */
int tv_wait_for_child(pid_t child);

/* Has the shell run `command` with `arguments` added to it, each as one word. It gets no input, and
 * its output and errors go to the file `log`. Returns whether it exited with 0. Only a shell that
 * cannot be started fails the context. */
bool tv_run_command(tv_ctx *cx, const char *command, tv_strings arguments, const char *log);

#endif
