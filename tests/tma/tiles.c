/* copy(...) of the atoms that CuTe's TMA builders make. */
#include "sim/plans/tma_tile.h"
#include "tests/support/plans.h"
#include "tests/tma/copies.h"
#include "verify/campaign/kind.h"
#include "verify/plans/judge_plan.h"

#define NAMES                                                                              \
    "g = gmem((1000,4096):(4096,1), type=half_t)\n"                                        \
    "s = tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>, (128,64))\n"                     \
    "s3 = tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>, (128,64,3))\n"                  \
    "load = make_tma_copy(SM90_TMA_LOAD, g, s)\n"                                          \
    "t = local_tile(get_tma_tensor(load, (1000,4096)), (128,64), (3,1))\n"                 \
    "atom = make_tma_atom(SM90_TMA_LOAD_MULTICAST, g, s, (128,64), 2)\n"                   \
    "row = group_modes<0,2>(local_tile(get_tma_tensor(atom), (128,64), (3,_)))\n"          \
    "tg, ts = tma_partition(atom, 1, 2:1, group_modes<0,2>(smem(s3, type=half_t)), row)\n" \
    "multi = make_tma_copy(SM90_TMA_LOAD_MULTICAST, g, s, 2)\n"                            \
    "rows = local_tile(get_tma_tensor(multi), (128,64), (_,_))\n"                          \
    "mg = group_modes<0,3>(partition_S(multi, rows, 1))\n"                                 \
    "ms = group_modes<0,3>(partition_D(multi, smem(s3), 1))\n"                             \
    "mma = make_tiled_mma(SM100_MMA_F16BF16_2x1SM_SS<half_t,half_t,float,256,256,"         \
    "UMMA::Major::K,UMMA::Major::K>)\n"                                                    \
    "u = UMMA::tile_to_mma_shape(UMMA::Layout_K_SW128_Atom<half_t>, "                      \
    "partition_shape_A(mma, (256,64)))\n"
#define PAIR \
    "make_tma_atom_A_sm100(SM100_TMA_2SM_LOAD_MULTICAST, g, u, (256,256,64), mma, (2,1,2,1))"

static const tv_plan_spec *spec_of(const char *expression)
{
    static const tv_library *library;
    tv_ctx *cx = tv_test_ctx();
    tv_library_options options = {0};
    TV_PUSH(cx, &options.from, tv_test_file("names.tv", NAMES));
    library = library ? library : tv_library_open(cx, &options);
    const tv_value *value = tv_evaluate_text(cx, library->scope, "<test>", expression);
    const tv_plan_spec *spec = tv_as_object(cx, value, &tv_plan_spec_class);
    ASSERT_OK(cx);
    return spec;
}

static const tv_result *judged(const char *expression)
{
    tv_ctx *cx = tv_test_ctx();
    tv_result *result = tv_result_of_spec(cx, spec_of(expression));
    tv_judge_plan(cx, result, (tv_plan_options){.fixes = true});
    ASSERT_OK(cx);
    return result;
}

/* "(0,64)@8192": each instruction's coordinates, and its address in bytes. */
static const char *boxes_text(const tv_tma_boxes *boxes)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (int64_t i = 0; i < boxes->ctas * boxes->count; i++) {
        const tv_tuple *at =
            tv_tuple_of_words(out.cx, boxes->at[i].at, (size_t)boxes->descriptor.rank);
        tv_printf(&out, "%s%s@%" PRId64,
                  !i                 ? ""
                  : i % boxes->count ? " "
                                     : "; ",
                  tv_tuple_text(out.cx, at), boxes->at[i].start);
    }
    return tv_string(&out);
}

Test(tma_tiles, issue_these_boxes_and_expect_these_bytes)
{
    static const struct {
        const char *copy, *boxes;
        int64_t bytes;
    } cases[] = {
        {"copy(load, dst=smem(s), at=(7,2))", "(128,896)@0", 16384},
        {"copy(load, origin=(5,8), at=(1,0))", "(8,133)@0", 16384},
        {"copy(load, dst=smem(s3), stage=2)", "(0,0)@32768", 16384},
        {"copy(load, dst=smem(s3, type=half_t)(_,_,1))", "(0,0)@16384", 16384},
        {"copy(load, local_tile(g, (128,64), (3,1)), smem(s))", "(64,384)@0", 16384},
        {"copy(load, partition_S(load, t, 0), partition_D(load, smem(s, type=half_t), 0))",
         "(64,384)@0", 16384},
        {"copy(load, dst=smem(tile_to_shape(s, (128,128))), at=(0,1))", "(128,0)@0 (192,0)@16384",
         32768},
        {"copy(make_tma_copy(SM90_TMA_LOAD_MULTICAST, g, s, 2), at=(3,0))",
         "(0,384)@0; (0,448)@8192", 16384},
        {"copy(make_tma_atom(SM90_TMA_LOAD_MULTICAST, g, tile_to_shape(s, (128,128)), (128,128), "
         "2))",
         "(0,0)@0 (64,0)@16384; (0,64)@8192 (64,64)@24576", 32768},
        {"copy(make_tma_atom(SM90_TMA_LOAD, g, s, (128,64)), dst=smem(group<0,2>(s3)), stage=1)",
         "(0,0)@16384", 16384},
        {"copy(atom, tg(_,5), ts(_,2))", "(320,384)@32768; (320,448)@40960", 16384},
        {"copy(multi, mg(_,3,5), ms(_,2))", "(320,384)@32768; (320,448)@40960", 16384},
        {"copy(multi, mg(_,3,_)(_,5), ms(_,2))", "(320,384)@32768; (320,448)@40960", 16384},
        {"copy(load, local_tile(g, (128,128), (0,1)), smem(tile_to_shape(s, (128,128))))",
         "(128,0)@0 (192,0)@16384", 32768},
        {"copy(load.with(*pipeline.producer_get_barrier(state), 0, "
         "TMA::CacheHintSm90::EVICT_LAST))",
         "(0,0)@0", 16384},
        {"copy(atom.with(barriers[stage], create_tma_multicast_mask<1>((2,2):(1,2), (1,0))), "
         "tg(_,5), ts(_,2))",
         "(320,384)@32768; (320,448)@40960", 16384},
        {"copy(make_tma_copy<tfloat32_t>(SM90_TMA_LOAD, gmem((8,8):(8,1), type=float), "
         "(8,8):(8,1)))",
         "(0)@0", 256},
        {"copy(make_tma_copy<uint64_t>(SM90_TMA_LOAD, g, s, (128,64), 1), at=(1,3))", "(48,128)@0",
         16384},
        {"copy(make_tma_copy(SM90_TMA_STORE, g, s), src=smem(s), at=(7,63))", "(4032,896)@0", 0},
        {"copy(" PAIR ", at=(3,1))", "(64,768)@0; (64,832)@8192", 32768},
        {"copy(make_tma_copy(SM90_TMA_LOAD, gmem((?,?,?):(?,_1,?), type=half_t), s, (128,64), 1), "
         "src=gmem((300,64,4):(256,1,64)), at=(2,0,3))",
         "(0,256,3)@0", 16384},
        {"copy(make_tma_copy(SM90_TMA_LOAD, gmem(((4,1000),128):((128,4096),1), type=half_t), s), "
         "at=(31,1))",
         "(64,0,992)@0", 16384},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = judged(cases[i].copy);
        cr_assert(result->outcome == TV_RESULT_PASS && result->evidence[TV_BY_MODEL], "%s",
                  cases[i].copy);
        cr_assert_eq(result->of_plan.barrier_bytes, cases[i].bytes, "%s", cases[i].copy);
        ASSERT_TEXT(boxes_text(tv_lower(tv_test_ctx(), result->of_plan.spec)->boxes),
                    cases[i].boxes);
    }
}

Test(tma_tiles, the_second_cta_of_a_pair_is_a_case_of_its_own)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_plan *first = tv_lower(cx, spec_of("copy(" PAIR ", at=(3,1))"));
    const tv_plan *second = tv_lower(cx, first->other_case);
    ASSERT_TEXT(boxes_text(second->boxes), "(64,896)@0; (64,960)@8192");
    cr_assert(!second->other_case && second->dst.rows == 128 && second->dst.columns == 64);
    cr_assert(second->src.wanted[103] == 999 * 4096 + 64 &&
              second->src.wanted[104] == TV_GUARDED_OFF);
}

Test(tma_tiles, each_fault_gets_its_rule)
{
    static const struct {
        const char *copy;
        tv_rule_id rule;
        const char *message;
    } cases[] = {
        {"copy(load, dst=smem((128,64):(64,1)))", TV_RULE_WRONG_ELEMENT, "7168 of 8192"},
        {"copy(load, dst=smem(Sw<3,3,3> o (128,64):(1,128)))", TV_RULE_WRONG_ELEMENT, "of 8192"},
        {"copy(load, dst=smem((128,64):(72,1)))", TV_RULE_MISSED, "no thread writes"},
        {"copy(make_tma_copy(SM90_TMA_LOAD, g, s, 2))", TV_RULE_MISSED, "4096 of the 8192"},
        {"copy(make_tma_copy(SM90_TMA_LOAD, g, Sw<3,3,3> o (16,32):(32,1)))", TV_RULE_MISSED,
         "no thread writes"},
        {"copy(make_tma_copy(SM90_TMA_STORE, gmem((128,60):(64,1), type=half_t), s))",
         TV_RULE_OUT_OF_BOUNDS, "writes 512 elements outside dst"},
        {"copy(load, dst=smem(tile_to_shape(s, (128,64,15))))", TV_RULE_OUT_OF_BOUNDS, "245760"},
        {"copy(make_tma_copy(SM90_TMA_LOAD, gmem((128,100):(100,1), type=half_t), s))",
         TV_RULE_DESCRIPTOR_LIMIT, "strides[0] is 200"},
        {"copy(load, origin=(0,4))", TV_RULE_DESCRIPTOR_LIMIT, "at[0] is 4"},
        {"copy(load, dst=smem(s, align=16))", TV_RULE_DESCRIPTOR_LIMIT, "align is 16"},
        {"copy(make_tma_copy(SM90_TMA_LOAD, g, (3,8):(8,1)), dst=smem((3,8,2):(8,1,24)))",
         TV_RULE_DESCRIPTOR_LIMIT, "smem_offset is 48"},
        {"copy(make_tma_copy(SM90_TMA_REDUCE_ADD, gmem((8,16):(16,1), type=uint8_t), "
         "(8,16):(16,1)))",
         TV_RULE_DESCRIPTOR_LIMIT, "one that add can reduce"},
        {"copy(make_tma_copy(CopyReduceBulkTensorTileS2GOp(ReductionKind.OR), "
         "gmem((8,2):(4,1), type=int64_t), (8,2):(2,1)))",
         TV_RULE_DESCRIPTOR_LIMIT, "one that or can reduce"},
        {"copy(multi.with(barrier, 4))", TV_RULE_ATOM_FIT, "0x4 names 1 CTA, but 2 issue"},
        {"copy(atom.with(barrier, 0))", TV_RULE_ATOM_FIT, "names 0 CTAs"},
        {"copy(load, dst=smem(Sw<3,3,3> o (128,64,2):(64,1,4096)))", TV_RULE_OUT_OF_BOUNDS,
         "overlap"},
        {"copy(make_tma_copy<uint32_t>(SM90_TMA_REDUCE_ADD, gmem((8,8):(8,1), type=float), "
         "(8,8):(8,1)))",
         TV_RULE_ATOM_FIT, "reduce its bits as uint32_t"},
        {"copy(make_tma_copy<tfloat32_t>(SM90_TMA_LOAD, g, s))", TV_RULE_ATOM_FIT,
         "round its bits"},
        {"copy(make_tma_copy(SM90_TMA_REDUCE_ADD, gmem((8,32):(0,1)), (1,32):(32,1)), "
         "smem((8,32):(32,1)))",
         TV_RULE_ATOM_FIT, "Ambiguous scatter"},
        {"copy(make_tma_copy(SM90_TMA_STORE, gmem((8,32):(16,_1)), (8,32):(32,1)))",
         TV_RULE_DUPLICATE_WRITE, "more than once"},
        {"copy(load, dst=smem((64,128):(128,1)))", TV_RULE_ATOM_FIT, "not a whole number"},
        {"copy(make_tma_copy(SM90_TMA_LOAD_MULTICAST, g, s, 3))", TV_RULE_ATOM_FIT, "3"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const tv_result *result = judged(cases[i].copy);
        cr_assert_eq(result->outcome, TV_RESULT_FAIL, "%s", cases[i].copy);
        ASSERT_HAS(result->findings.at[0]->message, cases[i].message);
        cr_assert_eq(result->findings.at[0]->rule->id, cases[i].rule, "%s", cases[i].copy);
    }
}

Test(tma_tiles, either_the_descriptor_or_the_buffer_gives_way)
{
    const tv_result *result =
        judged("copy(make_tma_copy(SM90_TMA_LOAD, g, (128,64):(64,1)), dst=smem(s3))");
    const tv_fix *fix = &result->findings.at[0]->fix;
    ASSERT_HAS(fix->code, "smem((128,64,3):(64,1,8192))");
    const char *fixed = tv_format(tv_test_ctx(), "copy(%s, dst=smem(s3))", fix->changes.at[0].text);
    cr_assert_eq(judged(fixed)->outcome, TV_RESULT_PASS);
}

Test(tma_tiles, hint_at_a_swizzle_of_bytes_and_at_an_edge_that_was_not_checked)
{
    const tv_strings *notes =
        &judged("copy(load, dst=smem(Sw<3,4,3> o (128,64):(64,1)))")->findings.at[0]->notes;
    ASSERT_HAS(notes->at[notes->count - 1], "smem((128,64):(64,1), swizzle=Sw<3,4,3>)");
    const tv_result *inner =
        judged("copy(make_tma_copy(SM90_TMA_STORE, gmem((128,100):(128,1), type=half_t), s))");
    ASSERT_HAS(inner->unchecked, "a row has 200 bytes");
}

Test(tma_tiles, a_pass_says_what_it_knows_of_the_mask)
{
    ASSERT_HAS(judged("copy(multi)")->unchecked, "no mask was checked");
    ASSERT_HAS(judged("copy(multi.with(barrier, ?))")->unchecked, "no mask was checked");
    const tv_result *given = judged("copy(multi.with(barrier, 5))");
    ASSERT_HAS(given->unchecked, "those very CTAs");
    ASSERT_TEXT(spec_of(given->of_plan.spec->text)->text, given->of_plan.spec->text);
    cr_assert_eq(judged("copy(multi.with(barrier, 15))")->outcome, TV_RESULT_UNDECIDED);
    cr_assert_null(judged("copy(load.with(barrier, 15))")->unchecked);
}

Test(tma_tiles, a_reduction_may_reach_an_address_twice)
{
    for (int stride = 0; stride <= 16; stride += 16) {
        const char *copy = tv_format(
            tv_test_ctx(),
            "copy(make_tma_copy(SM90_TMA_REDUCE_ADD, gmem((7,32):(%d,_1)), (8,32):(32,1)))",
            stride);
        cr_assert_eq(judged(copy)->outcome, TV_RESULT_PASS, "%s", copy);
    }
    const tv_result *overrun =
        judged("copy(make_tma_copy(SM90_TMA_REDUCE_ADD, gmem((8,30):(16,_1)), (8,32):(32,1)))");
    cr_assert(tv_has_fired(overrun, TV_RULE_OUT_OF_BOUNDS));
}

Test(tma_tiles, what_cannot_be_placed_is_undecided)
{
    const tv_result *result =
        judged("copy(make_tma_copy(SM90_TMA_LOAD, gmem((?,?):(?,_1), type=half_t), s))");
    cr_assert_eq(result->outcome, TV_RESULT_UNDECIDED);
    ASSERT_HAS(result->reason, "src=gmem");
}

Test(tma_tiles, bad_arguments_are_errors)
{
    static const char *const cases[][2] = {
        {"copy(load, at=(8,0))", "has 8 tiles along its extent of 1000"},
        {"copy(load, at=(-1,0))", "is outside the tensor"},
        {"copy(load, origin=(1000,0))", "no element of the tile"},
        {"copy(load, at=(0,0,0))", "has more modes"},
        {"copy(load, at=(?,0))", "known integers"},
        {"copy(load, dst=smem(s3), stage=3)", "has 3 stages"},
        {"copy(load, smem(s))", "so its buffer is dst="},
        {"copy(load, dst=g)", "is written smem(...)"},
        {"copy(load, src=gmem((128,64):(64,1)))", "neither the tensor"},
        {"copy(load, src=local_tile(g, (64,64), (1,0)))", "not one of the copy's tiles"},
        {"copy(load, dst=smem((128,64):(64,1), type=float))", "32-bit elements"},
        {"copy(load, tg(_,0), ts(_,0))", "among 2 CTAs, but the atom's box is divided among 1"},
        {"copy(atom, tg(_,0), smem(s))", "one tma_partition"},
        {"copy(multi, partition_S(multi, t, 0), ms(_,0))", "of CTA 0, but dst is that of CTA 1"},
        {"copy(atom, get<0>(tma_partition(atom, 0, 2:1, group<0,2>(s3), row))(_,0), ts(_,0))",
         "of CTA 0, but dst is that of CTA 1"},
        {"copy(multi, dst=partition_D(multi, smem(s), 2))", "not its rank in the cluster"},
        {"copy(atom, dst=coalesce(ts))", "cut from a CTA's share"},
        {"copy(atom, tg(_,0), ts(_,3))", "passes its edge"},
        {"copy(load, partition_S(load, local_tile(g, (128,64), (0,0)), 0))", "get_tma_tensor"},
        {"copy(load, t, smem(tile_to_shape(s, (128,128))))", "the buffer's shape (128,128)"},
        {"copy(multi.with(barrier))", "needs the mask"},
        {"copy(multi.with(barrier, 65536))", "65535"},
        {"copy(make_tma_copy(SM90_TMA_STORE, g, s).with(barrier))", "takes no barrier"},
        {"copy(load, threads=32)", "one thread of each CTA"},
        {"copy(gmem(8:1), smem(8:1), at=0)", "only a TMA copy"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("sim", "--from", tv_test_file("names.tv", NAMES), cases[i][0]);
        ASSERT_EXIT(run, 2);
        ASSERT_HAS(run.err, cases[i][1]);
    }
}

/* The builder and the partition are algebra, and the model is index arithmetic. */
Test(tma_tiles, a_random_copy_passes_and_reads_back_and_fails_without_its_swizzle)
{
    for (uint64_t seed = 0; seed < tv_test_rounds(120); seed++) {
        tv_ctx *cx = tv_ctx_new();
        tv_tma_copy copy = tv_generate_tma_copy(cx, &(tv_choices){.random = {seed}});
        const tv_plan_spec *spec = tv_tma_copy_spec(cx, &copy);
        ASSERT_OK(cx);
        const tv_result *result = tv_try_plan(cx, spec);
        cr_assert(result && result->outcome == TV_RESULT_PASS, "%s", spec->text);
        if (seed % 8 == 0)
            ASSERT_TEXT(tv_test_spec(spec->text)->text, spec->text);
        const tv_plan *plan = tv_lower(cx, spec);
        if (copy.buffer->outer &&
            tv_is_offset(plan->src.wanted[plan->src.rows * plan->src.columns - 1]) &&
            !plan->boxes->descriptor.store) {
            copy.buffer = tv_inner(cx, copy.buffer);
            result = tv_try_plan(cx, tv_tma_copy_spec(cx, &copy));
            cr_assert(tv_has_fired(result, TV_RULE_WRONG_ELEMENT), "%s", spec->text);
        }
        tv_ctx_free(cx);
    }
}

#define BLOCK(threads)                                                                       \
    "TiledCopy\n  Tiler_MN: (_16,_32)\n  TiledLayout_TV: " threads "\nCopy_Atom\n"           \
    "  ThrID: _1:_0\n  ValLayoutSrc: (_1,_512):(_0,_1)\n  ValLayoutDst: (_1,_512):(_0,_1)\n" \
    "  ValLayoutRef: (_1,_512):(_0,_1)\n  ValueType: 16b\n, src=gmem((16,32):(128,1)), "
#define MULTICAST BLOCK("(_2,(((_32,_16),_1))):(_8,(((_16,_1),_0)))")

Test(tma_tiles, a_print_block_is_a_tma_copy_if_the_builder_prints_the_same)
{
    const tv_result *result = judged("copy(" MULTICAST "dst=smem(Sw<2,3,3> o (16,32):(32,1)))");
    cr_assert(result->outcome == TV_RESULT_PASS && result->of_plan.barrier_bytes == 1024);
    ASSERT_HAS(result->unchecked, "print block");
    result = judged("copy(" MULTICAST "dst=smem((16,32):(1,16)))");
    ASSERT_HAS(result->findings.at[0]->message, "smem_offset is 16");
    cr_assert_null(
        tv_tma_copy_of(spec_of("copy(" BLOCK("(_1,_512):(_0,_1)") "dst=smem((16,32):(32,1)))")));
}

#define DUMP(address, strides, box)                                                            \
    "TMA Desc Addr:   0x7ffc0a00\nformat         7\ndim            2\ngmem_address   " address \
    "\nglobalDim      (96,40,1,1,1)\nglobalStrides  " strides "\nboxDim         " box          \
    "\nelementStrides (1,1,1,1,1)\ninterleave     0\nswizzle        3\nl2Promotion    2\n"     \
    "oobFill        0\n"
#define ERROR "Error: Failed to initialize the TMA descriptor "

Test(tma_dump, gets_the_field_at_fault)
{
    static const struct {
        const char *dump;
        int code;
        const char *part;
    } cases[] = {
        {DUMP("0x7f00", "(4,388,0,0,0)", "(32,8,1,1,1)") ERROR "1", 1, "globalStrides[1])"},
        {DUMP("0x7f00", "(4,18446744073709551232,0,0,0)", "(32,8,1,1,1)"), 1, "less than 2^40"},
        {DUMP("0x7f00", "(384,16,0,0,0)", "(32,8,1,1,1)"), 1, "globalStrides[0] is 384"},
        {DUMP("0x7f00", "(4,384,0,0,0)", "(64,8,1,1,1)"), 1,
         "value is 32 (in the dump, boxDim[0])"},
        {DUMP("0x7f04", "(4,384,0,0,0)", "(32,8,1,1,1)"), 1, "alignment of gmem_address"},
        {DUMP("0x7f00", "(4,388,0,0,0)", "(32,8,1,1,1)") ERROR
         "1\na.out: tma.hpp:1086: Assertion `false' failed.\n",
         1, "is 388"},
        {DUMP("0", "(4,384,0,0,0)", "(32,8,1,1,1)") ERROR "201", 0, "no CUDA context"},
        {DUMP("0x7f00", "(4)", "(32,8,1,1,1)"), 2, "a number for dimension 1"},
        {"TMA Desc Addr: 0x10\nformat 7\ndim 2\noobFill 0", 2, "lacks some of its lines"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        tv_test_run run = TVCHECK("sim", cases[i].dump);
        ASSERT_EXIT(run, cases[i].code);
        ASSERT_HAS(cases[i].code == 2 ? run.err : run.out, cases[i].part);
    }
}

Test(tma_tiles, the_reports_and_the_picture_name_ctas_boxes_and_bytes)
{
    const char *copy = "copy(make_tma_copy(SM90_TMA_LOAD_MULTICAST, gmem((6,64):(64,1), "
                       "type=double), (8,(4,2)):(4,(1,32)), 2))";
    const json_t *report = tv_test_json(OUTPUT_OF(TVCHECK("sim", "--format", "json", copy), 0));
    const json_t *result = json_array_get(json_object_get(report, "results"), 0);
    cr_assert_eq(json_integer_value(json_object_get(result, "barrier_bytes")), 512);
    const char *picture = OUTPUT_OF(TVCHECK("show", copy), 0);
    ASSERT_HAS(picture, "4 C1B0 C1B0 C1B0 C1B0 C1B1 C1B1 C1B1 C1B1");
    ASSERT_HAS(picture, "6 C1B0- ");
    ASSERT_HAS(picture, "C CTA, B box");
}
