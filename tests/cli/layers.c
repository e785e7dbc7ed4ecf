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

/* So each type, function and macro has one meaning in the whole tree. The linker would take
 * either of two functions with one name, so none may be declared twice. */
Test(layers, all_internal_headers_compile_together)
{
    const char *find = "find $(ls */CMakeLists.txt | cut -d/ -f1 | grep -vx tests) -name '*.h'";
    const char *includes =
        OUTPUT_OF(tv_test_shell("%s | sort | sed 's/.*/#include \"&\"/'", find), 0);
    ASSERT_HAS(includes, "\"base/context.h\"");
    ASSERT_HAS(includes, "\"cli/command.h\"");
    ASSERT_EXIT(
        tv_test_shell("cc -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -fsyntax-only -Werror "
                      "-Wredundant-decls -I. -Iinclude $(pkg-config --cflags jansson) '%s'",
                      tv_test_file("headers.c", includes)),
        0);
    /* Two headers with one include guard would hide each other. */
    ASSERT_TEXT(OUTPUT_OF(tv_test_shell("grep -h -m1 '^#ifndef' $(%s) | sort | uniq -d", find), 0),
                "");
}
