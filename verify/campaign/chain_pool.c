/* The ops of generated chains: those of these lists that the card and the built-in kernels have. */
#include "kernels/probe.h"
#include "kernels/run_chains.h"
#include "verify/campaign/chain.h"

enum { TMA_ARCH = 90 };

typedef struct {
    tv_ctx *cx;
    const tv_scope *scope;
    int arch;
} pool_builder;

/* NULL if the card or the built-in kernels lack its instruction. */
static const tv_trait *trait_named(const pool_builder *b, const char *name)
{
    const tv_trait *trait =
        tv_object_if(tv_evaluate_text(b->cx, b->scope, "<op>", name), &tv_trait_class);
    if (!tv_recover(b->cx) || !trait || trait->state != TV_TRAIT_READ || trait->op.passing)
        return NULL;
    tv_instruction instruction = trait->op.instruction;
    uint32_t code = tv_is_mma(instruction) ? tv_job_mma_form(b->cx, instruction)
                                           : tv_job_operation(instruction);
    return code == TV_NO_KERNEL || tv_instruction_unsupported(b->cx, instruction, b->arch) ? NULL
                                                                                           : trait;
}

/* `names` are separated by spaces. */
static void add_traits(const pool_builder *b, tv_traits *list, const char *names)
{
    for (size_t length; (length = strcspn(names += strspn(names, " "), " ")); names += length) {
        const tv_trait *trait = trait_named(b, tv_substring(b->cx, names, length));
        if (trait)
            TV_PUSH(b->cx, list, trait);
    }
}

static void add_wgmmas(const pool_builder *b, tv_traits *list)
{
    static const struct {
        const char *shape_and_types;
        bool has_majors;
    } ops[] = {{"16x16_F32F16F16", true},  {"32x16_F16F16F16", true}, {"64x16_F32BF16BF16", true},
               {"128x16_F32F16F16", true}, {"16x8_F32TF32TF32"},      {"32x32_S32S8S8"},
               {"64x32_F32E4M3E4M3"},      {"16x32_F32E5M2E5M2"}};
    static const char *const majors[] = {
        "SS<GMMA::Major::K,GMMA::Major::K>", "SS<GMMA::Major::MN,GMMA::Major::MN>",
        "RS<GMMA::Major::K,GMMA::Major::K>", "RS<GMMA::Major::K,GMMA::Major::MN>"};
    static const char *const k_major[] = {"SS_TN", "RS_TN"};
    for (size_t i = 0; i < TV_COUNT(ops); i++)
        for (size_t j = 0; j < (ops[i].has_majors ? TV_COUNT(majors) : TV_COUNT(k_major)); j++)
            add_traits(b, list,
                       tv_format(b->cx, "SM90_64x%s_%s", ops[i].shape_and_types,
                                 (ops[i].has_majors ? majors : k_major)[j]));
}

const void *tv_make_chain_pool(tv_ctx *cx, const tv_library *library, tv_strings from, int arch)
{
    (void)from;
    pool_builder b = {cx, library->scope, arch};
    tv_chain_pool p = {.has_tma = arch >= TMA_ARCH};
    if (arch < TV_FIRST_CHAIN_ARCH || tv_failed(cx))
        return NULL;
    add_traits(&b, &p.mma_sync,
               "SM80_16x8x16_F32F16F16F32_TN SM80_16x8x8_F32F16F16F32_TN "
               "SM80_16x8x16_F16F16F16F16_TN SM80_16x8x8_F16F16F16F16_TN "
               "SM80_16x8x16_F32BF16BF16F32_TN SM80_16x8x8_F32BF16BF16F32_TN "
               "SM80_16x8x4_F32TF32TF32F32_TN SM80_16x8x8_F32TF32TF32F32_TN "
               "SM80_8x8x16_S32S8S8S32_TN SM80_16x8x16_S32S8U8S32_TN SM80_16x8x32_S32S8S8S32_TN "
               "SM80_16x8x32_S32U8U8S32_TN SM89_16x8x32_F32E4M3E4M3F32_TN");
    add_wgmmas(&b, &p.wgmma);
    add_traits(&b, &p.matrix_ops[0][0], "SM75_U32x4_LDSM_N SM75_U32x2_LDSM_N SM75_U32x1_LDSM_N");
    add_traits(&b, &p.matrix_ops[0][1], "SM75_U16x8_LDSM_T SM75_U16x4_LDSM_T SM75_U16x2_LDSM_T");
    add_traits(&b, &p.matrix_ops[1][0], "SM90_U32x4_STSM_N SM90_U32x2_STSM_N SM90_U32x1_STSM_N");
    add_traits(&b, &p.matrix_ops[1][1], "SM90_U16x8_STSM_T SM90_U16x4_STSM_T SM90_U16x2_STSM_T");
    add_traits(&b, &p.vector_ops[0], "UniversalCopy<uint128_t> UniversalCopy<uint32_t>");
    add_traits(&b, &p.vector_ops[1],
               "SM80_CP_ASYNC_CACHEGLOBAL<uint128_t> SM80_CP_ASYNC_CACHEALWAYS<uint64_t>");
    bool complete = p.mma_sync.count && p.vector_ops[0].count && p.vector_ops[1].count;
    for (size_t i = 0; i < TV_COUNT(p.scalar_ops); i++) {
        p.scalar_ops[i] = trait_named(&b, tv_format(cx, "UniversalCopy<uint%d_t>", 8 << i));
        complete &= p.scalar_ops[i] != NULL;
    }
    return complete ? tv_duplicate(cx, &p, sizeof p) : NULL;
}
