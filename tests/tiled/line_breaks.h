#ifndef TV_TESTS_TILED_LINE_BREAKS_H
#define TV_TESTS_TILED_LINE_BREAKS_H

#include "tests/support/support.h"

/* A field of reports.tsv writes a line break as a backslash and an n. */
static inline const char *with_line_breaks(const char *input)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (; *input; input++) {
        bool is_break = tv_starts_with(input, "\\n");
        tv_put_bytes(&out, is_break ? "\n" : input, 1);
        input += is_break;
    }
    return tv_string(&out);
}

#endif
