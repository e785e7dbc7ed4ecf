/* Each scheme against plain index arithmetic, and the exact conditions of its defects. */
#include "base/arithmetic.h"
#include "tests/schemes/plans.h"

static int pick(tv_random *r, int low, int high)
{
    return (int)tv_random_in(r, low, high);
}

static bool is_exact(const tv_simulated_side *side)
{
    return tv_equal(counts_of(side), "0 0 0");
}

Test(tile_loader, stores_overrun_exactly_when_a_strip_does_not_divide_the_rows)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(300); seed++) {
        tv_random r = {seed};
        int rows = pick(&r, 1, 12), width = 1 << pick(&r, 0, 4), strip = pick(&r, 1, 5);
        int lanes = pick(&r, 1, 6), across = strip == 1 ? pick(&r, 1, 4) : 1;
        int cols = lanes * across * width, down = (rows + strip - 1) / strip;
        const tv_simulation *s =
            simulated("tile_loader(%d, %d, %d, %d)", rows, cols, lanes * strip, width);
        const int64_t *at = s->plan->dst.offsets;
        bool same = tv_values_per_thread(&s->plan->dst) == (int64_t)down * across * width;
        for (int t = 0; t < lanes * strip; t++)
            for (int i = 0; i < down * across; i++)
                for (int e = 0; same && e < width; e++)
                    same = *at++ == (t / lanes + i / across * strip) * cols +
                                        (t % lanes + i % across * lanes) * width + e;
        cr_assert(same && is_exact(&s->src), "%s", s->plan->spec->text);
        cr_assert_eq(s->dst.coverage.out_of_bounds, (int64_t)(down * strip - rows) * cols);
    }
}

Test(tile_loader, covers_a_ragged_matrix_with_just_enough_loads)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(200); seed++) {
        tv_random r = {seed};
        int first = pick(&r, 0, 9), rows = pick(&r, 1, 40), tiles = pick(&r, 1, 6);
        int cols = 4 * pick(&r, 1, 4), enough = (rows + 7) / 8, taken = rows - 8 * (enough - tiles);
        int wanted = (int)tv_min(rows, 8L * tiles);
        const tv_simulation *s =
            simulated("tile_loader(8, 16, 16, 4, rows=%d, cols=%d, row_offset=%d, tiles=%d)",
                      first + rows, cols, first, tiles);
        ASSERT_TEXT(counts_of(&s->src), tv_format(tv_test_ctx(), "%d 0 %d",
                                                  tiles < enough ? (wanted - taken) * cols : 0,
                                                  tiles > enough ? (taken - wanted) * cols : 0));
    }
}

Test(tile_loader, guards_only_the_first_element_of_an_access)
{
    const tv_simulation *s = simulated("tile_loader(2, 8, 2, 4, cols=5, col_offset=4, ld=12)");
    ASSERT_TEXT(accesses_of(&s->plan->src, 0), "[4,5,6,7,16,17,18,19]");
    ASSERT_TEXT(accesses_of(&s->plan->src, 1), "[null,null,null,null,null,null,null,null]");
    ASSERT_TEXT(counts_of(&s->src), "0 0 6");
    ASSERT_HAS(messages_of(s->plan), "zeros: 8 elements");
}

Test(coop_load, is_exact_just_when_a_run_of_items_is_a_box)
{
    static const char *const layouts[] = {"col_ortho", "col_inline", "row_ortho", "row_inline"};
    int wrong = 0;
    for (uint64_t seed = 0; seed < tv_test_rounds(300); seed++) {
        tv_random r = {seed};
        int lanes = 32 << pick(&r, 0, 1), a = pick(&r, 1, 4), b = pick(&r, 1, 6);
        int max_width = 1 << pick(&r, 0, 1), waves = pick(&r, 1, 8), active = waves;
        while (a * b % active)
            active /= 2;
        const tv_simulation *s =
            simulated("coop_load(%d, %d, matrix_layout=%s, vector_width=1, max_vector_width=%d, "
                      "wave_size=%d, wave_count=%d)",
                      a * lanes, b * max_width, TV_RANDOM_OF(&r, layouts), max_width, lanes, waves);
        int run = a * b / active;
        wrong += !is_exact(&s->src);
        cr_assert_eq(is_exact(&s->src), run % b == 0 || b % run == 0, "%s", s->plan->spec->text);
        for (int wave = 0; wave < waves; wave++)
            cr_assert_eq(tv_equal(accesses_of(&s->plan->src, (int64_t)wave * lanes), "[]"),
                         wave >= active);
    }
    cr_assert_gt(wrong, 0);
}

Test(coop_load, places_lanes_by_the_matrix_and_data_layouts)
{
    static const char *const cases[][3] = {
        {"col_ortho", "row_major", "[100,101,104,105]"},
        {"col_ortho", "col_major", "[1,2,401,402]"},
        {"col_inline", "row_major", "[200,201,204,205]"},
        {"col_inline", "col_major", "[2,3,402,403]"},
        {"row_ortho", "col_major", "[100,101,104,105]"},
        {"row_inline", "row_major", "[2,3,402,403]"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_simulation *s =
            simulated("coop_load(32, 8, 16, %s, %s, 2, ldm=100)", cases[i][0], cases[i][1]);
        ASSERT_TEXT(accesses_of(&s->plan->src, 1), cases[i][2]);
        cr_assert_eq(is_exact(&s->src), i != 1 && i != 2);
    }
}

Test(coop_load, overruns_its_fragment_when_lanes_repeat)
{
    const tv_simulation *s = simulated("coop_load(24, 4, vector_width=1, wave_size=32)");
    ASSERT_TEXT(counts_of(&s->src), "0 32 0");
    ASSERT_HAS(messages_of(s->plan),
               "out-of-bounds: each lane loads 4 elements into a fragment of 3");
}

Test(coop_load, needs_no_alignment)
{
    const tv_simulation *s = simulated("coop_load(16, 16, vector_width=4, ldm=18)");
    cr_assert(is_exact(&s->src) && tv_are_legal(&s->src.vectors));
}

Test(fragment, clear_is_wrong_only_for_an_odd_number_of_bytes_or_an_alignment_of_one)
{
    for (int bytes = 1; bytes <= 12; bytes++) {
        for (int n = 1; n <= 9; n++) {
            int size = (bytes * n + 15) / 16 * 16, cleared = bytes * n % 2 ? 8 * n : bytes * n;
            ASSERT_TEXT(counts_of(&simulated("fragment(%d, %d)", bytes, n)->dst),
                        tv_format(tv_test_ctx(), "%d 0 %d",
                                  cleared < bytes * n ? bytes * n - cleared : 0,
                                  cleared > size ? cleared - size : 0));
        }
    }
    ASSERT_TEXT(counts_of(&simulated("fragment(1, 3, 1)")->dst), "0 0 0");
    ASSERT_TEXT(counts_of(&simulated("fragment(1, 3, 2)")->dst), "0 0 2");
    ASSERT_HAS(messages_of(simulated("fragment(4, 4, 128)")->plan), "sizeof 16, alignof 8");
}

Test(fragment_iterator, reproduces_the_bugs_of_its_release)
{
    static const char *const cases[][3] = {
        {"iterations_d=2, iterations_w=2, offset=3", "[3,4,5,6]", "0 0 0"},
        {"iterations_c=2, elements_per_access=2", "[0,1,1,2]", "1 1 0"},
        {"iterations_d=3", "[0,0,0]", "2 1 0"},
        {"elements=3, iterations_h=2, elements_per_access=2", "[0,1,2,3]", "0 0 1"},
        {"elements=3, offset=5", "[5]", "0 0 1"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_simulation *s = simulated("fragment_iterator(%s)", cases[i][0]);
        ASSERT_TEXT(accesses_of(&s->plan->src, 0), cases[i][1]);
        ASSERT_TEXT(counts_of(&s->src), cases[i][2]);
    }
}
