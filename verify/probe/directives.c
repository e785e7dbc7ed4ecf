/* Indexes the preprocessor's lines: macros, conditions, includes, and the pragmas that act on code.
 */
#include "verify/probe/scanner.h"

static void define(tv_scanner *s, tv_span line, tv_span operand)
{
    tv_chunk *macro = tv_new_chunk(s, line);
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    tv_token name = tv_lex_span(&lexer);
    for (tv_token t; macro && (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        const tv_chunk *used = t.kind == TV_TOKEN_NAME ? tv_latest_chunk(s, &t) : NULL;
        macro->pastes |= tv_token_is(&t, "##") || (used && used->pastes);
        macro->declares |= tv_token_among(&t, "; {") || (used && used->declares);
    }
    if (macro)
        macro->is_macro = true;
    tv_file_chunk(s, &name, macro);
}

/* An #ifndef before all else, whose next line defines that name, guards the file. */
static bool is_guard(const tv_scanner *s, tv_span operand)
{
    tv_token defined = tv_scan_peek(s);
    return !s->ifs.count && !s->file->declarations.count && tv_token_is(&s->ahead, "define") &&
           tv_token_is(&defined, tv_span_text(s->cx, operand));
}

static void branch(tv_scanner *s, const tv_token *word, tv_span line, tv_span operand)
{
    if (tv_token_among(word, "if ifdef ifndef")) {
        bool guard = tv_token_is(word, "ifndef") && is_guard(s, operand);
        TV_PUSH(s->cx, &s->ifs, (tv_open_if){s->condition, s->depth});
        s->condition = guard ? s->condition : tv_new_chunk(s, line);
    } else if (s->ifs.count && tv_token_is(word, "endif")) {
        s->condition = s->ifs.at[--s->ifs.count].outer;
    } else if (s->ifs.count && tv_token_among(word, "else elif elifdef elifndef")) {
        s->condition = tv_new_chunk(s, line); /* under the branches before it */
        s->depth = s->ifs.at[s->ifs.count - 1].depth;
    }
}

/* A condition that stands for all of a file. */
static tv_chunk *insertion(tv_scanner *s, tv_span at, tv_file *file, tv_chunk *outer)
{
    return TV_MAKE(s->cx, tv_chunk, .file = s->file, .at = at, .condition = outer,
                   .inserted = file);
}

/* Whether a file exists counts as much as what it says. */
static void note_sought_files(tv_scanner *s, tv_span operand)
{
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    for (tv_token t; (t = tv_lex_span(&lexer)).kind != TV_TOKEN_END;) {
        tv_token open = tv_token_is(&t, "__has_include") ? tv_lex_span(&lexer) : t;
        if (!tv_token_is(&t, "__has_include") || !tv_token_is(&open, "("))
            continue;
        tv_span rest = {operand.source, open.at.offset + 1, lexer.end - open.at.offset - 1};
        tv_file *found = tv_sources_include(s->sources, s->file, rest, NULL);
        s->condition = found ? insertion(s, operand, found, s->condition) : s->condition;
    }
}

static void pragma(tv_scanner *s, tv_span line, tv_span operand)
{
    tv_span_lexer lexer = tv_lexer_of_span(operand);
    tv_token word = tv_lex_span(&lexer);
    tv_lex_span(&lexer);
    tv_token quoted = tv_lex_span(&lexer);
    tv_chunk *chunk =
        tv_token_among(&word, "pack push_macro pop_macro") ? tv_new_chunk(s, line) : NULL;
    if (chunk && tv_token_is(&word, "pack")) {
        TV_PUSH(s->cx, &s->file->ambient, chunk);
    } else if (chunk && quoted.length > 2) {
        chunk->is_macro = true;
        tv_file_chunk(
            s, &(tv_token){quoted.text + 1, .length = quoted.length - 2, .kind = TV_TOKEN_NAME},
            chunk);
    }
}

static void directive(tv_scanner *s)
{
    uint32_t start = s->token.at.offset;
    tv_scan_step(s);
    if (s->token.starts_line)
        return;
    tv_token word = s->token;
    tv_scan_step(s);
    uint32_t operand_start = s->token.at.offset;
    while (!tv_scan_ended(s) && !s->token.starts_line)
        tv_scan_step(s);
    tv_span line = tv_scanned_from(s, start), operand = tv_scanned_from(s, operand_start);
    if (tv_token_among(&word, "define undef")) {
        define(s, line, operand);
    } else if (tv_token_among(&word, "include include_next")) {
        tv_file *included = tv_sources_include(s->sources, s->file, operand, s->condition);
        s->file->opaque |= tv_token_is(&word, "include_next");
        if (s->current && included) /* one chunk for each, hung on the declaration */
            s->current->condition = insertion(s, line, included, s->current->condition);
    } else if (tv_token_is(&word, "pragma")) {
        pragma(s, line, operand);
    } else {
        branch(s, &word, line, operand);
        if (tv_token_among(&word, "if elif"))
            note_sought_files(s, operand);
    }
}

void tv_scan_directives(tv_scanner *s)
{
    while (!tv_scan_ended(s) && tv_starts_directive(&s->token))
        directive(s);
}
