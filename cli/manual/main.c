/* A build tool: tv_manual MAN_PAGE BASH_FILE ZSH_FILE FISH_FILE */
#include "cli/manual/manual.h"
#include "cli/output.h"
#include "cli/terminal.h"

int main(int argc, char **argv)
{
    void (*const writers[])(tv_text *) = {tv_put_man_page, tv_put_bash_completion,
                                          tv_put_zsh_completion, tv_put_fish_completion};
    tv_ctx *cx = (size_t)argc == 1 + TV_COUNT(writers) ? tv_ctx_new() : NULL;
    if (!cx)
        return TV_EXIT_BAD_INPUT;
    for (size_t i = 0; i < TV_COUNT(writers); i++) {
        tv_text out = {.cx = cx};
        writers[i](&out);
        tv_emit(&out, argv[1 + i]);
    }
    bool failed = tv_print_problems(cx);
    tv_ctx_free(cx);
    return failed ? TV_EXIT_BAD_INPUT : TV_EXIT_HOLDS;
}
