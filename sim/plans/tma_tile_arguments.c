/* Reads copy(TMA_COPY, ...). The global side is the descriptor's tensor, so if it is given, it only
 * says which tile is meant. */
#include "algebra/tensors/operations.h"
#include "sim/plans/tma_tile.h"
#include "traits/tiled/calls.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

enum { WIDEST_VECTOR_BITS = 256 }; /* of any op that is not a bulk copy */

/* --- The buffer --- */

static const tv_tensor *shared_tensor_if(tv_ctx *cx, const tv_value *value)
{
    const tv_tensor *t = tv_tensor_or_shared_layout(cx, value);
    return t && t->space == TV_SHARED ? t : NULL;
}

static bool is_from_tma_partition(const tv_tensor *t)
{
    return t && t->partitioned && !t->tiled_copy;
}

/* tma_partition reorders only mode 0, so a slice of its result is the same slice of its argument.
 */
static const tv_tensor *before_tma_partition(tv_ctx *cx, tv_tma_copy *copy, const tv_tensor *t)
{
    int64_t ctas = tv_mode_count(cx, t->shares, 0), built_for = copy->atom->tma->multicast;
    if (ctas != built_for)
        return tv_fail(cx,
                       "tma_partition divided this among %" PRId64 " CTA%s, but the atom's box "
                       "is divided among %" PRId64,
                       ctas, tv_plural(ctas), built_for);
    copy->tiled = NULL;
    if (!t->slice)
        return t->partitioned;
    if (t->slice->kind != TV_TUPLE_LIST || t->slice->items[0]->kind != TV_TUPLE_UNDERSCORE)
        return tv_fail(cx, "this is part of a tile; keep mode 0 whole, as in tAsA(_,stage)");
    return tv_tensor_slice(cx, t->partitioned, t->slice);
}

/* CuTe does not check a CTA's index, and one past the last has a share past the tile. */
static void check_cta(tv_ctx *cx, const tv_tma_copy *copy, const tv_tensor *share)
{
    int64_t ctas = tv_mode_count(cx, share->shares, 0);
    if (share->thread >= ctas && copy->atom->tma->multicast > 1)
        tv_fail(cx,
                "this is the share of CTA %" PRId64 ", but the box is divided among %" PRId64
                "; give the CTA's index in its multicast, and not its rank in the cluster",
                share->thread, ctas);
}

/* The tensor of which `t` is a CTA's share; `t` itself if it is no share. */
static const tv_tensor *unpartitioned(tv_ctx *cx, tv_tma_copy *copy, tv_end end, const tv_tensor *t)
{
    if (t->shares && !t->partitioned)
        return tv_fail(cx, "this was cut from a CTA's share; a copy takes the share whole, or a "
                           "slice that keeps its first mode");
    if (t->partitioned)
        check_cta(cx, copy, t);
    if (is_from_tma_partition(t))
        return before_tma_partition(cx, copy, t);
    return copy->tiled && !copy->tiled->compile_error ? tv_unpartitioned(cx, copy->tiled, end, t)
                                                      : t;
}

/* An unknown offset, such as that of any stage, is taken at its least aligned value. */
static void set_buffer(tv_ctx *cx, tv_tma_copy *copy, const tv_tensor *given)
{
    if (!tv_check_argument(cx, given))
        return;
    tv_tensor t = *given;
    if (t.element.bits && t.element.bits != copy->atom->bits)
        tv_fail(cx, "this tensor has %" PRId64 "-bit elements, but the atom has %d-bit ones",
                t.element.bits, copy->atom->bits);
    if (t.extent)
        tv_fail(cx, "TMA cannot guard a buffer by its extent: it moves whole boxes");
    if (t.coordinates && !tv_int_has(t.coordinates->offset, TV_UNKNOWN_INT) &&
        !tv_lies_in_whole(cx, &t))
        tv_fail(cx, "this buffer starts at %s in a tensor of shape %s, and passes its edge",
                tv_int_text(cx, t.coordinates->offset),
                tv_tuple_text(cx, tv_product_each(cx, tv_shape(cx, t.whole->layout))));
    t.element.bits = copy->atom->bits;
    if (tv_int_has(t.offset, TV_UNKNOWN_INT))
        t.offset = tv_int_divisor(cx, t.offset);
    copy->buffer = tv_layout_static(cx, tv_tensor_addresses(cx, &t));
    copy->align = t.align;
    if (copy->buffer)
        tv_require_integers(cx, copy->buffer, "a TMA copy's buffer");
}

static void read_buffer(tv_ctx *cx, const tv_call *call, size_t i, tv_tma_copy *copy)
{
    const tv_tma_atom *tma = copy->atom->tma;
    const tv_value *value = tv_arg(cx, call, i);
    const tv_tensor *given = shared_tensor_if(cx, value);
    tv_end end = tv_tma_shared_end(tma->op);
    if (!value)
        set_buffer(cx, copy, tma->shared);
    else if (given)
        set_buffer(cx, copy, unpartitioned(cx, copy, end, given));
    else
        tv_fail(cx, "the %s of %s is in shared memory, so it is written smem(...)",
                tv_end_name(end), tma->op->name);
    tv_locate(cx, value ? call->spans[i] : call->at, cx->warning_count);
}

/* --- The tile --- */

static const tv_tuple *arg_coordinate(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_tuple *t = tv_arg_tuple(cx, call, i);
    if (t && (tv_tuple_has(t, TV_TUPLE_UNDERSCORE) || tv_tuple_has(t, TV_TUPLE_LAYOUT) ||
              tv_tuple_holds(t, TV_SYMBOLIC_INT)))
        return tv_fail_at(cx, call->spans[i], "expected a coordinate of known integers");
    return t ? tv_tuple_static(cx, t) : NULL;
}

static bool same_values(tv_ctx *cx, const tv_layout *a, const tv_layout *b)
{
    a = tv_coalesce(cx, tv_layout_static(cx, a));
    b = tv_coalesce(cx, tv_layout_static(cx, b));
    return a && b && tv_layout_equal(a, b);
}

/* Whether it is the descriptor's tensor, or get_tma_tensor of that tensor's shape. */
static bool is_described(tv_ctx *cx, const tv_tma_atom *tma, const tv_tensor *t)
{
    const tv_tensor *own = t->space == TV_COORDINATES
                               ? tv_tma_tensor(cx, tma, tv_shape(cx, tma->global->layout))
                               : tma->global;
    return own && t->space == own->space && tv_int_eq(t->offset, own->offset) &&
           (!t->extent || own->extent) &&
           tv_layout_equal(tv_layout_static(cx, t->layout), tv_layout_static(cx, own->layout));
}

/* A tile that was cut from the descriptor's tensor gives its origin. Its elements must be those
 * that the copy takes from there. */
static void read_tile(tv_ctx *cx, const tv_tensor *t, tv_tma_copy *copy)
{
    const tv_tma_atom *tma = copy->atom->tma;
    if (is_described(cx, tma, t))
        return;
    if (!t->whole || !t->coordinates || !is_described(cx, tma, t->whole)) {
        tv_fail(cx, "this is neither the tensor that the descriptor was built for, nor a tile of "
                    "it; leave it out, and pick the tile with at=");
        return;
    }
    if (copy->at || copy->origin)
        tv_fail(cx, "this tile has a place already, so at= and origin= cannot give it one");
    if (tv_int_has(t->coordinates->offset, TV_UNKNOWN_INT))
        tv_fail(cx, "the place of a TMA copy's tile must be known");
    copy->origin = tv_tuple_static(cx, tv_tuple_of(cx, t->coordinates->offset));
    if (tv_failed(cx))
        return;
    const tv_layout *tile = tv_tma_copied_tile(cx, copy);
    if (!tile && tv_recover(cx)) /* the plan reports a buffer that does not fit */
        return;
    const tv_layout *own = tv_composition(cx, tv_inner(cx, t->whole->layout), tile);
    if (!tv_failed(cx) && !same_values(cx, t->layout, own))
        tv_fail(cx,
                "this is not one of the copy's tiles, which have the buffer's shape %s; leave it "
                "out, and pick the tile "
                "with at=",
                tv_tuple_text(cx, tv_product_each(cx, tv_shape(cx, tile))));
}

/* Gives an unknown its value, which stays a run-time one. False if it cannot have that value. */
static bool take_number(tv_ctx *cx, tv_int *own, tv_int number)
{
    if (tv_int_is_known(*own))
        return tv_int_eq(*own, number);
    bool fits = tv_int_divides(cx, tv_int_divisor(cx, *own), number);
    *own = tv_int_at_runtime(cx, number);
    return fits;
}

/* An atom that was built for sizes or strides that are unknown is built again for those given. */
static void take_numbers(tv_ctx *cx, const tv_tensor *given, tv_tma_copy *copy)
{
    tv_tma_request request = *copy->atom->tma->request;
    tv_tensor global = given->whole ? *given->whole : *given;
    tv_modes own = tv_leaves(cx, request.global->layout), numbers = tv_leaves(cx, global.layout);
    bool fits = own.count == numbers.count && !global.layout->outer &&
                tv_rank(global.layout) == tv_rank(request.global->layout) &&
                (!global.element.bits || global.element.bits == copy->atom->bits);
    for (size_t i = 0; fits && i < own.count; i++)
        fits = take_number(cx, &own.at[i].shape, numbers.at[i].shape) &&
               take_number(cx, &own.at[i].stride, numbers.at[i].stride);
    if (!fits) {
        tv_fail(cx, "the copy was built for a tensor of the form %s, and this is not one",
                tv_layout_text(cx, request.global->layout));
        return;
    }
    global.element = request.global->element;
    global.layout = tv_with_leaves(cx, request.global->layout, own);
    request.global = tv_duplicate(cx, &global, sizeof global);
    *copy = tv_with_tma_request(cx, copy, &request);
}

static void read_global(tv_ctx *cx, const tv_call *call, size_t i, tv_tma_copy *copy)
{
    const tv_tensor *given = tv_arg_tensor(cx, call, i);
    if (given && given->partitioned && given->space == TV_GLOBAL)
        tv_fail(cx, "TMA takes coordinates and not addresses, so partition the copy's "
                    "get_tma_tensor(shape) in place of the tensor in global memory");
    if (given)
        given = unpartitioned(cx, copy, (tv_end)(i - TV_COPY_SRC), given);
    if (given && given->space == TV_GLOBAL &&
        tv_layout_holds(copy->atom->tma->global->layout, TV_UNKNOWN_INT))
        take_numbers(cx, given, copy);
    if (given && copy->atom->tma->descriptor && !copy->atom->compile_error && !tv_failed(cx))
        read_tile(cx, given, copy);
    if (tv_has_arg(call, i))
        tv_locate(cx, call->spans[i], cx->warning_count);
}

/* --- A print block --- */

/* Whether make_tma_copy gives the printed layout for this request. If so, the copy takes it. */
static bool builds_like(tv_ctx *cx, const tv_tma_request *request, tv_tma_copy *copy)
{
    size_t warnings = cx->warning_count;
    tv_tma_copy built = tv_with_tma_request(cx, copy, request);
    const tv_layout *layout_tv = tv_layout_static(cx, built.tiled->layout_tv);
    bool same = tv_recover(cx) && layout_tv && built.atom->tma &&
                tv_layout_equal(layout_tv, tv_layout_static(cx, copy->tiled->layout_tv));
    tv_keep_warnings(cx, warnings);
    if (same)
        *copy = built;
    return same;
}

/* A block names no op. One whose single thread moves more than any vector between global and shared
 * memory is a TMA copy if the builder gives the same layout, nesting included: for the buffer's
 * layout, or else for the order of elements that the block shows, under the buffer's swizzle. */
static bool identify_block(tv_ctx *cx, const tv_call *call, tv_tma_copy *copy)
{
    const tv_tiled_copy *printed = copy->tiled;
    const tv_copy_atom *atom = printed->atom;
    tv_end end = shared_tensor_if(cx, tv_arg(cx, call, TV_COPY_SRC)) ? TV_SOURCE : TV_DESTINATION;
    const tv_tensor *shared = shared_tensor_if(cx, tv_arg(cx, call, TV_COPY_SRC + end));
    const tv_tensor *given = tv_tensor_if(tv_arg(cx, call, TV_COPY_SRC + !end));
    if (atom->trait || printed->compile_error || !shared || !given || given->space != TV_GLOBAL ||
        !tv_int_is(tv_size(cx, atom->thr_id), 1) ||
        tv_mode_count(cx, atom->ref, 1) <= WIDEST_VECTOR_BITS / atom->bits)
        return false;
    tv_tensor global = given->whole ? *given->whole : *given;
    if (!global.element.bits)
        global.element = (tv_tensor_element){tv_format(cx, "uint%d_t", atom->bits), atom->bits};
    const tv_tuple *ctas = tv_layout_size(cx, tv_mode_at(cx, printed->layout_tv, 0));
    const char *op = end == TV_SOURCE                     ? "SM90_TMA_STORE"
                     : tv_int_is(tv_product(cx, ctas), 1) ? "SM90_TMA_LOAD"
                                                          : "SM90_TMA_LOAD_MULTICAST";
    tv_tma_request request = {tv_tma_builder_named("make_tma_copy"), tv_tma_op_named(op),
                              tv_duplicate(cx, &global, sizeof global),
                              .tiler = tv_tuple_static(cx, printed->tiler), .cluster = ctas};
    set_buffer(cx, copy, shared);
    for (int guess = 0; guess < 2 && global.element.bits == atom->bits && !tv_failed(cx); guess++) {
        const tv_layout *inner = guess ? tv_right_inverse(cx, tv_mode_at(cx, printed->layout_tv, 1))
                                       : tv_inner(cx, copy->buffer);
        inner = tv_with_shape(cx, tv_layout_static(cx, inner), tv_tiler_shape(cx, request.tiler));
        request.shared =
            tv_as_tma_buffer(cx, tv_with_outer(cx, inner, copy->buffer->outer), global.element);
        if (builds_like(cx, &request, copy))
            return true;
    }
    return false;
}

/* --- The call --- */

static tv_tma_copy read_atom(tv_ctx *cx, const tv_call *call)
{
    const tv_value *first = tv_arg(cx, call, TV_COPY_TILED_COPY);
    tv_tma_copy copy = {tv_object_if(first, &tv_copy_atom_class),
                        tv_object_if(first, &tv_tiled_copy_class)};
    const tv_thread_slice *slice = tv_object_if(first, &tv_thread_slice_class);
    if (slice)
        copy.tiled = tv_object_if(slice->tiled, &tv_tiled_copy_class);
    if (copy.tiled)
        copy.atom = copy.tiled->atom;
    if (copy.atom && copy.atom->tma)
        copy.mask = copy.atom->tma->mask;
    if (copy.tiled && copy.atom->printed)
        copy.from_block = identify_block(cx, call, &copy);
    return copy;
}

static void check_same_partition(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *src = tv_tensor_if(tv_arg(cx, call, TV_COPY_SRC));
    const tv_tensor *dst = tv_tensor_if(tv_arg(cx, call, TV_COPY_DST));
    if (src && dst &&
        (is_from_tma_partition(src) != is_from_tma_partition(dst) ||
         (is_from_tma_partition(src) && !same_values(cx, src->shares, dst->shares))))
        tv_fail_at(cx, call->at, "src and dst are not in the order of one tma_partition");
    tv_check_same_thread(cx, src, dst, "CTA");
}

const tv_value *tv_read_tma_copy(tv_ctx *cx, const tv_call *call)
{
    tv_tma_copy copy = read_atom(cx, call);
    if (!copy.atom || !copy.atom->tma) {
        for (size_t i = TV_COPY_AT; i <= TV_COPY_STAGE; i++)
            if (tv_has_arg(call, i))
                tv_fail_at(cx, call->spans[i], "only a TMA copy takes at=, origin= and stage=");
        return NULL;
    }
    if (!copy.atom->tma->request)
        return tv_fail_at(cx, call->spans[TV_COPY_TILED_COPY],
                          "the type of a TMA atom does not hold its descriptor; build it with "
                          "make_tma_copy or make_tma_atom");
    if (tv_has_arg(call, TV_COPY_THREADS))
        tv_fail_at(cx, call->spans[TV_COPY_THREADS], "one thread of each CTA issues a TMA copy");
    size_t shared = TV_COPY_SRC + tv_tma_shared_end(copy.atom->tma->op);
    size_t global = TV_COPY_SRC + TV_COPY_DST - shared;
    copy.at = arg_coordinate(cx, call, TV_COPY_AT);
    copy.origin = arg_coordinate(cx, call, TV_COPY_ORIGIN);
    copy.stage = tv_arg_int64(cx, call, TV_COPY_STAGE, 0, INT32_MAX, TV_EVERY_STAGE);
    if (shared_tensor_if(cx, tv_arg(cx, call, global)))
        tv_fail_at(cx, call->spans[global],
                   "%s %s shared memory, so its buffer is %s=", copy.atom->tma->op->name,
                   shared == TV_COPY_SRC ? "reads" : "writes",
                   tv_end_name((tv_end)(shared - TV_COPY_SRC)));
    check_same_partition(cx, call);
    read_buffer(cx, call, shared, &copy);
    if (!tv_failed(cx))
        read_global(cx, call, global, &copy);
    if (copy.atom->tma->global->extent)
        tv_fail_at(
            cx, call->at,
            "a descriptor has no extent: give its tensor the true shape, and TMA stops there");
    tv_plan_spec *spec =
        tv_failed(cx) ? NULL : tv_duplicate(cx, tv_tma_copy_spec(cx, &copy), sizeof *spec);
    if (spec)
        spec->at = call->at;
    return tv_value_object(cx, &tv_plan_spec_class, spec);
}
