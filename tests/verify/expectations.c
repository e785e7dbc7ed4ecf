#include "tests/verify/expectations.h"

#include <stdlib.h>

tv_test_run tvcheck(const char *command, const char *how, const char *operands)
{
    return tv_test_shell("cd '%s' && TVCHECK_CACHE_DIR='%s' tvcheck %s %s %s",
                         tv_test_source_path(""), tv_test_scratch("cache"), command, how, operands);
}

static json_t *results_of(const char *how, const char *operands, int code)
{
    tv_test_run run = tvcheck("verify --format json", how, operands);
    ASSERT_EXIT(run, code);
    ASSERT_LACKS(run.err, "in place of its own copy()");
    return json_object_get(tv_test_json(run.out), "results");
}

static const char *text_of(const json_t *result)
{
    char *dumped = json_dumps(result, 0);
    const char *text = tv_format(tv_test_ctx(), "%s", dumped ? dumped : "no result");
    free(dumped);
    return text;
}

static void expect_result(const json_t *result, const expectation *e, const char *evidence)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = text_of(result);
    ASSERT_HAS(text, tv_format(cx, "\"name\": \"%s\"", e->name));
    ASSERT_HAS(text, tv_format(cx, "\"verdict\": \"%s\"", e->verdict));
    ASSERT_HAS(text, e->words ? e->words : "\"findings\": []");
    if (tv_equal(e->verdict, "undecided"))
        ASSERT_LACKS(text, evidence);
    else
        ASSERT_HAS(text, evidence);
}

void expect(const char *how, const char *operands, int code, const expectation *expected)
{
    json_t *results = results_of(how, operands, code);
    size_t i = 0;
    for (; expected[i].name; i++)
        expect_result(json_array_get(results, i), &expected[i],
                      strstr(how, "--replay")                           ? "\"recorded\""
                      : strstr(how, "--gpu") || strstr(how, "--record") ? "\"hardware\""
                                                                        : "\"emulated\"");
    cr_assert_eq(json_array_size(results), i);
}
