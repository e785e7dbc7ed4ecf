#include "cli/options.h"
#include "cli/output.h"
#include "cli/reports/report.h"
#include "cli/terminal.h"
#include "verify/discover.h"

enum { WIDEST_NAME_COLUMN = 48 };

static const char *description_of(tv_ctx *cx, const tv_result *result)
{
    const tv_trait *trait = tv_result_trait(result);
    if (!trait)
        return tv_kind_name(result->kind);
    if (trait->state != TV_TRAIT_READ)
        return tv_format(cx, "%s: %s", tv_outcome_name(result->outcome), trait->reason);
    if (tv_shape_mnk(trait) && !trait->op.instruction.family)
        return tv_format(cx, "mma %s", tv_tuple_text(cx, trait->mma.shape_mnk));
    return trait->op.instruction.family ? tv_instruction_text(cx, trait->op.instruction)
                                        : "no model";
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    tv_strings operands =
        arguments->operands.count ? arguments->operands : tv_option_values(arguments, "from");
    tv_selection selection = tv_selection_of(arguments);
    const tv_report *report = tv_discover(cx, tv_library_of(cx, arguments), operands, &selection);
    if (!report)
        return TV_EXIT_BAD_INPUT;
    size_t width = 0;
    for (size_t i = 0; i < report->results.count; i++) {
        size_t length = strlen(tv_result_title(cx, report->results.at[i]));
        width = length > width && length <= WIDEST_NAME_COLUMN ? length : width;
    }
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        tv_put_printable(&out, tv_format(cx, "%-*s  %s\n", (int)width, tv_result_title(cx, result),
                                         description_of(cx, result)));
    }
    tv_emit(&out, NULL);
    if (!report->results.count && !report->errors.count)
        tv_fail(cx, "found no trait to list");
    return tv_print_report_problems(cx, report) ? TV_EXIT_BAD_INPUT : TV_EXIT_HOLDS;
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_READER_OPTIONS,
    {"only", 0, "GLOB", "list only the names that match"},
    TV_EXCLUDE_OPTION,
    {0},
};

const tv_command tv_list_command = {
    .name = "list",
    .operands = "[PATH]...",
    .summary = "name the traits of the catalog, or of your files",
    .details = "Prints each trait's name and the instruction that it describes. With no PATH\n"
               "and no --from, those of the built-in catalog, which any expression may use.",
    .examples = "  tvcheck list\n"
                "  tvcheck list --only '*LDSM*' include/",
    .options = options,
    .run = run,
};
