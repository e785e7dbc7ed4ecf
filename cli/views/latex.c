/* A figure as a LaTeX document that needs nothing but TikZ. The page is cut to the picture. */
#include "base/utf8.h"
#include "cli/views/figure.h"
#include "cli/views/formats.h"

#include <ctype.h>

/* TeX's memory holds about this many boxes and labels, and its lengths end near 16384pt. */
enum { MOST_ITEMS = 6000, MOST_SIDE = 128, MOST_POINTS = 16000 };

/* Any ASCII character but a letter, a digit or plain punctuation is given by its code in the
 * typewriter font, which has all of ASCII. Other characters would need a font of the user's, and
 * become '?'. */
static void put_escaped(tv_text *out, const char *text)
{
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        if (c >= 0x7F || c < ' ')
            tv_put(out, tv_utf8_continues(*text) ? "" : "?");
        else if (isalnum(c) || strchr(" ()[].,:;=+*/@!?'", c))
            tv_put_bytes(out, text, 1);
        else if (c == '-')
            tv_put(out, "-{}");
        else
            tv_printf(out, "\\texttt{\\char%d}", c);
    }
}

static void put_styles(tv_text *out)
{
    for (int i = 0; i < TV_TINTS; i++)
        tv_printf(out, "\\definecolor{tint%d}{HTML}{%06X}\n", i, tv_tints[i]);
    for (const tv_figure_style_info *s = tv_figure_styles; s < tv_figure_styles + TV_FIGURE_STYLES;
         s++) {
        tv_printf(out, "\\definecolor{ink%s}{HTML}{%06X}\n", s->name, s->light);
        if (s->size)
            tv_printf(out,
                      "\\tikzset{tv%s/.style={inner sep=0,anchor=base%s,text=ink%s,"
                      "font=\\fontsize{%d}{%d}\\%s%s}}\n",
                      s->name, s->centred ? "" : " west", s->name, s->size, s->size,
                      s->fixed_width ? "ttfamily" : "sffamily",
                      s->bold && !s->fixed_width ? "\\bfseries" : "");
    }
}

static void put_item(tv_text *out, const tv_figure_item *item)
{
    const char *name = tv_figure_styles[item->style].name;
    if (item->text) {
        tv_printf(out, "\\node[tv%s] at (%d,%d) {", name, item->x, item->y);
        put_escaped(out, item->text);
        tv_put(out, "};\n");
        return;
    }
    if (item->tint != TV_NONE)
        tv_printf(out, "\\fill[tint%d%s]", item->tint, item->faded ? "!20" : "");
    else
        tv_printf(out, "\\draw[ink%s%s]", name, item->style == TV_FAULT_BOX ? ",ultra thick" : "");
    tv_printf(out, " (%d,%d) rectangle +(%d,%d);\n", item->x, item->y, item->width, item->height);
}

void tv_put_latex_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    tv_figure figure = tv_figure_of(out->cx, picture, view, MOST_ITEMS, MOST_SIDE);
    for (int cells = MOST_ITEMS / 2; figure.items.count > MOST_ITEMS && cells > MOST_SIDE;
         cells /= 2)
        figure = tv_figure_of(out->cx, picture, view, cells, MOST_SIDE);
    if (figure.width > MOST_POINTS || figure.height > MOST_POINTS)
        tv_exceed(out->cx, "this is too large for TeX; --rows and --cols draw a part of it");
    tv_put(out, "\\RequirePackage{fix-cm}\n\\documentclass{article}\n");
    tv_printf(out, "\\usepackage[paperwidth=%dpt,paperheight=%dpt,margin=0pt]{geometry}\n",
              figure.width + 1, figure.height + 1);
    tv_put(out, "\\usepackage{tikz}\n\\pagestyle{empty}\n");
    put_styles(out);
    tv_put(out, "\\begin{document}\n\\noindent\n"
                "\\begin{tikzpicture}[x=1pt,y=-1pt,rounded corners=2pt]\n");
    tv_printf(out, "\\useasboundingbox (0,0) rectangle (%d,%d);\n", figure.width, figure.height);
    for (size_t i = 0; i < figure.items.count; i++)
        put_item(out, &figure.items.at[i]);
    tv_put(out, "\\end{tikzpicture}\n\\end{document}\n");
}
