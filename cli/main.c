#include "cli/command.h"
#include "cli/output.h"
#include "cli/terminal.h"

#include <signal.h>

static const tv_command *find_command(tv_ctx *cx, const char *name)
{
    tv_nearest nearest = {.typed = name};
    for (const tv_command *const *command = tv_commands; *command; command++) {
        if (tv_equal((*command)->name, name))
            return *command;
        tv_nearest_offer(&nearest, (*command)->name);
    }
    return tv_fail(cx, "'%s' is not a command%s", name,
                   nearest.best ? tv_nearest_hint(cx, &nearest) : "; see 'tvcheck --help'");
}

static bool asks_for_help(const char *word)
{
    return tv_equal(word, "--help") || tv_equal(word, "-h") || tv_equal(word, "help");
}

static tv_exit dispatch(tv_ctx *cx, int argc, char **argv)
{
    tv_text out = {.cx = cx};
    if (argc < 2) {
        tv_put_main_help(&out);
        fputs(tv_string(&out), stderr);
        return TV_EXIT_BAD_INPUT;
    }
    bool help = asks_for_help(argv[1]);
    if (tv_equal(argv[1], "--version")) {
        tv_printf(&out, "tvcheck %s\n", tv_version());
    } else if (help && (argc == 2 || asks_for_help(argv[2]))) {
        tv_put_main_help(&out);
    } else {
        const tv_command *command = find_command(cx, argv[help ? 2 : 1]);
        if (!command)
            return TV_EXIT_BAD_INPUT;
        tv_arguments arguments = tv_parse_arguments(cx, command, argc - 1, argv + 1);
        if (!help && !arguments.help) {
            tv_check_outputs(cx, &arguments);
            return tv_failed(cx) ? TV_EXIT_BAD_INPUT : command->run(cx, &arguments);
        }
        tv_put_command_help(&out, command);
    }
    tv_emit(&out, NULL);
    return TV_EXIT_HOLDS;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file size limit is then an error to report, like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    tv_ctx *cx = tv_ctx_new();
    if (!cx) {
        fputs("tvcheck: out of memory\n", stderr);
        return TV_EXIT_BAD_INPUT;
    }
    tv_exit code = dispatch(cx, argc, argv);
    if (tv_print_problems(cx))
        code = TV_EXIT_BAD_INPUT;
    tv_ctx_free(cx);
    return (int)code;
}
