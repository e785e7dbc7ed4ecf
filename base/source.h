/* Users' text, and places in it. Every reader gets its text from here. */
#ifndef TV_BASE_SOURCE_H
#define TV_BASE_SOURCE_H

#include "base/context.h"

#define TV_MAX_FILE_BYTES ((size_t)64 << 20)

typedef struct tv_source {
    const char *name; /* as the user named it */
    const char *text; /* any bytes but NUL and CR, then a terminator */
    size_t length;
    size_t first_line;           /* 1, unless the text is a piece of a longer stream */
    const uint32_t *line_starts; /* offsets; there is always one */
    size_t line_count;
    bool converted; /* from UTF-16, or from lines that end in CR alone; compilers read neither */
} tv_source;

/* Takes text as bytes, as a compiler does: drops a UTF-8 byte order mark, and turns CRLF and CR
 * into LF. Text that starts with a UTF-16 byte order mark is converted to UTF-8 first. A NUL is an
 * error. The bytes are copied. */
tv_source *tv_source_of(tv_ctx *cx, const char *name, const char *bytes, size_t length);
tv_source *tv_source_read(tv_ctx *cx, const char *path);

/* The file of a place; NULL for none, and for text that is in no file. */
const char *tv_file_of(tv_span at);

/* Both count from 1, and columns count characters. 0 for a span with no source. */
size_t tv_span_line(tv_span span);
size_t tv_span_column(tv_span span);

/* The whole line on which `span` starts, without its line break. */
tv_span tv_span_whole_line(tv_span span);

/* From the start of `first` to the end of `last`; just `first` if they are not in that order in
 * one source, as happens across a macro. */
tv_span tv_span_join(tv_span first, tv_span last);

const char *tv_span_text(tv_ctx *cx, tv_span span);

#endif
