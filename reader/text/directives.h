/* The directives of one file, with its conditionals linked into a tree, and a cursor that reads the
 * code between them. Nothing here evaluates a condition. The preprocessor follows the active branch
 * of this tree, and the other readers take every branch, or one chosen path. */
#ifndef TV_READER_TEXT_DIRECTIVES_H
#define TV_READER_TEXT_DIRECTIVES_H

#include "reader/token_run.h"

typedef enum {
    TV_DIRECTIVE_OTHER,
    TV_DIRECTIVE_IF,   /* also #ifdef and #ifndef */
    TV_DIRECTIVE_ELSE, /* also each form of #elif */
    TV_DIRECTIVE_ENDIF,
    TV_DIRECTIVE_UNMATCHED, /* an #else or #endif that has no #if */
    TV_DIRECTIVE_DEFINE,
    TV_DIRECTIVE_UNDEF,
    TV_DIRECTIVE_INCLUDE,
    TV_DIRECTIVE_INCLUDE_NEXT,
    TV_DIRECTIVE_PRAGMA,
    TV_DIRECTIVE_ERROR,
    TV_DIRECTIVE_END_OF_FILE
} tv_directive_kind;

/* A file's directives stand in one array, which ends with a TV_DIRECTIVE_END_OF_FILE. A *branch* is
 * an #if or #else with the code up to its `next`. A *group* is the branches of one #if. */
typedef struct tv_directive tv_directive;

struct tv_directive {
    tv_span at;         /* from the `#` to the last token */
    uint8_t kind;       /* a tv_directive_kind */
    bool never, always; /* of a branch, whatever is defined: `#if 0`; `#else` and `#if 1` */
    uint32_t token_count;
    tv_directive *parent;   /* the branch around it, or around its group; NULL if there is none */
    tv_directive *previous; /* the branch before it in its group */
    tv_directive *next;     /* of a branch: the #else, #endif or end of file that closes it */
    const tv_token *tokens; /* NULL until tv_directive_tokens asks for them */
};

/* NULL if the context fails. */
tv_directive *tv_find_directives(tv_ctx *cx, const tv_source *source, tv_tokens *scratch);

/* The tokens after the `#`; and those after the directive's name. */
tv_run tv_directive_tokens(tv_ctx *cx, tv_directive *directive);
tv_run tv_directive_operand(tv_ctx *cx, tv_directive *directive);

static inline bool tv_opens_branch(const tv_directive *directive)
{
    return directive->kind == TV_DIRECTIVE_IF || directive->kind == TV_DIRECTIVE_ELSE;
}

/* The #endif of a branch's group, or the end of the file if it has none. */
tv_directive *tv_end_of_group(tv_directive *branch);

/* --- Cursors --- */

/* A kind of token that stands for a whole directive, which is then tv_cursor_directive. */
enum { TV_TOKEN_DIRECTIVE = 98 };

typedef struct {
    tv_lexer lexer;
    tv_directive *upcoming; /* the first directive at or after the lexer */
    uint32_t end;
} tv_cursor;

/* `first` is the first directive at or after the start of `span`. */
tv_cursor tv_cursor_in(tv_span span, tv_directive *first);
tv_cursor tv_cursor_in_file(tv_directive *directives);
tv_cursor tv_cursor_in_branch(tv_directive *branch);

/* Moves the cursor to just after a directive of its file. */
void tv_cursor_jump(tv_cursor *cursor, tv_directive *directive);

/* The next token or directive; past the end, TV_TOKEN_END. */
static inline tv_token tv_cursor_next(tv_cursor *cursor)
{
    tv_token token = tv_lex(&cursor->lexer);
    if (token.at.offset >= cursor->end)
        return (tv_token){.text = "", .at = token.at};
    if (token.at.offset == cursor->upcoming->at.offset) {
        token.kind = TV_TOKEN_DIRECTIVE;
        tv_cursor_jump(cursor, cursor->upcoming);
    }
    return token;
}

/* The directive that the cursor passed last. */
static inline tv_directive *tv_cursor_directive(const tv_cursor *cursor)
{
    return cursor->upcoming - 1;
}

/* The next token, without moving. */
static inline tv_token tv_cursor_peek(tv_cursor cursor)
{
    return tv_cursor_next(&cursor);
}

/* Whether the next token is one of `words`. */
static inline bool tv_cursor_sees(tv_cursor cursor, const char *words)
{
    tv_token next = tv_cursor_next(&cursor);
    return tv_token_among(&next, words);
}

#endif
