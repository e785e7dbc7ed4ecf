/* Defaults, compile errors, bad values and sweeps. */
#include "tests/schemes/plans.h"

Test(parameters, defaults_are_those_of_the_manual)
{
    static const char *const cases[][2] = {
        {"tile_loader(8, 32, 16)", "tile_loader(8, 32, 16, 8, 16, 8, 32, 32, 0, 0, 1)"},
        {"tile_loader(8, 32, 16, element_bits=float, row_offset=3, col_offset=4, tiles=2)",
         "tile_loader(8, 32, 16, 4, 32, 19, 36, 36, 3, 4, 2)"},
        {"coop_load(16, 16)", "coop_load(16, 16, 16, col_ortho, row_major, 4, 4, 64, 1, 16)"},
        {"coop_load(16, 32, data_layout=col_major)",
         "coop_load(16, 32, 16, col_ortho, col_major, 1, 8, 64, 1, 16)"},
        {"coop_load(64, 8, matrix_layout=row_inline, vector_width=2)",
         "coop_load(64, 8, 16, row_inline, row_major, 2, 2, 64, 1, 64)"},
        {"coop_load(64, 3)", "coop_load(64, 3, vector_width=1)"},
        {"coop_load(4, 64, matrix_layout=col_inline, wave_size=32)",
         "coop_load(4, 64, 16, col_inline, col_major, 4, 4, 32)"},
        {"fragment(1, 3)", "fragment(1, 3, 16)"},
        {"fragment_iterator(iterations_w=3)", "fragment_iterator(4, 3, 1, 1, 3, 1, 1, 0)"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_simulation *a = simulated("%s", cases[i][0]), *b = simulated("%s", cases[i][1]);
        ASSERT_TEXT(messages_of(a->plan), messages_of(b->plan));
        ASSERT_TEXT(counts_of(&a->src), counts_of(&b->src));
        if (a->plan->src.present)
            ASSERT_TEXT(accesses_of(&a->plan->src, 0), accesses_of(&b->plan->src, 0));
    }
}

Test(parameters, a_compile_error_names_its_condition)
{
    static const char *const cases[][2] = {
        {"tile_loader(8, 10, 8, 4)", "(access_width): a tile row of 10 elements"},
        {"tile_loader(8, 24, 32, 4)", "(threads): of 32 threads and 6 accesses"},
        {"tile_loader(65, 4, 1, 4)", "(predicates): a thread would need 65"},
        {"tile_loader(4, 12, 4, 3)", "(access_size): no load exists for an access of 48 bits"},
        {"coop_load(96, 16)", "(block_dim)"},
        {"coop_load(16, 8, vector_width=4)", "(block_k): block_k 8 is not a multiple of 16"},
        {"coop_load(64, 16, vector_width=4, max_vector_width=2)", "(vector_width)"},
        {"coop_load(48, 3, vector_width=1)", "(io_size)"},
        {"fragment(4, 4, 2)", "(alignment_small)"},
        {"fragment(2, 4, 6)", "(alignment_pow2)"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_plan *plan = simulated("%s", cases[i][0])->plan;
        ASSERT_HAS(messages_of(plan), cases[i][1]);
        cr_assert(!plan->src.present && !plan->dst.present);
    }
}

Test(parameters, values_out_of_range_are_errors)
{
    static const char *const cases[][2] = {
        {"tile_loader(-8, 32, 128)", "'tile_rows' must be from 1 to 65536, but is -8"},
        {"tile_loader(8, 32, 2**70)", "'threads' must be from 1 to 65536"},
        {"tile_loader(8, 32, 0..4)", "'threads' must be from 1 to 65536, but is 0"},
        {"tile_loader(8, 32, 32, element_bits=256)", "'element_bits' must be from 1 to 128"},
        {"tile_loader(8, 32, thread=32)", "its keywords: tile_rows, tile_cols, threads, "},
        {"tile_loader(8, 32, [])", "the list is empty"},
        {"tile_loader(1..1000, 1..1000, 1)", "1000000 configurations, past the limit"},
        {"tile_loader(65536, 256, 65536, tiles=65536)", "past the limit"},
        {"coop_load(16, 16, wave_size=48)", "must be 32 or 64"},
        {"coop_load(16, 16, matrix_layout=col)", "col_ortho, col_inline, row_ortho or row_inline"},
        {"coop_load(65536, 4096)", "past the limit"},
        {"coop_load(64, 16, ldm=2**26)", "offsets have 32 bits"},
        {"fragment(1024, 65536)", "limit"},
        {"fragment_iterator(4, 4, 65536, 65536, 65536, 65536)", "number of elements visited"},
        {"range(4, 4)", "the range is empty"},
        {"range(0, 4, 0)", "'step' must be from 1"},
        {"powers_of_two(5, 7)", "no power of two"},
    };
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_lower(cx, tv_object_if(tv_test_value(cases[i][0]), &tv_plan_spec_class));
        cr_assert(tv_failed(cx), "%s", cases[i][0]);
        ASSERT_HAS(tv_take_error(cx).message, cases[i][1]);
    }
}

Test(sweep, gives_every_combination_with_the_last_parameter_fastest)
{
    ASSERT_TEXT(tv_value_text(tv_test_ctx(), tv_test_value("fragment(elements=[1..2, 7], "
                                                           "element_bytes=powers_of_two(1, 3))")),
                "[fragment(element_bytes=1, elements=1),fragment(element_bytes=1, elements=2),"
                "fragment(element_bytes=1, elements=7),fragment(element_bytes=2, elements=1),"
                "fragment(element_bytes=2, elements=2),fragment(element_bytes=2, elements=7)]");
}

Test(sweep, goes_on_past_a_compile_error_and_each_text_gives_its_plan_back)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_value *all =
        tv_test_value("coop_load([96, 64], 8, [half_t, 32], [col_ortho, 'row_inline'])");
    cr_assert(all && all->list.count == 8);
    for (size_t i = 0; i < all->list.count; i++) {
        const tv_plan *plan = tv_lower(cx, tv_object_if(all->list.at[i], &tv_plan_spec_class));
        cr_assert_eq(plan->src.present, i >= 4);
        ASSERT_TEXT(messages_of(simulated("%s", plan->spec->text)->plan), messages_of(plan));
    }
}
