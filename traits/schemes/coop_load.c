/* rocWMMA 1.6's CooperativeLoad: the waves of a workgroup share the load of one block.
 *
 * Here x runs along block_dim and y along block_k. A work item is the part of the block that one
 * wave covers with max_vector_width elements to a lane, so the block divides into (item, grid).
 * Each wave takes a run of the grid's items, y fastest, but walks the run as if it were a box.
 * That is right only when the run's length and the grid's extent in y divide one another:
 *
 *     a grid of 2x3, 3 waves      runs  0 0 1      boxes  0 0 1 (1)   past the block
 *                                       1 2 2             . 2 2
 */
#include "traits/schemes/schemes.h"

#include "algebra/evaluate.h"
#include "algebra/fit.h"
#include "base/arithmetic.h"

#include <inttypes.h>

enum { DIM, K, BITS, MATRIX_LAYOUT, DATA_LAYOUT, WIDTH, MAX_WIDTH, WAVE_SIZE, WAVE_COUNT, LDM };
enum { COL_ORTHO, COL_INLINE, ROW_ORTHO, ROW_INLINE };
enum { ROW_MAJOR, COL_MAJOR };
enum { MAX_WAVES = 1024, VECTOR_BITS = 128 };

typedef struct {
    int64_t dim, k, bits, width, max_width, lanes, waves, ldm;
    bool x_is_row;      /* col_ortho and col_inline */
    bool vector_on_x;   /* col_inline and row_inline */
    bool x_is_adjacent; /* in memory */
} loader;

typedef struct {
    int64_t x, y;
} point;

static point work_item_shape(const loader *p)
{
    int64_t x = tv_min(p->dim, p->lanes);
    return (point){x, p->lanes * p->max_width / x};
}

static point strides_of(const loader *p)
{
    return p->x_is_adjacent ? (point){1, p->ldm} : (point){p->ldm, 1};
}

/* Whether a load of `width` elements by each lane of a wave tiles the block. */
static bool tiles_block(const loader *p, int64_t width)
{
    int64_t n = p->lanes * width;
    return tv_divides(n, p->dim * p->k) &&
           (p->dim <= n ? tv_divides(p->dim, n) || tv_divides(p->k, n)
                        : tv_divides(n, p->dim) || tv_divides(n, p->k));
}

static bool max_width_fits_block(const loader *p)
{
    point item = work_item_shape(p);
    return tv_divides(item.y, p->k) && tiles_block(p, p->max_width) &&
           (!p->vector_on_x || tv_divides(p->max_width, item.x));
}

/* The default max_vector_width. As in rocWMMA it starts at 16 bytes and is halved, but here until
 * the load both compiles and stays inside the block. */
static int64_t widest_vector(loader p)
{
    p.max_width = VECTOR_BITS / p.bits;
    while (p.max_width > 1 && !max_width_fits_block(&p))
        p.max_width /= 2;
    return p.max_width;
}

static void read_layouts(tv_ctx *cx, const tv_call *call, loader *p)
{
    static const char *const matrix_layouts[] = {"col_ortho", "col_inline", "row_ortho",
                                                 "row_inline", NULL};
    static const char *const data_layouts[] = {"row_major", "col_major", NULL};
    size_t matrix = tv_arg_word(cx, call, MATRIX_LAYOUT, matrix_layouts, COL_ORTHO);
    p->x_is_row = matrix == COL_ORTHO || matrix == COL_INLINE;
    p->vector_on_x = matrix == COL_INLINE || matrix == ROW_INLINE;
    size_t along_vector = p->x_is_row == p->vector_on_x ? COL_MAJOR : ROW_MAJOR;
    size_t data = tv_arg_word(cx, call, DATA_LAYOUT, data_layouts, along_vector);
    p->x_is_adjacent = p->x_is_row == (data == COL_MAJOR);
}

static const void *read_loader(tv_ctx *cx, const tv_call *call)
{
    loader p = {0};
    p.dim = tv_arg_count(cx, call, DIM, 1);
    p.k = tv_arg_count(cx, call, K, 1);
    p.bits = tv_arg_element_bits(cx, call, BITS);
    read_layouts(cx, call, &p);
    p.lanes = tv_arg_count(cx, call, WAVE_SIZE, 64);
    if (p.lanes != 32 && p.lanes != 64)
        return tv_fail_at(cx, call->spans[WAVE_SIZE],
                          "'wave_size' must be 32 or 64, but is %" PRId64, p.lanes);
    p.waves = tv_arg_int64(cx, call, WAVE_COUNT, 1, MAX_WAVES, 1);
    p.max_width =
        tv_arg_count(cx, call, MAX_WIDTH, tv_arg_count(cx, call, WIDTH, widest_vector(p)));
    p.width = tv_arg_count(cx, call, WIDTH, p.vector_on_x == p.x_is_adjacent ? p.max_width : 1);
    p.ldm = tv_arg_int64(cx, call, LDM, 1, TV_MAX_EXTENT, p.x_is_adjacent ? p.dim : p.k);
    return tv_duplicate(cx, &p, sizeof p);
}

static tv_plan *find_compile_error(tv_ctx *cx, const loader *p)
{
    point item = work_item_shape(p);
    if (!tv_divides(item.x, p->dim))
        return tv_uncompilable_plan(cx, "block_dim",
                                    "block_dim %" PRId64 " exceeds the wave size %" PRId64
                                    ", and is not a multiple of it",
                                    p->dim, p->lanes);
    if (!tv_divides(item.y, p->k))
        return tv_uncompilable_plan(cx, "block_k",
                                    "block_k %" PRId64 " is not a multiple of %" PRId64
                                    ", the k step that one wave covers",
                                    p->k, item.y);
    if (!tv_divides(p->width, p->max_width))
        return tv_uncompilable_plan(cx, "vector_width",
                                    "vector_width %" PRId64
                                    " does not divide max_vector_width %" PRId64,
                                    p->width, p->max_width);
    if (!tiles_block(p, p->width))
        return tv_uncompilable_plan(cx, "io_size",
                                    "a wave-wide load of %" PRId64
                                    " elements does not tile the %" PRId64 "x%" PRId64 " block",
                                    p->lanes * p->width, p->dim, p->k);
    return NULL;
}

/* How the grid of work items is distributed over the waves. */
typedef struct {
    point grid, box;
    int64_t waves, run; /* the waves that are active, and the items of each */
} split;

static split split_of(const loader *p)
{
    point item = work_item_shape(p);
    split s = {.grid = {p->dim / item.x, p->k / item.y}, .waves = p->waves};
    while (!tv_divides(s.waves, s.grid.x * s.grid.y))
        s.waves /= 2;
    s.run = s.grid.x * s.grid.y / s.waves;
    s.box = (point){(s.run - 1) / s.grid.y + 1, (s.run - 1) % s.grid.y + 1};
    return s;
}

/* (y, x) of a work item -> its offset. */
static const tv_layout *grid_layout(tv_ctx *cx, const loader *p)
{
    point item = work_item_shape(p), stride = strides_of(p);
    const tv_layout *block =
        TV_LAYOUT(cx, tv_leaf64(cx, p->k, stride.y), tv_leaf64(cx, p->dim, stride.x));
    const tv_tuple *tiler = tv_tuple_of_words(cx, (int64_t[]){item.y, item.x}, 2);
    return tv_mode_at(cx, tv_zipped_divide(cx, block, tiler), 1);
}

/* A lane's register -> its offset from the lane's first. A vector is read from adjacent addresses,
 * whichever way its axis runs. */
static const tv_layout *value_layout(tv_ctx *cx, const loader *p, const tv_layout *grid, point box)
{
    point stride = strides_of(p);
    int64_t next_vector = p->width * (p->vector_on_x ? stride.x : stride.y);
    return TV_LAYOUT(
        cx, tv_leaf64(cx, p->width, 1), tv_leaf64(cx, p->max_width / p->width, next_vector),
        tv_composition_by(cx, grid, tv_tuple_of_words(cx, (int64_t[]){box.y, box.x}, 2)));
}

/* A thread's first offset within a work item. rocWMMA computes it from the thread's index in the
 * workgroup, so it is a function of the lane only when the item's width divides the wave size. */
static int64_t start_in_item(const loader *p, int64_t thread)
{
    point item = work_item_shape(p), stride = strides_of(p);
    int64_t x = (p->vector_on_x ? thread * p->max_width : thread) % item.x;
    int64_t y = p->vector_on_x ? thread * p->max_width / item.x : thread / item.x * p->max_width;
    return x * stride.x + y % item.y * stride.y;
}

/* The first offset of each thread of the active waves. */
static const int64_t *starts_of(tv_ctx *cx, const loader *p, const split *s, const tv_layout *grid)
{
    int64_t *starts = tv_plan_offsets(cx, s->waves, p->lanes, 1);
    for (int64_t wave = 0; starts && wave < s->waves; wave++) {
        int64_t item = tv_at(cx, grid, tv_int_of(wave * s->run)).word;
        for (int64_t thread = wave * p->lanes; thread < (wave + 1) * p->lanes; thread++)
            starts[thread] = item + start_in_item(p, thread);
    }
    return starts;
}

static void lower_loads(tv_ctx *cx, const loader *p, const split *s, tv_plan *plan)
{
    point stride = strides_of(p);
    tv_window block = p->x_is_row ? tv_whole_window(p->dim, p->k, stride.x, stride.y)
                                  : tv_whole_window(p->k, p->dim, stride.y, stride.x);
    int64_t count = s->box.x * s->box.y * p->max_width, active_threads = s->waves * p->lanes;
    int64_t *offsets = tv_plan_offsets(cx, p->waves, p->lanes, count);
    plan->src = tv_window_side(cx, &block, TV_GLOBAL, TV_REGISTERS, p->bits, p->width);
    plan->src.instruction = (tv_instruction){0}; /* AMD's loads are not PTX, and take any address */
    const tv_layout *grid = grid_layout(cx, p), *value = value_layout(cx, p, grid, s->box);
    const int64_t *starts = starts_of(cx, p, s, grid), *values = tv_tabulate(cx, value).at;
    if (tv_failed(cx))
        return;
    for (int64_t thread = 0; thread < plan->threads; thread++)
        for (int64_t v = 0; v < count; v++)
            offsets[thread * count + v] =
                thread < active_threads ? starts[thread] + values[v] : TV_NO_ACCESS;
    tv_set_accesses(cx, &plan->src, &block, offsets, plan->threads, count / p->width);

    const tv_layout *threads = tv_fit_2d(cx, starts, (size_t)p->lanes, (size_t)s->waves);
    if (threads)
        tv_remark(cx, plan, "thread map %s, from ((lane, wave), value) to the offset",
                  tv_layout_text(cx, TV_LAYOUT(cx, threads, tv_coalesce(cx, value))));
}

static void add_remarks(tv_ctx *cx, const loader *p, const split *s, tv_plan *plan)
{
    point item = work_item_shape(p);
    int64_t items = s->grid.x * s->grid.y;
    tv_remark(cx, plan,
              "vector width %" PRId64 " of %" PRId64 ", stride counts (%" PRId64 ",%" PRId64
              ",%" PRId64 "), a fragment of %" PRId64,
              p->width, p->max_width, s->grid.x, s->grid.y, p->max_width / p->width,
              p->dim * p->k / p->lanes);
    tv_remark(cx, plan,
              "%" PRId64 " work item%s on %" PRId64 " of %" PRId64 " wave%s: %" PRId64
              " each, walked as (%" PRId64 ",%" PRId64 ")",
              items, tv_plural(items), s->waves, p->waves, tv_plural(p->waves), s->run, s->box.x,
              s->box.y);
    if (!tv_divides(item.x, p->lanes))
        tv_remark(cx, plan, "block_dim %" PRId64 " does not divide the wave, so lanes repeat",
                  p->dim);
    if (p->width > 1 && p->vector_on_x != p->x_is_adjacent)
        tv_remark(cx, plan, "the vectors run along %s, which is not contiguous in this data layout",
                  p->vector_on_x ? "block_dim" : "block_k");
}

/* rocWMMA divides the block evenly among the lanes' fragments, even if a lane loads more. */
static void check_fragment_overrun(tv_ctx *cx, const loader *p, tv_plan *plan)
{
    int64_t capacity = p->dim * p->k / p->lanes, loaded = plan->src.steps * plan->src.width;
    if (loaded > capacity)
        tv_add_plan_error(cx, plan, TV_PLAN_OUT_OF_BOUNDS,
                          "each lane loads %" PRId64 " elements into a fragment of %" PRId64
                          ", and overruns it by %" PRId64,
                          loaded, capacity, loaded - capacity);
}

static tv_plan *lower_loader(tv_ctx *cx, const void *parameters)
{
    const loader *p = parameters;
    tv_plan *plan = find_compile_error(cx, p);
    if (plan)
        return plan;
    if (p->ldm * (p->x_is_adjacent ? p->k : p->dim) > UINT32_MAX)
        return tv_exceed(cx, "the block spans 2^32 elements or more, and rocWMMA's offsets have "
                             "32 bits; how they wrap is not modelled");
    plan = TV_MAKE(cx, tv_plan, .threads = p->waves * p->lanes,
                   .target = tv_target_with_lanes(cx, p->lanes));
    if (!plan)
        return NULL;
    split s = split_of(p);
    lower_loads(cx, p, &s, plan);
    add_remarks(cx, p, &s, plan);
    check_fragment_overrun(cx, p, plan);
    return plan;
}

static const tv_scheme scheme = {read_loader, lower_loader};

const tv_function tv_coop_load_functions[] = {
    {"coop_load",
     "block_dim, block_k, element_bits?, matrix_layout?, data_layout?, vector_width?, "
     "max_vector_width?, wave_size?, wave_count?, ldm?",
     tv_sweep, "The plan of rocWMMA's CooperativeLoad: several waves share the load of one block.",
     "coop_load(64, 16, wave_count=1..4)[2]", "coop_load(block_dim=64, block_k=16, wave_count=3)",
     &scheme},
    {0},
};
