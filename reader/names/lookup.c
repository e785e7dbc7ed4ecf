/* C++ name lookup: template parameters, members, bases, then namespaces from the inside out. One
 * unit is searched through before the next is loaded, and a name that the algebra provides is
 * sought only in the user's own text. */
#include "algebra/notation/forward.h"
#include "reader/traits/trait_names.h"
#include "reader/values/entities.h"

static bool is_keyword(const char *name)
{
    return tv_is_among(name, strcspn(name, " "),
                       "bool char short int long signed unsigned float double void true false "
                       "sizeof decltype static_cast");
}

/* A row that only says that a name is not supported hides no header's definition of it. */
bool tv_has_function(const tv_scope *scope, const char *name)
{
    const tv_function *function = tv_find_function(scope, name);
    return function && function->call != tv_unsupported;
}

bool tv_is_builtin(tv_reader *reader, const char *name)
{
    static char yes, no; /* only their addresses are used */
    if (tv_equal(name, "_") || tv_spells_integer(name))
        return true;
    if (reader->outer != &tv_algebra_scope)
        return is_keyword(name) || tv_has_function(reader->outer, name);
    const char *known = tv_map_get(&reader->builtins, name, strlen(name));
    if (!known) {
        known = is_keyword(name) || tv_has_function(reader->outer, name) ? &yes : &no;
        tv_map_put(reader->cx, &reader->builtins, tv_substring(reader->cx, name, strlen(name)),
                   strlen(name), (void *)known);
    }
    return known == &yes;
}

bool tv_is_library_namespace(const char *name)
{
    return tv_equal(name, "std") || tv_equal(name, "cuda") || tv_ends_with(name, "tlass") ||
           (strlen(name) == 4 && tv_ends_with(name, "ute"));
}

/* The last declaration that is visible from `scope`; a definition, if there is one. */
static tv_decl *visible(const tv_cxx_scope *scope, const tv_unit *unit, const tv_decl *owner,
                        const char *name)
{
    tv_decl *decl = tv_declared(unit, owner, name);
    const tv_decl *last = decl;
    while (decl && scope && decl->unit == scope->unit && decl->order >= scope->order)
        decl = decl->earlier;
    if (decl && decl->kind == TV_DECL_CLASS && last->kind == TV_DECL_CLASS)
        return tv_declared(unit, owner, name);
    return decl;
}

/* --- Namespaces --- */

typedef struct {
    const tv_cxx_scope *scope;
    const char *name;
    tv_unit *unit; /* being searched */
    const tv_decl *seen[TV_MAX_DEPTH];
    size_t seen_count;
} search;

static tv_decl *in_namespace(search *s, tv_decl *ns);

static tv_decl *through_using(search *s, const tv_decl *ns, tv_decls directives)
{
    tv_decl *decl = NULL;
    for (size_t i = 0; i < directives.count && !decl && !tv_failed(s->unit->reader->cx); i++) {
        tv_decl *d = directives.at[i];
        if (d->owner != ns || (d->unit == s->scope->unit && d->order >= s->scope->order))
            continue;
        if (!d->target)
            d->target = tv_find_namespace(s->unit->reader, d->owner, d->value);
        decl = d->target ? in_namespace(s, d->target) : NULL;
    }
    return decl;
}

static tv_decl *in_namespace(search *s, tv_decl *ns)
{
    for (size_t i = 0; i < s->seen_count; i++)
        if (s->seen[i] == ns)
            return NULL;
    if (s->seen_count == TV_COUNT(s->seen))
        return tv_exceed(tv_scope_ctx(s->scope),
                         "`using namespace` brings in more than the limit of %d namespaces",
                         TV_MAX_DEPTH);
    s->seen[s->seen_count++] = ns;
    tv_decl *decl = visible(s->scope, s->unit, ns, s->name);
    if (decl || !ns->has_using_directive)
        return decl;
    decl = through_using(s, ns, s->scope->unit->using_directives);
    if (!decl && s->unit != s->scope->unit)
        decl = through_using(s, ns, s->unit->using_directives);
    return decl ? decl : through_using(s, ns, s->unit->reader->using_directives);
}

static tv_decl *in_unit(search *s, tv_unit *unit, tv_decl *ns, bool outwards)
{
    tv_decl *decl = NULL;
    s->unit = unit;
    for (; ns && !decl; ns = outwards ? ns->owner : NULL) {
        s->seen_count = 0;
        decl = ns->kind == TV_DECL_NAMESPACE ? in_namespace(s, ns) : NULL;
    }
    return decl;
}

/* Whether this is CuTe's own definition of a name that the algebra provides. */
static bool is_cute_builtin(const tv_decl *decl)
{
    if (decl->kind == TV_DECL_NAMESPACE)
        return false;
    bool beside_traits = tv_declared(decl->unit, decl->owner, "Copy_Traits");
    return decl->unit->header->role == TV_CORE_HEADER ||
           (decl->kind == TV_DECL_CLASS && beside_traits) ||
           (decl->kind != TV_DECL_ALIAS && decl->kind != TV_DECL_CONSTANT &&
            tv_is_library_namespace(decl->owner->name));
}

static tv_decl *in_namespaces(const tv_cxx_scope *scope, tv_decl *ns, const char *name,
                              bool outwards)
{
    search s; /* `seen` is left unset: it is large, and this runs for every name */
    s.scope = scope;
    s.name = name;
    tv_reader *reader = scope->unit->reader;
    tv_decl *decl = in_unit(&s, scope->unit, ns, outwards);
    if (decl ? decl->kind != TV_DECL_NAMESPACE && is_cute_builtin(decl) &&
                   tv_is_builtin(reader, name)
             : tv_is_builtin(reader, name))
        return NULL;
    /* A second round, as a later import may have a directive that exposes an earlier one's name. */
    for (size_t round = 0; round < 2 && !decl; round++) {
        tv_unit *unit;
        for (size_t i = !round; !decl && (unit = tv_unit_to_search(scope->unit, i)); i++)
            decl = in_unit(&s, unit, ns, outwards);
    }
    /* An import may use what the root file included before it. */
    tv_unit *other = reader->root == scope->unit ? NULL : reader->root;
    for (size_t i = 1; !decl && other && !(decl = in_unit(&s, other, ns, outwards)); i++)
        other = tv_unit_to_search(reader->root, i);
    return decl;
}

/* --- Classes --- */

/* Whether the tokens depend on a template parameter. A member that is no class counts as one, since
 * it may be defined from a parameter. */
static bool mentions_parameter(tv_instance *instance, tv_run tokens)
{
    for (; instance; instance = instance->outer) {
        tv_parameters parameters = tv_parameters_of(instance->decl);
        for (size_t i = 0; parameters.count && i < tokens.count; i++) {
            const char *name = tv_token_text(instance->unit->reader->cx, &tokens.at[i]);
            const tv_decl *member = tv_declared(instance->decl->unit, instance->decl, name);
            if (member && member->kind != TV_DECL_CLASS)
                return true;
        }
        for (size_t i = 0; i < parameters.count; i++)
            if (tv_run_has(tokens, parameters.at[i].name))
                return true;
    }
    return false;
}

void tv_evaluate_bases(tv_instance *instance)
{
    tv_reader *reader = instance->unit->reader;
    tv_assume_host(reader, instance->choice);
    if (instance->bases_known)
        return;
    const tv_device_choice *assumed = reader->assumed;
    reader->assumed = NULL;
    tv_cxx_scope scope = tv_cxx_scope_of(instance->decl, instance);
    tv_ctx *cx = tv_scope_ctx(&scope);
    tv_runs all = tv_run_split(cx, instance->decl->type, ",");
    instance->bases_known = true;
    for (size_t i = 0; i < all.count && !tv_failed(cx); i++) {
        tv_run tokens = all.at[i];
        while (tokens.count && tv_token_among(tokens.at, "public protected private virtual"))
            tokens = tv_run_from(tokens, 1);
        const tv_value *value = tv_evaluate_run(&scope, tokens);
        tv_base base = {tv_instance_in(value), .dependent = mentions_parameter(instance, tokens)};
        if (tv_is_number(value)) {
            base.constant = value;
        } else if (!base.instance || !tv_choose_definition(base.instance)) {
            base.error = tv_can_recover(cx) ? tv_take_error(cx)
                                            : (tv_diagnostic){.message = "it is not a class"};
            base.error.message = tv_format(cx, "its base %s cannot be read: %.500s",
                                           tv_run_text(cx, tokens), base.error.message);
            base.instance = NULL;
        }
        TV_PUSH(cx, &instance->bases, base);
    }
    if (tv_failed(cx)) { /* a later lookup must not take the bases read so far for all of them */
        instance->bases_known = false;
        instance->bases.count = 0;
    }
    instance->choice = reader->assumed;
    tv_assume_host(reader, assumed);
}

static tv_entity in_bases(tv_instance *instance, const char *name, bool dependent_too,
                          tv_diagnostic *cause)
{
    tv_ctx *cx = instance->decl->unit->reader->cx;
    tv_entity result = {0};
    if (!instance->decl->type.count || !tv_spend(cx, 1) || !tv_enter(cx))
        return result;
    tv_evaluate_bases(instance);
    for (size_t i = 0; i < instance->bases.count; i++) {
        tv_base base = instance->bases.at[i];
        if (base.dependent && !dependent_too)
            continue;
        tv_entity entity =
            base.instance ? tv_find_member(base.instance, name, cause) : (tv_entity){0};
        if (entity.decl && result.decl && entity.decl != result.decl)
            tv_fail_at(cx, instance->decl->at, "%s is inherited from two bases", name);
        if (base.constant && tv_equal(name, "value"))
            entity.value = base.constant;
        result = tv_found(entity) ? entity : result;
        if (cause && base.error.message)
            *cause = base.error;
    }
    tv_leave(cx);
    return result;
}

static tv_entity resolve_using(tv_entity entity);

tv_entity tv_find_member(tv_instance *instance, const char *name, tv_diagnostic *cause)
{
    static const char hidden[] = "it has a member that cannot be read, such as an unknown macro";
    if (!tv_choose_definition(instance))
        return (tv_entity){0};
    const tv_decl *class = instance->decl;
    tv_decl *decl = visible(NULL, class->unit, class, name);
    if (decl)
        return resolve_using((tv_entity){decl, instance});
    tv_entity inherited = in_bases(instance, name, true, cause);
    if (!class->incomplete)
        return inherited;
    if (cause)
        *cause = (tv_diagnostic){.message = hidden, .code = TV_E_UNKNOWN_NAME};
    return (tv_entity){0};
}

tv_entity tv_require_member(tv_instance *instance, const char *name, tv_span at)
{
    tv_diagnostic cause = {0};
    tv_entity entity = tv_find_member(instance, name, &cause);
    if (!tv_found(entity))
        tv_fail_with(instance->unit->reader->cx, cause.code, at, "%s has no member %s%s%s",
                     instance->name, name, cause.message ? "; " : "",
                     cause.message ? cause.message : "");
    return entity;
}

static tv_entity in_parameters(tv_instance *instance, const char *name)
{
    tv_parameters parameters = tv_parameters_of(instance->decl);
    for (size_t i = 0; i < parameters.count; i++) {
        if (!tv_equal(parameters.at[i].name, name))
            continue;
        instance->used |= UINT64_C(1) << i % 64;
        tv_ctx *cx = instance->unit->reader->cx;
        const tv_value *value = instance->bound[i];
        tv_run type = parameters.at[i].type;
        if (!value)
            tv_fail(cx, "the parameter %s has no value", name);
        if (tv_run_has(type, "unsigned size_t uint32_t uint64_t")) {
            tv_cxx_scope scope = tv_cxx_scope_of(instance->decl, NULL);
            value = tv_converted(&scope, type, value);
        }
        return (tv_entity){.value = type.count ? tv_mark_run_time(cx, value) : value};
    }
    return (tv_entity){0};
}

/* Whether `scope` is between the braces of this class, and not in its head. */
static bool is_inside(const tv_cxx_scope *scope, const tv_instance *instance)
{
    return instance->decl->kind == TV_DECL_CLASS && scope->order > instance->decl->order;
}

static tv_entity unqualified(const tv_cxx_scope *scope, const tv_node *name)
{
    tv_entity entity = {0};
    for (const tv_local *local = scope->locals; local; local = local->earlier) {
        if (!tv_equal(local->name, name->text))
            continue;
        if (!local->value)
            tv_fail_with(tv_scope_ctx(scope), TV_E_NEEDS_COMPILER, TV_NOWHERE,
                         "%s is not deduced, which needs --cxx", name->text);
        return (tv_entity){.value = local->value};
    }
    if (scope->ns && scope->ns->kind == TV_DECL_ENUM)
        entity = (tv_entity){visible(scope, scope->unit, scope->ns, name->text), scope->instance};
    for (tv_instance *in = scope->instance; in && !tv_found(entity); in = in->outer) {
        entity = in_parameters(in, name->text);
        if (tv_found(entity) || !is_inside(scope, in))
            continue;
        entity = (tv_entity){visible(scope, in->decl->unit, in->decl, name->text), in};
        if (entity.decl)
            return resolve_using(entity);
        if (!name->templated && tv_equal(name->text, in->decl->name))
            entity.value =
                tv_value_type(tv_scope_ctx(scope), (tv_type){in->name, in->arguments, 0, in});
        else
            entity = in_bases(in, name->text, false, NULL);
    }
    if (tv_found(entity) || tv_failed(tv_scope_ctx(scope)))
        return entity;
    entity = resolve_using((tv_entity){in_namespaces(scope, scope->ns, name->text, true)});
    for (const tv_local *local = scope->locals; local && !tv_found(entity); local = local->earlier)
        if (local->brings_in)
            entity = resolve_using(
                (tv_entity){in_namespaces(scope, local->brings_in, name->text, false)});
    /* Only some compilers look in a dependent base, and never before anything else. */
    if (!tv_found(entity) && scope->instance && is_inside(scope, scope->instance) &&
        !tv_is_builtin(scope->unit->reader, name->text))
        entity = in_bases(scope->instance, name->text, true, NULL);
    return entity;
}

/* What a using-declaration stands for. */
static tv_entity resolve_using(tv_entity entity)
{
    tv_decl *decl = entity.decl;
    if (!decl || decl->kind != TV_DECL_USING || decl->error)
        return entity;
    tv_assume_host(decl->unit->reader, decl->choice);
    if (decl->target)
        return (tv_entity){decl->target};
    tv_cxx_scope scope = tv_cxx_scope_of(decl, entity.in);
    tv_ctx *cx = tv_scope_ctx(&scope);
    if (!decl->node)
        decl->node = tv_parse(cx, decl->value.at, decl->value.count, TV_CXX);
    return decl->node && decl->node->kind == TV_NODE_NAME ? tv_look_up(&scope, decl->node) : entity;
}

static tv_entity qualified(const tv_cxx_scope *scope, const tv_node *name)
{
    const tv_node *left = name->left;
    tv_reader *reader = scope->unit->reader;
    if (left->kind != TV_NODE_NAME)
        return (tv_entity){0};
    tv_entity owner = {0};
    if (!left->left && tv_is_library_namespace(left->text) && tv_is_builtin(reader, name->text))
        owner.decl = tv_declared(scope->unit, reader->global, left->text);
    else
        owner = tv_look_up(scope, left);

    if (owner.decl && owner.decl->kind == TV_DECL_NAMESPACE) {
        tv_decl *decl = in_namespaces(scope, owner.decl, name->text, false);
        return resolve_using((tv_entity){decl});
    }
    if (!tv_found(owner))
        return owner;
    const tv_value *value = tv_entity_value(scope, owner, left);
    tv_instance *instance = tv_instance_in(value);
    if (instance && instance->primary && instance->primary->kind == TV_DECL_ENUM) {
        tv_decl *item = tv_declared(instance->primary->unit, instance->primary, name->text);
        if (!item)
            tv_fail_at(reader->cx, name->at, "%s has no enumerator %s", instance->name, name->text);
        return (tv_entity){item, instance->outer};
    }
    if (instance && instance->primary && reader->export) /* or else it may be its trait's member */
        return tv_find_member(instance, name->text, NULL);
    return instance ? tv_require_member(instance, name->text, name->at) : (tv_entity){0};
}

static tv_entity trait_named(const tv_cxx_scope *scope, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_values arguments = tv_template_arguments(scope, name->items, true);
    tv_instance *instance =
        TV_MAKE(cx, tv_instance, name->text, NULL, arguments, .unit = scope->unit, .ns = scope->ns);
    return (tv_entity){.value = tv_value_type(cx, (tv_type){name->text, arguments, 0, instance})};
}

/* A device's branch may declare a name that the host lacks, or hide or specialize one that it has.
 */
static void note_device_name(const tv_cxx_scope *scope, const char *name, bool found)
{
    tv_reader *reader = scope->unit->reader;
    const tv_device_choice *choice = tv_map_get(&scope->unit->device_names, name, strlen(name));
    if (choice && (found ? choice->alone : !tv_is_builtin(reader, name)))
        tv_assume_host(reader, choice);
}

tv_entity tv_look_up(const tv_cxx_scope *scope, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_entity entity = {0};
    bool plain = tv_spells_integer(name->text) && !scope->unit->reader->own_integers &&
                 !(scope->instance && scope->instance->bound) && !scope->locals;
    if (plain || name->dotted || !tv_spend(cx, 1) || !tv_enter(cx))
        return entity;
    if (name->templated && tv_names_trait(name->text))
        entity = trait_named(scope, name);
    else if (name->left)
        entity = qualified(scope, name);
    else if (name->global)
        entity = resolve_using(
            (tv_entity){in_namespaces(scope, scope->unit->reader->global, name->text, false)});
    else
        entity = unqualified(scope, name);
    if (scope->unit->device_names.count && !entity.value)
        note_device_name(scope, name->text, entity.decl != NULL);
    tv_leave(cx);
    return tv_failed(cx) ? (tv_entity){0} : entity;
}
