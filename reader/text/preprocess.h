/* The preprocessor: a unit's tokens, with directives obeyed and macros expanded. */
#ifndef TV_READER_TEXT_PREPROCESS_H
#define TV_READER_TEXT_PREPROCESS_H

#include "reader/names/decl.h"

typedef struct {
    tv_header *header;
    tv_lexer lexer;
    tv_token ahead; /* the first token after a directive, if `has_ahead` */
    bool has_ahead;
    size_t groups; /* that were open when it was included */
} tv_open_file;

/* A kind of token. It is all that a macro in doubt expands to, and its text says why. */
enum { TV_TOKEN_DOUBT = 99 };

/* One #if, up to its #endif. */
typedef struct {
    tv_token guard; /* X, of `#ifndef X` */
    tv_span at;
    bool taken, guessed;
    bool open;                    /* a condition so far names a macro that nothing has set */
    tv_requirements requirements; /* of the current branch */
    const char *doubt;            /* why the branch may be the wrong one; inner groups inherit it */
} tv_if_group;

/* A branch that is off, but that a compiler's own macros may turn on. */
typedef struct {
    tv_decl *owner;
    tv_requirements requirements;
    uint32_t order;
    tv_header *header; /* the file that holds its text */
} tv_rival_branch;

typedef struct {
    tv_expander expander; /* read tokens from this */
    tv_unit *unit;
    tv_decl *const *owner; /* the scope that its reader is in */

    bool in_body; /* of a function: conditions are not evaluated, and the first branch is read */
    TV_LIST(tv_open_file) files;
    TV_LIST(tv_if_group) groups;
    tv_tokens line;
    tv_map once;
    tv_map entered; /* the files that were read, by real path */
    TV_LIST(tv_rival_branch) rival_includes;
    tv_map pushed; /* by #pragma push_macro */
    size_t bytes;
} tv_preprocessor;

void tv_preprocess_start(tv_preprocessor *pp, tv_unit *unit, tv_decl *const *owner);

/* Why what is being read may not be what a compiler would see, or NULL. */
const char *tv_preprocess_doubt(const tv_preprocessor *pp);

/* If an import defines this macro, makes that import's macros the unit's own. */
bool tv_preprocess_adopt(tv_preprocessor *pp, const tv_token *name);

/* --- rivals.c --- */

/* Whether a compiler's own macros could give it another value. */
bool tv_condition_is_open(const tv_unit *unit, tv_run directive);

/* Each is shown a part of the branch: a directive; the next token, which `last` remembers. */
void tv_note_rival_directive(tv_preprocessor *pp, tv_rival_branch branch, tv_run directive);
void tv_note_rival_token(tv_preprocessor *pp, tv_rival_branch branch, tv_token last[3],
                         tv_token next);

/* `operand` is what follows `#include`. */
void tv_note_rival_include(tv_preprocessor *pp, tv_rival_branch branch, tv_run operand);

/* At the end of the unit: looks through those files, unless they were included after all. */
void tv_read_rival_includes(tv_preprocessor *pp);

/* --- condition.c --- */

typedef enum { TV_NOT_CONDITIONAL, TV_IF, TV_ELSE, TV_ENDIF } tv_conditional;

/* Of a directive, given without its `#`. Each #elif is a TV_ELSE with a condition. */
tv_conditional tv_conditional_kind(tv_run directive);

/* Whether no macro can turn it on: `#if 0`. */
bool tv_condition_is_dead(tv_run directive);

/* Whether the branch that it opens is wanted. `assumed`, if given, is consulted before the unit's
 * macros. A malformed condition fails the context. */
bool tv_condition_holds(tv_unit *unit, tv_run directive, const tv_map *assumed, uint32_t before);

/* The name in `"name"` or `<name>`, or NULL. */
const char *tv_include_name(tv_ctx *cx, tv_run tokens);

#endif
