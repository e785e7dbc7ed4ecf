#include "cli/options.h"
#include "cli/reports/report.h"

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    if (!arguments->operands.count) {
        tv_fail(cx, "sim needs a plan; 'tvcheck sim --help' shows some");
        return TV_EXIT_BAD_INPUT;
    }
    tv_verify_options options = tv_verify_options_of(cx, arguments);
    options.plans_only = true;
    options.emulate = tv_option_given(arguments, "emulate"); /* --arch only chooses branches here */
    return tv_deliver_report(cx, arguments, tv_verify_all(cx, arguments->operands, &options));
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_ARCH_OPTION,
    TV_CXX_OPTION,
    {"emulate", 0, NULL, "run the ops of a chain that have no model; needs NVRTC, but no GPU"},
    {"replay", 0, "FILE", "take what those ops do from a recording"},
    {"gpu", 0, NULL, "run it on the GPU too, and compare every byte"},
    TV_DEVICE_OPTION,
    {"accesses", 0, NULL, "list each thread's element offsets, in order"},
    TV_REQUIRE_OPTION,
    {"strict", 0, NULL, "fail on warnings"},
    TV_REPORT_OPTIONS,
    {"verbose", 'v', NULL, "report every plan of a sweep in full"},
    {0},
};

const tv_command tv_sim_command = {
    .name = "sim",
    .operands = "EXPR...",
    .summary = "check and cost a whole copy, or a chain of them",
    .details = "Simulates a plan: copy(...), wavefronts(...) or another scheme's. It checks that\n"
               "each element arrives once and at its own coordinate, and that every vector is\n"
               "contiguous and aligned. For NVIDIA's instructions it counts shared-memory\n"
               "wavefronts and global sectors. A list of plans is a sweep, of which only the\n"
               "failures are listed. A .tv file stands for the plans in it.\n\n"
               "chain(...) follows a tile through several copies into an MMA, or out of one, and\n"
               "checks that the steps agree on where each element lies.\n\n"
               "Exit status: 0 all holds, 1 something is refuted, 2 bad input or a plan past the\n"
               "size limit, 3 something is undecided or there is no usable GPU.",
    .examples = "  tvcheck sim 'copy(make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>,half_t>,\n"
                "                                    (16,8):(8,1), (1,8):(0,1)),\n"
                "                    src=gmem((64,64):(64,1)), dst=smem((64,64):(64,1)))'\n"
                "  tvcheck sim 'wavefronts(\"ld.shared.b32\", 32:128)'\n"
                "  tvcheck sim --from kernel.tv load_a",
    .options = options,
    .run = run,
};
