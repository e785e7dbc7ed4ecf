/* An op's registers, and its instruction. */
#include "tests/reader/reading.h"

static tv_traits ops(void)
{
    return read_path(tv_test_source_path("tests/data/reader/ops.hpp"), NULL);
}

Test(ops, only_a_body_that_is_one_instruction_gives_a_model)
{
    tv_ctx *cx = tv_test_ctx();
    tv_traits traits = ops();
    cr_assert_eq(traits.count, 18);
    for (size_t i = 0; i < traits.count; i++) {
        const tv_op *op = &traits.at[i]->op;
        const char *line = tv_span_text(cx, tv_span_whole_line(traits.at[i]->at));
        const char *wanted = strstr(line, "// is ") + strlen("// is ");
        if (op->basis)
            ASSERT_TEXT(FORMAT("%s%s", tv_instruction_text(cx, op->instruction),
                               op->basis == TV_BASIS_NAME ? ", by name" : ""),
                        wanted);
        else
            cr_expect(strstr(op->why, wanted) && !strchr(wanted, '.'), "%s: %s", line, op->why);
    }
}

Test(ops, registers_are_inherited)
{
    const tv_op *derived = &ops().at[1]->op;
    cr_assert(derived->src.count == 1 && derived->src.bits == 128 && derived->dst.count == 2 &&
              derived->dst.bits == 32);
    ASSERT_TEXT(derived->cxx_name, "Derived");
}

Test(ops, an_overload_of_copy_unpack_leaves_the_order_of_registers_open)
{
    const char *text = "namespace my {\n"
                       "struct Near { using SRegisters = int[2]; using DRegisters = int[2]; };\n"
                       "struct Far { using SRegisters = int[2]; using DRegisters = int[2]; };\n"
                       "struct Plain { using SRegisters = int[2]; using DRegisters = int[2]; };\n"
                       "void copy_unpack(cute::Copy_Traits<Near> const&, int) {}\n"
                       "}\n"
                       "namespace cute {\n"
                       "@trait(my::Near, 64)\n"
                       "@trait(my::Far, 64)\n"
                       "@trait(my::Plain, 64)\n"
                       "template <class S> void copy_unpack(Copy_Traits<my::Far> const&, S s) {}\n"
                       "template <class Op> void copy_unpack(Copy_Traits<Op> const&) {}\n"
                       "}";
    tv_traits traits = read_text(text, NULL);
    cr_assert(traits.at[0]->op.reordered && traits.at[1]->op.reordered);
    cr_assert_not(traits.at[2]->op.reordered);
}
