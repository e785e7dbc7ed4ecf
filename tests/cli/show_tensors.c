/* Pictures of tensors, and of the parts that were cut from them. */
#include "cli/views/picture.h"
#include "tests/support/plans.h"

#define RAGGED "local_tile(gmem((3,5):(5,1)), (2,4), (1,1))"
#define SHARE "partition_C(SM80_16x8x8_F16F16F16F16_TN, make_identity_tensor((12,16)), 21)"
#define HUGE_MATRIX "local_tile(gmem((100000,4000):(4000,1)), (128,64), (500,62))"

static const tv_grid *grid_of(const char *text)
{
    tv_picture *picture = tv_picture_of(tv_test_ctx(), tv_test_value(text), text, 0, NULL);
    ASSERT_OK(tv_test_ctx());
    return picture->grids.at[0];
}

Test(show_tensors, a_tile_is_marked_where_index_arithmetic_puts_it)
{
    tv_ctx *cx = tv_test_ctx();
    tv_random random = {15};
    for (uint64_t round = 0; round < tv_test_rounds(40); round++) {
        int64_t size[2], tile[2], at[2];
        for (int i = 0; i < 2; i++) {
            tile[i] = tv_random_in(&random, 2, 5);
            size[i] = tile[i] + tv_random_in(&random, 1, 8);
            at[i] = tv_random_in(&random, 0, (size[i] - 1) / tile[i]);
        }
        const char *text = tv_format(cx,
                                     "local_tile(gmem((%" PRId64 ",%" PRId64 "):(20,1)), (%" PRId64
                                     ",%" PRId64 "), (%" PRId64 ",%" PRId64 "))",
                                     size[0], size[1], tile[0], tile[1], at[0], at[1]);
        const tv_grid *grid = grid_of(text);
        int64_t marked = 0;
        for (int64_t i = 0; i < grid->rows * grid->columns; i++) {
            int64_t row = i / grid->columns, column = i % grid->columns;
            bool in_tile = row / tile[0] == at[0] && column / tile[1] == at[1];
            bool inside = row < size[0] && column < size[1];
            int64_t index = in_tile ? row % tile[0] + column % tile[1] * tile[0] : TV_NONE;
            tv_grid_mark mark = inside ? TV_UNMARKED : in_tile ? TV_OUT_OF_BOUNDS : TV_ABSENT;
            tv_number_cell cell = tv_number_at(cx, grid, row, column);
            cr_assert(cell.index == index && cell.mark == mark &&
                          tv_int_is(cell.number, 20 * row + column),
                      "%s at (%" PRId64 ",%" PRId64 ")", text, row, column);
            marked += in_tile;
        }
        cr_assert_eq(marked, tile[0] * tile[1], "%s", text);
    }
}

Test(show_tensors, coordinates_and_unknowns_are_written_out)
{
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "(2,3):(1@1,1/4@0)"), 0), " 1  |   (0,1) | (1/4,1) |");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "ArithTuple(8,16) o (2,2):(1@0,1@1)"), 0), "| (9,17) |");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "(2,2):(?{div=8},1)"), 0), " 1  | ?{div=8} |        ? |");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "gmem((2,2):(2,1), extent=(1,2))"), 0), "| 2- | 3- |");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "local_tile(gmem((?,4):(4,1)), (2,2), (1,1))"), 0),
               "The size of mode 0 is unknown");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", "local_tile(gmem((4,4):(4,1)), (2,2), (?,1))"), 0),
               "This is drawn by itself");
    ASSERT_HAS(TVCHECK("show", "(?,4):(4,1)").err, "the size of mode 0 is unknown");
    ASSERT_HAS(TVCHECK("show", "make_identity_tensor((2,2))", "--banks").err, "needs addresses");
}

Test(show_tensors, a_share_is_marked_in_every_format)
{
    const char *text = OUTPUT_OF(TVCHECK("show", SHARE, "--element", "13,11"), 0);
    ASSERT_HAS(text, "thread 21's 8 elements of ArithTuple(0,0) o (12,16):(1@0,1@1); 4 out of");
    ASSERT_HAS(text, "(13,11) is T21V7, the coordinate (13,11) [out-of-bounds]");
    const char *csv = OUTPUT_OF(TVCHECK("show", SHARE, "--format", "csv"), 0);
    ASSERT_HAS(csv, "\nlayout,5,1,,,,,,\"(5,1)\",,,\nlayout,5,2,21,0,,,,\"(5,2)\",,,\n");
    ASSERT_HAS(csv, "\nlayout,13,2,21,2,,,,\"(13,2)\",,,out-of-bounds\n");
    ASSERT_LACKS(csv, "\nlayout,12,");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", SHARE, "--format", "svg"), 0), ">V7<");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", SHARE, "--format", "latex"), 0), "V7");
    const char *json = OUTPUT_OF(TVCHECK("show", RAGGED, "--format", "json", "--rows", "2-3"), 0);
    ASSERT_HAS(json, "\"part\":[[null,null,null,null,0,2,4,6],[null,null,null,null,1,3,5,7]]");
    ASSERT_HAS(json, "\"out-of-bounds\":[5,6,7,12,13,14,15],\"absent\":[8,9,10,11]");
}

Test(show_tensors, a_tile_of_a_huge_matrix_is_shown_with_its_surroundings)
{
    const char *json = OUTPUT_OF(TVCHECK("show", HUGE_MATRIX, "--format", "json"), 0);
    ASSERT_HAS(json, "\"first_row\":63984,\"first_column\":3936");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("show", HUGE_MATRIX), 0), "256003999 | 256004000> |");
}
