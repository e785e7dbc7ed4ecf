/* The PTX reader and the emulator, on two warps. A run leaves its read-only source alone. */
#include "sim/ptx/emulator.h"
#include "tests/fuzz/input.h"

enum { THREADS = 64, BYTES = 16 * THREADS };

void tv_fuzz(tv_ctx *cx, tv_input input)
{
    char source[BYTES + 1] = {0}, before[BYTES + 1];
    unsigned char destination[BYTES] = {0};
    for (int i = 0; i < BYTES; i++)
        source[i] = (char)(1 + i % 127);
    memcpy(before, source, sizeof source);
    const tv_ptx_buffer buffers[] = {
        {"its source", (unsigned char *)source, BYTES, .read_only = true},
        {"its destination", destination, BYTES},
    };
    const tv_ptx_module *module = tv_ptx_read(cx, input.bytes, input.length);
    if (module)
        tv_ptx_run(cx, module, &(tv_ptx_launch){"k", 1, THREADS, buffers, TV_COUNT(buffers)});
    tv_require_text(source, before);
}
