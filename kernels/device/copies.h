/* Issues the instructions of one job of jobs.h. This file is device code. */
#ifndef TV_KERNELS_DEVICE_COPIES_H
#define TV_KERNELS_DEVICE_COPIES_H

#include "jobs.h"

#ifdef __CUDACC__

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define WHOLE_WARP 0xFFFFFFFFU
#define SHARED(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))
#define GLOBAL(pointer) "l"(__cvta_generic_to_global(pointer))

#define LOAD(space, at)                                                         \
    switch (bytes) {                                                            \
    case 1:                                                                     \
        PTX("ld." space ".u8 %0, [%1];" : "=r"(v.x) : at);                      \
        break;                                                                  \
    case 2:                                                                     \
        PTX("ld." space ".u16 %0, [%1];" : "=r"(v.x) : at);                     \
        break;                                                                  \
    case 4:                                                                     \
        PTX("ld." space ".b32 %0, [%1];" : "=r"(v.x) : at);                     \
        break;                                                                  \
    case 8:                                                                     \
        PTX("ld." space ".v2.b32 {%0, %1}, [%2];" : "=r"(v.x), "=r"(v.y) : at); \
        break;                                                                  \
    default:                                                                    \
        PTX("ld." space ".v4.b32 {%0, %1, %2, %3}, [%4];"                       \
            : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)                        \
            : at);                                                              \
    }

static __device__ uint4 load(uint32_t space, const unsigned char *from, uint32_t bytes)
{
    uint4 v = {};
    if (space == TV_JOB_SHARED) {
        LOAD("shared", SHARED(from))
    } else {
        LOAD("global", GLOBAL(from))
    }
    return v;
}

#define WORDS "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)

#define STORE(space, at)                                                  \
    switch (bytes) {                                                      \
    case 1:                                                               \
        PTX("st." space ".u8 [%0], %1;" : : at, WORDS);                   \
        break;                                                            \
    case 2:                                                               \
        PTX("st." space ".u16 [%0], %1;" : : at, WORDS);                  \
        break;                                                            \
    case 4:                                                               \
        PTX("st." space ".b32 [%0], %1;" : : at, WORDS);                  \
        break;                                                            \
    case 8:                                                               \
        PTX("st." space ".v2.b32 [%0], {%1, %2};" : : at, WORDS);         \
        break;                                                            \
    default:                                                              \
        PTX("st." space ".v4.b32 [%0], {%1, %2, %3, %4};" : : at, WORDS); \
    }

static __device__ void store(uint32_t space, unsigned char *to, uint32_t bytes, uint4 v)
{
    if (space == TV_JOB_SHARED) {
        STORE("shared", SHARED(to))
    } else {
        STORE("global", GLOBAL(to))
    }
}

/* The operands of one access. One that is guarded off points to the start of its region. */
struct operands {
    const unsigned char *from;
    unsigned char *to;
    bool reads, writes;
};

static __device__ void load_and_store(const tv_job *job, operands o)
{
    uint32_t access_bytes = tv_job_access_bytes(&job->src);
    for (uint32_t done = 0; done < job->src.operand_bytes; done += access_bytes)
        store(job->dst.space, o.to + done, access_bytes,
              o.reads ? load(job->src.space, o.from + done, access_bytes) : uint4{});
}

#define CP_ASYNC(level, bytes)                                             \
    if (job->zero_fill)                                                    \
        PTX("cp.async." level ".shared.global [%0], [%1], " #bytes ", %2;" \
            :                                                              \
            : SHARED(o.to), GLOBAL(o.from), "r"(o.reads ? bytes : 0));     \
    else                                                                   \
        PTX("cp.async." level ".shared.global [%0], [%1], " #bytes ";"     \
            :                                                              \
            : SHARED(o.to), GLOBAL(o.from))

static __device__ void copy_async(const tv_job *job, operands o)
{
#if __CUDA_ARCH__ >= 800
    if (job->operation == TV_JOB_CP_ASYNC_CG) {
        CP_ASYNC("cg", 16);
    } else if (job->src.operand_bytes == 16) {
        CP_ASYNC("ca", 16);
    } else if (job->src.operand_bytes == 8) {
        CP_ASYNC("ca", 8);
    } else {
        CP_ASYNC("ca", 4);
    }
#endif
}

#define LDMATRIX(form, registers)                                             \
    PTX("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " registers ", [%4];" \
        : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)                          \
        : SHARED(o.from))

#define STMATRIX(form, registers)                                             \
    PTX("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%4], " registers ";" \
        :                                                                     \
        : WORDS, SHARED(o.to))

#define BY_COUNT(instruction, trans, bytes)  \
    if ((bytes) == 4)                        \
        instruction("x1" trans, "{%0}");     \
    else if ((bytes) == 8)                   \
        instruction("x2" trans, "{%0, %1}"); \
    else                                     \
        instruction("x4" trans, "{%0, %1, %2, %3}")

#define BY_FORM(instruction, bytes)             \
    if (job->transposed) {                      \
        BY_COUNT(instruction, ".trans", bytes); \
    } else {                                    \
        BY_COUNT(instruction, "", bytes);       \
    }

static __device__ void move_matrices(const tv_job *job, operands o)
{
#if __CUDA_ARCH__ >= 750
    uint4 v = {};
    if (job->src.space == TV_JOB_REGISTERS)
        v = load(TV_JOB_REGISTERS, o.from, job->src.operand_bytes);
    if (job->operation == TV_JOB_LDMATRIX) {
        BY_FORM(LDMATRIX, job->dst.operand_bytes)
    } else if (job->operation == TV_JOB_MOVMATRIX) {
        PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(v.x) :);
    } else {
#if __CUDA_ARCH__ >= 900
        BY_FORM(STMATRIX, job->src.operand_bytes)
#endif
    }
    if (job->dst.space == TV_JOB_REGISTERS)
        store(TV_JOB_REGISTERS, o.to, job->dst.operand_bytes, v);
#endif
}

static __device__ void issue(const tv_job *job, operands o)
{
    if (job->operation >= TV_JOB_LDMATRIX) {
        if (__shfl_sync(WHOLE_WARP, o.reads && o.writes, 0)) /* all lanes issue it, or none */
            move_matrices(job, o);
    } else if (o.writes && (o.reads || job->zero_fill)) {
        if (job->operation == TV_JOB_LOAD_STORE)
            load_and_store(job, o);
        else
            copy_async(job, o);
    }
}

/* The (thread, step) pairs are distributed over the block, so a job with few threads still uses all
 * of it. A job whose instruction is warp-wide has whole warps, so each of its lanes runs on the
 * hardware lane of the same number. */
static __device__ void copy(const tv_job *job, const tv_job_access *table, const unsigned char *src,
                            unsigned char *dst)
{
    for (uint32_t i = threadIdx.x; i < job->threads * job->steps; i += blockDim.x) {
        tv_job_access a = tv_job_access_at(job, table, i % job->threads, i / job->threads);
        issue(job, {src + max(a.from, 0), dst + max(a.to, 0), a.from >= 0, a.to >= 0});
    }
#if __CUDA_ARCH__ >= 800
    PTX("cp.async.wait_all;" : :);
#endif
}

#endif
#endif
