/* tvcheck as its users get it: installed or fetched, linked from C and C++, and on several
 * threads. */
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

/* The code of worker.c runs in a child process, whose output is a log. */
Test(library, neither_prints_nor_exits)
{
    tv_test_run used =
        tv_test_shell("nm -A -u '%s' | grep -v :worker.c.o: | sed 's/.* U//' | sort -u",
                      tv_test_build_path("libtvcheck.a"));
    ASSERT_HAS(used.out, " free");
    const char *names[] = {" stdout", " stderr", " printf", " __printf_chk",
                           " puts",   " exit",   " abort"};
    for (size_t i = 0; i < TV_COUNT(names); i++)
        ASSERT_LACKS(used.out, names[i]);
}

static void check_consumer(const char *options)
{
    const char *build = tv_test_scratch("consumer");
    tv_test_run run =
        tv_test_shell("cmake -S tests/data/api -B '%s' %s >&2 && cd '%s' && "
                      "cmake --build . --parallel 2 >&2 && ./with_tvcheck && ./with_static",
                      build, options, build);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.out, "(3,2):(2,1)\n(3,2):(2,1)\n");
    ASSERT_HAS(tv_test_shell("ctest --test-dir '%s' -R right", build).out, "100% tests passed");
    run = tv_test_shell("ctest --test-dir '%s' -R wrong --output-on-failure", build);
    ASSERT_HAS(run.out, "[wrong-transfer]");
    ASSERT_HAS(run.out, "1 tests failed");
}

Test(library, works_through_find_package)
{
    check_consumer(tv_format(tv_test_ctx(), "-DCMAKE_PREFIX_PATH='%s' -DCMAKE_CXX_FLAGS=" SANITIZE,
                             install()));
}

/* It builds the last commit: with clang, and as if there were no Criterion and no CUDA Toolkit. */
Test(library, works_through_fetch_content)
{
    if (tv_test_shell("command -v clang && git ls-files --error-unmatch CMakeLists.txt").code)
        cr_skip_test("it needs clang and a git checkout");
    check_consumer("-DREPOSITORY=\"file://$PWD\" -DCOMMIT=$(git rev-parse HEAD) "
                   "-DCMAKE_C_COMPILER=clang -DTVCHECK_WERROR=${TVCHECK_WERROR:-OFF} "
                   "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON");
    ASSERT_LACKS(tv_test_read(tv_test_scratch("consumer/CMakeCache.txt")), "Criterion");
    tv_test_run run = tv_test_shell("'%s' verify --gpu SM75_U32x1_LDSM_N",
                                    tv_test_scratch("consumer/_deps/tvcheck-build/tvcheck"));
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.err, "no usable GPU");
}

/* Builds a C file against the installed library, and runs it. */
static tv_test_run run_example(const char *source, const char *arguments)
{
    const char *prefix = install();
    return tv_test_shell("export PKG_CONFIG_PATH=$(dirname $(find '%s' -name tvcheck.pc)) && "
                         "cc -Wall -Wextra -Werror " SANITIZE " '%s' -o '%s/example' "
                         "$(pkg-config --cflags --libs tvcheck) && "
                         "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. '%s/example' %s",
                         prefix, source, prefix, prefix, arguments);
}

Test(library, runs_the_example_of_its_manual)
{
    const char *code = tv_test_shell("sed -n '/^```c$/,/^```$/{/```/!p}' docs/api.md").out;
    tv_test_run run = run_example(tv_test_file("example.c", code), "");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(tv_test_read("docs/api.md"), tv_format(tv_test_ctx(), "```text\n%s```", run.out));
}

Test(library, lets_a_program_walk_the_findings)
{
    tv_test_run run = run_example("examples/findings.c", "tests/data/verify/ops.hpp");
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "Transpose, line 33: ");
    ASSERT_HAS(run.out, "[wrong-transfer]\nusing DstLayout = ");
}

Test(library, installs_a_program_with_a_man_page_and_completion)
{
    const char *prefix = install();
    ASSERT_EXIT(tv_test_shell("cd '%s' && bin/tvcheck verify", prefix), 0);
    ASSERT_HAS(tv_test_shell("cat '%s/share/man/man1/tvcheck.1'", prefix).out,
               ".B \\-\\-baseline FILE\n");
    const char *script = tv_test_file(
        "complete.bash",
        ". \"$1/share/bash-completion/completions/tvcheck\"\n"
        "try() { COMP_WORDS=(tvcheck \"$@\"); COMP_CWORD=$#\n"
        "  _tvcheck tvcheck \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; echo \"${COMPREPLY[*]}\"; "
        "}\n"
        "try veri; try verify --str; try verify --format sa; try explain overl; try verify inc\n");
    ASSERT_TEXT(tv_test_shell("bash '%s' '%s'", script, prefix).out,
                "verify\n--strict\nsarif\noverlap\n\n");
}

/* TSan and ASan do not mix, so this builds the sources again. TSan needs a fixed address space. */
Test(library, has_no_races_between_contexts)
{
    const char *program = tv_test_scratch("threads");
    tv_test_run run = tv_test_shell(
        "cd '%s' && cc -std=gnu11 -fsanitize=thread -pthread -I. -Iinclude -DTV_VERSION='\"\"' "
        "$(find base algebra -name '*.c') tests/data/api/threads.c $(pkg-config --cflags --libs "
        "gmp) "
        "-o '%s' && $(setarch -R true 2>/dev/null && echo setarch -R) '%s'",
        tv_test_source_path(""), program, program);
    if (strstr(run.err, "unexpected memory mapping"))
        cr_skip_test("TSan cannot run in this address space");
    ASSERT_TEXT(run.err, "");
    ASSERT_TEXT(run.out, "400 of 400 right\n");
}
