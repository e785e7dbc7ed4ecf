/* Syntax trees. One grammar serves CuTe's printed notation, C++ types and calls, and Python. */
#ifndef TV_ALGEBRA_NOTATION_SYNTAX_H
#define TV_ALGEBRA_NOTATION_SYNTAX_H

#include "algebra/integer.h"
#include "algebra/notation/lexer.h"

typedef enum {
    TV_NODE_INTEGER, /* 8: `integer` */
    TV_NODE_UNKNOWN, /* ?{div=8}: `integer` is the divisor */
    TV_NODE_STRING,  /* "text" */
    TV_NODE_NAME,    /* left::text<items>, or left.text<items>; `left` may be NULL */
    TV_NODE_CALL,    /* left(items) */
    TV_NODE_BRACES,  /* left{items} */
    TV_NODE_INDEX,   /* left[items]; also the array type T[N] */
    TV_NODE_PARENS,  /* (items) */
    TV_NODE_TILER,   /* <items> */
    TV_NODE_LIST,    /* [items] */
    TV_NODE_UNARY,   /* text left; the postfixes are "...", "pointer" and "reference" */
    TV_NODE_BINARY,  /* left text right; `:`, `o` and `..` are operators too */
    TV_NODE_CHOICE   /* items[0] ? items[1] : items[2] */
} tv_node_kind;

/* What a value erases of its C++ type: see erased.c. */
enum {
    TV_ERASED_RUN_TIME = 1, /* that an integer in it is an `int`, not an Int<N> */
    TV_ERASED_CONST = 2,
    TV_ERASED_OTHER = 4 /* `volatile`, `&`, or that `long long` is not `long` */
};

typedef struct tv_node tv_node;
typedef TV_LIST(tv_node *) tv_nodes;

struct tv_node {
    tv_node_kind kind;
    tv_span at;
    const char *text;
    tv_int integer;
    const tv_node *left, *right;
    tv_nodes items;
    const char *keyword; /* of an argument written keyword=value */
    bool templated;      /* a name that has angle brackets, even empty ones */
    bool dotted;         /* a name that follows `.` */
    bool global;         /* a name that starts with `::` */
    bool is_unsigned;    /* 8u, in C++ */
    bool trailing_comma; /* (4,) */
    unsigned erased;     /* TV_ERASED_..., for the words that were dropped */
    unsigned depth;
};

/* One expression or type, which must take up all the tokens. `typename`, `template`, `const` and
 * `struct` are dropped; types of several words, such as `unsigned long`, become one name. */
const tv_node *tv_parse(tv_ctx *cx, const tv_token *tokens, size_t count, tv_dialect dialect);

/* `expression`, `name = expression`, or `name<parameters> = expression`. */
typedef struct {
    tv_span at;
    const char *name;    /* NULL for a bare expression */
    tv_nodes parameters; /* each a name, or a default with the name as its keyword */
    const tv_node *expression;
    tv_span comment; /* after a last `//`, if it could be Python's divisor */
    bool open;       /* the source ended inside it: more text might have completed it */
} tv_statement;

/* Reads the next statement. False at the end of the source. A malformed one gives true and fails
 * the context, with the lexer past it, so that the caller may take the error and go on. Python's
 * `a, b = pair` is read once for each name. */
bool tv_parse_statement(tv_ctx *cx, tv_lexer *lexer, tv_statement *out);

/* --- literal.c --- */

/* 42, 0x2A, 0b101010, 4'096u. A leading 0 means octal in C++ only. */
tv_int tv_number_value(tv_ctx *cx, const tv_token *token, tv_dialect dialect);

/* The text between the quotes. A backslash quotes the next character; \n is a line break. */
const char *tv_string_value(tv_ctx *cx, const tv_token *token);

/* If words such as `long unsigned int` start at `*next`, skips them and gives the type's one name,
 * "uint64_t". Otherwise NULL. */
const char *tv_integer_type_name(const tv_token *tokens, size_t count, size_t *next);

/* --- pastes/python.c --- */

/* Warns that the `//` before this text was not taken for Python's division. */
void tv_warn_of_comment(tv_ctx *cx, tv_span comment);

#endif
