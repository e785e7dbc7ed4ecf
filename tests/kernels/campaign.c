/* `sim --gpu` and `fuzz`. Suites whose names end in _on_gpu need a card; the others use the mock
 * driver, which runs the device's own addressing on the host. */
#include "base/map.h"
#include "tests/kernels/mock.h"
#include "verify/campaign/generator.h"
#include "verify/plans/judge_plan.h"

#define ROWS(op, type, tensors) \
    "copy(make_tiled_copy(Copy_Atom<" op "," type ">,(16,8):(8,1),(1,8):(0,1))," tensors ")"
#define OPERAND(which, op, tensor)                             \
    "copy(make_tiled_copy_" which "(Copy_Atom<" op ",half_t>," \
    "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN))," tensor ")"
#define WIDE(tensors) ROWS("UniversalCopy<uint128_t>", "half_t", tensors)
#define ZERO_FILL                                                \
    ROWS("SM80_CP_ASYNC_CACHEGLOBAL_ZFILL<uint128_t>", "half_t", \
         "src=gmem((16,64):(72,1),extent=(10,56)),dst=smem(Sw<3,3,3> o (16,64):(64,1))")

static void check_plans(const char *mode)
{
    static const struct {
        const char *plan;
        int code;
        bool evidence;
        const char *message;
    } cases[] = {
        {ZERO_FILL, 0, true, "cp.async.cg.b128.zfill, from its layouts: all 2304 bytes are as"},
        {WIDE("src=gmem((16,64):(-64,1),align=16),dst=gmem((16,64):(80,1))"), 0, true,
         "ld.global.b128 and st.global.b128, from its layouts: all"},
        {ROWS("UniversalCopy<uint32_t>", "uint4_t", "dst=smem((32,64):(72,1))"), 0, true,
         "ran st.shared.b32, from its layouts: all"},
        {OPERAND("A", "SM75_U16x8_LDSM_T", "src=smem((32,16):(1,40),extent=(16,16))"), 0, true,
         "ldmatrix.x4.trans, from its layouts: all"},
        {OPERAND("C", "SM90_U32x2_STSM_N", "dst=smem((16,16):(24,1))"), 0, true,
         "stmatrix.x2, from its layouts: all"},
        {ROWS("AutoVectorizingCopy", "half_t", "src=gmem((16,64):(68,1))"), 1, false,
         "[misaligned]"},
        {ROWS("AutoVectorizingCopy", "float", "src=gmem((16,64):(64,1))"), 0, true,
         "ld.global.b128, at the simulator's addresses: all"},
        {WIDE("dst=gmem((16,64):(64,1)),threads=160"), 1, true,
         "at the simulator's addresses: all"},
        {WIDE("dst=smem((16,64):(32,1))"), 1, true, "bytes are as simulated"},
        {WIDE("src=gmem((16,64):(1,16))"), 1, false, "not launched: its vectors are not"},
        {WIDE("src=gmem((16,64):(4194304,1))"), 3, false, "not launched: it spans 125829248 bytes"},
        {WIDE("src=local_tile(gmem((20,64):(64,1),extent=(20,64)),(16,64),(1,0))"), 0, true,
         "at the simulator's addresses: all"},
        {WIDE("src=gmem((16,64,4):(64,1,0)),dst=gmem((16,64,4):(64,1,0))"), 0, true,
         "at the simulator's addresses: all"},
        {WIDE("src=gmem((?{div=16},64):(?{div=8},1))"), 0, true, "at the simulator's addresses"},
        {WIDE("src=gmem((16,64,4):(256,1,64)),dst=smem((16,64,2):(64,1,1024))"), 3, false,
         "not launched: its tiles overwrite each other"},
        {"copy(gmem((2,5):(1,2)),smem(10:1))", 0, true, "ld.global.b64 and st.shared.b64, at the"},
        {"copy_if(elem_less(make_identity_tensor(8),5),gmem(8:1,extent=5),smem(8:1))", 0, true,
         "at the simulator's addresses: all"},
        {"copy(make_tiled_copy(Copy_Atom<XE_2D_U16x8x16_LD_N,half_t>,(1,16),(8,1)),gmem((8,32):(32,"
         "1)))",
         3, false, "not launched: NVIDIA's cards lack its instruction"},
        {"tile_loader(tile_rows=16,tile_cols=64,threads=64,elements_per_access=8,rows=29,tiles=2)",
         0, true, "its access pattern, with ld.global.b128 and st.shared.b128: all"},
        {"wavefronts(\"stmatrix.x1\",32:16)", 0, true, "its access pattern, with stmatrix.x1: all"},
        {"coop_load(block_dim=64,block_k=8)", 0, false, "no evidence about AMD's or Intel's"},
        {"xe_copy(XE_2D_U16x8x16_LD_N,width=128,height=6)", 0, false,
         "its access pattern, with ld.global.b16: all 512 bytes"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = sim(mode, cases[i].plan);
        if (!mode && strstr(run.out, "or later, and this card is"))
            continue;
        ASSERT_HAS(run.out, cases[i].message);
        ASSERT_EXIT(run, cases[i].code);
        cr_assert_eq(strstr(run.out, ", hardware\n") != NULL, cases[i].evidence, "%s", run.out);
    }
}

Test(copies, each_kind_of_plan_runs_or_says_why_not)
{
    check_plans("hopper");
}

Test(copies_on_gpu, each_kind_of_plan_runs_or_says_why_not)
{
    check_plans(NULL);
}

Test(copies, a_card_that_differs_from_the_simulator_fails_the_plan)
{
    tv_test_run run = sim("no-zfill", ZERO_FILL);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "the GPU and the simulator differ in 928 of 2304 bytes");
    ASSERT_HAS(run.out, "offset 56 of dst gets zero in the simulator, but nothing on the GPU");
}

Test(copies, what_did_not_run_is_never_a_pass)
{
    static const char *const cases[][3] = {
        {"faulting", WIDE("src=gmem((16,64):(64,1))"), "it faulted"},
        {"turing", ZERO_FILL, "needs sm_80 or later, and this card is sm_75"},
        {"none", ZERO_FILL, "no usable GPU"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = sim(cases[i][0], cases[i][1]);
        ASSERT_EXIT(run, 3);
        ASSERT_HAS(tv_format(tv_test_ctx(), "%s%s", run.out, run.err), cases[i][2]);
    }
    tv_test_run misaligned = sim("faulting", WIDE("src=gmem((16,64):(68,1))"));
    ASSERT_HAS(misaligned.out, "not launched: a misaligned vector would fault");
    ASSERT_LACKS(misaligned.out, "it faulted");
}

/* --- Campaigns --- */

static json_t *fuzz(const char *mode, const char *arguments, int code)
{
    tv_test_run run = run_on(mode, tv_format(tv_test_ctx(), "fuzz --format json %s", arguments));
    ASSERT_EXIT(run, code);
    return tv_test_json(run.out);
}

static int64_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *of_failure(const json_t *campaign, const char *key)
{
    return json_string_value(json_object_get(json_object_get(campaign, "failure"), key));
}

static uint64_t hash_of_accesses(tv_ctx *cx, const tv_plan_spec *spec)
{
    const tv_plan *plan = tv_lower(cx, spec);
    uint64_t hash = TV_HASH_START;
    for (size_t i = 0; plan && i < 2; i++) {
        const tv_side *side = i ? &plan->dst : &plan->src;
        size_t slots = (size_t)(plan->threads * tv_values_per_thread(side));
        hash = tv_hash(hash, side->offsets, side->offsets ? slots * sizeof *side->offsets : 0);
    }
    return hash;
}

Test(campaign, generated_copies_are_valid_and_varied_and_parse_back)
{
    static const char *const features[] = {
        "Sw<",   "extent=", "align=16", "uint4_t", "double", "_impl(", "make_tiled_copy(",
        "ZFILL", "LDSM_T",  "STSM_N",   "MOVM"};
    tv_ctx *cx = tv_test_ctx();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    tv_generator generator = tv_make_generator(cx, library, (tv_strings){0}, 90, NULL);
    tv_text all = {.cx = cx};
    for (uint64_t seed = 0; seed < tv_test_rounds(200); seed++) {
        tv_copy_seed copy_seed = tv_seed_of_copy(&generator, seed, 0);
        const tv_plan_spec *generated = tv_generate_copy(cx, &generator, &copy_seed);
        const tv_plan_spec *read =
            tv_as_object(cx, tv_evaluate_text(cx, library->scope, "<generated>", generated->text),
                         &tv_plan_spec_class);
        ASSERT_OK(cx);
        cr_assert_eq(hash_of_accesses(cx, read), hash_of_accesses(cx, generated), "%s",
                     generated->text);
        cr_assert_eq(tv_try_plan(cx, read)->outcome, TV_RESULT_PASS, "%s", generated->text);
        copy_seed.choices.replay = true;
        ASSERT_TEXT(tv_generate_copy(cx, &generator, &copy_seed)->text, generated->text);
        tv_put(&all, generated->text);
    }
    for (size_t i = 0; i < TV_COUNT(features); i++)
        ASSERT_HAS(tv_string(&all), features[i]);
}

Test(campaign, shards_make_up_the_whole_and_a_card_gets_only_its_instructions)
{
    json_t *whole = fuzz("turing", "--seed 5 --count 200", 0);
    int64_t copies = 0, elements = 0;
    for (int i = 1; i <= 3; i++) {
        json_t *part =
            fuzz("turing", tv_format(tv_test_ctx(), "--seed 5 --count 200 --shard %d/3", i), 0);
        copies += number_in(part, "copies");
        elements += number_in(part, "elements");
    }
    cr_assert(copies == 200 && elements == number_in(whole, "elements"));
    cr_assert(number_in(whole, "distinct") > 190 && number_in(whole, "distinct") <= 200);
    json_t *instructions = json_object_get(whole, "instructions");
    cr_assert_gt(number_in(json_object_get(instructions, "ldmatrix.x4.trans"), "copies"), 0);
    cr_assert_null(json_object_get(instructions, "stmatrix.x4"));
    cr_assert_neq(number_in(fuzz("turing", "--seed 6 --count 200", 0), "elements"), elements);
}

Test(campaign_on_gpu, simulator_and_card_agree)
{
    json_t *campaign = fuzz(NULL, "--count 5000", 0);
    cr_assert(number_in(campaign, "copies") == 5000 &&
              number_in(campaign, "elements") > 5000L * 1024);
}

/* The trait is x4's, with two matrices swapped: its structure is valid, but its placement is wrong.
 */
static void check_wrong_trait(const char *mode)
{
    tv_test_file("it's.tv", "Swapped = copy_trait(instruction = \"ldmatrix.x4\", "
                            "src = (32,128):(128,1), dst = (32,(32,2,2)):(32,(1,2048,1024)))\n");
    const char *from =
        tv_format(tv_test_ctx(), "--count 200 --from \"%s\"", tv_test_scratch("it's.tv"));
    json_t *campaign = fuzz(mode, from, 1);
    ASSERT_HAS(of_failure(campaign, "shrunk"), "Copy_Atom<Swapped,");
    tv_test_run again = run_on(mode, of_failure(campaign, "command") + strlen("tvcheck "));
    ASSERT_EXIT(again, 1);
    ASSERT_HAS(again.out, "128 of 256 elements arrive at another coordinate");
    ASSERT_HAS(again.out, ", hardware\n");
}

Test(campaign, a_wrong_trait_is_caught_and_shrunk_to_one_atom)
{
    check_wrong_trait("turing");
}

Test(campaign_on_gpu, a_wrong_trait_is_caught_and_shrunk_to_one_atom)
{
    check_wrong_trait(NULL);
}

Test(campaign, a_trait_that_is_wrong_in_structure_is_caught_too)
{
    static const char *const sides[] = {
        "src = (32,128):(128,1), dst = (16,(32,8)):(32,(1,512))",  /* too few threads */
        "src = (32,128):(64,1), dst = (32,(32,4)):(32,(1,1024))",  /* rows that overlap */
        "src = (32,128):(128,1), dst = (32,(32,4)):(32,(1,2048))", /* holes */
        "src = (32,128):(128,1), dst = (32,(32,3)):(32,(1,1024))", /* a register short */
        "src = (32,128):(1,32), dst = (32,(32,4)):(32,(1,1024))",  /* rows as columns */
    };
    for (size_t i = 0; i < TV_COUNT(sides); i++) {
        const char *path = tv_test_file(
            "wrong.tv",
            tv_format(tv_test_ctx(), "Wrong = copy_trait(instruction = \"ldmatrix.x4\", %s)\n",
                      sides[i]));
        json_t *campaign =
            fuzz("turing", tv_format(tv_test_ctx(), "--count 60 --from '%s'", path), 1);
        ASSERT_HAS(of_failure(campaign, "shrunk"), "Copy_Atom<Wrong,");
    }
}

Test(campaign, a_wrong_card_is_caught_and_a_fault_is_undecided)
{
    json_t *wrong = fuzz("no-zfill", "--count 100", 1);
    ASSERT_HAS(of_failure(wrong, "shrunk"), "ZFILL");
    ASSERT_HAS(of_failure(wrong, "shrunk"), "extent=");
    cr_assert_lt(strlen(of_failure(wrong, "shrunk")), strlen(of_failure(wrong, "drawn")));

    json_t *faulting = fuzz("faulting", "--count 3", 3);
    ASSERT_HAS(of_failure(faulting, "reason"), "it faulted");
    cr_assert_eq(number_in(faulting, "copies"), 0);
}

Test(campaign, an_interrupt_still_prints_the_summary)
{
    tv_test_run run = on_mock("turing", "fuzz --seconds 60 & "
                                        "until grep -q '^SigCgt.*[2367abef]$' /proc/$!/status; "
                                        "do sleep 0.1; done; sleep 0.3; kill -INT $!; wait $!");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.out, " agreed; interrupted\n");
}

Test(campaign, says_why_it_cannot_run)
{
    static const struct {
        const char *mode, *arguments;
        int code;
        const char *message;
    } cases[] = {
        {"none", "fuzz", 3, "no usable GPU"},
        {"turing", "fuzz --device 1", 3, "there is no GPU 1"},
        {"turing", "fuzz --shard 0/2", 2, "I from 1 to N"},
        {"turing", "fuzz --shard 3", 2, "--shard takes I/N"},
        {"turing", "fuzz --count 2 --shard 3/3", 2, "gets none"},
        {"turing", "fuzz ops.hpp", 2, "--from names a header"},
        {"turing", "fuzz --count 1 --from tests/data/gpu/faulty.hpp", 2, "has no op to generate"},
        {"turing", "fuzz --count 1 --from tests/data/gpu/ops.hpp --from traits/catalog/matrix.tv",
         0, "Exchange is left out: its op"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = on_mock(cases[i].mode, cases[i].arguments);
        ASSERT_EXIT(run, cases[i].code);
        ASSERT_HAS(run.err, cases[i].message);
    }
}
