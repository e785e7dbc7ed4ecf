/* Random chains against brute force. If every step is legal, an element is misplaced exactly where
 * the writer's layout and the reader's differ, whatever instructions carry it. */
#include "algebra/evaluate.h"
#include "tests/chains/chains.h"

static int64_t differences(const char *a, const char *b)
{
    tv_ctx *cx = tv_test_ctx();
    tv_table x = tv_tabulate(cx, tv_as_layout(cx, tv_test_chain_value(a)));
    tv_table y = tv_tabulate(cx, tv_as_layout(cx, tv_test_chain_value(b)));
    ASSERT_OK(cx);
    int64_t count = 0;
    for (size_t i = 0; i < x.count; i++)
        count += x.at[i] != y.at[i];
    return count;
}

/* A 64 x 64 buffer with K contiguous. TMA and descriptors can describe it if it is `canonical`. */
static const char *draw_buffer(tv_random *r, bool canonical)
{
    static const char *const atoms[] = {"INTER", "SW32", "SW64", "SW128"};
    static const char *const orders[] = {"(1,2)", "(2,1)"};
    tv_ctx *cx = tv_test_ctx();
    if (canonical || tv_random_one_in(r, 2))
        return tv_format(cx, "tile_to_shape(GMMA::Layout_K_%s_Atom<half_t>, (64,64), %s)",
                         TV_RANDOM_OF(r, atoms), TV_RANDOM_OF(r, orders));
    if (tv_random_one_in(r, 2))
        return tv_format(cx, "(64,64):(%" PRId64 ",1)", 64 + 8 * tv_random_in(r, 0, 3));
    int64_t bits = tv_random_in(r, 1, 3);
    return tv_format(cx, "Sw<%" PRId64 ",3,%" PRId64 "> o 0 o (64,64):(64,1)", bits,
                     tv_random_in(r, bits, 4));
}

typedef struct {
    const char *steps; /* with @ for the buffer's layout */
    bool needs_canonical;
} path;

static const char *through(path p, const char *layout)
{
    tv_strings pieces = tv_test_split(p.steps, '@');
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < pieces.count; i++)
        tv_printf(&out, "%s%s", i ? layout : "", pieces.at[i]);
    return tv_string(&out);
}

Test(laws, elements_are_misplaced_where_the_two_layouts_differ)
{
    static const path writers[] = {
        {"fill<smem(@)>"},
        {"copy(vectors, src=g), copy(vectors, dst=smem(@))"},
        {"copy(make_tma_copy(SM90_TMA_LOAD, big, @), dst=smem(@), at=(2,1))", true},
        {"operand_C(m22, tile=(64,64)), copy(make_tiled_copy_C(stsm, m22), dst=smem(@))"},
        {"operand_C(ss, tile=(64,64)), copy(make_tiled_copy_C(stsm, ss), dst=smem(@))"},
    };
    static const path readers[] = {
        {"read<smem(@)>, operand_A(m22)"},
        {"copy(make_tiled_copy_B(ldsm, m41), src=smem(@)), operand_B(m41)"},
        {"copy(make_tiled_copy_A(ldsm, m41), src=smem(@)), operand_A(rs)"},
        {"operand_A(ss, src=smem(@))", true},
        {"operand_B(umma, src=smem(@))", true},
        {"copy(vectors, src=smem(@), dst=g)"},
        {"copy(make_tma_copy(SM90_TMA_STORE, big, @), src=smem(@))", true},
    };
    tv_random r = {18};
    size_t wrong = 0, rounds = tv_test_rounds(60);
    for (size_t round = 0; round < rounds; round++) {
        path writer = TV_RANDOM_OF(&r, writers), reader = TV_RANDOM_OF(&r, readers);
        bool agrees = tv_random_one_in(&r, 3);
        const char *put =
            draw_buffer(&r, writer.needs_canonical || (agrees && reader.needs_canonical));
        const char *sought = agrees ? put : draw_buffer(&r, reader.needs_canonical);
        const char *chain = tv_format(tv_test_ctx(), "chain(%s, %s)", through(writer, put),
                                      through(reader, sought));
        const tv_result *result = tv_test_expect_chain(chain, differences(put, sought));
        if (result->outcome == TV_RESULT_PASS)
            continue;
        wrong++;
        ASSERT_TEXT(tv_test_fact(result->findings.at[0]->witness, "space"), "shared memory");
        cr_expect(*tv_test_fact(result->findings.at[0]->witness, "disagreement"), "%s", chain);
        cr_expect(result->findings.at[0]->fix.code, "no fix for %s", chain);
    }
    cr_expect(wrong && wrong < rounds);
}

/* The permutations keep the repeats of an atom in order, since retile_D assumes that. */
static const char *draw_mma(tv_random *r)
{
    static const char *const warps[] = {"(2,2,1):(1,2,0)", "(2,2,1):(2,1,0)"};
    static const char *const orders[] = {"64:1", "(4,4,4):(4,1,16)", "(8,2,2,2):(1,16,8,32)",
                                         "(2,8,4):(8,1,16)"};
    const char *atoms = TV_RANDOM_OF(r, warps), *m = TV_RANDOM_OF(r, orders),
               *n = TV_RANDOM_OF(r, orders);
    return tv_format(tv_test_ctx(), "make_tiled_mma(usual, %s, make_tile(%s, %s, 64))", atoms, m,
                     n);
}

Test(laws, elements_are_misplaced_where_any_holder_is_dealt_another)
{
    tv_ctx *cx = tv_test_ctx();
    tv_random r = {19};
    size_t wrong = 0, rounds = tv_test_rounds(16);
    for (size_t round = 0; round < rounds; round++) {
        const char *tiled_for = draw_mma(&r),
                   *mma = tv_random_one_in(&r, 4) ? tiled_for : draw_mma(&r);
        char operand = "AB"[tv_random_in(&r, 0, 1)];
        tv_table dealt[2];
        for (int i = 0; i < 2; i++)
            dealt[i] = tv_tabulate(
                cx, tv_as_layout(cx, tv_test_chain_value(tv_format(cx, "get_layout%c_TV(%s)",
                                                                   operand, i ? mma : tiled_for))));
        ASSERT_OK(cx);
        bool is_wrong[64 * 64] = {0};
        int64_t count = 0;
        for (size_t i = 0; i < dealt[1].count; i++) {
            count += dealt[0].at[i] != dealt[1].at[i] && !is_wrong[dealt[1].at[i]];
            is_wrong[dealt[1].at[i]] |= dealt[0].at[i] != dealt[1].at[i];
        }
        tv_test_expect_chain(
            tv_format(cx,
                      "chain(fill<s>, copy(make_tiled_copy_%c(ldsm, %s), src=s), operand_%c(%s))",
                      operand, tiled_for, operand, mma),
            count);
        wrong += count != 0;
    }
    cr_expect(wrong && wrong < rounds);
}
