#include "traits/families/matrix.h"

#include "traits/families/qualifiers.h"

static const char *const names[] = {"ldmatrix", "stmatrix", "movmatrix"};

/* Takes the shape and the type, and says whether the operation has that form. */
static bool take_form(tv_qualifiers *q, tv_matrix *m)
{
    bool load = m->operation == TV_LDMATRIX, store = m->operation == TV_STMATRIX;
    m->rows = 8;
    m->element_bits = 8;
    m->packed_bits = tv_qualifier_number(tv_take_qualifier(q, "b4x16_p64 b6x16_p32"));
    bool bytes = tv_take_qualifier(q, m->packed_bits ? "b8x16" : "b8");
    if (tv_take_qualifier(q, "m16n8"))
        return bytes && store && m->transposed && !m->packed_bits;
    if (tv_take_qualifier(q, "m8n16"))
        return bytes && load && !m->transposed && m->packed_bits;
    if (tv_take_qualifier(q, "m16n16")) {
        m->rows = 16;
        return bytes && load && m->transposed && m->count <= 2;
    }
    tv_take_qualifier(q, "m8n8");
    tv_take_qualifier(q, "b16");
    m->element_bits = 16;
    return !bytes && !m->packed_bits;
}

static tv_instruction parse(const char *opcode)
{
    tv_qualifiers q;
    tv_matrix m = {TV_LDMATRIX, .count = 1};
    while (!tv_split_opcode(opcode, names[m.operation], &q))
        if (m.operation++ == TV_MOVMATRIX)
            return (tv_instruction){0};
    m.transposed = tv_take_qualifiers(&q, "trans") || m.operation == TV_MOVMATRIX;
    tv_take_qualifiers(&q, "sync aligned");
    if (m.operation != TV_MOVMATRIX) {
        m.count = tv_qualifier_number(tv_take_qualifier(&q, "x1 x2 x4"));
        tv_take_qualifiers(&q, TV_SHARED_QUALIFIERS);
    }
    bool known = m.count && take_form(&q, &m) && !q.count;
    return known ? tv_instruction_of(&tv_matrix_family, &m, sizeof m) : (tv_instruction){0};
}

static const char *print(tv_ctx *cx, tv_instruction instruction)
{
    tv_matrix m = TV_FIELDS(tv_matrix, instruction);
    const char *name = names[m.operation], *trans = m.transposed ? ".trans" : "";
    if (m.operation == TV_MOVMATRIX)
        return "movmatrix.trans";
    if (m.element_bits == 16)
        return tv_format(cx, "%s.x%d%s", name, m.count, trans);
    const char *shape = m.rows == 16 ? "m16n16" : m.transposed ? "m16n8" : "m8n16";
    const char *type = m.packed_bits == 4   ? "b8x16.b4x16_p64"
                       : m.packed_bits == 6 ? "b8x16.b6x16_p32"
                                            : "b8";
    return tv_format(cx, "%s.%s.x%d%s.%s", name, shape, m.count, trans, type);
}

/* In memory, one lane names each row. In registers, the lanes share the matrices evenly. */
static tv_signature signature(tv_instruction instruction)
{
    tv_matrix m = TV_FIELDS(tv_matrix, instruction);
    int rows = m.count * m.rows;
    tv_operand memory = {TV_SHARED, .bits = TV_MATRIX_ROW_BITS, .lanes = rows};
    tv_operand registers = {TV_REGISTERS, .bits = rows * TV_MATRIX_ROW_BITS / TV_WARP};
    return (tv_signature){.lanes = TV_WARP,
                          .arch = m.element_bits == 8          ? 100
                                  : m.operation == TV_STMATRIX ? 90
                                                               : 75,
                          .element_bits = m.element_bits,
                          .operand_count = 2,
                          .operands = {m.operation == TV_LDMATRIX ? memory : registers,
                                       m.operation == TV_STMATRIX ? memory : registers},
                          .matrices = {m.count, m.rows, TV_MATRIX_ROW_BITS},
                          .transposes = m.transposed};
}

const tv_family tv_matrix_family = {
    .target = &tv_nvidia,
    .parse = parse,
    .print = print,
    .signature = signature,
};
