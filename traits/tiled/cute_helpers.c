#include "traits/tiled/cute_helpers.h"

#include "algebra/evaluate.h"

const char *tv_take_compile_error(tv_ctx *cx, const char *doing)
{
    if (cx->status != TV_INVALID && cx->status != TV_UNSOUND)
        return NULL;
    const char *error = tv_take_error(cx).message;
    return tv_format(cx, "%s: %s", doing, error);
}

bool tv_compiles(tv_ctx *cx, const tv_tiled_copy *copy)
{
    if (tv_check_argument(cx, copy) && copy->compile_error)
        tv_fail(cx, "%s", copy->compile_error);
    return copy && !tv_failed(cx);
}

const tv_tuple *tv_tiler_shape(tv_ctx *cx, const tv_tuple *tiler)
{
    if (!tiler || tiler->kind != TV_TUPLE_LIST)
        return tiler && tiler->kind == TV_TUPLE_LAYOUT ? tv_shape(cx, tiler->layout) : tiler;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, tiler->count);
    for (size_t i = 0; items && i < tiler->count; i++)
        items[i] = tv_tiler_shape(cx, tiler->items[i]);
    return tv_tuple_list(cx, items, tiler->count);
}

const tv_tuple *tv_underscores(tv_ctx *cx, const tv_tuple *first, size_t count)
{
    count += first != NULL;
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = first && !i ? first : tv_tuple_underscore(cx);
    return items && count == 1 ? items[0] : tv_tuple_list(cx, items, count);
}

const tv_layout *tv_slice_with_offset(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    const tv_layout *plain = tv_with_outer(cx, a, NULL), *open = tv_slice(cx, coordinate, plain);
    const tv_tuple *fixed = tv_crd2idx(cx, coordinate, plain);
    if (!a || !fixed)
        return NULL;
    tv_outer outer = a->outer ? *a->outer : (tv_outer){0};
    outer.offset = tv_int_add(cx, outer.offset, fixed->value);
    if (!a->outer && !outer.offset.word)
        return open;
    return tv_with_outer(cx, open, tv_duplicate(cx, &outer, sizeof outer));
}

/* "Op<S,D>" with "S=float;D=int" is "Op<float,int>". */
static const char *instance_name(tv_ctx *cx, const tv_trait *trait)
{
    tv_text out = {.cx = cx};
    const char *bindings = tv_format(cx, ";%s", trait->instance);
    for (const char *p = trait->name; *p;) {
        size_t length = strchr("<>,", *p) ? 1 : strcspn(p, "<>,");
        const char *bound = strstr(bindings, tv_format(cx, ";%.*s=", (int)length, p));
        const char *part = bound && !tv_failed(cx) ? bound + length + 2 : NULL;
        tv_put_bytes(&out, part ? part : p, part ? strcspn(part, ";") : length);
        p += length;
    }
    return tv_string(&out);
}

const char *tv_trait_text(tv_ctx *cx, const tv_trait *trait)
{
    if (trait->name)
        return trait->instance ? instance_name(cx, trait) : trait->name;
    tv_text out = {.cx = cx};
    if (trait->kind == TV_MMA_TRAIT)
        tv_printf(&out, "mma_trait(%s, ", tv_tuple_text(cx, trait->mma.shape_mnk));
    else
        tv_put(&out, "copy_trait(");
    for (int i = 0; i < TV_SIDES; i++)
        tv_printf(
            &out, "%s, ",
            tv_layout_text(cx, tv_get_member(trait, tv_first_side(trait) + (unsigned)i).layout));
    tv_put_layout(&out, trait->thr_id.layout);
    if (trait->op.instruction.family)
        tv_printf(&out, ", instruction=\"%s\"", tv_instruction_text(cx, trait->op.instruction));
    tv_put(&out, ")");
    return tv_string(&out);
}
