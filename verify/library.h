/* All the names that an expression can use: the functions of every layer, the catalog, and the
 * user's own files. */
#ifndef TV_VERIFY_LIBRARY_H
#define TV_VERIFY_LIBRARY_H

#include "reader/reader.h"
#include "traits/catalog/catalog.h"

typedef struct {
    tv_reader_options reader;
    tv_strings from; /* headers, folders and .tv files; a later one hides an earlier one's names */
} tv_library_options;

typedef struct {
    const tv_scope *scope; /* the names of `from`, then the catalog, then the functions */
    tv_catalog catalog;
    tv_reader *reader;
} tv_library;

/* NULL, and the context has failed, if a path of `from` cannot be read. */
const tv_library *tv_library_open(tv_ctx *cx, const tv_library_options *options);

#endif
