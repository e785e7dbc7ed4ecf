#include "tests/chains/chains.h"

#include "verify/library.h"

const tv_value *tv_test_chain_value(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    if (!library) {
        tv_library_options options = {0};
        TV_PUSH(cx, &options.from, tv_test_source_path("tests/data/chains/ops.hpp"));
        TV_PUSH(cx, &options.from, tv_test_source_path("tests/data/chains/parts.tv"));
        library = tv_library_open(cx, &options);
        ASSERT_OK(cx);
    }
    tv_reset_steps(cx);
    return tv_evaluate_text(cx, library->scope, "<test>", expression);
}

static const tv_result *judge(const char *expression, bool fixes)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan_spec *spec = tv_object_if(tv_test_chain_value(expression), &tv_plan_spec_class);
    tv_result *result = spec ? tv_result_of_spec(cx, spec) : NULL;
    if (result)
        tv_judge_plan(cx, result, (tv_plan_options){.fixes = fixes});
    return tv_failed(cx) ? NULL : result;
}

const tv_result *tv_test_judge_chain(const char *expression)
{
    return judge(expression, true);
}

const char *tv_test_fact(tv_facts facts, const char *name)
{
    for (size_t i = 0; i < facts.count; i++)
        if (tv_equal(facts.at[i].name, name))
            return facts.at[i].text ? facts.at[i].text
                                    : tv_int_text(tv_test_ctx(), facts.at[i].number);
    return "";
}

const tv_result *tv_test_expect_chain(const char *expression, int64_t misplaced)
{
    const tv_result *result = judge(expression, misplaced);
    cr_assert(result, "%s: %s", expression, tv_error(tv_test_ctx()));
    const tv_chain_result *chain = result->of_plan.chain;
    cr_assert(chain->counted, "%s: %s", expression, result->reason);
    cr_assert(chain->misplaced == misplaced &&
                  result->outcome == (misplaced ? TV_RESULT_FAIL : TV_RESULT_PASS),
              "%s: %s with %" PRId64 " misplaced, not %" PRId64, expression,
              tv_outcome_name(result->outcome), chain->misplaced, misplaced);
    const char *fixed = misplaced ? tv_test_fact(result->findings.at[0]->fix.changes, "plan") : "";
    if (*fixed)
        tv_test_expect_chain(fixed, 0);
    return result;
}
