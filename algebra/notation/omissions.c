/* What a value leaves out of its C++ type. A value is marked where it is made, and whatever would
 * depend on the missing part fails: decltype, is_same, and the choice of a specialization. */
#include "algebra/notation/evaluator.h"

static const tv_value *omitting(tv_ctx *cx, const tv_value *value, unsigned omits)
{
    if (!value || value->omits == omits)
        return value;
    tv_value marked = *value;
    marked.omits = omits;
    return tv_duplicate(cx, &marked, sizeof marked);
}

const tv_value *tv_at_run_time(tv_ctx *cx, const tv_value *value)
{
    return tv_is_number(value) ? omitting(cx, value, TV_OMITS_RUN_TIME) : value;
}

const tv_value *tv_computed_from(tv_ctx *cx, const tv_value *result, const tv_value *operand)
{
    bool run_time = result && operand && (operand->omits & TV_OMITS_RUN_TIME);
    return run_time ? omitting(cx, result, result->omits | TV_OMITS_RUN_TIME) : result;
}

const tv_value *tv_as_written(tv_ctx *cx, const tv_node *node, const tv_value *value)
{
    if (node->kind == TV_NODE_INTEGER || node->kind == TV_NODE_CHOICE ||
        (node->kind == TV_NODE_NAME && node->left && tv_equal(node->text, "value")))
        value = tv_at_run_time(cx, value);
    return value && node->omits ? omitting(cx, value, value->omits | node->omits) : value;
}

/* A named constant's type is const. */
static const tv_value *declared_type(tv_ctx *cx, const tv_value *value, const tv_node *operand)
{
    if (value->omits & TV_OMITS_RUN_TIME)
        return tv_fail_with(cx, TV_E_NEEDS_COMPILER, TV_NOWHERE,
                            "decltype loses the value of a run-time integer, which needs --cxx; "
                            "a static one is written Int<N>{}");
    return omitting(cx, value, value->omits | (operand->kind == TV_NODE_NAME ? TV_OMITS_CONST : 0));
}

const tv_value *tv_as_returned(tv_ctx *cx, const tv_value *result, const tv_node *name,
                               tv_nodes operands, tv_argument_list arguments, size_t templated)
{
    const char *text = name->text;
    if (!result)
        return NULL;
    if (tv_equal(text, "decltype") && operands.count)
        return declared_type(cx, result, operands.at[0]);
    if (tv_starts_with(text, "sizeof") || tv_ends_with(text, "_v") || tv_equal(text, "static_cast"))
        return tv_at_run_time(cx, result);
    unsigned omits = 0;
    for (size_t i = 0; i < arguments.count; i++)
        omits |= arguments.at[i].value->omits &
                 (i < templated ? TV_OMITS_CONST | TV_OMITS_OTHER : TV_OMITS_RUN_TIME);
    if (omits && (tv_starts_with(text, "remove_c") || tv_equal(text, "decay_t")))
        omits &= ~(unsigned)TV_OMITS_CONST;
    return omitting(cx, result, omits);
}

bool tv_is_blurred(tv_ctx *cx, tv_values types)
{
    bool blurred = false;
    for (size_t i = 0; i < types.count && !blurred && tv_spend(cx, 1); i++) {
        const tv_value *type = types.at[i];
        blurred = type && (type->omits & (TV_OMITS_CONST | TV_OMITS_OTHER));
        if (type && !blurred && (type->kind == TV_VALUE_TYPE || type->kind == TV_VALUE_LIST) &&
            tv_enter(cx)) {
            blurred =
                tv_is_blurred(cx, type->kind == TV_VALUE_TYPE ? type->type.arguments : type->list);
            tv_leave(cx);
        }
    }
    return blurred;
}
