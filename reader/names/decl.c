/* The table of declarations. Its key is the owner's address followed by the name. */
#include "reader/names/decl.h"
#include "reader/traits/trait_names.h"

typedef struct {
    char bytes[256];
    size_t length;
} key;

static void make_key(key *k, const tv_decl *owner, const char *name)
{
    size_t length = strlen(name), room = sizeof k->bytes - sizeof owner - sizeof(uint64_t);
    memcpy(k->bytes, (const void *)&owner, sizeof owner);
    memcpy(k->bytes + sizeof owner, name, length < room ? length : room);
    k->length = sizeof owner + length;
    if (length >= room) {
        uint64_t rest = tv_hash(TV_HASH_START, name, length);
        memcpy(k->bytes + sizeof owner + room, &rest, sizeof rest);
        k->length = sizeof k->bytes;
    }
}

static tv_decl *get(const tv_map *map, const tv_decl *owner, const char *name)
{
    key k;
    make_key(&k, owner, name);
    return tv_map_get(map, k.bytes, k.length);
}

static void put(tv_ctx *cx, tv_map *map, const tv_decl *owner, tv_decl *decl)
{
    key k;
    make_key(&k, owner, decl->name);
    const char *kept = tv_duplicate(cx, k.bytes, k.length);
    if (kept)
        tv_map_put(cx, map, kept, k.length, decl);
}

tv_decl *tv_declared(const tv_unit *unit, const tv_decl *owner, const char *name)
{
    return get(&unit->names, owner, name);
}

void tv_declare_in(tv_unit *unit, const tv_decl *owner, tv_decl *decl)
{
    put(unit->reader->cx, &unit->names, owner, decl);
}

static void add_specialization(tv_unit *unit, tv_decl *decl)
{
    tv_ctx *cx = unit->reader->cx;
    tv_specializations *specializations =
        tv_map_get(&unit->specializations, decl->name, strlen(decl->name));
    if (!specializations && (specializations = TV_NEW(cx, tv_specializations)))
        tv_map_put(cx, &unit->specializations, decl->name, strlen(decl->name), specializations);
    if (specializations)
        TV_PUSH(cx, &specializations->all, decl);
    if (decl->kind == TV_DECL_CLASS && tv_names_trait(decl->name))
        TV_PUSH(cx, &unit->traits, decl);
}

void tv_file_under(tv_ctx *cx, tv_map *lists, const char *name, size_t length, tv_decl *decl)
{
    tv_decls *list = tv_map_get(lists, name, length);
    if (!list && (list = TV_NEW(cx, tv_decls)))
        tv_map_put(cx, lists, name, length, list);
    if (list)
        TV_PUSH(cx, list, decl);
}

/* `using A = Op<4>;` shows which arguments Op is meant to take. */
static void note_alias(tv_unit *unit, tv_decl *alias)
{
    size_t open = 0;
    while (open < alias->value.count && !tv_run_is(alias->value, open, "<"))
        open++;
    if (open && open < alias->value.count && !alias->templated &&
        alias->owner->kind == TV_DECL_NAMESPACE)
        tv_file_under(unit->reader->cx, &unit->aliases, alias->value.at[open - 1].text,
                      alias->value.at[open - 1].length, alias);
}

tv_decl *tv_declare(tv_unit *unit, tv_decl decl)
{
    tv_decl *made = tv_duplicate(unit->reader->cx, &decl, sizeof decl);
    if (!made)
        return NULL;
    made->unit = unit;
    made->order = ++unit->order;
    made->lexical = made->lexical ? made->lexical : made->owner;
    unit->reader->own_integers |=
        unit->header->role != TV_CORE_HEADER && tv_spells_integer(made->name);
    if (made->kind == TV_DECL_ALIAS)
        note_alias(unit, made);
    if (made->kind == TV_DECL_FUNCTION && made->owner->kind == TV_DECL_NAMESPACE)
        tv_file_under(unit->reader->cx, &unit->functions, made->name, strlen(made->name), made);
    if (made->specialized) {
        add_specialization(unit, made);
    } else if (*made->name) {
        made->earlier = tv_declared(unit, made->owner, made->name);
        tv_declare_in(unit, made->owner, made);
    }
    return made;
}

tv_decl *tv_open_namespace(tv_unit *unit, tv_decl *owner, const char *name)
{
    tv_reader *reader = unit->reader;
    tv_decl *ns = get(&reader->namespaces, owner, name);
    if (!ns) {
        ns = TV_MAKE(reader->cx, tv_decl, TV_DECL_NAMESPACE, name, owner, owner);
        if (!ns)
            return owner;
        put(reader->cx, &reader->namespaces, owner, ns);
    }
    if (tv_declared(unit, owner, name) != ns) {
        tv_declare_in(unit, owner, ns);
        TV_PUSH(reader->cx, &unit->namespaces, ns);
    }
    return ns;
}

static tv_decl *descend(tv_reader *reader, tv_decl *ns, tv_run path)
{
    for (size_t i = 0; i < path.count && ns; i++) {
        char name[128];
        if (path.at[i].kind != TV_TOKEN_NAME)
            continue;
        if (path.at[i].length >= sizeof name)
            return NULL;
        memcpy(name, path.at[i].text, path.at[i].length);
        name[path.at[i].length] = '\0';
        ns = get(&reader->namespaces, ns, name);
    }
    return ns;
}

tv_decl *tv_find_namespace(tv_reader *reader, tv_decl *from, tv_run path)
{
    tv_decl *found = NULL;
    for (from = tv_run_is(path, 0, "::") ? reader->global : from; from && !found;
         from = from->owner)
        found = descend(reader, from, path);
    return found;
}

const char *tv_qualified_name(tv_ctx *cx, const tv_decl *decl)
{
    if (!decl->owner || !decl->owner->owner)
        return decl->name;
    return tv_format(cx, "%s::%s", tv_qualified_name(cx, decl->owner), decl->name);
}

static tv_parameter parameter_of(tv_ctx *cx, tv_run tokens)
{
    size_t equals = tv_run_find(tokens, "=");
    tv_parameter p = {"", .default_value = tv_run_from(tokens, equals + 1)};
    tokens = tv_run_part(tokens, 0, equals);
    if (tokens.count > 1 && tv_run_is_name(tokens, tokens.count - 1) &&
        !tv_run_is(tokens, tokens.count - 2, "::"))
        p.name = tv_token_text(cx, &tokens.at[--tokens.count]);
    p.pack = tv_run_is(tokens, tokens.count - 1, "...");
    tokens.count -= p.pack;
    if (tokens.count && !tv_token_among(&tokens.at[tokens.count - 1], "class typename"))
        p.type = tokens;
    return p;
}

tv_parameters tv_parameters_of(tv_decl *decl)
{
    tv_ctx *cx = decl->unit->reader->cx;
    if (decl->parameters.count || !decl->templated)
        return decl->parameters;
    tv_parameters all = {0};
    tv_runs pieces = tv_run_split(cx, decl->head, ",");
    for (size_t i = 0; i < pieces.count; i++)
        TV_PUSH(cx, &all, parameter_of(cx, pieces.at[i]));

    /* Defaults may stand on an earlier declaration of the same class. */
    tv_decl *first = decl->earlier;
    if (first && first->kind == TV_DECL_CLASS && tv_enter(cx)) {
        tv_parameters earlier = tv_parameters_of(first);
        for (size_t i = 0; i < all.count && i < earlier.count; i++)
            if (!all.at[i].default_value.count)
                all.at[i].default_value = earlier.at[i].default_value;
        tv_leave(cx);
    }
    if (!tv_failed(cx))
        decl->parameters = all;
    return all;
}
