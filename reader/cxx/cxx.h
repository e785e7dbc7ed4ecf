/* The C++ that the reader writes for a compiler: for the probes, and for --cxx. */
#ifndef TV_READER_CXX_CXX_H
#define TV_READER_CXX_CXX_H

#include "reader/traits/instances.h"

/* A string that is built at compile time, and so ends up in the object file. */
#define TV_TEXT_CLASS(capacity)                                               \
    "struct text {\n"                                                         \
    "  char at[" capacity "] = {};\n"                                         \
    "  int size = 0;\n"                                                       \
    "  constexpr void put(const char *s) { while (*s) at[size++] = *s++; }\n" \
    "  constexpr void number(long long n) {\n"                                \
    "    if (n < 0) put(\"-\"), n = -n;\n"                                    \
    "    if (n > 9) number(n / 10);\n"                                        \
    "    at[size++] = char('0' + n % 10);\n"                                  \
    "  }\n"                                                                   \
    "};\n"

/* --- spelling.c --- */

/* Declarations after which `tvcheck_type` is `type`, with the parameters of the specialization
 * bound as in `instance`. They belong in a namespace of their own, inside the one where it is
 * written. */
const char *tv_spell_in_specialization(tv_instance *instance, const char *type);

/* The same for a class, from the values of its arguments. They belong inside its namespace. */
const char *tv_spell_class(tv_ctx *cx, const tv_value *class);

typedef struct {
    const char *declarations, *name;
} tv_spelled_entity;

/* An alias, a constant or, if it has `arguments`, the call of a function. Its declarations belong
 * inside its namespace. */
tv_spelled_entity tv_spell_entity(tv_ctx *cx, tv_entity entity, tv_values template_arguments,
                                  const tv_values *arguments);

/* "a::b::" for a declaration inside that namespace, or for the namespace itself; "" for none. */
const char *tv_namespace_prefix(tv_ctx *cx, const tv_decl *decl);

/* --- queries.c --- */

/* In the object file, each answer is this, then "3 SrcLayout=(32,32):(32,1) DstLayout=...". The
 * compiler's messages call query 3 by this name too. */
#define TV_ANSWER_MARK "tvcheck-trait-"

/* C++ that, after the traits' own headers, spells out their layouts as constant strings. */
const char *tv_queries_text(tv_ctx *cx, tv_trait_instances queries);

/* --- value_queries.c --- */

/* The value that --cxx gives to what tv_spell_entity spells, after the header of `scope`. */
const tv_value *tv_compiled_value(const tv_cxx_scope *scope, tv_entity entity,
                                  tv_values template_arguments, const tv_values *arguments);

/* --- host_compiler.c --- */

/* Compiles `code` after the unit's header, and returns what follows `mark` in a string of the
 * object file. If there is none, the context fails with the compiler's message. */
const char *tv_ask_compiler(tv_unit *unit, const char *code, const char *mark);

#endif
