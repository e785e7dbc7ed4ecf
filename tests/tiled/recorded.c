/* Results that were recorded from CuTe, and the examples that we ship. */
#include "tests/tiled/line_breaks.h"
#include "tests/tiled/values.h"

#include <stdlib.h>

Test(recorded, tiled_copies_equal_those_of_cute)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("tiled-copies.tsv"));
    cr_assert(rows.count > 100);
    for (size_t i = 0; i < rows.count; i++)
        ASSERT_TEXT(text_of(rows.at[i].at[0]), rows.at[i].at[1]);
}

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool has_finding(const json_t *result, const char *key, const char *value)
{
    const json_t *findings = json_object_get(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (tv_equal(string_at(json_array_get(findings, i), key), value))
            return true;
    return false;
}

/* "dst.missed=0" */
static bool has_figure(const json_t *result, const char *figure)
{
    tv_strings sides = tv_test_split(figure, '='), path = tv_test_split(sides.at[0], '.');
    const json_t *side = json_object_get(json_object_get(result, "sides"), path.at[0]);
    const json_t *value = json_object_get(side, path.at[1]);
    return json_is_integer(value) && json_integer_value(value) == strtoll(sides.at[1], NULL, 10);
}

/* The table passes this copy, whose addresses are right. CuTe does not compile it, as
 * tests/tiled/cute_copies.c shows for its kind. */
static const char *verdict_for(const char *name, const char *recorded)
{
    return tv_equal(name, "run-time-unit-stride") ? "fail" : recorded;
}

Test(recorded, copies_have_their_verdicts_rules_and_figures)
{
    enum { CASE, EXPRESSION, VERDICT, RULES, FIGURES };
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("copies.tsv"));
    cr_assert(rows.count > 10);
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        tv_test_run run = TVCHECK("sim", "--format", "json", row->at[EXPRESSION]);
        const char *verdict = verdict_for(row->at[CASE], row->at[VERDICT]);
        ASSERT_EXIT(run, tv_equal(verdict, "fail"));
        const json_t *result = json_array_get(json_object_get(tv_test_json(run.out), "results"), 0);
        ASSERT_TEXT(string_at(result, "verdict"), verdict);
        bool clean = !has_finding(result, "severity", "error") &&
                     !has_finding(result, "rule", "bank-conflict");
        tv_strings rules = tv_test_split(row->at[RULES], ' ');
        for (size_t i = 0; i < rules.count; i++) {
            bool holds =
                tv_equal(rules.at[i], "-") ? clean : has_finding(result, "rule", rules.at[i]);
            cr_assert(holds, "%s: %s", row->at[CASE], rules.at[i]);
        }
        tv_strings figures = tv_test_split(row->count > FIGURES ? row->at[FIGURES] : "", ' ');
        for (size_t i = 0; i < figures.count; i++)
            cr_assert(!*figures.at[i] || has_figure(result, figures.at[i]), "%s: %s", row->at[CASE],
                      figures.at[i]);
    }
}

Test(recorded, the_copies_that_users_report_have_their_verdicts)
{
    enum { NAME, COMMAND, INPUT, EXPECTED };
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("reports.tsv"));
    size_t compared = 0;
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        if (!tv_equal(row->at[COMMAND], "sim"))
            continue;
        bool passes = tv_equal(row->at[EXPECTED], "pass");
        const char *input = with_line_breaks(row->at[INPUT]);
        const char *out = OUTPUT_OF(TVCHECK("sim", "--format", "json", input), !passes);
        const json_t *result = json_array_get(json_object_get(tv_test_json(out), "results"), 0);
        cr_assert(passes || has_finding(result, "rule", row->at[EXPECTED]), "%s", row->at[NAME]);
        compared++;
    }
    cr_assert_geq(compared, 8);
}

Test(examples, pass_without_a_warning)
{
    tv_test_run run = tv_test_shell(
        "cd '%s' && tvcheck verify --strict --format json gemm.tv ragged.tv transpose.tv",
        tv_test_source_path("examples"));
    ASSERT_EXIT(run, 0);
    const json_t *summary = json_object_get(tv_test_json(run.out), "summary");
    cr_assert(json_integer_value(json_object_get(summary, "pass")) == 12);
}
