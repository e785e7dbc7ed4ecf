#include "algebra/notation/conflict.h"

#include "base/text.h"

#define OURS "<<<<<<<"
#define THEIRS ">>>>>>>"

/* A line of `>>>>>>>` alone may close templates, but git writes a name after it. */
static bool is_marker(const char *line)
{
    size_t length = strlen(OURS);
    if (*line == '<')
        return tv_starts_with(line, OURS) && strchr(" \n", line[length]);
    return *line == '>' && tv_starts_with(line, THEIRS " ") && tv_is_name_char(line[length + 1]) &&
           line[strcspn(line, ";,{\n")] == '\n';
}

bool tv_check_no_conflict(tv_ctx *cx, const tv_source *source, tv_dialect dialect)
{
    tv_lexer lexer = {source, dialect, 0};
    tv_token token = {.kind = TV_TOKEN_OTHER};
    for (size_t i = 0; i < source->line_count; i++) {
        uint32_t line = source->line_starts[i];
        if (!is_marker(source->text + line))
            continue;
        while (token.kind != TV_TOKEN_END && (!token.at.source || token.at.offset < line))
            token = tv_lex(&lexer);
        if (token.at.offset == line) /* or else it is in a comment or a string */
            return tv_fail_at(cx, ((tv_span){source, line, (uint32_t)strlen(OURS)}),
                              "this file has the markers of a merge conflict (" OURS
                              ", ======= and " THEIRS "); resolve it first");
    }
    return true;
}
