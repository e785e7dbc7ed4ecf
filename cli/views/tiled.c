/* Tiled copies and tiled MMAs as pictures: one tile, as CuTe partitions it. */
#include "cli/views/picture.h"

#include "traits/claim.h"
#include "verify/traits/judge.h"

#include <inttypes.h>

static tv_grid *grid_of_end(tv_ctx *cx, const tv_tiled_copy *copy, tv_end end)
{
    const tv_copy_atom *atom = copy->atom;
    tv_instruction instruction = tv_atom_instruction(atom);
    tv_grid prototype = tv_side_prototype(end, instruction);
    tv_int size = tv_product(cx, copy->tiler);
    tv_int rows = tv_product(cx, tv_tuple_at(cx, copy->tiler, 0));
    tv_int width = tv_value_count(cx, end == TV_SOURCE ? atom->src : atom->dst);
    prototype.bits = atom->bits;
    prototype.rows = tv_int_word(cx, rows, "the number of rows");
    prototype.columns = tv_int_word(cx, tv_int_div(cx, size, rows), "the number of columns");
    prototype.width = tv_int_lt(width, tv_int_of(TV_MAX_GRID)) ? (int32_t)width.word : 0;
    return tv_grid_of_tile(cx, prototype, tv_copy_layout_tv(cx, copy, end), NULL, false);
}

/* The picture is drawn from the trait's layouts, so it shows the trait's findings too. */
static void add_trait_findings(tv_ctx *cx, tv_picture *picture, const tv_trait *trait)
{
    tv_result *result = trait ? tv_result_of_trait(cx, trait) : NULL;
    if (!result)
        return;
    tv_judge_trait(cx, result, NULL);
    tv_add_findings(cx, picture, result);
}

tv_picture *tv_picture_of_tiled_copy(tv_ctx *cx, const tv_tiled_copy *copy, const char *title)
{
    if (copy->compile_error)
        return tv_fail(cx, "CuTe would not compile this: %s", copy->compile_error);
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = title);
    tv_add_grid(cx, picture, grid_of_end(cx, copy, TV_SOURCE));
    tv_add_grid(cx, picture, grid_of_end(cx, copy, TV_DESTINATION));
    if (tv_failed(cx))
        return NULL;
    picture->subtitle = tv_grid_summary(cx, picture->grids.at[0]);
    add_trait_findings(cx, picture, copy->atom->trait);
    return picture;
}

tv_picture *tv_picture_of_tiled_mma(tv_ctx *cx, const tv_tiled_mma *mma, const char *title)
{
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = title);
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_C && !tv_failed(cx);
         operand++)
        tv_add_mma_operand(cx, picture, mma->atom, TV_A + (tv_member_id)operand,
                           tv_operand_tile(cx, mma, operand), tv_mma_layout_tv(cx, mma, operand),
                           NULL);
    if (tv_failed(cx))
        return NULL;
    const tv_grid *a = picture->grids.at[0], *c = picture->grids.at[2];
    picture->subtitle =
        tv_format(cx, "%" PRId32 " thread%s, (M,N,K) = (%" PRId64 ",%" PRId64 ",%" PRId64 ")",
                  c->threads, tv_plural(c->threads), c->rows, c->columns, a->columns);
    add_trait_findings(cx, picture, mma->atom);
    return picture;
}
