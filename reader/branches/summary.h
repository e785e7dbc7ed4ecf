/* What an item's tokens say. Ops share most of what they use, so each item is lexed once. */
#ifndef TV_READER_BRANCHES_SUMMARY_H
#define TV_READER_BRANCHES_SUMMARY_H

#include "reader/branches/items.h"

/* A use of a name, as far as the tokens beside it tell. */
typedef struct {
    tv_symbol *symbol;
    const tv_symbol *qualifier; /* X, of `X::copy` */
    enum {
        TV_REFERENCE_PLAIN,
        TV_REFERENCE_CALL,
        TV_REFERENCE_VARIABLE, /* that is declared here */
        TV_REFERENCE_MEMBER,   /* after `.`, or an op's own copy() */
        TV_REFERENCE_QUALIFIED_COPY
    } role;
    bool invoked; /* before `(`, `<` or `::` */
} tv_reference;

typedef struct tv_item_summary {
    uint64_t hash; /* of its tokens */

    /* Of its tokens and its conditions together, so that swapping two branches changes it. */
    uint64_t conditional_hash;

    const tv_reference *references;
    size_t reference_count;
    bool names_copy, reads_thread_index, has_shared_memory;
} tv_item_summary;

/* NULL if the context has failed. */
const tv_item_summary *tv_summary_of_item(tv_reader *reader, tv_item *item);

#endif
