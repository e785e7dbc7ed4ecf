/* Holds the models of MMAs, and of matrix descriptors, to a Hopper GPU; and with no GPU, to what
 * one did. On a GPU, TVCHECK_RECORD_IN names a folder to write that to: tests/data/gpu. */
#include "sim/models/descriptor.h"
#include "sim/models/model.h"
#include "tests/support/support.h"
#include "tests/verify/mma_runs.h"
#include "verify/probe/hardware.h"
#include "verify/probe/mma/prober.h"
#include "verify/probe/recording.h"

#include "base/file.h"

#include <stdlib.h>

static const char *path_to_record(const char *name)
{
    const char *folder = getenv("TVCHECK_RECORD_IN");
    return folder ? tv_format(tv_test_ctx(), "%s/%s", folder, name) : NULL;
}

static tv_gpu open_hopper(void)
{
    tv_gpu gpu = tv_gpu_open(tv_test_ctx(), 0);
    if (gpu.unavailable || gpu.arch != 90) {
        tv_gpu_close(&gpu);
        cr_skip_test("no Hopper GPU: %s", gpu.unavailable ? gpu.unavailable : gpu.card);
    }
    return gpu;
}

/* --- Fragments --- */

static tv_probed_ops prepare(tv_test_instructions all)
{
    tv_ctx *cx = tv_test_ctx();
    const tv_trait **traits = TV_ARRAY(cx, const tv_trait *, all.count);
    for (size_t i = 0; i < all.count; i++)
        traits[i] = TV_MAKE(cx, tv_trait, .kind = TV_MMA_TRAIT, .op.instruction = all.at[i],
                            .op.basis = TV_BASIS_DECLARED);
    return tv_prepare_ops(cx, &(tv_probe_options){0}, traits, all.count);
}

static void expect_the_models_to_agree(tv_test_instructions all, const tv_observation *seen)
{
    tv_ctx *cx = tv_test_ctx();
    ASSERT_OK(cx);
    for (size_t i = 0; i < all.count; i++) {
        tv_signature signature = tv_signature_of(all.at[i]);
        const char *difference =
            tv_test_mma_difference(seen[i], &signature, tv_model_placement(cx, all.at[i]));
        cr_expect_null(difference, "%s: %s", tv_instruction_text(cx, all.at[i]), difference);
    }
}

Test(mma_hardware, every_instruction_does_what_its_model_says)
{
    tv_ctx *cx = tv_test_ctx();
    tv_gpu gpu = open_hopper();
    tv_gpu_close(&gpu);
    tv_test_instructions all = tv_test_hopper_mmas();
    tv_observation *seen = TV_ARRAY(cx, tv_observation, all.count);
    tv_observe_on_gpu(cx, prepare(all), path_to_record("mma_instructions.rec"), seen);
    expect_the_models_to_agree(all, seen);
}

Test(mma_hardware, every_instruction_did_what_its_model_says)
{
    tv_ctx *cx = tv_test_ctx();
    tv_test_instructions all = tv_test_hopper_mmas();
    tv_observation *seen = TV_ARRAY(cx, tv_observation, all.count);
    tv_replay(cx, prepare(all), tv_test_source_path("tests/data/gpu/mma_instructions.rec"), seen);
    expect_the_models_to_agree(all, seen);
}

/* --- Descriptors. One operand is read through the descriptor under test. The other holds a
 * diagonal, so that D spells out the address of each element that was read. --- */

enum { TILE_BYTES = 16 << 10, DESCRIPTORS_PER_SWIZZLE = 8 };

typedef struct {
    tv_instruction instruction;
    tv_mma_operand operand;
    tv_matrix_descriptor descriptor; /* from the start of the operand's part of the tile */
} descriptor_case;

typedef struct {
    tv_gpu gpu;
    descriptor_case c;
} descriptor_run;

static tv_observation run_with_descriptor(tv_ctx *cx, void *self, const tv_probe *probe,
                                          const tv_cells *cells)
{
    descriptor_run *run = self;
    tv_matrix_descriptor d = run->c.descriptor;
    uint64_t word;
    d.start += run->c.operand == TV_OPERAND_B ? TILE_BYTES : 0;
    cr_assert(tv_encode_descriptor(run->c.instruction, d, &word));
    for (size_t at = 0; at < cells->in_bytes; at += (size_t)probe->mma->in_bytes)
        for (size_t thread = 0; thread < TV_WARPGROUP; thread++)
            memcpy(cells->in + at + probe->mma->cells[run->c.operand].offset + 8 * thread, &word,
                   8);
    return (tv_observation){.reason = tv_gpu_run_probe(cx, &run->gpu, probe, cells)};
}

/* The slots of the other factor that meet the operand's stored columns, under the low half. */
static tv_slot_matrix other_factor(const tv_mma_prober *p, const tv_signature *s,
                                   tv_mma_operand other)
{
    const tv_operand *o = &s->operands[other];
    int stored = s->operands[TV_OPERAND_A].columns, chunks = s->operands[TV_OPERAND_E].columns;
    int width = chunks && other == TV_OPERAND_B ? stored / chunks : stored;
    tv_slot_matrix m = tv_slot_matrix_new(p->cx, o->rows, stored);
    for (int j = 0; j < stored; j++)
        for (int r = 0; r < o->rows; r++)
            *tv_slot_at(m, r, j) = tv_tile_slot(p, other, o->mn_major, r, j + j / width * width);
    return m;
}

/* The slot that is read for each element of the operand, down its columns; NULL on a fault. */
static const int32_t *measure(tv_mma_prober *p, descriptor_case c)
{
    tv_signature s = tv_signature_of(c.instruction);
    for (tv_mma_operand i = TV_OPERAND_A; i <= TV_OPERAND_E && s.operands[i].bits; i++)
        tv_set_format(p, i, s.operands[i].type, s.operands[i].element_bits);
    const tv_placed_operand *model =
        &tv_model_placement(p->cx, c.instruction)->operands[TV_OPERAND_D];
    tv_slot_matrix d = p->matrices[TV_OPERAND_D] = tv_slot_matrix_new(p->cx, s.shape.m, s.shape.n);
    for (int32_t slot = 0; slot < d.rows * d.columns; slot++)
        d.at[model->locations[slot] / model->unit] = slot;

    const tv_operand *o = &s.operands[c.operand];
    tv_slot_matrix other = other_factor(p, &s, TV_OPERAND_A + TV_OPERAND_B - c.operand);
    tv_slot_matrix all = tv_slot_matrix_new(p->cx, o->rows, o->columns);
    tv_slot_matrix half = tv_slot_matrix_new(p->cx, o->rows, other.columns);
    int halves = o->columns / other.columns;
    int width = halves == 1 ? other.columns : other.columns / s.operands[TV_OPERAND_E].columns;
    for (int h = 0; h < halves; h++) {
        p->nibble = h ? TV_HIGH_HALF : TV_LOW_HALF;
        if (!tv_find_columns(p, c.operand, other, 0, other.columns, half))
            return NULL;
        for (int j = 0; j < half.columns; j++)
            memcpy(tv_slot_at(all, 0, j + (j / width + h) * width), tv_slot_at(half, 0, j),
                   (size_t)o->rows * sizeof *all.at);
    }
    return all.at;
}

static const int32_t *predict(tv_ctx *cx, descriptor_case c)
{
    tv_operand o = tv_signature_of(c.instruction).operands[c.operand];
    int32_t *slots = TV_ARRAY(cx, int32_t, (size_t)(o.rows * o.columns));
    for (int i = 0; i < o.rows * o.columns; i++)
        slots[i] = (int32_t)(tv_descriptor_address(c.descriptor, &o, i % o.rows, i / o.rows) /
                             o.element_bits);
    return slots;
}

/* A line of the table: the case, and a hash of the slots that it reads. */
static const char *line_of(tv_ctx *cx, descriptor_case c, const int32_t *slots)
{
    tv_operand o = tv_signature_of(c.instruction).operands[c.operand];
    tv_matrix_descriptor d = c.descriptor;
    uint64_t hash =
        slots ? tv_hash(TV_HASH_START, slots, (size_t)(o.rows * o.columns) * sizeof *slots) : 0;
    return tv_format(cx, "%s\t%c\t%d\t%d\t%d\t%d\t%d\t%08" PRIx64,
                     tv_instruction_text(cx, c.instruction), "AB"[c.operand], d.swizzle_bytes,
                     d.start, d.leading_offset, d.stride_offset, d.base_offset, hash >> 32);
}

/* The first are aligned as CuTe's are. Later ones move the start within a line, then by rows, then
 * have offsets of any number of chunks, and then a base offset. */
static tv_matrix_descriptor random_descriptor(tv_random *r, int swizzle, int i)
{
    int unit = i < 4 ? 8 * (swizzle ? swizzle : 16) : 16;
    tv_matrix_descriptor d = {.swizzle_bytes = swizzle};
    d.leading_offset = unit * (int)tv_random_in(r, 1, 1536 / unit);
    d.stride_offset = unit * (int)tv_random_in(r, 1, 1536 / unit);
    d.start = i == 0   ? 0
              : i == 1 ? 32 * (int)tv_random_in(r, 1, 3)
              : i == 2 ? 128 * (int)tv_random_in(r, 1, 7)
              : i == 3 ? 96
                       : 16 * (int)tv_random_in(r, 0, 63);
    d.base_offset = i < 6 ? 0 : (int)tv_random_in(r, 1, 7);
    return d;
}

static const char *const described[] = {
    "m64n24k16.f32.f16.f16",         "m64n72k16.f16.f16.f16.trans_a.trans_b",
    "m64n24k8.f32.tf32.tf32",        "m64n24k32.s32.s8.s8",
    "m64n24k256.s32.b1.b1.and.popc", "sp.m64n24k32.f32.bf16.bf16",
    "sp.m64n24k16.f32.tf32.tf32",    "sp.m64n40k32.f32.f16.f16.trans_a.trans_b",
    "sp.m64n24k64.f32.e4m3.e4m3",
};

typedef TV_LIST(descriptor_case) descriptor_cases;

static descriptor_cases cases_of(size_t index)
{
    static const int swizzles[] = {0, 32, 64, 128};
    tv_ctx *cx = tv_test_ctx();
    tv_instruction instruction =
        tv_instruction_parse(tv_format(cx, "wgmma.mma_async.%s", described[index]));
    tv_random r = {index};
    descriptor_cases cases = {0};
    for (tv_mma_operand operand = TV_OPERAND_A; operand <= TV_OPERAND_B; operand++)
        for (size_t s = 0; s < TV_COUNT(swizzles); s++)
            for (int i = 0; i < DESCRIPTORS_PER_SWIZZLE; i++)
                TV_PUSH(
                    cx, &cases,
                    (descriptor_case){instruction, operand, random_descriptor(&r, swizzles[s], i)});
    return cases;
}

static const char *first_difference(tv_ctx *cx, descriptor_case c, const int32_t *slots)
{
    tv_operand o = tv_signature_of(c.instruction).operands[c.operand];
    const int32_t *predicted = predict(cx, c);
    for (int i = 0; i < o.rows * o.columns; i++)
        if (slots[i] != predicted[i])
            return tv_format(cx, "element (%d,%d) is read from byte %d, and not from %d",
                             i % o.rows, i / o.rows, slots[i] * o.element_bits / 8,
                             predicted[i] * o.element_bits / 8);
    return NULL;
}

Test(mma_hardware, descriptors_are_read_as_their_model_says)
{
    tv_ctx *cx = tv_test_ctx(), *scratch = tv_ctx_new();
    descriptor_run run = {open_hopper()};
    tv_text table = {.cx = cx};
    tv_put(&table, "instruction\toperand\tswizzle\tstart\tleading\tstride\tbase\thash\n");
    for (size_t i = 0; i < TV_COUNT(described); i++) {
        descriptor_cases cases = cases_of(i);
        tv_probe probe;
        cr_assert_null(
            tv_mma_instruction_probe(cx, cases.at[0].instruction, 90, TILE_BYTES, &probe));
        for (size_t k = 0; k < cases.count; k++, tv_ctx_reset(scratch)) {
            tv_mma_prober p = {scratch, &(tv_executor){run_with_descriptor, &run, 90}, &probe};
            run.c = cases.at[k];
            const int32_t *slots = measure(&p, run.c);
            const char *why = slots              ? first_difference(cx, run.c, slots)
                              : p.stopped.reason ? p.stopped.reason
                                                 : "it read outside the tile";
            cr_expect_null(why, "%s: %s", line_of(cx, run.c, slots), why);
            tv_printf(&table, "%s\n", line_of(cx, run.c, slots));
        }
    }
    tv_gpu_close(&run.gpu);
    tv_ctx_free(scratch);
    if (path_to_record("descriptors.tsv"))
        tv_write_file(cx, path_to_record("descriptors.tsv"), table.data, table.length);
}

Test(mma_hardware, descriptors_were_read_as_their_model_says)
{
    tv_ctx *cx = tv_test_ctx();
    tv_strings lines =
        tv_test_split(tv_test_read(tv_test_source_path("tests/data/gpu/descriptors.tsv")), '\n');
    for (size_t i = 0, line = 1; i < TV_COUNT(described); i++) {
        descriptor_cases cases = cases_of(i);
        cr_assert_geq(lines.count, line + cases.count);
        for (size_t k = 0; k < cases.count; k++)
            ASSERT_TEXT(line_of(cx, cases.at[k], predict(cx, cases.at[k])), lines.at[line++]);
    }
}
