#include "base/source.h"

#include "base/file.h"
#include "base/text.h"

/* A piece of text on its way to a source. `owned` says that it is a terminated arena copy. */
typedef struct {
    const char *bytes;
    size_t length;
    bool owned;
} piece;

static piece piece_of(const tv_text *text)
{
    return (piece){tv_string(text), text->length, true};
}

static piece from_utf16(tv_ctx *cx, piece in, bool big_endian)
{
    const unsigned char *b = (const unsigned char *)in.bytes;
    tv_text out = {.cx = cx};
    uint32_t high = 0;
    for (size_t i = 0; i + 1 < in.length && !tv_failed(cx); i += 2) {
        uint32_t unit = (uint32_t)b[i + !big_endian] << 8 | b[i + big_endian];
        bool leads = unit >> 10 == 0x36, follows = unit >> 10 == 0x37;
        if (high && follows)
            tv_put_utf8(&out, 0x10000 + ((high & 0x3FF) << 10 | (unit & 0x3FF)));
        else if (high || follows)
            tv_put_utf8(&out, 0xFFFD);
        if (!leads && !follows)
            tv_put_utf8(&out, unit);
        high = leads ? unit : 0;
    }
    return piece_of(&out);
}

/* With no byte order mark, UTF-16 shows by the zero halves of its first two characters. */
static piece to_bytes(tv_ctx *cx, piece in)
{
    const char *b = in.bytes;
    bool four = in.length >= 4;
    if (in.length >= 2 && (!memcmp(b, "\xFF\xFE", 2) || (four && b[0] && !b[1] && b[2] && !b[3])))
        in = from_utf16(cx, in, false);
    else if (in.length >= 2 &&
             (!memcmp(b, "\xFE\xFF", 2) || (four && !b[0] && b[1] && !b[2] && b[3])))
        in = from_utf16(cx, in, true);
    if (in.length >= 3 && !memcmp(in.bytes, "\xEF\xBB\xBF", 3))
        in = (piece){in.bytes + 3, in.length - 3, in.owned};
    return in;
}

/* Windows-1252 is Latin-1 with punctuation in 0x80..0x9F. Only quotes and dashes can matter. */
static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint32_t from_0x91[] = {0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014};
    if (byte >= 0x91 && byte <= 0x97)
        return from_0x91[byte - 0x91];
    return byte < 0xA0 ? 0xFFFD : byte;
}

/* How many leading bytes are well-formed UTF-8 other than CR. */
static size_t clean_prefix(const char *bytes, size_t length)
{
    const char *cr = memchr(bytes, '\r', length);
    size_t end = cr ? (size_t)(cr - bytes) : length, i = 0;
    while (i < end) {
        uint64_t eight = UINT64_MAX;
        uint32_t c;
        if (end - i >= 8)
            memcpy(&eight, bytes + i, 8);
        bool ascii = !(eight & UINT64_C(0x8080808080808080));
        size_t step = ascii ? 8 : tv_utf8_decode(bytes + i, end - i, &c);
        if (!step)
            break;
        i += step;
    }
    return i;
}

static piece normalised(tv_ctx *cx, piece in)
{
    size_t i = clean_prefix(in.bytes, in.length);
    if (i == in.length && in.owned)
        return in;
    tv_text out = {.cx = cx};
    tv_put_bytes(&out, in.bytes, i);
    while (i < in.length && !tv_failed(cx)) {
        uint32_t c;
        size_t step = tv_utf8_decode(in.bytes + i, in.length - i, &c);
        if (!step)
            c = from_windows_1252((unsigned char)in.bytes[i]);
        i += step ? step : 1;
        if (c != '\r')
            tv_put_utf8(&out, c);
        else if (i == in.length || in.bytes[i] != '\n')
            tv_put(&out, "\n");
    }
    return piece_of(&out);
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

static tv_source *source_of(tv_ctx *cx, const char *name, piece in)
{
    if (in.length > TV_MAX_FILE_BYTES)
        return tv_exceed(cx, "%s: larger than the limit of %zu MiB", name, TV_MAX_FILE_BYTES >> 20);
    in = to_bytes(cx, in);
    const char *nul = memchr(in.bytes, '\0', in.length);
    if (nul)
        return tv_fail(cx, "%s: not a text file (it has a NUL at byte %td)", name, nul - in.bytes);
    in = normalised(cx, in);
    tv_source *source = TV_MAKE(cx, tv_source, .name = tv_substring(cx, name, strlen(name)),
                                .text = in.bytes, .length = in.length, .first_line = 1);
    if (source)
        index_lines(cx, source);
    return tv_failed(cx) ? NULL : source;
}

tv_source *tv_source_of(tv_ctx *cx, const char *name, const char *bytes, size_t length)
{
    return source_of(cx, name, (piece){length ? bytes : "", length, false});
}

tv_source *tv_source_read(tv_ctx *cx, const char *path)
{
    size_t length;
    const char *bytes = tv_read_file(cx, path, TV_MAX_FILE_BYTES, &length);
    return bytes ? source_of(cx, path, (piece){bytes, length, true}) : NULL;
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
    size_t column = 1;
    for (size_t i = span.source->line_starts[line_index(span)]; i < span.offset; i++)
        column += !tv_utf8_continues(span.source->text[i]);
    return column;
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
