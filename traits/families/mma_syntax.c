#include "traits/families/mma_syntax.h"

#include <stdlib.h>

enum { LARGEST_EXTENT = 9999 };

/* Reads "m16n8k16". */
static bool read_shape(const char *at, const char *end, tv_mma *m)
{
    uint16_t extents[3];
    for (int i = 0; i < 3; i++) {
        if (*at != "mnk"[i] || !tv_is_digit(at[1]))
            return false;
        char *next;
        long extent = strtol(at + 1, &next, 10);
        if (extent < 1 || extent > LARGEST_EXTENT)
            return false;
        extents[i] = (uint16_t)extent;
        at = next;
    }
    if (at == end) {
        m->m = extents[0];
        m->n = extents[1];
        m->k = extents[2];
    }
    return at == end;
}

static int position_among(const char *word, size_t length, const char *words)
{
    for (int position = 1; words; position++) {
        if (*words == *word && strncmp(words, word, length) == 0 && strchr(" ", words[length]))
            return position;
        words = strchr(words, ' ');
        words = words ? words + 1 : NULL;
    }
    return 0;
}

/* -1 unless the word is the prefix and a number that fits in a field. */
static int number_after(const char *prefix, const char *word, const char *end)
{
    if (!tv_starts_with(word, prefix) || !tv_is_digit(word[strlen(prefix)]))
        return -1;
    char *next;
    long number = strtol(word + strlen(prefix), &next, 10);
    return next == end && number <= UINT8_MAX ? (int)number : -1;
}

/* Sets the qualifier's field from the word, if that is one of its values. */
static bool read_qualifier(const tv_mma_qualifier *q, const char *word, size_t length, tv_mma *m)
{
    if (q->form == TV_MMA_SHAPE)
        return read_shape(word, word + length, m);
    int value = q->form == TV_MMA_NUMBER ? number_after(q->words, word, word + length)
                : q->form == TV_MMA_TYPE ? (int)tv_element_in_ptx(word, length)
                                         : position_among(word, length, q->words);
    bool matches = q->form == TV_MMA_NUMBER ? value >= 0 : value > 0;
    if (matches)
        ((uint8_t *)m)[q->offset] = (uint8_t)value;
    return matches;
}

/* Gives the word to the first row that is not yet `taken` and that has it. ptxas lets some
 * qualifiers be repeated and others not, so a repeated one is left unknown. */
static bool read_word(const tv_mma_qualifier *table, const char *word, bool with_suffixes,
                      uint64_t *taken, tv_mma *m)
{
    size_t length = strcspn(word, ".");
    bool is_surplus = false;
    for (const tv_mma_qualifier *q = table; length && q->form; q++) {
        uint64_t row = UINT64_C(1) << (q - table);
        if (q->is_suffix && !with_suffixes)
            continue;
        if (*taken & row) {
            tv_mma again = *m;
            is_surplus |= read_qualifier(q, word, length, &again) &&
                          (q->form != TV_MMA_CHOICE || memcmp(&again, m, sizeof again) != 0);
        } else if (read_qualifier(q, word, length, m)) {
            *taken |= row;
            return true;
        }
    }
    m->has_surplus |= is_surplus;
    return is_surplus;
}

bool tv_mma_parse(const tv_mma_syntax *syntax, const char *opcode, bool with_suffixes, tv_mma *m)
{
    tv_qualifiers words;
    uint64_t taken = 0;
    *m = (tv_mma){0};
    bool known = tv_split_opcode(opcode, syntax->name, &words);
    for (size_t i = 0; known && i < words.count; i++)
        known = read_word(syntax->qualifiers, words.at[i], with_suffixes, &taken, m);
    return known;
}

const char *tv_mma_choice(tv_ctx *cx, const char *words, int value)
{
    for (; value > 1 && strchr(words, ' '); value--)
        words = strchr(words, ' ') + 1;
    return tv_substring(cx, words, strcspn(words, " "));
}

const char *tv_mma_print(tv_ctx *cx, const tv_mma_syntax *syntax, tv_mma m, bool with_suffixes)
{
    tv_text out = {.cx = cx};
    tv_put(&out, syntax->name);
    for (const tv_mma_qualifier *q = syntax->qualifiers; q->form; q++) {
        int value = q->form == TV_MMA_SHAPE ? m.m : ((const uint8_t *)&m)[q->offset];
        if (!value || (q->is_suffix && !with_suffixes))
            continue;
        tv_put(&out, ".");
        if (q->form == TV_MMA_SHAPE)
            tv_printf(&out, "m%dn%dk%d", m.m, m.n, m.k);
        else if (q->form == TV_MMA_NUMBER)
            tv_printf(&out, "%s%d", q->words, value);
        else
            tv_put(&out, q->form == TV_MMA_TYPE ? tv_element_name((tv_element_type)value)
                                                : tv_mma_choice(cx, q->words, value));
    }
    return tv_string(&out);
}

extern const tv_mma_ptx_syntax tv_mma_sync_ptx, tv_wgmma_ptx, tv_tcgen05_mma_ptx, tv_dot_ptx,
    tv_fma_ptx;

static const tv_mma_ptx_syntax *const ptx_syntaxes[] = {
    &tv_mma_sync_ptx, &tv_wgmma_ptx, &tv_tcgen05_mma_ptx, &tv_dot_ptx, &tv_fma_ptx};

tv_instruction tv_mma_in_ptx(const char *opcode)
{
    tv_instruction instruction = {0};
    for (size_t i = 0; i < TV_COUNT(ptx_syntaxes) && !instruction.family; i++)
        instruction = ptx_syntaxes[i]->parse(opcode, false);
    return instruction;
}

const char *tv_mma_ptx_opcode(tv_ctx *cx, tv_instruction instruction)
{
    for (size_t i = 0; i < TV_COUNT(ptx_syntaxes); i++)
        if (ptx_syntaxes[i]->family == instruction.family)
            return ptx_syntaxes[i]->print(cx, tv_mma_of(instruction), false);
    return NULL;
}
