/* The types that a body may declare, and their declarators. */
#include "base/arithmetic.h"
#include "reader/ops/lower/lower.h"

#define MAX_OBJECT 65536 /* bytes */

#define SPECIFIERS                                                                              \
    "const constexpr volatile static inline extern register typename struct friend __shared__ " \
    "__device__ __host__ __forceinline__ __inline__ __noinline__ __restrict__ __restrict"

const tv_c_type tv_c_void = {TV_C_VOID, 0, "void"}, tv_c_bool = {TV_C_BOOL, 1, "bool"},
                tv_c_int = {TV_C_SIGNED, 4, "int"}, tv_c_unsigned = {TV_C_UNSIGNED, 4, "uint32_t"},
                tv_c_int64 = {TV_C_SIGNED, 8, "int64_t"},
                tv_c_uint64 = {TV_C_UNSIGNED, 8, "uint64_t"},
                tv_c_float = {TV_C_OPAQUE, 4, "float"};

static const tv_c_type int8 = {TV_C_SIGNED, 1, "int8_t"}, uint8 = {TV_C_UNSIGNED, 1, "uint8_t"},
                       int16 = {TV_C_SIGNED, 2, "int16_t"}, uint16 = {TV_C_UNSIGNED, 2, "uint16_t"},
                       double_type = {TV_C_OPAQUE, 8, "double"}, automatic = {TV_C_AUTO, 0, "auto"},
                       unknown = {TV_C_OPAQUE, 0, "a type that is not known"};

/* `vector` is the name of CUDA's vectors of the type, without their length. */
static const struct {
    const char *names, *vector;
    const tv_c_type *type;
} builtins[] = {
    {"uint32_t", "uint", &tv_c_unsigned},
    {"float", "float", &tv_c_float},
    {"int int32_t", "int", &tv_c_int},
    {"uint64_t size_t uintptr_t", "ulong ulonglong", &tv_c_uint64},
    {"int64_t intptr_t ptrdiff_t", "long longlong", &tv_c_int64},
    {"uint16_t", "ushort", &uint16},
    {"int16_t", "short", &int16},
    {"uint8_t", "uchar", &uint8},
    {"int8_t char", "char", &int8},
    {"double", "double", &double_type},
    {"bool", "", &tv_c_bool},
    {"void", "", &tv_c_void},
    {"auto", "", &automatic},
};

/* --- Types --- */

static const tv_c_type *made(tv_body *body, tv_c_type type)
{
    const tv_c_type *copy = tv_duplicate(body->scratch, &type, sizeof type);
    return copy ? copy : &unknown;
}

bool tv_c_is_scalar(const tv_c_type *type)
{
    return type->kind != TV_C_ARRAY && type->kind != TV_C_VECTOR && type->bytes <= 8 &&
           tv_is_power_of_two(type->bytes);
}

bool tv_c_same_type(const tv_c_type *a, const tv_c_type *b)
{
    if (a->kind != b->kind || a->bytes != b->bytes)
        return false;
    if (a->element)
        return tv_c_same_type(a->element, b->element);
    if (a->kind != TV_C_OPAQUE)
        return true;
    return a->value && b->value ? tv_value_equal(a->value, b->value)
                                : a->bytes && tv_equal(a->name, b->name);
}

const tv_c_type *tv_c_pointer_to(tv_body *body, const tv_c_type *type)
{
    return made(body, (tv_c_type){TV_C_POINTER, 8, "a pointer", type});
}

static const tv_c_type *builtin_named(tv_body *body, const char *name, size_t length)
{
    int64_t count = length ? name[length - 1] - '0' : 0;
    for (size_t i = 0; i < TV_COUNT(builtins); i++) {
        const tv_c_type *type = builtins[i].type;
        if (tv_is_among(name, length, builtins[i].names))
            return type;
        if (count >= 1 && count <= 4 && tv_is_among(name, length - 1, builtins[i].vector))
            return made(body, (tv_c_type){TV_C_VECTOR, count * type->bytes,
                                          tv_substring(body->scratch, name, length), type});
    }
    return NULL;
}

const tv_c_type *tv_c_type_of(tv_body *body, const tv_value *value)
{
    if (!value || value->kind != TV_VALUE_TYPE)
        return value ? made(body, (tv_c_type){.name = unknown.name, .value = value}) : &unknown;
    const tv_instance *class = tv_instance_in(value);
    const char *name = value->type.name;
    if (class && class->primary && class->primary->kind == TV_DECL_ENUM)
        return &tv_c_int;
    const tv_c_type *builtin = class ? NULL : builtin_named(body, name, strlen(name));
    if (builtin)
        return builtin;
    int64_t bits = value->type.bits;
    tv_c_type type = {TV_C_OPAQUE, bits % 8 || bits / 8 > MAX_OBJECT ? 0 : bits / 8, name,
                      .value = value};
    bool is_array = tv_equal(name, "[]");
    if (!class && value->type.arguments.count &&
        (is_array || tv_is_among(name, strlen(name), "Array AlignedArray array_aligned"))) {
        const tv_c_type *element = tv_c_type_of(body, value->type.arguments.at[0]);
        type.element = element->bytes ? element : NULL;
        type.kind = !type.element ? TV_C_OPAQUE : is_array ? TV_C_ARRAY : TV_C_VECTOR;
    }
    return made(body, type);
}

const tv_c_type *tv_c_type_named(tv_body *body, tv_run name)
{
    const tv_variable *v = name.count == 1 ? tv_variable_named(body, name.at) : NULL;
    if (v)
        return v->kind == TV_NAMES_TYPE ? v->expression.type : NULL;
    const tv_c_type *builtin =
        name.count == 1 ? builtin_named(body, name.at->text, name.at->length) : NULL;
    const tv_value *value = builtin ? NULL : tv_static_value(body, name);
    return value && value->kind == TV_VALUE_TYPE ? tv_c_type_of(body, value) : builtin;
}

/* --- Telling a type from an expression --- */

static bool starts_with_keyword(tv_run tokens)
{
    return tv_run_among(tokens, 0, SPECIFIERS " unsigned signed long short decltype alignas");
}

static bool names_a_value(tv_body *body, tv_run tokens)
{
    const tv_variable *v = tv_run_is_name(tokens, 0) ? tv_variable_named(body, tokens.at) : NULL;
    return v && v->kind != TV_NAMES_TYPE;
}

bool tv_starts_declaration(tv_body *body, tv_run tokens)
{
    if (starts_with_keyword(tokens) || tv_run_among(tokens, 0, "__align__ __attribute__"))
        return true;
    size_t end = names_a_value(body, tokens) ? 0 : tv_name_length(tokens);
    return end && (tv_run_is_name(tokens, end) || tv_run_among(tokens, end, "* & &&") ||
                   (tv_run_is(tokens, end, "(") && tv_run_among(tokens, end + 1, "* &") &&
                    tv_run_is(tokens, tv_run_skip(tokens, end), "[")));
}

bool tv_starts_cast(tv_body *body, tv_run inside)
{
    if (starts_with_keyword(inside))
        return !tv_run_is(inside, 1, "(");
    size_t end = names_a_value(body, inside) ? 0 : tv_name_length(inside);
    if (!end || end == inside.count)
        return end && tv_c_type_named(body, inside);
    return tv_run_among(inside, inside.count - 1, "* & && const") ||
           (tv_run_is(inside, end, "(") && tv_run_among(inside, end + 1, "* &") &&
            tv_run_is(inside, end + 2, ")"));
}

/* --- Declarations --- */

static void take_qualifiers(tv_run *tokens, tv_c_declarator *d)
{
    for (size_t length = 1; length && tokens->count && tv_punctuator(tokens->at) != '&';
         *tokens = tv_run_from(*tokens, length)) {
        bool attribute = tv_run_among(*tokens, 0, "alignas __align__ __attribute__");
        length = attribute ? tv_run_skip(*tokens, 1)
                 : tv_run_is(*tokens, 0, "[") && tv_run_is(*tokens, 1, "[")
                     ? tv_run_skip(*tokens, 0)
                     : 0;
        if (length || !tv_run_among(*tokens, 0, SPECIFIERS))
            continue;
        length = 1;
        d->is_const |= tv_run_among(*tokens, 0, "const constexpr");
        d->is_shared |= tv_run_is(*tokens, 0, "__shared__");
        d->is_static |= tv_run_among(*tokens, 0, "static extern");
    }
}

/* decltype of a variable's name. A reference counts as one, so it is not known. */
static const tv_c_type *take_decltype(tv_body *body, tv_run *tokens)
{
    tv_run whole = tv_run_part(*tokens, 0, tv_run_skip(*tokens, 1));
    *tokens = tv_run_from(*tokens, whole.count);
    return tv_c_type_of(body, tv_static_value(body, whole));
}

static const tv_c_type *take_type_name(tv_body *body, tv_run *tokens)
{
    size_t length = 0;
    const char *integer = tv_integer_type_name(tokens->at, tokens->count, &length);
    if (!integer && tv_run_is(*tokens, 0, "decltype"))
        return take_decltype(body, tokens);
    tv_run name = tv_run_part(*tokens, 0, integer ? length : tv_name_length(*tokens));
    *tokens = tv_run_from(*tokens, name.count);
    const tv_c_type *type = integer      ? builtin_named(body, integer, strlen(integer))
                            : name.count ? tv_c_type_named(body, name)
                                         : NULL;
    return type ? type : made(body, (tv_c_type){.name = tv_run_text(body->scratch, name)});
}

tv_c_declarator tv_take_specifiers(tv_body *body, tv_run *tokens)
{
    tv_c_declarator d = {&unknown};
    take_qualifiers(tokens, &d);
    d.type = take_type_name(body, tokens);
    take_qualifiers(tokens, &d);
    return d;
}

/* `[2][4]`, after a name. An extent that is left out or is still to be deduced gives no bytes. */
static const tv_c_type *take_extents(tv_body *body, const tv_c_type *element, tv_run *tokens)
{
    if (!tv_run_is(*tokens, 0, "[") || !tv_body_enter(body))
        return element;
    tv_run extent = tv_run_inside(*tokens, 0);
    *tokens = tv_run_from(*tokens, tv_run_skip(*tokens, 0));
    tv_c_type array = {TV_C_ARRAY, 0, "an array", take_extents(body, element, tokens)};
    const tv_variable *v = extent.count == 1 ? tv_variable_named(body, extent.at) : NULL;
    if (v && v->kind == TV_NAMES_UNKNOWN)
        array.deduces = (size_t)(v - body->variables.at) + 1;
    else if (extent.count && array.element->bytes)
        array.bytes =
            array.element->bytes * tv_constant_count(body, tv_whole_expression(body, extent),
                                                     MAX_OBJECT / array.element->bytes);
    body->depth--;
    return made(body, array);
}

static void take_operators_and_name(tv_body *body, tv_c_declarator *d, tv_run *tokens)
{
    for (size_t stars = 0; stars < 8 && tv_run_take(tokens, "*"); stars++) {
        d->type = tv_c_pointer_to(body, d->type);
        d->is_const = false;
        take_qualifiers(tokens, d);
    }
    d->is_reference = tv_run_take(tokens, "&") || tv_run_take(tokens, "&&");
    take_qualifiers(tokens, d);
    d->is_pack = tv_run_take(tokens, "...");
    if (tv_run_is_name(*tokens, 0)) {
        d->name = *tokens->at;
        *tokens = tv_run_from(*tokens, 1);
    }
}

tv_c_declarator tv_take_declarator(tv_body *body, tv_c_declarator d, tv_run *tokens)
{
    if (tv_run_is(*tokens, 0, "(") && tv_run_among(*tokens, 1, "* &")) { /* T (&name)[2] */
        tv_run inside = tv_run_inside(*tokens, 0);
        *tokens = tv_run_from(*tokens, tv_run_skip(*tokens, 0));
        d.type = take_extents(body, d.type, tokens);
        take_operators_and_name(body, &d, &inside);
        if (inside.count)
            tv_unexpected(body, inside);
        return d;
    }
    take_operators_and_name(body, &d, tokens);
    d.type = take_extents(body, d.type, tokens);
    return d;
}

/* --- Deduction --- */

static const tv_c_type *deduced(tv_body *body, const tv_c_type *pattern, const tv_c_type *from)
{
    tv_variable *v = pattern->deduces ? &body->variables.at[pattern->deduces - 1] : NULL;
    if (pattern->kind == TV_C_AUTO) {
        if (v)
            v->expression.type = from;
        return from;
    }
    if (!pattern->element || !from->element || pattern->kind != from->kind)
        return pattern;
    tv_c_type type = *pattern;
    type.element = deduced(body, pattern->element, from->element);
    if (pattern->kind == TV_C_ARRAY && !pattern->bytes && from->element->bytes) {
        type.bytes = from->bytes;
        if (v)
            *v = (tv_variable){
                v->name, .expression = tv_integer(&tv_c_int, from->bytes / from->element->bytes)};
    }
    return made(body, type);
}

const tv_c_type *tv_deduce_type(tv_body *body, tv_c_declarator d, const tv_c_type *from)
{
    if (d.is_reference)
        return deduced(body, d.type, from);
    return deduced(body,
                   d.type->kind == TV_C_ARRAY ? tv_c_pointer_to(body, d.type->element) : d.type,
                   from->kind == TV_C_ARRAY ? tv_c_pointer_to(body, from->element) : from);
}
