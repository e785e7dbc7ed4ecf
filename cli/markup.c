#include "cli/markup.h"

static const char *entity_of(uint32_t c, bool in_attribute)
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
        return in_attribute ? "&#10;" : "\n";
    case '\t':
        return in_attribute ? "&#9;" : "\t";
    default:
        return NULL;
    }
}

static void put_escaped(tv_text *out, const char *string, bool in_attribute)
{
    for (size_t left = strlen(string); left;) {
        size_t plain = 0;
        while (string[plain] >= ' ' && string[plain] < 0x7F &&
               !entity_of((uint32_t)string[plain], false))
            plain++;
        tv_put_bytes(out, string, plain);
        string += plain;
        left -= plain;
        if (!left)
            break;
        uint32_t c = 0;
        size_t step = tv_utf8_decode(string, left, &c);
        const char *entity = step ? entity_of(c, in_attribute) : NULL;
        bool banned = !step || c < ' ' || (c >= 0x7F && c < 0xA0) || c == 0xFFFE || c == 0xFFFF;
        if (entity)
            tv_put(out, entity);
        else
            tv_put_utf8(out, banned ? 0xFFFD : c);
        string += step ? step : 1;
        left -= step ? step : 1;
    }
}

void tv_put_markup(tv_text *out, const char *string)
{
    put_escaped(out, string, false);
}

void tv_put_attribute(tv_text *out, const char *name, const char *value)
{
    tv_printf(out, " %s=\"", name);
    put_escaped(out, value, true);
    tv_put(out, "\"");
}
