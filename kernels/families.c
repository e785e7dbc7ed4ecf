/* Which instructions the built-in kernels issue. A family with no row here has no kernel. */
#include "kernels/run_jobs.h"
#include "traits/families/access.h"
#include "traits/families/cp_async.h"
#include "traits/families/matrix.h"

static uint32_t access_operation(tv_instruction instruction)
{
    (void)instruction;
    return TV_JOB_LOAD_STORE;
}

static uint32_t cp_async_operation(tv_instruction instruction)
{
    return TV_FIELDS(tv_cp_async, instruction).bypass_l1 ? TV_JOB_CP_ASYNC_CG : TV_JOB_CP_ASYNC_CA;
}

/* No kernel issues Blackwell's matrices of bytes. */
static uint32_t matrix_operation(tv_instruction instruction)
{
    static const uint32_t operations[] = {[TV_LDMATRIX] = TV_JOB_LDMATRIX,
                                          [TV_STMATRIX] = TV_JOB_STMATRIX,
                                          [TV_MOVMATRIX] = TV_JOB_MOVMATRIX};
    tv_matrix m = TV_FIELDS(tv_matrix, instruction);
    return m.element_bits == 16 ? operations[m.operation] : TV_NO_KERNEL;
}

static const struct {
    const tv_family *family;
    uint32_t (*operation)(tv_instruction instruction);
} rows[] = {
    {&tv_access_family, access_operation},
    {&tv_cp_async_family, cp_async_operation},
    {&tv_matrix_family, matrix_operation},
};

uint32_t tv_job_operation(tv_instruction instruction)
{
    for (size_t i = 0; i < TV_COUNT(rows); i++)
        if (rows[i].family == instruction.family)
            return rows[i].operation(instruction);
    return TV_NO_KERNEL;
}
