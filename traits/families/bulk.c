/* From the PTX ISA's sections on cp.async.bulk and cp.reduce.async.bulk, with .prefetch and with
 * .tensor. */
#include "traits/families/bulk.h"

enum {
    UNIT_BYTES = 16,        /* of a size, and of a row of a box */
    MOST_BYTES = 227 << 10, /* the shared memory of one CTA */
    MOST_PREFETCH = 1 << 27,
    MOST_RANK = 5,
    GATHERED_ROWS = 4
};

static const char *const modes[] = {
    [TV_BULK_BYTES] = "",
    [TV_BULK_TILE] = "tile",
    [TV_BULK_GATHER4] = "tile::gather4",
    [TV_BULK_SCATTER4] = "tile::scatter4",
    [TV_BULK_IM2COL] = "im2col",
    [TV_BULK_IM2COL_W] = "im2col::w",
    [TV_BULK_IM2COL_W128] = "im2col::w::128",
    [TV_BULK_IM2COL_NO_OFFSETS] = "im2col_no_offs",
};

static bool has_four_rows(tv_bulk b)
{
    return b.mode == TV_BULK_GATHER4 || b.mode == TV_BULK_SCATTER4;
}

/* TV_ANY_SPACE if the opcode names no further space. The destination comes first. */
static tv_space take_space(tv_qualifiers *q)
{
    const char *space = tv_take_qualifier(q, "global shared::cluster " TV_SHARED_QUALIFIERS);
    return !space ? TV_ANY_SPACE : *space == 'g' ? TV_GLOBAL : TV_SHARED;
}

static void take_tensor(tv_qualifiers *q, tv_bulk *b)
{
    const char *rank = tv_take_qualifier(q, "1d 2d 3d 4d 5d");
    b->rank = rank ? *rank - '0' : 0;
    b->mode = (tv_bulk_mode)tv_take_choice(q, modes, TV_COUNT(modes));
    b->mode = b->mode ? b->mode : TV_BULK_TILE;
    b->paired = tv_take_qualifier(q, "cta_group::2") != NULL;
    tv_take_qualifier(q, "cta_group::1");
}

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q;
    tv_bulk b = {0};
    bool reduces = tv_split_opcode(opcode, "cp.reduce.async.bulk", &q);
    if (!reduces && !tv_split_opcode(opcode, "cp.async.bulk", &q))
        return (tv_instruction){0};
    bool prefetches = !reduces && tv_take_qualifier(&q, "prefetch");
    b.to = prefetches ? TV_ANY_SPACE : take_space(&q);
    b.from = take_space(&q);
    int bytes = -1;
    if (tv_take_qualifier(&q, "tensor"))
        take_tensor(&q, &b);
    else
        bytes = tv_take_number(&q, "size", TV_MAX_COPY_BITS);
    b.bytes = bytes > 0 ? bytes : 0;
    b.multicast = tv_take_qualifier(&q, "multicast::cluster") != NULL;
    b.reduction = reduces ? tv_take_reduction(&q) : b.reduction;
    tv_take_qualifier(&q, prefetches ? "L2" : "mbarrier::complete_tx::bytes bulk_group");
    tv_take_qualifier(&q, "L2::cache_hint");
    if (q.count || !b.from || !bytes || reduces != (b.reduction.operation != 0))
        return (tv_instruction){0};
    return tv_instruction_of(&tv_bulk_family, &b, sizeof b);
}

static const char *space_text(tv_space space)
{
    return space == TV_GLOBAL ? ".global" : space == TV_SHARED ? ".shared" : ".L2";
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    tv_text out = {.cx = cx};
    tv_printf(&out, "cp%s.async.bulk%s%s", b.reduction.operation ? ".reduce" : "",
              b.to ? "" : ".prefetch", b.mode ? ".tensor" : "");
    if (b.rank)
        tv_printf(&out, ".%dd", b.rank);
    tv_printf(&out, "%s%s%s", space_text(b.to), space_text(b.from),
              tv_reduction_text(cx, b.reduction));
    if (b.mode > TV_BULK_TILE)
        tv_printf(&out, ".%s", modes[b.mode]);
    tv_printf(&out, "%s%s", b.multicast ? ".multicast::cluster" : "",
              b.paired ? ".cta_group::2" : "");
    if (b.bytes)
        tv_printf(&out, ".size%d", b.bytes);
    return tv_string(&out);
}

/* The lanes of a paired load are its CTAs. Each issues the instruction for a box of its own. */
static tv_signature signature(tv_instruction instruction)
{
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    tv_addressing addressing = b.mode ? TV_DESCRIPTOR : TV_PER_THREAD;
    int bits = 8 * (b.bytes ? b.bytes : has_four_rows(b) ? GATHERED_ROWS * UNIT_BYTES : UNIT_BYTES);
    bool is_blackwell =
        b.paired || has_four_rows(b) || b.mode == TV_BULK_IM2COL_W || b.mode == TV_BULK_IM2COL_W128;
    return (tv_signature){.lanes = 1 + b.paired,
                          .arch = is_blackwell ? 100 : 90,
                          .element_bits = 8 * UNIT_BYTES,
                          .operand_count = b.to ? 2 : 1,
                          .operands = {{b.from, addressing, bits}, {b.to, addressing, bits}},
                          .most_bits =
                              b.bytes ? bits : 8 * (b.to || b.mode ? MOST_BYTES : MOST_PREFETCH),
                          .zero_fill = b.mode && b.to == TV_SHARED,
                          .reduces = b.reduction.operation != 0};
}

static const char *check_mode(tv_ctx *cx, tv_bulk b)
{
    bool stores = b.to == TV_GLOBAL;
    bool is_for_stores = b.mode == TV_BULK_SCATTER4 || b.mode == TV_BULK_IM2COL_NO_OFFSETS;
    if (b.from == b.to)
        return "a tensor is copied between global and shared memory";
    if (b.mode > TV_BULK_TILE && stores != is_for_stores)
        return tv_format(cx, ".%s is for %s", modes[b.mode], stores ? "loads" : "stores");
    if (b.reduction.type)
        return "the tensor map gives the type of a reduction";
    if (b.rank && has_four_rows(b) && b.rank != 2)
        return tv_format(cx, ".%s takes a tensor of rank 2", modes[b.mode]);
    if (b.rank && b.mode >= TV_BULK_IM2COL && b.rank < 3)
        return tv_format(cx, ".%s takes a tensor of rank 3 to %d", modes[b.mode], MOST_RANK);
    return NULL;
}

static const char *check_limits(tv_ctx *cx, tv_instruction instruction)
{
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    if (b.from == TV_GLOBAL ? b.to == TV_GLOBAL : !b.to)
        return b.to ? "one end of a bulk copy is shared memory"
                    : "only global memory is prefetched";
    if ((b.multicast || b.paired) && (b.from != TV_GLOBAL || b.to != TV_SHARED))
        return tv_format(cx, "%s is for loads from global memory",
                         b.paired ? ".cta_group::2" : ".multicast::cluster");
    if (b.reduction.operation && b.from != TV_SHARED)
        return "the source of a reduction is shared memory";
    if (b.mode)
        return check_mode(cx, b);
    if (b.reduction.operation && !b.reduction.type)
        return "a reduction that has no tensor map needs a type";
    if (b.bytes % UNIT_BYTES)
        return tv_format(cx, "its size is a multiple of %d bytes", UNIT_BYTES);
    return NULL;
}

static void put_vector(tv_text *out, char letter, int count)
{
    for (int i = 0; i < count; i++)
        tv_printf(out, "%s%c%s", i ? "," : ",{", letter, i + 1 < count ? "" : "}");
}

const char *tv_bulk_syntax(tv_ctx *cx, tv_instruction instruction)
{
    tv_bulk b = TV_FIELDS(tv_bulk, instruction);
    tv_text out = {.cx = cx};
    tv_put(&out, b.to == TV_SHARED || (b.to && !b.mode) ? "[d]," : "");
    tv_put(&out, b.mode ? "[t" : "[s],n");
    put_vector(&out, 'c', has_four_rows(b) ? 1 + GATHERED_ROWS : b.rank);
    tv_put(&out, !b.mode ? "" : b.to == TV_GLOBAL ? "],[s]" : "]");
    tv_put(&out, b.to == TV_SHARED ? ",[b]" : "");
    if (b.mode >= TV_BULK_IM2COL && b.mode != TV_BULK_IM2COL_NO_OFFSETS)
        put_vector(&out, 'o', b.mode == TV_BULK_IM2COL ? b.rank - 2 : 2);
    tv_put(&out, b.multicast ? ",m" : "");
    return tv_string(&out);
}

const tv_family tv_bulk_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
    .check_limits = check_limits,
    .not_emulated = "a bulk copy",
};
