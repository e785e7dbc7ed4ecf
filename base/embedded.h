/* Files that the build puts into the program, with tv_embed in cmake/Targets.cmake. */
#ifndef TV_BASE_EMBEDDED_H
#define TV_BASE_EMBEDDED_H

#include <stddef.h>

/* An array of these ends with a NULL name. */
typedef struct {
    const char *name;  /* without its folder */
    const char *bytes; /* followed by a terminator */
    size_t length;
} tv_embedded;

#endif
