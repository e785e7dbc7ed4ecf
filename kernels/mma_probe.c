/* The probe of a bare MMA instruction is written in PTX, which the driver compiles. There are too
 * many such instructions to build their kernels in. */
#include "kernels/mma_probe.h"

#include "base/arithmetic.h"

#define FRAME_ALIGN 128 /* bytes; more than any register needs */

static int32_t reserve(int32_t *used, int32_t bytes)
{
    int32_t offset = *used;
    *used += (int32_t)tv_round_up(bytes, FRAME_ALIGN);
    return offset;
}

const tv_mma_frame *tv_mma_frame_new(tv_ctx *cx, int32_t threads,
                                     const tv_mma_cell cells[TV_PROBED_OPERANDS])
{
    tv_mma_frame f = {0};
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E; i++) {
        f.cells[i] = cells[i];
        f.cells[i].offset =
            reserve(tv_is_accumulator(i) ? &f.out_bytes : &f.in_bytes, threads * cells[i].bytes);
        f.tile_bytes += cells[i].tile_bytes;
    }
    if (!cells[TV_OPERAND_D].bytes)
        f.cells[TV_OPERAND_D] = f.cells[TV_OPERAND_C];
    f.tile_offset = reserve(&f.in_bytes, f.tile_bytes);
    return tv_duplicate(cx, &f, sizeof f);
}

/* --- A bare instruction --- */

typedef struct {
    tv_text out;
    tv_signature signature;
    const tv_mma_frame *frame;
} writer;

static const char letters[] = "abcde"; /* of each operand's registers */

static int register_bytes(const writer *w, tv_mma_operand operand)
{
    const tv_mma_cell *cell = &w->frame->cells[operand];
    bool is_wide = cell->tile_bytes || w->signature.operands[operand].type == TV_F64;
    return is_wide ? 8 : (int)tv_min(cell->bytes, 4);
}

static int register_count(const writer *w, tv_mma_operand operand)
{
    int bytes = w->frame->cells[operand].bytes;
    return bytes ? bytes / register_bytes(w, operand) : 0;
}

static void put_operand(writer *w, const char *before, tv_mma_operand operand, bool braced)
{
    tv_printf(&w->out, "%s%s", before, braced ? "{" : "");
    for (int i = 0; i < register_count(w, operand); i++)
        tv_printf(&w->out, "%s%%%c%d", i ? ", " : "", letters[operand], i);
    tv_put(&w->out, braced ? "}" : "");
}

static void put_metadata(writer *w)
{
    if (register_count(w, TV_OPERAND_E))
        tv_printf(&w->out, ", %%e0, %d", w->signature.selector);
}

/* An instruction of one thread takes registers, and that of a warp takes vectors of them. */
static void put_synchronous(writer *w, const char *opcode)
{
    bool braced = w->signature.lanes > 1;
    tv_put(&w->out, opcode);
    put_operand(w, " ", TV_OPERAND_D, braced);
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_C; operand++)
        put_operand(w, ", ", operand, braced);
    put_metadata(w);
    tv_put(&w->out, ";\n");
}

/* Floats have scales, and those of 16 bits can also be transposed in shared memory. */
static void put_asynchronous(writer *w, const char *opcode)
{
    const tv_operand *a = &w->signature.operands[TV_OPERAND_A];
    tv_printf(&w->out, "setp.eq.u32 %%p, 0, 0;\nwgmma.fence.sync.aligned;\n%s", opcode);
    put_operand(w, " ", TV_OPERAND_D, true);
    put_operand(w, ", ", TV_OPERAND_A, a->space == TV_REGISTERS);
    put_operand(w, ", ", TV_OPERAND_B, false);
    put_metadata(w);
    tv_put(&w->out, tv_element_is_float(a->type) ? ", %p, 1, 1" : ", %p");
    for (const tv_operand *o = a; o <= &w->signature.operands[TV_OPERAND_B]; o++)
        if (o->element_bits == 16 && o->space == TV_SHARED)
            tv_printf(&w->out, ", %d", o->mn_major);
    tv_put(&w->out, ";\nwgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n");
}

static void put_tile_copy(writer *w)
{
    tv_printf(&w->out,
              ".shared .align %d .b8 tile[%d];\n"
              "mov.u64 %%tile, tile;\nmul.wide.u32 %%step, %%thread, 8;\n"
              "next:\nsetp.ge.u64 %%p, %%step, %d;\n@%%p bra copied;\n"
              "add.u64 %%at, %%in, %%step;\nld.global.b64 %%word, [%%at+%d];\n"
              "add.u64 %%at, %%tile, %%step;\nst.shared.b64 [%%at], %%word;\n"
              "add.u64 %%step, %%step, %d;\nbra next;\ncopied:\n"
              "fence.proxy.async.shared::cta;\nbar.sync 0;\n"
              "and.b64 %%tile, %%tile, 0x3FFFF;\nshr.u64 %%tile, %%tile, 4;\n",
              TV_TILE_ALIGN, w->frame->tile_bytes, w->frame->tile_bytes, w->frame->tile_offset,
              8 * TV_WARPGROUP);
}

static void put_accesses(writer *w, tv_mma_operand operand, bool stores)
{
    const tv_mma_cell *cell = &w->frame->cells[operand];
    int bytes = register_bytes(w, operand);
    tv_printf(&w->out, "mad.wide.u32 %%at, %%thread, %d, %%%s;\n", cell->bytes,
              tv_is_accumulator(operand) ? "out" : "in");
    for (int i = 0; i < register_count(w, operand); i++) {
        if (stores)
            tv_printf(&w->out, "st.global.b%d [%%at+%d], %%d%d;\n", 8 * bytes,
                      cell->offset + i * bytes, i);
        else
            tv_printf(&w->out, "ld.global.b%d %%%c%d, [%%at+%d];\n", 8 * bytes, letters[operand], i,
                      cell->offset + i * bytes);
    }
    if (cell->tile_bytes)
        tv_printf(&w->out, "add.u64 %%%c0, %%%c0, %%tile;\n", letters[operand], letters[operand]);
}

/* The oldest PTX that has every instruction of a card of `arch`. */
static const char *ptx_version(int arch)
{
    return arch > 120 || arch == 103 ? "8.8" : arch >= 89 ? "8.7" : "8.0";
}

static void put_kernel(writer *w, const char *opcode, int arch)
{
    tv_printf(&w->out,
              ".version %s\n.target sm_%d%s\n.address_size 64\n"
              ".visible .entry probe(.param .u64 in, .param .u64 out)\n{\n"
              ".reg .pred %%p;\n.reg .b32 %%thread, %%block;\n"
              ".reg .b64 %%in, %%out, %%at, %%tile, %%step, %%word;\n"
              "mov.u32 %%thread, %%tid.x;\nmov.u32 %%block, %%ctaid.x;\n"
              "ld.param.u64 %%in, [in];\nmad.wide.u32 %%in, %%block, %d, %%in;\n"
              "ld.param.u64 %%out, [out];\nmad.wide.u32 %%out, %%block, %d, %%out;\n"
              "cvta.to.global.u64 %%in, %%in;\ncvta.to.global.u64 %%out, %%out;\n",
              ptx_version(arch), arch, arch >= 90 ? "a" : "", w->frame->in_bytes,
              w->frame->out_bytes);
    if (w->frame->tile_bytes)
        put_tile_copy(w);
    tv_mma_operand unloaded = w->signature.in_place ? TV_OPERAND_C : TV_OPERAND_D;
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_E; operand++) {
        if (!register_count(w, operand))
            continue;
        tv_printf(&w->out, ".reg .b%d %%%c<%d>;\n", 8 * register_bytes(w, operand),
                  letters[operand], register_count(w, operand));
        if (operand != unloaded)
            put_accesses(w, operand, false);
    }
    (w->frame->tile_bytes ? put_asynchronous : put_synchronous)(w, opcode);
    put_accesses(w, TV_OPERAND_D, true);
    tv_put(&w->out, "ret;\n}\n");
}

const char *tv_why_mma_unprobed(const tv_signature *signature)
{
    if (signature->operands[TV_OPERAND_D].space == TV_TENSOR_MEMORY)
        return "an MMA into tensor memory is not probed";
    return signature->operands[TV_OPERAND_SFA].bits ? TV_SCALED_MMA_UNPROBED : NULL;
}

const char *tv_mma_instruction_probe(tv_ctx *cx, tv_instruction instruction, int arch,
                                     int32_t tile_bytes, tv_probe *probe)
{
    tv_signature s = tv_signature_of(instruction);
    const char *opcode = tv_mma_ptx_opcode(cx, instruction);
    if (tv_why_mma_unprobed(&s))
        return tv_why_mma_unprobed(&s);
    if (!opcode || (s.lanes == 1 && s.shape.m * s.shape.n > 1))
        return tv_format(cx, "there is no built-in kernel for %s",
                         tv_instruction_text(cx, instruction));
    tv_mma_cell cells[TV_PROBED_OPERANDS] = {0};
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E; i++) {
        const tv_operand *o = &s.operands[i];
        int32_t needed = tv_tile_bytes(i, o->rows, s.operands[TV_OPERAND_E].bits != 0);
        if (o->addressing == TV_DESCRIPTOR)
            cells[i] = (tv_mma_cell){8, .tile_bytes = (int32_t)tv_max(needed, tile_bytes)};
        else if (i != TV_OPERAND_D || !s.in_place)
            cells[i].bytes = o->bits / 8;
    }
    int32_t threads = (int32_t)tv_round_up(s.lanes, TV_WARP);
    writer w = {{.cx = cx}, s, tv_mma_frame_new(cx, threads, cells)};
    if (w.frame)
        put_kernel(&w, opcode, arch);
    *probe = (tv_probe){tv_bytes_of_string(tv_string(&w.out)), "probe", threads, .mma = w.frame};
    return tv_failed(cx) ? tv_error(cx) : NULL;
}
