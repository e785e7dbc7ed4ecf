/* Each limit, at its boundary. */
#include "tests/tma/copies.h"

#include <stdlib.h>

#define U4 "CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B"

/* "box[0]=64 swizzle=32": each finding's field and next legal value. */
static const char *next_legal_values(const char *plan)
{
    tv_test_run run = TVCHECK("sim", "--format=json", plan);
    ASSERT_TEXT(run.err, "");
    json_t *result = json_array_get(json_object_get(tv_test_json(run.out), "results"), 0), *finding;
    tv_text out = {.cx = tv_test_ctx()};
    size_t i;
    json_array_foreach(json_object_get(result, "findings"), i, finding)
    {
        ASSERT_TEXT(json_string_value(json_object_get(finding, "rule")), "descriptor-limit");
        json_t *witness = json_object_get(finding, "witness");
        json_t *legal = json_object_get(witness, "next_legal");
        tv_printf(&out, "%s%s=%s", i ? " " : "",
                  json_string_value(json_object_get(witness, "field")),
                  json_is_string(legal) ? json_string_value(legal)
                                        : tv_format(out.cx, "%lld", json_integer_value(legal)));
    }
    return tv_string(&out);
}

Test(tma_limits, each_names_its_field_and_the_next_legal_value)
{
    static const char *const cases[][2] = {
        {"load(half_t, (8,1,1,1,1,1), (8,1,1,1,1,1))", "rank=5"},
        {"load(half_t, (8,8), (8,1), interleave=16)", "rank=3"},
        {"load(half_t, 64, 8, align=8)", "align=16"},
        {"load(half_t, (16,1,1), (16,1,1), align=16, interleave=32, swizzle=32)", "align=32"},
        {"load(half_t, (8,0), (8,1))", "sizes[1]=1"},
        {"load(half_t, (1<<32)+1, 8)", "sizes[0]=2147483648"},
        {"load(half_t, (1<<31)+1, 8)", "sizes[0]=2147483648"},
        {"load(half_t, (100,8), (8,1))", "strides[0]=208"},
        {"load(half_t, (8,1,1), (8,1,1), strides=(-16,1<<40))",
         "strides[0]=0 strides[1]=1099511627760"},
        {"load(half_t, (8,1,1), (8,1,1), strides=(16,32), interleave=32, swizzle=32)",
         "strides[0]=32"},
        {"load(uint8_t, (512,512), (272,257))", "box[0]=256 box[1]=256"},
        {"load(float, (64,8), (0,0))", "box[0]=4 box[1]=1"},
        {"load(half_t, 64, 4)", "box[0]=8"},
        {"load(half_t, (8,1,1), (4,1,1), interleave=16)", "box[0]=8"},
        {"load(half_t, 256, 128, swizzle=128)", "box[0]=64"},
        {"load(float, 256, 20, swizzle=64)", "box[0]=16"},
        {"load(double, 256, 5, swizzle=32)", "box[0]=4"},
        {"load(float, (256,256), (256,228))", "box[1]=227"},
        {"load(float, (256,256,4), (256,256,4))", "box[2]=1 box[1]=227"},
        {"load(uint8_t, (16,256,256), (16,256,16), swizzle=128, element_strides=(1,1,2))",
         "box[2]=14"},
        {"load(half_t, (8,8), (8,1), element_strides=(0,9))",
         "element_strides[0]=1 element_strides[1]=8"},
        {"load(int, 8, 4, fill=nan)", "fill=zero"},
        {"load(half_t, (16,1,1), (16,1,1), interleave=32)", "swizzle=32"},
        {"load(half_t, (64,8), (8,1), at=(-20,1<<31))", "at[0]=-16 at[1]=2147483647"},
        {"store(half_t, (64,8), (8,1), at=(-8,-1))", "at[0]=0 at[1]=0"},
        {"store(half_t, 64, 8, smem_offset=64)", "smem_offset=128"},
        {"load(4, 33, 32)", "sizes[0]=34"},
        {"load(6, (192,2), (64,1), strides=144, align=16)",
         "align=32 sizes[0]=256 strides[0]=160 box[0]=128"},
        {"load(6, (128,1,1), (128,1,1), interleave=16)", "interleave=0"},
        {"load(6, 128, 128, swizzle=64)", "swizzle=128"},
        {"load(6, 128, 128, swizzle=atom_64b)", "swizzle=128"},
        {"load(" U4 ", 128, 128, swizzle=atom_64b)", "swizzle=128"},
        {"store(" U4 ", 128, 128)", "type=CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B"},

        {"store(6, 128, 128, swizzle=atom_64b)", ""},
        {"load(float, (256,256), (256,227), align=16, smem_offset=128)", ""},
        {"load(half_t, (1<<31,1), (256,256), strides=(1<<40)-16, element_strides=(8,8), "
         "at=(-8,-1))",
         ""},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_TEXT(next_legal_values(tv_format(tv_test_ctx(), "tma_%s", cases[i][0])),
                    cases[i][1]);
}

static int index_of(const char *word, const char *const *words)
{
    int i = 0;
    while (!tv_equal(words[i], word))
        i++;
    return i;
}

static void apply_next_legal(tv_tma *t, const tv_plan_error *error)
{
    const char *field = error->field, *bracket = strchr(field, '[');
    tv_tma_dimension *m = &t->dimensions[bracket ? strtol(bracket + 1, NULL, 10) : 0];
    const struct {
        const char *name;
        int64_t *value;
    } numbers[] = {{"sizes", &m->size},      {"strides", &m[1].stride},
                   {"box", &m->box},         {"element", &m->step},
                   {"at", &m->at},           {"align", &t->align},
                   {"smem", &t->smem_offset}};
    for (size_t i = 0; i < TV_COUNT(numbers); i++)
        if (tv_starts_with(field, numbers[i].name))
            *numbers[i].value = error->legal;
    if (tv_equal(field, "rank"))
        t->rank = (int)error->legal;
    if (tv_equal(field, "fill"))
        t->nan_fill = false;
    if (tv_equal(field, "type"))
        t->type = TV_TMA_U4;
    if (tv_equal(field, "interleave"))
        t->interleave = (tv_tma_interleave)index_of(error->legal_word, tv_tma_interleave_words);
    if (tv_equal(field, "swizzle"))
        t->swizzle = (tv_tma_swizzle)index_of(error->legal_word, tv_tma_swizzle_words);
}

Test(tma_limits, following_the_findings_leads_to_a_legal_copy)
{
    tv_ctx *cx = tv_test_ctx();
    for (uint64_t seed = 0; seed < tv_test_rounds(3000); seed++) {
        tv_tma t = tv_test_borderline_tma(seed, true);
        /* No swizzle is legal for both this type and this interleave. */
        bool unsatisfiable = t.type == TV_TMA_U4_PADDED && t.interleave == TV_TMA_INTERLEAVE_32B;
        size_t errors = !unsatisfiable;
        for (int round = 0; errors && round < 5; round++) {
            tv_plan plan = {0};
            tv_tma_check_descriptor(cx, &t, &plan);
            tv_tma_check_instruction(cx, &t, &plan);
            errors = plan.errors.count;
            for (size_t i = 0; i < errors; i++)
                apply_next_legal(&t, &plan.errors.at[i]);
        }
        if (errors)
            cr_assert_fail("seed %" PRIu64 ": %s", seed, tv_tma_spec(cx, &t)->text);
    }
    ASSERT_OK(cx);
}
