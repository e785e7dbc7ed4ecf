/* Slicing: the modes that a coordinate leaves open with `_`. */
#include "algebra/base/list.h"
#include "algebra/operations/steps.h"

typedef struct {
    TV_LIST(const tv_layout *) open, fixed;
    TV_LIST(tv_int) at; /* the coordinate of each fixed mode */
} parts;

static void sort_out(tv_audit *audit, const tv_tuple *c, const tv_layout *a, parts *out)
{
    tv_ctx *cx = audit->cx;
    if (c->kind == TV_TUPLE_UNDERSCORE) {
        TV_PUSH(cx, &out->open, a);
    } else if (c->kind == TV_TUPLE_INT) {
        TV_PUSH(cx, &out->fixed, a);
        TV_PUSH(cx, &out->at, c->value);
    } else if (c->kind != TV_TUPLE_LIST || !a->depth || c->count != a->count) {
        tv_refuse(audit, "the coordinate %s does not fit the shape %s: their ranks must match",
                  tv_tuple_text(cx, c), tv_tuple_text(cx, tv_shape(cx, a)));
    } else {
        for (tv_path path = {audit->mode}; path.index < c->count; path.index++) {
            audit->mode = &path;
            sort_out(audit, c->items[path.index], a->modes[path.index], out);
            audit->mode = path.parent;
        }
    }
}

const tv_layout *tv_slice(tv_ctx *cx, const tv_tuple *coordinate, const tv_layout *a)
{
    tv_audit audit = {cx, "slice"};
    const tv_layout *inner = tv_inner(cx, a);
    if (!inner || !tv_given(cx, coordinate))
        return NULL;
    parts p = {0};
    sort_out(&audit, coordinate, inner, &p);
    const tv_layout *r = coordinate->kind == TV_TUPLE_UNDERSCORE
                             ? inner
                             : tv_layout_list(cx, p.open.at, p.open.count);
    if (!a->outer || !p.fixed.count)
        return tv_keep_swizzle(cx, a, r);
    tv_int offset =
        tv_int_add(cx, a->outer->offset, tv_product(cx, tv_crd2idx(cx, coordinate, inner)));
    return tv_with_outer(cx, r, TV_MAKE(cx, tv_outer, a->outer->swizzle, offset));
}
