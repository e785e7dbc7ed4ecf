/* The blocks that CuTe and its DSL print: a heading, and a field on each line; or a grid. */
#include "algebra/notation/pastes/paste.h"

typedef struct {
    const char *printed; /* without spaces and underscores: CuTe's C++ and its DSL differ in them */
    const char *meaning;
    enum { WITHIN_BLOCK, BEFORE_ATOM, ENDS_BLOCK } place; /* of a field */
} spelling;

static const spelling headings[] = {
    {"TiledCopy", "printed_copy"},
    {"CopyAtom", "printed_copy"},
    {"ThrCopy", "printed_copy"},
    {"ThrMMA", "printed_mma"},
    {"TiledMMA", "printed_mma"},
    {"MMAAtom", "printed_mma"},
    {0},
};

static const spelling fields[] = {
    {"ThrIdx", "thread", BEFORE_ATOM},
    {"ThrVMNK", "thread", BEFORE_ATOM},
    {"TilerMN", "tiler"},
    {"TiledLayoutTV", "layout_tv", BEFORE_ATOM},
    {"TVLayouttiled", "layout_tv", BEFORE_ATOM},
    {"ThrID", "thr_id"},
    {"ValLayoutSrc", "src"},
    {"TVLayoutSrc", "src"},
    {"ValLayoutDst", "dst"},
    {"TVLayoutDst", "dst"},
    {"ValLayoutRef", "ref"},
    {"ValueType", "type", ENDS_BLOCK},
    {"Valuetype", "type", ENDS_BLOCK},
    {"ThrLayoutVMNK", "thr_layout"},
    {"PermutationMNK", "permutation", BEFORE_ATOM},
    {"ShapeMNK", "shape_mnk"},
    {"LayoutATV", "a"},
    {"TVLayoutA", "a"},
    {"LayoutBTV", "b"},
    {"TVLayoutB", "b"},
    {"LayoutCTV", "c", ENDS_BLOCK},
    {"TVLayoutC", "c", ENDS_BLOCK},
    {0},
};

/* Reads the words from `word` on, up to the end of the line or the first other token. */
static const spelling *read_words(tv_lexer *lexer, tv_token word, const spelling *table)
{
    char joined[24];
    size_t length = 0;
    while (word.kind == TV_TOKEN_NAME) {
        if (length + word.length >= sizeof joined)
            return NULL;
        for (size_t i = 0; i < word.length; i++)
            if (word.text[i] != '_')
                joined[length++] = word.text[i];
        word = tv_peek(lexer);
        if (word.kind != TV_TOKEN_NAME || word.starts_line)
            break;
        tv_lex(lexer);
    }
    joined[length] = '\0';
    while (table->printed && !tv_equal(table->printed, joined))
        table++;
    return table->printed ? table : NULL;
}

/* Reads `Key:`, passing over the heading of the atom inside a tiled block. */
static const spelling *read_field(tv_lexer *lexer, bool after_tiling, bool *at_end)
{
    tv_lexer copy = *lexer;
    if (after_tiling && !read_words(&copy, tv_lex(&copy), headings))
        copy = *lexer;
    tv_token first = tv_lex(&copy);
    *at_end = first.kind == TV_TOKEN_END;
    const spelling *field = first.starts_line ? read_words(&copy, first, fields) : NULL;
    if (!field || !tv_accept(&copy, ":"))
        return NULL;
    *lexer = copy;
    return field;
}

/* A field's value ends with its line, or where the call around the block goes on. */
static void read_value(tv_ctx *cx, tv_lexer *lexer, tv_tokens *out)
{
    for (int depth = 0;;) {
        tv_token next = tv_peek(lexer);
        depth += tv_token_is(&next, "(") - tv_token_is(&next, ")");
        depth += tv_token_is(&next, "<") - tv_token_is(&next, ">");
        bool separates = !depth && (tv_token_is(&next, ",") || tv_token_is(&next, ";"));
        if (next.starts_line || depth < 0 || separates)
            return;
        TV_PUSH(cx, out, tv_without_unit(tv_lex(lexer)));
    }
}

/* The tiler (256:1) is a tuple of one layout, though an expression's parentheses would group. */
static void keep_as_tuple(tv_paster *p, size_t start)
{
    int depth = 0;
    for (size_t i = start; i < p->out.count; i++) {
        depth += tv_is_sign(&p->out.at[i], "(") - tv_is_sign(&p->out.at[i], ")");
        if (!depth && i + 1 < p->out.count)
            return;
    }
    if (!depth && p->out.count > start + 2 && !tv_is_sign(&p->out.at[p->out.count - 2], ",")) {
        tv_span closer = p->out.at[--p->out.count].at;
        tv_add_tokens(p, closer, ",)");
    }
}

tv_paste tv_read_block(tv_paster *p, tv_token first)
{
    bool at_end = false, complete = false;
    const spelling *heading = read_words(&p->lexer, first, headings);
    const spelling *field = heading ? read_field(&p->lexer, false, &at_end) : NULL;
    if (!field && !at_end)
        return TV_NOT_PASTED;
    tv_add_token(p, first.at, TV_TOKEN_NAME, heading->meaning);
    tv_add_tokens(p, first.at, "(");
    tv_span last = first.at;
    while (field && !tv_failed(p->cx)) {
        tv_add_token(p, tv_peek(&p->lexer).at, TV_TOKEN_NAME, field->meaning);
        tv_add_tokens(p, first.at, "=");
        size_t start = p->out.count;
        read_value(p->cx, &p->lexer, &p->out);
        keep_as_tuple(p, start);
        last = p->out.count ? p->out.at[p->out.count - 1].at : last;
        tv_add_tokens(p, last, ",");
        complete = field->place == ENDS_BLOCK;
        field = complete ? NULL : read_field(&p->lexer, field->place == BEFORE_ATOM, &at_end);
    }
    tv_add_tokens(p, last, ")");
    return at_end && !complete ? TV_PASTE_CUT_OFF : TV_PASTED;
}

bool tv_is_grid_line(const tv_token *first)
{
    const char *line = first->at.source->text + first->at.offset;
    size_t length = strspn(line, "0123456789 +-|");
    if (!first->starts_line || !length || (line[length] && line[length] != '\n'))
        return false;
    const char *below = line + length + strspn(line + length, "\n ");
    while (line[length - 1] == ' ')
        length--;
    bool numbers = *line == '0' && strspn(line, "0123456789 ") >= length;
    bool heading = numbers && (memchr(line, ' ', length) || tv_starts_with(below, "+--"));
    bool row = line[length - 1] == '|' && memchr(line, '|', length - 1);
    return heading || row || tv_starts_with(line, "+--");
}
