/* Intel Xe's 2D block ops and their traits, as sycl-tla writes them. */
#include "reader/ops/families/xe.h"

#include "reader/traits/trait_names.h"
#include "traits/xe/op.h"

/* Whether this is a Copy_Traits that only renumbers the Copy_Traits_ that it derives from. */
static bool is_wrapper(const tv_decl *specialization)
{
    if (!tv_equal(specialization->name, "Copy_Traits") ||
        !tv_run_has(specialization->type, "Copy_Traits_"))
        return false;
    for (tv_member_id id = TV_THR_ID; id <= TV_REF; id++) {
        const tv_decl *own = tv_declared(specialization->unit, specialization, tv_member_name(id));
        bool renames =
            own && own->value.count == 1 && tv_token_among(own->value.at, "SrcLayout DstLayout");
        if (own && own->kind != TV_DECL_USING && !renames &&
            !tv_run_has(own->value, "get_logical_layout"))
            return false;
    }
    return true;
}

/* The argument for a parameter, by its name in copy_traits_xe_2d.hpp; NULL if that is unknown. */
static const tv_value *argument_for(tv_ctx *cx, tv_parameter p, tv_xe block)
{
    const struct {
        const char *name;
        int value;
    } numbers[] = {{"CopyBits", block.element_bits},
                   {"Height", block.rows},
                   {"Width", block.columns * block.count},
                   {"BlockWidth", block.columns}};
    for (size_t i = 0; i < TV_COUNT(numbers); i++)
        if (tv_equal(p.name, numbers[i].name))
            return tv_value_int(cx, tv_int_of(numbers[i].value));
    const char *type =
        tv_equal(p.name, "ValType") ? tv_format(cx, "uint%d_t", block.element_bits) : "int";
    return p.type.count || p.pack ? NULL
                                  : tv_evaluate_text(cx, &tv_algebra_scope, "<sample>", type);
}

static void add_sample(tv_samples *samples, tv_decl *specialization, tv_xe block)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    tv_parameters parameters = tv_parameters_of(specialization);
    const tv_value **bound = TV_ARRAY(cx, const tv_value *, parameters.count + 1);
    for (size_t i = 0; bound && i < parameters.count; i++)
        if (!(bound[i] = argument_for(cx, parameters.at[i], block)))
            return;
    tv_instance *instance = bound ? tv_instance_of(specialization, bound) : NULL;
    if (instance && !tv_sample_error(instance))
        TV_PUSH(cx, samples, tv_sample_named(instance));
}

/* An instance for each shape that the specification lists and that fills a subgroup. */
static tv_samples samples_for(tv_decl *specialization, const tv_token *op)
{
    static const char *const ops[TV_XE_KINDS] = {
        "XE_LOAD_2D", "XE_LOAD_2D_VNNI", "XE_LOAD_2D_TRANSPOSE", "XE_STORE_2D", "XE_PREFETCH_2D"};
    tv_samples samples = {0};
    for (tv_xe_kind kind = 0; kind < TV_XE_KINDS; kind++) {
        tv_xe_blocks blocks = tv_token_is(op, ops[kind])
                                  ? tv_xe_listed(specialization->unit->reader->cx, kind)
                                  : (tv_xe_blocks){0};
        for (size_t i = 0; i < blocks.count; i++) {
            tv_xe block = tv_xe_of(blocks.at[i]);
            if (block.rows * block.columns >= block.lanes) /* each work-item must get a value */
                add_sample(&samples, specialization, block);
        }
    }
    return samples;
}

static tv_instruction builtin_of(tv_instance *class, tv_span *at)
{
    if (!class)
        return (tv_instruction){0};
    tv_entity copy = tv_find_member(class, "copy", NULL);
    tv_recover(class->unit->reader->cx);
    bool defined = copy.decl && copy.decl->kind == TV_DECL_FUNCTION && copy.decl->defined;
    return defined ? tv_xe_builtin_in(copy, at) : (tv_instruction){0};
}

/* The traits of copy_traits_xe_2d.hpp read the registers as a vector of their ValType. */
static void read_view(tv_op *op, tv_instance *trait)
{
    const tv_value *bits = tv_member_value(trait, "ValBits", NULL);
    int64_t n = 0;
    if (bits && bits->kind == TV_VALUE_TUPLE && tv_tuple_get_int64(bits->tuple, &n) && n <= 64) {
        tv_xe block = tv_xe_of(op->instruction);
        block.view_bits = n < 8 ? 8 : (int)n;
        op->instruction = tv_instruction_of(&tv_xe_family, &block, sizeof block);
    } else if (tv_find_member(trait, "ValBits", NULL).decl) {
        op->basis = TV_BASIS_NONE;
        op->why = "its ValBits is not known";
    }
}

static tv_block_members block_members(const tv_op *op, tv_instance *class)
{
    tv_block_members block = {0};
    if (tv_is_prefetch(op->instruction)) {
        block.prefetch = builtin_of(class, &block.prefetch_at);
        block.load = builtin_of(class->outer, &(tv_span){0});
        return block;
    }
    block.load = op->instruction;
    tv_instance *prefetch = tv_instance_in(tv_member_value(class, "PREFETCH", NULL));
    block.prefetch = builtin_of(prefetch, &block.prefetch_at);
    if (prefetch && !block.prefetch.family)
        block.prefetch = tv_xe_block(TV_XE_PREFETCH, 0, 0, 0, 0);
    const tv_value *shape = tv_member_value(class, "BlockShape", NULL);
    block.shape = shape && shape->kind == TV_VALUE_TUPLE ? shape->tuple : NULL;
    return block;
}

static tv_op op_by_name(tv_instance *trait)
{
    tv_ctx *cx = trait->unit->reader->cx;
    const char *name = tv_trait_name(cx, trait->decl->pattern), *own = strstr(name, "XE_2D_");
    const tv_source *source = trait->decl->at.source;
    if (!own || (own > name && own[-1] != ':'))
        return (tv_op){0};
    return tv_xe_op_named(cx, own, source && strstr(source->text, "XE_2D_Packed_U8"));
}

static void read_op_members(tv_op *op, tv_instance *class)
{
    if (!tv_is_xe(op->instruction))
        return;
    tv_block_members block = block_members(op, class);
    op->block = tv_duplicate(class->unit->reader->cx, &block, sizeof block);
}

/* Adds the type as which the trait reads the registers. An op with no definition is known by the
 * name that its trait gives it. */
static void read_trait_members(tv_op *op, tv_instance *trait)
{
    if (tv_is_xe(op->instruction)) {
        read_view(op, trait);
        return;
    }
    tv_op named = op->basis ? (tv_op){0} : op_by_name(trait);
    if (named.instruction.family && !op->cxx_name) {
        *op = named;
    } else if (named.instruction.family) {
        op->instruction = tv_xe_block(tv_xe_of(named.instruction).kind, 0, 0, 0, 0);
        op->why = op->body.source ? "its copy() calls no block builtin that is known" : op->why;
    }
}

const tv_op_reader tv_xe_reader = {
    .recognise = tv_recognise_xe,
    .builtin_in = tv_xe_builtin_in,
    .read_op_members = read_op_members,
    .read_trait_members = read_trait_members,
    .samples = samples_for,
    .is_wrapper = is_wrapper,
};
