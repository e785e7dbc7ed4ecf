/* Every way to write a value, and what is said about text that is none. */
#include "algebra/notation/scope.h"
#include "base/source.h"
#include "tests/support/support.h"

/* The value, or "error: ..." with the text under the caret in brackets. */
static const char *evaluate(const char *text)
{
    tv_ctx *cx = tv_test_ctx();
    tv_keep_warnings(cx, 0);
    const tv_value *value = tv_evaluate_text(cx, &tv_algebra_scope, "test", text);
    tv_diagnostic error = tv_take_error(cx);
    return value ? tv_value_text(cx, value)
                 : tv_format(cx, "error: [%s] %s", tv_span_text(cx, error.at), error.message);
}

Test(spellings, of_the_recorded_table)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("spellings.tsv"));
    for (size_t i = 0; i < rows.count; i++) {
        tv_text text = {.cx = tv_test_ctx()};
        for (const char *p = rows.at[i].at[1]; *p; p += 1 + tv_starts_with(p, "\\n"))
            tv_put_bytes(&text, tv_starts_with(p, "\\n") ? "\n" : p, 1);
        if (tv_equal(rows.at[i].at[2], "error"))
            ASSERT_HAS(evaluate(tv_string(&text)), "error: ");
        else
            ASSERT_TEXT(evaluate(tv_string(&text)), rows.at[i].at[2]);
    }
}

Test(spellings, of_one_layout)
{
    static const char *const texts[] = {
        "(4,8):(8,1)",
        "( 4 , 8 ) : ( 8 , 1 ) ;",
        "((4,8):(8,1))",
        "(_4,_8):(_8,_1)",
        "(4,\u00A08):(8,\u00A01)",
        "(4,8):(8,1)  // row-major",
        "(4,8):(8,1)  # row-major",
        "(4, /* rows */ 8):(8,1)",
        "(4,\n 8):(8,\n 1)",
        "(0x4,0b1000):(2**3,1u)",
        "\u201C(4,8):(8,1)\u201D",
        "!cute.layout<\"(4,8):(8,1)\">",
        "using SrcLayout = Layout<Shape <_4,_8>,\n                       Stride<_8,_1>>;",
        "typedef hute::Layout<hute::Shape<hute::_4, hute::_8>, Stride<Int<(8)>, Int<8/8>>> A;",
        "constexpr auto a = ::cute::make_layout(make_shape(Int<4>{}, _8{}), GenRowMajor{});",
        "const cute::Layout<cute::tuple<cute::C<4>, cute::C<8> >, tuple<C<8>, C<1> > >",
        "Layout<Shape<_4,_8>,Stride<cute::constant<int, 8>, std::integral_constant<int, 1>>>",
        "cute.make_layout((4, 8), stride=(8, 1))",
        "const Layout<Shape<_4,_8>,Stride<_8,_1>> layout{};",
        "Layout<Shape<_4,_8>,Stride<_8,_1>> const&",
        "const Layout<Shape<_4,_8>,Stride<_8,_1> >&",
        "    Layout<Shape<_4,_8>,Stride<_8,_1>>,",
        "  mA : gmem_ptr[16b](0x7f00) o (4,8):(8,_1)",
        "tA: (_4,_8):(_8,_1)",
        ">>> Layout((4, 8), (8, 1))",
        "make_layout(4:8, 8:1)",
        "cute.select((8,4):(1,8), mode=[1,0])",
        "gmem_ptr[16b](0x7f42efc00000) o (_4,_8):(_8,_1):",
        "print(\"L: \"); print((4,8):(8,1)); print(\"\\n\");",
        "conditional_t<sizeof_bits_v<half_t> < 32, (4,8):(8,1), void>",
        "(4,8):(8,1)\n      0   1 \n    +---+---+\n 0  | 0 | 1 |\n    +---+---+",
    };
    for (size_t i = 0; i < TV_COUNT(texts); i++)
        ASSERT_TEXT(evaluate(texts[i]), "(4,8):(8,1)");
}

Test(spellings, of_different_values_are_told_apart)
{
    static const char *const rows[][2] = {
        {"(8)", "(8)"},
        {"(8,)", "(8)"},
        {"(8)*2", "16"},
        {"Int<(8)>", "8"},
        {"Layout<Shape<_8>>", "(8):(1)"},
        {"_4:_-2", "4:-2"},
        {"_4:_m2", "4:-2"},
        {"2**64 - 1", "18446744073709551615"},
        {"-7 / 2", "-3"},
        {"((4,8):(8,1))(1,2)", "10"},
        {"((4,8):(8,1))(_,2)", "(4):(8)"},
        {"(8:1) == ((8):(1))", "false"},
        {"(2,(3,4)) == (2,(3,4))", "true"},
        {"(2,(3,4)) == (2,3,4)", "false"},
        {"<2:1,_> == <2:2,_>", "false"},
        {"Sw<3,3,3> == Sw<3,4,3>", "false"},
        {"[1,half_t] == [1,half_t]", "true"},
        {"Sw<3,4,3> o smem_ptr[16b](0x7f00) o (_8,_64):(_64,_1)", "Sw<3,3,3> o 0 o (8,64):(64,1)"},
        {"GMMA::Layout_MN_SW128_Atom<float>", "Sw<3,2,3> o 0 o (32,8):(1,32)"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_TEXT(evaluate(rows[i][0]), rows[i][1]);
}

Test(spellings, modes_of_tuples_and_of_swizzled_layouts)
{
    static const char *const rows[][2] = {
        {"select<1,0>((0,-1))", "(-1,0)"},
        {"flatten(((0,_),3))", "(0,_,3)"},
        {"group<1,3>((0,1,2,3))", "(0,(1,2),3)"},
        {"size<1,0>((2,(3,4)))", "3"},
        {"size(\"(4,8):(?,1)\")", "32"},
        {"select<1,0>(\"(4,8):(?,1)\")", "(8,4):(1,?)"},
        {"append((4,8), 2)", "(4,8,2)"},
        {"append<3>(4:1)", "(4,1,1):(1,0,0)"},
        {"append<1>(4:1)", "4:1"},
        {"replace<0>(4, 2)", "2"},
        {"take<0,1>(Sw<1,0,1> o (4,2):(1,4))", "Sw<1,0,1> o 0 o (4):(1)"},
        {"take<2,1>((4,8))",
         "error: [take<2,1>((4,8))] the range of modes ends at 1, before it begins at 2"},
        {"size()", "error: [size()] size(...indices, whole) needs an argument"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_TEXT(evaluate(rows[i][0]), rows[i][1]);
}

Test(spellings, errors_name_the_place_and_the_cause)
{
    static const char *const rows[][2] = {
        {"(4,8):(8,1", "[] expected ',' or ')', but the text ends"},
        {"(4,8):(8,1))", "[)] expected an operator or the end"},
        {"(4,8):(8,1,2)", "[(4,8):(8,1,2)] "},
        {"(4,8):(1@0,1@-1)", "[-1] the mode of a basis cannot be negative"},
        {"(4@0,8):(1,4)", "a shape holds integers, not 4@0"},
        {"transform((4,8), f)", "transform is not supported, because it takes a C++ function"},
        {"compositon(8:1, 4:2)", "[compositon] unknown name 'compositon'; did you mean 'composi"},
        {"coalesce(layuot)", "[layuot] unknown name 'layuot'"},
        {"coalesce", "'coalesce' needs arguments"},
        {"complement()", "needs 'layout'"},
        {"complement(4:1, size=8)", "has no keyword 'size' (its keywords: layout, cotarget)"},
        {"right_inverse(4:1, 8:1)", "[8:1] too many arguments"},
        {"right_inverse(half_t)", "[half_t] expected a layout"},
        {"fit((4,8):(?,1))", "but (4,8):(?,1) holds an unknown '?'"},
        {"fit(\"(4,8):(1@0,1@1)\")", "holds a basis stride"},
        {"? < 4", "[?] expected a known integer"},
        {"(?,2) == (4,2)", "depends on the unknowns"},
        {"Layout<tuple<C<4>, int>>", "[int] "},
        {"1 / 0", "[1 / 0] "},
        {"2 ** 10000000000", "limit"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++) {
        ASSERT_HAS(evaluate(rows[i][0]), "error: ");
        ASSERT_HAS(evaluate(rows[i][0]), rows[i][1]);
    }
}

Test(spellings, the_comma_operator_gives_a_warning_and_what_the_compiler_sees)
{
    tv_ctx *cx = tv_test_ctx();
    ASSERT_TEXT(evaluate("make_shape(_2{}, (_4{}, _8{}))"), "(2,8)");
    ASSERT_HAS(tv_warning(cx, 0), "comma operator");
    ASSERT_TEXT(evaluate("make_shape(2, (4, 8))"), "(2,(4,8))");
    cr_assert_eq(cx->warning_count, 0);
}

Test(spellings, deep_nesting_reaches_the_depth_limit)
{
    static const char *const openers[] = {"(", "-", "coalesce(", "Shape<", "1 + ", "1 ? 1 : "};
    for (size_t i = 0; i < TV_COUNT(openers); i++) {
        tv_text text = {.cx = tv_test_ctx()};
        for (int k = 0; k < 5000; k++)
            tv_put(&text, openers[i]);
        tv_put(&text, "1");
        ASSERT_HAS(evaluate(tv_string(&text)), "deeper than the limit");
    }
}
