/* Pointers and tensors, as CuTe and its DSL print them, and as compilers spell their types. */
#include "algebra/notation/evaluator.h"
#include "algebra/notation/forward.h"
#include "base/arithmetic.h"

tv_space tv_arg_space(tv_ctx *cx, const tv_call *call, size_t i)
{
    static const char *const names[] = {"generic", "gmem", "smem", "rmem", "tmem", NULL};
    static const tv_space spaces[] = {TV_ANY_SPACE, TV_GLOBAL, TV_SHARED, TV_REGISTERS,
                                      TV_TENSOR_MEMORY};
    return spaces[tv_arg_word(cx, call, i, names, 0)];
}

/* gmem_ptr[16b](0x7f00), as pastes/tensors.c rewrites it. No check asks for more than the default
 * alignment. */
static const tv_value *printed_pointer(tv_ctx *cx, const tv_call *call)
{
    tv_int address = tv_as_int(cx, tv_arg(cx, call, 2));
    tv_tensor pointer = {.space = tv_arg_space(cx, call, 1), .align = TV_DEFAULT_ALIGN};
    if (pointer.space != TV_TENSOR_MEMORY)
        pointer.align = tv_int_gcd(cx, address, tv_int_of(TV_DEFAULT_ALIGN)).word;
    if (!tv_is_type(call->values[0], "void"))
        pointer.element = tv_arg_tensor_element(cx, call, 0);
    pointer.offset = tv_int_of(tv_arg_int64(cx, call, 3, 0, 63, 0) / tv_tensor_bits(&pointer));
    return tv_value_pointer(cx, &pointer);
}

const tv_value *tv_dsl_pointer(tv_ctx *cx, const tv_call *call, tv_space space, size_t details,
                               size_t end)
{
    call->values[0] = tv_unquote(cx, call->scope, call->values[0]);
    tv_tensor pointer = {.space = space, .element = tv_arg_tensor_element(cx, call, 0)};
    int64_t bytes = (pointer.element.bits + 7) / 8, align = bytes & -bytes;
    for (size_t i = details; i < end; i++) {
        if (tv_is_given(call, i) && call->values[i]->kind == TV_VALUE_SWIZZLE)
            pointer.swizzle = call->values[i]->swizzle;
        else if (tv_is_given(call, i))
            align = tv_arg_int64(cx, call, i, 1, 1 << 30, 1);
    }
    if (!tv_is_power_of_two(align))
        return tv_fail(cx, "'align' counts bytes, and must be a power of two");
    pointer.align = tv_min(align, TV_DEFAULT_ALIGN);
    return tv_value_pointer(cx, &pointer);
}

/* ptr<f16, smem, align<1024>, S<3,4,3>> */
static const tv_value *dsl_pointer(tv_ctx *cx, const tv_call *call)
{
    return tv_dsl_pointer(cx, call, tv_arg_space(cx, call, 1), 2, call->count);
}

/* The same, with a layout last. */
static const tv_value *memref(tv_ctx *cx, const tv_call *call)
{
    if (call->count < 3)
        return tv_fail(cx, "a memref needs an element type, a space and a layout");
    size_t last = call->count - 1;
    const tv_value *pointer = tv_dsl_pointer(cx, call, tv_arg_space(cx, call, 1), 2, last);
    return tv_composed(cx, pointer, NULL, tv_arg(cx, call, last));
}

/* --- C++ types --- */

/* An iterator, or the type T* or T, as a pointer. */
static tv_tensor arg_iterator(tv_ctx *cx, const tv_call *call, size_t i)
{
    const tv_value *value = tv_arg(cx, call, i);
    if (value && value->kind == TV_VALUE_POINTER)
        return *value->tensor;
    if (tv_is_type(value, "*"))
        call->values[i] = value->type.arguments.at[0];
    return (tv_tensor){.align = TV_DEFAULT_ALIGN, .element = tv_arg_tensor_element(cx, call, i)};
}

/* gmem_ptr<half_t*> and its kin. The row's data is the space, if it names one. */
static const tv_value *iterator_type(tv_ctx *cx, const tv_call *call)
{
    tv_tensor pointer = arg_iterator(cx, call, 0);
    if (call->function->data)
        pointer.space = *(const tv_space *)call->function->data;
    return tv_value_pointer(cx, &pointer);
}

static const tv_value *swizzled_iterator(tv_ctx *cx, const tv_call *call)
{
    const tv_value *swizzle = tv_arg(cx, call, 0);
    if (!swizzle || swizzle->kind != TV_VALUE_SWIZZLE)
        return tv_type_error(cx, swizzle, "a swizzle");
    tv_tensor pointer = arg_iterator(cx, call, 1);
    pointer.swizzle = swizzle->swizzle;
    return tv_value_pointer(cx, &pointer);
}

/* Calls the algebra's function that the row's data names, with `?` for each integer type. */
static const tv_value *with_unknowns(tv_ctx *cx, const tv_call *call)
{
    tv_argument_list arguments = {0};
    for (size_t i = 0; i < call->count; i++) {
        const tv_value *value = call->values[i];
        if (tv_is_integer_type(value))
            value = tv_value_int(cx, tv_int_unknown(cx, tv_int_of(1)));
        TV_PUSH(cx, &arguments, (tv_argument){value, NULL, call->spans[i]});
    }
    const tv_function *function = tv_find_function(&tv_algebra_scope, call->function->data);
    return tv_failed(cx) ? NULL : tv_invoke(cx, call->scope, function, arguments, call->at);
}

#define WITH_UNKNOWNS(names, function)                                               \
    {                                                                                \
        names, "items...", with_unknowns, .data = (function), .takes_unknowns = true \
    }

static const tv_function within_tensor_type[] = {
    WITH_UNKNOWNS("tuple Shape Stride Coord ArithmeticTuple", "make_tuple"),
    WITH_UNKNOWNS("Layout", "Layout"),
    WITH_UNKNOWNS("ComposedLayout", "ComposedLayout"),
    WITH_UNKNOWNS("ScaledBasis", "ScaledBasis"),
    WITH_UNKNOWNS("ArithmeticTupleIterator", "make_inttuple_iter"),
    TV_FORWARD("counting_iterator", "type?", "make_inttuple_iter(?)"),
    TV_FORWARD("MixedBits", "static_bits, dynamic_mask", "?"),
    {0},
};

/* Tensor<ENGINE, LAYOUT>. Where a layout alone has lost a value that its user should supply, a
 * tensor's `int` is a size or a stride that its kernel is given at run time: a `?`. So is one in
 * the AuxTmaParams of a TMA atom. The type of a thread's slice does not hold the thread, so it
 * stands for its tiled copy or MMA. */
static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)self;
    if (from->dialect != TV_EXPRESSIONS || !name->items.count)
        return NULL;
    if (tv_equal(name->text, "ThrCopy") || tv_equal(name->text, "ThrMMA"))
        return tv_evaluate(cx, from, name->items.at[0]);
    bool is_tma = tv_equal(name->text, "AuxTmaParams");
    if (!is_tma && !tv_equal(name->text, "Tensor"))
        return NULL;
    const tv_scope *within = TV_MAKE(cx, tv_scope, from, .functions = within_tensor_type);
    tv_values parts = within ? tv_evaluate_arguments(cx, within, name) : (tv_values){0};
    if (is_tma)
        return tv_value_type(cx, (tv_type){name->text, parts});
    if (parts.count != 2 || parts.at[0]->kind != TV_VALUE_POINTER)
        return tv_fail(cx, "expected Tensor<ENGINE, LAYOUT>, with a ViewEngine or an ArrayEngine");
    return tv_composed(cx, parts.at[0], NULL, parts.at[1]);
}

/* Demanglers print an enumerator as a cast of its value: (Major)0. The row's data has the
 * enumerators of -1, 0 and 1. */
static const tv_value *enumerator(tv_ctx *cx, const tv_call *call)
{
    int64_t value = tv_arg_int64(cx, call, 0, -1, 1, 0);
    const char *name = ((const char *const *)call->function->data)[value + 1];
    return name ? tv_value_type(cx, (tv_type){.name = name})
                : tv_fail(cx, "this enumeration has no such value");
}

#define IN(space)             \
    .data = &(const tv_space) \
    {                         \
        space                 \
    }
#define ENUM(name, ...)                                          \
    {                                                            \
        name, "value", enumerator, .data = (const char *const[]) \
        {                                                        \
            __VA_ARGS__                                          \
        }                                                        \
    }

static const tv_function functions[] = {
    {"printed_pointer", "bits, space, address, bit?", printed_pointer},
    {"ptr !cute.ptr", "type, space, details...", dsl_pointer},
    {"!cute.memref", "type, space, details...", memref, .takes_unknowns = true},
    {"ViewEngine ConstViewEngine subbyte_iterator", "iterator", iterator_type},
    {"ArrayEngine", "type, count", iterator_type, IN(TV_REGISTERS)},
    {"gmem_ptr", "iterator", iterator_type, IN(TV_GLOBAL)},
    {"smem_ptr", "iterator", iterator_type, IN(TV_SHARED)},
    {"rmem_ptr", "iterator", iterator_type, IN(TV_REGISTERS)},
    {"tmem_ptr", "type", iterator_type, IN(TV_TENSOR_MEMORY)},
    {"swizzle_ptr", "swizzle, iterator", swizzled_iterator},
    ENUM("GMMA::Major UMMA::Major", NULL, "Major::K", "Major::MN"),
    ENUM("GMMA::ScaleIn", "ScaleIn::Neg", NULL, "ScaleIn::One"),
    ENUM("UMMA::ScaleIn", NULL, "ScaleIn::One", "ScaleIn::Neg"),
    ENUM("UMMA::Saturate", NULL, "Saturate::False", "Saturate::True"),
    ENUM("GMMA::SparseSel", NULL, "SparseSel::Zero", "SparseSel::One"),
    {0},
};

const tv_scope tv_printed_scope = {&tv_foreign_scope, .lookup = look_up, .foreign = functions};
