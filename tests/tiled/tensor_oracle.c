/* Tensors against answers that real CuTe gave. */
#include "tests/tiled/line_breaks.h"
#include "tests/tiled/values.h"

static const char *without_spaces(const char *text)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (; *text; text++)
        if (*text != ' ')
            tv_put_bytes(&out, text, 1);
    return tv_string(&out);
}

static bool matches(const char *got, const char *expected)
{
    return tv_equal(expected, "refused") ? tv_starts_with(got, "error: ")
                                         : tv_equal(without_spaces(got), without_spaces(expected));
}

Test(tensor_oracle, each_row_matches)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("tensors.tsv"));
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        const char *got = text_of(row->at[1]);
        cr_expect(matches(got, row->at[2]), "%s is\n%s, but CuTe gives\n%s", row->at[1], got,
                  row->at[2]);
    }
    cr_assert_geq(rows.count, 100);
}

Test(tensor_oracle, the_questions_of_users_are_answered)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("reports.tsv"));
    size_t answered = 0;
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        if (!tv_equal(row->at[1], "eval"))
            continue;
        const char *input = with_line_breaks(row->at[2]);
        tv_test_run run = strstr(row->at[4], "--as-cute") ? TVCHECK("eval", "--as-cute", input)
                                                          : TVCHECK("eval", input);
        const char *got = run.code ? tv_format(tv_test_ctx(), "error: %s", run.err)
                                   : tv_test_split(run.out, '\n').at[0];
        answered += matches(got, row->at[3]);
        cr_expect(matches(got, row->at[3]), "%s is\n%s, but should be\n%s", row->at[0], got,
                  row->at[3]);
    }
    cr_assert_geq(answered, 10);
}
