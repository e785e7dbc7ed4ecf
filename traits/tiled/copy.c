/* Tensors and copies as values. */
#include "traits/tiled/calls.h"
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

static bool is_extent(const tv_tuple *t)
{
    return t->kind == TV_TUPLE_UNDERSCORE ||
           (t->kind == TV_TUPLE_INT && t->spelling != TV_UNKNOWN && tv_int_fits(t->value) &&
            t->value.word >= 0);
}

static bool has_unknown_size(const tv_layout *a)
{
    for (size_t i = 0; a->depth && i < a->count; i++)
        if (has_unknown_size(a->modes[i]))
            return true;
    return !a->depth && a->shape_spelling == TV_UNKNOWN;
}

static const tv_value *tensor_in(tv_ctx *cx, const tv_call *call, tv_space space)
{
    tv_tensor t = {.layout = tv_arg_layout(cx, call, 0), .space = space};
    t.align = tv_arg_int64(cx, call, 1, 1, 1 << 30, TV_DEFAULT_ALIGN);
    t.extent = tv_arg_tuple(cx, call, 2);
    if (tv_failed(cx))
        return NULL;
    if (has_unknown_size(t.layout))
        return tv_fail_at(cx, call->spans[0],
                          "a size cannot be unknown: give the shape of one block's "
                          "tile, and its real part as `extent`");
    if (space == TV_SHARED && tv_layout_has_spelling(t.layout, TV_UNKNOWN))
        return tv_fail_at(cx, call->spans[0], "only in global memory may a stride be unknown");
    if (t.align & (t.align - 1))
        return tv_fail_at(cx, call->spans[1], "'align' counts bytes, and must be a power of two");
    bool valid = tv_tuple_rank(t.extent) <= tv_rank(t.layout);
    for (size_t i = 0; i < tv_tuple_rank(t.extent); i++)
        valid &= is_extent(t.extent->kind == TV_TUPLE_LIST ? t.extent->items[i] : t.extent);
    if (!valid)
        return tv_fail_at(cx, call->spans[2],
                          "'extent' gives a count, or _, for each of the tensor's %zu modes",
                          tv_rank(t.layout));
    return tv_value_object(cx, &tv_tensor_class, tv_duplicate(cx, &t, sizeof t));
}

const tv_value *tv_call_gmem(tv_ctx *cx, const tv_call *call)
{
    return tensor_in(cx, call, TV_GLOBAL);
}

const tv_value *tv_call_smem(tv_ctx *cx, const tv_call *call)
{
    return tensor_in(cx, call, TV_SHARED);
}

/* Only the space of a pointer matters, so its arguments are not looked at. */
const tv_value *tv_call_pointer(tv_ctx *cx, const tv_call *call)
{
    return tv_value_type(cx, (tv_type){.name = call->function->data});
}

const tv_value *tv_call_make_tensor(tv_ctx *cx, const tv_call *call)
{
    static const char *const pointers[] = {"gmem_ptr", "smem_ptr", NULL};
    tv_space space = tv_arg_word(cx, call, 0, pointers, 0) ? TV_SHARED : TV_GLOBAL;
    tv_call rest = {tv_find_function(&tv_algebra_scope, "make_layout"),
                    call->scope,
                    call->at,
                    call->values + 1,
                    call->spans + 1,
                    2};
    bool is_shape = call->values[1]->kind == TV_VALUE_TUPLE || tv_has_arg(call, 2);
    const tv_value *layout = is_shape ? rest.function->call(cx, &rest) : call->values[1];
    return tensor_in(cx, &(tv_call){call->function, call->scope, call->at, &layout, rest.spans, 1},
                     space);
}

static tv_tensor arg_tensor(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tensor *given = tv_arg_object(cx, call, i, &tv_tensor_class);
    return given ? *given : (tv_tensor){0};
}

const tv_value *tv_call_copy(tv_ctx *cx, const tv_call *call)
{
    tv_copy c = {.tiled = tv_arg_tiled_copy(cx, call, 0)};
    c.src = arg_tensor(cx, call, 1);
    c.dst = arg_tensor(cx, call, 2);
    c.threads = tv_arg_int64(cx, call, 3, 1, TV_MAX_PLAN_SLOTS, 0);
    tv_recipe *recipe =
        tv_failed(cx) ? NULL : tv_duplicate(cx, tv_copy_recipe(cx, &c), sizeof *recipe);
    if (recipe)
        recipe->at = call->at;
    return tv_value_object(cx, &tv_recipe_class, recipe);
}
