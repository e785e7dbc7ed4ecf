/* Copies as kernels write them: tiles of a matrix, predicates, stages, and unknown sizes. */
#include "tests/tiled/values.h"
#include "verify/rules.h"

#define T ROWS(VECTOR)
#define AV(bits) ROWS("AutoVectorizingCopyWithAssumedAlignment<" #bits ">")
#define COLUMNS TILED(VECTOR, "half_t", "(16,8):(1,16)", "(1,8):(0,1)")
#define ZFILL ROWS("SM80_CP_ASYNC_CACHEGLOBAL_ZFILL<uint128_t>")
#define ROWS_OF(rows) "(" rows ",64):(64,1)"
#define MASK(copy, coordinates, bound) \
    "elem_less(partition_S(" copy ", " coordinates "), " bound ")"
#define IDENTITY(shape) "make_identity_tensor(" shape ")"
#define TILE(tensor, at) "local_tile(" tensor ", (32,64), " at ")"
#define MATRIX "gmem((100,200):(208,1))"
#define BUFFER(stages) "smem((32,64," stages "):(64,1,2048))"
#define ANY(rows, columns) "gmem((" rows "," columns "):(?{div=8},1))"

typedef struct {
    const char *call;
    const char *expected; /* the rules that fire, or "undecided" */
} example;

static void expect_examples(const example *all, size_t count)
{
    for (const example *e = all; e < all + count; e++) {
        const tv_result *result = judged(e->call);
        const char *got = result->outcome == TV_RESULT_UNDECIDED ? "undecided" : rules_of(result);
        cr_expect(tv_equal(got, e->expected), "%s gives '%s'", e->call, got);
        const tv_result *again = judged(result->of_plan.spec->text);
        cr_expect(again->outcome == result->outcome && tv_equal(rules_of(again), rules_of(result)),
                  "%s is another plan than %s", result->of_plan.spec->text, e->call);
    }
}

#define EXPECT_EXAMPLES(...)                 \
    do {                                     \
        const example all[] = {__VA_ARGS__}; \
        expect_examples(all, TV_COUNT(all)); \
    } while (0)

static const char *notes_of(const char *call)
{
    const tv_result *result = judged(call);
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < result->findings.count; i++) {
        const tv_finding *f = result->findings.at[i];
        tv_printf(&out, "%s\n%s\n", f->message, f->fix.code ? f->fix.code : "");
        for (size_t k = 0; k < f->notes.count; k++)
            tv_printf(&out, "%s\n", f->notes.at[k]);
    }
    return tv_string(&out);
}

Test(kernels, copy_if_does_not_vectorize)
{
#define EDGE "gmem(" ROWS_OF("16") ", extent=(16,60))"
    EXPECT_EXAMPLES({"copy(" AV(64) ", " EDGE ", " EDGE ")",
                     "atom-fit misaligned misaligned duplicate-write out-of-bounds out-of-bounds"},
                    {"copy(" AV(16) ", " EDGE ")", "uncoalesced"},
                    {"copy(" ROWS("CopyUniversalOp") ", " EDGE ")", "uncoalesced"},
                    {"copy(" ROWS("DefaultCopy") ", " EDGE ")", "atom-fit"},
                    {"copy(" AV(256) ", gmem(" ROWS_OF("16") "))", "atom-fit"},
                    {"copy(" AV(24) ", gmem(" ROWS_OF("16") "))", "atom-fit"});
    const char *const calls[] = {"copy(" AV(128) ", " EDGE ", " EDGE ")",
                                 "copy(" AV(128) ", gmem((11,60):(64,1)))"};
    for (size_t i = 0; i < TV_COUNT(calls); i++) {
        ASSERT_HAS(notes_of(calls[i]), "UniversalCopy<");
        ASSERT_LACKS(notes_of(calls[i]), "Copy_Atom<AutoVectorizing");
    }
}

Test(kernels, a_wide_op_on_a_run_time_stride_is_an_error)
{
    const char *call = "copy(" T ", gmem((_16,_64):(_64,1)))";
    cr_assert(judged(call)->outcome == TV_RESULT_FAIL);
    ASSERT_TEXT(rules_of(judged(call)), "runtime-stride");
    ASSERT_HAS(notes_of(call), "Stride<_64,_1>");
    ASSERT_HAS(notes_of("copy(" AV(128) ", gmem((32,_64):(_65,_1)))"), "not aligned");
    ASSERT_HAS(notes_of("copy(" AV(128) ", gmem((_16,_64,1):(_64,_1,_1025)))"),
               "Divisibility condition");
    cr_assert(judged("copy(" AV(128) ", gmem((_16,_64):(_64,1)))")->outcome == TV_RESULT_PASS);
}

Test(kernels, a_mode_that_both_tensors_broadcast_is_no_duplicate)
{
#define BROADCAST "gmem((16,64,4):(64,1,0))"
    EXPECT_EXAMPLES({"copy(" T ", " BROADCAST ", " BROADCAST ")", ""},
                    {"copy(" AV(128) ", " BROADCAST ", " BROADCAST ")", ""},
                    {"copy(" T ", gmem((16,64):(0,1)), smem((16,64):(0,1)))", ""},
                    {"copy(" T ", gmem((16,64,4):(64,1,1024)), " BROADCAST ")", "duplicate-write"},
                    {"copy(" T ", " BROADCAST ", gmem((16,64,4):(32,1,0)))", "duplicate-write"},
                    {"copy(" T ", dst=" BROADCAST ")", "duplicate-write"});
    cr_assert_eq(tv_test_simulate("copy(" T ", " BROADCAST ", " BROADCAST ")")->plan->src.steps, 1);
}

Test(kernels, the_dsls_op_takes_the_vector_that_it_can_prove)
{
    static const struct {
        const char *tensor;
        int64_t width;
    } cases[] = {{"gmem((16,64):(64,1))", 8},          {"gmem((16,64):(64,1), align=4)", 2},
                 {"gmem((16,64):(68,1))", 4},          {"gmem((16,64):(?{div=4},1))", 4},
                 {"gmem((16,64):(?,1))", 1},           {"gmem((16,64):(64,1), offset=2)", 2},
                 {"gmem((16,64):(64,1), extent=9)", 1}};
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        const char *call =
            tv_format(tv_test_ctx(), "copy(" ROWS("CopyUniversalOp") ", %s)", cases[i].tensor);
        cr_expect(tv_test_simulate(call)->plan->src.width == cases[i].width, "%s", call);
        cr_expect(judged(call)->outcome == TV_RESULT_PASS, "%s", call);
    }
}

Test(kernels, a_tile_ends_where_its_matrix_does)
{
#define GUARDED "gmem((100,200):(208,1), extent=(100,200))"
    EXPECT_EXAMPLES(
        {"copy(" T ", " TILE(MATRIX, "(2,2)") ")", ""},
        {"copy(" T ", " TILE(MATRIX, "(3,0)") ")", "out-of-bounds"},
        {"copy(" T ", " TILE(MATRIX, "(0,3)") ")", "out-of-bounds"},
        {"copy(" T ", dst=" TILE(MATRIX, "(0,3)") ")", "out-of-bounds"},
        {"copy(" T ", " TILE(GUARDED, "(3,3)") ", smem(" ROWS_OF("32") "))", ""},
        {"copy(" T ", " TILE("gmem((100,204):(208,1), extent=(100,204))", "(0,3)") ")",
         "out-of-bounds"},
        {"copy(" T ", " TILE("gmem((64,128):(128,1), offset=4)", "(1,1)") ")", "misaligned"});
    /* Its last columns have the addresses of the next rows, which are in the tile. */
    const tv_result *narrow = judged("copy(" T ", " TILE("gmem((100,56):(56,1))", "(0,0)") ")");
    cr_assert_eq(narrow->of_plan.src.out_of_bounds, 256);
    const char *notes = notes_of("copy(" T ", " TILE(MATRIX, "(3,0)") ")");
    ASSERT_HAS(notes, "of shape (100,200), in which that element is (112,0)");
    ASSERT_HAS(notes, "in the whole tensor is below (100,200)");
}

Test(kernels, k_tiles_take_turns_in_the_stages)
{
#define K_TILES TILE("gmem((64,512):(512,1))", "(1,_)")
    EXPECT_EXAMPLES({"copy(" T ", " K_TILES ", " BUFFER("3") ")", ""},
                    {"copy(" T ", " K_TILES ", smem(" ROWS_OF("32") "))", ""},
                    {"copy(" AV(128) ", " K_TILES ", " BUFFER("2") ")", ""},
                    {"copy(" T ", " K_TILES ", smem((32,64,3):(64,1,1024)))", "duplicate-write"},
                    {"copy(" T ", " K_TILES ", smem((32,64,3):(64,1,2052)))", "misaligned"},
                    {"copy(" T ", " K_TILES ", smem((16,64,3):(64,1,1024)))", "atom-fit"},
                    {"copy(" T ", " K_TILES ", " BUFFER("9") ")", "atom-fit"},
                    {"copy(" T ", " TILE(MATRIX, "(0,_)") ", " BUFFER("3") ")", "out-of-bounds"},
                    {"copy(" ZFILL ", " TILE(GUARDED, "(3,_)") ", " BUFFER("3") ")", ""});
    const tv_plan *plan = tv_test_simulate("copy(" T ", " K_TILES ", " BUFFER("3") ")")->plan;
    for (int64_t tile = 0; tile < 8; tile++) {
        cr_assert_eq(plan->src.offsets[tv_slot(&plan->src, 0, 2 * tile)], 16384 + 64 * tile);
        cr_assert_eq(plan->dst.offsets[tv_slot(&plan->dst, 0, 2 * tile)], 2048 * (tile % 3));
    }
}

Test(kernels, one_thread_copies_by_index)
{
    EXPECT_EXAMPLES(
        {"copy(gmem((2,5):(1,2)), smem((2,5):(1,2)))", ""},
        {"copy(gmem((2,5):(1,2)), smem((5,2):(2,1)))", ""},
        {"copy(src=gmem((4,4):(4,1)), dst=smem(16:1))", ""},
        {"copy(gmem(8:1, align=4), smem(8:1))", "misaligned"},
        {"copy(gmem((_8,2):(_1,_8), align=4), smem(16:1))", ""},
        {"copy_aligned(gmem((_8,_2):(_1,9)), smem(16:1))", "misaligned"},
        {"copy(gmem(8:1), smem(9:1))", "atom-fit"},
        {"copy(gmem(8:1), smem(8:0))", "duplicate-write"},
        {"copy(gmem(8:1, align=4), make_fragment_like(gmem(8:1)))", "misaligned"},
        {"copy(Copy_Atom<UniversalCopy<uint64_t>,float>, gmem((2,4):(1,3)))", "misaligned"},
        {"copy_if(elem_less(" IDENTITY("(4,4)") ", (3,4)), gmem((4,4):(4,1), extent=(3,4)))", ""},
        {"copy_if(elem_less(" IDENTITY("(4,4)") ", (4,3)), gmem((4,4):(4,1), extent=(3,4)))",
         "missed out-of-bounds"});
#define SHARE(tensor) "coalesce(partition_S(" T ", " tensor ", 40), (1,1,1))"
    EXPECT_EXAMPLES({"copy_if(Copy_Atom<" VECTOR ",half_t>, elem_less(" SHARE(
                         IDENTITY("(32,64)")) ", (19,64)), " SHARE("gmem(" ROWS_OF("19") ")") ")",
                     ""},
                    {"copy_if(Copy_Atom<" VECTOR ",half_t>, elem_less(" SHARE(IDENTITY(
                         "(32,64)")) "(0,_,_), (22,64)), " SHARE("gmem(" ROWS_OF("19") ")") ")",
                     "out-of-bounds"},
                    {"cute.autovec_copy(gmem(8:1, align=4, type=float), smem(8:1))", ""});
    cr_assert_eq(tv_test_simulate("copy(gmem(12:1, type=half_t), smem(12:1))")->plan->src.width, 4);
    ASSERT_HAS(notes_of("copy(gmem(8:1, align=8), smem(8:1))"), "AssumedAlignment<64>");
}

Test(kernels, a_predicate_must_come_from_the_copys_own_partition)
{
#define SHORT "gmem(" ROWS_OF("32") ", extent=(19,64))"
#define SQUARE IDENTITY("(32,64)")
#define CORNER TILE(IDENTITY("(100,200)"), "(3,3)")
    EXPECT_EXAMPLES(
        {"copy_if(" T ", " MASK(T, SQUARE, "(19,64)") ", " SHORT ")", ""},
        {"copy_if(" T ", " MASK(T, SQUARE, "(19,_)") ", dst=" SHORT ")", ""},
        {"copy_if(" T ", elem_gtr((19,64), " T ".get_slice(9).partition_S(" SQUARE ")), " SHORT ")",
         ""},
        {"copy_if(" T ", elem_less(partition_S(" T ", " SQUARE ")(0,_,_), (19,64)), " SHORT ")",
         ""},
        {"copy_if(" T ", " MASK(COLUMNS, SQUARE, "(19,64)") ", " SHORT ")", "missed out-of-bounds"},
        {"copy_if(" T ", " MASK(T, SQUARE, "(20,64)") ", " SHORT ")", "out-of-bounds"},
        {"copy_if(" T ", " MASK(T, SQUARE, "(18,64)") ", " SHORT ")", "missed"},
        {"copy_if(" T ", elem_less(partition_S(" T ", " SQUARE ")(0,_,0), (19,64)), " SHORT ")",
         "atom-fit"},
        {"copy_if(" T ", " MASK(T, CORNER, "(100,200)") ", " TILE(MATRIX, "(3,3)") ")", ""},
        {"copy_if(" T ", " MASK(T, SQUARE, "(4,8)") ", " TILE(MATRIX, "(3,3)") ")", ""},
        {"copy_if(" T ", " MASK(T, SQUARE, "(100,200)") ", " TILE(MATRIX, "(3,3)") ")",
         "out-of-bounds"},
        /* One tile's predicate serves every K tile, so it cannot guard the last of them. */
        {"copy_if(" T ", " MASK(T, SQUARE, "(4,_)") ", " TILE("gmem((100,256):(256,1))",
                                                              "(3,_)") ", " BUFFER("2") ")",
         ""},
        {"copy_if(" T ", " MASK(T, SQUARE, "(4,_)") ", " TILE(MATRIX, "(3,_)") ", " BUFFER("2") ")",
         "out-of-bounds"},
        {"copy_if(" T ", " MASK(T, TILE(IDENTITY("(100,200)"), "(3,_)"),
                                "(100,200)") ", " TILE(MATRIX, "(3,_)") ", " BUFFER("2") ")",
         ""});
    const char *notes = notes_of("copy_if(" T ", " MASK(COLUMNS, SQUARE, "(19,64)") ", " SHORT ")");
    ASSERT_HAS(notes, "thread 3, value 8 is at (16,24), which is inside src, but the predicate "
                      "compares (19,0) with (19,64) and is false");
    ASSERT_HAS(notes,
               "which is outside src, but the predicate compares (16,16) with (19,64) and is true");
    ASSERT_HAS(notes, "make the predicate from this copy's own partition");
    ASSERT_HAS(text_of("copy_if(" T ", elem_less(" SQUARE ", (19,64)), " SHORT ")"),
               "partition them");
    ASSERT_HAS(text_of("elem_less(" IDENTITY("8") ", (4,4))"), "for each integer");
    ASSERT_HAS(text_of(MASK(T, SQUARE, "(19)")), "for each integer");
    ASSERT_HAS(text_of(MASK(T, SQUARE, "19")), "a number, or _, for each integer");
}

Test(kernels, take_the_partitions_that_a_kernel_has)
{
#define SWIZZLED "smem(Sw<3,3,3> o 0 o (32,64,3):(64,1,2048))"
    EXPECT_EXAMPLES(
        {"copy(Copy_Atom<" VECTOR ",half_t>, partition_S(" T ", gmem(" ROWS_OF("31") ")))",
         "out-of-bounds"},
        {"copy_if(" T ", elem_less(partition_S(" T ", " SQUARE
         ", ?)(0,_,_), (19,64)), partition_S(" T ", " SHORT ", ?))",
         ""},
        {"copy(" T ", partition_S(" T ", " SHORT ")(_,0,_))", ""},
        {"copy(" T ", partition_S(" T ", gmem(" ROWS_OF("19") "))(_,1,_))", "out-of-bounds"},
        {"copy(" T ", partition_S(" T ", " K_TILES ", 5), partition_D(" T ", " SWIZZLED ", 5))",
         ""},
        {"copy(" T ", partition_S(" T ", " TILE(MATRIX, "(0,_)") ")(_,_,_,2), partition_D(" T
                                                                 ", " SWIZZLED ")(_,_,_,1))",
         ""},
        {"copy(" T ", partition_S(" T ", " TILE(MATRIX, "(0,_)") ")(_,_,_,3), partition_D(" T
                                                                 ", " SWIZZLED ")(_,_,_,1))",
         "out-of-bounds"});
    tv_test_simulate("copy(" OPERAND("A", "SM75_U32x4_LDSM_N") ", partition_S(" OPERAND(
        "A", "SM75_U32x4_LDSM_N") ", " SWIZZLED ")(_,_,0,0))");
    cr_assert_eq(tv_test_ctx()->warning_count, 0);
    ASSERT_HAS(text_of("copy(" T ", partition_S(" COLUMNS ", " K_TILES "))"), "another tiled copy");
    ASSERT_HAS(text_of("copy(" T ", partition_S(" T ", " K_TILES ")(0,_,_,_))"),
               "part of one thread's");
}

Test(kernels, unknowns_pass_only_if_every_value_does)
{
#define ANYWHERE(tensor) TILE(tensor, "(?,?)")
#define UNKNOWN_MASK(copy) MASK(copy, ANYWHERE(IDENTITY("(?,?)")), "(?,?)")
    EXPECT_EXAMPLES(
        {"copy(" T ", " ANY("?{div=16}", "?{div=64}") ")", ""},
        {"copy(" T ", " ANY("?", "64") ")", "undecided"},
        {"copy(" T ", " ANY("?{div=16}", "64") ", smem(" ROWS_OF("16") "))", "undecided"},
        {"copy(" T ", gmem((?,64):(?{div=8},1), extent=(?,_)))", ""},
        {"copy(" T ", gmem((16,?{div=4}):(?{div=8},1), extent=(_,?{div=4})))", "out-of-bounds"},
        {"copy(" T ", " ANYWHERE(ANY("?{div=32}", "?{div=64}")) ")", ""},
        {"copy(" T ", " ANYWHERE(ANY("?", "?{div=64}")) ")", "undecided"},
        {"copy(" T ", " TILE(ANY("?{div=32}", "?{div=64}"), "(?,_)") ", " BUFFER("3") ")", ""},
        {"copy(" T ", " TILE(ANY("?{div=32}", "?{div=8}"), "(?,_)") ", " BUFFER("3") ")",
         "undecided"},
        {"copy(" T ", " ANYWHERE(MATRIX) ")", "out-of-bounds"},
        {"copy(" T ", " ANYWHERE(GUARDED) ")", ""},
        {"copy_if(" T ", " MASK(T, ANYWHERE(IDENTITY("(128,64)")),
                                "(127,64)") ", " ANYWHERE("gmem((128,64):(64,1))") ")",
         "missed"},
        {"copy(" T ", domain_offset((-8,0), " TILE(ANY("?{div=32}", "64"), "(0,0)") "))",
         "out-of-bounds"},
        /* The rows that collide are guarded off in the last tile, but not in the others. */
        {"copy(" T ", " ANYWHERE(GUARDED) ", smem(((16,2),64):((64,512),1)))", "duplicate-write"},
        {"copy(" T ", gmem(" ROWS_OF("16") ", offset=?{div=8}))", ""},
        {"copy(" T ", gmem(" ROWS_OF("16") ", offset=?{div=4}))", "misaligned"},
        {"copy_if(" T ", " UNKNOWN_MASK(T) ", " ANYWHERE(ANY("?", "?{div=8}")) ")", ""},
        {"copy_if(" T ", " UNKNOWN_MASK(T) ", " ANYWHERE(ANY("?", "?")) ")", "out-of-bounds"},
        {"copy_if(" T ", " UNKNOWN_MASK(COLUMNS) ", " ANYWHERE(ANY("?", "?{div=8}")) ")",
         "missed out-of-bounds"},
        {"copy_if(" T ", " MASK(T, SQUARE, "(?,_)") ", " ANYWHERE(ANY("?", "?{div=8}")) ")",
         "undecided"});
    ASSERT_HAS(notes_of("copy(" T ", gmem((16,64):(?{div=4},1)))"), "an odd multiple of 4\n");
    ASSERT_HAS(judged("copy_if(" T ", " UNKNOWN_MASK(T) ", " ANYWHERE(ANY("?", "?{div=8}")) ")")
                   ->unchecked,
               "the predicate's unknowns are the tensor's own");
}

/* The copy of one tile of a matrix, under a mask by `masking` unless that is NULL. */
static const tv_result *judged_tile(const char *masking, const char *const numbers[3],
                                    const char *at)
{
#define SMALL(threads) TILED("UniversalCopy<uint32_t>", "half_t", threads, "(1,2):(0,1)")
    tv_ctx *cx = tv_test_ctx();
    const char *shape = tv_format(cx, "(%s,%s)", numbers[0], numbers[1]);
    const char *tile =
        tv_format(cx, "local_tile(gmem(%s:(%s,1)), (4,8), %s)", shape, numbers[2], at);
    if (!masking)
        return judged(tv_format(cx, "copy(" SMALL("(2,4):(4,1)") ", %s)", tile));
    return judged(tv_format(cx,
                            "copy_if(" SMALL("(2,4):(4,1)") ", " MASK(
                                "%s", "local_tile(" IDENTITY("%s") ", (4,8), %s)", "%s") ", %s)",
                            masking, shape, at, shape, tile));
}

Test(kernels, a_pass_with_unknowns_holds_for_each_substitution)
{
    static const char *const maskings[] = {NULL, SMALL("(2,4):(4,1)"), SMALL("(2,4):(1,2)")};
    tv_ctx *cx = tv_test_ctx();
    size_t passed = 0, rounds = tv_test_rounds(60);
    for (uint64_t seed = 0; seed < rounds; seed++) {
        tv_random r = {seed};
        const char *masking = TV_RANDOM_OF(&r, maskings), *numbers[3];
        int64_t divisors[3], values[3];
        for (size_t i = 0; i < 3; i++) {
            divisors[i] = 1 << tv_random_in(&r, 0, 3);
            numbers[i] = tv_format(cx, "?{div=%" PRId64 "}", divisors[i]);
        }
        if (judged_tile(masking, numbers, "(?,?)")->outcome != TV_RESULT_PASS)
            continue;
        passed++;
        for (int trial = 0; trial < 8; trial++) {
            for (size_t i = 0; i < 3; i++) {
                values[i] = divisors[i] * (tv_random_in(&r, 2, 9) + (i == 2 ? values[1] : 0));
                numbers[i] = tv_format(cx, "%" PRId64, values[i]);
            }
            const char *at =
                tv_format(cx, "(%" PRId64 ",%" PRId64 ")", (values[0] - 1) / 4 / (trial % 2 + 1),
                          (values[1] - 1) / 8 / (trial / 2 % 2 + 1));
            const tv_result *result = judged_tile(masking, numbers, at);
            cr_assert(result->outcome == TV_RESULT_PASS, "seed %" PRIu64 ": %s", seed,
                      result->of_plan.spec->text);
        }
    }
    cr_assert(passed > rounds / 8 && passed < rounds);
}

Test(kernels, a_swizzle_may_be_one_of_bytes)
{
#define DSL_ATOM "((8,8),(64,1)):((64,512),(1,0))"
#define LDSM OPERAND("A", "SM75_U32x4_LDSM_N")
    ASSERT_HAS(notes_of("copy(" LDSM ", smem(S<3,4,3> o 0 o " DSL_ATOM "))"),
               "write smem(" DSL_ATOM ", swizzle=Sw<3,4,3>)");
    ASSERT_TEXT(rules_of(judged("copy(" LDSM ", smem(" DSL_ATOM ", swizzle=Sw<3,4,3>))")), "");
    ASSERT_HAS(
        notes_of(
            "tma_load(half_t, (256,256), (64,8), swizzle=128, smem=S<3,4,3> o 0 o (64,8):(1,64))"),
        "smem=Sw<3,3,3> o 0 o (64,8):(1,64)");
    const char *wrong_either_way = notes_of("copy(" LDSM ", smem(S<1,4,3> o 0 o " DSL_ATOM "))");
    ASSERT_HAS(wrong_either_way, "wavefronts");
    ASSERT_LACKS(wrong_either_way, "of bytes");
}

Test(kernels, a_pointers_swizzle_needs_an_aligned_base)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_simulate("copy(" T ", smem(" ROWS_OF("16") ", align=128, swizzle=Sw<3,4,3>))");
    tv_test_simulate("copy(" T ", smem(Sw<3,3,3> o 0 o " ROWS_OF("16") ", align=16))");
    cr_assert_eq(cx->warning_count, 0);
    tv_test_simulate("copy(" T ", smem(" ROWS_OF("16") ", align=16, swizzle=Sw<3,4,3>))");
    cr_assert_eq(cx->warning_count, 1);
    ASSERT_HAS(tv_warning_at(cx, 0).message, "blocks of 128 bytes");
}

Test(kernels, xe_blocks_land_where_the_model_puts_them)
{
#define XE(op, threads, values) TILED("XE_2D_" op, "half_t", threads, values)
#define LOAD XE("U16x8x16_LD_N", "(1,16):(0,1)", "(8,1):(1,0)")
    EXPECT_EXAMPLES(
        {"copy(" LOAD ", gmem((8,32):(32,1)))", ""}, {"copy(" LOAD ", gmem((13,40):(48,1)))", ""},
        {"copy(" LOAD ", " TILE(MATRIX, "(3,_)") ")", ""},
        {"copy(" LOAD ", " TILE(ANY("?", "?{div=2}"), "(?,_)") ")", ""},
        {"copy(" XE("U16x8x16_ST_N", "(2,16):(16,1)", "(8,1)") ", dst=" TILE(MATRIX, "(3,3)") ")",
         ""},
        {"copy(" XE("U16x16x16_LD_V", "(16,1)", "(1,16)") ", gmem((32,16):(1,32)))", ""},
        {"copy(" XE("U16x8x32_LD_N", "(1,16):(0,1)", "(8,2):(1,8)") ", gmem((8,32):(32,1)))",
         "wrong-element"},
        {"copy(" LOAD ", gmem((32,32):(1,32)))", "missed wrong-element"},
        {"copy(" LOAD ", local_tile(" MATRIX ", (4,16), (0,0)))", "out-of-bounds"},
        {"copy(" LOAD ", gmem((8,16):(16,1)))", "descriptor-limit"},
        {"copy(" LOAD ", gmem((8,32):(36,1)))", "descriptor-limit"},
        {"copy(" LOAD ", gmem((8,32):(32,1), align=16))", "descriptor-limit"},
        {"copy(" LOAD ", gmem((8,32):(64,2)))", "atom-fit"},
        {"copy(" LOAD ", smem((8,32):(32,1)))", "atom-fit"});
}

Test(kernels, warps_share_an_operand)
{
    const char *out = OUTPUT_OF(
        TVCHECK("sim",
                "copy(make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,half_t>, make_tiled_mma(" MMA
                ", (2,2):(1,2))), smem((128,64):(72,1)))"),
        0);
    ASSERT_HAS(out, "8192 read more than once");
    ASSERT_HAS(out, "warps share the operand: the tiling gives each element to 2 of them");
    ASSERT_LACKS(out, "duplicated");
}
