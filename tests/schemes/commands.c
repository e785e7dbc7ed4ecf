/* The schemes through the commands: the general rules must find their defects. */
#include "tests/support/support.h"

/* "fail out-of-bounds": the verdict, any compile error, then each rule that fired. */
static const char *verdict_of(const json_t *result)
{
    tv_text out = {.cx = tv_test_ctx()};
    const json_t *findings = json_object_get(result, "findings");
    tv_put(&out, json_string_value(json_object_get(result, "verdict")));
    if (json_object_get(result, "refusal"))
        tv_printf(&out, " (%s)", json_string_value(json_object_get(result, "refusal")));
    for (size_t i = 0; i < json_array_size(findings); i++)
        tv_printf(&out, " %s",
                  json_string_value(json_object_get(json_array_get(findings, i), "rule")));
    return tv_string(&out);
}

Test(commands, verify_judges_the_schemes_of_a_file)
{
    static const char *const cases[][2] = {
        {"tile_loader(64, 64, 128)", "pass"},
        {"tile_loader(64, 64, 128, rows=50, cols=48, ld=64)", "pass"},
        {"tile_loader(8, 32, 128, 8)", "fail out-of-bounds"},
        {"tile_loader(8, 32, 32, rows=20)", "fail missed"},
        {"tile_loader(8, 16, 32, 4, 32, ld=18)", "fail misaligned"},
        {"tile_loader(8, 24, 32, 4)", "fail (threads) atom-fit"},
        {"coop_load(64, 16, double, wave_count=3)", "pass idle-threads"},
        {"coop_load(64, 16, double, vector_width=8, ldm=17)", "pass"},
        {"coop_load(128, 3, data_layout=col_major, wave_count=3)", "fail missed out-of-bounds"},
        {"coop_load(24, 4, vector_width=1, wave_size=32)", "fail out-of-bounds"},
        {"coop_load(64, 16, ldm=2**30)", "undecided"},
        {"fragment(1, 3)", "fail out-of-bounds"},
        {"fragment(1, 3, 32)", "pass"},
        {"fragment_iterator(iterations_d=2)", "fail missed"},
        {"fragment_iterator(iterations_w=2, elements_per_access=3, offset=1)", "pass"},
    };
    tv_text script = {.cx = tv_test_ctx()};
    tv_put(&script, "all = [\n");
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        tv_printf(&script, "%s%s", cases[i][0], i + 1 < TV_COUNT(cases) ? ",\n" : "]\n");
    tv_test_run run =
        TVCHECK("verify", "--format", "json", tv_test_file("a.tv", tv_string(&script)));
    ASSERT_EXIT(run, 1);
    const json_t *results = json_object_get(tv_test_json(run.out), "results");
    cr_assert_eq(json_array_size(results), TV_COUNT(cases));
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_TEXT(verdict_of(json_array_get(results, i)), cases[i][1]);
}

Test(commands, a_sweep_tells_compile_errors_from_other_findings)
{
    tv_test_run run = TVCHECK("sim", "fragment(1, 3, [6, 16, 32])");
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "alignment=16): it writes 8 bytes outside dst");
    ASSERT_HAS(run.out, "alignment=6)  refused (alignment_pow2)\n");
    ASSERT_HAS(run.out, "1 of 3 configurations hold, and 1 would not compile");
    ASSERT_LACKS(run.out, "alignment=32");
}
