#include "verify/campaign/threaded.h"
#include "verify/campaign/tma.h"

static const tv_copy_kind threaded = {
    .compare = tv_compare_threaded,
    .share = 15,
    .stock = tv_stock_atoms,
    .draw = tv_draw_tiled_copy,
    .pack = tv_pack_tiled_copy,
    .screen = tv_screen_tiled_copies,
};

const tv_copy_kind *const tv_copy_kinds[] = {&tv_tma_kind, &threaded, NULL};
