/* What the reader's suites share. */
#ifndef TV_TESTS_READER_READING_H
#define TV_TESTS_READER_READING_H

#include "algebra/base/source.h"
#include "tests/support/support.h"
#include "traits/reader/reader.h"

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)
#define STRINGS(...)                             \
    ((tv_strings){(const char *[]){__VA_ARGS__}, \
                  sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

/* The members of a one-thread trait of this many bits, and a whole trait. */
#define MEMBERS(bits)                                                                \
    "using ThrID = Layout<_1>; using SrcLayout = Layout<Shape<_1, Int<" bits ">>>; " \
    "using DstLayout = SrcLayout; using RefLayout = SrcLayout;"
#define TRAIT(op, bits) "template <> struct Copy_Traits<" op "> { " MEMBERS(bits) " };\n"

/* The traits of a file, with --cxx applied. `options` may be NULL. */
tv_traits read_path(const char *path, const tv_reader_options *options);
tv_traits read_text(const char *text, const tv_reader_options *options);

/* "A 32; B[N=2] 64; C undecided: why; D skipped: why", where a number is the size of SrcLayout. */
const char *digest(tv_traits traits);

/* The digest of a header with this text. */
const char *digest_of(const char *text);

#endif
