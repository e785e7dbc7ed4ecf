/* Built-ins for the pointers under tensors. A pointer has no address, only a space, an element
 * type, a swizzle, and an offset from a base. */
#include "algebra/notation/evaluator.h"
#include "algebra/tensors/operations.h"

static const tv_tensor null_pointer = {.align = TV_DEFAULT_ALIGN, .hides_type = true};

/* A pointer, or C's null pointer 0. */
static tv_tensor as_pointer(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_POINTER)
        return *value->tensor;
    if (!tv_is_number(value) || !tv_int_is(tv_as_int(cx, value), 0))
        tv_type_error(cx, value, "a pointer");
    return null_pointer;
}

/* A pointer that had no type counts its offset in the elements of its first. */
static tv_tensor retyped(tv_ctx *cx, tv_tensor pointer, tv_tensor_element element)
{
    if (element.bits && (pointer.element.bits || !pointer.hides_type))
        pointer.offset =
            tv_scaled_offset(cx, pointer.offset, tv_tensor_bits(&pointer), element.bits);
    pointer.element = element.bits ? element : pointer.element;
    return pointer;
}

const tv_value *tv_cast_pointer(tv_ctx *cx, const tv_value *type, const tv_value *value)
{
    const tv_value *to = type->type.arguments.at[0];
    tv_tensor_element element = {0};
    if (to->kind == TV_VALUE_TYPE && to->type.bits <= TV_MAX_ELEMENT_BITS)
        element = (tv_tensor_element){tv_value_text(cx, to), to->type.bits};
    tv_tensor pointer = retyped(cx, as_pointer(cx, value), element);
    return tv_value_pointer(cx, &pointer);
}

/* The value of a node, or NULL with no error. */
static const tv_value *value_if_any(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    size_t warnings = cx->warning_count;
    const tv_value *value = tv_failed(cx) ? NULL : tv_evaluate(cx, scope, node);
    tv_keep_warnings(cx, warnings);
    return value;
}

const tv_value *tv_evaluate_address(tv_ctx *cx, const tv_scope *scope, const tv_node *node)
{
    if (tv_failed(cx))
        return NULL;
    const tv_value *value = value_if_any(cx, scope, node);
    if (value || !tv_recover(cx))
        return value && value->kind == TV_VALUE_POINTER ? value : NULL;
    while (node->kind == TV_NODE_BINARY && tv_equal(node->text, "+"))
        node = node->left;
    if (node->kind != TV_NODE_CALL)
        return NULL;
    const tv_node *callee = node->left;
    bool is_named_cast = callee->kind == TV_NODE_NAME && callee->items.count == 1 &&
                         tv_ends_with(callee->text, "_cast");
    const tv_value *type = value_if_any(cx, scope, is_named_cast ? callee->items.at[0] : callee);
    if (!tv_recover(cx) || !tv_is_type(type, "*"))
        return NULL;
    return tv_cast_pointer(cx, type, tv_value_pointer(cx, &null_pointer));
}

static const tv_value *null(tv_ctx *cx, const tv_call *call)
{
    (void)call;
    return tv_value_pointer(cx, &null_pointer);
}

/* make_smem_ptr<TYPE>(address, SWIZZLE) and its kin, and recast_ptr, which keeps the space. */
static const tv_value *make_pointer(tv_ctx *cx, const tv_call *call)
{
    tv_tensor pointer = null_pointer;
    tv_tensor_element element = {0};
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *value = tv_arg(cx, call, i);
        if (value && value->kind == TV_VALUE_POINTER)
            pointer = *value->tensor;
        else if (value && value->kind == TV_VALUE_SWIZZLE)
            pointer.swizzle = value->swizzle;
        else if (value)
            element = tv_arg_tensor_element(cx, call, i);
    }
    if (pointer.space == TV_COORDINATES)
        return tv_fail(cx, "the origin of a coordinate tensor is no address");
    pointer = retyped(cx, pointer, element);
    if (call->function->data)
        pointer.space = *(const tv_space *)call->function->data;
    return tv_value_pointer(cx, &pointer);
}

/* A pointer's get(), and raw_pointer_cast, both leave its swizzle behind. */
const tv_value *tv_raw_pointer(tv_ctx *cx, const tv_value *value)
{
    tv_tensor pointer = as_pointer(cx, value);
    pointer.swizzle = (tv_swizzle){0};
    return tv_value_pointer(cx, &pointer);
}

static const tv_value *raw_pointer_cast(tv_ctx *cx, const tv_call *call)
{
    return tv_raw_pointer(cx, tv_arg(cx, call, 0));
}

static const tv_value *reinterpret(tv_ctx *cx, const tv_call *call)
{
    const tv_value *type = tv_arg(cx, call, 0), *value = tv_arg(cx, call, 1);
    return tv_is_type(type, "*") ? tv_cast_pointer(cx, type, value)
                                 : tv_type_error(cx, type, "a pointer type");
}

/* make_inttuple_iter(x), which is x; and ArithTuple(x), whose row has the flag, which is (x). */
static const tv_value *origin(tv_ctx *cx, const tv_call *call)
{
    const tv_tuple *parts =
        tv_as_tuple(cx, tv_value_list(cx, (tv_values){call->values, call->count}));
    if (parts && parts->count == 1 && !tv_row_flag(call))
        parts = parts->items[0];
    return tv_value_pointer(
        cx, &(tv_tensor){.space = TV_COORDINATES, .offset = tv_tuple_number(cx, parts)});
}

static const tv_value *data(tv_ctx *cx, const tv_call *call)
{
    const tv_tensor *t = tv_arg_tensor(cx, call, 0);
    if (!t)
        return NULL;
    return tv_value_pointer(cx, &(tv_tensor){.space = t->space,
                                             .align = t->align,
                                             .element = t->element,
                                             .offset = t->offset,
                                             .swizzle = t->swizzle,
                                             .hides_type = t->hides_type});
}

#define IN(space) .data = (&(const tv_space){space}), .takes_address = true

static const tv_function functions[] = {
    {"data", "tensor", data,
     "A tensor's pointer, to advance with + or to put under another layout.",
     "make_tensor(smem((8,4):(1,8))(_,1).data() + 2, 2:4)(1)", "14", .takes_unknowns = true},
    {"ArithTuple", "items...", origin, "The origin of a coordinate tensor, in place of a pointer.",
     "(ArithTuple(8,0) o (4,8):(1@0,1@1))(1,2)", "(9,2)", TV_ROW_FLAG, .takes_unknowns = true},
    {"make_inttuple_iter counting_iter", "items...", origin, .takes_unknowns = true},
    {"make_gmem_ptr", "type?, address?", make_pointer, IN(TV_GLOBAL)},
    {"make_smem_ptr", "type?, swizzle?, address?", make_pointer, IN(TV_SHARED)},
    {"make_rmem_ptr", "type?, address?", make_pointer, IN(TV_REGISTERS)},
    {"make_tmem_ptr", "type?, address?", make_pointer, IN(TV_TENSOR_MEMORY)},
    {"recast_ptr", "type, address?", make_pointer, .takes_address = true},
    {"raw_pointer_cast", "pointer", raw_pointer_cast},
    {"reinterpret_cast", "type, pointer", reinterpret},
    {"nullptr", "", null},
    {0},
};

const tv_scope tv_pointer_scope = {&tv_tensor_operation_scope, .functions = functions,
                                   .topic = "Tensors"};
