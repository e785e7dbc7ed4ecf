/* Chooses the picture for a value by its type. Plain layouts and swizzles are drawn here. */
#include "cli/views/picture.h"

#include "sim/chains/trace.h"
#include "verify/plans/judge_plan.h"
#include "verify/traits/judge.h"

static int64_t extent(tv_ctx *cx, tv_int size)
{
    return tv_int_word(cx, size, "the number of rows or columns");
}

/* A layout of one mode is a single row. Modes past the second are folded into the columns. */
static tv_picture *of_layout(tv_ctx *cx, const tv_layout *layout, int bits)
{
    const tv_layout *plain = tv_inner(cx, layout);
    tv_int rows = tv_rank(plain) > 1 ? tv_size(cx, tv_mode_at(cx, plain, 0)) : tv_int_of(1);
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_layout_text(cx, layout));
    tv_add_grid(cx, picture,
                TV_MAKE(cx, tv_grid, .name = "layout", .title = "", .numbers = layout, .bits = bits,
                        .run_bits = layout && layout->outer ? layout->outer->swizzle.base : 0,
                        .rows = extent(cx, rows),
                        .columns = extent(cx, tv_int_div(cx, tv_size(cx, plain), rows))));
    tv_note_folding(cx, picture, tv_rank(plain));
    return picture;
}

/* A swizzle composed with a row-major layout of exactly one of its periods. */
static const tv_layout *period_of(tv_ctx *cx, tv_swizzle swizzle)
{
    int low = swizzle.base + (swizzle.shift < 0 ? -swizzle.shift : swizzle.shift);
    tv_int columns = tv_int_apply(cx, TV_INT_SHL, tv_int_of(1), tv_int_of(low));
    tv_int rows = tv_int_apply(cx, TV_INT_SHL, tv_int_of(1), tv_int_of(swizzle.bits));
    const tv_layout *plain =
        TV_LAYOUT(cx, tv_leaf(cx, rows, columns), tv_leaf(cx, columns, tv_int_of(1)));
    return tv_with_outer(cx, plain, TV_MAKE(cx, tv_outer, swizzle));
}

static tv_picture *of_tile(tv_ctx *cx, const tv_layout *layout, const int64_t *tile, int bits)
{
    tv_grid prototype = {.name = "layout",
                         .title = "",
                         .space = TV_REGISTERS,
                         .bits = bits,
                         .rows = tile[0],
                         .columns = tile[1]};
    tv_picture *picture = TV_MAKE(cx, tv_picture, .title = tv_layout_text(cx, layout));
    tv_grid *grid = tv_grid_of_tile(cx, prototype, layout, NULL, false);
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
    if (!trait->name || !tv_equal(trait->name, text)) {
        result->name = text;
        result->instance = NULL;
    }
    tv_judge_trait(cx, result, NULL);
    return tv_picture_of_trait(cx, result, bits);
}

static tv_picture *of_atom(tv_ctx *cx, const tv_copy_atom *atom, const char *text, int bits)
{
    if (atom->compile_error)
        return tv_fail(cx, "CuTe would not compile this: %s", atom->compile_error);
    if (atom->trait)
        return of_trait(cx, atom->trait, text, bits ? bits : atom->bits);
    const tv_tuple *each = tv_tuple_int64(cx, atom->bits);
    const tv_trait *printed = TV_MAKE(cx, tv_trait, .thr_id = {atom->thr_id},
                                      .copy.src = {tv_downcast(cx, each, atom->src)},
                                      .copy.dst = {tv_downcast(cx, each, atom->dst)});
    tv_result result = {.name = text, .of_trait.trait = printed};
    return printed ? tv_picture_of_trait(cx, &result, bits ? bits : atom->bits) : NULL;
}

tv_picture *tv_picture_of_spec(tv_ctx *cx, const tv_result *result)
{
    const tv_plan_spec *spec = result->of_plan.spec;
    return tv_chain_of(spec) ? tv_picture_of_chain(cx, result, tv_chain_of(spec))
                             : tv_picture_of_plan(cx, result, tv_lower(cx, spec));
}

static tv_picture *of_plan(tv_ctx *cx, const tv_plan_spec *spec, const char *text)
{
    tv_result *result = tv_result_of_spec(cx, spec);
    if (!result)
        return NULL;
    result->name = text;
    size_t warnings = cx->warning_count; /* the plan is lowered twice, and warns each time */
    tv_judge_plan(cx, result, (tv_plan_options){0});
    tv_keep_warnings(cx, warnings);
    cx->byte_limit = TV_PLAN_BYTE_LIMIT;
    return tv_failed(cx) ? NULL : tv_picture_of_spec(cx, result);
}

/* An expression may be a pasted block of many lines. */
static const char *on_one_line(tv_ctx *cx, const char *text)
{
    tv_text out = {.cx = cx};
    for (size_t word; (word = strcspn(text += strspn(text, " \t\r\n"), " \t\r\n")); text += word)
        tv_printf(&out, "%s%.*s", out.length ? " " : "", (int)word, text);
    return tv_string(&out);
}

tv_picture *tv_picture_of(tv_ctx *cx, const tv_value *value, const char *text, int bits,
                          const int64_t *tile)
{
    if (!tv_check_argument(cx, value))
        return NULL;
    text = on_one_line(cx, text);
    tv_picture *picture = NULL;
    if (tile)
        picture = of_tile(cx, tv_as_layout(cx, value), tile, bits);
    else if (value->kind == TV_VALUE_TENSOR && value->tensor->space == TV_TENSOR_MEMORY)
        picture = tv_picture_of_lanes(cx, value->tensor, text);
    else if (value->kind == TV_VALUE_TENSOR)
        picture = tv_picture_of_tensor(cx, value->tensor, text, bits);
    else if (value->kind == TV_VALUE_LAYOUT && tv_layout_holds(value->layout, TV_SYMBOLIC_INT))
        picture = tv_picture_of_tensor(cx, tv_tensor_in(cx, TV_ANY_SPACE, value->layout),
                                       tv_value_text(cx, value), bits);
    else if (value->kind == TV_VALUE_LAYOUT)
        picture = of_layout(cx, value->layout, bits);
    else if (value->kind == TV_VALUE_SWIZZLE)
        picture = of_layout(cx, period_of(cx, value->swizzle), bits);
    else if (tv_object_if(value, &tv_trait_class))
        picture = of_trait(cx, value->object, text, bits);
    else if (tv_object_if(value, &tv_plan_spec_class))
        picture = of_plan(cx, value->object, text);
    else if (tv_object_if(value, &tv_copy_atom_class))
        picture = of_atom(cx, value->object, text, bits);
    else if (tv_object_if(value, &tv_tiled_copy_class))
        picture = tv_picture_of_tiled_copy(cx, value->object, text);
    else if (tv_object_if(value, &tv_tiled_mma_class))
        picture = tv_picture_of_tiled_mma(cx, value->object, text);
    else
        tv_type_error(cx, value,
                      "a layout, a tensor, a trait, an atom, a tiled copy, an MMA or a plan");
    if (!picture || tv_failed(cx))
        return NULL;
    if (bits && picture->grids.at[0]->bits != bits)
        return tv_fail(cx, "--type and --bits are for layouts, copy traits and atoms; this has "
                           "elements of its own");
    return picture;
}
