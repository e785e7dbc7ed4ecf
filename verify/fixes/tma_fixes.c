/* If a TMA copy's buffer is indexed by another layout than its descriptor was built for, either can
 * give way. The descriptor is built again first, since the buffer's other users then stay right. */
#include "sim/plans/tma_tile.h"
#include "traits/tma/builder.h"
#include "verify/fixes/copy_fixes.h"
#include "verify/plans/judge_plan.h"

static bool passes(tv_ctx *cx, const tv_tma_copy *copy)
{
    const tv_result *tried = tv_recover(cx) ? tv_try_plan(cx, tv_tma_copy_spec(cx, copy)) : NULL;
    return tried && tried->outcome == TV_RESULT_PASS;
}

/* The copy with its descriptor built for one tile of its buffer. */
static tv_tma_copy with_descriptor_for_buffer(tv_ctx *cx, const tv_tma_copy *copy)
{
    tv_tma_request request = *copy->atom->tma->request;
    const tv_tuple *sizes = tv_product_each(cx, tv_shape(cx, request.shared->layout));
    const tv_layout *tile = tv_composition_by(cx, tv_inner(cx, copy->buffer), sizes);
    request.shared = tv_as_tma_buffer(cx, tv_with_outer(cx, tile, copy->buffer->outer),
                                      tv_tma_element(request.global));
    return tv_with_tma_request(cx, copy, &request);
}

/* The copy with the builder's layout in each of the buffer's stages. */
static tv_tma_copy with_buffer_for_descriptor(tv_ctx *cx, const tv_tma_copy *copy)
{
    tv_tma_copy r = *copy;
    tv_tensor shared = *copy->atom->tma->shared;
    shared.element.bits = copy->atom->bits;
    r.buffer = tv_tensor_addresses(cx, &shared);
    if (r.buffer && !tv_int_eq(tv_size(cx, r.buffer), tv_size(cx, copy->buffer)))
        r.buffer =
            tv_tile_to_shape(cx, r.buffer, tv_product_each(cx, tv_shape(cx, copy->buffer)), NULL);
    if (r.buffer)
        r.buffer = tv_coalesce_by(cx, r.buffer, tv_product_each(cx, tv_shape(cx, r.buffer)));
    return r;
}

static tv_fix find_fix(tv_ctx *cx, const tv_tma_copy *copy)
{
    tv_fix fix = {0};
    tv_text code = {.cx = cx};
    tv_tma_copy rebuilt = with_descriptor_for_buffer(cx, copy);
    if (passes(cx, &rebuilt)) {
        tv_add_text(cx, &fix.changes, "tiled_copy", rebuilt.atom->tma->text);
        tv_printf(&code, "// build the descriptor for the buffer's layout\n%s\n",
                  rebuilt.atom->tma->text);
    }
    tv_tma_copy reindexed = with_buffer_for_descriptor(cx, copy);
    if (passes(cx, &reindexed)) {
        const char *layout = tv_layout_text(cx, reindexed.buffer);
        if (!fix.changes.count)
            tv_add_text(cx, &fix.changes, tv_end_name(tv_tma_shared_end(copy->atom->tma->op)),
                        layout);
        tv_printf(&code, "// %sindex the buffer as the descriptor lays it out\nsmem(%s)\n",
                  code.length ? "or " : "", layout);
    }
    fix.code = code.length ? tv_substring(cx, code.data, code.length - 1) : NULL;
    return fix;
}

void tv_fix_tma_copy(tv_ctx *cx, tv_result *result)
{
    const tv_tma_copy *copy = tv_tma_copy_of(result->of_plan.spec);
    if (!copy || !copy->atom->tma->descriptor || !tv_has_error(result) || tv_failed(cx))
        return;
    size_t warnings = cx->warning_count;
    tv_fix fix = find_fix(cx, copy);
    tv_keep_warnings(cx, warnings);
    if (tv_failed(cx))
        tv_take_error(cx);
    else
        tv_offer_fix(result, fix, NULL);
}
