/* The instances of a partial specialization that are named: by the user, with --instance, or by the
 * header, which specializes the op or gives it an alias. */
#include "reader/traits/instances.h"
#include "reader/ops/op_readers.h"
#include "reader/traits/trait_names.h"

#define MAX_OWN_INSTANCES 128

const char *tv_argument_text(tv_ctx *cx, tv_parameter p, const tv_value *value)
{
    tv_text out = {.cx = cx};
    if (value->kind == TV_VALUE_LIST) {
        for (size_t i = 0; i < value->list.count; i++)
            tv_printf(&out, "%s%s", i ? "," : "", tv_argument_text(cx, p, value->list.at[i]));
        return tv_string(&out);
    }
    bool number = value->kind == TV_VALUE_TUPLE && value->tuple->kind == TV_TUPLE_INT;
    if (number && tv_run_has(p.type, "bool"))
        return tv_int_is(value->tuple->value, 0) ? "false" : "true";
    return tv_format(cx, number && !p.type.count ? "Int<%s>" : "%s", tv_value_text(cx, value));
}

tv_sample tv_sample_named(tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    tv_parameters parameters = tv_parameters_of(instance->decl);
    tv_text text = {.cx = cx};
    for (size_t i = 0; i < parameters.count; i++)
        tv_printf(&text, "%s%s=%s", i ? ";" : "", parameters.at[i].name,
                  tv_argument_text(cx, parameters.at[i], instance->bound[i]));
    return (tv_sample){instance, parameters.count ? tv_string(&text) : NULL};
}

tv_decls tv_specializations_of(const tv_instance *op)
{
    const tv_decl *primary = op && op->primary && op->primary->templated ? op->primary : NULL;
    const tv_specializations *found =
        primary ? tv_map_get(&primary->unit->specializations, primary->name, strlen(primary->name))
                : NULL;
    return found ? found->all : (tv_decls){0};
}

bool tv_has_sample(tv_samples samples, tv_sample sample)
{
    for (size_t i = 0; i < samples.count; i++)
        if (tv_equal(samples.at[i].text, sample.text))
            return true;
    return false;
}

/* Adds the instance for these arguments of the trait, if they are this specialization's. */
static bool add(tv_samples *samples, tv_decl *specialization, tv_values arguments)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    const tv_value **bound = tv_failed(cx) ? NULL : tv_deduce(specialization, arguments, true);
    tv_parameters parameters = tv_parameters_of(specialization);
    for (size_t i = 0; bound && i < parameters.count; i++) {
        tv_parameter p = parameters.at[i];
        if (!bound[i] && !p.pack && p.type.count)
            return false;
        if (!bound[i])
            bound[i] = p.pack ? tv_value_list(cx, (tv_values){0})
                              : tv_evaluate_text(cx, &tv_algebra_scope, "<sample>", "int");
    }
    tv_instance *instance = bound ? tv_instance_of(specialization, bound) : NULL;
    if (!instance)
        return false;
    tv_sample sample = tv_sample_named(instance);
    if (tv_has_better_specialization(instance))
        return false;
    if (tv_has_sample(*samples, sample))
        return true;
    sample.error = tv_sample_error(sample.instance);
    TV_PUSH(cx, samples, sample);
    return !tv_failed(cx);
}

/* The trait's arguments, from `Op<A>`, `Op<A>,B` or `Copy_Traits<Op<A>,B>`. Where the op is no
 * template, `Op<B>` is `Op,B`. */
static tv_values arguments_of_option(tv_decl *specialization, tv_run tokens)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    tv_cxx_scope scope = tv_cxx_scope_of(specialization, NULL);
    scope.order = TV_LATEST;
    tv_nodes nodes = tv_argument_nodes(cx, tokens), pattern = tv_pattern_nodes(specialization);
    if (nodes.count && pattern.count && !nodes.at[0]->left) /* the namespace may be left out */
        nodes.at[0]->left = pattern.at[0]->left;
    if (nodes.count == 1 && pattern.count > 1 && nodes.at[0]->templated &&
        !pattern.at[0]->templated) {
        tv_node *op = nodes.at[0];
        for (size_t i = 0; i < op->items.count; i++)
            TV_PUSH(cx, &nodes, op->items.at[i]);
        op->templated = false;
        op->items = (tv_nodes){0};
    }
    tv_values arguments = tv_template_arguments(&scope, nodes, true);
    for (size_t i = 0; i < arguments.count; i++)
        tv_raise_deferred_errors(cx, arguments.at[i]);
    return arguments;
}

static void add_from_options(tv_samples *samples, tv_decl *specialization, const tv_token *op)
{
    tv_reader *reader = specialization->unit->reader;
    tv_ctx *cx = reader->cx;
    for (size_t i = 0; i < reader->instance_options.count && !tv_failed(cx); i++) {
        tv_instance_option *option = &reader->instance_options.at[i];
        const tv_token *name = tv_op_name(option->tokens);
        if (!name || !tv_same_token(name, op))
            continue;
        option->matched |=
            add(samples, specialization, arguments_of_option(specialization, option->tokens));
        if (tv_failed(cx))
            option->error = tv_take_error(cx).message;
    }
}

static void add_use(tv_samples *samples, tv_decl *specialization, const tv_value *op)
{
    size_t before = samples->count;
    if (!tv_has_deferred_error(op) && add(samples, specialization, (tv_values){&op, 1}) &&
        samples->count > before && samples->at[before].error)
        samples->count = before;
    tv_recover(specialization->unit->reader->cx);
}

/* An instance of the op to which this specialization of it applies. */
static const tv_value *specialized_op(tv_decl *primary, tv_decl *special, tv_trait_kind kind)
{
    tv_samples guesses = special->templated ? tv_guess_samples(special, kind) : (tv_samples){0};
    if (special->templated && !guesses.count)
        return NULL;
    tv_cxx_scope scope = tv_cxx_scope_of(special, guesses.count ? guesses.at[0].instance : NULL);
    tv_node name = {TV_NODE_NAME, .items = tv_pattern_nodes(special), .templated = true};
    return tv_entity_value(&scope, (tv_entity){primary}, &name);
}

/* Adds instances of the op's primary template, for arguments that no specialization of it takes. */
static void add_primary(tv_samples *samples, tv_decl *specialization, tv_decl *primary)
{
    tv_samples guesses = tv_declared(primary->unit, primary, "copy")
                             ? tv_guess_samples(specialization, TV_COPY_TRAIT)
                             : (tv_samples){0};
    for (size_t i = 0; i < guesses.count; i++) {
        tv_values arguments = tv_pattern_values(guesses.at[i].instance);
        add_use(samples, specialization, arguments.count ? arguments.at[0] : NULL);
    }
}

/* Returns whether those are all of the op's instances: it has only a few full specializations. */
static bool add_named_by_header(tv_samples *samples, tv_decl *specialization)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    const tv_instance *op = tv_instance_in(tv_pattern_head(specialization));
    tv_recover(cx);
    if (!op || !op->primary || !op->primary->templated)
        return false;
    tv_decl *primary = op->primary;
    tv_decls forms = tv_specializations_of(op);
    tv_trait_kind kind = tv_trait_kind_of(specialization);
    bool all = forms.count && forms.count <= MAX_OWN_INSTANCES && !primary->defined;
    for (size_t i = 0; i < forms.count && i < MAX_OWN_INSTANCES; i++) {
        all &= !forms.at[i]->templated;
        if (forms.at[i]->owner == primary->owner)
            add_use(samples, specialization, specialized_op(primary, forms.at[i], kind));
    }
    if (forms.count && primary->defined && kind == TV_COPY_TRAIT)
        add_primary(samples, specialization, primary);
    const tv_decls *aliases =
        tv_map_get(&primary->unit->aliases, primary->name, strlen(primary->name));
    for (size_t i = 0; aliases && i < aliases->count && i < MAX_OWN_INSTANCES; i++)
        add_use(samples, specialization, tv_definition_value(aliases->at[i], NULL));
    return all && samples->count;
}

tv_samples tv_samples_of(tv_decl *specialization)
{
    const tv_token *op = tv_op_name(specialization->pattern);
    tv_samples samples = {0};
    if (!specialization->templated || specialization->error) {
        TV_PUSH(specialization->unit->reader->cx, &samples,
                (tv_sample){tv_instance_of(specialization, NULL)});
        return samples;
    }
    if (op)
        add_from_options(&samples, specialization, op);
    if (samples.count)
        return samples;
    TV_EACH_OP_READER (row)
        if (row->samples && op && !samples.count)
            samples = row->samples(specialization, op);
    for (size_t i = 0; i < samples.count; i++)
        samples.at[i].sampled = "sampled: only the shapes that the specification lists were tried";
    bool op_alone = tv_run_find(specialization->pattern, ",") == specialization->pattern.count;
    if (samples.count || (op_alone && add_named_by_header(&samples, specialization)))
        return samples;
    if (!samples.count)
        samples = tv_guess_samples(specialization, tv_trait_kind_of(specialization));
    return tv_complete_samples(specialization, samples);
}
