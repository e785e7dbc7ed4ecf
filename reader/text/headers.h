/* Header files, and the search that finds one for an #include. */
#ifndef TV_READER_TEXT_HEADERS_H
#define TV_READER_TEXT_HEADERS_H

#include "reader/reader.h"
#include "reader/text/directives.h"

typedef struct tv_unit tv_unit;
typedef struct tv_file_items tv_file_items;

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
    bool has_conflict;        /* the error is that it has the markers of a merge conflict */
    tv_unit *unit;            /* its active view */
    tv_file_items *items;     /* its all-branches view */

    /* See prefilter.c. */
    bool scanned, makes_traits;
    tv_headers includes;
    const tv_header *visited_for;
};

/* "a/b/c" has the base name "c" and the folder "a/b/". The folder of "c" is "". */
const char *tv_base_name(const char *path);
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

/* Each returns NULL, with the header's `error` set and not the context's, if the file cannot be
 * read. */
const tv_source *tv_header_source(tv_reader *reader, tv_header *header);
tv_directive *tv_header_directives(tv_reader *reader, tv_header *header);

/* The headers beside this one that include it. */
tv_headers tv_includers_of(tv_reader *reader, const tv_header *header);

/* Whether it is an .inc or .def file, which only makes sense inside the file that includes it. */
static inline bool tv_is_fragment(const tv_source *source)
{
    return source && (tv_ends_with(source->name, ".inc") || tv_ends_with(source->name, ".def"));
}

/* --- web_page.c --- */

/* Overwrites a web page's own text with spaces, and returns whether there was any. */
bool tv_blank_page_text(tv_source *source);

/* Overwrites text with spaces, but for its line breaks. */
void tv_blank(char *text, size_t length);

#endif
