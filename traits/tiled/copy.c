/* Tensors and copies as values. */
#include "traits/tiled/lower.h"

#include <inttypes.h>

static void put_tensor(tv_text *out, const void *object)
{
    const tv_tensor *tensor = object;
    tv_put(out, tensor->space == TV_GLOBAL ? "gmem(" : "smem(");
    tv_put_layout(out, tensor->layout);
    if (tensor->align != TV_DEFAULT_ALIGN)
        tv_printf(out, ", align=%" PRId64, tensor->align);
    if (tensor->extent)
        tv_printf(out, ", extent=%s", tv_tuple_text(out->cx, tensor->extent));
    tv_put(out, ")");
}

static const tv_value *tensor_member(tv_ctx *cx, const void *object, const char *name)
{
    const tv_tensor *tensor = object;
    if (tv_equal(name, "size"))
        return tv_value_int(cx, tv_size(cx, tensor->layout));
    return tv_equal(name, "layout") ? tv_value_layout(cx, tensor->layout) : NULL;
}

const tv_class tv_tensor_class = {"a tensor, gmem(...) or smem(...)", put_tensor, tensor_member};

const tv_recipe *tv_copy_recipe(tv_ctx *cx, const tv_copy *copy)
{
    if (!tv_given(cx, copy->tiled))
        return NULL;
    tv_text text = {.cx = cx};
    tv_printf(&text, "copy(%s", tv_tiled_copy_text(cx, copy->tiled));
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        if (!tv_tensor_at(copy, end)->layout)
            continue;
        tv_put(&text, end == TV_SOURCE ? ", src=" : ", dst=");
        put_tensor(&text, tv_tensor_at(copy, end));
    }
    if (copy->threads)
        tv_printf(&text, ", threads=%" PRId64, copy->threads);
    tv_put(&text, ")");
    const tv_copy *kept = tv_duplicate(cx, copy, sizeof *copy);
    return TV_MAKE(cx, tv_recipe, .lower = tv_lower_copy, .parameters = kept,
                   .text = tv_string(&text));
}

const tv_copy *tv_copy_of(const tv_recipe *recipe)
{
    return recipe && recipe->lower == tv_lower_copy ? recipe->parameters : NULL;
}
