/* Text for people: colour, wrapping, and diagnostics in a compiler's form. */
#ifndef TV_CLI_TERMINAL_H
#define TV_CLI_TERMINAL_H

#include "base/text.h"

#include <stdio.h>

typedef enum { TV_BOLD, TV_DIM, TV_RED, TV_GREEN, TV_YELLOW, TV_CYAN } tv_text_style;

/* Whether it is a terminal, and TERM is not dumb; and whether NO_COLOR is unset too. */
bool tv_is_terminal(FILE *stream);
bool tv_wants_colour(FILE *stream);

/* COLUMNS if it is set, else the terminal's width, else 100. */
size_t tv_terminal_width(FILE *stream);

/* Users' text, with each control character but newline and each malformed byte as U+FFFD. */
void tv_put_printable(tv_text *out, const char *string);

/* The same, in `style` if `colour`. */
void tv_put_styled(tv_text *out, bool colour, tv_text_style style, const char *string);

/* Breaks at spaces. The first line is taken to start at `indent`; later ones are indented so. */
void tv_put_wrapped(tv_text *out, const char *string, size_t indent, size_t width);

/* "file:line:column: label: message", then the excerpt. With no place it starts "tvcheck: ". */
void tv_put_diagnostic(tv_text *out, bool colour, tv_span at, tv_text_style style,
                       const char *label, const char *message);

/* The source line, and a caret under the span. A long line is cropped around the caret. */
void tv_put_excerpt(tv_text *out, bool colour, tv_span at, tv_text_style style);

/* Prints the context's warnings and error on standard error, and clears them. True if there was an
 * error. It works with no memory left in `cx`. */
bool tv_print_problems(tv_ctx *cx);
bool tv_print_problems_as(tv_ctx *cx, const char *label); /* in place of "error" */

#endif
