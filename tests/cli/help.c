#include "cli/command.h"
#include "tests/support/support.h"

Test(help, of_every_command_fits_80_columns)
{
    for (const tv_command *const *command = tv_commands; *command; command++) {
        tv_text out = {.cx = tv_test_ctx()};
        tv_put_command_help(&out, *command);
        tv_strings lines = tv_test_split(tv_string(&out), '\n');
        for (size_t i = 0; i < lines.count; i++)
            cr_assert_leq(strlen(lines.at[i]), 80, "%s", lines.at[i]);
    }
}
