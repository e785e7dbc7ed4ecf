/* The lines under a picture. */
#include "cli/views/viewport.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static const char *crop_note(tv_ctx *cx, const tv_viewport *viewport)
{
    static const char *const nouns[] = {"rows", "columns"}, *const options[] = {"--rows", "--cols"};
    const tv_view_axis *axes[] = {&viewport->rows, &viewport->columns};
    tv_text what = {.cx = cx}, how = {.cx = cx};
    for (size_t i = 0; i < TV_COUNT(axes); i++) {
        const tv_view_axis *axis = axes[i];
        if (tv_shown(axis) == axis->all)
            continue;
        int64_t next = axis->end < axis->all ? axis->end : 0;
        tv_printf(&what, "%s%s %" PRId64 "-%" PRId64 " of %" PRId64, what.length ? " and " : "",
                  nouns[i], axis->first, axis->end - 1, axis->all);
        tv_printf(&how, "%s%s %" PRId64 "-%" PRId64, how.length ? " or " : "", options[i], next,
                  next + tv_min(tv_shown(axis), axis->all - next) - 1);
    }
    if (!what.length)
        return NULL;
    return tv_format(cx, "Showing %s; %s shows more.", tv_string(&what), tv_string(&how));
}

static void add_once(tv_ctx *cx, tv_strings *list, const char *text)
{
    for (size_t i = 0; text && i < list->count; i++)
        if (tv_equal(list->at[i], text))
            return;
    if (text && *text)
        TV_PUSH(cx, list, text);
}

static const char *key_of(tv_ctx *cx, const tv_viewport *viewports, size_t count)
{
    tv_strings parts = {0};
    for (const tv_viewport *s = viewports; s < viewports + count; s++) {
        bool is_share = tv_marks_a_part(s->grid) && s->grid->map->thread != TV_NONE;
        bool threads = (is_share || !s->grid->numbers) && (s->by_thread || !s->banks);
        const char *boxes = s->by_thread ? "C CTA" : "C CTA, B box";
        add_once(cx, &parts, s->grid->has_boxes ? boxes : threads ? "T thread, V value" : NULL);
        add_once(cx, &parts,
                 s->grid->has_boxes && (s->by_thread || s->marks[TV_DIFFERS]) ? "V value" : NULL);
        add_once(cx, &parts, s->by_thread && tv_has_registers(s->grid) ? "R register" : NULL);
        add_once(cx, &parts, s->by_thread && !s->banks ? "cells are row,column" : NULL);
        add_once(cx, &parts,
                 (s->by_thread ? s->marks[TV_OUT_OF_BOUNDS] : s->grid->by_address) ? "@ offset"
                                                                                   : NULL);
        add_once(cx, &parts, s->banks ? "B bank" : NULL);
        add_once(cx, &parts, s->banks && !s->grid->numbers ? "P phase" : NULL);
    }
    tv_text key = {.cx = cx};
    for (size_t i = 0; i < parts.count; i++)
        tv_printf(&key, "%s%s", i ? ", " : "", parts.at[i]);
    return tv_string(&key);
}

tv_strings tv_legend(tv_ctx *cx, const tv_picture *picture, const tv_viewport *viewports)
{
    tv_strings lines = {0};
    size_t count = picture->grids.count;
    add_once(cx, &lines, key_of(cx, viewports, count));
    for (tv_grid_mark mark = TV_GUARDED; mark < TV_GRID_MARKS; mark++)
        for (size_t i = 0; i < count; i++)
            if (viewports[i].marks[mark])
                add_once(cx, &lines,
                         tv_format(cx, "%s %s", tv_grid_marks[mark].symbol,
                                   tv_grid_marks[mark].meaning));
    for (size_t i = 0; i < count; i++)
        add_once(cx, &lines, crop_note(cx, &viewports[i]));
    for (size_t i = 0; i < picture->notes.count; i++)
        add_once(cx, &lines, picture->notes.at[i]);
    return lines;
}
