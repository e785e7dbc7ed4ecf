/* Coverage counts, against comparing every address with every other. */
#include "tests/support/plans.h"

/* Near one another or far apart, on either side of the base. */
static const int64_t *random_addresses(tv_random *r, int64_t count, int64_t range, int64_t stride)
{
    int64_t *at = TV_ARRAY(tv_test_ctx(), int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        at[i] = tv_random_one_in(r, 10) ? TV_GUARDED_OFF : tv_random_in(r, -3, range) * stride;
    return at;
}

static int64_t occurrences(const int64_t *at, int64_t count, int64_t address)
{
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found += at[i] == address;
    return found;
}

static bool is_new(const int64_t *at, int64_t i)
{
    return tv_is_offset(at[i]) && !occurrences(at, i, at[i]);
}

static tv_coverage brute_force(const tv_side *side, int64_t slots)
{
    tv_coverage c = {.missed_index = TV_NONE, .out_of_bounds_slot = TV_NONE};
    for (int64_t i = 0; i < side->rows; i++) {
        if (!is_new(side->wanted, i))
            continue;
        int64_t touches = occurrences(side->offsets, slots, side->wanted[i]);
        c.wanted++;
        c.duplicated += touches > 1;
        if (!touches && !c.missed++)
            c.missed_index = i;
    }
    for (int64_t i = 0; i < slots; i++) {
        int64_t address = side->offsets[i];
        if (is_new(side->offsets, i) && !occurrences(side->wanted, side->rows, address) &&
            (address < 0 || address >= side->padded_size) && !c.out_of_bounds++)
            c.out_of_bounds_slot = i;
    }
    return c;
}

Test(coverage, counts_distinct_addresses_at_any_spacing)
{
    static const int64_t strides[] = {1, 1, 7, 64, 4096, (int64_t)1 << 40};
    for (uint64_t seed = 0; seed < tv_test_rounds(400); seed++) {
        tv_random r = {seed};
        int64_t range = tv_random_in(&r, 1, 200), stride = TV_RANDOM_OF(&r, strides);
        tv_plan plan = {.threads = tv_random_in(&r, 1, 9)};
        tv_side *side = &plan.dst;
        *side = (tv_side){.present = true, .space = TV_SHARED, .columns = 1};
        side->rows = tv_random_in(&r, 1, 150);
        side->steps = tv_random_in(&r, 1, 5);
        side->width = tv_random_in(&r, 1, 4);
        side->padded_size = tv_random_one_in(&r, 4) ? range / 2 : 0;
        int64_t slots = plan.threads * tv_values_per_thread(side);
        side->wanted = random_addresses(&r, side->rows, range, stride);
        side->offsets = random_addresses(&r, slots, range + 3, stride);

        tv_coverage c = tv_check_coverage(tv_test_ctx(), &plan, side),
                    expected = brute_force(side, slots);
        cr_assert(c.wanted == expected.wanted && c.missed == expected.missed &&
                      c.duplicated == expected.duplicated &&
                      c.out_of_bounds == expected.out_of_bounds &&
                      c.missed_index == expected.missed_index &&
                      c.out_of_bounds_slot == expected.out_of_bounds_slot,
                  "seed %" PRIu64, seed);
        cr_assert(!c.duplicated || (c.first_slot < c.repeat_slot &&
                                    side->offsets[c.first_slot] == side->offsets[c.repeat_slot]),
                  "seed %" PRIu64, seed);
    }
}

Test(coverage, lanes_whose_addresses_are_ignored_touch_nothing)
{
    const tv_simulation *sim =
        tv_test_simulate("copy(make_tiled_copy_C(Copy_Atom<SM90_U32x1_STSM_N,half_t>,"
                         "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN)),dst=smem((16,8):(8,1)))");
    const tv_coverage *c = &sim->dst.coverage;
    cr_assert(c->wanted == 128 && !c->missed && !c->duplicated && !c->out_of_bounds);
    cr_assert(sim->dst.vectors.count == 16 && sim->arrivals.count == 128);
}

Test(coverage, running_out_of_memory_is_an_error)
{
    const tv_plan *plan =
        tv_test_simulate("copy(make_tiled_copy(Copy_Atom<UniversalCopy<float>,float>,"
                         "32:1,1:1),dst=gmem(4096:1000))")
            ->plan;
    tv_ctx *cx = tv_ctx_new();
    cx->byte_limit = 100000;
    cr_assert_null(tv_simulate(cx, plan));
    ASSERT_HAS(tv_error(cx), "memory");
    tv_ctx_free(cx);
}
