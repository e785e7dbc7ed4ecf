/* Runs the chain jobs of chains.h with their real instructions, one in each block. */
#include "chains.h"
#include "copies.h"
#include "mma_forms.h"

#define SHARED_ADDRESS(pointer) ((unsigned)__cvta_generic_to_shared(pointer))

/* --- mma.sync --- */

#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define MMA_SYNC(opcode, d_words, a_words, b_words)                                   \
    if (form == next++) {                                                             \
        PTX(opcode " " D##d_words ", " A##a_words ", " B##b_words ", " D##d_words ";" \
            : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                          \
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));      \
        return true;                                                                  \
    }

/* This and the next are false if the card or the compiler lacks the form. */
static __device__ bool mma_sync(uint32_t form, const uint32_t *a, const uint32_t *b, uint32_t *d)
{
    uint32_t next = 0;
    d[0] = d[1] = d[2] = d[3] = 0;
    TV_SM80_MMA_FORMS(MMA_SYNC)
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
    TV_SM89_MMA_FORMS(MMA_SYNC)
#endif
    return false;
}

/* --- wgmma --- */

/* EACH_n applies F to the names of n registers, four at a time, with S between. Each statement
 * declares and stores its own accumulators, which keeps the compiler quick. */
#define EACH_4(F, S, p) F(p "0, " p "1, " p "2, " p "3")
#define EACH_8(F, S, p) EACH_4(F, S, p "0") S EACH_4(F, S, p "1")
#define EACH_16(F, S, p) EACH_8(F, S, p "0") S EACH_8(F, S, p "1")
#define EACH_24(F, S, p) EACH_16(F, S, p "0") S EACH_8(F, S, p "1")
#define EACH_32(F, S, p) EACH_16(F, S, p "0") S EACH_16(F, S, p "1")
#define EACH_48(F, S, p) EACH_32(F, S, p "0") S EACH_16(F, S, p "1")
#define EACH_64(F, S, p) EACH_32(F, S, p "0") S EACH_32(F, S, p "1")
#define EACH_96(F, S, p) EACH_64(F, S, p "0") S EACH_32(F, S, p "1")
#define EACH_128(F, S, p) EACH_64(F, S, p "0") S EACH_64(F, S, p "1")
#define NAMES(names) names
#define KEEP(names) "st.local.v4.b32 [at], {" names "}; add.s64 at, at, 16;"

#define A_SS "%1"
#define A_RS "{%3, %4, %5, %6}"
/* clang-format off */
#define WGMMA(opcode, count, where, mn_major_a, mn_major_b, last)                              \
    if (form == next++) {                                                                      \
        PTX("{ .reg .b32 " EACH_##count(NAMES, ", ", "d") "; .reg .b64 at;"                    \
            "wgmma.fence.sync.aligned;"                                                        \
            opcode " {" EACH_##count(NAMES, ", ", "d") "}, " A_##where ", %2, 0" last ";"      \
            "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"                \
            "cvta.to.local.u64 at, %0;" EACH_##count(KEEP, "", "d") "}"                        \
            :                                                                                  \
            : "l"(d), "l"(a.descriptor), "l"(b.descriptor), "r"(a.words[0]), "r"(a.words[1]),  \
              "r"(a.words[2]), "r"(a.words[3]));                                               \
        return true;                                                                           \
    }
/* clang-format on */

static __device__ bool wgmma(uint32_t form, tv_lane_operand a, tv_lane_operand b, uint32_t *d,
                             unsigned base)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    uint32_t next = 0;
    a.descriptor += base / 16;
    b.descriptor += base / 16;
    PTX("fence.proxy.async;" : :);
    __syncthreads();
    TV_WGMMA_FORMS(WGMMA)
#endif
    return false;
}

/* --- Stages. Each is false if it could not be finished. --- */

/* The block's warps share the issues of an mma.sync, and all take part in each wgmma. */
static __device__ bool run_mma(const tv_chain_round *r, const tv_job_stage *stage)
{
    const tv_mma_stage *s = &stage->mma;
    uint32_t lane = threadIdx.x % s->lanes;
    bool issued = true;
    for (tv_mma_issue i = {r, stage, threadIdx.x / s->lanes}; i.issue < s->groups * s->issues;
         i.issue += TV_CHAIN_THREADS / s->lanes) {
        for (i.shift = 0; i.shift < s->k; i.shift += tv_shift_step(s)) {
            __align__(16) uint32_t d[TV_MAX_ACCUMULATORS];
            tv_lane_operand a = tv_operand_for(&i, TV_STAGE_A, lane);
            tv_lane_operand b = tv_operand_for(&i, TV_STAGE_B, lane);
            __syncwarp();
            if (s->lanes == TV_CHAIN_THREADS) {
                issued &= wgmma(s->form, a, b, d, SHARED_ADDRESS(r->shared));
                __syncthreads();
            } else {
                issued &= mma_sync(s->form, a.words, b.words, d);
            }
            tv_keep_accumulators(&i, lane, d);
        }
    }
    return issued;
}

static __device__ bool run_tma(const tv_chain_round *r, const tv_job_stage *stage, const char *maps,
                               unsigned barrier)
{
    bool completed = false;
#if __CUDA_ARCH__ >= 900
    const tv_tma_stage *s = &stage->tma;
    const tv_issued_box *boxes = TV_JOB_TABLE(const tv_issued_box, r->job, s->boxes);
    const void *map = maps + (r->job->first_map + s->map) * TV_TENSOR_MAP_BYTES;
    bool loads = s->operation == TV_ISSUE_LOAD;
    unsigned buffer =
        SHARED_ADDRESS(tv_cells_of(r, tv_storage_at(r, loads ? stage->dst : stage->src)));
    __threadfence();
    PTX("fence.proxy.async;" : :);
    __syncthreads();
    if (threadIdx.x)
        return true;
    tv_acquire_map(map);
    if (loads)
        tv_expect_bytes(barrier, s->bytes);
    for (uint32_t i = 0; i < s->count; i++)
        tv_issue_box(loads ? TV_ISSUE_LOAD : TV_ISSUE_STORE, s->rank, map, boxes[i], buffer,
                     barrier, 0);
    completed = !loads || tv_wait_for_loads(barrier);
    if (loads)
        PTX("mbarrier.inval.shared.b64 [%0];" : : "r"(barrier));
    else
        tv_wait_for_stores();
#endif
    return completed;
}

static __device__ bool run_stage(const tv_chain_round *r, const tv_job_stage *stage,
                                 const char *maps, unsigned barrier)
{
    switch (stage->kind) {
    case TV_STAGE_COPY:
        copy(&stage->copy.job, TV_JOB_TABLE(const tv_job_access, r->job, stage->copy.accesses),
             tv_cells_of(r, tv_storage_at(r, stage->src)),
             tv_cells_of(r, tv_storage_at(r, stage->dst)));
        return true;
    case TV_STAGE_MOVE:
        tv_move_values(r, stage);
        return true;
    case TV_STAGE_TMA:
        return run_tma(r, stage, maps, barrier);
    default:
        return run_mma(r, stage);
    }
}

extern "C" __global__ void __launch_bounds__(TV_CHAIN_THREADS)
    run_chain_jobs(const char *jobs, const char *maps, unsigned char *scratch,
                   tv_chain_outcome *outcomes, uint32_t *tags)
{
    extern __shared__ __align__(16) unsigned char dynamic_shared[];
    tv_chain_outcome *outcome = outcomes + blockIdx.x;
    const tv_chain_job *job = (const tv_chain_job *)(jobs + outcome->job);
    const tv_job_stage *stages = TV_JOB_TABLE(const tv_job_stage, job, job->stages);
    unsigned barrier = SHARED_ADDRESS(dynamic_shared);
    unsigned char *shared = dynamic_shared + TV_CHAIN_ALIGN - barrier % TV_CHAIN_ALIGN;
    tv_chain_round r = {
        job, scratch + job->scratch, shared, tags + job->first_tag, 0, threadIdx.x, blockDim.x};
    unsigned long long digest = 0;
    for (; r.round != job->rounds; r.round++) {
        tv_start_round(&r);
        for (uint32_t i = 0; i < job->stage_count; i++) {
            __syncthreads();
            if (!run_stage(&r, stages + i, maps, barrier))
                outcome->unfinished = 1;
        }
        __syncthreads();
        digest = tv_end_round(&r);
    }
    atomicAdd((unsigned long long *)&outcome->digest, digest);
}
