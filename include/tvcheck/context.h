/* Contexts: who owns memory, and where errors go.
 *
 * Every value is immutable and belongs to the context that made it. The first error sticks in the
 * context; from then on every constructor returns NULL, and NULL is a valid argument everywhere.
 * So a chain of calls needs one check, at its end.
 *
 * A context has one user at a time. Any thread may read finished values, and pass them to calls on
 * its own context, for as long as their owner lives. The library never prints or exits. */
#ifndef TVCHECK_CONTEXT_H
#define TVCHECK_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
#define TV_API extern "C" __attribute__((visibility("default")))
#else
#define TV_API __attribute__((visibility("default")))
#endif

typedef struct tv_ctx tv_ctx;

typedef enum {
    TV_OK = 0,
    TV_INVALID = 1, /* bad input, or an operation that CuTe refuses to compile */
    TV_UNSOUND = 2, /* CuTe would return a result that breaks the operation's own law */
    TV_LIMIT = 3    /* a stated limit was reached, or memory ran out: nothing is known */
} tv_status;

/* The answer to a question. Compare it with a name: only TV_HOLDS means yes. */
typedef enum { TV_UNDECIDED = 0, TV_HOLDS = 1, TV_REFUTED = 2 } tv_verdict;

/* The library's version, such as "0.1.0". */
TV_API const char *tv_version(void);

/* A new context, or NULL if memory has run out. */
TV_API tv_ctx *tv_ctx_new(void);

/* Frees the context and every value that it owns. NULL is allowed. */
TV_API void tv_ctx_free(tv_ctx *cx);

/* Drops every value, the error and the warnings. Settings stay, and so does a little memory: a loop
 * that resets its context does not touch the heap. */
TV_API void tv_ctx_reset(tv_ctx *cx);

/* Caps the memory that the context's values may take. Past it, calls fail with TV_LIMIT. */
TV_API void tv_ctx_set_byte_limit(tv_ctx *cx, size_t bytes);

/* If `on`, an unsound operation returns what CuTe returns and adds a warning. Off at first. */
TV_API void tv_ctx_set_as_cute(tv_ctx *cx, bool on);

TV_API tv_status tv_ctx_status(const tv_ctx *cx);

/* The first error's message, or NULL. It lasts until the error is cleared. */
TV_API const char *tv_error(const tv_ctx *cx);

/* Forgets the error. Values made before it stay valid. */
TV_API void tv_clear_error(tv_ctx *cx);

/* The i-th warning, oldest first, or NULL past the last. */
TV_API const char *tv_warning(const tv_ctx *cx, size_t i);

#endif
