#include "cli/reports/campaign.h"

#include "cli/reports/report.h"
#include "cli/terminal.h"
#include "verify/json.h"

#include <ctype.h>
#include <inttypes.h>

/* One word for a POSIX shell. */
static void put_word(tv_text *out, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("+,-./:=_", *c);
    tv_put(out, plain ? " " : " '");
    for (const char *c = word; *c; c++)
        tv_put_bytes(out, *c == '\'' ? "'\\''" : c, *c == '\'' ? 4 : 1);
    tv_put(out, plain ? "" : "'");
}

static void put_each(tv_text *out, const char *option, tv_strings values)
{
    for (size_t i = 0; i < values.count; i++) {
        put_word(out, option);
        put_word(out, values.at[i]);
    }
}

static const char *command_of(tv_ctx *cx, const tv_campaign *c, const tv_campaign_options *options)
{
    tv_text out = {.cx = cx};
    tv_put(&out, "tvcheck sim --gpu");
    if (options->device)
        tv_printf(&out, " --device %d", options->device);
    put_each(&out, "--from", options->library.from);
    put_each(&out, "-I", options->library.reader.include_dirs);
    put_each(&out, "-D", options->library.reader.defines);
    put_word(&out, c->shrunk ? c->shrunk->of_plan.spec->text : c->drawn);
    return tv_string(&out);
}

static const char *reason_of(tv_ctx *cx, const tv_campaign *c)
{
    if (c->shrunk)
        return c->shrunk->outcome == TV_RESULT_FAIL ? NULL : c->shrunk->reason;
    return tv_format(cx, "it passes alone, but in its batch %s", c->reason);
}

/* --- Text --- */

static void put_tallies(tv_text *out, const tv_campaign *c)
{
    int width = (int)strlen("instruction");
    for (size_t i = 0; i < c->tallies.count; i++) {
        int length = (int)strlen(c->tallies.at[i]->instruction);
        width = length > width ? length : width;
    }
    if (!c->tallies.count)
        return;
    tv_printf(out, "%-*s %12s %15s\n", width, "instruction", "copies", "elements");
    for (size_t i = 0; i < c->tallies.count; i++) {
        const tv_tally *t = c->tallies.at[i];
        tv_printf(out, "%-*s %12" PRId64 " %15" PRId64 "\n", width, t->instruction, t->copies,
                  t->elements);
    }
    tv_put(out, "\n");
}

static void put_failure(tv_text *out, const tv_campaign *c, const tv_campaign_options *options,
                        bool colour)
{
    tv_ctx *cx = out->cx;
    const char *reason = reason_of(cx, c);
    tv_put_printable(out, tv_format(cx, "Copy %" PRId64 " does not pass:\n    %s\n%s:\n    %s\n\n",
                                    c->number, c->drawn, c->shrunk ? "Shrunk" : "Alone",
                                    command_of(cx, c, options)));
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
    put_tallies(out, c);
    if (c->drawn)
        put_failure(out, c, options, colour);
    tv_put_printable(out, tv_format(out->cx, "GPU: %s\n", c->card));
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
    if (c->drawn) {
        bool failed = !reason_of(out->cx, c);
        tv_put(out, ", ");
        tv_put_styled(out, colour, failed ? TV_RED : TV_YELLOW,
                      failed ? "1 failed" : "1 undecided");
    }
    tv_put(out, c->interrupted ? "; interrupted\n" : "\n");
}

/* --- JSON --- */

static void set_failure(tv_ctx *cx, json_t *root, const tv_campaign *c,
                        const tv_campaign_options *options)
{
    json_t *failure = tv_json_set(cx, root, "failure", json_object());
    const char *reason = reason_of(cx, c);
    tv_json_set_int(cx, failure, "number", tv_int_of(c->number));
    tv_json_set_text(cx, failure, "verdict", reason ? "undecided" : "fail");
    tv_json_set_text(cx, failure, "reason", reason);
    tv_json_set_text(cx, failure, "drawn", c->drawn);
    tv_json_set_text(cx, failure, "shrunk", c->shrunk ? c->shrunk->of_plan.spec->text : NULL);
    tv_json_set_text(cx, failure, "command", command_of(cx, c, options));
}

void tv_put_campaign_json(tv_text *out, const tv_campaign *c, const tv_campaign_options *options)
{
    tv_ctx *cx = out->cx;
    json_t *root = json_object();
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {
        {"schema", 1},
        {"seed", (int64_t)options->seed},
        {"shard", options->shard + 1},
        {"shards", options->shards},
        {"copies", c->copies},
        {"distinct", c->distinct},
        {"elements", c->elements},
    };
    for (size_t i = 0; i < TV_COUNT(numbers); i++)
        tv_json_set_int(cx, root, numbers[i].name, tv_int_of(numbers[i].value));
    tv_json_set(cx, root, "seconds", json_real(c->seconds));
    tv_json_set(cx, root, "interrupted", json_boolean(c->interrupted));
    tv_json_set_text(cx, root, "gpu", c->card);
    json_t *instructions = tv_json_set(cx, root, "instructions", json_object());
    for (size_t i = 0; i < c->tallies.count; i++) {
        const tv_tally *t = c->tallies.at[i];
        json_t *counts = tv_json_set(cx, instructions, t->instruction, json_object());
        tv_json_set_int(cx, counts, "copies", tv_int_of(t->copies));
        tv_json_set_int(cx, counts, "elements", tv_int_of(t->elements));
    }
    if (c->drawn)
        set_failure(cx, root, c, options);
    tv_put_json(out, root);
}
