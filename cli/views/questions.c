/* --thread, --element and --banks, answered in words. */
#include "cli/views/picture.h"

#include <inttypes.h>

enum { MOST_LINES = 16, MOST_RUNS = 8, MOST_PHASES = 4, DEFAULT_BITS = 16 };

#define ANSWER(cx, picture, ...) TV_PUSH(cx, &(picture)->answers, tv_format(cx, __VA_ARGS__))

static const char *name_of(const tv_grid *grid)
{
    return *grid->title ? grid->title : "Layout";
}

static bool in_memory(const tv_grid *grid)
{
    return grid->space == TV_SHARED || grid->space == TV_GLOBAL;
}

static const char *coordinate_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    int64_t element = grid->element[slot];
    if (element == TV_NONE)
        return grid->slot_mark[slot] == TV_OUT_OF_BOUNDS ? "outside" : "nothing";
    return tv_format(cx, "(%" PRId64 ",%" PRId64 ")", element / grid->columns,
                     element % grid->columns);
}

/* "(5,0)-(5,7), (6,0)": neighbours along a row or a column are one run. */
static const char *coordinates_text(tv_ctx *cx, const tv_grid *grid, int32_t slot, int32_t end)
{
    tv_text out = {.cx = cx};
    for (int runs = 0; slot < end && runs < MOST_RUNS; runs++, slot++) {
        const int32_t *e = grid->element;
        int32_t first = slot;
        int64_t step = slot + 1 < end ? e[slot + 1] - e[slot] : 0;
        while (slot + 1 < end && e[slot] != TV_NONE && e[slot + 1] - e[slot] == step &&
               (step == grid->columns || (step == 1 && e[slot + 1] % grid->columns)))
            slot++;
        tv_printf(&out, "%s%s", runs ? ", " : "", coordinate_text(cx, grid, first));
        if (slot > first)
            tv_printf(&out, "%s%s", slot - first > 1 ? "-" : ", ", coordinate_text(cx, grid, slot));
    }
    tv_put(&out, slot < end ? ", ..." : "");
    return tv_string(&out);
}

/* ", at offset 40 (byte 80, bank 20)" */
static const char *address_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    if (!grid->offset || !tv_is_offset(grid->offset[slot]))
        return "";
    tv_int offset = tv_int_of(grid->offset[slot]);
    tv_int byte =
        tv_int_apply(cx, TV_INT_SHR, tv_int_mul(cx, offset, tv_int_of(grid->bits)), tv_int_of(3));
    const char *bank = grid->phase ? tv_format(cx, ", bank %d", tv_bank_at(cx, grid, offset)) : "";
    return tv_format(cx, ", at offset %" PRId64 " (byte %s%s)", offset.word, tv_int_text(cx, byte),
                     bank);
}

static const char *mark_text(tv_ctx *cx, tv_grid_mark mark)
{
    return mark > TV_ABSENT ? tv_format(cx, " [%s]", tv_grid_marks[mark].name) : "";
}

static const char *span_text(tv_ctx *cx, const char *letter, int64_t first, int64_t last)
{
    if (first == last)
        return tv_format(cx, "%s%" PRId64, letter, first);
    return tv_format(cx, "%s%" PRId64 "-%s%" PRId64, letter, first, letter, last);
}

static const char *registers_text(tv_ctx *cx, const tv_grid *grid, int64_t value, int64_t count)
{
    return span_text(cx, "R", tv_register_of(grid, value),
                     ((value + count) * grid->bits - 1) / TV_REGISTER_BITS);
}

/* A line for each register, or for each instruction. */
static void describe_thread(tv_ctx *cx, tv_picture *picture, const tv_grid *grid, int32_t thread)
{
    bool registers = tv_has_registers(grid);
    int32_t each = registers ? (TV_REGISTER_BITS + grid->bits - 1) / grid->bits : grid->width;
    int32_t base = thread * grid->values, value = 0;
    if (!grid->values || grid->slot_mark[base] == TV_ABSENT || grid->slot_mark[base] == TV_UNUSED) {
        bool unused = grid->values && grid->slot_mark[base] == TV_UNUSED;
        ANSWER(cx, picture, "%s: T%" PRId32 " %s", name_of(grid), thread,
               unused ? "is unused: the instruction ignores it" : "takes no part");
        return;
    }
    ANSWER(cx, picture, "%s: T%" PRId32 " %s", name_of(grid), thread,
           in_memory(grid) ? "supplies" : "holds");
    for (int lines = 0; value < grid->values && lines < MOST_LINES; lines++, value += each) {
        int32_t slot = base + value,
                count = each < grid->values - value ? each : grid->values - value;
        tv_text out = {.cx = cx};
        if (registers)
            tv_printf(&out, "in %s, ", registers_text(cx, grid, value, count));
        if (in_memory(grid))
            tv_printf(&out, "the address of %s%s, for ", coordinate_text(cx, grid, slot),
                      address_text(cx, grid, slot));
        bool misplaced = grid->slot_mark[slot] == TV_MISPLACED;
        ANSWER(cx, picture, "  %s%s: %s%s%s", tv_string(&out),
               span_text(cx, "V", value, value + count - 1),
               coordinates_text(cx, grid, slot, slot + count), mark_text(cx, grid->slot_mark[slot]),
               misplaced ? tv_format(cx, " V%" PRId32 " is %s", value,
                                     tv_held_text(cx, grid, grid->held[slot]))
                         : "");
    }
    if (value < grid->values)
        ANSWER(cx, picture, "  and %" PRId32 " more values; --format csv lists them all",
               grid->values - value);
}

static const char *position_text(tv_ctx *cx, const tv_grid *grid, int32_t slot)
{
    int64_t value = slot % grid->values, bit = value % grid->width * grid->bits;
    const char *bits = grid->bits > 1 ? "bits" : "bit";
    if (!grid->bits)
        return "";
    if (tv_has_registers(grid)) {
        bit = value * grid->bits % TV_REGISTER_BITS;
        return tv_format(cx, ": register %s, %s %s", registers_text(cx, grid, value, 1), bits,
                         span_text(cx, "", bit, bit + grid->bits - 1));
    }
    if (tv_addressing_in(grid->instruction) == TV_DESCRIPTOR)
        return address_text(cx, grid, slot);
    const char *operand = in_memory(grid) ? "from the address that it supplies" : "of its operand";
    const char *step = grid->width < grid->values
                           ? tv_format(cx, " in instruction %" PRId64, value / grid->width)
                           : "";
    return tv_format(cx, ": %s %s %s%s%s", bits, span_text(cx, "", bit, bit + grid->bits - 1),
                     operand, step, address_text(cx, grid, slot));
}

static void describe_element(tv_ctx *cx, tv_picture *picture, const tv_grid *grid,
                             const tv_view *view)
{
    const char *coordinate = tv_format(cx, "(%" PRId64 ",%" PRId64 ")", view->row, view->column);
    if (grid->numbers) {
        tv_int number = tv_number_at(cx, grid, view->row, view->column).number;
        bool banks = view->banks && tv_has_offsets(grid);
        ANSWER(cx, picture, "%s%s", tv_describe_number(cx, grid, view->row, view->column),
               banks ? tv_format(cx, ", in bank %d", tv_bank_at(cx, grid, number)) : "");
        return;
    }
    int64_t element = view->row * grid->columns + view->column, count = 0;
    ANSWER(cx, picture, "%s: %s is %s%s", name_of(grid), coordinate,
           grid->first_slot[element] == TV_NONE ? "held by no thread" : "held by",
           grid->first_slot[element] == TV_NONE ? mark_text(cx, grid->element_mark[element]) : "");
    for (int32_t slot = grid->first_slot[element]; slot != TV_NONE; slot = grid->next_slot[slot])
        if (grid->slot_mark[slot] != TV_UNUSED && count++ < MOST_RUNS)
            ANSWER(cx, picture, "  T%" PRId32 "V%" PRId32 "%s%s", slot / grid->values,
                   slot % grid->values, position_text(cx, grid, slot),
                   mark_text(cx, grid->slot_mark[slot]));
    if (count > MOST_RUNS)
        ANSWER(cx, picture, "  and %" PRId64 " more", count - MOST_RUNS);
}

/* The threads that hold `count` elements, each `step` after the last. */
static const char *threads_holding(tv_ctx *cx, const tv_grid *grid, int64_t first, int64_t step,
                                   int64_t count)
{
    if (grid->space != TV_REGISTERS)
        return "memory";
    bool *threads = TV_ARRAY(cx, bool, (size_t)grid->threads);
    for (int64_t i = 0; threads && i < count; i++)
        for (int32_t slot = grid->first_slot[first + i * step]; slot != TV_NONE;
             slot = grid->next_slot[slot])
            threads[slot / grid->values] = true;
    return threads ? tv_threads_text(cx, threads, grid->threads) : "";
}

/* Says which threads hold the row of A and the column of B for the queried element of C. */
static void describe_factors(tv_ctx *cx, tv_picture *picture, const tv_view *view)
{
    const tv_grid *a = picture->grids.at[0], *b = picture->grids.at[1];
    if (view->row < a->rows && view->column < b->columns)
        ANSWER(cx, picture,
               "  it is row %" PRId64 " of A, in %s, times column %" PRId64 " of B, in %s",
               view->row, threads_holding(cx, a, view->row * a->columns, 1, a->columns),
               view->column, threads_holding(cx, b, view->column, b->columns, b->rows));
}

/* "; T0-T7 conflict in bank 0", for the first bank of the phase that has a conflict. */
static const char *conflict_text(tv_ctx *cx, const tv_grid *grid, int32_t index)
{
    tv_grid_phase phase = grid->phases.at[index];
    bool *threads = TV_ARRAY(cx, bool, (size_t)grid->threads);
    int bank = TV_NONE;
    int32_t end = (phase.last_thread + 1) * grid->values;
    for (int32_t slot = phase.first_thread * grid->values; threads && slot < end; slot++) {
        if (grid->phase[slot] != index || !grid->conflicts[slot])
            continue;
        int own = tv_bank_at(cx, grid, tv_int_of(grid->offset[slot]));
        bank = bank == TV_NONE ? own : bank;
        threads[slot / grid->values] |= own == bank;
    }
    return bank == TV_NONE ? ""
                           : tv_format(cx, "; %s conflict in bank %d",
                                       tv_threads_text(cx, threads, grid->threads), bank);
}

static void describe_banks(tv_ctx *cx, tv_picture *picture, const tv_grid *grid)
{
    int64_t wavefronts = 0, conflicted = 0, phases = (int64_t)grid->phases.count;
    for (int64_t i = 0; i < phases; i++) {
        wavefronts += grid->phases.at[i].wavefronts;
        conflicted += grid->phases.at[i].wavefronts > 1;
    }
    ANSWER(cx, picture, "%s: %" PRId64 " wavefront%s in %" PRId64 " phase%s, %s", name_of(grid),
           wavefronts, tv_plural(wavefronts), phases, tv_plural(phases),
           conflicted ? tv_format(cx, "%" PRId64 " with conflicts", conflicted) : "no conflict");
    for (int32_t i = 0, listed = 0; i < phases && listed < MOST_PHASES; i++) {
        tv_grid_phase phase = grid->phases.at[i];
        if (phase.wavefronts > 1 && ++listed)
            ANSWER(cx, picture,
                   "  P%" PRId32 " (%s, instruction %" PRId32 "): %" PRId32 " wavefronts%s", i,
                   span_text(cx, "T", phase.first_thread, phase.last_thread), phase.step,
                   phase.wavefronts, conflict_text(cx, grid, i));
    }
    if (conflicted > MOST_PHASES)
        ANSWER(cx, picture, "  and %" PRId64 " more", conflicted - MOST_PHASES);
}

void tv_answer_questions(tv_ctx *cx, tv_picture *picture, const tv_view *view)
{
    int32_t threads = 0;
    bool element = tv_is_chain(picture), banks = false;
    if (tv_is_chain(picture))
        tv_follow_through_chain(cx, picture, view);
    for (size_t i = 0; i < picture->grids.count && !tv_failed(cx); i++) {
        tv_grid *grid = picture->grids.at[i];
        bool inside = view->row < grid->rows && view->column < grid->columns;
        if (view->banks && tv_has_offsets(grid)) {
            grid->bits = grid->bits ? grid->bits : DEFAULT_BITS;
            picture->subtitle = tv_format(cx, "%s%sthe banks of %d-bit elements",
                                          picture->subtitle ? picture->subtitle : "",
                                          picture->subtitle ? "; " : "", grid->bits);
        }
        if (view->has_thread && view->thread < grid->threads && !grid->by_address)
            describe_thread(cx, picture, grid, (int32_t)view->thread);
        if (view->has_element && inside && !grid->held)
            describe_element(cx, picture, grid, view);
        if (view->banks && grid->phase)
            describe_banks(cx, picture, grid);
        threads = grid->threads > threads ? grid->threads : threads;
        element |= inside;
        banks |= tv_has_offsets(grid) || grid->phase;
    }
    if (view->has_element && picture->product && picture->grids.count == 3 && !tv_failed(cx))
        describe_factors(cx, picture, view);
    if ((view->has_thread || view->by_thread) && !threads)
        tv_fail(cx, "a plain layout has no threads; --tile ROWS,COLS reads it as (thread, value)");
    if (view->has_thread && view->thread >= threads)
        tv_fail(cx, "there is no thread %" PRId64 ": the last is %" PRId32, view->thread,
                threads - 1);
    if (view->has_element && !element && !tv_failed(cx))
        tv_fail(cx, "there is no element (%" PRId64 ",%" PRId64 ") in %" PRId64 " rows of %" PRId64,
                view->row, view->column, picture->grids.at[0]->rows, picture->grids.at[0]->columns);
    if (view->banks && !banks)
        tv_fail(cx, "--banks needs addresses in NVIDIA's shared memory: show a layout, or a "
                    "copy(...) with smem(LAYOUT) on one side");
}
