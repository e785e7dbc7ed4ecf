/* What the reader's suites share. */
#ifndef TV_TESTS_READER_READING_H
#define TV_TESTS_READER_READING_H

#include "base/source.h"
#include "reader/reader.h"
#include "tests/support/support.h"

#define FORMAT(...) tv_format(tv_test_ctx(), __VA_ARGS__)
#define STRINGS(...)                             \
    ((tv_strings){(const char *[]){__VA_ARGS__}, \
                  sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *)})

/* Writes a scratch header, and returns its path. In `text` these shorthands are spelt out, each on
 * one line. A first argument ends at the first ", ".
 *
 *   @trait(op, bits)     Copy_Traits<op>, for one thread and this many bits
 *   @members(bits)       the members of that trait
 *   @op(name, body)      an op with @registers and @copy(body)
 *   @registers           one source and two destinations
 *   @copy(body)          its copy(), with the @parameters s, a and b
 *   @asm(opcode)         an instruction on them
 *   @plain, @trans       ldmatrix.x2 and ldmatrix.x2.trans, as statements
 *   @ldmatrix(form)      the opcode of either, in quotes */
const char *write_header(const char *name, const char *text);

/* The traits of a file, with --cxx applied. `options` may be NULL. A text may use the shorthands.
 */
tv_traits read_path(const char *path, const tv_reader_options *options);
tv_traits read_text(const char *text, const tv_reader_options *options);

/* "A 32; B[N=2] 64; C undecided: why; D skipped: why", where a number is the size of SrcLayout. */
const char *digest(tv_traits traits);

/* The digest of a header with this text. */
const char *digest_of(const char *text);

#endif
