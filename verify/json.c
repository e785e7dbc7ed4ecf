#include "verify/json.h"

#include "base/utf8.h"

enum { SCHEMA = 1 };

json_t *tv_json_document(tv_ctx *cx)
{
    json_t *root = json_object();
    tv_json_set_int(cx, root, "schema", SCHEMA);
    return root;
}

json_t *tv_json_set(tv_ctx *cx, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 ? value : tv_exceed(cx, "out of memory");
}

json_t *tv_json_append(tv_ctx *cx, json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0 ? value : tv_exceed(cx, "out of memory");
}

json_t *tv_json_text(tv_ctx *cx, const char *text)
{
    json_t *string = json_string(text); /* NULL unless it is valid already */
    if (string)
        return string;
    tv_text valid = {.cx = cx};
    tv_put_valid_utf8(&valid, text, NULL);
    return json_string(tv_string(&valid));
}

json_t *tv_json_int(tv_ctx *cx, tv_int value)
{
    return tv_int_bits(value) <= 53 ? json_integer(value.word)
                                    : json_string(tv_int_text(cx, value));
}

void tv_json_set_text(tv_ctx *cx, json_t *object, const char *key, const char *text)
{
    if (text)
        tv_json_set(cx, object, key, tv_json_text(cx, text));
}

void tv_json_set_int(tv_ctx *cx, json_t *object, const char *key, int64_t value)
{
    tv_json_set(cx, object, key, tv_json_int(cx, tv_int_of(value)));
}

void tv_json_set_count(tv_ctx *cx, json_t *object, const char *key, size_t count)
{
    tv_json_set_int(cx, object, key, (int64_t)count);
}

void tv_json_set_strings(tv_ctx *cx, json_t *object, const char *key, tv_strings strings)
{
    json_t *array = tv_json_set(cx, object, key, json_array());
    for (size_t i = 0; i < strings.count; i++)
        tv_json_append(cx, array, tv_json_text(cx, strings.at[i]));
}

static int put_piece(const char *bytes, size_t length, void *out)
{
    tv_put_bytes(out, bytes, length);
    return 0;
}

void tv_put_json(tv_text *out, json_t *value)
{
    if (json_dump_callback(value, put_piece, out, JSON_INDENT(2)) != 0)
        tv_exceed(out->cx, "out of memory");
    tv_put(out, "\n");
    json_decref(value);
}
