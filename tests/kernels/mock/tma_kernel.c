/* kernels/device/tma_jobs.cu on the CPU, with a TMA unit that copies a byte at a time. */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "tests/kernels/mock/kernels.h"

#include "kernels/device/tma_jobs.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned char *base;
    int64_t sizes[5], strides[4];
    uint16_t box[5];
    uint8_t steps[5], bytes, span;
    uint8_t type;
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
    descriptor d = {base,
                    .bytes = bytes[type],
                    .span = (uint8_t)(swizzle ? 16 << swizzle : 0),
                    .type = (uint8_t)type,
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

/* --- Reductions --- */

/* The bits of the mantissa, or 0 for an integer. Only normal numbers are reduced. */
static int mantissa_bits(const descriptor *d)
{
    static const int bits[16] = {[CU_TENSOR_MAP_DATA_TYPE_FLOAT16] = 10,
                                 [CU_TENSOR_MAP_DATA_TYPE_BFLOAT16] = 7,
                                 [CU_TENSOR_MAP_DATA_TYPE_FLOAT32] = 23,
                                 [CU_TENSOR_MAP_DATA_TYPE_FLOAT64] = 52};
    return bits[d->type];
}

/* Any element, with a float's exponent still biased. */
static long double number_of(const descriptor *d, uint64_t bits)
{
    int mantissa = mantissa_bits(d);
    uint64_t sign = (uint64_t)1 << (8 * d->bytes - 1), one = (uint64_t)1 << mantissa;
    if (mantissa)
        return ldexpl(bits & sign ? -1 : 1, (int)((bits & ~sign) >> mantissa)) * (one + bits % one);
    bool is_signed =
        d->type == CU_TENSOR_MAP_DATA_TYPE_INT32 || d->type == CU_TENSOR_MAP_DATA_TYPE_INT64;
    return is_signed && bits & sign ? (long double)(bits & ~sign) - sign : bits;
}

static uint64_t float_bits(const descriptor *d, long double number)
{
    int mantissa = mantissa_bits(d), exponent = ilogbl(number) - mantissa;
    uint64_t fraction = (uint64_t)rintl(ldexpl(fabsl(number), -exponent)) - (1ULL << mantissa);
    return (uint64_t)(number < 0) << (8 * d->bytes - 1) | (uint64_t)exponent << mantissa | fraction;
}

static void store_element(uint32_t operation, const descriptor *d, unsigned char *to,
                          const unsigned char *from)
{
    uint64_t a = 0, b = 0;
    memcpy(&a, to, d->bytes);
    memcpy(&b, from, d->bytes);
    if (operation == TV_ISSUE_ADD)
        b = mantissa_bits(d) ? float_bits(d, number_of(d, a) + number_of(d, b)) : a + b;
    else if (operation == TV_ISSUE_MIN || operation == TV_ISSUE_MAX)
        b = (number_of(d, a) < number_of(d, b)) == (operation == TV_ISSUE_MIN) ? a : b;
    else if (operation == TV_ISSUE_INC)
        b = a < b ? a + 1 : 0;
    else if (operation == TV_ISSUE_DEC)
        b = a && a <= b ? a - 1 : b;
    else if (operation != TV_ISSUE_STORE)
        b = operation == TV_ISSUE_AND ? a & b : operation == TV_ISSUE_OR ? a | b : a ^ b;
    memcpy(to, &b, d->bytes);
}

/* --- Boxes --- */

/* One instruction, on the shared region of one CTA. */
typedef struct {
    const tv_tma_job *job;
    const descriptor *map;
    const tv_issued_box *box;
    unsigned char *shared;
    const char *bug;
} instruction;

/* `along` is the row's coordinate in the box, and `start` its address. */
static void copy_row(const instruction *in, const int *along, uint32_t start)
{
    const descriptor *d = in->map;
    bool inside = true;
    int64_t row = 0, end = d->sizes[0] * d->bytes;
    uint32_t origin = has_bug(in->bug, "phase") ? (uint32_t)in->job->buffer + in->box->start : 0;
    uint32_t operation = in->job->operation;
    for (uint32_t i = 1; i < in->job->rank; i++) {
        int64_t coordinate = (int64_t)in->box->at[i] + along[i];
        inside = inside && coordinate >= 0 && coordinate < d->sizes[i];
        row += coordinate * d->strides[i - 1];
    }
    for (uint32_t byte = 0; byte < (uint32_t)d->box[0] * d->bytes; byte++) {
        uint32_t address = start + byte - origin;
        address = origin + (d->span ? address ^ (address >> 3 & (d->span - 16U)) : address);
        int64_t x = (int64_t)in->box->at[0] * d->bytes + byte;
        if (tv_tma_job_stores(in->job)) {
            if (inside && x / 16 * 16 < end && byte % d->bytes == 0)
                store_element(has_bug(in->bug, "overwrite") ? TV_ISSUE_STORE : operation, d,
                              d->base + row + x, in->shared + address);
            continue;
        }
        bool loaded = inside && x >= 0 && x < end;
        in->shared[address] = loaded ? d->base[row + x] : !d->nan ? 0 : byte % 2 ? 0x7F : 0xF7;
        if (loaded && d->tf32 && byte % 4 == 3)
            round_to_tf32(in->shared + address - 3);
    }
}

/* Returns the bytes that it moved. */
static uint32_t copy_box(const instruction *in)
{
    const descriptor *d = in->map;
    int along[6] = {0};
    uint32_t length = (uint32_t)d->box[0] * d->bytes, rows = 0;
    uint32_t start = (uint32_t)in->job->buffer + in->box->start;
    for (uint32_t i = 0; i < in->job->rank; rows++) {
        copy_row(in, along, start + rows * (d->span ? d->span : length));
        for (i = 1; i < in->job->rank && (along[i] += d->steps[i]) >= d->box[i]; i++)
            along[i] = 0;
    }
    return rows * length;
}

void mock_issue_box(uint32_t operation, uint32_t rank, const void *map, const tv_issued_box *box,
                    void *buffer)
{
    copy_box(&(instruction){&(tv_tma_job){.operation = operation, .rank = rank}, map, box, buffer});
}

/* Runs the boxes that reach one CTA's region. Returns whether its barrier completes. */
static bool run_cta(instruction in, uint32_t cta)
{
    const tv_tma_job *job = in.job;
    uint32_t moved = 0;
    for (uint32_t i = 0; i < job->ctas * job->boxes; i++, in.box++)
        if (i / job->boxes == cta ||
            (job->operation == TV_ISSUE_MULTICAST && !has_bug(in.bug, "unicast")))
            moved += copy_box(&in);
    return (tv_tma_job_stores(job) || moved == job->expected_bytes) && !has_bug(in.bug, "barrier");
}

static void fill(const tv_tma_job *job, uint32_t *words, uint32_t bytes, bool source)
{
    for (uint32_t i = 0; i < bytes / 4; i++)
        words[i] = source ? tv_tma_source_word(job, i) : TV_TMA_POISON;
}

void mock_run_tma_jobs(void **arguments, unsigned clusters, const char *bug)
{
    const tv_tma_job *job = *(void **)arguments[0];
    char *maps = *(void **)arguments[1], *scratch = *(void **)arguments[2];
    tv_tma_outcome *outcome = *(void **)arguments[3];
    uint32_t *image = *(void **)arguments[4];
    const tv_issued_box *boxes = *(void **)arguments[5];
    for (; clusters--; job++, outcome++, maps += TV_TENSOR_MAP_BYTES) {
        bool stores = tv_tma_job_stores(job);
        uint32_t *shared = malloc((size_t)job->ctas * job->shared_bytes);
        uint32_t *global = (void *)(scratch + job->global);
        fill(job, global, job->global_bytes, !stores);
        for (uint32_t cta = 0; cta < job->ctas; cta++) {
            uint32_t *own = shared + cta * job->shared_bytes / 4;
            fill(job, own, job->shared_bytes, stores);
            instruction first = {job, (void *)maps, boxes + job->first_box, (void *)own, bug};
            outcome->timed_out += !run_cta(first, cta);
        }
        uint32_t *written = stores ? global : shared, bytes = tv_tma_destination_bytes(job);
        written[0] ^= has_bug(bug, "stray");
        for (uint32_t i = 0; i < bytes / 4; i++)
            outcome->digest += tv_digest_weight(i) * written[i];
        if (image)
            memcpy(image, written, bytes);
        free(shared);
    }
}
