/* Chains as a user meets them: in files, in reports, and under --require. */
#include "tests/support/support.h"

#define PARTS "--from", "tests/data/chains/ops.hpp", "--from", "tests/data/chains/parts.tv"
#define WRONG "chain(fill<s>, read<plain>, operand_A(m22))"
#define FP8 "chain(load8, copy(pairs<Interleave>), store8)"

static json_t *first_result(const char *report)
{
    return json_array_get(json_object_get(tv_test_json(report), "results"), 0);
}

static const char *step_field(json_t *result, size_t step, const char *key)
{
    return json_string_value(
        json_object_get(json_array_get(json_object_get(result, "steps"), step), key));
}

Test(commands, the_examples_pass_strictly_and_with_no_warning)
{
    tv_test_run run = TVCHECK("verify", "--strict", "--require", "model", "examples/chains");
    ASSERT_HAS(OUTPUT_OF(run, 0), "13 passed");
    ASSERT_TEXT(run.err, "");
}

Test(commands, json_has_the_count_and_the_steps)
{
    json_t *result = first_result(OUTPUT_OF(TVCHECK("sim", PARTS, "--format", "json", WRONG), 1));
    ASSERT_TEXT(json_string_value(json_object_get(result, "kind")), "plan");
    cr_expect_eq(json_integer_value(json_object_get(result, "misplaced")), 3584);
    cr_assert_eq(json_array_size(json_object_get(result, "steps")), 3);
    ASSERT_TEXT(step_field(result, 1, "name"), "ldmatrix.x4");
    ASSERT_TEXT(step_field(result, 1, "reads"), "shared memory");
    json_t *sides = json_object_get(json_array_get(json_object_get(result, "steps"), 1), "sides");
    cr_expect_eq(json_integer_value(json_object_get(json_object_get(sides, "src"), "wavefronts")),
                 1024);
}

Test(commands, every_format_reports_the_finding)
{
    static const char *const formats[] = {"text", "junit", "sarif", "github", "html"};
    for (size_t i = 0; i < TV_COUNT(formats); i++)
        ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", PARTS, "--format", formats[i], WRONG), 1),
                   "3584 of 4096 elements are misplaced");
}

Test(commands, a_waiver_or_a_baseline_accepts_a_chain)
{
    const char *waived =
        tv_test_file("waived.tv", "# tvcheck: allow(wrong-element) known\na = " WRONG "\n");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("verify", PARTS, waived), 0), "1 suppressed");

    const char *file = tv_test_file("a.tv", "a = " WRONG "\n"),
               *baseline = tv_test_scratch("baseline.json");
    ASSERT_EXIT(TVCHECK("verify", PARTS, file, "--write-baseline", baseline), 0);
    ASSERT_EXIT(TVCHECK("verify", PARTS, file, "--baseline", baseline), 0);
    tv_test_file("a.tv", "a = chain(fill<s>, read<smem((64,64):(72,1))>, operand_A(m22))\n");
    ASSERT_EXIT(TVCHECK("verify", PARTS, file, "--baseline", baseline), 1);
}

Test(commands, require_applies_to_the_weakest_step)
{
    ASSERT_EXIT(TVCHECK("sim", PARTS, "--require", "model", FP8), 0);
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", PARTS, "--require", "hardware", FP8), 3), "[unproven]");
    ASSERT_HAS(OUTPUT_OF(TVCHECK("sim", PARTS, "--require", "model",
                                 "chain(singly<unknown>, operand_A(unknown))"),
                         3),
               "[unproven]");
}

Test(commands, an_op_may_be_emulated)
{
    tv_test_needs_nvrtc();
    json_t *result =
        first_result(OUTPUT_OF(TVCHECK("sim", PARTS, "--emulate", "--format", "json", FP8), 0));
    ASSERT_TEXT(step_field(result, 0, "evidence"), "model");
    ASSERT_TEXT(step_field(result, 1, "evidence"), "emulated");
}

#define MMA_OPS "tests/data/gpu/mma_ops.hpp", "tests/data/gpu/mma_ops.rec"
#define COPY_OPS "tests/data/releases/0.1.0/composite.hpp", "tests/data/releases/0.1.0/ops.rec"
#define INTO(op)                                                                               \
    "chain(copy(make_tiled_copy_A(Copy_Atom<UniversalCopy<half_t>,half_t>, make_tiled_mma(" op \
    ")), src=gmem((32,32):(32,1))), operand_A(" op "))"
#define BY(op, values)                                                                  \
    "copy(make_tiled_copy_impl(Copy_Atom<" op ",half_t>, ((4,8),(2,2)):((32,1)," values \
    "), (16,8)), "
#define THROUGH(op, values)                                                         \
    "chain(" BY(op, values) "src=smem((32,8):(8,1))), " BY("UniversalCopy<half_t>", \
                                                           values) "dst=gmem((32,8):(8,1))))"

/* Each op stands under its own trait, and under a wrong one. */
Test(commands, an_op_may_be_replayed)
{
    static const struct {
        const char *header, *recording, *chain;
        size_t step;
        int misplaced;
    } cases[] = {
        {MMA_OPS, INTO("TwoSteps"), 1, 0},
        {MMA_OPS, INTO("TwoStepsMisdescribed"), 1, 512},
        {COPY_OPS, THROUGH("LoadZipped", "(8,16)"), 0, 0},
        {COPY_OPS, THROUGH("LoadZippedMisdescribed", "(16,8)"), 0, 128},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("sim", "--from", cases[i].header, "--replay", cases[i].recording,
                                  "--format", "json", cases[i].chain);
        json_t *result = first_result(OUTPUT_OF(run, cases[i].misplaced != 0));
        ASSERT_TEXT(step_field(result, cases[i].step, "evidence"), "recorded");
        cr_expect_eq(json_integer_value(json_object_get(result, "misplaced")), cases[i].misplaced);
    }
}
