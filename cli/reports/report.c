#include "cli/reports/report.h"

#include "cli/terminal.h"

void tv_put_json_report(tv_text *out, const tv_report *report, tv_report_style style)
{
    (void)style;
    tv_serialize_report(out, report);
}

#define ROW(name, endings) {#name, endings, tv_put_##name##_report},

static const struct {
    const char *name, *endings;
    tv_report_writer *put;
} formats[] = {TV_REPORT_FORMATS(ROW)};

static tv_report_writer *writer_of(const tv_arguments *arguments)
{
    for (size_t i = 0; i < TV_COUNT(formats); i++)
        if (tv_wants_format(arguments, formats[i].name, formats[i].endings))
            return formats[i].put;
    return tv_put_text_report;
}

static tv_exit exit_code_of(const tv_report *report)
{
    static const tv_exit codes[] = {[TV_HOLDS] = TV_EXIT_HOLDS,
                                    [TV_REFUTED] = TV_EXIT_REFUTED,
                                    [TV_UNDECIDED] = TV_EXIT_UNDECIDED};
    return report->errors.count ? TV_EXIT_BAD_INPUT : codes[tv_report_verdict(report)];
}

bool tv_print_report_problems(tv_ctx *cx, const tv_report *report)
{
    tv_text out = {.cx = cx};
    bool colour = tv_wants_colour(stderr);
    for (size_t i = 0; i < report->warnings.count; i++)
        tv_put_diagnostic(&out, colour, report->warnings.at[i].at, TV_YELLOW, "warning",
                          report->warnings.at[i].message);
    for (size_t i = 0; i < report->errors.count; i++)
        tv_put_diagnostic(&out, colour, report->errors.at[i].at, TV_RED, "error",
                          report->errors.at[i].message);
    if (report->unavailable)
        tv_put_diagnostic(&out, colour, TV_NOWHERE, TV_YELLOW, "undecided", report->unavailable);
    fputs(tv_string(&out), stderr);
    return report->errors.count > 0;
}

tv_exit tv_deliver_report(tv_ctx *cx, const tv_arguments *arguments, const tv_report *report)
{
    if (!report)
        return TV_EXIT_BAD_INPUT;
    const char *path = tv_output_path(arguments);
    tv_report_style style = {.colour = !path && tv_wants_colour(stdout),
                             .verbose = tv_option_given(arguments, "verbose")};
    tv_text out = {.cx = cx};
    writer_of(arguments)(&out, report, style);
    tv_emit(&out, path);

    /* A failing CI job should say why in its log, even if the report went to a file. */
    tv_exit code = exit_code_of(report);
    if (path && code != TV_EXIT_HOLDS) {
        tv_text log = {.cx = cx};
        tv_put_text_report(&log, report, (tv_report_style){.colour = tv_wants_colour(stderr)});
        fputs(tv_string(&log), stderr);
    }
    tv_print_report_problems(cx, report);
    return code;
}
