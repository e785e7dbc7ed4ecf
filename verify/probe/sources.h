/* What an op's source depends on, as far as can be seen without a compiler.
 *
 * The header reader follows one configuration and reads no more than it needs. A recording or a
 * cached kernel must notice a change under any configuration, device-only code included. So this
 * index takes every #if branch and every #include, cuts files into declarations, and links them by
 * name alone. It errs towards too many links, which can only make an entry stale too soon. */
#ifndef TV_VERIFY_PROBE_SOURCES_H
#define TV_VERIFY_PROBE_SOURCES_H

#include "base/map.h"
#include "reader/tokens.h"

typedef struct tv_file tv_file;

/* A declaration at namespace scope, a #define or #undef, or the line of an #if or #else. */
typedef struct tv_chunk {
    tv_file *file;
    tv_span at;
    uint64_t place; /* a hash of its namespaces; for a macro, its rank among its namesakes */
    struct tv_chunk *condition; /* the directive that it stands under */
    tv_file *inserted;          /* by an #include inside it */
    bool is_macro, is_type, is_trait, is_function;
    bool has_copy;         /* it declares or calls one */
    bool declares, pastes; /* a macro that has `;` or `{`, or that makes names with ## */
    const char *error;     /* from the compiler; it is then left out of what is compiled */
    const struct tv_wording *wording; /* NULL until it is first read: see wording.h */
    unsigned visit;                   /* the last search that found it, */
    size_t found_as;                  /* and where it stands in that one's list */
} tv_chunk;

typedef TV_LIST(tv_chunk *) tv_chunks;

typedef struct {
    const char *text;
    tv_chunks chunks;  /* that declare it */
    tv_strings values; /* that -D gives it */
    bool is_namespace;
    const tv_chunk *local_in; /* the chunk being read, if that has a variable of this name */
    unsigned visit;
} tv_name;

typedef struct {
    const char *spelling; /* between its quotes or brackets */
    bool quoted;
    tv_file *from, *to;  /* `to` is NULL if it was not found */
    const char *implied; /* the folder in which it was found, if no -I names that */
    tv_chunk *condition;
    uint32_t offset; /* in `from` */
} tv_include;

typedef TV_LIST(const tv_include *) tv_includes;

struct tv_file {
    const char *path; /* absolute */
    const tv_source *source;
    uint64_t hash; /* of its text */
    size_t number;
    tv_chunks declarations; /* in order */
    tv_chunks ambient;      /* which act without being named: operators, using-directives */
    tv_includes includes, included_by;
    bool opaque; /* it includes something that cannot be worked out */
    unsigned visit;
};

typedef TV_LIST(tv_file *) tv_files;

typedef struct {
    tv_ctx *cx;
    tv_strings include_dirs, implied_dirs;
    tv_map names, by_path;
    tv_files files;
    unsigned visit;
} tv_sources;

/* How a header first comes to include a file. */
typedef struct {
    const tv_include *by; /* NULL for the header itself */
    int depth;            /* 1 for the header itself; 0 if it never does */
} tv_route;

/* A header that the user named, and all that it may include. */
typedef struct {
    tv_file *file;
    tv_files visible;
    tv_route *routes; /* by the numbers of the files that were known then */
    size_t known;
} tv_root;

tv_sources *tv_sources_new(tv_ctx *cx, tv_strings include_dirs, tv_strings defines);

/* NULL, with the context failed, if it cannot be read. */
const tv_root *tv_sources_root(tv_sources *sources, const char *path);

/* A file that has been indexed, by any path to it; or NULL. */
tv_file *tv_sources_file(const tv_sources *sources, const char *path);

static inline bool tv_root_sees(const tv_root *header, const tv_file *file)
{
    return file->number < header->known && header->routes[file->number].depth;
}

/* Whether a compiler of the header, which sees both, comes to `a` first. */
bool tv_comes_before(const tv_root *header, const tv_chunk *a, const tv_chunk *b);

/* The declaration that holds an offset, or NULL. */
tv_chunk *tv_declaration_at(const tv_file *file, size_t offset);

/* For declarations.c and directives.c. A name is made when it is first asked for. */
tv_name *tv_sources_name(tv_sources *sources, const tv_token *token);
tv_file *tv_sources_include(tv_sources *sources, tv_file *from, tv_span operand,
                            tv_chunk *condition);
void tv_index_declarations(tv_sources *sources, tv_file *file);

/* The tokens of a span, one at a time; after the last, TV_TOKEN_END. */
typedef struct {
    tv_lexer lexer;
    uint32_t end;
} tv_span_lexer;

tv_span_lexer tv_lexer_of_span(tv_span span);
tv_token tv_lex_span(tv_span_lexer *lexer);

#endif
