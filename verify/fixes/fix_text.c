/* Describes what a fix changes in the copy: as facts for JSON, and as C++ to paste. */
#include "algebra/swizzle.h"
#include "base/arithmetic.h"
#include "verify/fixes/copy_fixes.h"

#include <inttypes.h>

bool tv_is_same_type(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    return a == b || (a && b && tv_equal(tv_layout_typed_text(cx, a), tv_layout_typed_text(cx, b)));
}

static void put_tile(tv_text *out, const tv_tuple *tile)
{
    for (size_t i = 0; i < tile->count; i++) {
        const tv_tuple *item = tile->items[i];
        tv_put(out, i ? "," : "Tile<");
        if (item->kind == TV_TUPLE_LAYOUT)
            tv_put(out, tv_layout_cxx(out->cx, item->layout));
        else
            tv_printf(out, "Int<%s>", tv_int_text(out->cx, tv_product(out->cx, item)));
    }
    tv_put(out, ">");
}

static void put_tiling(tv_text *out, tv_facts *facts, const tv_tiled_copy *old,
                       const tv_tiled_copy *new)
{
    tv_ctx *cx = out->cx;
    tv_tiling given = new->given;
    const char *atom = tv_copy_atom_text(cx, new->atom);
    if (old->atom != new->atom)
        tv_add_text(cx, facts, "atom", atom);
    if (given.values != old->given.values) {
        tv_add_text(cx, facts, "thr_layout", tv_layout_text(cx, given.threads));
        tv_add_text(cx, facts, "val_layout", tv_layout_text(cx, given.values));
        tv_printf(out, "\nmake_tiled_copy(%s{},\n                %s{},\n                %s{})",
                  old->atom == new->atom && old->atom->printed ? "Atom" : atom,
                  tv_layout_cxx(cx, given.threads), tv_layout_cxx(cx, given.values));
    } else if (given.mma != old->given.mma) {
        tv_add_text(cx, facts, "permutation", tv_tuple_text(cx, given.mma->permutation));
        tv_put(out, "\n");
        put_tile(out, given.mma->permutation);
        tv_put(out, "{}  // the last argument of make_tiled_mma");
    } else if (old->atom != new->atom) {
        tv_printf(out, "\n%s", atom);
    }
}

/* On a pointer, a swizzle acts on the address in bytes. */
static void put_layout(tv_text *out, const tv_copy *copy, tv_end end, const char *name)
{
    tv_ctx *cx = out->cx;
    const tv_layout *layout = copy->tensors[end].layout;
    int bits = copy->tiled->atom->bits;
    if (layout->outer && !layout->outer->swizzle.bits) /* the offset is the pointer's */
        layout = tv_inner(cx, layout);
    if (tv_layout_holds(layout, TV_DYNAMIC_INT)) {
        tv_printf(out, "\n// %s: %s", name, tv_layout_typed_text(cx, layout));
    } else if (tv_is_power_of_two(bits) && layout && layout->outer &&
               tv_swizzle_slice_error(cx, copy, end) && !layout->outer->offset.word) {
        int64_t align;
        const char *pointer = tv_swizzled_pointer(cx, copy, name, layout->outer->swizzle, &align);
        tv_printf(out,
                  "\n// CuTe cannot slice it as a ComposedLayout, so it goes on a pointer aligned "
                  "to %" PRId64 " bytes\nmake_tensor(%s, %s{})",
                  align, pointer, tv_layout_cxx(cx, tv_inner(cx, layout)));
    } else {
        tv_printf(out, "\n%s  // %s", tv_layout_cxx(cx, layout), name);
    }
}

static void put_tensor(tv_text *out, tv_facts *facts, const tv_copy *before, const tv_copy *after,
                       tv_end end)
{
    tv_ctx *cx = out->cx;
    const tv_tensor *old = &before->tensors[end], *new = &after->tensors[end];
    const char *name = tv_end_name(end);
    if (!tv_is_same_type(cx, old->layout, new->layout)) {
        tv_add_text(cx, facts, name, tv_exact_layout_text(cx, new->layout));
        put_layout(out, after, end, name);
    }
    if (old->align != new->align) {
        tv_add_number(cx, facts, tv_format(cx, "%s_align", name), new->align);
        tv_printf(out, "\nalignas(%" PRId64 ")  // the base of %s", new->align, name);
    }
    const tv_tuple *guard = tv_guarding_extent(new);
    bool replaces_predicate = before->predicate && !after->predicate;
    if (guard && (guard != tv_guarding_extent(old) || replaces_predicate)) {
        const char *extent = tv_tuple_text(cx, guard);
        tv_add_text(cx, facts, tv_format(cx, "%s_extent", name), extent);
        tv_printf(out, "\ncopy_if(%sinside, src, dst);  // inside: the coordinate%s is below %s",
                  after->form == TV_COPY_AUTOMATIC ? "" : "tiled_copy, ",
                  new->extent ? "" : " in the whole tensor", extent);
    }
}

static tv_facts put_fix(tv_text *out, const tv_copy *old, const tv_copy_fix *fix)
{
    tv_ctx *cx = out->cx;
    const tv_copy *new = &fix->copy;
    tv_facts facts = {0};
    tv_printf(out, out->length ? "\n// or %s" : "// %s", fix->advice);
    put_tiling(out, &facts, old->tiled, new->tiled);
    put_tensor(out, &facts, old, new, TV_SOURCE);
    put_tensor(out, &facts, old, new, TV_DESTINATION);
    int64_t tiled_threads = tv_mode_count(cx, new->tiled->layout_tv, 0);
    if (old->threads != new->threads && old->threads != tiled_threads)
        tv_add_number(cx, &facts, "threads", tiled_threads);
    if (old->threads != new->threads && old->threads > tiled_threads)
        tv_printf(out, "\nif (threadIdx.x < %" PRId64 ") copy(tiled_copy, src, dst);",
                  tiled_threads);
    const tv_plan_spec *spec = tv_copy_spec(cx, new);
    tv_add_text(cx, &facts, "plan", spec ? spec->text : "");
    return facts;
}

static const char *comma_separated(tv_ctx *cx, tv_strings names, size_t first)
{
    tv_text out = {.cx = cx};
    for (size_t i = first; i < names.count; i++)
        tv_printf(&out, "%s%s", i > first ? ", " : "", names.at[i]);
    return tv_string(&out);
}

tv_fix tv_describe_fixes(tv_ctx *cx, const tv_copy *copy, const tv_copy_fixes *fixes)
{
    tv_fix fix = {0};
    tv_text code = {.cx = cx};
    for (size_t i = 0; i < fixes->found.count; i++) {
        tv_facts changes = put_fix(&code, copy, &fixes->found.at[i]);
        if (!i)
            fix.changes = changes;
    }
    if (fixes->ops.count)
        tv_add_text(cx, &fix.changes, "ops", comma_separated(cx, fixes->ops, 0));
    if (fixes->ops.count > 1 && !copy->tiled->given.threads)
        tv_printf(&code, "\n// these fit too: %s", comma_separated(cx, fixes->ops, 1));
    fix.code = code.length ? tv_string(&code) : NULL;
    return fix;
}
