/* Whole expressions: results, and the wording of errors and explanations. */
#include "algebra/notation/scope.h"
#include "tests/support/support.h"

/* The result's text, or the error's. */
static const char *evaluate(tv_ctx *cx, const char *expression)
{
    tv_ctx_reset(cx);
    const tv_value *value = tv_evaluate_text(cx, &tv_algebra_scope, "test", expression);
    return value ? tv_value_text(cx, value) : tv_error(cx);
}

/* `status` is "ok", "refused" or "unsound", and `cute` is what CuTe returns. */
static void check(tv_ctx *cx, const char *expression, const char *status, const char *cute)
{
    static const char *const names[] = {"ok", "refused", "unsound", "past a limit"};
    tv_ctx_set_as_cute(cx, false);
    const char *text = evaluate(cx, expression), *got = names[cx->status];
    bool right = tv_equal(got, status) && (cx->status != TV_OK || tv_equal(text, cute));
    if (right && cx->status == TV_UNSOUND) {
        const char *returned = strstr(text, "CuTe returns ");
        right = returned && tv_equal(returned + strlen("CuTe returns "), cute);
        tv_ctx_set_as_cute(cx, true);
        text = evaluate(cx, expression);
        right &= tv_failed(cx) ? strstr(text, "no index is valid") != NULL
                               : tv_equal(text, cute) && cx->warning_count == 1;
    }
    if (!right)
        cr_expect_fail("%s is %s %s, but here %s: %s", expression, status, cute, got, text);
}

Test(expressions, match_the_recorded_results_of_cute)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("algebra.tsv"));
    tv_ctx *cx = tv_ctx_new();
    cr_assert(rows.count > 0);
    for (size_t i = 0; i < rows.count; i++)
        check(cx, rows.at[i].at[0], rows.at[i].at[1], rows.at[i].count > 2 ? rows.at[i].at[2] : "");
    tv_ctx_free(cx);
}

Test(expressions, keep_the_details_of_cute)
{
    static const char *const rows[][3] = {
        {"composition((6,2):(8,2),(4,3):(3,1))", "ok", "((2,2),3):((24,2),8)"},
        {"composition((3,1):(2,11),6:1)", "ok", "(3,2):(2,11)"},
        {"composition((4,6,5):(1,4,24),<2:2>)", "ok", "(2):(2)"},
        {"logical_divide((4,6,5):(1,4,24),<2:2>)", "ok", "((2,2),6,5):((2,1),4,24)"},
        {"zipped_divide((4,6,5):(1,4,24),(2,3))", "ok", "((2,3),(2,2,5)):((1,4),(2,12,24))"},
        {"tiled_divide((4,6,5):(1,4,24),(2,3))", "ok", "((2,3),2,2,5):((1,4),2,12,24)"},
        {"flat_product((2,3):(1,1),(4,5))", "ok", "(2,3,4,5):(1,1,2,3)"},
        {"raked_product((2,3):(1,2),(4,5):(1,4))", "ok", "((4,2),(5,3)):((6,1),(24,2))"},
        {"tile_to_shape((2,3):(1,2),(4,9),(1,0))", "ok", "((2,2),(3,3)):((1,18),(2,6))"},
        {"right_inverse((3,5,2):(2,2,1))", "ok", "(2,5):(15,3)"},
        {"right_inverse(Sw<3,3,3> o 0 o (8,64):(64,1))", "ok", "Sw<3,0,-6> o 0 o (64,8):(8,1)"},
        {"right_inverse(Sw<3,3,3> o 0 o (8,64,1180591620717411303424):(64,1,512))", "ok",
         "Sw<3,0,-6> o 0 o (64,8,1180591620717411303424):(8,1,512)"},
        {"composition(1099511627776:2,Sw<3,4,3> o 0 o (1048576,1048576):(1048576,1))", "ok",
         "Sw<3,5,3> o 0 o (1048576,1048576):(2097152,2)"},
        {"composition((4,3,1099511627776):(1,5,14),(2,2,2):(1,3,8))", "unsound",
         "(2,2,2):(1,3,10)"},
        {"complement((2,2):(1,6),24)", "ok", "(3,2):(2,12)"},
        {"group(1,3,(2,3,4):(1,2,6))", "ok", "(2,(3,4)):(1,(2,6))"},
        {"shape_div((4,5,6),40)", "ok", "(1,1,3)"},
        {"idx2crd(29,((2,3),4))", "ok", "((1,2),4)"},
        {"product_each(((2,3),4))", "ok", "(6,4)"},
        {"composition((6,2):(1,7),(3,2):(2,3))", "unsound", "(3,2):(2,3)"},
        {"tile_to_shape((2,2):(1,2),(4,4),(0,0))", "unsound", "((2,2),(2,2)):((1,4),(2,4))"},
        {"complement(3:-1,9)", "unsound", "(-1,-1):(1,-3)"},
        {"max_common_vector(4:1,8:1)", "unsound", "8"},
        {"max_common_vector(8:1,4:1)", "ok", "4"},
        {"max_common_vector(Sw<1,2,1> o 10 o 4:1,4:1)", "unsound", "4"},
        {"max_common_vector(Sw<1,2,1> o 8 o 4:1,4:1)", "ok", "4"},
        {"idx2crd(7,(4,2),(1,6))", "unsound", "(3,1)"},
    };
    tv_ctx *cx = tv_ctx_new();
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        check(cx, rows[i][0], rows[i][1], rows[i][2]);
    tv_ctx_free(cx);
}

Test(expressions, take_basis_strides)
{
    static const char *const rows[][3] = {
        {"((4,8):(1@0,4@0))(3,2)", "ok", "(11)"},
        {"(64:1@0)(63)", "ok", "63@0"},
        {"make_identity_layout(((2,3),4))(1)", "ok", "((1,0),0)"},
        {"make_identity_layout(8)", "ok", "8:1"},
        {"((8,2):(_1/_4@0,_-2@1@1))(5,1)", "ok", "(5/4,(0,-2))"},
        {"logical_divide(16:1/4@0,8)", "ok", "(8,2):(1/4@0,2@0)"},
        {"coalesce((4,8):(1/4@0,1@0))", "ok", "32:1/4@0"},
        {"composition((6,4):(1/2@0,1/3@0),4:4)", "unsound", "(2,2):(2@0,1/3@0)"},
        {"composition(make_identity_layout((8,4)),(8,4):(0,8))", "ok", "(8,4):(0,1@1)"},
        {"1@0 + 2@1@1 + 3@0", "ok", "(4,(0,2))"},
        {"4:R<1,2>", "refused"},
        {"composition(8:1,2:1@1)", "refused"},
        {"2 * E<0,1>{} == 2@1@0", "ok", "true"},
        {"((2,2):(1@0,1))(3)", "refused"},
        {"Sw<1,0,1> o 4:1@0", "refused"},
        {"upcast(2,4:1@0)", "refused"},
        {"make_layout_like(4:1@0)", "refused"},
        /* These are the DSL's results. */
        {"complement((4,2):(2@0,3@1),(16,12))", "ok", "((2,2),(3,2)):((1@0,8@0),(1@1,6@1))"},
        {"complement((4,2,2):(1@0@0,1@1@0,1@1),64)", "ok", "((16,1),1):((4@0@0,2@1@0),2@1)"},
        {"right_inverse((4,2,3):(2@0,1@0,1@2))", "ok", "((2,4),1,3):((4,1),0,8)"},
        {"left_inverse((4,2):(1@1,8@1))", "ok", "(1,(8,2)):(0,(1,4))"},
        {"raked_product((4,2):(1@0,1@1),(3,2):(1,3))", "ok",
         "((3,4),(2,2)):((4@0,1@0),(12@0,1@1))"},
        {"logical_product((4,2):(1@1,1@0),(2,3):(1@0,1@1))", "ok",
         "((4,2),(2,3)):((1@1,1@0),(2@0,4@1))"},
        {"logical_divide((8,8):(1,8),(4,2):(1@1,2@0))", "ok",
         "((4,2),((2,2),2)):((8,2),((1,4),32))"},
    };
    tv_ctx *cx = tv_ctx_new();
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        check(cx, rows[i][0], rows[i][1], rows[i][2]);
    tv_ctx_free(cx);
}

/* Each row is an expression, its result, and a part of its one warning if it has any. */
static void check_warnings(const char *const (*rows)[3], size_t count)
{
    tv_ctx *cx = tv_ctx_new();
    for (size_t i = 0; i < count; i++) {
        ASSERT_TEXT(evaluate(cx, rows[i][0]), rows[i][1]);
        cr_assert_eq(cx->warning_count, rows[i][2] != NULL, "%s", rows[i][0]);
        if (rows[i][2])
            ASSERT_HAS(tv_warning(cx, 0), rows[i][2]);
    }
    tv_ctx_free(cx);
}

Test(expressions, warn_where_run_time_values_weaken_the_answer_of_cute)
{
    static const char *const rows[][3] = {
        {"right_inverse((_4,_8):(_1,4))", "32:1",
         "in (_4,_8):(_1,4) are run-time values: CuTe returns 4:1"},
        {"max_common_vector((_4,_8):(_1,4),(_4,_8):(_1,_4))", "32", "CuTe returns 4"},
        {"upcast(2,(_8,_4):(1,_8))", "(4,4):(1,4)", "CuTe returns (8,4):(0,4)"},
        {"coalesce((_4,8):(_1,_4))", "32:1", "CuTe returns (4,8):(1,4)"},
        {"left_inverse((_4,_8):(_1,4))", "32:1", "must all be static"},
        {"composition((4,_8):(_1,_4),6:1)", "6:1", "the result has 4 of the 6 indices"},
        {"right_inverse((_4,_8):(_1,5))", "4:1"},
        {"right_inverse((4,8):(1,4))", "32:1"},
        {"right_inverse((_4,size((2,4))):(_1,_4))", "32:1"},
        {"tile_to_shape((_8,_4):(_4,_1),(20,_8))", "((8,3),(4,2)):((4,32),(1,96))"},
        {"zipped_divide((100,60):(60,_1),(128,64))", "((128,64),(1,1)):((60,1),(7680,64))"},
        {"make_layout_like((_8,_4,_2):(_1,8,_64))", "(8,4,2):(1,16,8)"},
    };
    check_warnings(rows, TV_COUNT(rows));
}

/* The results are those of the CuTe DSL, but for the inverse, which only C++ has. */
Test(expressions, carry_unknowns_and_say_what_is_assumed_of_them)
{
    static const char *const rows[][3] = {
        {"zipped_divide((?{div=128},?):(?{div=8},1),(128,64))",
         "((128,64),(?,?)):((?{div=8},1),(?{div=1024},64))"},
        {"logical_divide((8,?{div=4}):(1,8),16)", "(16,?):(1,16)"},
        {"coalesce((8,?):(1,8))", "(8,?):(1,8)"},
        {"composition((4,8):(1,?{div=8}),8:1)", "(4,2):(1,?{div=8})"},
        {"composition((?{div=16},?):(1,?{div=8}),8:1)", "(?{div=8},?):(1,?{div=8})"},
        {"composition((?{div=16},?):(1,?{div=8}),32:1)", "(?{div=16},?):(1,?{div=8})",
         "assumes that the steps of 32:1 divide"},
        {"complement(4:?{div=2},64)", "(?{div=2},?):(1,?{div=8})"},
        {"tile_to_shape((8,4):(4,1),(?{div=16},?))", "((8,?),(4,?)):((4,32),(1,?{div=32}))"},
        {"upcast(2,(?,8):(1,?{div=4}))", "(?,8):(1,?)"},
        {"upcast(2,(?,8):(1,?))", "(?,8):(1,?)",
         "assumes that in mode 1, the stride ? is a multiple of 2"},
        {"make_layout_like((?{div=4},8,?{div=2}):(?,1,8))",
         "(?{div=4},8,?{div=2}):(?{div=16},1,8)"},
        {"idx2crd(?{div=64},(16,8))", "(0,?{div=4})"},
        {"((4,8):(2,16))(?{div=2})", "?{div=4}"},
        {"right_inverse((8,?):(1,8))", "(8,?):(1,8)"},
    };
    check_warnings(rows, TV_COUNT(rows));
    tv_ctx *cx = tv_test_ctx();
    tv_evaluate_text(cx, &tv_algebra_scope, "test", "composition((6,2):(1,?),(3,2):(2,3))");
    ASSERT_HAS(tv_error(cx),
               "unsound: at index 5 the result is not A(B(5)) = A(7) for most values");
}

Test(expressions, fail_with_the_mode_and_the_condition_or_a_witness)
{
    static const char *const rows[][2] = {
        {"composition((4,2):(1,10),(2,2):(1,6))", "mode 1 of (2,2):(1,6) fails the stride divis"},
        {"composition((2,(4,3)):(1,(2,10)),<_,6:1>)", "in mode 1, 6:1 fails the shape divis"},
        {"complement((3,2):(1,2),12)", "injectivity condition of a complement: its mode 2:2"},
        {"upcast(4,(2,(2,2)):(1,(4,6)))", "in mode 1.1, 2:6 fails the divisibility condition"},
        {"tile_to_shape((2,3):(1,2),(4,8))", "in mode 1, the block's size 3 does not divide"},
        {"composition((5,2):(1,9),6:2)", "unsound: at index 3 the result gives 9"},
        {"logical_product(2:3,(2,2):(1,2))", "in its step composition(A, B), at index 3"},
        {"logical_divide(8:1,(2,2):(1,5))", "holds index 4"},
        {"composition((1099511627776,2):(1,3),(1099511627776,1099511627776):(1,1))", "unsound"},
    };
    tv_ctx *cx = tv_ctx_new();
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_HAS(evaluate(cx, rows[i][0]), rows[i][1]);
    tv_ctx_free(cx);
}

Test(expressions, explain_their_steps)
{
    tv_ctx *cx = tv_test_ctx();
    tv_text steps = {.cx = cx};
    cx->explanation = &steps;
    tv_evaluate_text(cx, &tv_algebra_scope, "test", "logical_divide((6,2):(1,7),3)");
    ASSERT_TEXT(tv_string(&steps),
                "divide (6,2):(1,7) by 3:1\n"
                "complement 3:1, which filters to 3:1\n"
                "  1:1 fills the gap below 3:1\n"
                "  4:3 repeats the whole, up to 12\n"
                "  coalesced: 4:3\n"
                "compose (6,2):(1,7) with (3,4):(1,3)\n"
                "  the left side coalesces to (6,2):(1,7), with its last mode unbounded\n"
                "  3:1 steps through it as 3:1\n"
                "  4:3 steps through it as (2,2):(3,7)\n"
                "  together: (3,(2,2)):(1,(3,7))\n");
}
