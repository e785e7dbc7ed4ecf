/* Building JSON with Jansson. A value that cannot be stored fails the context, so nothing is
 * dropped in silence. Each takes over the value that it is given, which may be NULL. */
#ifndef TV_VERIFY_JSON_H
#define TV_VERIFY_JSON_H

#include "algebra/integer.h"
#include "base/list.h"

#include <jansson.h>

/* A new object with the `schema` number of docs/formats.md, as every document starts. */
json_t *tv_json_document(tv_ctx *cx);

/* Each returns `value`, borrowed, to be filled in; or NULL. */
json_t *tv_json_set(tv_ctx *cx, json_t *object, const char *key, json_t *value);
json_t *tv_json_append(tv_ctx *cx, json_t *array, json_t *value);

/* Bytes that are not UTF-8 become U+FFFD. */
json_t *tv_json_text(tv_ctx *cx, const char *text);

/* A number; past 2^53, where readers would round it, its digits as a string. */
json_t *tv_json_int(tv_ctx *cx, tv_int value);

/* A NULL `text` sets nothing. */
void tv_json_set_text(tv_ctx *cx, json_t *object, const char *key, const char *text);
void tv_json_set_int(tv_ctx *cx, json_t *object, const char *key, int64_t value);
void tv_json_set_count(tv_ctx *cx, json_t *object, const char *key, size_t count);
void tv_json_set_strings(tv_ctx *cx, json_t *object, const char *key, tv_strings strings);

/* Indented, with a final newline. */
void tv_put_json(tv_text *out, json_t *value);

#endif
