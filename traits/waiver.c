#include "traits/waiver.h"

static const char marker[] = "tvcheck:", no_break_space[] = "\u00A0";

static const char *skip_chars(const char *from, const char *to, const char *blanks)
{
    while (from < to && (strchr(blanks, *from) || tv_starts_with(from, no_break_space)))
        from += strchr(blanks, *from) ? 1 : strlen(no_break_space);
    return from;
}

static const char *trimmed(tv_ctx *cx, const char *from, const char *to)
{
    from = skip_chars(from, to, " \t:-");
    while (to > from && strchr(" \t", to[-1]))
        to--;
    return tv_substring(cx, from, (size_t)(to - from));
}

const char *tv_find_between(const char *from, const char *to, const char *text)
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
    for (const char *p = source->text + from; (p = tv_find_between(p, end, marker)) < end;) {
        const char *start = p, *line_end = tv_find_between(p, tv_find_between(p, end, "\n"), "*/");
        tv_span at = {source, (uint32_t)(start - source->text), (uint32_t)(line_end - start)};
        p = skip_chars(p + strlen(marker), line_end, " \t");
        const char *close = tv_find_between(p, line_end, ")"),
                   *rule = tv_find_between(p, close, "(");
        if (!tv_starts_with(p, "allow"))
            continue;
        if (close == line_end || rule == close)
            tv_warn(cx, at, "a waiver is written `tvcheck: allow(rule) reason`");
        while (close < line_end && rule < close) {
            const char *comma = tv_find_between(rule + 1, close, ",");
            TV_PUSH(
                cx, waivers,
                (tv_waiver){trimmed(cx, rule + 1, comma), trimmed(cx, close + 1, line_end), at});
            rule = comma;
        }
        p = line_end;
    }
}

/* Comments are what the lexer skips between tokens. */
tv_waivers tv_read_waivers(tv_ctx *cx, tv_waivers earlier, tv_span text, tv_dialect dialect)
{
    uint32_t to = text.offset + text.length;
    const char *end = text.source->text + to;
    if (tv_find_between(text.source->text + text.offset, end, marker) == end)
        return earlier;
    tv_waivers waivers = {0};
    for (size_t i = 0; i < earlier.count; i++)
        TV_PUSH(cx, &waivers, earlier.at[i]);
    for (tv_lexer lexer = {text.source, dialect, text.offset}; lexer.offset < to;) {
        uint32_t gap = lexer.offset, next = tv_lex(&lexer).at.offset;
        read_comment(cx, text.source, gap, next < to ? next : to, &waivers);
    }
    return waivers;
}
