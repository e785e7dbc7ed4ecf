/* A plain assignment. Loads and stores in inline PTX need nothing of their own. */
#include "reader/ops/op_readers.h"

#include <inttypes.h>

static tv_instruction recognise_assignment(tv_body *body, tv_run statement)
{
    const tv_op *op = body->op;
    if (!tv_run_is(statement, 1, "=") || statement.count != 3)
        return (tv_instruction){0};
    tv_body_value to = tv_body_value_of(body, tv_run_part(statement, 0, 1));
    tv_body_value from = tv_body_value_of(body, tv_run_from(statement, 2));
    if (op->src.count != 1 || op->dst.count != 1 || to.kind != TV_BODY_PARAMETER ||
        from.kind != TV_BODY_PARAMETER || to.number != 1 || from.number != 0 ||
        !tv_variable_named(body, &statement.at[0])->type ||
        !tv_variable_named(body, &statement.at[2])->type)
        return tv_no_model(
            body, "copy() assigns something other than its one source to its one destination");
    if (!tv_value_equal(body->variables.at[0].type, body->variables.at[1].type))
        return tv_no_model(body, "copy() converts %s to %s", op->src.type, op->dst.type);
    tv_instruction copy = tv_instruction_parse(tv_format(body->cx, "copy.b%" PRId64, op->src.bits));
    return copy.family
               ? copy
               : tv_no_model(body, "there is no model of a copy of %" PRId64 " bits", op->src.bits);
}

static const tv_named_op names[] = {{"UniversalCopy", "copy"}, {0}};

const tv_op_reader tv_access_reader = {.names = names, .recognise = recognise_assignment};
