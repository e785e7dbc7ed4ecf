/* A grid as it is looked at: arranged by element or by thread, cropped, and with a label, a tint
 * and a sign for each cell. The terminal, SVG and TikZ only spell these. */
#ifndef TV_CLI_VIEWS_SHEET_H
#define TV_CLI_VIEWS_SHEET_H

#include "cli/views/grid.h"

#define TV_TINTS 8
#define TV_MAX_LISTED (1 << 20) /* values of one grid in CSV, JSON or HTML */

/* As 0xRRGGBB. They are light enough for dark text, and any two differ by over 14 in
 * CIELAB, also under protanopia, deuteranopia and tritanopia as Machado et al. simulate them. */
extern const uint32_t tv_tints[TV_TINTS];

typedef struct {
    bool by_thread, banks;
    bool has_thread, has_element; /* whether the one below is asked about */
    int64_t thread, row, column;
    tv_range rows, columns; /* to show; a count of 0 leaves that to the format */
    bool colour;
    size_t width; /* of the terminal */
} tv_view;

typedef struct {
    const tv_grid *grid;
    const tv_view *view;
    bool by_thread, banks;             /* the view's, where the grid allows them */
    int64_t all_rows, all_columns;     /* before cropping */
    tv_range rows, columns;            /* after */
    int64_t block_rows, block_columns; /* a gap comes after each so many; or 0 */
    bool signs[TV_SIGNS];              /* that tv_survey met */
    int64_t focus_row, focus_column;   /* what cropping keeps: the answer, or the first fault */
} tv_sheet;

typedef struct {
    const char *major, *minor; /* "T3" and "V1" */
    int tint;                  /* or TV_NONE */
    tv_sign sign;
    bool faded;   /* it is not what was asked about */
    int32_t slot; /* or TV_NONE */
} tv_cell;

/* The rows and columns that the view asks for. It fails if there are none. */
tv_sheet tv_sheet_of(tv_ctx *cx, const tv_grid *grid, const tv_view *view);

/* Keeps at most so many of them. */
void tv_crop(tv_sheet *sheet, int64_t rows, int64_t columns);

tv_cell tv_cell_at(tv_ctx *cx, const tv_sheet *sheet, int64_t row, int64_t column);

/* The longest of each part among the cells shown, and of a whole cell with its symbol. */
typedef struct {
    size_t major, minor, whole;
} tv_lengths;

/* Goes over the cells shown, and sets `signs`. */
tv_lengths tv_survey(tv_ctx *cx, tv_sheet *sheet);

const char *tv_row_label(tv_ctx *cx, const tv_sheet *sheet, int64_t row);
const char *tv_column_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column);

/* "R2" above the first column shown of each register; else "". */
const char *tv_register_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column);

/* Fails the context if there are too many cells to write them all out. */
bool tv_can_list(tv_ctx *cx, int64_t rows, int64_t columns);

/* Whether a slot is the thread's, and holds the element, that the view asks about. */
bool tv_is_asked(const tv_sheet *sheet, int32_t slot);

/* How to read the sheets, what was cropped from them, and the picture's own notes. */
tv_strings tv_legend(tv_ctx *cx, const tv_picture *picture, const tv_sheet *sheets);

static inline int64_t tv_end_of(tv_range range)
{
    return range.first + range.count;
}

/* Whether a gap comes before this row or column. */
static inline bool tv_starts_block(tv_range shown, int64_t block, int64_t i)
{
    return block && i > shown.first && i % block == 0;
}

#endif
