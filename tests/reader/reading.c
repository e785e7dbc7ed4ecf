#include "tests/reader/reading.h"

tv_traits read_path(const char *path, const tv_reader_options *options)
{
    tv_reader *reader = tv_reader_new(tv_test_ctx(), options ? options : &(tv_reader_options){0});
    tv_traits traits = tv_read_traits(reader, path);
    if (!tv_failed(tv_test_ctx())) {
        tv_reader_compile(reader);
        tv_reader_met_instances(reader);
    }
    return traits;
}

tv_traits read_text(const char *text, const tv_reader_options *options)
{
    return read_path(tv_test_file("case.hpp", text), options);
}

const char *digest(tv_traits traits)
{
    tv_ctx *cx = tv_test_ctx();
    if (tv_failed(cx)) {
        const char *message = tv_take_error(cx).message;
        return FORMAT("error: %s", message);
    }
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < traits.count; i++) {
        const tv_trait *t = traits.at[i];
        tv_printf(&out, "%s%s", i ? "; " : "", t->name);
        if (t->instance)
            tv_printf(&out, "[%s]", t->instance);
        if (t->state == TV_TRAIT_READ)
            tv_printf(&out, " %s",
                      tv_int_text(cx, tv_size(cx, tv_get_member(t, tv_first_side(t)).layout)));
        else
            tv_printf(&out, " %s: %s", t->state == TV_TRAIT_SKIPPED ? "skipped" : "undecided",
                      t->reason);
    }
    return tv_string(&out);
}

const char *digest_of(const char *text)
{
    return digest(read_text(text, NULL));
}
