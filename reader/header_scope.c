/* A header as a scope of the expression language, for --from. Names are found in any namespace
 * that it opens, and an op stands for its trait. The file is indexed at the first lookup. */
#include "reader/cxx/cxx.h"
#include "reader/traits/trait_names.h"

typedef struct {
    tv_scope scope;
    tv_reader *reader;
    tv_header *header;
    tv_strings ancestors;
} header_scope;

/* The trait's instance that a type is, or that it is the op of; or NULL. */
static tv_instance *trait_instance(tv_reader *reader, const tv_value *type)
{
    tv_instance *class = tv_instance_in(type);
    if (class && !class->primary && tv_names_trait(class->name))
        return tv_choose_definition(class) ? class : NULL;
    for (const tv_trait_template_row *row = tv_trait_templates; row->name; row++) {
        const tv_value **arguments = TV_ARRAY(reader->cx, const tv_value *, 1);
        tv_instance *trait = TV_MAKE(reader->cx, tv_instance, row->name, NULL, {arguments, 1},
                                     .unit = reader->root, .ns = class ? class->ns : NULL);
        if (!trait)
            break;
        arguments[0] = type;
        if (tv_specialize(trait))
            return trait;
    }
    return NULL;
}

/* The op alone, in a trait that keeps only the ThrID of `trait`, which may be NULL. */
static tv_trait *bare_op(tv_reader *reader, const tv_value *type, tv_trait *trait)
{
    tv_op op = tv_op_of_type(reader->cx, type, trait ? trait->kind : TV_COPY_TRAIT);
    if (!trait && !op.body.source && !op.src.known)
        op = tv_op_of_type(reader->cx, type, TV_MMA_TRAIT);
    if (!op.body.source && !op.src.known)
        return trait;
    return TV_MAKE(reader->cx, tv_trait, op.kind, .name = tv_instance_in(type)->name,
                   .at = {reader->root->header->source}, .op = op,
                   .thr_id = trait ? trait->thr_id : (tv_member){0});
}

static tv_trait *read_trait(tv_reader *reader, tv_instance *instance)
{
    const tv_device_choice *assumed = reader->assumed;
    tv_trait *trait = tv_trait_of(tv_sample_named(instance));
    if (trait && trait->state == TV_TRAIT_UNREADABLE && !trait->malformed.message &&
        reader->options.cxx && !instance->decl->error) {
        TV_PUSH(reader->cx, &reader->queries, (tv_trait_instance){trait, instance});
        tv_reader_compile(reader);
    }
    if (assumed || !trait || !trait->needs_arch) /* what only its op assumed changes no layout */
        reader->assumed = assumed;
    return trait;
}

/* An op as its trait, and anything else as it is. */
static const tv_value *exported(tv_reader *reader, const tv_value *value)
{
    tv_ctx *cx = reader->cx;
    if (!value || value->kind != TV_VALUE_TYPE || value->type.bits)
        return value;
    const tv_scope *outer = reader->outer;
    reader->outer = &tv_algebra_scope; /* a header's trait must not take names from the catalog */
    reader->export = NULL;
    tv_instance *instance = trait_instance(reader, value);
    tv_trait *trait = instance ? read_trait(reader, instance) : NULL;
    if (reader->options.bare_ops && !tv_failed(cx))
        trait = bare_op(reader, value, trait);
    reader->outer = outer;
    reader->export = exported;
    if (trait && trait->state != TV_TRAIT_READ)
        return tv_fail_at(cx, trait->at, "the trait of %s cannot be read: %s", trait->name,
                          trait->reason);
    return trait ? tv_value_object(cx, &tv_trait_class, trait) : tv_failed(cx) ? NULL : value;
}

/* --- Calls from outside --- */

/* What a call from outside changes in the reader. The reader's own evaluation may come back here,
 * through the scope of an earlier --from. */
typedef struct {
    tv_reader reader;
    bool as_cute;
    size_t warnings;
} outside;

static outside enter(const header_scope *h)
{
    tv_reader *reader = h->reader;
    outside before = {*reader, reader->cx->as_cute, reader->cx->warning_count};
    reader->ancestors = h->ancestors;
    reader->outer = h->scope.parent;
    reader->export = exported;
    reader->assumed = NULL;
    reader->cx->as_cute = true;
    reader->root = tv_require_unit(reader, h->header);
    return before;
}

/* Errors and warnings belong to the context that asked. */
static void move_diagnostics(tv_ctx *own, tv_ctx *asking, size_t first_warning)
{
    if (own == asking)
        return;
    for (size_t i = first_warning; i < own->warning_count; i++)
        tv_warn(asking, tv_warning_at(own, i).at, "%s", tv_warning_at(own, i).message);
    tv_keep_warnings(own, first_warning);
    if (tv_failed(own))
        tv_reraise(asking, tv_take_error(own));
    tv_reset_steps(own);
}

/* Whatever the host's branch gave for `name`, a device's may give something else. */
static void leave(const header_scope *h, const outside *before, tv_ctx *asking, const char *name)
{
    tv_reader *reader = h->reader;
    tv_ctx *cx = reader->cx;
    if (reader->assumed && cx != asking) {
        tv_take_error(cx);
        tv_raise_code(cx, TV_LIMIT, TV_E_NEEDS_ARCH, TV_NOWHERE, "%s %s", name,
                      tv_describe_device_choice(reader, reader->assumed));
    }
    tv_assume_host(reader, before->reader.assumed);
    cx->as_cute = before->as_cute;
    reader->ancestors = before->reader.ancestors;
    reader->outer = before->reader.outer;
    reader->export = before->reader.export;
    reader->root = before->reader.root;
    move_diagnostics(cx, asking, before->warnings);
}

/* Whether --cxx is to evaluate what the reader could not. The reader's error is then dropped. */
static bool is_left_to_compiler(tv_reader *reader, const tv_value *value)
{
    return reader->options.cxx && !reader->assumed && tv_has_deferred_error(value) &&
           tv_recover(reader->cx);
}

typedef struct {
    const header_scope *from;
    tv_entity entity;
    tv_values template_arguments;
    const tv_value *inner; /* NULL if only the compiler can call it */
} header_function;

static const tv_value *call_function(tv_ctx *cx, const void *object, tv_values arguments)
{
    const header_function *f = object;
    tv_reader *reader = f->from->reader;
    outside before = enter(f->from);
    const tv_value *value =
        f->inner ? f->inner->class->apply(reader->cx, f->inner->object, arguments) : NULL;
    if (is_left_to_compiler(reader, value)) {
        tv_cxx_scope scope = tv_cxx_scope_at_end(reader->root);
        value = tv_compiled_value(&scope, f->entity, f->template_arguments, &arguments);
    }
    value = exported(reader, value);
    leave(f->from, &before, cx, f->entity.decl->name);
    return tv_failed(cx) ? NULL : value;
}

static void put_function(tv_text *out, const void *object)
{
    tv_put(out, ((const header_function *)object)->entity.decl->name);
}

static const tv_class function_class = {"a function", put_function, .apply = call_function};

static const tv_value *value_of(const header_scope *h, const tv_cxx_scope *scope, tv_entity entity,
                                const tv_node *name)
{
    tv_ctx *cx = h->reader->cx;
    const tv_value *value = tv_entity_value(scope, entity, name);
    tv_decl_kind kind = entity.decl ? entity.decl->kind : TV_DECL_CLASS;
    bool is_function = kind == TV_DECL_FUNCTION;
    if (!is_function && kind != TV_DECL_ALIAS && kind != TV_DECL_CONSTANT)
        return value;
    if (!is_left_to_compiler(h->reader, value) && (!value || !is_function))
        return value;
    tv_values given = tv_template_arguments(scope, name->items, false);
    if (is_function)
        return tv_value_object(cx, &function_class,
                               TV_MAKE(cx, header_function, h, entity, given, value));
    return tv_compiled_value(scope, entity, given, NULL);
}

/* --- Names --- */

static const tv_node *first_part(const tv_node *name)
{
    while (name->left && name->left->kind == TV_NODE_NAME)
        name = name->left;
    return name;
}

/* The namespace in which the unit's own text declares this, or NULL. */
static tv_decl *namespace_declaring(tv_unit *unit, const tv_node *name)
{
    tv_ctx *cx = unit->reader->cx;
    if (tv_declared(unit, unit->reader->global, name->text))
        return unit->reader->global;
    tv_decl *declared_in = NULL;
    for (size_t i = 0; i < unit->namespaces.count; i++) {
        tv_decl *ns = unit->namespaces.at[i];
        const tv_decl *decl = tv_declared(unit, ns, name->text);
        if (!decl || decl->kind == TV_DECL_USING)
            continue;
        if (declared_in)
            return tv_fail_at(cx, name->at, "%s is in both %s and %s; say which", name->text,
                              tv_qualified_name(cx, declared_in), tv_qualified_name(cx, ns));
        declared_in = ns;
    }
    return declared_in;
}

/* Of a header's functions only the constexpr ones are values, and one that has the name of a
 * built-in one has to be qualified. */
static const tv_value *value_in(const header_scope *h, tv_cxx_scope scope, tv_decl *ns,
                                const tv_node *name)
{
    scope.ns = ns;
    tv_entity entity = tv_look_up(&scope, name);
    if (entity.decl ? entity.decl->kind == TV_DECL_NAMESPACE : !entity.value)
        return NULL;
    if (entity.decl && entity.decl->kind == TV_DECL_FUNCTION &&
        (!entity.decl->result.count ||
         (!name->left && !name->global && tv_has_function(scope.base.parent, name->text))))
        return NULL;
    return value_of(h, &scope, entity, name);
}

static const tv_value *find(const header_scope *h, const tv_scope *from, const tv_node *name)
{
    tv_reader *reader = h->reader;
    tv_unit *unit = reader->root;
    tv_ctx *cx = reader->cx;
    tv_cxx_scope scope = tv_cxx_scope_at_end(unit);
    scope.base.parent = from;
    tv_decl *declared_in = namespace_declaring(unit, first_part(name));
    const tv_value *value = value_in(h, scope, declared_in ? declared_in : reader->global, name);
    for (size_t i = 0; !value && !declared_in && i < unit->namespaces.count; i++)
        value = value_in(h, scope, unit->namespaces.at[i], name);
    if (value || tv_failed(cx) || tv_is_builtin(reader, name->text))
        return exported(reader, value);

    /* A trait may be there without its op; and an import may open other namespaces. */
    tv_node *op = tv_duplicate(cx, name, sizeof *name);
    tv_unit *import;
    for (size_t i = 1; !value && (import = tv_unit_to_search(unit, i)); i++)
        if (import->header->role == TV_ATOM_HEADER &&
            (declared_in = namespace_declaring(import, first_part(name))))
            value = value_in(h, scope, declared_in, name);
    if (value || !op || tv_failed(cx))
        return exported(reader, value);
    tv_values bare = tv_template_arguments(&scope, (tv_nodes){&op, 1}, true);
    value = bare.count ? exported(reader, bare.at[0]) : NULL;
    return tv_object_if(value, &tv_trait_class) ? value : NULL;
}

/* A class with no trait here may have one in an earlier --from, or in the catalog. */
static const tv_value *or_outer_trait(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                                      const tv_node *name, const tv_value *value)
{
    for (const tv_scope *s = self->parent; s && tv_instance_in(value); s = s->parent) {
        const tv_value *other = s->lookup ? s->lookup(cx, s, from, name) : NULL;
        if (!tv_recover(cx))
            return NULL;
        if (other)
            return tv_object_if(other, &tv_trait_class) ? other : value;
    }
    return value;
}

static const tv_value *lookup(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_node *name)
{
    const header_scope *h = (const header_scope *)self;
    outside before = enter(h);
    const tv_value *value = h->reader->root ? find(h, from, name) : NULL;
    leave(h, &before, cx, name->text);
    return tv_failed(cx) ? NULL : or_outer_trait(cx, self, from, name, value);
}

/* A member of a class that an expression holds, as after `K = Config<128>`. */
static const tv_value *member(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                              const tv_value *owner, const tv_node *name)
{
    const header_scope *h = (const header_scope *)self;
    tv_instance *class = tv_instance_in(owner);
    if (!class)
        return NULL;
    outside before = enter(h);
    tv_entity entity = h->reader->root ? tv_find_member(class, name->text, NULL) : (tv_entity){0};
    const tv_value *value = NULL;
    if (tv_found(entity)) {
        tv_cxx_scope scope = tv_cxx_scope_at_end(h->reader->root);
        scope.base.parent = from;
        scope.ns = class->ns;
        value = exported(h->reader, value_of(h, &scope, entity, name));
    }
    leave(h, &before, cx, name->text);
    return tv_failed(cx) ? NULL : value;
}

static void names(const tv_scope *self, void (*visit)(void *data, const char *name), void *data)
{
    const header_scope *h = (const header_scope *)self;
    const tv_unit *unit = h->header->unit;
    for (size_t i = 0; unit && i < unit->names.capacity; i++) {
        const tv_map *members = unit->names.slots[i].value;
        for (size_t k = 0; members && k < members->capacity; k++) {
            const tv_decl *decl = members->slots[k].value;
            if (decl && decl->owner->kind == TV_DECL_NAMESPACE && decl->kind != TV_DECL_FUNCTION)
                visit(data, decl->name);
        }
    }
    for (size_t i = 0; unit && i < unit->traits.count; i++)
        if (!unit->traits.at[i]->templated)
            visit(data, tv_trait_name(h->reader->cx, unit->traits.at[i]->pattern));
}

/* Names are read on demand, so their reader lives in a context that callers cannot rewind. */
static tv_reader *reader_for_scopes(tv_reader *reader)
{
    tv_ctx *own = reader->for_scopes || tv_failed(reader->cx) ? NULL : tv_ctx_child(reader->cx);
    if (own) {
        reader->for_scopes = tv_reader_new(own, &reader->options);
        move_diagnostics(own, reader->cx, own->warning_count);
    }
    return reader->for_scopes;
}

const tv_scope *tv_reader_scope(tv_reader *reader, const char *path, const tv_scope *parent)
{
    tv_reader *own = reader ? reader_for_scopes(reader) : NULL;
    if (!own)
        return NULL;
    tv_header *header = tv_header_named(own, path);
    move_diagnostics(own->cx, reader->cx, own->cx->warning_count);
    header_scope *h =
        TV_MAKE(reader->cx, header_scope, {parent, parent->dialect, lookup, member, names}, own,
                header, own->ancestors);
    return h ? &h->scope : NULL;
}

/* The namespace in which a header of the scope declares this name, or NULL. */
static const tv_decl *namespace_in_scopes(const tv_scope *scope, const char *name)
{
    for (; scope; scope = scope->parent) {
        const header_scope *h = scope->lookup == lookup ? (const header_scope *)scope : NULL;
        tv_unit *unit = h ? h->header->unit : NULL;
        const tv_decl *ns = unit ? namespace_declaring(unit, &(tv_node){.text = name}) : NULL;
        if (unit)
            tv_recover(unit->reader->cx);
        if (ns)
            return ns;
    }
    return NULL;
}

const char *tv_qualify_names(tv_ctx *cx, const tv_scope *scope, const char *text)
{
    tv_run tokens = tv_run_lex(cx, "<op>", text);
    tv_text out = {.cx = cx};
    for (size_t i = 0; i < tokens.count; i++) {
        const char *token = tv_token_text(cx, &tokens.at[i]);
        const tv_decl *ns = tv_run_is_name(tokens, i) && !tv_run_is(tokens, i - 1, "::")
                                ? namespace_in_scopes(scope, token)
                                : NULL;
        bool in_cute = ns && ns->owner && !ns->owner->owner && tv_equal(ns->name, "cute");
        tv_printf(&out, "%s%s%s", i && tokens.at[i].follows_space ? " " : "",
                  ns && !in_cute ? tv_namespace_prefix(cx, ns) : "", token);
    }
    return tv_string(&out);
}
