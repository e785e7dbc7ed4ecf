/* Most files of a project hold no trait, and are not worth indexing. One can hold a trait only if
 * it has the template's name, or includes a macro that has. */
#include "reader/traits/trait_names.h"

/* Notes what the header's directives include and define, whatever #if they stand under. */
static void scan_directives(tv_reader *reader, tv_header *header)
{
    tv_directive *d = tv_header_directives(reader, header);
    header->scanned = true;
    header->makes_traits =
        tv_is_fragment(header->source) && tv_mentions_traits(header->source->text);
    for (; d && d->kind != TV_DIRECTIVE_END_OF_FILE; d++) {
        if (d->kind != TV_DIRECTIVE_INCLUDE && d->kind != TV_DIRECTIVE_DEFINE)
            continue;
        tv_run operand = tv_run_from(tv_run_lex_span(reader->cx, d->at, &reader->scratch), 2);
        tv_header *included = tv_find_include(reader, header, operand).header;
        if (included && included->role != TV_CORE_HEADER)
            TV_PUSH(reader->cx, &header->includes, included);
        for (size_t k = 0; k < operand.count && d->kind == TV_DIRECTIVE_DEFINE; k++)
            header->makes_traits |=
                tv_trait_template(operand.at[k].text, operand.at[k].length) != NULL;
    }
}

bool tv_may_hold_traits(tv_reader *reader, tv_header *header)
{
    if (tv_mentions_traits(header->source->text))
        return true;
    tv_headers waiting = {0};
    TV_PUSH(reader->cx, &waiting, header);
    while (waiting.count && !tv_failed(reader->cx)) {
        tv_header *next = waiting.at[--waiting.count];
        if (next->visited_for == header)
            continue;
        next->visited_for = header;
        if (!next->scanned)
            scan_directives(reader, next);
        if (next->makes_traits)
            return true;
        for (size_t i = 0; i < next->includes.count; i++)
            TV_PUSH(reader->cx, &waiting, next->includes.at[i]);
    }
    return false;
}

bool tv_names_a_tiled_copy(tv_reader *reader, const char *path)
{
    static const char *const names[] = {"TiledCopy", "tiled_copy", "Copy_Atom", "make_tma_"};
    const tv_header *header = tv_header_at(reader, path);
    for (size_t i = 0; header && header->source && i < TV_COUNT(names); i++)
        if (strstr(header->source->text, names[i]))
            return true;
    return false;
}
