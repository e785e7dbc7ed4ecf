#include "verify/results/diff.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/reports/report.h"
#include "cli/terminal.h"
#include "verify/discover.h"

/* Each version gets a reader of its own, since their includes may differ. */
static tv_source_version read_version(tv_ctx *cx, const tv_arguments *arguments, size_t i)
{
    tv_selection selection = tv_selection_of(arguments);
    const tv_library *library = tv_library_of(cx, arguments);
    tv_strings operand = {&arguments->operands.at[i], 1, 1};
    return (tv_source_version){tv_discover(cx, library, operand, &selection),
                               library ? library->reader : NULL};
}

static void put_text(tv_text *out, const tv_diff *diff)
{
    bool colour = tv_wants_colour(stdout);
    for (size_t i = 0; i < diff->changes.count; i++) {
        const tv_change *change = &diff->changes.at[i];
        if (change->kind == TV_UNCHANGED)
            continue;
        tv_span at = tv_latest_version(change)->at;
        tv_text_style style = change->kind >= TV_REMOVED        ? TV_RED
                              : change->kind == TV_NOT_COMPARED ? TV_YELLOW
                                                                : TV_GREEN;
        if (at.source)
            tv_put_styled(out, colour, TV_BOLD,
                          tv_format(out->cx, "%s:%zu: ", at.source->name, tv_span_line(at)));
        tv_put_styled(out, colour, style, tv_change_name(change->kind));
        tv_put_printable(
            out, tv_format(out->cx, ": %s\n", tv_result_title(out->cx, tv_latest_version(change))));
        for (size_t j = 0; j < change->notes.count; j++)
            tv_put_printable(out, tv_format(out->cx, "    %s\n", change->notes.at[j]));
    }
    const char *separator = "";
    for (tv_change_kind kind = TV_CHANGE_KINDS; kind-- > 0;) {
        if (diff->counts[kind]) {
            tv_printf(out, "%s%zu %s", separator, diff->counts[kind], tv_change_name(kind));
            separator = ", ";
        }
    }
    tv_put(out, "\n");
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    if (arguments->operands.count != 2) {
        tv_fail(cx, "diff takes two operands, OLD and NEW");
        return TV_EXIT_BAD_INPUT;
    }
    tv_source_version before = read_version(cx, arguments, 0),
                      after = read_version(cx, arguments, 1);
    if (!before.report || !after.report)
        return TV_EXIT_BAD_INPUT;
    bool unreadable = tv_print_report_problems(cx, before.report);
    unreadable |= tv_print_report_problems(cx, after.report);
    if (unreadable) /* the traits of an unreadable file would look added or removed */
        return TV_EXIT_BAD_INPUT;

    tv_diff diff = tv_diff_reports(cx, before, after);
    if (!diff.changes.count)
        tv_fail(cx, "found no trait to compare");
    tv_text out = {.cx = cx};
    (tv_option_is(arguments, "format", "json") ? tv_serialize_diff : put_text)(&out, &diff);
    tv_emit(&out, NULL);
    if (diff.counts[TV_CHANGED] || diff.counts[TV_REMOVED])
        return TV_EXIT_REFUTED;
    return diff.counts[TV_NOT_COMPARED] ? TV_EXIT_UNDECIDED : TV_EXIT_HOLDS;
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_READER_OPTIONS,
    {"only", 0, "GLOB", "compare only the names that match"},
    TV_EXCLUDE_OPTION,
    {"format", 0, "text|json", "the format (default: text)"},
    {0},
};

const tv_command tv_diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "say which traits changed as functions",
    .details = "Compares the traits of two headers, folders or .tv files, name by name. A trait\n"
               "is respelled if each layout is the same function; renumbered if all its layouts\n"
               "renumber the bits in the same way; otherwise changed, with a witness. It is\n"
               "changed too if its op moves data otherwise, and undecided if the op's source has\n"
               "changed and what it does is not known.\n\n"
               "Exit status: 2 for bad input, else 1 if a trait was changed or removed, else 3\n"
               "if one could not be compared, else 0.",
    .examples = "  tvcheck diff cutlass-4.2/include/cute/atom cutlass-4.3/include/cute/atom",
    .options = options,
    .run = run,
};
