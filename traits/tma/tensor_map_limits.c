/* The limits are those of cuda.h in CUDA 13.0, corrected by what driver 580 and an sm_90 do. */
#include "traits/descriptor_limits.h"
#include "traits/tma/boxes.h"

#include <inttypes.h>

#define MAX_SIZE ((int64_t)1 << 32)
#define MAX_USABLE_SIZE ((int64_t)1 << 31)
#define STRIDE_BOUND ((int64_t)1 << 40)

enum { MAX_BOX = 256, MAX_STEP = 8, MIN_INTERLEAVED_RANK = 3, PADDED_ROW = 128 };
enum { MAX_ENCODED_BYTES = 228 << 10 };

typedef struct {
    tv_ctx *cx;
    const tv_tma *t;
    tv_plan *plan;
} checker;

static bool is_padded(const tv_tma *t)
{
    return t->type == TV_TMA_U4_PADDED || t->type == TV_TMA_U6_PADDED;
}

#define REQUIRE(c, ...) tv_check_field((c).cx, (c).plan, __VA_ARGS__)

static void require_swizzle(checker c, bool holds, tv_tma_swizzle legal, const char *limit)
{
    tv_check_enum_field(c.cx, c.plan, holds, "swizzle", tv_tma_swizzle_words[c.t->swizzle],
                        tv_tma_swizzle_words[legal], limit);
}

/* --- The descriptor --- */

static int64_t global_align(const tv_tma *t)
{
    return is_padded(t) || t->interleave == TV_TMA_INTERLEAVE_32B ? 32 : TV_TMA_CHUNK;
}

static tv_descriptor_field size_field(const tv_tma *t, int d)
{
    int64_t step = d ? 1 : is_padded(t) ? PADDED_ROW : t->type == TV_TMA_U4 ? 2 : 1;
    return (tv_descriptor_field){"sizes", t->dimensions[d].size, 1, MAX_USABLE_SIZE, step};
}

static void check_tensor(checker c, int d)
{
    tv_descriptor_field size = size_field(c.t, d);
    REQUIRE(c, size.value >= 1 && size.value <= MAX_SIZE, size, d, "from 1 to 2^32");
    REQUIRE(c, tv_is_multiple(size), size, d, "a multiple of %" PRId64 " for this type", size.step);
    if (!d)
        return;
    tv_descriptor_field stride = {"strides", c.t->dimensions[d].stride, 0, STRIDE_BOUND - 1,
                                  global_align(c.t)};
    REQUIRE(c, tv_is_within(stride), stride, d - 1, "at least 0 and less than 2^40 bytes");
    REQUIRE(c, !tv_is_within(stride) || tv_is_multiple(stride), stride, d - 1,
            "a multiple of %" PRId64 " bytes", stride.step);
}

static void check_row(checker c)
{
    const tv_tma *t = c.t;
    int64_t bits = tv_tma_bits(t->type), span = t->interleave ? 0 : tv_tma_swizzle_span(t->swizzle);
    tv_descriptor_field box = {"box", t->dimensions[0].box, PADDED_ROW, PADDED_ROW, 1};
    if (is_padded(t)) {
        REQUIRE(c, tv_is_within(box), box, 0, "128 for this type");
        return;
    }
    box = (tv_descriptor_field){"box", box.value, 1, span ? span * 8 / bits : MAX_BOX,
                                TV_TMA_CHUNK_BITS / bits};
    if (box.value < 1 || box.value > MAX_BOX)
        REQUIRE(c, false, box, 0, "from 1 to 256");
    else if (!tv_is_within(box))
        REQUIRE(c, false, box, 0, "at most %" PRId64 " elements, the swizzle's %" PRId64 " bytes",
                box.max, span);
    else
        REQUIRE(c, tv_is_multiple(box), box, 0,
                "a multiple of %" PRId64 " elements, which is 16 bytes", box.step);
}

static void check_box(checker c, int d)
{
    const tv_tma_dimension *m = &c.t->dimensions[d];
    tv_descriptor_field box = {"box", m->box, 1, MAX_BOX, 1};
    tv_descriptor_field step = {"element_strides", m->step, 1, MAX_STEP, 1};
    if (d)
        REQUIRE(c, tv_is_within(box), box, d, "from 1 to 256");
    else
        check_row(c);
    REQUIRE(c, tv_is_within(step), step, d, "from 1 to 8");
}

static void check_modes(checker c)
{
    const tv_tma *t = c.t;
    tv_descriptor_field rank = {"rank", t->rank, t->interleave ? MIN_INTERLEAVED_RANK : 1,
                                TV_TMA_MAX_RANK, 1};
    REQUIRE(c, tv_is_within(rank), rank, -1, "from %" PRId64 " to 5%s", rank.min,
            t->interleave ? " with an interleave" : "");
    tv_descriptor_field align = {"align", t->align, 1, INT32_MAX, global_align(t)};
    REQUIRE(c, tv_is_multiple(align), align, -1, "a multiple of %" PRId64 " bytes", align.step);
    tv_check_enum_field(c.cx, c.plan, !t->nan_fill || tv_tma_is_float(t->type), "fill", "nan",
                        "zero", "zero unless the type is floating-point, of 16 bits or more");
    if (!is_padded(t))
        return;
    bool six = t->type == TV_TMA_U6_PADDED;
    tv_check_enum_field(c.cx, c.plan, !six || !t->interleave, "interleave",
                        tv_tma_interleave_words[t->interleave], "0", "0 for this type");
    require_swizzle(c,
                    !t->swizzle || t->swizzle == TV_TMA_128B || t->swizzle == TV_TMA_ATOM_32B ||
                        (six && t->swizzle == TV_TMA_ATOM_64B),
                    TV_TMA_128B,
                    six ? "0, 128, atom_32b or atom_64b for this type"
                        : "0, 128 or atom_32b for this type");
}

static int64_t row_pitch(const tv_tma *t)
{
    if (t->interleave)
        return t->dimensions[0].box * tv_tma_bits(t->type) / 8;
    return is_padded(t) ? PADDED_ROW : tv_tma_pitch(t);
}

/* The box must fit in a block's shared memory. Each dimension, from the outermost inwards, is
 * reduced as far as needed. Call this only if the box's fields are otherwise legal. */
static void check_shared_capacity(checker c)
{
    const tv_tma *t = c.t;
    int64_t bytes = row_pitch(t);
    for (int d = 1; d < t->rank; d++)
        bytes *= tv_tma_box_count(t, d);
    for (int64_t left = bytes, d = t->rank - 1; d > 0 && left > tv_nvidia.shared_bytes; d--) {
        const tv_tma_dimension *m = &t->dimensions[d];
        left /= tv_tma_box_count(t, (int)d);
        int64_t max = left > tv_nvidia.shared_bytes ? 1 : tv_nvidia.shared_bytes / left * m->step;
        REQUIRE(c, m->box <= max, (tv_descriptor_field){"box", m->box, 1, max, 1}, (int)d,
                "less, for the box takes %" PRId64 " bytes of shared memory and a block has %d",
                bytes, tv_nvidia.shared_bytes);
    }
}

/* The size of a box as the driver computes it, which is at most its size in shared memory. */
static int64_t encoded_bytes(const tv_tma *t)
{
    int64_t bits = tv_tma_bits(t->type);
    for (int d = 0; d < t->rank; d++)
        bits *= t->dimensions[d].box / t->dimensions[d].step;
    return bits / 8;
}

void tv_tma_check_descriptor(tv_ctx *cx, const tv_tma *t, tv_plan *plan)
{
    checker c = {cx, t, plan};
    check_modes(c);
    for (int d = 0; d < t->rank; d++)
        check_tensor(c, d);
    for (int d = 0; d < t->rank; d++)
        check_box(c, d);
    if (!plan->errors.count && !tv_failed(cx) && encoded_bytes(t) > MAX_ENCODED_BYTES)
        check_shared_capacity(c);
}

/* --- The instruction --- */

static void check_coordinate(checker c, int d)
{
    const tv_tma *t = c.t;
    int64_t chunk = is_padded(t) ? PADDED_ROW : TV_TMA_CHUNK_BITS / tv_tma_bits(t->type);
    tv_descriptor_field at = {"at", t->dimensions[d].at, t->store ? 0 : INT32_MIN, INT32_MAX,
                              d || t->interleave ? 1 : chunk};
    if (!tv_is_within(at))
        REQUIRE(c, false, at, d, "from %s to 2^31-1%s", t->store ? "0" : "-2^31",
                t->store ? " in a store" : "");
    else
        REQUIRE(c, tv_is_multiple(at), at, d, "a multiple of %" PRId64 " elements%s", chunk,
                is_padded(t) ? " for this type" : ", which is 16 bytes");
}

void tv_tma_check_instruction(tv_ctx *cx, const tv_tma *t, tv_plan *plan)
{
    checker c = {cx, t, plan};
    if (!plan->errors.count && !tv_failed(cx))
        check_shared_capacity(c);
    for (int d = 0; d < t->rank; d++) {
        tv_descriptor_field size = size_field(t, d);
        REQUIRE(c, size.value <= MAX_USABLE_SIZE || size.value > MAX_SIZE, size, d,
                "at most 2^31, past which an sm_90 faults though the driver takes 2^32");
        check_coordinate(c, d);
    }
    tv_descriptor_field offset = {"smem_offset", t->smem_offset, 0, INT32_MAX, TV_TMA_LINE};
    REQUIRE(c, tv_is_multiple(offset), offset, -1, "a multiple of 128 bytes");
    require_swizzle(c, t->interleave != TV_TMA_INTERLEAVE_32B || t->swizzle == TV_TMA_32B,
                    TV_TMA_32B, "32 with an interleave of 32, though the driver does not check it");
    require_swizzle(c, t->store || t->type != TV_TMA_U6_PADDED || t->swizzle != TV_TMA_ATOM_64B,
                    TV_TMA_128B, "0, 128 or atom_32b to load this type");
    tv_check_enum_field(cx, plan, !t->store || t->type != TV_TMA_U4_PADDED, "type",
                        "CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN16B",
                        "CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B", "one that can be stored");
}

/* --- Reductions --- */

#define TYPE(name) (1U << TV_TMA_##name)
#define INTEGERS (TYPE(U32) | TYPE(S32) | TYPE(U64) | TYPE(S64))
#define BITS (INTEGERS & ~TYPE(S64))
#define HALVES (TYPE(F16) | TYPE(BF16))

/* The PTX ISA lists no sum of doubles or of tf32, which an sm_90 runs. It also allows the bitwise
 * ones on any 32 or 64 bits, but there they are illegal on floats and on int64_t. */
const tv_tma_reduction tv_tma_reductions[] = {
    {"add", BITS | HALVES | TYPE(F32) | TYPE(F32_FTZ) | TYPE(TF32) | TYPE(F64)},
    {"min", INTEGERS | HALVES},
    {"max", INTEGERS | HALVES},
    {"inc", TYPE(U32)},
    {"dec", TYPE(U32)},
    {"and", BITS, .bitwise = true},
    {"or", BITS, .bitwise = true},
    {"xor", BITS, .bitwise = true},
    {0},
};

const tv_tma_reduction *tv_tma_reduction_named(const char *name)
{
    for (const tv_tma_reduction *r = tv_tma_reductions; name && r->name; r++)
        if (tv_equal(r->name, name))
            return r;
    return NULL;
}

void tv_tma_check_reduction(tv_ctx *cx, const tv_tma *t, const tv_tma_reduction *reduction,
                            tv_plan *plan)
{
    if (reduction->types >> t->type & 1)
        return;
    tv_text legal = {.cx = cx};
    for (tv_tma_type type = 0; type < TV_TMA_TYPES; type++)
        if (reduction->types >> type & 1 && type != TV_TMA_F32_FTZ)
            tv_printf(&legal, "%s%s", legal.length ? ", " : "", tv_tma_type_text(type));
    tv_check_enum_field(
        cx, plan, false, "type", tv_tma_type_text(t->type), tv_tma_type_text(TV_TMA_U32),
        tv_format(cx, "one that %s can reduce: %s", reduction->name, tv_string(&legal)));
}
