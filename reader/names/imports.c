/* Units, and the search through their imports: likeliest first, and no further than needed. */
#include "reader/unit.h"

/* NULL, with the context unharmed, if it cannot be read. */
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

static const char *base_name(const tv_header *header)
{
    const char *slash = strrchr(header->path, '/');
    return slash ? slash + 1 : header->path;
}

/* copy_traits_sm75.hpp is kin to copy_sm75.hpp, and not to the far larger mma_sm90.hpp. */
static size_t rank_of(const tv_unit *unit, const tv_header *import)
{
    const char *name = base_name(import);
    if (import->role == TV_CORE_HEADER)
        return strstr(name, "config") ? TV_KIN : TV_CORE;
    const char *own = base_name(unit->header);
    bool kin = unit->header->role == TV_USER_HEADER ? strstr(name, "copy") != NULL
                                                    : strncmp(name, own, strcspn(own, "_.")) == 0;
    return kin || strstr(name, "config") ? TV_KIN : TV_OTHER_ATOMS;
}

static void enqueue(tv_unit *unit, tv_reach *reach, tv_header *import)
{
    tv_ctx *cx = unit->reader->cx;
    size_t length = strlen(import->real_path), rank = rank_of(unit, import);
    if (import == unit->header || tv_map_get(&reach->seen, import->real_path, length))
        return;
    tv_map_put(cx, &reach->seen, import->real_path, length, import);
    TV_PUSH(cx, &reach->waiting[rank], import);
}

/* Loads one more import, of one of the first `ranks` ranks. False if none is left. */
static bool extend(tv_unit *unit, tv_reach *reach, size_t ranks)
{
    while (reach->imports_seen < unit->imports.count)
        enqueue(unit, reach, unit->imports.at[reach->imports_seen++]);
    size_t rank = 0;
    while (rank < ranks && reach->taken[rank] == reach->waiting[rank].count)
        rank++;
    if (rank == ranks || tv_failed(unit->reader->cx))
        return false;
    tv_header *header = reach->waiting[rank].at[reach->taken[rank]++];
    if (rank == TV_DORMANT) {
        enqueue(unit, reach, header);
        return true;
    }
    tv_unit *next = unit_of(unit->reader, header);
    if (next)
        TV_PUSH(unit->reader->cx, &reach->units, next);
    for (size_t i = 0; next && i < next->imports.count; i++)
        enqueue(unit, reach, next->imports.at[i]);
    for (size_t i = 0; next && i < next->dormant.count; i++)
        if (next->dormant.at[i] != unit->header)
            TV_PUSH(unit->reader->cx, &reach->waiting[TV_DORMANT], next->dormant.at[i]);
    return true;
}

static tv_unit *import_at(tv_unit *unit, tv_reach *reach, size_t i, size_t ranks)
{
    while (i >= reach->units.count)
        if (!extend(unit, reach, ranks))
            return NULL;
    return reach->units.at[i];
}

tv_unit *tv_unit_reach(tv_unit *unit, size_t i)
{
    return i ? import_at(unit, &unit->for_names, i - 1, unit->hosted ? TV_RANKS : TV_DORMANT)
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

tv_unit *tv_unit_defining(tv_unit *unit, const tv_token *name, bool thorough)
{
    bool compilers = name->length > 1 && name->text[0] == '_' && name->text[1] == '_';
    if (compilers || any_entry(unit, name, TV_LATEST))
        return NULL;
    size_t ranks = thorough || unit->header->role == TV_USER_HEADER ? TV_DORMANT : TV_KIN + 1;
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
} viewpoint;

static tv_macro *find(void *data, const tv_token *name)
{
    const viewpoint *v = data;
    tv_macro *macro = tv_unit_macro(v->unit, name, v->before);
    bool further = !macro && v->imported && tv_token_is_all_caps(name);
    const tv_unit *import = further ? tv_unit_defining(v->unit, name, true) : NULL;
    return import ? tv_unit_macro(import, name, TV_LATEST) : macro;
}

tv_run tv_unit_expand(tv_unit *unit, tv_run tokens, uint32_t before, bool imported)
{
    viewpoint v = {unit, before, imported};
    return tv_expand((tv_expander){unit->reader->cx, &v, find}, tokens);
}
