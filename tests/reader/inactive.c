/* Code in an inactive branch, or in another file, must not let a trait pass or vanish. */
#include "tests/reader/reading.h"

static const char *either(const char *device, const char *host)
{
    return FORMAT("\n#ifdef __CUDA_ARCH__\n%s\n#else\n%s\n#endif\n", device, host);
}

static const char *with_trait(const char *op)
{
    return FORMAT("%s\n@trait(A, 8)\n", op);
}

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

static void assert_only_a_device_sees(const char *op, const char *seen)
{
    tv_reader_options device = {.defines = STRINGS("__CUDA_ARCH__=900")};
    ASSERT_HAS(instructions(with_trait(op), NULL), "check it with -D__CUDA_ARCH__;");
    ASSERT_HAS(instructions(with_trait(op), &device), seen);
}

Test(inactive, an_op_that_a_device_compiler_may_see_otherwise_has_no_model)
{
    const char *const ops[] = {
        either("@op(A, @trans)", "@op(A, @plain)"),
        FORMAT("struct A { @registers %s };", either("@copy(@trans)", "@copy(@plain)")),
        FORMAT("@op(B, @plain) struct A : B { %s };", either("@copy(@trans)", "")),
        FORMAT("@op(B, @plain) @op(C, @trans) %s", either("using A = C;", "using A = B;")),
        FORMAT("%s MAKE(A)",
               either("#define MAKE(n) @op(n, @trans)", "#define MAKE(n) @op(n, @plain)")),
        FORMAT("%s @op(A, @asm(LD))",
               either("#define LD @ldmatrix(.trans)", "#define LD @ldmatrix()")),
    };
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        assert_only_a_device_sees(ops[i], "ldmatrix.x2.trans;");

    const char *post = either("#define POST swap(a, b)", "#define POST");
    assert_only_a_device_sees(FORMAT("%s#define END POST\n@op(A, @plain END;)", post),
                              "calls `swap`");

    const char *dead = "#if 0\n"
                       "@op(A, @trans)\n"
                       "#else\n"
                       "@op(A, @plain)\n"
                       "#endif";
    ASSERT_TEXT(instructions(with_trait(dead), NULL), "ldmatrix.x2;");
}

Test(inactive, an_include_that_a_device_compiler_may_choose_leaves_no_model)
{
    write_header("host.h", "#pragma once\n@op(A, @plain)");
    write_header("device.h", "#include \"deep/trans.h\"");
    write_header("deep/trans.h", "#pragma once\n#include \"../device.h\"\n@op(A, @trans)");
    write_header("opcode.h", "#define LD @ldmatrix(.trans)");
    const char *const ops[] = {
        either("#include \"device.h\"", "#include \"host.h\""),
        FORMAT("%s#include OPS", either("#define OPS \"device.h\"", "#define OPS \"host.h\"")),
        FORMAT("%s @op(A, @asm(LD))", either("#include \"opcode.h\"", "#define LD @ldmatrix()")),
    };
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        assert_only_a_device_sees(ops[i], "ldmatrix.x2.trans;");

    const char *anyway = FORMAT("%s#include \"host.h\"", either("#include \"host.h\"", ""));
    ASSERT_TEXT(instructions(with_trait(anyway), NULL), "ldmatrix.x2;");
}

Test(inactive, a_specialized_call_copy_leaves_its_op_no_model)
{
    const char *text = "@op(A, @plain) @op(B, @plain) template <int N> @op(C, @plain)\n"
                       "using Alias = A;\n"
                       "template <> struct cute::detail::CallCOPY<Alias> {};\n"
                       "namespace cute::detail { template <int N> struct CallCOPY<C<N>> {}; }\n"
                       "@trait(A, 8) @trait(B, 8) @trait(C<1>, 8)";
    const char *why = "CallCOPY is specialized, and may pass the registers in any order";
    ASSERT_TEXT(instructions(text, NULL), FORMAT("%s;ldmatrix.x2;%s;", why, why));

    const char *off = either("template <> struct CallCOPY<A> {};", "");
    ASSERT_HAS(instructions(with_trait(FORMAT("@op(A, @plain) %s", off)), NULL), why);
}

Test(inactive, what_else_may_move_the_data_leaves_no_model)
{
    const char *const cases[][2] = {
        {"also defined at", "@op(A, @trans)\n@op(A, @plain)"},
        {"calls `assert`", "@op(A, @plain assert(exchange(a, b));)"},
        {"MY_RUNTIME_ASSERT",
         FORMAT("@op(A, %s)", either("MY_RUNTIME_ASSERT(aligned(&s)); @trans", "@plain"))},
        {"calls `offset`",
         "uint32_t cast_smem_ptr_to_uint(void const *p) { return offset(p) ^ 16; }\n"
         "@op(A, @plain)"},
        {"copy_unpack", "@op(A, @plain)\n"
                        "template <class S, class D>\n"
                        "void copy_unpack(Copy_Traits<A> const &, S, D) {}"},
        {"more than one", "template <int N> @op(B, @plain)\n"
                          "template <> void B<1>::copy @parameters { @trans }\n"
                          "using A = B<1>;"},
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++)
        ASSERT_HAS(instructions(with_trait(cases[i][1]), NULL), cases[i][0]);
}

Test(inactive, each_body_of_a_template_is_sampled)
{
    static const char *const ops[] = {
        "template <bool T> @op(A, if constexpr (T) { @trans } else { @plain })",
        "template <bool T> @op(A, @trans) template <> @op(A<false>, @plain)",
    };
    const char *trait = "template <bool T> struct Copy_Traits<A<T>> { @members(8) };";
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        ASSERT_TEXT(instructions(FORMAT("%s%s", ops[i], trait), NULL),
                    "ldmatrix.x2;ldmatrix.x2.trans;");
}

Test(inactive, a_trait_that_another_setting_would_give_is_skipped_and_not_lost)
{
    static const char *const cases[] = {
        "#ifdef F\n"
        "#define MAKE(op) @trait(op, 8)\n"
        "#else\n"
        "#define MAKE(op)\n"
        "#endif\n"
        "MAKE(A)",

        "#ifdef F\n"
        "#define MAKE(op) @trait(op, 8)\n"
        "#endif\n"
        "MAKE(A)",

        "template <> struct Copy_Traits<A> {\n"
        "#ifdef F\n"
        "  enum { n = 4 };\n"
        "#else\n"
        "  enum { n = 8 };\n"
        "#endif\n"
        "  @members(n)\n"
        "};",
    };
    for (size_t i = 0; i < TV_COUNT(cases); i++) {
        ASSERT_HAS(digest_of(cases[i]), "A skipped: ");
        ASSERT_HAS(digest_of(cases[i]), "check it with -DF");
    }
}

Test(inactive, traits_in_an_included_list_are_its_includers)
{
    write_header("ops.def", "MAKE(A, 8)\nMAKE(B, 16)\n");
    write_header("one.inc", "@trait(NAME, 4)\n");
    ASSERT_TEXT(digest_of("#define MAKE(op, n) @trait(op, n)\n#include \"ops.def\"\n"),
                "A 8; B 16");
    ASSERT_TEXT(digest_of("#define NAME C\n#include \"one.inc\"\n"), "C 4");
}

Test(inactive, samples_meet_the_constraints)
{
    const char *text = "template <int N> requires (N > 64)\n"
                       "struct Copy_Traits<A<N>> { @members(N) };";
    ASSERT_TEXT(digest_of(text), "A<N>[N=128] 128; A<N>[N=256] 256");
    ASSERT_TEXT(digest_of("@trait(A<const int>, 8)"), "A<const int> 8");
}
