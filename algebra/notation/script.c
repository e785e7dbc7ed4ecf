#include "algebra/notation/script.h"

#include "algebra/notation/evaluator.h"
#include "base/map.h"

/* The arguments of one use of a definition. */
typedef struct {
    tv_scope scope;
    tv_nodes parameters;
    const tv_value **values;
    size_t bound;
} frame;

static const char *parameter_name(const tv_node *parameter)
{
    return parameter->keyword ? parameter->keyword : parameter->text;
}

static const tv_value *look_up_parameter(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                                         const tv_node *name)
{
    (void)cx, (void)from;
    const frame *f = (const frame *)self;
    for (size_t i = 0; i < f->bound && !name->left; i++)
        if (tv_equal(parameter_name(f->parameters.at[i]), name->text))
            return f->values[i];
    return NULL;
}

const tv_value *tv_statement_value(tv_ctx *cx, const tv_scope *scope, const tv_statement *statement,
                                   tv_values arguments)
{
    tv_nodes parameters = statement->parameters;
    if (arguments.count > parameters.count)
        return tv_fail(cx, "%s takes %zu template argument%s, but is given %zu", statement->name,
                       parameters.count, tv_plural((int64_t)parameters.count), arguments.count);
    /* In the arena, since a plan may look names up after this returns. */
    const tv_value **values = TV_ARRAY(cx, const tv_value *, parameters.count);
    frame *f = TV_MAKE(cx, frame, {scope, TV_EXPRESSIONS, look_up_parameter}, parameters, values);
    for (; f && f->bound < parameters.count; f->bound++) {
        const tv_node *parameter = parameters.at[f->bound];
        if (f->bound >= arguments.count && !parameter->keyword)
            return tv_fail(cx, "%s needs its template argument %s", statement->name,
                           parameter->text);
        f->values[f->bound] = f->bound < arguments.count ? arguments.at[f->bound]
                                                         : tv_evaluate(cx, &f->scope, parameter);
    }
    const tv_value *value = f ? tv_evaluate(cx, &f->scope, statement->expression) : NULL;
    if (f)
        tv_check_comment(cx, &f->scope, statement, value);
    if (!statement->name && value && statement->expression->kind != TV_NODE_CALL)
        value = tv_unquote(cx, scope, value);
    if (!value || value->kind != TV_VALUE_OBJECT || !value->class->named || !statement->name)
        return value;
    const char *name = tv_value_text(cx, tv_value_type(cx, (tv_type){statement->name, arguments}));
    const void *named = value->class->named(cx, value->object, name, statement->at);
    return tv_value_object(cx, value->class, named);
}

typedef TV_LIST(size_t) indices;

typedef struct {
    TV_LIST(tv_script_entry) entries;
    tv_map definitions; /* a name's entries, in order */
} contents;

/* What the first `visible` statements define. */
typedef struct {
    tv_scope scope;
    const contents *all;
    size_t visible;
} prefix;

static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    const prefix *p = (const prefix *)self;
    const indices *places = tv_map_get(&p->all->definitions, name->text, strlen(name->text));
    if (name->left || !places)
        return NULL;
    size_t low = 0, high = places->count; /* to the first place that is not visible */
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (places->at[middle] < p->visible)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return NULL;
    const tv_script_entry *entry = &p->all->entries.at[places->at[low - 1]];
    if (entry->error.message)
        return tv_fail(cx, "the definition of '%s' is malformed", name->text);
    return tv_statement_value(cx, entry->scope, &entry->statement,
                              tv_evaluate_arguments(cx, from, name));
}

static void visit_names(const tv_scope *self, void (*visit)(void *, const char *), void *data)
{
    const prefix *p = (const prefix *)self;
    for (size_t i = 0; i < p->visible; i++)
        if (p->all->entries.at[i].statement.name)
            visit(data, p->all->entries.at[i].statement.name);
}

static const tv_scope *scope_so_far(tv_ctx *cx, const tv_scope *parent, const contents *all)
{
    tv_scope scope = {parent, TV_EXPRESSIONS, look_up, .names = visit_names};
    return (const tv_scope *)TV_MAKE(cx, prefix, scope, all, all->entries.count);
}

static void define(tv_ctx *cx, contents *all, const char *name)
{
    indices *places = tv_map_get(&all->definitions, name, strlen(name));
    places = places ? places : TV_NEW(cx, indices);
    if (!places)
        return;
    TV_PUSH(cx, places, all->entries.count);
    tv_map_put(cx, &all->definitions, name, strlen(name), places);
}

void tv_read_format(tv_ctx *cx, tv_lexer *lexer)
{
    tv_lexer copy = *lexer;
    tv_token word = tv_lex(&copy), number = tv_lex(&copy);
    tv_int format;
    if (!tv_token_is(&word, "format") || number.starts_line ||
        !tv_int_parse(cx, number.text, number.length, 10, &format) ||
        number.kind != TV_TOKEN_NUMBER)
        return;
    if (!tv_int_is(format, TV_SCRIPT_FORMAT))
        tv_fail_at(cx, number.at, "this file has format %s, but this release reads format %d",
                   tv_int_text(cx, format), TV_SCRIPT_FORMAT);
    *lexer = copy;
}

const tv_script *tv_script_parse(tv_ctx *cx, const tv_scope *parent, const tv_source *source)
{
    contents *all = tv_check_argument(cx, source) ? TV_NEW(cx, contents) : NULL;
    if (!all)
        return NULL;
    tv_lexer lexer = {source, TV_EXPRESSIONS};
    tv_read_format(cx, &lexer);
    for (tv_statement statement; !tv_failed(cx) && tv_parse_statement(cx, &lexer, &statement);) {
        tv_locate(cx, statement.at, cx->warning_count);
        tv_script_entry entry = {statement, NULL, tv_take_error(cx)};
        entry.scope = scope_so_far(cx, parent, all);
        if (statement.name)
            define(cx, all, statement.name);
        TV_PUSH(cx, &all->entries, entry);
        tv_reset_steps(cx);
    }
    return TV_MAKE(cx, tv_script, scope_so_far(cx, parent, all), all->entries.at,
                   all->entries.count);
}

const tv_value *tv_script_value(tv_ctx *cx, const tv_script_entry *entry)
{
    if (entry->error.message)
        return tv_reraise(cx, entry->error);
    if (entry->statement.parameters.count)
        return NULL;
    tv_reset_steps(cx);
    return tv_statement_value(cx, entry->scope, &entry->statement, (tv_values){0});
}
