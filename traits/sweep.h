/* Plans that are built from keywords, and sweeps over them. Any argument may be a list or a range;
 * the call then gives a list of specs, one for each combination, the last parameter fastest:
 *
 *     static const tv_scheme scheme = {read, lower};
 *     {"tile_loader", "tile_rows, tile_cols, ...", tv_sweep, help, example, result, &scheme} */
#ifndef TV_TRAITS_SWEEP_H
#define TV_TRAITS_SWEEP_H

#include "algebra/notation/function.h"
#include "traits/plan.h"

#define TV_MAX_SWEEP 100000 /* combinations */

typedef struct {
    /* One combination's parameters, with their defaults; it sees no list. An error here ends the
     * whole call, so it is for a value that no combination could use. */
    const void *(*read)(tv_ctx *cx, const tv_call *call);

    /* Values that do not go together give tv_refused_plan, and the sweep goes on. */
    tv_plan *(*lower)(tv_ctx *cx, const void *parameters);
} tv_scheme;

/* The `call` of a row whose `data` is a tv_scheme. With no list it gives one spec. */
const tv_value *tv_sweep(tv_ctx *cx, const tv_call *call);

/* The plan of a configuration that would not compile. `condition` names the one that it breaks. */
TV_PRINTF(3, 4)
tv_plan *tv_refused_plan(tv_ctx *cx, const char *condition, const char *format, ...);

#endif
