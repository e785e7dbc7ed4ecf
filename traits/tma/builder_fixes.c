/* Fixes for what a TMA builder refuses. Each kind of change is tried in turn, from the least to the
 * most intrusive, and the first that both the builder and the driver's limits accept is offered. */
#include "base/arithmetic.h"
#include "traits/tma/builder.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    tv_ctx *cx;
    const tv_scope *scope;
    const tv_tma_request *given;
    const tv_tma_atom *refused;
} search;

const char *tv_tma_driver_error(tv_ctx *cx, const tv_tma_atom *tma)
{
    tv_plan plan = {0};
    tv_tma t = {.type = tma->type, .swizzle = tma->swizzle, .align = TV_DEFAULT_ALIGN};
    for (; !tma->descriptor && (size_t)t.rank < tma->box->count; t.rank++) {
        int64_t side = tma->box->items[t.rank]->value.word;
        t.dimensions[t.rank] = (tv_tma_dimension){.size = side, .box = side, .step = 1};
    }
    tv_tma_check_descriptor(cx, tma->descriptor ? tma->descriptor : &t, &plan);
    return plan.errors.count ? plan.errors.at[0].message : NULL;
}

/* A candidate that could not even be written down is not accepted either. */
static bool accepts(const search *s, tv_tma_request candidate)
{
    tv_ctx *cx = s->cx;
    size_t warnings = cx->warning_count;
    const tv_tiled_copy *copy = tv_tma_build(cx, &candidate);
    bool accepted = copy && !copy->compile_error && cx->warning_count == warnings &&
                    !tv_tma_driver_error(cx, copy->atom->tma);
    return !tv_take_error(cx).status && accepted;
}

static tv_tma_request with_global(const search *s, const tv_tensor *global)
{
    tv_tma_request r = *s->given;
    r.global = global;
    return r;
}

/* --- The global tensor --- */

static const char *use_an_integer_type(const search *s)
{
    tv_tma_request r = *s->given;
    tv_tma_type type;
    if (tv_tma_type_of(r.internal.bits ? r.internal : tv_tma_element(r.global), &type))
        return NULL;
    int64_t bits = tv_min(tv_max(tv_tensor_bits(r.global), 8), 64);
    r.internal = (tv_tensor_element){tv_format(s->cx, "uint%" PRId64 "_t", bits), bits};
    return accepts(s, r) ? tv_format(s->cx, "the internal type in %s<%s>(...)", r.builder->name,
                                     r.internal.name)
                         : NULL;
}

static int by_stride(const void *a, const void *b)
{
    return tv_int_cmp((*(tv_mode *const *)a)->stride, (*(tv_mode *const *)b)->stride);
}

/* Rounds each stride up to 16 bytes, and moves the longer ones out of the way. */
static const char *pad_the_strides(const search *s)
{
    tv_ctx *cx = s->cx;
    const tv_tensor *global = s->given->global;
    if (tv_layout_holds(global->layout, TV_UNKNOWN_INT))
        return NULL;
    tv_modes leaves = tv_leaves(cx, global->layout);
    tv_mode **sorted = TV_ARRAY(cx, tv_mode *, leaves.count);
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < leaves.count; i++)
        sorted[i] = &leaves.at[i];
    qsort((void *)sorted, leaves.count, sizeof *sorted, by_stride);
    tv_int chunk = tv_int_of(TV_TMA_CHUNK_BITS), end = tv_int_of(0), padded_end = end;
    chunk = tv_int_div(cx, chunk, tv_int_gcd(cx, chunk, tv_int_of(tv_tensor_bits(global))));
    for (size_t i = 0; i < leaves.count; i++) {
        tv_mode *leaf = sorted[i];
        tv_int least =
            tv_int_lt(leaf->stride, end) ? leaf->stride : tv_int_max(leaf->stride, padded_end);
        end = tv_int_mul(cx, leaf->shape, leaf->stride);
        if (tv_int_lt(tv_int_of(1), leaf->stride))
            leaf->stride = tv_int_round_up(cx, least, chunk);
        padded_end = tv_int_mul(cx, leaf->shape, leaf->stride);
    }
    const tv_tensor *padded =
        tv_make_tensor(cx, global, tv_with_leaves(cx, global->layout, leaves));
    return accepts(s, with_global(s, padded))
               ? tv_format(cx, "the padded tensor %s", tv_tma_global_text(cx, padded))
               : NULL;
}

static const char *align_the_base(const search *s)
{
    tv_tensor aligned = *s->given->global;
    aligned.align = tv_max(aligned.align, TV_TMA_CHUNK);
    aligned.offset = tv_int_of(0);
    return accepts(s, with_global(s, &aligned)) ? "a tensor that starts at a multiple of 16 bytes, "
                                                  "with any offset in the coordinates"
                                                : NULL;
}

/* --- The cluster --- */

/* The nearest size, and the smaller of two that are equally near. */
static const char *resize_the_cluster(const search *s)
{
    tv_tma_request r = *s->given;
    int64_t given = tv_min(s->refused->multicast, TV_TMA_MAX_CTAS + 1);
    int64_t most = r.op->multicast ? TV_TMA_MAX_CTAS / 2 : r.op->pair;
    for (int64_t step = 1; !r.builder->for_operand && step / 2 <= TV_TMA_MAX_CTAS; step++) {
        int64_t ctas = given + (step % 2 ? -(step + 1) / 2 : step / 2);
        r.cluster = tv_tuple_int64(s->cx, ctas);
        if (ctas >= 1 && ctas <= most && accepts(s, r))
            return tv_format(s->cx, "a cluster size of %" PRId64, ctas);
    }
    return NULL;
}

/* --- The shared layout --- */

static const char *shared_text(tv_ctx *cx, const tv_tensor *shared)
{
    return shared->swizzle.bits ? tv_tensor_text(cx, shared) : tv_layout_text(cx, shared->layout);
}

static const char *take_one_stage(const search *s)
{
    tv_ctx *cx = s->cx;
    tv_tma_request r = *s->given;
    size_t rank = tv_rank(s->refused->cta_tile);
    if (!rank || rank >= tv_rank(r.shared->layout))
        return NULL;
    r.shared = tv_make_tensor(cx, r.shared, tv_layout_list(cx, r.shared->layout->modes, rank));
    return accepts(s, r)
               ? tv_format(cx, "one stage of the shared layout, take<0,%zu>(LAYOUT)", rank)
               : NULL;
}

static const tv_tuple *with_size_replaced(tv_ctx *cx, const tv_tuple *t, int64_t old, int64_t new)
{
    size_t rank = tv_tuple_rank(t);
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; items && i < rank; i++) {
        const tv_tuple *item = tv_tuple_at(cx, t, i);
        bool matches = item->kind == TV_TUPLE_INT && tv_int_is(item->value, old);
        items[i] = matches ? tv_tuple_int64(cx, new) : item;
    }
    return tv_tuple_list(cx, items, rank);
}

/* The copy is then repeated over the larger tile, as partition_S and partition_D arrange. */
static const char *shrink_the_tile(const search *s)
{
    tv_ctx *cx = s->cx;
    const tv_tensor *shared = s->given->shared;
    const tv_tuple *sizes = tv_product_each(cx, tv_shape(cx, shared->layout));
    for (size_t i = 0; i < tv_rank(shared->layout) && !s->given->mma; i++) {
        int64_t size = tv_mode_count(cx, shared->layout, i);
        for (int64_t side = TV_TMA_MAX_SIDE; size > TV_TMA_MAX_SIDE && side > 1; side--) {
            if (size % side)
                continue;
            tv_tma_request r = *s->given;
            r.tiler = with_size_replaced(cx, r.tiler, size, side);
            r.shared = tv_make_tensor(
                cx, shared,
                tv_composition_by(cx, shared->layout, with_size_replaced(cx, sizes, size, side)));
            if (accepts(s, r))
                return tv_format(cx, "the smaller tile %s, in %s", tv_tuple_text(cx, r.tiler),
                                 shared_text(cx, r.shared));
        }
    }
    return NULL;
}

/* The layout of an expression; `shows_value` offers the value in place of the expression. */
static const char *try_layout(const search *s, const char *expression, bool shows_value)
{
    tv_ctx *cx = s->cx;
    tv_tma_request r = *s->given;
    const tv_layout *layout = tv_as_layout(cx, tv_evaluate_text(cx, s->scope, "<fix>", expression));
    r.shared = tv_tensor_in(cx, TV_SHARED, layout);
    return accepts(s, r) ? tv_format(cx, "the shared layout %s",
                                     shows_value ? tv_layout_text(cx, layout) : expression)
                         : NULL;
}

static const char *try_layout_atoms(const search *s, const char *swizzle)
{
    tv_ctx *cx = s->cx;
    const char *type = tv_tma_element_text(cx, tv_tma_element(s->given->global));
    bool by_mma = s->given->mma;
    const char *shape =
        tv_tuple_text(cx, by_mma ? tv_shape(cx, s->refused->cta_tile) : s->refused->tiler);
    const char *fix = NULL;
    for (int k_major = 1; !fix && k_major >= 0; k_major--)
        fix = try_layout(s,
                         tv_format(cx, "%s(Layout_%s_%s_Atom<%s>{}, %s%s)",
                                   by_mma ? "tile_to_mma_shape" : "tile_to_shape",
                                   k_major ? "K" : "MN", swizzle, type, shape,
                                   k_major || by_mma ? "" : ", Step<_2,_1>{}"),
                         false);
    return fix;
}

/* A layout with no swizzle gets none. Otherwise the swizzles go from the given width outwards. */
static const char *lay_out_again(const search *s)
{
    static const char *const swizzles[] = {"INTER", "SW32", "SW64", "SW128"};
    static const char *const orders[] = {"LayoutRight", "LayoutLeft"};
    if (!s->refused->tiler)
        return NULL;
    int given = (int)tv_min(s->given->shared->swizzle.bits, 3);
    const char *fix = NULL, *tile = tv_tuple_text(s->cx, s->refused->tiler);
    for (size_t i = 0; !fix && !given && i < TV_COUNT(orders); i++)
        fix = try_layout(s, tv_format(s->cx, "make_layout(%s, %s{})", tile, orders[i]), true);
    for (int i = 0; !fix && i < (int)TV_COUNT(swizzles); i++)
        fix = try_layout_atoms(s, swizzles[i <= given ? given - i : i]);
    return fix;
}

const char *tv_tma_fix(tv_ctx *cx, const tv_scope *scope, const tv_tma_atom *refused)
{
    static const char *(*const changes[])(const search *) = {
        use_an_integer_type, align_the_base,     pad_the_strides, take_one_stage,
        shrink_the_tile,     resize_the_cluster, lay_out_again};
    search s = {cx, scope, refused->request, refused};
    size_t warnings = cx->warning_count;
    tv_text *explanation = cx->explanation;
    cx->explanation = NULL;
    const char *fix = NULL;
    for (size_t i = 0; !fix && !tv_failed(cx) && i < TV_COUNT(changes); i++) {
        fix = changes[i](&s);
        if (tv_take_error(cx).status) /* a search that gives up takes nothing from the refusal */
            fix = NULL;
    }
    tv_keep_warnings(cx, warnings);
    cx->explanation = explanation;
    return fix;
}
