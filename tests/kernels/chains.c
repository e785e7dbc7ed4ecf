/* Chains under `sim --gpu` and `fuzz`. Suites whose names end in _on_gpu need a card; the others
 * use the mock driver, which runs the device's own rounds and addressing on the host. */
#include "kernels/device/mma_forms.h"
#include "tests/kernels/mock.h"
#include "verify/campaign/chain_job.h"
#include "verify/campaign/generator.h"
#include "verify/chains/witnesses.h"

#define PLAIN "(32,64):(64,1)"
#define SWIZZLED "Sw<3,3,3> o " PLAIN
#define MMA "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1):(1,2,0), (32,32,16))"
#define NIBBLES "make_tiled_mma(SM80_16x8x64_S32S4S4S32_TN)"
#define WGMMA(rest) "make_tiled_mma(SM90_64x" rest "<GMMA::Major::K,GMMA::Major::K>)"
#define ROWS(op, tensors) \
    "copy(make_tiled_copy(Copy_Atom<" op ",half_t>, (16,4):(4,1), (1,8):(0,1)), " tensors ")"
#define FILL(layout) \
    ROWS("SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>", "src=gmem((32,64):(72,1)), dst=smem(" layout ")")
#define LOAD_A(layout)                                                                       \
    "copy(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,half_t>, " MMA "), src=smem(" layout \
    ")), "                                                                                   \
    "operand_A(" MMA ")"
#define TMA(op, layout) "make_tma_copy(" op ", gmem((96,128):(128,1), type=half_t), " layout ")"
#define NARROW "Sw<2,3,3> o (32,(32,2)):(32,(1,1024))"
#define BY_DESCRIPTOR                                                           \
    "chain(copy(" TMA("SM90_TMA_LOAD", NARROW) ", at=(2,1)), operand_B(" WGMMA( \
        "32x16_F32F16F16_SS") ", src=smem(" NARROW ")))"

static void check_chains(const char *mode)
{
    static const struct {
        const char *chain;
        int code;
        const char *message;
    } cases[] = {
        {"chain(" FILL(SWIZZLED) ", " LOAD_A(SWIZZLED) ")", 0,
         "ran cp.async.cg.b128, ldmatrix.x4 and mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32: "
         "all"},
        {"chain(" FILL(SWIZZLED) ", " LOAD_A(PLAIN) ")", 1, "elements are as simulated"},
        {"chain(" FILL("(32,64):(72,1)") ", " LOAD_A(PLAIN) ")", 1, "elements are as simulated"},
        {BY_DESCRIPTOR, 0, "m64n32k16.f32.f16.f16: all"},
        {"chain(operand_C(" MMA ", tile=(32,64)), copy(make_tiled_copy_C(Copy_Atom<"
         "SM90_U32x4_STSM_N,half_t>, " MMA "), dst=smem(" SWIZZLED
         ")), copy(" TMA("SM90_TMA_STORE", SWIZZLED) ", at=(1,1)))",
         0, "f32.f16.f16.f32, stmatrix.x4 and"},
        {"chain(operand_C(" WGMMA("32x16_F32F16F16_SS") ", tile=(128,32)), operand_A(" WGMMA(
             "16x16_F32F16F16_RS") "))",
         0, "elements are as simulated"},
        {"chain(" FILL(SWIZZLED) ", operand_B(" WGMMA("8x16_F32F16F16_SS") ", src=smem(" SWIZZLED
                                                                           ")))",
         3, "not launched: step 2 (operand B): no built-in kernel issues wgmma"},
        {"chain(copy(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,int4b_t>, " NIBBLES "), "
         "src=smem((16,64):(64,1))), operand_A(" NIBBLES "))",
         3, "not launched: no built-in kernel tags elements of 4 bits"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = sim(mode, cases[i].chain);
        if (!mode && strstr(run.out, "and this card is"))
            continue;
        ASSERT_HAS(run.out, cases[i].message);
        ASSERT_EXIT(run, cases[i].code);
        cr_assert_eq(strstr(run.out, ", hardware\n") != NULL, cases[i].code != 3, "%s", run.out);
        ASSERT_LACKS(run.out, "the GPU and the simulator differ");
    }
}

Test(chains, right_and_wrong_ones_agree_or_say_why_they_did_not_run)
{
    check_chains("hopper");
}

Test(chains_on_gpu, right_and_wrong_ones_agree_or_say_why_they_did_not_run)
{
    check_chains(NULL);
}

Test(chains, a_card_that_differs_or_does_not_finish_gives_no_pass)
{
    setenv("MOCK_CHAINS", "swizzle", 1);
    tv_test_run run = sim("hopper", BY_DESCRIPTOR);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "the GPU and the simulator differ in 1536 of");
    ASSERT_HAS(run.out, "gets element (2,0) in the simulator, but element (2,8) on the GPU");
    setenv("MOCK_CHAINS", "barrier", 1);
    ASSERT_HAS(OUTPUT_OF(sim("hopper", BY_DESCRIPTOR), 3), "a barrier never completed");
    ASSERT_HAS(OUTPUT_OF(sim("turing", BY_DESCRIPTOR), 3), "chains need sm_80 or later");
}

/* --- Many chains in one run --- */

static void check_file(const char *mode, const char *text, size_t chains)
{
    const char *path = tv_test_file("chains.tv", text);
    tv_test_run run = run_on(mode, tv_format(tv_test_ctx(), "sim --gpu --format json '%s'", path));
    if (!mode && strstr(run.out, "this card is"))
        cr_skip_test("these chains need an sm_90");
    json_t *results = json_object_get(tv_test_json(run.out), "results");
    cr_assert_eq(json_array_size(results), chains, "%s", run.err);
    for (size_t i = 0; i < chains; i++) {
        char *result = json_dumps(json_array_get(results, i), 0);
        cr_expect(strstr(result, "elements are as simulated"), "%s", result);
        free(result);
    }
}

static void check_oracle(const char *mode)
{
    tv_text file = {.cx = tv_test_ctx()};
    size_t rows = 0;
    for (const char *line = tv_test_read(tv_test_oracle_path("chains.tsv"));
         (line = strchr(line, '\n')) && *++line; rows++) {
        const char *chain = strchr(line, '\t') + 1;
        tv_printf(&file, "%.*s = %.*s\n", (int)(chain - 1 - line), line, (int)strcspn(chain, "\t"),
                  chain);
    }
    cr_assert_gt(rows, 0);
    check_file(mode, tv_string(&file), rows);
}

Test(chains, those_of_the_oracle_agree)
{
    check_oracle("hopper");
}

Test(chains_on_gpu, those_of_the_oracle_agree)
{
    check_oracle(NULL);
}

/* Each form of wgmma in the kernel, as the reader of B. */
Test(chains_on_gpu, each_form_of_wgmma_agrees)
{
    static const int widths[] = {16, 32, 64, 96, 128, 192, 256};
    static const struct {
        const char *op, *type;
        int bits;
    } ops[] = {{"16_F32F16F16", "half_t", 16},
               {"16_F32BF16BF16", "bfloat16_t", 16},
               {"16_F16F16F16", "half_t", 16},
               {"8_F32TF32TF32", "tfloat32_t", 32},
               {"32_F32E4M3E4M3", "float_e4m3_t", 8},
               {"32_F32E5M2E5M2", "float_e5m2_t", 8},
               {"32_S32S8S8", "int8_t", 8}};
    static const char *const forms[] = {"SS<0,0>", "RS<0,0>", "SS<1,0>",
                                        "SS<0,1>", "RS<0,1>", "SS<1,1>"};
    tv_ctx *cx = tv_test_ctx();
    tv_text file = {.cx = cx};
    size_t count = 0;
    for (size_t i = 0; i < TV_COUNT(widths) * TV_COUNT(ops); i++) {
        size_t op = i % TV_COUNT(ops);
        int n = widths[i / TV_COUNT(ops)], line = 128 / ops[op].bits;
        for (size_t f = 0; f < (ops[op].bits == 16 ? TV_COUNT(forms) : 2); f++) {
            bool mn_major = forms[f][5] == '1';
            const char *majors = tv_format(cx, "<GMMA::Major::%s,GMMA::Major::%s>",
                                           forms[f][3] == '1' ? "MN" : "K", mn_major ? "MN" : "K");
            const char *buffer =
                mn_major ? tv_format(cx, "((8,%d),16):((1,128),8)", n / 8)
                         : tv_format(cx, "(%d,(%d,2)):(%d,(1,%d))", n, line, line, n * line);
            tv_printf(&file,
                      "c%zu = chain(copy(make_tiled_copy(Copy_Atom<UniversalCopy<%s>,%s>, "
                      "(16,2):(1,16)), "
                      "src=gmem((%d,%d):(1,256)), dst=smem(%s)), operand_B(make_tiled_mma("
                      "SM90_64x%dx%s_%.2s%s), src=smem(%s)))\n",
                      count++, ops[op].type, ops[op].type, n, 2 * line, buffer, n, ops[op].op,
                      forms[f], ops[op].bits == 16 ? majors : "_TN", buffer);
        }
    }
#define COUNT_FORM(...) +1 // NOLINT(bugprone-macro-parentheses)
    cr_assert_eq(count, 0 TV_WGMMA_FORMS(COUNT_FORM));
    check_file(NULL, tv_string(&file), count);
}

/* --- Campaigns --- */

static json_t *fuzz(const char *mode, int count, int code)
{
    const char *arguments =
        tv_format(tv_test_ctx(), "fuzz --kind chain --format json --count %d", count);
    return tv_test_json(OUTPUT_OF(run_on(mode, arguments), code));
}

static void check_campaign(const char *mode, int count)
{
    json_t *campaign = fuzz(mode, count, 0);
    json_int_t wrong = json_integer_value(json_object_get(campaign, "wrong_chains"));
    cr_assert_eq(json_integer_value(json_object_get(campaign, "chains")), count);
    cr_assert(wrong > count / 8 && wrong < count * 3 / 4);
}

Test(chains, a_campaign_has_right_and_wrong_ones)
{
    check_campaign("hopper", (int)tv_test_rounds(30));
}

Test(chains_on_gpu, a_campaign_has_right_and_wrong_ones)
{
    check_campaign(NULL, 2000);
}

Test(chains, a_campaign_finds_a_planted_disagreement_and_shrinks_it)
{
    setenv("MOCK_CHAINS", "swizzle", 1);
    json_t *failure = json_object_get(fuzz("hopper", 40, 1), "failure");
    const char *drawn = json_string_value(json_object_get(failure, "drawn"));
    const char *shrunk = json_string_value(json_object_get(failure, "shrunk"));
    cr_assert(shrunk && strlen(shrunk) < strlen(drawn), "%s", drawn);
    ASSERT_HAS(shrunk, "Sw<2,");
    ASSERT_HAS(OUTPUT_OF(sim("hopper", shrunk), 1), "the GPU and the simulator differ");
    unsetenv("MOCK_CHAINS");
    ASSERT_HAS(sim("hopper", shrunk).out, "elements are as simulated");
}

Test(chains, a_campaign_of_all_kinds_has_runs_of_them)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    tv_generator all = tv_make_generator(cx, library, (tv_strings){0}, 90, NULL);
    int chains = 0;
    for (int64_t number = 0; number < 65536; number++)
        chains += all.kinds.at[tv_seed_of_copy(&all, 1, number).kind_index].kind == &tv_chain_kind;
    cr_assert_eq(chains, 512);
}

Test(chains, generated_ones_can_be_launched_and_are_varied_and_parse_back)
{
    static const char *const features[] = {"TMA_LOAD", "TMA_STORE", "LDSM_T",    "STSM", "CP_ASYNC",
                                           "_RS",      "Major::MN", "transpose", "Sw<"};
    tv_ctx *cx = tv_test_ctx();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    tv_generator generator = tv_make_generator(cx, library, (tv_strings){0}, 90, "chain");
    tv_text all = {.cx = cx};
    for (uint64_t seed = 0; seed < tv_test_rounds(150); seed++) {
        tv_copy_seed copy_seed = tv_seed_of_copy(&generator, seed, 0);
        const tv_plan_spec *generated = tv_generate_copy(cx, &generator, &copy_seed);
        ASSERT_OK(cx);
        tv_put(&all, generated->text);
        const tv_plan_spec *read =
            tv_as_object(cx, tv_evaluate_text(cx, library->scope, "<generated>", generated->text),
                         &tv_plan_spec_class);
        cr_assert(read, "%s: %s", generated->text, tv_error(cx));
        tv_mark mark = tv_ctx_mark(cx);
        const tv_chain_trace *own = tv_trace_chain(cx, tv_chain_of(generated), NULL, NULL);
        const tv_chain_trace *again = tv_trace_chain(cx, tv_chain_of(read), NULL, NULL);
        cr_assert(own && again, "%s: %s", generated->text, tv_error(cx));
        cr_assert_eq(own->misplaced, again->misplaced, "%s", generated->text);
        tv_chain_launch launch = tv_chain_launch_of(cx, own, 90);
        cr_assert_null(launch.unsupported, "%s: %s", generated->text, launch.unsupported);
        cr_assert_not(launch.at_simulated_addresses, "%s", generated->text);
        tv_ctx_rewind(cx, mark);
    }
    for (size_t i = 0; i < TV_COUNT(features); i++)
        ASSERT_HAS(tv_string(&all), features[i]);
}
