/* tcgen05.cp. In each step the thread passes a descriptor, which CuTe's builder claims for the
 * shared tensor, and an address. The models say which rows those name, and which lanes get them.
 * The two CTAs of a pair do the same in their own memories, so one is simulated. */
#include "sim/plans/tmem_copy.h"

#include "algebra/evaluate.h"
#include "algebra/tensors/operations.h"
#include "sim/models/descriptor.h"
#include "sim/models/tcgen05_cp.h"
#include "sim/plans/slots.h"
#include "traits/gmma/smem_atoms.h"
#include "traits/tiled/share.h"
#include "traits/tmem/tmem.h"

#include <inttypes.h>

typedef struct {
    const tv_copy *copy;
    tv_instruction instruction;
    int bits;
    const tv_tensor *shares[2];
    tv_descriptors descriptors;
    int64_t steps;
} utccp;

static const tv_tensor *tensor_of(tv_ctx *cx, const utccp *u, tv_space space, const tv_layout *a)
{
    tv_tensor pointer = {.space = space, .align = u->copy->src.align, .element.bits = u->bits};
    return tv_make_tensor(cx, &pointer, a);
}

/* Partitions a source, and builds its descriptors. */
static bool describe(tv_ctx *cx, utccp *u, const tv_layout *source)
{
    const char *remark = NULL;
    const tv_tensor *t = tv_with_swizzled_pointer(cx, tensor_of(cx, u, TV_SHARED, source), &remark);
    u->shares[TV_SOURCE] = tv_copy_share(cx, u->copy->tiled, TV_SOURCE, t, 0);
    u->descriptors = tv_utccp_descriptors(cx, u->copy->tiled->atom, u->shares[TV_SOURCE]);
    u->descriptors.remark = remark;
    return !tv_failed(cx);
}

static const char *layout_advice(tv_ctx *cx, utccp u)
{
    const tv_tuple *shape = tv_product_each(cx, tv_shape(cx, u.copy->src.layout));
    size_t warnings = cx->warning_count;
    for (tv_smem_atom_id id = 0; id <= TV_INTER && !tv_failed(cx); id++) {
        tv_smem_atom atom = {id, .element = {u.copy->tiled->atom->type, u.bits}};
        bool fits =
            describe(cx, &u, tv_tile_to_shape(cx, tv_smem_atom_layout(cx, atom), shape, NULL));
        tv_recover(cx);
        tv_keep_warnings(cx, warnings);
        if (fits)
            return tv_format(cx, "; a layout that fits is tile_to_shape(%s, %s)",
                             tv_smem_atom_text(cx, atom), tv_tuple_text(cx, shape));
    }
    return "";
}

static tv_int steps_of(tv_ctx *cx, const tv_tensor *share)
{
    const tv_layout *one = tv_mode_at(cx, tv_mode_at(cx, share->layout, 0), 0);
    return tv_int_div(cx, tv_size(cx, share->layout), tv_size(cx, one));
}

/* Why CuTe would not compile the copy, or NULL. */
static const char *partition(tv_ctx *cx, utccp *u)
{
    const tv_copy *copy = u->copy;
    if (tv_tensor_space(&copy->src) != TV_SHARED || tv_tensor_space(&copy->dst) != TV_TENSOR_MEMORY)
        return tv_format(
            cx, "%s copies from shared memory to tensor memory, but src is in %s and dst in %s",
            tv_instruction_text(cx, u->instruction), tv_space_name(tv_tensor_space(&copy->src)),
            tv_space_name(tv_tensor_space(&copy->dst)));
    u->shares[TV_DESTINATION] = tv_copy_share(
        cx, copy->tiled, TV_DESTINATION, tensor_of(cx, u, TV_TENSOR_MEMORY, copy->dst.layout), 0);
    const char *why = tv_take_compile_error(cx);
    if (why)
        return tv_format(cx, "partition_D cannot deal dst out: %s", why);
    if (!describe(cx, u, copy->src.layout)) {
        why = tv_take_compile_error(cx);
        return why ? tv_format(cx, "%s%s", why, layout_advice(cx, *u)) : NULL;
    }
    tv_int reads = steps_of(cx, u->shares[TV_SOURCE]),
           writes = steps_of(cx, u->shares[TV_DESTINATION]);
    u->steps = tv_int_word(cx, writes, "the number of instructions");
    if (tv_int_eq(reads, writes))
        return NULL;
    return tv_format(cx, "the tensors have different numbers of tiles: src has %s, but dst has %s",
                     tv_int_text(cx, reads), tv_int_text(cx, writes));
}

static const int64_t *offsets_of(tv_ctx *cx, const tv_layout *addresses)
{
    return addresses && tv_plan_fits(cx, tv_size(cx, addresses))
               ? tv_tabulate(cx, tv_layout_static(cx, addresses)).at
               : NULL;
}

static tv_side side_of(tv_ctx *cx, const utccp *u, const tv_tensor *t)
{
    const int64_t *wanted = offsets_of(cx, t->layout);
    if (!wanted)
        return (tv_side){0};
    int64_t rows = tv_mode_count(cx, t->layout, 0);
    return (tv_side){.present = true,
                     .space = t->space,
                     .element_bits = u->bits,
                     .align = t->align,
                     .rows = rows,
                     .columns = tv_size(cx, t->layout).word / rows,
                     .wanted = wanted,
                     .layout = t->layout,
                     .instruction = u->instruction,
                     .steps = u->steps,
                     .width = tv_signature_of(u->instruction).dst.bits / u->bits};
}

/* The copies that the trait claims to make of each element, with their stride in dst. They are the
 * values along which its SrcLayout has the stride 0. */
static tv_mode claimed_copies(tv_ctx *cx, const utccp *u)
{
    const tv_copy_members *trait = &u->copy->tiled->atom->trait->copy;
    const tv_layout *repeats = tv_nullspace(cx, tv_mode_at(cx, trait->src.layout, 1));
    tv_modes leaves = tv_merged_leaves(cx, tv_composition(cx, trait->val_id.layout, repeats));
    if (!tv_recover(cx) || leaves.count != 1 || leaves.at->stride.word < u->bits)
        return (tv_mode){tv_int_of(1), tv_int_of(1)};
    return (tv_mode){leaves.at->shape, tv_int_of(leaves.at->stride.word / u->bits)};
}

/* CUTLASS gives a multicast a source without the mode of its copies. Its elements are then those of
 * the first copy, in order, and it is seen here in the shape of dst. */
static void repeat_source(tv_ctx *cx, const utccp *u, const tv_tmem_cells *cells, tv_plan *plan)
{
    tv_mode copies = claimed_copies(cx, u);
    int64_t count = plan->dst.rows * plan->dst.columns, given = plan->src.rows * plan->src.columns;
    int64_t n = copies.shape.word, stride = copies.stride.word, next = 0;
    int64_t *wanted = n > 1 && given * n == count ? tv_plan_offsets(cx, count, 1, 1) : NULL;
    if (!wanted)
        return;
    const int64_t *places = plan->dst.wanted;
    for (int64_t i = 0; i < count; i++)
        wanted[i] =
            places[i] / stride % n || next == given ? TV_GUARDED_OFF : plan->src.wanted[next++];
    for (int64_t i = 0; i < count; i++) {
        int32_t first = tv_tmem_index_at(cells, places[i] - places[i] / stride % n * stride);
        if (first < 0 || !tv_is_offset(wanted[first]))
            return;
        wanted[i] = wanted[first];
    }
    plan->src.wanted = wanted;
    plan->src.rows = plan->dst.rows;
    plan->src.columns = plan->dst.columns;
    plan->src.layout = NULL;
}

typedef struct {
    int64_t *reads, *writes;
    int32_t *coordinates;
} slots;

static void issue(const utccp *u, tv_matrix_descriptor descriptor, int64_t address,
                  const tv_tmem_cells *cells, slots *out)
{
    tv_operand matrix = tv_signature_of(u->instruction).src;
    for (int lane = 0; lane < TV_TMEM_LANES; lane++) {
        int row = tv_tcgen05_cp_row(u->instruction, lane);
        for (int bit = 0; row >= 0 && bit < matrix.columns; bit += u->bits) {
            *out->reads++ = tv_descriptor_address(descriptor, &matrix, row, bit) / u->bits;
            *out->writes = address + lane * tv_lane_stride(u->bits) + bit / u->bits;
            *out->coordinates++ = tv_tmem_index_at(cells, *out->writes++);
        }
    }
}

static const char *enumerate(tv_ctx *cx, const utccp *u, const tv_tmem_cells *cells, tv_plan *plan)
{
    slots out = {tv_plan_offsets(cx, u->steps, plan->src.width, 1),
                 tv_plan_offsets(cx, u->steps, plan->dst.width, 1)};
    out.coordinates = TV_ARRAY(cx, int32_t, (size_t)(u->steps * plan->dst.width));
    plan->src.offsets = out.reads;
    plan->dst.offsets = out.writes;
    plan->dst.coordinates = out.coordinates;
    const tv_tensor *share = u->shares[TV_DESTINATION];
    int64_t units = tv_mode_count(cx, u->descriptors.layout, 0);
    int64_t values = tv_mode_count(cx, share->layout, 0);
    for (int64_t step = 0; out.reads && out.writes && out.coordinates && step < u->steps; step++) {
        tv_matrix_descriptor descriptor = tv_descriptor_at(cx, &u->descriptors, step * units);
        int64_t address = 0;
        tv_tuple_get_int64(tv_tensor_at(cx, share, tv_tuple_int64(cx, step * values)), &address);
        const char *why =
            tv_failed(cx) ? tv_take_compile_error(cx) : tv_tmem_address_error(cx, address, u->bits);
        if (why || tv_failed(cx))
            return why;
        issue(u, descriptor, address, cells, &out);
    }
    return NULL;
}

static const char *why_not_modelled(tv_ctx *cx, const utccp *u)
{
    const tv_copy_members *trait = &u->copy->tiled->atom->trait->copy;
    tv_signature s = tv_signature_of(u->instruction);
    if (s.element_bits != TV_CELL_BITS)
        return "the formats that tcgen05.cp decompresses have no model";
    if (!trait->val_id.layout ||
        !tv_int_eq(tv_size(cx, trait->val_id.layout), tv_mode_size(cx, trait->dst.layout, 1)))
        return "the op's trait does not describe a copy of a whole tile; CuTe takes "
               "SM100_UTCCP_4dp256bit for a refresh of some lanes";
    return s.src.columns % u->bits ? "an element is wider than a row of the instruction" : NULL;
}

/* A tile keeps the tensor that it was cut from only if it may pass that one's edge. */
static void check_edges(tv_ctx *cx, const tv_copy *copy, tv_plan *plan)
{
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        const tv_tensor *t = &copy->tensors[end];
        if (!t->whole || tv_lies_in_whole(cx, t))
            continue;
        tv_add_plan_error(cx, plan, t->coordinates ? TV_PLAN_OUT_OF_BOUNDS : TV_PLAN_UNDECIDED,
                          "%s is a tile that %s the edge of its tensor, of shape %s",
                          tv_end_name(end), t->coordinates ? "passes" : "may pass",
                          tv_tuple_text(cx, tv_shape(cx, t->whole->layout)));
    }
}

tv_plan *tv_lower_utccp_copy(tv_ctx *cx, const tv_copy *copy)
{
    utccp u = {copy, tv_atom_instruction(copy->tiled->atom), copy->tiled->atom->bits};
    const char *why = why_not_modelled(cx, &u);
    if (why)
        return tv_refused_tmem_plan(cx, TV_PLAN_UNDECIDED, why);
    if (copy->threads > 1)
        return tv_fail(cx, "one thread issues tcgen05.cp, so leave 'threads' out");
    why = tv_instruction_error(cx, u.instruction);
    size_t warnings = cx->warning_count;
    why = why ? why : partition(cx, &u);
    tv_keep_warnings(cx, warnings); /* only the descriptors matter, and the model judges those */
    if (why)
        return tv_refused_tmem_plan(cx, TV_PLAN_ATOM_FIT, why);
    if (!u.shares[TV_DESTINATION] || tv_failed(cx))
        return NULL;
    tv_plan *plan =
        TV_MAKE(cx, tv_plan, .threads = 1, .target = &tv_nvidia, .paired = true, .by_index = true,
                .sides = {side_of(cx, &u, &copy->src), side_of(cx, &u, &copy->dst)});
    if (!plan)
        return NULL;
    tv_tmem_cells cells =
        tv_tmem_cells_of(cx, plan->dst.wanted, plan->dst.rows * plan->dst.columns, u.bits);
    if (cells.overrun)
        return tv_refused_tmem_plan(cx, TV_PLAN_OUT_OF_BOUNDS, cells.overrun);
    repeat_source(cx, &u, &cells, plan);
    why = enumerate(cx, &u, &cells, plan);
    if (why)
        return tv_refused_tmem_plan(cx, TV_PLAN_ATOM_FIT, why);
    tv_match_coordinates(cx, &plan->src, &plan->dst, 1);
    check_edges(cx, copy, plan);
    tv_check_columns(cx, plan, &plan->dst);
    if (u.descriptors.remark)
        tv_remark(cx, plan, "%s", u.descriptors.remark);
    if (tv_signature_of(u.instruction).lanes > 1)
        tv_remark(cx, plan, "each CTA of the pair makes this copy in its own memories");
    return tv_failed(cx) ? NULL : plan;
}
