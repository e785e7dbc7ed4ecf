/* Opcodes to instructions and back. Parsing is by allow-list: a qualifier that is not known here
 * may change what the instruction moves, so it makes the whole opcode unknown. */
#include "traits/instruction.h"

#include "base/arithmetic.h"
#include "base/text.h"
#include "traits/tcgen05.h"
#include "traits/xe/block.h"

#define MAX_COPY_BITS (1 << 20)

/* The text between two dots. */
typedef struct {
    const char *at;
    size_t length;
} word;

/* What the qualifiers have said so far. Zero is "not said". */
typedef struct {
    tv_instruction instruction;
    int type_bits, vector;
    tv_space space;
    bool cached;
    word shape, type; /* of a matrix */
} reading;

/* They say how an access is ordered or cached, never what it moves. */
static const char memory_hints[] =
    "weak volatile relaxed acquire release cta cluster gpu sys ca cg cs lu cv wb wt nc "
    "L1::evict_normal L1::evict_unchanged L1::evict_first L1::evict_last L1::no_allocate "
    "L2::evict_normal L2::evict_first L2::evict_last";
static const char l2_hints[] = "L2::64B L2::128B L2::256B L2::cache_hint";
static const char shared_names[] = "shared shared::cta";

/* Whether `w` is one of the words of `list`, which are separated by spaces. */
static bool among(word w, const char *list)
{
    for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] == ' '))
        if (length == w.length && memcmp(list, w.at, length) == 0)
            return true;
    return false;
}

bool tv_is_memory_hint(const char *qualifier, size_t length)
{
    word w = {qualifier, length};
    return among(w, memory_hints) || among(w, l2_hints);
}

/* The number after one of `letters`, as in "b128"; 0 if `w` is anything else. */
static int number_after(word w, const char *letters)
{
    int value = 0;
    if (w.length < 2 || !strchr(letters, w.at[0]) || w.at[1] == '0')
        return 0;
    for (size_t i = 1; i < w.length; i++) {
        if (w.at[i] < '0' || w.at[i] > '9' || value > MAX_COPY_BITS)
            return 0;
        value = value * 10 + (w.at[i] - '0');
    }
    return value <= MAX_COPY_BITS ? value : 0;
}

static bool set_once(int *field, int value)
{
    if (*field || !value)
        return false;
    *field = value;
    return true;
}

static bool read_matrix_qualifier(reading *r, word w)
{
    bool in_memory = r->instruction.kind != TV_MOVMATRIX;
    if (among(w, "trans")) {
        r->instruction.transposed = true;
        return true;
    }
    if (in_memory && among(w, "x1 x2 x4"))
        return set_once(&r->vector, number_after(w, "x"));
    if (among(w, "b4x16_p64 b6x16_p32"))
        return set_once(&r->instruction.packed_bits, w.at[1] - '0');
    word *said = among(w, "m8n8 m8n16 m16n8 m16n16") ? &r->shape
                 : among(w, "b16 b8 b8x16")          ? &r->type
                                                     : NULL;
    if (said && !said->at) {
        *said = w;
        return true;
    }
    return among(w, "sync aligned") || (in_memory && among(w, shared_names));
}

static bool read_cp_async_qualifier(reading *r, word w)
{
    if (among(w, "ca cg") && !r->cached) {
        r->cached = true;
        r->instruction.bypass_l1 = among(w, "cg");
    } else if (among(w, shared_names) && r->space == TV_ANY_SPACE) {
        r->space = TV_SHARED;
    } else if (among(w, "global") && r->space == TV_SHARED) { /* the destination comes first */
        r->space = TV_GLOBAL;
    } else if (among(w, "zfill")) {
        r->instruction.zero_fill = true;
    } else {
        return among(w, l2_hints) || set_once(&r->type_bits, number_after(w, "b"));
    }
    return true;
}

static bool read_access_qualifier(reading *r, word w)
{
    if ((among(w, shared_names) || among(w, "global")) && r->space == TV_ANY_SPACE) {
        r->space = among(w, "global") ? TV_GLOBAL : TV_SHARED;
        return true;
    }
    if (among(w, "v2 v4 v8"))
        return set_once(&r->vector, number_after(w, "v"));
    if (among(w, "b8 b16 b32 b64 b128 b256 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64"))
        return set_once(&r->type_bits, number_after(w, "busf"));
    return tv_is_memory_hint(w.at, w.length);
}

static bool read_copy_qualifier(reading *r, word w)
{
    return set_once(&r->type_bits, number_after(w, "b"));
}

static const struct family {
    const char *name;
    tv_instruction_kind kind;
    tv_space from, to;
    bool (*read)(reading *r, word qualifier);
} families[] = {
    {"ldmatrix", TV_LDMATRIX, TV_SHARED, TV_REGISTERS, read_matrix_qualifier},
    {"stmatrix", TV_STMATRIX, TV_REGISTERS, TV_SHARED, read_matrix_qualifier},
    {"movmatrix", TV_MOVMATRIX, TV_REGISTERS, TV_REGISTERS, read_matrix_qualifier},
    {"cp.async", TV_CP_ASYNC, TV_GLOBAL, TV_SHARED, read_cp_async_qualifier},
    {"ld", TV_PLAIN_COPY, TV_ANY_SPACE, TV_REGISTERS, read_access_qualifier},
    {"st", TV_PLAIN_COPY, TV_REGISTERS, TV_ANY_SPACE, read_access_qualifier},
    {"copy", TV_PLAIN_COPY, TV_ANY_SPACE, TV_ANY_SPACE, read_copy_qualifier},
};

static bool is_matrix(tv_instruction_kind kind)
{
    return kind == TV_LDMATRIX || kind == TV_STMATRIX || kind == TV_MOVMATRIX;
}

/* Blackwell's matrices of bytes. In memory their rows are 16 bytes, whatever the shape's name. */
static bool finish_byte_matrix(reading *r)
{
    tv_instruction *i = &r->instruction;
    i->element_bits = 8;
    i->rows = among(r->shape, "m16n16") ? 16 : 8;
    i->columns = 16;
    if (!i->count || !among(r->type, i->packed_bits ? "b8x16" : "b8"))
        return false;
    if (among(r->shape, "m16n8"))
        return i->kind == TV_STMATRIX && i->transposed && !i->packed_bits;
    if (among(r->shape, "m8n16"))
        return i->kind == TV_LDMATRIX && !i->transposed && i->packed_bits;
    return i->kind == TV_LDMATRIX && i->transposed && i->count <= 2;
}

/* Fills in the shape. False if a qualifier that must be there is not. */
static bool finish(reading *r)
{
    tv_instruction *i = &r->instruction;
    if (is_matrix(i->kind)) {
        i->lanes = TV_WARP;
        i->element_bits = 16;
        i->rows = i->columns = 8;
        i->count = i->kind == TV_MOVMATRIX ? 1 : r->vector;
        i->transposed = i->transposed || i->kind == TV_MOVMATRIX;
        if (r->shape.at && !among(r->shape, "m8n8"))
            return finish_byte_matrix(r);
        return i->count && !i->packed_bits && (!r->type.at || among(r->type, "b16"));
    }
    i->lanes = i->rows = i->columns = i->count = 1;
    i->element_bits = r->type_bits * (r->vector ? r->vector : 1);
    if (i->kind == TV_CP_ASYNC)
        return r->type_bits && r->cached;
    *(i->to == TV_REGISTERS ? &i->from : &i->to) = r->space;
    return r->type_bits != 0;
}

tv_instruction tv_instruction_parse(const char *opcode)
{
    for (const struct family *f = families; f < families + TV_COUNT(families); f++) {
        if (!tv_starts_with(opcode, f->name))
            continue;
        reading r = {.instruction = {.kind = f->kind, .from = f->from, .to = f->to}};
        const char *at = opcode + strlen(f->name);
        while (*at == '.' && f->read(&r, (word){at + 1, strcspn(at + 1, ".")}))
            at += 1 + strcspn(at + 1, ".");
        if (*at == '\0' && finish(&r))
            return r.instruction;
    }
    return tv_starts_with(opcode, "tcgen05") ? tv_tcgen05_parse(opcode) : tv_xe_parse(opcode);
}

const char *tv_space_name(tv_space space)
{
    static const char *const names[] = {
        [TV_ANY_SPACE] = "any space",         [TV_REGISTERS] = "registers",
        [TV_SHARED] = "shared memory",        [TV_GLOBAL] = "global memory",
        [TV_TENSOR_MEMORY] = "tensor memory",
    };
    return names[space];
}

static const char *plain_copy_name(tv_instruction i)
{
    if ((i.from == TV_REGISTERS) == (i.to == TV_REGISTERS))
        return "copy";
    if (i.to == TV_REGISTERS)
        return i.from == TV_SHARED ? "ld.shared" : i.from == TV_GLOBAL ? "ld.global" : "ld";
    return i.to == TV_SHARED ? "st.shared" : i.to == TV_GLOBAL ? "st.global" : "st";
}

static const char *matrix_text(tv_ctx *cx, tv_instruction i)
{
    const char *name = i.kind == TV_LDMATRIX ? "ldmatrix" : "stmatrix";
    const char *trans = i.transposed ? ".trans" : "";
    if (i.element_bits == 16)
        return tv_format(cx, "%s.x%d%s", name, i.count, trans);
    const char *shape = i.rows == 16 ? "m16n16" : i.transposed ? "m16n8" : "m8n16";
    const char *type = i.packed_bits == 4   ? "b8x16.b4x16_p64"
                       : i.packed_bits == 6 ? "b8x16.b6x16_p32"
                                            : "b8";
    return tv_format(cx, "%s.%s.x%d%s.%s", name, shape, i.count, trans, type);
}

const char *tv_instruction_text(tv_ctx *cx, tv_instruction i)
{
    switch (i.kind) {
    case TV_PLAIN_COPY:
        return tv_format(cx, "%s.b%d", plain_copy_name(i), i.element_bits);
    case TV_CP_ASYNC:
        return tv_format(cx, "cp.async.%s.b%d%s", i.bypass_l1 ? "cg" : "ca", i.element_bits,
                         i.zero_fill ? ".zfill" : "");
    case TV_LDMATRIX:
    case TV_STMATRIX:
        return matrix_text(cx, i);
    case TV_TCGEN05:
        return tv_tcgen05_text(cx, i);
    case TV_TMA:
        return tv_format(cx, "cp.async.bulk.tensor.%dd.%s", i.count,
                         i.to == TV_SHARED ? "shared.global" : "global.shared");
    case TV_MOVMATRIX:
        return "movmatrix.trans";
    case TV_XE_BLOCK:
        return tv_xe_text(cx, i);
    case TV_NO_INSTRUCTION:
        break;
    }
    return "unknown";
}

bool tv_instruction_equal(tv_instruction a, tv_instruction b)
{
    return a.kind == b.kind && a.from == b.from && a.to == b.to && a.lanes == b.lanes &&
           a.element_bits == b.element_bits && a.rows == b.rows && a.columns == b.columns &&
           a.count == b.count && a.transposed == b.transposed && a.bypass_l1 == b.bypass_l1 &&
           a.zero_fill == b.zero_fill && a.transformed == b.transformed &&
           a.dealt_bits == b.dealt_bits && a.packed_bits == b.packed_bits && a.split == b.split;
}

static const char *plain_copy_flaw(tv_ctx *cx, tv_instruction i)
{
    int bits = i.element_bits, widest = i.from == TV_SHARED || i.to == TV_SHARED ? 128 : 256;
    const char *name = plain_copy_name(i);
    if (bits < 8 || bits % 8)
        return tv_format(cx, "a copy moves whole bytes, not %d bit%s", bits, tv_plural(bits));
    if (!tv_equal(name, "copy") && (bits > widest || !tv_is_power_of_two(bits)))
        return tv_format(cx, "%s moves a power of two up to %d bytes, not %d", name, widest / 8,
                         bits / 8);
    return NULL;
}

const char *tv_instruction_flaw(tv_ctx *cx, tv_instruction i)
{
    int bits = i.element_bits;
    if (i.kind == TV_PLAIN_COPY)
        return plain_copy_flaw(cx, i);
    if (i.kind == TV_TCGEN05)
        return tv_tcgen05_flaw(cx, i);
    if (i.kind == TV_XE_BLOCK)
        return tv_xe_flaw(cx, i);
    if (i.kind == TV_CP_ASYNC && i.bypass_l1 && bits != 128)
        return "cp.async.cg copies 16 bytes only";
    if (i.kind == TV_CP_ASYNC && bits != 32 && bits != 64 && bits != 128)
        return "cp.async.ca copies 4, 8 or 16 bytes only";
    return NULL;
}

/* In memory a lane names one row; in registers the lanes share the blocks evenly. */
static int operand_bits(tv_instruction i, tv_space space)
{
    if (i.kind == TV_TCGEN05)
        return tv_tcgen05_register_bits(i) * (space == TV_REGISTERS ? 1 : i.lanes);
    if (!is_matrix(i.kind))
        return i.element_bits;
    int row_bits = i.columns * i.element_bits;
    return space == TV_SHARED ? row_bits : i.count * i.rows * row_bits / i.lanes;
}

int tv_instruction_src_bits(tv_instruction instruction)
{
    return operand_bits(instruction, instruction.from);
}

int tv_instruction_dst_bits(tv_instruction instruction)
{
    return operand_bits(instruction, instruction.to);
}

int tv_instruction_arch(tv_instruction i)
{
    switch (i.kind) {
    case TV_LDMATRIX:
    case TV_MOVMATRIX:
        return i.element_bits == 8 ? 100 : 75;
    case TV_CP_ASYNC:
        return 80;
    case TV_STMATRIX:
        return i.element_bits == 8 ? 100 : 90;
    case TV_TMA:
        return 90;
    case TV_TCGEN05:
        return 100;
    case TV_PLAIN_COPY:
        return i.element_bits > 128 && !tv_equal(plain_copy_name(i), "copy") ? 100 : 50;
    case TV_XE_BLOCK:
    case TV_NO_INSTRUCTION:
        break;
    }
    return 0;
}
