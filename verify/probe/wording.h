/* What a chunk's tokens say. Ops share most of what they use, so each chunk is lexed once. */
#ifndef TV_VERIFY_PROBE_WORDING_H
#define TV_VERIFY_PROBE_WORDING_H

#include "verify/probe/sources.h"

/* A name where it stands, as far as its neighbours tell. */
typedef struct {
    tv_name *name;
    const tv_name *scope; /* X, of `X::copy` */
    enum {
        TV_MENTION_PLAIN,
        TV_MENTION_CALL,
        TV_MENTION_VARIABLE, /* that is declared here */
        TV_MENTION_MEMBER,   /* after `.`, or an op's own copy() */
        TV_MENTION_COPY_OF_SCOPE
    } role;
    bool invoked; /* before `(`, `<` or `::` */
} tv_mention;

typedef struct tv_wording {
    uint64_t hash;          /* of its tokens */
    uint64_t hash_in_place; /* with its conditions, or swapping two branches would not show */
    TV_LIST(tv_mention) mentions;
    bool reads_thread;      /* its number in the block, and not just its lane */
    bool has_shared_memory; /* it declares some */
} tv_wording;

/* NULL if the context has failed. */
const tv_wording *tv_wording_of(tv_sources *sources, tv_chunk *chunk);

#endif
