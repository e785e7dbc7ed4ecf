/* A figure brings its own background, so it reads on any page, and turns dark with its viewer. */
#include "cli/markup.h"
#include "cli/views/figure.h"
#include "cli/views/formats.h"

enum { MOST_CELLS = 1 << 17, MOST_SIDE = 1024 };

static const char *paint_of(tv_style style)
{
    return style < TV_TITLE ? "stroke" : "fill";
}

/* Every rule is under .tv, since the figure may stand inside a page. */
static void put_style(tv_text *out)
{
    tv_put(out, "<style>\n.tv .g{fill:#fff}.tv .e,.tv .x{fill:none}.tv .x{stroke-width:2}"
                ".tv .o{opacity:.2}\n");
    for (int i = 0; i < TV_TINTS; i++)
        tv_printf(out, ".tv .k%d{fill:#%06x}", i, tv_tints[i]);
    for (tv_style style = 0; style < TV_STYLES; style++) {
        const tv_style_key *s = &tv_styles[style];
        tv_printf(out, "\n.tv .%s{%s:#%06x", s->name, paint_of(style), s->light);
        if (s->size)
            tv_printf(out, ";font-size:%dpx;font-family:%s%s%s", s->size,
                      s->fixed_width ? "Menlo,Consolas,DejaVu Sans Mono,monospace"
                                     : "Helvetica,Arial,sans-serif",
                      s->bold ? ";font-weight:700" : "", s->centred ? ";text-anchor:middle" : "");
        tv_put(out, "}");
    }
    tv_put(out, "\n@media(prefers-color-scheme:dark){.tv .g{fill:#14171c}");
    for (tv_style style = 0; style < TV_MAJOR; style++)
        tv_printf(out, ".tv .%s{%s:#%06x}", tv_styles[style].name, paint_of(style),
                  tv_styles[style].dark);
    tv_put(out, "}\n</style>\n");
}

static void put_item(tv_text *out, const tv_item *item)
{
    const char *name = tv_styles[item->style].name;
    if (item->text) {
        tv_printf(out, "<text class=\"%s\" x=\"%d\" y=\"%d\">", name, item->x, item->y);
        tv_put_markup(out, item->text);
        tv_put(out, "</text>");
        return;
    }
    char tint[] = {'k', (char)('0' + item->tint), '\0'};
    tv_printf(out, "\n<rect class=\"%s%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"3\"/>",
              item->tint == TV_NONE ? name : tint, item->faded ? " o" : "", item->x, item->y,
              item->width, item->height);
}

void tv_put_svg(tv_text *out, const tv_figure *figure, const char *title)
{
    tv_printf(out,
              "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"tv\" role=\"img\" width=\"%d\" "
              "height=\"%d\" viewBox=\"0 0 %d %d\">\n<title>",
              figure->width, figure->height, figure->width, figure->height);
    tv_put_markup(out, title);
    tv_put(out, "</title>\n");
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
    tv_put_svg(out, &figure, picture->title);
}
