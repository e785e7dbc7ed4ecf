/* The markers that git leaves in a file that it could not merge. */
#ifndef TV_ALGEBRA_NOTATION_CONFLICT_H
#define TV_ALGEBRA_NOTATION_CONFLICT_H

#include "algebra/notation/lexer.h"

/* Fails the context at the first line of code that starts with `<<<<<<<` or `>>>>>>>`. */
bool tv_check_no_conflict(tv_ctx *cx, const tv_source *source, tv_dialect dialect);

#endif
