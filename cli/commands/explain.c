/* Prints the rule table, for a terminal or as docs/rules.md. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "verify/rules.h"

enum { WIDTH = 80, PAGE_WIDTH = 100, NAME_COLUMN = 22 };

static const char *kinds_text(tv_ctx *cx, const tv_rule *rule)
{
    static const char *const nouns[TV_KINDS] = {"copy traits", "MMA traits", "plans"};
    tv_text out = {.cx = cx};
    for (tv_kind kind = 0; kind < TV_KINDS; kind++)
        if (rule->check[kind] || rule->id == TV_RULE_UNPROVEN ||
            (kind == TV_KIND_COPY && rule->check_block))
            tv_printf(&out, "%s%s", out.length ? ", " : "", nouns[kind]);
    return tv_string(&out);
}

static void put_example(tv_text *out, bool colour, tv_text_style style, const char *title,
                        const char *text)
{
    tv_put(out, "\n");
    tv_put_styled(out, colour, style, title);
    tv_put(out, "\n");
    while (*text) {
        size_t length = strcspn(text, "\n");
        tv_printf(out, "    %.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

static void put_rule(tv_text *out, bool colour, const tv_rule *rule)
{
    tv_put_styled(out, colour, TV_BOLD, rule->name);
    tv_printf(out, " (%s; %s)\n\n", tv_severity_name(rule->severity), kinds_text(out->cx, rule));
    tv_put_wrapped(out, tv_format(out->cx, "Fires when %s. %s", rule->summary, rule->why), 0,
                   WIDTH);
    tv_put(out, "\n");
    put_example(out, colour, TV_RED, "Wrong:", rule->wrong);
    put_example(out, colour, TV_GREEN, "Right:", rule->right);
}

static void put_index(tv_text *out)
{
    const tv_rule *rule;
    for (size_t i = 0; (rule = tv_rule_at(i)); i++) {
        tv_printf(out, "%-*s", NAME_COLUMN, rule->name);
        tv_put_wrapped(out, rule->summary, NAME_COLUMN, WIDTH);
        tv_put(out, "\n");
    }
}

static void put_section(tv_text *out, const tv_rule *rule)
{
    tv_printf(out, "\n## %s\n\n", rule->name);
    tv_put_wrapped(out, tv_format(out->cx, "Fires when %s. %s", rule->summary, rule->why), 0,
                   PAGE_WIDTH);
    tv_printf(out, "\n\n```\n# wrong\n%s\n\n# right\n%s\n```\n", rule->wrong, rule->right);
}

static void put_page(tv_text *out)
{
    tv_put(out, "<!-- Written by: tvcheck explain --format markdown > docs/rules.md -->\n"
                "# Rules\n\n"
                "An error fails a run; a warning does so only under `--strict`. "
                "`tvcheck explain RULE` prints one\nof these. The examples are "
                "[.tv files](formats.md#traits-in-tv-files), or C++.\n\n"
                "| Rule | Severity | For | Fires when |\n|---|---|---|---|\n");
    const tv_rule *rule;
    for (size_t i = 0; (rule = tv_rule_at(i)); i++)
        tv_printf(out, "| [`%s`](#%s) | %s | %s | %s |\n", rule->name, rule->name,
                  tv_severity_name(rule->severity), kinds_text(out->cx, rule), rule->summary);
    for (size_t i = 0; (rule = tv_rule_at(i)); i++)
        put_section(out, rule);
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    bool markdown = tv_option_is(arguments, "format", "markdown");
    tv_text out = {.cx = cx};
    if (!arguments->operands.count)
        (markdown ? put_page : put_index)(&out);
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *name = arguments->operands.at[i], *hint;
        const tv_rule *rule = tv_find_rule(cx, name, &hint);
        if (!rule) {
            tv_fail(cx, "there is no rule '%s'%s", name,
                    *hint ? hint : "; 'tvcheck explain' lists them");
        } else if (markdown) {
            put_section(&out, rule);
        } else {
            tv_put(&out, i ? "\n" : "");
            put_rule(&out, tv_wants_colour(stdout), rule);
        }
    }
    tv_emit(&out, NULL);
    return TV_EXIT_HOLDS;
}

static const tv_option options[] = {
    {"format", 0, "text|markdown", "the format (default: text)"},
    {0},
};

const tv_command tv_explain_command = {
    .name = "explain",
    .operands = "[RULE]...",
    .summary = "say what a rule means, with a wrong and a right example",
    .details = "Explains each RULE: the name in brackets after a finding. With none, lists them.",
    .examples = "  tvcheck explain wrong-transfer",
    .options = options,
    .run = run,
};
