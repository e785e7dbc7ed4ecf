#include "cli/calculator/calculator.h"
#include "cli/options.h"
#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Reads a block at a time, so that memory does not grow with the input. */
static void run_file(tv_calculator *calculator, const char *path)
{
    tv_ctx *cx = calculator->cx;
    bool standard = tv_equal(path, "-");
    int fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    tv_start_input(calculator, standard ? "<stdin>" : path);
    char block[1 << 16];
    for (ssize_t got = 1; got && !tv_failed(cx);) {
        got = fd < 0 ? -1 : read(fd, block, sizeof block);
        if (got < 0 && errno != EINTR)
            tv_fail(cx, "cannot read %s: %s", calculator->pending.name, strerror(errno));
        if (got < 0)
            continue;
        bool more_is_ready = poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0;
        tv_input_state state = more_is_ready ? TV_INPUT_CONTINUES : TV_INPUT_PAUSES;
        tv_calculate(calculator, block, (size_t)got, got ? state : TV_INPUT_ENDS);
    }
    if (!standard && fd >= 0)
        close(fd);
    if (!ferror(stdout))
        calculator->had_error |= tv_print_problems(cx);
}

static void run_operand(tv_calculator *calculator, const char *text)
{
    tv_start_input(calculator, "<argument>");
    tv_calculate(calculator, text, strlen(text), TV_INPUT_ENDS);
}

static tv_exit run(tv_ctx *cx, const tv_arguments *arguments)
{
    const tv_library *library = tv_library_of(cx, arguments);
    if (!library || tv_print_problems(cx))
        return TV_EXIT_BAD_INPUT;
    tv_calculator calculator = {cx, tv_variables_over(library->scope),
                                .json = tv_option_is(arguments, "format", "json"),
                                .explain = tv_option_given(arguments, "explain")};
    tv_ctx_set_as_cute(cx, tv_option_given(arguments, "as-cute"));

    tv_strings files = tv_option_values(arguments, "file"), operands = arguments->operands;
    for (size_t i = 0; i < files.count && !tv_failed(cx); i++)
        run_file(&calculator, files.at[i]);
    for (size_t i = 0; i < operands.count && !tv_failed(cx); i++)
        (tv_equal(operands.at[i], "-") ? run_file : run_operand)(&calculator, operands.at[i]);
    if (!files.count && !operands.count && isatty(STDIN_FILENO))
        tv_prompt(&calculator);
    else if (!files.count && !operands.count)
        run_file(&calculator, "-");
    tv_calculator_finish(&calculator);
    return calculator.had_error       ? TV_EXIT_BAD_INPUT
           : calculator.had_undecided ? TV_EXIT_UNDECIDED
                                      : TV_EXIT_HOLDS;
}

static const tv_option options[] = {
    {"file", 'f', "FILE", "run this file's statements first; - is standard input"},
    {"explain", 0, NULL, "show the steps of each composition, inverse, divide and product"},
    {"as-cute", 0, NULL, "where CuTe's result is wrong, give it anyway, with a warning"},
    {"format", 0, "text|json", "json prints one object per line"},
    TV_LIBRARY_OPTIONS,
    TV_ARCH_OPTION,
    TV_CXX_OPTION,
    {0},
};

const tv_command tv_eval_command = {
    .name = "eval",
    .operands = "[EXPR]...",
    .summary = "calculate with layouts",
    .details = "Evaluates CuTe's layout algebra exactly. Expressions may be pasted from C++,\n"
               "Python, cute::print or a compiler's error. With no EXPR and no file it reads\n"
               "standard input, or gives a prompt. 'tvcheck eval help' lists the functions.\n\n"
               "A failing statement does not stop the rest. Exit status: 2 if any was an error,\n"
               "else 3 if any was undecided, else 0, whatever the answers were.",
    .examples = "  tvcheck eval 'composition((6,2):(8,2), (4,3):(3,1))'\n"
                "  tvcheck eval 'a = Layout<Shape<_4,_8>,Stride<_8,_1>>' 'right_inverse(a)'\n"
                "  tvcheck eval --explain 'logical_divide(24:1, 4:2)'\n"
                "  tvcheck eval 'help complement'",
    .options = options,
    .run = run,
};
