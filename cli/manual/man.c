#include "cli/manual/manual.h"

/* Plain text as roff, with a line break after it. Quotes and dashes stay fit to paste. */
static void put_line(tv_text *out, const char *text)
{
    for (const char *p = text; *p; p++) {
        bool starts_line = p == text || p[-1] == '\n';
        const char *escape = *p == '\\'                  ? "\\e"
                             : *p == '-'                 ? "\\-"
                             : *p == '\''                ? "\\(aq"
                             : *p == '.' && starts_line  ? "\\&."
                             : *p == '\n' && starts_line ? ".PP\n"
                                                         : NULL;
        tv_put_bytes(out, escape ? escape : p, escape ? strlen(escape) : 1);
    }
    tv_put(out, "\n");
}

static void put_item(tv_text *out, const char *term, const char *meaning)
{
    tv_put(out, ".TP\n.B ");
    put_line(out, term);
    put_line(out, meaning);
}

static void put_command(tv_text *out, const tv_command *command)
{
    tv_put(out, ".SS ");
    put_line(out,
             tv_format(out->cx, "tvcheck %s [OPTION]... %s", command->name, command->operands));
    put_line(out, command->details);
    for (const tv_option *o = command->options; o->name; o++)
        put_item(out,
                 tv_format(out->cx, "%s--%s %s",
                           o->letter ? tv_format(out->cx, "-%c, ", o->letter) : "", o->name,
                           o->argument ? o->argument : ""),
                 o->help);
    tv_put(out, ".PP\n.EX\n");
    put_line(out, command->examples);
    tv_put(out, ".EE\n");
}

void tv_put_man_page(tv_text *out)
{
    static const char *const statuses[][2] = {
        {"0", "Everything checked holds."},
        {"1", "Something is refuted."},
        {"2", "Bad usage or input, or nothing found to check."},
        {"3", "Nothing is refuted, but something is undecided, or the GPU or compiler that was "
              "asked for is missing."},
    };
    static const char *const variables[][2] = {
        {"NO_COLOR", "If set, output has no colour."},
        {"COLUMNS", "The width that maps are fitted to."},
        {"CUDA_VISIBLE_DEVICES", "The GPUs that may be used."},
        {"TVCHECK_GPU_TIMEOUT", "The seconds that a kernel may take."},
        {"CUDA_HOME, CUDA_PATH", "Where to look for NVRTC and the CUDA headers."},
        {"TVCHECK_CACHE_DIR", "Where compiled probes are kept; by default below XDG_CACHE_HOME."},
        {"XDG_STATE_HOME", "The history of the prompt is kept below it."},
    };
    tv_printf(out,
              ".TH TVCHECK 1 \"\" \"tvcheck %s\"\n.nh\n.ad l\n"
              ".SH NAME\ntvcheck \\- prove or refute CuTe copy traits and tiled copies\n"
              ".SH SYNOPSIS\n.B tvcheck\nCOMMAND [OPTION]... [OPERAND]...\n.SH DESCRIPTION\n",
              tv_version());
    for (const tv_command *const *command = tv_commands; *command; command++)
        put_item(out, (*command)->name, (*command)->summary);
    tv_put(out, ".SH COMMANDS\n");
    for (const tv_command *const *command = tv_commands; *command; command++)
        put_command(out, *command);
    tv_put(out, ".SH EXIT STATUS\n");
    for (size_t i = 0; i < TV_COUNT(statuses); i++)
        put_item(out, statuses[i][0], statuses[i][1]);
    tv_put(out, ".SH ENVIRONMENT\n");
    for (size_t i = 0; i < TV_COUNT(variables); i++)
        put_item(out, variables[i][0], variables[i][1]);
    tv_put(out, ".SH SEE ALSO\nThe manual, installed in share/doc/tvcheck.\n");
}
