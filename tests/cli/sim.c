/* tvcheck sim, and plans in tvcheck verify. */
#include "tests/support/support.h"

#define ROWS(op, tensors) \
    "copy(make_tiled_copy(Copy_Atom<" op ",half_t>,(16,8):(8,1),(1,8):(0,1))," tensors ")"
#define VECTORS(tensors) ROWS("UniversalCopy<uint128_t>", tensors)
#define LDMATRIX(op, tensor)                           \
    "copy(make_tiled_copy_A(Copy_Atom<" op ",half_t>," \
    "make_tiled_mma(SM80_16x8x16_F16F16F16F16_TN)),src=" tensor ")"
#define MISTYPED_OP "copy_trait(SM75_U32x4_LDSM_N.SrcLayout,SM75_U32x4_LDSM_N.DstLayout"

static json_t *results_of(tv_test_run run)
{
    return json_object_get(tv_test_json(run.out), "results");
}

static const char *compact(const json_t *value)
{
    char buffer[2048] = {0};
    json_dumpb(value, buffer, sizeof buffer - 1, JSON_COMPACT | JSON_ENCODE_ANY);
    for (char *c = buffer; (c = strchr(c, '"'));)
        *c = '\'';
    return tv_format(tv_test_ctx(), "%s", buffer);
}

/* "fail missed{...}": the verdict, then each finding's rule and witness. */
static const char *witnesses_of(const json_t *result)
{
    tv_text out = {.cx = tv_test_ctx()};
    const json_t *findings = json_object_get(result, "findings");
    tv_put(&out, json_string_value(json_object_get(result, "verdict")));
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        tv_printf(&out, " %s%s", json_string_value(json_object_get(finding, "rule")),
                  compact(json_object_get(finding, "witness")));
    }
    return tv_string(&out);
}

static const char *const cases[][2] = {
    {VECTORS("src=gmem((16,64):(64,1)),threads=64"),
     "fail missed{'side':'src','coordinate':'(8,0)','offset':512}"},
    {VECTORS("dst=smem((16,64):(32,1))"),
     "fail duplicate-write{'side':'dst','thread':8,'value':0,'offset':32,'coordinate':'(1,0)',"
     "'first_thread':4,'first_value':0}"},
    {VECTORS("src=gmem((16,64):(0,1))"), "pass"},
    {VECTORS("src=gmem((16,64):(-64,1))"), "pass"},
    {VECTORS("src=gmem((16,64):(64,1),extent=(10,60))"),
     "fail out-of-bounds{'side':'src','thread':7,'value':4,'offset':60,'coordinate':'(0,60)'}"},
    {VECTORS("src=gmem((16,64):(64,1),extent=(10,56))"), "pass"},
    {VECTORS("src=gmem((16,64):(1,16))"),
     "fail not-contiguous{'side':'src','thread':0,'value':1,'offset':16,'coordinate':'(0,1)',"
     "'mode':1,'stride':'16'}"},
    {VECTORS("dst=smem(Sw<1,2,4> o 0 o (16,64):(64,1))"),
     "fail not-contiguous{'side':'dst','thread':8,'value':4,'offset':64,'coordinate':'(1,4)',"
     "'mode':1,'stride':'1'}"},
    {VECTORS("src=gmem((16,64):(68,1))"),
     "fail misaligned{'side':'src','thread':8,'value':0,'offset':68,'coordinate':'(1,0)',"
     "'mode':0,'stride':'68'}"},
    {VECTORS("src=gmem((16,64):(64,1),align=8)"),
     "fail "
     "misaligned{'side':'src','thread':0,'value':0,'offset':0,'coordinate':'(0,0)','align':8}"},
    {VECTORS("src=gmem((16,64):(?{div=8},1),align=16)"), "pass"},
    {VECTORS("src=gmem((_16,_64):(64,1))"),
     "fail runtime-stride{'side':'src','mode':1,'stride':'1'}"},
    {ROWS("UniversalCopy<half_t>", "src=gmem((_16,_64):(?{div=8},1))"),
     "pass uncoalesced{'side':'src','warp':0,'step':0,'bytes':64,'sectors':18}"},
    {LDMATRIX(MISTYPED_OP ",instruction='ldmatrix.x4.trans')", "smem((16,16):(24,1))"),
     "fail "
     "wrong-element{'side':'dst','thread':0,'value':1,'coordinate':'(0,1)','arrives':'(1,0)'}"},
    {LDMATRIX(MISTYPED_OP ")", "smem((16,16):(24,1))"), "undecided"},
    {LDMATRIX("SM75_U32x4_LDSM_N", "smem((16,16):(24,1),extent=(8,16))"), "fail atom-fit{}"},
    {LDMATRIX("SM75_U32x4_LDSM_N", "smem((16,32):(32,1))"),
     "pass bank-conflict{'side':'src','warp':0,'step':0,'lanes':'0, 2, 4, 6','bank':0,'ways':4}"},
    {"wavefronts('st.shared.b32',(4,_,132,132))",
     "pass bank-conflict{'side':'dst','warp':0,'step':0,'lanes':'0, 2, 3','bank':1,'ways':2}"},
    {"wavefronts('ld.shared.b64',(0,4))",
     "fail misaligned{'side':'src','thread':1,'value':0,'offset':4}"},
};

Test(sim, findings_name_their_witnesses)
{
    tv_text script = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        tv_printf(&script, "%s\n", cases[i][0]);
    tv_test_run run = TVCHECK("verify", "--format=json", tv_test_file("a.tv", tv_string(&script)));
    ASSERT_EXIT(run, 1);
    const json_t *results = results_of(run);
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_TEXT(witnesses_of(json_array_get(results, i)), cases[i][1]);
}

Test(sim, a_conflict_suggests_a_plan_that_has_none)
{
    tv_test_run run =
        TVCHECK("sim", "--format=json", LDMATRIX("SM75_U32x4_LDSM_N", "smem((16,32):(32,1))"));
    ASSERT_EXIT(run, 0);
    const char *swizzle, *plan;
    cr_assert_eq(json_unpack(results_of(run), "[{s:[{s:{s:s,s:s}}]}]", "findings", "fix", "swizzle",
                             &swizzle, "plan", &plan),
                 0);
    ASSERT_TEXT(swizzle, "Sw<2,3,3>");
    ASSERT_EXIT(TVCHECK("sim", "--strict", plan), 0);
}

Test(sim, json_has_counts_costs_and_accesses)
{
    const char *plan = "copy(make_tiled_copy(Copy_Atom<UniversalCopy<float>,float>,2:1,1:1),"
                       "src=gmem(4:1,extent=3),dst=smem(4:2))";
    tv_test_run run = TVCHECK("sim", "--accesses", "--format=json", plan);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(compact(json_object_get(json_array_get(results_of(run), 0), "sides")),
                "{'src':{'space':'global memory','instruction':'copy.b32','missed':0,"
                "'duplicated':0,'out_of_bounds':0,'sectors':2,'ideal_sectors':2,"
                "'accesses':[[0,2],[1,null]]},"
                "'dst':{'space':'shared memory','instruction':'copy.b32','missed':0,"
                "'duplicated':0,'out_of_bounds':0,'wavefronts':2,'ideal_wavefronts':2,"
                "'accesses':[[0,4],[2,null]]}}");
}

Test(sim, says_that_the_cost_model_is_nvidias)
{
    ASSERT_HAS(TVCHECK("sim", VECTORS("src=gmem((16,64):(64,1))")).out, "cost model is NVIDIA's");
    tv_test_run amd = TVCHECK("sim", "coop_load(64,16)");
    ASSERT_HAS(amd.out, "only for NVIDIA's instructions");
    ASSERT_LACKS(amd.out, "sectors");
}

Test(sim, a_sweep_lists_only_what_does_not_hold)
{
    const char *sweep = "[" VECTORS("src=gmem((16,64):(64,1))") ",[" VECTORS(
        "src=gmem((16,64):(65,1))") "," VECTORS("src=gmem((8192,8192):(8192,1))") "]]";
    tv_test_run run = TVCHECK("sim", sweep);
    ASSERT_EXIT(run, 1);
    ASSERT_HAS(run.out, "(65,1)))  misaligned\nundecided  copy(");
    ASSERT_HAS(run.out, "1 of 3 configurations hold");
    ASSERT_LACKS(run.out, "pass  ");
    ASSERT_HAS(TVCHECK("sim", "-v", sweep).out, "pass  ");
}

Test(sim, a_file_gates_its_plans_in_every_format)
{
    const char *path = tv_test_file(
        "k.tv", "# tvcheck: allow(misaligned) the host pads it\n"
                "waived = " VECTORS(
                    "src=gmem((16,64):(65,1))") "\n"
                                                "broken = " VECTORS(
                                                    "src=gmem((16,64):(64,1)),threads=64") "\n");
    ASSERT_EXIT(TVCHECK("verify", "--only", "waived", path), 0);
    ASSERT_EXIT(TVCHECK("sim", "--from", path, "broken"), 1);
    static const char *const formats[][2] = {{"text", "k.tv:3:1: error: broken: no thread reads"},
                                             {"junit", "<failure type=\"missed\""},
                                             {"junit", "32 sectors (ideal 32)"},
                                             {"sarif", "\"ruleId\": \"missed\""},
                                             {"github", "k.tv,line=3"}};
    for (size_t i = 0; i < TV_COUNT(formats); i++)
        ASSERT_HAS(TVCHECK("verify", "--format", formats[i][0], path).out, formats[i][1]);
}

Test(sim, says_why_a_saved_paste_has_no_plan)
{
    tv_test_run run = TVCHECK("sim", tv_test_file("saved.txt", "wavefronts(ld, 32:4)\n"));
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "does not end in .tv is read as C++");
}

Test(sim, bad_input_is_rejected_with_its_cause)
{
    static const char *const errors[][2] = {
        {NULL, "needs a plan"},
        {"SM75_U32x4_LDSM_N", "found no plan"},
        {"[]", "is a list"},
        {VECTORS("src=gmem((8192,8192):(8192,1))"), "past the limit of 33554432"},
        {"wavefronts('ld.global.b32',32:4)", "no access to shared memory"},
        {"wavefronts('ld.shared.b256',32:32)", "up to 16 bytes"},
        {"wavefronts('ld.shared.b32',33:4)", "there are 33 addresses"},
        {"wavefronts('ld.shared.b32',(0,-4))", "lane 1 needs a byte address"},
        {"wavefronts('ld.shared.b32',(0,(4,8)))", "lane 1 needs a byte address"},
        {"wavefronts('ldmatrix.x2',8:16)", "lanes 0 to 15"},
    };
    for (size_t i = 0; i < TV_COUNT(errors); i++) {
        tv_test_run run = TVCHECK("sim", errors[i][0]);
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, errors[i][1]);
    }
}

/* A store by an op with no model, whose DstLayout is `dst`. */
static tv_test_run store_by_lanes(int lanes, const char *dst)
{
    return tv_test_shell("tvcheck sim 'copy(make_tiled_copy_impl(Copy_Atom<copy_trait("
                         "(%1$d,32):(32,1), %3$s, (%1$d,32):(32,1)), half_t>, "
                         "(%1$d,2):(2,1), (%2$d)), dst=smem(%2$d:1))'",
                         lanes, 2 * lanes, dst);
}

Test(sim, lanes_with_stride_0_are_not_duplicate_writes_in_a_warp_of_any_size)
{
    for (int lanes = 8; lanes <= 256; lanes *= 2) {
        tv_test_run run =
            store_by_lanes(lanes, tv_format(tv_test_ctx(), "((%d,4),128):((128,0),1)", lanes / 4));
        ASSERT_EXIT(run, 3);
        ASSERT_HAS(run.out, "dst, shared memory: 0 missed, 0 duplicated");
    }
}

Test(sim, a_fix_offers_only_ops_of_the_same_target)
{
    tv_test_run warp = store_by_lanes(32, "(32,32):(16,1)");
    tv_test_run wave = store_by_lanes(64, "(64,32):(16,1)");
    ASSERT_HAS(warp.out, "SM90_U32x1_STSM_N");
    ASSERT_HAS(wave.out, "[duplicate-write]");
    ASSERT_LACKS(wave.out, "fix:");
}

Test(sim, a_tma_plan_says_when_it_compared_no_layout)
{
    tv_test_run without = TVCHECK("sim", "tma_load(half_t, (256,64), (64,8))");
    tv_test_run with = TVCHECK("sim", "tma_load(half_t, (256,64), (64,8), smem=(64,8):(1,64))");
    ASSERT_EXIT(without, 0);
    ASSERT_EXIT(with, 0);
    ASSERT_HAS(without.out, "without smem=");
    ASSERT_LACKS(with.out, "without smem=");
}
