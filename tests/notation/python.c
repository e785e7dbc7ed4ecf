/* Where Python's syntax differs from C++'s. */
#include "tests/notation/pasted.h"

/* The value, with " (warned)" after it if there was a warning about `//`. */
static const char *with_warning(const char *script)
{
    tv_ctx *cx = tv_test_ctx();
    const char *text = pasted(script);
    bool warned = cx->warning_count && strstr(tv_warning(cx, 0), "'//' was taken for a comment");
    return tv_format(cx, "%s%s", text, warned ? " (warned)" : "");
}

Test(python, slashes_divide_or_warn_unless_they_are_surely_a_comment)
{
    static const char *const rows[][2] = {
        {"n = 128 // 8", "128 (warned)"},
        {"threads = 32\nn = 128 // (threads + 1)", "128 (warned)"},
        {"make_shape(4,\n  128 // 8\n)", "(4,128) (warned)"},
        {"n = 128 // threads", "128"},
        {"n = 128 // 8 for each thread", "128"},
        {"n = 128 # 8", "128"},
        {"(4,8):(8,1) // 32", "(4,8):(8,1)"},
        {"Shape<_4, // 1) rows\n _8 // 8\n>", "(4,8)"},
        {"cute.make_layout((4,8)) // column-major", "(4,8):(1,4)"},
        {"cute.make_layout((4,8)) // (4,8):(1,4)", "(4,8):(1,4)"},
        {"cute.make_layout((128 // 8, 4))", "(16,4):(1,16)"},
        {"k = 8\ncute.make_layout((128 // k,\n  4))", "(16,4):(1,16)"},
        {"make_layout((128 // 8, 64 // 16))", "(16,4):(1,16)"},
        {"cute.size(64:1) // 4 // 2 * 3 + 1", "25"},
        {"128 // cutlass.Float16.width", "8"},
        {"cute.assume(?, divby=64) // 8", "?{div=8}"},
        {"(7 // 2, -7 // 2, 7 // -2, -7 // -2, -8 // 2)", "(3,-4,-4,3,-4)"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_TEXT(with_warning(rows[i][0]), rows[i][1]);
}

Test(python, statements_and_subscripts)
{
    static const char *const rows[][2] = {
        {"m, n, k = (128, 64, 32)\n(k, m, n)", "(32,128,64)"},
        {"_, n, _ = (128, 64, 32)\n(n, _)", "(64,_)"},
        {"t = (1,2)\nx, t = t\n(x, t)", "(1,2)"},
        {"a = 1\nb = 2\na, b = (b, a)", "error: [a] these names are defined one by one, so 'a' "
                                        "cannot stand on both sides"},
        {"tile: cutlass.Constexpr = 16\ntile", "16"},
        {"t = (1,2,3)\n(t[-1], t[1:], t[:-1], t[:], (*t, 4))", "(3,(2,3),(1,2),(1,2,3),(1,2,3,4))"},
        {"(1,2)[-3]", "error: [(1,2)[-3]] this index is before the first item"},
        {"size = 4\nlayout = 8:1\nmake_layout = 2\ncute.size(cute.make_layout((size, 2)))", "8"},
        {"K = 64\ncute.nvgpu.OperandMajorMode.K", "Major::K"},
        {"slice_((4,8):(8,1), (None,0))", "(4):(8)"},
        {"recast_layout(32, 16, (8,4):(1,8))", "(16,4):(1,16)"},
        {"cute.size((8):(2))", "8"},
        {"Layout<(4,8):(8,1)>", "(4,8):(8,1)"},
        {"Layout<\"(4,8):(8,1)\">", "(4,8):(8,1)"},
        {"make_layout((4,8):(8,1))", "((4,8)):((8,1))"},
    };
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        ASSERT_TEXT(pasted(rows[i][0]), rows[i][1]);
}

/* Each of these would take quadratic time, or overflow the stack, if a reader went back or
 * recursed. */
Test(python, long_pastes_end_quickly)
{
    static const char *const parts[][2] = {
        {"cute.size(1", " // 1"},
        {"x = 1", " // 1"},
        {"", "!cute.tiled_copy<"},
        {"x", "[:"},
        {"x", "[0:1]"},
        {"(", "*"},
        {"", "ptr[1b](0x"},
        {"", "Tensor<"},
        {"", "a, "},
        {"ptr[1b] o 1:1", " = ("},
        {"\"a\"", " (aka \"a\")"},
        {"!cute.tile<\"", "["},
        {"", "(int)"},
    };
    for (size_t i = 0; i < TV_COUNT(parts); i++) {
        tv_text text = {.cx = tv_test_ctx()};
        tv_put(&text, parts[i][0]);
        for (int k = 0; k < 5000; k++)
            tv_put(&text, parts[i][1]);
        tv_put(&text, "\n= \"");
        ASSERT_HAS(pasted(tv_string(&text)), "error: ");
    }
}
