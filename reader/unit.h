/* What the reader knows about files.
 *
 * A *unit* is one header, preprocessed and indexed. The user's own includes are read into it as
 * text, as a compiler would. A header of a CuTe library is only noted as an *import*: it becomes a
 * unit of its own, once for the whole run, and only when a name is sought in it. */
#ifndef TV_READER_UNIT_H
#define TV_READER_UNIT_H

#include "reader/reader.h"
#include "reader/text/directives.h"
#include "reader/text/macro.h"

#define TV_MAX_INCLUDE_DEPTH 200
#define TV_MAX_DECLARATION 4000000 /* tokens, without the bodies of classes and functions */
#define TV_MAX_INCLUDED_BYTES ((size_t)128 << 20) /* of text in one unit */

/* The functions that turn a pointer into an offset in shared memory. */
#define TV_SHARED_CASTS                                                        \
    "cast_smem_ptr_to_uint __cvta_generic_to_shared cutlass_get_smem_pointer " \
    "__nvvm_get_smem_pointer"

typedef struct tv_unit tv_unit;
typedef struct tv_file_items tv_file_items;
typedef struct tv_decl tv_decl;
typedef TV_LIST(tv_decl *) tv_decls;

typedef enum {
    TV_USER_HEADER,
    TV_ATOM_HEADER, /* in arch/ or atom/ of a CuTe library */
    TV_CORE_HEADER  /* the rest of CuTe, CUTLASS, CUDA and the C library */
} tv_header_role;

typedef struct tv_header tv_header;
typedef TV_LIST(tv_header *) tv_headers;

struct tv_header {
    const char *path;      /* as it was first found */
    const char *real_path; /* absolute */
    tv_header_role role;
    tv_source *source;        /* NULL until it is needed */
    tv_directive *directives; /* likewise */
    tv_diagnostic error;      /* why it cannot be read */
    bool cleaned;             /* of a web page's text */
    tv_unit *unit;            /* its active view */
    tv_file_items *items;     /* its all-branches view */

    /* See screen.c. */
    bool surveyed, makes_traits;
    tv_headers includes;
    const tv_header *screened_for;
};

typedef struct {
    tv_trait *trait;
    struct tv_instance *instance; /* NULL if none could be made */
} tv_reading;

typedef TV_LIST(tv_reading) tv_readings;

/* An --instance. */
typedef struct {
    const char *text;
    tv_run tokens;
    bool met;
    const char *why; /* not, if that is known */
} tv_instance_option;

/* How likely an import is to hold a name. A dormant one is included under an #if that is off. */
typedef enum { TV_KIN, TV_OTHER_ATOMS, TV_CORE, TV_DORMANT, TV_RANKS } tv_rank_of_import;

/* The imports of a unit and theirs, in the order of search. It grows as far as it is asked for. */
typedef struct {
    tv_headers waiting[TV_RANKS];
    size_t taken[TV_RANKS], imports_seen;
    TV_LIST(tv_unit *) units;
    tv_map seen;
} tv_reach;

/* A branch of the unit's own file that the preprocessor did not take. */
typedef struct {
    tv_directive *branch;
    uint32_t order;
    const char *doubt; /* set if its condition could not be evaluated */
} tv_gap;

/* A definition in a branch that is off, but that a compiler's own macros may turn on. */
typedef struct {
    tv_token name;
    tv_directive *branch;
    uint32_t order;
    tv_run body; /* of a macro */
} tv_rival;

struct tv_unit {
    tv_reader *reader;
    tv_header *header;
    uint32_t order;            /* counts macros and declarations */
    size_t made_in_conditions; /* tokens, by macros */
    tv_map macros;
    tv_map names;           /* by owner and name: see tv_declared */
    tv_map specializations; /* by the template's name: a tv_specializations */
    tv_map aliases;         /* by a template's name: the tv_decls that name an instance of it */
    tv_map functions;       /* by name: the tv_decls outside classes */
    tv_map rival_macros, rival_types;
    const tv_decl *shared_cast; /* a user's own function of one of those names */
    tv_decls directives;        /* `using namespace` */
    tv_decls namespaces, traits;
    tv_headers imports, dormant;
    tv_reach for_names, for_macros;
    tv_strings missing; /* includes that were not found */
    TV_LIST(tv_gap) gaps;
    TV_LIST(tv_run) mysteries; /* calls of unknown macros, where a declaration should be */
    TV_LIST(tv_diagnostic) flaws;
    bool hosts_sought, hosted; /* it counts on what its includers have declared */
};

struct tv_reader {
    tv_ctx *cx;
    tv_reader_options options;
    tv_map paths, headers, folders; /* by spelling, by real path; a folder's role */
    tv_strings ancestors;           /* of the file being read */
    tv_strings implied_dirs;        /* those of any file's that had an include */
    tv_map defines;                 /* -D */
    tv_decl *global;
    bool own_integers; /* some header declares a name such as _48; else none is looked up */
    tv_map namespaces;
    tv_decls directives;      /* those of library headers */
    tv_map builtins, samples; /* caches, by name and by text */
    tv_unit *root;            /* whose traits are being read */
    const tv_scope *outer;    /* where unknown names go */
    const tv_value *(*export)(tv_reader *reader, const tv_value *value); /* for --from */
    TV_LIST(tv_instance_option) requests;
    tv_reader *for_scopes; /* its twin, in a context that is never rewound */
    tv_tokens scratch;     /* room for the body that is being read */
    tv_readings questions; /* for --cxx */

    /* See branches/items.h. */
    tv_map symbols;
    size_t indexed_files;
    unsigned searches;
};

/* --- text/headers.c --- */

/* "a/b/c" gives "a/b/", and "c" gives "". */
const char *tv_folder_of(tv_ctx *cx, const char *path);

void tv_add_string_once(tv_ctx *cx, tv_strings *strings, const char *string);

/* A link to a file stays a link, because a compiler seeks that file's includes beside the link. */
const char *tv_absolute_path(tv_ctx *cx, const char *path);

/* The header at a path that the user gave, with its text. */
tv_header *tv_header_named(tv_reader *reader, const char *path);

/* Makes the include search go on to the folders above this header, which is at `path`. */
void tv_search_above(tv_reader *reader, const tv_header *header, const char *path);

/* The header at a path, unread; NULL if that is no regular file. */
tv_header *tv_header_at(tv_reader *reader, const char *path);

typedef struct {
    const char *name; /* between the quotes or brackets; NULL if the operand has neither form */
    bool quoted;
    tv_header *header;   /* unread; NULL if it was not found */
    const char *implied; /* the folder in which it was found, if no -I names that folder */
} tv_include;

/* The include search. `operand` is what follows an `#include` in `from`, with macros expanded. */
tv_include tv_find_include(tv_reader *reader, const tv_header *from, tv_run operand);

/* Whether an include of this name means a header of the C or C++ standard library. */
bool tv_is_standard_header(const char *name, bool quoted);

/* Each returns NULL, with the context unharmed and `error` set, if the file cannot be read. */
const tv_source *tv_header_source(tv_reader *reader, tv_header *header);
tv_directive *tv_header_directives(tv_reader *reader, tv_header *header);

/* The headers beside this one that include it. */
tv_headers tv_header_hosts(tv_reader *reader, const tv_header *header);

/* Whether it is a list or a pattern for its includer's macros, and no header in its own right. */
static inline bool tv_is_fragment(const tv_source *source)
{
    return source && (tv_ends_with(source->name, ".inc") || tv_ends_with(source->name, ".def"));
}

/* --- traits/screen.c --- */

bool tv_may_hold_traits(tv_reader *reader, tv_header *header);

/* --- names/imports.c --- */

/* Fails the context if the header cannot be read or indexed. */
tv_unit *tv_require_unit(tv_reader *reader, tv_header *header);

/* The i-th unit in which a name is sought: the unit itself, then its imports. NULL past them. */
tv_unit *tv_unit_reach(tv_unit *unit, size_t i);

/* A macro as of `before`, from the unit itself or -D. NULL if it is not defined. */
tv_macro *tv_unit_macro(const tv_unit *unit, const tv_token *name, uint32_t before);

/* The import that defines a macro which the unit has never heard of, or NULL. Unless `thorough`,
 * a library header looks only in configuration headers and those of its own kind. */
tv_unit *tv_unit_defining(tv_unit *unit, const tv_token *name, bool thorough);

/* The tokens with macros expanded as of `before`; with `imported`, those of imports too. */
tv_run tv_unit_expand(tv_unit *unit, tv_run tokens, uint32_t before, bool imported);

/* --- text/enabling.c --- */

/* The conditions that code stands under, and a -D that meets them; NULL if nothing can. The code is
 * in the branch `inner`, which is the inactive branch `outer` or lies inside it. */
const char *tv_enabling(tv_unit *unit, tv_directive *outer, tv_directive *inner, uint32_t before);

/* --- text/rivals.c --- */

/* Of a macro that these tokens use, however indirectly; of a class or alias. NULL if none has one.
 */
const tv_rival *tv_rival_macro(const tv_unit *unit, tv_run tokens);
const tv_rival *tv_rival_type(const tv_unit *unit, const char *name);

/* Where it is, and the -D that would bring it in. */
const char *tv_rival_text(tv_unit *unit, const tv_rival *rival);

/* --- names/index.c --- */

/* Fills a new unit. */
void tv_index(tv_unit *unit);

/* For an error about an unknown name, a clause that lists the unit's missing includes; else "". */
const char *tv_missing_includes_hint(const tv_unit *unit, tv_diagnostic error);

#endif
