/* The finding on a chain: the handover at fault, and one element that goes astray there. Baselines
 * store a hash of its message, so that wording must not change. */
#include "algebra/fit.h"
#include "algebra/swizzle.h"
#include "traits/tmem/tmem.h"
#include "verify/chains/chains.h"

#include <inttypes.h>

/* The layout that gives each of the sought tags the address of the cell that has it in `tags`. It
 * is fitted under the swizzle that the port has. */
static const tv_layout *fit_cells(tv_ctx *cx, const tv_handover *h, const int32_t *tags,
                                  const tv_port *port)
{
    const tv_storage *s = h->storage;
    const tv_port *reader = tv_reading_port(h->trace, s, 0);
    int64_t size = reader->rows * reader->columns, first = INT32_MAX, found = 0;
    for (int64_t cell = 0; cell < s->count; cell++)
        first = s->expected[cell] < 0 ? first : tv_min(first, s->expected[cell]);
    tv_outer outer = {port->layout && port->layout->outer ? port->layout->outer->swizzle
                                                          : (tv_swizzle){0}};
    int64_t *addresses = tv_plan_offsets(cx, size, 1, 1);
    bool *is_set = TV_ARRAY(cx, bool, (size_t)size);
    for (int64_t cell = 0; is_set && cell < s->count; cell++) {
        int64_t i = tags[cell] - first;
        if (i < 0 || i >= size || is_set[i])
            continue;
        is_set[i] = true;
        addresses[i] = tv_swizzle_word(outer.swizzle, s->addresses[cell]);
        found++;
    }
    if (!is_set || found < size)
        return NULL;
    outer.offset = tv_int_of(addresses[0]);
    for (int64_t i = 0; i < size; i++)
        addresses[i] -= outer.offset.word;
    const tv_layout *a =
        tv_fit_2d(cx, addresses, (size_t)h->trace->rows, (size_t)(size / h->trace->rows));
    bool is_plain = !outer.swizzle.bits && !outer.offset.word;
    return !a || is_plain ? a : tv_with_outer(cx, a, tv_duplicate(cx, &outer, sizeof outer));
}

/* Where the addresses fit no layout, as at a ragged edge, the step's own is taken. */
static const tv_layout *or_own(tv_ctx *cx, const tv_layout *fitted, const tv_port *port,
                               bool transposed)
{
    if (fitted || tv_rank(port->layout) != 2 || tv_layout_holds(port->layout, TV_UNKNOWN_INT) ||
        !tv_int_is(tv_size(cx, port->layout), port->rows * port->columns))
        return fitted;
    return transposed ? tv_transposed_layout(cx, port->layout) : port->layout;
}

tv_handover tv_wrong_handover(tv_ctx *cx, const tv_chain_trace *trace)
{
    const tv_storage *s = &trace->storages.at[trace->culprit];
    tv_handover h = {trace, s, s->writers.count ? s->writers.first : s->readers.first};
    h.reader = s->readers.count ? s->reader : h.writer;
    if (s->space == TV_REGISTERS)
        return h;
    const tv_port *out = tv_writing_port(trace, s, 0), *in = tv_reading_port(trace, s, 0);
    h.put = or_own(cx, fit_cells(cx, &h, s->held, out), out, trace->culprit && s[-1].transposed);
    h.sought = or_own(cx, fit_cells(cx, &h, s->expected, in), in, s->transposed);
    return h;
}

static const char *element_text(tv_ctx *cx, const tv_chain_trace *trace, int32_t tag)
{
    return tv_format(cx, "(%" PRId64 ",%" PRId64 ")", tag % trace->rows, tag / trace->rows);
}

static const char *content_text(tv_ctx *cx, const tv_chain_trace *trace, int32_t tag)
{
    if (tag >= 0)
        return tv_format(cx, "element %s", element_text(cx, trace, tag));
    return tag == TV_UNWRITTEN  ? "nothing that was written"
           : tag == TV_ZERO     ? "a zero fill"
           : tag == TV_COMPUTED ? "pieces of several elements"
                                : "an undefined value, as after two writes of different elements";
}

static const char *place_text(tv_ctx *cx, const tv_handover *h, int64_t cell)
{
    const tv_storage *s = h->storage;
    int64_t address = s->addresses[cell];
    if (s->space == TV_REGISTERS)
        return tv_format(cx, "thread %" PRId64 ", value %" PRId64, address / s->registers,
                         address % s->registers);
    if (s->space == TV_TENSOR_MEMORY)
        return tv_tmem_place_text(cx, address, (int)tv_writing_port(h->trace, s, 0)->element.bits);
    return tv_format(cx, "offset %" PRId64, address);
}

/* Of the cells that hold the tag, the nearest to `cell`; or TV_NONE. */
static int64_t holder_of(const tv_storage *s, int32_t tag, int64_t cell)
{
    int64_t best = TV_NONE;
    for (int64_t i = 0; tag >= 0 && i < s->count; i++)
        if (s->held[i] == tag && (best < 0 || imaxabs(i - cell) < imaxabs(best - cell)))
            best = i;
    return best;
}

static const char *writers_name(tv_ctx *cx, const tv_handover *h)
{
    tv_step_range writers = h->storage->writers;
    if (writers.count > 1)
        return tv_format(cx, "the writers in steps %zu to %zu", writers.first + 1,
                         writers.first + writers.count);
    return tv_step_name(cx, h->trace->chain, h->writer);
}

static void witness_element(tv_ctx *cx, tv_finding *finding, const tv_handover *h)
{
    const tv_storage *s = h->storage;
    const tv_port *port = tv_reading_port(h->trace, s, s->reader - s->readers.first);
    int64_t cell = port->cells[s->slot];
    int32_t tag = s->expected[cell];
    int64_t holder = holder_of(s, tag, cell);
    const char *sought = place_text(cx, h, cell),
               *found = content_text(cx, h->trace, s->held[cell]);
    const char *element = tag < 0 ? "an element past the edge" : content_text(cx, h->trace, tag);
    const char *put = holder < 0 ? NULL : place_text(cx, h, holder);
    tv_note(cx, finding, "%s is %s%s, but is sought at %s, which holds %s", element,
            put ? "put at " : "nowhere", put ? put : "", sought, found);
    if (tag >= 0)
        tv_add_text(cx, &finding->witness, "coordinate", element_text(cx, h->trace, tag));
    if (put)
        tv_add_text(cx, &finding->witness, "put", put);
    tv_add_text(cx, &finding->witness, "sought", sought);
    if (s->held[cell] >= 0)
        tv_add_text(cx, &finding->witness, "arrives", element_text(cx, h->trace, s->held[cell]));
}

tv_finding *tv_refute_handover(tv_check *check, const tv_handover *h)
{
    tv_ctx *cx = check->cx;
    const tv_chain_trace *trace = h->trace;
    const tv_port *last = tv_reading_port(trace, &trace->storages.at[trace->storages.count - 1], 0);
    const char *reader = h->storage->readers.count ? tv_step_name(cx, trace->chain, h->reader)
                                                   : "the tensor at the end";
    tv_finding *finding =
        tv_refute(check, trace->chain->steps[h->reader].at,
                  "%" PRId64 " of %" PRId64 " elements are misplaced: %s and %s disagree in %s",
                  trace->misplaced, last->rows * last->columns, writers_name(cx, h), reader,
                  tv_space_name(h->storage->space));
    tv_add_number(cx, &finding->witness, "writer", (int64_t)h->writer + 1);
    tv_add_number(cx, &finding->witness, "reader", (int64_t)h->reader + 1);
    tv_add_text(cx, &finding->witness, "space", tv_space_name(h->storage->space));
    tv_add_number(cx, &finding->witness, "misplaced", trace->misplaced);
    witness_element(cx, finding, h);
    tv_disagreement named = tv_failed(cx) ? (tv_disagreement){0} : tv_name_disagreement(cx, h);
    if (named.kind) {
        tv_add_text(cx, &finding->witness, "disagreement", named.kind);
        tv_note(cx, finding, "%s", named.words);
    }
    return finding;
}
