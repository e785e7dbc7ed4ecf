#include "cli/views/picture.h"

#include "verify/judge.h"

static int64_t extent(tv_ctx *cx, tv_int size)
{
    return tv_int_word(cx, size, "the number of rows or columns");
}

/* One mode is a row. Past two, they fold into the columns. */
static tv_picture *of_layout(tv_ctx *cx, const tv_layout *layout, int bits)
{
    const tv_layout *plain = tv_with_outer(cx, layout, NULL);
    tv_int rows = tv_rank(plain) > 1 ? tv_size(cx, tv_mode_at(cx, plain, 0)) : tv_int_of(1);
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_layout_text(cx, layout));
    tv_add_grid(cx, picture,
                TV_MAKE(cx, tv_grid, .name = "layout", .title = "", .numbers = layout, .bits = bits,
                        .rows = extent(cx, rows),
                        .columns = extent(cx, tv_int_div(cx, tv_size(cx, plain), rows))));
    return picture;
}

/* A swizzle on the rows and columns of one period. */
static const tv_layout *period_of(tv_ctx *cx, tv_swizzle swizzle)
{
    int low = swizzle.base + (swizzle.shift < 0 ? -swizzle.shift : swizzle.shift);
    tv_int columns = tv_int_apply(cx, TV_INT_SHL, tv_int_of(1), tv_int_of(low));
    tv_int rows = tv_int_apply(cx, TV_INT_SHL, tv_int_of(1), tv_int_of(swizzle.bits));
    const tv_layout *plain =
        TV_LAYOUT(cx, tv_leaf(cx, rows, columns), tv_leaf(cx, columns, tv_int_of(1)));
    return tv_with_outer(cx, plain, TV_MAKE(cx, tv_outer, swizzle));
}

static tv_picture *of_tile(tv_ctx *cx, const tv_layout *layout, const tv_tuple *tile, int bits)
{
    tv_grid like = {.name = "layout", .title = "", .space = TV_REGISTERS, .bits = bits};
    like.rows = extent(cx, tv_product(cx, tv_tuple_at(cx, tile, 0)));
    like.columns = extent(cx, tv_product(cx, tv_tuple_at(cx, tile, 1)));
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_layout_text(cx, layout));
    tv_grid *grid = tv_grid_of_tile(cx, like, layout, NULL, false);
    if (grid)
        grid->detail = NULL;
    tv_add_grid(cx, picture, grid);
    return picture;
}

static tv_picture *of_trait(tv_ctx *cx, const tv_trait *trait, const char *text, int bits)
{
    tv_result *result = tv_result_of_trait(cx, trait);
    if (!result)
        return NULL;
    if (!trait->name || strchr(text, '<')) {
        result->name = text;
        result->instance = NULL;
    }
    tv_judge_trait(cx, result, NULL);
    return tv_picture_of_trait(cx, result, bits);
}

tv_picture *tv_picture_of(tv_ctx *cx, const tv_value *value, const char *text, int bits,
                          const tv_tuple *tile)
{
    if (!tv_given(cx, value))
        return NULL;
    tv_picture *picture = NULL;
    if (tile)
        picture = of_tile(cx, tv_as_layout(cx, value), tile, bits);
    else if (value->kind == TV_VALUE_LAYOUT)
        picture = of_layout(cx, value->layout, bits);
    else if (value->kind == TV_VALUE_SWIZZLE)
        picture = of_layout(cx, period_of(cx, value->swizzle), bits);
    else if (tv_object_if(value, &tv_trait_class))
        picture = of_trait(cx, value->object, text, bits);
    else
        tv_mistyped(cx, value, "a layout, a trait, an atom, a tiled copy, an MMA or a plan");
    return tv_failed(cx) ? NULL : picture;
}
