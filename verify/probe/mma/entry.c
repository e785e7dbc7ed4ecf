/* An MMA in a recording. The first line lists the threads that compute it, and then each operand
 * has a line: its matrix, its type and the bits of an element, and where the elements are.
 *
 *     lanes 128 = 128:1
 *     A 64x16 f16/16 in 8 = 2:64 2:8 2:512 4:128 8:1 4:16
 *     B 8x32 f16/16 mn-major
 *     C 64x8 f32/32 in 4 = 2:64 2:8 4:128 8:1 4:16
 *     D = C
 *     E 64x8 untyped/4 in 8 used 16:1 32:32 = 4:64 2:8 2:256 8:1 4:16
 *
 * `in 8` is the slots of a thread. A sequence gives the element in each slot, thread after thread,
 * as its index down the columns. If some slots are not used, another first lists those that are. A
 * sequence is the modes of a layout, as size:stride, or else its numbers in brackets. */
#include "algebra/fit.h"
#include "kernels/mma_probe.h"
#include "verify/probe/mma/mma.h"
#include "verify/probe/recording_reader.h"

#include <inttypes.h>

enum { MAX_EXTENT = 1 << 13, MAX_ELEMENT_BITS = 256, MAX_BITS_OF_THREAD = 8192 };

static const char *const letters[TV_PROBED_OPERANDS] = {"A", "B", "C", "D", "E"};

/* --- Writing --- */

static void put_sequence(tv_text *out, const int64_t *values, size_t count, int64_t unit)
{
    const tv_layout *layout = tv_fit(out->cx, values, count);
    tv_modes modes = layout ? tv_leaves(out->cx, layout) : (tv_modes){0};
    for (size_t i = 0; i < modes.count; i++)
        tv_printf(out, " %" PRId64 ":%" PRId64, modes.at[i].shape.word,
                  modes.at[i].stride.word / unit);
    for (size_t i = 0; !layout && i < count; i++)
        tv_printf(out, "%s%" PRId64 "%s", i ? " " : " [", values[i] / unit,
                  i + 1 < count ? "" : "]");
}

static void put_locations(tv_text *out, const tv_placed_operand *operand, size_t slots, size_t used)
{
    if (used == slots) {
        tv_put(out, " =");
        put_sequence(out, operand->locations, slots, operand->unit);
        return;
    }
    int64_t *which = TV_ARRAY(out->cx, int64_t, used), *where = TV_ARRAY(out->cx, int64_t, used);
    if (!where)
        return;
    for (size_t slot = 0, i = 0; slot < slots; slot++) {
        if (operand->locations[slot] < 0)
            continue;
        which[i] = (int64_t)slot;
        where[i++] = operand->locations[slot];
    }
    tv_put(out, " used");
    put_sequence(out, which, used, 1);
    tv_put(out, " =");
    put_sequence(out, where, used, operand->unit);
}

void tv_put_recorded_mma(tv_text *out, const tv_observation *seen)
{
    const tv_signature *s = seen->signature;
    tv_printf(out, "lanes %d =", s->lanes);
    put_sequence(out, seen->lanes, (size_t)s->lanes, 1);
    for (size_t i = 0; i < TV_PROBED_OPERANDS; i++) {
        const tv_operand *o = &s->operands[i];
        if (i == TV_OPERAND_D && s->in_place) {
            tv_put(out, "\nD = C");
        } else if (o->bits) {
            int values = o->bits / o->element_bits;
            tv_printf(out, "\n%s %dx%d %s/%d ", letters[i], o->rows, o->columns,
                      tv_element_name(o->type), o->element_bits);
            if (o->space == TV_SHARED) {
                tv_put(out, o->mn_major ? "mn-major" : "k-major");
                continue;
            }
            tv_printf(out, "in %d", values);
            put_locations(out, &seen->placement->operands[i], (size_t)values * (size_t)s->lanes,
                          (size_t)o->rows * (size_t)o->columns);
        }
    }
    tv_put(out, "\n");
}

/* --- Reading --- */

/* Reads `count` numbers, each below `limit`, and no two of them alike. */
static const int64_t *read_sequence(tv_recording_reader *r, int32_t count, int32_t limit)
{
    int64_t *values = TV_ARRAY(r->cx, int64_t, (size_t)count);
    bool *taken = TV_ARRAY(r->cx, bool, (size_t)limit);
    const char *start = r->at + strspn(r->at, " \t");
    if (tv_recording_accept(r, "[")) {
        for (int32_t i = 0; i < count && !tv_failed(r->cx); i++)
            values[i] = tv_recording_number(r, 0, limit - 1);
        tv_recording_expect(r, "]");
    } else {
        int32_t done = 1;
        do {
            if (count % done)
                tv_recording_expected(r,
                                      tv_format(r->cx, "sizes whose product is %" PRId32, count));
            int32_t size = tv_recording_number(r, count > 1 ? 2 : 1, count / done);
            tv_recording_expect(r, ":");
            int32_t stride = tv_recording_number(r, 0, limit - 1);
            for (int32_t i = done; i < done * size && !tv_failed(r->cx); i++)
                values[i] = values[i - done] + stride;
            done *= size;
        } while (done < count && !tv_failed(r->cx));
    }
    for (int32_t i = 0; i < count && !tv_failed(r->cx); i++) {
        if (values[i] < limit && !taken[values[i]]) {
            taken[values[i]] = true;
            continue;
        }
        r->at = start;
        tv_recording_expected(r, tv_format(r->cx, "different numbers below %" PRId32, limit));
    }
    return tv_failed(r->cx) ? NULL : values;
}

static int64_t *read_locations(tv_recording_reader *r, const tv_operand *o, int32_t slots)
{
    int32_t used = o->rows * o->columns;
    tv_mark before = tv_ctx_mark(r->cx);
    if (used != slots)
        tv_recording_expect(r, "used");
    const int64_t *which = used == slots ? NULL : read_sequence(r, used, slots);
    tv_recording_expect(r, "=");
    const int64_t *where = read_sequence(r, used, used);
    int64_t *table = TV_ARRAY(r->cx, int64_t, (size_t)slots);
    for (int32_t slot = 0; table && slot < slots; slot++)
        table[slot] = TV_UNDEFINED;
    for (int32_t i = 0; table && i < used; i++)
        table[which ? which[i] : i] = where[i] * o->element_bits;
    return tv_share_table(r->cx, &r->tables, before, table, (size_t)slots);
}

/* It must be `known`, if that is not 0. */
static int read_extent(tv_recording_reader *r, int known)
{
    return known ? tv_recording_number(r, known, known) : tv_recording_number(r, 1, MAX_EXTENT);
}

/* The matrix must go with those before it. */
static void read_matrix(tv_recording_reader *r, tv_signature *s, tv_mma_operand operand)
{
    const tv_operand *a = &s->operands[TV_OPERAND_A], *b = &s->operands[TV_OPERAND_B];
    tv_operand *o = &s->operands[operand];
    o->rows = read_extent(r, operand > TV_OPERAND_B ? a->rows : 0);
    tv_recording_expect(r, "x");
    const char *start = r->at;
    o->columns = read_extent(r, tv_is_accumulator(operand) ? b->rows : 0);
    bool fits = operand == TV_OPERAND_B ? b->columns == a->columns || b->columns == 2 * a->columns
                                        : operand != TV_OPERAND_E || a->columns % o->columns == 0;
    if (!fits) {
        r->at = start;
        tv_recording_expected(r, "columns that go with those of A");
    }
}

static void read_type(tv_recording_reader *r, tv_operand *o, bool is_metadata)
{
    if (is_metadata) {
        tv_recording_expect(r, tv_format(r->cx, "%s/", tv_element_name(TV_UNTYPED)));
        o->element_bits = tv_recording_number(r, TV_METADATA_BITS, TV_METADATA_BITS);
        return;
    }
    r->at += strspn(r->at, " \t");
    size_t length = strcspn(r->at, "/ \n");
    o->type = tv_element_in_ptx(r->at, length);
    if (!o->type)
        tv_recording_expected(r, "a type such as f16");
    r->at += o->type ? length : 0;
    tv_recording_expect(r, "/");
    o->element_bits =
        tv_recording_number(r, o->type ? tv_element_bits(o->type) : 1, MAX_ELEMENT_BITS);
}

static int64_t *read_operand(tv_recording_reader *r, tv_signature *s, tv_mma_operand operand)
{
    tv_operand *o = &s->operands[operand];
    read_matrix(r, s, operand);
    read_type(r, o, operand == TV_OPERAND_E);
    if ((int64_t)o->rows * o->columns * o->element_bits > TV_MAX_SLOTS)
        tv_recording_expected(r, "a smaller matrix");
    o->mn_major = operand <= TV_OPERAND_B && tv_recording_accept(r, "mn-major");
    if (o->mn_major || (operand <= TV_OPERAND_B && tv_recording_accept(r, "k-major"))) {
        o->space = TV_SHARED;
        return NULL;
    }
    tv_recording_expect(r, "in");
    int32_t least = (o->rows * o->columns - 1) / s->lanes + 1;
    int32_t most = MAX_BITS_OF_THREAD / o->element_bits;
    if (least > most)
        tv_recording_expected(r, "no more registers than a thread has");
    int32_t values = tv_recording_number(r, least, most);
    o->space = TV_REGISTERS;
    o->bits = tv_failed(r->cx) ? 0 : values * o->element_bits;
    return tv_failed(r->cx) ? NULL : read_locations(r, o, values * s->lanes);
}

tv_observation tv_read_recorded_mma(tv_recording_reader *r)
{
    tv_signature s = {tv_recording_number(r, 1, TV_MAX_BLOCK)};
    tv_recording_expect(r, "=");
    const int64_t *lanes = read_sequence(r, s.lanes, TV_MAX_BLOCK);
    int64_t *locations[TV_PROBED_OPERANDS] = {0};
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E && !tv_failed(r->cx); i++) {
        if (i == TV_OPERAND_E &&
            s.operands[TV_OPERAND_A].columns == s.operands[TV_OPERAND_B].columns)
            break;
        tv_recording_end_line(r);
        tv_recording_expect(r, letters[i]);
        if (i == TV_OPERAND_D && tv_recording_accept(r, "= C")) {
            s.in_place = true;
            s.operands[i] = s.operands[TV_OPERAND_C];
            locations[i] = locations[TV_OPERAND_C];
        } else {
            locations[i] = read_operand(r, &s, i);
        }
    }
    tv_recording_end_line(r);
    return tv_failed(r->cx) ? (tv_observation){0} : tv_mma_observation(r->cx, s, lanes, locations);
}
