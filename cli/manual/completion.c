/* Completion of commands, options, their choices and rule names. Anything else is a file. */
#include "cli/manual/manual.h"

#include "verify/rules.h"

/* "text|json" as "text json"; NULL if the option takes no fixed words. */
static const char *choices_of(tv_ctx *cx, const tv_option *option)
{
    if (!option->argument || !strchr(option->argument, '|'))
        return NULL;
    tv_text words = {.cx = cx};
    for (const char *p = option->argument; *p; p++)
        tv_put_bytes(&words, *p == '|' ? " " : p, 1);
    return tv_string(&words);
}

/* The words that a command's operands are taken from, or NULL. */
static const char *operands_of(tv_ctx *cx, const tv_command *command)
{
    tv_text words = {.cx = cx};
    for (size_t i = 0; strstr(command->operands, "RULE") && tv_rule_at(i); i++)
        tv_printf(&words, "%s%s", i ? " " : "", tv_rule_at(i)->name);
    return words.data;
}

/* For single quotes, with a backslash before each of `special`. */
static const char *quoted(tv_ctx *cx, const char *text, const char *special)
{
    tv_text out = {.cx = cx};
    for (const char *p = text; *p; p++)
        tv_printf(&out, "%s%c%s",
                  *p == '\''            ? "'\\"
                  : strchr(special, *p) ? "\\"
                                        : "",
                  *p, *p == '\'' ? "'" : "");
    return tv_string(&out);
}

void tv_put_bash_completion(tv_text *out)
{
    tv_put(out, "# shellcheck shell=bash\n_tvcheck() {\n    local words=\n"
                "    case \"${COMP_WORDS[1]} $3 $2\" in\n");
    tv_text names = {.cx = out->cx};
    for (const tv_command *const *c = tv_commands; *c; c++) {
        tv_text flags = {.cx = out->cx};
        for (const tv_option *o = (*c)->options; o->name; o++) {
            tv_printf(&flags, "--%s ", o->name);
            if (choices_of(out->cx, o))
                tv_printf(out, "    '%s --%s '*) words='%s' ;;\n", (*c)->name, o->name,
                          choices_of(out->cx, o));
        }
        tv_printf(out, "    '%s '*' -'*) words='%s--help' ;;\n", (*c)->name, tv_string(&flags));
        if (operands_of(out->cx, *c))
            tv_printf(out, "    '%s '*) words='%s' ;;\n", (*c)->name, operands_of(out->cx, *c));
        tv_printf(&names, "%s ", (*c)->name);
    }
    tv_printf(out,
              "    esac\n    ((COMP_CWORD > 1)) || words='%s--help --version'\n"
              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
              "complete -o default -F _tvcheck tvcheck\n",
              tv_string(&names));
}

void tv_put_zsh_completion(tv_text *out)
{
    tv_ctx *cx = out->cx;
    tv_put(out, "#compdef tvcheck\nif ((CURRENT == 2)); then\n    local -a commands=(\n");
    for (const tv_command *const *c = tv_commands; *c; c++)
        tv_printf(out, "        '%s:%s'\n", (*c)->name, quoted(cx, (*c)->summary, ""));
    tv_put(out, "    )\n    _describe command commands\n    return\nfi\n"
                "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const tv_command *const *c = tv_commands; *c; c++) {
        tv_printf(out, "%s)\n    _arguments \\\n", (*c)->name);
        for (const tv_option *o = (*c)->options; o->name; o++) {
            const char *choices = choices_of(cx, o);
            tv_printf(out, "        '*--%s[%s]%s' \\\n", o->name, quoted(cx, o->help, "[]:"),
                      choices       ? tv_format(cx, ":value:(%s)", choices)
                      : o->argument ? ":value:_files"
                                    : "");
        }
        const char *operands = operands_of(cx, *c);
        tv_printf(out, "        '*:operand:%s' ;;\n",
                  operands ? tv_format(cx, "(%s)", operands) : "_files");
    }
    tv_put(out, "esac\n");
}

void tv_put_fish_completion(tv_text *out)
{
    tv_ctx *cx = out->cx;
    for (const tv_command *const *c = tv_commands; *c; c++) {
        const char *within =
            tv_format(cx, "complete -c tvcheck -n '__fish_seen_subcommand_from %s'", (*c)->name);
        tv_printf(out, "complete -c tvcheck -n __fish_use_subcommand -f -a %s -d '%s'\n",
                  (*c)->name, quoted(cx, (*c)->summary, ""));
        if (operands_of(cx, *c))
            tv_printf(out, "%s -f -a '%s'\n", within, operands_of(cx, *c));
        for (const tv_option *o = (*c)->options; o->name; o++) {
            const char *choices = choices_of(cx, o);
            tv_printf(out, "%s -l %s%s -d '%s'\n", within, o->name,
                      choices       ? tv_format(cx, " -x -a '%s'", choices)
                      : o->argument ? " -r"
                                    : "",
                      quoted(cx, o->help, ""));
        }
    }
}
