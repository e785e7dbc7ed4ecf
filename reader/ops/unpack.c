/* Whether a trait's own copy_unpack() hands copy() its operands in order. One form is recognised,
 * which is that of CuTe's own, and of the traits of ops that take an address:
 *
 *     void const* p = raw_pointer_cast(dst.data());
 *     Tensor r = recast<T>(src);
 *     return detail::explode(Op::copy, &p, seq<0>{}, r, make_seq<N>{});
 *
 * Aliases, constants and static assertions may stand between these statements.
 *
 * An mma_unpack() that passes descriptors is held to less: each must come from its own tensor. */
#include "reader/ops/body.h"

#include <stdlib.h>

enum { MOST_BYTES = 4096 }; /* of a body of that form */

typedef struct {
    tv_ctx *cx;
    const char *tensors[2]; /* the names of its parameters, by tv_end */

    /* The variables that hold each tensor's address, and its registers; else NULL. */
    const char *addresses[2], *registers[2];
} unpacking;

/* The text without spaces, and without the namespaces that it starts with. */
static const char *unqualified_text(tv_ctx *cx, tv_run tokens)
{
    while (tv_run_is(tokens, 1, "::"))
        tokens = tv_run_from(tokens, 2);
    return tv_run_compact_text(cx, tokens);
}

static bool take_definition(unpacking *u, tv_run statement)
{
    size_t equals = tv_run_find(statement, "=");
    if (equals < 2 || equals >= statement.count)
        return false;
    const char *name = tv_token_text(u->cx, &statement.at[equals - 1]);
    tv_run value = tv_run_from(statement, equals + 1);
    const char *text = unqualified_text(u->cx, value);
    const char *operand = tv_run_compact_text(u->cx, tv_run_from(value, tv_name_length(value)));
    for (size_t end = 0; end < 2; end++) {
        if (tv_equal(text, tv_format(u->cx, "raw_pointer_cast(%s.data());", u->tensors[end])))
            return (u->addresses[end] = name) != NULL;
        if (tv_starts_with(text, "recast<") &&
            tv_equal(operand, tv_format(u->cx, "(%s);", u->tensors[end])))
            return (u->registers[end] = name) != NULL;
    }
    return false;
}

/* Whether two arguments of explode() are all of one operand. */
static bool passes(const unpacking *u, const tv_run *pair, const tv_op *op, tv_end end)
{
    const char *what = tv_run_compact_text(u->cx, pair[0]);
    const char *indices = unqualified_text(u->cx, pair[1]);
    if (!op->registers[end].known)
        return u->addresses[end] && *what == '&' && tv_equal(what + 1, u->addresses[end]) &&
               tv_equal(indices, "seq<0>{}");
    return u->registers[end] && tv_equal(what, u->registers[end]) &&
           (tv_starts_with(indices, "make_seq<") || tv_starts_with(indices, "make_int_sequence<"));
}

static bool explodes_in_order(const unpacking *u, tv_run statement, const tv_op *op)
{
    tv_run_take(&statement, "return");
    size_t open = tv_name_length(statement);
    tv_runs arguments = tv_run_split(u->cx, tv_run_inside(statement, open), ",");
    tv_end first = op->dst.known ? TV_SOURCE : TV_DESTINATION; /* an address comes first */
    return tv_run_is(statement, open - 1, "explode") && arguments.count == 5 &&
           tv_run_skip(statement, open) + 1 == statement.count &&
           tv_ends_with(tv_run_compact_text(u->cx, arguments.at[0]), "::copy") &&
           passes(u, arguments.at + 1, op, first) && passes(u, arguments.at + 3, op, !first);
}

/* None unless it is one short function, which no macro wrote. */
static tv_runs parameters_of(tv_ctx *cx, const tv_decl *unpack)
{
    if (unpack->kind != TV_DECL_FUNCTION || !unpack->defined || unpack->earlier ||
        unpack->value.count || unpack->body.length > MOST_BYTES)
        return (tv_runs){0};
    return tv_signature_in(&(tv_body){cx, cx}, unpack).parameters;
}

bool tv_unpacks_in_order(const tv_decl *unpack, const tv_op *op)
{
    tv_ctx *cx = unpack->unit->reader->cx;
    tv_runs parameters = parameters_of(cx, unpack);
    unpacking u = {cx};
    for (size_t end = 0; end < 2; end++) {
        if (parameters.count != 3 || !parameters.at[end + 1].count)
            return false;
        tv_run tokens = parameters.at[end + 1];
        u.tensors[end] = tv_token_text(cx, &tokens.at[tokens.count - 1]);
    }
    tv_run code = tv_run_inside(tv_run_lex_span(cx, unpack->body, &(tv_tokens){0}), 0);
    for (size_t length; (length = tv_statement_length(cx, code)) != 0;) {
        tv_run statement = tv_run_part(code, 0, length);
        code = tv_run_from(code, length);
        if (!code.count)
            return explodes_in_order(&u, statement, op);
        if (!tv_run_among(statement, 0, "using constexpr " TV_STATIC_ASSERTS) &&
            !take_definition(&u, statement))
            return false;
    }
    return false;
}

/* The x of `get<i>(x)` in an argument, and its i. Empty if the argument has none. */
static tv_run tuple_in(tv_run argument, long *index)
{
    for (size_t i = 0; i < argument.count; i++) {
        if (tv_run_is(argument, i, "get") && tv_run_is(argument, i + 1, "<") &&
            tv_run_is(argument, i + 4, "(") && argument.at[i + 2].kind == TV_TOKEN_NUMBER) {
            *index = strtol(argument.at[i + 2].text, NULL, 10);
            return tv_run_inside(argument, i + 4);
        }
    }
    return (tv_run){0};
}

bool tv_unpack_crosses_a_tuple(const tv_decl *unpack)
{
    tv_ctx *cx = unpack->unit->reader->cx;
    if (!parameters_of(cx, unpack).count)
        return false;
    tv_run code = tv_run_lex_span(cx, unpack->body, &(tv_tokens){0});
    for (size_t i = 0; i < code.count; i++) {
        if (!tv_run_is(code, i, "copy") || !tv_run_is(code, i + 1, "("))
            continue;
        tv_runs given = tv_run_split(cx, tv_run_inside(code, i + 1), ",");
        for (size_t k = 1; k < given.count; k++) {
            long before = 0, after = 0;
            tv_run tuple = tuple_in(given.at[k - 1], &before);
            if (tuple.count && tv_run_equal(tuple, tuple_in(given.at[k], &after)) &&
                after <= before)
                return true;
        }
    }
    return false;
}

/* --- mma_unpack(traits, D, A, B, C) --- */

enum { FROM_D = 1 << 1, FROM_A = 1 << 2, FROM_B = 1 << 3, FROM_C = 1 << 4, MMA_PARAMETERS = 5 };

typedef struct {
    const tv_token *name;
    unsigned from; /* the parameters that its value was made from */
} variable;

typedef TV_LIST(variable) variables;

static unsigned made_from(variables known, tv_run expression)
{
    unsigned from = 0;
    for (size_t i = 0; i < expression.count; i++)
        for (size_t k = 0; k < known.count; k++)
            from |= tv_same_token(&expression.at[i], known.at[k].name) ? known.at[k].from : 0;
    return from;
}

static bool passes_descriptors_in_order(tv_ctx *cx, const tv_decl *unpack)
{
    tv_runs parameters = parameters_of(cx, unpack);
    if (parameters.count != MMA_PARAMETERS)
        return false;
    variables known = {0};
    for (unsigned i = 1; i < MMA_PARAMETERS; i++)
        if (parameters.at[i].count)
            TV_PUSH(cx, &known,
                    (variable){&parameters.at[i].at[parameters.at[i].count - 1], 1U << i});
    tv_run code = tv_run_lex_span(cx, unpack->body, &(tv_tokens){0});
    size_t calls = 0;
    for (size_t i = 1; i < code.count; i++) {
        tv_run rest = tv_run_from(code, i);
        if (tv_run_is(rest, 0, "=") && tv_run_is_name(code, i - 1)) {
            tv_run value = tv_run_part(rest, 1, tv_run_find(rest, ";"));
            unsigned from = made_from(known, tv_run_part(value, 0, tv_run_find(value, ",")));
            TV_PUSH(cx, &known, (variable){&code.at[i - 1], from});
        } else if (tv_run_is(rest, 0, "fma") && tv_run_is(rest, 1, "(")) {
            tv_runs given = tv_run_split(cx, tv_run_inside(rest, 1), ",");
            if (given.count < 3 || made_from(known, given.at[0]) != FROM_A ||
                made_from(known, given.at[1]) != FROM_B ||
                !(made_from(known, given.at[2]) & (FROM_C | FROM_D)))
                return false;
            calls++;
        }
    }
    return calls > 0;
}

bool tv_unpacks_descriptors_in_order(const tv_decl *unpack)
{
    tv_ctx *cx = unpack->unit->reader->cx;
    tv_mark mark = tv_ctx_mark(cx);
    bool in_order = passes_descriptors_in_order(cx, unpack);
    tv_ctx_rewind(cx, mark);
    return in_order;
}
