#include "verify/campaign/witness.h"

#include <inttypes.h>

static const char *unit_of(const tv_gpu_comparison *c)
{
    return c->counts_elements ? "elements" : "bytes";
}

static void refute(tv_check *check, const tv_gpu_comparison *c)
{
    check->rule = tv_rule_at(TV_RULE_WRONG_ELEMENT);
    tv_finding *f = tv_refute(check, TV_NOWHERE,
                              "the GPU and the simulator differ in %" PRId64 " of %" PRId64 " %s",
                              c->wrong, c->compared, unit_of(c));
    tv_note(check->cx, f, "%s", c->first_wrong);
    tv_note(check->cx, f, "the fault is in tvcheck, the driver or the card, and not in the plan");
    f->witness = c->witness;
}

const char *tv_report_comparison(tv_check *check, tv_gpu_comparison c)
{
    tv_ctx *cx = check->cx;
    tv_result *result = check->result;
    if (tv_failed(cx))
        c.failure = tv_take_error(cx).message;
    if (c.failure) {
        const char *why = tv_format(cx, "no evidence from the GPU: %s", c.failure);
        if (result->outcome != TV_RESULT_PASS)
            return why;
        result->reason = why;
        tv_set_outcome(result, false);
        return NULL;
    }
    if (c.wrong)
        refute(check, &c);
    result->evidence[TV_BY_HARDWARE] = !c.other_vendor;
    tv_set_outcome(result, false);
    const char *verdict = c.wrong ? ""
                                  : tv_format(cx,
                                              ": all %" PRId64 " %s are as simulated, "
                                              "guard bands included",
                                              c.compared, unit_of(&c));
    return tv_format(cx, "the GPU ran %s%s%s", c.ran, verdict,
                     c.other_vendor ? "; this is no evidence about AMD's or Intel's hardware" : "");
}

const char *tv_witness_plan(tv_check *check, tv_gpu *gpu)
{
    const tv_copy_kind *kind = tv_kind_of(check->result->of_plan.spec);
    return tv_report_comparison(check, kind->compare(check->cx, gpu, check->simulation));
}
