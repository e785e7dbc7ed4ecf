/* --help, from the table of commands. */
#include "cli/command.h"

#include "cli/terminal.h"

enum { HELP_WIDTH = 80, HELP_COLUMN = 26 };

static void put_row(tv_text *out, const char *left, size_t column, const char *right)
{
    size_t used = 2 + strlen(left);
    tv_printf(out, "  %s", left);
    if (used + 2 > column) {
        tv_put(out, "\n");
        used = 0;
    }
    tv_put_repeat(out, ' ', column - used);
    tv_put_wrapped(out, right, column, HELP_WIDTH);
    tv_put(out, "\n");
}

void tv_put_command_help(tv_text *out, const tv_command *command)
{
    tv_printf(out, "Usage: tvcheck %s [OPTION]...%s%s\n\n%s\n\nOptions:\n", command->name,
              *command->operands ? " " : "", command->operands, command->details);
    for (const tv_option *o = command->options; o->name; o++) {
        const char *letter = o->letter ? tv_format(out->cx, "-%c,", o->letter) : "   ";
        const char *left = tv_format(out->cx, "%s --%s%s%s", letter, o->name,
                                     o->argument ? " " : "", o->argument ? o->argument : "");
        put_row(out, left, HELP_COLUMN, o->help);
    }
    put_row(out, "-h, --help", HELP_COLUMN, "print this help");
    tv_printf(out, "\nExamples:\n%s\n", command->examples);
}

void tv_put_main_help(tv_text *out)
{
    tv_put(out, "tvcheck proves or refutes CuTe copy traits and tiled copies.\n\n"
                "Usage: tvcheck COMMAND [OPTION]... [OPERAND]...\n"
                "       tvcheck --help | --version\n\nCommands:\n");
    for (const tv_command *const *command = tv_commands; *command; command++)
        put_row(out, (*command)->name, 12, (*command)->summary);
    tv_put(out, "\nExamples:\n"
                "  tvcheck verify include/            check every trait in a project\n"
                "  tvcheck show SM75_U32x4_LDSM_N     draw who reads and writes what\n"
                "  tvcheck eval 'coalesce((2,4):(1,2))'\n"
                "  tvcheck verify --help              a command's options\n\n"
                "Exit status:\n"
                "  0  everything checked holds\n"
                "  1  something is refuted\n"
                "  2  bad usage or input, or nothing found to check\n"
                "  3  nothing is refuted, but something is undecided\n");
}
