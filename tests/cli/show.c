#include "cli/views/figure.h"
#include "cli/views/formats.h"
#include "cli/views/picture.h"
#include "sim/plans/simulate.h"
#include "tests/support/support.h"
#include "verify/discover.h"

#define WRONG_MOVM "copy_trait((32,32):(32,1), (32,32):(32,1), instruction=\"movmatrix.trans\")"
#define FLOAT4(threads) \
    "make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, float>, " threads ", (1,4):(0,1))"

static const tv_library *library(void)
{
    return tv_library_open(tv_test_ctx(), &(tv_library_options){0});
}

static const tv_value *value_of(const tv_library *names, const char *text)
{
    tv_reset_steps(tv_test_ctx());
    const tv_value *value = tv_evaluate_text(tv_test_ctx(), names->scope, "test", text);
    ASSERT_OK(tv_test_ctx());
    return value;
}

static tv_picture *picture_in(const tv_library *names, const char *text)
{
    tv_picture *picture = tv_picture_of(tv_test_ctx(), value_of(names, text), text, 0, NULL);
    ASSERT_OK(tv_test_ctx());
    return picture;
}

static tv_picture *picture_of(const char *text)
{
    return picture_in(library(), text);
}

static const char *text_of(const tv_picture *picture, tv_view view)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_put_text_picture(&out, picture, &view);
    ASSERT_OK(out.cx);
    return tv_string(&out);
}

static int64_t marked(const tv_grid *grid, tv_grid_mark mark)
{
    int64_t count = 0;
    for (int64_t element = 0; element < grid->rows * grid->columns; element++)
        count += grid->element_mark[element] == mark;
    return count;
}

static void expect_no_fault(const tv_picture *picture)
{
    ASSERT_OK(tv_test_ctx());
    for (size_t g = 0; g < picture->grids.count; g++)
        for (tv_grid_mark mark = TV_CONFLICT; mark < TV_GRID_MARKS; mark++)
            cr_assert_eq(marked(picture->grids.at[g], mark), 0, "%s", picture->title);
}

Test(show, prints_a_layout_as_cute_does)
{
    ASSERT_TEXT(TVCHECK("show", "(2,(2,2)):(4,(2,9))").out, "(2,(2,2)):(4,(2,9))\n"
                                                            "       0    1    2    3 \n"
                                                            "    +----+----+----+----+\n"
                                                            " 0  |  0 |  2 |  9 | 11 |\n"
                                                            "    +----+----+----+----+\n"
                                                            " 1  |  4 |  6 | 13 | 15 |\n"
                                                            "    +----+----+----+----+\n");
    ASSERT_HAS(TVCHECK("show", "Sw<2,0,2>").out, " 1  |  5 |  4 |  7 |  6 |");
    ASSERT_HAS(TVCHECK("show", "(2,3):(1,2)", "--tile", "3x2").out, "0 T0V0 T1V1\n1 T1V0 T0V2\n");
}

Test(show, draws_a_corner_of_any_layout)
{
    const char *huge = "(1<<40,1<<40):(1<<40,1)";
    ASSERT_HAS(TVCHECK("show", huge).out, "rows 0-63 of 1099511627776");
    ASSERT_HAS(TVCHECK("show", huge, "--element", "1099511627775,3").out,
               "is at offset 1208925819613529663078403");
    ASSERT_HAS(TVCHECK("show", huge, "--format", "csv").err, "too many to list");
    ASSERT_HAS(TVCHECK("show", huge, "--format", "csv", "--rows", "1-1", "--cols", "1").out,
               "layout,1,0,,,,,,1099511627776,,,\n");
}

/* From the PTX ISA: lane 4r + c has elements 2c and 2c + 1 of row r of each matrix. */
Test(show, puts_ldmatrix_on_its_matrices_however_bits_are_numbered)
{
    const char *renumbered = "copy_trait((32,128):(1,32), ((4,8),(32,4)):((1024,1),(32,8)), "
                             "instruction=\"ldmatrix.x4\")";
    const char *const traits[] = {"SM75_U32x4_LDSM_N", "SM75_U16x8_LDSM_T", renumbered};
    for (size_t i = 0; i < TV_COUNT(traits); i++) {
        const tv_picture *picture = picture_of(traits[i]);
        const tv_grid *src = picture->grids.at[0], *dst = picture->grids.at[1];
        cr_assert(picture->grids.count == 2 && dst->rows == 32 && dst->columns == 8, "%zu", i);
        for (int slot = 0; slot < 32 * 8; slot++) {
            int lane = slot / 8, matrix = slot % 8 / 2, r = lane / 4, c = lane % 4 * 2 + slot % 2;
            cr_assert_eq(src->element[slot], slot);
            cr_assert_eq(dst->element[slot], 64 * matrix + (i == 1 ? 8 * c + r : 8 * r + c));
        }
    }
}

Test(show, counts_in_the_elements_asked_for)
{
    ASSERT_HAS(TVCHECK("show", "SM75_U32x1_LDSM_N", "--type", "float").out, "8 x 4 elements of 32");
    expect_no_fault(picture_of("UniversalCopy<half_t, float>"));
    ASSERT_HAS(TVCHECK("show", "SM75_U32x1_LDSM_N", "--bits").out, "8 x 128 bits");
    ASSERT_HAS(TVCHECK("show", "Copy_Atom<SM75_U32x1_LDSM_N, int8_t>").out, "8 x 16 elements of 8");
    ASSERT_HAS(TVCHECK("show", "SM75_U16x2_LDSM_T", "--type", "float").err, "16-bit ones can be");
}

Test(show, marks_without_colour)
{
    tv_view wide = {.width = 200};
    ASSERT_HAS(text_of(picture_of("copy_trait((2,64):(64,1), (2,64):(32,1))"), wide),
               "0 T0V0  T0V1!\n");
    ASSERT_HAS(text_of(picture_of("copy_trait((2,64):(64,1), (2,64):(32,1))"), wide), "T1V1  ?\n");
    ASSERT_HAS(text_of(picture_of("copy_trait((2,32):(0,1), (2,32):(0,1))"), wide), "T0V0*");
    ASSERT_HAS(text_of(picture_of("SM90_U32x2_STSM_N"), wide), "Destination: T16-T31 are unused");
    wide.by_thread = true;
    ASSERT_HAS(text_of(picture_of("SM75_U32x1_LDSM_N"), wide), " T8 0,0~");
    ASSERT_LACKS(text_of(picture_of("SM75_U32x1_LDSM_N"), wide), "\033");
    wide.colour = true;
    ASSERT_HAS(text_of(picture_of("SM75_U32x1_LDSM_N"), wide), "\033[38;5;16;48;5;");
}

Test(show, draws_a_failure_beside_the_instruction)
{
    const tv_picture *picture = picture_of(WRONG_MOVM);
    cr_assert_eq(picture->grids.count, 3);
    for (int element = 0; element < 64; element++) {
        tv_grid_mark expected = element / 8 == element % 8 ? TV_UNMARKED : TV_DIFFERS;
        cr_assert_eq(picture->grids.at[1]->element_mark[element], expected);
        cr_assert_eq(picture->grids.at[2]->element_mark[element], expected);
        cr_assert_eq(picture->grids.at[2]->element[element], element % 8 * 8 + element / 8);
    }
    tv_strings lines = tv_test_split(text_of(picture, (tv_view){.width = 120}), '\n');
    size_t beside = 0;
    for (size_t i = 0; i < lines.count; i++)
        beside += strstr(lines.at[i], "Claimed") && strstr(lines.at[i], "Actual");
    cr_expect_eq(beside, 1);
}

Test(show, keeps_the_actual_grid_with_the_operand_that_it_refutes)
{
    static const struct {
        const char *operand;
        size_t grids;
    } cases[] = {{"src", 1}, {"DST", 2}, {"actual", 1}};
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_picture *picture = picture_of(WRONG_MOVM);
        cr_assert(tv_keep_operand(picture, cases[i].operand));
        cr_assert_eq(picture->grids.count, cases[i].grids, "%s", cases[i].operand);
        ASSERT_TEXT(picture->grids.at[cases[i].grids - 1]->name, i ? "actual" : "src");
    }
}

Test(show, draws_an_xe_block_as_it_lies_in_memory)
{
    const tv_grid *two = picture_of("XE_2D_U16x4x32_LD_N")->grids.at[0];
    cr_assert(two->rows == 4 && two->columns == 32);
    for (int slot = 0; slot < 16 * 8; slot++)
        cr_assert_eq(two->element[slot], slot % 4 * 32 + slot % 8 / 4 * 16 + slot / 8);
    ASSERT_HAS(TVCHECK("show", "XE_2D_TF32x1x8_LD_N").out, "T8-T15 are unused.");

    const tv_picture *wrong = picture_of("copy_trait((16,32):(32,1), (16,32):(0,1), "
                                         "instruction=\"xe.store.b16.2r16x1c\")");
    ASSERT_TEXT(wrong->grids.at[1]->title, "Actual source");
    cr_expect_eq(marked(wrong->grids.at[1], TV_DIFFERS), 30);
}

Test(show, marks_no_fault_in_the_conventions_of_cutlass)
{
    tv_ctx *cx = tv_test_ctx();
    tv_strings folder = {0};
    TV_PUSH(cx, &folder, tv_test_cutlass_path("cute/atom/copy_traits_sm100.hpp"));
    TV_PUSH(cx, &folder, tv_test_cutlass_path("cute/atom/mma_traits_sm70.hpp"));
    const tv_report *report = tv_discover(cx, library(), folder, NULL);
    cr_assert_gt(report->results.count, 150);
    for (size_t i = 0; i < report->results.count; i++) {
        const tv_trait *trait = tv_result_trait(report->results.at[i]);
        if (trait->kind == TV_COPY_TRAIT && tv_size(cx, trait->copy.src.layout).word > 1 << 17)
            continue; /* too slow to draw */
        tv_mark mark = tv_ctx_mark(cx);
        expect_no_fault(tv_picture_of_trait(cx, report->results.at[i], 0));
        tv_ctx_rewind(cx, mark);
    }
}

Test(show, draws_the_whole_catalog_within_any_width_and_with_no_fault)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_report *catalog = tv_discover(cx, library(), (tv_strings){0}, NULL);
    cr_assert_gt(catalog->results.count, 20);
    for (size_t i = 0; i < catalog->results.count; i++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_picture *picture = tv_picture_of_trait(cx, catalog->results.at[i], 0);
        expect_no_fault(picture);
        tv_view view = {.width = 40 + i * 37 % 120, .by_thread = i % 3 == 0};
        tv_strings lines = tv_test_split(text_of(picture, view), '\n');
        for (size_t j = 1; j < lines.count; j++)
            cr_assert_leq(strlen(lines.at[j]), view.width, "%s", lines.at[j]);
        tv_ctx_rewind(cx, mark);
    }
}

Test(show, crops_around_the_first_fault_and_says_how_to_see_more)
{
    const tv_picture *picture =
        picture_of("copy(" FLOAT4("(1,32):(0,1)") ", threads=25, "
                                                  "dst=smem((1,128):(128,1)))");
    const char *text = text_of(picture, (tv_view){.width = 60});
    ASSERT_HAS(text, "T24V3");
    ASSERT_HAS(text, "?");
    ASSERT_HAS(text, "of 128; --cols");
    ASSERT_HAS(text_of(picture, (tv_view){.width = 60, .columns = {8, 4}}),
               "Showing columns 8-11 of 128; --cols 12-15 shows more.");
}

Test(show, numbers_threads_as_thr_id_does)
{
    const char *mma = "mma_trait((8,8,1), (8,1):(1,0), (8,1):(1,0), (8,8):(1,8), (4,2):(1,16))";
    ASSERT_HAS(TVCHECK("show", mma, "--operand", "A").out, "3 T3V0\n4 T16V0\n");
}

/* In 16x256b, lane 4r + c has columns 2c and 2c + 1 of lanes r and r + 8 of tensor memory. */
Test(show, draws_the_actual_placement_in_tensor_memory)
{
    const tv_picture *picture =
        picture_of("copy_trait(src=(32,128):(128,1), dst=(32,4096):(0,1), ref=(32,4096):(0,1), "
                   "val_id=(256,16):(1,1<<21), instruction=\"tcgen05.st.16x256b.x1.b32\")");
    cr_assert_eq(picture->grids.count, 3);
    ASSERT_TEXT(picture->grids.at[2]->title, "Actual source");
    for (int slot = 0; slot < 32 * 4; slot++)
        cr_assert_eq(picture->grids.at[2]->element[slot],
                     slot / 4 * 2 + slot % 2 + slot % 4 / 2 * 64);
}

Test(show, names_the_threads_that_feed_an_element_of_c)
{
    const char *mma = "SM80_16x8x16_F32F16F16F32_TN";
    ASSERT_HAS(TVCHECK("show", mma, "--element", "9,2").out,
               "row 9 of A, in T4-T7, times column 2 of B, in T8-T11");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", mma, "--element", "9,12"), 0), "times");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", mma, "--element", "9,2", "--operand", "a"), 0), "times");
}

Test(show, says_that_it_folds_modes)
{
    ASSERT_HAS(TVCHECK("show", "(2,2,2):(1,2,4)").out, "Modes 1 to 2 are folded into the columns");
    ASSERT_LACKS(OUTPUT_OF(TVCHECK("show", "(2,(2,2)):(1,(2,4))"), 0), "folded");
}

Test(show, draws_b_in_line_with_c)
{
    const tv_picture *picture =
        picture_of("make_tiled_mma(mma_trait((1,1,1), (1,1):(0,0), (1,1):(0,0), (1,1):(0,0)), "
                   "(2,3,1):(1,2,0))");
    const tv_grid *b = picture->grids.at[1], *c = picture->grids.at[2];
    cr_assert(b->rows == 1 && b->columns == 3 && c->rows == 2 && c->columns == 3);
    for (int thread = 0; thread < 6; thread++) {
        cr_assert_eq(b->element[thread], thread / 2);
        cr_assert_eq(c->element[thread], thread % 2 * 3 + thread / 2);
    }
    cr_assert_eq(marked(b, TV_BROADCAST), 3);
}

static void expect_as_simulated(const tv_library *names, const char *text, int64_t *faults)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan *plan = tv_lower(cx, value_of(names, text)->object);
    if (!plan->src.present && !plan->dst.present)
        return;
    const tv_simulation *sim = tv_simulate(cx, plan);
    const tv_picture *picture = picture_in(names, text);
    for (size_t i = 0; i < picture->grids.count; i++) {
        const tv_grid *grid = picture->grids.at[i];
        const tv_simulated_side *side = grid->end == TV_SOURCE ? &sim->src : &sim->dst;
        int64_t out_of_bounds = 0, wavefronts = 0, holes = 0, repeats = 0;
        for (int32_t slot = 0; slot < tv_grid_slots(grid); slot++)
            out_of_bounds += grid->slot_mark[slot] == TV_OUT_OF_BOUNDS;
        for (size_t p = 0; p < grid->phases.count; p++)
            wavefronts += grid->phases.at[p].wavefronts;
        for (int64_t e = 0; e < grid->rows * grid->columns; e++) {
            int32_t second =
                grid->first_slot[e] == TV_NONE ? TV_NONE : grid->next_slot[grid->first_slot[e]];
            holes += grid->element_mark[e] == TV_HOLE;
            repeats += second != TV_NONE && !tv_is_idle(grid, second) &&
                       grid->element_mark[e] != TV_OUT_OF_BOUNDS;
        }
        cr_assert_eq(holes, side->coverage.missed, "%s", text);
        cr_assert_eq(repeats, side->coverage.duplicated, "%s", text);
        cr_assert_eq(out_of_bounds > 0, side->coverage.out_of_bounds > 0, "%s", text);
        cr_assert_eq(wavefronts, grid->space == TV_SHARED ? side->cost.actual : 0, "%s", text);
        *faults += holes + repeats + out_of_bounds > 0;
    }
}

Test(show, marks_what_the_simulator_counts)
{
    const tv_library *names = library();
    tv_ctx *cx = tv_test_ctx();
    int64_t faults = 0;
    for (int n = 1; n <= 12; n++) {
        expect_as_simulated(names, tv_format(cx, "tile_loader(%d, 16, threads=%d)", n, 8 << n % 4),
                            &faults);
        expect_as_simulated(
            names, tv_format(cx, "coop_load(%d, 8, wave_count=%d)", 16 * (n % 4 + 1), n % 3 + 1),
            &faults);
        expect_as_simulated(names, tv_format(cx, "fragment(element_bytes=%d, elements=3)", n),
                            &faults);
        expect_as_simulated(
            names,
            tv_format(
                cx,
                "copy(" FLOAT4("(8,4):(1,8)") ", threads=%d, "
                                              "src=gmem((%d,32):(32,1)), dst=smem((%d,32):(%d,1)))",
                32 - n % 2 * 5, n + 4, n + 4, 32 + 4 * n),
            &faults);
    }
    cr_expect_gt(faults, 10);
}

Test(show, marks_a_conflict_only_within_its_phase)
{
    const char *const strides[] = {"32", "36", "16"};
    const int wavefronts[] = {8, 1, 4};
    for (size_t i = 0; i < TV_COUNT(strides); i++) {
        const tv_grid *src =
            picture_of(tv_format(tv_test_ctx(),
                                 "copy(" FLOAT4("(8,4):(1,8)") ", "
                                                               "src=smem((8,16):(%s,1)))",
                                 strides[i]))
                ->grids.at[0];
        cr_assert_eq(src->phases.count, 4);
        for (int32_t slot = 0; slot < tv_grid_slots(src); slot++) {
            cr_assert_eq(src->phase[slot], slot / src->values / 8);
            cr_assert_eq(src->phases.at[src->phase[slot]].wavefronts, wavefronts[i]);
            cr_assert_eq(src->conflicts[slot], wavefronts[i] > 1);
        }
    }
    ASSERT_HAS(TVCHECK("show", "(2,2):(-2,64)", "--banks").out, " 1  | B31 | B31 |");
}

Test(show, draws_bare_addresses_on_the_banks)
{
    tv_text call = {.cx = tv_test_ctx()};
    for (int lane = 0; lane < 32; lane++)
        tv_printf(&call, "%s%d", lane ? "," : "wavefronts(\"ld.shared.b32\", (", 8 * lane);
    tv_put(&call, "))");
    const tv_grid *src = picture_of(tv_string(&call))->grids.at[0];
    cr_assert(src->rows == 2 && src->columns == 32 && src->phases.at[0].wavefronts == 2);
    cr_expect_eq(marked(src, TV_ABSENT), 32);
    for (int lane = 0; lane < 32; lane++)
        cr_assert(src->element[lane] == 2 * lane && src->conflicts[lane]);
}

Test(show, draws_what_each_value_receives_in_a_plan_with_a_wrong_trait)
{
    const tv_picture *picture = picture_of(
        "copy(make_tiled_copy(Copy_Atom<copy_trait(((8,4),128):((128,0),1), (32,32):(32,1), "
        "instruction=\"ldmatrix.x1.trans\"), half_t>, (8,4):(4,1), (1,2):(0,1)), "
        "src=smem((8,8):(8,1)))");
    cr_assert_eq(picture->grids.count, 3);
    cr_expect_eq(marked(picture->grids.at[2], TV_DIFFERS), 56);
    cr_expect_eq(picture->grids.at[2]->element[1], 8);
}

Test(show, draws_a_recorded_transfer)
{
    tv_test_run run = tv_test_shell("tvcheck show --replay tests/data/gpu/hopper.rec "
                                    "--from tests/data/gpu/ops.hpp LoadZippedMisdescribed");
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "on recorded evidence");
}

Test(show, marks_writes_to_the_same_address)
{
    const tv_picture *picture =
        picture_of("copy(" FLOAT4("(2,1):(1,2)") ", dst=smem((2,4):(0,1)))");
    cr_expect_eq(marked(picture->grids.at[1], TV_COLLISION), 8);
}

Test(show, keeps_a_conflicts_symbol_off_the_line_of_the_bank_labels)
{
    const tv_picture *picture =
        picture_of("copy(" FLOAT4("(8,4):(1,8)") ", dst=smem((8,16):(32,1)))");
    tv_figure figure = tv_figure_of(tv_test_ctx(), picture, &(tv_view){.banks = true}, 4096, 64);
    int symbols = 0, label_y = 0;
    for (size_t i = 0; i < figure.items.count; i++) {
        tv_figure_item item = figure.items.at[i];
        if (item.style == TV_LABEL)
            label_y = item.y;
        if (item.style == TV_SYMBOL) {
            cr_expect_geq(item.y - label_y, tv_figure_styles[TV_SYMBOL].size);
            symbols++;
        }
    }
    cr_expect_eq(symbols, 32);
}

Test(show, picks_the_format_by_the_ending)
{
    const char *const cases[][2] = {
        {"a.SVG", "<svg"},     {"a.html", "<!doctype"},     {"a.tex", "\\RequirePackage"},
        {"a.csv", "operand,"}, {"a.json", "{\"schema\":1"}, {"a", "4:1\n"}};
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *path = tv_test_scratch(cases[i][0]);
        ASSERT_EXIT(TVCHECK("show", "4:1", "-o", path), 0);
        cr_expect(tv_starts_with(tv_test_read(path), cases[i][1]), "%s", cases[i][0]);
    }
}

Test(show, rejects_bad_input_with_its_cause)
{
    const char *const cases[][2] = {
        {"", "one expression"},
        {"8", "expected a layout, a tensor"},
        {"README.md/x.hpp", "--from"},
        {"4:1 -o a.png", "no format ends in '.png'"},
        {"4:1 --thread 0", "has no threads"},
        {"4:1 --tile 2,2", "needs two modes"},
        {"4:1 --rows 3-2", "--rows takes"},
        {"4:1 --cols 4-", "there is no column 4"},
        {"4:1 --element 1", "two numbers"},
        {"4:1 --element 1,", "two numbers"},
        {"4:1 --element 1,0", "no element (1,0)"},
        {"4:1 --type 0", "--type takes"},
        {"'(2,2):(1,2)' --tile 4000000000,4000000000", "too many to draw"},
        {"'(1<<20,1<<20)':'(1,1)' --tile 2,2", "too many values"},
        {"SM75_U32x1_LDSM_N --thread 32", "the last is 31"},
        {"SM75_U32x1_LDSM_N --operand c", "only src, dst"},
        {"SM75_U32x1_MOVM_T --banks", "needs addresses"},
        {"'" FLOAT4("(8,4):(1,8)") "' --bits", "elements of its own"},
        {"'fragment(1,3)' --gpu", "one trait"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = tv_test_shell("tvcheck show %s", cases[i][0]);
        ASSERT_HAS(run.err, cases[i][1]);
        ASSERT_EXIT(run, 2);
        ASSERT_TEXT(run.out, "");
    }
}
