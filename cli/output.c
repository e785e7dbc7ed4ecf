#include "cli/output.h"

#include "base/file.h"
#include "verify/files.h"

#include <errno.h>
#include <unistd.h>

/* The options that name a file to write. A new recording or baseline may replace the one that was
 * read. */
static const struct output_option {
    const char *option, *may_replace;
} output_options[] = {{"output", NULL}, {"record", "replay"}, {"write-baseline", "baseline"}};

/* Devices do not count: any number of outputs may go to one. */
static bool is_among(const char *path, tv_strings others)
{
    struct stat own, other;
    bool exists = stat(path, &own) == 0;
    for (size_t i = 0; i < others.count; i++)
        if (exists ? S_ISREG(own.st_mode) && stat(others.at[i], &other) == 0 &&
                         tv_same_file(&own, &other)
                   : tv_equal(path, others.at[i]))
            return true;
    return false;
}

static bool names_files(const tv_option *option)
{
    return option->argument &&
           (tv_equal(option->argument, "FILE") || tv_equal(option->argument, "PATH"));
}

static void check_output(tv_ctx *cx, const tv_arguments *arguments, struct output_option w,
                         const char *path)
{
    if (is_among(path, arguments->operands))
        tv_fail(cx, "--%s would replace %s, which is also an operand", w.option, path);
    for (const tv_option *o = arguments->command->options; o->name; o++)
        if (names_files(o) && !tv_equal(o->name, w.option) &&
            !(w.may_replace && tv_equal(o->name, w.may_replace)) &&
            is_among(path, tv_option_values(arguments, o->name)))
            tv_fail(cx, "--%s and --%s name the same file, %s", w.option, o->name, path);

    /* `--write-baseline *.hpp`, with the file's name forgotten, takes the first header for it. */
    if (!arguments->command->writes_source && tv_is_source(path) && access(path, F_OK) == 0)
        tv_fail(cx, "--%s would replace %s, which is a source file", w.option, path);
}

void tv_check_outputs(tv_ctx *cx, const tv_arguments *arguments)
{
    for (size_t i = 0; i < TV_COUNT(output_options) && !tv_failed(cx); i++) {
        const char *path = tv_option_value(arguments, output_options[i].option, NULL);
        if (path && !tv_equal(path, "-"))
            check_output(cx, arguments, output_options[i], path);
        else if (path && output_options[i].may_replace)
            tv_fail(cx, "--%s takes a file; standard output is for the report",
                    output_options[i].option);
    }
}

const char *tv_output_path(const tv_arguments *arguments)
{
    const char *path = tv_option_value(arguments, "output", "-");
    return tv_equal(path, "-") ? NULL : path;
}

bool tv_emit(const tv_text *text, const char *path)
{
    if (tv_failed(text->cx))
        return false;
    if (path)
        return tv_write_file(text->cx, path, text->data, text->length);
    if (!tv_write_all(STDOUT_FILENO, text->data, text->length))
        tv_fail(text->cx, "cannot write the output: %s", strerror(errno));
    return !tv_failed(text->cx);
}

bool tv_wants_format(const tv_arguments *arguments, const char *name, const char *endings)
{
    const char *format = tv_option_value(arguments, "format", NULL);
    return format ? tv_equal(format, name)
                  : tv_has_ending(tv_option_value(arguments, "output", ""), endings);
}
