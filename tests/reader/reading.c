#include "tests/reader/reading.h"

static const char *const shorthands[][2] = {
    {"trait(", "template <> struct Copy_Traits<$1> { @members($2) };"},
    {"members(", "using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1, Int<$1>>>; "
                 "using DstLayout = SrcLayout; using RefLayout = SrcLayout;"},
    {"op(", "struct $1 { @registers @copy($2) };"},
    {"registers", "using SRegisters = uint128_t[1]; using DRegisters = uint32_t[2];"},
    {"copy(", "static void copy @parameters { $1 }"},
    {"parameters", "(uint128_t const &s, uint32_t &a, uint32_t &b)"},
    {"asm(", "asm($1 \" {%0,%1}, [%2];\" : \"=r\"(a), \"=r\"(b)"
             " : \"r\"(cast_smem_ptr_to_uint(&s)));"},
    {"plain", "@asm(@ldmatrix())"},
    {"trans", "@asm(@ldmatrix(.trans))"},
    {"ldmatrix(", "\"ldmatrix.sync.aligned.x2$1.m8n8.shared.b16\""},
};

/* The text up to `end`, outside any parentheses. Moves `*text` past both. */
static const char *take_argument(const char **text, const char *end)
{
    const char *start = *text, *p = start;
    for (int depth = 0; depth || !tv_starts_with(p, end); p++) {
        cr_assert(*p, "no '%s' in: %s", end, start);
        depth += (*p == '(') - (*p == ')');
    }
    *text = p + strlen(end);
    return tv_substring(tv_test_ctx(), start, (size_t)(p - start));
}

/* What the shorthand at `*text`, just after its @, stands for. Moves `*text` past it. */
static const char *take_shorthand(const char **text)
{
    size_t row = 0;
    while (row + 1 < TV_COUNT(shorthands) && !tv_starts_with(*text, shorthands[row][0]))
        row++;
    cr_assert(tv_starts_with(*text, shorthands[row][0]), "unknown shorthand: @%s", *text);
    const char *meaning = shorthands[row][1], *arguments[2] = {"", ""};
    size_t count = strstr(meaning, "$2") ? 2 : strstr(meaning, "$1") != NULL;
    *text += strlen(shorthands[row][0]);
    for (size_t i = 0; i < count; i++)
        arguments[i] = take_argument(text, i + 1 < count ? ", " : ")");
    tv_text out = {.cx = tv_test_ctx()};
    for (const char *p = meaning; *p; p++)
        if (*p == '$')
            tv_put(&out, arguments[*++p == '2']);
        else
            tv_put_bytes(&out, p, 1);
    return tv_string(&out);
}

static void spell_out(tv_text *out, const char *text)
{
    for (const char *at; (at = strchr(text, '@'));) {
        tv_put_bytes(out, text, (size_t)(at - text));
        text = at + 1;
        spell_out(out, take_shorthand(&text));
    }
    tv_put(out, text);
}

const char *write_header(const char *name, const char *text)
{
    tv_text out = {.cx = tv_test_ctx()};
    spell_out(&out, text);
    return tv_test_file(name, tv_string(&out));
}

tv_traits read_path(const char *path, const tv_reader_options *options)
{
    tv_reader *reader = tv_reader_new(tv_test_ctx(), options ? options : &(tv_reader_options){0});
    tv_traits traits = tv_read_traits(reader, path);
    if (!tv_failed(tv_test_ctx())) {
        tv_reader_compile(reader);
        tv_check_instances_matched(reader);
    }
    return traits;
}

tv_traits read_text(const char *text, const tv_reader_options *options)
{
    return read_path(write_header("case.hpp", text), options);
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
