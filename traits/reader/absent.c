/* Refuses headers in a tree that lacks the reader. */
#include "traits/reader/reader.h"

#if !__has_include("traits/reader/unit.h")
struct tv_reader {
    tv_ctx *cx;
};

tv_reader *tv_reader_new(tv_ctx *cx, const tv_reader_options *options)
{
    (void)options;
    return TV_MAKE(cx, tv_reader, cx);
}

tv_traits tv_read_traits(tv_reader *reader, const char *path)
{
    tv_fail(reader->cx, "%s: this build cannot read headers", path);
    return (tv_traits){0};
}

const tv_scope *tv_reader_scope(tv_reader *reader, const char *path, const tv_scope *parent)
{
    tv_read_traits(reader, path);
    return parent;
}
#endif
