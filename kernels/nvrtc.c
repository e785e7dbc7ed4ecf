#define _GNU_SOURCE /* NOLINT: for dladdr */
#include "kernels/nvrtc.h"

#ifdef TV_HAVE_NVRTC

#include "base/list.h"
#include "kernels/library.h"

#include <limits.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NVRTC_FUNCTIONS(X)    \
    X(nvrtcVersion)           \
    X(nvrtcGetErrorString)    \
    X(nvrtcCreateProgram)     \
    X(nvrtcDestroyProgram)    \
    X(nvrtcCompileProgram)    \
    X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog)     \
    X(nvrtcGetPTXSize)        \
    X(nvrtcGetPTX)            \
    X(nvrtcGetCUBINSize)      \
    X(nvrtcGetCUBIN)

typedef struct {
    NVRTC_FUNCTIONS(TV_DECLARE_FUNCTION)
} nvrtc;

/* The toolkit that the user names comes first, then the one that tvcheck was built with. */
static tv_strings candidate_paths(tv_ctx *cx)
{
    static const char *const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12"};
    const char *home = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    const char *const folders[] = {
        home ? tv_format(cx, "%s/lib64/", home) : NULL,
        home ? tv_format(cx, "%s/lib/", home) : NULL,
        tv_format(cx, "%s/", TV_TOOLKIT_LIBRARY_DIR),
        "",
        "/usr/local/cuda/lib64/",
    };
    tv_strings paths = {0};
    for (size_t f = 0; f < TV_COUNT(folders); f++)
        for (size_t n = 0; folders[f] && n < TV_COUNT(names); n++)
            TV_PUSH(cx, &paths, tv_format(cx, "%s%s", folders[f], names[n]));
    return paths;
}

bool tv_nvrtc_is_installed(tv_ctx *cx)
{
    tv_strings paths = candidate_paths(cx);
    for (size_t i = 0; i < paths.count; i++)
        if (strchr(paths.at[i], '/') && access(paths.at[i], R_OK) == 0)
            return true;
    return false;
}

static bool load(tv_ctx *cx, nvrtc *table)
{
    tv_strings paths = candidate_paths(cx);
    void *library = NULL;
    for (size_t i = 0; i < paths.count && !library && !tv_failed(cx); i++)
        library = dlopen(paths.at[i], RTLD_NOW);
    if (!library) {
        tv_fail(cx, "NVRTC was not found; install the CUDA Toolkit, or set CUDA_HOME");
        return false;
    }
    NVRTC_FUNCTIONS(TV_LOAD_FUNCTION)
    return !tv_failed(cx);
}

static void put_piece(tv_text *reply, tv_bytes piece)
{
    tv_put_bytes(reply, (const char *)&piece.length, sizeof piece.length);
    tv_put_bytes(reply, piece.at, piece.length);
}

/* Headers lie beside the library's folder, or one level up under a Debian-style lib/ARCH. */
static void put_include_dirs(tv_text *reply, const char *library)
{
    tv_ctx *cx = reply->cx;
    int folder = (int)(strrchr(library, '/') - library);
    const char *const candidates[] = {
        tv_format(cx, "%.*s/../include", folder, library),
        tv_format(cx, "%.*s/../../include", folder, library),
        TV_TOOLKIT_LIBRARY_DIR "/../include",
    };
    for (size_t i = 0; i < TV_COUNT(candidates); i++) {
        if (access(tv_format(cx, "%s/cuda_fp16.h", candidates[i]), R_OK) != 0)
            continue;
        put_piece(reply, tv_bytes_of_string(candidates[i]));
        put_piece(reply, tv_bytes_of_string(tv_format(cx, "%s/cccl", candidates[i])));
        return;
    }
}

void tv_nvrtc_describe(const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    nvrtc api;
    Dl_info library;
    char path[PATH_MAX]; /* with links resolved, since conda's headers are beside the real file */
    struct stat file;
    int major = 0, minor = 0;
    if (!load(cx, &api))
        return;
    if (api.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS ||
        !dladdr((void *)api.nvrtcVersion, &library) || !realpath(library.dli_fname, path) ||
        stat(path, &file) != 0) {
        tv_fail(cx, "NVRTC was loaded, but its version or its path cannot be read");
        return;
    }
    put_piece(request->reply, tv_bytes_of_string(tv_format(cx, "NVRTC %d.%d, %lld bytes", major,
                                                           minor, (long long)file.st_size)));
    put_include_dirs(request->reply, path);
}

static tv_bytes output(tv_ctx *cx, nvrtcProgram program,
                       nvrtcResult (*measure)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *))
{
    size_t length = 0;
    char *bytes = measure(program, &length) == NVRTC_SUCCESS ? tv_alloc(cx, length + 1, 1) : NULL;
    return bytes && get(program, bytes) == NVRTC_SUCCESS ? (tv_bytes){bytes, length}
                                                         : (tv_bytes){"", 0};
}

void tv_nvrtc_compile(const tv_worker_request *request)
{
    tv_ctx *cx = request->cx;
    const tv_bytes *parts = request->parts;
    size_t next = 2, option_count = *(const size_t *)parts[0].at;
    tv_strings options = {0}, names = {0}, texts = {0};
    for (; next < 2 + option_count; next++)
        TV_PUSH(cx, &options, parts[next].at);
    for (; next < request->part_count; next += 2) {
        TV_PUSH(cx, &names, parts[next].at);
        TV_PUSH(cx, &texts, parts[next + 1].at);
    }
    nvrtc api;
    if (!load(cx, &api))
        return;
    int major = 0, minor = 0;
    if (api.nvrtcVersion(&major, &minor) == NVRTC_SUCCESS && 100 * major + minor >= 1209)
        TV_PUSH(cx, &options, "--no-cache"); /* its own cache would start the driver */
    nvrtcProgram program = NULL;
    nvrtcResult result = api.nvrtcCreateProgram(&program, parts[1].at, "probes", (int)names.count,
                                                texts.at, names.at);
    if (result == NVRTC_SUCCESS)
        result = api.nvrtcCompileProgram(program, (int)options.count, options.at);
    tv_bytes log = output(cx, program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
    bool compiled = result == NVRTC_SUCCESS;

    /* Replies are cached, so any failure other than an error in the source fails the call. */
    if (!compiled && result != NVRTC_ERROR_COMPILATION)
        tv_fail(cx, "%s: %s", api.nvrtcGetErrorString(result), (const char *)log.at);
    put_piece(request->reply, TV_BYTES_OF(compiled));
    put_piece(request->reply, log);
    put_piece(request->reply, output(cx, program, api.nvrtcGetPTXSize, api.nvrtcGetPTX));
    put_piece(request->reply, output(cx, program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN));
    api.nvrtcDestroyProgram(&program);
}

#else

bool tv_nvrtc_is_installed(tv_ctx *cx)
{
    (void)cx;
    return false;
}

void tv_nvrtc_describe(const tv_worker_request *request)
{
    tv_fail(request->cx, "this tvcheck was built without NVRTC, which is part of the CUDA Toolkit");
}

void tv_nvrtc_compile(const tv_worker_request *request)
{
    tv_nvrtc_describe(request);
}

#endif
