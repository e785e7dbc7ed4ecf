/* Users' text inside XML, HTML or SVG. */
#ifndef TV_CLI_MARKUP_H
#define TV_CLI_MARKUP_H

#include "base/text.h"

/* Safe as content and inside either kind of quotes. What XML cannot hold, which is control
 * characters and malformed UTF-8, becomes U+FFFD. */
void tv_put_markup(tv_text *out, const char *string);

/* ` name="value"`, or "" if the value is NULL. */
const char *tv_attribute(tv_ctx *cx, const char *name, const char *value);

/* `<tag attributes>content</tag>` and a newline. Only the content is escaped. */
void tv_put_element(tv_text *out, const char *tag, const char *attributes, const char *content);

#endif
