/* Most files of a project hold no trait, and are not worth indexing. One can hold a trait only if
 * it has the template's name, or includes a macro that has. */
#include "reader/text/preprocess.h"
#include "reader/traits/sighting.h"

/* Notes what the header's directives include and define, whatever #if they stand under. */
static void survey(tv_reader *reader, tv_header *header)
{
    const tv_source *source = tv_header_source(reader, header);
    tv_tokens line = {0};
    header->surveyed = true;
    header->makes_traits = tv_is_fragment(source) && tv_mentions_traits(source->text);
    for (size_t i = 0; source && i < source->line_count; i++) {
        uint32_t start = source->line_starts[i];
        start += (uint32_t)strspn(source->text + start, " \t");
        if (source->text[start] != '#')
            continue;
        tv_lex_line(reader->cx, &(tv_lexer){source, TV_CXX, start + 1}, &line);
        tv_run directive = tv_run_of(&line), rest = tv_run_from(directive, 1);
        const char *name =
            tv_run_is(directive, 0, "include") ? tv_include_name(reader->cx, rest) : NULL;
        tv_header *included = name ? tv_header_included(reader, header, name) : NULL;
        if (included && included->role != TV_CORE_HEADER)
            TV_PUSH(reader->cx, &header->includes, included);
        for (size_t k = 0; k < rest.count && tv_run_is(directive, 0, "define"); k++)
            header->makes_traits |= tv_trait_template(rest.at[k].text, rest.at[k].length) != NULL;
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
        if (next->screened_for == header)
            continue;
        next->screened_for = header;
        if (!next->surveyed)
            survey(reader, next);
        if (next->makes_traits)
            return true;
        for (size_t i = 0; i < next->includes.count; i++)
            TV_PUSH(reader->cx, &waiting, next->includes.at[i]);
    }
    return false;
}
