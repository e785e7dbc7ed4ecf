/* The requests are gathered once, unswizzled and in bytes, so that uses may differ in type. Then
 * each candidate remaps their addresses, and is dropped once it has wasted as many wavefronts as
 * the best so far.
 *
 * A swizzle need change only the address bits that choose a bank, and no padding need be longer
 * than one row of the banks. */
#include "sim/costs/swizzle_search.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "sim/costs/banks.h"
#include "sim/plans/vectors.h"
#include "traits/tiled/copy.h"

#include <inttypes.h>

typedef struct {
    tv_ctx *cx;
    const tv_target *target;
    TV_LIST(tv_warp_request) requests;
    int64_t size;    /* of the buffer, in bytes */
    int64_t granule; /* bytes that must stay together: the lcm of the vectors' lengths */
    int64_t ideal;
    int64_t waste;              /* of the best so far */
    tv_swizzle_or_padding best; /* in bytes */
} search;

static int log2_of(int64_t power)
{
    return __builtin_ctzll((uint64_t)power);
}

static const int64_t *unswizzled(tv_ctx *cx, const tv_plan *plan, const tv_side *side)
{
    if (!side->layout || !side->layout->outer)
        return side->offsets;
    int64_t *plain = tv_plan_offsets(cx, plan->threads, side->steps, side->width);
    tv_swizzle swizzle = side->layout->outer->swizzle;
    for (int64_t i = 0; plain && i < plan->threads * tv_values_per_thread(side); i++)
        plain[i] = tv_is_offset(side->offsets[i]) ? tv_swizzle_word(swizzle, side->offsets[i])
                                                  : side->offsets[i];
    return plain;
}

static void add_request(search *s, tv_warp_request request)
{
    for (const tv_byte_range *t = request.ranges; t < request.ranges + request.count; t++) {
        if (t->address < 0)
            tv_fail(s->cx, "a buffer with negative offsets cannot be swizzled");
        s->size = tv_max(s->size, t->address + t->bytes);
    }
    s->ideal += tv_phases_of(&request).ideal;
    request.ranges =
        tv_duplicate(s->cx, request.ranges, (size_t)request.count * sizeof(tv_byte_range));
    TV_PUSH(s->cx, &s->requests, request);
}

/* The buffer holds the whole tensor, even if a guard keeps the accesses from reaching its end. */
static void include_tensor(search *s, const tv_side *side)
{
    tv_ctx *cx = s->cx;
    tv_int offset = side->layout->outer ? side->layout->outer->offset : tv_int_of(0);
    tv_int end = tv_int_add(cx, tv_cosize(cx, side->layout), offset);
    int64_t bits = tv_int_word(cx, tv_int_mul(cx, end, tv_int_of(side->element_bits)), "a buffer");
    s->size = tv_max(s->size, bits / 8);
}

static void add_use(search *s, tv_buffer_use use)
{
    tv_ctx *cx = s->cx;
    tv_plan plan = *use.plan;
    tv_side *side = use.side == &use.plan->src ? &plan.src : &plan.dst;
    side->offsets = unswizzled(cx, &plan, side);
    tv_vectors vectors = tv_check_vectors(cx, &plan, side);
    if (!tv_are_legal(&vectors))
        tv_fail(cx, "no swizzle helps a copy whose vectors are not %s; 'tvcheck sim' says why",
                vectors.scattered ? "contiguous" : "aligned");
    if (tv_failed(cx))
        return;
    int64_t bytes = tv_operand_bytes(side);
    s->granule *= bytes / tv_int_gcd(cx, tv_int_of(s->granule), tv_int_of(bytes)).word;
    if (side->layout)
        include_tensor(s, side);
    for (tv_requests all = tv_requests_of(cx, &plan, side); tv_next_request(&all);)
        add_request(s, all.request);
    if (!side->rows) /* with no tensor, the buffer is taken to be whole rows of the banks */
        s->size = tv_round_up(s->size, tv_bank_row_bytes(s->target));
}

static int64_t remapped(tv_swizzle_or_padding choice, int64_t address)
{
    return choice.padding ? address + address / choice.pitch * choice.padding
                          : tv_swizzle_word(choice.swizzle, address);
}

/* Keeps the candidate if it wastes less than `bound`. Vectors are legal: a lane has one range. */
static void try_candidate(search *s, tv_swizzle_or_padding choice, int64_t bound)
{
    int64_t waste = 0;
    tv_byte_range ranges[TV_MAX_LANES];
    for (size_t i = 0; i < s->requests.count && waste < bound; i++) {
        tv_warp_request request = s->requests.at[i];
        for (int k = 0; k < request.count; k++) {
            ranges[k] = request.ranges[k];
            ranges[k].address = remapped(choice, ranges[k].address);
        }
        request.ranges = ranges;
        tv_phases phases = tv_phases_of(&request);
        waste += phases.wavefronts - phases.ideal;
    }
    if (waste < bound) {
        s->best = choice;
        s->waste = waste;
    }
}

/* A swizzle permutes addresses within aligned blocks, so it can move an address out of the buffer
 * only in a last, partial block. */
static bool stays_inside(const search *s, tv_swizzle swizzle)
{
    int64_t block = (int64_t)1 << (swizzle.base + swizzle.bits);
    for (int64_t address = s->size / block * block; address < s->size; address++)
        if (tv_swizzle_word(swizzle, address) >= s->size)
            return false;
    return true;
}

static void try_swizzles(search *s)
{
    int lowest = (int)tv_max(log2_of(s->granule), log2_of(s->target->bank_bytes));
    int end = log2_of(tv_bank_row_bytes(s->target));
    int top = (int)tv_int_bits(tv_int_of(s->size - 1));
    for (int bits = 1; lowest + bits <= end; bits++)
        for (int base = lowest; base + bits <= end; base++)
            for (int shift = bits; base + shift + bits <= top && s->waste; shift++)
                if (stays_inside(s, (tv_swizzle){bits, base, shift}))
                    try_candidate(s, (tv_swizzle_or_padding){{bits, base, shift}}, s->waste);
}

/* Whether each leaf either steps by whole pitches, or stays within one. */
static bool is_pitch(tv_axes axes, int64_t pitch)
{
    int64_t within = 0;
    TV_EACH (const tv_axis, a, axes)
        if (a->shape > 1 && a->stride.word % pitch)
            within += (a->shape - 1) * a->stride.word;
    return within < pitch;
}

static void try_pitch(search *s, int64_t pitch)
{
    for (int64_t padding = s->granule; padding < tv_bank_row_bytes(s->target);
         padding += s->granule) {
        bool less_overhead = s->best.padding && padding * s->best.pitch < s->best.padding * pitch;
        try_candidate(s, (tv_swizzle_or_padding){.pitch = pitch, .padding = padding},
                      s->waste + less_overhead);
    }
}

static void try_paddings(search *s, const tv_side *side)
{
    if (side->layout->outer && !tv_int_is(side->layout->outer->offset, 0))
        return;
    tv_axes axes = tv_axes_of(s->cx, side);
    for (size_t i = 0; i < axes.count; i++) {
        int64_t pitch = axes.at[i].stride.word;
        if (axes.at[i].shape > 1 && pitch > 1 && is_pitch(axes, pitch) &&
            pitch * side->element_bits % (s->granule * 8) == 0)
            try_pitch(s, pitch * side->element_bits / 8);
    }
}

tv_swizzle_or_padding tv_best_swizzle_or_padding(tv_ctx *cx, const tv_buffer_use *uses,
                                                 size_t count)
{
    search s = {cx, uses->plan->target, .granule = 1};
    int64_t slots = 0;
    for (size_t i = 0; i < count; i++)
        slots += uses[i].plan->threads * tv_values_per_thread(uses[i].side);
    if (slots > TV_MAX_SEARCH_SLOTS)
        tv_exceed(cx, "the copies name %" PRId64 " elements, past the search's limit of %" PRId64,
                  slots, TV_MAX_SEARCH_SLOTS);
    for (size_t i = 0; i < count && !tv_failed(cx); i++)
        add_use(&s, uses[i]);
    if (tv_failed(cx))
        return s.best;

    int bits = uses->side->element_bits;
    try_candidate(&s, s.best, INT64_MAX);
    if (tv_is_power_of_two(s.granule) && tv_is_power_of_two(bits))
        try_swizzles(&s);
    if (s.waste && uses->side->layout && s.granule * 8 % bits == 0)
        try_paddings(&s, uses->side);

    tv_swizzle_or_padding best = {s.best.swizzle, s.best.pitch * 8 / bits,
                                  s.best.padding * 8 / bits, s.ideal + s.waste, s.ideal};
    if (best.swizzle.bits)
        best.swizzle.base += 3 - log2_of(bits);
    return best;
}

static const tv_layout *padded(tv_ctx *cx, const tv_layout *a, tv_swizzle_or_padding choice)
{
    tv_int pitch = tv_int_of(choice.pitch);
    tv_modes leaves = tv_leaves(cx, a);
    for (size_t i = 0; i < leaves.count; i++)
        if (tv_int_divides(cx, pitch, leaves.at[i].stride))
            leaves.at[i].stride = tv_int_mul(cx, tv_int_div(cx, leaves.at[i].stride, pitch),
                                             tv_int_of(choice.pitch + choice.padding));
    return tv_with_leaves(cx, a, leaves);
}

const tv_layout *tv_swizzled_or_padded(tv_ctx *cx, const tv_layout *layout,
                                       tv_swizzle_or_padding choice)
{
    tv_int offset = layout->outer ? layout->outer->offset : tv_int_of(0);
    if (choice.swizzle.bits || !tv_int_is(offset, 0))
        return tv_with_outer(cx, layout, TV_MAKE(cx, tv_outer, choice.swizzle, offset));
    const tv_layout *plain = tv_inner(cx, layout);
    return choice.padding && plain ? padded(cx, plain, choice) : plain;
}
