#include "algebra/notation/forward.h"

#include "algebra/notation/evaluator.h"
#include "algebra/notation/pastes/paste.h"

enum { MAX_ARGUMENTS = 6 };

typedef struct {
    tv_scope scope;
    const tv_call *call;
    const tv_value *packs[MAX_ARGUMENTS];
} frame;

static size_t argument_number(const char *name)
{
    return (size_t)(name[1] - '1');
}

static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)from;
    const tv_call *call = ((const frame *)self)->call;
    if (*name->text != '$')
        return NULL;
    return tv_unquote(cx, call->scope, tv_arg(cx, call, argument_number(name->text)));
}

bool tv_is_given(const tv_call *call, size_t i)
{
    const tv_value *value = tv_has_arg(call, i) ? call->values[i] : NULL;
    return value && (value->kind != TV_VALUE_TUPLE || value->tuple->kind != TV_TUPLE_UNDERSCORE);
}

static const tv_value *expand(const tv_scope *self, const tv_node *pattern)
{
    const frame *f = (const frame *)self;
    return f->packs[argument_number(pattern->text)];
}

static const tv_value *as_pack(tv_ctx *cx, const tv_call *call, size_t i)
{
    bool given = tv_is_given(call, i);
    if (given && call->values[i]->kind == TV_VALUE_LIST)
        return call->values[i];
    return tv_value_list(cx, (tv_values){given ? &call->values[i] : NULL, given});
}

/* Whether the token is a name, and is no argument, operator, member or keyword. */
static bool is_free_name(const tv_tokens *before, tv_token token, tv_token next)
{
    const tv_token *last = before->count ? &before->at[before->count - 1] : &token;
    return token.kind == TV_TOKEN_NAME && *token.text != '$' && !tv_token_is(&token, "o") &&
           !tv_token_is(last, ".") && !tv_token_is(last, "::") && !tv_token_is(&next, "=");
}

/* Errors point at the call, or at the argument that a name stands for. Each function is written
 * ::NAME, so that no variable hides it. */
static const tv_node *parse_at_call(tv_ctx *cx, const tv_call *call, const char *text)
{
    tv_source source = {.text = text};
    tv_lexer lexer = {&source, TV_EXPRESSIONS};
    tv_tokens tokens = {0};
    for (tv_token token; (token = tv_lex(&lexer)).kind != TV_TOKEN_END;) {
        bool is_argument = *token.text == '$' && tv_has_arg(call, argument_number(token.text));
        token.at = is_argument ? call->spans[argument_number(token.text)] : call->at;
        if (is_free_name(&tokens, token, tv_peek(&lexer)))
            TV_PUSH(cx, &tokens, (tv_token){"::", token.at, 2, TV_TOKEN_PUNCTUATION});
        TV_PUSH(cx, &tokens, token);
    }
    return tv_parse(cx, tokens.at, tokens.count, TV_EXPRESSIONS);
}

const tv_value *tv_forward_to(tv_ctx *cx, const tv_call *call, const char *expression)
{
    frame *f = TV_MAKE(cx, frame, {call->scope, TV_EXPRESSIONS, look_up, .expand = expand}, call);
    for (size_t i = 0; f && i < MAX_ARGUMENTS; i++)
        f->packs[i] = as_pack(cx, call, i);
    return f ? tv_evaluate(cx, &f->scope, parse_at_call(cx, call, expression)) : NULL;
}

const tv_value *tv_forward(tv_ctx *cx, const tv_call *call)
{
    return tv_forward_to(cx, call, call->function->data);
}

const tv_value *tv_unsupported(tv_ctx *cx, const tv_call *call)
{
    return tv_fail_at(cx, call->at, "%s are not supported", (const char *)call->function->data);
}
