/* Growable arrays in a context's arena. A zeroed list is empty.
 *
 *     TV_LIST(int) primes = {0};
 *     TV_PUSH(cx, &primes, 2);
 *
 * A push onto a full list of a failed context does nothing. `list` is evaluated more than once, and
 * the item must not itself push onto it. */
#ifndef TV_BASE_LIST_H
#define TV_BASE_LIST_H

#include "base/context.h"

#define TV_LIST(type)                                      \
    struct {                                               \
        type *at; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                            \
    }

/* Points `item` at each in turn. An empty list may be at NULL, to which C11 lets nothing be added.
 */
#define TV_EACH(type, item, list)                                         \
    for (type *item = (list).at; /* NOLINT(bugprone-macro-parentheses) */ \
         (list).count && (item) < (list).at + (list).count; (item)++)

/* Returns `at`, or a copy with more capacity. If memory has run out, `*capacity` stays as it was.
 */
void *tv_list_grow(tv_ctx *cx, void *at, size_t *capacity, size_t item_bytes);

#define TV_PUSH(cx, list, ...)                                                                \
    do {                                                                                      \
        if ((list)->count == (list)->capacity)                                                \
            (list)->at = tv_list_grow(cx, (list)->at, &(list)->capacity, sizeof *(list)->at); \
        if ((list)->count < (list)->capacity) {                                               \
            (list)->at[(list)->count] = (__VA_ARGS__);                                        \
            (list)->count++;                                                                  \
        }                                                                                     \
    } while (0)

typedef TV_LIST(const char *) tv_strings;

#endif
