/* The CuTe DSL prints a shared-memory layout as S<3,4,3> o 0 o LAYOUT, and then moves that swizzle
 * to the pointer, where it acts on bytes. Pasted as it is, it is a swizzle of elements. */
#include "base/arithmetic.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_copy.h"
#include "sim/plans/tma_tile.h"
#include "verify/fixes/copy_fixes.h"
#include "verify/plans/judge_plan.h"

enum { CHUNK_BASE = 4 }; /* the hardware's swizzles move chunks of 16 bytes or more */

/* The layout with its swizzle read as one of bytes; NULL if it is not likely to be one. */
static const tv_layout *in_bytes(tv_ctx *cx, const tv_layout *a, int bits)
{
    const tv_outer *outer = a ? a->outer : NULL;
    if (!outer || outer->pointer_bits || !outer->swizzle.bits || outer->swizzle.base < CHUNK_BASE ||
        bits == 8 || !tv_is_power_of_two(bits))
        return NULL;
    tv_swizzle swizzle = tv_swizzle_in_elements(cx, outer->swizzle, bits);
    return tv_with_outer(cx, a, TV_MAKE(cx, tv_outer, swizzle, outer->offset, bits));
}

static const char *swizzle_text(tv_ctx *cx, const tv_layout *a)
{
    return tv_value_text(cx, tv_value_swizzle(cx, a->outer->swizzle));
}

static const char *pointer_text(tv_ctx *cx, const tv_layout *a)
{
    return tv_format(cx, "smem(%s, swizzle=%s)", tv_exact_layout_text(cx, tv_inner(cx, a)),
                     swizzle_text(cx, a));
}

/* Adds the note to each finding about that end which `spec` does not have. */
static void note_findings(tv_ctx *cx, tv_result *result, tv_end end, const tv_plan_spec *spec,
                          const tv_layout *given, const char *advice)
{
    const tv_result *tried = tv_try_plan(cx, spec);
    for (size_t i = 0; tried && !tv_has_error(tried) && i < result->findings.count; i++) {
        tv_finding *finding = result->findings.at[i];
        if (!tv_has_fired(tried, finding->rule->id) &&
            (finding->side == end || finding->rule->id == TV_RULE_WRONG_ELEMENT))
            tv_note(cx, finding,
                    "%s may be a swizzle of bytes, as the CuTe DSL's are, and then this finding is "
                    "false; to say so, write %s",
                    swizzle_text(cx, given), advice);
    }
}

static void note_copy(tv_ctx *cx, tv_result *result, const tv_copy *copy, tv_end end)
{
    const tv_layout *given = copy->tensors[end].layout;
    tv_copy reread = *copy;
    reread.tensors[end].layout = in_bytes(cx, given, copy->tiled->atom->bits);
    if (reread.tensors[end].layout && copy->tensors[end].space == TV_SHARED)
        note_findings(cx, result, end, tv_copy_spec(cx, &reread), given, pointer_text(cx, given));
}

static void note_tma(tv_ctx *cx, tv_result *result, const tv_tma *tma)
{
    tv_tma reread = *tma;
    reread.smem = in_bytes(cx, tma->smem, tv_tma_bits(tma->type));
    if (reread.smem)
        note_findings(cx, result, tma->store ? TV_SOURCE : TV_DESTINATION, tv_tma_spec(cx, &reread),
                      tma->smem,
                      tv_format(cx, "it in elements: smem=%s", tv_layout_text(cx, reread.smem)));
}

static void note_tma_copy(tv_ctx *cx, tv_result *result, const tv_tma_copy *copy)
{
    tv_tma_copy reread = *copy;
    reread.buffer = in_bytes(cx, copy->buffer, copy->atom->bits);
    if (reread.buffer)
        note_findings(cx, result, tv_tma_shared_end(copy->atom->tma->op),
                      tv_tma_copy_spec(cx, &reread), copy->buffer, pointer_text(cx, copy->buffer));
}

void tv_note_byte_swizzles(tv_ctx *cx, tv_result *result)
{
    if (!result->findings.count || tv_failed(cx))
        return;
    const tv_copy *copy = tv_copy_of(result->of_plan.spec);
    const tv_tma *tma = tv_tma_of(result->of_plan.spec);
    for (tv_end end = TV_SOURCE; copy && end <= TV_DESTINATION; end++)
        note_copy(cx, result, copy, end);
    if (tma)
        note_tma(cx, result, tma);
    if (tv_tma_copy_of(result->of_plan.spec))
        note_tma_copy(cx, result, tv_tma_copy_of(result->of_plan.spec));
}
