/* Which traits differ between two versions, and whether it matters. */
#ifndef TV_VERIFY_RESULTS_DIFF_H
#define TV_VERIFY_RESULTS_DIFF_H

#include "verify/results/result.h"

typedef enum {
    TV_UNCHANGED,
    TV_BOTH_SKIPPED, /* behind a macro that is off, in both versions */
    TV_RESPELLED,    /* each layout is the same function */
    TV_RENUMBERED,   /* the bits have other numbers on all sides alike, so the copy is the same */
    TV_ADDED,
    TV_NOT_COMPARED, /* a version could not be evaluated, or the answer is undecided */
    TV_REMOVED,
    TV_CHANGED,
    TV_CHANGE_KINDS
} tv_change_kind;

/* "unchanged", "respelled" and so on; TV_NOT_COMPARED is "undecided". */
const char *tv_change_name(tv_change_kind kind);

typedef struct {
    tv_change_kind kind;
    const tv_result *before, *after; /* one is NULL where it was added or removed */
    tv_strings notes;                /* what differs, with a witness where the function does */
} tv_change;

typedef TV_LIST(tv_change) tv_changes;

/* Pairs the traits by kind, name and instance. In the new order, and then those removed. */
tv_changes tv_diff(tv_ctx *cx, const tv_report *before, const tv_report *after);

#endif
