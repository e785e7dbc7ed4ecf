/* xFormers' TileSmemLoader: CUTLASS 2's PitchLinearStripminedThreadMap, with a predicated iterator
 * over a row-major matrix in global memory and a regular one over the tile in shared memory.
 *
 * Strip-mining is a product of layouts: an access, repeated over the threads, repeated until the
 * row-major tile is covered. Nothing makes the last repeat end where the tile does:
 *
 *     3x8 tile, 4 threads, 4 wide      0 0 0 0 1 1 1 1
 *                                      2 2 2 2 3 3 3 3
 *                                      0 0 0 0 1 1 1 1
 *                                     (2 2 2 2 3 3 3 3)   past the tile
 *
 * The guards, and the shorter advance after the first load, are computed without layouts. */
#include "traits/schemes/schemes.h"

#include "algebra/evaluate.h"
#include "base/arithmetic.h"
#include "traits/families/access.h"

#include <inttypes.h>

enum { TILE_ROWS, TILE_COLS, THREADS, WIDTH, BITS, ROWS, COLS, LD, ROW_OFFSET, COL_OFFSET, TILES };
enum { MAX_PREDICATES = 64, VECTOR_BITS = 128 };

typedef struct {
    int64_t tile_rows, tile_cols, threads, width, bits;
    int64_t rows, cols, ld, row_offset, col_offset, tiles;
} loader;

static const void *read_loader(tv_ctx *cx, const tv_call *call)
{
    loader p;
    p.tile_rows = tv_arg_count(cx, call, TILE_ROWS, 1);
    p.tile_cols = tv_arg_count(cx, call, TILE_COLS, 1);
    p.threads = tv_arg_count(cx, call, THREADS, 1);
    p.bits = tv_arg_element_bits(cx, call, BITS);
    p.width = tv_arg_count(cx, call, WIDTH, VECTOR_BITS / p.bits);
    p.row_offset = tv_arg_int64(cx, call, ROW_OFFSET, 0, TV_MAX_EXTENT, 0);
    p.col_offset = tv_arg_int64(cx, call, COL_OFFSET, 0, TV_MAX_EXTENT, 0);
    p.tiles = tv_arg_count(cx, call, TILES, 1);
    p.rows = tv_arg_int64(cx, call, ROWS, 0, TV_MAX_EXTENT, p.row_offset + p.tiles * p.tile_rows);
    p.cols = tv_arg_int64(cx, call, COLS, 0, TV_MAX_EXTENT, p.col_offset + p.tile_cols);
    p.ld = tv_arg_int64(cx, call, LD, 1, TV_MAX_EXTENT, p.cols ? p.cols : 1);
    return tv_duplicate(cx, &p, sizeof p);
}

/* Accesses by one thread in one load. */
static int64_t steps_of(const loader *p)
{
    return tv_ceil_div(p->tile_rows * p->tile_cols, p->threads * p->width);
}

static tv_plan *find_compile_error(tv_ctx *cx, const loader *p)
{
    int64_t per_row = p->tile_cols / p->width, bits = p->width * p->bits;
    if (!tv_divides(p->width, p->tile_cols))
        return tv_uncompilable_plan(cx, "access_width",
                                    "a tile row of %" PRId64
                                    " elements is not a whole number of accesses of %" PRId64,
                                    p->tile_cols, p->width);
    if (!tv_divides(p->threads, per_row) && !tv_divides(per_row, p->threads))
        return tv_uncompilable_plan(cx, "threads",
                                    "of %" PRId64 " threads and %" PRId64
                                    " accesses to a row, neither divides the other",
                                    p->threads, per_row);
    if (steps_of(p) > MAX_PREDICATES)
        return tv_uncompilable_plan(cx, "predicates",
                                    "a thread would need %" PRId64
                                    " guarded accesses, and the iterator holds %d predicates",
                                    steps_of(p), MAX_PREDICATES);
    if (bits < 8 || bits > 256 || !tv_is_power_of_two(bits))
        return tv_uncompilable_plan(cx, "access_size",
                                    "no load exists for an access of %" PRId64
                                    " bits, only for 1, 2, 4, 8, 16 or 32 bytes",
                                    bits);
    return NULL;
}

/* (thread, value) -> index in the row-major tile. */
static const tv_layout *thread_map(tv_ctx *cx, const loader *p)
{
    const tv_layout *access = tv_leaf64(cx, p->width, 1);
    const tv_layout *strip =
        tv_logical_product(cx, access, tv_tiler(cx, tv_leaf64(cx, p->threads, 1)));
    const tv_layout *all =
        tv_logical_product(cx, strip, tv_tiler(cx, tv_leaf64(cx, steps_of(p), 1)));
    return TV_LAYOUT(cx, tv_mode_at(cx, strip, 1),
                     tv_coalesce(cx, TV_LAYOUT(cx, access, tv_mode_at(cx, all, 1))));
}

/* The rows of the first load: the remainder comes first, so that later loads need no row guard. */
static int64_t residue_rows(const loader *p)
{
    int64_t remainder = (p->rows - p->row_offset) % p->tile_rows;
    return remainder ? remainder : p->tile_rows;
}

/* The offset from which load k reads the access that starts at this index of the tile. The guard
 * tests only the access's first element. */
static int64_t global_offset(const loader *p, int64_t k, int64_t index)
{
    int64_t residue = residue_rows(p), column = p->col_offset + index % p->tile_cols;
    int64_t row = p->row_offset + index / p->tile_cols + (k ? residue + (k - 1) * p->tile_rows : 0);
    if (column >= p->cols || (k == 0 && row >= tv_min(p->rows, p->row_offset + residue)))
        return TV_GUARDED_OFF;
    return row * p->ld + column;
}

/* Returns how many elements are guarded off, and so keep the zero of the cleared fragment. */
static int64_t lower_loads(tv_ctx *cx, const loader *p, const int64_t *indices, tv_side *side)
{
    int64_t values = steps_of(p) * p->width, zeros = 0;
    int64_t *offsets = tv_plan_offsets(cx, p->threads, p->tiles, values), *out = offsets;
    tv_window window = tv_whole_window(p->tiles * p->tile_rows, p->tile_cols, p->ld, 1);
    window.origin = p->row_offset * p->ld + p->col_offset;
    window.rows_inside = tv_min(window.rows, p->rows - p->row_offset);
    window.columns_inside = tv_min(window.columns, p->cols - p->col_offset);
    *side = tv_window_side(cx, &window, TV_GLOBAL, TV_REGISTERS, p->bits, p->width);
    side->instruction =
        tv_access_instruction(TV_GLOBAL, TV_REGISTERS, side->element_bits * (int)side->width, true);
    for (int64_t thread = 0; !tv_failed(cx) && thread < p->threads; thread++) {
        for (int64_t k = 0; k < p->tiles; k++) {
            for (int64_t v = 0; v < values; v += p->width) {
                int64_t first = global_offset(p, k, indices[thread * values + v]);
                for (int64_t e = 0; e < p->width; e++)
                    *out++ = tv_is_offset(first) ? first + e : first;
                zeros += tv_is_offset(first) ? 0 : p->width;
            }
        }
    }
    tv_set_accesses(cx, side, &window, offsets, p->threads, p->tiles * steps_of(p));
    return zeros;
}

/* All loads are stored to the same offsets, so the side has one load's stores, with no guard. */
static void lower_stores(tv_ctx *cx, const loader *p, const int64_t *indices, tv_side *side)
{
    int64_t parts = p->width * p->bits > VECTOR_BITS ? 2 : 1; /* no store is wider than 16 bytes */
    tv_window tile = tv_whole_window(p->tile_rows, p->tile_cols, p->tile_cols, 1);
    *side = tv_window_side(cx, &tile, TV_REGISTERS, TV_SHARED, p->bits, p->width / parts);
    tv_set_accesses(cx, side, &tile, indices, p->threads, steps_of(p) * parts);
}

static void add_remarks(tv_ctx *cx, const loader *p, const tv_layout *map, int64_t zeros,
                        tv_plan *plan)
{
    int64_t per_row = p->tile_cols / p->width, residue = residue_rows(p);
    bool wide = p->threads < per_row;
    int64_t across = wide ? per_row / p->threads : 1, row_delta = wide ? 1 : p->threads / per_row;
    int64_t down = steps_of(p) / across;
    tv_remark(cx, plan, "thread map %s, from (thread, value) to the row-major tile",
              tv_layout_text(cx, map));
    tv_remark(cx, plan,
              "iterations (%" PRId64 ",%" PRId64 "), delta (%" PRId64 ",%" PRId64
              "), a fragment of %" PRId64,
              across, down, wide ? p->threads * p->width : 1, row_delta, steps_of(p) * p->width);
    if (down * row_delta > p->tile_rows)
        tv_remark(cx, plan, "the threads span %" PRId64 " rows, and the tile has %" PRId64,
                  down * row_delta, p->tile_rows);
    if (residue > 0 && residue < p->tile_rows)
        tv_remark(cx, plan, "the short tile comes first: load 0 takes %" PRId64 " row%s", residue,
                  tv_plural(residue));
    if (zeros)
        tv_remark(cx, plan, "guarded off, and stored as zeros: %" PRId64 " element%s", zeros,
                  tv_plural(zeros));
}

static tv_plan *lower_loader(tv_ctx *cx, const void *parameters)
{
    const loader *p = parameters;
    tv_plan *plan = find_compile_error(cx, p);
    if (plan)
        return plan;
    const tv_layout *map = thread_map(cx, p);
    tv_table indices =
        tv_tabulate(cx, TV_LAYOUT(cx, tv_mode_at(cx, map, 1), tv_mode_at(cx, map, 0)));
    plan = TV_MAKE(cx, tv_plan, .threads = p->threads, .target = &tv_nvidia);
    if (!plan)
        return NULL;
    int64_t zeros = lower_loads(cx, p, indices.at, &plan->src);
    lower_stores(cx, p, indices.at, &plan->dst);
    plan->paired = p->tiles == 1 && plan->src.width == plan->dst.width;
    add_remarks(cx, p, map, zeros, plan);
    return plan;
}

static const tv_scheme scheme = {read_loader, lower_loader};

const tv_function tv_tile_loader_functions[] = {
    {"tile_loader",
     "tile_rows, tile_cols, threads, elements_per_access?, element_bits?, rows?, cols?, ld?, "
     "row_offset?, col_offset?, tiles?",
     tv_sweep,
     "The plan of xFormers' TileSmemLoader: row-major tiles, from global to shared memory.",
     "tile_loader(16, 32, threads=[32,64])[1]",
     "tile_loader(tile_rows=16, tile_cols=32, threads=64)", &scheme},
    {0},
};
