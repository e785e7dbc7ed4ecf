/* What every suite needs. Criterion runs each test in a process of its own. */
#ifndef TV_TESTS_SUPPORT_SUPPORT_H
#define TV_TESTS_SUPPORT_SUPPORT_H

#include "base/list.h"
#include "base/random.h"
#include "base/text.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <jansson.h>

/* A context that lasts as long as the test. */
tv_ctx *tv_test_ctx(void);

/* How many rounds a property test runs: `usual`, times TVCHECK_ROUNDS if that is set. */
uint64_t tv_test_rounds(uint64_t usual);

/* Paths. The last two skip the test, with the reason, where there is no such folder. */
const char *tv_test_source_path(const char *relative);
const char *tv_test_build_path(const char *relative);
const char *tv_test_oracle_path(const char *relative);
const char *tv_test_cutlass_path(const char *relative); /* below $CUTLASS_DIR/include */

/* A path in a scratch folder that is removed after the test; and a file there, with its folders. */
const char *tv_test_scratch(const char *relative);
const char *tv_test_file(const char *relative, const char *text);

const char *tv_test_read(const char *path);
tv_strings tv_test_split(const char *text, char separator);

/* The rows of a tab-separated file, without its header line. */
typedef TV_LIST(tv_strings) tv_test_rows;
tv_test_rows tv_test_table(const char *path);

typedef struct {
    int code; /* 128 + the signal, if one ended it */
    const char *out, *err;
} tv_test_run;

/* Runs a program on `input`, which may be NULL. `argv` ends with NULL. A crash fails the test. */
tv_test_run tv_test_spawn(const char *const *argv, const char *input);

/* The same, for a test that expects a crash. */
tv_test_run tv_test_spawn_unchecked(const char *const *argv, const char *input);

/* Whether a signal ended the program or one that its shell started, or a sanitizer made a report.
 */
bool tv_test_crashed(tv_test_run run);

/* Runs `sh -c`, with this build's tvcheck first on the PATH. */
TV_PRINTF(1, 2) tv_test_run tv_test_shell(const char *format, ...);

#define TVCHECK_ON(input, ...) \
    tv_test_spawn((const char *[]){tv_test_build_path("tvcheck"), __VA_ARGS__, NULL}, input)
#define TVCHECK(...) TVCHECK_ON(NULL, __VA_ARGS__)

/* The standard output of a run, which must have this exit code. */
#define OUTPUT_OF(run, code) tv_test_exit(__FILE__, __LINE__, run, code)

/* Skips the test, with the reason, where no GPU can be used. */
void tv_test_needs_gpu(void);

/* Likewise where there is no NVRTC. What the test compiles is cached in its scratch folder. */
void tv_test_needs_nvrtc(void);

/* Parsed JSON that lasts as long as the test. */
json_t *tv_test_json(const char *text);

/* These are functions because Criterion's macros are slow to compile and to lint. */
#define ASSERT_HAS(text, part) tv_test_has(__FILE__, __LINE__, text, part, true)
#define ASSERT_LACKS(text, part) tv_test_has(__FILE__, __LINE__, text, part, false)
#define ASSERT_TEXT(text, expected) tv_test_text(__FILE__, __LINE__, text, expected)
#define ASSERT_EXIT(run, code) tv_test_exit(__FILE__, __LINE__, run, code)
#define ASSERT_OK(cx) tv_test_text(__FILE__, __LINE__, tv_failed(cx) ? tv_error(cx) : "", "")

void tv_test_has(const char *file, int line, const char *text, const char *part, bool wanted);
void tv_test_text(const char *file, int line, const char *text, const char *expected);
const char *tv_test_exit(const char *file, int line, tv_test_run run, int code);

#endif
