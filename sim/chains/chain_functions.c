/* chain(...) and its steps in the expression language. Nothing is enumerated here. */
#include "algebra/evaluate.h"
#include "sim/chains/trace.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_tile.h"
#include "traits/mma_claim.h"
#include "traits/tiled/calls.h"

static tv_plan *lower(tv_ctx *cx, const void *parameters)
{
    (void)parameters;
    return tv_fail(cx, "expected the plan of one copy, but this is a chain");
}

const tv_plan_spec *tv_chain_spec(tv_ctx *cx, const tv_chain *chain)
{
    if (tv_failed(cx))
        return NULL;
    return TV_MAKE(cx, tv_plan_spec, lower, tv_duplicate(cx, chain, sizeof *chain),
                   tv_chain_text(cx, chain));
}

const tv_chain *tv_chain_of(const tv_plan_spec *spec)
{
    return spec && spec->lower == lower ? spec->parameters : NULL;
}

const tv_copy_atom *tv_step_atom(const tv_chain_step *step)
{
    const tv_copy *copy = tv_copy_of(step->copy);
    const tv_tma_copy *tma = tv_tma_copy_of(step->copy);
    return copy ? copy->tiled->atom : tma ? tma->atom : NULL;
}

const char *tv_step_title(tv_ctx *cx, const tv_chain_step *step)
{
    if (step->kind == TV_STEP_RELAYOUT)
        return "relayout";
    if (step->kind == TV_STEP_OPERAND)
        return tv_format(cx, "operand %s", tv_operand_name(step->operand));
    const tv_copy_atom *atom = tv_step_atom(step);
    if (!atom)
        return tv_substring(cx, step->copy->text, strcspn(step->copy->text, "("));
    if (atom->tma)
        return atom->tma->op->name;
    tv_instruction instruction = tv_atom_instruction(atom);
    if (instruction.family && !tv_vector_limit(atom))
        return tv_instruction_text(cx, instruction);
    return atom->trait && atom->trait->name && !tv_vector_limit(atom) ? atom->trait->name : "copy";
}

const char *tv_step_name(tv_ctx *cx, const tv_chain *chain, size_t step)
{
    return tv_format(cx, "step %zu (%s)", step + 1, tv_step_title(cx, &chain->steps[step]));
}

/* --- Steps --- */

static const tv_value *step_value(tv_ctx *cx, tv_chain_step step)
{
    return tv_value_object(cx, &tv_chain_step_class, tv_duplicate(cx, &step, sizeof step));
}

/* The tensor with its addresses as its layout. A pointer's swizzle acts on bytes, and the MMA may
 * be all that gives the width of an element. */
static const tv_tensor *operand_tensor(tv_ctx *cx, const tv_call *call, size_t i, tv_val_type type)
{
    const tv_value *value = tv_arg(cx, call, i);
    const tv_tensor *given = tv_tensor_or_shared_layout(cx, value);
    if (value && (!given || (given->space != TV_SHARED && given->space != TV_TENSOR_MEMORY)))
        tv_type_error(cx, value, "a tensor, smem(...) or tmem(...)");
    if (value)
        tv_locate(cx, call->spans[i], cx->warning_count);
    if (!given || tv_failed(cx))
        return NULL;
    tv_tensor typed = *given;
    if (!typed.element.bits)
        typed.element.bits = type.bits == 6 ? 8 : type.bits;
    return TV_MAKE(cx, tv_tensor, tv_layout_static(cx, tv_tensor_addresses(cx, &typed)),
                   given->space, given->align, .element = given->element);
}

static const tv_tuple *operand_tile(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *tile = tv_arg_tuple(cx, call, i);
    if (!tile)
        return NULL;
    tile = tv_product_each(cx, tv_shape(cx, tv_compact(cx, tv_tuple_static(cx, tile))));
    if (tv_tuple_rank(tile) != 2)
        tv_fail(cx, "a tile has two sizes, as in tile=(64,64)");
    tv_locate(cx, call->spans[i], cx->warning_count);
    return tile;
}

static const tv_value *operand(tv_ctx *cx, const tv_call *call)
{
    tv_chain_step step = {TV_STEP_OPERAND, .at = call->at, .mma = tv_arg_tiled_mma(cx, call, 0),
                          .operand = (tv_mma_operand)tv_row_side(call)};
    if (!step.mma)
        return NULL;
    size_t tensor = step.operand == TV_OPERAND_C ? 2 : 1;
    step.tensor = operand_tensor(cx, call, tensor, step.mma->atom->mma.types[step.operand]);
    step.tile = operand_tile(cx, call, 3 - tensor);
    if (step.tensor && step.tile)
        tv_fail_at(cx, call->at, "the tensor gives the operand's tile, so leave out 'tile'");
    return step_value(cx, step);
}

static const tv_value *relayout(tv_ctx *cx, const tv_call *call)
{
    const tv_layout *layout = tv_layout_static(cx, tv_arg_any_layout(cx, call, 0));
    return step_value(cx, (tv_chain_step){TV_STEP_RELAYOUT, .at = call->at, .layout = layout});
}

/* --- Chains --- */

typedef TV_LIST(tv_chain_step) step_list;

static void add_steps(tv_ctx *cx, step_list *steps, const tv_value *value, tv_span at)
{
    const tv_plan_spec *spec = tv_object_if(value, &tv_plan_spec_class);
    const tv_chain_step *step = tv_object_if(value, &tv_chain_step_class);
    if (!value || tv_failed(cx))
        return;
    if (steps->count == TV_MAX_CHAIN_STEPS) {
        tv_fail(cx, "a chain has at most %d steps", TV_MAX_CHAIN_STEPS);
    } else if (value->kind == TV_VALUE_LIST) {
        for (size_t i = 0; i < value->list.count; i++)
            add_steps(cx, steps, value->list.at[i], at);
    } else if (spec && !tv_chain_of(spec)) {
        TV_PUSH(cx, steps, (tv_chain_step){TV_STEP_COPY, .at = at, .copy = spec});
    } else if (step) {
        tv_chain_step placed = *step;
        placed.at = at;
        TV_PUSH(cx, steps, placed);
    } else if (spec) {
        tv_fail(cx, "a chain cannot be a step of another; list its steps");
    } else {
        tv_type_error(cx, value, "a step: copy(...), operand_A(...) and its kin, or relayout(...)");
    }
    tv_locate(cx, at, cx->warning_count);
}

static void check_order(tv_ctx *cx, const tv_chain *chain, size_t i)
{
    const tv_chain_step *step = &chain->steps[i];
    bool is_first = i == 0, is_last = i + 1 == chain->count;
    if (step->kind == TV_STEP_RELAYOUT && (is_first || is_last))
        tv_fail_at(cx, step->at, "%s needs a step on each side", tv_step_name(cx, chain, i));
    if (step->kind != TV_STEP_OPERAND)
        return;
    if (!is_last && (!is_first || step->operand != TV_OPERAND_C))
        tv_fail_at(cx, step->at,
                   "%s cannot be joined to %s: an MMA consumes its operand, so the chain ends "
                   "there; start another with operand_C",
                   tv_step_name(cx, chain, i), tv_step_name(cx, chain, i + 1));
    else if (is_first && !step->tile && !step->tensor)
        tv_fail_at(cx, step->at, "%s starts the chain, so it needs tile=(M,N)",
                   tv_step_name(cx, chain, i));
}

/* A TMA copy moves one stage at a time. If it and its neighbour both name a whole buffer, they take
 * the last stage, which also shows whether they agree on the distance between stages. */
static void take_last_stage(tv_ctx *cx, tv_chain_step *step, tv_chain_step *neighbour, tv_end end)
{
    const tv_tma_copy *given = tv_tma_copy_of(step->copy);
    const tv_copy *copy = tv_copy_of(neighbour->copy);
    const tv_tensor *tensor = copy ? &copy->tensors[!end] : neighbour->tensor;
    if (!given || !given->atom->tma->shared || given->stage != TV_EVERY_STAGE ||
        end != tv_tma_shared_end(given->atom->tma->op) || !tensor || tensor->space != TV_SHARED ||
        (copy && copy->tensors[end].layout))
        return;
    size_t rank = tv_rank(given->buffer);
    if (rank != tv_rank(given->atom->tma->shared->layout) + 1 || rank != tv_rank(tensor->layout))
        return;
    tv_tma_copy tma = *given;
    tma.stage = tv_min(tv_mode_count(cx, given->buffer, rank - 1),
                       tv_mode_count(cx, tensor->layout, rank - 1)) -
                1;
    const tv_layout *all = tv_layout_static(cx, tensor->layout), *plain = tv_inner(cx, all);
    if (!plain)
        return;
    tv_outer outer = all->outer ? *all->outer : (tv_outer){.offset = tv_int_of(0)};
    outer.offset =
        tv_int_add(cx, outer.offset, tv_at(cx, plain->modes[rank - 1], tv_int_of(tma.stage)));
    tv_tensor stage = {tv_with_outer(cx, tv_layout_list(cx, plain->modes, rank - 1),
                                     tv_duplicate(cx, &outer, sizeof outer)),
                       TV_SHARED, tensor->align, .element = tensor->element};
    if (tv_failed(cx))
        return;
    step->copy = tv_tma_copy_spec(cx, &tma);
    if (copy) {
        tv_copy sliced = *copy;
        sliced.tensors[!end] = stage;
        sliced.is_part[!end] = true;
        neighbour->copy = tv_copy_spec(cx, &sliced);
    } else {
        neighbour->tensor = tv_duplicate(cx, &stage, sizeof stage);
    }
}

static const tv_value *chain(tv_ctx *cx, const tv_call *call)
{
    static const char *const expectations[] = {"identity", "transpose", NULL};
    step_list steps = {0};
    for (size_t i = 1; i < call->count; i++)
        add_steps(cx, &steps, tv_arg(cx, call, i), call->spans[i]);
    tv_chain c = {steps.at, steps.count, tv_arg_word(cx, call, 0, expectations, 0), call->scope};
    if (c.count < 2)
        return tv_fail_at(cx, call->at, "a chain needs two steps or more");
    for (size_t i = 0; i < c.count && !tv_failed(cx); i++)
        check_order(cx, &c, i);
    for (size_t i = 0; i + 1 < c.count && !tv_failed(cx); i++) {
        take_last_stage(cx, &steps.at[i], &steps.at[i + 1], TV_DESTINATION);
        take_last_stage(cx, &steps.at[i + 1], &steps.at[i], TV_SOURCE);
    }
    const tv_plan_spec *made = tv_chain_spec(cx, &c);
    tv_plan_spec *spec = made ? tv_duplicate(cx, made, sizeof *made) : NULL;
    if (spec)
        spec->at = call->at;
    return tv_value_object(cx, &tv_plan_spec_class, spec);
}

#define OP "SM80_16x8x16_F32F16F16F32_TN"
#define MMA "make_tiled_mma(" OP ", (1,1,1):(0,0,0))"

static const int operands[] = {TV_OPERAND_A, TV_OPERAND_B, TV_OPERAND_C};

const tv_function tv_chain_functions[] = {
    {"chain", "steps..., expect?", chain,
     "The path of a tile through copies and MMA operands, for `tvcheck sim`. Each element must end "
     "at its own coordinate, or with expect=transpose at the transposed one.",
     "chain(operand_C(" OP ", tile=(16,16)), operand_A(" OP "))",
     "chain(operand_C(" MMA ", tile=(16,16)), operand_A(" MMA "))"},
    {"operand_A", "mma, src?, tile?", operand,
     "The last step of a chain: A, as the MMA takes it from registers, or from `src` in shared or "
     "tensor memory.",
     "operand_A(" OP ")", "operand_A(" MMA ")", &operands[TV_OPERAND_A]},
    {"operand_B", "mma, src?, tile?", operand, "The same for B, whose coordinates are (n,k).",
     "operand_B(" OP ")", "operand_B(" MMA ")", &operands[TV_OPERAND_B]},
    {"operand_C", "mma, tile?, dst?", operand,
     "The first step of a chain: the accumulators of a tile (M,N), which take the next step's "
     "type. `dst` is their tensor, if they are in tensor memory and not the MMA's own fragment.",
     "operand_C(" OP ", tile=(16,16))", "operand_C(" MMA ", tile=(16,16))",
     &operands[TV_OPERAND_C]},
    {"relayout", "layout", relayout,
     "A step of a chain that sees a thread's registers through another layout, as "
     "make_tensor(fragment.data(), layout) does.",
     "relayout(((4,2),1,4))", "relayout(((4,2),1,4):((1,4),0,8))"},
    {0},
};
