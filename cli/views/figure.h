/* A picture laid out as boxes and lines of text, which SVG and TikZ then only render. Lengths are
 * pixels, and y runs down. */
#ifndef TV_CLI_VIEWS_FIGURE_H
#define TV_CLI_VIEWS_FIGURE_H

#include "cli/views/viewport.h"

typedef enum {
    TV_BOX,       /* tinted, or else outlined faintly */
    TV_FAULT_BOX, /* a strong outline */
    TV_TITLE,     /* this and all below are text */
    TV_HEADING,
    TV_PROSE,
    TV_FAULT,
    TV_CODE,
    TV_AXIS,
    TV_LABEL, /* this and all below are drawn on a box */
    TV_SUBLABEL,
    TV_SYMBOL,
    TV_FIGURE_STYLES
} tv_figure_style;

typedef struct {
    const char *name; /* its class in SVG */
    int size;
    bool bold, fixed_width, centred;
    uint32_t light, dark; /* its colour in the light and the dark theme */
} tv_figure_style_info;

extern const tv_figure_style_info tv_figure_styles[TV_FIGURE_STYLES];

/* A box, or text whose baseline is `y`. */
typedef struct {
    tv_figure_style style;
    int x, y, width, height;
    int tint;
    bool faded;
    const char *text;
} tv_figure_item;

typedef struct {
    tv_ctx *cx;
    int width, height;
    TV_LIST(tv_figure_item) items;
} tv_figure;

/* Grids are cropped to about `most_cells` in all, and to `most_side` rows and columns. */
tv_figure tv_figure_of(tv_ctx *cx, const tv_picture *picture, const tv_view *view,
                       int64_t most_cells, int64_t most_side);

/* The figure as an <svg> element. */
void tv_put_svg(tv_text *out, const tv_figure *figure, const char *title);

#endif
