/* A grid as it is looked at: arranged by element or by thread, cropped, and with a label, a tint
 * and a sign for each cell. The terminal, SVG and TikZ only spell these. */
#ifndef TV_CLI_VIEWS_SHEET_H
#define TV_CLI_VIEWS_SHEET_H

#include "cli/views/grid.h"

#define TV_TINTS 8
#define TV_BANKS 32
#define TV_BANK_BITS 32

/* As 0xRRGGBB. They are light enough for dark text, and stay apart under colour blindness. */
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

const char *tv_row_label(tv_ctx *cx, const tv_sheet *sheet, int64_t row);
const char *tv_column_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column);

/* "R2" above the first column shown of each register; else "". */
const char *tv_register_label(tv_ctx *cx, const tv_sheet *sheet, int64_t column);

/* "Source, in shared memory" */
const char *tv_sheet_title(tv_ctx *cx, const tv_sheet *sheet);

/* What was left out and how to see it; NULL if all is shown. */
const char *tv_crop_note(tv_ctx *cx, const tv_sheet *sheet);

/* How to read a cell: "T thread, V value". */
const char *tv_label_key(const tv_sheet *sheet);

/* The bank of the element at this offset. */
int tv_bank_of(tv_ctx *cx, const tv_grid *grid, tv_int offset);

/* Whether a gap comes before this row or column. */
static inline bool tv_starts_block(tv_range shown, int64_t block, int64_t i)
{
    return block && i > shown.first && i % block == 0;
}

#endif
