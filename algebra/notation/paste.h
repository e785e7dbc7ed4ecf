/* Pasted output of CuTe, its DSL and MLIR is not all in the grammar of expressions. These functions
 * rewrite it as tokens that are. */
#ifndef TV_ALGEBRA_NOTATION_PASTE_H
#define TV_ALGEBRA_NOTATION_PASTE_H

#include "algebra/notation/lexer.h"

typedef enum { TV_NOT_PASTED, TV_PASTED, TV_PASTE_CUT_OFF } tv_paste;

/* If `first`, the token just read, starts a printed form, reads the rest of it and appends:
 *
 *     smem_ptr[16b](0x7f00)         printed_pointer(16, smem, 0x7f00)
 *     !cute.layout<"4:1">           "4:1"
 *     Copy_Atom                     printed_copy(thr_id=32:1, ...)
 *       ThrID: 32:1 ...
 */
tv_paste tv_read_pasted(tv_ctx *cx, tv_lexer *lexer, tv_token first, tv_tokens *out);

/* Whether the line that starts with this token belongs to the grid that print_layout draws. */
bool tv_is_grid_line(const tv_token *first);

#endif
