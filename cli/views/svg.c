/* A figure as SVG. It has its own background, so that it is legible on any page, and it follows the
 * viewer's dark theme. */
#include "cli/markup.h"
#include "cli/views/figure.h"
#include "cli/views/formats.h"

enum { MOST_CELLS = 1 << 17, MOST_SIDE = 1024, ITEM_BYTES = 80 };

static const char *paint_of(tv_figure_style style)
{
    return style < TV_TITLE ? "stroke" : "fill";
}

/* Every rule is under .tv, since the figure may be embedded in a page. */
static void put_style(tv_text *out)
{
    tv_put(out, "<style>\n.tv .g{fill:#fff}.tv .e,.tv .x{fill:none}.tv .x{stroke-width:2}"
                ".tv .o{opacity:.2}\n");
    for (int i = 0; i < TV_TINTS; i++)
        tv_printf(out, ".tv .k%d{fill:#%06x}", i, tv_tints[i]);
    for (tv_figure_style style = 0; style < TV_FIGURE_STYLES; style++) {
        const tv_figure_style_info *s = &tv_figure_styles[style];
        tv_printf(out, "\n.tv .%s{%s:#%06x", s->name, paint_of(style), s->light);
        if (s->size)
            tv_printf(out, ";font-size:%dpx;font-family:%s%s%s", s->size,
                      s->fixed_width ? "Menlo,Consolas,DejaVu Sans Mono,monospace"
                                     : "Helvetica,Arial,sans-serif",
                      s->bold ? ";font-weight:700" : "", s->centred ? ";text-anchor:middle" : "");
        tv_put(out, "}");
    }
    tv_put(out, "\n@media(prefers-color-scheme:dark){.tv .g{fill:#14171c}");
    for (tv_figure_style style = 0; style < TV_LABEL; style++)
        tv_printf(out, ".tv .%s{%s:#%06x}", tv_figure_styles[style].name, paint_of(style),
                  tv_figure_styles[style].dark);
    tv_put(out, "}\n</style>\n");
}

/* A figure has tens of thousands of numbers, so this avoids printf. */
static void put_number(tv_text *out, const char *before, int number)
{
    tv_put(out, before);
    tv_put_int(out, tv_int_of(number));
}

static void put_item(tv_text *out, const tv_figure_item *item)
{
    tv_put(out, item->text ? "<text class=\"" : "\n<rect class=\"");
    if (item->text || item->tint == TV_NONE)
        tv_put(out, tv_figure_styles[item->style].name);
    else
        put_number(out, "k", item->tint);
    put_number(out, item->faded ? " o\" x=\"" : "\" x=\"", item->x);
    put_number(out, "\" y=\"", item->y);
    if (item->text) {
        tv_put(out, "\">");
        tv_put_markup(out, item->text);
        tv_put(out, "</text>");
    } else {
        put_number(out, "\" width=\"", item->width);
        put_number(out, "\" height=\"", item->height);
        tv_put(out, "\" rx=\"3\"/>");
    }
}

void tv_put_svg(tv_text *out, const tv_figure *figure, const char *title)
{
    tv_printf(out,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"tv\" role=\"img\" width=\"%d\" "
              "height=\"%d\" viewBox=\"0 0 %d %d\">\n",
              figure->width, figure->height, figure->width, figure->height);
    tv_put_element(out, "title", "", title);
    put_style(out);
    tv_printf(out, "<rect class=\"g\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n", figure->width,
              figure->height);
    for (size_t i = 0; i < figure->items.count; i++)
        put_item(out, &figure->items.at[i]);
    tv_put(out, "\n</svg>\n");
}

void tv_put_svg_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_figure figure = tv_figure_of(out->cx, picture, view, MOST_CELLS, MOST_SIDE);
    size_t room = (figure.items.count + 1) * ITEM_BYTES;
    char *data = out->capacity ? NULL : tv_alloc_raw(out->cx, room);
    if (data) /* megabytes of text would be copied again and again as they grow */
        *out = (tv_text){out->cx, data, 0, room};
    tv_put_svg(out, &figure, picture->title);
}
