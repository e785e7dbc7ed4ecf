#include "traits/catalog/catalog.h"

#include "base/embedded.h"
#include "traits/catalog/mma_names.h"
#include "traits/catalog/tensor_memory_ops.h"

extern const tv_embedded tv_catalog_files[];

/* The MMAs and the ops of tensor memory, which are made when they are named. The scripts list
 * some of each family. */
typedef struct {
    tv_scope scope;
    tv_catalog catalog;
} named_scope;

/* The op calls its instruction for each real product, so no one instruction describes it. */
static void make_complex(tv_trait *trait, int parts)
{
    const tv_val_type complex = {"complex<double>", .bits = 128, .sparsity = 1};
    const tv_val_type gauss = {"GaussComplex", .bits = 192, .sparsity = 1};
    for (tv_mma_operand i = 0; i <= TV_OPERAND_D; i++)
        trait->mma.types[i] = i >= TV_OPERAND_C && parts == 3 ? gauss : complex;
    trait->op = (tv_op){.kind = TV_MMA_TRAIT, .why = "it is several instructions"};
}

static const tv_value *look_up(tv_ctx *cx, const tv_scope *self, const tv_scope *from,
                               const tv_node *name)
{
    (void)self;
    if (name->left) {
        const char *owner = name->left->kind == TV_NODE_NAME ? name->left->text : "";
        bool is_option = tv_is_among(owner, strlen(owner), "SparseSel Saturate");
        return is_option ? tv_value_type(cx, (tv_type){tv_format(cx, "%s::%s", owner, name->text)})
                         : NULL;
    }
    const tv_trait *copy = tv_catalog_tensor_memory_op(cx, name->text);
    if (copy || tv_failed(cx))
        return tv_value_object(cx, &tv_trait_class, copy);
    tv_mma_name found = tv_read_mma_name(name->text, (tv_values){0});
    if (!found.instruction.family && !found.needs)
        return NULL;
    tv_values arguments = tv_evaluate_arguments(cx, from, name);
    found = tv_failed(cx) ? found : tv_read_mma_name(name->text, arguments);
    if (found.needs)
        return tv_fail(cx, "%s needs the template arguments <%s>", name->text, found.needs);
    const char *text = tv_value_text(cx, tv_value_type(cx, (tv_type){name->text, arguments}));
    const char *error = tv_instruction_error(cx, found.instruction);
    if (error)
        return tv_fail(cx, "there is no %s: %s", text, error);
    tv_trait *trait = tv_catalog_mma(cx, found.instruction);
    if (!trait)
        return NULL;
    trait->name = found.defaults ? tv_format(cx, "%s%s", text, found.defaults) : text;
    if (found.complex_parts)
        make_complex(trait, found.complex_parts);
    return tv_value_object(cx, &tv_trait_class, trait);
}

static void visit_names(const tv_scope *self, void (*visit)(void *, const char *), void *data)
{
    const tv_catalog *catalog = &((const named_scope *)self)->catalog;
    for (size_t i = 0; i < catalog->scripts.count; i++) {
        for (size_t k = 0; k < catalog->scripts.at[i]->count; k++) {
            const tv_statement *listed = &catalog->scripts.at[i]->entries[k].statement;
            if (!listed->name && listed->expression->kind == TV_NODE_NAME)
                visit(data, listed->expression->text);
        }
    }
}

tv_catalog tv_catalog_load(tv_ctx *cx, const tv_scope *parent)
{
    named_scope *by_name =
        TV_MAKE(cx, named_scope, {parent, TV_EXPRESSIONS, look_up, .names = visit_names});
    if (!by_name)
        return (tv_catalog){parent};
    tv_catalog catalog = {&by_name->scope};
    for (const tv_embedded *file = tv_catalog_files; file->name; file++) {
        const char *name = tv_format(cx, "<catalog>/%s", file->name);
        const tv_source *source = tv_source_of(cx, name, file->bytes, file->length);
        const tv_script *script = source ? tv_script_parse(cx, catalog.scope, source) : NULL;
        if (!script)
            break;
        catalog.scope = script->scope;
        TV_PUSH(cx, &catalog.scripts, script);
    }
    by_name->catalog = catalog;
    return catalog;
}
