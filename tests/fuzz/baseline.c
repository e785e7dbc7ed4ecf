/* Baselines. One that can be read is written out, and reading and writing that again must give the
 * same text. */
#include "verify/results/baseline.h"

#include "tests/fuzz/input.h"

static const char *rewritten(tv_ctx *cx, const char *path)
{
    const tv_baseline *baseline = tv_baseline_read(cx, path);
    const tv_source *source =
        baseline && tv_baseline_write(cx, baseline, path) ? tv_source_read(cx, path) : NULL;
    return source ? source->text : tv_error(cx);
}

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    const char *path = tv_input_file(cx, input, "input.json"), *once = rewritten(cx, path);
    if (tv_failed(cx))
        return;
    tv_require_text(rewritten(cx, path), once);
    tv_verify(cx, "tests/data/verify/ops.hpp",
              (const char *[]){tv_format(cx, "--baseline=%s", path), NULL});
}
