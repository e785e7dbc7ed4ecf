#include "kernels/families.h"

#include "kernels/device/jobs.h"
#include "traits/families/access.h"
#include "traits/families/cp_async.h"
#include "traits/families/matrix.h"

static bool access_operation(tv_instruction instruction, uint32_t *operation)
{
    (void)instruction;
    *operation = TV_JOB_LOAD_STORE;
    return true;
}

static bool cp_async_operation(tv_instruction instruction, uint32_t *operation)
{
    bool bypass_l1 = TV_FIELDS(tv_cp_async, instruction).bypass_l1;
    *operation = bypass_l1 ? TV_JOB_CP_ASYNC_CG : TV_JOB_CP_ASYNC_CA;
    return true;
}

/* No kernel issues Blackwell's matrices of bytes. */
static bool matrix_operation(tv_instruction instruction, uint32_t *operation)
{
    static const uint32_t operations[] = {[TV_LDMATRIX] = TV_JOB_LDMATRIX,
                                          [TV_STMATRIX] = TV_JOB_STMATRIX,
                                          [TV_MOVMATRIX] = TV_JOB_MOVMATRIX};
    tv_matrix m = TV_FIELDS(tv_matrix, instruction);
    *operation = operations[m.operation];
    return m.element_bits == 16;
}

static const struct {
    const tv_family *family;
    bool (*operation)(tv_instruction instruction, uint32_t *operation);
} rows[] = {
    {&tv_access_family, access_operation},
    {&tv_cp_async_family, cp_async_operation},
    {&tv_matrix_family, matrix_operation},
};

bool tv_job_operation(tv_instruction instruction, uint32_t *operation)
{
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        if (rows[i].family == instruction.family)
            return rows[i].operation(instruction, operation);
    return false;
}
