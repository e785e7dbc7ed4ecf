#include "cli/options.h"

tv_selection tv_selection_of(const tv_arguments *arguments)
{
    return (tv_selection){tv_option_values(arguments, "only"),
                          tv_option_values(arguments, "exclude")};
}

tv_verify_options tv_verify_options_of(tv_ctx *cx, const tv_arguments *arguments)
{
    return (tv_verify_options){
        .library.from = tv_option_values(arguments, "from"),
        .library.reader = {.include_dirs = tv_option_values(arguments, "include"),
                           .defines = tv_option_values(arguments, "define"),
                           .instances = tv_option_values(arguments, "instance"),
                           .cxx = tv_option_value(arguments, "cxx", NULL),
                           .arch = tv_option_value(arguments, "arch", NULL)},
        .selection = tv_selection_of(arguments),
        .require = tv_option_value(arguments, "require", NULL),
        .strict = tv_option_given(arguments, "strict"),
        .accesses = tv_option_given(arguments, "accesses"),
        .gpu = tv_option_given(arguments, "gpu") || tv_option_given(arguments, "record") ||
               tv_option_given(arguments, "device"),
        .emulate = tv_option_given(arguments, "emulate") || tv_option_given(arguments, "arch"),
        .arch = tv_option_value(arguments, "arch", NULL),
        .device = (int)tv_option_number(cx, arguments, "device", 0, INT16_MAX, 0),
        .spaces = tv_option_values(arguments, "space"),
        .record = tv_option_value(arguments, "record", NULL),
        .replay = tv_option_value(arguments, "replay", NULL),
        .baseline = tv_option_value(arguments, "baseline", NULL),
        .write_baseline = tv_option_value(arguments, "write-baseline", NULL),
    };
}

const tv_library *tv_library_of(tv_ctx *cx, const tv_arguments *arguments)
{
    tv_verify_options options = tv_verify_options_of(cx, arguments);
    return tv_library_open(cx, &options.library);
}
