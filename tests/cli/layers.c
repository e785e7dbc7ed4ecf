#include "tests/support/support.h"

Test(layers, includes_point_one_way)
{
    static const char *const rows[][2] = {
        {"base", "base"},
        {"algebra", "base|algebra"},
        {"traits", "base|algebra|traits"},
        {"reader", "base|algebra|traits|reader"},
        {"sim", "base|algebra|traits|sim"},
        {"kernels", "base|algebra|traits|kernels"},
        {"verify", "base|algebra|traits|reader|sim|kernels|verify"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        const char *includes =
            tv_format(tv_test_ctx(), "grep -rE '#include \"[a-z]+/' %s", rows[i][0]);
        ASSERT_EXIT(tv_test_shell("%s", includes), 0);
        ASSERT_TEXT(tv_test_shell("%s | grep -vE '\"(tvcheck|%s)/'", includes, rows[i][1]).out, "");
    }
}
