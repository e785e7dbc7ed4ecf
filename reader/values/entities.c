/* The values of declarations: aliases, constants, enumerators and classes. */
#include "reader/values/entities.h"

/* --- Expressions --- */

tv_instance *tv_instance_in(const tv_value *value)
{
    return value && value->kind == TV_VALUE_TYPE ? (tv_instance *)value->type.declaration : NULL;
}

/* T[N] is the type named "[]", with the arguments T and N. */
static const tv_value *array_type(const tv_cxx_scope *scope, const tv_node *node)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    const tv_value **parts = TV_ARRAY(cx, const tv_value *, 2);
    if (!parts)
        return NULL;
    parts[0] = tv_evaluate(cx, &scope->base, node->left);
    parts[1] = tv_failed(cx) ? NULL : tv_evaluate(cx, &scope->base, node->items.at[0]);
    int64_t bits = 0, each = parts[1] && parts[0]->kind == TV_VALUE_TYPE ? parts[0]->type.bits : 0;
    if (each && parts[1]->kind == TV_VALUE_TUPLE && parts[1]->tuple->kind == TV_TUPLE_INT &&
        (!tv_int_fits(parts[1]->tuple->value) ||
         __builtin_mul_overflow(each, parts[1]->tuple->value.word, &bits) || bits < 0))
        bits = 0;
    return tv_value_type(cx, (tv_type){"[]", {parts, 2}, bits});
}

const tv_value *tv_evaluate_at(const tv_cxx_scope *scope, const tv_node *node, bool is_type)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!node || tv_failed(cx))
        return NULL;
    if (is_type && node->kind == TV_NODE_INDEX && node->items.count == 1)
        return array_type(scope, node);
    tv_entity entity = {0};
    if (node->kind == TV_NODE_NAME && scope->base.parent != &tv_algebra_scope)
        entity = tv_look_up(scope, node);
    if (tv_found(entity))
        return tv_mark_as_written(cx, node, tv_entity_value(scope, entity, node));
    return tv_failed(cx) ? NULL : tv_evaluate(cx, &scope->base, node);
}

/* The index does not expand the macros of imports, and one of them may have caused the error. */
static const tv_value *evaluate_with_imports(const tv_cxx_scope *scope, tv_run tokens, bool is_type)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    bool all_caps = false;
    for (size_t i = 0; i < tokens.count && cx->status == TV_INVALID; i++)
        all_caps |= tv_token_is_all_caps(&tokens.at[i]) &&
                    tokens.at[i].at.source == cx->error_at.source &&
                    tokens.at[i].at.offset == cx->error_at.offset;
    if (!all_caps)
        return NULL;
    tv_diagnostic first = tv_take_error(cx);
    tv_run expanded = tv_unit_expand(scope->unit, tokens, 0, true);
    if (tv_equal(tv_run_text(cx, expanded), tv_run_text(cx, tokens)))
        return tv_reraise(cx, first);
    return tv_evaluate_at(scope, tv_parse(cx, expanded.at, expanded.count, TV_CXX), is_type);
}

const tv_value *tv_evaluate_run(const tv_cxx_scope *scope, tv_run tokens)
{
    if (!tokens.count)
        return tv_fail(tv_scope_ctx(scope), "an expression is missing");
    return tv_evaluate_at(scope, tv_parse(tv_scope_ctx(scope), tokens.at, tokens.count, TV_CXX),
                          false);
}

int tv_count_of(const tv_cxx_scope *scope, tv_run tokens, int most)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_int n = tv_as_int(cx, tv_evaluate_run(scope, tokens));
    bool known = !tv_failed(cx) && tv_int_fits(n) && n.word > 0 && n.word <= most;
    tv_recover(cx);
    return known ? (int)n.word : 0;
}

/* --- Declarations --- */

tv_run tv_bare_type(tv_run type)
{
    while (type.count > 1 &&
           (tv_token_among(type.at, "static inline constexpr consteval const friend __host__ "
                                    "__device__ __forceinline__") ||
            (tv_token_is_all_caps(type.at) && tv_run_is_name(type, 1))))
        type = tv_run_from(type, 1);
    while (type.count > 1 && tv_token_among(&type.at[type.count - 1], "const constexpr &"))
        type.count--;
    return type;
}

/* An exact integer stands for a C++ one only if its type holds it. */
const tv_value *tv_converted(const tv_cxx_scope *scope, tv_run type, const tv_value *value)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    type = tv_bare_type(type);
    if (!tv_is_number(value) || !type.count || tv_run_has(type, "auto"))
        return value;
    const tv_value *to = tv_evaluate_run(scope, type);
    tv_recover(cx);
    if (!to || to->kind != TV_VALUE_TYPE || to->type.declaration || tv_equal(to->type.name, "char"))
        return value;
    const tv_value *stored = tv_cast(cx, to, value);
    if (!stored) {
        tv_recover(cx);
        return tv_fail_at(cx, tv_run_span(type), "%s is not an integer type", to->type.name);
    }
    if (stored->kind != TV_VALUE_ANSWER && !tv_int_eq(tv_as_int(cx, stored), tv_as_int(cx, value)))
        return tv_fail_at(cx, tv_run_span(type), "%s does not fit the type %s",
                          tv_value_text(cx, value), to->type.name);
    return tv_mark_run_time(
        cx, stored->kind == TV_VALUE_ANSWER ? tv_value_int(cx, tv_as_int(cx, stored)) : stored);
}

/* `constexpr Layout<...> name{};` is its type. */
static tv_run initialiser(tv_decl *decl)
{
    return decl->value.count || decl->kind != TV_DECL_CONSTANT ? decl->value
                                                               : tv_bare_type(decl->type);
}

const tv_value *tv_definition_value(tv_decl *decl, tv_instance *instance)
{
    tv_cxx_scope scope = tv_cxx_scope_of(decl, instance);
    tv_ctx *cx = tv_scope_ctx(&scope);
    tv_run tokens = initialiser(decl);
    bool is_type = decl->kind == TV_DECL_ALIAS;
    if (!tokens.count)
        return tv_fail_at(cx, decl->at, "%s has no value", decl->name);
    const tv_value **shared = is_type && instance ? tv_shared_value_of(decl) : NULL;
    if (shared && *shared)
        return *shared;
    if (!tv_enter(cx))
        return NULL;
    size_t warnings = cx->warning_count;
    if (!decl->node)
        decl->node = tv_parse(cx, tokens.at, tokens.count, TV_CXX);
    const tv_value *value = tv_evaluate_at(&scope, decl->node, is_type);
    if (!value)
        value = evaluate_with_imports(&scope, tokens, is_type);
    if (decl->kind == TV_DECL_CONSTANT)
        value = tv_converted(&scope, decl->type, value);
    if (shared && warnings == cx->warning_count && !scope.unit->reader->assumed && value &&
        !tv_has_deferred_error(value))
        *shared = value;
    tv_leave(cx);
    return value;
}

static const tv_value *enumerator_value(tv_ctx *cx, tv_entity e)
{
    const tv_value *origin = e.decl->origin ? tv_definition_value(e.decl->origin, e.in) : NULL;
    tv_int start = origin ? tv_as_int(cx, origin) : tv_int_of(0);
    return tv_mark_run_time(cx, tv_value_int(cx, tv_int_add(cx, start, tv_int_of(e.decl->step))));
}

static const char *type_name(tv_ctx *cx, tv_entity e)
{
    if (!e.in)
        return tv_qualified_name(cx, e.decl);
    const tv_value *outer = tv_value_type(cx, (tv_type){e.in->name, e.in->arguments});
    return outer ? tv_format(cx, "%s::%s", tv_value_text(cx, outer), e.decl->name) : "";
}

static const tv_value *instantiate(const tv_cxx_scope *scope, tv_entity e, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_decl *decl = e.decl;
    tv_span at = name ? name->at : decl->at;
    if (decl->templated && !(name && name->templated))
        return tv_fail_at(cx, at, "the template %s needs arguments", decl->name);
    tv_values arguments =
        decl->templated ? tv_template_arguments(scope, name->items, false) : (tv_values){0};
    tv_instance *instance =
        TV_MAKE(cx, tv_instance, type_name(cx, e), decl, arguments, e.in, scope->unit, scope->ns);
    if (instance && decl->templated && tv_enter(cx)) {
        tv_bind_parameters(instance, at);
        tv_leave(cx);
    }
    if (!instance || tv_failed(cx))
        return NULL;
    if (decl->kind == TV_DECL_CLASS || decl->kind == TV_DECL_ENUM)
        return tv_value_type(cx, (tv_type){instance->name, instance->arguments,
                                           tv_struct_bits(decl, scope->unit), instance});
    return tv_choose_definition(instance) ? tv_definition_value(instance->decl, instance) : NULL;
}

static const tv_value *fresh_value(const tv_cxx_scope *scope, tv_entity e, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_decl *decl = e.decl;
    tv_span at = name ? name->at : decl->at;
    if (decl->error && decl->kind != TV_DECL_CLASS) /* a class fails once it is looked into */
        return tv_fail_at(cx, decl->at, "%s cannot be read: %s", decl->name, decl->error);
    switch (decl->kind) {
    case TV_DECL_ALIAS:
    case TV_DECL_CONSTANT:
        return decl->templated ? instantiate(scope, e, name) : tv_definition_value(decl, e.in);
    case TV_DECL_CLASS:
    case TV_DECL_ENUM:
        return instantiate(scope, e, name);
    case TV_DECL_ENUMERATOR:
        return enumerator_value(cx, e);
    case TV_DECL_FUNCTION:
        return tv_function_value(scope, e, name);
    default:
        return tv_fail_at(cx, at, "%s is neither a type nor a constant", decl->name);
    }
}

const tv_value *tv_entity_value(const tv_cxx_scope *scope, tv_entity e, const tv_node *name)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    if (!e.decl)
        return tv_value_or_raise(cx, e.value);
    tv_decl *decl = e.decl;
    tv_reader *reader = scope->unit->reader;
    tv_assume_host(reader, decl->choice);
    if (decl->templated)
        return fresh_value(scope, e, name);
    const char *key = (const char *)&decl->order;
    const tv_value *value =
        e.in ? tv_map_get(&e.in->members, key, sizeof decl->order) : decl->known;
    if (value)
        return value;
    const tv_device_choice *assumed = reader->assumed;
    reader->assumed = NULL;
    value = fresh_value(scope, e, name);
    bool is_the_hosts = reader->assumed != NULL; /* it is not kept, so that each use notes that */
    tv_assume_host(reader, assumed);
    if (is_the_hosts)
        return value;
    if (e.in)
        tv_map_put(cx, &e.in->members, key, sizeof decl->order, (void *)value);
    else
        decl->known = value;
    return value;
}

const tv_value *tv_member_value(tv_instance *class, const char *name, tv_span *at)
{
    tv_cxx_scope scope = tv_cxx_scope_of(class->decl, class);
    tv_entity entity = tv_find_member(class, name, NULL);
    const tv_value *value = entity.decl ? tv_entity_value(&scope, entity, NULL) : NULL;
    if (entity.decl && at)
        *at = entity.decl->whole;
    tv_recover(tv_scope_ctx(&scope));
    return value;
}

/* --- The scope --- */

/* Where CuTe itself is not on the path, cute::SM75_U32x4_LDSM_N is the catalog's. */
static const tv_value *from_outside(tv_ctx *cx, const tv_scope *self, const tv_node *name)
{
    const tv_value *value = NULL;
    tv_node bare = *name;
    bare.left = NULL;
    if (name->left && name->left->kind == TV_NODE_NAME && tv_is_library_namespace(name->left->text))
        for (const tv_scope *s = self->parent; s && !value && !tv_failed(cx); s = s->parent)
            value = s->lookup ? s->lookup(cx, s, self, &bare) : NULL;
    return value;
}

static const tv_value *lookup(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_node *name)
{
    (void)from;
    const tv_cxx_scope *scope = (const tv_cxx_scope *)self;
    tv_entity entity = tv_look_up(scope, name);
    if (entity.decl && entity.decl->kind == TV_DECL_NAMESPACE)
        return NULL;
    const tv_value *value = tv_found(entity) ? tv_entity_value(scope, entity, name) : NULL;
    tv_reader *reader = scope->unit->reader;
    if (!reader->export)
        return value;
    if (value)
        return reader->export(reader, value);
    return tv_is_builtin(reader, name->text) ? NULL : from_outside(cx, self, name);
}

static const tv_value *member(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_value *owner, const tv_node *name)
{
    (void)from;
    tv_instance *instance = tv_instance_in(owner);
    tv_entity entity =
        instance ? tv_require_member(instance, name->text, name->at) : (tv_entity){0};
    return instance && !tv_failed(cx) ? tv_entity_value((const tv_cxx_scope *)self, entity, name)
                                      : NULL;
}

static const tv_value *expand(const tv_scope *self, const tv_node *pattern)
{
    return tv_expand_packs((const tv_cxx_scope *)self, pattern);
}

static bool defines(const tv_scope *self, const char *macro)
{
    const tv_cxx_scope *scope = (const tv_cxx_scope *)self;
    tv_token name = {.text = macro, .length = (uint32_t)strlen(macro), .kind = TV_TOKEN_NAME};
    return tv_unit_macro(scope->unit, &name, scope->order);
}

tv_cxx_scope tv_cxx_scope_of(tv_decl *decl, tv_instance *instance)
{
    return (tv_cxx_scope){
        {decl->unit->reader->outer, TV_CXX, lookup, member, .expand = expand, .defines = defines},
        decl->unit,
        decl->owner,
        instance,
        decl->order};
}

tv_cxx_scope tv_cxx_scope_at_end(tv_unit *unit)
{
    return tv_cxx_scope_of(
        &(tv_decl){.unit = unit, .owner = unit->reader->global, .order = TV_LATEST}, NULL);
}
