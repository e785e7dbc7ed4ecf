/* A header as a scope of the expression language, for --from. Names are found in any namespace
 * that it opens, and an op stands for its trait. The file is indexed at the first lookup. */
#include "reader/traits/instances.h"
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
    if (!op.body.source && !op.src.known)
        return trait;
    return TV_MAKE(reader->cx, tv_trait, op.kind, .name = tv_instance_in(type)->name,
                   .at = {reader->root->header->source}, .op = op,
                   .thr_id = trait ? trait->thr_id : (tv_member){0});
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
    tv_trait *trait = instance ? tv_trait_of(tv_sample_named(instance)) : NULL;
    if (reader->options.bare_ops && !tv_failed(cx))
        trait = bare_op(reader, value, trait);
    reader->outer = outer;
    reader->export = exported;
    if (trait && trait->state != TV_TRAIT_READ)
        return tv_fail_at(cx, trait->at, "the trait of %s cannot be read: %s", trait->name,
                          trait->reason);
    return trait ? tv_value_object(cx, &tv_trait_class, trait) : tv_failed(cx) ? NULL : value;
}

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

static const tv_value *value_in(tv_cxx_scope scope, tv_decl *ns, const tv_node *name)
{
    scope.ns = ns;
    tv_entity entity = tv_look_up(&scope, name);
    if (entity.decl ? entity.decl->kind == TV_DECL_NAMESPACE : !entity.value)
        return NULL;
    if (entity.decl && entity.decl->kind == TV_DECL_FUNCTION)
        return NULL;
    return tv_entity_value(&scope, entity, name);
}

static const tv_value *find(tv_unit *unit, const tv_scope *from, const tv_node *name)
{
    tv_reader *reader = unit->reader;
    tv_ctx *cx = reader->cx;
    tv_cxx_scope scope = tv_cxx_scope_at_end(unit);
    scope.base.parent = from;
    tv_decl *declared_in = namespace_declaring(unit, first_part(name));
    const tv_value *value = value_in(scope, declared_in ? declared_in : reader->global, name);
    for (size_t i = 0; !value && !declared_in && i < unit->namespaces.count; i++)
        value = value_in(scope, unit->namespaces.at[i], name);
    if (value || tv_failed(cx) || tv_is_builtin(reader, name->text))
        return exported(reader, value);

    /* A trait may be there without its op; and an import may open other namespaces. */
    tv_node *op = tv_duplicate(cx, name, sizeof *name);
    tv_unit *import;
    for (size_t i = 1; !value && (import = tv_unit_to_search(unit, i)); i++)
        if (import->header->role == TV_ATOM_HEADER &&
            (declared_in = namespace_declaring(import, first_part(name))))
            value = value_in(scope, declared_in, name);
    if (value || !op || tv_failed(cx))
        return exported(reader, value);
    tv_values bare = tv_template_arguments(&scope, (tv_nodes){&op, 1}, true);
    value = bare.count ? exported(reader, bare.at[0]) : NULL;
    return tv_object_if(value, &tv_trait_class) ? value : NULL;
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
    tv_reader *reader = h->reader;
    const tv_reader before = *reader;
    bool as_cute = reader->cx->as_cute;
    size_t warnings = reader->cx->warning_count;
    reader->ancestors = h->ancestors;
    reader->outer = self->parent;
    reader->export = exported;
    reader->cx->as_cute = true;
    reader->root = tv_require_unit(reader, h->header);
    const tv_value *value = reader->root ? find(reader->root, from, name) : NULL;
    reader->cx->as_cute = as_cute;
    reader->ancestors = before.ancestors;
    reader->outer = before.outer;
    reader->export = before.export;
    reader->root = before.root;
    move_diagnostics(reader->cx, cx, warnings);
    return tv_failed(cx) ? NULL : or_outer_trait(cx, self, from, name, value);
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
        TV_MAKE(reader->cx, header_scope, {parent, parent->dialect, lookup, NULL, names}, own,
                header, own->ancestors);
    return h ? &h->scope : NULL;
}
