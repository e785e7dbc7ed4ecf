/* ldmatrix, stmatrix and movmatrix. */
#include "traits/families/matrix.h"

#include "reader/ops/op_readers.h"

static const tv_named_op names[] = {
    {"SM75_U32x1_LDSM_N", "ldmatrix.x1"},
    {"SM75_U32x2_LDSM_N", "ldmatrix.x2"},
    {"SM75_U32x4_LDSM_N", "ldmatrix.x4"},
    {"SM75_U16x2_LDSM_T", "ldmatrix.x1.trans"},
    {"SM75_U16x4_LDSM_T", "ldmatrix.x2.trans"},
    {"SM75_U16x8_LDSM_T", "ldmatrix.x4.trans"},
    {"SM75_U32x1_MOVM_T", "movmatrix.sync.aligned.m8n8.trans.b16"},
    {"SM90_U32x1_STSM_N", "stmatrix.x1"},
    {"SM90_U32x2_STSM_N", "stmatrix.x2"},
    {"SM90_U32x4_STSM_N", "stmatrix.x4"},
    {"SM90_U16x2_STSM_T", "stmatrix.x1.trans"},
    {"SM90_U16x4_STSM_T", "stmatrix.x2.trans"},
    {"SM90_U16x8_STSM_T", "stmatrix.x4.trans"},
    {"SM100_SU4_DU8x16_x1_LDSM_N", "ldmatrix.m8n16.x1.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x1_LDSM_N", "ldmatrix.m8n16.x1.b8x16.b6x16_p32"},
    {"SM100_SU4_DU8x16_x2_LDSM_N", "ldmatrix.m8n16.x2.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x2_LDSM_N", "ldmatrix.m8n16.x2.b8x16.b6x16_p32"},
    {"SM100_SU4_DU8x16_x4_LDSM_N", "ldmatrix.m8n16.x4.b8x16.b4x16_p64"},
    {"SM100_SU6_DU8x16_x4_LDSM_N", "ldmatrix.m8n16.x4.b8x16.b6x16_p32"},
    {"SM100_U8x4_STSM_T", "stmatrix.m16n8.x1.trans.b8"},
    {"SM100_U8x8_STSM_T", "stmatrix.m16n8.x2.trans.b8"},
    {"SM100_U8x16_STSM_T", "stmatrix.m16n8.x4.trans.b8"},
    {0},
};

static const char *missing_in_asm(const tv_asm *s)
{
    bool moves = tv_starts_with(s->opcode, "movmatrix");
    if (tv_instruction_parse(s->opcode).family != &tv_matrix_family)
        return NULL;
    return !strstr(s->opcode, ".sync")             ? ".sync"
           : !strstr(s->opcode, ".aligned")        ? ".aligned"
           : !strstr(s->opcode, ".m")              ? "a shape, such as .m8n8"
           : !strstr(s->opcode, ".b")              ? "a type, such as .b16"
           : moves && !strstr(s->opcode, ".trans") ? ".trans"
           : !moves && !strchr(s->at, '{')         ? "braces around its registers"
                                                   : NULL;
}

const tv_op_reader tv_matrix_reader = {.names = names, .missing_in_asm = missing_in_asm};
