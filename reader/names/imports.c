/* Units, and the search through their imports: likeliest first, and no further than needed. */
#include "reader/unit.h"

/* NULL if it cannot be read. The error then goes to the header, and not to the context. */
static tv_unit *unit_of(tv_reader *reader, tv_header *header)
{
    tv_ctx *cx = reader->cx;
    if (header->unit || header->error.message || !tv_header_source(reader, header) || !tv_enter(cx))
        return header->unit;
    header->unit = TV_MAKE(cx, tv_unit, .reader = reader, .header = header);
    if (header->unit)
        tv_index(header->unit);
    tv_leave(cx);
    if (tv_failed(cx)) {
        header->error = tv_take_error(cx);
        header->unit = NULL;
    }
    return header->unit;
}

tv_unit *tv_require_unit(tv_reader *reader, tv_header *header)
{
    tv_unit *unit = unit_of(reader, header);
    if (!unit && header->error.message)
        tv_reraise(reader->cx, header->error);
    return unit;
}

/* copy_traits_sm75.hpp is related to copy_sm75.hpp, and not to the far larger mma_sm90.hpp. */
static size_t rank_of(const tv_unit *unit, const tv_header *import)
{
    const char *name = tv_base_name(import->path);
    if (import->role == TV_CORE_HEADER)
        return strstr(name, "config") ? TV_RELATED_IMPORT : TV_CORE_IMPORT;
    const char *own = tv_base_name(unit->header->path);
    bool related = unit->header->role == TV_USER_HEADER
                       ? strstr(name, "copy") != NULL
                       : strncmp(name, own, strcspn(own, "_.")) == 0;
    return related || strstr(name, "config") ? TV_RELATED_IMPORT : TV_ATOM_IMPORT;
}

static void enqueue(tv_unit *unit, tv_import_search *search, tv_header *import)
{
    tv_ctx *cx = unit->reader->cx;
    size_t length = strlen(import->real_path), rank = rank_of(unit, import);
    if (import == unit->header || tv_map_get(&search->seen, import->real_path, length))
        return;
    tv_map_put(cx, &search->seen, import->real_path, length, import);
    TV_PUSH(cx, &search->waiting[rank], import);
}

/* Loads one more import, of one of the first `ranks` ranks. False if none is left. */
static bool extend(tv_unit *unit, tv_import_search *search, size_t ranks)
{
    while (search->imports_seen < unit->imports.count)
        enqueue(unit, search, unit->imports.at[search->imports_seen++]);
    size_t rank = 0;
    while (rank < ranks && search->taken[rank] == search->waiting[rank].count)
        rank++;
    if (rank == ranks || tv_failed(unit->reader->cx))
        return false;
    tv_header *header = search->waiting[rank].at[search->taken[rank]++];
    if (rank == TV_INACTIVE_IMPORT) {
        enqueue(unit, search, header);
        return true;
    }
    tv_unit *next = unit_of(unit->reader, header);
    if (next)
        TV_PUSH(unit->reader->cx, &search->units, next);
    for (size_t i = 0; next && i < next->imports.count; i++)
        enqueue(unit, search, next->imports.at[i]);
    for (size_t i = 0; next && i < next->inactive_imports.count; i++)
        if (next->inactive_imports.at[i] != unit->header)
            TV_PUSH(unit->reader->cx, &search->waiting[TV_INACTIVE_IMPORT],
                    next->inactive_imports.at[i]);
    return true;
}

static tv_unit *import_at(tv_unit *unit, tv_import_search *search, size_t i, size_t ranks)
{
    while (i >= search->units.count)
        if (!extend(unit, search, ranks))
            return NULL;
    return search->units.at[i];
}

tv_unit *tv_unit_to_search(tv_unit *unit, size_t i)
{
    return i ? import_at(unit, &unit->for_names, i - 1,
                         unit->relies_on_includers ? TV_IMPORT_RANKS : TV_INACTIVE_IMPORT)
             : unit;
}

static tv_macro *any_entry(const tv_unit *unit, const tv_token *name, uint32_t before)
{
    tv_macro *macro = tv_macro_get(&unit->macros, name, before);
    return macro ? macro : tv_macro_get(&unit->reader->defines, name, TV_LATEST);
}

tv_macro *tv_unit_macro(const tv_unit *unit, const tv_token *name, uint32_t before)
{
    tv_macro *macro = any_entry(unit, name, before);
    return macro && !macro->undefined ? macro : NULL;
}

tv_unit *tv_unit_defining(tv_unit *unit, const tv_token *name, bool search_all)
{
    bool is_predefined = name->length > 1 && name->text[0] == '_' && name->text[1] == '_';
    if (is_predefined || any_entry(unit, name, TV_LATEST))
        return NULL;
    size_t ranks = search_all || unit->header->role == TV_USER_HEADER ? TV_INACTIVE_IMPORT
                                                                      : TV_RELATED_IMPORT + 1;
    tv_unit *import;
    for (size_t i = 0; (import = import_at(unit, &unit->for_macros, i, ranks)); i++)
        if (tv_unit_macro(import, name, TV_LATEST))
            break;
    return import;
}

typedef struct {
    tv_unit *unit;
    uint32_t before;
    bool imported;
} macro_scope;

static tv_macro *find(void *data, const tv_token *name)
{
    const macro_scope *v = data;
    tv_macro *macro = tv_unit_macro(v->unit, name, v->before);
    bool further = !macro && v->imported && tv_token_is_all_caps(name);
    const tv_unit *import = further ? tv_unit_defining(v->unit, name, true) : NULL;
    return import ? tv_unit_macro(import, name, TV_LATEST) : macro;
}

tv_run tv_unit_expand(tv_unit *unit, tv_run tokens, uint32_t before, bool imported)
{
    macro_scope v = {unit, before, imported};
    return tv_expand((tv_expander){unit->reader->cx, &v, find}, tokens);
}
