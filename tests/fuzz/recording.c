/* Recordings: reading one, writing it again, and judging traits by it. */
#include "verify/probe/recording.h"

#include "tests/fuzz/input.h"
#include "tvcheck/verify.h"

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    const char *path = tv_input_file(cx, input, "input.rec");
    tv_recording recording = tv_read_recording(cx, path);
    if (tv_failed(cx) || !tv_write_recording(cx, path, recording))
        return;
    tv_read_recording(cx, path);
    if (cx->status == TV_INVALID)
        tv_require_text(tv_error(cx), "a recording that reads again");
    tv_verify(cx, "SM75_U32x1_MOVM_T", (const char *[]){tv_format(cx, "--replay=%s", path), NULL});
}
