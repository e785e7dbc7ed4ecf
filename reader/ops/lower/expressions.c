/* C++ expressions, which are lowered as they are parsed. An operand that is not to be evaluated is
 * lowered under a guard of 0, which leaves its type and no effect. */
#include "reader/ops/lower/lower.h"

#include <stdlib.h>

static tv_c_expression take_unary(tv_body *body, tv_run *tokens);

/* --- Initialising --- */

int64_t tv_constant_count(tv_body *body, tv_c_expression e, int64_t most)
{
    tv_body_value value = tv_convert(body, e, &tv_c_int64).value;
    if (value.kind != TV_BODY_CONSTANT || value.number < 0 || value.number > most)
        tv_not_followed(body, "has a size that is no constant, or is too large");
    return tv_follows(body) ? value.number : 0;
}

static tv_c_expression element_at(tv_body *body, tv_c_expression whole, int64_t index)
{
    const tv_c_type *type = whole.type->element;
    return (tv_c_expression){type, tv_add_offset(body, whole.value, index * type->bytes), true};
}

static bool has_elements(const tv_c_type *type)
{
    return (type->kind == TV_C_ARRAY || type->kind == TV_C_VECTOR) && type->element->bytes;
}

/* Takes the items of a list up to its `}`. Elements that it leaves out are 0. */
static void take_list(tv_body *body, tv_c_expression object, tv_run *tokens)
{
    int64_t count =
        has_elements(object.type) ? object.type->bytes / object.type->element->bytes : 0;
    if (!count && tv_run_is(*tokens, 0, "}"))
        tv_store(body, object, tv_convert(body, tv_integer(&tv_c_int, 0), object.type));
    else if (!count)
        tv_take_initialiser(body, object, tokens);
    for (int64_t i = 0; i < count && tv_body_enter(body); i++, body->depth--) {
        if (tv_run_is(*tokens, 0, "}"))
            take_list(body, element_at(body, object, i), tokens);
        else
            tv_take_initialiser(body, element_at(body, object, i), tokens);
        tv_run_take(tokens, ",");
    }
}

void tv_take_initialiser(tv_body *body, tv_c_expression object, tv_run *tokens)
{
    if (!tv_body_enter(body))
        return;
    if (tv_run_take(tokens, "{")) {
        take_list(body, object, tokens);
        tv_run_expect(body, tokens, "}");
    } else {
        tv_store(body, object, tv_convert(body, tv_take_expression(body, tokens), object.type));
    }
    body->depth--;
}

tv_c_expression tv_bind(tv_body *body, tv_c_declarator d, tv_c_expression from)
{
    const tv_c_type *type = tv_deduce_type(body, d, from.type);
    if (d.is_reference && from.is_lvalue && (type == from.type || tv_c_same_type(type, from.type)))
        return from;
    if (d.is_reference && !d.is_const && from.is_lvalue)
        return tv_not_followed(body, "binds a reference to %s to %s", type->name, from.type->name);
    from = tv_convert(body, from, type);
    tv_c_expression object = tv_new_object(body, (tv_c_object){type});
    tv_store(body, object, from);
    if (tv_follows(body))
        body->objects.at[object.value.number].is_const = d.is_reference;
    return object;
}

/* --- Primary expressions --- */

static tv_c_expression number(tv_body *body, const tv_token *token)
{
    const char *text = tv_token_text(body->scratch, token);
    bool decimal = *text != '0' || !text[1];
    if (strchr(text, '.') && !strpbrk(text, "123456789"))
        return tv_integer(&tv_c_float, 0);
    tv_int n = tv_number_value(body->cx, token, TV_CXX);
    if (tv_can_recover(body->cx) || tv_int_bits(n) > 64) {
        tv_recover(body->cx);
        return tv_not_followed(body, "computes with %s", text);
    }
    bool is_unsigned = strpbrk(text, "uU"), is_long = strpbrk(text, "lL");
    size_t bits = tv_int_bits(n);
    if (bits == 64) /* the same bits, as a word */
        n = tv_int_add(body->cx, tv_int_add(body->cx, n, tv_int_of(INT64_MIN)),
                       tv_int_of(INT64_MIN));
    if (!is_long && bits <= (is_unsigned || !decimal ? 32U : 31U))
        return tv_integer(is_unsigned || bits == 32 ? &tv_c_unsigned : &tv_c_int, n.word);
    return tv_integer(is_unsigned || bits == 64 ? &tv_c_uint64 : &tv_c_int64, n.word);
}

/* A cast to a reference keeps the bytes, except where C++ would convert to a temporary. */
static tv_c_expression cast(tv_body *body, tv_run type, tv_c_expression e, bool reinterprets)
{
    tv_c_declarator d = tv_take_declaration(body, &type);
    if (type.count)
        return tv_unexpected(body, type);
    if (!d.is_reference)
        return tv_convert(body, e, d.type);
    if (!e.is_lvalue ||
        (d.is_const && !reinterprets && tv_c_is_scalar(d.type) && tv_c_is_scalar(e.type)))
        return tv_bind(body, d, e);
    return (tv_c_expression){d.type, e.value, true};
}

static tv_c_expression take_parenthesised(tv_body *body, tv_run *tokens)
{
    if (!tv_run_is(*tokens, 0, "("))
        return tv_unexpected(body, *tokens);
    tv_run inside = tv_run_inside(*tokens, 0);
    *tokens = tv_run_from(*tokens, inside.count + 2);
    return tv_whole_expression(body, inside);
}

static tv_c_expression take_sizeof(tv_body *body, tv_run *tokens)
{
    const tv_variable *pack = tv_run_take(tokens, "...") && tokens->count > 2
                                  ? tv_variable_named(body, &tokens->at[1])
                                  : NULL;
    tv_run inside = tv_run_is(*tokens, 0, "(") ? tv_run_inside(*tokens, 0) : (tv_run){0};
    int64_t size = 0;
    if (pack || tv_starts_cast(body, inside)) {
        *tokens = tv_run_from(*tokens, inside.count + 2);
        size = pack ? (int64_t)pack->pack.count : tv_take_declaration(body, &inside).type->bytes;
    } else {
        tv_body_value guard = tv_narrow_guard(body, tv_integer(&tv_c_bool, 0), true);
        size = take_unary(body, tokens).type->bytes;
        body->guard = guard;
    }
    return size ? tv_integer(&tv_c_uint64, size)
                : tv_not_followed(body, "takes a size that is not known");
}

/* `T(x)` or `T{...}` */
static tv_c_expression take_construction(tv_body *body, const tv_c_type *type, tv_run *tokens)
{
    if (tv_run_is(*tokens, 0, "("))
        return tv_convert(body, take_parenthesised(body, tokens), type);
    tv_c_expression object = tv_new_object(body, (tv_c_object){type});
    tv_take_initialiser(body, object, tokens);
    return object;
}

/* A name that is no variable, with its arguments if it is called. */
static tv_c_expression take_name(tv_body *body, tv_run *tokens)
{
    tv_run whole = *tokens, name = tv_run_part(whole, 0, tv_name_length(whole));
    *tokens = tv_run_from(whole, name.count);
    if (tv_run_among(name, 0, "static_cast reinterpret_cast const_cast"))
        return cast(body, tv_run_inside(name, 1), take_parenthesised(body, tokens),
                    tv_run_is(name, 0, "reinterpret_cast"));
    if (!tv_run_among(*tokens, 0, "( {"))
        return name.count ? tv_named_constant(body, name) : tv_unexpected(body, whole);
    tv_c_expression result;
    bool called = tv_run_is(*tokens, 0, "(");
    if (called && tv_call_intrinsic(body, name, tokens, &result))
        return result;
    const tv_c_type *type =
        tv_run_is(name, 0, "unsigned") ? &tv_c_unsigned : tv_c_type_named(body, name);
    if (type)
        return take_construction(body, type, tokens);
    if (called && tv_call_function(body, name, tokens, &result))
        return result;
    whole = tv_run_part(whole, 0, tv_run_skip(whole, name.count)); /* size(Layout{}), or Int<4>{} */
    *tokens = tv_run_from(*tokens, whole.count - name.count);
    const tv_value *value = tv_static_value(body, whole);
    return tv_is_number(value) ? tv_constant_from(body, value, NULL)
                               : tv_not_followed(body, "calls `%s`, whose definition is not known",
                                                 tv_run_text(body->scratch, name));
}

static tv_c_expression take_primary(tv_body *body, tv_run *tokens)
{
    const tv_token *first = tokens->at;
    const tv_variable *v = tv_run_is_name(*tokens, 0) && !tv_run_is(*tokens, 1, "::")
                               ? tv_variable_named(body, first)
                               : NULL;
    if (v && v->kind == TV_NAMES_EXPRESSION) {
        *tokens = tv_run_from(*tokens, 1);
        return v->expression;
    }
    if (v && v->kind == TV_NAMES_LAMBDA) {
        *tokens = tv_run_from(*tokens, 1);
        return tv_call_lambda(body, v, tokens);
    }
    if (!first || (v && v->kind != TV_NAMES_TYPE))
        return tv_unexpected(body, *tokens);
    if (first->kind == TV_TOKEN_NUMBER) {
        *tokens = tv_run_from(*tokens, 1);
        return number(body, first);
    }
    if (tv_punctuator(first) == '(')
        return take_parenthesised(body, tokens);
    if (tv_run_take(tokens, "sizeof"))
        return take_sizeof(body, tokens);
    tv_c_expression builtin;
    return tv_take_builtin_variable(body, tokens, &builtin) ? builtin : take_name(body, tokens);
}

/* --- Postfix and prefix operators --- */

static tv_c_expression dereferenced(tv_body *body, tv_c_expression pointer)
{
    pointer = tv_rvalue(body, pointer);
    return pointer.type->kind == TV_C_POINTER
               ? (tv_c_expression){pointer.type->element, pointer.value, true}
               : tv_not_followed(body, "indexes or dereferences %s", pointer.type->name);
}

/* Of a vector, as `data()` gives it. */
static tv_c_expression elements_of(tv_body *body, tv_c_expression e)
{
    return e.type->kind == TV_C_VECTOR
               ? (tv_c_expression){tv_c_pointer_to(body, e.type->element), e.value}
               : e;
}

static tv_c_expression take_member(tv_body *body, tv_c_expression of, tv_run *tokens)
{
    static const char *const members[] = {"x", "y", "z", "w"};
    for (int64_t i = 0; of.type->kind == TV_C_VECTOR && i < (int64_t)TV_COUNT(members); i++)
        if (i * of.type->element->bytes < of.type->bytes && tv_run_take(tokens, members[i]))
            return element_at(body, of, i);
    if (of.type->kind != TV_C_VECTOR || !tv_run_take(tokens, "data") || !tv_run_take(tokens, "(") ||
        !tv_run_take(tokens, ")"))
        return tv_not_followed(body, "uses a member of %s", of.type->name);
    return elements_of(body, of);
}

static tv_c_expression assigned(tv_body *body, tv_c_expression to, tv_c_expression value)
{
    tv_store(body, to, tv_convert(body, value, to.type));
    return to;
}

static tv_c_expression incremented(tv_body *body, tv_c_expression e, const tv_token *op)
{
    return assigned(body, e,
                    tv_operate(body, *op->text == '+' ? "+" : "-", e, tv_integer(&tv_c_int, 1)));
}

static tv_c_expression take_postfix(tv_body *body, tv_run *tokens)
{
    tv_c_expression e = take_primary(body, tokens);
    while (tv_run_among(*tokens, 0, "[ . -> ++ --") && tv_follows(body)) {
        const tv_token *op = tokens->at;
        tv_run index = tv_token_is(op, "[") ? tv_run_inside(*tokens, 0) : (tv_run){0};
        *tokens = tv_run_from(*tokens, tv_run_skip(*tokens, 0));
        if (tv_token_is(op, "[")) {
            e = dereferenced(body, tv_operate(body, "+", elements_of(body, e),
                                              tv_whole_expression(body, index)));
        } else if (tv_token_among(op, ". ->")) {
            e = take_member(body, op->length > 1 ? dereferenced(body, e) : e, tokens);
        } else {
            tv_c_expression before = tv_rvalue(body, e);
            incremented(body, e, op);
            e = before;
        }
    }
    return e;
}

static tv_c_expression prefixed(tv_body *body, const tv_token *op, tv_c_expression e)
{
    tv_c_expression zero = tv_integer(&tv_c_int, 0);
    switch (tv_punctuator(op)) {
    case '&':
        return e.is_lvalue ? (tv_c_expression){tv_c_pointer_to(body, e.type), e.value}
                           : tv_not_followed(body, "takes the address of a value");
    case '*':
        return dereferenced(body, e);
    case '+':
        return tv_operate(body, "+", e, zero);
    case '-':
        return tv_operate(body, "-", zero, e);
    case '~':
        return tv_operate(body, "^", e, tv_integer(&tv_c_int, -1));
    case '!':
        return tv_operate(body, "==", tv_convert(body, e, &tv_c_bool), zero);
    default:
        return incremented(body, e, op);
    }
}

static tv_c_expression take_unary(tv_body *body, tv_run *tokens)
{
    if (!tv_body_enter(body))
        return tv_integer(&tv_c_int, 0);
    const tv_token *first = tokens->at;
    tv_c_expression e;
    if (tv_run_among(*tokens, 0, "& * + - ~ ! ++ --")) {
        *tokens = tv_run_from(*tokens, 1);
        e = prefixed(body, first, take_unary(body, tokens));
    } else if (tv_run_is(*tokens, 0, "(") && tv_starts_cast(body, tv_run_inside(*tokens, 0))) {
        tv_run type = tv_run_inside(*tokens, 0);
        *tokens = tv_run_from(*tokens, type.count + 2);
        e = cast(body, type, take_unary(body, tokens), false);
    } else {
        e = take_postfix(body, tokens);
    }
    body->depth--;
    return e;
}

/* --- Binary operators --- */

enum { ASSIGNS = 1, CHOOSES, OR_ELSE, AND_ALSO };

typedef struct {
    char text[4];
    size_t tokens;
    int precedence; /* 0 if the tokens start with no operator */
} infix;

/* The lexer leaves each `>` alone. */
static infix infix_at(tv_run tokens)
{
    static const char *const levels[] = {"= += -= *= /= %= &= |= ^= <<= >>=",
                                         "?",
                                         "||",
                                         "&&",
                                         "|",
                                         "^",
                                         "&",
                                         "== !=",
                                         "< <= > >=",
                                         "<< >>",
                                         "+ -",
                                         "* / %"};
    infix op = {0};
    size_t length = 0;
    for (const tv_token *t = tokens.at; op.tokens < tokens.count; op.tokens++, t++) {
        bool joins = !length ||
                     (op.text[length - 1] == '>' && !t->follows_space && tv_token_among(t, "> ="));
        if (!joins || t->kind != TV_TOKEN_PUNCTUATION || length + t->length >= sizeof op.text)
            break;
        memcpy(op.text + length, t->text, t->length);
        length += t->length;
    }
    for (size_t i = 0; i < TV_COUNT(levels) && !op.precedence && length; i++)
        op.precedence = tv_is_among(op.text, length, levels[i]) ? (int)i + 1 : 0;
    return op;
}

static tv_c_expression take_binary(tv_body *body, tv_run *tokens, int least);

/* An operand that is evaluated only where the condition is `holds`. */
static tv_c_expression take_guarded(tv_body *body, tv_run *tokens, int least,
                                    tv_c_expression condition, bool holds)
{
    tv_body_value guard = tv_narrow_guard(body, condition, holds);
    tv_c_expression e = take_binary(body, tokens, least);
    e = condition.value.kind == TV_BODY_CONSTANT ? e : tv_rvalue(body, e);
    body->guard = guard;
    return e;
}

static tv_c_expression take_choice(tv_body *body, tv_run *tokens, tv_c_expression test)
{
    tv_c_expression yes = take_guarded(body, tokens, ASSIGNS, test, true);
    tv_run_expect(body, tokens, ":");
    tv_c_expression no = take_guarded(body, tokens, ASSIGNS, test, false);
    const tv_c_type *type = yes.type;
    if (!tv_c_same_type(type, no.type) && tv_c_is_integer(type) && tv_c_is_integer(no.type))
        type = tv_common_type(type, no.type);
    else if (test.value.kind == TV_BODY_CONSTANT && tv_c_same_type(type, no.type))
        return test.value.number ? yes : no;
    else if (!tv_c_same_type(type, no.type) || !tv_c_is_scalar(type))
        return tv_not_followed(body, "chooses between %s and %s", type->name, no.type->name);
    tv_body_value a = tv_convert(body, yes, type).value, b = tv_convert(body, no, type).value;
    bool by_predicate = test.value.kind == TV_BODY_PARAMETER && body->op->kind == TV_COPY_TRAIT &&
                        (size_t)test.value.number == body->register_count;
    if (by_predicate && a.kind == TV_BODY_CONSTANT && a.number == (int32_t)a.number &&
        tv_body_is(b, 0))
        return (tv_c_expression){type, {TV_BODY_GUARDED, .number = a.number}};
    return (tv_c_expression){
        type, tv_select(body, tv_operate(body, "!=", test, tv_integer(&tv_c_int, 0)).value, a, b,
                        type->bytes)};
}

static tv_c_expression take_assignment(tv_body *body, tv_run *tokens, tv_c_expression to, infix op)
{
    size_t length = strlen(op.text);
    op.text[length - 1] = 0;
    tv_c_expression value = tv_run_is(*tokens, 0, "{") ? take_construction(body, to.type, tokens)
                                                       : take_binary(body, tokens, ASSIGNS);
    return assigned(body, to, length > 1 ? tv_operate(body, op.text, to, value) : value);
}

static tv_c_expression take_right(tv_body *body, tv_run *tokens, tv_c_expression left, infix op)
{
    if (op.precedence == ASSIGNS)
        return take_assignment(body, tokens, left, op);
    if (op.precedence > AND_ALSO) {
        left = tv_rvalue(body, left);
        return tv_operate(body, op.text, left, take_binary(body, tokens, op.precedence + 1));
    }
    left = tv_convert(body, left, &tv_c_bool);
    if (op.precedence == CHOOSES)
        return take_choice(body, tokens, left);
    bool both = op.precedence == AND_ALSO;
    tv_c_expression right = take_guarded(body, tokens, op.precedence + 1, left, both);
    tv_body_value decided =
        tv_operate(body, both ? "==" : "!=", left, tv_integer(&tv_c_int, 0)).value;
    return (tv_c_expression){&tv_c_bool, tv_select(body, decided, tv_body_constant(!both),
                                                   tv_convert(body, right, &tv_c_bool).value, 1)};
}

static tv_c_expression take_binary(tv_body *body, tv_run *tokens, int least)
{
    tv_c_expression e = take_unary(body, tokens);
    for (infix op;
         tokens->count && (op = infix_at(*tokens)).precedence >= least && tv_body_enter(body);
         body->depth--) {
        *tokens = tv_run_from(*tokens, op.tokens);
        e = take_right(body, tokens, e, op);
    }
    return e;
}

tv_c_expression tv_take_expression(tv_body *body, tv_run *tokens)
{
    return take_binary(body, tokens, ASSIGNS);
}

tv_c_expression tv_whole_expression(tv_body *body, tv_run tokens)
{
    tv_c_expression e;
    do
        e = tv_take_expression(body, &tokens);
    while (tv_follows(body) && tv_run_take(&tokens, ","));
    return tokens.count ? tv_unexpected(body, tokens) : e;
}

tv_c_expressions tv_take_arguments(tv_body *body, tv_run *tokens)
{
    tv_c_expressions all = {0};
    tv_run_expect(body, tokens, "(");
    while (tv_follows(body) && !tv_run_take(tokens, ")")) {
        const tv_variable *v =
            tv_run_is(*tokens, 1, "...") ? tv_variable_named(body, tokens->at) : NULL;
        if (v && v->kind == TV_NAMES_PACK) {
            for (size_t i = 0; i < v->pack.count; i++)
                TV_PUSH(body->scratch, &all, v->pack.at[i]);
            *tokens = tv_run_from(*tokens, 2);
        } else {
            tv_c_expression argument = tv_take_expression(body, tokens);
            TV_PUSH(body->scratch, &all, argument);
        }
        if (!tv_run_is(*tokens, 0, ")"))
            tv_run_expect(body, tokens, ",");
    }
    return all;
}
