/* Runs the examples of the manual.
 *
 * In a ```console block, "$ COMMAND" runs in sh, from the project's root, and the lines after it
 * are its standard output and then its standard error. "..." stands for any text, and alone on a
 * line for any lines. A ```console gpu block needs a GPU, and a ```console nvrtc block
 * the compiler. */
#include "tests/support/support.h"

#include <criterion/parameterized.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static bool line_matches(const char *pattern, const char *line)
{
    const char *gap = strstr(pattern, "...");
    if (!gap)
        return tv_equal(pattern, line);
    size_t fixed = (size_t)(gap - pattern);
    if (strncmp(pattern, line, fixed) != 0)
        return false;
    for (line += fixed; !line_matches(gap + 3, line); line++)
        if (!*line)
            return false;
    return true;
}

static tv_strings after(tv_strings lines, size_t count)
{
    return (tv_strings){lines.at + count, lines.count - count};
}

static bool lines_match(tv_strings patterns, tv_strings lines)
{
    if (!patterns.count)
        return !lines.count;
    if (!tv_equal(patterns.at[0] + strspn(patterns.at[0], " "), "..."))
        return lines.count && line_matches(patterns.at[0], lines.at[0]) &&
               lines_match(after(patterns, 1), after(lines, 1));
    for (size_t skipped = 0; skipped <= lines.count; skipped++)
        if (lines_match(after(patterns, 1), after(lines, skipped)))
            return true;
    return false;
}

/* Without the blanks that editors drop: those that end a line, and empty lines at the end. */
static tv_strings lines_of(const char *text)
{
    tv_strings lines = tv_test_split(text, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        size_t length = strlen(lines.at[i]);
        while (length && lines.at[i][length - 1] == ' ')
            length--;
        lines.at[i] = tv_substring(tv_test_ctx(), lines.at[i], length);
    }
    while (lines.count && !*lines.at[lines.count - 1])
        lines.count--;
    return lines;
}

static bool matches(const char *pattern, const char *text)
{
    return lines_match(lines_of(pattern), lines_of(text));
}

typedef struct {
    size_t line;
    tv_text command, expected;
    bool needs_gpu, needs_nvrtc, needs_cutlass;
} example;

typedef TV_LIST(example) examples;

static examples examples_of(tv_ctx *cx, const char *page)
{
    tv_strings lines = lines_of(page);
    examples all = {0};
    const char *fence = NULL; /* the line that opened a console block */
    size_t first = 0;         /* that block's first example */
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.at[i];
        if (tv_starts_with(line, "```")) {
            fence = tv_starts_with(line, "```console") ? line : NULL;
            first = all.count;
        } else if (fence && tv_starts_with(line, "$ ")) {
            example e = {i + 1,
                         {cx},
                         {cx},
                         .needs_gpu = tv_ends_with(fence, " gpu"),
                         .needs_nvrtc = tv_ends_with(fence, " nvrtc")};
            tv_put(&e.command, line + 2);
            while (tv_ends_with(lines.at[i], "\\") && i + 1 < lines.count)
                tv_printf(&e.command, "\n%s", lines.at[++i]);
            e.needs_cutlass = strstr(tv_string(&e.command), "$CUTLASS_DIR") ||
                              (all.count > first && all.at[all.count - 1].needs_cutlass);
            TV_PUSH(cx, &all, e);
        } else if (fence) {
            cr_assert(all.count > first, "line %zu: a console block starts with a command", i + 1);
            tv_printf(&all.at[all.count - 1].expected, "%s\n", line);
        }
    }
    return all;
}

Test(docs, a_pattern_matches_only_what_it_shows)
{
    cr_expect(matches("a\n...\nd ... f\n", "a\nb\nc\nd e f  \n\n"));
    cr_expect(matches("a\n  ...\nb\n", "a\nb\n"));
    cr_expect_not(matches("a\n", "a\nb\n"));
    cr_expect_not(matches("a ... c\n", "a b\nb c\n"));
    cr_expect_not(matches("...\nc\n", "a\nb\n"));
}

typedef struct {
    char path[64];
} page;

ParameterizedTestParameters(docs, examples_print_what_they_show)
{
    static page pages[64];
    glob_t found = {0};
    glob("README.md", 0, NULL, &found);
    glob("docs/*.md", GLOB_APPEND, NULL, &found);
    size_t count = found.gl_pathc < TV_COUNT(pages) ? found.gl_pathc : TV_COUNT(pages);
    for (size_t i = 0; i < count; i++)
        snprintf(pages[i].path, sizeof pages[i].path, "%s", found.gl_pathv[i]);
    globfree(&found);
    return cr_make_param_array(page, pages, count);
}

ParameterizedTest(page *p, docs, examples_print_what_they_show)
{
    tv_ctx *cx = tv_test_ctx();
    examples all = examples_of(cx, tv_test_read(p->path));
    setenv("TMPDIR", tv_test_scratch("."), 1);
    setenv("TVCHECK_CACHE_DIR", tv_test_scratch("cache"), 1);
    setenv("COLUMNS", "100", 1);
    const char *cutlass = getenv("CUTLASS_DIR"), *missing = NULL;
    for (size_t i = 0; i < all.count; i++) {
        example *e = &all.at[i];
        if (e->needs_cutlass && !(cutlass && *cutlass)) {
            missing = "CUTLASS_DIR";
        } else if (e->needs_gpu && TVCHECK("verify", "--gpu", "SM75_U32x1_LDSM_N").code == 3) {
            missing = "a GPU";
        } else if (e->needs_nvrtc &&
                   TVCHECK("verify", "--emulate", "SM75_U32x1_LDSM_N").code == 3) {
            missing = "NVRTC";
        } else {
            tv_test_run run = tv_test_shell("%s", tv_string(&e->command));
            const char *got = tv_format(cx, "%s%s", run.out, run.err);
            if (!matches(tv_string(&e->expected), got))
                cr_assert_fail("%s:%zu: $ %s\nprints\n%s", p->path, e->line, tv_string(&e->command),
                               got);
        }
    }
    if (missing)
        cr_skip_test("some examples of %s need %s", p->path, missing);
}
