/* A copy as text, and the tiled copy of a copy that has none. */
#include "traits/tiled/copy.h"

#include <inttypes.h>

const tv_tiled_copy *tv_one_thread_copy(tv_ctx *cx, const tv_copy_atom *atom)
{
    if (!tv_check_argument(cx, atom))
        return NULL;
    tv_int values = atom->compile_error ? tv_int_of(1) : tv_mode_size(cx, atom->ref, 1);
    const tv_layout *layout_tv =
        TV_LAYOUT(cx, tv_leaf64(cx, 1, 0), tv_leaf(cx, values, tv_int_of(1)));
    const tv_tuple *tiler = TV_TUPLE(cx, tv_tuple_of(cx, values));
    return tv_make_tiled_copy(cx, atom, (tv_tiling){.layout_tv = layout_tv, .tiler = tiler});
}

/* The offset is part of the layout's type only inside a ComposedLayout. */
static bool has_dynamic_offset(const tv_layout *a)
{
    const tv_outer *outer = a->outer;
    return outer && outer->swizzle.bits && !outer->pointer_bits &&
           (outer->runtime_bits || !tv_int_is_static(outer->offset));
}

static bool is_static(const tv_layout *a)
{
    return !a || !(a->kinds & TV_DYNAMIC_INT || has_dynamic_offset(a));
}

int tv_assumed_alignment(const tv_copy *copy)
{
    return is_static(copy->src.layout) && is_static(copy->dst.layout) ? 128 : 8;
}

const char *tv_exact_layout_text(tv_ctx *cx, const tv_layout *a)
{
    return a && a->kinds & TV_RUNTIME_INT ? tv_layout_typed_text(cx, a) : tv_layout_text(cx, a);
}

/* `type` is NULL where the atom gives it. */
static void put_memory(tv_text *out, const tv_tensor *t, const tv_layout *addresses,
                       const char *type)
{
    tv_ctx *cx = out->cx;
    tv_printf(out, "%s(%s",
              t->space == TV_GLOBAL          ? "gmem"
              : t->space == TV_TENSOR_MEMORY ? "tmem"
                                             : "smem",
              tv_exact_layout_text(cx, addresses));
    if (t->align != TV_DEFAULT_ALIGN)
        tv_printf(out, ", align=%" PRId64, t->align);
    if (t->extent)
        tv_printf(out, ", extent=%s", tv_tuple_text(cx, t->extent));
    if (type)
        tv_printf(out, ", type=%s", type);
    tv_put(out, ")");
}

static void put_tensor(tv_text *out, const tv_tensor *t, const char *type)
{
    tv_ctx *cx = out->cx;
    tv_put(out, t->whole ? "printed_tile(" : "");
    put_memory(out, t, t->layout, type);
    if (!t->whole)
        return;
    tv_put(out, ", whole=");
    put_memory(out, t->whole, t->whole->layout, NULL);
    if (t->coordinates)
        tv_printf(out, ", origin=%s, coordinates=%s",
                  tv_tuple_text(cx, tv_tuple_of(cx, t->coordinates->offset)),
                  tv_layout_text(cx, t->coordinates->layout));
    tv_put(out, ")");
}

static void put_fragment(tv_text *out, const tv_copy *copy, tv_end end)
{
    tv_printf(out, "printed_fragment(%s", tv_exact_layout_text(out->cx, copy->fragments[end]));
    if (copy->offsets[end])
        tv_printf(out, ", offset=%" PRId64, copy->offsets[end]);
    tv_put(out, ")");
}

static const char *type_to_print(const tv_copy *copy, tv_end end)
{
    const char *own = copy->types[end], *of_atom = copy->tiled->atom->type;
    if (own && of_atom && !tv_equal(own, of_atom))
        return own;
    return copy->form == TV_COPY_AUTOMATIC ? of_atom : NULL;
}

static const char *function_name(const tv_copy *copy)
{
    if (copy->predicate)
        return "copy_if";
    bool aligned = copy->form == TV_COPY_AUTOMATIC &&
                   tv_vector_limit(copy->tiled->atom) > tv_assumed_alignment(copy);
    return aligned ? "copy_aligned" : "copy";
}

/* Starts an argument. */
static void put_separator(tv_text *out)
{
    if (!tv_ends_with(tv_string(out), "("))
        tv_put(out, ", ");
}

const char *tv_copy_text(tv_ctx *cx, const tv_copy *copy)
{
    const tv_copy_atom *atom = copy->tiled->atom;
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s(", function_name(copy));
    if (copy->form != TV_COPY_AUTOMATIC)
        tv_put(&out, copy->form == TV_COPY_TILED ? tv_tiled_copy_text(cx, copy->tiled)
                                                 : tv_copy_atom_text(cx, atom));
    if (copy->predicate) {
        put_separator(&out);
        tv_predicate_class.put(&out, copy->predicate);
    }
    for (tv_end end = TV_SOURCE; end <= TV_DESTINATION; end++) {
        if (!copy->tensors[end].layout && !copy->fragments[end])
            continue;
        put_separator(&out);
        tv_printf(&out, "%s=", tv_end_name(end));
        if (copy->fragments[end])
            put_fragment(&out, copy, end);
        else
            put_tensor(&out, &copy->tensors[end], type_to_print(copy, end));
    }
    if (copy->threads)
        tv_printf(&out, ", threads=%" PRId64, copy->threads);
    tv_put(&out, ")");
    return tv_string(&out);
}
