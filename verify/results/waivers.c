/* `tvcheck: allow(rule) reason`, in a comment above or inside a trait or a plan. */
#include "base/map.h"
#include "verify/rules.h"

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

/* A template's instances share their waivers, so each waiver is identified by its location. */
typedef struct {
    const tv_waiver *waiver;
    bool used;
} usage;

static void warn_if_faulty(tv_ctx *cx, const usage *use)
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

/* An undecided result may need its waivers once it is decided, and any may under --require. */
static bool may_be_needed(const tv_waiver *waiver, const tv_result *result, const tv_report *report)
{
    return result->reason ||
           (!report->required && tv_equal(waiver->rule, tv_rule_at(TV_RULE_UNPROVEN)->name));
}

void tv_apply_waivers(tv_ctx *cx, const tv_report *report)
{
    tv_map by_location = {0};
    TV_LIST(usage *) uses = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_result *result = report->results.at[i];
        for (size_t j = 0; j < result->waivers.count && !tv_failed(cx); j++) {
            const tv_waiver *waiver = &result->waivers.at[j];
            const char *key = tv_format(cx, "%p %u %s", (const void *)waiver->at.source,
                                        (unsigned)waiver->at.offset, waiver->rule);
            usage *use = tv_map_get(&by_location, key, strlen(key));
            if (!use) {
                use = TV_MAKE(cx, usage, waiver);
                tv_map_put(cx, &by_location, key, strlen(key), use);
                TV_PUSH(cx, &uses, use);
            }
            if (use)
                use->used |= apply(waiver, result) || may_be_needed(waiver, result, report);
        }
    }
    for (size_t i = 0; i < uses.count && !tv_failed(cx); i++)
        warn_if_faulty(cx, uses.at[i]);
}
