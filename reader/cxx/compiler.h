/* --cxx: the user's compiler evaluates what the reader cannot. */
#ifndef TV_READER_CXX_COMPILER_H
#define TV_READER_CXX_COMPILER_H

#include "reader/traits/filling.h"

/* In the object file, each answer is this, then "3 SrcLayout=(32,32):(32,1) DstLayout=...". The
 * compiler's messages call question 3 by this name too. */
#define TV_ANSWER_MARK "tvcheck-trait-"

/* --- questions.c --- */

/* C++ that, after the traits' own headers, spells out their layouts as constant strings. */
const char *tv_questions_text(tv_ctx *cx, tv_readings questions);

#endif
