/* Holds the limits of the MMA families to NVIDIA's assembler. Each example is a row of qualifiers.
 * It is tried with every change of one of them and some changes of two, one statement to a line,
 * and ptxas must reject just the lines that the family does. */
#include "base/arithmetic.h"
#include "base/map.h"
#include "tests/support/support.h"
#include "traits/families/mma.h"

#include <stdlib.h>

enum { MOST_SLOTS = 16, MOST_REGISTERS = 160, FIRST_LINE = 5 };

typedef struct {
    const char *slots[MOST_SLOTS]; /* the choices for each; "-" leaves it out */
    const char *examples[32];
} grammar;

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): long rows are continued on the next line */
#define TYPES "f16 bf16 tf32 f32 f64 e4m3 e5m2 e3m2 e2m1 s32 s8 u8 s4 u4 b1 -"
#define ACCUMULATORS "f16 bf16 f32 f64 s32 u32 -"

static const grammar mma = {
    {"mma", "- sp sp::ordered_metadata", "sync.aligned sync aligned",
     "m8n8k4 m8n8k8 m8n8k16 m8n8k32 m8n8k64 m8n8k128 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64 "
     "m16n8k128 m16n8k256 m16n16k16 -",
     "row.col row.row col.col col.row row -",
     "- kind::f8f6f4 kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4", "- block_scale",
     "- scale_vec::1X scale_vec::2X scale_vec::4X", "- satfinite rn rm", ACCUMULATORS, TYPES, TYPES,
     ACCUMULATORS, "- ue8m0 ue4m3", "- xor.popc and.popc and"},
    {
        "mma - sync.aligned m8n8k4 row.col - - - - f32 f16 f16 f32 - -",
        "mma - sync.aligned m8n8k4 col.row - - - - f16 f16 f16 f16 - -",
        "mma - sync.aligned m16n8k8 row.col - - - - f16 f16 f16 f16 - -",
        "mma - sync.aligned m16n8k16 row.col - - - - f32 f16 f16 f32 - -",
        "mma - sync.aligned m16n8k16 row.col - - - - f32 bf16 bf16 f32 - -",
        "mma - sync.aligned m16n8k8 row.col - - - - f32 tf32 tf32 f32 - -",
        "mma - sync.aligned m8n8k4 row.col - - - - f64 f64 f64 f64 - -",
        "mma - sync.aligned m16n8k32 row.col - - - - f32 e4m3 e5m2 f32 - -",
        "mma - sync.aligned m16n8k16 row.col - - - - f16 e5m2 e5m2 f16 - -",
        "mma - sync.aligned m16n8k32 row.col - - - - s32 s8 u8 s32 - -",
        "mma - sync.aligned m16n8k64 row.col - - - satfinite s32 u4 s4 s32 - -",
        "mma - sync.aligned m8n8k128 row.col - - - - s32 b1 b1 s32 - xor.popc",
        "mma - sync.aligned m16n8k32 row.col kind::f8f6f4 - - - f16 e3m2 e2m1 f16 - -",
        "mma - sync.aligned m16n8k32 row.col kind::mxf8f6f4 block_scale - - f32 e4m3 e2m1 f32 "
        "ue8m0 -",
        "mma - sync.aligned m16n8k64 row.col kind::mxf4 block_scale scale_vec::2X - f32 e2m1 e2m1 "
        "f32 ue8m0 -",
        "mma - sync.aligned m16n8k64 row.col kind::mxf4nvf4 block_scale scale_vec::4X - f32 e2m1 "
        "e2m1 f32 ue4m3 -",
        "mma sp sync.aligned m16n8k32 row.col - - - - f16 f16 f16 f16 - -",
        "mma sp sync.aligned m16n8k16 row.col - - - - f32 bf16 bf16 f32 - -",
        "mma sp sync.aligned m16n8k16 row.col - - - - f32 tf32 tf32 f32 - -",
        "mma sp sync.aligned m16n8k64 row.col - - - - f32 e4m3 e4m3 f32 - -",
        "mma sp::ordered_metadata sync.aligned m16n8k64 row.col - - - - f16 e4m3 e4m3 f16 - -",
        "mma sp::ordered_metadata sync.aligned m16n8k64 row.col - - - - s32 s8 s8 s32 - -",
        "mma sp::ordered_metadata sync.aligned m16n8k128 row.col - - - - s32 u4 u4 s32 - -",
        "mma sp::ordered_metadata sync.aligned m16n8k64 row.col kind::f8f6f4 - - - f32 e4m3 e3m2 "
        "f32 - -",
        "mma sp::ordered_metadata sync.aligned m16n8k64 row.col kind::mxf8f6f4 block_scale - - f32 "
        "e4m3 e3m2 f32 ue8m0 -",
        "mma sp::ordered_metadata sync.aligned m16n8k128 row.col kind::mxf4 block_scale - - f32 "
        "e2m1 e2m1 f32 ue8m0 -",
    },
};

static const grammar wgmma = {
    {"wgmma.mma_async", "- sp", "sync.aligned sync aligned",
     "m64n8k8 m64n8k16 m64n8k32 m64n8k64 m64n8k256 m64n8k512 m64n24k32 m64n40k32 m64n48k32 "
     "m64n40k64 m64n40k256 m64n12k16 m64n256k16 m64n256k32 m64n264k16 m128n8k16 m32n8k16",
     ACCUMULATORS, TYPES, TYPES, "- satfinite", "- and.popc xor.popc popc", "- rs"},
    {
        "wgmma.mma_async - sync.aligned m64n8k16 f32 f16 f16 - - -",
        "wgmma.mma_async - sync.aligned m64n8k16 f32 bf16 bf16 - - rs",
        "wgmma.mma_async - sync.aligned m64n8k8 f32 tf32 tf32 - - -",
        "wgmma.mma_async - sync.aligned m64n8k32 f16 e4m3 e5m2 - - -",
        "wgmma.mma_async - sync.aligned m64n8k32 s32 s8 u8 - - -",
        "wgmma.mma_async - sync.aligned m64n8k256 s32 b1 b1 - and.popc -",
        "wgmma.mma_async sp sync.aligned m64n8k32 f16 f16 f16 - - rs",
        "wgmma.mma_async sp sync.aligned m64n8k16 f32 tf32 tf32 - - -",
        "wgmma.mma_async sp sync.aligned m64n8k64 f32 e4m3 e4m3 - - -",
        "wgmma.mma_async sp sync.aligned m64n8k64 s32 u8 u8 satfinite - -",
    },
};

/* All the tcgen05 instructions of a kernel have one CTA group. */
#define TCGEN05(group)                                                                            \
    {                                                                                             \
        {"tcgen05.mma",                                                                           \
         "- ws",                                                                                  \
         "- sp",                                                                                  \
         group " -",                                                                              \
         "kind::f16 kind::tf32 kind::i8 kind::f8f6f4 kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4 -", \
         "- block_scale",                                                                         \
         "- scale_vec::1X scale_vec::2X scale_vec::4X block16 block32",                           \
         "- ashift",                                                                              \
         "- collector::a::fill collector::a::use collector::a::lastuse collector::b1::use"},      \
        {                                                                                         \
            "tcgen05.mma - - " group " kind::f16 - - - -",                                        \
                "tcgen05.mma - sp " group " kind::i8 - - ashift -",                               \
                "tcgen05.mma ws - " group " kind::f8f6f4 - - - -",                                \
                "tcgen05.mma - - " group " kind::mxf8f6f4 block_scale - - -",                     \
                "tcgen05.mma - sp " group " kind::mxf4 block_scale block32 - -",                  \
                "tcgen05.mma - - " group " kind::mxf4nvf4 block_scale block16 - -"                \
        }                                                                                         \
    }

static const grammar tcgen05[] = {TCGEN05("cta_group::1"), TCGEN05("cta_group::2")};

/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const grammar dot = {
    {"dp4a dp2a", "- lo hi", "s32 u32 -", "s32 u32 -"},
    {"dp4a - s32 u32", "dp2a lo s32 s32"},
};

static const grammar fused = {
    {"fma", "rn rz rm -", "- ftz", "f32 f64 f16 bf16 f32x2 f16x2 bf16x2 s32 -"},
    {"fma rn - f32", "fma rn ftz f16x2", "fma rn - bf16", "fma rz - f64"},
};

static void add_opcode(tv_strings *all, tv_map *seen, const char *const *words, size_t count)
{
    tv_text out = {.cx = tv_test_ctx()};
    for (size_t i = 0; i < count; i++)
        if (!tv_equal(words[i], "-"))
            tv_printf(&out, "%s%s", i ? "." : "", words[i]);
    if (!tv_map_get(seen, out.data, out.length))
        TV_PUSH(out.cx, all, tv_string(&out));
    tv_map_put(out.cx, seen, out.data, out.length, out.data);
}

static tv_strings opcodes_of(const grammar *g)
{
    tv_strings all = {0}, choices[MOST_SLOTS];
    size_t count = 0;
    for (; count < MOST_SLOTS && g->slots[count]; count++)
        choices[count] = tv_test_split(g->slots[count], ' ');
    tv_random r = {count};
    tv_map seen = {0};
    for (const char *const *example = g->examples; *example; example++) {
        tv_strings base = tv_test_split(*example, ' ');
        const char *words[MOST_SLOTS];
        cr_assert_eq(base.count, count, "%s", *example);
        for (size_t slot = 0; slot < count; slot++) {
            for (uint64_t i = 0; i < choices[slot].count * tv_test_rounds(2); i++) {
                memcpy(words, base.at, count * sizeof *words);
                size_t other = tv_random_word(&r) % count;
                if (i >= choices[slot].count)
                    words[other] = choices[other].at[tv_random_word(&r) % choices[other].count];
                words[slot] = choices[slot].at[i % choices[slot].count];
                add_opcode(&all, &seen, words, count);
            }
        }
    }
    return all;
}

static const char *without_suffix(const char *opcode)
{
    return tv_substring(tv_test_ctx(), opcode,
                        strlen(opcode) - (tv_ends_with(opcode, ".rs") ? strlen(".rs") : 0));
}

static tv_instruction instruction_of(const char *opcode)
{
    tv_instruction in = tv_mma_in_ptx(without_suffix(opcode));
    tv_mma m = tv_mma_of(in);
    m.a_direct = tv_ends_with(opcode, ".rs");
    if (m.packed) {
        m.m = 2;
        m.n = m.k = 1;
    }
    return tv_mma_instruction(in.family, m);
}

static const char *error_of(tv_instruction in)
{
    return in.family == &tv_tcgen05_mma_family
               ? tv_tcgen05_mma_opcode_error(tv_test_ctx(), tv_mma_of(in))
               : tv_instruction_error(tv_test_ctx(), in);
}

static void put_registers(tv_text *out, const tv_operand *o, const char *after)
{
    int width = o->element_bits == 64 ? 64 : 32;
    int64_t count = tv_min(tv_max(tv_ceil_div(o->bits, width), 1), MOST_REGISTERS);
    for (int i = 0; i < count; i++)
        tv_printf(out, "%s%c%d", i ? "," : "{", width == 64 ? 'w' : 'r', i);
    tv_printf(out, "}%s", after);
}

static void put_mma_operands(tv_text *out, tv_instruction in)
{
    tv_signature s = tv_signature_of(in);
    tv_mma m = tv_mma_of(in);
    put_registers(out, &s.operands[TV_OPERAND_D], ",");
    put_registers(out, &s.operands[TV_OPERAND_A], ",");
    put_registers(out, &s.operands[TV_OPERAND_B], ",");
    put_registers(out, &s.operands[TV_OPERAND_C], m.sparse ? ",r0,0" : "");
    tv_put(out, m.block_scale ? ",r0,{0,0},r1,{0,0}" : "");
}

static void put_wgmma_operands(tv_text *out, tv_instruction in)
{
    tv_signature s = tv_signature_of(in);
    tv_mma m = tv_mma_of(in);
    put_registers(out, &s.operands[TV_OPERAND_D], ",");
    if (m.a_direct)
        put_registers(out, &s.operands[TV_OPERAND_A], "");
    tv_printf(out, "%s,w1%s,p%s%s", m.a_direct ? "" : "w0", m.sparse ? ",r0,0" : "",
              tv_element_is_float(m.a) ? ",1,1" : "",
              tv_element_bits(m.a) != 16 ? ""
              : m.a_direct               ? ",0"
                                         : ",0,0");
}

static void put_tcgen05_operands(tv_text *out, tv_instruction in)
{
    tv_mma m = tv_mma_of(in);
    tv_printf(out, "[r0],[r1],w0,%sr3,%sp", m.sparse ? "[r2]," : "",
              m.block_scale ? "[r4],[r5]," : "");
}

static void put_thread_operands(tv_text *out, tv_instruction in)
{
    int bits = tv_signature_of(in).operands[TV_OPERAND_D].bits;
    tv_put(out, bits == 64 ? "w0,w1,w2,w3" : bits == 16 ? "h0,h1,h2,h3" : "r0,r1,r2,r3");
}

typedef void operand_writer(tv_text *out, tv_instruction in);

/* Returns what ptxas says. That goes through a file, since "Illegal instruction" in it is no crash.
 */
static const char *assemble(tv_strings all, const char *arch, operand_writer *put_operands)
{
    tv_text out = {.cx = tv_test_ctx()};
    tv_printf(&out,
              ".version 8.8\n.target %s\n.address_size 64\n.visible .entry k() { .reg .pred p; "
              ".reg .b16 h<4>; .reg .b32 r<%d>; .reg .b64 w<%d>;\n",
              arch, MOST_REGISTERS, MOST_REGISTERS);
    for (size_t i = 0; i < all.count; i++) {
        if (all.at[i]) {
            tv_printf(&out, "%s ", without_suffix(all.at[i]));
            put_operands(&out, instruction_of(all.at[i]));
        }
        tv_put(&out, all.at[i] ? ";\n" : "\n");
    }
    tv_put(&out, "ret; }\n");
    const char *log = tv_test_scratch("log");
    tv_test_shell("ptxas -arch=%s -o '%s' '%s' 2>'%s'", arch, tv_test_scratch("k.cubin"),
                  tv_test_file("k.ptx", tv_string(&out)), log);
    return tv_test_read(log);
}

/* An error of ptxas on each opcode, or NULL. It checks in several passes, so the lines that it
 * rejects are taken out until the rest assemble. */
static const char **errors_of(tv_strings all, const char *arch, operand_writer *put_operands)
{
    tv_ctx *cx = tv_test_ctx();
    if (*assemble((tv_strings){0}, arch, put_operands))
        cr_skip_test("needs a ptxas of CUDA 12.9 or later");
    const char **errors = TV_ARRAY(cx, const char *, all.count), *log;
    all.at = tv_duplicate(cx, all.at, all.count * sizeof *all.at);
    while (strstr(log = assemble(all, arch, put_operands), "fatal")) {
        tv_strings lines = tv_test_split(log, '\n');
        bool has_new_error = false;
        for (size_t i = 0; i < lines.count; i++) {
            const char *place = strstr(lines.at[i], ", line ");
            size_t at =
                place ? strtoul(place + strlen(", line "), NULL, 10) - FIRST_LINE : SIZE_MAX;
            if (at < all.count && all.at[at] && strstr(place, "; error")) {
                errors[at] = place;
                all.at[at] = NULL;
                has_new_error = true;
            }
        }
        cr_assert(has_new_error, "%s", log);
    }
    return errors;
}

/* PTX ISA 9.1 added ue8m0 with 4X. And ptxas overlooks two things that the ISA does not allow: a
 * kind of the mx formats on a plain mma of 8-bit floats, and a bit operation on 4-bit integers. */
static bool assembler_departs_from_the_isa(tv_mma m)
{
    bool is_fp8 = (m.a == TV_E4M3 || m.a == TV_E5M2) && (m.b == TV_E4M3 || m.b == TV_E5M2);
    return (m.scale == TV_UE8M0 && m.scale_vec == TV_MMA_4X) ||
           (is_fp8 && m.kind > TV_KIND_F8F6F4 && !m.block_scale) ||
           (m.bit_op && (m.a == TV_U4 || m.a == TV_S4));
}

/* Returns the opcodes that exist. */
static tv_strings compare(const grammar *g, const char *arch, operand_writer *put_operands)
{
    tv_strings all = opcodes_of(g), existing = {0};
    const char **errors = errors_of(all, arch, put_operands);
    for (size_t i = 0; i < all.count; i++) {
        tv_instruction in = instruction_of(all.at[i]);
        cr_assert_not_null(in.family, "%s", all.at[i]);
        const char *error = error_of(in);
        if (assembler_departs_from_the_isa(tv_mma_of(in)))
            continue;
        if (!error != !errors[i])
            cr_expect_fail("%s: %s", all.at[i], error ? error : errors[i]);
        else if (!error)
            TV_PUSH(tv_test_ctx(), &existing, all.at[i]);
    }
    cr_assert(existing.count > 0 && existing.count < all.count);
    return existing;
}

static void compare_architectures(tv_strings all, operand_writer *put_operands)
{
    static const char *const names[] = {"sm_75", "sm_80", "sm_89", "sm_90a", "sm_100a", "sm_120a"};
    for (size_t a = 0; a < TV_COUNT(names); a++) {
        long arch = strtol(names[a] + strlen("sm_"), NULL, 10);
        const char **errors = errors_of(all, names[a], put_operands);
        for (size_t i = 0; i < all.count; i++) {
            tv_signature s = tv_signature_of(instruction_of(all.at[i]));
            if ((arch >= s.arch && (!s.last_arch || arch <= s.last_arch)) != !errors[i])
                cr_expect_fail("%s on %s: %s", all.at[i], names[a],
                               errors[i] ? errors[i] : "it assembles");
        }
    }
}

Test(mma_assembler, agrees_on_mma)
{
    compare_architectures(compare(&mma, "sm_120a", put_mma_operands), put_mma_operands);
}

Test(mma_assembler, agrees_on_wgmma)
{
    compare(&wgmma, "sm_90a", put_wgmma_operands);
}

Test(mma_assembler, agrees_on_tcgen05_opcodes)
{
    for (size_t i = 0; i < TV_COUNT(tcgen05); i++)
        compare(&tcgen05[i], "sm_100a", put_tcgen05_operands);
}

Test(mma_assembler, agrees_on_one_threads_instructions)
{
    compare(&dot, "sm_100a", put_thread_operands);
    compare_architectures(compare(&fused, "sm_100a", put_thread_operands), put_thread_operands);
}
