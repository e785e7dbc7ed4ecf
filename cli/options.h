/* The options that commands share: where names come from, and what runs an op. */
#ifndef TV_CLI_OPTIONS_H
#define TV_CLI_OPTIONS_H

#include "cli/command.h"
#include "verify/probe/emulation.h"
#include "verify/verify.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define TV_LIBRARY_OPTIONS                                                                       \
    {"from", 0, "PATH", "take names from this header, folder or .tv file, ahead of the catalog"}, \
    {"include", 'I', "DIR", "look for included files here too"},                                 \
    {"define", 'D', "NAME[=VALUE]", "define a macro"}

#define TV_CXX_OPTION {"cxx", 0, "COMMAND", "have this C++ compiler evaluate what tvcheck cannot"}
#define TV_ARCH_OPTION {"arch", 0, "sm_NN", "read headers as nvcc does for this architecture"}

/* More rows, for commands that list a header's traits. */
#define TV_READER_OPTIONS {"instance", 0, "OP<ARGS>", "take this instance of a template"}, TV_CXX_OPTION

#define TV_EMULATOR_OPTIONS                                                                      \
    {"emulate", 0, NULL, "run an op's own code on simulated warps; needs NVRTC, but no GPU"},  \
    {"arch", 0, "sm_NN", "read headers as nvcc does for this architecture, and emulate ops for it (--emulate's default: " TV_DEFAULT_ARCH ")"}

#define TV_REQUIRE_OPTION {"require", 0, "model|hardware", "pass nothing on less evidence than this"}
#define TV_EXCLUDE_OPTION {"exclude", 0, "GLOB", "leave out the names, files and folders that match"}
#define TV_SPACE_OPTION {"space", 0, "OP=SRC,DST", "put an op's operands in registers, shared or global"}
#define TV_DEVICE_OPTION {"device", 0, "N", "use this GPU, of those that are visible (default: 0)"}
/* clang-format on */

/* An option that the command does not have counts as not given. */
tv_selection tv_selection_of(const tv_arguments *arguments);
tv_verify_options tv_verify_options_of(tv_ctx *cx, const tv_arguments *arguments);

/* The names for a command's expressions. NULL if the context has failed. */
const tv_library *tv_library_of(tv_ctx *cx, const tv_arguments *arguments);

#endif
