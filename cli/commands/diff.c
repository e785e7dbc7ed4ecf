#include "verify/results/diff.h"

#include "cli/library.h"
#include "cli/output.h"
#include "cli/reports/report.h"
#include "cli/terminal.h"
#include "verify/discover.h"
#include "verify/json.h"

/* Each version gets a reader of its own, since their includes may differ. */
static const tv_report *read_version(tv_ctx *cx, const tv_arguments *arguments, size_t i)
{
    tv_library_options options = tv_library_options_of(arguments);
    return tv_discover(cx, tv_library_open(cx, &options),
                       (tv_strings){&arguments->operands.at[i], 1, 1},
                       tv_option_values(arguments, "only"));
}

static const tv_result *subject_of(const tv_change *change)
{
    return change->after ? change->after : change->before;
}

static void put_text(tv_text *out, tv_changes changes, const size_t *counts)
{
    bool colour = tv_wants_colour(stdout);
    for (size_t i = 0; i < changes.count; i++) {
        const tv_change *change = &changes.at[i];
        if (change->kind == TV_UNCHANGED)
            continue;
        tv_span at = subject_of(change)->at;
        tv_text_style ink = change->kind >= TV_REMOVED        ? TV_RED
                            : change->kind == TV_NOT_COMPARED ? TV_YELLOW
                                                              : TV_GREEN;
        if (at.source)
            tv_put_styled(out, colour, TV_BOLD,
                          tv_format(out->cx, "%s:%zu: ", at.source->name, tv_span_line(at)));
        tv_put_styled(out, colour, ink, tv_change_name(change->kind));
        tv_put_printable(
            out, tv_format(out->cx, ": %s\n", tv_result_title(out->cx, subject_of(change))));
        for (size_t j = 0; j < change->notes.count; j++)
            tv_put_printable(out, tv_format(out->cx, "    %s\n", change->notes.at[j]));
    }
    const char *separator = "";
    for (tv_change_kind kind = TV_CHANGE_KINDS; kind-- > 0;) {
        if (counts[kind]) {
            tv_printf(out, "%s%zu %s", separator, counts[kind], tv_change_name(kind));
            separator = ", ";
        }
    }
    tv_put(out, "\n");
}

static void put_json(tv_text *out, tv_changes changes, const size_t *counts)
{
    tv_ctx *cx = out->cx;
    json_t *root = json_object();
    tv_json_set_count(cx, root, "schema", 1);
    json_t *summary = tv_json_set(cx, root, "summary", json_object());
    for (tv_change_kind kind = 0; kind < TV_CHANGE_KINDS; kind++)
        tv_json_set_count(cx, summary, tv_change_name(kind), counts[kind]);
    json_t *items = tv_json_set(cx, root, "changes", json_array());
    for (size_t i = 0; i < changes.count; i++) {
        const tv_change *change = &changes.at[i];
        json_t *item = tv_json_append(cx, items, json_object());
        tv_json_set_text(cx, item, "name", subject_of(change)->name);
        tv_json_set_text(cx, item, "instance", subject_of(change)->instance);
        tv_json_set_text(cx, item, "change", tv_change_name(change->kind));
        json_t *notes = tv_json_set(cx, item, "notes", json_array());
        for (size_t j = 0; j < change->notes.count; j++)
            tv_json_append(cx, notes, tv_json_text(cx, change->notes.at[j]));
    }
    tv_put_json(out, root);
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    if (arguments->operands.count != 2) {
        tv_fail(cx, "diff takes two operands, OLD and NEW");
        return TV_EXIT_BAD_INPUT;
    }
    const tv_report *before = read_version(cx, arguments, 0);
    const tv_report *after = read_version(cx, arguments, 1);
    if (!before || !after)
        return TV_EXIT_BAD_INPUT;
    bool unreadable = tv_print_report_problems(cx, before);
    unreadable |= tv_print_report_problems(cx, after);
    if (unreadable) /* its traits would pass for added or removed */
        return TV_EXIT_BAD_INPUT;

    tv_changes changes = tv_diff(cx, before, after);
    if (!changes.count)
        tv_fail(cx, "found no trait to compare");
    size_t counts[TV_CHANGE_KINDS] = {0};
    for (size_t i = 0; i < changes.count; i++)
        counts[changes.at[i].kind]++;
    tv_text out = {.cx = cx};
    bool json = tv_equal(tv_option_value(arguments, "format", "text"), "json");
    (json ? put_json : put_text)(&out, changes, counts);
    tv_emit(&out, NULL);
    if (counts[TV_CHANGED] || counts[TV_REMOVED])
        return TV_EXIT_REFUTED;
    return counts[TV_NOT_COMPARED] ? TV_EXIT_UNDECIDED : TV_EXIT_HOLDS;
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_READER_OPTIONS,
    {"only", 0, "GLOB", "compare only the names that match"},
    {"format", 0, "text|json", "the format (default: text)"},
    {0},
};

const tv_command tv_diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "say which traits changed as functions",
    .details = "Compares the traits of two headers, folders or .tv files, name by name. A trait\n"
               "is respelled if each layout is the same function; renumbered if its bits have\n"
               "other numbers on all sides alike; otherwise changed, with a witness.\n\n"
               "Exit status: 2 for bad input, else 1 if a trait was changed or removed, else 3\n"
               "if one could not be compared, else 0.",
    .examples = "  tvcheck diff cutlass-4.2/include/cute/atom cutlass-4.3/include/cute/atom",
    .options = options,
    .run = run,
};
