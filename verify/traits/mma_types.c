/* An MMA trait's shape and types against its op's, and its values against the op's registers. */
#include "verify/traits/mma.h"

#include <inttypes.h>

enum { FIRST_ARCH_WITH_KINDS = 100 };

/* --- wrong-type --- */

bool tv_has_shape_of(tv_ctx *cx, const tv_trait *trait, const tv_signature *s)
{
    bool same = tv_tuple_rank(trait->mma.shape_mnk) == TV_AXES;
    for (tv_mma_axis axis = 0; same && axis < TV_AXES; axis++)
        same = tv_int_is(tv_product(cx, tv_tuple_at(cx, trait->mma.shape_mnk, axis)),
                         tv_axis_size(s, axis));
    return same;
}

/* One of Blackwell's kinds takes several narrow formats in one container, so CuTe passes those as
 * plain bits. */
static bool is_container(tv_val_type type, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    return s->arch >= FIRST_ARCH_WITH_KINDS && i <= TV_OPERAND_B && tv_element_is_float(o->type) &&
           o->element_bits <= 8 && (type.element == TV_U8 || type.element == TV_U4);
}

/* A float is a tf32 once its low bits are ignored. A sum of unsigned products has the same bits in
 * either integer type. So does any product that is no wider than its factors. */
static bool reads_alike(tv_element_type type, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = s->operands;
    tv_element_type own = o[i].type;
    bool is_unsigned = !tv_element_info_of(o[TV_OPERAND_A].type)->is_signed &&
                       !tv_element_info_of(o[TV_OPERAND_B].type)->is_signed;
    bool wraps = o[TV_OPERAND_A].element_bits >= o[TV_OPERAND_D].element_bits;
    bool differs_in_sign = !tv_element_is_float(type) && !tv_element_is_float(own) &&
                           tv_element_bits(type) == tv_element_bits(own);
    return type == own || (type == TV_F32 && own == TV_TF32) ||
           (differs_in_sign && (wraps || (is_unsigned && i >= TV_OPERAND_C)));
}

bool tv_suits_operand(tv_val_type type, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    if (!o->space || !type.sparsity)
        return true;
    int span = i >= TV_OPERAND_SFA ? 1 : tv_span_of(s, i);
    bool fills =
        !type.bits || (int64_t)type.bits * span == (int64_t)o->element_bits * type.sparsity;
    if (!o->type || is_container(type, s, i))
        return fills && (type.sparsity > 1) == (span > 1);
    if (type.sparsity != span)
        return false;
    if (!type.element)
        return fills || type.bits == tv_element_bits(o->type);
    bool is_complex = o->space == TV_REGISTERS && o->element_bits > 8 &&
                      o->element_bits > tv_element_bits(o->type);
    return reads_alike(type.element, s, i) && !is_complex;
}

static const char *elements_text(tv_ctx *cx, const tv_signature *s, tv_mma_operand i)
{
    const tv_operand *o = &s->operands[i];
    if (i == TV_OPERAND_E)
        return tv_format(cx, "%d bits of metadata for %d elements", o->element_bits,
                         tv_span_of(s, i));
    bool is_wider = o->space == TV_REGISTERS && o->element_bits != tv_element_bits(o->type);
    return tv_format(cx, "%s%s%s as %s", i == TV_OPERAND_A && tv_span_of(s, i) > 1 ? "sparse " : "",
                     tv_element_name(o->type),
                     is_wider ? tv_format(cx, " in %d bits", o->element_bits) : "",
                     tv_operand_name(i));
}

static void add_difference(tv_ctx *cx, tv_finding *finding, const char *member, const char *actual,
                           const char *claimed)
{
    tv_add_text(cx, &finding->witness, "member", member);
    tv_add_text(cx, &finding->witness, "actual", actual);
    tv_add_text(cx, &finding->witness, "claimed", claimed);
}

/* The results of a run do not show whether an accumulator has a sign. */
static void check_type(tv_check *check, const tv_signature *s, tv_mma_operand i, tv_val_type type,
                       const char *member, bool was_run)
{
    tv_ctx *cx = check->cx;
    tv_element_type own = s->operands[i].type;
    if (tv_suits_operand(type, s, i) || (was_run && (own == TV_S32 || own == TV_U32) &&
                                         (type.element == TV_S32 || type.element == TV_U32)))
        return;
    const char *claimed = tv_val_type_text(cx, type);
    tv_finding *finding =
        tv_refute(check, type.at, "%s %s %s, but %s is %s", tv_op_text(cx, check->trait),
                  i == TV_OPERAND_D ? "gives" : "takes", elements_text(cx, s, i), member, claimed);
    add_difference(cx, finding, member, tv_val_type_text(cx, tv_type_of_operand(s, i)), claimed);
}

static void check_against(tv_check *check, const tv_signature *s, bool was_run)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    if (!tv_has_shape_of(cx, trait, s)) {
        const char *actual = tv_tuple_text(cx, tv_shape_of_signature(cx, s));
        const char *claimed = tv_tuple_text(cx, trait->mma.shape_mnk);
        add_difference(cx,
                       tv_refute(check, trait->mma.shape_at,
                                 "%s has the shape %s, but Shape_MNK is %s", tv_op_text(cx, trait),
                                 actual, claimed),
                       "Shape_MNK", actual, claimed);
    }
    const tv_val_type *types = trait->mma.types;
    bool one_scale = types[TV_OPERAND_SFA].element == types[TV_OPERAND_SFB].element;
    for (tv_mma_operand i = 0; i <= (one_scale ? TV_OPERAND_SFA : TV_OPERAND_SFB); i++)
        check_type(check, s, i, types[i], tv_val_type_name(i), was_run);

    /* A FrgType that is an element type is what the registers hold. register-size has its width. */
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++) {
        const tv_frg_type *f = trait->mma.fragments[i];
        if (f && f->kind == TV_FRAGMENT_REGISTERS && s->operands[i].space == TV_REGISTERS &&
            f->type.element != types[i].element && f->type.bits == types[i].bits)
            check_type(check, s, i, f->type, tv_frg_type_name(i), was_run);
    }
    int block = tv_span_of(s, TV_OPERAND_SFA);
    int64_t claimed = trait->mma.sf_vec_size;
    if (s->operands[TV_OPERAND_SFA].space && claimed && claimed != block)
        add_difference(cx,
                       tv_refute(check, trait->mma.types[TV_OPERAND_SFA].at,
                                 "%s scales blocks of %d elements, but SFVecSize is %" PRId64,
                                 tv_op_text(cx, trait), block, claimed),
                       "SFVecSize", tv_format(cx, "%d", block), tv_format(cx, "%" PRId64, claimed));
}

void tv_check_mma_types(tv_check *check)
{
    for (tv_evidence e = TV_EVIDENCES - 1; e > TV_BY_ALGEBRA; e--) {
        const tv_observation *seen = tv_mma_seen_by(check, e);
        if (!seen)
            continue;
        check_against(check, seen->signature, e != TV_BY_MODEL);
        if (tv_has_fired(check->result, TV_RULE_WRONG_TYPE)) {
            check->result->evidence[e] = true;
            return;
        }
    }
}

/* --- register-size --- */

/* The type in which CuTe keeps an operand's values. It has no bits if that is not in registers, or
 * is not known. A scale factor is kept once for its block. */
static tv_val_type type_in_registers(const tv_trait *trait, tv_mma_operand i)
{
    const tv_mma_members *mma = &trait->mma;
    const tv_frg_type *fragment =
        i <= TV_OPERAND_D ? mma->fragments[i == TV_OPERAND_D ? TV_OPERAND_C : i] : NULL;
    if (fragment && fragment->kind != TV_FRAGMENT_REGISTERS)
        return (tv_val_type){0};
    tv_val_type type = fragment && i != TV_OPERAND_D ? fragment->type : mma->types[i];
    if (i < TV_OPERAND_SFA)
        return type;
    type.sparsity = (int16_t)mma->sf_vec_size;
    return mma->sf_vec_size > 0 && mma->sf_vec_size <= INT16_MAX ? type : (tv_val_type){0};
}

/* Without a witness, an operand that all threads name alike may be behind a descriptor. */
static bool may_be_in_memory(tv_check *check, const tv_observation *seen, tv_mma_operand i)
{
    const tv_layout *layout = tv_operand_layout(check->trait, i);
    if (seen)
        return tv_is_in_memory(&seen->signature->operands[i]);
    return i <= TV_OPERAND_B && tv_mode_is_uniform(check->cx, layout, 0) &&
           !tv_int_is(tv_thread_count(check->cx, layout), 1);
}

static void check_registers(tv_check *check, const tv_observation *seen, tv_mma_operand i)
{
    tv_ctx *cx = check->cx;
    const tv_trait *trait = check->trait;
    tv_trait_side side = tv_side_of(trait, tv_operand_member(trait, i));
    tv_registers registers = trait->op.registers[i];
    tv_val_type type = type_in_registers(trait, i);
    if (tv_rank(side.layout) != 2 || !type.bits || may_be_in_memory(check, seen, i))
        return;
    int32_t taken = seen ? seen->placement->operands[i].bits : 0;
    tv_int held = registers.known ? tv_register_bits(cx, registers) : tv_int_of(taken);
    tv_int values = tv_value_count(cx, side.layout);
    tv_int named =
        tv_int_ceil_div(cx, tv_int_mul(cx, values, tv_int_of(type.bits)), tv_int_of(type.sparsity));
    if (tv_int_is(held, 0) || tv_int_eq(held, named))
        return;
    const char *holder = registers.known ? tv_format(cx, "%s holds", tv_registers_name(i))
                                         : tv_format(cx, "%s has", tv_op_text(cx, trait));
    tv_finding *finding =
        tv_refute_layout(check, side, "%s gives each thread %s bits of %s, but %s %s", side.name,
                         tv_int_text(cx, named), tv_operand_name(i), holder, tv_int_text(cx, held));
    tv_add_int(cx, &finding->witness, "layout_bits", named);
    tv_add_int(cx, &finding->witness, "register_bits", held);
    tv_note(cx, finding, "it has %s values of %s%s", tv_int_text(cx, values),
            tv_val_type_text(cx, i < TV_OPERAND_SFA ? type : trait->mma.types[i]),
            registers.type ? tv_format(cx, ", and %s is %s[%" PRId64 "]", tv_registers_name(i),
                                       registers.type, registers.count)
                           : "");
}

/* C and D share a layout, so one finding will do for both. */
void tv_check_mma_registers(tv_check *check)
{
    const tv_observation *seen = tv_best_mma_witness(check);
    size_t before_c = 0;
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++) {
        if (i == TV_OPERAND_C)
            before_c = check->result->findings.count;
        if (i != TV_OPERAND_D || check->result->findings.count == before_c)
            check_registers(check, seen, i);
    }
}
