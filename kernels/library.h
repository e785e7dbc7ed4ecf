/* Tables of functions from a library that is opened at run time.
 *
 * A table is a list of names under a macro, such as `#define NAMES(X) X(cuInit) X(cuMemAlloc)`.
 * Types come from the library's header. So do version suffixes: where the header defines cuMemAlloc
 * as cuMemAlloc_v2, both the member and the symbol that is looked up get that name. */
#ifndef TV_KERNELS_LIBRARY_H
#define TV_KERNELS_LIBRARY_H

#include "base/context.h"

#include <dlfcn.h>

#define TV_QUOTE(text) #text
#define TV_QUOTE_EXPANDED(text) TV_QUOTE(text)

#define TV_DECLARE_FUNCTION(name) __typeof__(name) *(name);

/* For use where `cx`, `library` and the pointer `table` are in scope. */
#define TV_LOAD_FUNCTION(name) \
    table->name = (__typeof__(name) *)tv_library_symbol(cx, library, TV_QUOTE_EXPANDED(name));

static inline void *tv_library_symbol(tv_ctx *cx, void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    return symbol ? symbol : tv_fail(cx, "a CUDA library is too old: %s", dlerror());
}

#endif
