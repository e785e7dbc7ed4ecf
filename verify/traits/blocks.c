/* The rules that only traits of 2D blocks have, and how the general rules apply to them. */
#include "verify/traits/blocks.h"

#include "verify/traits/mismatch.h"

#include <inttypes.h>

/* Whether the instruction is known, and within its limits. */
static bool is_valid(tv_ctx *cx, tv_instruction block)
{
    return block.family && !tv_instruction_error(cx, block);
}

static int block_bits(tv_instruction block)
{
    tv_signature signature = tv_signature_of(block);
    return signature.matrices.rows * signature.matrices.row_bits;
}

/* --- The general rules --- */

/* Runs the rule's general check on a changed copy of the trait. */
static void run_general_check(tv_check *check, const tv_trait *view)
{
    const tv_trait *trait = check->trait;
    check->trait = view;
    check->rule->check[TV_KIND_COPY](check);
    check->trait = trait;
}

/* The general rule, on the register side and Ref alone. Where some registers hold padding or
 * nothing, a trait may call those anything, so only the comparison with the model judges it. */
void tv_check_register_side(tv_check *check)
{
    tv_trait view = *check->trait;
    tv_set_layout(&view, tv_memory_side(&view), NULL);
    const tv_placement *model = check->seen[TV_BY_MODEL].placement;
    if (!model || !(tv_placement_has(model, TV_PADDING) || tv_placement_has(model, TV_UNDEFINED)))
        run_general_check(check, &view);
}

/* A side with a slot for each bit of the block must name them all, whatever it spans itself. */
void tv_check_block_hole(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_instruction block = check->trait->op.instruction;
    tv_trait_side side = tv_side_of(check->trait, tv_register_side(check->trait));
    int bits = is_valid(cx, block) ? block_bits(block) : 0;
    if (!tv_int_is(tv_size(cx, side.layout), bits)) {
        tv_check_register_side(check);
        return;
    }
    tv_excess missed = tv_excess_of(cx, tv_leaf64(cx, bits, 1), side.layout);
    if (!missed.known)
        tv_leave_undecided(check, "%s is too large to compare with its block", side.name);
    if (!missed.known || tv_int_is(missed.count, 0))
        return;
    tv_finding *finding = tv_refute_layout(check, side, "%s misses %s of the block's %d bits",
                                           side.name, tv_int_text(cx, missed.count), bits);
    tv_add_int(cx, &finding->witness, "bit", missed.least);
    tv_note(cx, finding, "no thread names %s", tv_block_bit_text(cx, block, missed.least.word));
}

void tv_check_block_ref(tv_check *check)
{
    tv_trait view = *check->trait;
    view.copy.src = view.copy.dst = tv_get_member(&view, tv_register_side(&view));
    if (!tv_layout_equal(view.copy.ref.layout, view.copy.dst.layout))
        run_general_check(check, &view);
}

void tv_check_block_sizes(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_trait_side memory = tv_side_of(check->trait, tv_memory_side(check->trait));
    tv_trait_side registers = tv_side_of(check->trait, tv_register_side(check->trait));
    tv_int addressed = tv_value_count(cx, memory.layout),
           held = tv_value_count(cx, registers.layout);
    if (tv_int_eq(addressed, held))
        return;
    tv_finding *finding =
        tv_refute(check, memory.at, "%s gives each work-item %s bits, but %s gives it %s",
                  memory.name, tv_int_text(cx, addressed), registers.name, tv_int_text(cx, held));
    tv_add_int(cx, &finding->witness, "src_bits", memory.id == TV_SRC ? addressed : held);
    tv_add_int(cx, &finding->witness, "dst_bits", memory.id == TV_SRC ? held : addressed);
    tv_note(cx, finding, "partitioning accepts this, but retiling a tensor does not compile");
}

/* --- Their own rules --- */

static void check_uniform_address(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_trait_side side = tv_side_of(check->trait, tv_memory_side(check->trait));
    tv_int thread = tv_first_step(cx, side.layout, 0, false);
    if (tv_int_is(thread, 0))
        return;
    tv_finding *finding = tv_refute_layout(
        check, side, "%s gives the work-items different addresses, but they must pass one block",
        side.name);
    tv_int bit = tv_at(cx, side.layout, thread);
    tv_add_int(cx, &finding->witness, "thread", thread);
    tv_add_int(cx, &finding->witness, "bit", bit);
    tv_note(cx, finding, "thread %s starts at bit %s, and thread 0 at bit %s",
            tv_int_text(cx, thread), tv_int_text(cx, bit),
            tv_int_text(cx, tv_at(cx, side.layout, tv_int_of(0))));
}

static const char *footprint_text(tv_ctx *cx, tv_instruction block)
{
    tv_signature s = tv_signature_of(block);
    return tv_format(cx, "%d row%s of %d bytes", s.matrices.rows, tv_plural(s.matrices.rows),
                     s.matrices.row_bits / 8);
}

static void compare_footprints(tv_check *check, tv_instruction load, tv_instruction prefetch)
{
    tv_ctx *cx = check->cx;
    if (!is_valid(cx, load) || !is_valid(cx, prefetch) ||
        (tv_signature_of(load).matrices.rows == tv_signature_of(prefetch).matrices.rows &&
         block_bits(load) == block_bits(prefetch)))
        return;
    tv_finding *finding = tv_refute(check, TV_NOWHERE, "the prefetch touches %s, but its load %s",
                                    footprint_text(cx, prefetch), footprint_text(cx, load));
    tv_add_text(cx, &finding->witness, "load", tv_instruction_text(cx, load));
    tv_add_text(cx, &finding->witness, "prefetch", tv_instruction_text(cx, prefetch));
    tv_span at = check->trait->op.block->prefetch_at;
    tv_note(cx, finding, "PREFETCH is %s%s, and the load %s", tv_instruction_text(cx, prefetch),
            at.source ? tv_format(cx, " (%s:%zu)", at.source->name, tv_span_line(at)) : "",
            tv_instruction_text(cx, load));
    tv_instruction matching = load.family->prefetch_of(load);
    if (!tv_signature_of(matching).extrapolated) {
        tv_add_text(cx, &finding->fix.changes, "prefetch", tv_instruction_text(cx, matching));
        tv_note(cx, finding, "%s would touch the load's block", tv_instruction_text(cx, matching));
    }
}

/* The layouts of a prefetch's own trait say only how much it touches. */
static void check_footprint_size(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_op *op = &check->trait->op;
    tv_instruction load = tv_block_members_of(op).load;
    tv_instruction block = is_valid(cx, load) ? load : op->instruction;
    if (!op->basis || !is_valid(cx, block))
        return;
    check->result->evidence[TV_BY_MODEL] = true;
    tv_int named = tv_size(cx, tv_without_broadcast(cx, check->trait->copy.dst.layout));
    if (tv_int_is(named, block_bits(block)) ||
        tv_int_is(tv_size(cx, check->trait->copy.dst.layout), block_bits(block)))
        return;
    tv_finding *finding =
        tv_refute(check, check->trait->copy.dst.at, "DstLayout has %s bits, but %s touches %d: %s",
                  tv_int_text(cx, named), tv_instruction_text(cx, block), block_bits(block),
                  footprint_text(cx, block));
    tv_add_int(cx, &finding->witness, "layout_bits", named);
    tv_add_number(cx, &finding->witness, "block_bits", block_bits(block));
}

static void check_prefetch_footprint(tv_check *check)
{
    if (check->is_candidate)
        return;
    const tv_op *op = &check->trait->op;
    if (op->block)
        compare_footprints(check, op->block->load, op->block->prefetch);
    if (tv_is_prefetch(op->instruction))
        check_footprint_size(check);
}

static void check_block_shape(tv_check *check)
{
    tv_ctx *cx = check->cx;
    const tv_op *op = &check->trait->op;
    const tv_tuple *shape = tv_block_members_of(op).shape;
    if (!shape || !tv_moves_data(check->trait) || !is_valid(cx, op->instruction) ||
        check->is_candidate)
        return;
    for (int bits = 1; bits <= 64; bits *= 2) {
        const tv_tuple *fitting = tv_block_shape(cx, op->instruction, bits);
        if (tv_equal(tv_tuple_text(cx, fitting), tv_tuple_text(cx, tv_product_each(cx, shape))))
            return;
    }
    tv_finding *finding =
        tv_refute(check, TV_NOWHERE, "BlockShape is %s, but %s moves %s", tv_tuple_text(cx, shape),
                  tv_instruction_text(cx, op->instruction), footprint_text(cx, op->instruction));
    int own_bits = tv_signature_of(op->instruction).element_bits;
    const char *own = tv_tuple_text(cx, tv_block_shape(cx, op->instruction, own_bits));
    tv_add_text(cx, &finding->witness, "block_shape", tv_tuple_text(cx, shape));
    tv_note(cx, finding, "in the instruction's %d-bit elements that is %s", own_bits, own);
}

static void check_register_order(tv_check *check)
{
    tv_ctx *cx = check->cx;
    tv_trait_comparison c = tv_compare_trait(cx, check->trait, check->seen[TV_BY_MODEL].placement);
    if (!tv_is_only_reordered(cx, &c))
        return;
    tv_trait_side side = tv_side_of(check->trait, tv_register_side(check->trait));
    tv_finding *finding =
        tv_refute(check, side.at,
                  "%s gives each work-item the right bits, but %s has %" PRId32 " of %" PRId32
                  " in another order",
                  side.name, tv_op_text(cx, check->trait), c.mismatch.wrong, c.mismatch.total);
    check->result->of_trait.actual = c.actual;
    tv_witness_mismatch(check, finding, &c);
}

#define LOAD(opcode, src, dst, more)                    \
    "Load = copy_trait(instruction = \"" opcode "\",\n" \
    "    src = " src ", dst = " dst more ")"
#define ROW_LOAD(src, more) LOAD("xe.load.b16.1r16x1c", src, "(16,16):(16,1)", more)

const tv_rule tv_block_rules[] = {
    {
        .id = TV_RULE_UNIFORM_ADDRESS,
        .name = "uniform-address",
        .summary = "the memory side of an Xe block copy has a thread stride other than 0",
        .why = "Each work-item takes the block's origin from its own first element, and the "
               "instruction is undefined unless all of them pass the same one.",
        .wrong = ROW_LOAD("(16,16):(16,1)", ""),
        .right = ROW_LOAD("(16,16):(0,1)", ""),
        .check_block = check_uniform_address,
    },
    {
        .id = TV_RULE_PREFETCH_FOOTPRINT,
        .name = "prefetch-footprint",
        .summary = "an Xe prefetch touches another block than its load",
        .why = "A prefetch is tiled by its load's trait, so a smaller block leaves gaps and a "
               "larger one fetches data twice. That costs time and changes no result. Another "
               "element size for the same bytes passes.",
        .wrong = ROW_LOAD("(16,16):(0,1)", ",\n    prefetch = \"xe.prefetch.b16.1r16x2c\""),
        .right = ROW_LOAD("(16,16):(0,1)", ",\n    prefetch = \"xe.prefetch.b8.1r32x1c\""),
        .check_block = check_prefetch_footprint,
        .checks_only_op = true,
    },
    {
        .id = TV_RULE_REGISTER_ORDER,
        .name = "register-order",
        .severity = TV_WARNING,
        .summary = "an Xe trait gives each work-item the right bits, in another order",
        .why = "A work-item's values of one block all precede those of the next. A GEMM may work "
               "even so, because make_fragment_layout takes the order from BlockShape; code that "
               "partitions its registers by the trait finds them permuted.",
        .wrong = LOAD("xe.load.b16.2r16x2c", "(16,64):(0,1)", "(16,(16,2,2)):(16,(1,256,512))", ""),
        .right = LOAD("xe.load.b16.2r16x2c", "(16,64):(0,1)", "(16,(16,2,2)):(16,(1,512,256))", ""),
        .check_block = check_register_order,
    },
    {
        .id = TV_RULE_BLOCK_SHAPE,
        .name = "block-shape",
        .severity = TV_WARNING,
        .summary = "an Xe op's BlockShape is not the block that its instruction moves",
        .why = "get_logical_layout and make_fragment_layout read BlockShape: (rows, columns), or "
               "the other way round for a transpose. Its columns may count elements of any width.",
        .wrong = ROW_LOAD("(16,16):(0,1)", ", block_shape = (16,1)"),
        .right = ROW_LOAD("(16,16):(0,1)", ", block_shape = (1,16)"),
        .check_block = check_block_shape,
        .checks_only_op = true,
    },
    {0},
};
