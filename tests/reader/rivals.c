/* Code that is switched off, or that stands elsewhere, must not let a trait pass or vanish. */
#include "tests/reader/reading.h"

#define LDSM(form) "\"ldmatrix.sync.aligned.x2" form ".m8n8.shared.b16\""
#define ASM(opcode)                                               \
    "asm(" opcode "\" {%0,%1}, [%2];\" : \"=r\"(a), \"=r\"(b) : " \
    "\"r\"(cast_smem_ptr_to_uint(&s)));"
#define PLAIN ASM(LDSM(""))
#define TRANS ASM(LDSM(".trans"))
#define REGISTERS "using SRegisters = uint128_t[1]; using DRegisters = uint32_t[2];"
#define PARAMETERS "(uint128_t const &s, uint32_t &a, uint32_t &b)"
#define COPY(body) "static void copy" PARAMETERS "{\n" body "\n}"
#define OP(name, body) "struct " name " {" REGISTERS COPY(body) "};\n"
#define EITHER(device, host) "\n#ifdef __CUDA_ARCH__\n" device "\n#else\n" host "\n#endif\n"

/* For each trait, its instruction or why it has none. */
static const char *instructions(const char *text, const tv_reader_options *options)
{
    tv_traits traits = read_text(text, options);
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < traits.count; i++) {
        const tv_op *op = &traits.at[i]->op;
        tv_printf(&out, "%s;", op->basis ? tv_instruction_text(out.cx, op->instruction) : op->why);
    }
    return tv_string(&out);
}

Test(rivals, an_op_that_a_device_compiler_may_see_otherwise_has_no_model)
{
    static const char *const ops[] = {
        EITHER(OP("A", TRANS), OP("A", PLAIN)),
        "struct A {" REGISTERS EITHER(COPY(TRANS), COPY(PLAIN)) "};",
        OP("B", PLAIN) "struct A : B {" EITHER(COPY(TRANS), "") "};",
        OP("B", PLAIN) OP("C", TRANS) EITHER("using A = C;", "using A = B;"),
        EITHER("#define MAKE(n) struct n {" REGISTERS "static void copy" PARAMETERS "{" TRANS
               "} };",
               "#define MAKE(n) struct n {" REGISTERS "static void copy" PARAMETERS "{" PLAIN
               "} };") "MAKE(A)\n",
        EITHER("#define LD " LDSM(".trans"), "#define LD " LDSM("")) OP("A", ASM("LD")),
        EITHER("#define POST swap(a, b)", "#define POST") "#define END POST\n" OP("A",
                                                                                  PLAIN "END;"),
    };
    tv_reader_options device = {.defines = STRINGS("__CUDA_ARCH__=900")};
    for (size_t i = 0; i < TV_COUNT(ops); i++) {
        const char *text = FORMAT("%s%s", ops[i], TRAIT("A", "8"));
        ASSERT_HAS(instructions(text, NULL), "check it with -D__CUDA_ARCH__;");
        ASSERT_HAS(instructions(text, &device),
                   i + 1 < TV_COUNT(ops) ? "ldmatrix.x2.trans;" : "does more");
    }
    ASSERT_TEXT(
        instructions("#if 0\n" OP("A", TRANS) "#else\n" OP("A", PLAIN) "#endif\n" TRAIT("A", "8"),
                     NULL),
        "ldmatrix.x2;");
}

Test(rivals, what_else_may_move_the_data_leaves_no_model)
{
    static const char *const cases[][2] = {
        {OP("A", TRANS) OP("A", PLAIN), "also defined at"},
        {OP("A", PLAIN "assert(exchange(a, b));"), "does more"},
        {OP("A", EITHER("MY_RUNTIME_ASSERT(aligned(&s));" TRANS, PLAIN)), "no model"},
        {"uint32_t cast_smem_ptr_to_uint(void const *p) { return offset(p) ^ 16; }" OP("A", PLAIN),
         "in order"},
        {OP("A",
            PLAIN) "template <class S, class D> void copy_unpack(Copy_Traits<A> const &, S, D) {}",
         "copy_unpack"},
        {"template <int N>" OP("B", PLAIN) "template <> void B<1>::copy" PARAMETERS "{" TRANS
                                           "} using A = B<1>;",
         "more than one"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(instructions(FORMAT("%s%s", cases[i][0], TRAIT("A", "8")), NULL), cases[i][1]);
}

Test(rivals, each_body_of_a_template_is_sampled)
{
    static const char *const ops[] = {
        "template <bool T>" OP("A", "if constexpr (T) {" TRANS "} else {" PLAIN "}"),
        "template <bool T>" OP("A", TRANS) "template <>" OP("A<false>", PLAIN),
    };
    const char *trait = "template <bool T> struct Copy_Traits<A<T>> {" MEMBERS("8") "};";
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        ASSERT_TEXT(instructions(FORMAT("%s%s", ops[i], trait), NULL),
                    "ldmatrix.x2;ldmatrix.x2.trans;");
}

Test(rivals, a_trait_that_another_setting_would_give_is_skipped_and_not_lost)
{
    static const char *const cases[] = {
        "#ifdef F\n#define MAKE(op) " TRAIT("op", "8") "#else\n#define MAKE(op)\n#endif\nMAKE(A)",
        "#ifdef F\n#define MAKE(op) " TRAIT("op", "8") "#endif\nMAKE(A)",
        "template <> struct Copy_Traits<A> {\n#ifdef F\nenum { n = 4 };\n#else\nenum { n = 8 "
        "};\n#endif\n" MEMBERS("n") "};",
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        ASSERT_HAS(digest_of(cases[i]), "A skipped: ");
        ASSERT_HAS(digest_of(cases[i]), "check it with -DF");
    }
}

Test(rivals, traits_in_an_included_list_are_its_includers)
{
    tv_test_file("ops.def", "MAKE(A, 8)\nMAKE(B, 16)\n");
    tv_test_file("one.inc", TRAIT("NAME", "4"));
    ASSERT_TEXT(digest_of("#define MAKE(op, n) " TRAIT("op", "n") "#include \"ops.def\"\n"),
                "A 8; B 16");
    ASSERT_TEXT(digest_of("#define NAME C\n#include \"one.inc\"\n"), "C 4");
}

Test(rivals, samples_meet_the_constraints)
{
    ASSERT_TEXT(digest_of("template <int N> requires (N > 64) struct Copy_Traits<A<N>> {" MEMBERS(
                    "N") "};"),
                "A<N>[N=128] 128; A<N>[N=256] 256");
    ASSERT_TEXT(digest_of("template <> struct Copy_Traits<A<const int>> {" MEMBERS("8") "};"),
                "A<const int> 8");
}
