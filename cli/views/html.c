/* A self-contained page: the files of page/, and the picture as JSON. */
#include "base/embedded.h"
#include "cli/markup.h"
#include "cli/views/formats.h"
#include "verify/json.h"

extern const tv_embedded tv_page_files[];

static void put_file(tv_text *out, const char *name)
{
    for (const tv_embedded *file = tv_page_files; file->name; file++)
        if (tv_equal(file->name, name))
            tv_put_bytes(out, file->bytes, file->length);
}

void tv_put_html_head(tv_text *out, const char *title)
{
    tv_put(out, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n");
    tv_put_element(out, "title", "", title);
    tv_put(out, "<style>\n");
    put_file(out, "page.css");
    tv_put(out, "</style>\n</head>\n<body>\n");
}

/* The tints and the marks for the script, and the view in which the page opens. */
static json_t *settings_of(tv_ctx *cx, const tv_picture *picture, const tv_view *view)
{
    json_t *settings = json_pack("{sbsbsb}", "by_thread", view->by_thread, "banks", view->banks,
                                 "product", picture->product);
    if (view->has_thread)
        tv_json_set_int(cx, settings, "thread", view->thread);
    if (view->has_element)
        tv_json_set(cx, settings, "element",
                    json_pack("[II]", (json_int_t)view->row, (json_int_t)view->column));
    tv_json_set_int(cx, settings, "run_bits", picture->grids.at[0]->run_bits);
    json_t *tints = tv_json_set(cx, settings, "tints", json_array());
    for (int i = 0; i < TV_TINTS; i++)
        tv_json_append(cx, tints, json_sprintf("#%06x", tv_tints[i]));
    json_t *marks = tv_json_set(cx, settings, "marks", json_array());
    for (tv_grid_mark mark = 0; mark < TV_GRID_MARKS; mark++)
        tv_json_append(cx, marks,
                       json_pack("{sssssssb}", "name", tv_grid_marks[mark].name, "symbol",
                                 tv_grid_marks[mark].symbol, "meaning", tv_grid_marks[mark].meaning,
                                 "fault", tv_is_fault(mark)));
    return settings;
}

void tv_put_html_picture(tv_text *out, const tv_picture *picture, const tv_view *view)
{
    json_t *data = tv_json_of_picture(out->cx, picture, view);
    tv_json_set(out->cx, data, "settings", settings_of(out->cx, picture, view));
    tv_put_html_head(out, picture->title);
    put_file(out, "body.html");
    tv_put(out, "<script id=\"data\" type=\"application/json\">");
    tv_put_json_line(out, data);
    tv_put(out, "</script>\n<script>\n\"use strict\";\n");
    put_file(out, "model.js");
    put_file(out, "panel.js");
    put_file(out, "page.js");
    tv_put(out, "</script>\n</body>\n</html>\n");
}
