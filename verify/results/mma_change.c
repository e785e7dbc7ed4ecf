#include "verify/results/mma_change.h"

#include "verify/traits/mma.h"

/* Two spellings of one element type are the same. */
static const char *type_text(tv_ctx *cx, tv_val_type type)
{
    if (type.element)
        type = tv_val_type_for(type.element, type.sparsity);
    return type.sparsity ? tv_val_type_text(cx, type) : NULL;
}

static const char *fragment_text(tv_ctx *cx, const tv_frg_type *type)
{
    if (!type)
        return "its ValType";
    if (type->kind == TV_FRAGMENT_DESCRIPTOR)
        return type->mn_major ? "an MN-major descriptor" : "a K-major descriptor";
    if (type->kind != TV_FRAGMENT_TENSOR_MEMORY)
        return type_text(cx, type->type);
    return tv_format(cx, "%d-bit places in the tensor memory of %d CTA%s%s%s", type->storage_bits,
                     type->ctas, tv_plural(type->ctas),
                     type->weight_stationary ? ", weight stationary" : "",
                     type->duplicated        ? ", duplicated"
                     : type->non_interleaved ? ", not interleaved"
                                             : "");
}

static const char *passing_text(tv_ctx *cx, const tv_op *op)
{
    if (!op->passing)
        return op->basis ? "in order" : NULL;
    tv_text out = {.cx = cx};
    tv_put(&out, op->passing->swaps ? ", A and B swapped" : "");
    tv_put(&out, op->passing->in_place ? ", D for C" : "");
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++)
        if (op->passing->order[i])
            tv_printf(&out, ", %s as %s", tv_operand_name(i), tv_passing_order_text(cx, op, i));
    return tv_string(&out) + (out.length ? strlen(", ") : 0);
}

tv_facts tv_mma_facts(tv_ctx *cx, const tv_trait *trait)
{
    const tv_mma_members *mma = &trait->mma;
    tv_facts facts = {0};
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFA; i++)
        tv_add_text(cx, &facts, tv_val_type_name(i), type_text(cx, mma->types[i]));
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++)
        tv_add_text(cx, &facts, tv_frg_type_name(i), fragment_text(cx, mma->fragments[i]));
    tv_add_text(cx, &facts, "SFVecSize",
                mma->sf_vec_size ? tv_int_text(cx, tv_int_of(mma->sf_vec_size)) : NULL);
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++) {
        tv_registers registers = trait->op.registers[i];
        tv_add_text(cx, &facts, tv_format(cx, "bits of %s", tv_registers_name(i)),
                    registers.known ? tv_int_text(cx, tv_register_bits(cx, registers)) : NULL);
    }
    tv_add_text(cx, &facts, "the registers that fma() passes", passing_text(cx, &trait->op));
    return facts;
}

void tv_put_mma_facts(tv_text *out, const tv_trait *trait)
{
    tv_facts facts = tv_mma_facts(out->cx, trait);
    for (size_t i = 0; i < facts.count; i++)
        if (facts.at[i].text)
            tv_printf(out, ";%s=%s", facts.at[i].name, facts.at[i].text);
    for (tv_member_id id = TV_E; id < TV_MEMBERS; id++)
        if (tv_get_layout(trait, id))
            tv_printf(out, ";%s=%s", tv_member_key(id),
                      tv_layout_text(out->cx, tv_get_layout(trait, id)));
}

/* Only the op says which operands are in memory and what its metadata means. So the two give one
 * product if both give the op's. */
bool tv_give_one_product(tv_ctx *cx, const tv_trait *a, const tv_trait *b)
{
    if (tv_failed(cx))
        return false;
    tv_mark mark = tv_ctx_mark(cx);
    tv_observation seen[TV_EVIDENCES] = {[TV_BY_MODEL] = tv_observe_mma_model(cx, &b->op)};
    bool same = seen[TV_BY_MODEL].placement != NULL;
    const tv_trait *versions[] = {a, b};
    for (size_t i = 0; same && i < TV_COUNT(versions); i++) {
        tv_result result = {.kind = TV_KIND_MMA, .of_trait.trait = versions[i]};
        tv_run_rules(
            &(tv_check){cx, &result, .trait = versions[i], .seen = seen, .is_candidate = true});
        same = result.outcome == TV_RESULT_PASS;
    }
    tv_ctx_rewind(cx, mark);
    tv_take_error(cx); /* a change that is not proved to be a renumbering stays a change */
    return same;
}
