#include "traits/tcgen05.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_REGISTERS = 128 };

static const struct shape {
    const char *name;
    int rows, columns;
} shapes[] = {
    {".32x32b", 32, 1},  {".16x32bx2", 16, 1}, {".16x64b", 16, 2},
    {".16x128b", 16, 4}, {".16x256b", 16, 8},
};

int tv_tcgen05_register_bits(tv_instruction i)
{
    int halves = 1 + tv_tcgen05_has_halves(i);
    return halves * i.count * i.rows * i.columns * TV_CELL_BITS / i.lanes;
}

static const char *packing_name(tv_instruction i)
{
    return tv_is_store(i) ? ".unpack::16b" : ".pack::16b";
}

/* The split that puts the second half just after the first. */
static int adjacent_split(tv_instruction i)
{
    return tv_tcgen05_has_halves(i) ? i.count * TV_CELL_BITS / i.element_bits : 0;
}

/* Each of these steps over one whole qualifier, if it is next. */
static bool take(const char **at, const char *qualifier)
{
    size_t length = strlen(qualifier);
    bool next = tv_starts_with(*at, qualifier) && strchr(".", (*at)[length]);
    *at += next ? length : 0;
    return next;
}

static bool take_number(const char **at, const char *prefix, int most, int *number)
{
    if (*number >= 0 || !tv_starts_with(*at, prefix) ||
        !isdigit((unsigned char)(*at)[strlen(prefix)]))
        return false;
    char *end;
    long value = strtol(*at + strlen(prefix), &end, 10);
    if (value > most || !strchr(".", *end))
        return false;
    *number = (int)value;
    *at = end;
    return true;
}

static bool take_qualifier(const char **at, tv_instruction *i)
{
    for (const struct shape *s = shapes; !i->rows && s < shapes + TV_COUNT(shapes); s++) {
        if (take(at, s->name)) {
            i->rows = s->rows;
            i->columns = s->columns;
            return true;
        }
    }
    if (take(at, packing_name(*i))) {
        i->element_bits = 16;
        return true;
    }
    return take(at, ".sync") || take(at, ".aligned") || take(at, ".b32") ||
           take_number(at, ".x", MOST_REGISTERS, &i->count) ||
           take_number(at, ".split", TV_FARTHEST_SPLIT, &i->split);
}

tv_instruction tv_tcgen05_parse(const char *opcode)
{
    bool store = take(&opcode, "tcgen05.st");
    if (!store && !take(&opcode, "tcgen05.ld"))
        return (tv_instruction){0};
    tv_instruction i = {.kind = TV_TCGEN05,
                        .from = store ? TV_REGISTERS : TV_TENSOR_MEMORY,
                        .to = store ? TV_TENSOR_MEMORY : TV_REGISTERS,
                        .lanes = TV_WARP,
                        .element_bits = TV_CELL_BITS,
                        .count = -1,
                        .split = -1};
    while (*opcode)
        if (!take_qualifier(&opcode, &i))
            return (tv_instruction){0};
    if (!i.rows || !tv_is_power_of_two(i.count) || (i.split >= 0 && !tv_tcgen05_has_halves(i)))
        return (tv_instruction){0};
    i.split = i.split < 0 ? adjacent_split(i) : i.split;
    return i;
}

const char *tv_tcgen05_text(tv_ctx *cx, tv_instruction i)
{
    const struct shape *s = shapes;
    while (s->rows != i.rows || s->columns != i.columns)
        s++;
    return tv_format(cx, "tcgen05.%s%s.x%d%s%s", tv_is_store(i) ? "st" : "ld", s->name, i.count,
                     i.element_bits == 16 ? packing_name(i) : "",
                     i.split == adjacent_split(i) ? "" : tv_format(cx, ".split%d", i.split));
}

const char *tv_tcgen05_flaw(tv_ctx *cx, tv_instruction i)
{
    int registers = tv_tcgen05_register_bits(i) / TV_CELL_BITS;
    return registers <= MOST_REGISTERS
               ? NULL
               : tv_format(cx, "%s would take %d registers, and the limit is %d",
                           tv_tcgen05_text(cx, i), registers, MOST_REGISTERS);
}
