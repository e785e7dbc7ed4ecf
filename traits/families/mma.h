/* The MMA families, which all have one struct of fields.
 *
 * An instruction is spelt as its opcode in PTX. What PTX gives in operands is a suffix:
 *
 *   family        suffix                            stands for
 *   mma           .sel1                             the sparsity selector
 *                 .bid_a2 .tid_a1 .bid_b2 .tid_b3   the selectors of the scale factors
 *   wgmma         .rs                               A in registers, and not behind a descriptor
 *                 .sel1 .trans_a .trans_b           sp-sel, imm-trans-a and imm-trans-b
 *   tcgen05.mma   .m128n256k16.f32.f16.f16          the instruction descriptor's shape, and types
 *                                                   of D, A, B and then of any scale factors
 *                 .sel1 .trans_a .trans_b           more of its fields
 *                 .ts                               A in tensor memory
 *   fma           .m2n1k1 or .m1n2k1                a packed form, given B or A in both halves
 *
 * `.sync.aligned` and `.row.col` may be left out, except in inline PTX. An fma with no rounding is
 * the C++ expression `d = a * b + c`, of one type or of four: "fma.s32.s8.s8.s32".
 *
 * Intel's is "dpas.m8n16k16.f32.bf16.bf16.f32", with the types of D, A, B and C, or as vISA has it:
 * "dpas.bf.bf.8.8". Its operands are the vectors of the Khronos extension, unless ".a_as8" or
 * ".b_as16" gives the bits of a vector's components, as inline vISA allows. */
#ifndef TV_TRAITS_FAMILIES_MMA_H
#define TV_TRAITS_FAMILIES_MMA_H

#include "traits/instruction.h"

enum { TV_WARPGROUP = 4 * TV_WARP, TV_METADATA_BITS = 4, TV_SCALE_FACTOR_BITS = 8 };

/* The values of fields that are a choice of qualifiers. Each is 0 where none was given. */
enum { TV_MMA_SP = 1, TV_MMA_SP_ORDERED };
enum { TV_MMA_ROW = 1, TV_MMA_COL };
enum { TV_MMA_XOR = 1, TV_MMA_AND };
enum { TV_MMA_RN = 1, TV_MMA_RZ, TV_MMA_RM, TV_MMA_RP };
enum { TV_MMA_LO = 1, TV_MMA_HI };
enum { TV_MMA_1X = 1, TV_MMA_2X, TV_MMA_4X, TV_MMA_BLOCK16, TV_MMA_BLOCK32 };
enum {
    TV_KIND_F8F6F4 = 1,
    TV_KIND_MXF8F6F4,
    TV_KIND_MXF4,
    TV_KIND_MXF4NVF4,
    TV_KIND_F16,
    TV_KIND_TF32,
    TV_KIND_I8
};

typedef struct {
    uint16_t m, n, k;
    uint8_t d, a, b, c, scale; /* tv_element_types; `c` is 0 where C is D's operand */

    uint8_t sync, aligned, sparse, a_layout, b_layout;
    uint8_t kind, block_scale, scale_vec;
    uint8_t satfinite, bit_op, popc, rounding, ftz;
    uint8_t cta_group, ws, ashift, collector;
    uint8_t mode;   /* of dp2a: which half of B it takes */
    uint8_t packed; /* an fma of two elements, as in f32x2 */

    uint8_t a_direct; /* .rs or .ts */
    uint8_t trans_a, trans_b;
    uint8_t selector, byte_id_a, thread_id_a, byte_id_b, thread_id_b;
    uint8_t a_view_bits, b_view_bits;

    uint8_t is_expression; /* an fma that C++ wrote */
    uint8_t has_surplus;   /* a type too many, or a qualifier that goes against an earlier one */
} tv_mma;

_Static_assert(sizeof(tv_mma) == offsetof(tv_mma, has_surplus) + 1, "it has no padding");
_Static_assert(sizeof(tv_mma) <= sizeof((tv_instruction){0}.fields), "it fits in an instruction");

/* tv_dot_family has dp4a and dp2a. */
extern const tv_family tv_mma_sync_family, tv_wgmma_family, tv_tcgen05_mma_family, tv_dot_family,
    tv_fma_family, tv_dpas_family;

static inline tv_mma tv_mma_of(tv_instruction instruction)
{
    return TV_FIELDS(tv_mma, instruction);
}

static inline tv_instruction tv_mma_instruction(const tv_family *family, tv_mma fields)
{
    return tv_instruction_of(family, &fields, sizeof fields);
}

/* An opcode as inline PTX must have it: with no suffix, and with nothing left out. One that is
 * malformed gives an instruction with an error. One with a qualifier that is not known here, which
 * a newer ISA may have added, gives an unknown instruction. */
tv_instruction tv_mma_in_ptx(const char *opcode);

/* The inverse: its opcode with no suffix. NULL for an instruction that is no MMA of PTX. */
const char *tv_mma_ptx_opcode(tv_ctx *cx, tv_instruction instruction);

/* What is wrong with a tcgen05.mma whose instruction descriptor is not known, or NULL. */
const char *tv_tcgen05_mma_opcode_error(tv_ctx *cx, tv_mma m);

/* The usual K of a tcgen05.mma of this kind and type of A. */
int tv_tcgen05_mma_k(tv_mma m);

/* A type of vISA: "f", "hf", "bf", "d", "ud", "s8" and so on. TV_UNTYPED if it is not known. */
tv_element_type tv_element_in_visa(const char *name, size_t length);

/* The K of a DPAS with these types of A and B. */
int tv_dpas_k(tv_element_type a, tv_element_type b);

#endif
