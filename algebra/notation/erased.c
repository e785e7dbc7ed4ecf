/* The parts of a C++ type that a value erases: qualifiers, and whether an integer is static. A
 * value is marked where it is made, and whatever would depend on the erased part fails: decltype,
 * is_same, and the choice of a specialization. */
#include "algebra/notation/evaluator.h"

static const tv_value *with_erased(tv_ctx *cx, const tv_value *value, unsigned erased)
{
    if (!value || value->erased == erased)
        return value;
    tv_value marked = *value;
    marked.erased = erased;
    return tv_duplicate(cx, &marked, sizeof marked);
}

const tv_value *tv_mark_run_time(tv_ctx *cx, const tv_value *value)
{
    return tv_is_number(value) ? with_erased(cx, value, TV_ERASED_RUN_TIME) : value;
}

const tv_value *tv_inherit_run_time(tv_ctx *cx, const tv_value *result, const tv_value *operand)
{
    bool run_time = result && operand && (operand->erased & TV_ERASED_RUN_TIME);
    return run_time ? with_erased(cx, result, result->erased | TV_ERASED_RUN_TIME) : result;
}

const tv_value *tv_mark_as_written(tv_ctx *cx, const tv_node *node, const tv_value *value)
{
    if (node->kind == TV_NODE_INTEGER || node->kind == TV_NODE_CHOICE ||
        (node->kind == TV_NODE_NAME && node->left && tv_equal(node->text, "value")))
        value = tv_mark_run_time(cx, value);
    return value && node->erased ? with_erased(cx, value, value->erased | node->erased) : value;
}

/* A named constant's type is const. */
static const tv_value *declared_type(tv_ctx *cx, const tv_value *value, const tv_node *operand)
{
    if (value->erased & TV_ERASED_RUN_TIME)
        return tv_fail_with(cx, TV_E_NEEDS_COMPILER, TV_NOWHERE,
                            "decltype loses the value of a run-time integer, which needs --cxx; "
                            "a static one is written Int<N>{}");
    return with_erased(cx, value,
                       value->erased | (operand->kind == TV_NODE_NAME ? TV_ERASED_CONST : 0));
}

bool tv_is_integer_type(const tv_value *value)
{
    return value && value->kind == TV_VALUE_TYPE &&
           tv_is_among(value->type.name, strlen(value->type.name),
                       "int uint32_t int64_t uint64_t int16_t uint16_t");
}

/* The tuple with `?` for each run-time integer; NULL if it is not clear which those are. No size is
 * a static 0, so in a shape that is the placeholder of repeat_like(stride, int32_t(0)). */
static const tv_tuple *as_type(tv_ctx *cx, const tv_tuple *t, bool is_shape)
{
    if (t->kind == TV_TUPLE_INT) {
        bool is_runtime = t->spelling == TV_PLAIN || t->spelling == TV_UNSIGNED ||
                          !tv_int_is_static(t->value) || (is_shape && tv_int_is(t->value, 0));
        return t->spelling == TV_STATIC ? t
               : is_runtime             ? tv_tuple_of(cx, tv_int_unknown(cx, tv_int_of(1)))
                                        : NULL;
    }
    const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, tv_tuple_rank(t));
    for (size_t i = 0; items && t->kind == TV_TUPLE_LIST && i < t->count; i++)
        if (!(items[i] = as_type(cx, t->items[i], is_shape)))
            return NULL;
    return t->kind == TV_TUPLE_LIST ? tv_tuple_list(cx, items, t->count) : NULL;
}

/* Shape<int, _64> is (?,64). And a header makes a tensor over a pointer only for its type, so there
 * the values of the run-time sizes and strides are placeholders. */
tv_argument_list tv_with_unknowns(tv_ctx *cx, const tv_function *function,
                                  tv_argument_list arguments)
{
    bool makes_tuple = tv_is_among("Shape", strlen("Shape"), function->name);
    bool makes_tensor = tv_equal(function->name, "make_tensor") && !tv_failed(cx) &&
                        arguments.count && arguments.at[0].value->kind == TV_VALUE_POINTER;
    for (size_t i = 0; (makes_tuple || makes_tensor) && i < arguments.count && !tv_failed(cx);
         i++) {
        const tv_value **value = &arguments.at[i].value;
        bool has_placeholders = makes_tensor && (*value)->kind == TV_VALUE_TUPLE &&
                                (*value)->erased & TV_ERASED_RUN_TIME;
        const tv_tuple *type = has_placeholders ? as_type(cx, (*value)->tuple, i == 1) : NULL;
        if (type)
            *value = tv_value_tuple(cx, type);
        else if (makes_tuple && tv_is_integer_type(*value))
            *value = with_erased(cx, tv_value_int(cx, tv_int_unknown(cx, tv_int_of(1))),
                                 TV_ERASED_OTHER);
    }
    return arguments;
}

/* Whether an argument is a thread, or a coordinate that only moves the pointer of a tensor with no
 * swizzle in its layout. The result's type is then the same whether the argument is static or not.
 */
static bool only_moves_pointer(const char *function, tv_argument_list arguments, size_t i)
{
    static const struct {
        const char *functions;
        size_t argument, tensor;
        bool is_thread;
    } rows[] = {
        {"get_slice get_thread_slice", 1, 0, true},
        {"local_partition", 2, 0, true},
        {"local_tile inner_partition outer_partition", 2, 0},
        {"domain_offset", 0, 1},
    };
    for (size_t k = 0; k < TV_COUNT(rows); k++) {
        if (i != rows[k].argument || rows[k].tensor >= arguments.count ||
            !tv_is_among(function, strlen(function), rows[k].functions))
            continue;
        const tv_tensor *t = tv_tensor_if(arguments.at[rows[k].tensor].value);
        return rows[k].is_thread || (t && !t->layout->outer);
    }
    return false;
}

/* Whether it is size<I>(T{}) or get<I>(T{}) of a run-time integer, which T{} has set to 0. */
static bool is_value_initialized(const char *function, tv_nodes operands, const tv_value *result)
{
    return operands.count == 1 && operands.at[0]->kind == TV_NODE_BRACES &&
           !operands.at[0]->items.count && tv_is_among(function, strlen(function), "size get") &&
           result->kind == TV_VALUE_TUPLE && result->tuple->kind == TV_TUPLE_INT &&
           tv_int_form_of(result->tuple->value) == TV_FORM_UNKNOWN;
}

const tv_value *tv_mark_as_returned(tv_ctx *cx, const tv_value *result, const tv_node *name,
                                    tv_nodes operands, tv_argument_list arguments, size_t templated)
{
    const char *text = name->text;
    if (!result)
        return NULL;
    if (tv_equal(text, "decltype") && operands.count)
        return declared_type(cx, result, operands.at[0]);
    if (is_value_initialized(text, operands, result))
        return tv_mark_run_time(cx, tv_value_int(cx, tv_int_runtime(0)));
    if (tv_starts_with(text, "sizeof") || tv_ends_with(text, "_v") || tv_equal(text, "static_cast"))
        return tv_mark_run_time(cx, result);
    const tv_tensor *t = tv_tensor_if(result);
    unsigned erased = t && tv_layout_holds(t->layout, TV_RUNTIME_INT) ? TV_ERASED_RUN_TIME : 0;
    for (size_t i = 0; i < arguments.count; i++)
        if (arguments.at[i].value->kind != TV_VALUE_POINTER &&
            !only_moves_pointer(text, arguments, i))
            erased |= arguments.at[i].value->erased &
                      (i < templated ? TV_ERASED_CONST | TV_ERASED_OTHER : TV_ERASED_RUN_TIME);
    if (erased && (tv_starts_with(text, "remove_c") || tv_equal(text, "decay_t")))
        erased &= ~(unsigned)TV_ERASED_CONST;
    return with_erased(cx, result, erased);
}

bool tv_has_erased_qualifiers(tv_ctx *cx, tv_values types)
{
    bool erased = false;
    for (size_t i = 0; i < types.count && !erased && tv_spend(cx, 1); i++) {
        const tv_value *type = types.at[i];
        erased = type && (type->erased & (TV_ERASED_CONST | TV_ERASED_OTHER));
        if (type && !erased && (type->kind == TV_VALUE_TYPE || type->kind == TV_VALUE_LIST) &&
            tv_enter(cx)) {
            erased = tv_has_erased_qualifiers(cx, type->kind == TV_VALUE_TYPE ? type->type.arguments
                                                                              : type->list);
            tv_leave(cx);
        }
    }
    return erased;
}
