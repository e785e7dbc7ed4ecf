/* C's conversions and operators on integers and pointers. Constants are folded, and an address
 * stays one when a constant is added to it. The bytes of a value beyond its type may be anything,
 * so each step reads only as many as the type has. */
#include "reader/ops/lower/lower.h"

tv_c_expression tv_integer(const tv_c_type *type, int64_t number)
{
    uint64_t sign = type->bytes && type->bytes < 8 ? UINT64_C(1) << (8 * type->bytes - 1) : 0;
    uint64_t bits = (uint64_t)number & (2 * sign - 1);
    bits = type->kind == TV_C_SIGNED ? (bits ^ sign) - sign : bits;
    return (tv_c_expression){type, tv_body_constant((int64_t)bits)};
}

static bool is_constant(tv_c_expression e)
{
    return e.value.kind == TV_BODY_CONSTANT;
}

static bool is_address(tv_body_value value)
{
    return value.kind == TV_BODY_ADDRESS || value.kind == TV_BODY_SHARED_ADDRESS;
}

/* "s32" */
static const char *ptx_type(tv_body *body, const tv_c_type *type)
{
    return tv_format(body->scratch, "%c%d", type->kind == TV_C_SIGNED ? 's' : 'u',
                     (int)(8 * type->bytes));
}

/* --- Conversions --- */

static tv_body_value resized(tv_body *body, tv_c_expression e, const tv_c_type *to)
{
    tv_body_value_kind kind = e.value.kind;
    bool fits_a_word = kind == TV_BODY_SHARED_ADDRESS || kind == TV_BODY_GUARDED;
    if (to->bytes == e.type->bytes || (fits_a_word && to->bytes >= 4))
        return e.value;
    if (to->bytes < e.type->bytes)
        return tv_bytes_of(body, e.value, 0, (int)to->bytes);
    if (e.type->kind != TV_C_SIGNED && (kind == TV_BODY_PARAMETER || kind == TV_BODY_PART))
        return e.value;
    int bits = tv_register_width(to->bytes);
    const char *text =
        tv_format(body->scratch, "cvt.%c%d.%s %%0, %%1;", e.type->kind == TV_C_SIGNED ? 's' : 'u',
                  bits, ptx_type(body, e.type));
    return TV_STEP(body, TV_STEP_COMPUTE, text, (int)to->bytes, 32, e.value);
}

tv_c_expression tv_convert(tv_body *body, tv_c_expression e, const tv_c_type *type)
{
    if (type->kind == TV_C_VOID)
        return (tv_c_expression){type};
    e = tv_rvalue(body, e);
    if (!tv_follows(body) || tv_c_same_type(e.type, type))
        return e;
    bool is_zero = !e.is_lvalue && tv_body_is(e.value, 0);
    if (is_zero && tv_c_is_scalar(type) && !type->value) /* a float's zero is all zeros too */
        return tv_integer(type, 0);
    if (!(tv_c_is_integer(e.type) || e.type->kind == TV_C_POINTER) ||
        !(tv_c_is_integer(type) || type->kind == TV_C_POINTER))
        return tv_not_followed(body, "converts %s to %s", e.type->name, type->name);
    if (type->kind == TV_C_BOOL)
        return tv_operate(body, "!=", tv_convert(body, e, e.type->element ? &tv_c_uint64 : e.type),
                          tv_integer(&tv_c_int, 0));
    return is_constant(e) ? tv_integer(type, e.value.number)
                          : (tv_c_expression){type, resized(body, e, type)};
}

const tv_c_type *tv_common_type(const tv_c_type *a, const tv_c_type *b)
{
    a = a->bytes < 4 ? &tv_c_int : a;
    b = b->bytes < 4 ? &tv_c_int : b;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? a : b;
    return a->kind == TV_C_UNSIGNED ? a : b;
}

/* --- Operators --- */

typedef enum { ADD, SUB, MUL, DIV, REM, AND, OR, XOR, SHL, SHR, EQ, NE, LT, LE, GT, GE } operation;

static const struct {
    const char *op, *ptx;
    bool on_bits; /* PTX gives it no signedness */
} operations[] = {
    [ADD] = {"+", "add"},     [SUB] = {"-", "sub"},       [MUL] = {"*", "mul.lo"},
    [DIV] = {"/", "div"},     [REM] = {"%", "rem"},       [AND] = {"&", "and", true},
    [OR] = {"|", "or", true}, [XOR] = {"^", "xor", true}, [SHL] = {"<<", "shl", true},
    [SHR] = {">>", "shr"},    [EQ] = {"==", "eq"},        [NE] = {"!=", "ne"},
    [LT] = {"<", "lt"},       [LE] = {"<=", "le"},        [GT] = {">", "gt"},
    [GE] = {">=", "ge"},
};

/* Both are extended to 64 bits as their type is. A divisor is not 0, and a shift is in range. */
static uint64_t folded(operation op, bool is_signed, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    bool less = is_signed ? a < b : x < y, negates = is_signed && b == -1;
    switch (op) {
    case ADD:
        return x + y;
    case SUB:
        return x - y;
    case MUL:
        return x * y;
    case DIV:
        return negates ? -x : is_signed ? (uint64_t)(a / b) : x / y;
    case REM:
        return negates ? 0 : is_signed ? (uint64_t)(a % b) : x % y;
    case AND:
        return x & y;
    case OR:
        return x | y;
    case XOR:
        return x ^ y;
    case SHL:
        return x << y;
    case SHR:
        return is_signed && a < 0 ? ~(~x >> y) : x >> y;
    case EQ:
    case NE:
        return (x == y) == (op == EQ);
    case LT:
    case GE:
        return less == (op == LT);
    default:
        return (less || x == y) == (op == LE);
    }
}

static tv_c_expression computed(tv_body *body, operation op, tv_c_expression a, tv_c_expression b)
{
    const tv_c_type *type = a.type;
    int bits = tv_register_width(type->bytes);
    const char *suffix =
        operations[op].on_bits ? tv_format(body->scratch, "b%d", bits) : ptx_type(body, type);
    const char *text =
        op >= EQ ? tv_format(body->scratch,
                             ".reg .pred p; setp.%s.%s p, %%1, %%2; selp.b32 %%0, 1, 0, p;",
                             operations[op].ptx, suffix)
                 : tv_format(body->scratch, "%s.%s %%0, %%1, %%2;", operations[op].ptx, suffix);
    type = op >= EQ ? &tv_c_bool : type;
    return (tv_c_expression){type, TV_STEP(body, op == ADD ? TV_STEP_SUM : TV_STEP_COMPUTE, text,
                                           (int)type->bytes, bits, a.value, b.value)};
}

static tv_c_expression on_integers(tv_body *body, operation op, tv_c_expression a,
                                   tv_c_expression b)
{
    bool shifts = op == SHL || op == SHR;
    const tv_c_type *type = tv_common_type(a.type, shifts ? a.type : b.type);
    a = tv_convert(body, a, type);
    b = tv_convert(body, b, shifts ? &tv_c_int64 : type);
    if (!is_constant(b))
        return op == ADD && is_constant(a) ? on_integers(body, ADD, b, a)
                                           : computed(body, op, a, b);
    int64_t n = b.value.number;
    if (shifts ? n < 0 || n >= 8 * type->bytes : (op == DIV || op == REM) && !n)
        return tv_body_is(body->guard, 0)
                   ? tv_integer(type, 0)
                   : tv_not_followed(body, "divides by zero, or shifts too far");
    if (is_constant(a))
        return tv_integer(op >= EQ ? &tv_c_bool : type,
                          (int64_t)folded(op, type->kind == TV_C_SIGNED, a.value.number, n));
    if ((op == ADD || op == SUB) && (is_address(a.value) || !n)) {
        int64_t offset = tv_integer(type->bytes == 4 ? &tv_c_int : &tv_c_int64, n).value.number;
        a.value = tv_add_offset(body, a.value, op == ADD ? offset : (int64_t) - (uint64_t)offset);
        return a;
    }
    if (op == SHR && n == 32 && type->kind == TV_C_UNSIGNED && a.value.kind == TV_BODY_PARAMETER &&
        a.value.bytes == 8) /* the upper half of a parameter is still that parameter's */
        return (tv_c_expression){type, tv_bytes_of(body, a.value, 4, 4)};
    return computed(body, op, a, b);
}

tv_c_expression tv_operate(tv_body *body, const char *text, tv_c_expression a, tv_c_expression b)
{
    operation op = ADD;
    while (op < GE && !tv_equal(operations[op].op, text))
        op++;
    a = tv_rvalue(body, a);
    b = tv_rvalue(body, b);
    if (!tv_follows(body))
        return tv_integer(&tv_c_int, 0);
    if (op == ADD && b.type->kind == TV_C_POINTER && tv_c_is_integer(a.type))
        return tv_operate(body, text, b, a);
    if (op <= SUB && a.type->kind == TV_C_POINTER && a.type->element->bytes &&
        tv_c_is_integer(b.type)) {
        tv_c_expression bytes = on_integers(body, MUL, tv_convert(body, b, &tv_c_int64),
                                            tv_integer(&tv_c_int64, a.type->element->bytes));
        return (tv_c_expression){
            a.type, on_integers(body, op, (tv_c_expression){&tv_c_uint64, a.value}, bytes).value};
    }
    if (!tv_c_is_integer(a.type) || !tv_c_is_integer(b.type))
        return tv_not_followed(body, "computes with %s",
                               (tv_c_is_integer(a.type) ? b : a).type->name);
    return on_integers(body, op, a, b);
}

tv_body_value tv_narrow_guard(tv_body *body, tv_c_expression condition, bool holds)
{
    tv_body_value before = body->guard;
    tv_body_value met =
        tv_operate(body, holds ? "!=" : "==", tv_convert(body, condition, &tv_c_bool),
                   tv_integer(&tv_c_int, 0))
            .value;
    if (!tv_body_is(met, 1))
        body->guard = tv_select(body, before, met, tv_body_constant(0), 4);
    return before;
}
