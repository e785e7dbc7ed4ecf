/* Pasted output of CuTe, its DSL and MLIR is not all in the grammar of expressions. These functions
 * rewrite it as tokens that are. */
#include "algebra/notation/syntax.h"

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

static tv_token ahead(const tv_lexer *lexer)
{
    tv_lexer copy = *lexer;
    return tv_lex(&copy);
}

static bool accept(tv_lexer *lexer, const char *text)
{
    tv_token next = ahead(lexer);
    if (tv_token_is(&next, text))
        tv_lex(lexer);
    return tv_token_is(&next, text);
}

static void add(tv_ctx *cx, tv_tokens *out, tv_span at, tv_token_kind kind, const char *text)
{
    TV_PUSH(cx, out, (tv_token){text, at, (uint32_t)strlen(text), (uint8_t)kind});
}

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
        word = ahead(lexer);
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
    if (!field || !accept(&copy, ":"))
        return NULL;
    *lexer = copy;
    return field;
}

/* `16b` as 16. */
static tv_token without_unit(tv_token token)
{
    token.length -= token.kind == TV_TOKEN_NUMBER && token.text[token.length - 1] == 'b';
    return token;
}

/* A field's value ends with its line, or where the call around the block goes on. */
static void read_value(tv_ctx *cx, tv_lexer *lexer, tv_tokens *out)
{
    for (int depth = 0;;) {
        tv_token next = ahead(lexer);
        depth += tv_token_is(&next, "(") - tv_token_is(&next, ")");
        depth += tv_token_is(&next, "<") - tv_token_is(&next, ">");
        bool separates = !depth && (tv_token_is(&next, ",") || tv_token_is(&next, ";"));
        if (next.starts_line || depth < 0 || separates)
            return;
        TV_PUSH(cx, out, without_unit(tv_lex(lexer)));
    }
}

static tv_paste read_block(tv_ctx *cx, tv_lexer *lexer, tv_token first, tv_tokens *out)
{
    tv_lexer copy = *lexer;
    bool at_end = false, complete = false;
    const spelling *heading = read_words(&copy, first, headings);
    const spelling *field = heading ? read_field(&copy, false, &at_end) : NULL;
    if (!field && !at_end)
        return TV_NOT_PASTED;
    add(cx, out, first.at, TV_TOKEN_NAME, heading->meaning);
    add(cx, out, first.at, TV_TOKEN_PUNCTUATION, "(");
    tv_span last = first.at;
    while (field && !tv_failed(cx)) {
        add(cx, out, ahead(&copy).at, TV_TOKEN_NAME, field->meaning);
        add(cx, out, first.at, TV_TOKEN_PUNCTUATION, "=");
        read_value(cx, &copy, out);
        last = out->count ? out->at[out->count - 1].at : last;
        add(cx, out, last, TV_TOKEN_PUNCTUATION, ",");
        complete = field->place == ENDS_BLOCK;
        field = complete ? NULL : read_field(&copy, field->place == BEFORE_ATOM, &at_end);
    }
    add(cx, out, last, TV_TOKEN_PUNCTUATION, ")");
    *lexer = copy;
    return at_end && !complete ? TV_PASTE_CUT_OFF : TV_PASTED;
}

/* A printed tensor has its swizzle as a prefix of the pointer: Sw<3,4,3>_smem_ptr[16b](0x7f00) o
 * ... */
static bool read_pointer(tv_ctx *cx, tv_lexer *lexer, tv_token first, tv_tokens *out)
{
    tv_lexer copy = *lexer;
    if (first.length < 3 || memcmp(first.text + first.length - 3, "ptr", 3) != 0 ||
        !accept(&copy, "["))
        return false;
    tv_token bits = tv_lex(&copy);
    if (bits.kind != TV_TOKEN_NUMBER || !accept(&copy, "]"))
        return false;
    tv_lexer past_address = copy;
    tv_token address = accept(&past_address, "(") ? tv_lex(&past_address) : (tv_token){0};
    if (address.kind && accept(&past_address, ")"))
        copy = past_address;
    if (*first.text == '_')
        add(cx, out, first.at, TV_TOKEN_NAME, "o");
    add(cx, out, first.at, TV_TOKEN_NAME, "printed_pointer");
    add(cx, out, first.at, TV_TOKEN_PUNCTUATION, "(");
    TV_PUSH(cx, out, without_unit(bits));
    add(cx, out, bits.at, TV_TOKEN_PUNCTUATION, ",");
    const char *name = first.text + (*first.text == '_');
    add(cx, out, first.at, TV_TOKEN_STRING,
        tv_starts_with(name, "gmem")   ? "\"gmem\""
        : tv_starts_with(name, "smem") ? "\"smem\""
                                       : "\"generic\"");
    add(cx, out, bits.at, TV_TOKEN_PUNCTUATION, ",");
    if (address.kind == TV_TOKEN_NUMBER)
        TV_PUSH(cx, out, address);
    else
        add(cx, out, bits.at, TV_TOKEN_NUMBER, "0"); /* `unset` */
    add(cx, out, bits.at, TV_TOKEN_PUNCTUATION, ")");
    *lexer = copy;
    return true;
}

static bool read_mlir(tv_ctx *cx, tv_lexer *lexer, tv_token first, tv_tokens *out)
{
    tv_lexer copy = *lexer;
    if (!tv_token_is(&first, "!") || !accept(&copy, "cute") || !accept(&copy, ".") ||
        tv_lex(&copy).kind != TV_TOKEN_NAME || !accept(&copy, "<"))
        return false;
    tv_token text = tv_lex(&copy);
    if (text.kind != TV_TOKEN_STRING || !accept(&copy, ">"))
        return false;
    TV_PUSH(cx, out, text);
    *lexer = copy;
    return true;
}

tv_paste tv_read_pasted(tv_ctx *cx, tv_lexer *lexer, tv_token first, tv_tokens *out)
{
    if (read_pointer(cx, lexer, first, out) || read_mlir(cx, lexer, first, out))
        return TV_PASTED;
    bool may_be_heading = first.kind == TV_TOKEN_NAME && strchr("TCM", *first.text);
    return may_be_heading ? read_block(cx, lexer, first, out) : TV_NOT_PASTED;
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
