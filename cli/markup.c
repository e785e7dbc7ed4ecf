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

void tv_put_attribute(tv_text *out, const char *name, const char *value)
{
    tv_printf(out, " %s=\"", name);
    tv_put_valid_utf8(out, value, in_attribute);
    tv_put(out, "\"");
}
