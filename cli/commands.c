/* The commands, in the order of --help. */
#include "cli/command.h"

const tv_command *const tv_commands[] = {
    NULL,
};
