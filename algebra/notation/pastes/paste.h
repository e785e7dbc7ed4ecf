/* What CuTe, its DSL, MLIR and compilers print is not all in the grammar of expressions. Each
 * reader in this folder rewrites one printed form as tokens that are:
 *
 *     smem_ptr[16b](0x7f00)         printed_pointer(16, "smem", 0x7f00)
 *     !cute.tile<"[4:1;8:1]">       decltype(make_tile(4:1, 8:1))
 *     Copy_Atom                     printed_copy(thr_id=32:1, ...)
 *       ThrID: 32:1 ...
 *
 * The new tokens keep the places of the old, so errors point into the pasted text. No reader
 * recurses, and each takes time in proportion to the text that it consumes. */
#ifndef TV_ALGEBRA_NOTATION_PASTES_PASTE_H
#define TV_ALGEBRA_NOTATION_PASTES_PASTE_H

#include "algebra/notation/syntax.h"

/* The rewriting of one statement. */
typedef struct {
    tv_ctx *cx;
    tv_lexer lexer; /* just past the last token read */
    tv_tokens out;
    int brackets;    /* how many of ( [ { are open in `out` */
    bool has_tensor; /* a printed tensor has begun, so its values may follow */
    bool is_python;  /* the statement has a name such as cute.size */
    bool divides;    /* a `//` in it has been taken for a division */
    tv_span comment; /* a last `//` comment that could be a divisor */
} tv_paster;

typedef enum { TV_NOT_PASTED, TV_PASTED, TV_PASTE_CUT_OFF } tv_paste;

/* If `first`, the token just read, starts a printed form, reads the rest and appends its tokens.
 * Otherwise nothing changes. */
tv_paste tv_read_pasted(tv_paster *p, tv_token first);

/* Whether the line that starts with this token belongs to the grid that print_layout draws. */
bool tv_is_grid_line(const tv_token *first);

/* Call this after each token. If a `//` is next and is Python's division, it is appended. */
bool tv_read_division(tv_paster *p);

/* --- For the readers --- */

/* Each may leave the lexer anywhere if it returns TV_NOT_PASTED. */
typedef tv_paste tv_paste_reader(tv_paster *p, tv_token first);

tv_paste_reader tv_read_block, tv_read_tensor_map;
tv_paste_reader tv_read_cute_pointer, tv_read_dsl_pointer, tv_read_origin, tv_read_mixed_bits;
tv_paste_reader tv_read_tensor_values;
tv_paste_reader tv_read_mlir_type;
tv_paste_reader tv_read_slice, tv_read_aka;

static inline tv_token tv_peek(const tv_lexer *lexer)
{
    tv_lexer copy = *lexer;
    return tv_lex(&copy);
}

/* Reads the next token if it is `text`. */
bool tv_accept(tv_lexer *lexer, const char *text);

/* Whether the token is one of these signs. */
static inline bool tv_is_sign(const tv_token *token, const char *signs)
{
    return token->kind == TV_TOKEN_PUNCTUATION && token->length == 1 && strchr(signs, *token->text);
}

/* The text from the lexer's offset on. */
static inline const char *tv_text_ahead(const tv_lexer *lexer)
{
    return lexer->source->text + lexer->offset;
}

/* Appends one token, or the tokens of `text`, as if they stood at `at`. The text must last. */
void tv_add_token(tv_paster *p, tv_span at, tv_token_kind kind, const char *text);
void tv_add_tokens(tv_paster *p, tv_span at, const char *text);

/* `16b` as 16. */
tv_token tv_without_unit(tv_token token);

#endif
