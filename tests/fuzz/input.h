/* What the fuzz targets share. Each defines tv_fuzz, which aborts if a property does not hold. */
#ifndef TV_TESTS_FUZZ_INPUT_H
#define TV_TESTS_FUZZ_INPUT_H

#include "base/source.h"
#include "base/text.h"

typedef struct {
    const char *bytes;
    size_t length;
} tv_input;

/* `cx` is fresh, with a byte limit so low that large inputs fail quickly. */
void tv_fuzz(tv_ctx *cx, tv_input input);

/* The input as a file of this name, in a folder that is removed at the end. */
const char *tv_input_file(tv_ctx *cx, tv_input input, const char *name);

void tv_require_text(const char *text, const char *expected);

#endif
