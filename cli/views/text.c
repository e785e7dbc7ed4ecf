/* Pictures for the terminal. Each viewport becomes a panel of lines, and panels go side by side
 * where they fit. Whatever colour shows, a label or a symbol shows too. */
#include "cli/views/formats.h"

#include "algebra/evaluate.h"
#include "cli/terminal.h"

#include <inttypes.h>

enum { GAP = 3, MOST_ROWS = 64, MOST_ASKED_ROWS = 4096, MOST_COLUMNS = 512 };
enum { CHAIN_ROWS = 16, LEAST_CHAIN_PANEL = 24 };

typedef struct {
    const char *text;
    size_t width; /* on the screen */
} line;

typedef struct {
    tv_viewport viewport;
    size_t room;                /* its share of the terminal */
    size_t margin, cell, width; /* widths: the row labels, a cell with its space, the panel */
    TV_LIST(line) head;
    TV_LIST(line) body;
} panel;

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The nearest colour in the 6 x 6 x 6 cube that nearly every terminal has. */
static int cube_colour(uint32_t rgb)
{
    int colour = 0;
    for (int shift = 16; shift >= 0; shift -= 8)
        colour = colour * 6 + ((int)(rgb >> shift & 0xFF) - 35) / 40;
    return 16 + colour;
}

static void put_tinted(tv_text *out, const panel *p, tv_cell cell, const char *text)
{
    if (!p->viewport.view->colour || !*text)
        tv_put(out, text);
    else if (cell.faded || (cell.tint == TV_NONE && !tv_is_fault(cell.mark)))
        tv_put_styled(out, true, TV_DIM, text);
    else if (cell.tint == TV_NONE)
        tv_put_styled(out, true, TV_RED, text);
    else
        tv_printf(out, "\033[%s38;5;16;48;5;%dm%s\033[0m", tv_is_fault(cell.mark) ? "1;4;" : "",
                  cube_colour(tv_tints[cell.tint]), text);
}

static const char *text_of(tv_ctx *cx, const panel *p, tv_cell cell)
{
    if (cell.faded && !p->viewport.view->colour)
        return ".";
    return tv_format(cx, "%s%s%s", cell.label, cell.sublabel, tv_grid_marks[cell.mark].symbol);
}

/* --- Measuring --- */

static void measure(tv_ctx *cx, panel *p)
{
    const tv_viewport *s = &p->viewport;
    size_t widest = strlen(tv_axis_label(cx, &s->columns, s->columns.end - 1));
    widest = larger(widest, tv_measure_cells(cx, &p->viewport).whole);
    size_t row_label = strlen(tv_axis_label(cx, &s->rows, s->rows.end - 1));
    p->margin = row_label + 1;
    p->cell = widest + 1;
    if (s->grid->numbers) { /* the widths of CuTe's print_layout */
        bool as_cute = !s->banks && tv_has_offsets(s->grid) && !tv_marks_a_part(s->grid);
        size_t of_cosize = as_cute ? strlen(tv_int_text(cx, tv_cosize(cx, s->grid->numbers))) : 0;
        p->margin = larger(2, row_label) + 2;
        p->cell = larger(widest, of_cosize) + 3;
    }
}

static size_t width_of(const panel *p, int64_t columns)
{
    const tv_viewport *s = &p->viewport;
    int64_t gaps = tv_gaps_before(&s->columns, s->columns.first + columns - 1);
    return p->margin + (size_t)columns * p->cell + (size_t)gaps + (s->grid->numbers != NULL);
}

/* Sets up a panel, and returns how many columns fit. With --cols, all that it selects are shown. */
static int64_t init_panel(tv_ctx *cx, panel *p, const tv_grid *grid, const tv_view *view)
{
    p->viewport = tv_viewport_of(cx, grid, view);
    tv_crop(&p->viewport.rows, view->rows.count ? MOST_ASKED_ROWS
                               : grid->held     ? CHAIN_ROWS
                                                : MOST_ROWS);
    tv_crop(&p->viewport.columns, MOST_COLUMNS);
    measure(cx, p);
    int64_t columns = tv_shown(&p->viewport.columns);
    while (!view->columns.count && columns > 1 && width_of(p, columns) > p->room)
        columns--;
    return columns;
}

/* A chain's panels share the terminal's width, if that leaves each a few columns. */
static size_t room_for_each(const tv_picture *picture, size_t width)
{
    size_t share = (width + GAP) / picture->grids.count;
    return tv_is_chain(picture) && share >= LEAST_CHAIN_PANEL + GAP ? share - GAP : width;
}

/* Panels that must be cropped all show equally many columns. */
static void fit(tv_ctx *cx, panel *panels, const tv_picture *picture, const tv_view *view)
{
    int64_t most = INT64_MAX;
    for (size_t i = 0; i < picture->grids.count; i++) {
        panels[i].room = room_for_each(picture, view->width);
        int64_t columns = init_panel(cx, &panels[i], picture->grids.at[i], view);
        most = columns < tv_shown(&panels[i].viewport.columns) && columns < most ? columns : most;
    }
    for (panel *p = panels; p < panels + picture->grids.count; p++) {
        tv_crop(&p->viewport.columns, most);
        measure(cx, p);
        p->width = width_of(p, tv_shown(&p->viewport.columns));
    }
}

/* --- Lines --- */

/* A line of the columns' own labels, or of their registers'. */
static void add_labels(tv_ctx *cx, panel *p, bool registers)
{
    const tv_viewport *s = &p->viewport;
    tv_text text = {.cx = cx}, styled = {.cx = cx};
    for (int64_t column = s->columns.first; column < s->columns.end; column++) {
        const char *name =
            registers ? tv_register_label(cx, s, column) : tv_axis_label(cx, &s->columns, column);
        size_t at = width_of(p, column - s->columns.first + 1) - p->cell;
        if (*name)
            tv_printf(&text, "%*s%s", at > text.length ? (int)(at - text.length) : 0, "", name);
    }
    tv_put_styled(&styled, s->view->colour, TV_DIM, tv_string(&text));
    if (text.length)
        TV_PUSH(cx, &p->head, (line){tv_string(&styled), text.length});
}

static void add_row(tv_ctx *cx, panel *p, int64_t row)
{
    const tv_viewport *s = &p->viewport;
    tv_text out = {.cx = cx};
    tv_put_styled(&out, s->view->colour, TV_DIM,
                  tv_format(cx, "%*s", (int)p->margin - 1, tv_axis_label(cx, &s->rows, row)));
    tv_put(&out, " ");
    for (int64_t column = s->columns.first; column < s->columns.end; column++) {
        tv_cell cell = tv_cell_at(cx, s, row, column);
        tv_put(&out, tv_starts_block(&s->columns, column) ? " " : "");
        put_tinted(&out, p, cell, tv_format(cx, "%-*s", (int)p->cell, text_of(cx, p, cell)));
    }
    if (tv_starts_block(&s->rows, row))
        TV_PUSH(cx, &p->body, (line){"", 0});
    TV_PUSH(cx, &p->body, (line){tv_string(&out), p->width});
}

/* The form of CuTe's print_layout. */
static void add_boxed_numbers(tv_ctx *cx, panel *p)
{
    const tv_viewport *s = &p->viewport;
    int width = (int)p->cell - 3;
    tv_text head = {.cx = cx}, rule = {.cx = cx};
    tv_put_repeat(&head, ' ', p->margin);
    tv_put_repeat(&rule, ' ', p->margin);
    for (int64_t column = s->columns.first; column < s->columns.end; column++) {
        tv_printf(&head, "  %*" PRId64 " ", width, column);
        tv_put(&rule, "+");
        tv_put_repeat(&rule, '-', p->cell - 1);
    }
    tv_put(&rule, "+");
    TV_PUSH(cx, &p->head, (line){tv_string(&head), head.length});
    for (int64_t row = s->rows.first; row < s->rows.end; row++) {
        tv_text out = {.cx = cx};
        tv_printf(&out, "%*" PRId64 "  |", (int)p->margin - 2, row);
        for (int64_t column = s->columns.first; column < s->columns.end; column++) {
            tv_cell cell = tv_cell_at(cx, s, row, column);
            put_tinted(&out, p, cell, tv_format(cx, " %*s ", width, text_of(cx, p, cell)));
            tv_put(&out, "|");
        }
        TV_PUSH(cx, &p->body, (line){tv_string(&rule), p->width});
        TV_PUSH(cx, &p->body, (line){tv_string(&out), p->width});
    }
    TV_PUSH(cx, &p->body, (line){tv_string(&rule), p->width});
}

/* A heading may widen its panel, up to the panel's share of the terminal. */
static void add_heading(tv_ctx *cx, panel *p, tv_text_style style, const char *heading)
{
    size_t most = larger(p->width, p->room);
    if (strlen(heading) > most && most > 3)
        heading = tv_format(cx, "%.*s...", (int)most - 3, heading);
    tv_text out = {.cx = cx};
    tv_put_styled(&out, p->viewport.view->colour, style, heading);
    TV_PUSH(cx, &p->head, (line){tv_string(&out), strlen(heading)});
}

static void fill(tv_ctx *cx, panel *p)
{
    const tv_grid *grid = p->viewport.grid;
    if (*grid->title)
        add_heading(cx, p, TV_BOLD, tv_grid_title(cx, grid));
    if (grid->detail)
        add_heading(cx, p, TV_DIM, grid->detail);
    if (grid->numbers) {
        add_boxed_numbers(cx, p);
    } else {
        add_labels(cx, p, true);
        add_labels(cx, p, false);
        for (int64_t row = p->viewport.rows.first; row < p->viewport.rows.end; row++)
            add_row(cx, p, row);
    }
    for (size_t i = 0; i < p->head.count; i++)
        p->width = larger(p->width, p->head.at[i].width);
}

/* --- The page --- */

/* Headings are spaced out so that all the bodies start on one line. */
static line line_at(const panel *p, size_t i, size_t head)
{
    if (i >= head)
        return i - head < p->body.count ? p->body.at[i - head] : (line){"", 0};
    size_t headings = (*p->viewport.grid->title ? 1U : 0U) + (p->viewport.grid->detail ? 1U : 0U);
    size_t blanks = head - p->head.count;
    if (i < headings)
        return p->head.at[i];
    return i < headings + blanks ? (line){"", 0} : p->head.at[i - blanks];
}

static void put_side_by_side(tv_text *out, const panel *panels, size_t count)
{
    size_t head = 0, body = 0;
    for (size_t i = 0; i < count; i++) {
        head = larger(head, panels[i].head.count);
        body = larger(body, panels[i].body.count);
    }
    for (size_t y = 0; y < head + body && !tv_failed(out->cx); y++) {
        for (size_t i = 0; i < count; i++) {
            line l = line_at(&panels[i], y, head);
            tv_put(out, l.text);
            tv_put_repeat(out, ' ', i + 1 < count ? panels[i].width - l.width + GAP : 0);
        }
        while (!panels->viewport.grid->numbers && out->length && out->data[out->length - 1] == ' ')
            out->length--;
        tv_put(out, "\n");
    }
}

/* Rows are filled from the last panel, so that a wrong claim stays beside the actual grid. */
static void put_panels(tv_text *out, const panel *panels, size_t count, size_t width)
{
    size_t first = count - 1, used = panels[first].width;
    while (first && used + GAP + panels[first - 1].width <= width)
        used += GAP + panels[--first].width;
    if (first) {
        put_panels(out, panels, first, width);
        tv_put(out, "\n");
    }
    put_side_by_side(out, panels + first, count - first);
}

static void put_paragraph(tv_text *out, const tv_view *view, bool styled, tv_text_style style,
                          const char *text)
{
    tv_text wrapped = {.cx = out->cx};
    size_t indent = strspn(text, " ");
    tv_put_repeat(&wrapped, ' ', indent);
    tv_put_wrapped(&wrapped, text + indent, indent, view->width);
    tv_put_styled(out, styled && view->colour, style, tv_string(&wrapped));
    tv_put(out, "\n");
}

void tv_put_text_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_ctx *cx = out->cx;
    size_t count = picture->grids.count;
    panel *panels = TV_ARRAY(cx, panel, count);
    tv_viewport *viewports = TV_ARRAY(cx, tv_viewport, count);
    if (!tv_failed(cx))
        fit(cx, panels, picture, view);
    for (size_t i = 0; i < count && !tv_failed(cx); i++) {
        viewports[i] = panels[i].viewport;
        fill(cx, &panels[i]);
    }
    if (tv_failed(cx))
        return;
    put_paragraph(out, view, true, TV_BOLD, picture->title);
    if (picture->subtitle)
        put_paragraph(out, view, false, TV_DIM, picture->subtitle);
    for (size_t i = 0; i < picture->findings.count; i++)
        put_paragraph(out, view, true, TV_RED, picture->findings.at[i]);
    tv_put(out, *picture->grids.at[0]->title ? "\n" : "");
    put_panels(out, panels, count, view->width);
    tv_strings notes = tv_legend(cx, picture, viewports);
    tv_put(out, notes.count ? "\n" : "");
    for (size_t i = 0; i < notes.count; i++)
        put_paragraph(out, view, false, TV_DIM, notes.at[i]);
    tv_put(out, picture->answers.count ? "\n" : "");
    for (size_t i = 0; i < picture->answers.count; i++)
        put_paragraph(out, view, *picture->answers.at[i] != ' ', TV_BOLD, picture->answers.at[i]);
}
