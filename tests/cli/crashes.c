/* The tests' own guard: a program that crashes must not satisfy a test by printing nothing. */
#include "tests/support/support.h"

static bool crashes(const char *command)
{
    return tv_test_crashed(
        tv_test_spawn_unchecked((const char *[]){"sh", "-c", command, NULL}, NULL));
}

Test(crashes, are_seen_however_the_program_was_started)
{
    cr_assert(crashes("kill -KILL $$"));
    cr_assert(crashes("sh -c 'kill -TERM $$'; exit $?"));
    cr_assert(crashes("ulimit -c 0; sh -c 'kill -SEGV $$' | cat"));
    cr_assert(crashes("echo 'SUMMARY: AddressSanitizer: 8 byte(s) leaked' >&2; exit 1"));
    cr_assert(crashes("echo 'a.c:1:2: runtime error: signed integer overflow' >&2; exit 1"));
    cr_assert_not(crashes("echo 'tvcheck: error: bad input' >&2; exit 2"));
}
