#include "reader/ops/op_readers.h"

#include <inttypes.h>

extern const tv_op_reader tv_xe_reader, tv_access_reader, tv_matrix_reader, tv_cp_async_reader,
    tv_tcgen05_reader, tv_bulk_reader, tv_reduction_reader, tv_mma_sync_reader, tv_wgmma_reader,
    tv_tcgen05_mma_reader, tv_fma_reader, tv_dpas_reader;

const tv_op_reader *const tv_op_readers[] = {
    &tv_xe_reader,
    &tv_access_reader,
    &tv_matrix_reader,
    &tv_cp_async_reader,
    &tv_tcgen05_reader,
    &tv_bulk_reader,
    &tv_reduction_reader,
    &tv_mma_sync_reader,
    &tv_wgmma_reader,
    &tv_tcgen05_mma_reader,
    &tv_fma_reader,
    &tv_dpas_reader,
    NULL,
};

tv_instruction tv_instruction_named(tv_ctx *cx, const tv_type *op)
{
    const char *colon = strrchr(op->name, ':'), *name = colon ? colon + 1 : op->name;
    tv_values given = op->arguments;
    tv_instruction found = {0};
    if (given.count && !tv_value_equal(given.at[0], given.at[given.count - 1]))
        return found;
    TV_EACH_OP_READER (row) {
        for (const tv_named_op *known = row->names; known && known->name; known++)
            if (tv_equal(known->name, name))
                return tv_instruction_parse(
                    given.count
                        ? tv_format(cx, "%s.b%" PRId64, known->opcode, tv_type_bits(given.at[0]))
                        : known->opcode);
        if (row->parse_name && !given.count && !found.family)
            found = row->parse_name(cx, name);
    }
    return found;
}

tv_instruction tv_builtin_in(tv_entity copy)
{
    tv_instruction found = {0};
    TV_EACH_OP_READER (row)
        if (row->builtin_in && !found.family)
            found = row->builtin_in(copy, &(tv_span){0});
    return found;
}

bool tv_takes_vectors(const tv_decl *function)
{
    TV_EACH_OP_READER (row)
        if (row->takes_vectors && row->takes_vectors(function))
            return true;
    return false;
}

const char *tv_likely_arguments(tv_decl *specialization, const tv_parameter *parameter)
{
    const char *likely = NULL;
    TV_EACH_OP_READER (row)
        if (row->likely_arguments && !likely)
            likely = row->likely_arguments(specialization, parameter);
    return likely;
}

bool tv_is_wrapper_trait(const tv_decl *specialization)
{
    TV_EACH_OP_READER (row)
        if (row->is_wrapper && row->is_wrapper(specialization))
            return true;
    return false;
}

const char *tv_why_unprobed(const char *opcode)
{
    TV_EACH_OP_READER (row)
        for (const char *const *prefix = row->unprobed_opcodes; prefix && *prefix; prefix++)
            if (tv_starts_with(opcode, *prefix))
                return row->why_unprobed;
    return NULL;
}
