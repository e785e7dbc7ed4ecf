/* The model as a witness of an MMA, and what the witnesses leave unchecked. */
#include "algebra/fit.h"
#include "sim/models/model.h"
#include "verify/traits/judge.h"
#include "verify/traits/mma.h"

tv_observation tv_observe_mma_model(tv_ctx *cx, const tv_op *op)
{
    bool applies = op->basis && !op->invalid && tv_is_mma(op->instruction);
    const tv_placement *placement =
        applies ? tv_op_placement(cx, op, tv_model_placement(cx, op->instruction)) : NULL;
    if (!placement)
        return (tv_observation){0};
    tv_signature s = tv_op_signature(op);
    return (tv_observation){placement, .signature = tv_duplicate(cx, &s, sizeof s),
                            .lanes = tv_tabulate(cx, tv_op_lanes(cx, op)).at};
}

const char *tv_why_model_incomparable(tv_ctx *cx, const tv_trait *trait)
{
    if (!trait->op.basis || tv_instruction_error(cx, trait->op.instruction))
        return NULL;
    tv_signature s = tv_op_signature(&trait->op);
    return tv_why_mma_incomparable(cx, trait, &s);
}

const tv_observation *tv_best_mma_witness(const tv_check *check)
{
    for (tv_evidence e = TV_EVIDENCES - 1; e > TV_BY_ALGEBRA; e--)
        if (tv_mma_seen_by(check, e))
            return tv_mma_seen_by(check, e);
    return NULL;
}

const tv_layout *tv_lanes_seen(tv_ctx *cx, const tv_observation *seen)
{
    int32_t threads = seen->placement->threads;
    return seen->lanes ? tv_fit(cx, seen->lanes, (size_t)threads)
                       : tv_leaf64(cx, threads, threads > 1);
}

/* The member that would say what an operand is, if the trait lacks it or it is none of CuTe's. */
static const char *unknown_member(const tv_trait *trait, const tv_operand *o, tv_mma_operand i)
{
    if (i >= TV_OPERAND_E && tv_is_in_memory(o))
        return tv_frg_type_name(i);
    if (!tv_operand_layout(trait, i))
        return tv_member_name(tv_operand_member(trait, i));
    const tv_frg_type *fragment = i <= TV_OPERAND_C ? trait->mma.fragments[i] : NULL;
    if (o->space == TV_TENSOR_MEMORY && !tv_is_placed_in_tensor_memory(&trait->op, i))
        return tv_frg_type_name(i);
    bool needs_fragment = i <= TV_OPERAND_C && tv_is_in_memory(o);
    return (fragment ? !fragment->kind : needs_fragment && trait->op.basis != TV_BASIS_DECLARED)
               ? tv_frg_type_name(i)
               : NULL;
}

static void put_item(tv_text *list, const char *item)
{
    if (item && !strstr(tv_string(list), item))
        tv_printf(list, "%s%s", list->length ? ", " : "", item);
}

/* With `only_modelled`, the members of which no model says anything are left out. */
static const char *unchecked_members(tv_ctx *cx, const tv_trait *trait, bool only_modelled)
{
    tv_signature s = tv_op_signature(&trait->op);
    tv_text list = {.cx = cx};
    for (tv_mma_operand i = 0; i < s.operand_count; i++) {
        const tv_operand *o = &s.operands[i];
        tv_val_type type = trait->mma.types[i];
        bool is_unplaced =
            o->space == TV_TENSOR_MEMORY && !tv_is_placed_in_tensor_memory(&trait->op, i);
        if (only_modelled &&
            (!o->space || is_unplaced || (i >= TV_OPERAND_E && tv_is_in_memory(o))))
            continue;
        if (!o->space) {
            put_item(&list, i >= TV_OPERAND_E && tv_operand_layout(trait, i)
                                ? tv_member_name(tv_operand_member(trait, i))
                                : NULL);
            continue;
        }
        put_item(&list, unknown_member(trait, o, i));
        if (o->type && !type.element && (type.name || trait->op.basis != TV_BASIS_DECLARED))
            put_item(&list, tv_val_type_name(i));
    }
    return list.length ? tv_format(cx, "not compared with the instruction: %s", tv_string(&list))
                       : NULL;
}

const char *tv_why_mma_unproven(tv_ctx *cx, const tv_trait *trait)
{
    return trait->op.basis == TV_BASIS_BODY ? unchecked_members(cx, trait, true) : NULL;
}

const char *tv_mma_unchecked(tv_ctx *cx, const tv_result *result)
{
    const tv_trait *trait = result->of_trait.trait;
    if (result->outcome != TV_RESULT_PASS)
        return NULL;
    const char *why = trait->op.basis ? tv_why_model_incomparable(cx, trait) : trait->op.why;
    if (tv_best_evidence(result) == TV_BY_ALGEBRA)
        return tv_format(cx, "its fragments and types are unchecked: %s%s",
                         why ? why : "it has no model",
                         tv_needs_a_run(cx, result) ? "; --emulate or --gpu would decide it" : "");
    const char *members = trait->op.basis ? unchecked_members(cx, trait, false) : NULL;
    return members && result->unchecked ? tv_format(cx, "%s; %s", result->unchecked, members)
           : members                    ? members
                                        : result->unchecked;
}
