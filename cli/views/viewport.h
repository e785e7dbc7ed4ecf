/* The visible part of a grid: arranged by element or by thread, cropped, and with a label, a tint
 * and a mark for each cell. The text, SVG and TikZ formats only render these cells. */
#ifndef TV_CLI_VIEWS_VIEWPORT_H
#define TV_CLI_VIEWS_VIEWPORT_H

#include "cli/views/drawn_tensor.h"

#define TV_TINTS 8
#define TV_MAX_LISTED (1 << 20) /* values of one grid in CSV, JSON or HTML */

/* As 0xRRGGBB. They are light enough for dark text, and any two differ by over 14 in
 * CIELAB, also under protanopia, deuteranopia and tritanopia as Machado et al. simulate them. */
extern const uint32_t tv_tints[TV_TINTS];

/* `count` consecutive integers, from `first`. */
typedef struct {
    int64_t first, count;
} tv_range;

/* The options of `tvcheck show` that choose what is drawn, and how. */
typedef struct {
    bool by_thread, banks;
    bool has_thread, has_element;
    int64_t thread, row, column; /* of --thread and --element, if those were given */
    tv_range rows, columns;      /* to show; a count of 0 leaves that to the format */
    bool colour;
    size_t width; /* of the terminal */
} tv_view;

/* The rows of a viewport, or its columns. */
typedef struct {
    const char *letter; /* before each number: "T", "V" or "" */
    int64_t all;
    int64_t first, end; /* those shown */
    int64_t block;      /* the distance between gaps, or 0 for none */
    int64_t focus;      /* of the queried cell, or else of the first fault */
    int64_t reach;      /* the last of the marked part that starts at the focus, or 0 */
    bool asked;         /* --rows or --cols chose them, so cropping keeps the first */
} tv_view_axis;

typedef struct {
    const tv_grid *grid;
    const tv_view *view;
    bool by_thread, banks; /* the view's, where the grid allows them */
    tv_view_axis rows, columns;
    bool marks[TV_GRID_MARKS]; /* those in use, set by tv_measure_cells */
} tv_viewport;

typedef struct {
    const char *label, *sublabel; /* "T3" and "V1" */
    int tint;                     /* or TV_NONE */
    tv_grid_mark mark;
    bool faded;   /* --thread or --element selects other cells */
    int32_t slot; /* or TV_NONE */
} tv_cell;

/* The rows and columns that the view asks for. It fails if there are none. */
tv_viewport tv_viewport_of(tv_ctx *cx, const tv_grid *grid, const tv_view *view);

/* Shows at most this many, around the focus. */
void tv_crop(tv_view_axis *axis, int64_t most);

tv_cell tv_cell_at(tv_ctx *cx, const tv_viewport *viewport, int64_t row, int64_t column);

/* The longest of each part among the cells shown, and of a whole cell with its symbol. */
typedef struct {
    size_t label, sublabel, whole;
} tv_label_lengths;

/* Measures the cells shown, and sets the viewport's `marks`. */
tv_label_lengths tv_measure_cells(tv_ctx *cx, tv_viewport *viewport);

const char *tv_axis_label(tv_ctx *cx, const tv_view_axis *axis, int64_t i);

/* "R2" above the first column shown of each register; else "". */
const char *tv_register_label(tv_ctx *cx, const tv_viewport *viewport, int64_t column);

/* Fails the context if there are too many cells to write them all out. */
bool tv_can_list(tv_ctx *cx, int64_t rows, int64_t columns);

/* Whether a slot matches --thread and --element, where those are given. */
bool tv_is_queried(const tv_viewport *viewport, int32_t slot);

/* The key to the labels and marks, what was cropped, and the picture's own notes. */
tv_strings tv_legend(tv_ctx *cx, const tv_picture *picture, const tv_viewport *viewports);

static inline int64_t tv_shown(const tv_view_axis *axis)
{
    return axis->end - axis->first;
}

/* How many gaps there are between the first row or column shown and the i-th. */
static inline int64_t tv_gaps_before(const tv_view_axis *axis, int64_t i)
{
    return axis->block ? i / axis->block - axis->first / axis->block : 0;
}

/* Whether a gap comes just before this row or column. */
static inline bool tv_starts_block(const tv_view_axis *axis, int64_t i)
{
    return axis->block && i > axis->first && i % axis->block == 0;
}

#endif
