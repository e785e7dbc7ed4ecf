/* The traits that are built in: the .tv files of this folder, the functions that they call, and
 * CuTe's MMAs and ops of tensor memory, which are made from their names. */
#ifndef TV_TRAITS_CATALOG_CATALOG_H
#define TV_TRAITS_CATALOG_CATALOG_H

#include "algebra/notation/function.h"
#include "algebra/notation/script.h"

/* copy_trait and mma_trait. */
extern const tv_function tv_trait_functions[];

typedef struct {
    const tv_scope *scope; /* the catalog's names, then the parent's */
    TV_LIST(const tv_script *) scripts;
} tv_catalog;

/* `parent` must define the algebra's functions and tv_trait_functions. */
tv_catalog tv_catalog_load(tv_ctx *cx, const tv_scope *parent);

#endif
