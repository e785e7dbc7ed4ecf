#include "verify/campaign/simt.h"
#include "verify/campaign/tma_kind.h"

static const tv_copy_kind threaded = {
    .compare = tv_compare_simt,
    .share = 15,
    .stock = tv_make_atom_pool,
    .draw = tv_generate_tiled_copy,
    .pack = tv_pack_tiled_copy,
    .screen = tv_run_tiled_batch,
};

const tv_copy_kind *const tv_copy_kinds[] = {&tv_tma_kind, &threaded, NULL};
