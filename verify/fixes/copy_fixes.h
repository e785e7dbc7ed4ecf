/* Remedies for a tiled copy: other copies, each of which has passed all the rules. */
#ifndef TV_VERIFY_FIXES_COPY_FIXES_H
#define TV_VERIFY_FIXES_COPY_FIXES_H

#include "traits/tiled/copy.h"
#include "verify/results/result.h"

typedef struct {
    tv_copy copy;
    const char *advice; /* "take the widest legal vector, of 4 bytes" */
} tv_remedy;

typedef struct {
    TV_LIST(tv_remedy) found; /* one of each kind; those that keep the atom come first */
    tv_strings ops;           /* each op that makes the copy as it is tiled, widest first */
} tv_remedies;

/* For a copy that has errors. */
tv_remedies tv_find_remedies(tv_ctx *cx, const tv_copy *copy);

/* If the result is of a tiled copy, gives a fix to its errors, or else to an `uncoalesced`. */
void tv_remedy_copy(tv_ctx *cx, tv_result *result);

/* If the result is of a tiled copy that holds, gives each `bank-conflict` its best swizzle. */
void tv_remedy_conflicts(tv_ctx *cx, tv_result *result);

/* The remedies of `copy` as one fix: the first for programs, and all of them as C++. */
tv_fix tv_fix_of_remedies(tv_ctx *cx, const tv_copy *copy, const tv_remedies *remedies);

#endif
