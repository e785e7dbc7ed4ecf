#include "cli/library.h"

tv_library_options tv_library_options_of(const tv_arguments *arguments)
{
    return (tv_library_options){
        .from = tv_option_values(arguments, "from"),
        .reader = {.include_dirs = tv_option_values(arguments, "include"),
                   .defines = tv_option_values(arguments, "define"),
                   .instances = tv_option_values(arguments, "instance"),
                   .cxx = tv_option_value(arguments, "cxx", NULL)},
    };
}

int tv_device_of(tv_ctx *cx, const tv_arguments *arguments)
{
    return (int)tv_option_number(cx, arguments, "device", 0, INT16_MAX, 0);
}

bool tv_wants_emulation(const tv_arguments *arguments)
{
    return tv_option_given(arguments, "emulate") || tv_option_given(arguments, "arch");
}

const tv_scope *tv_scope_of(tv_ctx *cx, const tv_arguments *arguments)
{
    tv_library_options options = tv_library_options_of(arguments);
    const tv_library *library = tv_library_open(cx, &options);
    return library ? library->scope : NULL;
}
