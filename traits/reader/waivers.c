/* `// tvcheck: allow(rule, rule) reason`. Comments are what the lexer skips between tokens. */
#include "traits/reader/sighting.h"

static const char marker[] = "tvcheck:";

static const char *trimmed(tv_ctx *cx, const char *from, const char *to)
{
    while (from < to && strchr(" \t:-", *from))
        from++;
    while (to > from && strchr(" \t", to[-1]))
        to--;
    return tv_substring(cx, from, (size_t)(to - from));
}

static const char *find(const char *from, const char *to, const char *text)
{
    size_t length = strlen(text);
    for (; from < to && (from = memchr(from, *text, (size_t)(to - from))); from++)
        if ((size_t)(to - from) >= length && memcmp(from, text, length) == 0)
            return from;
    return to;
}

static void read_comment(tv_ctx *cx, const tv_source *source, uint32_t from, uint32_t to,
                         tv_waivers *waivers)
{
    const char *end = source->text + to;
    for (const char *p = source->text + from; (p = find(p, end, marker)) < end;) {
        const char *start = p, *line_end = find(p, find(p, end, "\n"), "*/");
        tv_span at = {source, (uint32_t)(start - source->text), (uint32_t)(line_end - start)};
        p += strlen(marker);
        p += strspn(p, " \t");
        const char *close = find(p, line_end, ")"), *rule = find(p, close, "(");
        if (!tv_starts_with(p, "allow"))
            continue;
        if (close == line_end || rule == close)
            tv_warn(cx, at, "a waiver is written `// tvcheck: allow(rule) reason`");
        while (close < line_end && rule < close) {
            const char *comma = find(rule + 1, close, ",");
            TV_PUSH(
                cx, waivers,
                (tv_waiver){trimmed(cx, rule + 1, comma), trimmed(cx, close + 1, line_end), at});
            rule = comma;
        }
        p = line_end;
    }
}

/* The start of the lines above `offset` that hold nothing but comments. */
static uint32_t comments_start(const tv_source *source, uint32_t offset)
{
    size_t line = tv_span_line((tv_span){source, offset, 0}) - source->first_line;
    const char *own = source->text + source->line_starts[line];
    if (own + strspn(own, " \t") < source->text + offset && own[strspn(own, " \t")] != '/')
        return offset;
    for (bool in_block = false; line; line--) {
        const char *text = source->text + source->line_starts[line - 1];
        const char *end = source->text + source->line_starts[line] - 1;
        text += strspn(text, " \t");
        if (tv_starts_with(text, "/*"))
            in_block = false;
        else if (!in_block && text < end && !tv_starts_with(text, "//")) {
            if (find(text, end, "*/") == end || find(text, end, "/*") < end)
                break;
            in_block = true;
        }
    }
    return source->line_starts[line];
}

tv_waivers tv_waivers_of(tv_ctx *cx, tv_span whole)
{
    tv_waivers waivers = {0};
    const tv_source *source = whole.source;
    uint32_t from = comments_start(source, whole.offset), to = whole.offset + whole.length;
    to += (uint32_t)strspn(source->text + to, " \t;");
    if (source->text[to] == '/')
        to += (uint32_t)strcspn(source->text + to, "\n");
    if (find(source->text + from, source->text + to, marker) == source->text + to)
        return waivers;
    for (tv_lexer lexer = {source, TV_CXX, from}; lexer.offset < to;) {
        uint32_t gap = lexer.offset, next = tv_lex(&lexer).at.offset;
        read_comment(cx, source, gap, next < to ? next : to, &waivers);
    }
    return waivers;
}
