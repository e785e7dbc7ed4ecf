#include "traits/xe/block.h"

#include "base/arithmetic.h"

#include <ctype.h>

enum { MAX_NUMBER = 9999 };

const char *const tv_xe_kind_names[TV_XE_KINDS + 1] = {"load", "load_transform", "load_transpose",
                                                       "store", "prefetch"};

tv_instruction tv_xe_block(tv_xe_kind kind, int bits, int width, int height, int count)
{
    tv_space to = kind == TV_XE_PREFETCH ? TV_ANY_SPACE : TV_REGISTERS;
    return (tv_instruction){.kind = TV_XE_BLOCK,
                            .from = kind == TV_XE_STORE ? TV_REGISTERS : TV_GLOBAL,
                            .to = kind == TV_XE_STORE ? TV_GLOBAL : to,
                            .lanes = TV_XE_LANES,
                            .element_bits = bits,
                            .rows = height,
                            .columns = width,
                            .count = count,
                            .transposed = kind == TV_XE_TRANSPOSE,
                            .transformed = kind == TV_XE_TRANSFORM,
                            .zero_fill = kind < TV_XE_STORE};
}

tv_xe_kind tv_xe_kind_of(tv_instruction block)
{
    if (block.to != TV_REGISTERS)
        return block.to == TV_GLOBAL ? TV_XE_STORE : TV_XE_PREFETCH;
    return block.transposed ? TV_XE_TRANSPOSE : block.transformed ? TV_XE_TRANSFORM : TV_XE_LOAD;
}

const char *tv_xe_match(const char *text, const char *pattern, int *numbers)
{
    for (; text && *pattern; pattern++) {
        if (*pattern != '#') {
            text = *text == *pattern ? text + 1 : NULL;
            continue;
        }
        int value = 0;
        while (isdigit((unsigned char)*text) && value <= MAX_NUMBER)
            value = value * 10 + (*text++ - '0');
        if (value < 1 || value > MAX_NUMBER)
            return NULL;
        *numbers++ = value;
    }
    return text;
}

tv_instruction tv_xe_parse(const char *opcode)
{
    for (tv_xe_kind kind = 0; kind < TV_XE_KINDS; kind++) {
        int n[4];
        const char *name = tv_xe_match(tv_xe_match(opcode, "xe.", n), tv_xe_kind_names[kind], n);
        const char *rest = tv_xe_match(name, ".b#.#r#x#c", n);
        if (!rest)
            continue;
        tv_instruction block = tv_xe_block(kind, n[0], n[2], n[1], n[3]);
        if (*rest)
            rest = tv_xe_match(rest, ".as#", &block.dealt_bits);
        if (rest && !*rest)
            return block;
    }
    return (tv_instruction){0};
}

const char *tv_xe_text(tv_ctx *cx, tv_instruction block)
{
    const char *kind = tv_xe_kind_names[tv_xe_kind_of(block)];
    if (!block.count)
        return tv_format(cx, "xe.%s", kind);
    return tv_format(cx, "xe.%s.b%d.%dr%dx%dc%s", kind, block.element_bits, block.rows,
                     block.columns, block.count,
                     block.dealt_bits ? tv_format(cx, ".as%d", block.dealt_bits) : "");
}

static bool is_element(int bits)
{
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

const char *tv_xe_flaw(tv_ctx *cx, tv_instruction block)
{
    if (!is_element(block.element_bits) || (block.dealt_bits && !is_element(block.dealt_bits)))
        return "an Xe block has elements of 8, 16, 32 or 64 bits";
    if (block.transformed && block.element_bits > 16)
        return "a transform packs elements of 8 or 16 bits only";
    if (block.rows < 1 || block.rows > TV_XE_MAX_SIDE || block.columns < 1 ||
        block.columns > TV_XE_MAX_SIDE || block.count < 1 || block.count > TV_XE_MAX_COUNT)
        return tv_format(cx, "Xe blocks are modelled up to %d of %dx%d elements", TV_XE_MAX_COUNT,
                         TV_XE_MAX_SIDE, TV_XE_MAX_SIDE);
    if (block.columns * block.element_bits % 32)
        return tv_format(cx, "a row of an Xe block is a multiple of 4 bytes, not %d",
                         block.columns * block.element_bits / 8);
    return NULL;
}

/* Whether `n` is a power of two, and one of those whose sum is `set`. */
static bool is_one_of(int n, int set)
{
    return tv_is_power_of_two(n) && (n & set);
}

bool tv_xe_is_listed(tv_instruction block)
{
    enum { TO_8 = 1 + 2 + 4 + 8, TO_32 = TO_8 + 16 + 32 };
    static const struct {
        tv_xe_kind kind;
        int bits, widths, heights, counts;
    } table[] = {
        {TV_XE_LOAD, 8, 32, TO_32, 1 + 2},
        {TV_XE_LOAD, 8, 16, 8 + 16 + 32, 4},
        {TV_XE_LOAD, 16, 16, TO_32, 1 + 2},
        {TV_XE_LOAD, 32, 8, TO_32, 1 + 2},
        {TV_XE_LOAD, 32, 16, TO_32, 1},
        {TV_XE_TRANSFORM, 8, 16, 32, 1 + 2 + 4},
        {TV_XE_TRANSFORM, 16, 16, 16 + 32, 1 + 2},
        {TV_XE_TRANSPOSE, 32, 8, 16 + 32, 1},
        {TV_XE_STORE, 8, 16 + 32, TO_8, 1},
        {TV_XE_STORE, 16 + 32, 16, TO_8, 1},
        {TV_XE_PREFETCH, 8, 16, 32, 1 + 2}, /* and every shape of a plain load */
    };
    if (block.dealt_bits && block.rows * block.columns < block.lanes)
        return false; /* no specification says where the next block starts in such a view */
    tv_xe_kind kind = tv_xe_kind_of(block);
    for (size_t i = 0; i < TV_COUNT(table); i++)
        if ((table[i].kind == kind || (table[i].kind == TV_XE_LOAD && kind == TV_XE_PREFETCH)) &&
            is_one_of(block.element_bits, table[i].bits) &&
            is_one_of(block.columns, table[i].widths) && is_one_of(block.rows, table[i].heights) &&
            is_one_of(block.count, table[i].counts))
            return true;
    return false;
}

tv_xe_blocks tv_xe_listed(tv_ctx *cx, tv_xe_kind kind)
{
    tv_xe_blocks all = {0};
    for (int i = 0; i < 3 * 3 * 3 * 6; i++) { /* each choice of bits, width, count and height */
        tv_instruction block =
            tv_xe_block(kind, 8 << i / 54, 8 << i / 18 % 3, 1 << i % 6, 1 << i / 6 % 3);
        if (tv_xe_is_listed(block))
            TV_PUSH(cx, &all, block);
    }
    return all;
}

const tv_tuple *tv_xe_block_shape(tv_ctx *cx, tv_instruction block, int bits)
{
    int64_t rows = block.rows, columns = tv_xe_row_bits(block) / bits;
    return tv_tuple_of_words(
        cx, block.transposed ? (int64_t[]){columns, rows} : (int64_t[]){rows, columns}, 2);
}
