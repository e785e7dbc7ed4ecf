/* Pictures, in each format. A format is one function and its row below. */
#ifndef TV_CLI_VIEWS_FORMATS_H
#define TV_CLI_VIEWS_FORMATS_H

#include "cli/views/viewport.h"

typedef void tv_picture_writer(tv_text *out, const tv_picture *picture, const tv_view *view);

/* clang-format off */
#define TV_PICTURE_FORMATS(X) \
    X(text, ".txt")           \
    X(svg, ".svg")            \
    X(html, ".html .htm")     \
    X(latex, ".tex")          \
    X(csv, ".csv")            \
    X(json, ".json")
/* clang-format on */

#define TV_DECLARE_PICTURE(name, endings) tv_picture_writer tv_put_##name##_picture;
TV_PICTURE_FORMATS(TV_DECLARE_PICTURE)

struct json_t *tv_json_of_picture(tv_ctx *cx, const tv_picture *picture, const tv_view *view);

/* Takes ownership of the value, and puts it on one line that is safe inside a <script>. */
void tv_put_json_line(tv_text *out, struct json_t *value);

/* An HTML page up to the opening of its body, with the style sheet. Its content security policy
 * forbids loading anything. */
void tv_put_html_head(tv_text *out, const char *title);

#endif
