/* `tvcheck: allow(rule, rule) reason`, in a comment of a header or of a .tv file. */
#ifndef TV_TRAITS_WAIVER_H
#define TV_TRAITS_WAIVER_H

#include "algebra/notation/lexer.h"
#include "traits/trait.h"

/* A list of the waivers in `earlier`, followed by those in the comments of `text`. */
tv_waivers tv_read_waivers(tv_ctx *cx, tv_waivers earlier, tv_span text, tv_dialect dialect);

/* The first occurrence of `text` in [from, to), or `to` if there is none. */
const char *tv_find_between(const char *from, const char *to, const char *text);

/* Whether the bytes of a span have `text` in them. */
static inline bool tv_span_has(tv_span span, const char *text)
{
    const char *from = span.source->text + span.offset, *to = from + span.length;
    return tv_find_between(from, to, text) < to;
}

#endif
