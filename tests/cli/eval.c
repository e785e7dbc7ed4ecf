#include "algebra/notation/function.h"
#include "tests/support/support.h"
#include "verify/library.h"

Test(eval, runs_files_then_arguments_with_shared_variables)
{
    const char *file = tv_test_file("a b.tv", "format 1\r\nA = (4,8):(8,1)  # row-major\r\n");
    tv_test_run run = TVCHECK("eval", "-f", file, "B = right_inverse(A)", "B; size(B)");
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.out, "(8,4):(4,1)\n32\n");
}

Test(eval, prints_a_definition_only_if_there_is_nothing_else)
{
    ASSERT_TEXT(TVCHECK("eval", "using L = Layout<_8>;").out, "8:1\n");
    ASSERT_TEXT(TVCHECK("eval", "using L = Layout<_8>;", "size(L)").out, "8\n");
}

Test(eval, tells_a_label_from_a_named_shape)
{
    ASSERT_TEXT(TVCHECK("eval", "s = (4,8)", "s : (8,1)", "tA: 4:2", "size(tA)").out,
                "(4,8):(8,1)\n4\n");
}

Test(eval, takes_a_negative_number_as_an_expression)
{
    ASSERT_TEXT(TVCHECK("eval", "-1", "--", "-2").out, "-1\n-2\n");
}

Test(eval, continues_after_a_failing_line)
{
    tv_test_run run = TVCHECK_ON("a = 1\na = sise(8:1)\n2\na\n", "eval", "-");
    ASSERT_EXIT(run, 2);
    ASSERT_TEXT(run.out, "2\n");
    ASSERT_HAS(run.err, "<stdin>:2:5: error: unknown name 'sise'; did you mean 'size'?\n");
    ASSERT_HAS(run.err, "a = sise(8:1)\n");
    ASSERT_HAS(run.err, "    ^~~~\n");
    ASSERT_HAS(run.err, "<stdin>:4:1: error: 'a' has no value: its definition failed");
}

Test(eval, gives_cutes_wrong_result_only_when_asked)
{
    const char *wrong = "composition((6,2):(1,7),(3,2):(2,3))";
    tv_test_run run = TVCHECK("eval", wrong);
    ASSERT_EXIT(run, 2);
    ASSERT_TEXT(run.out, "");
    ASSERT_HAS(run.err, "CuTe returns (3,2):(2,3)");
    run = TVCHECK("eval", "--as-cute", wrong);
    ASSERT_EXIT(run, 0);
    ASSERT_TEXT(run.out, "(3,2):(2,3)\n");
    ASSERT_HAS(run.err, "warning: ");
}

Test(eval, json_prints_one_object_per_line)
{
    tv_test_run run = TVCHECK_ON("8:1\nnothing\nis_injective((2,2):(1,1))\n(_1{},_2{})\n", "eval",
                                 "--format", "json");
    ASSERT_EXIT(run, 2);
    ASSERT_TEXT(run.err, "");
    tv_strings lines = tv_test_split(run.out, '\n');
    cr_assert_eq(lines.count, 5);
    ASSERT_TEXT(lines.at[0], "{\"value\": \"8:1\"}");
    ASSERT_HAS(json_string_value(json_object_get(tv_test_json(lines.at[1]), "error")), "nothing");
    ASSERT_HAS(lines.at[2], "{\"value\": \"false\", \"reason\": ");
    ASSERT_HAS(lines.at[2], "\"witness\": {\"index\": 1, \"other_index\": 2, \"value\": 1}");
    ASSERT_HAS(lines.at[3], "{\"value\": \"2\", \"warning\": ");
}

Test(eval, a_long_input_keeps_its_statements_variables_and_line_numbers)
{
    tv_text input = {.cx = tv_test_ctx()};
    tv_put(&input, "n = 0\n");
    for (int i = 0; i < 8000; i++)
        tv_put(&input, "n = size(\n  make_layout(n + 1))\n");
    tv_put(&input, "n\n?!\n");
    tv_test_run run = TVCHECK_ON(tv_string(&input), "eval");
    ASSERT_TEXT(run.out, "8000\n");
    ASSERT_HAS(run.err, "<stdin>:16003:");
}

Test(eval, answers_a_line_before_the_next_arrives)
{
    tv_test_run run =
        tv_test_shell("cd '%s' && mkfifo in out && { tvcheck eval <in >out & } && "
                      "exec 3>in 4<out && echo 'size(8:1)' >&3 && timeout 20 head -n 1 <&4",
                      tv_test_scratch("."));
    ASSERT_TEXT(run.out, "8\n");
}

Test(eval, output_that_is_lost_is_an_error)
{
    tv_test_run run = tv_test_shell("tvcheck eval 8:1 >/dev/full");
    ASSERT_EXIT(run, 2);
    ASSERT_HAS(run.err, "No space left");
    ASSERT_HAS(tv_test_shell("yes 8:1 | tvcheck eval | head -n 1").err, "Broken pipe");
}

Test(eval, a_missing_file_does_not_stop_the_rest)
{
    tv_test_run run = TVCHECK("eval", "-f", "missing.tv", "1");
    ASSERT_EXIT(run, 2);
    ASSERT_TEXT(run.out, "1\n");
    ASSERT_HAS(run.err, "cannot read missing.tv: No such file");
}

Test(eval, past_a_limit_the_answer_is_undecided)
{
    tv_test_run run = TVCHECK("eval", "--format", "json", "2 ** 70000", "1");
    ASSERT_EXIT(run, 3);
    ASSERT_HAS(run.out, "{\"undecided\": ");
}

/* script(1) gives it a terminal. The keys wait for the prompt, since libedit drops earlier ones. */
Test(eval, the_prompt_completes_continues_and_remembers)
{
    if (tv_test_shell("command -v script && ldd \"$(command -v tvcheck)\" | grep libedit").code)
        cr_skip_test("it needs script(1) and libedit");
    tv_test_run run = tv_test_shell(
        "cd '%s' && export XDG_STATE_HOME=$PWD TERM=xterm && : >screen && "
        "{ until grep -q 'tv> ' screen; do sleep 0.1; done; "
        "printf 'right_inv\\t(\\n(4,8):(8,1))\\nquit\\n'; } | "
        "timeout 60 script -qec 'tvcheck eval' /dev/null >screen && cat screen tvcheck/history",
        tv_test_scratch("."));
    ASSERT_EXIT(run, 0);
    ASSERT_HAS(run.out, "... (4,8):(8,1))\r\n(8,4):(4,1)\r\n");
    ASSERT_HAS(run.out, "_HiStOrY_V2_\nright_inverse(");
}

Test(eval, help_lists_and_describes_functions)
{
    ASSERT_HAS(TVCHECK("eval", "help").out, " right_inverse ");
    ASSERT_HAS(TVCHECK("eval", "help").out, "\nOlder schemes\n  tile_loader coop_load ");
    ASSERT_HAS(TVCHECK("help", "--help").out, "Commands:");
    ASSERT_HAS(TVCHECK("eval", "help compose").out, "composition(a, b, more...)\n");
    ASSERT_HAS(TVCHECK("eval", "help complment").err, "did you mean 'complement'?");
}

Test(eval, every_example_of_help_gives_its_result)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_library *library = tv_library_open(cx, &(tv_library_options){0});
    ASSERT_OK(cx);
    size_t count = 0;
    for (const tv_scope *scope = library->scope; scope; scope = scope->parent)
        for (const tv_function *f = scope->functions; f && f->name; f++) {
            const tv_value *value =
                f->example ? tv_evaluate_text(cx, library->scope, f->name, f->example) : NULL;
            ASSERT_OK(cx);
            if (f->result)
                ASSERT_TEXT(tv_value_text(cx, value), f->result);
            count += value != NULL;
        }
    cr_assert_gt(count, 50);
}
