/* Every instance of a partial specialization, where its static_asserts, enums and specializations
 * leave few.
 *
 * Only the parameters that can change a layout or where the data goes are varied; the rest change
 * only as far as the static_asserts need. One that turns out to have no bound, or too many values,
 * is narrowed to the values that the header singles out, and the search starts again. So is one
 * whose bound is relative to an unbounded one. The template is then said to be sampled in them. */
#include "reader/ops/op_readers.h"
#include "reader/traits/domains.h"
#include "reader/traits/trait_names.h"
#include "traits/waiver.h"

/* An MMA takes far longer to check than a copy. */
enum { MOST_COPIES = 64, MOST_MMAS = 16, MOST_TRIALS = 4096 };

typedef struct {
    tv_ctx *cx;
    tv_decl *decl;
    tv_trait_kind kind;
    tv_parameters parameters;
    tv_samples known;
    tv_sample first; /* of those */
    tv_instance *op; /* of the first; NULL if it is no class */
    tv_parameter_domain domains[TV_MAX_PARAMETERS];
    tv_choice_of_arguments choice;
    uint64_t varied, unbounded, narrowed, sampled; /* sets of parameters */
    uint64_t coupled[TV_MAX_PARAMETERS]; /* those that a failed assertion read with each */
    size_t changes[TV_MAX_PARAMETERS];   /* how often each differed from one instance to the next */
    tv_samples found;
} enumeration;

static uint64_t bit(size_t i)
{
    return UINT64_C(1) << i;
}

static tv_trial_value chosen(const enumeration *e, size_t i)
{
    return e->choice.lists[i].at[e->choice.moved[i]];
}

static tv_instance *op_of(tv_instance *trait)
{
    tv_values arguments = tv_pattern_values(trait);
    tv_instance *op = arguments.count ? tv_instance_in(arguments.at[0]) : NULL;
    if (op && op->primary && op->primary->kind == TV_DECL_CLASS)
        tv_choose_definition(op);
    tv_recover(trait->unit->reader->cx);
    return op && op->primary ? op : NULL;
}

/* --- Which parameters are varied --- */

static uint64_t passed_to_op(const enumeration *e)
{
    tv_run op = tv_run_part(e->decl->pattern, 0, tv_run_find(e->decl->pattern, ","));
    uint64_t passed = 0;
    for (size_t i = 0; i < e->parameters.count; i++)
        passed |= tv_run_has(op, e->parameters.at[i].name) ? bit(i) : 0;
    return passed;
}

/* Any argument of a copy op may move its data, unless its trait is a placeholder of one bit. Those
 * of an MMA mostly set flags of its instruction, so they count only if the op branches on them. */
static bool op_depends_on_arguments(const enumeration *e, const tv_trait *trait)
{
    if (e->kind == TV_COPY_TRAIT)
        return !trait->copy.dst.layout || !tv_int_is(tv_size(e->cx, trait->copy.dst.layout), 1);
    if (!e->op || !e->op->decl || tv_specializations_of(e->op).count)
        return e->op != NULL;
    return tv_span_has(e->op->decl->whole, "if constexpr");
}

static uint64_t parameters_to_vary(const enumeration *e)
{
    tv_instance *instance = e->first.instance;
    tv_trait trait = {e->kind};
    size_t warnings = e->cx->warning_count;
    if (!e->first.evaluated) {
        instance->used = 0;
        instance->members = (tv_map){0};
    }
    bool read = !e->first.error && tv_fill_layouts(&trait, instance);
    tv_take_error(e->cx); /* reading the trait raises it again */
    tv_keep_warnings(e->cx, warnings);
    if (!read)
        return bit(e->parameters.count - 1) * 2 - 1;
    return instance->used | (op_depends_on_arguments(e, &trait) ? passed_to_op(e) : 0);
}

/* --- Trials --- */

/* Whether the op's specializations leave it no definition, or one that can do nothing. */
static bool lacks_op(const enumeration *e, tv_instance *instance)
{
    if (!tv_specializations_of(e->op).count)
        return false;
    tv_instance *op = op_of(instance);
    bool has = op && op->decl &&
               (op->decl != op->primary ||
                tv_find_member(op, e->kind == TV_COPY_TRAIT ? "copy" : "fma", NULL).decl);
    tv_recover(e->cx);
    return !has;
}

static bool has_varied(const enumeration *e, bool (*is)(tv_ctx *cx, const tv_value *value))
{
    for (size_t i = 0; i < e->parameters.count; i++)
        if (e->varied & bit(i) && !e->domains[i].closed && is(e->cx, chosen(e, i).value))
            return true;
    return false;
}

static bool is_zero(tv_ctx *cx, const tv_value *value)
{
    return tv_is_number(value) && tv_int_is(tv_as_int(cx, value), 0);
}

static bool is_type(tv_ctx *cx, const tv_value *value)
{
    (void)cx;
    return value->kind == TV_VALUE_TYPE;
}

/* Whether the layouts let it be an instance. One that does not evaluate still is, to be reported,
 * unless a template that it needs refuses the arguments, or a count is 0. */
static bool layouts_allow(enumeration *e, tv_sample *sample)
{
    tv_instance *instance = sample->instance;
    size_t undefined = instance->unit->reader->undefined_instances;
    instance->used = 0;
    instance->members = (tv_map){0};
    sample->evaluated = tv_fill_layouts(&(tv_trait){e->kind}, instance);
    if (sample->evaluated)
        return true;
    return tv_take_error(e->cx).code != TV_E_DISABLED &&
           undefined == instance->unit->reader->undefined_instances && !has_varied(e, is_zero);
}

/* The instruction may have no form for a type that only stands for its size, or for each of the
 * combinations of an MMA's shapes and flags. */
static bool instruction_allows(const enumeration *e, tv_instance *instance)
{
    if (e->kind == TV_COPY_TRAIT && !has_varied(e, is_type))
        return true;
    uint64_t used = instance->used;
    tv_op op = tv_op_of(instance);
    instance->used = used;
    return !op.basis || !tv_instruction_error(e->cx, op.instruction);
}

static tv_instance *chosen_instance(const enumeration *e)
{
    const tv_value **bound = TV_ARRAY(e->cx, const tv_value *, e->parameters.count + 1);
    for (size_t i = 0; bound && i < e->parameters.count; i++)
        bound[i] = chosen(e, i).value;
    return tv_instance_of(e->decl, bound);
}

/* If it is no instance, its `used` says which parameters decided that. */
static bool is_instance(enumeration *e, tv_sample *sample)
{
    tv_instance *instance = sample->instance;
    if (tv_sample_error(instance)) {
        for (size_t i = 0; i < e->parameters.count; i++)
            e->coupled[i] |= instance->used & bit(i) ? instance->used & ~bit(i) : 0;
        return false;
    }
    bool taken = lacks_op(e, instance) || tv_has_better_specialization(instance);
    instance->used = UINT64_MAX;
    return !taken && !tv_failed(e->cx) && layouts_allow(e, sample);
}

/* --- The search --- */

static bool is_known(const enumeration *e, tv_samples samples, const tv_instance *instance)
{
    for (size_t k = 0; k < samples.count; k++) {
        bool same = !samples.at[k].error;
        for (size_t i = 0; same && i < e->parameters.count; i++)
            same = !(e->varied & bit(i)) ||
                   tv_same_argument(e->cx, samples.at[k].instance->bound[i], instance->bound[i]);
        if (same)
            return true;
    }
    return false;
}

static void keep(enumeration *e, tv_sample sample)
{
    tv_text text = {.cx = e->cx};
    const tv_instance *last = e->found.count ? e->found.at[e->found.count - 1].instance : NULL;
    for (size_t i = 0; i < e->parameters.count; i++) {
        tv_parameter p = e->parameters.at[i];
        tv_trial_value c = chosen(e, i);
        tv_printf(&text, "%s%s=%s", i ? ";" : "", p.name,
                  c.text ? c.text : tv_argument_text(e->cx, p, c.value));
        e->changes[i] += last && last->bound[i] != c.value;
        e->sampled |= c.role == TV_STANDS_FOR_OTHERS ? bit(i) : 0;
    }
    sample.text = tv_string(&text);
    TV_PUSH(e->cx, &e->found, sample);
}

static void narrow(enumeration *e, size_t i)
{
    tv_trial_values *list = &e->choice.lists[i];
    if (e->narrowed & bit(i) || e->domains[i].closed)
        list->count = 1;
    else
        *list = e->domains[i].likely;
    e->narrowed |= bit(i);
    e->sampled |= bit(i);
}

/* Narrows the parameter that has changed most often, preferring one that is no bool or enum. */
static void narrow_the_widest(enumeration *e)
{
    size_t widest = 0, most = 0;
    for (size_t i = 0; i < e->parameters.count; i++) {
        bool open = !e->domains[i].closed && !(e->narrowed & bit(i));
        size_t width = e->choice.lists[i].count < 2 ? 0 : (e->changes[i] + 1) << (open ? 2 : 0);
        if (width >= most) {
            widest = i;
            most = width;
        }
    }
    narrow(e, widest);
}

/* Narrows each parameter that has a candidate beyond all bounds. False if none has. */
static bool narrow_the_unbounded(enumeration *e)
{
    bool any = false;
    for (size_t i = 0; i < e->parameters.count; i++) {
        if (chosen(e, i).role == TV_BEYOND_BOUNDS) {
            narrow(e, i);
            e->unbounded |= bit(i);
            any = true;
        }
    }
    return any;
}

/* Narrows each parameter whose bound is relative to an unbounded one. False if there is none. */
static bool narrow_the_coupled(enumeration *e)
{
    uint64_t before = e->narrowed;
    for (size_t i = 0; i < e->parameters.count; i++)
        if (e->coupled[i] & e->unbounded && !e->domains[i].closed && !(e->narrowed & bit(i)))
            narrow(e, i);
    return e->narrowed != before;
}

/* False if it changed what there is to search, and so has to start again. */
static bool search(enumeration *e)
{
    size_t most = e->kind == TV_COPY_TRAIT ? MOST_COPIES : MOST_MMAS;
    e->found.count = 0;
    for (size_t i = 0; i < e->parameters.count; i++)
        e->choice.moved[i] = e->choice.conflicts[i] = e->changes[i] = 0;
    for (size_t trial = 0; trial < MOST_TRIALS && e->found.count <= most; trial++) {
        tv_sample sample = {chosen_instance(e)};
        bool valid = sample.instance && is_instance(e, &sample);
        if (!sample.instance || tv_failed(e->cx))
            return true;
        if (valid && narrow_the_unbounded(e))
            return false;
        if (valid && sample.instance->used & ~e->varied) {
            e->varied |= sample.instance->used;
            return false;
        }
        if (valid && !is_known(e, e->found, sample.instance) &&
            (is_known(e, e->known, sample.instance) || instruction_allows(e, sample.instance)))
            keep(e, sample);
        if (!tv_next_arguments(&e->choice, valid ? e->varied : sample.instance->used)) {
            if (e->found.count <= most)
                return !narrow_the_coupled(e);
            break;
        }
    }
    narrow_the_widest(e);
    return false;
}

/* A type parameter is sampled unless it refuses another type of the size of one that it takes. */
static void find_sampled_types(enumeration *e)
{
    for (size_t i = 0; e->found.count && i < e->parameters.count; i++) {
        const tv_instance *taken = e->found.at[0].instance;
        int64_t bits = tv_type_bits(taken->bound[i]);
        if (!bits || e->sampled & bit(i) || !(e->varied & bit(i)))
            continue;
        const tv_value **bound = (const tv_value **)tv_duplicate(
            e->cx, (const void *)taken->bound, e->parameters.count * sizeof *bound);
        if (!bound)
            return;
        bound[i] = tv_unnamed_type(e->cx, bits).value;
        tv_sample other = {tv_instance_of(e->decl, bound)};
        e->sampled |= other.instance && is_instance(e, &other) ? bit(i) : 0;
    }
}

/* The argument of the i-th parameter, in the text of a sample. */
static const char *text_of_argument(tv_ctx *cx, const char *text, size_t i)
{
    for (; i && strchr(text, ';'); i--)
        text = strchr(text, ';') + 1;
    text += strcspn(text, "=") + 1;
    return tv_substring(cx, text, strcspn(text, ";"));
}

static void enumerate(enumeration *e)
{
    bool open = false; /* whether any parameter has a second value */
    e->choice.count = e->parameters.count;
    for (size_t i = 0; i < e->parameters.count && !tv_failed(e->cx); i++) {
        e->domains[i] = tv_parameter_domain_of(e->first.instance, e->op, i,
                                               text_of_argument(e->cx, e->first.text, i));
        e->choice.lists[i] = e->domains[i].all;
        if (!e->choice.lists[i].count || e->first.unknown & bit(i))
            narrow(e, i);
        if (e->first.unknown & bit(i))
            e->choice.lists[i].count = 1;
        open |= e->choice.lists[i].count > 1;
    }
    while (open && !tv_failed(e->cx) && !search(e))
        continue;
    find_sampled_types(e);
}

/* --- The result --- */

static const char *sampled_text(const enumeration *e, uint64_t sampled)
{
    tv_text names = {.cx = e->cx};
    for (size_t i = 0; i < e->parameters.count; i++)
        if (sampled & bit(i))
            tv_printf(&names, "%s%s",
                      !names.length      ? ""
                      : sampled >> i > 1 ? ", "
                                         : " and ",
                      e->parameters.at[i].name);
    return names.length ? tv_format(e->cx, "sampled: only some values of %s were tried%s%s",
                                    tv_string(&names), e->first.sampled ? "; " : "",
                                    e->first.sampled ? e->first.sampled : "")
                        : NULL;
}

/* The op's arguments that were not varied, unless they are flags. */
static uint64_t open_but_fixed(const enumeration *e)
{
    uint64_t fixed = e->kind == TV_MMA_TRAIT ? passed_to_op(e) & ~e->varied : 0;
    for (size_t i = 0; i < e->parameters.count; i++)
        if (fixed & bit(i) && e->parameters.at[i].type.count && !(e->first.unknown & bit(i)))
            fixed &= ~bit(i);
    return fixed;
}

/* A family that suggests arguments has far more forms than could be tried. */
static bool is_sampled_by_family(const enumeration *e)
{
    for (size_t i = 0; e->kind == TV_MMA_TRAIT && i < e->parameters.count; i++)
        if (e->varied & bit(i) && tv_likely_arguments(e->decl, &e->parameters.at[i]))
            return true;
    return false;
}

tv_samples tv_complete_samples(tv_decl *specialization, tv_samples known)
{
    enumeration e = {specialization->unit->reader->cx, specialization,
                     tv_trait_kind_of(specialization), tv_parameters_of(specialization), known};
    if (!known.count || tv_failed(e.cx) || !e.parameters.count ||
        e.parameters.count > TV_MAX_PARAMETERS || known.at[0].limited)
        return known;
    e.first = known.at[0];
    uint64_t used = e.first.instance->used;
    e.op = op_of(e.first.instance);
    e.first.instance->used = used;
    e.varied = parameters_to_vary(&e);
    size_t warnings = e.cx->warning_count;
    if (is_sampled_by_family(&e))
        e.sampled = e.varied;
    else if (e.varied)
        enumerate(&e);
    tv_keep_warnings(e.cx, warnings);
    if (tv_failed(e.cx)) { /* a limit leaves the samples as they were */
        tv_take_error(e.cx);
        tv_reset_steps(e.cx);
        e.found.count = 0;
        e.sampled = e.varied;
    }

    tv_samples all = {0};
    for (size_t i = 0; i < known.count; i++)
        if (!known.at[i].error || known.at[i].limited || !e.found.count)
            TV_PUSH(e.cx, &all, known.at[i]);
    for (size_t i = 0; i < e.found.count; i++) {
        if (is_known(&e, all, e.found.at[i].instance))
            continue;
        e.found.at[i].instance->members = (tv_map){0}; /* so that its warnings are given again */
        TV_PUSH(e.cx, &all, e.found.at[i]);
    }
    const char *sampled = sampled_text(&e, (e.sampled & e.varied) | open_but_fixed(&e));
    for (size_t i = 0; i < all.count; i++)
        all.at[i].sampled = sampled;
    return all;
}
