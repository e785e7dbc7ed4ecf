#include "cli/options.h"
#include "cli/reports/report.h"

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    tv_verify_options options = tv_verify_options_of(cx, arguments);
    return tv_deliver_report(cx, arguments, tv_verify_all(cx, arguments->operands, &options));
}

static const tv_option options[] = {
    TV_LIBRARY_OPTIONS,
    TV_READER_OPTIONS,
    {"only", 0, "GLOB", "check only the names that match"},
    TV_EXCLUDE_OPTION,
    TV_REQUIRE_OPTION,
    {"gpu", 0, NULL, "run each op on the GPU too"},
    TV_EMULATOR_OPTIONS,
    TV_SPACE_OPTION,
    {"record", 0, "FILE", "run on the GPU, and keep the transfers in this file"},
    {"replay", 0, "FILE", "compare with a recording, with no GPU"},
    {"strict", 0, NULL, "fail on warnings"},
    {"baseline", 0, "FILE", "accept the findings in this file"},
    {"write-baseline", 0, "FILE", "accept the current findings, and write them to this file"},
    TV_REPORT_OPTIONS,
    {"verbose", 'v', NULL, "list every result, however many there are"},
    {0},
};

const tv_command tv_verify_command = {
    .name = "verify",
    .operands = "[PATH|NAME]...",
    .summary = "check the traits in headers, folders or .tv files",
    .details = "Checks each Copy_Traits and MMA_Traits in the named headers, folders and .tv\n"
               "files, or those of the given names; with no operand, the built-in catalog.\n"
               "A copy trait whose op is a known instruction is compared, bit by bit, with a\n"
               "model of that instruction. Each result says what evidence it rests on.\n\n"
               "A trait that nothing could be compared with passes on algebra alone. For a gate,\n"
               "use --require model: such a trait is then emulated if it can be, and otherwise\n"
               "unproven, which a waiver or a baseline can accept.\n\n"
               "Exit status: 0 all holds, 1 something is refuted, 2 bad input or nothing to\n"
               "check, 3 something is undecided or unproven, or a GPU or compiler is missing.",
    .examples = "  tvcheck verify --require model include/\n"
                "  tvcheck verify --gpu $CUTLASS_DIR/include/cute/atom/copy_traits_sm75.hpp\n"
                "  tvcheck verify --only 'SM90_*' --format junit -o traits.xml include/\n"
                "  tvcheck verify --instance 'MyCopy<half_t,4>' my_traits.hpp",
    .options = options,
    .run = run,
};
