#include "verify/waivers.h"

#include "algebra/base/map.h"
#include "algebra/base/source.h"
#include "verify/rules.h"

static const char *after(const char *text, const char *word)
{
    if (!text)
        return NULL;
    static const char no_break_space[] = "\u00A0";
    while (text += strspn(text, " \t"), tv_starts_with(text, no_break_space))
        text += strlen(no_break_space);
    return tv_starts_with(text, word) ? text + strlen(word) : NULL;
}

void tv_find_waivers(tv_ctx *cx, tv_span text, tv_waivers *waivers)
{
    const char *start = tv_span_text(cx, text);
    *waivers = (tv_waivers){tv_duplicate(cx, waivers->at, waivers->count * sizeof *waivers->at),
                            waivers->count, waivers->count};
    for (const char *mark = start; (mark = strstr(mark, "tvcheck:")); mark++) {
        const char *rule = after(after(after(mark, "tvcheck:"), "allow"), "(");
        const char *close = rule ? rule + strcspn(rule, ")\n") : "";
        if (*close != ')')
            continue;
        const char *reason = after(close + 1, "");
        tv_span at = {text.source, text.offset + (uint32_t)(mark - start),
                      (uint32_t)(close + 1 - mark)};
        const char *why = tv_substring(cx, reason, strcspn(reason, "\n"));
        while (rule < close) {
            rule += strspn(rule, ", \t");
            size_t length = strcspn(rule, ", \t)");
            if (length)
                TV_PUSH(cx, waivers, (tv_waiver){tv_substring(cx, rule, length), why, at});
            rule += length;
        }
    }
}

static bool has_reason(const tv_waiver *waiver)
{
    return waiver->reason && *waiver->reason;
}

static bool apply(const tv_waiver *waiver, const tv_result *result)
{
    bool used = false;
    for (size_t i = 0; i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (tv_equal(finding->rule->name, waiver->rule)) {
            finding->suppressed = has_reason(waiver) ? waiver->reason : "no reason given";
            used = true;
        }
    }
    return used;
}

/* A template's instances share their waivers, so use is counted by place. */
typedef struct {
    const tv_waiver *waiver;
    bool used;
} usage;

static void warn_if_idle(tv_ctx *cx, const usage *use)
{
    const tv_waiver *waiver = use->waiver;
    const char *hint;
    if (!tv_find_rule(cx, waiver->rule, &hint))
        tv_warn(cx, waiver->at, "there is no rule '%s' to waive%s", waiver->rule, hint);
    else if (!use->used)
        tv_warn(cx, waiver->at, "%s does not fire here, so this waiver does nothing", waiver->rule);
    else if (!has_reason(waiver))
        tv_warn(cx, waiver->at, "this waiver gives no reason; write one after the bracket");
}

void tv_apply_waivers(tv_ctx *cx, const tv_report *report)
{
    tv_map by_place = {0};
    TV_LIST(usage *) uses = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        for (size_t j = 0; j < result->waivers.count && !tv_failed(cx); j++) {
            const tv_waiver *waiver = &result->waivers.at[j];
            const char *key = tv_format(cx, "%p %u %s", (const void *)waiver->at.source,
                                        (unsigned)waiver->at.offset, waiver->rule);
            usage *use = tv_map_get(&by_place, key, strlen(key));
            if (!use) {
                use = TV_MAKE(cx, usage, waiver);
                tv_map_put(cx, &by_place, key, strlen(key), use);
                TV_PUSH(cx, &uses, use);
            }
            if (use) /* what was not checked may need its waiver when it is */
                use->used |= apply(waiver, result) || result->reason;
        }
    }
    for (size_t i = 0; i < uses.count && !tv_failed(cx); i++)
        warn_if_idle(cx, uses.at[i]);
}
