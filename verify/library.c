#include "verify/library.h"

#include "algebra/notation/conflict.h"
#include "sim/costs/cost_functions.h"
#include "sim/plans/tiled_copy.h"
#include "sim/plans/tma_copy.h"
#include "sim/plans/xe_copy.h"
#include "traits/dsl/dsl.h"
#include "traits/gmma/descriptor.h"
#include "traits/schemes/schemes.h"
#include "traits/tiled/tiled.h"
#include "traits/tma/builder.h"
#include "traits/tmem/tmem.h"
#include "traits/xe/op.h"
#include "verify/chains/chains.h"
#include "verify/files.h"

/* The function tables of the layers above the algebra. */
static const struct {
    const tv_function *functions;
    const char *topic;
    const tv_function *foreign;
} tables[] = {
    {tv_trait_functions, "Traits"},
    {tv_tiled_functions, "Tiled copies and MMAs"},
    {tv_share_functions},
    {tv_copy_functions},
    {tv_gmma_functions, "Descriptors and selectors"},
    {tv_selector_functions},
    {tv_tma_functions, "TMA"},
    {tv_tma_builder_functions},
    {tv_tma_atom_functions},
    {tv_tma_op_functions},
    {tv_tmem_functions, "Tensor memory"},
    {tv_chain_functions, "Chains"},
    {tv_cost_functions, "Bank conflicts"},
    {tv_best_swizzle_functions},
    {tv_tile_loader_functions, "Older schemes"},
    {tv_coop_load_functions},
    {tv_fragment_functions},
    {tv_xe_functions, "Intel Xe"},
    {tv_xe_prefetch_functions},
    {tv_xe_copy_functions},
    {.foreign = tv_dsl_tiled_functions},
    {.foreign = tv_dsl_copy_functions},
    {.foreign = tv_dsl_mma_functions},
    {.foreign = tv_dsl_tmem_functions},
    {.foreign = tv_dsl_tma_functions},
    {.foreign = tv_dsl_tma_builder_functions},
};

static const tv_scope *with_script(tv_ctx *cx, const tv_scope *scope, const char *path)
{
    const tv_source *source = tv_source_read(cx, path);
    const tv_script *script = source && tv_check_no_conflict(cx, source, TV_EXPRESSIONS)
                                  ? tv_script_parse(cx, scope, source)
                                  : NULL;
    for (size_t i = 0; script && i < script->count; i++)
        if (script->entries[i].error.message)
            return tv_fail_at(cx, script->entries[i].error.at, "%s",
                              script->entries[i].error.message);
    return script ? script->scope : NULL;
}

const tv_library *tv_library_open(tv_ctx *cx, const tv_library_options *options)
{
    const tv_scope *scope = &tv_algebra_scope;
    for (size_t i = 0; i < TV_COUNT(tables); i++)
        scope = TV_MAKE(cx, tv_scope, .parent = scope, .functions = tables[i].functions,
                        .topic = tables[i].topic, .foreign = tables[i].foreign);
    tv_catalog catalog = tv_catalog_load(cx, scope);
    tv_reader *reader = tv_reader_new(cx, &options->reader);

    scope = catalog.scope;
    tv_diagnostics errors = {0};
    tv_walk walk = {cx, &errors};
    for (size_t i = 0; i < options->from.count && !tv_failed(cx); i++) {
        tv_strings files = tv_find_files(&walk, options->from.at[i]);
        if (errors.count)
            return tv_fail(cx, "%s", errors.at[0].message);
        for (size_t j = 0; j < files.count && !tv_failed(cx); j++)
            scope = tv_is_script(files.at[j]) ? with_script(cx, scope, files.at[j])
                                              : tv_reader_scope(reader, files.at[j], scope);
    }
    return TV_MAKE(cx, tv_library, scope, catalog, reader);
}
