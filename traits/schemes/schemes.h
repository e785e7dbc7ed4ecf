/* Copy schemes from before CuTe, as plans. Each reproduces what the upstream code does, bugs
 * included. It checks nothing, because the rules for plans do that. */
#ifndef TV_TRAITS_SCHEMES_SCHEMES_H
#define TV_TRAITS_SCHEMES_SCHEMES_H

#include "algebra/notation/function.h"

extern const tv_function tv_tile_loader_functions[], tv_coop_load_functions[],
    tv_fragment_functions[];

#endif
