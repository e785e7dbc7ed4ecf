/* Generates the copies of CuTe's TMA builders. The tile is a matrix whose rows are contiguous, and
 * the buffer is made of blocks of 8 rows, as tile_to_shape makes it. The lowest choices are the
 * simplest, so a copy shrinks to one unswizzled box that one CTA loads. */
#include "traits/tma/builder.h"
#include "verify/campaign/kind.h"

enum { BLOCK_ROWS = 8, MAX_TILE_BYTES = 32 << 10 };

typedef struct {
    int64_t bytes;            /* of an element */
    int swizzle;              /* as tv_tma_swizzle */
    int64_t width;            /* of a block, in elements */
    int64_t across, down;     /* the blocks of the tile */
    bool row_of_blocks_first; /* so that a box has only one block's rows */
    bool transposed;          /* the rows run along mode 0 */
} tile;

static const tv_tensor_element elements[] = {
    {"uint8_t", 8}, {"half_t", 16},     {"bfloat16_t", 16}, {"float", 32},    {"uint32_t", 32},
    {"int", 32},    {"tfloat32_t", 32}, {"double", 64},     {"uint64_t", 64}, {"int64_t", 64},
};

#define REDUCE(kind) "CopyReduceBulkTensorTileS2GOp(ReductionKind." #kind ")"

static const char *const reductions[] = {
    "SM90_TMA_REDUCE_ADD", REDUCE(MIN), REDUCE(MAX), REDUCE(INC),
    REDUCE(DEC),           REDUCE(AND), REDUCE(OR),  REDUCE(XOR)};

/* A store stands in for a reduction that does not take the type, and for tf32's sum, whose
 * rounding is not known. */
static const tv_tma_op *choose_op(tv_choices *choices, tv_tensor_element element)
{
    static const char *const names[] = {"SM90_TMA_LOAD", "SM90_TMA_LOAD_MULTICAST",
                                        "SM90_TMA_STORE", NULL};
    const char *name = TV_CHOOSE_FROM(choices, names);
    tv_tma_type type = TV_TMA_U8;
    tv_tma_type_of(element, &type);
    const tv_tma_op *fitting[TV_COUNT(reductions)] = {tv_tma_op_named("SM90_TMA_STORE")};
    int64_t count = 0;
    for (size_t i = 0; i < TV_COUNT(reductions); i++) {
        const tv_tma_op *op = tv_tma_op_named(reductions[i]);
        if (tv_tma_reduction_named(op->reduction)->types >> type & 1 && type != TV_TMA_TF32)
            fitting[count++] = op;
    }
    const tv_tma_op *reduction = fitting[tv_choose(choices, 0, count - 1)];
    return name ? tv_tma_op_named(name) : reduction;
}

static tile choose_tile(tv_choices *choices, int64_t bytes)
{
    tile t = {bytes, (int)tv_choose(choices, TV_TMA_UNSWIZZLED, TV_TMA_128B)};
    int64_t chunks = tv_choose(choices, 1, 8);
    t.width = (t.swizzle ? (int64_t)1 << t.swizzle : chunks) * TV_TMA_CHUNK / bytes;
    t.across = tv_choose(choices, 1, 3);
    t.down = tv_choose(choices, 1,
                       tv_min(16, MAX_TILE_BYTES / (BLOCK_ROWS * t.width * bytes * t.across)));
    t.row_of_blocks_first = tv_choose_one_in(choices, 2) && t.across > 1;
    t.transposed = tv_choose_one_in(choices, 2);
    return t;
}

static const tv_layout *matrix(tv_ctx *cx, const tile *t, const tv_layout *down,
                               const tv_layout *across, const tv_layout *third)
{
    const tv_layout *modes[] = {t->transposed ? across : down, t->transposed ? down : across,
                                third};
    return tv_layout_list(cx, modes, third ? 3 : 2);
}

static const tv_layout *buffer_of(tv_ctx *cx, const tile *t, const tv_layout *stages)
{
    int64_t block = BLOCK_ROWS * t->width;
    const tv_layout *down =
        TV_LAYOUT(cx, tv_leaf64(cx, BLOCK_ROWS, t->width),
                  tv_leaf64(cx, t->down, block * (t->row_of_blocks_first ? t->across : 1)));
    const tv_layout *across =
        TV_LAYOUT(cx, tv_leaf64(cx, t->width, 1),
                  tv_leaf64(cx, t->across, block * (t->row_of_blocks_first ? 1 : t->down)));
    const tv_layout *plain = matrix(cx, t, tv_coalesce(cx, down), tv_coalesce(cx, across), stages);
    tv_swizzle swizzle = {t->swizzle, __builtin_ctzll((uint64_t)(TV_TMA_CHUNK / t->bytes)), 3};
    return t->swizzle ? tv_with_outer(cx, plain, TV_MAKE(cx, tv_outer, swizzle)) : plain;
}

/* Each CTA's share of a box is whole rows, and starts on a line of shared memory. */
static int64_t choose_ctas(tv_choices *choices, const tile *t)
{
    int64_t rows = BLOCK_ROWS * (t->row_of_blocks_first ? 1 : t->down);
    int64_t ctas = tv_choose(choices, 1, TV_TMA_MAX_CTAS);
    while (rows % ctas || rows / ctas * t->width * t->bytes % TV_TMA_LINE)
        ctas--;
    return ctas;
}

/* The size of a mode in which tile `at` is mostly whole, and otherwise ends at a multiple of
 * `unit`. */
static int64_t choose_size(tv_choices *choices, int64_t length, int64_t at, int64_t unit)
{
    int64_t size = (at + 1) * length + tv_choose(choices, 0, 2) * unit;
    return tv_choose_one_in(choices, 3) ? at * length + tv_choose(choices, 1, length / unit) * unit
                                        : size;
}

/* Its rows are padded, because CuTe would merge them into longer ones than a swizzle allows. */
static const tv_layout *choose_global(tv_ctx *cx, tv_choices *choices, const tile *t, bool stores,
                                      const tv_tuple **at)
{
    int64_t chunk = TV_TMA_CHUNK / t->bytes, length = t->width * t->across;
    int64_t row = tv_choose(choices, 0, 2), column = tv_choose(choices, 0, 2);
    int64_t rows = tv_max(choose_size(choices, BLOCK_ROWS * t->down, row, 1), 2);
    int64_t columns = tv_max(choose_size(choices, length, column, stores ? chunk : 1), 2);
    int64_t pitch = tv_round_up(tv_max(columns, length), chunk) + tv_choose(choices, 1, 4) * chunk;
    int64_t batches = tv_choose(choices, 1, 3);
    int64_t place[] = {t->transposed ? column : row, t->transposed ? row : column,
                       tv_choose(choices, 0, batches - 1)};
    *at = tv_tuple_of_words(cx, place, batches > 1 ? 3 : 2);
    return matrix(cx, t, tv_leaf64(cx, rows, pitch), tv_leaf64(cx, columns, 1),
                  batches > 1 ? tv_leaf64(cx, batches, rows * pitch) : NULL);
}

tv_tma_copy tv_generate_tma_copy(tv_ctx *cx, tv_choices *choices)
{
    static const int64_t aligns[] = {256, 128, 64, 32, 16};
    tv_tensor global = {.space = TV_GLOBAL, .element = TV_CHOOSE_FROM(choices, elements)};
    tv_tma_request request = {.op = choose_op(choices, global.element)};
    request.builder =
        tv_tma_builder_named(tv_choose_one_in(choices, 2) ? "make_tma_atom" : "make_tma_copy");
    tile t = choose_tile(choices, global.element.bits / 8);
    bool stores = tv_tma_writes_global(request.op);
    bool divided = request.op->multicast || (stores && tv_choose_one_in(choices, 4));
    request.cluster = tv_tuple_int64(cx, divided ? choose_ctas(choices, &t) : 1);

    tv_tma_copy copy = {.align = TV_TMA_PERIOD};
    global.align = TV_CHOOSE_FROM(choices, aligns);
    request.global = tv_make_tensor(cx, &global, choose_global(cx, choices, &t, stores, &copy.at));
    const tv_layout *one = buffer_of(cx, &t, NULL);
    request.shared = tv_as_tma_buffer(cx, one, global.element);
    request.tiler = tv_product_each(cx, tv_shape(cx, one));
    copy.stage = tv_choose(choices, 0, 3);
    int64_t stage = tv_size(cx, one).word + tv_choose(choices, 0, 7) * TV_TMA_LINE / t.bytes;
    copy.buffer = buffer_of(cx, &t, copy.stage ? tv_leaf64(cx, copy.stage + 1, stage) : NULL);
    return tv_with_tma_request(cx, &copy, &request);
}
