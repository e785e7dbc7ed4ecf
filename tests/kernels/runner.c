/* `verify --gpu` against the driver of mock/driver.c. */
#include "tests/kernels/mock.h"

Test(runner, a_kernel_that_fails_affects_only_its_own_result)
{
    static const char *const reasons[] = {
        "it faulted: misaligned address (CUDA_ERROR_MISALIGNED_ADDRESS)",
        "its process crashed",
        "it did not finish within 1 s",
        "stmatrix.x1 needs sm_90 or later, and this card is sm_75",
    };
    tv_test_run run = on_mock("", "verify --gpu --format json SM75_U32x1_LDSM_N SM75_U32x2_LDSM_N "
                                  "SM75_U32x4_LDSM_N SM90_U32x1_STSM_N 'UniversalCopy<uint32_t>'");
    ASSERT_EXIT(run, 3);
    json_t *results = json_object_get(tv_test_json(run.out), "results");
    for (size_t i = 0; i < TV_COUNT(reasons); i++) {
        json_t *result = json_array_get(results, i);
        ASSERT_TEXT(json_string_value(json_object_get(result, "verdict")), "undecided");
        ASSERT_HAS(json_string_value(json_object_get(result, "reason")), reasons[i]);
    }
    json_t *last = json_array_get(results, TV_COUNT(reasons));
    ASSERT_TEXT(json_string_value(json_object_get(last, "verdict")), "pass");
    ASSERT_TEXT(json_string_value(json_array_get(json_object_get(last, "evidence"), 2)),
                "hardware");
}

Test(runner, no_usable_gpu_is_exit_3_with_the_cause)
{
    static const char *const cases[][2] = {
        {"none", "no device (CUDA_ERROR_NO_DEVICE)"},
        {"old", "the driver, CUDA 11.4, is too old"},
        {"kepler", "Mock is an sm_35, and CUDA"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = on_mock(cases[i][0], "verify --gpu 2>&1");
        ASSERT_EXIT(run, 3);
        ASSERT_HAS(run.out, cases[i][1]);
        run = on_mock(cases[i][0], "infer --gpu ldmatrix.x4");
        ASSERT_EXIT(run, 3);
        ASSERT_HAS(run.err, cases[i][1]);
    }
}

static tv_test_run record(const char *mode, const char *path, const char *name)
{
    return on_mock(mode, tv_format(tv_test_ctx(), "verify --record '%s' '%s'", path, name));
}

Test(runner, recording_keeps_other_entries_and_other_files)
{
    const char *old = "tvcheck recording 1\n\nop Other\nsource 0000000000000007\ncard A\ndriver B\n"
                      "shape 1 threads, 8 bits to 8\nT0 = T0[0..7]\n\nend\n";
    const char *path = tv_test_file("ops.rec", old), *notes = tv_test_file("notes.txt", "mine\n");
    ASSERT_EXIT(record("none", path, "UniversalCopy<uint32_t>"), 3);
    ASSERT_TEXT(tv_test_read(path), old);

    ASSERT_EXIT(record("", path, "UniversalCopy<uint32_t>"), 0);
    ASSERT_HAS(tv_test_read(path), "op Other\n");
    ASSERT_HAS(tv_test_read(path), "card Mock (sm_75)\n");
    tv_test_run replayed =
        TVCHECK("verify", "--replay", path, "--format", "json", "UniversalCopy<float>");
    ASSERT_EXIT(replayed, 0);
    ASSERT_HAS(replayed.out, "\"recorded\"");

    const char *hopper = tv_test_read(tv_test_source_path("tests/data/gpu/hopper.rec"));
    ASSERT_EXIT(record("", tv_test_file("ops.rec", hopper), "SM90_U32x1_STSM_N"), 3);
    ASSERT_TEXT(tv_test_read(path), hopper);

    ASSERT_EXIT(record("", notes, "UniversalCopy<uint32_t>"), 2);
    ASSERT_TEXT(tv_test_read(notes), "mine\n");
}
