/* Relates a probe's threads to a trait's ThrID, before the run and after it. */
#include "algebra/evaluate.h"
#include "verify/probe/probed_op.h"

#include <inttypes.h>

/* The thread that each of the trait's threads is; empty if there is no ThrID or it is too large. */
static tv_table lanes_of(tv_ctx *cx, const tv_trait *trait)
{
    const tv_layout *thr_id = trait->thr_id.layout;
    if (!thr_id || tv_int_cmp(tv_size(cx, thr_id), tv_int_of(TV_MAX_BLOCK)) > 0 ||
        tv_int_cmp(tv_cosize(cx, thr_id), tv_int_of(TV_MAX_BLOCK)) > 0)
        return (tv_table){0};
    return tv_tabulate(cx, thr_id);
}

int32_t tv_threads_to_launch(tv_ctx *cx, const tv_trait *trait)
{
    tv_table lanes = lanes_of(cx, trait);
    int64_t last = 0;
    for (size_t i = 0; i < lanes.count; i++) {
        if (lanes.at[i] < 0 || lanes.at[i] >= TV_MAX_BLOCK)
            return 0;
        last = lanes.at[i] > last ? lanes.at[i] : last;
    }
    return lanes.count || !trait->thr_id.layout ? (int32_t)(last / TV_WARP + 1) * TV_WARP : 0;
}

const char *tv_describe_computed_bits(tv_ctx *cx, const tv_placement *t)
{
    int32_t count = 0, first = 0;
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++)
        if (t->dst.locations[slot] == TV_COMPUTED && count++ == 0)
            first = slot;
    if (!count)
        return NULL;
    return tv_format(cx,
                     "the op is not a pure move: %" PRId32 " of %" PRId32
                     " destination bits are no copy of a source bit (the first is bit %" PRId32
                     " of thread %" PRId32 ")",
                     count, tv_dst_slots(t), first % t->dst.bits, first / t->dst.bits);
}

/* The block's transfer among `lanes` alone, numbered as they are; NULL if it involves others. */
static tv_placement *among_lanes(tv_ctx *cx, const tv_placement *block, tv_table lanes)
{
    int32_t *thread_of = TV_ARRAY(cx, int32_t, (size_t)block->threads); /* plus 1 */
    tv_placement *t = tv_transfer_new(cx, (int64_t)lanes.count, block->src.bits, block->dst.bits);
    for (int32_t thread = 0; t && thread < t->threads; thread++) {
        int64_t lane = lanes.at[thread];
        if (lane < 0 || lane >= block->threads || thread_of[lane])
            return NULL;
        thread_of[lane] = thread + 1;
    }
    for (int32_t slot = 0; t && slot < tv_dst_slots(t); slot++) {
        int64_t from =
            block->dst.locations[lanes.at[slot / t->dst.bits] * t->dst.bits + slot % t->dst.bits];
        if (from >= 0 && !thread_of[from / t->src.bits])
            return NULL;
        t->dst.locations[slot] =
            from < 0
                ? from
                : (int64_t)(thread_of[from / t->src.bits] - 1) * t->src.bits + from % t->src.bits;
    }
    return t;
}

static bool writes_nothing(const tv_placement *t)
{
    for (int32_t slot = 0; slot < tv_dst_slots(t); slot++)
        if (t->dst.locations[slot] != TV_UNWRITTEN)
            return false;
    return true;
}

/* Whether the trait's tile is made of several of the op's products, each on lanes of its own. */
static bool tiles_several_products(tv_ctx *cx, const tv_trait *trait, const tv_signature *s)
{
    const tv_tuple *shape = trait->mma.shape_mnk;
    int64_t threads = (int64_t)lanes_of(cx, trait).count;
    if (!shape || threads <= s->lanes || threads % s->lanes)
        return false;
    int64_t terms = threads / s->lanes * s->shape.m * s->shape.n * s->shape.k;
    return tv_int_is(tv_product(cx, shape), terms);
}

/* Complex numbers times real ones look like a real product with twice the rows or columns. */
static bool has_pairs_for(const tv_trait *trait, const tv_signature *s, tv_mma_operand factor)
{
    const tv_val_type *types = trait->mma.types;
    return !types[factor].element && types[factor].bits == 2 * s->operands[factor].element_bits &&
           !types[TV_OPERAND_D].element &&
           types[TV_OPERAND_D].bits == 2 * s->operands[TV_OPERAND_D].element_bits;
}

const char *tv_why_mma_incomparable(tv_ctx *cx, const tv_trait *trait, const tv_signature *s)
{
    if (tiles_several_products(cx, trait, s))
        return tv_format(cx,
                         "the op computes separate products of %dx%dx%d, and a trait that joins "
                         "them into one tile is not compared",
                         s->shape.m, s->shape.n, s->shape.k);
    if (has_pairs_for(trait, s, TV_OPERAND_A) != has_pairs_for(trait, s, TV_OPERAND_B))
        return "a product of complex and real numbers is not compared";
    return NULL;
}

tv_observation tv_evidence_for_trait(tv_ctx *cx, const tv_probed_op *op, tv_observation seen)
{
    if (op->trait->kind == TV_MMA_TRAIT) {
        const char *why =
            seen.placement ? tv_why_mma_incomparable(cx, op->trait, seen.signature) : NULL;
        return why ? (tv_observation){.reason = why} : seen;
    }
    const tv_placement *group = seen.placement;
    const char *computed = group ? tv_describe_computed_bits(cx, group) : NULL;
    if (!group || computed || op->trait->op.overloads) /* one thread has called those */
        return computed ? (tv_observation){.reason = computed} : seen;
    if (writes_nothing(group))
        return (tv_observation){.reason = "the op wrote nothing; is its body behind a macro that "
                                          "is off for this architecture, or that needs a -D?"};
    if (group->threads > TV_WARP && tv_threads_to_launch(cx, op->trait) == TV_WARP)
        return (tv_observation){.reason = "the op does not do in a second warp what it does in the "
                                          "first; does it take threadIdx.x for its lane?"};

    /* A ThrID that covers less than a group would hide what the other lanes do. The transfer then
     * stays as it is, and the rules find that the shapes differ. */
    tv_table lanes = lanes_of(cx, op->trait);
    if (!lanes.count || lanes.count % (size_t)group->threads)
        return seen;
    const tv_placement *block = tv_repeat_transfer(cx, group, tv_threads_to_launch(cx, op->trait));
    tv_placement *own = block ? among_lanes(cx, block, lanes) : NULL;
    if (!own)
        return (tv_observation){.reason =
                                    "the op moves bits between threads that ThrID does not name"};
    own->src.space = group->src.space;
    own->dst.space = group->dst.space;
    seen.placement = own;
    return seen;
}
