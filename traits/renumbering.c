/* Each axis is shared by two of A, B and C, so any two operands give all three permutations. The
 * search takes each operand in turn to be the wrong one, and reads them off the other two. */
#include "traits/renumbering.h"

#include "base/arithmetic.h"

/* The new number of each index of each axis; NULL where they stay. */
typedef struct {
    const int32_t *axes[TV_AXES];
} renumbering;

int tv_operand_fixing(const tv_signature *s, tv_mma_axis axis)
{
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++)
        if (tv_is_in_memory(&s->operands[i]) &&
            (tv_row_axis(i) == axis || tv_column_axis(i) == axis))
            return (int)i;
    return -1;
}

static bool is_permutation(tv_ctx *cx, const int32_t *numbers, int size)
{
    bool *taken = TV_ARRAY(cx, bool, (size_t)size);
    for (int k = 0; taken && k < size; k++) {
        if (numbers[k] < 0 || taken[numbers[k]])
            return false;
        taken[numbers[k]] = true;
    }
    return taken != NULL;
}

static bool keeps_runs(const int32_t *numbers, int size, int run, bool in_order)
{
    for (int k = 0; k < size; k++)
        if (numbers[k] / run != numbers[k - k % run] / run ||
            (in_order && numbers[k] % run != k % run))
            return false;
    return true;
}

static bool is_allowed(tv_ctx *cx, const tv_signature *s, tv_mma_axis axis, const int32_t *numbers)
{
    int size = tv_axis_size(s, axis);
    int chunk = (int)tv_max(tv_span_of(s, TV_OPERAND_E), tv_span_of(s, TV_OPERAND_A));
    return is_permutation(cx, numbers, size) &&
           (axis != TV_AXIS_K || (keeps_runs(numbers, size, chunk, true) &&
                                  keeps_runs(numbers, size, tv_span_of(s, TV_OPERAND_SFA), false)));
}

/* The numbers that the claim gives an axis of one operand, each from the first slot that has it.
 * NULL if they are the actual ones, or are no renumbering. */
static const int32_t *numbers_in(tv_ctx *cx, const tv_signature *s, const tv_placement *actual,
                                 const tv_placement *claimed, tv_mma_operand i, tv_mma_axis axis)
{
    const tv_placed_operand *fact = &actual->operands[i], *claim = &claimed->operands[i];
    int size = tv_axis_size(s, axis), rows = s->operands[i].rows;
    int32_t *numbers = TV_ARRAY(cx, int32_t, (size_t)size);
    if (!numbers || !claim->locations || tv_operand_fixing(s, axis) >= 0)
        return NULL;
    memset(numbers, -1, (size_t)size * sizeof *numbers);
    bool of_rows = tv_row_axis(i) == axis, moves = false;
    int span = of_rows ? 1 : tv_span_of(s, i);
    for (int32_t k = 0, count = tv_slot_count(actual, fact) / fact->unit; k < count; k++) {
        if (fact->locations[k] < 0 || claim->locations[k] < 0)
            continue;
        int64_t from = fact->locations[k] / fact->unit, to = claim->locations[k] / fact->unit;
        from = (of_rows ? from % rows : from / rows) * span;
        to = (of_rows ? to % rows : to / rows) * span;
        for (int j = 0; j < span && from + j < size && numbers[from + j] < 0; j++) {
            numbers[from + j] = (int32_t)(to + j);
            moves |= from != to;
        }
    }
    return moves && is_allowed(cx, s, axis, numbers) ? numbers : NULL;
}

static void renumber_operand(tv_ctx *cx, const tv_signature *s, tv_placement *p, tv_mma_operand i,
                             const renumbering *r)
{
    tv_placed_operand *o = &p->operands[i];
    const int32_t *of_rows = r->axes[tv_row_axis(i)], *of_columns = r->axes[tv_column_axis(i)];
    if (!o->locations || (!of_rows && !of_columns))
        return;
    size_t count = (size_t)(tv_slot_count(p, o) / o->unit);
    int rows = s->operands[i].rows, span = tv_span_of(s, i);
    o->locations = tv_duplicate(cx, o->locations, count * sizeof *o->locations);
    for (size_t k = 0; o->locations && k < count; k++) {
        int64_t row = o->locations[k] / o->unit % rows, column = o->locations[k] / o->unit / rows;
        if (o->locations[k] < 0 || column >= s->operands[i].columns)
            continue;
        row = of_rows ? of_rows[row] : row;
        column = of_columns ? of_columns[column * span] / span : column;
        o->locations[k] = (row + rows * column) * o->unit;
    }
}

/* Wrong layouts count for more than renumbered axes. CLayout describes both C and D. */
static int distance(const tv_placement *claimed, const tv_placement *actual, const renumbering *r)
{
    bool wrong[TV_MAX_OPERANDS] = {0};
    for (tv_mma_operand i = 0; i < claimed->operand_count; i++)
        wrong[i == TV_OPERAND_D ? TV_OPERAND_C : i] |= !tv_operand_agrees(claimed, actual, i);
    int sum = 0;
    for (size_t i = 0; i < TV_MAX_OPERANDS; i++)
        sum += wrong[i] * (TV_AXES + 1);
    for (tv_mma_axis axis = 0; axis < TV_AXES; axis++)
        sum += r->axes[axis] != NULL;
    return sum;
}

const tv_placement *tv_renumber_like(tv_ctx *cx, const tv_signature *s, const tv_placement *actual,
                                     const tv_placement *claimed)
{
    if (!actual || !claimed)
        return NULL;
    tv_mma_operand c = claimed->operands[TV_OPERAND_C].locations ? TV_OPERAND_C : TV_OPERAND_D;
    const tv_mma_operand sources[][TV_AXES] = {{c, TV_OPERAND_B, TV_OPERAND_B},
                                               {TV_OPERAND_A, c, TV_OPERAND_A},
                                               {TV_OPERAND_A, TV_OPERAND_B, TV_OPERAND_B}};
    const tv_placement *best = actual;
    int least = distance(claimed, actual, &(renumbering){0});
    for (size_t k = 0; k < TV_COUNT(sources) && least > TV_AXES; k++) {
        renumbering r;
        for (tv_mma_axis axis = 0; axis < TV_AXES; axis++)
            r.axes[axis] = numbers_in(cx, s, actual, claimed, sources[k][axis], axis);
        tv_placement p = *actual;
        for (tv_mma_operand i = 0; i < p.operand_count; i++)
            renumber_operand(cx, s, &p, i, &r);
        if (tv_failed(cx))
            return NULL;
        int d = distance(claimed, &p, &r);
        if (d < least) {
            least = d;
            best = tv_duplicate(cx, &p, sizeof p);
        }
    }
    return best;
}
