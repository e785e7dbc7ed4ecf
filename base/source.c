#include "base/source.h"

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

#include <iconv.h>

/* Replaces UTF-16, which starts with its byte order mark, by UTF-8. */
static char *from_utf16(tv_ctx *cx, const char *name, char *bytes, size_t *length)
{
    size_t unread = *length, capacity = unread / 2 * 3, unused = capacity;
    char *text = tv_alloc_raw(cx, capacity + 1), *end = text;
    if (!text)
        return NULL;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return tv_fail(cx, "%s: this system's iconv cannot read UTF-16; save it as UTF-8", name);
    iconv(converter, &bytes, &unread, &end, &unused);
    iconv_close(converter);
    if (unread)
        return tv_fail(cx, "%s: malformed UTF-16 at byte %zu", name, *length - unread);
    *end = '\0';
    *length = capacity - unused;
    return text;
}

static bool has_lone_cr(const char *text)
{
    while ((text = strchr(text, '\r')) && text[1] == '\n')
        text++;
    return text != NULL;
}

/* Turns CRLF and CR into LF, in place, and returns the new length. */
static size_t unify_line_ends(char *text, size_t length)
{
    char *to = memchr(text, '\r', length);
    if (!to)
        return length;
    for (const char *from = to; *from; from++)
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    *to = '\0';
    return (size_t)(to - text);
}

static void index_lines(tv_ctx *cx, tv_source *source)
{
    const char *text = source->text;
    size_t count = 1;
    for (const char *p = text; (p = strchr(p, '\n')); p++)
        count++;
    uint32_t *starts = TV_ARRAY(cx, uint32_t, count);
    if (!starts)
        return;
    source->line_starts = starts;
    source->line_count = count;
    for (const char *p = text; (p = strchr(p, '\n')); p++)
        *++starts = (uint32_t)(p + 1 - text);
}

/* Takes over `text`, which has a terminator after its `length` bytes. */
static tv_source *source_of(tv_ctx *cx, const char *name, char *text, size_t length)
{
    bool utf16 = tv_starts_with(text, "\xFF\xFE") || tv_starts_with(text, "\xFE\xFF");
    if (utf16)
        text = from_utf16(cx, name, text, &length);
    if (!text)
        return NULL;
    if (strlen(text) < length)
        return tv_fail(cx,
                       "%s: not a text file (it has a NUL at byte %zu); if it is UTF-16 with no "
                       "byte order mark, or UTF-32, save it as UTF-8",
                       name, strlen(text));
    size_t mark = tv_starts_with(text, "\uFEFF") ? strlen("\uFEFF") : 0;
    bool converted = utf16 || has_lone_cr(text);
    tv_source *source =
        TV_MAKE(cx, tv_source, .name = tv_substring(cx, name, strlen(name)), .text = text + mark,
                .length = unify_line_ends(text + mark, length - mark), .first_line = 1,
                .converted = converted);
    if (source)
        index_lines(cx, source);
    return tv_failed(cx) ? NULL : source;
}

tv_source *tv_source_of(tv_ctx *cx, const char *name, const char *bytes, size_t length)
{
    if (length > TV_MAX_FILE_BYTES)
        return tv_exceed(cx, "%s: larger than the limit of %zu MiB", name, TV_MAX_FILE_BYTES >> 20);
    char *text = tv_alloc_raw(cx, length + 1);
    if (!text)
        return NULL;
    if (length)
        memcpy(text, bytes, length);
    text[length] = '\0';
    return source_of(cx, name, text, length);
}

tv_source *tv_source_read(tv_ctx *cx, const char *path)
{
    size_t length;
    char *bytes = tv_read_file(cx, path, TV_MAX_FILE_BYTES, &length);
    return bytes ? source_of(cx, path, bytes, length) : NULL;
}

const char *tv_file_of(tv_span at)
{
    return at.source && at.source->name[0] != '<' ? at.source->name : NULL;
}

static size_t line_index(tv_span span)
{
    size_t low = 0, high = span.source->line_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (span.source->line_starts[middle] <= span.offset)
            low = middle;
        else
            high = middle;
    }
    return low;
}

size_t tv_span_line(tv_span span)
{
    return span.source ? span.source->first_line + line_index(span) : 0;
}

size_t tv_span_column(tv_span span)
{
    if (!span.source)
        return 0;
    uint32_t start = span.source->line_starts[line_index(span)];
    return 1 + tv_utf8_count(span.source->text + start, span.offset - start);
}

tv_span tv_span_whole_line(tv_span span)
{
    if (!span.source)
        return span;
    uint32_t start = span.source->line_starts[line_index(span)];
    return (tv_span){span.source, start, (uint32_t)strcspn(span.source->text + start, "\n")};
}

tv_span tv_span_join(tv_span first, tv_span last)
{
    if (first.source == last.source && last.offset >= first.offset)
        first.length = last.offset + last.length - first.offset;
    return first;
}

const char *tv_span_text(tv_ctx *cx, tv_span span)
{
    return span.source ? tv_substring(cx, span.source->text + span.offset, span.length) : "";
}
