/* Compiles CUDA C++ with NVRTC, in workers, and keeps the results in a cache on disk. */
#ifndef TV_KERNELS_COMPILER_H
#define TV_KERNELS_COMPILER_H

#include "base/list.h"
#include "kernels/worker.h"

#define TV_MAX_COMPILERS 16 /* processes at a time; each may take a gigabyte */

typedef struct {
    const char *unavailable; /* why it cannot be used; then nothing else is set */
    const char *identity;    /* the library's version and size, for the cache key */
    tv_strings include_dirs; /* the CUDA Toolkit's include folders */
    size_t jobs;             /* how many programs it compiles at a time */
    tv_worker workers[TV_MAX_COMPILERS];
} tv_compiler;

typedef struct {
    const char *source;
    tv_strings options;
    tv_strings headers; /* in pairs: a name as #include spells it, and the text that it gives */

    /* A hash of every user file that the source may include. If those are not known it is 0, and
     * the result is not cached. */
    uint64_t inputs;
} tv_program;

typedef struct {
    bool compiled;
    const char *log; /* the compiler's messages, or why it gave none */
    tv_bytes ptx;    /* also set if only the assembler failed */
    tv_bytes cubin;  /* empty for a virtual architecture */
} tv_compiled;

tv_compiler tv_compiler_open(tv_ctx *cx);
void tv_compiler_close(tv_compiler *compiler);

tv_compiled tv_compile(tv_ctx *cx, tv_compiler *compiler, const tv_program *program);

/* Compiles the programs side by side, and fills `compiled[i]` for each. */
void tv_compile_all(tv_ctx *cx, tv_compiler *compiler, const tv_program *programs, size_t count,
                    tv_compiled *compiled);

#endif
