/* The values that enumerate.c tries for a parameter of a specialization. A bool or an enum has few.
 * For a number or a type, the static_asserts choose among many: the small numbers or the sizes, and
 * those that the header writes. Some further ones are so large that only a parameter with no bound
 * takes them. */
#include "reader/traits/domains.h"

#include "reader/traits/trait_names.h"
#include "traits/waiver.h"

#include <stdlib.h>

enum { DENSE = 64, STEP = 8, STEPPED = 256, LARGEST_POWER = 1 << 16, MOST_WRITTEN = 64 };

typedef struct {
    tv_ctx *cx;
    const tv_value *first;
} builder;

static void add(const builder *b, tv_trial_values *list, tv_trial_value c)
{
    bool number = tv_is_number(c.value);
    if (!c.value || number != tv_is_number(b->first) || (!number && c.value->kind != TV_VALUE_TYPE))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (tv_same_argument(b->cx, list->at[i].value, c.value))
            return;
    TV_PUSH(b->cx, list, c);
}

bool tv_same_argument(tv_ctx *cx, const tv_value *a, const tv_value *b)
{
    if (tv_is_number(a) && tv_is_number(b))
        return tv_int_eq(tv_as_int(cx, a), tv_as_int(cx, b));
    return a && b && tv_equal(tv_value_text(cx, a), tv_value_text(cx, b));
}

static tv_trial_value number(const builder *b, int64_t n, tv_trial_role role)
{
    return (tv_trial_value){NULL, tv_value_int(b->cx, tv_int_of(n)), role};
}

static tv_trial_value unsigned_of(const builder *b, int64_t bits)
{
    const char *name = tv_format(b->cx, "uint%d_t", (int)bits);
    return (tv_trial_value){name, tv_evaluate_text(b->cx, &tv_algebra_scope, "<sample>", name)};
}

tv_trial_value tv_unnamed_type(tv_ctx *cx, int64_t bits)
{
    return (tv_trial_value){NULL, tv_value_type(cx, (tv_type){"tvcheck_other", .bits = bits}),
                            TV_BEYOND_BOUNDS};
}

/* Whether a name is built in or is the file's own. Seeking any other, such as a parameter's, would
 * load every import. */
static bool is_at_hand(const builder *b, const tv_decl *in, const tv_token *token)
{
    const char *name = tv_token_text(b->cx, token);
    for (const tv_decl *owner = in->owner; owner; owner = owner->owner)
        if (tv_declared(in->unit, owner, name))
            return true;
    return tv_is_builtin(in->unit->reader, name);
}

/* Adds the number or the element type that a token is, if it is either. */
static void add_token(const builder *b, tv_trial_values *list, tv_decl *in, const tv_token *token)
{
    bool wanted = tv_is_number(b->first)
                      ? token->kind == TV_TOKEN_NUMBER || tv_spells_integer(token->text)
                      : token->kind == TV_TOKEN_NAME && is_at_hand(b, in, token);
    if (!wanted || list->count >= MOST_WRITTEN)
        return;
    tv_cxx_scope scope = tv_cxx_scope_of(in, NULL);
    scope.ns = in->lexical;
    const tv_value *value = tv_evaluate_run(&scope, (tv_run){token, 1});
    tv_recover(b->cx);
    if (tv_is_number(value))
        value = tv_value_int(b->cx, tv_as_int(b->cx, value));
    if (tv_is_number(value) || tv_type_bits(value))
        add(b, list, (tv_trial_value){NULL, value, TV_WRITTEN});
}

static void add_tokens(const builder *b, tv_trial_values *list, tv_decl *in, tv_run tokens)
{
    for (size_t i = 0; i < tokens.count && tv_spend(b->cx, 1); i++)
        add_token(b, list, in, &tokens.at[i]);
}

static void add_asserted(const builder *b, tv_trial_values *list, tv_decl *class)
{
    tv_decls assertions = class ? tv_assertions_of(class) : (tv_decls){0};
    for (size_t i = 0; i < assertions.count; i++)
        add_tokens(b, list, class, assertions.at[i]->value);
}

/* Adds what the op's specializations have in the place of the parameter. */
static void add_specialized(const builder *b, tv_trial_values *list, const tv_instance *op)
{
    tv_decls all = tv_specializations_of(op);
    for (size_t k = 0; all.count && k < op->arguments.count; k++) {
        for (size_t i = 0; tv_is_passed_on(b->first, op->arguments.at[k]) && i < all.count; i++) {
            tv_runs arguments = tv_run_split(b->cx, all.at[i]->pattern, ",");
            if (k < arguments.count)
                add_tokens(b, list, all.at[i], arguments.at[k]);
        }
    }
}

/* Adds the X of each `name == X`, `sizeof(name) == X` and `is_same<name, X>` in a class. */
static void add_compared(const builder *b, tv_trial_values *list, tv_decl *class, const char *name)
{
    if (!tv_span_has(class->whole, "==") && !tv_span_has(class->whole, "!=") &&
        !tv_span_has(class->whole, "is_same"))
        return;
    tv_run r = tv_run_lex_span(b->cx, class->whole, &(tv_tokens){0});
    for (size_t i = 2; i + 3 < r.count && tv_spend(b->cx, 1); i++) {
        if (!tv_run_is(r, i, name))
            continue;
        if ((tv_run_among(r, i - 1, "( || && =") && tv_run_among(r, i + 1, "== !=") &&
             tv_run_among(r, i + 3, ") || && ? , ;")) ||
            (tv_run_among(r, i - 2, "is_same is_same_v") && tv_run_is(r, i + 3, ">")))
            add_token(b, list, class, &r.at[i + 2]);
        if (tv_run_is(r, i - 2, "sizeof") && tv_run_among(r, i + 2, "== !=") &&
            tv_run_among(r, i + 3, "1 2 4 8 16")) {
            int64_t bits = 8 * strtol(r.at[i + 3].text, NULL, 10);
            if (bits != tv_type_bits(b->first))
                add(b, list, unsigned_of(b, bits));
        }
    }
}

/* Some of these repeat earlier ones, which costs a trial and makes no second instance. */
static void add_numbers(const builder *b, tv_trial_values *list)
{
    static const int64_t beyond[] = {1 << 20, (1 << 20) + 1, 720720};
    size_t written = list->count;
    for (size_t i = 0; i < TV_COUNT(beyond); i++)
        TV_PUSH(b->cx, list, number(b, beyond[i], TV_BEYOND_BOUNDS));
    for (int64_t n = 0; n <= DENSE; n++)
        TV_PUSH(b->cx, list, number(b, n, TV_WRITTEN));
    for (int64_t n = DENSE; n <= LARGEST_POWER; n *= 2)
        TV_PUSH(b->cx, list, number(b, n, TV_WRITTEN));
    for (int64_t n = DENSE; n <= STEPPED; n += STEP)
        TV_PUSH(b->cx, list, number(b, n, TV_STANDS_FOR_OTHERS));
    for (size_t i = 0; i < written; i++) {
        tv_int n = tv_as_int(b->cx, list->at[i].value);
        for (int side = -1; side <= 1 && tv_int_fits(n) && n.word > DENSE && n.word < INT32_MAX;
             side += 2)
            TV_PUSH(b->cx, list, number(b, n.word + side, TV_STANDS_FOR_OTHERS));
    }
}

/* One type stands for its size. An MMA's types mean more than that, so it gets no such type. */
static void add_sizes(const builder *b, tv_trial_values *list, tv_trait_kind kind)
{
    add(b, list, tv_unnamed_type(b->cx, LARGEST_POWER));
    for (int64_t bits = 8; bits <= 128 && kind == TV_COPY_TRAIT; bits *= 2)
        if (bits != tv_type_bits(b->first))
            add(b, list, unsigned_of(b, bits));
}

/* The same candidates, from the one that equals the first value. */
static tv_trial_values starting_at_first(const builder *b, tv_trial_values all)
{
    tv_trial_values list = {0};
    for (size_t i = 0; i < all.count; i++)
        if (tv_same_argument(b->cx, all.at[i].value, b->first))
            add(b, &list, all.at[i]);
    for (size_t i = 0; i < all.count; i++)
        add(b, &list, all.at[i]);
    return list;
}

tv_parameter_domain tv_parameter_domain_of(tv_instance *trait, tv_instance *op, size_t index,
                                           const char *text)
{
    tv_parameter p = tv_parameters_of(trait->decl).at[index];
    builder b = {trait->unit->reader->cx, trait->bound[index]};
    tv_trait_kind kind = tv_trait_kind_of(trait->decl);
    tv_parameter_domain domain = {starting_at_first(&b, tv_values_of_type(trait->decl, p).all)};
    domain.closed = domain.all.count > 0;
    TV_PUSH(b.cx, &domain.likely, (tv_trial_value){text, b.first, TV_WRITTEN});
    if (domain.closed || !(tv_is_number(b.first) || tv_type_bits(b.first)))
        return domain;

    add_specialized(&b, &domain.likely, op);
    tv_decl *op_class = op ? op->decl : NULL;
    tv_parameters of_op = op_class ? tv_parameters_of(op_class) : (tv_parameters){0};
    add_compared(&b, &domain.likely, trait->decl, p.name);
    for (size_t k = 0; kind == TV_COPY_TRAIT && k < of_op.count; k++)
        if (tv_is_passed_on(b.first, op->bound[k]))
            add_compared(&b, &domain.likely, op_class, of_op.at[k].name);

    /* A type that the op does not take, such as a TMA trait's count of bits, has no bound unless
     * the trait asserts one. */
    if (!p.type.count && !of_op.count && !tv_specializations_of(op).count &&
        !tv_assertions_of(trait->decl).count && !trait->decl->constraint.count)
        return domain;
    for (size_t i = 0; i < domain.likely.count; i++)
        TV_PUSH(b.cx, &domain.all, domain.likely.at[i]);
    add_asserted(&b, &domain.all, trait->decl);
    add_asserted(&b, &domain.all, op_class);
    add_tokens(&b, &domain.all, trait->decl, trait->decl->constraint);
    if (tv_is_number(b.first))
        add_numbers(&b, &domain.all);
    else
        add_sizes(&b, &domain.all, kind);
    return domain;
}
