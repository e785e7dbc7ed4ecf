#include "tests/support/cute.h"

static tv_test_run compile(const char *source, const char *rest_of_command)
{
    const char *include = tv_test_cutlass_path("");
    tv_test_run run =
        tv_test_shell("cuda=${CUDA_HOME:-/usr/local/cuda}/include; "
                      "c++ -std=c++17 -w -I '%s' -I \"$cuda\" -I \"$cuda/cccl\" '%s' %s",
                      include, tv_test_file("compare.cpp", source), rest_of_command);
    if (run.code && strstr(run.err, "cuda") && strstr(run.err, "No such file"))
        cr_skip_test("CuTe needs the CUDA Toolkit's headers");
    return run;
}

const char *tv_test_cute_output(const char *source, const char *filter)
{
    const char *program = tv_test_scratch("compare");
    return OUTPUT_OF(
        compile(source, tv_format(tv_test_ctx(), "-o '%s' && '%s' | %s", program, program, filter)),
        0);
}

/* All the expressions go into one file, a line each, and those that the errors name are dropped. A
 * compiler reports a failed template only once, so the rest are compiled again until no error is
 * left. */
tv_strings tv_test_cute_accepts(const char *prelude, tv_strings expressions)
{
    tv_ctx *cx = tv_test_ctx();
    while (expressions.count) {
        tv_text source = {.cx = cx};
        tv_printf(&source, "%s#line 1 \"cases\"\n", prelude);
        for (size_t i = 0; i < expressions.count; i++)
            tv_printf(&source, "void case_%zu() { auto result = %s; }\n", i, expressions.at[i]);
        tv_test_run run = compile(tv_string(&source), "-fsyntax-only -ftemplate-backtrace-limit=2");
        if (!run.code)
            break;
        tv_strings rest = {0};
        for (size_t i = 0; i < expressions.count; i++)
            if (!strstr(run.err, tv_format(cx, "cases:%zu:", i + 1)))
                TV_PUSH(cx, &rest, expressions.at[i]);
        cr_assert_lt(rest.count, expressions.count, "no expression is to blame for:\n%s", run.err);
        expressions = rest;
    }
    return expressions;
}
