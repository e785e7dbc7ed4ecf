#include "tests/notation/pasted.h"

#include "algebra/notation/script.h"
#include "verify/library.h"

const tv_value *pasted_value(const char *script)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    library = library ? library : tv_library_open(cx, &(tv_library_options){0});
    tv_keep_warnings(cx, 0);
    const tv_source *source = tv_source_of(cx, "test", script, strlen(script));
    const tv_script *parsed = tv_script_parse(cx, library->scope, source);
    return parsed && parsed->count ? tv_script_value(cx, &parsed->entries[parsed->count - 1])
                                   : NULL;
}

static const char *tensor_text(tv_ctx *cx, const tv_tensor *t)
{
    tv_text out = {.cx = cx};
    tv_put(&out, tv_space_name(t->space));
    if (t->space != TV_COORDINATES)
        tv_printf(&out, ", %" PRId64 " bits, align %" PRId64, t->element.bits, t->align);
    if (t->swizzle.bits) {
        tv_put(&out, ", ");
        tv_put_swizzle(&out, t->swizzle);
    }
    tv_printf(&out, ", at %s: %s", tv_int_text(cx, t->offset), tv_layout_text(cx, t->layout));
    return tv_string(&out);
}

const char *pasted(const char *script)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *value = pasted_value(script);
    const char *text =
        tv_tensor_if(value) ? tensor_text(cx, value->tensor) : tv_value_text(cx, value);
    tv_diagnostic error = tv_take_error(cx);
    return error.message
               ? tv_format(cx, "error: [%s] %s", tv_span_text(cx, error.at), error.message)
               : text;
}

const char *with_line_breaks(const char *field)
{
    tv_text text = {.cx = tv_test_ctx()};
    for (const char *p = field; *p; p += 1 + tv_starts_with(p, "\\n"))
        tv_put_bytes(&text, tv_starts_with(p, "\\n") ? "\n" : p, 1);
    return tv_string(&text);
}
