/* Warp w of the warpgroup has rows 16w to 16w + 15 of A, of its metadata and of D. It holds them as
 * it would for an mma.sync with M = 16, and each further 8 columns of D take the next 4 values.
 *
 * The PTX ISA's text gives the registers, and the rows of each warp's metadata. The rest is only in
 * figures, and an H200 confirmed it. Operands in shared memory are in descriptor.c. */
#include "sim/models/fragments.h"

static tv_entry entry(const tv_fragment *f, int thread, int value)
{
    tv_entry e = tv_warp_entry(f, thread % TV_WARP, value);
    return e.row < 0 ? e : (tv_entry){16 * (thread / TV_WARP) + e.row, e.column};
}

static const tv_placement *placement(tv_ctx *cx, tv_instruction instruction)
{
    return tv_place_fragments(cx, instruction, entry, true);
}

const tv_model tv_wgmma_model = {&tv_wgmma_family, placement};
