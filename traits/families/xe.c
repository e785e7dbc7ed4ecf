#include "traits/families/xe.h"

#include "base/arithmetic.h"
#include "base/text.h"

enum { MAX_NUMBER = 9999 };

const char *const tv_xe_kind_names[TV_XE_KINDS + 1] = {"load", "load_transform", "load_transpose",
                                                       "store", "prefetch"};

tv_instruction tv_xe_block(tv_xe_kind kind, int bits, int width, int height, int count)
{
    return TV_INSTRUCTION(&tv_xe_family, tv_xe, kind, bits, width, height, count, tv_intel.lanes);
}

const char *tv_xe_match(const char *text, const char *pattern, int *numbers)
{
    for (; text && *pattern; pattern++) {
        if (*pattern != '#') {
            text = *text == *pattern ? text + 1 : NULL;
            continue;
        }
        int value = 0;
        while (tv_is_digit(*text) && value <= MAX_NUMBER)
            value = value * 10 + (*text++ - '0');
        if (value < 1 || value > MAX_NUMBER)
            return NULL;
        *numbers++ = value;
    }
    return text;
}

static tv_instruction parse(const char *opcode)
{
    for (tv_xe_kind kind = 0; kind < TV_XE_KINDS; kind++) {
        int n[5] = {0};
        const char *name = tv_xe_match(tv_xe_match(opcode, "xe.", n), tv_xe_kind_names[kind], n);
        const char *rest = tv_xe_match(name, ".b#.#r#x#c", n);
        if (rest && *rest)
            rest = tv_xe_match(rest, ".as#", &n[4]);
        if (rest && !*rest)
            return TV_INSTRUCTION(&tv_xe_family, tv_xe, kind, n[0], n[2], n[1], n[3],
                                  tv_intel.lanes, n[4]);
    }
    return (tv_instruction){0};
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_xe block = TV_FIELDS(tv_xe, instruction);
    const char *kind = tv_xe_kind_names[block.kind];
    if (!block.count)
        return tv_format(cx, "xe.%s", kind);
    return tv_format(cx, "xe.%s.b%d.%dr%dx%dc%s", kind, block.element_bits, block.rows,
                     block.columns, block.count,
                     block.view_bits ? tv_format(cx, ".as%d", block.view_bits) : "");
}

static bool is_element(int bits)
{
    return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static bool is_within_limits(tv_xe block)
{
    return block.rows >= 1 && block.rows <= TV_XE_MAX_SIDE && block.columns >= 1 &&
           block.columns <= TV_XE_MAX_SIDE && block.count >= 1 && block.count <= TV_XE_MAX_COUNT;
}

/* SPIR-V's restrictions, and the limits of the model. */
static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_xe block = TV_FIELDS(tv_xe, instruction);
    if (!is_element(block.element_bits) || (block.view_bits && !is_element(block.view_bits)))
        return "an Xe block has elements of 8, 16, 32 or 64 bits";
    if (block.kind == TV_XE_TRANSFORM && block.element_bits > 16)
        return "a transform packs elements of 8 or 16 bits only";
    if (!is_within_limits(block))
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

static bool is_listed(tv_xe block)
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
    if (block.view_bits && block.rows * block.columns < block.lanes)
        return false; /* no specification says where the next block starts in such a view */
    tv_xe_kind kind = block.kind;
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
        if (is_listed(tv_xe_of(block)))
            TV_PUSH(cx, &all, block);
    }
    return all;
}

/* The registers' bits leave out any padding, which only the model knows. */
static tv_signature signature(tv_instruction instruction)
{
    tv_xe block = TV_FIELDS(tv_xe, instruction);
    int row_bits = is_within_limits(block) ? tv_xe_row_bits(block) : 0;
    bool one_row = block.rows == 1 && block.kind != TV_XE_TRANSPOSE && !block.view_bits;
    tv_operand memory = {TV_GLOBAL, TV_BLOCK_ORIGIN, row_bits * block.rows};
    tv_operand registers = {TV_REGISTERS, .bits = (int)tv_ceil_div(memory.bits, block.lanes),
                            .lanes = one_row ? block.columns : 0};
    tv_signature s = {.lanes = block.lanes,
                      .element_bits = block.element_bits,
                      .operand_count = block.kind == TV_XE_PREFETCH ? 1 : 2,
                      .src = block.kind == TV_XE_STORE ? registers : memory,
                      .matrices = {row_bits > 0, block.rows, row_bits},
                      .transposes = block.kind == TV_XE_TRANSPOSE,
                      .zero_fill = block.kind < TV_XE_STORE,
                      .extrapolated = !is_listed(block)};
    if (block.kind != TV_XE_PREFETCH)
        s.dst = block.kind == TV_XE_STORE ? memory : registers;
    return s;
}

static tv_instruction prefetch_of(tv_instruction instruction)
{
    tv_xe load = TV_FIELDS(tv_xe, instruction);
    return tv_xe_block(TV_XE_PREFETCH, load.element_bits, load.columns, load.rows, load.count);
}

const tv_family tv_xe_family = {
    .target = &tv_intel,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .prefetch_of = prefetch_of,
    .named_by_alias = true,
};
