/* Where results go: no command overwrites a user's input, or silently loses its own output. */
#include "tests/support/support.h"

#define TRAIT "A = copy_trait(32:1, 32:1)\n"
#define PLAN "'wavefronts(\"ld.shared.b32\", 32:4)'"

static tv_test_run in_scratch(const char *command)
{
    return tv_test_shell("cd '%s' && %s", tv_test_scratch(""), command);
}

Test(output, never_replaces_an_input_or_another_output)
{
    static const char *const mistakes[][2] = {
        {"verify traits -o ./traits", "also an operand"},
        {"verify --write-baseline a.tv b.tv", "a.tv, which is a source file"},
        {"verify --record a.tv b.tv", "a.tv, which is a source file"},
        {"verify -o a.tv b.tv", "a.tv, which is a source file"},
        {"verify a.tv --baseline traits -o traits", "--output and --baseline name the same"},
        {"verify a.tv --write-baseline new -o new", "--output and --write-baseline name the same"},
        {"infer --from a.tv ldmatrix.x1 -o a.tv", "--output and --from name the same"},
        {"verify a.tv --write-baseline -", "takes a file"},
    };
    const char *files[] = {tv_test_file("a.tv", TRAIT), tv_test_file("b.tv", TRAIT),
                           tv_test_file("traits", TRAIT)};
    for (size_t i = 0; i < TV_COUNT(mistakes); i++) {
        tv_test_run run = in_scratch(tv_format(tv_test_ctx(), "tvcheck %s", mistakes[i][0]));
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, mistakes[i][1]);
    }
    for (size_t i = 0; i < TV_COUNT(files); i++)
        ASSERT_TEXT(tv_test_read(files[i]), TRAIT);
    ASSERT_TEXT(in_scratch("ls -A | grep -v ^.std").out, "a.tv\nb.tv\ntraits\n");
}

Test(output, may_replace_a_baseline_and_an_inferred_header)
{
    tv_test_file("inferred.hpp", "old");
    ASSERT_EXIT(in_scratch("tvcheck verify UniversalCopy --write-baseline kept && "
                           "tvcheck verify UniversalCopy --baseline kept --write-baseline kept && "
                           "tvcheck infer ldmatrix.x1 -o inferred.hpp"),
                0);
    ASSERT_HAS(tv_test_read(tv_test_scratch("inferred.hpp")), "struct Copy_Traits<");
}

Test(output, appends_to_a_log_through_dev_stdout)
{
    const char *log = tv_test_file("log", "earlier\n");
    ASSERT_EXIT(in_scratch("{ tvcheck show 4:1 -o /dev/stdout && echo later; } >>log"), 0);
    ASSERT_HAS(tv_test_read(log), "earlier\n4:1\n");
    ASSERT_HAS(tv_test_read(log), "+\nlater\n");
}

Test(output, a_report_takes_its_format_from_the_ending)
{
    static const char *const cases[][2] = {
        {"r.json", "\"schema\""}, {"r.XML", "<testsuites"}, {"r.sarif", "\"2.1.0\""},
        {"r.htm", "<html"},       {"r.js", "1 passed"},     {"r.xml --format json", "\"schema\""},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *command = "tvcheck verify SM75_U32x1_LDSM_N -o";
        tv_test_run run = in_scratch(
            tv_format(tv_test_ctx(), "%s %s && cat r.* && rm r.*", command, cases[i][0]));
        ASSERT_HAS(run.out, cases[i][1]);
    }
}

Test(output, that_does_not_fit_is_an_error_and_leaves_the_old_file)
{
    static const char *const commands[] = {
        "show 4:1 -o", "infer ldmatrix.x1 -o", "verify UniversalCopy -o",
        "verify UniversalCopy --write-baseline", ("sim " PLAN " -o")};
    const char *kept = tv_test_file("kept", "old");
    for (size_t i = 0; i < TV_COUNT(commands); i++) {
        tv_test_run run = in_scratch(tv_format(
            tv_test_ctx(), "(ulimit -f 0; tvcheck %s kept 2>&1; echo exit $?) | cat", commands[i]));
        ASSERT_HAS(run.out, "cannot write kept: File too large");
        ASSERT_HAS(run.out, "exit 2");
        ASSERT_TEXT(tv_test_read(kept), "old");
    }
    ASSERT_TEXT(in_scratch("ls -A | grep -v ^.std").out, "kept\n");
}
