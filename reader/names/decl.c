/* The table of declarations: for each namespace or class, a map from its members' names. */
#include "reader/names/decl.h"
#include "reader/traits/trait_names.h"

/* The struct that `map` holds under `key`. It starts as `bytes` zeros. */
static void *entry_of(tv_ctx *cx, tv_map *map, const void *key, size_t length, size_t bytes)
{
    void *entry = tv_map_get(map, key, length);
    if (!entry && (entry = tv_alloc(cx, 1, bytes)))
        tv_map_put(cx, map, tv_duplicate(cx, key, length), length, entry);
    return entry;
}

static tv_decl *get(const tv_map *by_owner, const tv_decl *owner, const char *name, size_t length)
{
    const tv_map *members = tv_map_get(by_owner, (const char *)&owner, sizeof owner);
    return members ? tv_map_get(members, name, length) : NULL;
}

static void put(tv_ctx *cx, tv_map *by_owner, const tv_decl *owner, tv_decl *decl)
{
    tv_map *members = entry_of(cx, by_owner, (const void *)&owner, sizeof owner, sizeof *members);
    if (members)
        tv_map_put(cx, members, decl->name, strlen(decl->name), decl);
}

tv_decl *tv_declared(const tv_unit *unit, const tv_decl *owner, const char *name)
{
    return get(&unit->names, owner, name, strlen(name));
}

void tv_declare_in(tv_unit *unit, const tv_decl *owner, tv_decl *decl)
{
    put(unit->reader->cx, &unit->names, owner, decl);
}

static void add_specialization(tv_unit *unit, tv_decl *decl)
{
    tv_ctx *cx = unit->reader->cx;
    tv_specializations *specializations = entry_of(cx, &unit->specializations, decl->name,
                                                   strlen(decl->name), sizeof(tv_specializations));
    if (specializations)
        TV_PUSH(cx, &specializations->all, decl);
    if (decl->kind == TV_DECL_CLASS && tv_names_trait(decl->name))
        TV_PUSH(cx, &unit->traits, decl);
}

void tv_file_under(tv_ctx *cx, tv_map *lists, const char *name, size_t length, tv_decl *decl)
{
    tv_decls *list = entry_of(cx, lists, name, length, sizeof *list);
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
    made->choice = unit->choice;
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

bool tv_evaluates_functions_in(const tv_unit *unit, const tv_decl *owner)
{
    if (unit->header->role != TV_CORE_HEADER)
        return true;
    const tv_decl *outermost = owner;
    while (outermost->owner && outermost->owner->owner)
        outermost = outermost->owner;
    return owner->kind == TV_DECL_NAMESPACE && owner != outermost &&
           tv_ends_with(outermost->name, "tlass");
}

tv_decl *tv_open_namespace(tv_unit *unit, tv_decl *owner, const char *name)
{
    tv_reader *reader = unit->reader;
    tv_decl *ns = get(&reader->namespaces, owner, name, strlen(name));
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

tv_decl *tv_find_namespace(tv_reader *reader, tv_decl *from, tv_run path)
{
    tv_decl *found = NULL;
    for (from = tv_run_is(path, 0, "::") ? reader->global : from; from && !found;
         from = from->owner) {
        found = from;
        for (size_t i = 0; i < path.count && found; i++)
            if (tv_run_is_name(path, i))
                found = get(&reader->namespaces, found, path.at[i].text, path.at[i].length);
    }
    return found;
}

static void put_qualified_name(tv_text *out, const tv_decl *decl)
{
    if (decl->owner && decl->owner->owner) {
        put_qualified_name(out, decl->owner);
        tv_put(out, "::");
    }
    tv_put(out, decl->name);
}

const char *tv_qualified_name(tv_ctx *cx, const tv_decl *decl)
{
    if (!decl->owner || !decl->owner->owner)
        return decl->name;
    tv_text out = {.cx = cx};
    put_qualified_name(&out, decl);
    return tv_string(&out);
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
