/* A limit that is reached while a trait is read leaves that trait undecided, and no other. */
#include "tests/reader/reading.h"

#define ENDLESS \
    "template <int N> struct Endless { static constexpr int value = Endless<N + 1>::value; };\n"
#define NEXT "@op(Next, @plain)\n@trait(Next, 64)\n"

static void assert_only_the_first_is_undecided(const char *text)
{
    tv_traits traits = read_text(FORMAT(ENDLESS "%s\n" NEXT, text), NULL);
    cr_assert_eq(traits.count, 2, "%s", digest(traits));
    cr_assert_eq(traits.at[0]->state, TV_TRAIT_UNREADABLE, "%s", digest(traits));
    ASSERT_HAS(traits.at[0]->reason, "the limit of");
    cr_assert(traits.at[1]->state == TV_TRAIT_READ && traits.at[1]->op.basis, "%s", digest(traits));
}

Test(limits, a_limit_in_an_op_is_not_taken_for_a_lack_of_a_model)
{
    assert_only_the_first_is_undecided(
        "struct Op { using SRegisters = uint128_t[1];\n"
        "using DRegisters = uint32_t[Endless<0>::value]; @copy(@plain) };\n@trait(Op, 64)");
    assert_only_the_first_is_undecided(
        "@op(Op, if constexpr (Endless<0>::value) { @trans } else { @plain })\n@trait(Op, 64)");
    assert_only_the_first_is_undecided("template <int N> struct Base {};\nstruct Op : "
                                       "Base<Endless<0>::value> {};\n@trait(Op, 64)");
}

Test(limits, a_limit_in_an_assertion_does_not_let_an_instance_through)
{
    assert_only_the_first_is_undecided(
        "template <int N> struct Op {};\ntemplate <int N> struct Copy_Traits<Op<N>> {\n"
        "static_assert(Endless<N>::value); @members(64) };");
}

Test(limits, a_setting_of_a_flag_that_reaches_a_limit_is_reported)
{
    const char *found = digest_of(
        ENDLESS "template <bool B> struct Bits { static constexpr int value = 64; };\n"
                "template <> struct Bits<true> : Endless<0> {};\ntemplate <bool B> struct Op {};\n"
                "template <bool B> struct Copy_Traits<Op<B>> { @members(Bits<B>::value) };");
    ASSERT_HAS(found, "[B=false] 64");
    ASSERT_HAS(found, "[B=true] undecided");
}

Test(limits, a_missing_include_is_named_only_for_an_unknown_name)
{
    const char *hint = "includes that were not found (see -I): gone.h";
    ASSERT_HAS(digest_of("#include \"gone.h\"\ntemplate <> struct Copy_Traits<Op> : Gone {};"),
               hint);
    ASSERT_HAS(digest_of("#include \"gone.h\"\n#if GONE(1)\n#else\n@trait(Op, 64)\n#endif\n"),
               hint);
    const char *other = digest_of("#include \"gone.h\"\n@trait(Op, 8 / 0)");
    ASSERT_HAS(other, "undecided");
    ASSERT_LACKS(other, hint);
}
