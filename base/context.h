/* The inside of a context: an arena, the first error, warnings and limits. */
#ifndef TV_BASE_CONTEXT_H
#define TV_BASE_CONTEXT_H

#include "tvcheck/context.h"

#include <stdint.h>
#include <string.h>

#define TV_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define TV_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define TV_DEFAULT_BYTE_LIMIT ((size_t)768 << 20)
#define TV_MAX_DEPTH 256       /* of any recursion that input steers */
#define TV_MAX_STEPS 10000000U /* of evaluation, between two calls of tv_reset_steps */
#define TV_MAX_WARNINGS 1000U  /* later ones are dropped */
#define TV_MAX_MESSAGE 2048    /* bytes of an error; the rest becomes "..." */

/* A range of bytes in a source. `source` is NULL where there is no place to name. */
typedef struct {
    const struct tv_source *source;
    uint32_t offset, length;
} tv_span;

#define TV_NOWHERE ((tv_span){0})

/* The errors that some caller has to tell from others. No code looks at the text of a message. */
typedef enum {
    TV_E_OTHER,
    TV_E_INCONGRUENT,    /* a shape and a stride do not nest alike */
    TV_E_DISABLED,       /* the condition of an enable_if is false */
    TV_E_UNKNOWN_NAME,   /* a name or a macro has no definition, perhaps for lack of an include */
    TV_E_NEEDS_COMPILER, /* C++ that only a real compiler can evaluate: see --cxx */
    TV_E_NEEDS_ARCH      /* C++ that a device compiler may read otherwise: see --arch */
} tv_errcode;

typedef struct {
    tv_status status; /* TV_OK for a warning */
    tv_span at;
    const char *message;
    tv_errcode code;
} tv_diagnostic;

struct tv_ctx {
    char *next, *end; /* the free part of the newest block */
    struct tv_block *blocks, *spare;
    tv_ctx *child; /* see tv_ctx_child */
    size_t bytes, byte_limit;
    uint64_t steps;
    unsigned depth;

    bool as_cute;
    struct tv_text *explanation; /* if set, operations write their steps here */

    struct tv_warning_node *warnings; /* newest first */
    size_t warning_count;
    tv_status status;
    tv_errcode error_code;
    tv_span error_at;
    char error[TV_MAX_MESSAGE];
};

/* --- Errors --- */

static inline bool tv_failed(const tv_ctx *cx)
{
    return cx->status != TV_OK;
}

/* TV_E_OTHER if the context has not failed. */
static inline tv_errcode tv_error_code(const tv_ctx *cx)
{
    return cx->error_code;
}

/* Each records an error, unless there is one already, and returns NULL for the caller to return. */
TV_PRINTF(5, 6)
void *tv_raise_code(tv_ctx *cx, tv_status status, tv_errcode code, tv_span at, const char *format,
                    ...);
#define tv_raise(cx, status, at, ...) tv_raise_code(cx, status, TV_E_OTHER, at, __VA_ARGS__)
#define tv_fail_with(cx, code, at, ...) tv_raise_code(cx, TV_INVALID, code, at, __VA_ARGS__)
#define tv_fail(cx, ...) tv_raise(cx, TV_INVALID, TV_NOWHERE, __VA_ARGS__)
#define tv_fail_at(cx, at, ...) tv_raise(cx, TV_INVALID, at, __VA_ARGS__)
#define tv_exceed(cx, ...) tv_raise(cx, TV_LIMIT, TV_NOWHERE, __VA_ARGS__)

/* Raises an error that was taken earlier, with its status, code and place. */
void *tv_reraise(tv_ctx *cx, tv_diagnostic error);

/* Gives the error, and the warnings from the `first_warning`-th on, a place if they have none. */
void tv_locate(tv_ctx *cx, tv_span at, size_t first_warning);

/* Whether there is an error, and it says that the input is wrong. A limit says nothing of that. */
static inline bool tv_can_recover(const tv_ctx *cx)
{
    return tv_failed(cx) && cx->status != TV_LIMIT;
}

/* Forgets the error of an attempt that was allowed to fail. A limit stays, because the attempt's
 * outcome is then unknown. Returns whether the context is free of errors. */
bool tv_recover(tv_ctx *cx);

/* Clears the error, even a limit, and returns a copy in the arena. The caller must report it, or
 * else have been doing work on which no verdict depends, such as the search for a fix. */
tv_diagnostic tv_take_error(tv_ctx *cx);

TV_PRINTF(3, 4) void tv_warn(tv_ctx *cx, tv_span at, const char *format, ...);

/* The i-th of `cx->warning_count` warnings, oldest first. */
tv_diagnostic tv_warning_at(const tv_ctx *cx, size_t i);

/* Forgets all but the first `count` warnings. */
void tv_keep_warnings(tv_ctx *cx, size_t count);

/* --- Limits --- */

/* Counts one level of recursion against TV_MAX_DEPTH. On false the context has failed, and tv_leave
 * is not called. */
bool tv_enter(tv_ctx *cx);
void tv_leave(tv_ctx *cx);

/* Counts work against TV_MAX_STEPS. False once the context has failed, for this or any reason. */
bool tv_spend(tv_ctx *cx, uint64_t steps);
void tv_reset_steps(tv_ctx *cx);

/* --- Memory --- */

void *tv_alloc_block(tv_ctx *cx, size_t bytes);

/* Uninitialised memory, aligned to 8. NULL if the context has failed, now or earlier. */
static inline void *tv_alloc_raw(tv_ctx *cx, size_t bytes)
{
    if (tv_failed(cx) || bytes >= (size_t)(cx->end - cx->next))
        return tv_alloc_block(cx, bytes);
    void *memory = cx->next;
    cx->next += (bytes + 7) & ~(size_t)7;
    return memory;
}

/* Zeroed memory for `count` items. */
static inline void *tv_alloc(tv_ctx *cx, size_t count, size_t item_bytes)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes))
        bytes = SIZE_MAX;
    void *memory = tv_alloc_raw(cx, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static inline void *tv_duplicate(tv_ctx *cx, const void *from, size_t bytes)
{
    void *memory = tv_alloc_raw(cx, bytes);
    return memory && bytes ? memcpy(memory, from, bytes) : memory;
}

#define TV_NEW(cx, type) ((type *)tv_alloc(cx, 1, sizeof(type)))
#define TV_ARRAY(cx, type, count) ((type *)tv_alloc(cx, count, sizeof(type)))
/* An arena copy of an initialiser: TV_MAKE(cx, tv_op, .name = "copy"). */
#define TV_MAKE(cx, type, ...) ((type *)tv_duplicate(cx, &(type){__VA_ARGS__}, sizeof(type)))

/* Rewinding to a mark frees what was allocated since, warnings included. The error stays. */
typedef struct {
    struct tv_block *block;
    char *next, *end;
    size_t warning_count;
} tv_mark;

tv_mark tv_ctx_mark(const tv_ctx *cx);
void tv_ctx_rewind(tv_ctx *cx, tv_mark mark);

/* A second context that is freed with this one, and that rewinding does not touch. It is for caches
 * that are filled while callers hold marks. Each call returns the same context. */
tv_ctx *tv_ctx_child(tv_ctx *cx);

#endif
