/* The header reader and the rules. One input in 16 also gets the hashing of an op's source that a
 * replay needs, which is slower. */
#include "reader/reader.h"
#include "tests/fuzz/input.h"
#include "verify/traits/judge.h"

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    const char *path = tv_input_file(cx, input, "input.hpp");
    if (input.length % 16 == 0) {
        tv_verify(cx, path, (const char *[]){"--replay=tests/data/fuzz/seed.rec", NULL});
        return;
    }
    tv_reader *reader = tv_reader_new(cx, &(tv_reader_options){0});
    tv_traits traits = tv_read_traits(reader, path);
    for (size_t i = 0; i < traits.count && !tv_failed(cx); i++) {
        tv_result *result = tv_result_of_trait(cx, traits.at[i]);
        if (result)
            tv_judge_trait(cx, result, NULL);
    }
}
