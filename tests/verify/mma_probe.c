/* The probe of MMAs, on ops that a function plays: their placements are known, and may be any. */
#include "kernels/mma_probe.h"
#include "sim/models/descriptor.h"
#include "sim/models/model.h"
#include "sim/ptx/emulator.h"
#include "tests/support/support.h"
#include "tests/verify/mma_runs.h"
#include "verify/probe/mma/mma.h"
#include "verify/probe/recording.h"

typedef enum { SOUND, NEGATES, SQUARES_A, DROPS_C, DROPS_A_PRODUCT, FAULTS } flaw;

typedef struct {
    tv_instruction instruction;
    tv_signature signature;
    const tv_placement *placement;
    flaw flaw;
} played_op;

static uint64_t field_at(const unsigned char *bytes, int64_t bit, int bits)
{
    uint64_t word = 0;
    memcpy(&word, bytes + bit / 8, (size_t)(bits + 7) / 8);
    return bits < 8 ? word >> bit % 8 & ((1U << bits) - 1) : word;
}

/* An operand's matrix, from the frame of one block. */
static double *gather(tv_ctx *cx, const played_op *op, const tv_mma_frame *frame,
                      const unsigned char *buffer, tv_mma_operand operand)
{
    const tv_operand *o = &op->signature.operands[operand];
    const unsigned char *cell = buffer + frame->cells[operand].offset;
    double *matrix = TV_ARRAY(cx, double, (size_t)(o->rows * o->columns));
    tv_matrix_descriptor d;
    if (o->space == TV_SHARED)
        cr_assert_null(tv_decode_descriptor(op->instruction, operand, field_at(cell, 0, 64), &d));
    for (int i = 0; o->space == TV_SHARED && i < o->rows * o->columns; i++)
        matrix[i] = tv_element_value(o->type,
                                     field_at(buffer + frame->tile_offset,
                                              tv_descriptor_address(d, o, i % o->rows, i / o->rows),
                                              o->element_bits));
    for (int bit = 0; o->space == TV_REGISTERS && bit < op->signature.lanes * o->bits;
         bit += o->element_bits) {
        int64_t at = op->placement->operands[operand].locations[bit / o->element_bits];
        uint64_t code = field_at(cell, bit, o->element_bits);
        if (at >= 0)
            matrix[at / o->element_bits] = o->type ? tv_element_value(o->type, code) : (double)code;
    }
    return matrix;
}

/* It plays dense ops, and sparse ones that keep 2 of 4. */
static void play_block(tv_ctx *cx, const played_op *op, const tv_mma_frame *frame,
                       const unsigned char *in, unsigned char *out)
{
    const tv_signature *s = &op->signature;
    const double *a = gather(cx, op, frame, in, TV_OPERAND_A);
    const double *b = gather(cx, op, frame, in, TV_OPERAND_B);
    const double *c = gather(cx, op, frame, out, TV_OPERAND_C);
    const double *e = gather(cx, op, frame, in, TV_OPERAND_E);
    const tv_operand *d = &s->operands[TV_OPERAND_D];
    for (int slot = 0; slot < d->rows * d->columns; slot++) {
        int at = (int)op->placement->operands[TV_OPERAND_D].locations[slot] / d->element_bits;
        int m = at % d->rows, n = at / d->rows;
        double sum = op->flaw == DROPS_C ? 0 : c[at];
        for (int j = op->flaw == DROPS_A_PRODUCT && slot == 77; j < s->operands[0].columns; j++) {
            int k = s->operands[TV_OPERAND_E].bits
                        ? j / 2 * 4 + ((int)e[m + d->rows * (j / 2)] >> j % 2 * 2 & 3)
                        : j;
            double x = a[m + d->rows * j];
            sum += (op->flaw == NEGATES     ? -x
                    : op->flaw == SQUARES_A ? x * x
                                            : x) *
                   b[n + d->columns * k];
        }
        uint64_t code = 0;
        tv_element_encode(d->type, sum, &code);
        memcpy(out + frame->cells[TV_OPERAND_D].offset + slot * d->element_bits / 8, &code,
               (size_t)d->element_bits / 8);
    }
}

static tv_observation play(tv_ctx *cx, void *self, const tv_probe *probe, const tv_cells *cells)
{
    const played_op *op = self;
    for (ptrdiff_t block = 0; block < cells->blocks; block++)
        play_block(cx, op, probe->mma, cells->in + block * probe->mma->in_bytes,
                   cells->out + block * probe->mma->out_bytes);
    return (tv_observation){.reason = op->flaw == FAULTS ? "it faulted" : NULL};
}

static played_op op_of(const char *opcode)
{
    tv_instruction instruction = tv_instruction_parse(opcode);
    const tv_placement *model = tv_model_placement(tv_test_ctx(), instruction);
    cr_assert_not_null(model, "%s", opcode);
    return (played_op){instruction, tv_signature_of(instruction), model};
}

/* It gets no hint of the types. */
static tv_observation observe(played_op op)
{
    tv_ctx *cx = tv_test_ctx();
    tv_probe probe;
    cr_assert_null(tv_instruction_probe(cx, op.instruction, 90, &probe));
    return tv_observe_mma(cx, &(tv_executor){play, &op, 90}, &probe, &(tv_signature){0},
                          &(tv_map){0});
}

static void shuffle(played_op *op, tv_mma_operand operand, tv_random *r)
{
    const tv_placed_operand *o = &op->placement->operands[operand];
    for (int i = o->locations ? tv_slot_count(op->placement, o) / o->unit : 0; i > 1; i--) {
        int64_t k = tv_random_in(r, 0, i - 1), last = o->locations[i - 1];
        o->locations[i - 1] = o->locations[k];
        o->locations[k] = last;
    }
}

static tv_observation through_a_recording(tv_observation seen)
{
    tv_ctx *cx = tv_test_ctx();
    const char *path = tv_test_scratch("mma.rec");
    tv_write_recording(cx, path, (tv_recording){&(tv_recorded_op){"Op", 1, "c", "d", seen}, 1, 1});
    ASSERT_HAS(tv_test_read(path), "tvcheck recording 2\n");
    tv_recording read = tv_read_recording(cx, path);
    ASSERT_OK(cx);
    cr_assert(tv_placement_equal(read.at[0].seen.placement, seen.placement));
    return read.at[0].seen;
}

Test(mma_probe, finds_the_types_and_any_placement_and_records_them)
{
    static const char *const opcodes[] = {
        "mma.m16n8k8.f16.f16.f16.f16",
        "mma.m16n8k8.f32.bf16.bf16.f32",
        "mma.m16n8k4.f32.tf32.tf32.f32",
        "mma.m8n8k4.f64.f64.f64.f64",
        "mma.m8n8k16.s32.u8.s8.s32",
        "mma.m8n8k32.s32.u4.u4.s32",
        "mma.m16n8k16.f32.e5m2.e5m2.f32",
        "wgmma.mma_async.m64n8k16.f32.f16.f16.rs.trans_b",
        "wgmma.mma_async.sp.m64n8k32.f16.f16.f16.sel1.trans_a",
    };
    for (uint64_t seed = 0; seed < tv_test_rounds(TV_COUNT(opcodes)); seed++) {
        played_op op = op_of(opcodes[seed % TV_COUNT(opcodes)]);
        tv_random r = {seed};
        for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_E; operand++)
            shuffle(&op, operand, &r);
        op.flaw = seed % 2 ? NEGATES : SOUND;
        tv_observation seen = observe(op);
        const char *difference = tv_test_mma_difference(seen, &op.signature, op.placement);
        cr_assert_null(difference, "seed %" PRIu64 ": %s", seed, difference);
        seen = through_a_recording(seen);
        cr_assert_null(tv_test_mma_difference(seen, &op.signature, op.placement));
        shuffle(&op, TV_OPERAND_C, &r);
        ASSERT_HAS(tv_test_mma_difference(seen, &op.signature, op.placement), "C differs");
    }
}

Test(mma_probe, gives_no_placement_for_what_is_no_mma)
{
    static const char *const reasons[] = {
        [SQUARES_A] = "no product in any type",
        [DROPS_C] = "does not add each element of C",
        [DROPS_A_PRODUCT] = "not the sums of products",
        [FAULTS] = "it faulted",
    };
    played_op op = op_of("mma.m16n8k4.f32.tf32.tf32.f32");
    for (op.flaw = SQUARES_A; op.flaw <= FAULTS; op.flaw++) {
        tv_observation seen = observe(op);
        cr_assert_null(seen.placement);
        ASSERT_HAS(seen.reason, reasons[op.flaw]);
    }
}

static tv_observation emulate(tv_ctx *cx, void *self, const tv_probe *probe, const tv_cells *cells)
{
    const tv_ptx_buffer buffers[] = {{"in", cells->in, cells->in_bytes},
                                     {"out", cells->out, cells->out_bytes}};
    const tv_ptx_launch launch = {probe->kernel, cells->blocks, probe->threads, buffers, 2};
    return (tv_observation){.reason = tv_ptx_run(cx, self, &launch).reason};
}

/* This needs no compiler, since the kernel of a bare instruction is written in PTX. */
Test(mma_probe, the_kernel_of_an_instruction_shows_its_model_on_the_emulator)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_instructions all = tv_test_hopper_mmas();
    size_t step = tv_test_rounds(1) > 1 ? 1 : 13, ran = 0;
    for (size_t i = 0; i < all.count; i += all.at[i].family == &tv_dot_family ? 1 : step) {
        tv_signature s = tv_signature_of(all.at[i]);
        tv_probe probe;
        if (all.at[i].family->not_emulated || (s.shape.k > 64 && step > 1))
            continue;
        cr_assert_null(tv_instruction_probe(cx, all.at[i], 90, &probe));
        tv_executor executor = {
            emulate, (void *)tv_ptx_read(cx, probe.image.at, probe.image.length), 90, "sm_90a"};
        const char *difference =
            tv_test_mma_difference(tv_observe_mma(cx, &executor, &probe, &s, &(tv_map){0}), &s,
                                   tv_model_placement(cx, all.at[i]));
        cr_expect_null(difference, "%s: %s", tv_instruction_text(cx, all.at[i]), difference);
        ran++;
    }
    cr_assert_gt(ran, 8);
}
