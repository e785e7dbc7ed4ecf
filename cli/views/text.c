/* Pictures for the terminal. Each sheet becomes a pane of lines, and panes stand side by side where
 * they fit. Everything that colour says is also said by a label or a symbol. */
#include "cli/views/formats.h"

#include "algebra/evaluate.h"
#include "cli/terminal.h"

#include <inttypes.h>

enum { GAP = 3, MOST_ROWS = 64, MOST_ASKED_ROWS = 4096, MOST_COLUMNS = 512 };

typedef struct {
    const char *text;
    size_t width; /* on the screen */
} line;

typedef struct {
    tv_sheet sheet;
    size_t margin, cell, width; /* of the row labels, of a cell with its space, and of it all */
    TV_LIST(line) head;
    TV_LIST(line) body;
} pane;

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t digits(tv_ctx *cx, int64_t number)
{
    return strlen(tv_int_text(cx, tv_int_of(number)));
}

/* The nearest colour in the 6 x 6 x 6 cube that nearly every terminal has. */
static int cube_colour(uint32_t rgb)
{
    int colour = 0;
    for (int shift = 16; shift >= 0; shift -= 8)
        colour = colour * 6 + ((int)(rgb >> shift & 0xFF) - 35) / 40;
    return 16 + colour;
}

static void put_tinted(tv_text *out, const pane *p, tv_cell cell, const char *text)
{
    if (!p->sheet.view->colour || !*text)
        tv_put(out, text);
    else if (cell.faded || (cell.tint == TV_NONE && !tv_is_fault(cell.sign)))
        tv_put_styled(out, true, TV_DIM, text);
    else if (cell.tint == TV_NONE)
        tv_put_styled(out, true, TV_RED, text);
    else
        tv_printf(out, "\033[%s38;5;16;48;5;%dm%s\033[0m", tv_is_fault(cell.sign) ? "1;4;" : "",
                  cube_colour(tv_tints[cell.tint]), text);
}

static const char *text_of(tv_ctx *cx, const pane *p, tv_cell cell)
{
    if (cell.faded && !p->sheet.view->colour)
        return ".";
    return tv_format(cx, "%s%s%s", cell.major, cell.minor, tv_signs[cell.sign].symbol);
}

/* --- Measuring --- */

static void measure(tv_ctx *cx, pane *p)
{
    const tv_sheet *s = &p->sheet;
    size_t widest = strlen(tv_column_label(cx, s, tv_end_of(s->columns) - 1));
    widest = larger(widest, tv_survey(cx, &p->sheet).whole);
    p->margin = strlen(tv_row_label(cx, s, tv_end_of(s->rows) - 1)) + 1;
    p->cell = widest + 1;
    if (s->grid->numbers) { /* as CuTe measures */
        size_t of_cosize = strlen(tv_int_text(cx, tv_cosize(cx, s->grid->numbers)));
        p->margin = larger(2, digits(cx, tv_end_of(s->rows) - 1)) + 2;
        p->cell = larger(widest, s->banks ? 0 : of_cosize) + 3;
    }
}

static size_t width_of(const pane *p, int64_t columns)
{
    const tv_sheet *s = &p->sheet;
    int64_t block = s->block_columns, last = s->columns.first + columns - 1;
    int64_t gaps = block ? last / block - s->columns.first / block : 0;
    return p->margin + (size_t)columns * p->cell + (size_t)gaps + (s->grid->numbers != NULL);
}

/* How many columns fit. Those that were asked for are shown even if they do not. */
static int64_t start(tv_ctx *cx, pane *p, const tv_grid *grid, const tv_view *view)
{
    p->sheet = tv_sheet_of(cx, grid, view);
    tv_crop(&p->sheet, view->rows.count ? MOST_ASKED_ROWS : MOST_ROWS, MOST_COLUMNS);
    measure(cx, p);
    int64_t columns = p->sheet.columns.count;
    while (!view->columns.count && columns > 1 && width_of(p, columns) > view->width)
        columns--;
    return columns;
}

/* Panes that must be cropped all show equally many columns. */
static void fit(tv_ctx *cx, pane *panes, const tv_picture *picture, const tv_view *view)
{
    int64_t most = INT64_MAX;
    for (size_t i = 0; i < picture->grids.count; i++) {
        int64_t columns = start(cx, &panes[i], picture->grids.at[i], view);
        most = columns < panes[i].sheet.columns.count && columns < most ? columns : most;
    }
    for (pane *p = panes; p < panes + picture->grids.count; p++) {
        tv_crop(&p->sheet, INT64_MAX, most);
        measure(cx, p);
        p->width = width_of(p, p->sheet.columns.count);
    }
}

/* --- Lines --- */

typedef const char *labeller(tv_ctx *cx, const tv_sheet *sheet, int64_t column);

static void add_labels(tv_ctx *cx, pane *p, labeller *label)
{
    const tv_sheet *s = &p->sheet;
    tv_text text = {.cx = cx}, inked = {.cx = cx};
    for (int64_t column = s->columns.first; column < tv_end_of(s->columns); column++) {
        const char *name = label(cx, s, column);
        size_t at = width_of(p, column - s->columns.first + 1) - p->cell;
        if (*name)
            tv_printf(&text, "%*s%s", at > text.length ? (int)(at - text.length) : 0, "", name);
    }
    tv_put_styled(&inked, s->view->colour, TV_DIM, tv_string(&text));
    if (text.length)
        TV_PUSH(cx, &p->head, (line){tv_string(&inked), text.length});
}

static void add_row(tv_ctx *cx, pane *p, int64_t row)
{
    const tv_sheet *s = &p->sheet;
    tv_text out = {.cx = cx};
    tv_put_styled(&out, s->view->colour, TV_DIM,
                  tv_format(cx, "%*s", (int)p->margin - 1, tv_row_label(cx, s, row)));
    tv_put(&out, " ");
    for (int64_t column = s->columns.first; column < tv_end_of(s->columns); column++) {
        tv_cell cell = tv_cell_at(cx, s, row, column);
        tv_put(&out, tv_starts_block(s->columns, s->block_columns, column) ? " " : "");
        put_tinted(&out, p, cell, tv_format(cx, "%-*s", (int)p->cell, text_of(cx, p, cell)));
    }
    if (tv_starts_block(s->rows, s->block_rows, row))
        TV_PUSH(cx, &p->body, (line){"", 0});
    TV_PUSH(cx, &p->body, (line){tv_string(&out), p->width});
}

/* The form of CuTe's print_layout. */
static void add_boxed_numbers(tv_ctx *cx, pane *p)
{
    const tv_sheet *s = &p->sheet;
    int width = (int)p->cell - 3;
    tv_text head = {.cx = cx}, rule = {.cx = cx};
    tv_put_repeat(&head, ' ', p->margin);
    tv_put_repeat(&rule, ' ', p->margin);
    for (int64_t column = s->columns.first; column < tv_end_of(s->columns); column++) {
        tv_printf(&head, "  %*" PRId64 " ", width, column);
        tv_put(&rule, "+");
        tv_put_repeat(&rule, '-', p->cell - 1);
    }
    tv_put(&rule, "+");
    TV_PUSH(cx, &p->head, (line){tv_string(&head), head.length});
    for (int64_t row = s->rows.first; row < tv_end_of(s->rows); row++) {
        tv_text out = {.cx = cx};
        tv_printf(&out, "%*" PRId64 "  |", (int)p->margin - 2, row);
        for (int64_t column = s->columns.first; column < tv_end_of(s->columns); column++) {
            tv_cell cell = tv_cell_at(cx, s, row, column);
            put_tinted(&out, p, cell, tv_format(cx, " %*s ", width, text_of(cx, p, cell)));
            tv_put(&out, "|");
        }
        TV_PUSH(cx, &p->body, (line){tv_string(&rule), p->width});
        TV_PUSH(cx, &p->body, (line){tv_string(&out), p->width});
    }
    TV_PUSH(cx, &p->body, (line){tv_string(&rule), p->width});
}

/* A heading may widen its pane, up to the terminal's width. */
static void add_heading(tv_ctx *cx, pane *p, tv_text_style ink, const char *heading)
{
    size_t most = larger(p->width, p->sheet.view->width);
    if (strlen(heading) > most && most > 3)
        heading = tv_format(cx, "%.*s...", (int)most - 3, heading);
    tv_text out = {.cx = cx};
    tv_put_styled(&out, p->sheet.view->colour, ink, heading);
    TV_PUSH(cx, &p->head, (line){tv_string(&out), strlen(heading)});
}

static void fill(tv_ctx *cx, pane *p)
{
    const tv_grid *grid = p->sheet.grid;
    if (*grid->title)
        add_heading(cx, p, TV_BOLD, tv_grid_title(cx, grid));
    if (grid->detail)
        add_heading(cx, p, TV_DIM, grid->detail);
    if (grid->numbers) {
        add_boxed_numbers(cx, p);
    } else {
        add_labels(cx, p, tv_register_label);
        add_labels(cx, p, tv_column_label);
        for (int64_t row = p->sheet.rows.first; row < tv_end_of(p->sheet.rows); row++)
            add_row(cx, p, row);
    }
    for (size_t i = 0; i < p->head.count; i++)
        p->width = larger(p->width, p->head.at[i].width);
}

/* --- The page --- */

/* Headings are spaced out so that all the bodies start on one line. */
static line line_at(const pane *p, size_t i, size_t head)
{
    if (i >= head)
        return i - head < p->body.count ? p->body.at[i - head] : (line){"", 0};
    size_t headings = (*p->sheet.grid->title ? 1U : 0U) + (p->sheet.grid->detail ? 1U : 0U);
    size_t blanks = head - p->head.count;
    if (i < headings)
        return p->head.at[i];
    return i < headings + blanks ? (line){"", 0} : p->head.at[i - blanks];
}

static void put_side_by_side(tv_text *out, const pane *panes, size_t count)
{
    size_t head = 0, body = 0;
    for (size_t i = 0; i < count; i++) {
        head = larger(head, panes[i].head.count);
        body = larger(body, panes[i].body.count);
    }
    for (size_t y = 0; y < head + body && !tv_failed(out->cx); y++) {
        for (size_t i = 0; i < count; i++) {
            line l = line_at(&panes[i], y, head);
            tv_put(out, l.text);
            tv_put_repeat(out, ' ', i + 1 < count ? panes[i].width - l.width + GAP : 0);
        }
        while (!panes->sheet.grid->numbers && out->length && out->data[out->length - 1] == ' ')
            out->length--;
        tv_put(out, "\n");
    }
}

/* Rows fill from the last pane, so that a claim stays beside what refutes it. */
static void put_panes(tv_text *out, const pane *panes, size_t count, size_t width)
{
    size_t first = count - 1, used = panes[first].width;
    while (first && used + GAP + panes[first - 1].width <= width)
        used += GAP + panes[--first].width;
    if (first) {
        put_panes(out, panes, first, width);
        tv_put(out, "\n");
    }
    put_side_by_side(out, panes + first, count - first);
}

static void put_paragraph(tv_text *out, const tv_view *view, bool inked, tv_text_style ink,
                          const char *text)
{
    tv_text wrapped = {.cx = out->cx};
    size_t indent = strspn(text, " ");
    tv_put_repeat(&wrapped, ' ', indent);
    tv_put_wrapped(&wrapped, text + indent, indent, view->width);
    tv_put_styled(out, inked && view->colour, ink, tv_string(&wrapped));
    tv_put(out, "\n");
}

void tv_put_text_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_ctx *cx = out->cx;
    size_t count = picture->grids.count;
    pane *panes = TV_ARRAY(cx, pane, count);
    tv_sheet *sheets = TV_ARRAY(cx, tv_sheet, count);
    if (!tv_failed(cx))
        fit(cx, panes, picture, view);
    for (size_t i = 0; i < count && !tv_failed(cx); i++) {
        sheets[i] = panes[i].sheet;
        fill(cx, &panes[i]);
    }
    if (tv_failed(cx))
        return;
    put_paragraph(out, view, true, TV_BOLD, picture->title);
    if (picture->subtitle)
        put_paragraph(out, view, false, TV_DIM, picture->subtitle);
    for (size_t i = 0; i < picture->faults.count; i++)
        put_paragraph(out, view, true, TV_RED, picture->faults.at[i]);
    if (count) {
        tv_put(out, *picture->grids.at[0]->title ? "\n" : "");
        put_panes(out, panes, count, view->width);
    }
    tv_strings notes = tv_legend(cx, picture, sheets);
    tv_put(out, notes.count ? "\n" : "");
    for (size_t i = 0; i < notes.count; i++)
        put_paragraph(out, view, false, TV_DIM, notes.at[i]);
    tv_put(out, picture->answers.count ? "\n" : "");
    for (size_t i = 0; i < picture->answers.count; i++)
        put_paragraph(out, view, *picture->answers.at[i] != ' ', TV_BOLD, picture->answers.at[i]);
}
