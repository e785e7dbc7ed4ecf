/* A trait as a value of the expression language. */
#include "traits/trait.h"

#include <stddef.h>

static const struct {
    const char *name, *key;
    size_t offset;
} members[TV_MEMBERS] = {
    [TV_THR_ID] = {"ThrID", "thr_id", offsetof(tv_trait, thr_id)},
    [TV_SRC] = {"SrcLayout", "src", offsetof(tv_trait, copy.src)},
    [TV_DST] = {"DstLayout", "dst", offsetof(tv_trait, copy.dst)},
    [TV_REF] = {"RefLayout", "ref", offsetof(tv_trait, copy.ref)},
    [TV_VAL_ID] = {"ValID", "val_id", offsetof(tv_trait, copy.val_id)},
    [TV_A] = {"ALayout", "a", offsetof(tv_trait, mma.a)},
    [TV_B] = {"BLayout", "b", offsetof(tv_trait, mma.b)},
    [TV_C] = {"CLayout", "c", offsetof(tv_trait, mma.c)},
    [TV_E] = {"ELayout", "e", offsetof(tv_trait, mma.e)},
    [TV_SFA] = {"SFALayout", "sfa", offsetof(tv_trait, mma.sfa)},
    [TV_SFB] = {"SFBLayout", "sfb", offsetof(tv_trait, mma.sfb)},
};

static const struct {
    const char *val_type, *key, *registers, *frg_type;
} operands[TV_MAX_OPERANDS] = {
    [TV_OPERAND_A] = {"ValTypeA", "a_type", "ARegisters", "FrgTypeA"},
    [TV_OPERAND_B] = {"ValTypeB", "b_type", "BRegisters", "FrgTypeB"},
    [TV_OPERAND_C] = {"ValTypeC", "c_type", "CRegisters", "FrgTypeC"},
    [TV_OPERAND_D] = {"ValTypeD", "d_type", "DRegisters", "FrgTypeC"},
    [TV_OPERAND_E] = {"ValTypeE", "e_type", "ERegisters", "FrgTypeE"},
    [TV_OPERAND_SFA] = {"ValTypeSF", "sf_type", "SFARegisters", "FrgTypeSFA"},
    [TV_OPERAND_SFB] = {"ValTypeSF", "sf_type", "SFBRegisters", "FrgTypeSFB"},
};

const char *tv_val_type_name(tv_mma_operand operand)
{
    return operands[operand].val_type;
}

const char *tv_val_type_key(tv_mma_operand operand)
{
    return operands[operand].key;
}

const char *tv_registers_name(tv_mma_operand operand)
{
    return operands[operand].registers;
}

const char *tv_frg_type_name(tv_mma_operand operand)
{
    return operands[operand].frg_type;
}

bool tv_passing_equal(const tv_op *op, const tv_mma_passing *a, const tv_mma_passing *b)
{
    if (!a || !b)
        return a == b;
    bool equal = a->swaps == b->swaps && a->in_place == b->in_place;
    for (size_t i = 0; equal && i < TV_MAX_OPERANDS; i++)
        equal = a->order[i] && b->order[i]
                    ? memcmp(a->order[i], b->order[i], (size_t)op->registers[i].count) == 0
                    : a->order[i] == b->order[i];
    return equal;
}

const char *tv_member_name(tv_member_id id)
{
    return members[id].name;
}

const char *tv_member_key(tv_member_id id)
{
    return members[id].key;
}

tv_member tv_get_member(const tv_trait *trait, tv_member_id id)
{
    if (!tv_has_member(trait->kind, id))
        return (tv_member){0};
    return *(const tv_member *)((const char *)trait + members[id].offset);
}

void tv_set_member(tv_trait *trait, tv_member_id id, tv_member member)
{
    if (tv_has_member(trait->kind, id))
        *(tv_member *)((char *)trait + members[id].offset) = member;
}

const tv_layout *tv_get_layout(const tv_trait *trait, tv_member_id id)
{
    return tv_get_member(trait, id).layout;
}

void tv_set_layout(tv_trait *trait, tv_member_id id, const tv_layout *layout)
{
    tv_set_member(trait, id, (tv_member){layout, tv_get_member(trait, id).at});
}

const tv_tuple *tv_block_shape(tv_ctx *cx, tv_instruction instruction, int bits)
{
    tv_signature s = tv_signature_of(instruction);
    int64_t rows = s.matrices.rows, columns = s.matrices.row_bits / bits;
    return tv_tuple_of_words(
        cx, s.transposes ? (int64_t[]){columns, rows} : (int64_t[]){rows, columns}, 2);
}

static void put(tv_text *out, const void *object)
{
    const tv_trait *trait = object;
    if (trait->prints_as_op) {
        tv_put(out, trait->name);
        return;
    }
    tv_printf(out, "%s<%s>", trait->kind == TV_MMA_TRAIT ? "MMA_Traits" : "Copy_Traits",
              trait->name ? trait->name : "");
    if (tv_shape_mnk(trait))
        tv_printf(out, "\n  Shape_MNK: %s", tv_tuple_text(out->cx, tv_shape_mnk(trait)));
    for (tv_member_id i = 0; i < TV_MEMBERS; i++)
        if (tv_get_layout(trait, i))
            tv_printf(out, "\n  %-10s %s", tv_format(out->cx, "%s:", members[i].name),
                      tv_layout_text(out->cx, tv_get_layout(trait, i)));
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_trait *trait = object;
    if (tv_shape_mnk(trait) && tv_equal(name, "Shape_MNK"))
        return tv_value_tuple(cx, tv_shape_mnk(trait));
    if (tv_block_members_of(&trait->op).shape && tv_equal(name, "BlockShape"))
        return tv_value_tuple(cx, tv_block_members_of(&trait->op).shape);
    for (tv_member_id i = 0; i < TV_MEMBERS; i++)
        if (tv_get_layout(trait, i) && tv_equal(name, members[i].name))
            return tv_value_layout(cx, tv_get_layout(trait, i));
    return NULL;
}

/* A trait keeps its first name, so `Mine = SM75_U32x4_LDSM_N` is an alias. The exception is an
 * instance of a template, in a family that is `named_by_alias`. */
static const void *named(tv_ctx *cx, const void *object, const char *name, tv_span at)
{
    const tv_trait *trait = object;
    const tv_family *family = trait->op.instruction.family;
    bool renamed = family && family->named_by_alias && trait->name && strchr(trait->name, '<');
    tv_trait *copy = trait->name && !renamed ? NULL : tv_duplicate(cx, trait, sizeof *trait);
    if (!copy)
        return trait;
    copy->name = name;
    copy->at = renamed ? trait->at : at;
    return copy;
}

static const char *name_of(const void *object)
{
    return ((const tv_trait *)object)->name;
}

const tv_class tv_trait_class = {"a trait", put, member, named, name_of};
