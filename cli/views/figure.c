/* What one thread moves at once is drawn as one box, with the thread named once. So a picture shows
 * vectors and registers at a glance, and still labels every value. */
#include "cli/views/figure.h"

#include "base/arithmetic.h"
#include "base/utf8.h"
#include "cli/terminal.h"

enum { MARGIN = 20, GAP = 32, BLOCK_GAP = 6, LINE = 17, NARROWEST = 440, WIDEST_ROW = 1300 };
enum { LEAST_CELL = 28, TWO_LINES = 30, ONE_LINE = 24, SWATCH = 46 };

const tv_figure_style_info tv_figure_styles[TV_FIGURE_STYLES] = {
    [TV_BOX] = {"e", .light = 0xB4BAC2, .dark = 0x4A515B},
    [TV_FAULT_BOX] = {"x", .light = 0xA4101F, .dark = 0xFF5C6C},
    [TV_TITLE] = {"t", 15, .bold = true, .fixed_width = true, .light = 0x16191D, .dark = 0xF0F3F6},
    [TV_HEADING] = {"h", 13, .bold = true, .light = 0x16191D, .dark = 0xF0F3F6},
    [TV_PROSE] = {"p", 12, .light = 0x4A515B, .dark = 0xB4BAC2},
    [TV_FAULT] = {"f", 12, .bold = true, .light = 0xA4101F, .dark = 0xFF8F9A},
    [TV_CODE] = {"c", 11, .fixed_width = true, .light = 0x4A515B, .dark = 0xB4BAC2},
    [TV_AXIS] = {"a", 10, false, true, true, 0x626A75, 0x9AA2AD},
    [TV_LABEL] = {"m", 11, true, true, true, 0x16191D, 0x16191D},
    [TV_SUBLABEL] = {"v", 10, false, true, true, 0x2A2F36, 0x2A2F36},
    [TV_SYMBOL] = {"s", 10, true, true, true, 0x7A0A16, 0x7A0A16},
};

/* A viewport with its sizes and its position. */
typedef struct {
    tv_viewport viewport;
    int cell_width, cell_height;
    int margin, head; /* left of the cells, and above them */
    int x, y, width, height;
} panel;

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* An upper bound on the width of the text in any common font. */
static int text_width(tv_figure_style style, size_t length)
{
    return (int)length * tv_figure_styles[style].size *
           (tv_figure_styles[style].fixed_width ? 61 : 57) / 100;
}

static void add(tv_figure *figure, tv_figure_item item)
{
    bool is_text = item.text != NULL;
    if (is_text && !*item.text)
        return;
    int width = is_text ? text_width(item.style, strlen(item.text)) : item.width;
    int right = item.x + (tv_figure_styles[item.style].centred ? width / 2 : width);
    figure->width = larger(figure->width, right + MARGIN);
    figure->height = larger(figure->height, item.y + item.height + MARGIN);
    TV_PUSH(figure->cx, &figure->items, item);
}

static void add_text(tv_figure *figure, tv_figure_style style, int x, int y, const char *text)
{
    add(figure, (tv_figure_item){style, x, y, .text = text});
}

/* Wraps the text, breaking words if it must, and returns the baseline of its last line. */
static int add_paragraph(tv_figure *figure, tv_figure_style style, int y, int width,
                         const char *text)
{
    size_t indent = strspn(text, " "), most = (size_t)(width * 100 / text_width(style, 100));
    tv_text wrapped = {.cx = figure->cx};
    tv_put_wrapped(&wrapped, text + indent, 0, most - indent);
    for (const char *line = tv_string(&wrapped); *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        for (length = length < most ? length : most; tv_utf8_continues(line[length]);)
            length--;
        y += tv_figure_styles[style].size + 5;
        add_text(figure, style, MARGIN + 7 * (int)indent, y,
                 tv_substring(figure->cx, line, length));
        line += length;
    }
    return y;
}

/* --- Panels --- */

static int position(const tv_view_axis *axis, int cell, int64_t i)
{
    return (int)((i - axis->first) * cell + tv_gaps_before(axis, i) * BLOCK_GAP);
}

static int x_of(const panel *p, int64_t column)
{
    return p->x + p->margin + position(&p->viewport.columns, p->cell_width, column);
}

static int y_of(const panel *p, int64_t row)
{
    return p->y + p->head + position(&p->viewport.rows, p->cell_height, row);
}

static panel panel_of(tv_ctx *cx, tv_viewport viewport, int64_t most_cells, int64_t most_side)
{
    int64_t side = 1;
    while (4 * side * side <= most_cells)
        side *= 2;
    int64_t rows = tv_max(tv_min(tv_shown(&viewport.rows), side), 1);
    tv_crop(&viewport.rows, most_side);
    tv_crop(&viewport.columns, tv_min(most_cells / rows, most_side));
    tv_crop(&viewport.rows, most_cells / tv_max(tv_shown(&viewport.columns), 1));

    tv_label_lengths lengths = tv_measure_cells(cx, &viewport);
    const tv_grid *grid = viewport.grid;
    size_t axis = strlen(tv_axis_label(cx, &viewport.columns, viewport.columns.end - 1));
    bool marks = false;
    for (tv_grid_mark mark = TV_GUARDED; mark < TV_GRID_MARKS; mark++)
        marks |= viewport.marks[mark];
    panel p = {viewport, .cell_height = lengths.sublabel ? TWO_LINES : ONE_LINE};
    p.cell_width =
        larger(text_width(TV_LABEL, lengths.label) + (marks ? 12 : 8),
               text_width(TV_SUBLABEL, lengths.sublabel > axis ? lengths.sublabel : axis) +
                   (marks ? 22 : 8));
    p.cell_width += marks && !lengths.sublabel ? 10 : 0;
    p.cell_width = larger(p.cell_width, LEAST_CELL);
    p.margin =
        text_width(TV_AXIS, strlen(tv_axis_label(cx, &viewport.rows, viewport.rows.end - 1))) + 10;
    p.head = LINE * (1 + (*grid->title != '\0') + (grid->detail != NULL)) + 4;
    p.head += *tv_register_label(cx, &viewport, viewport.columns.first) ? LINE - 4 : 0;
    p.width = x_of(&p, viewport.columns.end - 1) + p.cell_width;
    p.width = larger(p.width, text_width(TV_HEADING, strlen(tv_grid_title(cx, grid))));
    p.width = larger(p.width, grid->detail ? text_width(TV_CODE, strlen(grid->detail)) : 0);
    p.height = y_of(&p, viewport.rows.end - 1) + p.cell_height;
    return p;
}

static void add_headings(tv_figure *figure, const panel *p)
{
    const tv_viewport *s = &p->viewport;
    int top = p->y + p->head;
    add_text(figure, TV_HEADING, p->x, p->y + LINE - 4, tv_grid_title(figure->cx, s->grid));
    if (s->grid->detail)
        add_text(figure, TV_CODE, p->x, p->y + 2 * LINE - 5, s->grid->detail);
    for (int64_t column = s->columns.first; column < s->columns.end; column++) {
        int x = x_of(p, column) + p->cell_width / 2;
        add_text(figure, TV_AXIS, x, top - LINE, tv_register_label(figure->cx, s, column));
        add_text(figure, TV_AXIS, x, top - 5, tv_axis_label(figure->cx, &s->columns, column));
    }
    for (int64_t row = s->rows.first; row < s->rows.end; row++)
        add_text(figure, TV_AXIS, p->x + p->margin / 2 - 2, y_of(p, row) + p->cell_height / 2 + 3,
                 tv_axis_label(figure->cx, &s->rows, row));
}

/* Whether `b` is the next value of the same instruction, and looks like `a`. */
static bool continues_run(const tv_grid *grid, const tv_cell *a, const tv_cell *b)
{
    return a->slot != TV_NONE && b->slot == a->slot + 1 && b->slot % grid->width &&
           !grid->by_address && a->tint == b->tint && a->faded == b->faded && a->mark == b->mark;
}

/* A run of cells, `stride` apart. Labels that repeat are written once, in the middle. */
static void add_labels(tv_figure *figure, const panel *p, tv_figure_item box, const tv_cell *cells,
                       int count, int64_t stride)
{
    bool down = box.height > p->cell_height, two_lines = p->cell_height == TWO_LINES;
    for (tv_figure_style style = TV_LABEL; style <= TV_SUBLABEL; style++) {
        for (int i = 0, same; i < count; i += same) {
            const tv_cell *cell = &cells[i * stride];
            const char *text = style == TV_LABEL ? cell->label : cell->sublabel;
            for (same = 1; i + same < count; same++)
                if (!tv_equal(text, style == TV_LABEL ? cell[same * stride].label
                                                      : cell[same * stride].sublabel))
                    break;
            int x = down ? box.width / 2 : (2 * i + same) * p->cell_width / 2 - 1;
            int y = !two_lines ? 15 : style == TV_LABEL ? 12 : down && i ? 20 : 24;
            y += down ? i * p->cell_height : 0;
            bool untinted = cell->tint == TV_NONE || cell->faded;
            add(figure,
                (tv_figure_item){untinted ? TV_AXIS : style, box.x + x, box.y + y, .text = text});
        }
    }
}

static void add_run(tv_figure *figure, const panel *p, tv_figure_item box, const tv_cell *cells,
                    int count, int64_t stride)
{
    if (cells->mark == TV_ABSENT)
        return;
    add(figure, box);
    add_labels(figure, p, box, cells, count, stride);
    if (cells->faded)
        return;
    if (tv_is_fault(cells->mark))
        add(figure, (tv_figure_item){TV_FAULT_BOX, box.x + 1, box.y + 1, box.width - 2,
                                     box.height - 2, TV_NONE});
    /* A horizontal run's symbol goes on the top line, so that it does not seem to mark only the
     * last value. Banks differ from value to value, so their labels leave no room there. */
    bool alone = !*cells->label, across = box.width > p->cell_width && !p->viewport.banks;
    int y = alone ? box.height / 2 + 4 : across ? 12 : box.height - 5;
    add_text(figure, cells->tint == TV_NONE ? TV_AXIS : TV_SYMBOL,
             box.x + (alone ? box.width / 2 : box.width - 7), box.y + y,
             tv_grid_marks[cells->mark].symbol);
}

static void add_cells(tv_figure *figure, const panel *p)
{
    const tv_viewport *s = &p->viewport;
    int64_t rows = tv_shown(&s->rows), columns = tv_shown(&s->columns);
    tv_cell *cells = TV_ARRAY(figure->cx, tv_cell, (size_t)(rows * columns));
    bool *drawn = TV_ARRAY(figure->cx, bool, (size_t)(rows * columns));
    for (int64_t i = 0; drawn && i < rows * columns; i++)
        cells[i] =
            tv_cell_at(figure->cx, s, s->rows.first + i / columns, s->columns.first + i % columns);
    for (int64_t i = 0; drawn && i < rows * columns; i++) {
        int64_t row = s->rows.first + i / columns, column = s->columns.first + i % columns;
        int across = 1, down = 1;
        if (drawn[i])
            continue;
        while (column + across < s->columns.end && !drawn[i + across] &&
               !tv_starts_block(&s->columns, column + across) &&
               continues_run(s->grid, &cells[i + across - 1], &cells[i + across]))
            drawn[i + across++] = true;
        while (across == 1 && row + down < s->rows.end && !tv_starts_block(&s->rows, row + down) &&
               continues_run(s->grid, &cells[i + (down - 1) * columns], &cells[i + down * columns]))
            drawn[i + down++ * columns] = true;
        tv_figure_item box = {TV_BOX,
                              x_of(p, column) + 1,
                              y_of(p, row) + 1,
                              across * p->cell_width - 2,
                              down * p->cell_height - 2,
                              cells[i].tint,
                              cells[i].faded};
        add_run(figure, p, box, &cells[i], across * down, down > 1 ? columns : 1);
    }
}

/* --- The page --- */

/* B above C and A beside it, so that each element of C is in line with its row and column. */
static void place_product(panel *a, panel *b, panel *c)
{
    a->cell_height = c->cell_height = larger(a->cell_height, c->cell_height);
    b->cell_width = c->cell_width = larger(b->cell_width, c->cell_width);
    b->margin = c->margin = larger(b->margin, c->margin);
    b->x = c->x = a->width + GAP;
    a->y = c->y = b->height + GAP / 2;
    c->width = larger(c->width, x_of(c, c->viewport.columns.end - 1) + c->cell_width - c->x);
}

/* Positions the panels, and returns their total width. */
static int place(panel *panels, const tv_picture *picture)
{
    size_t count = picture->grids.count;
    bool product = picture->product;
    int across = -GAP, width = 0;
    for (size_t i = 0; i < count; i++)
        across += panels[i].width + GAP;
    bool beside = across <= WIDEST_ROW || panels->height > panels->width || tv_is_chain(picture);
    if (product && count == 3)
        place_product(&panels[0], &panels[1], &panels[2]);
    for (size_t i = 1; !(product && count == 3) && i < count; i++) {
        panels[i].x = beside ? panels[i - 1].x + panels[i - 1].width + GAP : 0;
        panels[i].y = beside ? 0 : panels[i - 1].y + panels[i - 1].height + GAP / 2;
    }
    for (size_t i = 0; i < count; i++)
        width = larger(width, panels[i].x + panels[i].width);
    return width;
}

static int add_swatches(tv_figure *figure, int y, bool banks)
{
    int each = TV_BANK_TARGET.banks / TV_TINTS;
    for (int i = 0; i < TV_TINTS; i++) {
        int x = MARGIN + i * SWATCH;
        add(figure, (tv_figure_item){TV_BOX, x, y + 5, SWATCH - 2, LINE, i});
        add_text(figure, TV_SUBLABEL, x + SWATCH / 2 - 1, y + LINE,
                 banks ? tv_format(figure->cx, "B%d-%d", i * each, i * each + each - 1)
                       : tv_format(figure->cx, "T%d", i));
    }
    add_text(figure, TV_PROSE, MARGIN + TV_TINTS * SWATCH + 4, y + LINE + 1,
             banks ? "" : "modulo 8");
    return y + LINE + 7;
}

tv_figure tv_figure_of(tv_ctx *cx, const tv_picture *picture, const tv_view *view,
                       int64_t most_cells, int64_t most_side)
{
    size_t count = picture->grids.count, cells = 0;
    panel *panels = TV_ARRAY(cx, panel, count);
    tv_viewport *viewports = TV_ARRAY(cx, tv_viewport, count);
    bool threads = false, banks = false;
    for (size_t i = 0; i < count && !tv_failed(cx); i++) {
        tv_viewport whole = tv_viewport_of(cx, picture->grids.at[i], view);
        panels[i] = panel_of(cx, whole, most_cells / (int64_t)count, most_side);
        viewports[i] = panels[i].viewport;
        cells += (size_t)(tv_shown(&viewports[i].rows) * tv_shown(&viewports[i].columns));
        banks |= whole.banks;
        threads |= !whole.banks && !whole.grid->numbers && !whole.grid->has_boxes;
    }
    tv_figure figure = {cx};
    /* This is enough for most figures. Growing the list would cost as much as drawing. */
    figure.items.capacity = 3 * cells + 1;
    figure.items.at = tv_alloc_raw(cx, figure.items.capacity * sizeof(tv_figure_item));
    if (!figure.items.at)
        return (tv_figure){0};
    int width = larger(place(panels, picture), NARROWEST);
    int y = add_paragraph(&figure, TV_TITLE, MARGIN - 8, width, picture->title);
    y = add_paragraph(&figure, TV_PROSE, y, width, picture->subtitle ? picture->subtitle : "");
    for (size_t i = 0; i < picture->findings.count; i++)
        y = add_paragraph(&figure, TV_FAULT, y, width, picture->findings.at[i]);
    for (size_t i = 0; i < count; i++) {
        panels[i].x += MARGIN;
        panels[i].y += y + (y > MARGIN ? GAP / 2 : 0);
        add_headings(&figure, &panels[i]);
        add_cells(&figure, &panels[i]);
    }
    y = figure.height - MARGIN + 10;
    y = threads ? add_swatches(&figure, y, false) : y;
    y = banks ? add_swatches(&figure, y, true) : y;
    tv_strings legend = tv_legend(cx, picture, viewports);
    for (size_t i = 0; i < legend.count; i++)
        y = add_paragraph(&figure, TV_PROSE, y, width, legend.at[i]);
    for (size_t i = 0; i < picture->answers.count; i++) {
        bool heading = *picture->answers.at[i] != ' ';
        y = add_paragraph(&figure, heading ? TV_HEADING : TV_PROSE, y + 6 * heading, width,
                          picture->answers.at[i]);
    }
    return figure;
}
