/* The state of a reader, and of each header in the active view.
 *
 * A *unit* is one header, preprocessed and indexed. The user's own includes are read into it as
 * text, as a compiler would. A header of a CuTe library is only noted as an *import*: it becomes a
 * unit of its own, once for the whole run, and only when a name is sought in it. */
#ifndef TV_READER_UNIT_H
#define TV_READER_UNIT_H

#include "reader/text/headers.h"
#include "reader/text/macro.h"

#define TV_MAX_INCLUDE_DEPTH 200
#define TV_MAX_DECLARATION 4000000 /* tokens, without the bodies of classes and functions */
#define TV_MAX_INCLUDED_BYTES ((size_t)128 << 20) /* of text in one unit */

/* The functions that turn a pointer into an offset in shared memory. */
#define TV_SHARED_CASTS                                                        \
    "cast_smem_ptr_to_uint __cvta_generic_to_shared cutlass_get_smem_pointer " \
    "__nvvm_get_smem_pointer"

typedef struct tv_decl tv_decl;
typedef TV_LIST(tv_decl *) tv_decls;

typedef struct {
    tv_trait *trait;
    struct tv_instance *instance; /* NULL if none could be made */
} tv_trait_instance;

typedef TV_LIST(tv_trait_instance) tv_trait_instances;

/* An --instance. */
typedef struct {
    const char *text;
    tv_run tokens;
    bool matched;
    const char *error; /* why no template matched it, if that is known */
} tv_instance_option;

/* How likely an import is to hold a name. An inactive one is included in an inactive branch. */
typedef enum {
    TV_RELATED_IMPORT,
    TV_ATOM_IMPORT,
    TV_CORE_IMPORT,
    TV_INACTIVE_IMPORT,
    TV_IMPORT_RANKS
} tv_import_rank;

/* The imports of a unit and theirs, in the order of search. It grows as far as it is asked for. */
typedef struct {
    tv_headers waiting[TV_IMPORT_RANKS];
    size_t taken[TV_IMPORT_RANKS], imports_seen;
    TV_LIST(tv_unit *) units;
    tv_map seen;
} tv_import_search;

/* A branch that the preprocessor did not take. */
typedef struct {
    tv_directive *branch;
    uint32_t order;
    const char *error; /* set if its condition could not be evaluated */
} tv_skipped_branch;

/* A definition in an inactive branch that a compiler's predefined macros may make active. */
typedef struct {
    tv_skipped_branch in;
    tv_token name;
    tv_run body; /* of a macro */
} tv_inactive_definition;

/* A condition that names a macro which only a device compiler sets: see text/device.c. */
typedef struct {
    tv_token macro;
    bool alone; /* the host takes no branch of its group */
} tv_device_choice;

struct tv_unit {
    tv_reader *reader;
    tv_header *header;
    uint32_t order;            /* counts macros and declarations */
    size_t made_in_conditions; /* the tokens that macros have made in conditions */
    tv_map macros;
    tv_map names;           /* by owner, then by name: see tv_declared */
    tv_map specializations; /* by the template's name: a tv_specializations */
    tv_map aliases;         /* by a template's name: the tv_decls that name an instance of it */
    tv_map member_values;   /* by their text: see shared_members.c */
    tv_map functions;       /* by name: the tv_decls outside classes */
    tv_map inactive_macros, inactive_types; /* by name: a tv_inactive_definition */
    tv_map never_defined;                   /* by a macro's name: see undefined_macros.c */
    const tv_decl *shared_cast; /* the user's own definition of one of TV_SHARED_CASTS */
    tv_decls using_directives, namespaces, traits;
    tv_headers imports, inactive_imports;
    tv_import_search for_names, for_macros;
    tv_strings missing;                          /* includes that were not found */
    TV_LIST(tv_skipped_branch) skipped_branches; /* of its own file */
    TV_LIST(tv_run) unknown_macro_calls;         /* that stand where a declaration should */
    TV_LIST(tv_diagnostic) warnings;
    bool includers_sought;
    bool relies_on_includers; /* for declarations; they are then among its imports */

    /* See text/device.c. */
    tv_map device_macros, device_names; /* the tv_device_choice of each that a device defines */
    const tv_device_choice *choice;     /* on which the declaration being indexed depends */
    const tv_device_choice *any_choice; /* the first on which anything does */
    tv_strings device_definitions;      /* directives that define the device's macros it tests */
};

struct tv_reader {
    tv_ctx *cx;
    tv_reader_options options;
    tv_tokens scratch; /* for tokens that are not kept past the next use of it */

    /* Files. */
    tv_map paths, headers;   /* a tv_header by a spelling of its path, and by its real path */
    tv_map folders;          /* a tv_header_role by a folder's path */
    tv_strings ancestors;    /* the folders above the file being read */
    tv_strings implied_dirs; /* the ancestors of any file in which an include was found */

    /* The active view. */
    tv_map defines; /* the macros of -D */
    tv_decl *global;
    tv_map namespaces;
    tv_decls using_directives; /* of library headers */
    bool own_integers;         /* some header declares a name such as _48; else none is looked up */
    tv_map builtins, samples;  /* caches, by name and by text */
    tv_unit *root;             /* whose traits are being read */
    const tv_scope *outer;     /* where a name is sought that no header declares */
    const tv_device_choice *assumed; /* set when a value is evaluated that depends on one */
    size_t
        undefined_instances; /* counts the templates that had no definition for their arguments */
    TV_LIST(tv_instance_option) instance_options;
    tv_trait_instances queries; /* for --cxx */

    /* For --from: see header_scope.c. */
    const tv_value *(*export)(tv_reader *reader, const tv_value *value);
    tv_map answers;        /* of --cxx, by the text of a query */
    tv_reader *for_scopes; /* a second reader, in a context that is never rewound */

    /* The all-branches view: see branches/items.h. */
    tv_map symbols;
    size_t indexed_files;
    unsigned searches;
};

/* --- traits/prefilter.c --- */

bool tv_may_hold_traits(tv_reader *reader, tv_header *header);

/* --- names/imports.c --- */

/* Fails the context if the header cannot be read or indexed. */
tv_unit *tv_require_unit(tv_reader *reader, tv_header *header);

/* The i-th unit in which a name is sought: the unit itself, then its imports. NULL past them. */
tv_unit *tv_unit_to_search(tv_unit *unit, size_t i);

/* A macro as of `before`, from the unit itself or -D. NULL if it is not defined. */
tv_macro *tv_unit_macro(const tv_unit *unit, const tv_token *name, uint32_t before);

/* The import that defines a macro which the unit neither defines nor undefines, or NULL. Unless
 * `search_all`, a library header looks only in configuration headers and those of its own kind. */
tv_unit *tv_unit_defining(tv_unit *unit, const tv_token *name, bool search_all);

/* The tokens with macros expanded as of `before`; with `imported`, those of imports too. */
tv_run tv_unit_expand(tv_unit *unit, tv_run tokens, uint32_t before, bool imported);

/* --- text/suggest_defines.c --- */

/* The conditions that code stands under, and a -D that meets them; NULL if nothing can. The code is
 * in the branch `inner`, which is `outer` or lies inside it. */
const char *tv_suggest_defines(tv_unit *unit, tv_skipped_branch outer, tv_directive *inner);

/* --- text/inactive.c --- */

/* The inactive definition of a macro that these tokens use, however indirectly; and that of a class
 * or alias. NULL if there is none. */
const tv_inactive_definition *tv_inactive_macro(const tv_unit *unit, tv_run tokens);
const tv_inactive_definition *tv_inactive_type(const tv_unit *unit, const char *name);

/* Says where the definition is, and which -D would make it active. */
const char *tv_describe_inactive(tv_unit *unit, const tv_inactive_definition *inactive);

/* --- text/undefined_macros.c --- */

/* A macro that nothing defines, and without which this branch is not taken; or NULL. An #endif
 * stands for the #else that its group lacks. */
const char *tv_undefined_macro_for(tv_unit *unit, tv_directive *branch);

/* False if __CUDA_ARCH__ rules the branch out on this architecture, such as 90. */
bool tv_arch_may_take(tv_unit *unit, tv_directive *branch, int arch);

/* --- text/device.c --- */

/* "NAME=VALUE" for each macro that nvcc defines when it compiles for this architecture. */
tv_strings tv_arch_macros(tv_ctx *cx, const char *arch);

/* NULL if a device compiler would give the branch's own condition the same value. */
const tv_device_choice *tv_device_choice_in(tv_unit *unit, tv_directive *branch);

/* "depends on __CUDA_ARCH__ (a.h:3), which ...", and the option that would settle it. */
const char *tv_describe_device_choice(const tv_reader *reader, const tv_device_choice *choice);

/* Notes that the value being evaluated depends on the choice, which may be NULL. */
static inline void tv_assume_host(tv_reader *reader, const tv_device_choice *choice)
{
    reader->assumed = reader->assumed ? reader->assumed : choice;
}

/* --- text/preprocess.c --- */

/* For an error about an unknown name, a clause that lists the unit's missing includes; else "". */
const char *tv_missing_includes_hint(const tv_unit *unit, tv_diagnostic error);

/* --- names/index.c --- */

/* Fills a new unit. */
void tv_index(tv_unit *unit);

#endif
