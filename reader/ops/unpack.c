/* Whether a trait's own copy_unpack() hands copy() its operands in order. One form is recognised,
 * which is that of CuTe's own, and of the traits of ops that take an address:
 *
 *     void const* p = raw_pointer_cast(dst.data());
 *     Tensor r = recast<T>(src);
 *     return detail::explode(Op::copy, &p, seq<0>{}, r, make_seq<N>{});
 *
 * Aliases, constants and static assertions may stand between these statements. */
#include "reader/ops/body.h"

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

bool tv_unpacks_in_order(const tv_decl *unpack, const tv_op *op)
{
    tv_ctx *cx = unpack->unit->reader->cx;
    if (unpack->kind != TV_DECL_FUNCTION || !unpack->defined || unpack->earlier ||
        unpack->value.count || unpack->body.length > MOST_BYTES)
        return false;
    tv_runs parameters = tv_signature_in(&(tv_body){cx, cx}, unpack).parameters;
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
