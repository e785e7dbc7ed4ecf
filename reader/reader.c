/* Lists a file's traits in order: those that the index reached, and those that it missed. */
#include "reader/ops/op_readers.h"
#include "reader/traits/instances.h"
#include "reader/traits/trait_names.h"

static void add_define(tv_reader *reader, const char *option)
{
    tv_ctx *cx = reader->cx;
    size_t length = strcspn(option, "=");
    const char *value = option[length] ? option + length + 1 : "1";
    tv_run tokens = tv_run_lex(cx, "-D", tv_format(cx, "%.*s %s", (int)length, option, value));
    tv_macro *macro = length ? tv_macro_parse(cx, tokens) : NULL;
    if (!macro)
        tv_fail(cx, "-D takes NAME or NAME=VALUE, not '%s'", option);
    tv_macro_add(cx, &reader->defines, macro, 0);
}

static void add_instance_option(tv_reader *reader, const char *text)
{
    tv_run tokens = tv_run_lex(reader->cx, "--instance", text);
    size_t name = 0;
    while (tv_run_is(tokens, name + 1, "::"))
        name += 2;
    if (tv_trait_template_at(tokens, name))
        tokens = tv_run_inside(tokens, name + 1);
    TV_PUSH(reader->cx, &reader->instance_options, (tv_instance_option){text, tokens});
}

tv_reader *tv_reader_new(tv_ctx *cx, const tv_reader_options *options)
{
    tv_reader *reader = TV_MAKE(cx, tv_reader, cx, *options, .outer = &tv_algebra_scope,
                                .global = TV_MAKE(cx, tv_decl, TV_DECL_NAMESPACE, ""));
    if (!reader)
        return NULL;
    add_define(reader, "__cplusplus=201703L");
    tv_strings of_arch = options->arch ? tv_arch_macros(cx, options->arch) : (tv_strings){0};
    for (size_t i = 0; i < of_arch.count; i++)
        add_define(reader, of_arch.at[i]);
    for (size_t i = 0; i < options->defines.count; i++)
        add_define(reader, options->defines.at[i]);
    for (size_t i = 0; i < options->instances.count; i++)
        add_instance_option(reader, options->instances.at[i]);
    return tv_failed(cx) ? NULL : reader;
}

const tv_reader_options *tv_options_of_reader(const tv_reader *reader)
{
    return &reader->options;
}

bool tv_check_instances_matched(const tv_reader *reader)
{
    for (size_t i = 0; i < reader->instance_options.count; i++) {
        const tv_instance_option *r = &reader->instance_options.at[i];
        if (!r->matched)
            return tv_fail(reader->cx, "--instance '%s': %s", r->text,
                           r->error ? r->error : "no template in these headers has this instance");
    }
    return true;
}

/* Adds a trait for each instance. False if one of them is unreadable. */
static bool add_instances(tv_decl *specialization, tv_trait_instances *instances)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    tv_reset_steps(cx);
    tv_samples samples = tv_samples_of(specialization);
    bool read = samples.count > 0;
    if (tv_failed(cx) || !samples.count) {
        tv_diagnostic error = tv_take_error(cx);
        tv_trait *trait = tv_new_trait(specialization);
        if (!trait)
            return false;
        tv_mark_unreadable(trait, specialization->unit, error);
        TV_PUSH(cx, instances, (tv_trait_instance){trait});
        return false;
    }
    for (size_t i = 0; i < samples.count; i++) {
        tv_reset_steps(cx);
        tv_trait *trait = tv_trait_of(samples.at[i]);
        if (!trait)
            return false;
        /* After a limit in the op, there is no model to compare --cxx's layouts with. */
        bool limited = tv_failed(cx);
        if (limited)
            tv_mark_unreadable(trait, specialization->unit, tv_take_error(cx));
        TV_PUSH(cx, instances,
                (tv_trait_instance){
                    trait, limited || samples.at[i].error ? NULL : samples.at[i].instance});
        read &= trait->state == TV_TRAIT_READ;
    }
    return read;
}

/* A header may use its includers' declarations, so those headers become its imports. */
static bool import_includers(tv_unit *unit)
{
    if (unit->includers_sought)
        return false;
    unit->includers_sought = true;
    tv_headers includers = tv_includers_of(unit->reader, unit->header);
    for (size_t i = 0; i < includers.count; i++)
        TV_PUSH(unit->reader->cx, &unit->imports, includers.at[i]);
    return unit->relies_on_includers = includers.count > 0;
}

static tv_trait_instances read_declared(tv_unit *unit)
{
    tv_trait_instances instances = {0};
    for (size_t i = 0; i < unit->traits.count && !tv_failed(unit->reader->cx); i++) {
        tv_decl *decl = unit->traits.at[i];
        size_t before = instances.count;
        bool own = decl->at.source == unit->header->source || tv_is_fragment(decl->at.source);
        if (!own || tv_is_wrapper_trait(decl) || add_instances(decl, &instances) ||
            !import_includers(unit))
            continue;
        instances.count = before;
        add_instances(decl, &instances);
    }
    return instances;
}

/* A declaration with an error is left out, since the compiler might see another definition. */
static void note_queries(tv_reader *reader, tv_trait_instances instances)
{
    for (size_t i = 0; reader->options.cxx && i < instances.count && !tv_failed(reader->cx); i++) {
        tv_trait_instance r = instances.at[i];
        bool open = r.trait->state == TV_TRAIT_UNREADABLE && !r.trait->malformed.message;
        if (r.instance && !r.instance->decl->error && (open || reader->options.cxx_for_all))
            TV_PUSH(reader->cx, &reader->queries, r);
    }
}

static tv_traits read_unit(tv_unit *unit)
{
    tv_ctx *cx = unit->reader->cx;
    tv_trait_instances declared = read_declared(unit);
    note_queries(unit->reader, declared);
    tv_reset_steps(cx);
    tv_traits missed = tv_missed_traits(unit), all = {0};
    for (size_t d = 0, m = 0; d + m < declared.count + missed.count && !tv_failed(cx);) {
        bool is_missed =
            d == declared.count ||
            (m < missed.count && missed.at[m]->at.offset < declared.at[d].trait->at.offset);
        TV_PUSH(cx, &all, is_missed ? missed.at[m++] : declared.at[d++].trait);
    }
    for (size_t i = 0; i < unit->warnings.count && all.count; i++)
        tv_warn(cx, unit->warnings.at[i].at, "%s", unit->warnings.at[i].message);
    return tv_failed(cx) ? (tv_traits){0} : all;
}

tv_traits tv_read_traits(tv_reader *reader, const char *path)
{
    tv_header *header = reader ? tv_header_named(reader, path) : NULL;
    if (!header || !tv_may_hold_traits(reader, header))
        return (tv_traits){0};
    tv_unit *unit = tv_require_unit(reader, header);
    if (!unit)
        return (tv_traits){0};
    bool as_cute = reader->cx->as_cute;
    reader->cx->as_cute = true;
    reader->root = unit;
    tv_traits traits = read_unit(unit);
    reader->root = NULL;
    reader->cx->as_cute = as_cute;
    return traits;
}
