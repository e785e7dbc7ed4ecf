#include "cli/options.h"
#include "cli/reports/report.h"
#include "cli/terminal.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

enum { DEFAULT_COUNT = 100000, MAX_SHARDS = 1000000 };
#define MAX_COPIES ((int64_t)1 << 53)
#define SECONDS_BETWEEN_UPDATES 0.1

static atomic_bool interrupted;

static void interrupt(int signal)
{
    (void)signal;
    interrupted = true;
}

/* The first signal stops the campaign cleanly, and a second one ends the process. */
static void catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void show_progress(const tv_campaign *so_far, void *data)
{
    double *shown = data;
    if (so_far->seconds - *shown < SECONDS_BETWEEN_UPDATES)
        return;
    *shown = so_far->seconds;
    fprintf(stderr, "\r\033[K%" PRId64 " copies agree, %.0f a second; Ctrl-C stops", so_far->copies,
            (double)so_far->copies / so_far->seconds);
}

static void read_shard(tv_ctx *cx, const char *text, tv_campaign_options *options)
{
    char *slash, *end = NULL;
    int64_t shard = strtoimax(text, &slash, 10);
    options->shards = *slash == '/' ? strtoimax(slash + 1, &end, 10) : 0;
    if (!end || *end || shard < 1 || shard > options->shards || options->shards > MAX_SHARDS)
        tv_fail(cx, "--shard takes I/N, with I from 1 to N and N up to %d, not '%s'", MAX_SHARDS,
                text);
    else
        options->shard = shard - 1;
}

static tv_campaign_options options_of(tv_ctx *cx, const tv_arguments *arguments)
{
    int64_t seconds = tv_option_number(cx, arguments, "seconds", 1, INT32_MAX, 0);
    tv_verify_options common = tv_verify_options_of(cx, arguments);
    tv_campaign_options options = {
        .library = common.library,
        .device = common.device,
        .kind = tv_option_value(arguments, "kind", NULL),
        .seed = (uint64_t)tv_option_number(cx, arguments, "seed", 0, INT64_MAX, 1),
        .count = tv_option_number(cx, arguments, "count", 1, MAX_COPIES,
                                  seconds ? MAX_COPIES : DEFAULT_COUNT),
        .seconds = seconds ? (double)seconds : INFINITY,
        .interrupt = &interrupted,
    };
    read_shard(cx, tv_option_value(arguments, "shard", "1/1"), &options);
    if (options.shard >= options.count)
        tv_fail(cx, "this shard gets none of the %" PRId64 " copies", options.count);
    if (arguments->operands.count)
        tv_fail(cx, "fuzz takes no operand, but got '%s'; --from names a header",
                arguments->operands.at[0]);
    return options;
}

static tv_exit exit_code_of(const tv_campaign *c)
{
    if (c->shrunk && c->shrunk->outcome == TV_RESULT_FAIL)
        return TV_EXIT_REFUTED;
    return c->generated || c->interrupted || !c->copies ? TV_EXIT_UNDECIDED : TV_EXIT_HOLDS;
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    tv_campaign_options options = options_of(cx, arguments);
    double shown = 0;
    if (tv_is_terminal(stderr))
        options.progress = show_progress, options.data = &shown;
    catch_interrupts();
    const tv_campaign *campaign = tv_failed(cx) ? NULL : tv_run_campaign(cx, &options);
    if (shown > 0)
        fputs("\r\033[K", stderr);
    if (!campaign || tv_print_problems(cx))
        return TV_EXIT_BAD_INPUT;
    if (campaign->unavailable) {
        tv_fail(cx, "no usable GPU: %s", campaign->unavailable);
        tv_print_problems_as(cx, "undecided");
        return TV_EXIT_UNDECIDED;
    }
    tv_text out = {.cx = cx};
    if (tv_option_is(arguments, "format", "json"))
        tv_put_campaign_json(&out, campaign, &options);
    else
        tv_put_campaign_text(&out, campaign, &options, tv_wants_colour(stdout));
    tv_emit(&out, NULL);
    return exit_code_of(campaign);
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    {"seed", 0, "N", "the random seed (default: 1)"},
    {"count", 0, "N", "copies in all shards (default: 100000, or no limit with --seconds)"},
    {"kind", 0, "simt|tma|chain", "generate only this kind (default: all that the card can run)"},
    {"seconds", 0, "N", "stop after this long"},
    {"shard", 0, "I/N", "run the I-th of N equal parts, counted from 1"},
    TV_DEVICE_OPTION,
    {"format", 0, "text|json", "the summary's format (default: text)"},
    {0},
};

const tv_command tv_fuzz_command = {
    .name = "fuzz",
    .operands = "",
    .summary = "run random copies and chains on the simulator and the GPU",
    .details = "Generates random valid copies with the ops of the catalog and of --from. The\n"
               "GPU evaluates their layouts by its own code and runs their real instructions,\n"
               "and each destination is compared with the simulator's. The first copy that\n"
               "differs, or that a wrong trait misplaces, is shrunk to one 'sim --gpu' command.\n"
               "Chains are drawn right and wrong, and both must agree with the simulator.\n\n"
               "Exit status: 0 all agree, 1 a copy is refuted, 2 bad input, 3 there is no usable\n"
               "GPU, a copy is undecided, or the run was interrupted.",
    .examples = "  tvcheck fuzz --seconds 10\n"
                "  tvcheck fuzz --seed 7 --count 10000000 --shard 2/8 --device 1\n"
                "  tvcheck fuzz --kind chain\n"
                "  tvcheck fuzz --from my_traits.hpp",
    .options = options,
    .run = run,
};
