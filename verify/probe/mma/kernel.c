/* Sizes and writes the probe of an op's own fma(). It is called as CuTe's mma_unpack calls it: with
 * each register of D, A, B, C and E; or, where DRegisters is void, of A, B, C and E. */
#include "verify/probe/mma/kernel.h"

#include "base/arithmetic.h"
#include "kernels/mma_probe.h"

enum { MAX_DESCRIBED_ROWS = 256 };

static const tv_mma_operand call_order[] = {TV_OPERAND_D, TV_OPERAND_A, TV_OPERAND_B, TV_OPERAND_C,
                                            TV_OPERAND_E};

static const char *why_registers_unsupported(tv_ctx *cx, const tv_op *op, tv_mma_operand operand)
{
    const tv_registers *registers = &op->registers[operand];
    const char *name = tv_registers_name(operand);
    if (operand > TV_OPERAND_E)
        return registers->count ? TV_SCALED_MMA_UNPROBED : NULL;
    if (registers->at.source && !registers->known)
        return tv_format(cx, "the size of its %s is not known", name);
    if (!registers->count)
        return operand < TV_OPERAND_D ? tv_format(cx, "the op has no %s to be called with", name)
                                      : NULL;
    return tv_why_registers_unprobed(cx, registers, name);
}

/* Without an instruction to go by, this is CuTe's convention for wgmma. */
static bool is_descriptor(const tv_op *op, tv_mma_operand operand)
{
    if (op->basis && !op->passing)
        return tv_signature_of(op->instruction).operands[operand].addressing == TV_DESCRIPTOR;
    const tv_registers *registers = &op->registers[operand];
    return operand <= TV_OPERAND_B && !op->registers[TV_OPERAND_D].count && registers->count == 1 &&
           registers->bits == 64 && op->registers[TV_OPERAND_C].bits == 32;
}

const char *tv_size_mma_probe(tv_ctx *cx, const tv_op *op, tv_probe *probe)
{
    tv_signature signature = tv_signature_of(op->instruction);
    const char *why = tv_why_mma_unprobed(&signature);
    for (tv_mma_operand i = TV_OPERAND_A; i < (int)TV_MAX_OPERANDS && !why; i++)
        why = why_registers_unsupported(cx, op, i);
    if (why)
        return why;
    tv_mma_cell cells[TV_PROBED_OPERANDS] = {0};
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E; i++)
        cells[i].bytes = (int32_t)(op->registers[i].count * op->registers[i].bits / 8);

    /* A warpgroup has 64 rows, so N is at most the bytes of C, which is when C has 16 bits. */
    const int64_t rows[] = {TV_WARPGROUP / 2, tv_round_up(cells[TV_OPERAND_C].bytes, 8)};
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_B; i++) {
        if (!is_descriptor(op, i))
            continue;
        if (cells[i].bytes != 8)
            return tv_format(cx, "its %s are not one descriptor", tv_registers_name(i));
        cells[i].tile_bytes = tv_tile_bytes(i, (int32_t)tv_min(rows[i], MAX_DESCRIBED_ROWS),
                                            cells[TV_OPERAND_E].bytes != 0);
        probe->threads = TV_WARPGROUP;
    }
    probe->mma = tv_mma_frame_new(cx, probe->threads, cells);
    return NULL;
}

static const char *variable_of(tv_ctx *cx, tv_mma_operand operand)
{
    return tv_format(cx, "tvcheck_%c", "abcde"[operand]);
}

static void put_loads(tv_text *out, const tv_op *op, const tv_mma_frame *frame)
{
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E; i++) {
        const tv_mma_cell *cell = &frame->cells[i];
        if (!op->registers[i].count)
            continue;
        tv_printf(out, "TV_LOAD(%s, tvcheck_op::%s, %s + %d, %d);\n", variable_of(out->cx, i),
                  tv_registers_name(i), tv_is_accumulator(i) ? "out" : "in", cell->offset,
                  cell->bytes);
        if (cell->tile_bytes)
            tv_printf(out, "%s.at[0] += tile_address;\n", variable_of(out->cx, i));
    }
}

static void put_call(tv_text *out, const tv_probed_op *s)
{
    const char *separator = "";
    tv_put(out, "tvcheck_op::fma(");
    for (size_t i = 0; i < TV_COUNT(call_order); i++) {
        const char *variable = variable_of(out->cx, call_order[i]);
        for (int k = 0; k < s->trait->op.registers[call_order[i]].count; k++, separator = ", ")
            tv_printf(out, "%s%s.at[%d]", separator, variable, k);
    }
    tv_put(out, s->source.predicated ? ", tvcheck_one());\n" : ");\n");
}

void tv_put_mma_kernel(tv_text *out, const char *name, const tv_probed_op *s)
{
    const tv_mma_frame *frame = s->probe.mma;
    tv_printf(out, "TV_MMA_PROBE(%s, %d, %d, %d,\n", name, s->probe.threads, frame->in_bytes,
              frame->out_bytes);
    if (frame->tile_bytes)
        tv_printf(out, "TV_OPEN_TILE(in + %d, %d, %d);\n", frame->tile_offset, frame->tile_bytes,
                  TV_TILE_ALIGN);
    put_loads(out, &s->trait->op, frame);
    tv_put(out, frame->tile_bytes ? "TV_BEGIN_WGMMA();\n" : "");
    put_call(out, s);
    tv_put(out, frame->tile_bytes ? "TV_END_WGMMA();\n" : "");
    tv_printf(out, "TV_STORE(%s, out + %d))",
              variable_of(out->cx, tv_accumulates_in_place(frame) ? TV_OPERAND_C : TV_OPERAND_D),
              frame->cells[TV_OPERAND_D].offset);
}
