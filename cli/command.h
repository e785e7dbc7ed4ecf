/* A command is one row of data: it drives option parsing and --help alike. */
#ifndef TV_CLI_COMMAND_H
#define TV_CLI_COMMAND_H

#include "base/list.h"
#include "base/text.h"

typedef enum {
    TV_EXIT_HOLDS = 0,
    TV_EXIT_REFUTED = 1,
    TV_EXIT_BAD_INPUT = 2,
    TV_EXIT_UNDECIDED = 3
} tv_exit;

typedef struct {
    const char *name;     /* --name */
    char letter;          /* -x, or 0 */
    const char *argument; /* "FILE"; "text|json" for a fixed set of choices; NULL for a flag */
    const char *help;
} tv_option;

typedef struct tv_arguments tv_arguments;

typedef struct {
    const char *name;
    const char *operands; /* "[PATH|NAME]..." */
    const char *summary;
    const char *details;      /* paragraphs for --help, wrapped at 80 columns */
    const char *examples;     /* likewise */
    const tv_option *options; /* ends with a NULL name */
    bool writes_source;       /* so its --output may replace a header */

    /* If it leaves the context failed, the error is printed and the exit code is 2. */
    tv_exit (*run)(tv_ctx *cx, const tv_arguments *arguments);
} tv_command;

struct tv_arguments {
    const tv_command *command;
    tv_strings *given; /* by option: its values, in order */
    tv_strings operands;
    bool help;
};

/* Every command, then NULL. */
extern const tv_command *const tv_commands[];

/* `argv[0]` is the command's name. */
tv_arguments tv_parse_arguments(tv_ctx *cx, const tv_command *command, int argc, char **argv);

/* By an option's long name: all its values; the last, or `fallback`; whether it was given. */
tv_strings tv_option_values(const tv_arguments *arguments, const char *name);
const char *tv_option_value(const tv_arguments *arguments, const char *name, const char *fallback);
bool tv_option_given(const tv_arguments *arguments, const char *name);

/* Whether its last value is this one. */
bool tv_option_is(const tv_arguments *arguments, const char *name, const char *value);

/* The last value as a number; anything else, or one out of range, fails the context. */
int64_t tv_option_number(tv_ctx *cx, const tv_arguments *arguments, const char *name, int64_t least,
                         int64_t most, int64_t fallback);

void tv_put_command_help(tv_text *out, const tv_command *command);
void tv_put_main_help(tv_text *out);

#endif
