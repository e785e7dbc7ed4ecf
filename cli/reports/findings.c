/* Findings as text, in the form of a compiler's diagnostics. */
#include "cli/reports/report.h"

#include "base/map.h"
#include "cli/terminal.h"

#include <inttypes.h>

enum { FEW_OTHERS = 8, LABEL_WIDTH = 14 };

static void put_label(tv_text *out, bool colour, tv_text_style style, const char *label)
{
    tv_put(out, "      = ");
    tv_put_styled(out, colour, style, label);
    tv_put(out, " ");
}

void tv_put_note(tv_text *out, bool colour, const char *note)
{
    put_label(out, colour, TV_CYAN, "note:");
    tv_put_printable(out, note);
    tv_put(out, "\n");
}

void tv_put_finding(tv_text *out, bool colour, const tv_result *result, const tv_finding *finding)
{
    tv_ctx *cx = out->cx;
    const char *message = tv_format(cx, "%s: %s [%s]", tv_result_title(cx, result),
                                    finding->message, finding->rule->name);
    bool unproven = finding == tv_unproven_finding(result);
    tv_put_diagnostic(out, colour, finding->at,
                      finding->severity == TV_ERROR && !unproven ? TV_RED : TV_YELLOW,
                      unproven ? "undecided" : tv_severity_name(finding->severity), message);
    for (size_t i = 0; i < finding->notes.count; i++)
        tv_put_note(out, colour, finding->notes.at[i]);
    for (const char *line = finding->fix.code; line && *line;) {
        size_t length = strcspn(line, "\n");
        if (line == finding->fix.code)
            put_label(out, colour, TV_GREEN, "fix: ");
        else
            tv_put_repeat(out, ' ', LABEL_WIDTH);
        tv_put_printable(out, tv_format(cx, "%.*s\n", (int)length, line));
        line += length + (line[length] != '\0');
    }
}

const char *tv_finding_text(tv_ctx *cx, const tv_result *result, const tv_finding *finding)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s: %s", tv_result_title(cx, result), finding->message);
    for (size_t i = 0; i < finding->notes.count; i++)
        tv_printf(&out, "\n%s", finding->notes.at[i]);
    if (tv_is_by_name(result) && finding != tv_unproven_finding(result))
        tv_printf(&out, "\n%s", result->unchecked);
    if (finding->fix.code)
        tv_printf(&out, "\nfix: %s", finding->fix.code);
    return tv_string(&out);
}

bool tv_is_by_name(const tv_result *result)
{
    return tv_result_trait(result) && tv_result_trait(result)->op.basis == TV_BASIS_NAME &&
           result->unchecked;
}

const char *tv_reason_text(tv_ctx *cx, const tv_result *result)
{
    return tv_format(cx, "%s: %s", tv_result_title(cx, result), result->reason);
}

/* Results with the same diagnostics, which are printed once. Traits that inherit or instantiate one
 * definition share its findings, and one missing include can leave a whole file undecided. */
typedef struct {
    const tv_result *first;
    tv_strings others; /* the titles of the other results */
} result_group;

static void put_key(tv_text *key, tv_span at, const char *message)
{
    tv_printf(key, "%p %" PRIu32 " %s\n", (const void *)at.source, at.offset, message);
}

/* Everything that put_group prints for a result, except its name; "" if it prints nothing. */
static const char *group_key(tv_ctx *cx, const tv_result *result)
{
    tv_text key = {.cx = cx};
    const tv_finding *finding;
    for (size_t i = 0; (finding = tv_result_finding(result, i)); i++) {
        bool unproven = finding == tv_unproven_finding(result);
        put_key(&key, unproven ? (tv_span){finding->at.source} : finding->at, finding->message);
        for (size_t j = 0; j < finding->notes.count; j++)
            tv_put(&key, finding->notes.at[j]);
        tv_put(&key, finding->fix.code ? finding->fix.code : "");
    }
    if (result->outcome == TV_RESULT_UNDECIDED)
        put_key(&key, (tv_span){result->at.source}, result->reason);
    return tv_string(&key);
}

static void put_others(tv_text *out, bool colour, tv_strings others, bool all)
{
    size_t shown = all || others.count <= FEW_OTHERS + 1 ? others.count : FEW_OTHERS;
    tv_put_note(out, colour, "the same goes for");
    for (size_t i = 0; i < shown; i++)
        tv_put_printable(out, tv_format(out->cx, "%*s%s\n", LABEL_WIDTH, "", others.at[i]));
    if (shown < others.count)
        tv_printf(out, "%*sand %zu more; --verbose lists them\n", LABEL_WIDTH, "",
                  others.count - shown);
}

/* The unsuppressed findings, or the reason why there is no verdict. */
static void put_group(tv_text *out, tv_report_style style, const result_group *group)
{
    const tv_result *result = group->first;
    for (size_t i = 0; tv_result_finding(result, i); i++)
        tv_put_finding(out, style.colour, result, tv_result_finding(result, i));
    if (tv_is_undecided_with_no_finding(result))
        tv_put_diagnostic(out, style.colour, result->at, TV_YELLOW, "undecided",
                          tv_reason_text(out->cx, result));
    if (tv_is_by_name(result) && !tv_unproven_finding(result))
        tv_put_note(out, style.colour, result->unchecked);
    if (group->others.count)
        put_others(out, style.colour, group->others, style.verbose);
    tv_put(out, "\n");
}

static const char *other_title(tv_ctx *cx, const tv_result *result, const tv_result *first)
{
    const char *title = tv_result_title(cx, result);
    if (!tv_file_of(result->at))
        return title;
    return result->at.source == first->at.source
               ? tv_format(cx, "%s (line %zu)", title, tv_span_line(result->at))
               : tv_format(cx, "%s (%s:%zu)", title, tv_file_of(result->at),
                           tv_span_line(result->at));
}

void tv_put_findings(tv_text *out, const tv_report *report, tv_report_style style)
{
    tv_ctx *cx = out->cx;
    tv_map by_key = {0};
    TV_LIST(result_group *) groups = {0};
    /* Of the swept plans, only the first that compiles and fails is printed in full. */
    bool sweep_shown = false;
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        if (tv_is_swept(result) && !style.verbose &&
            (sweep_shown || result->of_plan.compile_error || result->outcome != TV_RESULT_FAIL))
            continue;
        sweep_shown = sweep_shown || tv_is_swept(result);
        const char *key = group_key(cx, result);
        result_group *known = tv_map_get(&by_key, key, strlen(key));
        if (known) {
            TV_PUSH(cx, &known->others, other_title(cx, result, known->first));
        } else if (*key) {
            result_group *fresh = TV_MAKE(cx, result_group, result);
            tv_map_put(cx, &by_key, key, strlen(key), fresh);
            TV_PUSH(cx, &groups, fresh);
        }
    }
    for (size_t i = 0; i < groups.count && !tv_failed(cx); i++)
        put_group(out, style, groups.at[i]);
}
