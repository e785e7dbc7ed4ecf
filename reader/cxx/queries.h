/* --cxx: the user's compiler evaluates what the reader cannot. */
#ifndef TV_READER_CXX_QUERIES_H
#define TV_READER_CXX_QUERIES_H

#include "reader/traits/instances.h"

/* In the object file, each answer is this, then "3 SrcLayout=(32,32):(32,1) DstLayout=...". The
 * compiler's messages call query 3 by this name too. */
#define TV_ANSWER_MARK "tvcheck-trait-"

/* --- queries.c --- */

/* C++ that, after the traits' own headers, spells out their layouts as constant strings. */
const char *tv_queries_text(tv_ctx *cx, tv_trait_instances queries);

#endif
