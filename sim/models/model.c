#include "sim/models/model.h"

extern const tv_model tv_access_model, tv_cp_async_model, tv_matrix_model, tv_tcgen05_model,
    tv_tcgen05_cp_model, tv_bulk_model, tv_reduction_model, tv_multimem_model, tv_xe_model,
    tv_mma_sync_model, tv_wgmma_model, tv_tcgen05_mma_model, tv_dot_model, tv_fma_model,
    tv_dpas_model;

static const tv_model *const models[] = {
    &tv_access_model,     &tv_cp_async_model, &tv_matrix_model,    &tv_tcgen05_model,
    &tv_tcgen05_cp_model, &tv_bulk_model,     &tv_reduction_model, &tv_multimem_model,
    &tv_xe_model,         &tv_mma_sync_model, &tv_wgmma_model,     &tv_tcgen05_mma_model,
    &tv_dot_model,        &tv_fma_model,      &tv_dpas_model};

const tv_model *tv_model_of(tv_instruction instruction)
{
    static const tv_model none = {0};
    for (size_t i = 0; i < TV_COUNT(models); i++)
        if (models[i]->family == instruction.family)
            return models[i];
    return &none;
}

const tv_placement *tv_model_placement(tv_ctx *cx, tv_instruction instruction)
{
    const tv_model *model = tv_model_of(instruction);
    bool applies = model->placement && !tv_instruction_error(cx, instruction);
    return applies ? model->placement(cx, instruction) : NULL;
}
