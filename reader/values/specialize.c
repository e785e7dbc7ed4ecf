/* Choosing among specializations. Deduction only guesses the parameters; the pattern is then
 * evaluated with the guess and must equal the arguments, so a bad guess cannot choose wrongly.
 * A full specialization is filed under the text of its arguments, and a partial one under "*" and
 * the name of its first argument, so that choosing does not take longer as traits are added. */
#include "reader/traits/trait_names.h"
#include "reader/values/entities.h"

/* If one op has more partial specializations than this, a sample is checked without asking whether
 * another of them would be chosen for it. */
#define MAX_COMPARED 32

static tv_ctx *ctx_of(const tv_decl *decl)
{
    return decl->unit->reader->cx;
}

static bool is_trait(const tv_decl *decl)
{
    return tv_names_trait(decl->name);
}

tv_instance *tv_instance_of(tv_decl *specialization, const tv_value **bound)
{
    return TV_MAKE(ctx_of(specialization), tv_instance, specialization->name,
                   .unit = specialization->unit, .ns = specialization->owner,
                   .decl = specialization, .bound = bound);
}

tv_nodes tv_pattern_nodes(tv_decl *specialization)
{
    if (!specialization->pattern_nodes.count)
        specialization->pattern_nodes =
            tv_argument_nodes(ctx_of(specialization), specialization->pattern);
    return specialization->pattern_nodes;
}

static tv_cxx_scope pattern_scope(tv_instance *instance)
{
    tv_cxx_scope scope = tv_cxx_scope_of(instance->decl, instance);
    scope.ns = instance->decl->lexical;
    return scope;
}

static tv_values leading_values(tv_instance *instance, size_t count)
{
    if (!instance)
        return (tv_values){0};
    tv_cxx_scope scope = pattern_scope(instance);
    tv_nodes nodes = tv_pattern_nodes(instance->decl);
    nodes.count = count < nodes.count ? count : nodes.count;
    return tv_template_arguments(&scope, nodes, is_trait(instance->decl));
}

/* A specialization may leave out the arguments that its primary template has defaults for. */
static tv_values with_defaults(tv_decl *specialization, tv_values pattern)
{
    tv_decl *primary =
        tv_declared(specialization->unit, specialization->owner, specialization->name);
    if (!primary || !primary->templated || specialization->owner->kind != TV_DECL_NAMESPACE)
        return pattern;
    tv_instance instance = {primary->name, primary, pattern, .unit = primary->unit};
    tv_bind_parameters(&instance, specialization->at);
    return instance.arguments;
}

tv_values tv_pattern_values(tv_instance *instance)
{
    return leading_values(instance, SIZE_MAX);
}

/* Each parameter is a type of its own, named "$" and its name. */
static tv_instance *with_placeholders(tv_decl *specialization)
{
    tv_ctx *cx = ctx_of(specialization);
    if (specialization->placeholders)
        return specialization->placeholders;
    tv_parameters parameters = tv_parameters_of(specialization);
    const tv_value **bound = TV_ARRAY(cx, const tv_value *, parameters.count);
    for (size_t i = 0; bound && i < parameters.count; i++)
        bound[i] = tv_value_type(cx, (tv_type){tv_format(cx, "$%s", parameters.at[i].name)});
    return specialization->placeholders = tv_instance_of(specialization, bound);
}

const tv_value *tv_pattern_head(tv_decl *specialization)
{
    tv_values values = leading_values(with_placeholders(specialization), 1);
    const tv_value *head = values.count ? values.at[0] : NULL;
    return head && head->kind == TV_VALUE_TYPE && !strchr(head->type.name, '$') ? head : NULL;
}

/* --- Deduction --- */

typedef struct {
    tv_ctx *cx;
    tv_cxx_scope scope; /* with placeholders */
    tv_parameters parameters;
    const tv_value **bound;
    bool incomplete; /* part of the pattern could not be matched */
} deduction;

static bool assign(deduction *d, const char *name, tv_values values)
{
    for (size_t i = 0; i < d->parameters.count; i++) {
        if (!tv_equal(d->parameters.at[i].name, name))
            continue;
        if (!d->bound[i] && d->parameters.at[i].pack)
            d->bound[i] = tv_value_list(d->cx, values);
        else if (!d->bound[i] && values.count)
            d->bound[i] = values.at[0];
        return true;
    }
    return false;
}

static tv_values tail(tv_values values, size_t from)
{
    return from < values.count ? (tv_values){values.at + from, values.count - from}
                               : (tv_values){0};
}

static void unify(deduction *d, const tv_value *pattern, tv_values values)
{
    d->incomplete |= tv_has_deferred_error(pattern);
    if (!pattern || pattern->kind != TV_VALUE_TYPE)
        return;
    if (pattern->type.name[0] == '$')
        assign(d, pattern->type.name + 1, values);
    else if (values.count && values.at[0]->kind == TV_VALUE_TYPE)
        for (size_t i = 0; i < pattern->type.arguments.count; i++)
            unify(d, pattern->type.arguments.at[i], tail(values.at[0]->type.arguments, i));
}

/* The template arguments that would spell a value. */
static tv_values parts_of(tv_ctx *cx, const tv_value *value)
{
    TV_LIST(const tv_value *) parts = {0};
    if (value->kind == TV_VALUE_TYPE)
        return value->type.arguments;
    if (value->kind == TV_VALUE_LAYOUT) {
        TV_PUSH(cx, &parts, tv_value_tuple(cx, tv_shape(cx, value->layout)));
        TV_PUSH(cx, &parts, tv_value_tuple(cx, tv_stride(cx, value->layout)));
    } else if (value->kind == TV_VALUE_TUPLE && value->tuple->kind == TV_TUPLE_LIST) {
        for (size_t i = 0; i < value->tuple->count; i++)
            TV_PUSH(cx, &parts, tv_value_tuple(cx, value->tuple->items[i]));
    }
    return tv_failed(cx) ? (tv_values){0} : (tv_values){parts.at, parts.count};
}

/* Matches `node` with the first of `values`, or a pack with all of them. */
static void deduce(deduction *d, const tv_node *node, tv_values values)
{
    if (node->kind == TV_NODE_UNARY && tv_equal(node->text, "..."))
        node = node->left;
    bool named = node->kind == TV_NODE_NAME;
    if ((named && !node->left && !node->templated && assign(d, node->text, values)) ||
        !values.count)
        return;
    if (!named || !node->templated) {
        d->incomplete |= !named && node->kind != TV_NODE_INTEGER;
        return;
    }
    const tv_decl *decl = tv_look_up(&d->scope, node).decl;
    if (decl && decl->kind == TV_DECL_ALIAS) {
        tv_node *copy = tv_duplicate(d->cx, node, sizeof *node);
        tv_values pattern =
            tv_template_arguments(&d->scope, (tv_nodes){&copy, copy != NULL}, false);
        unify(d, pattern.count ? pattern.at[0] : NULL, values);
    } else if (!decl && node->items.count &&
               tv_is_among(node->text, strlen(node->text),
                           "Int C constant integral_constant bool_constant")) {
        deduce(d, node->items.at[node->items.count - 1], values);
    } else {
        tv_values parts = parts_of(d->cx, values.at[0]);
        d->incomplete |= !decl && !parts.count && tv_equal(node->text, "Swizzle");
        for (size_t i = 0; i < node->items.count; i++)
            deduce(d, node->items.at[i], tail(parts, i));
    }
}

static const char *key_of(tv_ctx *cx, tv_values values)
{
    tv_text key = {.cx = cx};
    for (size_t i = 0; i < values.count; i++) {
        tv_put_value(&key, values.at[i]);
        tv_put(&key, ";");
    }
    return tv_string(&key);
}

static bool have_one_key(tv_ctx *cx, tv_values a, tv_values b)
{
    tv_mark mark = tv_ctx_mark(cx);
    bool same = tv_equal(key_of(cx, a), key_of(cx, b));
    tv_ctx_rewind(cx, mark);
    return same;
}

static bool any_deferred_error(tv_values values)
{
    for (size_t i = 0; i < values.count; i++)
        if (tv_has_deferred_error(values.at[i]))
            return true;
    return false;
}

static void *undecidable(const tv_decl *specialization)
{
    return tv_fail_at(ctx_of(specialization), specialization->at,
                      "it is not clear whether the specialization %s<%s> applies",
                      specialization->name,
                      tv_run_text(ctx_of(specialization), specialization->pattern));
}

/* Values do not keep `const`, and neither templates nor concepts are values. */
static bool has_unsupported_parameter(const deduction *d, const tv_decl *specialization)
{
    for (size_t i = 0; i < d->parameters.count; i++) {
        const tv_value *value = d->bound[i];
        if (d->parameters.at[i].type.count && value && value->kind == TV_VALUE_TYPE &&
            value->type.name[0] != '$' && !strstr(value->type.name, "::"))
            return true;
    }
    return tv_run_has(specialization->head, "template") ||
           tv_run_has(specialization->pattern, "const volatile");
}

bool tv_meets_constraint(tv_instance *instance)
{
    tv_cxx_scope scope = tv_cxx_scope_of(instance->decl, instance);
    tv_run constraint = instance->decl->constraint;
    return !constraint.count ||
           !tv_int_is(tv_as_int(tv_scope_ctx(&scope), tv_evaluate_run(&scope, constraint)), 0);
}

const tv_value **tv_deduce(tv_decl *specialization, tv_values arguments, bool leading)
{
    tv_ctx *cx = ctx_of(specialization);
    tv_instance *placeholders = with_placeholders(specialization);
    tv_nodes nodes = tv_pattern_nodes(specialization);
    if (!placeholders)
        return NULL;
    bool trait = is_trait(specialization);
    deduction d = {cx, pattern_scope(placeholders), tv_parameters_of(specialization)};
    d.bound = TV_ARRAY(cx, const tv_value *, d.parameters.count + 1);
    size_t count = leading && arguments.count < nodes.count ? arguments.count : nodes.count;
    for (size_t i = 0; i < count && !tv_failed(cx); i++)
        deduce(&d, nodes.at[i], tail(arguments, i));
    if (!tv_failed(cx) && !trait && has_unsupported_parameter(&d, specialization))
        return undecidable(specialization);
    for (size_t i = 0; i < d.parameters.count && !leading && !tv_failed(cx); i++)
        if (!d.bound[i])
            return d.incomplete ? undecidable(specialization) : NULL;

    tv_values pattern = leading_values(tv_instance_of(specialization, d.bound), count);
    for (size_t i = 0; i < pattern.count; i++)
        if (tv_is_disabled(pattern.at[i]))
            return NULL;
    /* Only a trait has no defaults that the pattern could leave out. */
    if (!trait && !leading && pattern.count < arguments.count)
        pattern = with_defaults(specialization, pattern);
    bool unevaluated = !leading && (any_deferred_error(pattern) || any_deferred_error(arguments));
    if (!trait && (unevaluated || pattern.count < arguments.count))
        return undecidable(specialization);
    bool same = have_one_key(cx, pattern, arguments);
    if (same && !trait &&
        (tv_has_erased_qualifiers(cx, pattern) || tv_has_erased_qualifiers(cx, arguments)))
        return undecidable(specialization);
    tv_instance *fitted = same && !leading ? tv_instance_of(specialization, d.bound) : NULL;
    return same && (!fitted || tv_meets_constraint(fitted)) && !tv_failed(cx) ? d.bound : NULL;
}

/* --- Choice --- */

static const char *head_key(tv_ctx *cx, const tv_value *head)
{
    return head && head->kind == TV_VALUE_TYPE ? tv_format(cx, "*%s", head->type.name) : "*";
}

/* The key of a full specialization that is no trait, or "*" if it has to be tried each time. */
static const char *full_key(tv_ctx *cx, tv_decl *decl)
{
    if (decl->owner->kind != TV_DECL_NAMESPACE || tv_run_has(decl->pattern, "const volatile") ||
        !tv_declared(decl->unit, decl->owner, decl->name))
        return "*";
    tv_values pattern = with_defaults(decl, tv_pattern_values(tv_instance_of(decl, NULL)));
    bool known = !tv_failed(cx) && !any_deferred_error(pattern);
    tv_recover(cx);
    return known ? key_of(cx, pattern) : "*";
}

static void sort(tv_ctx *cx, tv_specializations *specializations)
{
    while (specializations->sorted < specializations->all.count && !tv_failed(cx)) {
        tv_decl *decl = specializations->all.at[specializations->sorted++];
        const char *key = "*";
        if (is_trait(decl) && decl->templated)
            key = head_key(cx, tv_pattern_head(decl));
        else if (is_trait(decl))
            key = key_of(cx, tv_pattern_values(tv_instance_of(decl, NULL)));
        else if (!decl->templated)
            key = full_key(cx, decl);
        if (tv_failed(cx) && tv_recover(cx)) /* its own result will say what is wrong */
            continue;
        tv_file_under(cx, &specializations->by_key, key, strlen(key), decl);
        specializations->sorted -= tv_failed(cx);
    }
}

/* Whether everything that fits `a` also fits `b`. */
static bool is_more_specialized(tv_decl *a, tv_decl *b)
{
    if (!a->templated || !b->templated)
        return !a->templated;
    return tv_deduce(b, tv_pattern_values(with_placeholders(a)), false) != NULL;
}

static bool encloses(const tv_decl *owner, const tv_decl *ns)
{
    while (ns && ns != owner)
        ns = ns->owner;
    return ns != NULL;
}

static bool is_element(const tv_value *value)
{
    return value && value->kind == TV_VALUE_TYPE && value->type.bits && !value->type.declaration;
}

/* Whether a partial specialization names an element type where the arguments have another. That
 * rules most of an op's out, with nothing deduced. Its pattern is kept, in its placeholders. */
static bool names_another_type(tv_decl *candidate, tv_values arguments)
{
    tv_instance *placeholders = candidate->templated ? with_placeholders(candidate) : NULL;
    if (!placeholders || is_trait(candidate))
        return false;
    if (!placeholders->arguments.count)
        placeholders->arguments = tv_pattern_values(placeholders);
    tv_recover(ctx_of(candidate));
    tv_nodes nodes = tv_pattern_nodes(candidate);
    for (size_t i = 0; i < placeholders->arguments.count && i < arguments.count && i < nodes.count;
         i++) {
        if (nodes.at[i]->kind != TV_NODE_NAME || nodes.at[i]->templated || nodes.at[i]->left)
            return false;
        const tv_value *own = placeholders->arguments.at[i], *given = arguments.at[i];
        if (is_element(own) && is_element(given) && !tv_equal(own->type.name, given->type.name))
            return true;
    }
    return false;
}

static void consider(tv_instance *instance, tv_decl *candidate)
{
    tv_decl *best = instance->decl;
    if (candidate == best || (instance->primary && candidate->owner != instance->primary->owner))
        return;
    const tv_value **bound = names_another_type(candidate, instance->arguments)
                                 ? NULL
                                 : tv_deduce(candidate, instance->arguments, false);
    if (!bound)
        return;
    bool better = !best || is_more_specialized(candidate, best),
         worse = best && is_more_specialized(best, candidate);
    if (better == worse && best && best->owner != candidate->owner) { /* two ports of CuTe */
        better = encloses(candidate->owner, instance->ns);
        worse = encloses(best->owner, instance->ns);
    }
    if (better == worse)
        tv_fail_at(ctx_of(candidate), candidate->at, "two specializations of %s apply to <%s>",
                   candidate->name, tv_run_text(ctx_of(candidate), candidate->pattern));
    if (better) {
        instance->decl = candidate;
        instance->bound = bound;
    }
}

static void search(tv_instance *instance, const tv_unit *unit)
{
    tv_ctx *cx = unit->reader->cx;
    const char *name = instance->primary ? instance->primary->name : instance->name;
    tv_specializations *specializations = tv_map_get(&unit->specializations, name, strlen(name));
    if (!specializations)
        return;
    sort(cx, specializations);
    tv_values given = instance->arguments;
    if (instance->primary && specializations->all.count && any_deferred_error(given))
        undecidable(specializations->all.at[0]);
    tv_mark mark = tv_ctx_mark(cx);
    const char *keys[] = {key_of(cx, given), head_key(cx, given.count ? given.at[0] : NULL), "*"};
    const tv_decls *lists[TV_COUNT(keys)];
    for (size_t k = 0; k < TV_COUNT(keys); k++)
        lists[k] = tv_map_get(&specializations->by_key, keys[k], strlen(keys[k]));
    tv_ctx_rewind(cx, mark);
    for (size_t k = 0; k < TV_COUNT(lists); k++)
        for (size_t i = 0; lists[k] && i < lists[k]->count && tv_spend(cx, 1); i++)
            consider(instance, lists[k]->at[i]);
}

bool tv_specialize(tv_instance *instance)
{
    tv_reader *reader = instance->unit->reader;
    tv_instance trial = *instance;
    tv_unit *unit;
    trial.decl = NULL;
    if (!tv_enter(reader->cx))
        return false;
    search(&trial, instance->unit);
    if (reader->root && reader->root != instance->unit)
        search(&trial, reader->root);
    if (instance->primary && instance->primary->unit != instance->unit)
        search(&trial, instance->primary->unit);
    for (size_t i = 1;
         !instance->primary && !trial.decl && (unit = tv_unit_to_search(instance->unit, i)); i++)
        search(&trial, unit);
    tv_leave(reader->cx);
    if (!trial.decl || tv_failed(reader->cx))
        return false;
    instance->decl = trial.decl;
    instance->bound = trial.bound;
    return true;
}

bool tv_has_better_specialization(tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    tv_values arguments = tv_pattern_values(trait);
    tv_instance chosen = {trait->name, NULL, arguments, .unit = trait->unit, .ns = trait->ns};
    tv_specializations *specializations =
        tv_map_get(&trait->unit->specializations, trait->name, strlen(trait->name));
    sort(cx, specializations);
    const char *key = head_key(cx, arguments.count ? arguments.at[0] : NULL);
    const tv_decls *same_op = tv_map_get(&specializations->by_key, key, strlen(key));
    bool has_better = !(same_op && same_op->count > MAX_COMPARED) && tv_specialize(&chosen) &&
                      chosen.decl != trait->decl;
    tv_recover(cx);
    return has_better;
}

bool tv_choose_definition(tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    tv_decl *primary = instance->primary;
    if (!instance->decl && (!primary || primary->templated))
        tv_specialize(instance);
    if (!instance->decl && !tv_failed(cx) && primary &&
        (primary->defined || primary->kind != TV_DECL_CLASS))
        instance->decl = primary;
    instance->unit->reader->undefined_instances += !instance->decl && primary && primary->templated;
    if (instance->decl)
        tv_assume_host(instance->unit->reader, instance->decl->choice);
    if (!instance->decl && !tv_failed(cx))
        tv_fail_with(cx, TV_E_UNKNOWN_NAME, TV_NOWHERE,
                     "%s is not defined in this file or its includes",
                     tv_value_text(cx, &(tv_value){TV_VALUE_TYPE,
                                                   .type = {instance->name, instance->arguments}}));
    if (instance->decl && instance->decl->error)
        tv_fail_at(cx, instance->decl->at, "%s", instance->decl->error);
    return instance->decl && !tv_failed(cx);
}
