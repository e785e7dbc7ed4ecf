#include "cli/command.h"
#include "tests/support/support.h"

Test(arguments, a_usage_error_says_what_is_wrong)
{
    static const char *const rows[][2] = {
        {"verfy", "'verfy' is not a command; did you mean 'verify'?"},
        {"verify --stict", "verify has no option '--stict'; did you mean '--strict'?"},
        {"verify -Z", "verify has no option '-Z'"},
        {"verify --only", "--only needs a value: GLOB"},
        {"verify --strict=yes", "--strict takes no value"},
        {"verify --format yaml", "yaml"},
        {"fuzz --count many", "--count takes a whole number from "},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        tv_test_run run = tv_test_shell("tvcheck %s", rows[i][0]);
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, rows[i][1]);
    }
}

Test(arguments, every_command_has_help_with_examples)
{
    for (const tv_command *const *command = tv_commands; *command; command++) {
        tv_test_run run = TVCHECK((*command)->name, "--help");
        ASSERT_EXIT(run, 0);
        ASSERT_HAS(run.out, tv_format(tv_test_ctx(), "Examples:\n  tvcheck %s", (*command)->name));
    }
}
