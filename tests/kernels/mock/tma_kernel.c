/* kernels/device/tma_jobs.cu on the CPU, with a TMA unit that copies a byte at a time. */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "tests/kernels/mock/kernels.h"

#include "kernels/device/tma_jobs.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned char *base;
    int64_t sizes[5], strides[4];
    uint16_t box[5];
    uint8_t steps[5], bytes, span;
    bool nan, tf32;
} descriptor;

_Static_assert(sizeof(descriptor) <= TV_TENSOR_MAP_BYTES, "a descriptor must fit a tensor map");

/* The only limit that it checks is that strides are multiples of 16 bytes. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank,
                                void *base, const cuuint64_t *sizes, const cuuint64_t *strides,
                                const cuuint32_t *box, const cuuint32_t *steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    (void)interleave, (void)promotion;
    static const uint8_t bytes[16] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
    descriptor d = {base, .bytes = bytes[type], .span = (uint8_t)(swizzle ? 16 << swizzle : 0),
                    .nan = fill != 0,
                    .tf32 = type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 ||
                            type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ};
    for (unsigned i = 0; i < rank && i < 5; i++) {
        d.sizes[i] = (int64_t)sizes[i];
        d.box[i] = (uint16_t)box[i];
        d.steps[i] = (uint8_t)steps[i];
        if (i && strides[i - 1] % 16)
            return CUDA_ERROR_INVALID_VALUE;
        if (i)
            d.strides[i - 1] = (int64_t)strides[i - 1];
    }
    memcpy(map, &d, sizeof d);
    return CUDA_SUCCESS;
}

static bool has_bug(const char *bug, const char *name)
{
    return bug && strcmp(bug, name) == 0;
}

static void round_to_tf32(unsigned char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    uint32_t rest = word % 0x2000;
    word -= rest;
    word += rest > 0x1000 || (rest == 0x1000 && word & 0x2000) ? 0x2000 : 0;
    memcpy(at, &word, sizeof word);
}

/* `along` has_bug the row's coordinate in the box. `origin` has_bug the address that the swizzle
 * counts from. */
static void copy_row(const tv_tma_job *job, const descriptor *d, const int *along,
                     unsigned char *shared, uint32_t start, uint32_t origin)
{
    bool inside = true;
    int64_t row = 0, end = d->sizes[0] * d->bytes;
    for (uint32_t i = 1; i < job->rank; i++) {
        int64_t coordinate = (int64_t)job->at[i] + along[i];
        inside = inside && coordinate >= 0 && coordinate < d->sizes[i];
        row += coordinate * d->strides[i - 1];
    }
    for (uint32_t byte = 0; byte < (uint32_t)d->box[0] * d->bytes; byte++) {
        uint32_t address = start + byte - origin;
        address = origin + (d->span ? address ^ (address >> 3 & (d->span - 16U)) : address);
        int64_t x = (int64_t)job->at[0] * d->bytes + byte;
        if (job->store && inside && x / 16 * 16 < end)
            d->base[row + x] = shared[address];
        if (job->store)
            continue;
        bool loaded = inside && x >= 0 && x < end;
        shared[address] = loaded ? d->base[row + x] : !d->nan ? 0 : byte % 2 ? 0x7F : 0xF7;
        if (loaded && d->tf32 && byte % 4 == 3)
            round_to_tf32(shared + address - 3);
    }
}

/* Returns the bytes that it moved. */
static uint32_t copy_box(const tv_tma_job *job, const descriptor *d, unsigned char *shared,
                         uint32_t origin)
{
    int along[6] = {0};
    uint32_t length = (uint32_t)d->box[0] * d->bytes, rows = 0;
    for (uint32_t i = 0; i < job->rank; rows++) {
        copy_row(job, d, along, shared, job->buffer + rows * (d->span ? d->span : length), origin);
        for (i = 1; i < job->rank && (along[i] += d->steps[i]) >= d->box[i]; i++)
            along[i] = 0;
    }
    return rows * length;
}

static uint32_t *filled(void *region, uint32_t bytes, bool source)
{
    uint32_t *words = region;
    for (uint32_t i = 0; i < bytes / 4; i++)
        words[i] = source ? tv_tma_source_word(i) : TV_TMA_POISON;
    return words;
}

void mock_run_tma_jobs(void **arguments, unsigned blocks, const char *bug)
{
    const tv_tma_job *job = *(void **)arguments[0];
    char *maps = *(void **)arguments[1], *scratch = *(void **)arguments[2];
    tv_tma_outcome *outcome = *(void **)arguments[3];
    uint32_t *image = *(void **)arguments[4];
    for (; blocks--; job++, outcome++, maps += TV_TENSOR_MAP_BYTES) {
        uint32_t *shared = filled(malloc(job->shared_bytes), job->shared_bytes, job->store);
        uint32_t *global = filled(scratch + job->global, job->global_bytes, !job->store);
        uint32_t moved = copy_box(job, (const descriptor *)maps, (unsigned char *)shared,
                                  has_bug(bug, "phase") ? job->buffer : 0);
        outcome->completed = moved == job->expected_bytes && !has_bug(bug, "barrier");
        uint32_t *written = job->store ? global : shared;
        uint32_t bytes = job->store ? job->global_bytes : job->shared_bytes;
        written[0] ^= has_bug(bug, "stray");
        for (uint32_t i = 0; i < bytes / 4; i++)
            outcome->digest += tv_digest_weight(i) * written[i];
        if (image)
            memcpy(image, written, bytes);
        free(shared);
    }
}
