/* From argv to a command's options and operands. */
#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>

enum { OPERAND = 1, FIRST_LONG = 256 };

static size_t option_count(const tv_command *command)
{
    size_t count = 0;
    while (command->options[count].name)
        count++;
    return count;
}

/* The option that getopt_long reports as `code`, or NULL. */
static const tv_option *option_of(const tv_command *command, int code)
{
    for (size_t i = 0; code && i < option_count(command); i++)
        if (code == FIRST_LONG + (int)i || code == command->options[i].letter)
            return &command->options[i];
    return NULL;
}

static void check_choice(tv_ctx *cx, const tv_option *option, const char *value)
{
    if (!option->argument || !strchr(option->argument, '|'))
        return;
    const char *choices = tv_format(cx, "|%s|", option->argument);
    if (strchr(value, '|') || !strstr(choices, tv_format(cx, "|%s|", value)))
        tv_fail(cx, "--%s takes %s, not '%s'", option->name, option->argument, value);
}

static void bad_option(tv_ctx *cx, const tv_command *command, int code, const char *word)
{
    const tv_option *option = option_of(command, optopt);
    if (option && code == ':') {
        tv_fail(cx, "%s needs a value: %s", word, option->argument);
    } else if (option) {
        tv_fail(cx, "--%s takes no value", option->name);
    } else {
        const char *name = word + strspn(word, "-");
        tv_nearest nearest = {.typed = tv_format(cx, "--%.*s", (int)strcspn(name, "="), name)};
        for (size_t i = 0; i < option_count(command); i++)
            tv_nearest_offer(&nearest, tv_format(cx, "--%s", command->options[i].name));
        const char *hint = nearest.best ? tv_nearest_hint(cx, &nearest)
                                        : tv_format(cx, "; see 'tvcheck %s --help'", command->name);
        tv_fail(cx, "%s has no option '%s'%s", command->name, word, hint);
    }
}

/* An expression may start with a minus sign. */
static bool is_negative(const char *word)
{
    return word[0] == '-' && word[1] && strchr("0123456789(_ ", word[1]);
}

tv_arguments tv_parse_arguments(tv_ctx *cx, const tv_command *command, int argc, char **argv)
{
    size_t count = option_count(command);
    tv_arguments arguments = {.command = command, .given = TV_ARRAY(cx, tv_strings, count)};
    struct option *table = TV_ARRAY(cx, struct option, count + 2);
    if (!table || !arguments.given)
        return arguments;
    tv_text letters = {.cx = cx};
    tv_put(&letters, "-:h");
    for (size_t i = 0; i < count; i++) {
        const tv_option *o = &command->options[i];
        table[i] = (struct option){o->name, o->argument != NULL, NULL, FIRST_LONG + (int)i};
        if (o->letter)
            tv_printf(&letters, "%c%s", o->letter, o->argument ? ":" : "");
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};

    while (optind < argc && !tv_failed(cx)) {
        const char *word = argv[optind];
        int code = is_negative(word) ? (optind++, OPERAND)
                                     : getopt_long(argc, argv, tv_string(&letters), table, NULL);
        const tv_option *option = option_of(command, code);
        if (code == -1)
            break;
        if (code == OPERAND) {
            TV_PUSH(cx, &arguments.operands, word);
        } else if (code == 'h') {
            arguments.help = true;
        } else if (option) {
            check_choice(cx, option, optarg);
            TV_PUSH(cx, &arguments.given[option - command->options], optarg ? optarg : "");
        } else {
            bad_option(cx, command, code, word);
        }
    }
    for (int i = optind; i < argc; i++)
        TV_PUSH(cx, &arguments.operands, argv[i]);
    return arguments;
}

tv_strings tv_option_values(const tv_arguments *arguments, const char *name)
{
    for (size_t i = 0; i < option_count(arguments->command); i++)
        if (tv_equal(arguments->command->options[i].name, name))
            return arguments->given[i];
    return (tv_strings){0};
}

const char *tv_option_value(const tv_arguments *arguments, const char *name, const char *fallback)
{
    tv_strings values = tv_option_values(arguments, name);
    return values.count ? values.at[values.count - 1] : fallback;
}

bool tv_option_given(const tv_arguments *arguments, const char *name)
{
    return tv_option_values(arguments, name).count > 0;
}

bool tv_option_is(const tv_arguments *arguments, const char *name, const char *value)
{
    return tv_equal(tv_option_value(arguments, name, ""), value);
}

int64_t tv_option_number(tv_ctx *cx, const tv_arguments *arguments, const char *name, int64_t least,
                         int64_t most, int64_t fallback)
{
    const char *text = tv_option_value(arguments, name, NULL);
    if (!text)
        return fallback;
    char *end;
    errno = 0;
    int64_t number = strtoimax(text, &end, 10);
    if (end != text && !*end && !errno && number >= least && number <= most)
        return number;
    tv_fail(cx, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name, least,
            most, text);
    return fallback;
}
