/* Plans that are built from keywords, and sweeps over them. Any argument may be a list or a range;
 * the call then gives a list of plan specs, one for each combination, the last parameter fastest:
 *
 *     static const tv_scheme scheme = {read, lower};
 *     {"tile_loader", "tile_rows, tile_cols, ...", tv_sweep, help, example, result, &scheme} */
#ifndef TV_TRAITS_SWEEP_H
#define TV_TRAITS_SWEEP_H

#include "algebra/notation/function.h"
#include "traits/plan.h"

#define TV_MAX_SWEEP 100000 /* combinations */

typedef struct {
    /* Reads the parameters of one combination, and fills in defaults. No argument is a list. An
     * error here fails the whole sweep, so it is for a value that no combination could use. */
    const void *(*read)(tv_ctx *cx, const tv_call *call);

    /* Values that conflict give a tv_uncompilable_plan, so that the sweep goes on. */
    tv_plan *(*lower)(tv_ctx *cx, const void *parameters);
} tv_scheme;

/* The `call` of a tv_function whose `data` is a tv_scheme. With no list it returns one spec. */
const tv_value *tv_sweep(tv_ctx *cx, const tv_call *call);

/* The plan of a configuration that would not compile, because it breaks the named condition. */
TV_PRINTF(3, 4)
tv_plan *tv_uncompilable_plan(tv_ctx *cx, const char *condition, const char *format, ...);

#endif
