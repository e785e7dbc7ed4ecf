/* `tvcheck show` of a chain. */
#include "tests/support/support.h"

#define SHOW(...) \
    TVCHECK("show", "--from", tv_test_source_path("docs/gallery/examples.tv"), __VA_ARGS__)
#define ROWS(op, tensors) \
    "copy(make_tiled_copy(Copy_Atom<" op ",half_t>, (16,2):(2,1), (1,8)), " tensors ")"
#define THROUGH(read)                                                               \
    "chain(" ROWS("UniversalCopy<uint128_t>",                                       \
                  "src=gmem((16,16):(16,1)), "                                      \
                  "dst=smem((16,16):(24,1))") ", " ROWS("UniversalCopy<uint128_t>", \
                                                        "src=smem(" read            \
                                                        "), dst=gmem((16,16):(16,1))") ")"

static json_t *grids_of(const char *chain)
{
    return json_object_get(tv_test_json(OUTPUT_OF(SHOW(chain, "--format", "json"), 0)), "grids");
}

static size_t misplaced_in(json_t *grids, size_t i)
{
    json_t *marks = json_object_get(json_array_get(grids, i), "element_marks");
    return json_array_size(json_object_get(marks, "misplaced"));
}

Test(chain_views, each_storage_has_a_grid_and_marks_start_at_the_wrong_handover)
{
    json_t *wrong = grids_of("Unswizzled"), *right = grids_of(THROUGH("(16,16):(24,1)"));
    cr_assert(json_array_size(wrong) == 3 && json_array_size(right) == 3);
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(misplaced_in(wrong, i), i ? 128 : 0);
        cr_assert_eq(misplaced_in(right, i), 0);
        json_t *grid = json_array_get(right, i);
        cr_assert(json_equal(json_object_get(grid, "held"), json_object_get(grid, "elements")));
    }
}

Test(chain_views, an_element_is_followed_to_where_it_is_and_where_it_is_sought)
{
    const char *csv = OUTPUT_OF(SHOW("Unswizzled", "--element", "5,3", "--format", "csv"), 0);
    ASSERT_HAS(csv, "mark,held_row,held_column\nstep1,5,3,10,3,0,,,83,,,,5,3\n");
    ASSERT_HAS(csv, "step3,5,3,21,1,0,0,16,,,,misplaced,5,11\n");
    ASSERT_HAS(csv, "step3,5,11,21,5,0,2,16,,,,misplaced,5,3\n");
    const char *text = OUTPUT_OF(SHOW(THROUGH("(16,16):(16,1)"), "--element", "1,0"), 0);
    ASSERT_HAS(text, "found at offset 24, by T3V0, and taken for (1,8) [misplaced]");
    ASSERT_HAS(text, "sought at offset 16, by T2V0, which holds no element");
    tv_test_run outside = SHOW("Unswizzled", "--element", "16,0");
    ASSERT_EXIT(outside, 2);
    ASSERT_HAS(outside.err, "there is no element (16,0) in 16 rows of 16");
}

/* Thread 21 should hold (5,2), and gets (5,10), which thread 11 loaded. */
Test(chain_views, a_threads_elements_are_followed_back)
{
    const char *csv = OUTPUT_OF(SHOW("Unswizzled", "--thread", "21", "--format", "csv"), 0);
    ASSERT_HAS(csv, "step1,5,10,11,2,");
    ASSERT_LACKS(csv, "step1,5,4,");
    ASSERT_HAS(OUTPUT_OF(SHOW("Unswizzled", "--thread", "21"), 0),
               "in R0, V0-V1: (5,2), (5,3) [misplaced] V0 is 5,10");
}

Test(chain_views, each_format_draws_one)
{
    static const char *const formats[] = {"text", "svg", "latex"};
    for (size_t i = 0; i < TV_COUNT(formats); i++) {
        const char *picture = OUTPUT_OF(SHOW("Unswizzled", "--format", formats[i]), 0);
        ASSERT_HAS(picture, "Step 3, in registers");
        ASSERT_HAS(picture, "4,8");
    }
    const char *path = tv_test_source_path("docs/gallery/examples.tv");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", path, "--format", "html"), 1), "Step 3, in registers");
}
