/* The shapes, and the warps that a multicast pairs, are from the PTX ISA's text. Which pair has
 * which half, and the lanes of 4x256b, are from TVM. No hardware has confirmed this model.
 *
 *   shape                   the lanes of warp w receive the rows
 *   128x256b, 128x128b      from 32 w on
 *   64x128b.warpx2::02_13   from 32 (w % 2) on
 *   64x128b.warpx2::01_23   from 32 (w / 2) on
 *   32x128b.warpx4          from 0 on
 *   4x256b                  w, in the warp's first lane alone */
#include "sim/models/tcgen05_cp.h"

#include "sim/models/model.h"
#include "traits/families/tcgen05_cp.h"

enum { LANES = 128 };

int tv_tcgen05_cp_row(tv_instruction instruction, int lane)
{
    tv_tcgen05_cp c = TV_FIELDS(tv_tcgen05_cp, instruction);
    int warp = lane / TV_WARP, in_warp = lane % TV_WARP;
    if (lane < 0 || lane >= LANES)
        return -1;
    switch (c.multicast) {
    case TV_CP_TO_PAIRS_02_13:
        return TV_WARP * (warp % 2) + in_warp;
    case TV_CP_TO_PAIRS_01_23:
        return TV_WARP * (warp / 2) + in_warp;
    case TV_CP_TO_ALL_WARPS:
        return in_warp;
    default:
        return c.rows == LANES ? lane : in_warp ? -1 : warp;
    }
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    tv_signature signature = tv_signature_of(instruction);
    int rows = signature.src.rows, cells = signature.src.columns / TV_CELL_BITS;
    signature.src.bits = signature.dst.bits;
    tv_placement *p = tv_placement_new(cx, &signature, TV_CELL_BITS);
    for (int cta = 0; p && cta < signature.lanes; cta++) {
        int64_t *own = p->src.locations + cta * signature.src.bits / TV_CELL_BITS;
        int copies[LANES] = {0}; /* of each row, so far */
        for (int lane = 0; lane < LANES; lane++) {
            int row = tv_tcgen05_cp_row(instruction, lane);
            if (row < 0)
                continue;
            int first = (copies[row]++ * rows + row) * cells;
            for (int cell = 0; cell < cells; cell++)
                own[first + cell] =
                    (int64_t)lane * TV_TENSOR_LANE_BITS + (int64_t)cell * TV_CELL_BITS;
        }
    }
    return p;
}

const tv_model tv_tcgen05_cp_model = {&tv_tcgen05_cp_family, placement};
