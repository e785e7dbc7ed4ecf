/* The all-branches view of the source: every branch of every #if and every #include, with no macro
 * expanded. A file is a list of items, and items are linked by name alone. That errs towards too
 * many links, which can only make a recording stale too soon.
 *
 * The `source` hash of a version 1 recording depends on where items end and on which names they are
 * filed under. A change to either makes users' recordings stale. */
#ifndef TV_READER_BRANCHES_ITEMS_H
#define TV_READER_BRANCHES_ITEMS_H

#include "reader/op_source.h"
#include "reader/unit.h"

typedef struct tv_item tv_item;
typedef TV_LIST(tv_item *) tv_items;

/* A declaration at namespace scope, a #define or #undef, or the line of an #if or #else. */
struct tv_item {
    tv_file_items *file;
    tv_span at;
    uint64_t position;       /* a hash of its namespaces; a macro's rank among its definitions */
    tv_item *condition;      /* the directive that it stands under */
    tv_file_items *inserted; /* by an #include inside a declaration, or sought by __has_include */
    bool is_macro, is_type, is_trait, is_function;
    bool has_open_head;                    /* a `<` that compares kept its head from ending */
    bool declares, pastes;                 /* a macro that has `;` or `{`; one that has ## */
    const struct tv_item_summary *summary; /* NULL until a search reads it */
    unsigned visit;                        /* the last search that found it, */
    size_t found_as;                       /* and its index in that search's list */
};

/* A name, whatever its scope. */
typedef struct {
    const char *text;
    tv_items items;    /* that declare it */
    tv_strings values; /* that -D gives it, each with its `=` or its parameters */
    bool is_namespace;
    const tv_item *local_in; /* the item being searched, if that has a variable of this name */
    unsigned visit;
} tv_symbol;

/* An #include or a __has_include. One that goes through a macro has an edge for each definition. */
typedef struct {
    tv_include found;
    tv_file_items *from, *to; /* `to` is NULL if it was not found */
    tv_item *condition;
    const tv_directive *directive;
    uint32_t offset; /* of its operand */
    bool through_macro;
} tv_include_edge;

typedef TV_LIST(const tv_include_edge *) tv_include_edges;

/* How a header first comes to include a file. */
typedef struct {
    const tv_include_edge *by; /* NULL for the header itself */
    int depth;                 /* 1 for the header itself; 0 if it never includes the file */
} tv_include_route;

/* A header, and all that it may include. */
typedef struct {
    TV_LIST(tv_file_items *) files; /* depth first, so the header is the first */
    tv_include_route *routes;       /* by file number */
    size_t route_count;
} tv_include_tree;

struct tv_file_items {
    const tv_header *header;
    const char *path; /* absolute */
    uint64_t hash;    /* of its text */
    size_t number;
    tv_items declarations; /* in order */
    tv_items implicit;     /* those that act without being named: operators, using-directives */
    tv_item *trailer;      /* text after the last declaration, which is no C++ */
    tv_include_edges includes, included_by;
    bool has_unknown_include; /* whose operand cannot be worked out */
    bool is_inserted;         /* some file includes it inside a declaration */
    tv_diagnostic error;      /* why it is indexed only in part */
    tv_include_tree *tree;    /* NULL until it is needed */
    unsigned visit;
};

/* The state at an #if. Each of its branches starts with the same brackets open. */
typedef struct {
    tv_item *condition;
    int depth;
} tv_state_at_if;

/* A file that is being indexed. */
typedef struct {
    tv_reader *reader;
    tv_file_items *file;
    tv_cursor cursor;
    TV_LIST(tv_state_at_if) groups;
    tv_item *condition; /* the directive that the cursor stands under */
    uint32_t end;       /* of the last token or directive that was read */
    tv_item *item;      /* the declaration being cut, or NULL */
    int depth;          /* of the brackets that are open in it */
} tv_branch_view;

/* --- view.c --- */

/* The next token of any branch. Directives on the way become items, and includes are indexed. */
tv_token tv_branch_view_next(tv_branch_view *view);

/* Indexes the header at `path` and all that it may include. NULL if that fails the context. */
const tv_include_tree *tv_include_tree_of(tv_reader *reader, const char *path);

/* A file that has been indexed, by any path to it; or NULL. */
tv_file_items *tv_indexed_file(tv_reader *reader, const char *path);

static inline bool tv_tree_has(const tv_include_tree *tree, const tv_file_items *file)
{
    return file->number < tree->route_count && tree->routes[file->number].depth;
}

/* The declaration that holds an offset, or NULL. `file` may be NULL. */
tv_item *tv_declaration_at(const tv_file_items *file, size_t offset);

/* --- declarations.c --- */

/* Reads the view to its end, and fills its file. */
void tv_read_declarations(tv_branch_view *view);

/* A symbol is made when it is first asked for. NULL only if the context has failed. */
tv_symbol *tv_symbol_of(tv_reader *reader, const tv_token *name);

/* The item that last declared a name, or NULL. */
const tv_item *tv_latest_item(const tv_reader *reader, const tv_token *name);

void tv_file_item_under(tv_reader *reader, const tv_token *name, tv_item *item);

/* --- summary.c --- */

/* A use of a name, as far as the tokens beside it tell. */
typedef struct {
    tv_symbol *symbol;
    const tv_symbol *qualifier; /* X, of `X::copy` */
    enum {
        TV_REFERENCE_PLAIN,
        TV_REFERENCE_CALL,
        TV_REFERENCE_VARIABLE, /* that is declared here */
        TV_REFERENCE_MEMBER,   /* after `.`, or an op's own copy() */
        TV_REFERENCE_QUALIFIED_COPY
    } role;
    bool invoked;      /* before `(`, `<` or `::` */
    bool declares_fma; /* it is the name in `void fma(` */
} tv_reference;

typedef struct tv_item_summary {
    uint64_t hash; /* of its tokens */

    /* Of its tokens and its conditions together, so that swapping two branches changes it. */
    uint64_t conditional_hash;

    const tv_reference *references;
    size_t reference_count;
    bool names_copy, reads_thread_index, has_shared_memory;
} tv_item_summary;

/* NULL if the context has failed. */
const tv_item_summary *tv_summary_of_item(tv_reader *reader, tv_item *item);

/* --- dependencies.c --- */

typedef struct {
    tv_item *item;
    int distance; /* 0 for the op's own definition */
    bool runs;    /* it is reached through calls and macros alone, so copy() may execute it */
} tv_dependency;

/* All that an op may use: its definition, what that names, and so on. */
typedef struct tv_dependencies {
    const tv_include_tree *tree;
    TV_LIST(tv_dependency) items; /* nearest first */
    TV_LIST(const tv_symbol *) symbols;
} tv_dependencies;

/* --- spaces.c --- */

/* Sets `from`, `to`, `predicated` and `unsupported`, from the op and its dependencies. */
void tv_infer_spaces(tv_reader *reader, const tv_op *op, tv_op_source *source);

/* For an MMA, whose operands are all in registers, only `predicated` is to be set. */
void tv_read_fma_parameters(tv_reader *reader, const tv_op *op, tv_op_source *source);

#endif
