/* Declarations, as the index keeps them: tokens, which are parsed only if they are needed. */
#ifndef TV_READER_NAMES_DECL_H
#define TV_READER_NAMES_DECL_H

#include "reader/unit.h"

typedef enum {
    TV_DECL_NAMESPACE,
    TV_DECL_CLASS,
    TV_DECL_ENUM,
    TV_DECL_ENUMERATOR, /* `value` of `origin`, or 0, plus `step` */
    TV_DECL_ALIAS,
    TV_DECL_CONSTANT,
    TV_DECL_USING, /* another name for a name: `using a::b`, `namespace c = a::b` */
    TV_DECL_USING_DIRECTIVE,
    TV_DECL_FUNCTION,
    TV_DECL_ASSERTION
} tv_decl_kind;

typedef struct {
    const char *name; /* "" if it has none */
    tv_run type;      /* empty for a type parameter */
    tv_run default_value;
    bool pack;
} tv_parameter;

typedef TV_LIST(tv_parameter) tv_parameters;

struct tv_decl {
    tv_decl_kind kind;
    const char *name;
    tv_decl *owner;   /* a namespace, class or enum; NULL for the global namespace */
    tv_decl *lexical; /* where it is written: not the owner, in `struct cute::Copy_Traits<...>` */
    tv_unit *unit;    /* NULL for a namespace, which all units share */
    uint32_t order;
    tv_span at;        /* a class's `struct`; otherwise its name */
    tv_span whole;     /* from `template` to the end */
    tv_decl *earlier;  /* of the same name and owner */
    const char *error; /* why it cannot be used, such as a missing brace */

    bool templated; /* it has parameters, in `head` */
    bool specialized;
    bool has_using_directive;       /* it has a `using namespace` */
    bool defined;                   /* it has a body; a variable is const */
    bool incomplete;                /* a class with a member that could not be read */
    bool adopted_assertions;        /* see tv_assertions_of */
    const tv_device_choice *choice; /* by which a device compiler may see another; or NULL */
    const tv_inactive_definition *inactive_copy; /* of a class */
    tv_run head;
    tv_run constraint;        /* after `requires` */
    tv_run result;            /* the type of a constexpr function, with its specifiers */
    tv_run pattern;           /* the <arguments> of a specialization */
    tv_run type;              /* of a constant; a class's bases; some functions' parameters */
    tv_run value;             /* also a function's body, if a macro wrote it */
    tv_run declarator;        /* of a function, unless lexing `whole` again gives the same */
    tv_span body;             /* of a function, with its braces */
    tv_directive *directives; /* the first one at or after the start of `body` */
    tv_decls items;           /* a class's assertions; an enum's enumerators */
    tv_decl *origin;
    int64_t step;

    /* Filled on first use. */
    tv_parameters parameters;
    const tv_node *node;
    tv_nodes pattern_nodes;
    tv_decl *target;       /* of a directive */
    const tv_value *known; /* outside templates and classes */

    /* Of the last overload of a copy() outside templates: what they all do. */
    const struct tv_bulk_op *bulk_op;
    struct tv_instance *placeholders; /* of a specialization: see specialize.c */
};

#define TV_STATIC_ASSERTS "static_assert CUTE_STATIC_ASSERT CUTE_STATIC_ASSERT_V"

/* The specializations of one template, in one unit. */
typedef struct {
    tv_decls all;
    size_t sorted;
    tv_map by_key; /* lists of them: see specialize.c */
} tv_specializations;

/* Whether a name is written as CuTe's integers are: _8, _m8. */
static inline bool tv_spells_integer(const char *name)
{
    const char *digit = name[0] == '_' ? name + 1 + (name[1] == 'm') : "";
    return *digit >= '0' && *digit <= '9';
}

/* The last declaration of `name` that `unit` makes in `owner`, or NULL. */
tv_decl *tv_declared(const tv_unit *unit, const tv_decl *owner, const char *name);

/* A new declaration. A named one that is no specialization can then be found. */
tv_decl *tv_declare(tv_unit *unit, tv_decl decl);

/* Appends to the tv_decls that `lists` holds under `name`. */
void tv_file_under(tv_ctx *cx, tv_map *lists, const char *name, size_t length, tv_decl *decl);

/* Makes `decl` known in `owner` too. */
void tv_declare_in(tv_unit *unit, const tv_decl *owner, tv_decl *decl);

/* The namespace `name` in `owner`, which `unit` opens. */
tv_decl *tv_open_namespace(tv_unit *unit, tv_decl *owner, const char *name);

/* The namespace that a::b means in `from`, among those seen so far; or NULL. */
tv_decl *tv_find_namespace(tv_reader *reader, tv_decl *from, tv_run path);

/* "cute::SM90::GMMA" */
const char *tv_qualified_name(tv_ctx *cx, const tv_decl *decl);

/* The functions of CuTe's core are built in or left to --cxx. Those of CUTLASS's own nested
 * namespaces, such as the selectors of its collective builders, are read as a user's are. */
bool tv_evaluates_functions_in(const tv_unit *unit, const tv_decl *owner);

tv_parameters tv_parameters_of(tv_decl *decl);

/* --- declarator.c --- */

/* A declaration up to its `;` or `{`, cut into its template head and the rest. */
typedef struct {
    tv_unit *unit;
    tv_decl *owner;
    const char *error;
    tv_run all, head, rest;
    bool has_head;
    tv_run vector; /* `vector_size(16)`, from an attribute */
} tv_declarator;

tv_declarator tv_declarator_of(tv_unit *unit, tv_decl *owner, tv_run tokens);

/* The condition of `static_assert(condition, "message")`. */
tv_run tv_asserted_condition(tv_run assertion);

/* Each declares what it is named for, or returns NULL if the tokens are something else. */
tv_decl *tv_declare_class(const tv_declarator *d, bool defined);
tv_decl *tv_declare_function(const tv_declarator *d);
tv_decl *tv_declare_simple(const tv_declarator *d); /* anything else that ends with `;` */

#endif
