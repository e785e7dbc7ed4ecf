/* Where a command's result goes, and in which format. */
#ifndef TV_CLI_OUTPUT_H
#define TV_CLI_OUTPUT_H

#include "cli/command.h"

/* Fails the context if a file that the command would write is one that it must not replace. */
void tv_check_outputs(tv_ctx *cx, const tv_arguments *arguments);

/* The file that --output names; NULL for standard output. */
const char *tv_output_path(const tv_arguments *arguments);

/* Writes to `path`, or to standard output if that is NULL. A full disk or a closed pipe fails the
 * context. */
bool tv_emit(const tv_text *text, const char *path);

/* A command's formats are a macro of rows X(name, ".ending .other"). This spells them "a|b|c". */
#define TV_FORMAT_CHOICES(ROWS) (&(ROWS(TV_FORMAT_CHOICE))[1])
#define TV_FORMAT_CHOICE(name, endings) "|" #name

/* Whether --format names this format or, where it is not given, --output has one of its endings. */
bool tv_wants_format(const tv_arguments *arguments, const char *name, const char *endings);

#endif
