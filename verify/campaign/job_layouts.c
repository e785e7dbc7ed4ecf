/* Stores a copy's layouts in its job. They are flattened, and otherwise as the user wrote them. */
#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "verify/campaign/job.h"

typedef struct {
    tv_ctx *cx;
    tv_job *job;
    uint8_t leaves; /* in use */
    bool fits;
} packer;

static int32_t narrow(packer *p, tv_int a)
{
    p->fits &= tv_int_bits(a) < 32;
    return p->fits ? (int32_t)a.word : 1;
}

static void add_leaves(packer *p, const tv_layout *a)
{
    for (size_t i = 0; a->depth && i < a->count; i++)
        add_leaves(p, a->modes[i]);
    if (a->depth || tv_int_is(a->leaf.shape, 1))
        return;
    p->fits &= p->leaves < TV_JOB_LEAVES;
    if (p->fits)
        p->job->leaves[p->leaves++] =
            (tv_job_leaf){(uint32_t)narrow(p, a->leaf.shape), narrow(p, a->leaf.stride)};
}

static tv_job_layout add_layout(packer *p, const tv_layout *a)
{
    uint8_t first = p->leaves;
    p->fits &= a && !a->outer;
    if (a)
        add_leaves(p, a);
    return (tv_job_layout){first, (uint8_t)(p->leaves - first)};
}

/* Whether the leaves can be ordered so that each stride is the product of the shapes before it. */
static bool is_bijection(const tv_job *job, tv_job_layout a)
{
    int64_t covered = 1;
    for (int found = 0; found < a.count; found++) {
        const tv_job_leaf *leaf = job->leaves + a.first, *end = leaf + a.count;
        while (leaf < end && leaf->stride != covered)
            leaf++;
        if (leaf == end)
            return false;
        covered *= leaf->shape;
    }
    return true;
}

/* Each mode of the tiler must be an integer, or a layout of one leaf with stride 1. */
static void add_tile(packer *p, const tv_tiled_copy *tiled)
{
    tv_ctx *cx = p->cx;
    const tv_tuple *tiler = tiled->tiler;
    p->fits &= tiler->kind == TV_TUPLE_LIST && tiler->count <= TV_JOB_RANK;
    for (size_t i = 0; i < TV_JOB_RANK; i++) {
        const tv_tuple *mode = p->fits && i < tiler->count ? tiler->items[i] : NULL;
        p->fits &= !mode || mode->kind == TV_TUPLE_INT ||
                   (mode->kind == TV_TUPLE_LAYOUT && !mode->layout->depth &&
                    tv_int_is(mode->layout->leaf.stride, 1));
        p->job->tile[i] = mode && p->fits ? (uint32_t)narrow(p, tv_product(cx, mode)) : 1;
    }
    tv_bounds bounds = tv_value_bounds(cx, tiled->layout_tv);
    p->fits =
        p->fits && bounds.least.word >= 0 && tv_int_lt(bounds.greatest, tv_product(cx, tiler));
}

/* A tile may extend past the end of a mode only if the mode is a single leaf, whose stride then
 * defines the offsets past the end. */
static void add_mode(packer *p, const tv_tensor *tensor, const tv_layout *mode, size_t i,
                     tv_job_side *side)
{
    int64_t extent = UINT32_MAX;
    if (i < tv_tuple_rank(tensor->extent))
        tv_tuple_get_int64(tv_tuple_at(p->cx, tensor->extent, i), &extent);
    side->extent[i] = extent < UINT32_MAX ? (uint32_t)extent : UINT32_MAX;
    side->size[i] = (uint32_t)narrow(p, tv_size(p->cx, mode));
    side->modes[i] = add_layout(p, mode);
    p->fits &= side->size[i] % p->job->tile[i] == 0 || (mode && !mode->depth && side->size[i] > 1);
}

static void add_side(packer *p, const tv_tensor *tensor, const tv_layout *atom, tv_job_side *side)
{
    const tv_layout *plain = tensor->layout ? tv_inner(p->cx, tensor->layout) : NULL;
    if (!plain)
        return;
    side->lanes = add_layout(p, tv_mode_at(p->cx, atom, 0));
    p->job->rank = (uint32_t)tv_rank(plain);
    p->fits &= p->job->rank <= TV_JOB_RANK;
    for (size_t i = 0; p->fits && i < p->job->rank; i++)
        add_mode(p, tensor, tv_mode_at(p->cx, plain, i), i, side);
    const tv_outer *outer = tensor->layout->outer;
    if (outer) {
        side->swizzle_bits = outer->swizzle.bits;
        side->swizzle_base = outer->swizzle.base;
        side->swizzle_shift = outer->swizzle.shift;
        side->swizzle_offset = narrow(p, outer->offset);
    }
}

/* Whether the job's steps are those of every tile of the tensor, once each. */
static bool visits_every_tile(const tv_job *job, const tv_job_side *side)
{
    uint64_t steps = job->tile_atoms;
    for (size_t i = 0; i < job->rank && steps <= job->steps; i++)
        steps *= (uint64_t)tv_ceil_div(side->size[i], job->tile[i]);
    return side->space == TV_JOB_REGISTERS || steps == job->steps;
}

/* A job knows no predicate, no edge but an extent, and no unknown. */
static bool is_plain(const tv_copy *copy)
{
    for (const tv_tensor *t = copy->tensors; t < copy->tensors + 2; t++)
        if (t->whole || tv_layout_holds(t->layout, TV_UNKNOWN_INT) ||
            tv_tuple_holds(t->extent, TV_UNKNOWN_INT))
            return false;
    return !copy->predicate && !tv_vector_limit(copy->tiled->atom);
}

bool tv_set_job_layouts(tv_ctx *cx, const tv_copy *copy, tv_job *job)
{
    const tv_tiled_copy *tiled = copy->tiled;
    const tv_copy_atom *atom = tiled->atom;
    if (!is_plain(copy))
        return false;
    packer p = {cx, job, .fits = true};
    job->atom_threads = (uint32_t)narrow(&p, tv_mode_size(cx, atom->ref, 0));
    job->atom_values = (uint32_t)narrow(&p, tv_mode_size(cx, atom->ref, 1));
    job->tile_threads = (uint32_t)narrow(&p, tv_mode_size(cx, tiled->layout_tv, 0));
    job->tile_atoms =
        (uint32_t)narrow(&p, tv_mode_size(cx, tiled->layout_tv, 1)) / job->atom_values;
    job->ref = add_layout(&p, atom->ref);
    job->tv = add_layout(&p, tiled->layout_tv);
    add_tile(&p, tiled);
    add_side(&p, &copy->src, atom->src, &job->src);
    add_side(&p, &copy->dst, atom->dst, &job->dst);
    job->has_layouts = p.fits && !tv_failed(cx) && job->threads <= job->tile_threads &&
                       is_bijection(job, job->ref) && visits_every_tile(job, &job->src) &&
                       visits_every_tile(job, &job->dst);
    return job->has_layouts;
}
