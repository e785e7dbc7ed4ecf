/* Fragment and FragmentIterator of CUTLASS 1.0.0: one thread's array of registers. */
#include "traits/schemes/schemes.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"

#include <inttypes.h>

enum { ELEMENT_BYTES, ELEMENTS, ALIGNMENT };
enum { ITERATIONS = ELEMENTS + 1, WIDTH = ITERATIONS + 4, OFFSET };
enum { D, H, W, C };
enum {
    DEFAULT_ALIGNMENT = 16,
    MAX_WORD_BYTES = 8,
    MAX_STRUCT_ALIGNMENT = 64,
    MAX_ELEMENT_BYTES = 1024
};

/* One thread's accesses to its own storage: `window.origin + accesses(i)`, for each i in turn. */
static tv_side storage_side(tv_ctx *cx, const tv_window *window, const tv_layout *accesses,
                            int64_t element_bytes, int64_t width)
{
    tv_table offsets = tv_tabulate(cx, accesses);
    for (size_t i = 0; i < offsets.count; i++)
        offsets.at[i] += window->origin;
    tv_side side = tv_window_side(cx, window, TV_REGISTERS, TV_REGISTERS, 8 * element_bytes, width);
    tv_set_accesses(cx, &side, window, offsets.at, 1, (int64_t)offsets.count / width);
    return side;
}

/* --- Fragment::clear --- */

typedef struct {
    int64_t element_bytes, elements, alignment;
} fragment;

static const void *read_fragment(tv_ctx *cx, const tv_call *call)
{
    fragment p;
    p.element_bytes = tv_arg_int64(cx, call, ELEMENT_BYTES, 1, MAX_ELEMENT_BYTES, 1);
    p.elements = tv_arg_count(cx, call, ELEMENTS, 1);
    p.alignment = tv_arg_count(cx, call, ALIGNMENT, DEFAULT_ALIGNMENT);
    return tv_duplicate(cx, &p, sizeof p);
}

/* (byte, store) -> offset. clear() takes the widest word of 2 bytes or more that divides the
 * payload. If none does it zeroes one storage word for each element, whatever their sizes. */
static const tv_layout *cleared_bytes(tv_ctx *cx, const fragment *p, int64_t storage_word)
{
    int64_t bytes = p->element_bytes * p->elements, word = storage_word;
    while (!tv_divides(word, bytes))
        word /= 2;
    return tv_logical_product(
        cx, tv_leaf64(cx, word > 1 ? word : storage_word, 1),
        tv_tiler(cx, tv_leaf64(cx, word > 1 ? bytes / word : p->elements, 1)));
}

static tv_plan *lower_fragment(tv_ctx *cx, const void *parameters)
{
    const fragment *p = parameters;
    if (p->alignment < p->element_bytes && p->alignment != DEFAULT_ALIGNMENT)
        return tv_uncompilable_plan(cx, "alignment_small",
                                    "an alignment of %" PRId64
                                    " is below the element size, %" PRId64 ", and is not 16",
                                    p->alignment, p->element_bytes);
    if (!tv_is_power_of_two(p->alignment))
        return tv_uncompilable_plan(cx, "alignment_pow2",
                                    "an alignment of %" PRId64 " is not a power of two",
                                    p->alignment);
    int64_t bytes = p->element_bytes * p->elements, word = tv_min(p->alignment, MAX_WORD_BYTES);
    int64_t words = tv_round_up(bytes, word) / word;
    int64_t aligned = p->alignment <= MAX_STRUCT_ALIGNMENT ? p->alignment : word;
    const tv_layout *cleared = cleared_bytes(cx, p, word);
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .target = tv_target_with_lanes(cx, 1));
    if (!plan)
        return NULL;
    tv_window payload = tv_whole_window(p->elements, p->element_bytes, p->element_bytes, 1);
    plan->dst =
        storage_side(cx, &payload, cleared, 1, tv_size(cx, tv_mode_at(cx, cleared, 0)).word);
    plan->dst.in_bytes = true;
    plan->dst.align = aligned;
    plan->dst.padded_size = tv_round_up(bytes, aligned);
    tv_remark(cx, plan,
              "CUTLASS 1.0.0 stores it in %" PRId64 " word%s of %" PRId64 " byte%s: sizeof %" PRId64
              ", alignof %" PRId64,
              words, tv_plural(words), word, tv_plural(word), plan->dst.padded_size, aligned);
    tv_remark(cx, plan,
              "clear() zeroes bytes 0..%" PRId64 ", and the elements are bytes 0..%" PRId64,
              plan->dst.steps * plan->dst.width - 1, bytes - 1);
    if (aligned < p->alignment)
        tv_remark(cx, plan, "an alignment above %d is ignored", MAX_STRUCT_ALIGNMENT);
    return plan;
}

/* --- FragmentIterator::at --- */

typedef struct {
    int64_t element_bytes, elements, iterations[4], width, offset;
} iterator;

static const void *read_iterator(tv_ctx *cx, const tv_call *call)
{
    iterator p;
    p.element_bytes = tv_arg_int64(cx, call, ELEMENT_BYTES, 1, MAX_ELEMENT_BYTES, 4);
    p.elements = tv_arg_int64(cx, call, ELEMENTS, 1, TV_MAX_EXTENT, INT64_MAX);
    for (size_t i = D; i <= C; i++)
        p.iterations[i] = tv_arg_count(cx, call, ITERATIONS + i, 1);
    p.width = tv_arg_count(cx, call, WIDTH, 1);
    p.offset = tv_arg_int64(cx, call, OFFSET, 0, TV_MAX_EXTENT, 0);
    return tv_duplicate(cx, &p, sizeof p);
}

/* (element, c, w, h, d) -> offset. Two upstream bugs keep it from being compact: c steps by one
 * element and not by one access, and a d stride of 1 becomes 0. */
static const tv_layout *iterator_layout(tv_ctx *cx, const iterator *p)
{
    const int64_t *n = p->iterations;
    tv_mode modes[5] = {{tv_int_of(p->width), tv_int_of(1)}};
    for (size_t i = 1; i < TV_COUNT(modes); i++)
        modes[i] =
            (tv_mode){tv_int_of(n[4 - i]), tv_int_mul(cx, modes[i - 1].shape, modes[i - 1].stride)};
    modes[1].stride = tv_int_of(1);
    if (tv_int_is(modes[4].stride, 1))
        modes[4].stride = tv_int_of(0);
    return tv_layout_of(cx, modes, TV_COUNT(modes));
}

static tv_plan *lower_iterator(tv_ctx *cx, const void *parameters)
{
    const iterator *p = parameters;
    const tv_layout *accesses = iterator_layout(cx, p);
    int64_t count = tv_int_word(cx, tv_size(cx, accesses), "the number of elements visited");
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .target = tv_target_with_lanes(cx, 1));
    if (!plan)
        return NULL;
    tv_window run = tv_whole_window(1, count, count, 1);
    run.origin = p->offset;
    run.columns_inside = tv_min(count, p->elements - p->offset);
    plan->src = storage_side(cx, &run, accesses, p->element_bytes, p->width);
    tv_remark(cx, plan,
              "in CUTLASS 1.0.0, at(d,h,w,c) is %" PRId64 " + %s over (element, c, w, h, d)",
              p->offset, tv_layout_text(cx, accesses));
    if (p->iterations[C] > 1 && p->width > 1)
        tv_remark(cx, plan, "c steps by one element, not by one access; 1.0.1 fixes that");
    if (p->iterations[D] > 1 && count == p->iterations[D])
        tv_remark(cx, plan, "a d stride of 1 is dropped; 1.3.0 fixes that");
    return plan;
}

static const tv_scheme fragment_scheme = {read_fragment, lower_fragment};
static const tv_scheme iterator_scheme = {read_iterator, lower_iterator};

const tv_function tv_fragment_functions[] = {
    {"fragment", "element_bytes, elements, alignment?", tv_sweep,
     "The plan of CUTLASS 1.0.0's Fragment::clear(): the bytes that it writes.", "fragment(1, 3)",
     "fragment(element_bytes=1, elements=3)", &fragment_scheme},
    {"fragment_iterator",
     "element_bytes?, elements?, iterations_d?, iterations_h?, iterations_w?, iterations_c?, "
     "elements_per_access?, offset?",
     tv_sweep, "The plan of CUTLASS 1.0.0's FragmentIterator: the elements that at(d,h,w,c) reads.",
     "fragment_iterator(4, 8, iterations_w=8)",
     "fragment_iterator(element_bytes=4, elements=8, iterations_w=8)", &iterator_scheme},
    {0},
};
