#include "traits/catalog/catalog.h"

#include "base/embedded.h"

extern const tv_embedded tv_catalog_files[];

tv_catalog tv_catalog_load(tv_ctx *cx, const tv_scope *parent)
{
    tv_catalog catalog = {.scope = parent};
    for (const tv_embedded *file = tv_catalog_files; file->name; file++) {
        const char *name = tv_format(cx, "<catalog>/%s", file->name);
        const tv_source *source = tv_source_of(cx, name, file->bytes, file->length);
        const tv_script *script = source ? tv_script_parse(cx, catalog.scope, source) : NULL;
        if (!script)
            break;
        catalog.scope = script->scope;
        TV_PUSH(cx, &catalog.scripts, script);
    }
    return catalog;
}
