/* CuTe's partition gives each instruction its coordinates and its address, and the kernel's layouts
 * say where each element of the tile belongs. The model, which sees only the instructions and the
 * descriptor, says where the elements go. */
#include "sim/plans/tma_tile.h"

#include "algebra/evaluate.h"
#include "algebra/swizzle.h"
#include "sim/plans/slots.h"
#include "sim/plans/tma_boxes.h"
#include "traits/descriptor_limits.h"
#include "traits/tma/builder.h"

#include <inttypes.h>
#include <string.h>

/* --- Errors --- */

static void check_buffer(tv_ctx *cx, const tv_tma_copy *copy, tv_plan *plan)
{
    const tv_layout *buffer = copy->buffer;
    tv_int offset = buffer->outer ? buffer->outer->offset : tv_int_of(0);
    tv_bounds bounds = tv_value_bounds(cx, buffer);
    tv_int count = tv_int_add(cx, tv_int_add(cx, offset, bounds.greatest), tv_int_of(1));
    tv_int bytes =
        tv_int_ceil_div(cx, tv_int_mul(cx, count, tv_int_of(copy->atom->bits)), tv_int_of(8));
    if (tv_int_sign(tv_int_add(cx, offset, bounds.least)) < 0)
        tv_add_plan_error(cx, plan, TV_PLAN_OUT_OF_BOUNDS, "the buffer reaches below its base");
    else if (tv_int_lt(tv_int_of(plan->target->shared_bytes), bytes))
        tv_add_plan_error(cx, plan, TV_PLAN_OUT_OF_BOUNDS,
                          "the buffer takes %s bytes of shared memory, and a block has %d",
                          tv_int_text(cx, bytes), plan->target->shared_bytes);
    tv_descriptor_field align = {"the buffer's align", copy->align, 1, INT32_MAX, TV_TMA_LINE};
    tv_check_field(cx, plan, tv_is_multiple(align), align, -1, "a multiple of 128 bytes");
}

/* A limit of the descriptor is reported before CuTe's refusal, which may be its assertion of that
 * same limit. */
static bool check_atom(tv_ctx *cx, const tv_tma_copy *copy, tv_plan *plan)
{
    const tv_tma_atom *tma = copy->atom->tma;
    const char *refusal = copy->tiled ? copy->tiled->compile_error : copy->atom->compile_error;
    if (tma->descriptor) {
        tv_remark(cx, plan, "its descriptor is that of %s", tv_tma_text(cx, tma->descriptor));
        tv_tma_check_descriptor(cx, tma->descriptor, plan);
    }
    tv_descriptor_field ctas = {"the cluster's size", tma->multicast, 1, TV_TMA_MAX_CTAS, 1};
    tv_check_field(cx, plan, tv_is_within(ctas), ctas, -1, "at most 16");
    if (plan->errors.count)
        return false;
    if (refusal)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "%s", refusal);
    else if (!tma->descriptor || tv_layout_holds(tma->global->layout, TV_UNKNOWN_INT))
        tv_add_plan_error(
            cx, plan, TV_PLAN_UNDECIDED,
            "its tensor has an unknown size or stride; give one with numbers as %s=gmem(...)",
            tv_end_name((tv_end)!tv_tma_shared_end(tma->op)));
    else if (TV_TMA_CHUNK_BITS % copy->atom->bits)
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED, "no model places elements of %d bits",
                          copy->atom->bits);
    else
        check_buffer(cx, copy, plan);
    return !plan->errors.count && !tv_failed(cx);
}

/* Only the mask's number of bits can be checked, since a copy does not know its cluster's layout.
 */
static void check_mask(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_boxes *b, tv_plan *plan)
{
    if (!copy->mask || !b->multicast)
        return;
    uint64_t mask = (uint64_t)copy->mask->value.word;
    int named = __builtin_popcountll(mask);
    const char *both =
        tv_format(cx, "the mask 0x%" PRIx64 " names %d CTA%s, but %" PRId64 " issue%s the copy",
                  mask, named, tv_plural(named), b->ctas, b->ctas == 1 ? "s" : "");
    if (named < b->ctas)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "%s, and each needs every share of the tile",
                          both);
    else if (named > b->ctas)
        tv_add_plan_error(cx, plan, TV_PLAN_UNDECIDED,
                          "%s; if the others issue it too, each buffer is written more than once",
                          both);
}

static bool is_float32(tv_tma_type type)
{
    return tv_tma_is_float(type) && tv_tma_bits(type) == 32;
}

/* Whether the two types give the same numbers for the same bits, but for sign and rounding. */
static bool are_alike(tv_tma_type a, tv_tma_type b)
{
    if (tv_tma_is_float(a) || tv_tma_is_float(b))
        return a == b || (is_float32(a) && is_float32(b));
    return tv_tma_bits(a) == tv_tma_bits(b);
}

/* An internal type is harmless only as long as the copy moves bits, and does not compute. */
static void check_internal_type(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_boxes *b,
                                tv_plan *plan)
{
    tv_tensor_element element = copy->atom->tma->global->element;
    tv_tma_type own = TV_TMA_U8, internal = b->descriptor.type;
    bool computes = b->reduction ? !b->reduction->bitwise : tv_tma_rounds(&b->descriptor);
    if (computes && element.name && tv_tma_type_of(element, &own) && !are_alike(own, internal))
        tv_add_plan_error(
            cx, plan, TV_PLAN_ATOM_FIT,
            "the tensor holds %s, but the internal type makes the copy %s its bits as %s",
            element.name, b->reduction ? "reduce" : "round", tv_tma_type_text(internal));
}

/* Equal coordinates come from a static stride of 0, along which CuTe's copy() issues only one box.
 */
static void check_scatter(tv_ctx *cx, const tv_tma_boxes *b, tv_plan *plan)
{
    for (int64_t i = 1; b->reduction && i < b->count; i++)
        if (!memcmp(b->at[i].at, b->at->at, sizeof b->at->at)) {
            tv_add_plan_error(
                cx, plan, TV_PLAN_ATOM_FIT,
                "several boxes have the same coordinates, along a static stride of 0 "
                "(CuTe: \"Ambiguous scatter detected in copy\"); make that stride a run-time one");
            return;
        }
}

static bool check_case(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_case *c, tv_plan *plan)
{
    if (!tv_check_boxes(cx, &c->boxes, plan))
        return false;
    if (c->stages_overlap)
        tv_add_plan_error(
            cx, plan, TV_PLAN_OUT_OF_BOUNDS,
            "the stages of the buffer %s overlap, so a copy of one reaches into another",
            tv_layout_text(cx, copy->buffer));
    check_internal_type(cx, copy, &c->boxes, plan);
    check_scatter(cx, &c->boxes, plan);
    return !plan->errors.count && !tv_failed(cx);
}

/* --- The tensors --- */

static void set_tensor(tv_ctx *cx, tv_side *side, const tv_layout *layout, const int64_t *wanted,
                       const tv_layout *shape)
{
    side->layout = layout;
    side->wanted = wanted;
    side->rows = tv_mode_count(cx, shape, 0);
    side->columns = tv_failed(cx) ? 0 : tv_size(cx, shape).word / side->rows;
}

/* A reduction is atomic, so two elements may share an address. Each must still be sent once. */
static const tv_side *by_elements(tv_ctx *cx, const tv_side *global, int64_t threads)
{
    int64_t count = global->rows * global->columns, slots = threads * tv_values_per_thread(global);
    int64_t *wanted = tv_plan_offsets(cx, count, 1, 1), *offsets = tv_plan_offsets(cx, slots, 1, 1);
    if (tv_failed(cx))
        return NULL;
    for (int64_t i = 0; i < count; i++)
        wanted[i] = tv_is_offset(global->wanted[i]) ? i : global->wanted[i];
    for (int64_t slot = 0; slot < slots; slot++) {
        int64_t offset = global->offsets[slot], index = global->coordinates[slot];
        offsets[slot] = !tv_is_offset(offset) ? offset : index < 0 ? count + offset : index;
    }
    tv_side side = *global;
    side.wanted = wanted;
    side.offsets = offsets;
    return tv_duplicate(cx, &side, sizeof side);
}

static tv_tma_sides sides_of(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_case *c)
{
    tv_tma_sides s = tv_place_boxes(cx, &c->boxes, copy->atom->bits);
    const tv_layout *global = tv_tuple_equal(tv_product_each(cx, tv_shape(cx, c->global)),
                                             tv_product_each(cx, tv_shape(cx, c->shared)))
                                  ? c->global
                                  : NULL;
    set_tensor(cx, &s.shared, c->shared, tv_tabulate(cx, c->shared).at, c->shared);
    set_tensor(cx, &s.global, global, c->wanted, c->shared);
    s.shared.box_values = s.global.box_values = tv_values_per_thread(&s.shared) / c->boxes.count;
    tv_expect_in_shared(cx, &s.shared, c->boxes.ctas);
    tv_match_coordinates(cx, &s.global, &s.shared, c->boxes.ctas);
    if (c->boxes.reduction && tv_is_injective(cx, c->global).verdict == TV_REFUTED)
        s.global.distinct = by_elements(cx, &s.global, c->boxes.ctas);
    return s;
}

/* --- Remarks --- */

static void remark_on_boxes(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_boxes *b,
                            tv_plan *plan)
{
    const char *boxes = tv_format(cx, "%" PRId64 " box%s of %" PRId64 " bytes", b->count,
                                  b->count == 1 ? "" : "es", tv_tma_box_bytes(&b->descriptor));
    if (b->ctas == 1)
        tv_remark(cx, plan, "one thread issues %s", boxes);
    else
        tv_remark(cx, plan, "each of %" PRId64 " CTAs issues %s, %s", b->ctas, boxes,
                  b->multicast ? "which all of them receive" : "for its own part of the tile");
    if (plan->barrier_bytes)
        tv_remark(cx, plan, "%s must expect %" PRId64 " bytes%s",
                  b->paired     ? "the barrier of a pair's first CTA"
                  : b->ctas > 1 ? "the barrier of each CTA"
                                : "its barrier",
                  plan->barrier_bytes, b->paired ? ", for both of its CTAs" : "");
    const tv_tma_atom *tma = copy->atom->tma;
    if (b->paired && !b->multicast && b->ctas > 1)
        tv_add_unchecked(cx, plan,
                         "each CTA of the pair gets only its own half of the buffer, and whether "
                         "its reader expects that was not checked");
    if (b->multicast && b->ctas > 1)
        tv_add_unchecked(cx, plan,
                         copy->mask ? "the mask names as many CTAs as issue the copy, but whether "
                                      "it names those very CTAs was not checked"
                                    : "no mask was checked; give it as with(barrier, mask)");
    if (plan->dst.distinct)
        tv_remark(cx, plan,
                  "several elements share an address, into which each is reduced atomically");
    if (tma->multicast > b->ctas && !b->multicast)
        plan->why_missed = tv_format(cx,
                                     "the box was divided among %" PRId64 " CTAs, but %s does not "
                                     "multicast, so a CTA gets only its own share",
                                     tma->multicast, tma->op->name);
}

static void remark_on_buffer(tv_ctx *cx, const tv_tma_copy *copy, const tv_tma_case *c,
                             tv_plan *plan)
{
    const tv_outer *outer = copy->buffer->outer;
    int64_t period = outer ? tv_swizzle_period(outer->swizzle) * copy->atom->bits / 8 : 0;
    if (outer && outer->swizzle.bits && !outer->pointer_bits && period > copy->align)
        tv_remark(cx, plan,
                  "TMA swizzles addresses, so a layout that swizzles offsets agrees with it only "
                  "in a buffer that is aligned to %" PRId64 " bytes",
                  period);
    if (c->stages > 1 && copy->stage == TV_EVERY_STAGE)
        tv_remark(cx, plan, "each of the %" PRId64 " stages is checked, and this is stage %" PRId64,
                  c->stages, c->stage);
    if (tv_tma_peers(cx, copy) > 1)
        tv_remark(cx, plan, "each CTA of the pair has a tile of its own, and this is CTA %d's",
                  c->peer);
}

/* Only one tile is checked, but the descriptor shows what the tiles at the edge will do. */
static void remark_on_last_tiles(tv_ctx *cx, const tv_tma *t, const tv_tma_sides *s, tv_plan *plan)
{
    int64_t bits = t->dimensions[0].size * tv_tma_bits(t->type);
    if (t->store && !s->overrun && bits % TV_TMA_CHUNK_BITS)
        tv_add_unchecked(
            cx, plan,
            tv_format(cx,
                      "a row has %" PRId64 " bytes, and a store writes whole 16 bytes, so the "
                      "tile that holds a row's end writes past it; pick that one with at=",
                      bits / 8));
}

/* --- The plan --- */

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    const tv_tma_copy *copy = parameters;
    tv_plan *plan = TV_MAKE(cx, tv_plan, .threads = 1, .target = &tv_nvidia, .by_index = true);
    if (!plan || !check_atom(cx, copy, plan))
        return plan;
    tv_tma_case c = tv_partition_tma_copy(cx, copy);
    if (c.compile_error)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT, "%s", c.compile_error);
    if (c.compile_error || tv_failed(cx))
        return plan;
    remark_on_buffer(cx, copy, &c, plan);
    if (!check_case(cx, copy, &c, plan))
        return plan;
    check_mask(cx, copy, &c.boxes, plan);

    tv_tma_sides sides = sides_of(cx, copy, &c);
    tv_set_tma_sides(cx, plan, &c.boxes, &sides);
    remark_on_boxes(cx, copy, &c.boxes, plan);
    tv_remark_on_rows(cx, plan, &c.boxes.descriptor);
    tv_remark_on_tensor(cx, plan, &c.boxes.descriptor, &sides);
    remark_on_last_tiles(cx, &c.boxes.descriptor, &sides, plan);
    if (copy->from_block)
        tv_add_unchecked(cx, plan,
                         "a print block shows neither the op nor the swizzle that the descriptor "
                         "was built with, so those were taken from the tensors");
    tv_tma_copy next = *copy;
    if (++next.case_index < c.cases)
        plan->other_case = tv_tma_copy_spec(cx, &next);
    return plan;
}

const tv_plan_spec *tv_tma_copy_spec(tv_ctx *cx, const tv_tma_copy *copy)
{
    return TV_MAKE(cx, tv_plan_spec, lower, tv_duplicate(cx, copy, sizeof *copy),
                   tv_tma_copy_text(cx, copy));
}

const tv_tma_copy *tv_tma_copy_of(const tv_plan_spec *spec)
{
    return spec && spec->lower == lower ? spec->parameters : NULL;
}
