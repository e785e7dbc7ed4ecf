/* make_tma_copy, make_tma_atom and their forms for the operands of a GEMM. Each finds a CTA's tile
 * and the CTAs that share it, and then has tensor_map.c describe that tile. */
#include "algebra/operations/tuples.h"
#include "traits/tma/builder.h"

#include <inttypes.h>

enum { MODE_M, MODE_N, MODE_K };

/* The mode of (M,N,K) that an operand lacks. CTAs that differ only there need the same tile. */
static size_t missing_mode(tv_mma_operand operand)
{
    return MODE_M + MODE_N + MODE_K - tv_operand_mode(operand, 0) - tv_operand_mode(operand, 1);
}

static const tv_tuple *operand_tiler(tv_ctx *cx, const tv_tma_request *r)
{
    size_t rank = tv_tuple_rank(r->tiler), missing = missing_mode(r->builder->operand);
    if (r->tiler->kind != TV_TUPLE_LIST || rank <= missing)
        return tv_fail(cx, "%s takes the tile of the whole GEMM, as (M,N,K), but was given %s",
                       r->builder->name, tv_tuple_text(cx, r->tiler));
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, rank);
    for (size_t i = 0; items && i + 1 < rank; i++)
        items[i] = r->tiler->items[i + (i >= missing)];
    return tv_tuple_list(cx, items, rank - 1);
}

/* The index in a CTA's tile -> the coordinate in the global tensor. The threads of an sm_100 MMA
 * are CTAs, so there the tile is one thread's fragment: (MMA, MMA_M, MMA_K). */
static const tv_layout *cta_tile(tv_ctx *cx, const tv_tma_request *r)
{
    const tv_tuple *tiler = r->builder->for_operand ? operand_tiler(cx, r) : r->tiler;
    const tv_tuple *shape = tv_shape(cx, r->global->layout);
    if (tv_failed(cx))
        return NULL;
    const tv_layout *tile = tv_composition_by(cx, tv_make_identity_layout(cx, shape), tiler);
    if (tile && r->mma) {
        const tv_tuple *flat =
            TV_TUPLE(cx, tv_tuple_underscore(cx), tv_underscores(cx, NULL, tv_rank(tile)));
        tile = tv_thrfrg(cx, r->mma, r->builder->operand, tile);
        tile = tv_slice(cx, flat, tv_mode_at(cx, tile, 1));
    }
    const char *why = tv_take_compile_error(cx);
    return why ? tv_fail(cx, "a global tensor of shape %s has no tile %s: %s",
                         tv_tuple_text(cx, shape), tv_tuple_text(cx, tiler), why)
               : tile;
}

static const tv_tuple *cluster_mode(tv_ctx *cx, const tv_tma_request *r, size_t mode)
{
    if (mode >= tv_tuple_rank(r->cluster))
        return tv_fail(cx, "%s needs the cluster's shape, as %s", r->builder->name,
                       r->mma ? "(V,M,N,K)" : "(M,N,K)");
    return tv_tuple_of(cx, tv_product(cx, tv_tuple_at(cx, r->cluster, mode)));
}

/* The CTAs of a tiled MMA, (V,M,N,K), of which only the mode `shared` counts, if there is one. */
static const tv_layout *ctas_of_mma(tv_ctx *cx, const tv_tiled_mma *mma, size_t shared)
{
    tv_mode modes[4];
    for (size_t i = 0; i < TV_COUNT(modes); i++)
        modes[i] = (tv_mode){tv_mode_size(cx, mma->thr_layout, i), tv_int_of(i == shared)};
    return tv_coalesce(cx, tv_layout_of(cx, modes, TV_COUNT(modes)));
}

/* A CTA -> the part of the box that it loads. */
static const tv_layout *cta_parts(tv_ctx *cx, const tv_tma_request *r)
{
    const tv_tma_builder *b = r->builder;
    const tv_layout *alone = tv_leaf64(cx, 1, 0);
    if (!b->for_operand)
        return r->cluster ? tv_compact(cx, r->cluster) : alone;
    size_t missing = missing_mode(b->operand);
    if (r->mma && (r->op->multicast ? missing == MODE_K : r->op->reduction && !b->in_dsl))
        return tv_fail(cx, "%s does not take %s (CuTe: \"Unsupported TMA\")", b->name, r->op->name);
    if (missing == MODE_K)
        return alone;
    if (!r->mma)
        return tv_compact(cx, cluster_mode(cx, r, missing));
    if (b->is_tiled)
        return ctas_of_mma(cx, r->mma, r->op->multicast ? missing + 1 : SIZE_MAX);
    return r->op->multicast ? tv_compact(cx, cluster_mode(cx, r, missing + 1)) : alone;
}

static void check_sizes(tv_ctx *cx, const tv_tma_atom *tma)
{
    tv_int shared = tv_size(cx, tma->shared->layout), tile = tv_size(cx, tma->cta_tile);
    if (!tv_int_is_static(tile))
        tv_fail(cx,
                "the tile must be static, but the run-time sizes of the global tensor make it %s",
                tv_tuple_typed_text(cx, tv_shape(cx, tma->cta_tile)));
    if (!tv_int_eq(shared, tile))
        tv_fail(cx,
                "the shared layout has %s elements, but a CTA's tile %s has %s (CuTe: \"TMA "
                "requires CTA_Tile and SLayout top-level size equivalence\")",
                tv_int_text(cx, shared), tv_tuple_text(cx, tma->tiler), tv_int_text(cx, tile));
}

const char *tv_tma_element_text(tv_ctx *cx, tv_tensor_element element)
{
    return element.name ? element.name : tv_format(cx, "uint_bit_t<%" PRId64 ">", element.bits);
}

tv_copy_atom tv_tma_copy_atom(tv_ctx *cx, const tv_tma_atom *tma, tv_tensor_element element)
{
    int64_t values = tma->instruction_bits / element.bits, pair = tma->op->pair;
    if (tma->instruction_bits % element.bits)
        tv_fail(cx, "the box has %" PRId64 " bits, which is no whole number of elements",
                tma->instruction_bits);
    const tv_layout *tv =
        TV_LAYOUT(cx, tv_leaf64(cx, pair, pair > 1 ? values : 0), tv_leaf64(cx, values, 1));
    return (tv_copy_atom){.type = tv_tma_element_text(cx, element),
                          .bits = (int)element.bits,
                          .thr_id = tv_leaf64(cx, pair, pair > 1),
                          .src = tv,
                          .dst = tv,
                          .ref = tv,
                          .tma = tma,
                          .text = tma->text};
}

/* (CTA, (value of the box, box)) -> index in the tile. Every CTA has the whole box, shifted to the
 * start of its own part. */
static const tv_layout *layout_tv(tv_ctx *cx, const tv_copy_atom *atom, const tv_layout *parts)
{
    const tv_tma_atom *tma = atom->tma;
    int64_t values = tv_mode_count(cx, atom->ref, 1);
    if (tv_int_word(cx, tv_size(cx, parts), "the number of CTAs") % tma->op->pair)
        return tv_fail(cx,
                       "%s is issued by a pair of CTAs, but this copy has %s (CuTe: \"TiledCopy "
                       "uses too few thrs for selected CopyAtom\")",
                       tma->op->name, tv_int_text(cx, tv_size(cx, parts)));
    if (values % tma->multicast)
        return tv_fail(cx,
                       "the %" PRId64 " elements of the box do not divide among %" PRId64 " CTAs",
                       values, tma->multicast);
    const tv_layout *indices = tv_right_inverse(cx, tma->shared->layout);
    const tv_layout *starts =
        tv_composition(cx, tv_leaf64(cx, tma->multicast, values / tma->multicast), parts);
    const tv_layout *box = TV_LAYOUT(cx, tv_composition(cx, indices, tv_leaf64(cx, values, 1)));
    const tv_layout *r =
        TV_LAYOUT(cx, tv_composition(cx, indices, starts),
                  tv_tile_to_shape(cx, box, tv_layout_size(cx, tma->cta_tile), NULL));
    const char *why = tv_take_compile_error(cx);
    return why ? tv_fail(cx,
                         "boxes of %s, each in %" PRId64
                         " part%s, do not tile the shared layout: %s",
                         tv_tuple_text(cx, tma->box), tma->multicast, tma->multicast > 1 ? "s" : "",
                         why)
               : r;
}

static const char *request_text(tv_ctx *cx, const tv_tma_request *r)
{
    tv_text out = {.cx = cx};
    tv_printf(&out, "%s(%s, %s, %s, %s", r->builder->name, r->op->name,
              tv_tma_global_text(cx, r->global), tv_tensor_text(cx, r->shared),
              tv_tuple_text(cx, r->tiler));
    if (r->mma)
        tv_printf(&out, ", %s", r->mma->text);
    if (r->cluster || !r->builder->for_operand)
        tv_printf(&out, ", %s", r->cluster ? tv_tuple_text(cx, r->cluster) : "1");
    if (r->internal.name)
        tv_printf(&out, ", internal_type=%s", r->internal.name);
    else if (r->internal.bits)
        tv_printf(&out, ", internal_type=%" PRId64, r->internal.bits);
    tv_put(&out, r->builder->in_dsl ? ").atom" : ")");
    return tv_string(&out);
}

/* Run-time values change the descriptor, so a layout that has any shows which are static. */
const char *tv_tma_global_text(tv_ctx *cx, const tv_tensor *global)
{
    tv_text out = {.cx = cx};
    bool has_runtime = tv_layout_holds(global->layout, TV_RUNTIME_INT);
    tv_printf(&out, "gmem(%s",
              (has_runtime ? tv_layout_typed_text : tv_layout_text)(cx, global->layout));
    if (global->align != TV_DEFAULT_ALIGN)
        tv_printf(&out, ", align=%" PRId64, global->align);
    if (global->element.name)
        tv_printf(&out, ", type=%s", global->element.name);
    else if (global->element.bits)
        tv_printf(&out, ", type=%" PRId64, global->element.bits);
    if (!tv_int_is(global->offset, 0))
        tv_printf(&out, ", offset=%s", tv_int_text(cx, global->offset));
    tv_put(&out, ")");
    return tv_string(&out);
}

/* Fills in the atom, and returns the layout of its tiled copy if the builder makes one. */
static const tv_layout *build(tv_ctx *cx, tv_tma_atom *tma, tv_copy_atom *atom)
{
    const tv_tma_request *r = tma->request;
    tv_tensor_element element = tv_tma_element(r->global);
    const tv_layout *parts = cta_parts(cx, r);
    tma->cta_tile = cta_tile(cx, r);
    tma->tiler = tv_product_each(cx, tv_shape(cx, tma->cta_tile));
    tma->multicast =
        tv_int_word(cx, tv_product(cx, tv_layout_cosize(cx, parts)), "the number of CTAs");
    if (!tv_failed(cx))
        check_sizes(cx, tma);
    if (!tv_failed(cx))
        tv_tma_describe(cx, tma, r->internal.bits ? r->internal : element);
    if (!tv_failed(cx))
        *atom = tv_tma_copy_atom(cx, tma, element);
    return r->builder->is_tiled && !tv_failed(cx) ? layout_tv(cx, atom, parts) : NULL;
}

const tv_tiled_copy *tv_tma_build(tv_ctx *cx, const tv_tma_request *request)
{
    if (tv_failed(cx))
        return NULL;
    const char *text = request_text(cx, request);
    tv_tma_atom *tma =
        TV_MAKE(cx, tv_tma_atom, request->op, tv_duplicate(cx, request, sizeof *request),
                .multicast = 1, .global = request->global, .shared = request->shared, .text = text);
    tv_tensor_element element = tv_tma_element(request->global);
    tv_copy_atom *atom = TV_MAKE(
        cx, tv_copy_atom, .type = tv_tma_element_text(cx, element), .bits = (int)element.bits,
        .thr_id = tv_leaf64(cx, request->op->pair, 1), .tma = tma, .text = text);
    if (!tma || !atom)
        return NULL;
    bool before = tv_begin_as_cute(cx);
    const tv_layout *tv = tv_end_as_cute(cx, before, build(cx, tma, atom));
    atom->compile_error = tv_take_compile_error(cx);
    tv_tiling tiling = {.layout_tv = tv, .tiler = tma->tiler};
    const tv_tiled_copy *tiled = tv ? tv_make_tiled_copy(cx, atom, tiling) : NULL;
    tv_tiled_copy copy =
        tiled ? *tiled : (tv_tiled_copy){atom, tiling, .compile_error = atom->compile_error};
    copy.text = text;
    return tv_duplicate(cx, &copy, sizeof copy);
}
