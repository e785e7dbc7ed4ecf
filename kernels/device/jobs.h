/* A job describes a whole copy as data, so that one launch runs thousands of copies, one in each
 * block. The host compiles this file too. It shares no code with the algebra or the simulator,
 * because its purpose is to check them.
 *
 * The source and the destination each have a region of memory, with a guard band before and after.
 * A side that is in registers has a region too, which holds each thread's values in turn. Every
 * source byte has a 32-bit tag that identifies it. A job runs TV_JOB_ROUNDS times on a poisoned
 * destination, and in round r a source byte holds byte r of its tag. So the rounds together give,
 * for each destination byte, the tag of the source byte that it received. */
#ifndef TV_KERNELS_DEVICE_JOBS_H
#define TV_KERNELS_DEVICE_JOBS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define TV_HOST_DEVICE static __host__ __device__ inline
#else
#define TV_HOST_DEVICE static inline
#endif

#define TV_JOB_THREADS 256 /* of a block, whatever the job's own number */
#define TV_JOB_RANK 4
#define TV_JOB_LEAVES 40
#define TV_JOB_ROUNDS 4

/* Memory holds the complement of a tag. The tag of the source byte at `position` is `position + 1`.
 */
#define TV_TAG_POISON 0U
#define TV_TAG_ZERO 0xFFFFFFFFU

#define TV_NO_ADDRESS (-1)

enum { TV_JOB_REGISTERS, TV_JOB_SHARED, TV_JOB_GLOBAL };
enum {
    TV_JOB_LOAD_STORE,
    TV_JOB_CP_ASYNC_CA,
    TV_JOB_CP_ASYNC_CG,
    TV_JOB_LDMATRIX,
    TV_JOB_STMATRIX,
    TV_JOB_MOVMATRIX
};

typedef struct {
    uint32_t shape;
    int32_t stride;
} tv_job_leaf;

/* A flat layout, as a range of the job's leaves. */
typedef struct {
    uint8_t first, count;
} tv_job_layout;

typedef struct {
    uint64_t region;       /* its start in the launch's scratch, or in shared memory */
    int64_t origin;        /* the position in the region of offset 0 */
    uint32_t region_bytes; /* a multiple of 4 */
    uint32_t operand_bytes, space;

    /* The tensor and the trait's thread mode, if the job has layouts. */
    uint32_t size[TV_JOB_RANK], extent[TV_JOB_RANK];
    tv_job_layout modes[TV_JOB_RANK], lanes;
    int32_t swizzle_bits, swizzle_base, swizzle_shift, swizzle_offset;
} tv_job_side;

typedef struct {
    uint32_t operation, threads, steps, element_bits;
    bool transposed, zero_fill;

    /* For a job without layouts, a table of tv_job_access gives the addresses. */
    bool has_layouts;
    uint32_t rank, tile[TV_JOB_RANK];
    uint32_t atom_threads, atom_values, tile_threads, tile_atoms;
    tv_job_layout ref, tv;
    tv_job_leaf leaves[TV_JOB_LEAVES];
    tv_job_side src, dst;
} tv_job;

typedef struct {
    int32_t from, to; /* positions in the regions, or TV_NO_ADDRESS where guarded off */
} tv_job_access;

/* --- Addresses --- */

TV_HOST_DEVICE int64_t tv_job_value(const tv_job *job, tv_job_layout a, uint32_t index)
{
    int64_t sum = 0;
    for (int i = 0; i < a.count; i++) {
        tv_job_leaf leaf = job->leaves[a.first + i];
        sum += (int64_t)(i + 1 == a.count ? index : index % leaf.shape) * leaf.stride;
        index /= leaf.shape;
    }
    return sum;
}

/* The inverse of tv_job_value, for a layout that is a bijection. */
TV_HOST_DEVICE uint32_t tv_job_index(const tv_job *job, tv_job_layout a, uint32_t value)
{
    uint32_t index = 0;
    for (int i = a.count; i-- > 0;) {
        tv_job_leaf leaf = job->leaves[a.first + i];
        index = index * leaf.shape + value / (uint32_t)leaf.stride % leaf.shape;
    }
    return index;
}

TV_HOST_DEVICE int64_t tv_job_swizzle(const tv_job_side *side, int64_t offset)
{
    int shift = side->swizzle_shift, read = side->swizzle_base + (shift > 0 ? shift : 0);
    int changed = read - shift;
    for (int bit = 0; bit < side->swizzle_bits; bit++)
        offset ^= (offset >> (read + bit) & 1) << (changed + bit);
    return offset;
}

/* The offset that partition_S or partition_D gives one operand, found without composing or dividing
 * layouts. The lane's first element has a (thread, value) in the atom's reference layout; the TV
 * layout maps that into the tile; and the step selects the atom and the tile. Clears `*in_bounds`
 * if the coordinate is past the extent. */
TV_HOST_DEVICE int64_t tv_job_offset(const tv_job *job, const tv_job_side *side, uint32_t thread,
                                     uint32_t step, bool *in_bounds)
{
    uint32_t lane = thread % job->atom_threads, which_tile = step / job->tile_atoms;
    uint32_t in_ref = tv_job_index(job, job->ref, (uint32_t)tv_job_value(job, side->lanes, lane));
    uint32_t owner = thread - lane + in_ref % job->atom_threads;
    uint32_t value = in_ref / job->atom_threads + job->atom_values * (step % job->tile_atoms);
    uint32_t in_tile = (uint32_t)tv_job_value(job, job->tv, owner + job->tile_threads * value);
    int64_t offset = side->swizzle_offset;
    for (uint32_t i = 0; i < job->rank; i++) {
        uint32_t length = job->tile[i], tiles = (side->size[i] + length - 1) / length;
        uint32_t coordinate = in_tile % length + length * (which_tile % tiles);
        in_tile /= length;
        which_tile /= tiles;
        *in_bounds = *in_bounds && coordinate < side->extent[i];
        offset += tv_job_value(job, side->modes[i], coordinate);
    }
    return tv_job_swizzle(side, offset);
}

/* The bytes that one load or store of an operand moves. */
TV_HOST_DEVICE uint32_t tv_job_access_bytes(const tv_job_side *side)
{
    uint32_t bytes = side->operand_bytes | 16;
    return bytes & (0 - bytes);
}

/* An operand that would fault, or touch another job's region, is skipped, and so shows as a
 * mismatch. */
TV_HOST_DEVICE int32_t tv_job_position(const tv_job *job, const tv_job_side *side, uint32_t thread,
                                       uint32_t step, bool *in_bounds)
{
    int64_t at = side->origin;
    if (side->space == TV_JOB_REGISTERS)
        at += ((int64_t)thread * job->steps + step) * side->operand_bytes;
    else
        at += tv_job_offset(job, side, thread, step, in_bounds) * job->element_bits / 8;
    bool inside = at >= 0 && at + side->operand_bytes <= side->region_bytes;
    return inside && (uint32_t)at % tv_job_access_bytes(side) == 0 ? (int32_t)at : TV_NO_ADDRESS;
}

TV_HOST_DEVICE tv_job_access tv_job_access_at(const tv_job *job, const tv_job_access *table,
                                              uint32_t thread, uint32_t step)
{
    if (!job->has_layouts)
        return table[(uint64_t)thread * job->steps + step];
    bool in_bounds = true;
    tv_job_access access = {tv_job_position(job, &job->src, thread, step, &in_bounds),
                            tv_job_position(job, &job->dst, thread, step, &in_bounds)};
    if (!in_bounds && job->src.space != TV_JOB_REGISTERS)
        access.from = TV_NO_ADDRESS;
    if (!in_bounds && job->dst.space != TV_JOB_REGISTERS && !job->zero_fill)
        access.to = TV_NO_ADDRESS;
    return access;
}

/* --- Tags and digests --- */

/* The word at `position` of a source, in this round. */
TV_HOST_DEVICE uint32_t tv_source_word(uint32_t position, uint32_t round)
{
    uint32_t word = 0;
    for (uint32_t byte = 0; byte < 4; byte++)
        word |= ((position + byte + 1) >> 8 * round & 0xFF) << 8 * byte;
    return ~word;
}

/* A destination's digest is the sum of weight times tag, so it can be computed in any order. The
 * weights are odd, so one wrong byte always changes it. */
TV_HOST_DEVICE uint64_t tv_digest_weight(uint32_t position)
{
    uint64_t x = (position + (uint64_t)1) * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93U;
    return (x ^ x >> 32) | 1;
}

/* What the word at `position` of a destination adds to the digest, in this round. */
TV_HOST_DEVICE uint64_t tv_word_digest(uint32_t word, uint32_t position, uint32_t round)
{
    uint64_t sum = 0;
    for (uint32_t byte = 0; byte < 4; byte++)
        sum += tv_digest_weight(position + byte) * ((~word >> 8 * byte & 0xFF) << 8 * round);
    return sum;
}

#endif
