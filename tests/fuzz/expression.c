/* The parser and the evaluator. A layout that prints must read back as itself. */
#include "tests/fuzz/input.h"
#include "verify/library.h"

static const tv_scope *every_name(void)
{
    static tv_ctx *cx;
    static const tv_library *library;
    if (!cx) {
        cx = tv_ctx_new();
        library = tv_library_open(cx, &(tv_library_options){0});
    }
    return library->scope;
}

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    const tv_source *source = tv_source_of(cx, "input", input.bytes, input.length);
    const tv_script *script = tv_script_parse(cx, every_name(), source);
    for (size_t i = 0; script && i < script->count && cx->status != TV_LIMIT; i++) {
        tv_clear_error(cx);
        const tv_value *value = tv_script_value(cx, &script->entries[i]);
        const char *text = value ? tv_value_text(cx, value) : "";
        if (!value || tv_failed(cx) || value->kind != TV_VALUE_LAYOUT || strchr(text, '?'))
            continue;
        const char *again = tv_layout_text(cx, tv_parse_layout(cx, text));
        if (cx->status != TV_LIMIT)
            tv_require_text(tv_failed(cx) ? tv_error(cx) : again, text);
    }
}
