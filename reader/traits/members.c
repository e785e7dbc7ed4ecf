/* The members of a trait. */
#include "reader/traits/instances.h"
#include "reader/traits/trait_names.h"

/* The value of a member, and in `*at` its declaration. An error says which member it is about. */
static const tv_value *member_value(tv_instance *instance, const char *name, bool optional,
                                    tv_value_kind kind, tv_span *at)
{
    tv_cxx_scope scope = tv_cxx_scope_of(instance->decl, instance);
    tv_ctx *cx = tv_scope_ctx(&scope);
    tv_diagnostic cause = {0};
    tv_entity entity = tv_find_member(instance, name, &cause);
    if (tv_ctx_status(cx) == TV_LIMIT && !optional) {
        tv_diagnostic limit = tv_take_error(cx);
        return tv_raise(cx, TV_LIMIT, limit.at, "no %s was found: %s", name, limit.message);
    }
    if (!entity.decl && !optional)
        tv_fail_with(cx, cause.code, TV_NOWHERE, "it has no %s%s%s", name,
                     cause.message ? "; " : "", cause.message ? cause.message : "");
    if (!entity.decl || tv_failed(cx))
        return NULL;
    *at = entity.decl->whole;
    const tv_decl *earlier = entity.decl->earlier;
    const tv_value *value = tv_entity_value(&scope, entity, NULL);
    if (earlier && !tv_equal(tv_run_compact_text(cx, earlier->value),
                             tv_run_compact_text(cx, entity.decl->value)))
        tv_fail_at(cx, *at, "it is declared twice");
    if (value && value->kind != kind)
        tv_type_error(cx, value,
                      kind == TV_VALUE_LAYOUT  ? "a layout"
                      : kind == TV_VALUE_TUPLE ? "a shape"
                                               : "a type");
    else if (value && kind != TV_VALUE_TYPE &&
             tv_tuple_holds(tv_as_tuple(cx, value), TV_UNKNOWN_INT))
        tv_fail(cx,
                "%s has the type of a run-time integer, whose value is not in this text; write the "
                "number in its place",
                tv_value_text(cx, value));
    if (!tv_failed(cx))
        return value;
    tv_diagnostic error = tv_take_error(cx);
    return tv_raise_code(cx, error.status, error.code, error.at.source ? error.at : *at, "%s: %s",
                         name, error.message);
}

bool tv_fill_layouts(tv_trait *trait, tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    for (tv_member_id id = 0; id < TV_MEMBERS && !tv_failed(cx); id++) {
        if (!tv_has_member(trait->kind, id))
            continue;
        tv_span at = TV_NOWHERE;
        const tv_value *value = member_value(instance, tv_member_name(id),
                                             tv_is_optional_member(id), TV_VALUE_LAYOUT, &at);
        tv_set_member(trait, id, (tv_member){value ? value->layout : NULL, at});
    }
    if (trait->kind == TV_MMA_TRAIT && !tv_failed(cx)) {
        const tv_value *shape =
            member_value(instance, "Shape_MNK", false, TV_VALUE_TUPLE, &trait->mma.shape_at);
        trait->mma.shape_mnk = shape ? shape->tuple : NULL;
    }
    return !tv_failed(cx);
}

/* A member that is a type, or NULL if there is none that can be evaluated. */
static const tv_value *type_member(tv_instance *instance, const char *name, tv_span *at)
{
    *at = TV_NOWHERE;
    const tv_value *type = member_value(instance, name, true, TV_VALUE_TYPE, at);
    tv_recover(instance->unit->reader->cx);
    return type;
}

/* The names that CUTLASS had before 3.4, and those of Blackwell's scale factors. */
static const char *const other_val_types[] = {
    "ElementAVal", "ElementBVal", "ElementCVal", "ElementDVal", [TV_OPERAND_SFA] = "ValTypeSFA",
    "ValTypeSFB"};
static const char *const other_frg_types[] = {"ElementAFrg", "ElementBFrg", "ElementCFrg"};

static void fill_types(tv_mma_members *mma, tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    tv_span at;
    for (tv_mma_operand i = 0; i <= TV_OPERAND_SFB; i++) {
        const tv_value *type = type_member(instance, tv_val_type_name(i), &at);
        if (!at.source && other_val_types[i])
            type = type_member(instance, other_val_types[i], &at);
        mma->types[i] = tv_val_type_of(cx, type, at);
    }
    for (tv_mma_operand i = 0; i <= TV_OPERAND_C; i++) {
        const tv_value *type = type_member(instance, tv_frg_type_name(i), &at);
        if (!at.source)
            type = type_member(instance, other_frg_types[i], &at);
        mma->fragments[i] = type        ? tv_frg_type_of(cx, type, at)
                            : at.source ? TV_MAKE(cx, tv_frg_type, .type.at = at)
                                        : NULL;
    }
    const tv_value *size = tv_member_value(instance, "SFVecSize", NULL);
    if (size && size->kind == TV_VALUE_TUPLE)
        tv_tuple_get_int64(size->tuple, &mma->sf_vec_size);
}

tv_trait *tv_new_trait(const tv_decl *decl)
{
    tv_ctx *cx = decl->unit->reader->cx;
    return TV_MAKE(cx, tv_trait, tv_trait_kind_of(decl), tv_trait_name(cx, decl->pattern),
                   .at = decl->at, .waivers = tv_waivers_of(cx, decl->whole));
}

void tv_mark_unreadable(tv_trait *trait, const tv_unit *unit, tv_diagnostic error)
{
    tv_ctx *cx = unit->reader->cx;
    const char *place = "";
    if (error.at.source && error.at.source != trait->at.source)
        place = tv_format(cx, " (%s:%zu)", error.at.source->name, tv_span_line(error.at));
    else if (error.at.source && error.at.offset != trait->at.offset)
        place = tv_format(cx, " (line %zu)", tv_span_line(error.at));
    trait->state = TV_TRAIT_UNREADABLE;
    trait->reason =
        tv_format(cx, "%s%s%s", error.message, place, tv_missing_includes_hint(unit, error));
    tv_reset_steps(cx);
}

/* Where the trait's own file declares an op of that name after all: "acme::Load". */
static const char *op_elsewhere(const tv_unit *unit, const char *name)
{
    for (size_t i = 0; i < unit->namespaces.count; i++) {
        const tv_decl *decl = tv_declared(unit, unit->namespaces.at[i], name);
        if (decl && decl->kind != TV_DECL_NAMESPACE && decl->kind != TV_DECL_FUNCTION)
            return tv_qualified_name(unit->reader->cx, decl);
    }
    return NULL;
}

/* Says that nothing declares the trait's op, unless its name chose a model; or else NULL. */
static const char *missing_op(const tv_trait *trait, tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    const tv_token *name = tv_op_name(instance->decl->pattern);
    if (trait->op.cxx_name || trait->op.basis || !name || tv_failed(cx))
        return NULL;
    tv_values arguments = tv_pattern_values(instance);
    const tv_value *op = arguments.count ? arguments.at[0] : NULL;
    const char *text = tv_token_text(cx, name);
    if (!tv_recover(cx) || !op || op->kind != TV_VALUE_TYPE || op->type.declaration ||
        op->type.bits || tv_inactive_type(instance->unit, text))
        return NULL;
    const char *meant = op_elsewhere(instance->unit, text);
    return tv_format(cx, "the op %s was not found, so its trait was checked only against itself%s",
                     trait->name,
                     meant ? tv_format(cx, " (did you mean %s?)", meant)
                           : tv_missing_includes_hint(instance->unit,
                                                      (tv_diagnostic){.code = TV_E_UNKNOWN_NAME}));
}

/* Fills the layouts, and notes whether a device compiler may give others. */
static bool fill_for_device(tv_trait *trait, tv_instance *instance)
{
    tv_reader *reader = instance->unit->reader;
    reader->assumed = NULL;
    bool filled = tv_fill_layouts(trait, instance);
    if (filled && reader->assumed)
        trait->needs_arch =
            tv_format(reader->cx, "it %s", tv_describe_device_choice(reader, reader->assumed));
    return filled;
}

tv_trait *tv_trait_of(tv_sample sample)
{
    tv_instance *instance = sample.instance;
    const tv_decl *decl = instance->decl;
    tv_ctx *cx = decl->unit->reader->cx;
    tv_trait *trait = tv_new_trait(decl);
    if (!trait)
        return NULL;
    trait->instance = sample.text;
    trait->sampled = sample.sampled;
    if (decl->error || sample.error)
        tv_fail(cx, "%s", decl->error ? decl->error : sample.error);
    if (!fill_for_device(trait, instance)) {
        tv_diagnostic error = tv_take_error(cx);
        /* C++ lets such a type be named, and fails only where it is used. */
        if (!sample.text && error.code == TV_E_INCONGRUENT)
            trait->malformed = error;
        tv_mark_unreadable(trait, decl->unit, error);
        if (sample.text && error.code != TV_E_NEEDS_COMPILER)
            trait->reason =
                tv_format(cx, "%s; name other arguments with --instance", trait->reason);
    }
    if (decl->error)
        return trait;
    if (trait->kind == TV_MMA_TRAIT)
        fill_types(&trait->mma, instance);
    trait->op = tv_op_of(instance);
    tv_parameters parameters = tv_parameters_of(instance->decl);
    if (trait->kind == TV_COPY_TRAIT &&
        tv_addressing_in(trait->op.instruction) == TV_BLOCK_ORIGIN && parameters.count == 1 &&
        parameters.at->pack)
        trait->instance = NULL; /* the pack only carries a tensor's strides */
    trait->missing_op = missing_op(trait, instance);
    return trait;
}
