/* The arguments on which a partial specialization is checked, where the user names none.
 *
 * The header's own uses of the op come first. Failing those, each parameter has a list of likely
 * values, and a search finds the first choice that passes the static_asserts and evaluates. A
 * failure changes only the parameters that it read. */
#include "reader/traits/instances.h"
#include "reader/traits/trait_names.h"

#define MAX_TRIALS 400
#define MAX_FLAGS 3
#define MAX_PARAMETERS 64 /* a bit for each */

typedef struct {
    const char *text;
    const tv_value *value;
} candidate;

typedef TV_LIST(candidate) candidates;

static candidates listed(tv_reader *reader, const char *texts)
{
    tv_ctx *cx = reader->cx;
    candidates *all = tv_map_get(&reader->samples, texts, strlen(texts));
    if (all || !(all = TV_NEW(cx, candidates)))
        return all ? *all : (candidates){0};
    for (const char *p = texts; *p; p += *p == ' ') {
        const char *text = tv_substring(cx, p, strcspn(p, " "));
        const tv_value *value = tv_evaluate_text(cx, &tv_algebra_scope, "<sample>", text);
        if (value && value->kind == TV_VALUE_ANSWER)
            value = tv_value_int(cx, tv_as_int(cx, value));
        TV_PUSH(cx, all, (candidate){text, value});
        p += strcspn(p, " ");
    }
    tv_map_put(cx, &reader->samples, texts, strlen(texts), all);
    return *all;
}

static bool contains_any(const char *name, const char *words)
{
    for (char word[16]; *words; words += *words == ' ') {
        size_t length = strcspn(words, " ");
        memcpy(word, words, length);
        word[length] = '\0';
        if (strstr(name, word))
            return true;
        words += length;
    }
    return false;
}

#define ELEMENTS "half_t float uint64_t uint16_t uint8_t int8_t tfloat32_t float_e4m3_t"
#define MMA_ELEMENTS ELEMENTS " int float_e2m1_t float_ue8m0_t float_ue4m3_t double"

static const char *likely_types(const char *name, bool mma)
{
    if (contains_any(name, "Bits BITS bits"))
        return "Int<1024> Int<49152> Int<128> Int<32> uint32_t";
    if (mma)
        return contains_any(name, "type Type") ? MMA_ELEMENTS : MMA_ELEMENTS " Int<16>";
    return "uint32_t uint128_t " ELEMENTS " Int<128> Int<32> Int<4>";
}

static const char *likely_numbers(const char *name, bool mma)
{
    if (contains_any(name, "Bit BIT bit"))
        return "128 32 64 16 8 256 512 1024 4";
    if (contains_any(name, "Byte BYTE byte"))
        return "16 4 8 32 64 128 2 1";
    if (contains_any(name, "Lane LANE Thr THR Warp WARP Wave WAVE"))
        return "32 64 16 128 8 4 2 1";
    return mma ? "128 64 256 32 16 8 4 2 1 0" : "4 2 8 16 32 64 128 256 1 0";
}

static candidates enumerators(const tv_cxx_scope *scope, const tv_instance *type)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    candidates all = {0};
    tv_decls items = type->primary->items;
    size_t first =
        items.count && tv_run_is(items.at[0]->value, 0, "-"); /* as ScaleIn::Neg is rare */
    for (size_t i = 0; i < items.count; i++) {
        tv_decl *item = items.at[(first + i) % items.count];
        TV_PUSH(cx, &all,
                (candidate){tv_format(cx, "%s::%s", type->primary->name, item->name),
                            tv_entity_value(scope, (tv_entity){item, type->outer}, NULL)});
    }
    return all;
}

/* A parameter in `Copy_Traits<P>` is an op. The candidates are those of the file's first traits. */
static candidates ops_for(tv_decl *specialization, const char *parameter)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    candidates all = {0};
    tv_run base = specialization->type;
    bool wraps = false;
    for (size_t i = 0; i < base.count; i++)
        wraps |= tv_trait_template_at(base, i) && tv_run_is(base, i + 2, parameter);
    tv_decls traits = specialization->unit->traits;
    for (size_t i = 0; wraps && i < traits.count && i < MAX_TRIALS && all.count < 2; i++) {
        tv_decl *trait = traits.at[i];
        const tv_value *op = trait->templated || !tv_equal(trait->name, specialization->name)
                                 ? NULL
                                 : tv_pattern_head(trait);
        if (op)
            TV_PUSH(cx, &all, (candidate){tv_trait_name(cx, trait->pattern), op});
    }
    return all;
}

static candidates candidates_for(tv_decl *specialization, tv_parameter p, bool mma)
{
    tv_reader *reader = specialization->unit->reader;
    tv_ctx *cx = reader->cx;

    candidates all = {0};
    if (p.pack) {
        TV_PUSH(cx, &all, (candidate){"", tv_value_list(cx, (tv_values){0})});
        return all;
    }
    if (!p.type.count) {
        all = ops_for(specialization, p.name);
        return all.count ? all : listed(reader, likely_types(p.name, mma));
    }
    if (tv_run_has(p.type, "bool"))
        return listed(reader, "false true");
    tv_cxx_scope scope = tv_cxx_scope_of(specialization, NULL);
    scope.ns = specialization->lexical;
    const tv_instance *type = tv_instance_in(tv_evaluate_run(&scope, p.type));
    if (type && type->primary && type->primary->kind == TV_DECL_ENUM)
        all = enumerators(&scope, type);
    if (tv_failed(cx))
        all.count = 0;
    tv_recover(cx);
    return all.count ? all : listed(reader, likely_numbers(p.name, mma));
}

/* --- Trials --- */

typedef struct {
    tv_ctx *cx;
    tv_decl *decl;
    tv_trait_kind kind;
    tv_parameters parameters;
    candidates lists[MAX_PARAMETERS];
    size_t first[MAX_PARAMETERS], moved[MAX_PARAMETERS];
    tv_sample limited; /* the first trial of the latest search that reached a limit */
} search;

static candidate chosen(const search *s, size_t i)
{
    return s->lists[i].at[(s->first[i] + s->moved[i]) % s->lists[i].count];
}

/* Why a static_assert of the class fails, or NULL. One that cannot be evaluated counts as true. */
static const char *failed_assertion(tv_instance *class)
{
    tv_ctx *cx = class->unit->reader->cx;
    for (size_t i = 0; i < class->decl->items.count; i++) {
        tv_decl *assertion = class->decl->items.at[i];
        class->used = 0;
        class->members = (tv_map){0};
        const tv_value *value = tv_definition_value(assertion, class);
        bool failed = value && tv_int_is(tv_as_int(cx, value), 0) && !tv_failed(cx);
        tv_recover(cx);
        if (failed)
            return tv_format(cx, "static_assert(%s) fails", tv_run_text(cx, assertion->value));
    }
    return NULL;
}

/* Whether `to` is this same argument, and not just equal to it. Passing a number on makes a new
 * value around the same tuple. */
static bool is_passed_on(const tv_value *from, const tv_value *to)
{
    return from == to || (from && to && from->kind == TV_VALUE_TUPLE &&
                          to->kind == TV_VALUE_TUPLE && from->tuple == to->tuple);
}

/* Why a static_assert of the op fails, or NULL. The trait's `used` is set to those of its
 * parameters that the assertion read. */
static const char *failed_op_assertion(tv_instance *trait, tv_instance *op)
{
    if (!op || !op->primary || op->primary->kind != TV_DECL_CLASS || !tv_choose_definition(op))
        return NULL;
    const char *error = failed_assertion(op);
    uint64_t involved = 0;
    for (size_t k = 0; error && k < tv_parameters_of(op->decl).count && k < MAX_PARAMETERS; k++)
        for (size_t i = 0; op->used >> k & 1 && i < tv_parameters_of(trait->decl).count; i++)
            involved |= (uint64_t)is_passed_on(trait->bound[i], op->bound[k]) << i % MAX_PARAMETERS;
    trait->used = involved ? involved : trait->used;
    return error;
}

const char *tv_sample_error(tv_instance *instance)
{
    tv_ctx *cx = instance->unit->reader->cx;
    const char *error = failed_assertion(instance);
    if (error)
        return error;
    instance->used = 0;
    bool met = tv_meets_constraint(instance);
    tv_recover(cx);
    tv_values arguments = met ? tv_pattern_values(instance) : (tv_values){0};
    for (size_t i = 0; i < arguments.count; i++)
        met &= !tv_is_disabled(arguments.at[i]);
    if (!met)
        return "the template does not apply to these arguments";
    error = arguments.count ? failed_op_assertion(instance, tv_instance_in(arguments.at[0])) : NULL;
    tv_recover(cx);
    return error;
}

/* Whether the instance is valid and evaluates. In both cases its `used` says which parameters
 * decided that. */
static bool try_sample(tv_sample *sample)
{
    tv_instance *instance = sample->instance;
    tv_ctx *cx = instance->unit->reader->cx;
    size_t warnings = cx->warning_count;
    if (!tv_names_trait(instance->name))
        return !(sample->error = failed_assertion(instance));
    sample->error = tv_sample_error(instance);
    if (!sample->error && tv_has_better_specialization(instance))
        sample->error = "another specialization applies";
    if (!sample->error) {
        instance->used = 0;
        instance->members = (tv_map){0};
    }
    tv_trait trait = {tv_trait_kind_of(instance->decl)};
    bool allowed = !sample->error && !tv_failed(cx),
         good = allowed && tv_fill_layouts(&trait, instance);
    if (allowed && !good) /* if the sample is kept, reading its layouts raises the error again */
        sample->limited = tv_take_error(cx).status == TV_LIMIT;
    if (good && trait.kind == TV_COPY_TRAIT && instance->used) {
        uint64_t used = instance->used;
        tv_op op = tv_op_of(instance);
        sample->error = op.basis ? tv_instruction_error(cx, op.instruction) : NULL;
        good = !sample->error;
        instance->used = used;
    }
    if (!good)
        tv_keep_warnings(cx, warnings);
    return good;
}

/* A type that is no argument of the op, and that no layout uses, is shown as `int`. */
static bool is_unused(const search *s, size_t i, uint64_t used)
{
    tv_parameter p = s->parameters.at[i];
    tv_run pattern = s->decl->pattern;
    return !(used >> i & 1) && !p.pack && !p.type.count && !s->moved[i] &&
           !tv_run_has(tv_run_part(pattern, 0, tv_run_find(pattern, ",")), p.name) &&
           s->kind == TV_COPY_TRAIT;
}

static const char *text_of(const search *s, uint64_t used)
{
    tv_text out = {.cx = s->cx};
    for (size_t i = 0; i < s->parameters.count; i++)
        tv_printf(&out, "%s%s=%s", i ? ";" : "", s->parameters.at[i].name,
                  is_unused(s, i, used) ? "int" : chosen(s, i).text);
    return tv_string(&out);
}

/* Backjumps: gives the next candidate to the last parameter that was involved in the failure and
 * has one left. False if none has. */
static bool advance(search *s, uint64_t involved, uint64_t *conflicts)
{
    for (size_t i = s->parameters.count; i--;) {
        if (involved >> i & 1 && s->moved[i] + 1 < s->lists[i].count) {
            s->moved[i]++;
            conflicts[i] |= involved;
            return true;
        }
        involved |= involved >> i & 1 ? conflicts[i] : 0;
        s->moved[i] = conflicts[i] = 0;
    }
    return false;
}

/* Finds the first choice that evaluates. Failing that it returns false, with the first choice that
 * passes the static_asserts. */
static bool find_sample(search *s, tv_sample *out)
{
    uint64_t conflicts[MAX_PARAMETERS] = {0};
    memset(s->moved, 0, sizeof s->moved);
    s->limited = (tv_sample){0};
    for (size_t trial = 0; trial < MAX_TRIALS; trial++) {
        const tv_value **bound = TV_ARRAY(s->cx, const tv_value *, s->parameters.count + 1);
        for (size_t i = 0; bound && i < s->parameters.count; i++)
            bound[i] = chosen(s, i).value;
        tv_sample sample = {tv_instance_of(s->decl, bound)};
        if (!sample.instance)
            return false;
        bool good = try_sample(&sample);
        if (tv_failed(s->cx)) { /* other arguments may stay within the limit */
            sample.error = tv_take_error(s->cx).message;
            sample.limited = true;
            good = false;
        }
        if (sample.limited && !s->limited.instance) {
            s->limited = sample;
            s->limited.text = text_of(s, UINT64_MAX);
        }
        if (good || !trial || (out->error && !sample.error)) {
            sample.text = text_of(s, good ? sample.instance->used : UINT64_MAX);
            *out = sample;
        }
        if (good || !advance(s, sample.instance->used, conflicts))
            return good;
    }
    return false;
}

/* If no new sample evaluates, one that reached a limit is added, to be reported as undecided. */
static void add_new(search *s, tv_samples *all)
{
    tv_sample sample = {0};
    if (find_sample(s, &sample) && !tv_has_sample(*all, sample))
        TV_PUSH(s->cx, all, sample);
    else if (s->limited.instance && !tv_has_sample(*all, s->limited))
        TV_PUSH(s->cx, all, s->limited);
}

/* A flag of a copy often picks another instruction, so each setting of the first few is tried. */
static void add_flags(search *s, tv_samples *all, size_t from, size_t left)
{
    while (from < s->parameters.count && !tv_run_has(s->parameters.at[from].type, "bool"))
        from++;
    if (from == s->parameters.count || !left) {
        if (left < MAX_FLAGS)
            add_new(s, all);
        return;
    }
    for (s->first[from] = 0; s->first[from] < 2; s->first[from]++)
        add_flags(s, all, from + 1, left - 1);
}

tv_samples tv_guess_samples(tv_decl *specialization, tv_trait_kind kind)
{
    search s = {specialization->unit->reader->cx, specialization, kind,
                tv_parameters_of(specialization)};
    tv_samples all = {0};
    if (s.parameters.count > MAX_PARAMETERS)
        tv_exceed(s.cx, "it has more than the limit of %d template parameters", MAX_PARAMETERS);
    for (size_t i = 0; i < s.parameters.count && !tv_failed(s.cx); i++)
        s.lists[i] = candidates_for(specialization, s.parameters.at[i], kind == TV_MMA_TRAIT);
    tv_sample first = {0};
    bool good = !tv_failed(s.cx) && find_sample(&s, &first);
    if (first.instance)
        TV_PUSH(s.cx, &all, first);
    if (!good || !first.instance)
        return all;

    /* One instance can be right by luck. A second changes each parameter that the layouts use. */
    for (size_t i = 0; i < s.parameters.count; i++)
        s.first[i] = s.moved[i] + (first.instance->used >> i & 1);
    if (first.instance->used)
        add_new(&s, &all);
    if (kind == TV_COPY_TRAIT)
        add_flags(&s, &all, 0, MAX_FLAGS);
    return all;
}
