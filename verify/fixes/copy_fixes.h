/* Fixes for a tiled copy. Each is another copy, which has passed all the rules. */
#ifndef TV_VERIFY_FIXES_COPY_FIXES_H
#define TV_VERIFY_FIXES_COPY_FIXES_H

#include "sim/plans/tiled_copy.h"
#include "verify/results/result.h"

typedef struct {
    tv_copy copy;
    const char *advice; /* "take the widest legal vector, of 4 bytes" */
} tv_copy_fix;

typedef struct {
    TV_LIST(tv_copy_fix) found; /* one of each kind; those that keep the atom come first */
    tv_strings ops;             /* each op that passes with the tiling unchanged, widest first */
} tv_copy_fixes;

/* Searches for the fixes of a copy that has errors. */
tv_copy_fixes tv_find_copy_fixes(tv_ctx *cx, const tv_copy *copy);

/* If the result is of a tiled copy, gives a fix to its errors, or else to an `uncoalesced`. */
void tv_fix_copy(tv_ctx *cx, tv_result *result);

/* If the result is of a TMA copy whose descriptor and buffer disagree, gives its errors a fix. */
void tv_fix_tma_copy(tv_ctx *cx, tv_result *result);

/* Gives one fix to each finding of a rule, or to each error if `rule` is NULL. */
void tv_offer_fix(tv_result *result, tv_fix fix, const struct tv_rule *rule);

/* If the result is of a tiled copy that passes, gives each `bank-conflict` its best swizzle. */
void tv_fix_bank_conflicts(tv_ctx *cx, tv_result *result);

/* Notes on each finding that it would go away if a layout's swizzle were one of bytes. */
void tv_note_byte_swizzles(tv_ctx *cx, tv_result *result);

/* Whether they are written alike, with the same integers static. Either may be NULL. */
bool tv_is_same_type(tv_ctx *cx, const tv_layout *a, const tv_layout *b);

/* The fixes of `copy` as a finding holds them: the first as facts, and all of them as C++. */
tv_fix tv_describe_fixes(tv_ctx *cx, const tv_copy *copy, const tv_copy_fixes *fixes);

#endif
