/* The active view of a file: its tokens as one configuration gives them, with the branches that
 * the conditions select, the user's includes read in, and macros expanded. */
#ifndef TV_READER_TEXT_PREPROCESS_H
#define TV_READER_TEXT_PREPROCESS_H

#include "reader/names/decl.h"

typedef struct {
    tv_header *header;
    tv_cursor cursor;
    size_t groups; /* that were open when it was included */
} tv_open_file;

/* A kind of token. A macro that is defined under a condition that cannot be evaluated expands to
 * one such token, whose text is the reason. */
enum { TV_TOKEN_ERROR = 99 };

/* An #if whose #endif has not been reached. */
typedef struct {
    tv_directive *first;
    bool in_body;      /* see tv_preprocessor */
    bool undetermined; /* one of its conditions so far names a macro that nothing has set */
    const char *error; /* why the branch may be the wrong one; inner groups inherit it */
    const tv_device_choice *choice;  /* of its conditions so far */
    const tv_device_choice *of_code; /* on which the code in its active branch depends */
} tv_if_group;

/* Code in an inactive branch that a compiler's predefined macros may make active. */
typedef struct {
    tv_skipped_branch in;
    tv_decl *owner;
    tv_header *header; /* the file that is scanned: the branch's own, or one that it includes */
} tv_inactive_code;

typedef struct {
    tv_expander expander; /* read tokens from this */
    tv_unit *unit;
    tv_decl *const *owner; /* the scope that the index is in */

    bool in_body; /* of a function: conditions are not evaluated, and the first branch is read */
    TV_LIST(tv_open_file) files;
    TV_LIST(tv_if_group) groups;
    tv_map once;    /* the files that have a #pragma once, by real path */
    tv_map entered; /* the files that were read, by real path */
    TV_LIST(tv_inactive_code) inactive_includes;
    tv_map pushed; /* by #pragma push_macro */
    size_t bytes;
} tv_preprocessor;

void tv_preprocess_start(tv_preprocessor *pp, tv_unit *unit, tv_decl *const *owner);

/* The error of a condition around the current token that cannot be evaluated, or NULL. */
const char *tv_condition_error(const tv_preprocessor *pp);

/* The first directive of the current file that has not been read. */
tv_directive *tv_preprocess_upcoming(const tv_preprocessor *pp);

/* If an import defines this macro, makes that import's macros the unit's own. */
bool tv_import_macros(tv_preprocessor *pp, const tv_token *name);

/* --- inactive.c --- */

/* Whether a compiler's predefined macros could give the condition another value. */
bool tv_condition_is_undetermined(const tv_unit *unit, tv_run condition);

/* Notes the definitions that `cursor` passes. */
void tv_scan_inactive(tv_preprocessor *pp, tv_inactive_code code, tv_cursor cursor);

/* `operand` is what follows `#include`. */
void tv_note_inactive_include(tv_preprocessor *pp, tv_inactive_code code, tv_run operand);

/* At the end of the unit: looks through those files, unless they were included after all. */
void tv_scan_inactive_includes(tv_preprocessor *pp);

/* --- device.c --- */

/* Whether another branch of its group has code. */
bool tv_has_alternative(tv_directive *taken);

/* Notes the macros and the names that a branch defines which only a device would take. */
void tv_note_device_branch(tv_unit *unit, tv_directive *branch, const tv_device_choice *choice);

/* --- condition.c --- */

/* Whether the branch's own condition holds. `assumed`, if given, is consulted before the unit's
 * macros. A malformed condition fails the context. */
bool tv_condition_holds(tv_unit *unit, tv_directive *branch, const tv_map *assumed,
                        uint32_t before);

/* Whether a token of a condition is a name that a macro may stand for. */
bool tv_may_be_macro(const tv_token *token);

#endif
