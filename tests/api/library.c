/* libtvcheck as its users meet it: installed, linked from C and C++, and run on several threads. */
#include "tests/support/support.h"

#ifdef __SANITIZE_ADDRESS__
#define SANITIZE "-fsanitize=address,undefined"
#else
#define SANITIZE ""
#endif

static const char *install(void)
{
    const char *prefix = tv_test_scratch("prefix");
    ASSERT_EXIT(tv_test_shell("cmake --install '%s' --prefix '%s'", tv_test_build_path(""), prefix),
                0);
    return prefix;
}

Test(library, exports_its_headers_and_nothing_else)
{
    const char *listed = tv_test_read(tv_test_source_path("tests/data/api/exports.txt"));
    tv_test_run exported = tv_test_shell(
        "nm -D --defined-only --format=just-symbols '%s' | grep -v '^_' | LC_ALL=C sort",
        tv_test_build_path("libtvcheck.so"));
    tv_test_run declared = tv_test_shell(
        "grep -h ^TV_API '%s'/*.h | grep -oE 'tv_[a-z0-9_]+[(]' | tr -d '(' | LC_ALL=C sort",
        tv_test_source_path("include/tvcheck"));
    ASSERT_TEXT(exported.out, listed);
    ASSERT_TEXT(declared.out, listed);
}

Test(library, neither_prints_nor_exits)
{
    tv_test_run used =
        tv_test_shell("nm -D --undefined-only '%s'", tv_test_build_path("libtvcheck.so"));
    ASSERT_HAS(used.out, " free");
    const char *names[] = {" stdout", " stderr", " printf", " __printf_chk",
                           " puts",   " exit",   " abort"};
    for (size_t i = 0; i < TV_COUNT(names); i++)
        ASSERT_LACKS(used.out, names[i]);
}

Test(library, links_into_a_cxx_project_both_ways)
{
    const char *build = tv_test_scratch("consumer");
    tv_test_run run =
        tv_test_shell("cmake -S '%s' -B '%s' -DCMAKE_PREFIX_PATH='%s' -DCMAKE_CXX_FLAGS=" SANITIZE
                      " >&2 && cd '%s' && cmake --build . >&2 && ./with_tvcheck && ./with_static",
                      tv_test_source_path("tests/data/api"), build, install(), build);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.out, "(3,2):(2,1)\n(3,2):(2,1)\n");
}

Test(library, runs_the_example_of_its_manual)
{
    const char *page = tv_test_source_path("docs/api.md");
    tv_test_run run =
        tv_test_shell("cd '%s' && export PKG_CONFIG_PATH=$(dirname $(find . -name tvcheck.pc)) && "
                      "sed -n '/^```c$/,/^```$/{/```/!p}' '%s' >example.c && "
                      "cc " SANITIZE " example.c $(pkg-config --cflags --libs tvcheck) && "
                      "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./a.out",
                      install(), page);
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(tv_test_read(page), tv_format(tv_test_ctx(), "```text\n%s```", run.out));
}

/* TSan and ASan do not mix, so this builds the sources again. TSan needs a fixed address space. */
Test(library, has_no_races_between_contexts)
{
    const char *program = tv_test_scratch("threads");
    tv_test_run run = tv_test_shell(
        "cd '%s' && cc -std=gnu11 -fsanitize=thread -pthread -I. -Iinclude -DTV_VERSION='\"\"' "
        "$(find algebra -name '*.c') tests/data/api/threads.c $(pkg-config --cflags --libs gmp) "
        "-o '%s' && $(setarch -R true 2>/dev/null && echo setarch -R) '%s'",
        tv_test_source_path(""), program, program);
    if (strstr(run.err, "unexpected memory mapping"))
        cr_skip_test("TSan cannot run in this address space");
    ASSERT_TEXT(run.err, "");
    ASSERT_TEXT(run.out, "400 of 400 right\n");
}
