/* The calculator: runs statements as their text arrives, and prints what each gives. */
#ifndef TV_CLI_CALCULATOR_CALCULATOR_H
#define TV_CLI_CALCULATOR_CALCULATOR_H

#include "algebra/notation/variables.h"

/* Text that has arrived and is not yet run. `bytes` is on the heap. */
typedef struct {
    const char *name;
    char *bytes;
    size_t length, capacity;
    size_t lines_done;
} tv_pending;

typedef struct {
    tv_ctx *cx;
    tv_variables variables;
    bool json, explain;
    tv_pending pending;
    bool had_error, had_undecided, had_output;
    char *last_definition; /* its text, on the heap; printed at the end if nothing else was */
} tv_calculator;

/* What comes after the text so far. */
typedef enum {
    TV_INPUT_ENDS,
    TV_INPUT_PAUSES,   /* answer now: only an open statement waits for more */
    TV_INPUT_CONTINUES /* the last statement waits, in case the next line continues it */
} tv_input_state;

/* Starts on a new file or operand. */
void tv_start_input(tv_calculator *calculator, const char *name);

/* Takes more of the input, and runs its whole statements. A failing one is reported and does not
 * stop the rest; the context is left failed only if the run cannot continue. */
void tv_calculate(tv_calculator *calculator, const char *bytes, size_t length,
                  tv_input_state state);

/* Ends the run, and frees what it holds. */
void tv_calculator_finish(tv_calculator *calculator);

/* What `help` and `help NAME` print. */
void tv_put_function_help(tv_text *out, const tv_scope *scope, const char *name);

/* Reads statements from the terminal until the user leaves. */
void tv_prompt(tv_calculator *calculator);

#endif
