/* Whole copies as data, so that one launch runs thousands, a block each. This file is C for the
 * host too. It shares no code with the algebra or the simulator, whose witness it is.
 *
 * Each end of a job has a region, with a guard band on either side; a thread's registers are kept
 * in cells of one. A job runs TV_JOB_ROUNDS times, with its destination poisoned. Over the rounds
 * each source byte spells its own mark, so each destination byte spells where it came from. */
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

/* Memory holds the complement of a mark. The source byte at `position` has `position + 1`. */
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

/* A run of the job's leaves. */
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

    /* Without layouts, a table has the position of each end of each access. */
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

/* The inverse, of a layout that is a bijection. */
TV_HOST_DEVICE uint32_t tv_job_index(const tv_job *job, tv_job_layout a, uint32_t value)
{
    uint32_t index = 0;
    for (int i = a.count; i-- > 0;) {
        tv_job_leaf leaf = job->leaves[a.first + i];
        index = index * leaf.shape + value / (uint32_t)leaf.stride % leaf.shape;
    }
    return index;
}

TV_HOST_DEVICE int64_t tv_job_swizzle(const tv_job_side *end, int64_t offset)
{
    int shift = end->swizzle_shift, read = end->swizzle_base + (shift > 0 ? shift : 0);
    int changed = read - shift;
    for (int bit = 0; bit < end->swizzle_bits; bit++)
        offset ^= (offset >> (read + bit) & 1) << (changed + bit);
    return offset;
}

/* What partition_S and partition_D mean, for one operand: nothing is composed or divided. The
 * lane's first element has a (thread, value) in the atom's reference layout; the tiling puts that
 * in the tile; and the step picks the atom and the tile. Clears `*real` past the extent. */
TV_HOST_DEVICE int64_t tv_job_offset(const tv_job *job, const tv_job_side *end, uint32_t thread,
                                     uint32_t step, bool *real)
{
    uint32_t lane = thread % job->atom_threads, which_tile = step / job->tile_atoms;
    uint32_t in_ref = tv_job_index(job, job->ref, (uint32_t)tv_job_value(job, end->lanes, lane));
    uint32_t owner = thread - lane + in_ref % job->atom_threads;
    uint32_t value = in_ref / job->atom_threads + job->atom_values * (step % job->tile_atoms);
    uint32_t in_tile = (uint32_t)tv_job_value(job, job->tv, owner + job->tile_threads * value);
    int64_t offset = end->swizzle_offset;
    for (uint32_t i = 0; i < job->rank; i++) {
        uint32_t side = job->tile[i], tiles = (end->size[i] + side - 1) / side;
        uint32_t coordinate = in_tile % side + side * (which_tile % tiles);
        in_tile /= side;
        which_tile /= tiles;
        *real = *real && coordinate < end->extent[i];
        offset += tv_job_value(job, end->modes[i], coordinate);
    }
    return tv_job_swizzle(end, offset);
}

/* The bytes that one load or store of an operand moves. */
TV_HOST_DEVICE uint32_t tv_job_access_bytes(const tv_job_side *end)
{
    uint32_t bytes = end->operand_bytes | 16;
    return bytes & (0 - bytes);
}

/* An operand that would fault, or touch another job's region, is dropped, and so shows as wrong. */
TV_HOST_DEVICE int32_t tv_job_position(const tv_job *job, const tv_job_side *end, uint32_t thread,
                                       uint32_t step, bool *real)
{
    int64_t at = end->origin;
    if (end->space == TV_JOB_REGISTERS)
        at += ((int64_t)thread * job->steps + step) * end->operand_bytes;
    else
        at += tv_job_offset(job, end, thread, step, real) * job->element_bits / 8;
    bool inside = at >= 0 && at + end->operand_bytes <= end->region_bytes;
    return inside && (uint32_t)at % tv_job_access_bytes(end) == 0 ? (int32_t)at : TV_NO_ADDRESS;
}

TV_HOST_DEVICE tv_job_access tv_job_access_at(const tv_job *job, const tv_job_access *table,
                                              uint32_t thread, uint32_t step)
{
    if (!job->has_layouts)
        return table[(uint64_t)thread * job->steps + step];
    bool real = true;
    tv_job_access access = {tv_job_position(job, &job->src, thread, step, &real),
                            tv_job_position(job, &job->dst, thread, step, &real)};
    if (!real && job->src.space != TV_JOB_REGISTERS)
        access.from = TV_NO_ADDRESS;
    if (!real && job->dst.space != TV_JOB_REGISTERS && !job->zero_fill)
        access.to = TV_NO_ADDRESS;
    return access;
}

/* --- Marks --- */

/* The word at `position` of a source, in this round. */
TV_HOST_DEVICE uint32_t tv_source_word(uint32_t position, uint32_t round)
{
    uint32_t word = 0;
    for (uint32_t byte = 0; byte < 4; byte++)
        word |= ((position + byte + 1) >> 8 * round & 0xFF) << 8 * byte;
    return ~word;
}

/* A destination's digest is the sum of weight times mark, so it can be taken in any order. The
 * weights are odd: one wrong byte always changes it. */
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
