/* The cost model, against an H100's counters and against brute-force counts. */
#include "base/arithmetic.h"
#include "tests/support/plans.h"
#include "traits/families/cp_async.h"

#include <stdlib.h>

static tv_test_rows measured(const char *name, size_t at_least)
{
    const char *path = tv_format(tv_test_ctx(), "tests/data/costs/%s", name);
    tv_test_rows rows = tv_test_table(tv_test_source_path(path));
    cr_assert_geq(rows.count, at_least);
    return rows;
}

static void assert_wavefronts(tv_test_rows rows)
{
    tv_ctx *cx = tv_test_ctx();
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        const char *call = tv_format(cx, "wavefronts(\"%s\",(%s))", row->at[0], row->at[1]);
        const tv_value *value = tv_test_value(call);
        ASSERT_OK(cx);
        ASSERT_TEXT(tv_format(cx, "%s = %s", call, tv_value_text(cx, value)),
                    tv_format(cx, "%s = %s", call, row->at[2]));
    }
}

Test(costs, wavefronts_equal_the_counter_for_partial_warps_bytes_and_short_matrices)
{
    assert_wavefronts(measured("wavefronts.tsv", 291));
}

Test(costs, wavefronts_equal_the_counter_for_whole_warps)
{
    tv_test_rows rows = tv_test_table(tv_test_oracle_path("h100-wavefronts.tsv"));
    cr_assert_gt(rows.count, 400);
    assert_wavefronts(rows);
}

/* One access for each lane, with the whole operand as its one element. */
static tv_side side_of(tv_instruction instruction, tv_space space, const char *addresses)
{
    tv_strings items = tv_test_split(addresses, ',');
    int bits = tv_signature_of(instruction).element_bits;
    int64_t *offsets = TV_ARRAY(tv_test_ctx(), int64_t, TV_WARP);
    for (size_t lane = 0; lane < TV_WARP; lane++)
        offsets[lane] =
            *items.at[lane] == '_' ? TV_GUARDED_OFF : strtol(items.at[lane], NULL, 10) * 8 / bits;
    return (tv_side){.present = true,
                     .space = space,
                     .element_bits = bits,
                     .align = 256,
                     .instruction = instruction,
                     .steps = 1,
                     .width = 1,
                     .offsets = offsets};
}

Test(costs, sectors_equal_the_counter)
{
    tv_test_rows rows = measured("sectors.tsv", 55);
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        tv_plan plan = {.threads = TV_WARP, .target = &tv_nvidia};
        plan.src = side_of(tv_instruction_parse(row->at[0]), TV_GLOBAL, row->at[1]);
        cr_assert_eq(tv_cost_of(tv_test_ctx(), &plan, &plan.src).actual,
                     strtol(row->at[2], NULL, 10), "%s %s", row->at[0], row->at[1]);
    }
}

/* The table lists a source even for an inactive lane, so those are guarded off here. */
static tv_plan cp_async_of(const tv_strings *row)
{
    tv_ctx *cx = tv_test_ctx();
    tv_instruction instruction =
        tv_instruction_parse(tv_format(cx, "%s.shared.global", row->at[0]));
    tv_plan plan = {.threads = TV_WARP, .target = &tv_nvidia};
    plan.dst = side_of(instruction, TV_SHARED, row->at[1]);
    plan.src = side_of(instruction, TV_GLOBAL, row->at[2]);
    int64_t *sources = TV_ARRAY(cx, int64_t, TV_WARP);
    for (int lane = 0; lane < TV_WARP; lane++)
        sources[lane] =
            tv_is_offset(plan.dst.offsets[lane]) ? plan.src.offsets[lane] : TV_GUARDED_OFF;
    plan.src.offsets = sources;
    return plan;
}

Test(costs, cp_async_equals_the_measurement_unless_it_is_called_a_lower_bound)
{
    tv_test_rows rows = measured("cp_async.tsv", 268);
    int exact = 0, above = 0;
    for (const tv_strings *row = rows.at; row < rows.at + rows.count; row++) {
        tv_plan plan = cp_async_of(row);
        tv_cost shared = tv_cost_of(tv_test_ctx(), &plan, &plan.dst);
        int64_t wavefronts = strtol(row->at[3], NULL, 10), sectors = strtol(row->at[4], NULL, 10);
        cr_assert(shared.at_least ? shared.actual <= wavefronts : shared.actual == wavefronts,
                  "%s %s from %s", row->at[0], row->at[1], row->at[2]);
        if (!shared.at_least || !TV_FIELDS(tv_cp_async, plan.src.instruction).bypass_l1)
            cr_assert_eq(tv_cost_of(tv_test_ctx(), &plan, &plan.src).actual, sectors, "%s %s",
                         row->at[0], row->at[2]);
        exact += !shared.at_least;
        above += wavefronts > shared.actual;
    }
    cr_assert(exact == 56 && above == 180, "%d exact, %d above", exact, above);
}

enum { SPAN = 4096 }; /* bytes, on either side of the base */

/* Vectors of any type, scattered or whole, on both sides of the base. */
static tv_plan random_request(tv_random *r, tv_space space)
{
    static const int widths[] = {1, 2, 4, 8, 16, 32};
    int bits = TV_RANDOM_OF(r, widths), bytes = TV_RANDOM_OF(r, ((int[]){4, 8, 16}));
    int64_t width = bytes * 8 / bits, reach = tv_random_in(r, 1, SPAN - 16) * 8 / bits;
    int64_t *offsets = tv_plan_offsets(tv_test_ctx(), TV_WARP, 1, width);
    bool scattered = tv_random_one_in(r, 2);
    for (int64_t slot = 0; slot < TV_WARP * width; slot++)
        offsets[slot] = slot % width && !(scattered && tv_random_one_in(r, 2))
                            ? offsets[slot - 1] + 1
                            : tv_random_in(r, -reach, reach);
    tv_side side = {.present = true, .space = space, .element_bits = bits, .steps = 1};
    side.instruction = tv_instruction_parse(tv_format(tv_test_ctx(), "st.b%d", bytes * 8));
    side.width = width;
    side.offsets = offsets;
    return (tv_plan){.threads = tv_random_in(r, 1, TV_WARP), .target = &tv_nvidia, .dst = side};
}

/* Marks the units of this many bytes that the lanes touch, and returns how many there are. */
static int mark(const tv_plan *plan, int64_t first, int64_t end, int unit, bool *units)
{
    const tv_side *side = &plan->dst;
    int count = 0;
    end = tv_min(end, plan->threads);
    for (int64_t slot = first * side->width; slot < end * side->width; slot++) {
        for (int bit = 0; bit < side->element_bits; bit++) {
            int64_t at =
                (side->offsets[slot] * side->element_bits + bit + (int64_t)SPAN * 8) / 8 / unit;
            count += !units[at];
            units[at] = true;
        }
    }
    return count;
}

Test(costs, sectors_match_a_count_of_the_bytes_accessed)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(300); seed++) {
        tv_plan plan = random_request(&(tv_random){seed}, TV_GLOBAL);
        bool bytes[2 * SPAN] = {0}, sectors[2 * SPAN] = {0};
        tv_cost cost = tv_cost_of(tv_test_ctx(), &plan, &plan.dst);
        cr_assert(cost.actual == mark(&plan, 0, TV_WARP, 32, sectors) &&
                      cost.ideal == (mark(&plan, 0, TV_WARP, 1, bytes) + 31) / 32,
                  "seed %" PRIu64, seed);
    }
}

Test(costs, wavefronts_match_a_count_of_the_words_accessed)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(300); seed++) {
        tv_plan plan = random_request(&(tv_random){seed}, TV_SHARED);
        int64_t lanes = 1024 / tv_signature_of(plan.dst.instruction).dst.bits, expected = 0,
                phases = 0;
        for (int64_t first = 0; first < plan.threads; first += lanes, phases++) {
            bool words[2 * SPAN] = {0};
            int depth[32] = {0}, deepest = 0;
            mark(&plan, first, first + lanes, 4, words);
            for (int word = 0; word < 2 * SPAN; word++)
                if (words[word] && ++depth[word % 32] > deepest)
                    deepest++;
            expected += deepest;
        }
        tv_cost cost = tv_cost_of(tv_test_ctx(), &plan, &plan.dst);
        cr_assert(cost.actual == expected && cost.ideal == phases, "seed %" PRIu64, seed);
    }
}

Test(costs, an_operand_wider_than_any_access_makes_several_requests)
{
    const char *plan = "copy(make_tiled_copy(Copy_Atom<UniversalCopy<uint256_t>,float>,"
                       "32:1,8:1),src=gmem(256:1),dst=smem(256:1))";
    const tv_simulation *sim = tv_test_simulate(plan);
    cr_assert(sim->src.cost.requests == 1 && sim->src.cost.actual == 32);
    cr_assert(sim->dst.cost.requests == 2 && sim->dst.cost.actual == 16 &&
              sim->dst.cost.ideal == 8);
}

Test(costs, none_are_given_for_another_vendor)
{
    const tv_simulation *sim = tv_test_simulate("coop_load(64, 16)");
    cr_assert(sim->src.side->space == TV_GLOBAL && !sim->src.cost.known);
}

/* Lane i reads word 2 * i, so half of each row of banks, and of each sector, is wasted. */
Test(costs, follow_the_lanes_and_banks_of_the_target)
{
    const tv_target wide = {.lanes = 64, .banks = 64, .bank_bytes = 4, .sector_bytes = 64};
    int64_t offsets[64];
    for (int64_t lane = 0; lane < 64; lane++)
        offsets[lane] = 2 * lane;
    tv_plan plan = {.threads = 64, .target = &wide};
    plan.src = (tv_side){.present = true,
                         .space = TV_SHARED,
                         .element_bits = 32,
                         .steps = 1,
                         .instruction = tv_instruction_parse("ld.b32"),
                         .width = 1,
                         .offsets = offsets};
    tv_cost cost = tv_cost_of(tv_test_ctx(), &plan, &plan.src);
    cr_assert(cost.requests == 1 && cost.actual == 2 && cost.ideal == 1);
    plan.src.space = TV_GLOBAL;
    cost = tv_cost_of(tv_test_ctx(), &plan, &plan.src);
    cr_assert(cost.actual == 8 && cost.ideal == 4);
    plan.target = &tv_nvidia;
    cost = tv_cost_of(tv_test_ctx(), &plan, &plan.src);
    cr_assert(cost.requests == 2 && cost.actual == 16 && cost.ideal == 8);
    plan.target = &tv_intel;
    cr_assert_not(tv_cost_of(tv_test_ctx(), &plan, &plan.src).known);
}
