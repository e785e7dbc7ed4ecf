/* Users' text inside XML, HTML or SVG. */
#ifndef TV_CLI_MARKUP_H
#define TV_CLI_MARKUP_H

#include "base/text.h"

/* Safe as content and inside either kind of quotes. What XML cannot hold, which is control
 * characters and malformed UTF-8, becomes U+FFFD. */
void tv_put_markup(tv_text *out, const char *string);

/* ` name="value"` */
void tv_put_attribute(tv_text *out, const char *name, const char *value);

#endif
