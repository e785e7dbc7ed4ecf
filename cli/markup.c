#include "cli/markup.h"

#include "base/utf8.h"

static const char *in_content(uint32_t c)
{
    switch (c) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    case '\n':
    case '\t':
        return NULL;
    default:
        return tv_is_control(c) || c == 0xFFFE || c == 0xFFFF ? TV_REPLACEMENT_CHARACTER : NULL;
    }
}

/* A parser turns a literal line break or tab in an attribute into a space. */
static const char *in_attribute(uint32_t c)
{
    return c == '\n' ? "&#10;" : c == '\t' ? "&#9;" : in_content(c);
}

void tv_put_markup(tv_text *out, const char *string)
{
    tv_put_valid_utf8(out, string, in_content);
}

const char *tv_attribute(tv_ctx *cx, const char *name, const char *value)
{
    if (!value)
        return "";
    tv_text escaped = {.cx = cx};
    tv_put_valid_utf8(&escaped, value, in_attribute);
    return tv_format(cx, " %s=\"%s\"", name, tv_string(&escaped));
}

void tv_put_element(tv_text *out, const char *tag, const char *attributes, const char *content)
{
    tv_printf(out, "<%s%s>", tag, attributes);
    tv_put_markup(out, content);
    tv_printf(out, "</%s>\n", tag);
}
