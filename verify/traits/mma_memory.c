/* wrong-fragment, for an operand in memory. The instruction finds its elements by a descriptor or
 * an address, so the trait's layout must leave them in order, and its FrgType must have CuTe build
 * the descriptor or the layout in tensor memory that the instruction expects. */
#include "sim/models/tcgen05_mma.h"
#include "verify/traits/mma.h"

#include <inttypes.h>

static const char *element_text(tv_ctx *cx, tv_finding *finding, const char *role, tv_mma_operand i,
                                tv_int element, int rows)
{
    tv_int row = tv_int_rem(cx, element, tv_int_of(rows));
    tv_int column = tv_int_div(cx, element, tv_int_of(rows));
    tv_add_int(cx, &finding->witness, tv_format(cx, "%s_row", role), row);
    tv_add_int(cx, &finding->witness, tv_format(cx, "%s_column", role), column);
    return tv_format(cx, "(%c=%s, %c=%s)", "mnk"[tv_row_axis(i)], tv_int_text(cx, row),
                     "mnk"[tv_column_axis(i)], tv_int_text(cx, column));
}

static void check_order(tv_check *check, const tv_signature *s, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    tv_trait_side side = tv_side_of(check->trait, tv_operand_member(check->trait, i));
    const tv_layout *in_order = tv_layout_in_memory(cx, s, i);
    if (!in_order || tv_layout_equal(side.layout, in_order))
        return;
    int64_t values = tv_mode_count(cx, in_order, 1);
    bool fits = tv_has_shape(cx, side.layout, s->lanes, values);
    tv_answer same = fits ? tv_same_function(cx, side.layout, in_order) : (tv_answer){TV_REFUTED};
    if (same.verdict == TV_UNDECIDED)
        tv_leave_undecided(check, "%s: %s", side.name, same.why);
    if (same.verdict != TV_REFUTED)
        return;
    tv_finding *finding = tv_refute_layout(
        check, side, "%s has %s in %s, so %s must give each thread %" PRId64 " values in order",
        tv_op_text(cx, check->trait), tv_operand_name(i), tv_space_name(s->operands[i].space),
        side.name, values);
    if (!fits) {
        tv_add_number(cx, &finding->witness, "threads", s->lanes);
        tv_add_number(cx, &finding->witness, "values", values);
        tv_note(cx, finding, "it gives each thread %s",
                tv_int_text(cx, tv_value_count(cx, side.layout)));
        return;
    }
    tv_int index = same.index->value;
    int rows = s->operands[i].rows;
    const char *slot = tv_witness_slot(check, finding, side, index, "");
    const char *is = element_text(cx, finding, "actual", i, tv_at(cx, in_order, index), rows);
    tv_note(cx, finding, "%s is %s, but the trait says %s", slot, is,
            element_text(cx, finding, "claimed", i, tv_at(cx, side.layout, index), rows));
}

static tv_finding *refute_fragment(tv_check *check, tv_mma_operand i, const char *actual,
                                   const char *claimed)
{
    tv_ctx *cx = check->cx;
    tv_finding *finding = tv_refute(check, check->trait->mma.fragments[i]->type.at,
                                    "%s has %s %s, but %s has it %s", tv_op_text(cx, check->trait),
                                    tv_operand_name(i), actual, tv_frg_type_name(i), claimed);
    tv_add_text(cx, &finding->witness, "member", tv_frg_type_name(i));
    tv_add_text(cx, &finding->witness, "actual", actual);
    tv_add_text(cx, &finding->witness, "claimed", claimed);
    return finding;
}

static const char *cell_text(tv_ctx *cx, int64_t address)
{
    int64_t bit = address % TV_CELL_BITS;
    return tv_format(cx, "at lane %" PRId64 " column %" PRId64 "%s", address / TV_TENSOR_LANE_BITS,
                     address % TV_TENSOR_LANE_BITS / TV_CELL_BITS,
                     bit ? tv_format(cx, " bit %" PRId64, bit) : "");
}

bool tv_is_placed_in_tensor_memory(const tv_op *op, tv_mma_operand i)
{
    return tv_place_in_tensor_memory(op->instruction, i, 0, 0, &(tv_tensor_memory_place){0});
}

/* Whether the FrgType has the arguments that CuTe gives an instruction of this form. */
static bool is_usual_fragment(tv_ctx *cx, const tv_trait *trait, const tv_signature *s,
                              tv_mma_operand i)
{
    tv_trait usual = *trait;
    tv_set_types_of(cx, &usual, s);
    const tv_frg_type *a = trait->mma.fragments[i], *b = usual.mma.fragments[i];
    return b && a->ctas == b->ctas && a->storage_bits == b->storage_bits &&
           a->weight_stationary == b->weight_stationary && a->duplicated == b->duplicated;
}

/* A layout and the model each add a row's address to a column's, so the first row and the first
 * column decide. */
static void check_tensor_memory(tv_check *check, const tv_signature *s, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    const tv_frg_type *type = check->trait->mma.fragments[i];
    int rows = s->operands[i].rows / s->lanes, columns = s->operands[i].columns;
    if (!type->ctas || !type->storage_bits || !tv_is_placed_in_tensor_memory(&check->trait->op, i))
        return;
    const tv_layout *claim = tv_tensor_memory_fragment(cx, type, rows, columns);
    if (!claim && !tv_failed(cx))
        refute_fragment(check, i, tv_format(cx, "in %d rows for each CTA", rows),
                        "in no such tile");
    for (int k = 0; claim && k < rows + columns; k++) {
        int row = k < rows ? k : 0, column = k < rows ? 0 : k - rows;
        tv_tensor_memory_place place;
        tv_place_in_tensor_memory(check->trait->op.instruction, i, row, column, &place);
        int64_t claimed = tv_at(cx, claim, tv_int_of(row + rows * column)).word;
        if (claimed == place.address)
            continue;
        tv_finding *finding =
            refute_fragment(check, i, cell_text(cx, place.address), cell_text(cx, claimed));
        tv_note(cx, finding, "that is element %s",
                element_text(cx, finding, "element", i, tv_int_of(row + rows * column), rows));
        if (is_usual_fragment(cx, check->trait, s, i)) {
            finding->severity = TV_WARNING;
            tv_note(cx, finding,
                    "CuTe and the PTX ISA disagree here; neither is confirmed on hardware");
        }
        return;
    }
}

static tv_fragment_kind fragment_kind_of(const tv_operand *o)
{
    return !tv_is_in_memory(o)              ? TV_FRAGMENT_REGISTERS
           : o->addressing == TV_DESCRIPTOR ? TV_FRAGMENT_DESCRIPTOR
                                            : TV_FRAGMENT_TENSOR_MEMORY;
}

void tv_check_operand_in_memory(tv_check *check, const tv_signature *s, tv_mma_operand i)
{
    static const char *const places[] = {[TV_FRAGMENT_REGISTERS] = "in registers",
                                         [TV_FRAGMENT_DESCRIPTOR] = "behind a descriptor",
                                         [TV_FRAGMENT_TENSOR_MEMORY] = "in tensor memory"};
    static const char *const majors[] = {"K-major", "MN-major"};
    const tv_operand *o = &s->operands[i];
    const tv_frg_type *type = check->trait->mma.fragments[i];
    tv_fragment_kind kind = fragment_kind_of(o);
    if (tv_is_in_memory(o))
        check_order(check, s, i);
    if (!type || !type->kind)
        return;
    if (type->kind != kind)
        refute_fragment(check, i, places[kind], places[type->kind]);
    else if (kind == TV_FRAGMENT_DESCRIPTOR && type->mn_major != o->mn_major)
        refute_fragment(check, i, majors[o->mn_major], majors[type->mn_major]);
    else if (kind == TV_FRAGMENT_TENSOR_MEMORY)
        check_tensor_memory(check, s, i);
}
