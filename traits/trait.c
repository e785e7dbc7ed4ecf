/* A trait as a value of the expression language. */
#include "traits/trait.h"

#include <stddef.h>

static const struct {
    const char *name, *key;
    size_t offset;
} members[TV_MEMBERS] = {
    [TV_THR_ID] = {"ThrID", "thr_id", offsetof(tv_trait, thr_id)},
    [TV_SRC] = {"SrcLayout", "src", offsetof(tv_trait, src)},
    [TV_DST] = {"DstLayout", "dst", offsetof(tv_trait, dst)},
    [TV_REF] = {"RefLayout", "ref", offsetof(tv_trait, ref)},
    [TV_VAL_ID] = {"ValID", "val_id", offsetof(tv_trait, val_id)},
    [TV_A] = {"ALayout", "a", offsetof(tv_trait, a)},
    [TV_B] = {"BLayout", "b", offsetof(tv_trait, b)},
    [TV_C] = {"CLayout", "c", offsetof(tv_trait, c)},
};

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
    return *(const tv_member *)((const char *)trait + members[id].offset);
}

void tv_set_member(tv_trait *trait, tv_member_id id, tv_member member)
{
    *(tv_member *)((char *)trait + members[id].offset) = member;
}

void tv_set_layout(tv_trait *trait, tv_member_id id, const tv_layout *layout)
{
    tv_set_member(trait, id, (tv_member){layout, tv_get_member(trait, id).at});
}

static const tv_layout *layout_of(const tv_trait *trait, tv_member_id id)
{
    return tv_get_member(trait, id).layout;
}

static void put(tv_text *out, const void *object)
{
    const tv_trait *trait = object;
    tv_printf(out, "%s<%s>", trait->kind == TV_MMA_TRAIT ? "MMA_Traits" : "Copy_Traits",
              trait->name ? trait->name : "");
    if (trait->shape_mnk)
        tv_printf(out, "\n  Shape_MNK: %s", tv_tuple_text(out->cx, trait->shape_mnk));
    for (tv_member_id i = 0; i < TV_MEMBERS; i++)
        if (layout_of(trait, i))
            tv_printf(out, "\n  %-10s %s", tv_format(out->cx, "%s:", members[i].name),
                      tv_layout_text(out->cx, layout_of(trait, i)));
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_trait *trait = object;
    if (trait->shape_mnk && tv_equal(name, "Shape_MNK"))
        return tv_value_tuple(cx, trait->shape_mnk);
    if (trait->op.xe.block_shape && tv_equal(name, "BlockShape"))
        return tv_value_tuple(cx, trait->op.xe.block_shape);
    for (tv_member_id i = 0; i < TV_MEMBERS; i++)
        if (layout_of(trait, i) && tv_equal(name, members[i].name))
            return tv_value_layout(cx, layout_of(trait, i));
    return NULL;
}

/* The first name sticks: `Mine = SM75_U32x4_LDSM_N` is an alias. But an Xe op that a template
 * builds is known by its own. */
static const void *named(tv_ctx *cx, const void *object, const char *name, tv_span at)
{
    const tv_trait *trait = object;
    bool generic =
        trait->op.instruction.kind == TV_XE_BLOCK && trait->name && strchr(trait->name, '<');
    tv_trait *copy = trait->name && !generic ? NULL : tv_duplicate(cx, trait, sizeof *trait);
    if (!copy)
        return trait;
    copy->name = name;
    copy->at = generic ? trait->at : at;
    return copy;
}

static const char *name_of(const void *object)
{
    return ((const tv_trait *)object)->name;
}

const tv_class tv_trait_class = {"a trait", put, member, named, name_of};
