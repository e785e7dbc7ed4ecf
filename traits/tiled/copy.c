/* copy(...) as a value. */
#include "traits/tiled/calls.h"
#include "traits/tiled/partition.h"

#include <inttypes.h>

const tv_plan_spec *tv_copy_spec(tv_ctx *cx, const tv_copy *copy)
{
    if (!tv_check_argument(cx, copy->tiled))
        return NULL;
    tv_text text = {.cx = cx};
    tv_printf(&text, "copy(%s", tv_tiled_copy_text(cx, copy->tiled));
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        if (!copy->tensors[end].layout)
            continue;
        tv_printf(&text, ", %s=", tv_end_name(end));
        tv_put_tensor(&text, &copy->tensors[end]);
    }
    if (copy->threads)
        tv_printf(&text, ", threads=%" PRId64, copy->threads);
    tv_put(&text, ")");
    const tv_copy *kept = tv_duplicate(cx, copy, sizeof *copy);
    return TV_MAKE(cx, tv_plan_spec, .lower = tv_lower_copy, .parameters = kept,
                   .text = tv_string(&text));
}

const tv_copy *tv_copy_of(const tv_plan_spec *spec)
{
    return spec && spec->lower == tv_lower_copy ? spec->parameters : NULL;
}

/* A layout that waits for a shared-memory pointer is a tensor there. */
static const tv_tensor *tensor_in_memory(tv_ctx *cx, const tv_value *value)
{
    if (value->kind == TV_VALUE_LAYOUT && value->layout->outer &&
        value->layout->outer->pointer_bits)
        return tv_tensor_in(cx, TV_SHARED, value->layout);
    const tv_tensor *t = tv_tensor_if(value);
    if (t && (t->space == TV_GLOBAL || t->space == TV_SHARED))
        return t;
    return tv_type_error(cx, value, "a tensor, gmem(...) or smem(...)");
}

/* A pointer's swizzle acts on bytes, and the atom may be all that gives the width of an element. */
static tv_tensor arg_tensor(tv_ctx *cx, const tv_call *call, size_t i, const tv_tiled_copy *tiled)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (!value || !tiled)
        return (tv_tensor){0};
    const tv_tensor *given = tensor_in_memory(cx, value);
    tv_tensor t = given ? *given : (tv_tensor){0};
    if (t.element.bits && t.element.bits != tiled->atom->bits)
        tv_fail(cx, "this tensor has %" PRId64 "-bit elements, but the atom has %d-bit ones",
                t.element.bits, tiled->atom->bits);
    t.element.bits = tiled->atom->bits;
    const tv_layout *addresses = tv_tensor_addresses(cx, &t);
    tv_locate(cx, call->spans[i], cx->warning_count);
    return (tv_tensor){addresses, t.space, t.align, t.extent};
}

const tv_value *tv_call_copy(tv_ctx *cx, const tv_call *call)
{
    tv_copy c = {.tiled = tv_arg_tiled_copy(cx, call, 0)};
    c.src = arg_tensor(cx, call, 1, c.tiled);
    c.dst = arg_tensor(cx, call, 2, c.tiled);
    if (tv_has_arg(call, 3) && call->values[3]->kind == TV_VALUE_TUPLE &&
        tv_tuple_holds(call->values[3]->tuple, TV_UNKNOWN_INT))
        tv_fail_at(cx, call->spans[3], "the number of threads cannot be unknown");
    c.threads = tv_arg_int64(cx, call, 3, 1, TV_MAX_PLAN_SLOTS, 0);
    tv_plan_spec *spec =
        tv_failed(cx) ? NULL : tv_duplicate(cx, tv_copy_spec(cx, &c), sizeof *spec);
    if (spec)
        spec->at = call->at;
    return tv_value_object(cx, &tv_plan_spec_class, spec);
}
