/* The parts of a report that only plans have. */
#include "cli/reports/report.h"
#include "tests/support/support.h"

tv_report_writer tv_put_json_report;

static const char *written(tv_report_writer *put)
{
    static const int64_t offsets[] = {8, TV_GUARDED_OFF};
    tv_offsets thread = {offsets, TV_COUNT(offsets)};
    tv_result plan = {
        .kind = TV_KIND_PLAN,
        .name = "stage",
        .src = {true, TV_GLOBAL, .counted = true, .missed = 1, .costed = true, .sectors = 8,
                .ideal_sectors = 4},
        .dst = {true, TV_SHARED, .counted = true, .duplicated = 2, .accesses = &thread,
                .threads = 1},
    };
    tv_report report = {.results = {(tv_result *[]){&plan}, 1, 1}};
    tv_text out = {.cx = tv_test_ctx()};
    put(&out, &report, (tv_report_style){0});
    return tv_string(&out);
}

Test(reports, a_plan_has_sides)
{
    const char *text = written(tv_put_text_report);
    ASSERT_HAS(text, "1 missed, 0 duplicated, 0 out of bounds; 8 sectors (ideal 4)");
    ASSERT_HAS(text, "T0: 8 -\n");
    ASSERT_LACKS(text, "wavefront");

    const json_t *results = json_object_get(tv_test_json(written(tv_put_json_report)), "results");
    cr_assert(json_equal(
        json_object_get(json_array_get(results, 0), "sides"),
        tv_test_json("{\"src\": {\"space\": \"global memory\", \"missed\": 1, \"duplicated\": 0,"
                     "\"out_of_bounds\": 0, \"sectors\": 8, \"ideal_sectors\": 4},"
                     "\"dst\": {\"space\": \"shared memory\", \"missed\": 0, \"duplicated\": 2,"
                     "\"out_of_bounds\": 0, \"accesses\": [[8, null]]}}")));
}
