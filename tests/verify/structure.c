/* With no model, a verdict on random layouts is the one that counting gives. */
#include "algebra/evaluate.h"
#include "tests/support/support.h"
#include "verify/traits/judge.h"

enum { LEAVES = 4, MOST_NAMES = 4096 };

/* A bijection onto [0, size) in a random order of leaves; now and then, one stride is wrong. */
static const tv_layout *random_side(tv_ctx *cx, tv_random *random, const int64_t *shapes)
{
    int order[LEAVES] = {0};
    for (int i = 0; i < LEAVES; i++) {
        int64_t other = tv_random_in(random, 0, i);
        order[i] = order[other];
        order[other] = i;
    }
    tv_mode leaves[LEAVES];
    for (int64_t i = 0, stride = 1; i < LEAVES; stride *= shapes[order[i++]])
        leaves[order[i]] = (tv_mode){tv_int_of(shapes[order[i]]), tv_int_of(stride)};
    int64_t wrong = tv_random_in(random, 0, LEAVES - 1);
    if (shapes[wrong] > 1 && tv_random_in(random, 0, 1))
        leaves[wrong].stride = tv_int_of(tv_random_in(random, -2, 12));
    return TV_LAYOUT(cx, tv_layout_of(cx, leaves, 2), tv_layout_of(cx, leaves + 2, 2));
}

/* Whether the layout names all of [0, size) and no more, each as often as its stride-0 leaves say.
 */
static bool tiles(tv_ctx *cx, const tv_layout *side, int64_t size)
{
    int64_t copies = 1, *counts = TV_ARRAY(cx, int64_t, MOST_NAMES);
    tv_modes leaves = tv_leaves(cx, side);
    for (size_t i = 0; i < leaves.count; i++)
        copies *= leaves.at[i].stride.word ? 1 : leaves.at[i].shape.word;
    tv_table names = tv_tabulate(cx, side);
    for (size_t i = 0; i < names.count; i++)
        if (names.at[i] < 0 || names.at[i] >= size || ++counts[names.at[i]] > copies)
            return false;
    return (int64_t)names.count == size * copies;
}

static bool repeats_bits(tv_ctx *cx, const tv_layout *side)
{
    tv_table own = tv_tabulate(cx, tv_mode_at(cx, side, 1));
    for (size_t i = 1; i < own.count; i++)
        if (own.at[i] == 0)
            return true;
    return false;
}

static tv_outcome outcome_of(tv_ctx *cx, const tv_trait *trait)
{
    tv_result *result = tv_result_of_trait(cx, trait);
    tv_judge_trait(cx, result, NULL);
    ASSERT_OK(cx);
    return result->outcome;
}

Test(structure, an_mma_passes_just_if_it_tiles)
{
    tv_ctx *cx = tv_test_ctx();
    size_t outcomes[TV_OUTCOMES] = {0};
    for (uint64_t seed = 0; seed < tv_test_rounds(400); seed++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_random random = {seed};
        int64_t shapes[LEAVES];
        for (int i = 0; i < LEAVES; i++)
            shapes[i] = tv_random_in(&random, 1, 4);
        int64_t threads = shapes[0] * shapes[1], size = threads * shapes[2] * shapes[3];
        const tv_layout *side = random_side(cx, &random, shapes);
        const tv_layout *shared = TV_LAYOUT(cx, tv_leaf64(cx, threads, 0), tv_leaf64(cx, 1, 0));
        tv_trait trait = {
            .kind = TV_MMA_TRAIT,
            .thr_id = {tv_leaf64(cx, threads, 1)},
            .mma.a = {side},
            .mma.b = {shared},
            .mma.c = {side},
            .mma.shape_mnk = tv_parse_tuple(cx, tv_format(cx, "(%" PRId64 ",1,1)", size)),
        };
        tv_outcome outcome = outcome_of(cx, &trait);
        cr_assert(outcome == (tiles(cx, side, size) ? TV_RESULT_PASS : TV_RESULT_FAIL),
                  "seed %" PRIu64 ": %s", seed, tv_layout_text(cx, side));
        outcomes[outcome]++;
        tv_ctx_rewind(cx, mark);
    }
    cr_assert(outcomes[TV_RESULT_PASS] > 100 && outcomes[TV_RESULT_FAIL] > 100);
}

/* Extents are powers of two, so that CuTe can compose any two sound sides. */
Test(structure, a_copy_passes_just_if_both_sides_tile_one_block)
{
    tv_ctx *cx = tv_test_ctx();
    size_t outcomes[TV_OUTCOMES] = {0};
    for (uint64_t seed = 0; seed < tv_test_rounds(400); seed++) {
        tv_mark mark = tv_ctx_mark(cx);
        tv_random random = {seed};
        int64_t shapes[LEAVES];
        for (int i = 0; i < LEAVES; i++)
            shapes[i] = (int64_t)1 << tv_random_in(&random, 0, 2);
        const tv_layout *src = random_side(cx, &random, shapes);
        const tv_layout *dst = random_side(cx, &random, shapes);
        tv_trait trait = {.thr_id = {tv_leaf64(cx, shapes[0] * shapes[1], 1)},
                          .copy.src = {src},
                          .copy.dst = {dst},
                          .copy.ref = {dst}};
        int64_t block = tv_cosize(cx, dst).word, read = tv_cosize(cx, src).word;
        bool multicast = repeats_bits(cx, src) && read <= block;
        bool sound = !repeats_bits(cx, dst) && tiles(cx, dst, block) &&
                     tiles(cx, src, multicast ? read : block);
        tv_outcome outcome = outcome_of(cx, &trait);
        cr_assert(outcome == (sound ? TV_RESULT_PASS : TV_RESULT_FAIL),
                  "seed %" PRIu64 ": %s -> %s", seed, tv_layout_text(cx, src),
                  tv_layout_text(cx, dst));
        outcomes[outcome]++;
        tv_ctx_rewind(cx, mark);
    }
    cr_assert(outcomes[TV_RESULT_PASS] > 100 && outcomes[TV_RESULT_FAIL] > 100);
}
