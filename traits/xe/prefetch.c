/* sycl-tla's prefetch_selector, as a plan. It splits a tile among the subgroups, into blocks that
 * are one cache line wide, and selects the load op of the blocks' height. Each subgroup then issues
 * that op's PREFETCH at the coordinate of its first work-item's first value.
 *
 * The tile lies in a surface wide and high enough for all that is fetched, so a block that overruns
 * the tile reads other data, and is reported as out of bounds. */
#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "traits/sweep.h"
#include "traits/xe/op.h"

#include <inttypes.h>

enum { TILE, SUBGROUPS, BITS, MAJOR };
enum { MAX_TILE_SIDE = 1 << 16, MAX_SUBGROUPS = 1024, LINE_BYTES = 64, MAX_ROWS = 32 };

/* "Across" is the contiguous direction, whichever mode of the tile that is. */
typedef struct {
    int64_t across, down;
} extent;

typedef struct {
    extent tile;
    int64_t subgroups;
    int bits;
    bool column_major;
    const tv_scope *scope; /* in which the chosen op is looked up */
} parameters;

typedef struct {
    extent subgroups, block;
    const char *name;
} selection;

static const void *read_parameters(tv_ctx *cx, const tv_call *call)
{
    static const char *const majors[] = {"row", "col", NULL};
    const tv_tuple *tile = tv_arg_tuple(cx, call, TILE);
    int64_t sides[2] = {0};
    for (size_t i = 0; i < 2; i++)
        if (tv_tuple_rank(tile) != 2 || !tv_tuple_get_int64(tv_tuple_at(cx, tile, i), &sides[i]) ||
            sides[i] < 1 || sides[i] > MAX_TILE_SIDE)
            return tv_fail_at(cx, call->spans[TILE], "tile must be two sizes from 1 to %d",
                              MAX_TILE_SIDE);
    bool column_major = tv_arg_word(cx, call, MAJOR, majors, 0);
    int64_t subgroups = tv_arg_int64(cx, call, SUBGROUPS, 1, MAX_SUBGROUPS, 0);
    int64_t bits = tv_arg_bits(cx, call, BITS, 16);
    if (bits > 1024)
        return tv_fail_at(cx, call->spans[BITS], "an element has at most 1024 bits");
    return TV_MAKE(cx, parameters, {sides[!column_major], sides[column_major]}, subgroups,
                   (int)bits, column_major, call->scope);
}

static selection select_op(tv_ctx *cx, const parameters *p)
{
    int type_bits = (int)tv_max(p->bits, 8);
    int64_t line = LINE_BYTES * 8 / type_bits;
    int64_t across =
        tv_int_gcd(cx, tv_int_of(p->subgroups), tv_int_of(tv_ceil_div(p->tile.across, line))).word;
    int64_t down = p->subgroups / across, rows = p->tile.down / down;
    return (selection){{across, down},
                       {line, rows},
                       tv_format(cx, "XE_2D_U%dx%" PRId64 "x%" PRId64 "_LD_N", type_bits, rows,
                                 line * p->bits / type_bits)};
}

/* The two modes in the tile's own order. */
static const tv_layout *in_tile_order(tv_ctx *cx, const parameters *p, const tv_layout *across,
                                      const tv_layout *down)
{
    return p->column_major ? TV_LAYOUT(cx, across, down) : TV_LAYOUT(cx, down, across);
}

/* The tiled copy that the selector makes. */
typedef struct {
    const tv_layout *threads, *values;
    const tv_layout *tv; /* (thread, value) -> index in one tiler */
    extent tiler, atoms;
} tiling;

static tiling tiling_of(tv_ctx *cx, const parameters *p, selection c)
{
    const tv_layout *across = TV_LAYOUT(cx, tv_leaf64(cx, tv_intel.lanes, 1),
                                        tv_leaf64(cx, c.subgroups.across, tv_intel.lanes));
    const tv_layout *down = tv_leaf64(cx, c.subgroups.down, tv_intel.lanes * c.subgroups.across);
    const tv_layout *per_lane = in_tile_order(
        cx, p, tv_leaf64(cx, c.block.across / tv_intel.lanes, 0), tv_leaf64(cx, c.block.down, 0));
    tiling t = {.threads = in_tile_order(cx, p, across, down),
                .values = tv_compact(cx, tv_shape(cx, per_lane)),
                .tiler = {c.subgroups.across * c.block.across, c.subgroups.down * c.block.down}};
    t.tv = tv_right_inverse(cx, tv_raked_product(cx, t.threads, t.values));
    t.atoms = (extent){tv_ceil_div(p->tile.across, t.tiler.across),
                       tv_ceil_div(p->tile.down, t.tiler.down)};
    return t;
}

static extent origin_of(tv_ctx *cx, const parameters *p, const tiling *t, int64_t subgroup)
{
    int64_t index = tv_at(cx, t->tv, tv_int_of(subgroup * tv_intel.lanes)).word;
    return p->column_major ? (extent){index % t->tiler.across, index / t->tiler.across}
                           : (extent){index / t->tiler.down, index % t->tiler.down};
}

/* A prefetch loads no registers, so its elements are assigned to the work-items round-robin. */
static void write_accesses(tv_ctx *cx, const parameters *p, const tiling *t, extent fetched,
                           tv_side *side)
{
    int64_t pitch = t->atoms.across * t->tiler.across + fetched.across;
    int64_t elements = fetched.across * fetched.down,
            per_lane = tv_ceil_div(elements, tv_intel.lanes);
    side->rows = p->column_major ? p->tile.across : p->tile.down;
    side->columns = p->column_major ? p->tile.down : p->tile.across;
    side->layout =
        in_tile_order(cx, p, tv_leaf64(cx, p->tile.across, 1), tv_leaf64(cx, p->tile.down, pitch));
    side->steps = t->atoms.across * t->atoms.down;
    side->width = per_lane;
    int64_t *offsets = tv_plan_offsets(cx, p->subgroups * tv_intel.lanes, side->steps, per_lane);
    side->wanted = tv_tabulate(cx, side->layout).at;
    side->offsets = offsets;
    for (int64_t thread = 0; offsets && thread < p->subgroups * tv_intel.lanes; thread++) {
        extent origin = origin_of(cx, p, t, thread / tv_intel.lanes);
        for (int64_t i = 0; i < side->steps * per_lane; i++) {
            int64_t atom = i / per_lane,
                    element = i % per_lane * tv_intel.lanes + thread % tv_intel.lanes;
            int64_t x = origin.across + atom % t->atoms.across * t->tiler.across;
            int64_t y = origin.down + atom / t->atoms.across * t->tiler.down;
            *offsets++ = element < elements
                             ? (y + element / fetched.across) * pitch + x + element % fetched.across
                             : TV_NO_ACCESS;
        }
    }
}

/* The instruction of the op's PREFETCH member. Unless a header gives it, it is taken to prefetch
 * the block that the op loads. */
static tv_instruction prefetch_of(tv_ctx *cx, const tv_trait *trait, tv_plan *plan)
{
    const tv_op *op = &trait->op;
    tv_instruction member = tv_block_members_of(op).prefetch;
    if (tv_xe_of(member).count)
        return member;
    if (op->body.source && !member.family)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                          "%s has no PREFETCH member, so prefetch() does not compile", trait->name);
    else
        tv_remark(cx, plan,
                  "its PREFETCH is taken to fetch the load's block; --from reads a header's own");
    return tv_xe_family.prefetch_of(op->instruction);
}

/* prefetch() asserts that it is given one atom's worth of SrcLayout. */
static void check_prefetch_compiles(tv_ctx *cx, const parameters *p, const tiling *t,
                                    const tv_trait *trait, tv_plan *plan)
{
    int64_t atoms = t->atoms.across * t->atoms.down;
    if (atoms > 1)
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                          "each subgroup gets %" PRId64 " atoms, but prefetch() compiles for one",
                          atoms);
    else if (p->column_major && trait->copy.src.layout && trait->copy.dst.layout &&
             !tv_int_eq(tv_size(cx, trait->copy.src.layout), tv_size(cx, trait->copy.dst.layout)))
        tv_add_plan_error(cx, plan, TV_PLAN_ATOM_FIT,
                          "the sides of %s differ in size, so get_logical_layout misreads its "
                          "source and prefetch() does not compile",
                          trait->name);
}

static tv_plan *lower(tv_ctx *cx, const void *given)
{
    const parameters *p = given;
    if (p->bits != 4 && p->bits != 8 && p->bits != 16 && p->bits != 32)
        return tv_uncompilable_plan(cx, "no_op_for_element_width",
                                    "there are ops for 4, 8, 16 and 32 bits, but not for %d",
                                    p->bits);
    selection c = select_op(cx, p);
    int64_t rows = c.block.down;
    if (rows > MAX_ROWS || !tv_is_power_of_two(rows))
        return tv_uncompilable_plan(cx, "no_op_for_rows_per_subgroup",
                                    "%" PRId64 " rows over %" PRId64 " subgroups leave %" PRId64
                                    " each, but ops have a power of two up to %d",
                                    p->tile.down, c.subgroups.down, rows, MAX_ROWS);
    const tv_trait *trait = tv_object_if(
        tv_evaluate_text(cx, p->scope, "<prefetch_selector>", c.name), &tv_trait_class);
    if (!trait || !tv_is_xe(trait->op.instruction) ||
        tv_instruction_error(cx, trait->op.instruction))
        return tv_fail(cx, "the selector picks %s, whose instruction is not known", c.name);
    tv_plan *plan =
        TV_MAKE(cx, tv_plan, .threads = p->subgroups * tv_intel.lanes, .target = &tv_intel);
    tiling t = tiling_of(cx, p, c);
    if (!plan || !t.tv)
        return NULL;
    const tv_layout *tiler =
        in_tile_order(cx, p, tv_leaf64(cx, t.tiler.across, 0), tv_leaf64(cx, t.tiler.down, 0));
    tv_remark(cx, plan, "op=%s thr=%s val=%s tiler=%s atoms_per_subgroup=%" PRId64, c.name,
              tv_layout_text(cx, t.threads), tv_layout_text(cx, t.values),
              tv_tuple_text(cx, tv_shape(cx, tiler)), t.atoms.across * t.atoms.down);
    tv_instruction prefetch = prefetch_of(cx, trait, plan);
    check_prefetch_compiles(cx, p, &t, trait, plan);
    plan->src = (tv_side){.present = true,
                          .space = TV_GLOBAL,
                          .element_bits = p->bits,
                          .align = LINE_BYTES,
                          .instruction = prefetch};
    tv_xe block = TV_FIELDS(tv_xe, prefetch);
    write_accesses(cx, p, &t, (extent){tv_xe_row_bits(block) / p->bits, block.rows}, &plan->src);
    return plan;
}

static const tv_scheme scheme = {read_parameters, lower};

const tv_function tv_xe_prefetch_functions[] = {
    {"prefetch_selector", "tile, subgroups, bits?, major?", tv_sweep,
     "The plan by which sycl-tla's subgroups prefetch a tile with Xe 2D blocks.",
     "prefetch_selector(tile=(256,32), subgroups=32)",
     "prefetch_selector(tile=(256,32), subgroups=32)", &scheme},
    {0},
};
