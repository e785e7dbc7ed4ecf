/* The header reader, the rules, and the study of an op's source that a replay needs. */
#include "tests/fuzz/input.h"
#include "tvcheck/verify.h"

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    const char *options[] = {input.length % 4 ? NULL : "--replay=tests/data/fuzz/seed.rec", NULL};
    tv_verify(cx, tv_input_file(cx, input, "input.hpp"), options);
}
