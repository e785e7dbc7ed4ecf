/* A .tv file, through the rules for traits and for plans. */
#include "tests/fuzz/input.h"
#include "tvcheck/verify.h"

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    tv_verify(cx, tv_input_file(cx, input, "input.tv"), NULL);
}
