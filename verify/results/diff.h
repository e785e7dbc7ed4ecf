/* Which traits differ between two versions, and whether it matters. */
#ifndef TV_VERIFY_RESULTS_DIFF_H
#define TV_VERIFY_RESULTS_DIFF_H

#include "reader/reader.h"
#include "verify/results/result.h"

typedef enum {
    TV_UNCHANGED,
    TV_BOTH_SKIPPED, /* behind a macro that is off, in both versions */
    TV_RESPELLED,    /* layouts are written differently, but are the same functions */
    TV_RENUMBERED,   /* all layouts renumber the bits in the same way, so the copy is the same */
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

static inline const tv_result *tv_latest_version(const tv_change *change)
{
    return change->after ? change->after : change->before;
}

typedef struct {
    TV_LIST(tv_change) changes; /* in the order of the new version, and then the removed traits */
    size_t counts[TV_CHANGE_KINDS];
} tv_diff;

/* The traits of one version, and the reader that read them. */
typedef struct {
    const tv_report *report;
    tv_reader *reader;
} tv_source_version;

/* Pairs the traits by kind, name and instance, and compares each pair. */
tv_diff tv_diff_reports(tv_ctx *cx, tv_source_version old_version, tv_source_version new_version);

void tv_serialize_diff(tv_text *out, const tv_diff *diff);

#endif
