/* Pasted text, evaluated in the scope that the command line has. */
#ifndef TV_TESTS_NOTATION_PASTED_H
#define TV_TESTS_NOTATION_PASTED_H

#include "tests/support/plans.h"

/* The value of a script's last statement; NULL, with the error in the test's context, if none. */
const tv_value *pasted_value(const char *script);

/* That value's text, or "error: [TEXT AT THE ERROR] MESSAGE". A tensor is described in full, as
 * "global memory, 16 bits, align 16, Sw<3,4,3>, at 0: LAYOUT". */
const char *pasted(const char *script);

/* A field of a table, in which \n stands for a line break. */
const char *with_line_breaks(const char *field);

#endif
