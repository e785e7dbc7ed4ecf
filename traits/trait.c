/* A trait as a value of the expression language. */
#include "traits/trait.h"

#include <stddef.h>

static const struct {
    const char *name;
    size_t offset;
} members[] = {
    {"ThrID", offsetof(tv_trait, thr_id)},  {"SrcLayout", offsetof(tv_trait, src)},
    {"DstLayout", offsetof(tv_trait, dst)}, {"RefLayout", offsetof(tv_trait, ref)},
    {"ValID", offsetof(tv_trait, val_id)},  {"ALayout", offsetof(tv_trait, a)},
    {"BLayout", offsetof(tv_trait, b)},     {"CLayout", offsetof(tv_trait, c)},
};

static const tv_layout *layout_of(const tv_trait *trait, size_t i)
{
    return ((const tv_member *)((const char *)trait + members[i].offset))->layout;
}

static void put(tv_text *out, const void *object)
{
    const tv_trait *trait = object;
    tv_printf(out, "%s<%s>", trait->kind == TV_MMA_TRAIT ? "MMA_Traits" : "Copy_Traits",
              trait->name ? trait->name : "");
    if (trait->shape_mnk)
        tv_printf(out, "\n  Shape_MNK: %s", tv_tuple_text(out->cx, trait->shape_mnk));
    for (size_t i = 0; i < TV_COUNT(members); i++)
        if (layout_of(trait, i))
            tv_printf(out, "\n  %-10s %s", tv_format(out->cx, "%s:", members[i].name),
                      tv_layout_text(out->cx, layout_of(trait, i)));
}

static const tv_value *member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_trait *trait = object;
    if (trait->shape_mnk && tv_equal(name, "Shape_MNK"))
        return tv_value_tuple(cx, trait->shape_mnk);
    for (size_t i = 0; i < TV_COUNT(members); i++)
        if (layout_of(trait, i) && tv_equal(name, members[i].name))
            return tv_value_layout(cx, layout_of(trait, i));
    return NULL;
}

/* The first name sticks: `Mine = SM75_U32x4_LDSM_N` is an alias. */
static const void *named(tv_ctx *cx, const void *object, const char *name, tv_span at)
{
    const tv_trait *trait = object;
    tv_trait *copy = trait->name ? NULL : tv_duplicate(cx, trait, sizeof *trait);
    if (!copy)
        return trait;
    copy->name = name;
    copy->at = at;
    return copy;
}

const tv_class tv_trait_class = {"a trait", put, member, named};
