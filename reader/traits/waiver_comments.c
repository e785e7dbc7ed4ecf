/* The comments that belong to a trait: above it, inside it and at the end of its last line. */
#include "reader/traits/instances.h"
#include "traits/waiver.h"

/* The start of the lines above `offset` that hold nothing but comments. */
static uint32_t comments_start(const tv_source *source, uint32_t offset)
{
    size_t line = tv_span_line((tv_span){source, offset, 0}) - source->first_line;
    const char *own = source->text + source->line_starts[line];
    if (own + strspn(own, " \t") < source->text + offset && own[strspn(own, " \t")] != '/')
        return offset;
    for (bool in_block = false; line; line--) {
        const char *text = source->text + source->line_starts[line - 1];
        const char *end = source->text + source->line_starts[line] - 1;
        text += strspn(text, " \t");
        if (tv_starts_with(text, "/*"))
            in_block = false;
        else if (!in_block && text < end && !tv_starts_with(text, "//")) {
            if (tv_find_between(text, end, "*/") == end || tv_find_between(text, end, "/*") < end)
                break;
            in_block = true;
        }
    }
    return source->line_starts[line];
}

tv_waivers tv_waivers_of(tv_ctx *cx, tv_span whole)
{
    const tv_source *source = whole.source;
    uint32_t from = comments_start(source, whole.offset), to = whole.offset + whole.length;
    to += (uint32_t)strspn(source->text + to, " \t;");
    if (source->text[to] == '/')
        to += (uint32_t)strcspn(source->text + to, "\n");
    return tv_read_waivers(cx, (tv_waivers){0}, (tv_span){source, from, to - from}, TV_CXX);
}
