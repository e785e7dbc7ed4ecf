/* What probes and recordings need to know about an op's source, found without a compiler.
 *
 * Traits are read in one configuration. A recording or a cached kernel must notice a change in any
 * configuration, device-only code included. So these answers come from the all-branches view. */
#ifndef TV_READER_OP_SOURCE_H
#define TV_READER_OP_SOURCE_H

#include "base/map.h"
#include "reader/reader.h"

typedef struct {
    /* The absolute path of the header that a program includes to get the op. Ops of the same header
     * share one pointer. */
    const char *header;

    /* Of the tokens that the op may use, of the conditions that they stand under, and of the -D
     * values that they use. Comments, spacing, paths, traits and other ops make no difference. */
    uint64_t hash;

    const char *unsupported; /* why its copy() cannot be probed, or NULL */
    tv_space from, to;       /* where its operands must be; TV_ANY_SPACE if that is unclear */
    bool predicated;         /* after its operands, copy() takes a bool, or fma() a scale of D */
    bool reduces;            /* it writes its destination with a red or an atomic */
    bool reads_thread_index; /* and not just the lane, in what copy() may execute */
    bool has_shared_memory;  /* declared in what copy() may execute */
    bool has_page_text;      /* a web page's text was left out of a file that its header includes */

    const struct tv_dependencies *dependencies;
} tv_op_source;

/* For a trait whose op a header defines. Fails the context if a file cannot be indexed. */
tv_op_source tv_op_source_of(tv_reader *reader, const tv_trait *trait);

/* A hash of the tokens of a header's trait and of what they name, such as its op, in all branches.
 * Comments, spacing, paths and other traits make no difference. Fails the context if a file cannot
 * be indexed. */
uint64_t tv_trait_source_hash(tv_reader *reader, const tv_trait *trait);

/* The same, of the op alone. It is 0 if no header defines the op. */
uint64_t tv_op_source_hash(tv_reader *reader, const tv_op *op);

/* Whether including the header of `other` as well might change what the names in `op` mean. */
bool tv_header_conflicts_with(const tv_op_source *other, const tv_op_source *op);

/* --- Leaving out code that does not compile --- */

/* The declarations that are hidden from a compiler, each with the reason. */
typedef struct {
    tv_reader *reader;
    tv_map reasons;
} tv_exclusions;

/* Excludes each declaration on a line of a file. False if there is none that was not excluded. */
bool tv_exclude_line(tv_exclusions *exclusions, const char *path, size_t line, const char *reason);

/* Excludes the traits that stand in the op's header. */
void tv_exclude_traits(tv_exclusions *exclusions, const tv_op_source *op, const char *reason);

/* The reason of the nearest excluded declaration that the op uses, or NULL. `*own` is set to
 * whether that declaration is the op itself. */
const char *tv_excluded_dependency(const tv_exclusions *exclusions, const tv_op_source *op,
                                   bool *own);

/* --- Giving headers to a compiler --- */

/* What makes a compiler see some headers, and all that they include, as the reader saw them. */
typedef struct {
    tv_strings headers;      /* the paths to include, each once, in the order given */
    tv_strings replacements; /* in pairs: a path, and the text that a compiler must find there */
    tv_strings include_dirs; /* beyond those of -I */
    tv_strings standard_headers; /* those that are included */
    uint64_t hash;               /* of every file; 0 if one may include a file that is not known */
} tv_compiler_inputs;

/* A file is replaced if the reader had to decode or clean it, if it has an excluded declaration, or
 * if it includes a replaced file. A replacement keeps its file's path if `folder` is NULL, for a
 * compiler that takes files from memory. Otherwise it gets a path in `folder`. */
tv_compiler_inputs tv_compiler_inputs_of(const tv_exclusions *exclusions, tv_strings headers,
                                         const char *folder);

/* The name by which messages call the file at `path`. */
const char *tv_file_display_name(tv_reader *reader, const char *path);

#endif
