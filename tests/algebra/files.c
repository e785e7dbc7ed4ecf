/* Reading text as people save it, and writing files whole. */
#include "base/file.h"
#include "base/source.h"
#include "tests/support/support.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTES(literal) literal, sizeof(literal) - 1

Test(files, byte_order_marks_and_line_ends_do_not_change_the_text)
{
    static const struct {
        const char *bytes;
        size_t length;
    } saved[] = {
        {BYTES("x \xC3\xA9\ny")},
        {BYTES("\xEF\xBB\xBFx \xC3\xA9\r\ny")},
        {BYTES("x \xC3\xA9\ry")},
        {BYTES("\xFF\xFEx\0 \0\xE9\0\r\0\n\0y\0")},
        {BYTES("\xFE\xFF\0x\0 \0\xE9\0\n\0y")},
    };
    tv_ctx *cx = tv_test_ctx();
    for (size_t i = 0; i < TV_COUNT(saved); i++) {
        const tv_source *source = tv_source_of(cx, "f", saved[i].bytes, saved[i].length);
        ASSERT_OK(cx);
        ASSERT_TEXT(source->text, "x \xC3\xA9\ny");
        cr_assert_eq(tv_span_column((tv_span){source, 4, 0}), 4);
        cr_assert_eq(tv_span_line((tv_span){source, 5, 0}), 2);
    }
}

Test(files, what_is_not_text_is_named_with_the_cause)
{
    tv_ctx *cx = tv_test_ctx();
    tv_source_of(cx, "a.out", BYTES("\177ELF\2\1\1\0"));
    ASSERT_HAS(tv_take_error(cx).message, "a.out: not a text file (it has a NUL at byte 7)");
    tv_source_of(cx, "f", BYTES("x\0 \0y\0"));
    ASSERT_HAS(tv_take_error(cx).message,
               "NUL at byte 1); if it is UTF-16 with no byte order mark");
    tv_source_of(cx, "f", BYTES("\xFF\xFEx\0\0\xDCy\0"));
    ASSERT_TEXT(tv_take_error(cx).message, "f: malformed UTF-16 at byte 4");
    tv_source_of(cx, "f", BYTES("\xFF\xFEx\0y"));
    ASSERT_TEXT(tv_take_error(cx).message, "f: malformed UTF-16 at byte 4");
    tv_source_read(cx, "/");
    ASSERT_TEXT(tv_take_error(cx).message, "cannot read /: Is a directory");
    size_t length;
    tv_read_file(cx, "/dev/zero", 1 << 20, &length);
    ASSERT_TEXT(tv_take_error(cx).message, "/dev/zero: larger than the limit of 1 MiB");
}

Test(files, a_write_keeps_links_and_permissions)
{
    const char *path = tv_test_file("real", "old"), *link = tv_test_scratch("link");
    cr_assert(chmod(path, 0640) == 0 && symlink(path, link) == 0);
    cr_assert(tv_write_file(tv_test_ctx(), link, BYTES("new")));
    struct stat info;
    cr_assert(lstat(link, &info) == 0 && S_ISLNK(info.st_mode));
    cr_assert(stat(path, &info) == 0 && (info.st_mode & 0777) == 0640);
    ASSERT_TEXT(tv_test_read(path), "new");
}

Test(files, a_write_makes_the_target_of_a_link_but_ends_at_a_loop)
{
    tv_ctx *cx = tv_test_ctx();
    const char *link = tv_test_scratch("link"), *loop = tv_test_scratch("loop");
    cr_assert(symlink("target", link) == 0 && symlink("loop", loop) == 0);
    cr_assert(tv_write_file(cx, link, BYTES("new")));
    ASSERT_TEXT(tv_test_read(tv_test_scratch("target")), "new");
    cr_assert_not(tv_write_file(cx, loop, BYTES("new")));
    ASSERT_HAS(tv_take_error(cx).message, "symbolic links");
    cr_assert(tv_write_file(cx, tv_test_scratch(tv_format(cx, "%0255d", 0)), BYTES("long name")));
}

Test(files, a_write_that_runs_out_of_space_leaves_the_old_file_and_no_other)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_file("folder/report", "old");
    struct rlimit usual, small;
    getrlimit(RLIMIT_FSIZE, &usual);
    small = (struct rlimit){4, usual.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    tv_write_file(cx, path, BYTES("much longer"));
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_HAS(tv_take_error(cx).message, "report: File too large");
    ASSERT_TEXT(tv_test_read(path), "old");
    ASSERT_TEXT(tv_test_shell("ls '%s'", tv_test_scratch("folder")).out, "report\n");
}
