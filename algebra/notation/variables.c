#include "algebra/notation/variables.h"

#include "algebra/notation/script.h"

enum { SLACK_BYTES = 1 << 18 };

typedef struct {
    const tv_value *value;
    const tv_statement *statement; /* if it has parameters */
} variable;

static const tv_layout *copy_layout(tv_ctx *cx, const tv_layout *a)
{
    tv_layout copy = *a;
    if (a->outer)
        copy.outer = TV_MAKE(cx, tv_outer, a->outer->swizzle, tv_int_copy(cx, a->outer->offset),
                             a->outer->pointer_bits, a->outer->runtime_bits);
    if (a->depth) {
        const tv_layout **modes = TV_ARRAY(cx, const tv_layout *, a->count);
        for (size_t i = 0; modes && i < a->count; i++)
            modes[i] = copy_layout(cx, a->modes[i]);
        copy.modes = modes;
    } else {
        copy.leaf = (tv_mode){tv_int_copy(cx, a->leaf.shape), tv_int_copy(cx, a->leaf.stride)};
    }
    return tv_duplicate(cx, &copy, sizeof copy);
}

static const tv_tuple *copy_tuple(tv_ctx *cx, const tv_tuple *t)
{
    tv_tuple copy = *t;
    if (t->kind == TV_TUPLE_INT) {
        copy.value = tv_int_copy(cx, t->value);
    } else if (t->kind == TV_TUPLE_LAYOUT) {
        copy.layout = copy_layout(cx, t->layout);
    } else if (t->kind == TV_TUPLE_LIST) {
        const tv_tuple **items = TV_ARRAY(cx, const tv_tuple *, t->count);
        for (size_t i = 0; items && i < t->count; i++)
            items[i] = copy_tuple(cx, t->items[i]);
        copy.items = items;
    }
    return tv_duplicate(cx, &copy, sizeof copy);
}

/* A copy in `cx`, or the value itself if it is of a kind that cannot be copied. */
static const tv_value *copy_value(tv_ctx *cx, const tv_value *value)
{
    if (value && value->kind == TV_VALUE_TUPLE)
        return tv_value_tuple(cx, copy_tuple(cx, value->tuple));
    if (value && value->kind == TV_VALUE_LAYOUT)
        return TV_MAKE(cx, tv_value, TV_VALUE_LAYOUT, .layout = copy_layout(cx, value->layout),
                       .is_for_shared_memory = value->is_for_shared_memory);
    if (value && value->kind == TV_VALUE_SWIZZLE)
        return tv_value_swizzle(cx, value->swizzle);
    return value;
}

static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    const tv_variables *variables = (const tv_variables *)self;
    const variable *v = tv_map_get(&variables->names, name->text, strlen(name->text));
    if (!v || name->left)
        return NULL;
    if (v->statement)
        return tv_statement_value(cx, self, v->statement, tv_evaluate_arguments(cx, from, name));
    if (name->templated)
        return NULL; /* after `S = 4`, S<3,3,3> is still the swizzle */
    if (!v->value)
        return tv_fail(cx, "'%s' has no value: its definition failed", name->text);
    return copy_value(cx, v->value);
}

static void visit_names(const tv_scope *self, void (*visit)(void *, const char *), void *data)
{
    const tv_map *names = &((const tv_variables *)self)->names;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->slots[i].key)
            visit(data, names->slots[i].key);
}

tv_variables tv_variables_over(const tv_scope *parent)
{
    return (tv_variables){{parent, TV_EXPRESSIONS, look_up, .names = visit_names}};
}

void tv_variables_free(tv_variables *variables)
{
    tv_ctx_free(variables->store);
}

/* Returns the value as stored. */
static const tv_value *store(tv_variables *variables, const char *name, variable v)
{
    tv_ctx *cx = variables->store;
    v.value = copy_value(cx, v.value);
    const char *key = tv_substring(cx, name, strlen(name));
    variable *stored = tv_duplicate(cx, &v, sizeof v);
    if (stored)
        tv_map_put(cx, &variables->names, key, strlen(key), stored);
    return v.value;
}

/* Moves what is still named into a fresh store. False if there is no memory for one. */
static bool compact(tv_variables *variables)
{
    tv_variables fresh = {variables->scope, tv_ctx_new()};
    for (size_t i = 0; fresh.store && i < variables->names.capacity; i++) {
        tv_map_slot slot = variables->names.slots[i];
        if (slot.key)
            store(&fresh, slot.key, *(const variable *)slot.value);
    }
    if (!fresh.store || tv_failed(fresh.store)) {
        tv_variables_free(&fresh);
        return false;
    }
    fresh.compact_at = 2 * fresh.store->bytes + SLACK_BYTES;
    tv_variables_free(variables);
    *variables = fresh;
    return true;
}

bool tv_define(tv_ctx *cx, tv_variables *variables, const tv_statement *statement,
               const tv_value *value)
{
    if ((!variables->store || variables->store->bytes > variables->compact_at) &&
        !compact(variables)) {
        tv_exceed(cx, "out of memory for variables");
        return false;
    }
    variable v = {value};
    if (statement->parameters.count)
        v.statement = tv_duplicate(cx, statement, sizeof *statement);
    const tv_value *stored = store(variables, statement->name, v);
    if (tv_failed(variables->store))
        tv_exceed(cx, "%s", tv_error(variables->store));
    return v.statement || (value && stored == value);
}
