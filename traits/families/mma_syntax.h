/* An MMA family has a table of its qualifiers, which both parses and prints an opcode. */
#ifndef TV_TRAITS_FAMILIES_MMA_SYNTAX_H
#define TV_TRAITS_FAMILIES_MMA_SYNTAX_H

#include "traits/families/mma.h"
#include "traits/families/qualifiers.h"

typedef enum {
    TV_MMA_CHOICE = 1, /* one of `words`; the field is its position among them, from 1 */
    TV_MMA_NUMBER,     /* `words` and then a number */
    TV_MMA_TYPE,
    TV_MMA_SHAPE
} tv_mma_form;

typedef struct {
    tv_mma_form form;
    unsigned offset; /* of its byte in tv_mma */
    const char *words;
    bool is_suffix; /* it is ours, and no part of PTX */
} tv_mma_qualifier;

#define TV_MMA_FIELD(form, field) TV_MMA_##form, offsetof(tv_mma, field)

#define TV_MMA_KINDS "kind::f8f6f4 kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4"
#define TV_MMA_SCALE_VECS "scale_vec::1X scale_vec::2X scale_vec::4X"

typedef struct {
    const char *name;
    const tv_mma_qualifier *qualifiers; /* in the order of printing; they end with a row of zeros */
} tv_mma_syntax;

/* Qualifiers may come in any order, but those of one form fill their fields in turn. Returns false
 * if the opcode has another name, or a qualifier that the table lacks. */
bool tv_mma_parse(const tv_mma_syntax *syntax, const char *opcode, bool with_suffixes, tv_mma *m);
const char *tv_mma_print(tv_ctx *cx, const tv_mma_syntax *syntax, tv_mma m, bool with_suffixes);

/* The `value`-th of `words`, from 1. */
const char *tv_mma_choice(tv_ctx *cx, const char *words, int value);

/* How a family of PTX reads and writes an opcode. Without suffixes, it is spelt as PTX has it. */
typedef struct {
    const tv_family *family;
    tv_instruction (*parse)(const char *opcode, bool with_suffixes);
    const char *(*print)(tv_ctx *cx, tv_mma m, bool with_suffixes);
} tv_mma_ptx_syntax;

#endif
