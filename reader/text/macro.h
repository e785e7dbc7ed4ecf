/* Macros and their expansion. */
#ifndef TV_READER_TEXT_MACRO_H
#define TV_READER_TEXT_MACRO_H

#include "base/map.h"
#include "reader/token_run.h"

#define TV_MAX_EXPANSION 8000000 /* tokens that macros may make for one unit */

#define TV_MAX_MACRO_PARAMETERS 1024

typedef struct tv_macro {
    tv_token name;
    tv_run parameters, body;
    bool function_like, variadic;
    bool undefined;   /* this entry records an #undef */
    bool overridable; /* -D can override it, since it stands under its own #ifndef */
    bool busy;        /* being expanded, so its own name is plain text */
    uint32_t order;   /* its position in the unit */
    struct tv_macro *earlier;
} tv_macro;

#define TV_LATEST UINT32_MAX

/* From the tokens that follow `#define`, which must outlive the macro. NULL if they name none. */
tv_macro *tv_macro_parse(tv_ctx *cx, tv_run definition);

/* The name in `push_macro("name")` or `pop_macro("name")`; an empty token for any other pragma. */
tv_token tv_pushed_macro_name(tv_run pragma);

/* A table keeps every definition, so that code can be expanded later with the macros that preceded
 * it. */
void tv_macro_add(tv_ctx *cx, tv_map *table, tv_macro *macro, uint32_t order);
tv_macro *tv_macro_get(const tv_map *table, const tv_token *name, uint32_t before);

typedef struct {
    tv_ctx *cx;
    void *data;
    tv_macro *(*find)(void *data, const tv_token *name);
    tv_token (*pull)(void *data); /* more input; may be NULL */
    tv_tokens pending, work;      /* stacks */
    size_t made;
} tv_expander;

/* The next token, with macros replaced; or as it stands. */
tv_token tv_expand_next(tv_expander *e);
tv_token tv_expand_raw(tv_expander *e);

/* Puts tokens back, to be read next. */
void tv_expand_unread(tv_expander *e, tv_run tokens);

/* Drops what is unread. Call it when done, so that no macro stays busy. */
void tv_expand_end(tv_expander *e);

/* All of `tokens`, expanded. */
tv_run tv_expand(tv_expander e, tv_run tokens);

#endif
