/* Guesses the arguments of a partial specialization. Each parameter has a list of likely values,
 * and a search finds the first choice that passes the static_asserts and evaluates. A failure
 * changes only the parameters that it read. Baselines name these instances, so the order of the
 * values must not change between releases. */
#include "reader/ops/op_readers.h"
#include "reader/traits/domains.h"
#include "reader/traits/trait_names.h"
#include "traits/catalog/mma_names.h"
#include "traits/claim.h"
#include "traits/waiver.h"

#define MAX_TRIALS 400
#define MAX_FLAGS 3
#define MAX_WRITTEN_BY_HAND 16 /* traits in one file */

static tv_trial_values listed(tv_reader *reader, const char *texts)
{
    tv_ctx *cx = reader->cx;
    tv_trial_values *all = tv_map_get(&reader->samples, texts, strlen(texts));
    if (all || !(all = TV_NEW(cx, tv_trial_values)))
        return all ? *all : (tv_trial_values){0};
    for (const char *p = texts; *p; p += *p == ' ') {
        const char *text = tv_substring(cx, p, strcspn(p, " "));
        const tv_value *value = tv_evaluate_text(cx, &tv_algebra_scope, "<sample>", text);
        if (value && value->kind == TV_VALUE_ANSWER)
            value = tv_value_int(cx, tv_as_int(cx, value));
        TV_PUSH(cx, all, (tv_trial_value){text, value});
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

static tv_trial_values enumerators(const tv_cxx_scope *scope, const tv_instance *type)
{
    tv_ctx *cx = tv_scope_ctx(scope);
    tv_trial_values all = {0};
    tv_decls items = type->primary->items;
    size_t first =
        items.count && tv_run_is(items.at[0]->value, 0, "-"); /* as ScaleIn::Neg is rare */
    for (size_t i = 0; i < items.count; i++) {
        tv_decl *item = items.at[(first + i) % items.count];
        TV_PUSH(cx, &all,
                (tv_trial_value){tv_format(cx, "%s::%s", type->primary->name, item->name),
                                 tv_entity_value(scope, (tv_entity){item, type->outer}, NULL)});
    }
    return all;
}

/* A parameter in `Copy_Traits<P>` is an op. The candidates are those of the file's first traits. */
static tv_trial_values ops_for(tv_decl *specialization, const char *parameter)
{
    tv_ctx *cx = specialization->unit->reader->cx;
    tv_trial_values all = {0};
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
            TV_PUSH(cx, &all, (tv_trial_value){tv_trait_name(cx, trait->pattern), op});
    }
    return all;
}

tv_type_values tv_values_of_type(tv_decl *specialization, tv_parameter p)
{
    tv_reader *reader = specialization->unit->reader;
    tv_type_values values = {0};
    if (p.pack || !p.type.count || tv_run_has(p.type, "auto size_t ssize_t ptrdiff_t uint"))
        return values;
    if (tv_run_has(p.type, "bool"))
        return (tv_type_values){listed(reader, "false true")};
    tv_parameters others = tv_parameters_of(specialization);
    for (size_t i = 0; i < others.count; i++)
        if (tv_run_has(p.type, others.at[i].name))
            return values;
    tv_cxx_scope scope = tv_cxx_scope_of(specialization, NULL);
    scope.ns = specialization->lexical;
    const tv_value *named = tv_evaluate_run(&scope, p.type);
    const tv_instance *type = tv_instance_in(named);
    if (type && type->primary && type->primary->kind == TV_DECL_ENUM)
        values.all = enumerators(&scope, type);
    bool unknown =
        named ? named->kind == TV_VALUE_WORD : tv_error_code(reader->cx) == TV_E_UNKNOWN_NAME;
    if (tv_failed(reader->cx))
        values.all.count = 0;
    if (tv_recover(reader->cx) && unknown)
        values.missing =
            (tv_diagnostic){TV_INVALID, tv_run_span(p.type),
                            tv_format(reader->cx, "%s, the type of its parameter %s, was not found",
                                      tv_run_text(reader->cx, p.type), p.name),
                            TV_E_UNKNOWN_NAME};
    return values;
}

/* A parameter whose type is `missing` gets one value, which stands for any. */
static tv_trial_values candidates_for(tv_decl *specialization, tv_parameter p, bool mma,
                                      tv_diagnostic *missing)
{
    tv_reader *reader = specialization->unit->reader;
    tv_ctx *cx = reader->cx;
    tv_trial_values all = {0};
    if (p.pack) {
        TV_PUSH(cx, &all, (tv_trial_value){"", tv_value_list(cx, (tv_values){0})});
        return all;
    }
    const char *likely = mma ? tv_likely_arguments(specialization, &p) : NULL;
    if (likely)
        return listed(reader, likely);
    if (!p.type.count) {
        all = ops_for(specialization, p.name);
        return all.count ? all : listed(reader, likely_types(p.name, mma));
    }
    tv_type_values values = tv_values_of_type(specialization, p);
    *missing = values.missing;
    if (missing->message)
        TV_PUSH(cx, &values.all, (tv_trial_value){"?", tv_value_int(cx, tv_int_of(0))});
    return values.all.count ? values.all : listed(reader, likely_numbers(p.name, mma));
}

/* --- Trials --- */

typedef struct {
    tv_ctx *cx;
    tv_decl *decl;
    tv_trait_kind kind;
    tv_parameters parameters;
    tv_choice_of_arguments choice;
    size_t first[TV_MAX_PARAMETERS]; /* the candidate from which each parameter starts */
    tv_diagnostic missing[TV_MAX_PARAMETERS];
    tv_sample limited; /* the first trial of the latest search that reached a limit */
} search;

static tv_trial_value chosen(const search *s, size_t i)
{
    return s->choice.lists[i].at[(s->first[i] + s->choice.moved[i]) % s->choice.lists[i].count];
}

/* Why the op's instruction has no form for these arguments, or NULL. */
static const char *why_op_rejects(tv_ctx *cx, const tv_op *op, const tv_trait *trait)
{
    tv_signature s = tv_signature_of(op->instruction);
    const tv_layout *side = s.most_bits ? trait->copy.dst.layout : NULL;
    if (tv_rank(side) == 2 && !tv_takes_bits(&s, tv_value_count(cx, side)))
        return tv_format(cx, "%s cannot move %s bits", tv_instruction_text(cx, op->instruction),
                         tv_int_text(cx, tv_value_count(cx, side)));
    return tv_instruction_error(cx, op->instruction);
}

/* Whether the instance is valid and evaluates. In both cases its `used` says which parameters
 * decided that. */
static bool try_sample(tv_sample *sample)
{
    tv_instance *instance = sample->instance;
    tv_ctx *cx = instance->unit->reader->cx;
    size_t warnings = cx->warning_count;
    if (!tv_names_trait(instance->name))
        return !(sample->error = tv_failed_assertion(instance));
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
    if (good && instance->used) {
        uint64_t used = instance->used;
        tv_op op = tv_op_of(instance);
        sample->error = op.basis ? why_op_rejects(cx, &op, &trait) : NULL;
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
    return !(used >> i & 1) && !p.pack && !p.type.count && !s->choice.moved[i] &&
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

bool tv_next_arguments(tv_choice_of_arguments *c, uint64_t involved)
{
    for (size_t i = c->count; i--;) {
        if (involved >> i & 1 && c->moved[i] + 1 < c->lists[i].count) {
            c->moved[i]++;
            c->conflicts[i] |= involved;
            return true;
        }
        involved |= involved >> i & 1 ? c->conflicts[i] : 0;
        c->moved[i] = c->conflicts[i] = 0;
    }
    return false;
}

/* Finds the first choice that evaluates. Failing that it returns false, with the first choice that
 * passes the static_asserts. */
static bool find_sample(search *s, tv_sample *out)
{
    for (size_t i = 0; i < s->parameters.count; i++)
        s->choice.moved[i] = s->choice.conflicts[i] = 0;
    s->limited = (tv_sample){0};
    for (size_t trial = 0; trial < MAX_TRIALS; trial++) {
        const tv_value **bound = TV_ARRAY(s->cx, const tv_value *, s->parameters.count + 1);
        for (size_t i = 0; bound && i < s->parameters.count; i++)
            bound[i] = chosen(s, i).value;
        tv_sample sample = {tv_instance_of(s->decl, bound)};
        if (!sample.instance)
            return false;
        bool good = sample.evaluated = try_sample(&sample);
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
        if (good || !tv_next_arguments(&s->choice, sample.instance->used))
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

/* Two majors that are crossed, or one that is ignored, show only where they differ. So each in turn
 * has its other value, and the rest are as in the first sample. */
static void add_majors(search *s, tv_samples *all, const size_t *as_first)
{
    for (size_t i = 0; i < s->parameters.count; i++) {
        if (!tv_run_has(s->parameters.at[i].type, "Major") || s->missing[i].message)
            continue;
        memcpy(s->first, as_first, sizeof s->first);
        s->first[i]++;
        add_new(s, all);
    }
}

/* CuTe has thousands of MMAs of a few patterns, and each further sample would double their time. */
static bool is_one_of_cutes_many(tv_instance *trait)
{
    if (trait->unit->traits.count <= MAX_WRITTEN_BY_HAND)
        return false;
    uint64_t used = trait->used;
    const tv_token *op = tv_op_name(trait->decl->pattern);
    tv_values arguments = tv_pattern_values(trait);
    trait->used = used;
    return op && arguments.count && arguments.at[0]->kind == TV_VALUE_TYPE &&
           tv_read_mma_name(tv_token_text(trait->unit->reader->cx, op),
                            arguments.at[0]->type.arguments)
               .instruction.family;
}

/* An argument of a type that was not found cannot be guessed. The sample stands only if it is an
 * MMA's, whose layouts evaluate without that argument. */
static void note_missing_types(const search *s, tv_sample *sample)
{
    for (size_t i = s->parameters.count; i--;) {
        if (!s->missing[i].message)
            continue;
        sample->unknown |= UINT64_C(1) << i;
        sample->sampled = s->missing[i].message;
    }
    bool stands =
        s->kind == TV_MMA_TRAIT && sample->evaluated && !(sample->instance->used & sample->unknown);
    if (sample->unknown && !stands)
        tv_reraise(s->cx, s->missing[__builtin_ctzll(sample->unknown)]);
}

tv_samples tv_guess_samples(tv_decl *specialization, tv_trait_kind kind)
{
    search s = {specialization->unit->reader->cx, specialization, kind,
                tv_parameters_of(specialization)};
    tv_samples all = {0};
    if (s.parameters.count > TV_MAX_PARAMETERS)
        tv_exceed(s.cx, "it has more than the limit of %d template parameters", TV_MAX_PARAMETERS);
    for (size_t i = 0; i < s.parameters.count && !tv_failed(s.cx); i++)
        s.choice.lists[i] =
            candidates_for(specialization, s.parameters.at[i], kind == TV_MMA_TRAIT, &s.missing[i]);
    s.choice.count = s.parameters.count;
    tv_sample first = {0};
    bool good = !tv_failed(s.cx) && find_sample(&s, &first);
    if (first.instance)
        note_missing_types(&s, &first);
    if (tv_failed(s.cx))
        return all;
    if (first.instance)
        TV_PUSH(s.cx, &all, first);
    if (!good || !first.instance)
        return all;

    size_t as_first[TV_MAX_PARAMETERS];
    memcpy(as_first, s.choice.moved, sizeof as_first);

    /* One instance can be right by luck. A second changes each parameter that the layouts use. */
    for (size_t i = 0; i < s.parameters.count; i++)
        s.first[i] = s.choice.moved[i] + (first.instance->used >> i & 1);
    if (first.instance->used)
        add_new(&s, &all);
    if (kind == TV_COPY_TRAIT)
        add_flags(&s, &all, 0, MAX_FLAGS);
    else if (tv_span_has(specialization->whole, "Major") && !is_one_of_cutes_many(first.instance))
        add_majors(&s, &all, as_first);
    return all;
}
