/* The summary of a campaign, as text. */
#include "cli/reports/report.h"

#include "cli/terminal.h"

#include <inttypes.h>

static void put_instructions(tv_text *out, const tv_campaign *c)
{
    int width = (int)strlen("instruction");
    for (size_t i = 0; i < c->instructions.count; i++) {
        int length = (int)strlen(c->instructions.at[i]->instruction);
        width = length > width ? length : width;
    }
    if (!c->instructions.count)
        return;
    tv_printf(out, "%-*s %12s %15s\n", width, "instruction", "copies", "elements");
    for (size_t i = 0; i < c->instructions.count; i++) {
        const tv_instruction_count *t = c->instructions.at[i];
        tv_printf(out, "%-*s %12" PRId64 " %15" PRId64 "\n", width, t->instruction, t->copies,
                  t->elements);
    }
    tv_put(out, "\n");
}

static void put_failure(tv_text *out, const tv_campaign *c, const tv_campaign_options *options,
                        bool colour)
{
    tv_ctx *cx = out->cx;
    const char *reason = tv_campaign_undecided_reason(cx, c);
    tv_put_printable(out, tv_format(cx, "Copy %" PRId64 " does not pass:\n    %s\n%s:\n    %s\n\n",
                                    c->number, c->generated, c->shrunk ? "Shrunk" : "Alone",
                                    tv_campaign_command(cx, c, options)));
    for (size_t i = 0; c->shrunk && i < c->shrunk->findings.count; i++)
        if (c->shrunk->findings.at[i]->severity == TV_ERROR)
            tv_put_finding(out, colour, c->shrunk, c->shrunk->findings.at[i]);
    if (reason)
        tv_put_diagnostic(out, colour, TV_NOWHERE, TV_YELLOW, "undecided", reason);
    if (c->shrunk)
        tv_put_sides(out, c->shrunk);
    tv_put(out, "\n");
}

void tv_put_campaign_text(tv_text *out, const tv_campaign *c, const tv_campaign_options *options,
                          bool colour)
{
    put_instructions(out, c);
    if (c->generated)
        put_failure(out, c, options, colour);
    tv_put_printable(out, tv_format(out->cx, "GPU: %s\n", c->card));
    if (c->chains)
        tv_printf(out, "Chains: %" PRId64 ", of which %" PRId64 " misplace elements as simulated\n",
                  c->chains, c->wrong_chains);
    tv_printf(out, "Seed %" PRIu64, options->seed);
    if (options->shards > 1)
        tv_printf(out, ", shard %" PRId64 "/%" PRId64, options->shard + 1, options->shards);
    if (c->copies)
        tv_printf(out,
                  ": at least %" PRId64 " distinct copies, of %" PRId64
                  " elements on average, in %.1f s (%.0f a second)",
                  c->distinct, c->elements / c->copies, c->seconds,
                  (double)c->distinct / c->seconds);
    tv_put(out, "\n");
    tv_put_styled(out, colour && c->copies, TV_GREEN,
                  tv_format(out->cx, "%" PRId64 " agreed", c->copies));
    if (c->generated) {
        bool failed = !tv_campaign_undecided_reason(out->cx, c);
        tv_put(out, ", ");
        tv_put_styled(out, colour, failed ? TV_RED : TV_YELLOW,
                      failed ? "1 failed" : "1 undecided");
    }
    tv_put(out, c->interrupted ? "; interrupted\n" : "\n");
}
