#include "tests/fuzz/input.h"

#include "base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/tvcheck-fuzz-XXXXXX", path[64];

static void remove_folder(void)
{
    unlink(path);
    rmdir(folder);
}

const char *tv_input_file(tv_ctx *cx, tv_input input, const char *name)
{
    if (!*path && (!mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (!tv_write_file(cx, path, input.bytes, input.length))
        abort();
    return path;
}

void tv_require_text(const char *text, const char *expected)
{
    if (tv_equal(text, expected))
        return;
    fprintf(stderr, "expected\n%s\nbut got\n%s\n", expected, text);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    tv_ctx *cx = tv_ctx_new();
    tv_ctx_set_byte_limit(cx, (size_t)16 << 20);
    tv_fuzz(cx, (tv_input){(const char *)bytes, length});
    if (tv_failed(cx) && !*tv_error(cx))
        abort();
    tv_ctx_free(cx);
    return 0;
}
