/* An MMA trait as a picture: A, B and C, each that is wrong beside what the op really does. */
#include "cli/views/picture.h"

#include "traits/mma_claim.h"

static const tv_tuple *tile_of(tv_ctx *cx, const tv_tuple *shape_mnk, tv_mma_operand i)
{
    return TV_TUPLE(cx, tv_tuple_at(cx, shape_mnk, tv_row_axis(i)),
                    tv_tuple_at(cx, shape_mnk, tv_column_axis(i)));
}

/* The cell of each logical value. Grids are numbered row by row, and B is drawn transposed. */
static tv_slots slots_of(tv_ctx *cx, const tv_signature *s, const tv_placement *p, tv_mma_operand i)
{
    const tv_placed_operand *o = &p->operands[i];
    int64_t span = tv_span_of(s, i), rows = s->operands[i].rows;
    int64_t columns = tv_axis_size(s, tv_column_axis(i));
    tv_slots slots = {p->threads, tv_logical_values(s, p, i)};
    slots.index = TV_ARRAY(cx, int64_t, (size_t)(slots.threads * slots.values));
    for (int64_t slot = 0; slots.index && slot < slots.threads * slots.values; slot++) {
        int64_t location = o->locations[slot / span], element = location / o->unit;
        int64_t row = element % rows, column = element / rows * span + slot % span;
        slots.index[slot] = location < 0        ? TV_NONE
                            : i == TV_OPERAND_B ? row + column * rows
                                                : row * columns + column;
    }
    return slots;
}

/* An operand in memory is drawn as a trait's would be, in a picture of its own. */
static tv_grid *grid_in_memory(tv_ctx *cx, const tv_trait *trait, const tv_signature *s,
                               tv_mma_operand i)
{
    tv_picture alone = {0};
    tv_add_mma_operand(cx, &alone, trait, tv_operand_member(trait, i),
                       tile_of(cx, tv_shape_of_signature(cx, s), i), tv_layout_in_memory(cx, s, i),
                       NULL);
    return alone.grids.count ? alone.grids.at[0] : NULL;
}

static tv_grid *actual_grid(tv_ctx *cx, const tv_result *result, const tv_grid *claimed,
                            tv_mma_operand i)
{
    const tv_trait *trait = result->of_trait.trait;
    const tv_placement *p = result->of_trait.actual;
    tv_signature s = tv_op_signature(&trait->op);
    if (tv_is_in_memory(&s.operands[i]))
        return grid_in_memory(cx, trait, &s, i);
    i = p->operands[i].locations ? i : TV_OPERAND_D;
    int rows = s.operands[i].rows, columns = tv_axis_size(&s, tv_column_axis(i));
    tv_grid prototype = {.space = TV_REGISTERS,
                         .bits = p->operands[i].unit / tv_span_of(&s, i),
                         .rows = i == TV_OPERAND_B ? columns : rows,
                         .columns = i == TV_OPERAND_B ? rows : columns,
                         .title = claimed->title};
    return tv_grid_of_slots(cx, prototype, slots_of(cx, &s, p, i), tv_op_lanes(cx, &trait->op));
}

static bool differ(const tv_grid *a, const tv_grid *b)
{
    if (a->rows != b->rows || a->columns != b->columns || a->threads != b->threads ||
        a->values != b->values)
        return true;
    for (int32_t slot = 0; slot < tv_grid_slots(a); slot++)
        if (b->element[slot] != TV_NONE && a->element[slot] != b->element[slot])
            return true;
    return false;
}

void tv_add_mma_trait(tv_ctx *cx, tv_picture *picture, const tv_result *result)
{
    const tv_trait *trait = result->of_trait.trait;
    picture->subtitle = tv_format(cx, "(M,N,K) = %s", tv_tuple_text(cx, trait->mma.shape_mnk));
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C && !tv_failed(cx); i++) {
        tv_add_mma_operand(cx, picture, trait, tv_operand_member(trait, i),
                           tile_of(cx, trait->mma.shape_mnk, i), tv_operand_layout(trait, i),
                           trait->thr_id.layout);
        if (!trait->op.basis || !result->of_trait.actual || tv_failed(cx))
            continue;
        tv_grid *claimed = picture->grids.at[picture->grids.count - 1];
        tv_grid *actual = actual_grid(cx, result, claimed, i);
        if (!actual || !differ(claimed, actual))
            continue;
        actual->detail = tv_format(cx, "what the op does, on %s evidence",
                                   tv_evidence_name(tv_best_evidence(result)));
        tv_add_actual(cx, picture, claimed, actual);
        actual->name = tv_format(cx, "actual_%s", claimed->name);
    }
}
