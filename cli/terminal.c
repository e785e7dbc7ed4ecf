#include "cli/terminal.h"

#include "base/source.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { EXCERPT_BYTES = 160, EXCERPT_LEAD = 60 };

bool tv_is_terminal(FILE *stream)
{
    const char *term = getenv("TERM");
    return !(term && tv_equal(term, "dumb")) && isatty(fileno(stream));
}

bool tv_wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && tv_is_terminal(stream);
}

size_t tv_terminal_width(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    struct winsize size;
    if (width <= 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    return width > 0 ? (size_t)width : 100;
}

static const char *printable(uint32_t c)
{
    return c == '\t' ? " " : c != '\n' && tv_is_control(c) ? TV_REPLACEMENT_CHARACTER : NULL;
}

void tv_put_printable(tv_text *out, const char *string)
{
    tv_put_valid_utf8(out, string, printable);
}

void tv_put_styled(tv_text *out, bool colour, tv_text_style style, const char *string)
{
    static const char *const codes[] = {
        [TV_BOLD] = "1",     [TV_DIM] = "2",       [TV_RED] = "1;31",
        [TV_GREEN] = "1;32", [TV_YELLOW] = "1;33", [TV_CYAN] = "1;36",
    };
    if (colour)
        tv_printf(out, "\033[%sm", codes[style]);
    tv_put_printable(out, string);
    if (colour)
        tv_put(out, "\033[0m");
}

void tv_put_wrapped(tv_text *out, const char *string, size_t indent, size_t width)
{
    for (size_t column = indent; *string;) {
        size_t word = strcspn(string, " \n");
        if (column > indent && column + 1 + word > width) {
            tv_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            tv_put(out, " ");
            column++;
        }
        tv_put_printable(out, tv_substring(out->cx, string, word));
        column = string[word] == '\n' ? width + indent + 1 : column + word;
        string += word + (string[word] != '\0');
    }
}

void tv_put_excerpt(tv_text *out, bool colour, tv_span at, tv_text_style style)
{
    if (!at.source)
        return;
    const char *text = at.source->text;
    tv_span line = tv_span_whole_line(at);
    size_t from = line.offset, end = from + line.length, to = end;
    if (line.length > EXCERPT_BYTES && at.offset - from > EXCERPT_LEAD)
        from = tv_utf8_prefix(text, at.offset - EXCERPT_LEAD);
    if (to - from > EXCERPT_BYTES)
        to = tv_utf8_prefix(text, from + EXCERPT_BYTES);
    const char *before = from > line.offset ? "..." : "";

    const char *number = tv_format(out->cx, "%5zu", tv_span_line(at));
    tv_printf(out, "%s | %s", number, before);
    tv_put_printable(out, tv_substring(out->cx, text + from, to - from));
    tv_printf(out, "%s\n%*s | ", to < end ? "..." : "", (int)strlen(number), "");
    tv_put_repeat(out, ' ', strlen(before) + tv_utf8_count(text + from, at.offset - from));

    size_t shown = at.offset < to ? to - at.offset : 0;
    size_t width = tv_utf8_count(text + at.offset, at.length < shown ? at.length : shown);
    tv_text caret = {.cx = out->cx};
    tv_put(&caret, "^");
    tv_put_repeat(&caret, '~', width ? width - 1 : 0);
    tv_put_styled(out, colour, style, tv_string(&caret));
    tv_put(out, "\n");
}

void tv_put_diagnostic(tv_text *out, bool colour, tv_span at, tv_text_style style,
                       const char *label, const char *message)
{
    const char *place = !at.source ? "tvcheck:"
                                   : tv_format(out->cx, "%s:%zu:%zu:", at.source->name,
                                               tv_span_line(at), tv_span_column(at));
    tv_put_styled(out, colour, TV_BOLD, place);
    tv_put(out, " ");
    tv_put_styled(out, colour, style, tv_format(out->cx, "%s:", label));
    tv_put(out, " ");
    tv_put_printable(out, message);
    tv_put(out, "\n");
    tv_put_excerpt(out, colour, at, style);
}

bool tv_print_problems(tv_ctx *cx)
{
    return tv_print_problems_as(cx, "error");
}

bool tv_print_problems_as(tv_ctx *cx, const char *label)
{
    bool failed = tv_failed(cx);
    if (!failed && !cx->warning_count)
        return false;
    tv_text out = {.cx = tv_ctx_new()};
    if (out.cx) {
        bool colour = tv_wants_colour(stderr);
        for (size_t i = 0; i < cx->warning_count; i++) {
            tv_diagnostic warning = tv_warning_at(cx, i);
            tv_put_diagnostic(&out, colour, warning.at, TV_YELLOW, "warning", warning.message);
        }
        if (failed)
            tv_put_diagnostic(&out, colour, cx->error_at, TV_RED, label, cx->error);
    }
    fputs(out.cx && !tv_failed(out.cx) ? tv_string(&out) : "tvcheck: out of memory\n", stderr);
    tv_ctx_free(out.cx);
    tv_keep_warnings(cx, 0);
    tv_clear_error(cx);
    return failed;
}
